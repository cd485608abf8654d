"""The default model: a small network over structural features, trained on links that it hides from itself."""
