"""A network with unknown parameters, and the conditions under which a state is stable in it."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hopmap.discrete.design.forms import Form, Point, combine, value, whole
from hopmap.exact.integers import integer_type
from hopmap.kernels.integer import IntegerNet, Tie

Values = tuple[int, ...]
"""A state, as the values of its units."""


class Condition(NamedTuple):
    """The field of `unit` (from 0) strictly supports its value in `state`, or opposes it."""

    state: Values
    unit: int
    supports: bool = True

    @property
    def sign(self) -> int:
        """The sign that the field must have."""
        return 1 if (self.state[self.unit] > 0) == self.supports else -1


def stability(*states: Values) -> list[Condition]:
    """Return the conditions under which all of `states` are strictly stable."""
    return [Condition(state, unit) for state in states for unit in range(len(state))]


@dataclass(frozen=True, eq=False)
class Family:
    """All the networks that some values of the unknowns `names` give. Off is `low`."""

    names: tuple[str, ...]
    weights: tuple[tuple[Form, ...], ...]
    thresholds: tuple[Form, ...]
    low: int

    @property
    def size(self) -> int:
        return len(self.thresholds)

    def net_input(self, state: Values, unit: int) -> Form:
        return combine(term for term in zip(state, self.weights[unit], strict=True) if term[0])

    def form(self, condition: Condition) -> Form:
        """Return the form that is positive exactly where `condition` holds."""
        (state, unit, _), sign = condition, condition.sign
        return combine([(sign, self.net_input(state, unit)), (-sign, self.thresholds[unit])])

    def at(self, point: Point, tie: Tie = "keep") -> IntegerNet:
        """Return the member of the family at `point`, scaled to integers."""
        rows = (*self.weights, self.thresholds)
        entries = whole(value(form, point) for row in rows for form in row)
        fits = integer_type(2 * sum(map(abs, entries))) is not object
        table = np.array(entries, dtype=np.int64 if fits else object).reshape(-1, self.size)
        return IntegerNet(table[:-1], -table[-1], self.low, tie)


def weight_name(i: int, j: int, size: int) -> str:
    """Return ``w12`` for units 0 and 1; past nine units, ``w1_2``."""
    return f"w{i + 1}{'_' * (size > 9)}{j + 1}"


def free_family(size: int, low: int) -> Family:
    """Return every network with symmetric weights, a zero diagonal and any thresholds."""
    pairs = {(i, j): weight_name(i, j, size) for i, j in combinations(range(size), 2)}
    thresholds = [f"t{unit + 1}" for unit in range(size)]
    weights = tuple(
        tuple({pairs[min(i, j), max(i, j)]: 1} if i != j else {} for j in range(size))
        for i in range(size)
    )
    return Family((*pairs.values(), *thresholds), weights, tuple({t: 1} for t in thresholds), low)
