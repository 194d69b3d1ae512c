"""Curves, pixel grids and heat maps."""
