"""Inputs that list their nodes: graph files, matrices and other libraries' graphs."""
