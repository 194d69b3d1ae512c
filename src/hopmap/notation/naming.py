"""Lists of names in a sentence."""

from collections.abc import Iterable

from hopmap.notation.style import listed

_MOST_NAMED = 12


def some_of(names: Iterable[str]) -> str:
    """Return ``x1 and y2``, or the first few of many."""
    every = list(names)
    more = len(every) - _MOST_NAMED
    return listed([*every[:_MOST_NAMED], *[f"{more:,} more"] * (more > 0)])
