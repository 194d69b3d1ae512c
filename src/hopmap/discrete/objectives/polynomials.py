"""From a polynomial in x1, x2, ... to the weights whose energy it is, and back."""

import re
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.polynomial import Monomial, Parameter, Polynomial, natural_order, terms_of
from hopmap.exact.real import total
from hopmap.exact.states import Coding
from hopmap.limits import PYTHON_STEP, afford

is_unit = re.compile(r"x[1-9]\d*").fullmatch

_MOST_TERMS_SHOWN = 60
_TERM_COST = 3000 * PYTHON_STEP  # SymPy, which users get, adds up terms slowly.
_PAIR_COST = 50 * PYTHON_STEP  # Of building one weight; 1,024 units can be afforded.


class Quadratic(NamedTuple):
    """The energy −½·sᵀWs + θ·s + constant, where W is symmetric with a zero diagonal."""

    weights: Matrix
    thresholds: Row
    constant: Parameter

    def bipolar(self) -> "Quadratic":
        """Return the energy of ±1 units that equals this one of 0/1 units, with x = (s + 1)/2."""
        sums = self.weights.times(np.ones(len(self.weights), np.int64))
        pairs = zip(self.thresholds, sums, strict=True)
        return Quadratic(
            self.weights.scaled(Fraction(1, 4)),
            tuple(threshold / 2 - bonds / 4 for threshold, bonds in pairs),
            self.constant + total(self.thresholds) / 2 - total(sums) / 8,
        )


def afford_units(size: int) -> None:
    remedy = "Use at most 1,024 units, numbered without gaps."
    afford("A network from an energy function", _PAIR_COST * size**2, remedy)


def quadratic_of(polynomial: Parameter, size: int) -> Quadratic:
    """Return the parameters of `size` units whose standard energy is a `reduced` polynomial."""
    afford_units(size)
    factors = _factors(polynomial)
    bonds = np.zeros((size, size), object)
    for pair, factor in factors.items():
        if len(pair) == 2:
            bonds[pair] = bonds[pair[::-1]] = -factor
    thresholds = tuple(factors[unit,] for unit in range(size))
    return Quadratic(Matrix.of(bonds), thresholds, factors[()])


def _factors(polynomial: Parameter) -> dict[tuple[int, ...], Parameter]:
    """Return the factor of each product of units."""
    factors: dict[tuple[int, ...], Parameter] = defaultdict(Fraction)
    for monomial, factor in terms_of(polynomial).items():
        units = _units_in(monomial)
        unknowns = tuple(name for name in monomial if not is_unit(name))
        term = Polynomial({monomial: factor})
        if len(units) > 2:
            degree = "cubic" if len(units) == 3 else f"of degree {len(units)}"
            raise InputError(
                f"the term {term} is {degree}, but a weight joins only two units. Remove it, or "
                "let a new unit stand for the product of two."
            )
        if len(unknowns) > 1:
            raise InputError(f"the term {term} multiplies unknowns. Use one letter for them.")
        factors[units] += Polynomial.of([(unknowns, factor)])
    return factors


def reduced(polynomial: Parameter, units: Coding) -> Parameter:
    """Use x² = x on binary units, and x² = 1 on bipolar ones."""

    def lowered(monomial: Monomial) -> Monomial:
        names: list[str] = []
        for name, power in Counter(monomial).items():
            least = 1 if units is Coding.BINARY else power % 2
            names += [name] * (least if is_unit(name) else power)
        return tuple(names)

    return Polynomial.of((lowered(term), factor) for term, factor in terms_of(polynomial).items())


def _units_in(monomial: Monomial) -> tuple[int, ...]:
    return tuple(int(name[1:]) - 1 for name in monomial if is_unit(name))


def energy_polynomial(network: Hopfield, form: str = "standard") -> Parameter:
    """Return the energy in x1, x2, ..., in an `energy_form`, with no square left in it."""
    numerators = network.weights.numerators
    bonds = np.triu(numerators) + np.tril(numerators, -1).T
    pairs = np.argwhere(bonds != 0).tolist()
    afford("Writing the energy as a polynomial", _TERM_COST * len(pairs), "Ask for the weights.")
    share = Fraction(-1, (1 if form == "no-half" else 2) * network.weights.denominator)
    names = [f"x{unit + 1}" for unit in range(network.size)]
    parts: list[tuple[Monomial, Parameter]] = [
        *(((names[i], names[j]), share * bonds.item(i, j)) for i, j in pairs),
        *(((name,), -offset) for name, offset in zip(names, network.offsets, strict=True)),
        ((), network.constant),
    ]
    energy = Polynomial.of(
        (tuple(sorted(unknowns + units, key=natural_order)) if unknowns else units, factor)
        for units, parameter in parts
        for unknowns, factor in terms_of(parameter).items()
    )
    if network.weights.has_diagonal:
        energy = reduced(energy, network.units)
    return -energy if form == "goodness" else energy


def short_polynomial(network: Hopfield, form: str = "standard") -> Parameter | None:
    """Return the energy as a polynomial, unless that is too long to read."""
    if np.count_nonzero(network.weights.numerators != 0) + network.size > 3 * _MOST_TERMS_SHOWN:
        return None
    energy = energy_polynomial(network, form)
    return energy if len(terms_of(energy)) <= _MOST_TERMS_SHOWN else None
