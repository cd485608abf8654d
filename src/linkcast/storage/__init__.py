"""The container of model files."""
