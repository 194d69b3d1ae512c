"""Exact numbers, reals, matrices, polynomials and states."""
