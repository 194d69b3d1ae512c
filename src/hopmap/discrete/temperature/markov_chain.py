"""The Markov chain of a network, and its long run: Boltzmann's law, or else the chain's own.

A chain is followed in floats with a proven error first, and in other arithmetics on demand.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial
from math import fsum, gcd
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_mat

from hopmap.discrete.dynamics.updates import (
    ONE,
    Dynamics,
    Probability,
    Temperature,
    flip_chance,
    stay_chance,
    step_distribution,
)
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import (
    BoltzmannLaw,
    Caveat,
    Caveats,
    Law,
    ListedLaw,
    law_temperature,
)
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError, Residues
from hopmap.exact.integers import BoolArray, IntArray, magnitude
from hopmap.exact.real import FIRST_BALLS, Real, exp, product_of, total, value_in
from hopmap.kernels.endings import all_endings
from hopmap.kernels.flow import Flow
from hopmap.kernels.integer import all_fields, can_flip, decode
from hopmap.kernels.markov import FlipChances, Kernel, Masses, Neighbourhood, long_run_roundings
from hopmap.kernels.parallel import one_blas_thread
from hopmap.limits import PYTHON_STEP, REAL_CHAIN, afford

_LARGEST_FLOAT_FIELD = 2**500
_LARGEST_RATE = Fraction(10**6)
"""Past this exponent for a field of 1, no float tells chances apart."""
_LARGEST_EXPONENT = 12_000
"""The widest floats underflow before e to minus this."""
_MOST_QUICK_UNITS = 6

Classes = Sequence[list[int]]
"""The codes of each set of states that no run leaves."""


@dataclass(frozen=True)
class Approximation:
    """Probabilities by state: numbers of an arithmetic, or floats and bounds on their error.

    `roundings` bounds the relative error of each, and `lost` the absolute error of any sum.
    """

    masses: Masses
    roundings: float = 0
    lost: float = 0

    def total(self, places: list[int]) -> Any:
        """Return the sum of some entries; of floats, as a ball."""
        if self.masses.dtype == object:
            return self.masses[places].sum()
        # (1 + u)^k and (1 − u)^−k are below 1 + ku + 2(ku)² as long as ku is below 1/2.
        error = (self.roundings + 2) * 2.0**-53
        if self.masses.dtype == float:
            total = arb(fsum(self.masses[places]))
        else:
            ratios = (mass.as_integer_ratio() for mass in self.masses[places])
            total = sum((arb(top) / bottom for top, bottom in ratios), arb(0))
        if error >= 0.5:
            return arb(0, 1)
        return total * arb(1, error + 2 * error**2) + arb(0, self.lost)


@dataclass
class MarkovChain:
    """The kernel of a network on all states or on a `region`, and its chances at any T."""

    network: Hopfield
    region: Neighbourhood | None = None

    def __post_init__(self) -> None:
        blocks = Dynamics.of(self.network).ordered_blocks
        self.kernel = Kernel.of(self.network.integers, blocks, self.region)
        self.is_metropolis = self.network.conventions.firing == "metropolis"

    def takes_floats(self, way: Arithmetic) -> bool:
        """Return whether floats with a proven error can stand in for this arithmetic."""
        return way == FIRST_BALLS and magnitude(self.kernel.fields) < _LARGEST_FLOAT_FIELD

    def float_chances(self, temperature: Fraction, dtype: type = np.float64) -> FlipChances:
        """Return chances that are within `roundings` of the truth, unless they underflow."""
        kernel, share = self.kernel, dtype(1) / self.network.size
        if temperature == 0:
            can_go, can_stay, _ = self.possible_chances(temperature)
            flip: Masses = (can_go / (1 + can_stay)).astype(dtype)
            return FlipChances(flip, 1 - flip, share)
        rate = float(self._rate(temperature))
        costs = (kernel.fields.astype(float) * np.where(kernel.on, rate, -rate)).astype(dtype)
        if self.is_metropolis:
            uphill = np.maximum(costs, 0)
            return FlipChances(np.exp(-uphill), -np.expm1(-uphill), share)
        return FlipChances(1 / (1 + np.exp(costs)), 1 / (1 + np.exp(-costs)), share)

    def roundings(self, temperature: Fraction, largest_exponent: int) -> float:
        """Bound the relative error along one step, of chances above e^−`largest_exponent`.

        An exponent x is off by 3 roundings, so its exponential is off by 3x and a few more.
        """
        kernel = self.kernel
        steepest = magnitude(kernel.fields) * self._rate(temperature) if temperature else 0
        return kernel.factors * (4 * float(min(steepest, largest_exponent)) + 24) + kernel.terms

    def _rate(self, temperature: Fraction) -> Fraction:
        """Return the exponent for an integer field of 1."""
        return min(
            self.network.gap_factor / (self.network.denominator * temperature), _LARGEST_RATE
        )

    def exact_chances(self, temperature: Fraction, way: Arithmetic) -> FlipChances:
        """Return the chances as numbers of an arithmetic."""
        network, kernel = self.network, self.kernel
        fields = [Fraction(field, network.denominator) for field in kernel.fields.tolist()]

        def table(rule: Callable[..., Probability]) -> Masses:
            situations = zip(fields, kernel.on.tolist(), strict=True)
            chances = (rule(network, field, on, temperature) for field, on in situations)
            return np.array([value_in(way, chance) for chance in chances], object)

        share = np.array([way.number(Fraction(1, network.size))], object)
        return FlipChances(table(flip_chance), table(stay_chance), share)

    def possible_chances(self, temperature: Temperature) -> FlipChances:
        """Return whether each chance is above 0."""
        fields, on, tie = self.kernel.fields, self.kernel.on, self.network.conventions.tie
        always = np.ones(len(on), bool)
        if temperature == 0:
            flip = can_flip(fields, on, tie)
            return FlipChances(flip, ~flip | (fields == 0) & (tie == "coin"), True)
        if self.is_metropolis:
            return FlipChances(always, np.where(on, fields > 0, fields < 0), True)
        return FlipChances(always, always, True)

    def law(self, estimate: Real, possible: BoolArray, caveats: Caveats = ()) -> ListedLaw:
        """Return the law of an `estimate` that evaluates to an `Approximation`.

        It is computed as a whole, once for each arithmetic that a question needs.
        """
        positions = np.flatnonzero(possible)

        def total_at(places: IntArray) -> Real:
            return Real(partial(_total_at, positions[places].tolist()), estimate)

        return ListedLaw(self.network, self.kernel.codes[possible], total_at, caveats)

    def solved(self, temperature: Fraction, classes: Classes, way: Arithmetic) -> Approximation:
        """Return the long run from a uniform start, given the `classes` that no run leaves."""
        kernel, count = self.kernel, len(self.kernel.codes)
        if self.takes_floats(way):
            roundings = long_run_roundings(count, self.roundings(temperature, _LARGEST_EXPONENT))
            for dtype in (np.float64, np.longdouble):
                with suppress(FloatingPointError), np.errstate(all="raise"), one_blas_thread():
                    masses = kernel.long_run(self.float_chances(temperature, dtype), classes)
                    return Approximation(masses, roundings)
        if isinstance(way, Balls):
            job = f"{REAL_CHAIN.job}, past the range or digits of floats"
            remedy = "Ask for fewer digits, or at a higher temperature."
            afford(job, 13 * count**3 * way.bits // 64, remedy)
        elif count > (512 if isinstance(way, Residues) else 64):
            raise OutOfReachError
        return Approximation(kernel.long_run(self.exact_chances(temperature, way), classes))


def _total_at(positions: list[int], _: Arithmetic, masses: Approximation) -> Any:
    return masses.total(positions)


def departures(network: Hopfield) -> Caveats:
    """Return what keeps the Boltzmann law from being fixed by an update."""
    holds = {
        Caveat.ASYMMETRY: not network.weights.is_symmetric,
        Caveat.SELF_CONNECTIONS: network.weights.has_diagonal,
        Caveat.SYNCHRONOUS: network.conventions.update == "synchronous" and network.size > 1,
    }
    return tuple(filter(holds.get, holds))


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
    heat, mixes = law_temperature(network, temperature), _surely_mixes(network)
    if surely_boltzmann(network):
        return BoltzmannLaw(network, heat, _caveats(network))
    if mixes and network.conventions.update == "synchronous" and network.weights.is_symmetric:
        return _peretto_law(network, heat)
    REAL_CHAIN.enforce(network.size)
    chain = MarkovChain(network)
    classes = [chain.kernel.codes.tolist()]
    if not mixes:
        classes = chain.kernel.closed_classes(chain.possible_chances(temperature))
    caveats = _caveats(network, len(classes))
    if not departures(network):
        law = BoltzmannLaw(network, heat, caveats)
        return law if len(classes) == 1 else _split_law(law, classes)
    if not isinstance(temperature, Fraction):
        return ListedLaw.of(network, _formulas(chain, temperature, classes), caveats)
    solved = partial(chain.solved, temperature, classes)
    estimate = Real(solved, closed=False, costly=network.size > _MOST_QUICK_UNITS)
    possible = np.zeros(1 << network.size, bool)
    possible[np.concatenate(classes)] = True
    return chain.law(estimate, possible, caveats)


def _caveats(network: Hopfield, classes: int = 1) -> Caveats:
    reasons = departures(network)
    holds = {
        Caveat.REAL_CHAIN: bool(reasons),
        Caveat.DOUBLED: not reasons and law_temperature(network, 1) != 1,
        Caveat.SPLIT: not reasons and classes > 1,
        Caveat.DEPENDS_ON_START: classes > 1,
        Caveat.MAY_CYCLE: network.conventions.firing == "metropolis",
    }
    return *reasons, *filter(holds.get, holds)


def _split_law(boltzmann: BoltzmannLaw, classes: Classes) -> Law:
    """Each class keeps its share of the starts, and spreads it by Boltzmann's factors."""
    states, law = boltzmann.network.every_state(), {}
    for members in classes:
        weights = {code: boltzmann.weight(states[code]) for code in members}
        whole, share = total(weights.values()), Fraction(len(members), len(states))
        for code, weight in weights.items():
            law[code] = share * weight / whole if len(members) > 1 else share
    return ListedLaw.of(boltzmann.network, law, boltzmann.caveats)


