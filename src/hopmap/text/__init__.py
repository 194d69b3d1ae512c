"""Formulas, messages and documents, and a renderer for each format."""
