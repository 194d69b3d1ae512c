"""Frozen, validated networks and their conventions."""
