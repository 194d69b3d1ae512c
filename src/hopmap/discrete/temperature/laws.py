"""Probability laws over the states: Boltzmann's, and any that lists its states."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, partial
from math import log2
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import ctx

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import ONE, ZERO, Probability, Temperature, is_possible
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.arithmetic import Arithmetic, Balls, ClosedForms, OutOfReachError, Residues
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.real import Real, applied, exp, total
from hopmap.exact.states import Coding, State
from hopmap.kernels.boltzmann import boltzmann_sum, energy_levels, sum_of_levels
from hopmap.kernels.integer import decode
from hopmap.limits import BOLTZMANN_SUM, PYTHON_STEP, afford

if TYPE_CHECKING:
    from hopmap.discrete.layers import TwoLayers

_FEW_UNITS, _MOST_QUICK_UNITS, _MOST_EXACT_LEVELS = 5, 20, 20_000


class Caveat(Enum):
    """A way in which a long run is not simply the Boltzmann law at the temperature asked for."""

    ASYMMETRY = auto()
    SELF_CONNECTIONS = auto()
    SYNCHRONOUS = auto()
    REAL_CHAIN = auto()
    DOUBLED = auto()
    SPLIT = auto()
    DEPENDS_ON_START = auto()
    MAY_CYCLE = auto()


Caveats = tuple[Caveat, ...]


def law_temperature(network: "Hopfield | TwoLayers", temperature: Temperature) -> Temperature:
    """Return the temperature of the Boltzmann law that a unit obeys: 2T for logistic ±1 units."""
    is_doubled = network.units.low and network.conventions.firing == "logistic"
    return 2 * temperature if is_doubled else temperature


def afford_rows(count: int) -> None:
    remedy = "Ask for one state, or for some units with * for the others."
    afford("A table of probabilities", count * 900 * PYTHON_STEP, remedy)


def _fixed_units(pattern: str) -> dict[int, bool]:
    """Return whether each unit that is not ``*`` is on."""
    return {unit: mark in "1+" for unit, mark in enumerate(pattern) if mark != "*"}


def intersection(pattern: str, other: str) -> State | None:
    """Return the pattern of the states that match both, or None if there are none."""
    pairs = list(zip(pattern, other, strict=True))
    if any(a != b and "*" not in (a, b) for a, b in pairs):
        return None
    return State("".join(b if a == "*" else a for a, b in pairs))


def completions(network: Hopfield, pattern: str, kept: Iterable[int] = ()) -> list[State]:
    """Return every way to fill in the ``*`` of a pattern, except at the `kept` units."""
    free = sorted(set(range(network.size)) - _fixed_units(pattern).keys() - set(kept))
    afford_rows(1 << len(free))
    states = [State(pattern)]
    for unit in free:
        states = [network.units.with_unit(s, unit, on) for s in states for on in (False, True)]
    return states


def logarithm(value: Any) -> Any:
    """Return ln of a number or of a formula in T."""
    if isinstance(value, Fraction) and value == 1:
        return ZERO
    if isinstance(value, int | Fraction | Real):
        return applied("log", value)
    return ClosedForms().function("log", value)


def entropy_in(nats: Any, bits: bool) -> Any:
    """Return an entropy as it is, or in `bits`."""
    if not bits:
        return nats
    two = logarithm(2)
    return nats / (two if isinstance(nats, Fraction | Real) else two.sympy())


class Law(ABC):
    """A probability for each state."""

    def __init__(self, network: Hopfield, caveats: Caveats = ()) -> None:
        self.network, self.caveats = network, caveats
        self.anything = State("*" * network.size)

    @abstractmethod
    def among(self, states: Iterable[State]) -> Probability:
        """Return the probability of being in one of some distinct states."""

    @abstractmethod
    def share(self, pattern: State, given: State) -> Probability:
        """Return the probability of `pattern` among the states that match the wider `given`."""

    def matching(self, pattern: State, given: State | None = None) -> Probability:
        """Return the probability of a pattern with ``*``, on condition of another."""
        given = given or self.anything
        both = intersection(pattern, given)
        self.share(given, given)  # It refuses a condition that never holds.
        return self.share(both, given) if both else ZERO

    def table(self, given: State | None = None, hidden: Iterable[int] = ()) -> Distribution[State]:
        """Return each state's probability, summed over the `hidden` units, without the zeros."""
        given = given or self.anything
        rows = ((row, self.share(row, given)) for row in completions(self.network, given, hidden))
        return Distribution((row, chance) for row, chance in rows if is_possible(chance))

    def mean_energy(self) -> Any:
        """Return the mean of the energy in the network's `energy_form`."""
        terms = (p * self.network.reported_energy(state) for state, p in self.table().items())
        return total(terms)

    def entropy(self, bits: bool = False) -> Any:
        """Return −Σ p·ln p, or in `bits` −Σ p·log₂ p."""
        chances = self.table().values()
        if bits and all(_halvings(p) is not None for p in chances):
            return total(Fraction(k, 1 << k) for k in map(_halvings, chances) if k)
        return entropy_in(-total(p * logarithm(p) for p in chances), bits)


