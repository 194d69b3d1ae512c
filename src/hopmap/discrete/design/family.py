"""Networks with unknown parameters, and the conditions under which a state is stable in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hopmap.discrete.design.forms import (
    Form,
    Point,
    combine,
    form_of,
    parameter_of,
    unknowns,
    value,
    weak_if,
    whole,
)
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import integer_type
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.exact.states import Coding, State
from hopmap.kernels.integer import IntegerNet, Tie
from hopmap.limits import DESIGN

Values = tuple[int, ...]
"""A state, as the values of its units."""

_TIES: dict[int, Tie] = {0: "keep", 1: "on", -1: "off"}


class Condition(NamedTuple):
    """The field of `unit` (from 0) supports its value in `state`, or opposes it."""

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
    """All the networks that some values of the unknowns `names` give. Off is `low`.

    A field of 0 counts as having the sign `tie_sign`.
    """

    names: tuple[str, ...]
    weights: tuple[tuple[Form, ...], ...]
    thresholds: tuple[Form, ...]
    low: int
    tie_sign: int = 0

    @property
    def size(self) -> int:
        return len(self.thresholds)

    def net_input(self, state: Values, unit: int) -> Form:
        return combine(term for term in zip(state, self.weights[unit], strict=True) if term[0])

    def form(self, condition: Condition) -> Form:
        """Return the form that is met exactly where `condition` holds."""
        (state, unit, _), sign = condition, condition.sign
        form = combine([(sign, self.net_input(state, unit)), (-sign, self.thresholds[unit])])
        return weak_if(sign == self.tie_sign, form)

    def at(self, point: Point) -> IntegerNet:
        """Return the member of the family at `point`, scaled to integers."""
        rows = (*self.weights, self.thresholds)
        entries = whole(value(form, point) for row in rows for form in row)
        fits = integer_type(4 * sum(map(abs, entries))) is not object
        table = np.array(entries, dtype=np.int64 if fits else object).reshape(-1, self.size)
        return IntegerNet(table[:-1], -table[-1], self.low, _TIES[self.tie_sign])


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


def free_parameters(size: int) -> tuple[list[list[Parameter]], list[Parameter]]:
    """Return the rows w12, ... and the thresholds t1, ... of a wholly unknown network."""
    DESIGN.enforce(size)
    free = free_family(size, 0)
    *weights, thresholds = (
        list(map(parameter_of, row)) for row in (*free.weights, free.thresholds)
    )
    return weights, thresholds


def values_of(state: State) -> Values:
    return tuple(state.values.tolist())


def state_of(values: Values, units: Coding) -> State:
    return units.state(value > 0 for value in values)


def family_of(network: Hopfield, tie_sign: int = 0) -> Family:
    """Return the networks that `network` stands for. Biases and inputs join the thresholds."""
    weights = tuple(tuple(map(form_of, row)) for row in network.weights)
    thresholds = tuple(form_of(-offset) for offset in network.offsets)
    in_weights = set(unknowns(form for row in weights for form in row))
    names = sorted(network.symbols, key=lambda name: name not in in_weights)
    return Family(tuple(names), weights, thresholds, network.units.low, tie_sign)


def template_of(network: Hopfield, hidden: int | None = None) -> Hopfield:
    """Return `network` if it has unknowns, and otherwise the free one of its size and coding.

    `hidden` more units are added, whose parameters are unknown.
    """
    if not network.symbols:
        blank = replace(network, biases=(), inputs=(), constant=Fraction(0), recipe=None)
        weights, thresholds = free_parameters(network.size)
        network = replace(blank, weights=Matrix.of(weights), thresholds=tuple(thresholds))
    return _with_hidden(network, hidden) if hidden else network


def padded(states: Iterable[State], network: Hopfield) -> list[State]:
    """Return `states` with a ``?`` for each hidden unit that was added to `network`."""
    return [State(state.ljust(network.size, "?")) for state in states]


def _with_hidden(network: Hopfield, count: int) -> Hopfield:
    size = network.size
    weights, thresholds = free_parameters(size + count)
    added = {str(x) for row in (*weights[size:], thresholds[size:]) for x in row}
    if taken := added.intersection(network.symbols):
        raise InputError(f"a hidden unit needs the name {min(taken)}. Rename that symbol.")
    for row, known in zip(weights, network.weights, strict=False):
        row[:size] = known
    return replace(
        network,
        weights=Matrix.of(weights),
        thresholds=(*network.thresholds, *thresholds[size:]),
        biases=network.biases + (Fraction(0),) * count,
        inputs=network.inputs + (Fraction(0),) * count,
        hidden=(*network.hidden, *range(size, size + count)),
        names=network.names and (*network.names, *(str(size + k + 1) for k in range(count))),
        patterns=(),
        labels=(),
        shape=None,
    )


def filled(entry: Parameter, values: Mapping[str, Parameter]) -> Parameter:
    return entry.substitute(values) if isinstance(entry, Polynomial) else entry


def substituted(network: Hopfield, values: Mapping[str, Parameter]) -> Hopfield:
    """Return `network` with `values` for the unknowns that they name."""
    vectors: dict[str, Any] = {
        key: tuple(filled(entry, values) for entry in getattr(network, key)) for key in VECTORS
    }
    weights = Matrix.of([filled(entry, values) for entry in row] for row in network.weights)
    return replace(network, weights=weights, **vectors)
