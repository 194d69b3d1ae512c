"""Kosko's bidirectional associative memory."""
