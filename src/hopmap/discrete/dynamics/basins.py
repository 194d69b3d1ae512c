"""Where runs end at T = 0: from all states (`Basins`), or from given ones (`Runs`).

From these follows how well a pattern is recalled after some of its bits are flipped. The energy
theorem says when the stable states are the only ends.
"""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from enum import Enum, auto
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, combinations
from math import comb
from random import Random
from typing import TypeVar

import numpy as np
from flint import fmpq

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import Dynamics, changing_units, step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.errors import LimitError
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.states import Coding, State
from hopmap.kernels.endings import REACHED_UNIT, Endings, all_endings, reached_endings
from hopmap.kernels.flow import Flow
from hopmap.kernels.integer import TINY, all_doubled_energies, all_states, decode, encode
from hopmap.kernels.moves import flips_and_ties, free_units, proven_end, restricted
from hopmap.kernels.parallel import no_garbage_collection
from hopmap.kernels.stable import stable_states
from hopmap.limits import CERTAIN_ENDINGS, CHANCE_ENDINGS, LISTED, PYTHON_STEP, afford, counted_work

Attractor = State | frozenset[State]
"""A single state, or the states of a cycle."""

Member = TypeVar("Member")

_STATES_AT_ONCE = 4096
_CHANCE_OF_A_NODE = 120
_MOST_SEARCHED_BITS = 20
_MOST_RUNS, _RUN_LENGTH, _SAMPLED_PRODUCTS = 32, 6, 10**6
_tiny_states = cache(Coding.every_state)


def members(attractor: Member | frozenset[Member]) -> frozenset[Member]:
    return attractor if isinstance(attractor, frozenset) else frozenset([attractor])


def holding(attractors: Iterable[Attractor], state: State | None) -> Attractor | None:
    """Return the attractor that holds a state, if one does."""
    return next((end for end in attractors if state in members(end)), None)


def share_of(shares: Distribution[Attractor], to: State) -> Fraction:
    """Return the probability of ending in the attractor that holds `to`."""
    share: Fraction = shares[holding(shares, to) or to]
    return share


class Basins:
    """Where the runs from every state end. Build it once to ask several things.

    The `count` starts are numbered in binary order.
    """

    def __init__(self, network: Hopfield) -> None:
        self.network, self.count, dynamics = network, 2**network.size, Dynamics.of(network)
        dynamics.require_every_unit()
        self._endings = all_endings(network.integers, dynamics.ordered_blocks)

    def states(self, numbers: IntArray) -> Iterable[State]:
        """Return the states with these numbers, a few at a time, since fresh memory is slow."""
        size, units = self.network.size, self.network.units
        parts = (numbers[k : k + _STATES_AT_ONCE] for k in range(0, len(numbers), _STATES_AT_ONCE))
        return chain.from_iterable(units.states(decode(x, size, 0).view(bool)) for x in parts)

    @cached_property
    def attractors(self) -> list[Attractor]:
        """In the order of their first states."""
        groups = self._endings.attractors
        with no_garbage_collection() if len(groups) > _STATES_AT_ONCE else nullcontext():
            return groups.gathered(self.states(groups.nodes))

    def shares(self, number: int | None = None) -> Distribution[Attractor]:
        """Return the probability of ending in each attractor, by default from a uniform start."""
        return Distribution(zip(self.attractors, self._endings.shares(number), strict=True))

    def shares_by_start(self) -> dict[State, Distribution[Attractor]]:
        starts = self.states(np.arange(self.count))
        return {start: self.shares(number) for number, start in enumerate(starts)}

    def marks(self, attractor: Attractor) -> tuple[BoolArray, BoolArray]:
        """Return which of the starts can end in an attractor, and which must."""
        can, must = self._endings.basin(self.attractors.index(attractor))
        return can[: self.count], must[: self.count]

    def basin(self, to: State, sure: bool = False) -> list[State]:
        """Return the starts that can end in the attractor that holds `to`, or those that must."""
        if (attractor := holding(self.attractors, to)) is None:
            return []
        numbers = np.flatnonzero(self.marks(attractor)[sure])
        LISTED.enforce(len(numbers), "Listing a basin", "Ask for its share, with 'absorption'.")
        return list(self.states(numbers))

    def chances(self, attractor: Attractor) -> tuple[IntArray, int]:
        """Return each start's probability of ending in an attractor: numerators, denominator."""
        return self._endings.chances(self.attractors.index(attractor))


