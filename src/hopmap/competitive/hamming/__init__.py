"""Lippmann's Hamming net."""
