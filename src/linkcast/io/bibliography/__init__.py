"""Bibliographies, whose links join the authors of each paper."""