class Runs(Basins):
    """Where the runs from one state end, or those from distinct rows of signs.

    All that they reach is numbered, the `starts` first. `free` marks the units that may ever
    change. The others are left out of the search.
    """

    def __init__(self, dynamics: Dynamics, starts: State | IntArray) -> None:
        dynamics.require_every_unit()
        self._signs = starts.spins[None] if isinstance(starts, State) else starts
        self.dynamics, self.network, self.count = dynamics, dynamics.network, len(self._signs)
        self.free = np.ones(self.network.size, bool)
        self._is_bounded = dynamics.is_random and self.count == 1
        if self._is_bounded:
            self.free = free_units(self.network.integers, self._signs[0])
            self.free[0] |= not self.free.any()  # A network needs a unit.

    @cached_property
    def _explored(self) -> tuple[Endings, IntArray]:
        net = self.network.integers
        if not self.free.all():
            net = restricted(net, self._signs[0], self.free)
        return reached_endings(net, self.dynamics.ordered_blocks, self._signs[:, self.free])

    @cached_property
    def _endings(self) -> Endings:  # type: ignore[override]
        return self._explored[0]

    @cached_property
    def proven_end(self) -> State | None:
        """The one end of all runs under random update, if bounds on the fields prove it."""
        if not self._is_bounded:
            return None
        end = proven_end(self.network.integers, self._signs[0], self.free)
        return None if end is None else self.network.units.state(end > 0)

    @property
    def reached(self) -> int:
        """The number of states reached."""
        return len(self._explored[1])

    def reached_states(self) -> list[State]:
        return self.states(np.arange(self.reached))

    @property
    def is_single(self) -> bool:
        """Whether chance plays no part."""
        return not self.dynamics.is_random and isinstance(self._endings, Flow)

    def states(self, numbers: IntArray) -> list[State]:
        signs = self._signs[:1].repeat(len(numbers), axis=0)
        signs[:, self.free] = self._explored[1][numbers]
        return self.network.units.signed_states(signs)

    def shares(self, number: int | None = None) -> Distribution[Attractor]:
        if number is None and self.count > 1:
            shares = self._mean_shares(range(len(self.attractors)))
        else:
            shares = self._endings.shares(number or 0)
        pairs = zip(self.attractors, shares, strict=True)
        return Distribution(sorted(pairs, key=lambda pair: min(members(pair[0]))))

    def ends(self) -> Distribution[Attractor]:
        """Return the `shares`, with no search if the end is proven."""
        return Distribution({self.proven_end: Fraction(1)}) if self.proven_end else self.shares()

    def share(self, to: State) -> Fraction:
        """Return the probability of ending in the fixed point `to` from a uniform start."""
        if to not in self.attractors:
            return Fraction(0)
        return self._mean_shares([self.attractors.index(to)])[0]

    def _mean_shares(self, attractors: Sequence[int]) -> list[Fraction]:
        shares, cost, remedy = [], self.reached * _CHANCE_OF_A_NODE, "Ask 'recall' of one start."
        with counted_work("The shares of the basins", remedy, len(attractors) * cost) as spend:
            for number in attractors:
                numerators, denominator = self._endings.chances(number)
                own = numerators[: self.count]
                shares.append(Fraction(sum(own[own != 0].tolist()), denominator * self.count))
                spend(cost)
        return shares

    def expected_steps(self, number: int = 0) -> Fraction:
        # A random update of a unit that cannot change is idle, and still counts.
        return self._endings.expected_steps(number) * self.network.size / int(self.free.sum())


class _TinyRuns:
    """The runs of a tiny network without coin ties, on a plain list of the units that can flip.

    Marking a class follows thousands of these. The explorer would take up to ten times as long,
    since NumPy's calls cost more than their work.
    """

    def __init__(self, network: Hopfield) -> None:
        dynamics, net = Dynamics.of(network), network.integers
        dynamics.require_every_unit()
        self._states, self._size = _tiny_states(network.units, net.size), net.size
        self._masks = [sum(1 << net.size - 1 - i for i in block) for block in dynamics.blocks]
        self._flips: list[int] = encode(net.unstable(all_states(net.size, net.low))).tolist()

    @staticmethod
    def serve(network: Hopfield, start: str = "") -> bool:
        has_two_values = network.conventions.tie in ("keep", "on", "off") and "?" not in start
        return network.size <= TINY and has_two_values

    def ends(self, starts: Iterable[int]) -> list[Attractor]:
        """Return where these codes end under ordered update, in the order of the first states."""
        cycles, seen = [], set()
        for code in starts:
            path = []
            while code not in seen:
                seen.add(code)
                path.append(code)
                for mask in self._masks:
                    code ^= self._flips[code] & mask
            if code in path:
                cycles.append(sorted(path[path.index(code) :]))
        ends = ([self._states[code] for code in cycle] for cycle in sorted(cycles))
        return [frozenset(end) if end[1:] else end[0] for end in ends]

    def expected_steps(self, start: int) -> Fraction:
        """Return the mean length of a run under random update, if the network `always_settles`."""

        @cache
        def steps(code: int) -> fmpq:
            later = [steps(code ^ mask) for mask in self._masks if self._flips[code] & mask]
            return sum(later, fmpq(self._size)) / len(later) if later else fmpq(0)

        return Fraction(int(steps(start).p), int(steps(start).q))


