"""The catalogue entries: each module here lists its own in ``ASKS``."""
