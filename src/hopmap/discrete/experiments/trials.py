"""Seeded runs of one network: where they end, and how often they recall a pattern."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from hopmap.asks.estimates import Estimate, Estimates
from hopmap.discrete.dynamics.basins import Attractor, Runs, holding, members
from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.discrete.experiments.endings import names_of
from hopmap.discrete.learning.outcome import similarities
from hopmap.discrete.learning.rules import pattern_rows
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import changing_units
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import IntArray
from hopmap.exact.states import State
from hopmap.kernels.runs import Batch, Couplings, Dice, Ended
from hopmap.limits import PYTHON_STEP, counted_work
from hopmap.text.message import say
from hopmap.text.style import counted
from hopmap.text.values import Text

_UNITS_IN_A_BATCH = 1 << 21
_LEAST_UNIT_COST = 20


def batches(runs: int, most: int) -> Iterator[int]:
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
    chosen = couplings or Couplings.of(net)
    follow = Batch.at_random if dynamics.is_random else Batch.in_turn
    least = runs * (_LEAST_UNIT_COST * network.size + PYTHON_STEP)
    with counted_work("Seeded runs", "Use fewer 'runs'.", least) as spend:
        batch = partial(Batch, chosen, spend=spend)
        yield lambda *start, **keys: follow(batch(*start, **keys), dynamics.blocks)


def _random_starts(network: Hopfield, count: int, dice: Dice) -> IntArray:
    return dice.signs((count, network.size))


def sampled_ends(
    network: Hopfield, start: State | None, runs: int, seed: int
) -> Estimates[Attractor]:
    """Return how often runs end in each attractor, the commonest first. None is a random start."""
    dice, counts = Dice(seed), Counter[Attractor]()
    cycles: dict[State, Attractor] = {}
    with _runner(network, runs) as run:
        for count in batches(runs, _UNITS_IN_A_BATCH // network.size):
            starts = (
                np.tile(start.spins, (count, 1)) if start else _random_starts(network, count, dice)
            )
            ended = run(starts, dice)
            states = network.units.signed_states(ended.signs)
            for state, is_stable in zip(states, ended.is_stable, strict=True):
                end = state if is_stable else cycles.get(state) or _end_of(network, state, dice)
                if not is_stable and isinstance(end, frozenset):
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


def share_ending_in(ends: Estimates[Attractor], to: State) -> Estimate:
    estimate: Estimate = ends[holding(ends, to) or to]
    return estimate


def noise_curve(
    network: Hopfield, pattern: State, flips: Iterable[int], runs: int, seed: int = 0
) -> dict[int, Estimate]:
    """Return how often `pattern` is recalled after each number of `flips`.

    Each number has random numbers of its own, so its estimate does not depend on the others.
    """
    hits = dict.fromkeys(flips, 0)
    require_flips(max(hits), network.size)
    with _runner(network, runs * len(hits)) as run:
        for number in () if changing_units(network, pattern) else hits:
            dice = Dice(seed, number)
            for count in batches(runs, _UNITS_IN_A_BATCH // network.size):
                ended = run(dice.flipped(np.tile(pattern.spins, (count, 1)), number), dice)
                hits[number] += int((ended.signs == pattern.spins).all(axis=1).sum())
    return {number: Estimate(count, runs) for number, count in hits.items()}


def found_minima(network: Hopfield, runs: int, seed: int = 0) -> set[State]:
    """Return the stable states in which runs from random starts end."""
    dice = Dice(seed)
    with _runner(network, runs) as run:
        ended = run(_random_starts(network, runs, dice), dice)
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
        network = self.network
        values = np.array([state.values for state in self.states])
        linear = -(values @ network.integers.offsets)
        bonds = (network.integers.fields(values) * values).sum(axis=1) + linear
        scale, form = network.denominator, network.conventions.energy_form
        return [
            network.energy_from(Fraction(first, scale), Fraction(second, scale), form)
            for first, second in zip(bonds.tolist(), linear.tolist(), strict=True)
        ]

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
