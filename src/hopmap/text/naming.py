"""Lists of names in a sentence."""

from collections.abc import Iterable

from hopmap.text.style import listed


def some_of(names: Iterable[str], most: int = 12) -> str:
    """Return ``x1 and y2``, or the first few of many."""
    every = list(names)
    more = len(every) - most
    return listed([*every[:most], *[f"{more:,} more"] * (more > 0)])
