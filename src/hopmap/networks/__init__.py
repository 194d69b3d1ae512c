"""From the keys of a problem file to a network: one module per kind."""