def _halvings(chance: Probability) -> int | None:
    """Return k if a chance is 2^−k. The entropy in bits of such chances is rational."""
    if not isinstance(chance, Fraction | Real) or (size := float(chance)) < 2**-64:
        return None
    count = round(-log2(size))
    return count if chance == Fraction(1, 1 << count) else None


class ListedLaw(Law):
    """A law that lists the `codes` of its possible states, in ascending order.

    `total_at` takes one or more places in that list, and returns their probability.
    """

    def __init__(
        self,
        network: Hopfield,
        codes: IntArray,
        total_at: Callable[[IntArray], Probability],
        caveats: Caveats = (),
    ) -> None:
        super().__init__(network, caveats)
        self._codes, self._total = codes, total_at

    @staticmethod
    def of(network: Hopfield, chances: Mapping[int, Probability], caveats: Caveats = ()) -> Law:
        """Return the law that has these Fractions, closed forms or formulas in T, by code."""
        codes = np.array(sorted(chances), np.int64)

        def total_at(places: IntArray) -> Probability:
            terms = [chances[code] for code in codes[places].tolist()]
            return total(terms) if len(terms) > 1 else terms[0]

        return ListedLaw(network, codes, total_at, caveats)

    def alone(self, state: State) -> Probability:
        """Return one state's probability, where the listed states need not add up to 1."""
        places = np.flatnonzero(self._codes == state.code)
        return self._total(places) if len(places) else ZERO

    def among(self, states: Iterable[State]) -> Probability:
        places = self._places([state.code for state in states])
        return self._ratio(places, len(self._codes), self.anything)

    def share(self, pattern: State, given: State) -> Probability:
        count = len(self._codes) if given == self.anything else len(self._matches(given))
        if not count:
            raise InputError(f"given: {given} has probability 0, so nothing can be given it.")
        return self._ratio(self._matches(pattern), count, given)

    def table(self, given: State | None = None, hidden: Iterable[int] = ()) -> Distribution[State]:
        if given or hidden:
            return super().table(given, hidden)
        afford_rows(len(self._codes))
        states = self.network.units.states(decode(self._codes, self.network.size, 0) > 0)
        places = np.arange(len(states))[:, None]
        chances = (self._ratio(place, len(states), self.anything) for place in places)
        return Distribution(zip(states, chances, strict=True))

    def _ratio(self, places: IntArray, count: int, given: State) -> Probability:
        if len(places) in (0, count):
            return ONE if len(places) else ZERO
        if given == self.anything:
            return self._total(places)
        return self._total(places) / self._total(self._matches(given))

    def _places(self, codes: list[int]) -> IntArray:
        wanted = np.array(codes, self._codes.dtype)
        places = np.minimum(self._codes.searchsorted(wanted), len(self._codes) - 1)
        return np.asarray(places[self._codes[places] == wanted])

    def _matches(self, pattern: State) -> IntArray:
        if "*" not in pattern:
            return self._places([pattern.code])
        mask = Coding.BINARY.state(mark != "*" for mark in pattern).code
        return np.flatnonzero(self._codes & mask == State(pattern.replace("*", "0")).code)


