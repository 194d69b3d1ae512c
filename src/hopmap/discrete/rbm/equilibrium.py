"""The Boltzmann law of an RBM.

Given one layer, the units of the other are independent, so sums run over one layer only.

A table of means ⟨v_i h_j⟩ has a row for each visible unit and a column for each hidden one. Each
layer ends in a unit that is always 1, so the last column has ⟨v_i⟩ and the last row ⟨h_j⟩.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopmap.discrete.dynamics.updates import Probability, Temperature, flip_chance
from hopmap.discrete.network import Hopfield
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature.laws import (
    BoltzmannLaw,
    Caveat,
    Caveats,
    law_temperature,
    logarithm,
)
from hopmap.discrete.temperature.learning import bordered_states
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.real import FIRST_BALLS, Real, exp, product_of, total
from hopmap.exact.states import State
from hopmap.kernels.boltzmann import LAYER_REMEDY, layered_log_sum
from hopmap.limits import BOLTZMANN_SUM, PYTHON_STEP, afford

Numbers = NDArray[Any]
"""An array of the numbers of one arithmetic."""

_FEW_FACTORS, _QUICK_FACTORS, _MOST_EXACT_FACTORS = 256, 10**4, 10**5
_LARGEST_FLOAT = 10**6
_MOST_UNITS_AS_ONE_LAYER = 20


def firing(network: Rbm, side: str, state: State, temperature: Temperature) -> list[Probability]:
    """Return the chance that each unit of the other layer is on, given that of `side`."""
    machine: Any = network  # The unit rule reads only its conventions.
    return [flip_chance(machine, x, False, temperature) for x in network.drive(side, state)[:-1]]


class LayeredLaw(BoltzmannLaw):
    """The law of the `machine` as one layer, whose states list v and then h.

    A pattern gives a layer whole, or not at all. `side` is the smaller layer.
    """

    def __init__(self, machine: Rbm, temperature: Temperature, caveats: Caveats = ()) -> None:
        self.machine, self.temperature, self.caveats = machine, temperature, caveats
        self.anything, self._sums = State("*" * machine.size), {}
        self.side = min(("h", "v"), key=lambda side: len(machine.layer(side)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LayeredLaw):
            return NotImplemented
        return (self.machine, self.temperature) == (other.machine, other.temperature)

    @cached_property
    def network(self) -> Hopfield:  # type: ignore[override]
        """It is built on demand, since a large machine's has millions of zeros."""
        return self.machine.hopfield

    def pattern(self, v: str | None = None, h: str | None = None) -> State:
        visible, hidden = self.machine.links.shape
        return State((v or "*" * visible) + (h or "*" * hidden))

    def matching(self, pattern: State, given: State | None = None) -> Probability:
        """As in the data, a state of v alone will do."""
        return super().matching(State(pattern.ljust(self.machine.size, "*")), given)

    def layer_weight(self, side: str, state: State) -> Any:
        """Return Σ e^(−E/T) over the states of the other layer."""
        own, sums = self._factors(side, state)
        return product_of([exp(own / self.temperature), *sums])

    def free_energy(self, v: State) -> Any:
        own, sums = self._factors("v", v)
        return -own - self.temperature * total(map(logarithm, sums))

    def _factors(self, side: str, state: State) -> tuple[Fraction, list[Any]]:
        """Return a layer's bias term, and Σ e^(z·value/T) for each unit of the other layer."""
        *fields, own = self.machine.drive(side, state)
        low, heat = self.machine.units.low, self.temperature
        return own, [exp(low * z / heat) + exp(z / heat) for z in fields]

    def _layers(self, pattern: State) -> tuple[State, State]:
        split = len(self.machine.links)
        return State(pattern[:split]), State(pattern[split:])

    def _energy(self, state: State) -> Fraction:
        return self.machine.energy(*self._layers(state))

    @property
    def _is_flat(self) -> bool:
        return not self.machine.bonds("v").numerators.any()

    def _sum(self, pattern: State) -> Any:
        for side, state in zip("vh", self._layers(pattern), strict=True):
            if "*" not in state:
                return self.layer_weight(side, state)
        size = len(self.machine.layer(self.side))
        BOLTZMANN_SUM.enforce(size, remedy=LAYER_REMEDY)
        factors = (self.machine.size - size) << size
        if not isinstance(self.temperature, Fraction):
            remedy = "Give a number for the temperature."
            afford("A closed form for a sum over states", factors**2 * 100 * PYTHON_STEP, remedy)
        elif factors > _FEW_FACTORS:
            return Real(self._long_partition, closed=False, costly=factors > _QUICK_FACTORS)
        return total(self.layer_weight(self.side, x) for x in self.machine.units.every_state(size))

    def _long_partition(self, way: Arithmetic) -> Any:
        bonds = self.machine.bonds(self.side)
        scale = bonds.denominator * self.temperature
        if way == FIRST_BALLS and magnitude(bonds.numerators) < _LARGEST_FLOAT * scale:
            exponents = bonds.numerators.astype(object) * scale.denominator / scale.numerator
            return layered_log_sum(exponents.astype(float), self.machine.units.low).exp()
        _afford_factors(way, self.work, BOLTZMANN_SUM.job, "Ask for fewer digits.")
        return self.given_layer(self.side, self.every_row(self.side), way)[0].sum()

    @cached_property
    def standard_mean(self) -> Any:
        is_small = self.machine.size <= _MOST_UNITS_AS_ONE_LAYER
        if is_small or not isinstance(self.temperature, Fraction):
            return BoltzmannLaw(self.network, self.temperature).standard_mean
        return certified(self._long_mean, self.work, "The mean energy of an RBM", LAYER_REMEDY)

    def _long_mean(self, way: Arithmetic) -> Any:
        bonds = self.machine.bonds("v")
        terms = numbers_in(way, bonds.numerators) * self.means(way)
        return terms.sum() * way.number(Fraction(-1, bonds.denominator))

    @property
    def work(self) -> int:
        """The exponentials in a sum over the smaller layer."""
        size = len(self.machine.layer(self.side))
        return (self.machine.size - size + 1) << size

    def every_row(self, side: str) -> IntArray:
        return bordered_states(len(self.machine.layer(side)), self.machine.units).astype(np.int64)

    def means(self, way: Arithmetic) -> Numbers:
        """Return the table of means in the long run."""
        rows = self.every_row(self.side)
        weights, means = self.given_layer(self.side, rows, way)
        table = numbers_in(way, rows.T) * weights @ means / weights.sum(keepdims=True)
        return np.asarray(table if self.side == "v" else table.T)

    def given_layer(self, side: str, rows: IntArray, way: Arithmetic) -> tuple[Numbers, Numbers]:
        """Return, for each row of a layer's values, its weight and the means of the other layer."""
        drives, low = rows @ self.machine.bonds(side).numerators, self.machine.units.low
        on, off = (self.powers(value * drives[:, :-1], way) for value in (1, low))
        sums = on + off
        weights = self.powers(drives[:, -1], way) * sums.prod(axis=1)
        means = (on - off if low else on) / sums
        return weights, np.column_stack((means, numbers_in(way, rows[:, -1])))

    def powers(self, integers: IntArray, way: Arithmetic) -> Numbers:
        """Return e^(x/T) for each x, which is scaled as the numerators of the bonds are."""
        scale = self.machine.bonds("v").denominator * self.temperature
        distinct, places = np.unique(integers, return_inverse=True)
        powers = np.array([way.exp(x / scale) for x in distinct.tolist()], object)
        return powers[places.reshape(integers.shape)]


