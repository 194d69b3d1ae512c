"""The distribution after the steps of a schedule."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from hopmap.asks.distributions import Distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import chances
from hopmap.discrete.temperature.chances import FIRST, Estimate
from hopmap.discrete.temperature.laws import ROWS, CertifiedLaw
from hopmap.discrete.temperature.schedules import Schedule, cut, stage_ends
from hopmap.discrete.unit_rule import Probability
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError, Residues
from hopmap.exact.integers import BoolArray
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.kernels.codes import decode
from hopmap.kernels.cold import after_steps
from hopmap.kernels.parallel import one_blas_thread
from hopmap.kernels.warm import Chances, Kernel, Masses, Region, Step
from hopmap.limits import Limit
from hopmap.progress import progress

WORK = Limit(
    "Following a distribution through a schedule",
    3 * 10**10,
    "products (about steps × units × states)",
    "Take fewer steps, or ask for `stationary` or a sampled run (`sample`).",
)
PRECISE_WORK = Limit(
    f"{WORK.job}, past the digits of floats",
    2 * 10**8,
    "products at 256 bits (fewer at more)",
    "Ask for another number of digits, or take fewer steps.",
)

_STRIDE = 12
"""Steps between looks at whether the distribution has begun to repeat."""
_TINY, _TINY_EXPONENT = 2.0**-500, 350
"""Smaller floats are set to 0, since arithmetic near underflow is slow and inexact."""
_LOST = 2.0**-440
"""Bounds all that is set to 0 within the limit on work."""
_QUICK_WORK = 10**6


def cold_row(
    network: Hopfield, state: State | None, steps: int, to: State | None = None
) -> Distribution[State]:
    """Return the exact distribution after steps at T = 0, from one state or a uniform start."""
    if state is None:
        ROWS.enforce(1 << network.size)
    starts = state.spins[None] if state else decode(np.arange(1 << network.size), network.size, -1)
    rows, masses = after_steps(
        network.integers, network.step_blocks, starts, steps, to.spins if to else None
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
        region = Region(state.code, differing, (steps - len(differing)) // 2)
        return _Course(network, state, region).laws(schedule, [steps])[0].alone(to)
    return _Course(network, state, region).laws(schedule, [steps])[0].among([to])


def _reached(network: Hopfield, state: State | None, steps: int) -> Region | None:
    if state is None or network.conventions.update == "synchronous":
        return None
    if network.conventions.update == "random":
        return Region(state.code, (), steps)
    return Region(state.code, sorted(set(network.order)))


class _Course:
    """Takes a distribution through parts of a schedule, in whichever arithmetic is asked for."""

    def __init__(self, network: Hopfield, state: State | None, region: Region | None) -> None:
        self.network = network
        self.kernel = Kernel.of(network.integers, network.step_blocks, region)
        codes = self.kernel.codes
        self.starts: BoolArray = codes == state.code if state else np.ones(len(codes), bool)

    def laws(self, schedule: Schedule, marks: Sequence[int]) -> list[CertifiedLaw]:
        WORK.enforce(self._float_work(schedule))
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
                step = self.kernel.step(
                    chances.possible_chances(self.network, self.kernel, temperature)
                )
                with one_blas_thread():
                    possible = _repeated(step, possible, steps, lambda _: None)
        return possible

    def _start(self, way: Arithmetic) -> Estimate:
        share = Fraction(1, int(self.starts.sum()))
        if way == FIRST and chances.fits_floats(self.kernel):
            return Estimate(self.starts * float(share), lost=_LOST)
        values = np.array([way.number(0), way.number(share)], object)
        return Estimate(values[self.starts.astype(int)])

    def _advanced(self, part: Schedule, work: int, way: Arithmetic, before: Estimate) -> Estimate:
        network, kernel = self.network, self.kernel
        masses, roundings, in_floats = before.masses, before.roundings, before.masses.dtype == float
        if not in_floats:
            _afford(way, work, work // kernel.work)
        with progress(WORK.job, sum(steps for _, steps in part)) as advance, one_blas_thread():
            for temperature, steps in part:
                if in_floats:
                    table = self._flushed_chances(temperature)
                    each = chances.chance_roundings(network, kernel, temperature, _TINY_EXPONENT)
                    roundings += steps * each
                else:
                    table = chances.exact_chances(network, kernel, temperature, way)
                masses = _repeated(kernel.step(table), masses, steps, advance)
        return Estimate(masses, roundings, before.lost)

    def _flushed_chances(self, temperature: Fraction) -> Chances:
        with np.errstate(over="ignore", under="ignore"):
            flip, stay, share = chances.float_chances(self.network, self.kernel, temperature)
        return Chances(flip * (flip > _TINY), stay * (stay > _TINY), share)


def _afford(way: Arithmetic, work: int, steps: int) -> None:
    if isinstance(way, Balls):
        PRECISE_WORK.enforce(work * max(1, way.bits // 512))
    elif work * (1 if isinstance(way, Residues) else 100 + steps // 10) > PRECISE_WORK.most:
        raise OutOfReachError


def _repeated(step: Step, masses: Masses, steps: int, advance: Callable[[float], None]) -> Masses:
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