class BoltzmannLaw(Law):
    """The law at a temperature above 0, or at the symbol T."""

    def __init__(self, network: Hopfield, temperature: Temperature, caveats: Caveats = ()) -> None:
        super().__init__(network, caveats)
        self.temperature = temperature
        self._sums: dict[State, Any] = {}

    @property
    def partition(self) -> Any:
        """Z, the sum of e^(−E/T) over all states."""
        return self.weight(self.anything)

    def weight(self, pattern: State) -> Any:
        """Return the sum of e^(−E/T) over the states that match."""
        if "*" not in pattern:
            return exp(-self._energy(pattern) / self.temperature)
        if pattern not in self._sums:
            self._sums[pattern] = self._sum(pattern)
        return self._sums[pattern]

    def among(self, states: Iterable[State]) -> Probability:
        counts = Counter(map(self._energy, states))
        weight = total(n * exp(-energy / self.temperature) for energy, n in counts.items())
        return weight / self.partition

    def share(self, pattern: State, given: State) -> Probability:
        return ONE if pattern == given else self.weight(pattern) / self.weight(given)

    def mean_energy(self) -> Any:
        network, form = self.network, self.network.conventions.energy_form
        if form != "no-half":
            return -self.standard_mean if form == "goodness" else self.standard_mean
        # Without the half, the energy is twice the standard one, less its linear part.
        low, on = network.units.low, partial(network.units.with_unit, self.anything, on=True)
        pulls = (
            offset * (low + (1 - low) * self.matching(on(unit)))
            for unit, offset in enumerate(network.offsets)
            if offset
        )
        return 2 * self.standard_mean + total(pulls) - network.constant

    def entropy(self, bits: bool = False) -> Any:
        if self._is_flat:
            size = len(self.anything)
            return Fraction(size) if bits else size * logarithm(2)
        nats = self.standard_mean / self.temperature + logarithm(self.partition)
        return entropy_in(nats, bits)

    @cached_property
    def standard_mean(self) -> Any:
        """The mean of the standard energy, whatever the network's `energy_form`."""
        energies = _StateSum(self.network, self.temperature, self.anything, moment=1)
        return energies.value() / self.partition

    @property
    def _is_flat(self) -> bool:
        """Whether all states have the same energy."""
        return not (self.network.weights.numerators.any() or any(self.network.offsets))

    def _energy(self, state: State) -> Fraction:
        doubled = int(self.network.integers.doubled_energies(state.values))
        return self.network.energy_of_doubled(doubled)

    def _sum(self, pattern: State) -> Any:
        return _StateSum(self.network, self.temperature, pattern, moment=0).value()


@dataclass
class _StateSum:
    """Σ E^`moment` · e^(−E/T) over the states that match a pattern."""

    network: Hopfield
    temperature: Temperature
    pattern: State
    moment: int

    def value(self) -> Any:
        free = self.pattern.count("*")
        BOLTZMANN_SUM.enforce(free)
        if not isinstance(self.temperature, Fraction):
            return self._formula(self.temperature)
        if free > _FEW_UNITS:
            return Real(self._value_in, parts=1 << free, costly=free > _MOST_QUICK_UNITS)
        if len(self._levels) > 1:
            return Real(self._value_in, parts=3 * len(self._levels))
        ((factor, energy),) = self._terms()
        return factor * exp(-energy / self.temperature)  # It may be rational.

    @cached_property
    def _levels(self) -> dict[int, int]:
        return energy_levels(self.network.integers, _fixed_units(self.pattern))

    def _terms(self) -> list[tuple[Fraction, Fraction]]:
        """Return the factor of e^(−E/T), and E, for each energy level."""
        energies = map(self.network.energy_of_doubled, self._levels)
        counts = self._levels.values()
        return [(n * e**self.moment, e) for e, n in zip(energies, counts, strict=True)]

    def _value_in(self, way: Arithmetic) -> Any:
        if isinstance(way, Balls):
            return self._enclosure(way)
        if isinstance(way, ClosedForms):
            return self._formula(way.number(self.temperature))
        try:
            terms = self._terms()
        except LimitError:
            raise OutOfReachError from None
        if len(terms) > _MOST_EXACT_LEVELS and not isinstance(way, Residues):
            raise OutOfReachError
        return _pairwise_sum([way.number(k) * way.exp(-e / self.temperature) for k, e in terms])

    def _formula(self, temperature: Any) -> Any:
        import sympy

        work = len(self._levels) ** 2 * 15 * PYTHON_STEP
        remedy = "Give a number for the temperature, and ask for digits."
        afford("A closed form for a sum over states", work, remedy)
        return sympy.Add(*(k * exp(-e / temperature) for k, e in self._terms()))

    def _enclosure(self, way: Balls) -> Any:
        """The kernels sum doubled, whole energies, without the network's constant."""
        net, scale = self.network.integers, 2 * self.network.denominator
        rate, constant = 1 / (scale * self.temperature), self.network.energy_of_doubled(0)
        if self.pattern.count("*") <= _FEW_UNITS:
            sums = partial(sum_of_levels, self._levels, rate)
            highest = max(map(abs, self._levels))
        else:
            sums = partial(boltzmann_sum, net, rate, _fixed_units(self.pattern))
            highest = (magnitude(net.weights) + magnitude(net.offsets)) * net.size**2
        # Exponents past the first precision would give no enclosure at all.
        whole_bits = int(highest * rate).bit_length()
        with ctx.workprec(way.bits + (whole_bits if whole_bits > 40 else 0)):
            value = sums(self.moment)
            if self.moment:
                value = value / scale + way.number(constant) * sums(0)
        return value * way.exp(-constant / self.temperature) if constant else value


def _pairwise_sum(terms: list[Any]) -> Any:
    """Adding to an exact sum copies it, so a running total would take quadratic time."""
    half = len(terms) // 2
    return _pairwise_sum(terms[:half]) + _pairwise_sum(terms[half:]) if half else terms[0]