@lru_cache(maxsize=8)
def law_at(network: Rbm, temperature: Temperature) -> LayeredLaw:
    """Return the law at this very temperature. The questions of a file share its Z."""
    return LayeredLaw(network, temperature)


@lru_cache(maxsize=8)
def long_run(network: Rbm, temperature: Temperature) -> LayeredLaw:
    heat = law_temperature(network, temperature)
    if heat == temperature:
        return law_at(network, heat)
    return LayeredLaw(network, heat, (Caveat.DOUBLED,))


def numbers_in(way: Arithmetic, values: Any) -> Numbers:
    return np.asarray(np.frompyfunc(way.number, 1, 1)(np.asarray(values).astype(object)))


def certified(formula: Callable[[Arithmetic], Any], count: int, job: str, remedy: str) -> Real:
    """Return a `formula` of so many exponentials, or refuse it at once."""
    _afford_factors(FIRST_BALLS, count, job, remedy)
    return Real(partial(_afforded, formula, count, job, remedy), closed=False)


def _afforded(
    formula: Callable[[Arithmetic], Any], count: int, job: str, remedy: str, way: Arithmetic
) -> Any:
    _afford_factors(way, count, job, remedy)
    return formula(way)


def _afford_factors(way: Arithmetic, count: int, job: str, remedy: str) -> None:
    """Refuse a sum over so many exponentials, or leave it to another arithmetic."""
    if isinstance(way, Balls):
        afford(job, count * 4 * PYTHON_STEP * max(1, way.bits // 256), remedy)
    elif count > _MOST_EXACT_FACTORS:
        raise OutOfReachError
