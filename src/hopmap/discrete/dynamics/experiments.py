"""Seeded runs at any size: where they end, and recall against noise and against load."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from hopmap.asks.estimates import Estimate, Estimates
from hopmap.discrete.dynamics.basins import Attractor, Runs, members
from hopmap.discrete.dynamics.updates import Dynamics, changing_units
from hopmap.discrete.learning.capacity import similarities
from hopmap.discrete.learning.rules import pattern_rows
from hopmap.discrete.minima.classification import names_of
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import BoolArray, FloatArray, IntArray
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip
from hopmap.kernels.runs import Batch, Couplings, Dice, Ended, float_type
from hopmap.limits import PYTHON_STEP, UNITS, afford, counted_work
from hopmap.networks.conventions import Conventions
from hopmap.text.message import say
from hopmap.text.style import counted
from hopmap.text.values import Text

_UNITS_IN_A_BATCH, _ENTRIES_IN_A_BATCH = 1 << 21, 1 << 24
_LEAST_UNIT_COST, _DRAW_COST, _PRODUCTS_IN_AN_OPERATION = 20, 8, 20
_JOB, _REMEDY = "The load curve", "Use fewer 'runs', 'counts' or units."


def _batches(runs: int, most: int) -> Iterator[int]:
    """Yield the sizes of batches that make up `runs`, so that memory stays small."""
    size = max(most, 1)
    return (min(size, runs - done) for done in range(0, runs, size))


def require_flips(flips: int, size: int) -> None:
    if flips > size:
        raise InputError(f"flips: the network has {counted(size, 'unit')}. Flip fewer.")


@contextmanager
def _runner(network: Hopfield, runs: int) -> Iterator[Callable[..., Ended]]:
    """Yield a function that takes starts and dice, and follows a run from each start."""
    dynamics, net, couplings = Dynamics.of(network), network.integers, None
    dynamics.require_every_unit()
    if network.patterns and not dynamics.is_random:
        couplings = Couplings.by_overlaps(net, pattern_rows(network.patterns))
    least = runs * (_LEAST_UNIT_COST * network.size + PYTHON_STEP)
    with counted_work("Seeded runs", "Use fewer 'runs'.", least) as spend:
        batch = partial(Batch, couplings or Couplings.of(net), spend=spend)
        yield lambda *start, **keys: batch(*start, **keys).run(dynamics.ordered_blocks)


def sampled_ends(
    network: Hopfield, start: State | None, runs: int, seed: int
) -> Estimates[Attractor]:
    """Return how often runs end in each attractor, the commonest first. None is a random start."""
    dice, counts = Dice(seed), Counter[Attractor]()
    cycles: dict[State, Attractor] = {}
    with _runner(network, runs) as run:
        for count in _batches(runs, _UNITS_IN_A_BATCH // network.size):
            shape = count, network.size
            ended = run(np.broadcast_to(start.spins, shape) if start else dice.signs(shape), dice)
            states = network.units.signed_states(ended.signs)
            for state, is_stable in zip(states, ended.is_stable, strict=True):
                end = state if is_stable else cycles.get(state)
                if end is None:
                    end = _end_of(network, state, dice)
                    if isinstance(end, frozenset):
                        cycles.update(dict.fromkeys(end, end))
                counts[end] += 1
    ends = sorted(counts, key=lambda end: (-counts[end], min(members(end))))
    return Estimates((end, Estimate(counts[end], runs)) for end in ends)


def _end_of(network: Hopfield, state: State, dice: Dice) -> Attractor:
    """Draw the end of a run that still moves from the exact probabilities of its ends."""
    try:
        *others, (last, _) = Runs(Dynamics.of(network), state).ends().items()
    except LimitError:
        raise LimitError(
            "A seeded run keeps moving among too many states to list. Ask 'recall_curve' with "
            "'runs', which counts such a run as a failure."
        ) from None
    left = Fraction(1)
    for end, chance in others:
        if dice.chances(chance / left, (1,))[0]:
            return end
        left -= chance
    return last


def noise_curve(
    network: Hopfield, pattern: State, flips: Iterable[int], runs: int, seed: int = 0
) -> dict[int, Estimate]:
    """Return how often `pattern` is recalled after each number of `flips`.

    Each number has random numbers of its own, so its estimate does not depend on the others.
    """
    hits = dict.fromkeys(flips, 0)
    require_flips(max(hits), network.size)
    is_stable = not changing_units(network, pattern)
    with _runner(network, runs * len(hits)) as run:
        for number in hits if is_stable else ():
            dice = Dice(seed, number)
            for count in _batches(runs, _UNITS_IN_A_BATCH // network.size):
                ended = run(dice.flipped(np.tile(pattern.spins, (count, 1)), number), dice)
                hits[number] += int((ended.signs == pattern.spins).all(axis=1).sum())
    return {number: Estimate(count, runs) for number, count in hits.items()}


def found_minima(network: Hopfield, runs: int, seed: int = 0) -> set[State]:
    """Return the stable states in which runs from random starts end."""
    dice = Dice(seed)
    with _runner(network, runs) as run:
        ended = run(dice.signs((runs, network.size)), dice)
    return set(network.units.signed_states(ended.signs[ended.is_stable]))


def noisy_copy(network: Hopfield, pattern: State, flips: int, seed: int = 0) -> State:
    require_flips(flips, network.size)
    return network.units.signed_states(Dice(seed, flips).flipped(pattern.spins[None], flips))[0]


@dataclass(frozen=True)
class SeededRun:
    """The start, and the state after each update that changes it."""

    network: Hopfield
    states: list[State]
    is_stable: bool

    @property
    def energies(self) -> list[Fraction]:
        return self.network.reported_energies(np.array([state.values for state in self.states]))

    @property
    def overlaps(self) -> list[list[Fraction]]:
        """For each state, s·x/N with each pattern."""
        return similarities(self.network, self.states)

    @property
    def ending(self) -> Text:
        """What the last state is, such as ``negative of pattern T``."""
        if self.is_stable:
            return names_of(self.network, self.states[-1:])[0]
        return say("no stable state")


def seeded_run(network: Hopfield, start: State, seed: int = 0) -> SeededRun:
    states = [start]

    def record(signs: IntArray) -> None:
        states.extend(network.units.signed_states(signs))

    with _runner(network, 1) as run:
        ended = run(start.spins[None], Dice(seed), watch=record)
    return SeededRun(network, states, bool(ended.is_stable[0]))


@dataclass(frozen=True)
class Load:
    """Networks of `size` bipolar units. Each run has new patterns, and so a network of its own.

    A bit of a pattern is on with probability `activity`, and each pair of units loses its weight
    with probability `dilution`.
    """

    conventions: Conventions
    size: int
    flips: int
    activity: Fraction
    dilution: Fraction

    def curve(self, counts: list[int], runs: int, seed: int) -> dict[int, Estimate]:
        UNITS.enforce(self.size)
        require_flips(self.flips, self.size)
        hits = dict.fromkeys(counts, 0)
        afford(_JOB, sum(runs * self._drawing_cost(count) for count in hits), _REMEDY)
        UNITS.enforce(max(counts), "The patterns of a load curve", "Store fewer.")
        with counted_work(_JOB, _REMEDY) as spend:
            for count in hits:
                dice, entries = Dice(seed, count), self.size * (self.size + 4 * count)
                for number in _batches(runs, _ENTRIES_IN_A_BATCH // entries):
                    spend(number * self._drawing_cost(count))
                    patterns = dice.signs((number, count, self.size), self.activity)
                    hits[count] += self._recalled(patterns, dice, spend)
        return {count: Estimate(recalled, runs) for count, recalled in hits.items()}

    def _drawing_cost(self, count: int) -> int:
        return _DRAW_COST * self.size * (count + (self.size if self.dilution else 0))

    def _recalled(self, patterns: IntArray, dice: Dice, spend: Callable[[float], None]) -> int:
        """Count the stacks of `patterns` whose first is recalled. It must at least be stable."""
        _, count, size = patterns.shape
        stacks: FloatArray = patterns.astype(float_type(count * (size + 2)))
        lost = count if self.conventions.diagonal == "zero" else 0
        if not self.dilution:  # The overlaps then give the fields, with no need for the weights.
            first = stacks[:, :1]
            fields = first @ stacks.transpose(0, 2, 1) @ stacks - lost * first
            stacks = stacks[self._is_stable(first, fields)]
            if not (self.flips and len(stacks)):
                return len(stacks)
        spend(stacks.size * size // _PRODUCTS_IN_AN_OPERATION + len(stacks) * size**2)
        weights = stacks.transpose(0, 2, 1) @ stacks
        weights[:, range(size), range(size)] -= lost
        if self.dilution:
            for matrix in weights:
                cut = np.triu(dice.chances(self.dilution, (size, size)), 1)
                matrix *= ~(cut | cut.T)
            is_stable = self._is_stable(stacks[:, :1], stacks[:, :1] @ weights)
            stacks, weights = stacks[is_stable], weights[is_stable]
            if not len(stacks):
                return 0
        targets = stacks[:, 0].astype(np.int8)
        couplings = Couplings(weights, np.zeros(size, weights.dtype), -1, self.conventions.tie)
        batch = Batch(couplings, dice.flipped(targets, self.flips), dice, spend)
        units = tuple(range(size))
        blocks = {"random": None, "sequential": tuple(zip(units)), "synchronous": (units,)}
        ended = batch.run(blocks[self.conventions.update])
        return int((ended.signs == targets).all(axis=1).sum())

    def _is_stable(self, states: FloatArray, fields: FloatArray) -> BoolArray:
        return np.asarray(~can_flip(fields, states > 0, self.conventions.tie).any(axis=(1, 2)))
