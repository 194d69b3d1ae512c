"""What a variant shares with its original, so that both take the same work.

A renamed network keeps each `UnitBehaviour`. One that is drawn anew keeps only the counts of its
`Profile`. In both, each question keeps its `effort`.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from operator import le

import numpy as np

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.kinds import PROBABILITY
from hopmap.asks.question import Evaluation
from hopmap.course.papers.wording import decimals_of
from hopmap.course.variants.renaming import Renaming
from hopmap.discrete.bam.network import Bam, Pair
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Real, rounded
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip, decode
from hopmap.text.document import Table, stated_once

LEARNED = (Quantity.WEIGHTS, Quantity.THRESHOLDS)
_MOST_STATES_LISTED = 2**12
_COUNTS_OF_WORK = (Quantity.STABLE_COUNT, Quantity.STEPS_TO_WINNER)
_SUMS = (
    *(Quantity.ENERGY, Quantity.ENERGY_CHANGE, Quantity.FIELDS, Quantity.SIMILARITY),
    *(Quantity.LEARNING_STEP, Quantity.ACTIVATIONS),
)
_ON_TO_NEED_WEIGHTS: dict[Quantity | None, int] = {Quantity.ENERGY: 2, Quantity.FIELDS: 1}


class UnitBehaviour:
    """What every unit does in every state, under one question's conventions.

    That fixes the transition graph under any `update`, once `order` is renamed. States with a
    missing entry at any of the units `gaps` count too. Where the states are too many to list, a
    variant must have exactly the same fields, and a few states prove it since fields are affine.
    """

    def __init__(self, network: Hopfield, gaps: Collection[int], is_warm: bool) -> None:
        self.network, self.is_warm = network, is_warm
        low, size = network.units.low, network.size
        values = [sorted({low, 0, 1} if unit in gaps else {low, 1}) for unit in range(size)]
        self.is_listed = prod(map(len, values)) <= _MOST_STATES_LISTED
        corner = np.where(np.eye(size + 1, size), 1, low)
        self.states: IntArray = np.array(list(product(*values))) if self.is_listed else corner
        self.fields, self._sizes = network.integers.fields(self.states), _largest(network)

    def is_kept_by(self, variant: Hopfield, renaming: Renaming, redrawn: bool) -> bool:
        """Return whether `variant` has this graph and these ties, with numbers of this size."""
        order, signs = list(renaming.order), np.array(renaming.signs)
        states = self.states[:, order]
        states = np.where(signs < 0, 1 + self.network.units.low - states, states)
        fields, expected = variant.integers.fields(states), self.fields[:, order] * signs
        # Under tie = zero the signs of the fields decide all, as they do under a coin.
        tie = "coin" if self.network.conventions.tie == "zero" else self.network.conventions.tie
        if not (np.sign(fields) == np.sign(expected)).all() or not self._has_size(variant):
            return False
        if renaming.flipped and tie in ("on", "off") and not self.is_listed:
            return False
        moves = can_flip(self.fields[:, order], self.states[:, order] > 0, tie)
        if not (can_flip(fields, states > 0, tie) == moves).all():
            return False
        if self.is_listed and (redrawn or not self.is_warm):
            return True
        ours = expected.astype(object) * variant.denominator
        theirs = fields.astype(object) * self.network.denominator
        return bool((ours == theirs).all())

    def _has_size(self, variant: Hopfield) -> bool:
        has_as_many = _bonds(variant) == _bonds(self.network)
        return has_as_many and all(map(le, _largest(variant), self._sizes))


def _bonds(network: Hopfield) -> int:
    return int(np.count_nonzero(network.weights.numerators))


def _largest(network: Hopfield) -> tuple[Fraction, Fraction]:
    """Return the size of the largest weight, and of the largest parameter of any kind."""
    weight = Fraction(magnitude(network.weights.numerators), network.weights.denominator)
    return weight, max([weight, *(abs(x) for key in VECTORS for x in getattr(network, key) if x)])


class Profile:
    """A network's stable states, ties and sizes."""

    def __init__(self, network: Hopfield) -> None:
        net, self.network = network.integers, network
        self.states = decode(np.arange(1 << net.size, dtype=np.int64), net.size, net.low)
        self.fields = fields = net.fields(self.states)
        self.stable = network.units.states(self.states[~net.unstable(self.states).any(axis=1)] > 0)
        self.ties = int((fields == 0).sum())
        self.largest_field = Fraction(magnitude(fields), network.denominator)
        self.sizes = _largest(network)

    @property
    def counts(self) -> tuple[int, ...]:
        stored = set(self.stable) & set(self.network.patterns)
        bonds = _bonds(self.network)
        return len(self.stable), len(stored), self.ties, bonds, self.network.denominator

    def is_no_larger_than(self, original: "Profile", is_warm: bool) -> bool:
        """At T > 0 no exponent may grow either."""
        is_no_larger = all(map(le, self.sizes, original.sizes))
        return is_no_larger and (not is_warm or self.largest_field <= original.largest_field)


def effort(truth: Evaluation) -> Hashable:
    """Return the shape of a value, and how many ties and changes lie at the question's start."""
    network, state, at_start = truth.network, truth.arguments.get("state"), None
    has_fields = not network.symbols and truth.ask.gives is not Quantity.ENERGY
    if isinstance(network, Hopfield) and isinstance(state, State) and has_fields:
        support = np.sign(network.integers.fields(state.values)) * state.spins
        at_start = np.count_nonzero(support == 0), np.count_nonzero(support < 0)
    # Binary units that are off need no calculation, and a run into a stored pattern can be guessed.
    on = min(str(state).count("1"), _ON_TO_NEED_WEIGHTS.get(truth.ask.gives, 0))
    stored = network.pairs if isinstance(network, Bam) else getattr(network, "patterns", ())
    is_stored = isinstance(truth.value, State | Pair) and truth.value in stored
    return _shape(truth.value, truth), at_start, on, is_stored, truth.remark is None


def _shape(value: object, truth: Evaluation) -> Hashable:
    match value:
        case Mapping():
            return frozenset(Counter(_shape(entry, truth) for entry in value.values()).items())
        case list() | tuple() | frozenset():
            distinct = len({x for x in value if isinstance(x, State)})
            return distinct, frozenset(Counter(_shape(entry, truth) for entry in value).items())
        case Matrix() if truth.ask.gives not in LEARNED:
            return _shape([entry for row in value for entry in row], truth)
        case State():
            return value.count("?")
        case bool() | None:
            return value
        case int():
            return value if truth.ask.gives in _COUNTS_OF_WORK else int
        case Fraction() | Real():
            return _is_trivial(value, truth)
    return type(value).__name__


def _is_trivial(value: Fraction | Real, truth: Evaluation) -> bool:
    """Return whether a number can be guessed: a sum of 0, or a probability near 0 or 1."""
    if PROBABILITY in (truth.kind, getattr(truth.kind, "item", None)):
        return rounded(value, decimals_of(truth)) in (0, 1)
    return truth.ask.gives in _SUMS and value == 0


def passes(truth: Evaluation) -> list[int]:
    """Return the length of each table in the solution of a run or of a rule's learning."""
    if Trait.RUN not in truth.ask.traits and truth.ask.gives not in LEARNED:
        return []
    working = truth.ask.worked(truth.network, truth.value, truth.arguments)
    return [len(block.rows) for block in stated_once(working, []) if isinstance(block, Table)]
