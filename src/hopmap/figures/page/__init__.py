"""The web page to explore a network in class."""
