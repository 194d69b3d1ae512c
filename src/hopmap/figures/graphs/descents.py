"""What makes a map of many states readable: the steepest steps, and where runs end."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from hopmap.discrete.dynamics.basins import Basins
from hopmap.exact.states import State
from hopmap.figures.geometry import Bar
from hopmap.figures.graphs.turns import Arc, Turns
from hopmap.figures.style import SHADES


def steepest(arcs: Iterable[Arc], heights: Mapping[State, Fraction]) -> frozenset[Arc]:
    """Return each state's move to the least height; of equals, the flip of the first unit."""
    best: dict[State, State] = {}
    for a, b in sorted(arcs, key=lambda arc: (heights[arc[1]], -(arc[0].code ^ arc[1].code))):
        if a != b:
            best.setdefault(a, b)
    return frozenset(best.items())


def ending_bars(turns: Turns) -> dict[State, Bar]:
    """Return each state's chances of ending in each attractor at T = 0, if there are several.

    An attractor's own bar shows its shade. Past the last shade, the smallest basins share that.
    """
    if turns.layers or not turns.updates_every_unit:
        return {}
    basins = Basins(turns.net)
    overall = basins.shares()
    ranked = sorted(overall, key=lambda end: -overall[end])
    if len(ranked) < 2:
        return {}
    bars = {}
    for state, chances in basins.shares_by_start().items():
        shares = dict.fromkeys(SHADES, Fraction(0))
        for rank, end in enumerate(ranked):
            shares[SHADES[min(rank, len(SHADES) - 1)]] += chances[end]
        bars[state] = tuple((float(share), shade) for shade, share in shares.items() if share)
    return bars
