"""Shapes, their layout, and a writer for each format. Nothing here knows what a network is."""
