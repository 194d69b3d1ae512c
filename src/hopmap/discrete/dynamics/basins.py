"""Where the runs from all states end at T = 0: attractors, their basins and their shares."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from hopmap.asks.distributions import Distribution, outcome_text
from hopmap.discrete.dynamics.run_tables import endings_table, fits_table, mean_of
from hopmap.discrete.minima.stable_states import stable_states
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.states import State
from hopmap.kernels.codes import decode
from hopmap.kernels.endings import all_endings
from hopmap.kernels.successors import Blocks
from hopmap.limits import Limit
from hopmap.read.numbers import shortened
from hopmap.text.style import counted
from hopmap.text.working import LONGEST_STATE, MOST_ITEMS, Working, named

BASIN_STATES = Limit("Listing a basin", 1 << 22, "states", "Ask for its share, with 'absorption'.")

Attractor = State | frozenset[State]
"""A single state, or the states of a cycle."""


def members(attractor: Attractor) -> frozenset[State]:
    return attractor if isinstance(attractor, frozenset) else frozenset([attractor])


def as_attractor(states: list[State]) -> Attractor:
    return states[0] if len(states) == 1 else frozenset(states)


def holding(attractors: Iterable[Attractor], state: State | None) -> Attractor | None:
    """Return the attractor that holds a state, if one does."""
    return next((end for end in attractors if state in members(end)), None)


def update_blocks(network: Hopfield) -> Blocks | None:
    """Return the update rule as the kernels take it. Every unit must have its turn."""
    omitted = sorted(set(range(network.size)) - set(network.order))
    if omitted and network.conventions.update == "sequential":
        units = shortened(", ".join(str(unit + 1) for unit in omitted))
        raise InputError(
            f"order: it leaves out unit{'s' * (len(omitted) > 1)} {units}, so a run could stop in "
            "a state that is not stable. List every unit, or ask for 'trajectory'."
        )
    return network.step_blocks


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Python would scan the whole heap again and again while 100,000 cycles are listed."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Basins:
    """Where the runs from every state end. Build it once to ask several things.

    Attributes
    ----------
    attractors : list of State or frozenset of State
        In binary order of their first states.
    """

    def __init__(self, network: Hopfield) -> None:
        self.network = network
        self._endings = all_endings(network.integers, update_blocks(network))
        groups = self._endings.attractors
        with _no_garbage_collection():
            self.attractors = [*map(as_attractor, groups.split(self._states(groups.nodes)))]

    def shares(self, start: State | None = None) -> Distribution[Attractor]:
        """Return the probability of ending in each attractor, by default from a uniform start."""
        shares = self._endings.shares(start.code if start else None)
        return Distribution(zip(self.attractors, shares, strict=True))

    def marks(self, attractor: Attractor) -> tuple[BoolArray, BoolArray]:
        """Return, by code, which states can end in an attractor, and which must."""
        return self._endings.basin(self.attractors.index(attractor))

    def basin(self, attractor: Attractor, sure: bool = False) -> list[State]:
        codes = np.flatnonzero(self.marks(attractor)[sure])
        BASIN_STATES.enforce(len(codes))
        return self._states(codes)

    def chances(self, attractor: Attractor) -> tuple[IntArray, int]:
        """Return, by code, the probability of ending in an attractor: numerators, denominator."""
        return self._endings.chances(self.attractors.index(attractor))

    def explain(self, working: Working, to: Attractor | None = None) -> None:
        """Add a row for each state: where it moves, and where it ends or how likely in `to`."""
        network = self.network
        if not fits_table(network, 2**network.size):
            working.say(f"The runs from all {2**network.size:,} states were followed.")
            return
        ends = {state: self.shares(state) for state in network.units.every_state(network.size)}
        working.add(endings_table(network, ends, to, working.style))

    def explain_shares(
        self, shares: Distribution[Attractor], to: Attractor | None, working: Working
    ) -> None:
        """Add how the rows of all states give `shares`, or the share of `to`."""
        self.explain(working, to)
        network, count = self.network, 2**self.network.size
        working.say(f"A uniform start takes the mean over the {count:,} states.")
        starts = network.units.every_state(network.size) if fits_table(network, count) else []
        rows = [self.shares(start) for start in starts]
        for end in working.each([to] if to else shares):
            mean = mean_of((row[end] for row in rows), count, working.style)
            working.equation(ending_chance(end), mean, working.probability(shares[end]))

    def _states(self, codes: IntArray) -> list[State]:
        return self.network.units.states(decode(codes, self.network.size, 0).view(bool))


def attractors(network: Hopfield, *, working: Working | None = None) -> list[frozenset[State]]:
    """Return the sets of states that a run never leaves and keeps visiting all of."""
    update_blocks(network)
    if _always_settles(network):
        if working:
            working.say(
                "The weights are symmetric and units update one at a time, so the energy never "
                "rises and there is no cycle. The attractors are the stable states."
            )
        return [members(state) for state in stable_states(network, working=working)]
    basins = Basins(network)
    if working:
        basins.explain(working)
        cycles = sum(isinstance(end, frozenset) for end in basins.attractors)
        stays = counted(len(basins.attractors) - cycles, "stable state")
        working.say(f"Runs end in {stays} and {counted(cycles, 'cycle')}.")
    return [members(end) for end in basins.attractors]


def _always_settles(network: Hopfield) -> bool:
    """Whether the energy theorem leaves the stable states as the only attractors."""
    conventions = network.conventions
    return (
        network.weights.is_symmetric
        and bool((network.integers.weights.diagonal() >= 0).all())
        and conventions.update != "synchronous"
        and conventions.tie != "coin"
    )


def basin(
    network: Hopfield, to: State, sure: bool = False, *, working: Working | None = None
) -> list[State]:
    """Return the states that can end in the attractor that holds `to` or, if `sure`, must."""
    basins = Basins(network)
    attractor = holding(basins.attractors, to)
    states = basins.basin(attractor, sure) if attractor else []
    if working and attractor:
        basins.explain(working, attractor)
        test = "is 1" if sure else "is above 0"
        working.say(f"The probability of ending there {test} from {counted(len(states), 'state')}.")
    elif working:
        working.say(no_attractor(to))
    return states


def ending_chance(end: Attractor, start: str = "a run") -> str:
    """Return ``P(001 ends in 010)``."""
    where = outcome_text(end) if len(members(end)) <= MOST_ITEMS else f"the cycle of {min(end)}"
    where = where if len(min(members(end))) <= LONGEST_STATE else "that attractor"
    return f"P({named(start, 'the run')} ends in {where})"


def no_attractor(state: State) -> str:
    return f"{state} is in no attractor: every run leaves it for good."
