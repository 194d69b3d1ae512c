"""Equally hard variants of a problem, and the exam made of them."""
