"""Composing what the commands print."""
