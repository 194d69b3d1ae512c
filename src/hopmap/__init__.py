"""Exact answers about small associative networks."""
