"""The delta rule: correct the units that a pattern leaves wrong, until there are none."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count, islice, product
from math import lcm
from typing import NamedTuple

import numpy as np

from hopmap.discrete.learning.rules import pattern_rows, starting_weights
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import IntArray, integer_type, magnitude
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.limits import MOST_OPERATIONS, PYTHON_STEP, counted_work

# A run that stops proves the patterns storable, and most do so sooner than a solver could.
_PASSES_ON_TRUST = 200
_SHOWING_COST = 40 * PYTHON_STEP
_MOST_SHOWINGS = MOST_OPERATIONS // _SHOWING_COST
_MAY_STOP = "It may stop later. Use a larger step or fewer patterns, or try `hopmap design`."
_NEVER_STOPS = (
    "no symmetric weights and thresholds make all these patterns strictly stable, and the delta "
    "rule would cycle for ever. `hopmap design` shows why; leave a pattern out, or add a hidden "
    "unit."
)


class UnstorableError(InputError):
    """No weights hold the patterns, so the delta rule would never stop."""


class Showing(NamedTuple):
    """A pattern in a pass: the numerators of its fields, and each unit's error, ±1 or 0."""

    pass_number: int
    pattern: State
    fields: IntArray
    errors: IntArray


class Training:
    """Weights and thresholds while they are learned, as integers over one denominator."""

    def __init__(self, network: Hopfield) -> None:
        assert network.recipe is not None
        weights, step = starting_weights(network), network.recipe.step or Fraction(1)
        self._start = start = replace(
            network, weights=weights, thresholds=network.recipe.thresholds
        )
        self._tie_sign = network.conventions.tie_sign
        self._denominator = lcm(start.denominator, step.denominator)
        self._step, factor = int(step * self._denominator), self._denominator // start.denominator
        net, growth = start.integers, 2 * self._step * _MOST_SHOWINGS
        largest = max(magnitude(net.weights), magnitude(net.offsets), 1) * factor + growth
        kind = object if integer_type(largest * (start.size + 1)) is object else np.int64
        self._weights = net.weights.astype(kind) * factor
        self._offsets = net.offsets.astype(kind) * factor

    def showings(self, passes: int | None = None) -> Iterator[Showing]:
        """Learn from each pattern in turn and yield what happened, until a pass corrects nothing.

        With `passes`, stop after that many at the latest.

        Raises
        ------
        UnstorableError
            If that would never be.
        """
        patterns, units = self._start.patterns, self._start.units
        _refuse_neighbours(patterns)
        states = pattern_rows(patterns, units)
        with counted_work("The delta rule", _MAY_STOP) as spend:
            for number in islice(count(1), passes):
                spend(len(states) * (_SHOWING_COST + self._weights.size))
                is_done = True
                for pattern, state in zip(patterns, states, strict=True):
                    fields, errors = self._learn(state)
                    is_done = is_done and not errors.any()
                    yield Showing(number, pattern, fields, errors)
                if is_done:
                    return
                if number == _PASSES_ON_TRUST:
                    _refuse_unstorable(self._start)

    def _learn(self, state: IntArray) -> tuple[IntArray, IntArray]:
        fields, targets = self._weights @ state + self._offsets, np.where(state > 0, 1, -1)
        signs = np.where(fields == 0, self._tie_sign, fields) if self._tie_sign else fields
        errors = np.where(signs * targets > 0, 0, targets)
        if len(wrong := errors.nonzero()[0]):
            steps = errors[wrong].astype(self._weights.dtype) * self._step
            changes = np.outer(steps, state)
            self._weights[wrong] += changes
            self._weights[:, wrong] += changes.T
            self._weights[wrong, wrong] = 0
            self._offsets[wrong] += steps
        return fields, errors

    def exact(self, numerators: IntArray) -> list[Fraction]:
        return [Fraction(value, self._denominator) for value in numerators.tolist()]

    def network(self) -> Hopfield:
        """Return the network as it is now."""
        start = self._start
        vectors = zip(start.biases, start.inputs, self.exact(self._offsets), strict=True)
        thresholds = tuple(bias + external - offset for bias, external, offset in vectors)
        weights = Matrix(self._weights, self._denominator)
        return replace(start, weights=weights, thresholds=thresholds)


def delta(network: Hopfield, passes: int | None = None) -> Hopfield:
    """Return `network` once the rule has stopped, or after that many `passes`."""
    training = Training(network)
    for _ in training.showings(passes):
        pass
    return training.network()


def _refuse_neighbours(patterns: Sequence[State]) -> None:
    """The commonest unstorable patterns show at once, also where no solver could be asked."""
    size = len(patterns[0])
    numbers = {pattern.code: number for number, pattern in enumerate(patterns, 1)}
    for (code, number), bit in product(numbers.items(), range(size)):
        if other := numbers.get(code ^ 1 << bit):
            raise UnstorableError(
                f"patterns {number} and {other} differ only in unit {size - bit}, which "
                f"has the same field in both. So {_NEVER_STOPS}"
            )


def _refuse_unstorable(network: Hopfield) -> None:
    from hopmap.discrete.design.search import is_storable

    with suppress(LimitError):  # Too large to decide: the rule may still stop.
        if not is_storable(network):
            raise UnstorableError(_NEVER_STOPS)
