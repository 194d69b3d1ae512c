"""The `ask` decorator, the catalogue of asks, and the kinds of value."""
