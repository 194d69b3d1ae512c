"""The delta rule: correct the units that a pattern leaves wrong, until there are none."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import lcm

import numpy as np

from hopmap.discrete.learning.patterns import MOST_TRACED_UNITS, entry, rows, vector
from hopmap.discrete.learning.starts import starting_weights
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import IntArray, integer_type, magnitude
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding
from hopmap.limits import Limit
from hopmap.progress import progress
from hopmap.text.document import Table
from hopmap.text.style import Style, counted
from hopmap.text.working import Working

DELTA = Limit(
    "The delta rule",
    50_000_000,
    "terms (patterns × units²)",
    "Use fewer patterns or units, or Hebb's rule.",
)
PASSES = Limit(
    "Waiting for the delta rule to stop",
    10_000,
    "passes",
    "It may or may not stop later. Use a larger step or fewer patterns, or try `hopmap design`.",
)
# A run that stops proves the patterns storable, and most do so sooner than a solver could.
_PASSES_ON_TRUST = 200
_MOST_ROWS = 60
_NEVER_STOPS = (
    "no symmetric weights and thresholds make all these patterns strictly stable, and the delta "
    "rule would cycle for ever. `hopmap design` shows why; leave a pattern out, or add a hidden "
    "unit."
)


class UnstorableError(InputError):
    """No weights hold the patterns, so the delta rule would never stop."""


class _Training:
    """Weights and thresholds while they are learned, as integers over one denominator."""

    def __init__(self, start: Hopfield, step: Fraction) -> None:
        self.start, self.denominator = start, lcm(start.denominator, step.denominator)
        self.step, factor = int(step * self.denominator), self.denominator // start.denominator
        net = start.integers
        growth = 2 * self.step * PASSES.most * len(start.patterns)
        largest = max(magnitude(net.weights), magnitude(net.offsets), 1) * factor + growth
        kind = object if integer_type(largest * (start.size + 1)) is object else np.int64
        self.weights = net.weights.astype(kind) * factor
        self.offsets = net.offsets.astype(kind) * factor

    def show(self, state: IntArray) -> tuple[IntArray, IntArray]:
        """Learn from one pattern. Return its fields before, and each unit's error: ±1 or 0."""
        fields, targets = self.weights @ state + self.offsets, np.where(state > 0, 1, -1)
        errors = np.where(fields * targets > 0, 0, targets)
        if len(wrong := errors.nonzero()[0]):
            steps = errors[wrong].astype(self.weights.dtype) * self.step
            changes = np.outer(steps, state)
            self.weights[wrong] += changes
            self.weights[:, wrong] += changes.T
            self.weights[wrong, wrong] = 0
            self.offsets[wrong] += steps
        return fields, errors

    def exact(self, numerators: IntArray) -> list[Fraction]:
        return [Fraction(value, self.denominator) for value in numerators.tolist()]

    def network(self) -> Hopfield:
        start = self.start
        vectors = zip(start.biases, start.inputs, self.exact(self.offsets), strict=True)
        thresholds = tuple(bias + external - offset for bias, external, offset in vectors)
        return replace(start, weights=Matrix(self.weights, self.denominator), thresholds=thresholds)


def delta(network: Hopfield, working: Working | None = None) -> Hopfield:
    """Return `network` with weights and thresholds under which every pattern is strictly stable.

    Raises
    ------
    UnstorableError
        If there are none.
    """
    assert network.recipe is not None
    DELTA.enforce(len(network.patterns) * network.size**2)
    _refuse_neighbours(network)
    step, states = network.recipe.step or Fraction(1), rows(network.patterns, network.units)
    weights = starting_weights(network, working)
    training = _Training(
        replace(network, weights=weights, thresholds=network.recipe.thresholds), step
    )
    trace = _Trace(training, working.style) if working else None
    with progress(DELTA.job) as advance:
        for count in range(1, PASSES.most + 1):
            if not _one_pass(training, states, count, trace):
                if working and trace:
                    trace.explain(step, count, working)
                return training.network()
            if count == _PASSES_ON_TRUST:
                with suppress(LimitError):  # Too large to decide: the rule may still stop.
                    _require_storable(states, network.units)
            advance(1)
    raise PASSES.error()


