"""The Markov chain of a network, and the distribution after the steps of a schedule.

A chain is followed in floats with a proven error first, and in other arithmetics on demand.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import fsum
from typing import Any

import numpy as np
from flint import arb

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import (
    Dynamics,
    Probability,
    Temperature,
    flip_chance,
    gap,
    stay_chance,
)
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import CertifiedLaw, afford_rows
from hopmap.discrete.temperature.sampling import Schedule, cut, stage_ends
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError, Residues
from hopmap.exact.integers import BoolArray, IntArray, magnitude
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.kernels.cold import after_steps
from hopmap.kernels.integer import can_flip, decode
from hopmap.kernels.parallel import one_blas_thread
from hopmap.kernels.warm import JOB, Advance, FlipChances, Kernel, Masses, Neighbourhood
from hopmap.limits import MOST_OPERATIONS, afford
from hopmap.progress import progress

FIRST = Balls(64)
"""The first precision that a `Real` tries. Floats with a proven error stand in for it."""

ROUNDING = 2.0**-53
_LARGEST_FLOAT_FIELD = 2**500
_LARGEST_EXPONENT = 10**6
_STRIDE = 12
"""Steps between looks at whether the distribution has begun to repeat."""
_TINY, _TINY_EXPONENT = 2.0**-500, 350
"""Smaller floats are set to 0, since arithmetic near underflow is slow and inexact."""
_LOST = 2.0**-440
"""Bounds all that is set to 0 within the limit on work."""
_QUICK_WORK = 10**6
_WORK_PER_FLOAT, _WORK_PER_BALL = 2, 300
_MOST_EXACT_WORK = MOST_OPERATIONS // _WORK_PER_BALL


def kernel_of(network: Hopfield, region: Neighbourhood | None = None) -> Kernel:
    return Kernel.of(network.integers, Dynamics.of(network).ordered_blocks, region)


def fits_floats(kernel: Kernel) -> bool:
    return magnitude(kernel.fields) < _LARGEST_FLOAT_FIELD


def _rate(network: Hopfield, temperature: Fraction) -> Fraction:
    """Return the exponent for an integer field of 1. Past the cap, no float tells chances apart."""
    return min(
        gap(network, Fraction(1, network.denominator)) / temperature, Fraction(_LARGEST_EXPONENT)
    )


def float_chances(
    network: Hopfield, kernel: Kernel, temperature: Fraction, dtype: type = np.float64
) -> FlipChances:
    """Return chances that are within `chance_roundings` of the truth, unless they underflow."""
    share = dtype(1) / network.size
    if temperature == 0:
        tie = network.conventions.tie
        certainty = np.where((kernel.fields == 0) & (tie == "coin"), 0.5, 1)
        flip: Masses = (can_flip(kernel.fields, kernel.on, tie) * certainty).astype(dtype)
        return FlipChances(flip, 1 - flip, share)
    rate = float(_rate(network, temperature))
    costs = (kernel.fields.astype(float) * np.where(kernel.on, rate, -rate)).astype(dtype)
    if network.conventions.firing == "metropolis":
        uphill = np.maximum(costs, 0)
        return FlipChances(np.exp(-uphill), -np.expm1(-uphill), share)
    return FlipChances(1 / (1 + np.exp(costs)), 1 / (1 + np.exp(-costs)), share)


def chance_roundings(
    network: Hopfield, kernel: Kernel, temperature: Fraction, largest_exponent: int
) -> float:
    """Bound the relative error along one step, of chances above e^−`largest_exponent`.

    An exponent x is off by 3 roundings, so its exponential is off by 3x and a few more.
    """
    steepest = magnitude(kernel.fields) * _rate(network, temperature) if temperature else 0
    return kernel.factors * (4 * float(min(steepest, largest_exponent)) + 24) + kernel.terms


def exact_chances(
    network: Hopfield, kernel: Kernel, temperature: Fraction, way: Arithmetic
) -> FlipChances:
    """Return the chances as numbers of an arithmetic."""

    def value(chance: Fraction | Real) -> Any:
        return chance.value_in(way) if isinstance(chance, Real) else way.number(chance)

    fields = [Fraction(field, network.denominator) for field in kernel.fields.tolist()]
    situations = list(zip(fields, kernel.on.tolist(), strict=True))
    flip, stay = (
        np.array([value(rule(network, field, on, temperature)) for field, on in situations], object)
        for rule in (flip_chance, stay_chance)
    )
    return FlipChances(flip, stay, np.array([way.number(Fraction(1, network.size))], object))


def possible_chances(network: Hopfield, kernel: Kernel, temperature: Temperature) -> FlipChances:
    """Return whether each chance is above 0."""
    fields, on, always = kernel.fields, kernel.on, np.ones(len(kernel.on), bool)
    if temperature == 0:
        flip = can_flip(fields, on, network.conventions.tie)
        return FlipChances(flip, ~flip | (fields == 0) & (network.conventions.tie == "coin"), True)
    if network.conventions.firing == "metropolis":
        return FlipChances(always, np.where(on, fields > 0, fields < 0), True)
    return FlipChances(always, always, True)


@dataclass(frozen=True)
class Approximation:
    """Probabilities by state: numbers of an arithmetic, or floats and bounds on their error.

    `roundings` bounds the relative error of each, and `lost` the absolute error of any sum.
    """

    masses: Masses
    roundings: float = 0
    lost: float = 0

    def total(self, places: IntArray) -> Any:
        """Return the sum of some entries; of floats, as a ball."""
        if self.masses.dtype == object:
            return self.masses[places].sum()
        # (1 + u)^k and (1 − u)^−k are below 1 + ku + 2(ku)² as long as ku is below 1/2.
        error = (self.roundings + 2) * ROUNDING
        if self.masses.dtype == float:
            total = arb(fsum(self.masses[places]))
        else:
            ratios = (mass.as_integer_ratio() for mass in self.masses[places])
            total = sum((arb(top) / bottom for top, bottom in ratios), arb(0))
        return (
            total * arb(1, error + 2 * error**2) + arb(0, self.lost) if error < 0.5 else arb(0, 1)
        )


def cold_row(
    network: Hopfield, state: State | None, steps: int, to: State | None = None
) -> Distribution[State]:
    """Return the exact distribution after steps at T = 0, from one state or a uniform start."""
    if state is None:
        afford_rows(1 << network.size)
    starts = state.spins[None] if state else decode(np.arange(1 << network.size), network.size, -1)
    rows, masses = after_steps(
        network.integers,
        Dynamics.of(network).ordered_blocks,
        starts,
        steps,
        to.spins if to else None,
    )
    states = network.units.signed_states(rows)
    return Distribution(sorted(zip(states, masses, strict=True)))


def laws_along(
    network: Hopfield, schedule: Schedule, state: State | None, marks: Sequence[int]
) -> list[CertifiedLaw]:
    """Return the law after each of some ascending step counts, from `state` or a uniform start."""
    return _Course(network, state, _reached(network, state, max(marks))).laws(schedule, marks)


def chance_after(
    network: Hopfield, schedule: Schedule, state: State | None, to: State
) -> Probability:
    """Return the probability of one state at the end, following only states on the way to it."""
    steps = stage_ends(schedule)[-1]
    region = _reached(network, state, steps)
    if state and network.conventions.update == "random" and steps < 2 * network.size:
        differing = [unit for unit in range(network.size) if state[unit] != to[unit]]
        if len(differing) > steps:
            return Fraction(0)
        region = Neighbourhood(state.code, differing, (steps - len(differing)) // 2)
        return _Course(network, state, region).laws(schedule, [steps])[0].alone(to)
    return _Course(network, state, region).laws(schedule, [steps])[0].among([to])


def _reached(network: Hopfield, state: State | None, steps: int) -> Neighbourhood | None:
    if state is None or network.conventions.update == "synchronous":
        return None
    if network.conventions.update == "random":
        return Neighbourhood(state.code, (), steps)
    return Neighbourhood(state.code, sorted(set(network.order)))


class _Course:
    """Takes a distribution through parts of a schedule, in whichever arithmetic is asked for."""

    def __init__(
        self, network: Hopfield, state: State | None, region: Neighbourhood | None
    ) -> None:
        self.network = network
        self.kernel = kernel_of(network, region)
        codes = self.kernel.codes
        self.starts: BoolArray = codes == state.code if state else np.ones(len(codes), bool)

    def laws(self, schedule: Schedule, marks: Sequence[int]) -> list[CertifiedLaw]:
        remedy = "Take fewer steps, or ask for `stationary` or a sampled run (`sample`)."
        afford(JOB, _WORK_PER_FLOAT * self._float_work(schedule), remedy)
        possible, estimate, work, laws = self.starts, Real(self._start, closed=False), 0, []
        for part in cut(schedule, marks):
            work += self._precise_work(part)
            possible = self._possible(part, possible)
            estimate = Real(
                partial(self._advanced, part, work), estimate, costly=work > _QUICK_WORK
            )
            laws.append(CertifiedLaw(self.network, self.kernel.codes, possible, estimate))
        return laws

    def _float_work(self, schedule: Schedule) -> int:
        kernel = self.kernel
        # A matrix product is far quicker for each term, and each call to NumPy has its price.
        each = kernel.work // (20 if self.network.conventions.update == "synchronous" else 1)
        return sum((steps + 8) * (each + 2000 * kernel.factors) for _, steps in schedule)

    def _precise_work(self, schedule: Schedule) -> int:
        conventions, work = self.network.conventions, 0
        settles = conventions.update != "random" and conventions.tie != "coin"
        for temperature, steps in schedule:
            taken = min(steps, 4 * _STRIDE) if settles and temperature == 0 else steps
            work += taken * (self.kernel.work + 20) + 100 * len(self.kernel.fields)
        return work

    def _possible(self, part: Schedule, possible: BoolArray) -> BoolArray:
        can_stay = self.network.conventions.firing != "metropolis"
        for temperature, steps in part:
            if not (temperature and can_stay and possible.all()):
                step = self.kernel.step(possible_chances(self.network, self.kernel, temperature))
                with one_blas_thread():
                    possible = _repeated(step, possible, steps, lambda _: None)
        return possible

    def _start(self, way: Arithmetic) -> Approximation:
        share = Fraction(1, int(self.starts.sum()))
        if way == FIRST and fits_floats(self.kernel):
            return Approximation(self.starts * float(share), lost=_LOST)
        values = np.array([way.number(0), way.number(share)], object)
        return Approximation(values[self.starts.astype(np.intp)])

    def _advanced(
        self, part: Schedule, work: int, way: Arithmetic, before: Approximation
    ) -> Approximation:
        network, kernel = self.network, self.kernel
        masses, roundings, in_floats = before.masses, before.roundings, before.masses.dtype == float
        if not in_floats:
            _afford(way, work, work // kernel.work)
        with progress(JOB, sum(steps for _, steps in part)) as advance, one_blas_thread():
            for temperature, steps in part:
                if in_floats:
                    table = self._flushed_chances(temperature)
                    each = chance_roundings(network, kernel, temperature, _TINY_EXPONENT)
                    roundings += steps * each
                else:
                    table = exact_chances(network, kernel, temperature, way)
                masses = _repeated(kernel.step(table), masses, steps, advance)
        return Approximation(masses, roundings, before.lost)

    def _flushed_chances(self, temperature: Fraction) -> FlipChances:
        with np.errstate(over="ignore", under="ignore"):
            flip, stay, share = float_chances(self.network, self.kernel, temperature)
        return FlipChances(flip * (flip > _TINY), stay * (stay > _TINY), share)


def _afford(way: Arithmetic, work: int, steps: int) -> None:
    if isinstance(way, Balls):
        remedy = "Ask for another number of digits, or take fewer steps."
        operations = _WORK_PER_BALL * work * max(1, way.bits // 512)
        afford(f"{JOB}, past the digits of floats", operations, remedy)
    elif work * (1 if isinstance(way, Residues) else 100 + steps // 10) > _MOST_EXACT_WORK:
        raise OutOfReachError


def _repeated(
    step: Advance, masses: Masses, steps: int, advance: Callable[[float], None]
) -> Masses:
    """Apply `step` so many times, skipping those that would only repeat what has been computed."""
    while steps:
        before, stride = masses, min(steps, _STRIDE)
        for _ in range(stride):
            masses = step(masses)
        if masses.dtype == float:
            masses[masses < _TINY] = 0
        left = steps - stride
        left = left % _STRIDE if left and (masses == before).all() else left
        advance(steps - left)
        steps = left
    return masses
