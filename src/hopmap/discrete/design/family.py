"""Networks with unknown parameters, and the inequalities under which their states are stable.

Forms are dictionaries and not `Polynomial`s, since searches evaluate them by the hundred thousand.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, product
from math import gcd, lcm
from typing import Any, NamedTuple

import numpy as np

from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import integer_type
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter, Polynomial, terms_of
from hopmap.exact.states import State
from hopmap.kernels.integer import IntegerNet, Tie
from hopmap.limits import DESIGN

Rational = int | Fraction
Assignment = Mapping[str, Rational]
"""A value for each unknown. That of `ONE` is positive, and is the denominator of the others."""

ONE = ""
_TIES: dict[int, Tie] = {0: "keep", 1: "on", -1: "off"}


class Form(dict[str, Rational]):
    """The non-zero coefficients of a linear form, by name. The constant is that of `ONE`.

    As an inequality it says that the form is > 0, or ≥ 0 if it `is_weak`.

    >>> Form(a=1, b=2) - Form(b=2, c=3)
    {'a': 1, 'c': -3}
    """

    is_weak = False

    @staticmethod
    def of(parameter: Parameter) -> "Form":
        terms = terms_of(parameter).items()
        return Form({"".join(names): int(x) if x.denominator == 1 else x for names, x in terms})

    @staticmethod
    def total(terms: Iterable[tuple[Rational, "Form"]]) -> "Form":
        """Return the sum of the forms, each times its factor."""
        sums: dict[str, Rational] = {}
        for factor, form in terms:
            for name, coefficient in form.items():
                sums[name] = sums.get(name, 0) + factor * coefficient
        return Form({name: coefficient for name, coefficient in sums.items() if coefficient})

    def __missing__(self, name: str) -> int:
        return 0

    def __sub__(self, other: "Form") -> "Form":
        return Form.total([(1, self), (-1, other)])

    def __mul__(self, factor: Rational) -> "Form":
        return Form.total([(factor, self)])

    def weak_if(self, condition: bool) -> "Form":
        form = Form(self)
        form.is_weak = condition
        return form

    def at(self, point: Assignment) -> Rational:
        value: Rational = 0
        for name, coefficient in self.items():  # Half the time of sum(), in the inner loop.
            value += coefficient * point[name]
        return value

    def is_met(self, point: Assignment) -> bool:
        return self.at(point) >= 0 if self.is_weak else self.at(point) > 0

    @property
    def parameter(self) -> Parameter:
        return Polynomial.of((() if k == ONE else (k,), Fraction(x)) for k, x in self.items())

    @property
    def variable_part(self) -> "Form":
        return Form({name: x for name, x in self.items() if name != ONE})

    @property
    def primitive(self) -> "Form":
        """The same inequality in its smallest integers."""
        return Form(zip(self, in_integers(self.values()), strict=True)).weak_if(self.is_weak)

    @property
    def identity(self) -> Hashable:
        """A key that it shares with its positive multiples, and with no other form."""
        return frozenset(zip(self, in_integers(self.values()), strict=True)), self.is_weak


def satisfies(point: Assignment, system: Iterable[Form]) -> bool:
    return point[ONE] > 0 and all(form.is_met(point) for form in system)


def in_integers(values: Iterable[Rational]) -> list[int]:
    """Return the smallest integers that are a positive multiple of `values`.

    >>> in_integers([Fraction(2, 3), -4])
    [1, -6]
    """
    numbers = list(values)
    denominator = lcm(*(number.denominator for number in numbers))
    integers = [number.numerator * (denominator // number.denominator) for number in numbers]
    divisor = gcd(*integers) or 1
    return [integer // divisor for integer in integers]


def unknowns(system: Iterable[Form]) -> list[str]:
    """Return the names that occur, in order of appearance."""
    return [name for name in dict.fromkeys(name for form in system for name in form) if name != ONE]


class Condition(NamedTuple):
    """The field of `unit` (from 0) supports its value in `state`, or opposes it."""

    state: State
    unit: int
    supports: bool = True

    @property
    def sign(self) -> int:
        """The sign that the field must have."""
        return 1 if self.state.is_on(self.unit) == self.supports else -1


def stability(*states: State) -> list[Condition]:
    """Return the conditions under which all of `states` are stable."""
    return [Condition(state, unit) for state in states for unit in range(len(state))]


class Misfit(NamedTuple):
    """The parameter `name` is `given`, but as the known `form` it had to be `needed`."""

    name: str
    form: Form
    needed: Form
    given: Form


class Family:
    """All the networks that values of the unknowns of `network` give.

    Biases and inputs join the `thresholds`. Among the `names`, the `weight_names` come first.
    """

    def __init__(self, network: Hopfield) -> None:
        self.network, self.size = network, network.size
        self.weights = [list(map(Form.of, row)) for row in network.weights]
        self.thresholds = [Form.of(-offset) for offset in network.offsets]
        in_weights = set(unknowns(chain(*self.weights)))
        self.names = sorted(network.symbols, key=lambda name: name not in in_weights)
        self.weight_names = self.names[: len(in_weights)]
        self._forms: dict[Condition, Form] = {}

    @property
    def tie_sign(self) -> int:
        """The sign that a field of 0 counts as having."""
        return self.network.conventions.tie_sign

    def net_input(self, state: State, unit: int) -> Form:
        terms = zip(state.values.tolist(), self.weights[unit], strict=True)
        return Form.total(term for term in terms if term[0])

    def form(self, condition: Condition) -> Form:
        """Return the form that is met exactly where `condition` holds: always the same object."""
        if condition not in self._forms:
            (state, unit, _), sign = condition, condition.sign
            factors = (sign * value for value in (*state.values.tolist(), -1))
            parameters = (*self.weights[unit], self.thresholds[unit])
            terms = (term for term in zip(factors, parameters, strict=True) if term[0])
            self._forms[condition] = Form.total(terms).weak_if(sign == self.tie_sign)
        return self._forms[condition]

    def at(self, point: Assignment) -> IntegerNet:
        """Return the member of the family at `point`, scaled to integers."""
        entries = in_integers(form.at(point) for form in chain(*self.weights, self.thresholds))
        fits = integer_type(4 * sum(map(abs, entries))) is not object
        table = np.array(entries, dtype=np.int64 if fits else object).reshape(-1, self.size)
        return IntegerNet(table[:-1], -table[-1], self.network.units.low, _TIES[self.tie_sign])

    def point_of(self, member: Hopfield) -> Assignment | Misfit:
        """Return values of the unknowns that give a network of numbers, by Gaussian elimination.

        If there are none, return the first parameter that does not fit those before it.
        """
        pivots: dict[str, Form] = {}  # Equations, form = 0, by the name that each settles.
        pairs = zip(self._parameters(), Family(member)._parameters(), strict=True)
        for (place, form), (_, number) in pairs:
            rest = form - number
            while settled := [name for name in rest if name in pivots]:
                rest -= pivots[settled[0]] * rest[settled[0]]
            if names := unknowns([rest]):
                pivots[names[0]] = rest * Fraction(1, rest[names[0]])
            elif rest:
                return Misfit(place, form, Form.total([(1, number), (1, rest)]), number)
        point: dict[str, Rational] = {**dict.fromkeys(self.names, 0), ONE: 1}
        for name, equation in reversed(pivots.items()):
            point[name] = -equation.at(point)
        return point

    def _parameters(self) -> Iterator[tuple[str, Form]]:
        for i, j in product(range(self.size), repeat=2):
            yield _weight_name(i, j, self.size), self.weights[i][j]
        for unit, threshold in enumerate(self.thresholds, 1):
            yield f"t{unit}", threshold


def _weight_name(i: int, j: int, size: int) -> str:
    """Return ``w12`` for units 0 and 1; past nine units, ``w1_2``."""
    return f"w{i + 1}_{j + 1}" if size > 9 else f"w{i + 1}{j + 1}"


def free_parameters(size: int) -> tuple[list[list[Parameter]], list[Parameter]]:
    """Return the rows w12, ... and the thresholds t1, ... of a wholly unknown network."""
    DESIGN.enforce(size)
    return _free_parameters(size)


def _free_parameters(size: int) -> tuple[list[list[Parameter]], list[Parameter]]:
    weights: list[list[Parameter]] = [[Fraction(0)] * size for _ in range(size)]
    for i, j in combinations(range(size), 2):
        weights[i][j] = weights[j][i] = Polynomial.symbol(_weight_name(i, j, size))
    return weights, [Polynomial.symbol(f"t{unit + 1}") for unit in range(size)]


def freed(network: Hopfield) -> Hopfield:
    """Return `network` with any symmetric weights, a zero diagonal and any thresholds."""
    weights, thresholds = _free_parameters(network.size)
    blank = replace(network, biases=(), inputs=(), constant=Fraction(0), recipe=None)
    return replace(blank, weights=Matrix.of(weights), thresholds=tuple(thresholds))


def template_of(network: Hopfield, hidden: int | None = None) -> Hopfield:
    """Return `network` if it has unknowns, and otherwise the free one of its size and coding.

    `hidden` more units are added, whose parameters are unknown.
    """
    if not network.symbols:
        DESIGN.enforce(network.size)
        network = freed(network)
    return _with_hidden(network, hidden) if hidden else network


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
