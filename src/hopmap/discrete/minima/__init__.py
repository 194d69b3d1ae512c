"""Stable states, ground states, spurious states and the barriers between them."""
