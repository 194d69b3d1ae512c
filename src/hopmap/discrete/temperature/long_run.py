"""Which law the long run obeys: Boltzmann's where it holds, and otherwise the real chain's."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache, partial
from math import gcd
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from hopmap.discrete.dynamics.updates import Dynamics, Temperature, gap, step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import (
    BoltzmannLaw,
    Caveats,
    CertifiedLaw,
    Departure,
    ExactLaw,
    Law,
)
from hopmap.discrete.temperature.markov_chain import (
    FIRST,
    Approximation,
    chance_roundings,
    exact_chances,
    fits_floats,
    float_chances,
    kernel_of,
    possible_chances,
)
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError, Powers, Residues
from hopmap.exact.integers import magnitude
from hopmap.exact.real import Real, exp, product_of, total
from hopmap.kernels.endings import Flow, all_endings
from hopmap.kernels.integer import all_fields, decode
from hopmap.kernels.parallel import one_blas_thread
from hopmap.kernels.warm import FlipChances, Kernel, Masses, long_run_roundings
from hopmap.limits import PYTHON_STEP, REAL_CHAIN, afford

_PRECISE_REMEDY = "Ask for fewer digits, or at a higher temperature."
_LARGEST_EXPONENT = 12_000
_MOST_QUICK_UNITS = 6


def effective_temperature(network: Hopfield, temperature: Temperature) -> Temperature:
    """Return the temperature of the Boltzmann law that a unit obeys: 2T for logistic ±1 units."""
    return temperature * (1 - network.units.low) / gap(network, Fraction(1))


def departures(network: Hopfield) -> tuple[Departure, ...]:
    """Return what keeps the Boltzmann law from being fixed by an update."""
    found = {
        Departure.ASYMMETRY: not network.weights.is_symmetric,
        Departure.SELF_CONNECTIONS: network.weights.has_diagonal,
        Departure.SYNCHRONOUS: network.conventions.update == "synchronous" and network.size > 1,
    }
    return tuple(reason for reason, holds in found.items() if holds)


def _surely_mixes(network: Hopfield) -> bool:
    """Return whether, at T > 0, every state leads to every other whatever the weights."""
    conventions = network.conventions
    all_update = conventions.update != "sequential" or len(set(network.order)) == network.size
    return conventions.update == "random" or (all_update and conventions.firing != "metropolis")


def surely_boltzmann(network: Hopfield) -> bool:
    """Return whether the long run at T > 0 is Boltzmann's, with no look at the chain."""
    return _surely_mixes(network) and not departures(network)


@lru_cache(maxsize=8)
def long_run(network: Hopfield, temperature: Temperature) -> Law:
    """Return the share of the time spent in each state, from a uniform start."""
    if temperature == 0:
        return _cold_law(network)
    if surely_boltzmann(network):
        return _boltzmann_law(network, temperature)
    mixes = _surely_mixes(network)
    if mixes and network.conventions.update == "synchronous" and network.weights.is_symmetric:
        return _peretto_law(network, temperature)
    REAL_CHAIN.enforce(network.size)
    kernel = kernel_of(network)
    classes = [kernel.codes.tolist()]
    if not mixes:
        classes = kernel.closed_classes(possible_chances(network, kernel, temperature))
    if departures(network):
        return _chain_law(network, temperature, kernel, classes)
    if len(classes) == 1:
        return _boltzmann_law(network, temperature)
    return _split_law(network, temperature, classes)


def _caveats(network: Hopfield, classes: int = 1) -> Caveats:
    reasons = departures(network)
    is_split = classes > 1 and not reasons
    is_doubled = effective_temperature(network, Fraction(1)) != 1 and not reasons
    may_cycle = network.conventions.firing == "metropolis"
    return Caveats(reasons, is_doubled, classes, is_split, may_cycle)


def _boltzmann_law(network: Hopfield, temperature: Temperature) -> Law:
    return BoltzmannLaw(network, effective_temperature(network, temperature), _caveats(network))


def _split_law(network: Hopfield, temperature: Temperature, classes: Sequence[list[int]]) -> Law:
    """Each class keeps its share of the starts, and spreads it by Boltzmann's factors."""
    boltzmann = BoltzmannLaw(network, effective_temperature(network, temperature))
    states = network.units.every_state(network.size)
    law: dict[int, Any] = {}
    for members in classes:
        weights = {code: boltzmann.weight(states[code]) for code in members}
        whole, share = total(weights.values()), Fraction(len(members), len(states))
        law |= {
            code: share * w / whole if len(members) > 1 else share for code, w in weights.items()
        }
    return ExactLaw(network, law, _caveats(network, len(classes)))


