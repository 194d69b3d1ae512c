"""Whether a variant is as hard as its original."""

from collections import Counter
from collections.abc import Collection, Hashable
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from hopmap.asks.question import Evaluation
from hopmap.asks.scalars import PROBABILITY
from hopmap.asks.traits import Quantity
from hopmap.course.papers.wording import decimals_of
from hopmap.course.variants.renaming import Renaming
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.real import Real, rounded
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip

_MOST_STATES_LISTED = 2**12
_ON_TO_NEED_WEIGHTS: dict[Quantity | None, int] = {Quantity.ENERGY: 2, Quantity.FIELDS: 1}


class Dynamics:
    """What every unit does in every state, under one question's conventions.

    That fixes the transition graph under any `update`, once `order` is renamed. States with a
    missing entry at any of the units `gaps` count too. Where the states are too many to list, a
    variant must have exactly the same fields, and a few states prove it since fields are affine.
    """

    def __init__(self, network: Hopfield, gaps: Collection[int], is_warm: bool) -> None:
        self.network, self.is_warm = network, is_warm
        low, size = network.units.low, network.size
        values = [sorted({low, 1, *[0] * (unit in gaps)}) for unit in range(size)]
        self.is_listed = prod(map(len, values)) <= _MOST_STATES_LISTED
        corner = np.where(np.eye(size + 1, size), 1, low)
        self.states: IntArray = np.array(list(product(*values))) if self.is_listed else corner
        self.fields = network.integers.fields(self.states)

    def is_kept_by(self, variant: Hopfield, renaming: Renaming, resampled: bool = False) -> bool:
        """Return whether `variant` has this graph and these ties, with numbers of this size."""
        order, signs = list(renaming.order), np.array(renaming.signs)
        states = self.states[:, order]
        states = np.where(signs < 0, 1 + self.network.units.low - states, states)
        fields, expected = variant.integers.fields(states), self.fields[:, order] * signs
        tie = self.network.conventions.tie
        if not (np.sign(fields) == np.sign(expected)).all() or not self._has_size(variant):
            return False
        if renaming.flipped and tie in ("on", "off") and not self.is_listed:
            return False
        moves = can_flip(self.fields[:, order], self.states[:, order] > 0, tie)
        if not (can_flip(fields, states > 0, tie) == moves).all():
            return False
        if self.is_listed and not self.is_warm:
            return True
        ours = expected.astype(object) * variant.denominator
        theirs = fields.astype(object) * self.network.denominator
        if self.is_listed and resampled:  # At T > 0 no exponent may grow.
            return magnitude(theirs) <= magnitude(ours)
        return bool((ours == theirs).all())

    @cached_property
    def _sizes(self) -> tuple[Fraction, Fraction]:
        return largest(self.network)

    def _has_size(self, variant: Hopfield) -> bool:
        bonds = (np.count_nonzero(net.weights.numerators) for net in (self.network, variant))
        is_no_larger = all(x <= most for x, most in zip(largest(variant), self._sizes, strict=True))
        return is_no_larger and len(set(bonds)) == 1


def largest(network: Hopfield) -> tuple[Fraction, Fraction]:
    """Return the size of the largest weight, and of the largest parameter of any kind."""
    weight = Fraction(magnitude(network.weights.numerators), network.weights.denominator)
    return weight, max([weight, *(abs(x) for key in VECTORS for x in getattr(network, key) if x)])


def outline(truth: Evaluation, renaming: Renaming | None = None) -> Hashable:
    """Return what every variant's answer must share with this one, once renamed.

    At T = 0 that is its states and truth values, and each number that the graph decides. At T > 0
    it is which probabilities round to 0 or 1, since those need no calculation. Nor do binary
    units that are off, so a state may not have too few on to need the weights.
    """
    is_chance = PROBABILITY in (truth.kind, getattr(truth.kind, "item", None))

    def of(value: object) -> Hashable:
        if isinstance(value, dict):
            return frozenset((of_key(key), of(entry)) for key, entry in value.items())
        if isinstance(value, list | tuple | frozenset):
            return frozenset(Counter(map(of, value)).items())
        if isinstance(value, State):
            return None if truth.is_warm else of_key(value)
        if truth.is_warm and is_chance and isinstance(value, Fraction | Real):
            return rounded(value, decimals_of(truth)) in (0, 1)
        if isinstance(value, int | Fraction) and not truth.is_warm:
            return value if isinstance(value, bool) or "tie" in truth.ask.conventions else None
        return None

    def of_key(key: object) -> Hashable:
        if isinstance(key, State):
            return renaming.state(key) if renaming else str(key)
        return of(key)

    on = str(truth.arguments.get("state")).count("1")
    return of(truth.value), min(on, _ON_TO_NEED_WEIGHTS.get(truth.ask.gives, 0))
