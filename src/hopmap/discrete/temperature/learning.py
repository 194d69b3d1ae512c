"""Boltzmann learning: the data, their divergence from the long run, the exact step, and training.

See Ackley, Hinton and Sejnowski, "A learning algorithm for Boltzmann machines" (1985).
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations
from operator import add, sub
from typing import Any, TypeAlias

import numpy as np

from hopmap.discrete.dynamics.updates import ZERO, Probability
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import BoltzmannLaw, completions, logarithm
from hopmap.discrete.temperature.markov_chain import long_run
from hopmap.errors import InputError, located
from hopmap.exact.integers import BoolArray, FloatArray, IntArray
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Number, RealMatrix, rounded, simplest, total
from hopmap.exact.states import Coding, State
from hopmap.kernels.integer import decode
from hopmap.kernels.parallel import one_blas_thread
from hopmap.limits import BOLTZMANN_SUM, PYTHON_STEP, afford, counted_work
from hopmap.read.answers import read_table
from hopmap.read.numbers import read_rational
from hopmap.read.plain import shortened
from hopmap.read.states import read_state
from hopmap.read.tables import read_items

Data: TypeAlias = list[State] | dict[State, Fraction]
"""States that count alike, or each with its probability. A hidden unit, if listed, is ``*``."""

_MOST_UNITS_SIMPLIFIED = 8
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


def read_pattern(raw: object, network: Hopfield) -> State:
    """Read a state with ``*``. One that lists only the visible units has ``*`` for the hidden."""
    pattern = read_state(raw, network.units, extra="*")
    if len(pattern) == network.size - len(set(network.hidden)):
        return _with_hidden(network, pattern)
    return read_state(raw, network.units, network.size, extra="*")


def read_visible(raw: object, network: Hopfield) -> State:
    """Read a state of the visible units, and put ``*`` for the hidden ones."""
    given = read_state(raw, network.units, extra="*")
    visible, count = visible_part(given), network.size - len(set(network.hidden))
    if len(visible) != count or given not in (visible, _with_hidden(network, visible)):
        raise InputError(
            f"'{shortened(raw)}' does not fit. Give a value to each visible unit: there are "
            f"{count}."
        )
    return _with_hidden(network, visible)


def _with_hidden(network: Hopfield, visible: State) -> State:
    marks, hidden = iter(visible), set(network.hidden)
    return State("".join("*" if unit in hidden else next(marks) for unit in range(network.size)))


def visible_part(pattern: State) -> State:
    return State(pattern.replace("*", ""))


def examples(data: Data) -> list[tuple[State, Fraction]]:
    """Return each state with its share, in the order given and with its repeats."""
    if isinstance(data, dict):
        return list(data.items())
    return [(state, Fraction(1, len(data))) for state in data]


def shares(data: Data) -> dict[State, Fraction]:
    """Return the share of each distinct state."""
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


def plainly(value: Number, size: int) -> Number:
    """Return an entry of the step of a network of `size` units, as a Fraction if it is one."""
    return simplest(value) if size <= _MOST_UNITS_SIMPLIFIED else value


class Correlations:
    """The means of the units' values, and of their products, in both phases."""

    def __init__(self, network: Hopfield, data: Data, temperature: Fraction) -> None:
        self.network, self.shares = network, shares(data)
        self.law = boltzmann_law(network, temperature)
        self._all_on = cache(self._chance_all_on)
        size = network.size
        BOLTZMANN_SUM.enforce(size)
        each = (len(self.shares) + 1) * 300 * PYTHON_STEP + (1 << size) // 8
        afford("A step of Boltzmann learning", size**2 * each, "Use fewer units, or an RBM.")

    def phases(self, *units: int) -> tuple[Number, Number]:
        """Return ⟨s_i⟩ of one unit or ⟨s_i s_j⟩ of two: clamped to the data, and free."""
        clamped = total(p * self._mean(units, given) for given, p in self.shares.items())
        free = self._mean(units, self.law.anything)
        return plainly(clamped, self.network.size), plainly(free, self.network.size)

    def step(self, rate: Fraction, *units: int) -> Number:
        """Return the change of one unit's bias, or of the weight between two."""
        clamped, free = self.phases(*units)
        return plainly(rate * (clamped - free), self.network.size)

    def weight_step(self, rate: Fraction) -> RealMatrix:
        size = self.network.size
        rows = RealMatrix([ZERO] * size for _ in range(size))
        for i, j in combinations(range(size), 2):
            rows[i][j] = rows[j][i] = self.step(rate, i, j)
        return rows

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