def _peretto_law(network: Hopfield, temperature: Temperature) -> Law:
    """Detailed balance holds with P(s) ∝ e^(−θ·s/T) · Π (e^(hᵢ/T) + e^(low·hᵢ/T))."""
    afford(REAL_CHAIN.job, 250 * PYTHON_STEP * network.size << network.size, REAL_CHAIN.remedy)
    net = network.integers
    scale = network.denominator * effective_temperature(network, temperature)
    power = cache(lambda integer: exp(integer / scale))
    factor = cache(lambda field: power(field) + power(net.low * field))
    pulls = (decode(np.arange(1 << net.size), net.size, net.low) @ net.offsets).tolist()
    fields = zip(*(all_fields(net, unit).tolist() for unit in range(net.size)), strict=True)
    weights = [
        product_of([power(pull), *map(factor, row)])
        for pull, row in zip(pulls, fields, strict=True)
    ]
    whole = total(weights)
    law = {code: weight / whole for code, weight in enumerate(weights)}
    return ExactLaw(network, law, _caveats(network))


def _chain_law(
    network: Hopfield, temperature: Temperature, kernel: Kernel, classes: Sequence[list[int]]
) -> Law:
    caveats = _caveats(network, len(classes))
    possible = np.isin(kernel.codes, np.concatenate(classes))
    if not isinstance(temperature, Fraction):
        formulas = _formulas(network, temperature, kernel, classes)
        return ExactLaw(network, {int(c): formulas[c] for c in possible.nonzero()[0]}, caveats)
    solved = partial(_solved, network, temperature, kernel, classes)
    estimate = Real(solved, closed=False, costly=network.size > _MOST_QUICK_UNITS)
    return CertifiedLaw(network, kernel.codes, possible, estimate, caveats)


def _formulas(
    network: Hopfield, symbol: Temperature, kernel: Kernel, classes: Sequence[list[int]]
) -> list[Any]:
    """Every chance is a rational function of one exponential, and so is the long run."""
    import sympy

    common = gcd(*kernel.fields.tolist()) or 1
    degree = len(kernel.codes) ** 2 * max(magnitude(kernel.fields) // common, 2)
    remedy = "Give a number for the temperature."
    afford(f"{REAL_CHAIN.job}, as a formula in T", 900 * degree**3, remedy)
    unit = gap(network, Fraction(common, network.denominator))
    masses = _solved(network, Fraction(1), kernel, classes, Powers(unit)).masses
    x, exponential = sympy.Symbol("x"), exp(unit / symbol)
    return [sympy.factor(mass.as_expr()).subs(x, exponential) if mass else 0 for mass in masses]


def _solved(
    network: Hopfield,
    temperature: Temperature,
    kernel: Kernel,
    classes: Sequence[list[int]],
    way: Arithmetic,
) -> Approximation:
    def solved(chances: FlipChances) -> Masses:
        return kernel.long_run(chances, classes)

    count = len(kernel.codes)
    for dtype in (np.float64, np.longdouble) if way == FIRST and fits_floats(kernel) else ():
        try:
            with np.errstate(all="raise"), one_blas_thread():
                masses = solved(float_chances(network, kernel, temperature, dtype))
        except FloatingPointError:
            continue
        in_entries = chance_roundings(network, kernel, temperature, _LARGEST_EXPONENT)
        return Approximation(masses, long_run_roundings(count, in_entries))
    if isinstance(way, Balls):
        job = f"{REAL_CHAIN.job}, past the range or digits of floats"
        afford(job, 13 * count**3 * way.bits // 64, _PRECISE_REMEDY)
    elif count > (512 if isinstance(way, Residues) else 64):
        raise OutOfReachError
    return Approximation(solved(exact_chances(network, kernel, temperature, way)))


def _cold_law(network: Hopfield) -> Law:
    endings = all_endings(network.integers, Dynamics.of(network).ordered_blocks)
    law: dict[int, Fraction] = {}
    for members, share in zip(endings.attractors, endings.shares(), strict=True):
        if len(members) == 1 or isinstance(endings, Flow):
            law |= dict.fromkeys(members, share / len(members))
        else:
            law |= {code: share * part for code, part in _within(network, members).items()}
    count = len(endings.attractors)
    return ExactLaw(network, law, Caveats(classes=count, may_cycle=len(law) > count))


def _within(network: Hopfield, members: list[int]) -> dict[int, Fraction]:
    """Solve πP = π on one attractor at T = 0, with Σπ = 1 in place of the first equation."""
    count = len(members)
    afford("The long run at T = 0", 55 * count**3, "Ask for `absorption`.")
    places = {network.units.of_code(code, network.size): i for i, code in enumerate(members)}
    equations = fmpq_mat(count, count)
    for state, source in places.items():
        for target, chance in step_distribution(network, state).items():
            equations[places[target], source] = fmpq(chance.numerator, chance.denominator)
        equations[source, source] -= 1
        equations[0, source] = 1
    shares = equations.solve(fmpq_mat(count, 1, [1] + [0] * (count - 1))).entries()
    return {code: Fraction(int(x.p), int(x.q)) for code, x in zip(members, shares, strict=True)}
