"""Sheets, exam variants and grading."""
