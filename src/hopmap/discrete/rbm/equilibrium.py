"""The Boltzmann law of an RBM. Given one layer, the units of the other are independent."""

from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopmap.discrete.dynamics.updates import Probability, Temperature, flip_chance
from hopmap.discrete.rbm.network import OTHER, Rbm, Side
from hopmap.discrete.temperature.laws import logarithm
from hopmap.discrete.temperature.markov_chain import FIRST
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.real import Real, exp, product_of, total
from hopmap.exact.states import State
from hopmap.kernels.boltzmann import LAYER_REMEDY, layered_log_sum
from hopmap.kernels.integer import decode
from hopmap.limits import BOLTZMANN_SUM, PYTHON_STEP, afford

Numbers = NDArray[Any]
"""An array of the numbers of one arithmetic."""

_FEW_FACTORS, _QUICK_FACTORS, _MOST_EXACT_FACTORS = 256, 10**4, 10**5
_LARGEST_FLOAT = 10**6


def smaller_side(network: Rbm) -> Side:
    return min(("h", "v"), key=lambda side: len(network.layer(side)))


def firing(network: Rbm, side: Side, state: State, temperature: Temperature) -> list[Probability]:
    """Return the chance that each unit of the other layer is on, given that of `side`."""
    machine: Any = network  # The unit rule reads only its conventions.
    return [flip_chance(machine, x, False, temperature) for x in network.drive(side, state)[:-1]]


def unit_sums(network: Rbm, fields: Any, temperature: Temperature) -> list[Any]:
    """Return, for each field z, the sum of e^(z·value/T) over the two values of a unit."""
    return [exp(network.units.low * z / temperature) + exp(z / temperature) for z in fields]


def weight(network: Rbm, side: Side, state: State, temperature: Temperature) -> Any:
    """Return Σ e^(−E/T) over the states of the other layer."""
    *fields, own = network.drive(side, state)
    return product_of([exp(own / temperature), *unit_sums(network, fields, temperature)])


def marginal(network: Rbm, side: Side, state: State, temperature: Temperature) -> Probability:
    """Return the long-run probability of a state of one layer."""
    heat = network.law_temperature(temperature)
    return weight(network, side, state, heat) / partition(network, heat)


def free_energy(network: Rbm, v: State, temperature: Temperature) -> Any:
    *fields, own = network.drive("v", v)
    return -own - temperature * total(map(logarithm, unit_sums(network, fields, temperature)))


@lru_cache(maxsize=8)
def partition(network: Rbm, temperature: Temperature) -> Any:
    """Return Z, as a sum over the states of the smaller layer."""
    side = smaller_side(network)
    BOLTZMANN_SUM.enforce(size := len(network.layer(side)), remedy=LAYER_REMEDY)
    factors = len(network.layer(OTHER[side])) << size
    if not isinstance(temperature, Fraction):
        remedy = "Give a number for the temperature."
        afford("A closed form for a sum over states", factors**2 * 100 * PYTHON_STEP, remedy)
    elif factors > _FEW_FACTORS:
        long_sum = partial(_long_sum, network, temperature)
        return Real(long_sum, closed=False, costly=factors > _QUICK_FACTORS)
    return total(weight(network, side, x, temperature) for x in network.units.every_state(size))


def _long_sum(network: Rbm, temperature: Fraction, way: Arithmetic) -> Any:
    side = smaller_side(network)
    bonds = network.bonds(side)
    scale = bonds.denominator * temperature
    if way == FIRST and magnitude(bonds.numerators) < _LARGEST_FLOAT * scale:
        exponents = bonds.numerators.astype(object) * scale.denominator / scale.numerator
        return layered_log_sum(exponents.astype(float), network.units.low).exp()
    remedy = "Ask for fewer digits."
    afford_factors(way, bonds.shape[1] << len(bonds) - 1, BOLTZMANN_SUM.job, remedy)
    return given_layer(network, side, every_state(network, side), temperature, way)[0].sum()


def afford_factors(way: Arithmetic, count: int, job: str, remedy: str) -> None:
    """Refuse a sum over so many exponentials, or leave it to another arithmetic."""
    if isinstance(way, Balls):
        afford(job, count * 4 * PYTHON_STEP * max(1, way.bits // 256), remedy)
    elif count > _MOST_EXACT_FACTORS:
        raise OutOfReachError


def every_state(network: Rbm, side: Side) -> IntArray:
    """Return the values of each state of a layer, with a last unit that is always 1."""
    size = len(network.layer(side))
    codes = np.arange(1 << size, dtype=np.int64)
    return decode(2 * codes + 1, size + 1, network.units.low).astype(np.int64)


def numbers_in(way: Arithmetic, values: Any) -> Numbers:
    return np.asarray(np.frompyfunc(way.number, 1, 1)(np.asarray(values).astype(object)))


def powers_in(way: Arithmetic, integers: IntArray, scale: Fraction) -> Numbers:
    """Return e^(x/scale) for each entry x."""
    distinct, places = np.unique(integers, return_inverse=True)
    powers = np.array([way.exp(x / scale) for x in distinct.tolist()], object)
    return powers[places.reshape(integers.shape)]


def given_layer(
    network: Rbm, side: Side, states: IntArray, temperature: Fraction, way: Arithmetic
) -> tuple[Numbers, Numbers]:
    """Return, for each state of a layer, its `weight` and the means of the other layer.

    States and means end in the unit that is always 1.
    """
    bonds, low = network.bonds(side), network.units.low
    drives, scale = states @ bonds.numerators, bonds.denominator * temperature
    on, off = (powers_in(way, value * drives[:, :-1], scale) for value in (1, low))
    sums = on + off
    weights = powers_in(way, drives[:, -1], scale) * sums.prod(axis=1)
    means = (on - off if low else on) / sums
    return weights, np.column_stack((means, numbers_in(way, states[:, -1])))