def all_attractors(network: Hopfield) -> Sequence[Attractor]:
    """Return the attractors in the order of their first states, by the quickest way."""
    if always_settles(network):
        Dynamics.of(network).require_every_unit()
        return network.units.states(stable_states(network.integers))
    if _TinyRuns.serve(network) and network.conventions.update != "random":
        return _TinyRuns(network).ends(range(2**network.size))
    return Basins(network).attractors


def ends_from(network: Hopfield, start: State) -> Distribution[Attractor]:
    """Return the probability of each attractor that a run from `start` can end in."""
    if _TinyRuns.serve(network, start) and network.conventions.update != "random":
        return Distribution({_TinyRuns(network).ends([start.code])[0]: Fraction(1)})
    return Runs(Dynamics.of(network), start).ends()


def mean_steps(network: Hopfield, start: State) -> Fraction:
    """Return how many steps a run from `start` takes to an attractor, on average."""
    is_random = network.conventions.update == "random"
    if _TinyRuns.serve(network, start) and is_random and always_settles(network):
        return _TinyRuns(network).expected_steps(start.code)
    return Runs(Dynamics.of(network), start).expected_steps()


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


def chance_after(network: Hopfield, to: State, flips: int) -> Fraction:
    """Return one point of the curve of `to`. A large network needs only the runs from there."""
    if can_enumerate(network):
        return curve_of(Basins(network), to)[flips]
    return Fraction(0) if changing_units(network, to) else noisy_runs(network, to, flips).share(to)


def radius_of(network: Hopfield, to: State) -> int:
    """Return the most flips after which the stable state `to` is recalled for certain."""
    if can_enumerate(network):
        strays = np.flatnonzero(~Basins(network).marks(to)[1])
        return int(np.bitwise_count(strays ^ to.code).min(initial=network.size + 1)) - 1
    for flips in range(1, network.size + 1):
        try:
            runs = noisy_runs(network, to, flips)
            if to not in runs.attractors or not runs.marks(to)[1].all():
                return flips - 1
        except LimitError as error:
            raise LimitError(f"The radius is at least {flips - 1}. {error}") from None
    return network.size


def noisy_runs(network: Hopfield, pattern: State, flips: int) -> Runs:
    """Return the runs from all states that are `flips` away from a pattern."""
    count = comb(network.size, flips)
    remedy = "Ask 'recall_curve' with fewer 'flips', or 'recall' from one state."
    afford("Recall from every noisy copy of a pattern", count * network.size * REACHED_UNIT, remedy)
    starts = np.tile(pattern.spins, (count, 1))
    units = np.array([*combinations(range(network.size), flips)], np.intp)
    starts[np.arange(count)[:, None], units] *= -1
    return Runs(Dynamics.of(network), starts)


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
    net, size, units = network.integers, network.size, network.units
    at_once = network.conventions.update == "synchronous"
    branches = at_once and net.tosses_coins
    bits = 2 * size if branches else size
    if bits > _MOST_SEARCHED_BITS and (step := _sampled_rise(network)):
        return step
    job, remedy = "Searching for a step that raises the energy", "Follow one run with 'trajectory'."
    afford(job, 2**bits * bits * 2 * PYTHON_STEP, remedy)
    energies, codes = all_doubled_energies(net), np.arange(2**size)
    if branches:
        moves = ((s, to) for s in network.every_state() for to in step_distribution(network, s))
        return next((m for m in moves if energies[m[1].code] > energies[m[0].code]), None)
    flips, _ = flips_and_ties(net)
    masks = [1 << size - 1 - unit for unit in sorted(set(network.order))]
    for mask in [2**size - 1] if at_once else masks:
        targets = codes ^ flips & mask
        if len(rising := np.flatnonzero(energies[targets] > energies)):
            return units.of_code(int(rising[0]), size), units.of_code(int(targets[rising[0]]), size)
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
