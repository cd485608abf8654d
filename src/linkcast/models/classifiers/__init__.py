"""Ordinary classifiers on the features of pairs."""
