"""The catalogue of asks, and the verdicts on answers to them."""
