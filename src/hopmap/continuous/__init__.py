"""Hopfield's net of graded units."""
