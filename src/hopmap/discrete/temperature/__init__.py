"""Chance: transitions, equilibrium and annealing."""
