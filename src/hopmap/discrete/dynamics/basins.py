"""Where runs end at T = 0: from all states (`Basins`), or from one (`Runs`)."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import comb
from random import Random

import numpy as np

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import Dynamics, changing_units, step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.errors import LimitError
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.states import State
from hopmap.kernels.endings import REACHED_UNIT, Endings, Flow, all_endings, reached_endings
from hopmap.kernels.integer import all_doubled_energies, all_fields, can_flip, decode
from hopmap.kernels.moves import free_units, proven_end, restricted
from hopmap.limits import CERTAIN_ENDINGS, CHANCE_ENDINGS, LISTED, PYTHON_STEP, afford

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
        from itertools import chain

        return list(
            chain.from_iterable(
                self.network.units.states(
                    decode(codes[first : first + 4096], self.network.size, 0).view(bool)
                )
                for first in range(0, len(codes), 4096)
            )
        )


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


_MOST_SEARCHED_BITS = 20
_MOST_RUNS, _RUN_LENGTH, _SAMPLED_PRODUCTS = 32, 6, 10**6


class Violation(Enum):
    """A way to break the assumptions of the energy theorem."""

    ASYMMETRIC_WEIGHTS = auto()
    NEGATIVE_SELF_CONNECTION = auto()
    SYNCHRONOUS_UPDATE = auto()


def broken_assumptions(network: Hopfield) -> list[Violation]:
    weights = network.weights
    faults = {
        Violation.ASYMMETRIC_WEIGHTS: not weights.is_symmetric,
        Violation.NEGATIVE_SELF_CONNECTION: bool((weights.numerators.diagonal() < 0).any()),
        Violation.SYNCHRONOUS_UPDATE: network.conventions.update == "synchronous",
    }
    return [fault for fault, found in faults.items() if found]


def always_settles(network: Hopfield) -> bool:
    """Whether the energy theorem leaves the stable states as the only attractors."""
    return not broken_assumptions(network) and not network.integers.tosses_coins


def rising_step(network: Hopfield) -> tuple[State, State] | None:
    """Return a single or synchronous update that raises the standard energy, if any."""
    size, conventions = network.size, network.conventions
    at_once = conventions.update == "synchronous"
    branches = at_once and network.integers.tosses_coins
    amount = size * (2 if branches else 1)
    if amount > _MOST_SEARCHED_BITS and (step := _sampled_rise(network)):
        return step
    job, remedy = "Searching for a step that raises the energy", "Follow one run with 'trajectory'."
    afford(job, 2**amount * amount * 2 * PYTHON_STEP, remedy)
    energies, codes = all_doubled_energies(network.integers), np.arange(2**size)
    if branches:
        moves = (
            (state, target)
            for state in network.units.every_state(size)
            for target in step_distribution(network, state)
        )
        return next((m for m in moves if energies[m[1].code] > energies[m[0].code]), None)
    flips = (
        bit * can_flip(all_fields(network.integers, unit), codes & bit > 0, conventions.tie)
        for unit in sorted(range(size) if at_once else set(network.order))
        for bit in [1 << size - 1 - unit]
    )
    for flip in [sum(flips)] if at_once else flips:
        targets = codes ^ flip
        if len(rising := np.flatnonzero(energies[targets] > energies)):
            start, end = int(rising[0]), int(targets[rising[0]])
            return network.units.of_code(start, size), network.units.of_code(end, size)
    return None


def _sampled_rise(network: Hopfield) -> tuple[State, State] | None:
    """Follow a few runs of a network that is too large to search; one usually shows a rise."""
    net, units, bits = network.integers, network.units, Random(0).getrandbits
    for _ in range(min(_MOST_RUNS, 1 + _SAMPLED_PRODUCTS // net.size**2)):
        values = units.of_code(bits(net.size), net.size).values
        for _ in range(_RUN_LENGTH):
            after = values + _steepest_update(network, values)
            if net.doubled_energies(after) > net.doubled_energies(values):
                return units.state(values > 0), units.state(after > 0)
            values = after
    return None


def _steepest_update(network: Hopfield, values: IntArray) -> IntArray:
    """Return the change by a synchronous update, or by the single one that adds most energy."""
    net = network.integers
    changes: IntArray = net.unstable(values) * (1 + net.low - 2 * values)
    if network.conventions.update != "synchronous":
        pulls = net.fields(values) + values @ net.weights + net.offsets
        rises = -changes * (pulls + changes * net.weights.diagonal())
        changes[np.arange(net.size) != max(network.order, key=rises.__getitem__)] = 0
    return changes
