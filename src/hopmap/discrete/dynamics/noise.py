"""How well a pattern is recalled after some of its bits are flipped."""

from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np

from hopmap.discrete.dynamics.basins import Basins
from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import changing_units
from hopmap.errors import LimitError
from hopmap.exact.integers import IntArray
from hopmap.exact.states import State
from hopmap.kernels.endings import REACHED_UNIT, Endings, reached_endings
from hopmap.limits import CERTAIN_ENDINGS, CHANCE_ENDINGS, afford


def can_enumerate(network: Hopfield) -> bool:
    """Whether the network is small enough to follow the runs from all states."""
    by_chance = Dynamics.of(network).is_random or network.integers.tosses_coins
    return network.size <= (CHANCE_ENDINGS if by_chance else CERTAIN_ENDINGS).most


def curve_of(basins: Basins, to: State) -> dict[int, Fraction]:
    """Return the probability of recalling `to` for each number of flipped bits."""
    size = basins.network.size
    if changing_units(basins.network, to):
        return dict.fromkeys(range(size + 1), Fraction(0))
    numerators, denominator = basins.chances(to)
    codes = np.flatnonzero(numerators)
    numerators, distances = numerators[codes], np.bitwise_count(codes ^ to.code)
    return {
        flips: Fraction(int(numerators[distances == flips].sum()), denominator * comb(size, flips))
        for flips in range(size + 1)
    }


def nearest_stray(network: Hopfield, to: State) -> State | None:
    """Return a nearest state from which a run can end elsewhere than in the stable state `to`."""
    if can_enumerate(network):
        strays = np.flatnonzero(~Basins(network).marks(to)[1])
        if not len(strays):
            return None
        code = strays[np.bitwise_count(strays ^ to.code).argmin()]
        return network.units.of_code(int(code), network.size)
    for flips in range(1, network.size + 1):
        try:
            endings, starts = _runs_after(network, to, flips)
        except LimitError as error:
            error.args = (f"The radius is at least {flips - 1}. {error}",)
            raise
        if not (sure := endings.basin(0)[1][1 : 1 + len(starts)]).all():
            return network.units.state(starts[sure.argmin()] > 0)
    return None


def chance_after(network: Hopfield, to: State, flips: int) -> Fraction:
    """Return the probability of recalling `to` after `flips` flips, from those starts alone."""
    if changing_units(network, to):
        return Fraction(0)
    if not flips:
        return Fraction(1)
    endings, starts = _runs_after(network, to, flips)
    numerators, denominator = endings.chances(0)
    return Fraction(int(numerators[1 : 1 + len(starts)].sum()), denominator * len(starts))


def _runs_after(network: Hopfield, to: State, flips: int) -> tuple[Endings, IntArray]:
    """Follow the runs from all states `flips` away from the stable state `to`; return those too.

    `to` is node 0, and so attractor 0. The starts follow it.
    """
    count = comb(network.size, flips)
    remedy = "Ask 'recall_curve' with fewer 'flips', or 'recall' from one state."
    afford("Recall from every noisy copy of a pattern", count * network.size * REACHED_UNIT, remedy)
    starts = np.tile(to.spins, (1 + count, 1))
    units = np.array([*combinations(range(network.size), flips)])
    starts[np.arange(1, 1 + count)[:, None], units] *= -1
    dynamics = Dynamics.of(network)
    dynamics.require_every_unit()
    return reached_endings(network.integers, dynamics.ordered_blocks, starts)[0], starts[1:]
