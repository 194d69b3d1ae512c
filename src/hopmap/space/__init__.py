"""NumPy kernels over the whole state space, on integers."""
