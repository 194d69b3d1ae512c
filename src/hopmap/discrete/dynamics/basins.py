"""Where runs end at T = 0: from all states (`Basins`), or from one (`Runs`)."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property

import numpy as np

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.states import State
from hopmap.kernels.codes import decode
from hopmap.kernels.endings import Endings, all_endings, reached_endings
from hopmap.kernels.flows import Flow
from hopmap.kernels.moves import free_units, proven_end, restricted
from hopmap.limits import LISTED

Attractor = State | frozenset[State]
"""A single state, or the states of a cycle."""


def members(attractor: Attractor) -> frozenset[State]:
    return attractor if isinstance(attractor, frozenset) else frozenset([attractor])


def holding(attractors: Iterable[Attractor], state: State | None) -> Attractor | None:
    """Return the attractor that holds a state, if one does."""
    return next((end for end in attractors if state in members(end)), None)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Python would scan the whole heap again and again while 100,000 cycles are listed."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # The new objects count as old, and so need no scan.
            gc.freeze()
            gc.unfreeze()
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
        self.network, dynamics = network, Dynamics.of(network)
        dynamics.require_every_unit()
        self._endings = all_endings(network.integers, dynamics.ordered_blocks)
        groups = self._endings.attractors
        with _no_garbage_collection():
            self.attractors = groups.gathered(self._states(groups.nodes))

    def shares(self, start: State | None = None) -> Distribution[Attractor]:
        """Return the probability of ending in each attractor, by default from a uniform start."""
        shares = self._endings.shares(start.code if start else None)
        return Distribution(zip(self.attractors, shares, strict=True))

    def marks(self, attractor: Attractor) -> tuple[BoolArray, BoolArray]:
        """Return, by code, which states can end in an attractor, and which must."""
        return self._endings.basin(self.attractors.index(attractor))

    def basin(self, attractor: Attractor, sure: bool = False) -> list[State]:
        codes = np.flatnonzero(self.marks(attractor)[sure])
        LISTED.enforce(len(codes), "Listing a basin", "Ask for its share, with 'absorption'.")
        return self._states(codes)

    def chances(self, attractor: Attractor) -> tuple[IntArray, int]:
        """Return, by code, the probability of ending in an attractor: numerators, denominator."""
        return self._endings.chances(self.attractors.index(attractor))

    def shares_by_start(self) -> dict[State, Distribution[Attractor]]:
        states = self.network.units.every_state(self.network.size)
        return {state: self.shares(state) for state in states}

    def _states(self, codes: IntArray) -> list[State]:
        return self.network.units.states(decode(codes, self.network.size, 0).view(bool))


class Runs:
    """The runs from one state. The states that they reach are numbered, and the start is 0.

    `free` marks the units that may ever change. The others are left out of the search.
    """

    def __init__(self, dynamics: Dynamics, start: State) -> None:
        dynamics.require_every_unit()
        self.dynamics, self.network, self.start = dynamics, dynamics.network, start
        self._signs, self._blocks = start.spins, dynamics.ordered_blocks
        self.free = np.ones(len(start), bool)
        if self._blocks is None:
            self.free = free_units(self.network.integers, self._signs)
            self.free[0] |= not self.free.any()  # A network needs a unit.

    @cached_property
    def _explored(self) -> tuple[Endings, IntArray]:
        net = self.network.integers
        if not self.free.all():
            net = restricted(net, self._signs, self.free)
        return reached_endings(net, self._blocks, self._signs[None, self.free])

    @cached_property
    def proven_end(self) -> State | None:
        """The one end of all runs under random update, if bounds on the fields prove it."""
        if self._blocks is not None:
            return None
        end = proven_end(self.network.integers, self._signs, self.free)
        return None if end is None else self.network.units.state(end > 0)

    @property
    def count(self) -> int:
        """The number of states reached."""
        return len(self._explored[1])

    @property
    def is_single(self) -> bool:
        """Whether chance plays no part."""
        return self._blocks is not None and isinstance(self._explored[0], Flow)

    def states(self, numbers: IntArray | None = None) -> list[State]:
        """Return the states with these numbers, or all."""
        signs = np.tile(self._signs, (self.count if numbers is None else len(numbers), 1))
        signs[:, self.free] = self._explored[1][slice(None) if numbers is None else numbers]
        return self.network.units.signed_states(signs)

    def shares(self, number: int = 0) -> Distribution[Attractor]:
        """Return the probability of ending in each attractor reached."""
        endings = self._explored[0]
        ends = endings.attractors.gathered(self.states(endings.attractors.nodes))
        pairs = zip(ends, endings.shares(number), strict=True)
        return Distribution(sorted(pairs, key=lambda pair: min(members(pair[0]))))

    def ends(self) -> Distribution[Attractor]:
        """Return the `shares` of the start, with no search if the end is proven."""
        return Distribution({self.proven_end: Fraction(1)}) if self.proven_end else self.shares()

    def expected_steps(self, number: int = 0) -> Fraction:
        # A random update of a unit that cannot change is idle, and still counts.
        return self._explored[0].expected_steps(number) * self.network.size / int(self.free.sum())
