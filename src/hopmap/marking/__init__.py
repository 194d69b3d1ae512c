"""Verdicts, named mistakes, and what follows from a student's own work."""