def _one_pass(training: _Training, states: IntArray, count: int, trace: "_Trace | None") -> int:
    """Show each pattern once, and return the number of wrong units."""
    mistakes = 0
    for number, state in enumerate(states, 1):
        fields, errors = training.show(state)
        mistakes += int(np.count_nonzero(errors))
        if trace:
            trace.record(count, number, fields, errors)
    if trace:
        trace.mistakes.append(mistakes)
    return mistakes


def _refuse_neighbours(network: Hopfield) -> None:
    """The commonest unstorable patterns show at once, also where no solver could be asked."""
    numbers = {pattern.code: number for number, pattern in enumerate(network.patterns, 1)}
    for (code, number), bit in product(numbers.items(), range(network.size)):
        if other := numbers.get(code ^ 1 << bit):
            raise UnstorableError(
                f"patterns {number} and {other} differ only in unit {network.size - bit}, which "
                f"has the same field in both. So {_NEVER_STOPS}"
            )


def _require_storable(states: IntArray, units: Coding) -> None:
    from hopmap.discrete.design.search import storable

    if not storable(list(map(tuple, states.tolist())), units.low):
        raise UnstorableError(_NEVER_STOPS)


class _Trace:
    """A row for each showing of a pattern, and the number of wrong units in each pass."""

    def __init__(self, training: _Training, style: Style) -> None:
        self.training, self.style = training, style
        self.rows: list[list[str]] = []
        self.mistakes: list[int] = []
        self.before = training.network()

    def record(self, count: int, number: int, fields: IntArray, errors: IntArray) -> None:
        if len(self.rows) == _MOST_ROWS or self.before.size > MOST_TRACED_UNITS:
            return
        style, before, after = self.style, self.before, self.training.network()
        changes = [
            f"{entry('w', i, j)} = {style.number(new)}"
            for i, row in enumerate(after.weights)
            for j, (old, new) in enumerate(zip(before.weights[i], row, strict=True))
            if i < j and new != old
        ]
        wrong = errors.nonzero()[0].tolist()
        changes += [f"{entry('θ', i)} = {style.number(after.thresholds[i])}" for i in wrong]
        units = style.join(map(after.unit_label, wrong)) or "none"
        shown = vector(self.training.exact(fields), style)
        self.rows.append(
            [str(count), after.patterns[number - 1], shown, units, style.join(changes)]
        )
        self.before = after

    def explain(self, step: Fraction, passes: int, working: Working) -> None:
        style, eta = self.style, self.style.number(step)
        working.say(f"Each pattern s is shown in turn; {self.before.field_formula}.")
        working.say(
            "A unit is wrong if h ≤ 0 where it should be on, or h ≥ 0 where it should be off."
        )
        working.say(
            "All wrong units i are corrected at once, with eᵢ = +1 (should be on) or -1 (off):"
        )
        working.say(f"Δθᵢ = -η·eᵢ and Δwᵢⱼ = Δwⱼᵢ = η·eᵢ·sⱼ for j ≠ i; step η = {eta}.")
        working.say("A bond between two wrong units gets both corrections.")
        if self.rows:
            left_out = passes * len(self.before.patterns) - len(self.rows)
            caption = f"And {counted(left_out, 'more row')}." * bool(left_out)
            columns = ["pass", "pattern", "fields", "wrong units", "new values"]
            working.add(Table(columns, self.rows, caption=caption, keys=2))
        first = style.join(map(str, self.mistakes[:_MOST_ROWS]))
        working.say(f"Wrong units in each pass: {first}{', ...' * (passes > _MOST_ROWS)}")
        working.say(f"Pass {passes:,} corrects nothing, so every pattern is strictly stable.")
