"""The Boltzmann law, P(s) = e^(−E(s)/T)/Z, without a list of all states."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any

from flint import ctx

from hopmap.discrete.dynamics.updates import Probability, Temperature
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.probability_laws import (
    NO_CAVEATS,
    Caveats,
    Law,
    fixed_units,
    logarithm,
)
from hopmap.errors import LimitError
from hopmap.exact.arithmetic import Arithmetic, Balls, ClosedForms, OutOfReachError, Residues
from hopmap.exact.integers import magnitude
from hopmap.exact.real import Real, exp, total
from hopmap.exact.states import State
from hopmap.kernels.boltzmann import boltzmann_sum
from hopmap.kernels.levels import energy_levels
from hopmap.limits import BOLTZMANN_SUM, PYTHON_STEP, afford
from hopmap.read.numbers import read_rational

_FEW_UNITS = 5
_MOST_QUICK_UNITS = 20
_MOST_EXACT_LEVELS = 20_000


class BoltzmannLaw(Law):
    """The law at a temperature above 0, or at the symbol T."""

    def __init__(
        self, network: Hopfield, temperature: Temperature, caveats: Caveats = NO_CAVEATS
    ) -> None:
        super().__init__(network, caveats)
        self.temperature, self._constant = temperature, read_rational(network.constant)
        self._sums: dict[State, Any] = {}

    @property
    def partition(self) -> Any:
        """Z, the sum of e^(−E/T) over all states."""
        return self.weight(self.anything)

    def levels(self, pattern: State) -> dict[Fraction, int]:
        """Return how many of the states that match have each energy, from the lowest up."""
        counts = energy_levels(self.network.integers, fixed_units(pattern))
        return {self.network.energy_of_doubled(level): n for level, n in counts.items()}

    def weight(self, pattern: State) -> Any:
        """Return the sum of e^(−E/T) over the states that match."""
        if "*" not in pattern:
            return exp(-self._energy(pattern) / self.temperature)
        if pattern not in self._sums:
            self._sums[pattern] = self._sum(pattern, moment=0)
        return self._sums[pattern]

    def among(self, states: Iterable[State]) -> Probability:
        counts = Counter(map(self._energy, states))
        weight = total(n * exp(-energy / self.temperature) for energy, n in counts.items())
        return weight / self.partition

    def share(self, pattern: State, given: State) -> Probability:
        return Fraction(1) if pattern == given else self.weight(pattern) / self.weight(given)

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
        return 2 * self.standard_mean + total(pulls) - self._constant

    def entropy(self, bits: bool = False) -> Any:
        integers, size = self.network.integers, self.network.size
        if not (integers.weights.any() or integers.offsets.any()):
            return Fraction(size) if bits else size * logarithm(2)
        nats = self.standard_mean / self.temperature + logarithm(self.partition)
        return self._in_unit(nats, bits)

    @cached_property
    def standard_mean(self) -> Any:
        return self._sum(self.anything, moment=1) / self.partition

    def _energy(self, state: State) -> Fraction:
        doubled = int(self.network.integers.doubled_energies(state.values))
        return self.network.energy_of_doubled(doubled)

    def _sum(self, pattern: State, moment: int) -> Any:
        """Return Σ E^moment · e^(−E/T)."""
        BOLTZMANN_SUM.enforce(free := pattern.count("*"))
        if not isinstance(self.temperature, Fraction):
            return self._formula(pattern, moment, self.temperature)
        if free > _FEW_UNITS:
            long_sum = partial(self._long_sum, pattern, moment)
            return Real(long_sum, parts=1 << free, costly=free > _MOST_QUICK_UNITS)
        levels = self.levels(pattern).items()
        return total(_term(count, energy, moment, self.temperature) for energy, count in levels)

    def _long_sum(self, pattern: State, moment: int, way: Arithmetic) -> Any:
        if isinstance(way, Balls):
            return self._enclosure(pattern, moment, way)
        if isinstance(way, ClosedForms):
            return self._formula(pattern, moment, way.number(self.temperature))
        try:
            levels = self.levels(pattern).items()
        except LimitError:
            raise OutOfReachError from None
        if len(levels) > _MOST_EXACT_LEVELS and not isinstance(way, Residues):
            raise OutOfReachError
        return _pairwise_sum(
            [way.number(n * e**moment) * way.exp(-e / self.temperature) for e, n in levels]
        )

    def _formula(self, pattern: State, moment: int, temperature: Any) -> Any:
        import sympy

        levels = self.levels(pattern)
        remedy = "Give a number for the temperature, and ask for digits."
        afford("A closed form for a sum over states", len(levels) ** 2 * 15 * PYTHON_STEP, remedy)
        return sympy.Add(*(n * e**moment * exp(-e / temperature) for e, n in levels.items()))

    def _enclosure(self, pattern: State, moment: int, way: Balls) -> Any:
        network, scale = self.network, 2 * self.network.denominator
        sums = partial(
            boltzmann_sum, network.integers, 1 / (scale * self.temperature), fixed_units(pattern)
        )
        # Exponents past the first precision would give no enclosure at all.
        exponent = magnitude(network.integers.weights) + magnitude(network.integers.offsets)
        whole_bits = int(exponent * network.size**2 / (scale * self.temperature)).bit_length()
        with ctx.workprec(way.bits + whole_bits * (whole_bits > 40)):
            value = sums(moment)
            if moment:
                value = value / scale + way.number(self._constant) * sums(0)
        return value * way.exp(-self._constant / self.temperature)


@lru_cache(maxsize=4096)
def _term(count: int, energy: Fraction, moment: int, temperature: Fraction) -> Any:
    """An exam's variants and their mistaken forms share most terms, and so their digits."""
    return count * energy**moment * exp(-energy / temperature)


def _pairwise_sum(terms: list[Any]) -> Any:
    """Adding to an exact sum copies it, so a running total would take quadratic time."""
    half = len(terms) // 2
    return _pairwise_sum(terms[:half]) + _pairwise_sum(terms[half:]) if half else terms[0]