def _peretto_law(network: Hopfield, temperature: Temperature) -> Law:
    """Detailed balance holds with P(s) ∝ e^(−θ·s/T) · Π (e^(hᵢ/T) + e^(low·hᵢ/T))."""
    afford(REAL_CHAIN.job, 250 * PYTHON_STEP * network.size << network.size, REAL_CHAIN.remedy)
    net = network.integers
    scale = network.denominator * temperature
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
    return ListedLaw.of(network, law, _caveats(network))


@dataclass(frozen=True)
class _Powers(Arithmetic):
    """SymPy's rational functions, in lowest terms, of x = e^`unit`. Every power is a multiple."""

    unit: Fraction

    def number(self, value: Fraction | int) -> Any:
        return self.exp(Fraction(0)) * value.numerator / value.denominator

    def exp(self, power: Fraction) -> Any:
        import sympy

        return sympy.field("x", sympy.ZZ)[1] ** int(power / self.unit)


def _formulas(chain: MarkovChain, symbol: Temperature, classes: Classes) -> dict[int, Probability]:
    """Every chance is a rational function of one exponential, and so is the long run."""
    import sympy

    network, kernel = chain.network, chain.kernel
    common = gcd(*kernel.fields.tolist()) or 1
    degree = len(kernel.codes) ** 2 * max(magnitude(kernel.fields) // common, 2)
    remedy = "Give a number for the temperature."
    afford(f"{REAL_CHAIN.job}, as a formula in T", 900 * degree**3, remedy)
    unit = network.gap_factor * Fraction(common, network.denominator)
    masses = chain.solved(ONE, classes, _Powers(unit)).masses
    x, exponential = sympy.Symbol("x"), exp(unit / symbol)
    codes = (code for members in classes for code in members)
    return {code: sympy.factor(masses[code].as_expr()).subs(x, exponential) for code in codes}


def _cold_law(network: Hopfield) -> Law:
    endings = all_endings(network.integers, Dynamics.of(network).ordered_blocks)
    law: dict[int, Fraction] = {}
    for members, share in zip(endings.attractors, endings.shares(), strict=True):
        if len(members) == 1 or isinstance(endings, Flow):
            law |= dict.fromkeys(members, share / len(members))
        else:
            law |= {code: share * part for code, part in _within(network, members).items()}
    count = len(endings.attractors)
    holds = {Caveat.DEPENDS_ON_START: count > 1, Caveat.MAY_CYCLE: len(law) > count}
    return ListedLaw.of(network, law, tuple(filter(holds.get, holds)))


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
