"""The names that ``import hopmap`` offers."""
