"""A module for each screen, with its `WORDS` and the functions that its script calls."""
