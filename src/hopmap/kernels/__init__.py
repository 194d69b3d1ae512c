"""NumPy over the whole state space, on integers."""
