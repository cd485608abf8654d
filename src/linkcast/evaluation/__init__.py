"""How often a model is right on links that it was not shown."""