def bordered_states(size: int, units: Coding) -> IntArray:
    """Return the values of every state, with a last unit that is always 1, for the biases."""
    return decode(2 * np.arange(1 << size, dtype=np.int64) + 1, size + 1, units.low)


@dataclass(frozen=True)
class Trainer:
    """Takes exact steps, and rounds the parameters after each.

    It works on `bonds`: the weights, with the biases as a last row and column. Only those that
    `links` marks are learned.
    """

    start: Hopfield
    data: Data
    rate: Fraction
    decimals: int
    temperature: Fraction
    links: BoolArray

    def network(self, bonds: Matrix) -> Hopfield:
        """A network that has thresholds learns those, and any other its biases."""
        start, weights = self.start, Matrix(bonds.numerators[:-1, :-1], bonds.denominator)
        after = replace(start, weights=weights, recipe=None, unrounded=None, decimal=True)
        changes = list(map(sub, bonds[-1], start.offsets))
        if any(start.thresholds):
            return replace(after, thresholds=tuple(map(sub, start.thresholds, changes)))
        return replace(after, biases=tuple(map(add, start.biases, changes)))

    def run(self, epochs: int) -> Iterator[Matrix]:
        """Yield the bonds before and after each epoch, until rounding leaves them as they are."""
        start = self.start
        rows = zip(start.weights, start.offsets, strict=True)
        bonds = Matrix.of([*((*row, bias) for row, bias in rows), (*start.offsets, 0)])
        yield bonds
        each = 100 * PYTHON_STEP + (start.size**2 << start.size)
        remedy = "Take fewer epochs or decimals, or use fewer units."
        with counted_work("Boltzmann learning", remedy, epochs * each) as spend, one_blas_thread():
            for _ in range(epochs):
                if (after := self._in_floats(bonds)) is None:
                    spend(100 * each)
                    after = self._exactly(bonds)
                spend(each)
                if after == bonds:
                    return
                yield after
                bonds = after

    def _exactly(self, bonds: Matrix) -> Matrix:
        correlations = Correlations(self.network(bonds), self.data, self.temperature)
        rows, last = list(map(list, bonds)), self.start.size
        for i, j in np.argwhere(np.triu(self.links)).tolist():
            step = correlations.step(self.rate, *((i,) if j == last else (i, j)))
            rows[i][j] = rows[j][i] = rounded(rows[i][j] + step, self.decimals)
        return Matrix.of(rows)

    def _in_floats(self, bonds: Matrix) -> Matrix | None:
        """Return None unless every entry is further from a rounding tie than from the truth."""
        size, scale, heat = self.start.size, 10**self.decimals, self._heat
        extent = Fraction(int(np.abs(bonds.numerators).sum()), bonds.denominator)
        in_chances = (size + 2) ** 2 * extent / heat + 2**size + 200
        error = (self.rate * in_chances + extent + 1) * scale / 2**50
        if error > Fraction(1, 8):
            return None
        values = (bonds.numerators.astype(object) / bonds.denominator).astype(float)
        states, (places, chances) = self._states, self._clamped
        exponents = ((states @ values) * states).sum(axis=1) / float(2 * heat)
        masses = -_normalised(exponents)
        masses[places] += chances[:, None] * _normalised(exponents[places])
        after = (values + float(self.rate) * (states.T * masses) @ states) * self.links * scale
        if (np.abs(after % 1 - 0.5) <= float(error)).any():
            return None
        return Matrix(np.rint(after).astype(np.int64), scale)

    @cached_property
    def _heat(self) -> Fraction:
        return Fraction(boltzmann_law(self.start, self.temperature).temperature)

    @cached_property
    def _states(self) -> FloatArray:
        return bordered_states(self.start.size, self.start.units).astype(float)

    @cached_property
    def _clamped(self) -> tuple[IntArray, FloatArray]:
        """The codes of the states that match each state of the data, and its share."""
        table = shares(self.data)
        codes = [[state.code for state in completions(self.start, given)] for given in table]
        return np.array(codes, np.int64), np.array(list(table.values()), float)


def _normalised(exponents: FloatArray) -> FloatArray:
    factors = np.exp(exponents - exponents.max(axis=-1, keepdims=True))
    return np.asarray(factors / factors.sum(axis=-1, keepdims=True))
