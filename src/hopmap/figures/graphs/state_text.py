"""A state as the lines of text in or under its node."""

from math import ceil, sqrt

from hopmap.discrete.network import Hopfield
from hopmap.exact.states import Coding, State
from hopmap.figures.geometry import Line, Stack
from hopmap.figures.wording import dots


def row_length(net: Hopfield, longest: int) -> int:
    """Return how many units go in a row: a picture's width, or else all if they are few."""
    if net.shape:
        return net.shape[1]
    rows = ceil(net.size / max(longest, ceil(sqrt(net.size))))
    return ceil(net.size / rows)


def state_lines(
    net: Hopfield, state: State, length: int, layers: tuple[int, ...] = (), small: bool = False
) -> Stack:
    """Return rows of `length` units; for a BAM, of one of its `layers` above the other."""
    parts = [state[: layers[0]], state[layers[0] :]] if layers else [state]
    rows = [part[i : i + length] for part in parts for i in range(0, len(part), length)]
    size = (
        17 if len(rows) == 1 and not small else 13 if len(rows) < 3 else 11 if len(rows) < 5 else 8
    )
    if net.units is Coding.BIPOLAR:
        return tuple(Line(dots(row), size) for row in rows)
    return tuple(Line(row, size, bold=True) for row in rows)
