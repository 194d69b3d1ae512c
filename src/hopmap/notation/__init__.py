"""Exact numbers, states, matrices and tables, from text and to text."""
