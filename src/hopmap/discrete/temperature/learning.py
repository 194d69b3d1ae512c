"""Boltzmann learning: the data, their divergence from the long run, and the exact step.

See Ackley, Hinton and Sejnowski, "A learning algorithm for Boltzmann machines" (1985).
"""

from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from hopmap.discrete.dynamics.updates import ZERO, Probability
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import BoltzmannLaw, logarithm
from hopmap.discrete.temperature.long_run import long_run
from hopmap.errors import InputError, located
from hopmap.exact.real import Number, RealMatrix, simplest, total
from hopmap.exact.states import Coding, State
from hopmap.limits import BOLTZMANN_SUM, PYTHON_STEP, afford
from hopmap.read.answers import read_table
from hopmap.read.lists import read_items
from hopmap.read.numbers import read_rational, shortened
from hopmap.read.states import read_state

Data: TypeAlias = list[State] | dict[State, Fraction]
"""States that count alike, or each with its probability. A hidden unit, if listed, is ``*``."""

MOST_UNITS_SIMPLIFIED = 8
"""Up to this size, an entry of a step that is rational is proved to be."""


def read_data(raw: object, read: Callable[[object], State]) -> Data:
    """Read states, or a table such as ``00: 1/4, 11: 3/4``."""
    if isinstance(raw, Mapping) or (isinstance(raw, str) and ":" in raw):
        table = read_table(raw, read, read_rational, lambda _: None)
        if sum(table.values()) != 1 or min(table.values()) < 0:
            raise InputError(
                f"the probabilities must be at least 0 and add up to 1, and these add up to "
                f"{sum(table.values())}. Write fractions, or list the states with their repeats."
            )
        return {state: share for state, share in table.items() if share}
    if not (items := read_items(raw)):
        raise InputError('it is empty. List states of the visible units, such as ["01", "10"].')
    try:
        return [_read_example(number, item, read) for number, item in enumerate(items, 1)]
    except InputError as error:
        try:
            return [read(raw)]  # One state, written as a vector.
        except InputError:
            raise error from None


def _read_example(number: int, raw: object, read: Callable[[object], State]) -> State:
    with located(f"state {number}"):
        return read(raw)


def read_visible(raw: object, network: Hopfield) -> State:
    """Read a state of the visible units, and put ``*`` for the hidden ones."""
    hidden = set(network.hidden)
    given = read_state(raw, network.units, extra="*")
    if len(given) == network.size and {i for i, x in enumerate(given) if x == "*"} == hidden:
        return given
    if "*" in given or len(given) != network.size - len(hidden):
        raise InputError(
            f"'{shortened(raw)}' does not fit. Give a value to each visible unit: there are "
            f"{network.size - len(hidden)}."
        )
    marks = iter(given)
    return State("".join("*" if unit in hidden else next(marks) for unit in range(network.size)))


def visible_part(pattern: State) -> State:
    return State(pattern.replace("*", ""))


def examples(data: Data) -> list[tuple[State, Fraction]]:
    """Return each state with its share, in the order given and with its repeats."""
    if isinstance(data, dict):
        return list(data.items())
    return [(state, Fraction(1, len(data))) for state in data]


def shares(data: Data) -> dict[State, Fraction]:
    if isinstance(data, dict):
        return data
    return {state: Fraction(count, len(data)) for state, count in Counter(data).items()}


def kullback_leibler(data: Data, model: Callable[[State], Probability]) -> Number:
    """Return Σ P·ln(P/Q). No enclosure proves ln 1 to be 0, so such terms are left out."""
    pairs = ((share, model(state)) for state, share in shares(data).items())
    divergence: Number = total(p * logarithm(p / q) for p, q in pairs if p != q)
    return divergence


def boltzmann_law(network: Hopfield, temperature: Fraction) -> BoltzmannLaw:
    if not isinstance(law := long_run(network, temperature), BoltzmannLaw):
        raise InputError(
            "Boltzmann learning needs the Boltzmann law, which this network does not obey. Use "
            "symmetric weights with a zero diagonal, and random update."
        )
    return law


class Phases(NamedTuple):
    """A mean with the visible units clamped to the data, and with all units free."""

    clamped: Number
    free: Number


class Correlations:
    """The means of the units' values, and of their products, in both phases."""

    def __init__(self, network: Hopfield, data: Data, temperature: Fraction) -> None:
        self.network, self.shares = network, shares(data)
        self.law = boltzmann_law(network, temperature)
        self._all_on = cache(self._chance_all_on)
        BOLTZMANN_SUM.enforce(size := network.size)
        each = (len(self.shares) + 1) * 300 * PYTHON_STEP + (1 << size) // 8
        afford("A step of Boltzmann learning", size**2 * each, "Use fewer units, or an RBM.")

    def of(self, *units: int) -> Phases:
        """Return ⟨s_i⟩ of one unit, or ⟨s_i s_j⟩ of two."""
        clamped = total(p * self._mean(units, given) for given, p in self.shares.items())
        return Phases(self._plain(clamped), self._plain(self._mean(units, self.law.anything)))

    def step(self, rate: Fraction, *units: int) -> Number:
        clamped, free = self.of(*units)
        return self._plain(rate * (clamped - free))

    def weight_step(self, rate: Fraction) -> RealMatrix:
        size = self.network.size
        rows = RealMatrix([ZERO] * size for _ in range(size))
        for i, j in combinations(range(size), 2):
            rows[i][j] = rows[j][i] = self.step(rate, i, j)
        return rows

    def bias_step(self, rate: Fraction) -> list[Number]:
        return [self.step(rate, unit) for unit in range(self.network.size)]

    def _plain(self, value: Number) -> Number:
        return simplest(value) if self.network.size <= MOST_UNITS_SIMPLIFIED else value

    def _mean(self, units: tuple[int, ...], given: State) -> Any:
        all_on = self._all_on(units, given)
        if self.network.units is Coding.BINARY:
            return all_on
        # A bipolar value is 2x − 1, where x is 1 if the unit is on and otherwise 0.
        singles = total(self._all_on((unit,), given) for unit in units)
        return 2 * all_on - 1 if len(units) == 1 else 4 * all_on - 2 * singles + 1

    def _chance_all_on(self, units: tuple[int, ...], given: State) -> Probability:
        pattern = self.law.anything
        for unit in units:
            pattern = self.network.units.with_unit(pattern, unit, True)
        return self.law.matching(pattern, given)
