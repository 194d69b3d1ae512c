"""Patterns as people keep them: states, rows of numbers and pictures."""

from hopmap.notation.states import Coding, State, read_states

Shape = tuple[int, int]


def read_patterns(
    raw: object, coding: Coding, shape: Shape | None = None
) -> tuple[list[State], Shape | None]:
    """Return the patterns, and their rows and columns if they are pictures."""
    return read_states(raw, coding, shape[0] * shape[1] if shape else None), shape
