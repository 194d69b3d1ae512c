"""Seeded experiments on networks of any size: estimates with their intervals."""
