"""Sheets and solutions, in every format."""
