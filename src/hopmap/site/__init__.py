"""The browser site: how it is built, and what its screens ask of Python."""
