"""How well a pattern is recalled after some of its bits are flipped."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np

from hopmap.discrete.dynamics.basins import Basins, update_blocks
from hopmap.discrete.dynamics.fields import stable
from hopmap.discrete.dynamics.run_tables import endings_table, fits_table, mean_of
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import IntArray
from hopmap.exact.states import State, distance
from hopmap.kernels.endings import CHAIN_UNITS, FLOW_UNITS, Endings, reached_endings
from hopmap.limits import Limit
from hopmap.text.style import counted
from hopmap.text.working import Working, named

NOISY_STARTS = Limit(
    "Recall from every noisy copy of a pattern, in a network too large to enumerate",
    10_000_000,
    "copies × units",
    "Ask 'recall_curve' with fewer 'flips', or 'recall' from one state.",
)


def recall_curve(
    network: Hopfield, to: State, flips: int | None = None, *, working: Working | None = None
) -> Fraction | dict[int, Fraction]:
    """Return the probability of ending in `to` after `flips` of its bits, any alike, are flipped.

    Without `flips`, return it for every number. A state that is not stable is never recalled.
    """
    update_blocks(network)
    if flips is not None and flips > network.size:
        raise InputError(f"flips: the network has {counted(network.size, 'unit')}. Flip fewer.")
    if flips is None or can_enumerate(network):
        curve = curve_of(Basins(network), to)
        curve = curve if flips is None else {flips: curve[flips]}
    else:
        curve = {flips: chance_after(network, to, flips)}
    if working:
        _explain_curve(network, to, curve, working)
    return curve if flips is None else curve[flips]


def radius(network: Hopfield, to: State, *, working: Working | None = None) -> int | None:
    """Return the most bits of `to` that may be flipped with recall still certain.

    A state that is not stable has no radius.
    """
    update_blocks(network)
    if not stable(network, to):
        if working:
            stable(network, to, working=working)
            working.say("It is never recalled, so its radius is none.")
        return None
    stray = _nearest_stray(network, to)
    away = distance(stray, to) if stray else network.size + 1
    if working:
        _explain_radius(network, to, stray, away, working)
    return away - 1


def can_enumerate(network: Hopfield) -> bool:
    """Whether the network is small enough to follow the runs from all states."""
    by_chance = network.conventions.update == "random" or network.conventions.tie == "coin"
    return network.size <= (CHAIN_UNITS if by_chance else FLOW_UNITS).most


def curve_of(basins: Basins, to: State) -> dict[int, Fraction]:
    """Return the probability of recalling `to` for each number of flipped bits."""
    size = basins.network.size
    if not stable(basins.network, to):
        return dict.fromkeys(range(size + 1), Fraction(0))
    numerators, denominator = basins.chances(to)
    codes = np.flatnonzero(numerators)
    numerators, distances = numerators[codes], np.bitwise_count(codes ^ to.code)
    return {
        flips: Fraction(int(numerators[distances == flips].sum()), denominator * comb(size, flips))
        for flips in range(size + 1)
    }


def _nearest_stray(network: Hopfield, to: State) -> State | None:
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
    if not (flips and stable(network, to)):
        return Fraction(stable(network, to))
    endings, starts = _runs_after(network, to, flips)
    numerators, denominator = endings.chances(0)
    return Fraction(int(numerators[1 : 1 + len(starts)].sum()), denominator * len(starts))


def _runs_after(network: Hopfield, to: State, flips: int) -> tuple[Endings, IntArray]:
    """Follow the runs from all states `flips` away from the stable state `to`; return those too.

    `to` is node 0, and so attractor 0. The starts follow it.
    """
    count = comb(network.size, flips)
    NOISY_STARTS.enforce(count * network.size)
    starts = np.tile(to.spins, (1 + count, 1))
    units = np.array([*combinations(range(network.size), flips)])
    starts[np.arange(1, 1 + count)[:, None], units] *= -1
    return reached_endings(network.integers, update_blocks(network), starts)[0], starts[1:]


def _explain_starts(
    network: Hopfield, to: State, flips: Collection[int], working: Working
) -> dict[State, Fraction]:
    """Add a row for each start with one of these numbers of flips, and return their chances."""
    if not fits_table(network, 2**network.size):
        return {}
    basins, every = Basins(network), network.units.every_state(network.size)
    starts = [start for k in flips for start in every if distance(start, to) == k]
    ends = {start: basins.shares(start) for start in starts}
    table = endings_table(network, ends, to, working.style)
    rows = [[str(distance(start, to)), *row] for start, row in zip(starts, table.rows, strict=True)]
    working.add(replace(table, columns=["flips", *table.columns], rows=rows, keys=2))
    return {start: shares[to] for start, shares in ends.items()}


def _explain_curve(
    network: Hopfield, to: State, curve: dict[int, Fraction], working: Working
) -> None:
    if not stable(network, to):
        stable(network, to, working=working)
        working.say("It is never recalled: the probability is 0.")
        return
    working.say(
        f"With k bits flipped there are C({network.size}, k) starts. Recall(k) is the mean of "
        f"their probabilities of ending in {named(to, 'the pattern')}."
    )
    chances, style = _explain_starts(network, to, curve, working), working.style
    for flips, chance in working.each(curve.items()):
        count = comb(network.size, flips)
        own = [p for start, p in chances.items() if distance(start, to) == flips]
        mean = mean_of(own, count, style) or mean_of([chance * count], count, style)
        working.equation(f"Recall({flips})", mean * (count > 1), working.probability(chance))


def _explain_radius(
    network: Hopfield, to: State, stray: State | None, away: int, working: Working
) -> None:
    pattern = named(to, "the pattern")
    working.say(f"Flip 0, 1, 2, ... bits of {pattern} in every way, until a run can end elsewhere.")
    _explain_starts(network, to, range(away + 1), working)
    sure = counted(sum(comb(network.size, flips) for flips in range(away)), "start")
    working.say(f"Every run from within {counted(away - 1, 'flip')} ({sure}) ends there.")
    if stray:
        start = named(stray, "some start")
        working.say(f"A run from {start}, {counted(away, 'flip')} away, can end elsewhere.")
    working.equation("radius", str(away - 1))
