"""How well a pattern is recalled after some of its bits are flipped."""

from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np

from hopmap.analysis.basins import Basins, update_blocks
from hopmap.analysis.local import stable
from hopmap.errors import InputError, Limit, LimitError
from hopmap.models.hopfield import Hopfield
from hopmap.notation.document import Table
from hopmap.notation.integers import IntArray
from hopmap.notation.states import State
from hopmap.notation.style import counted
from hopmap.notation.working import Working
from hopmap.space.endings import CHAIN_UNITS, FLOW_UNITS, Endings, reached_endings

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
            working.say(_not_stable(to))
        return None
    stray = _nearest_stray(network, to)
    distance = sum(map(str.__ne__, stray, to)) if stray else network.size + 1
    if working:
        working.say(f"Every run from within {counted(distance - 1, 'flip')} ends in {to}.")
        if stray:
            working.say(f"A run from {stray}, {counted(distance, 'flip')} away, can end elsewhere.")
    return distance - 1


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


def _explain_curve(
    network: Hopfield, to: State, curve: dict[int, Fraction], working: Working
) -> None:
    if not stable(network, to):
        working.say(_not_stable(to))
        return
    working.say(
        f"With k bits flipped there are C({network.size}, k) starts. "
        f"Recall is the mean of their probabilities of ending in {to}."
    )
    brief, rows = working.style.brief, []
    for flips, chance in curve.items():
        starts = comb(network.size, flips)
        rows.append([str(flips), str(starts), brief(chance * starts), brief(chance)])
    working.add(Table(["k", "starts", "sum of probabilities", "recall"], rows))


def _not_stable(state: State) -> str:
    return f"{state} is not stable, so it is never recalled."
