"""The distribution after some steps: transitions at one temperature, and annealing."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import (
    ONE,
    ZERO,
    Chances,
    Dynamics,
    Probability,
    Temperature,
    merged,
    step_distribution,
)
from hopmap.discrete.minima.asks import ground_states
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import BoltzmannLaw, Law, ListedLaw, afford_rows
from hopmap.discrete.temperature.markov_chain import (
    Approximation,
    MarkovChain,
    long_run,
    surely_boltzmann,
)
from hopmap.discrete.temperature.sampling import Schedule, Stage, cut, stage_ends
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError, Residues
from hopmap.exact.integers import BoolArray
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.kernels.endings import after_steps
from hopmap.kernels.integer import all_doubled_energies, decode
from hopmap.kernels.markov import (
    JOB,
    Advance,
    FlipChances,
    Masses,
    Neighbourhood,
    afford_states,
)
from hopmap.kernels.moves import flips_and_ties
from hopmap.kernels.parallel import one_blas_thread
from hopmap.limits import MOST_OPERATIONS, PYTHON_STEP, afford
from hopmap.progress import progress

if TYPE_CHECKING:
    import networkx

_STRIDE = 12
"""Steps between looks at whether the distribution has begun to repeat."""
_TINY, _TINY_EXPONENT = 2.0**-500, 350
"""Smaller floats are set to 0, since arithmetic near underflow is slow and inexact."""
_LOST = 2.0**-440
"""Bounds all that is set to 0 within the limit on work."""
_QUICK_WORK = 10**6
_WORK_PER_FLOAT, _WORK_PER_BALL = 2, 300
_MOST_EXACT_WORK = MOST_OPERATIONS // _WORK_PER_BALL
_MOST_UNITS_SOLVED = 8
"""Past this, solving the real chain at every stage would take longer than the annealing."""


def row_after(
    network: Hopfield, state: State, to: State | None, temperature: Temperature, steps: int
) -> Distribution[State]:
    """Return the row of transition probabilities. With `to`, only that entry need be right."""
    if steps == 1:
        return step_distribution(network, state, temperature, to)
    if temperature == 0 or (steps and state.is_complete and isinstance(temperature, Fraction)):
        return rows_after(network, (Stage(temperature, steps),), state, to, [steps])[0]
    return _path_by_path(network, state, temperature, steps)


def rows_after(
    network: Hopfield, schedule: Schedule, state: State | None, to: State | None, marks: list[int]
) -> list[Distribution[State]]:
    """Return the distribution after each of `marks` steps; with `to`, its last chance alone.

    Without a `state` the start is uniform.
    """
    if not any(stage.temperature and stage.steps for stage in schedule):
        return [_cold_row(network, state, steps, to) for steps in marks]
    if to:
        return [Distribution({to: _chance_after(network, schedule, state, to)})]
    return [law.table() for law in _laws_along(network, schedule, state, marks)]


def _cold_row(
    network: Hopfield, state: State | None, steps: int, to: State | None
) -> Distribution[State]:
    """Return the exact distribution after steps at T = 0, from one state or a uniform start."""
    if state is None:
        afford_rows(1 << network.size)
    starts = state.spins[None] if state else decode(np.arange(1 << network.size), network.size, -1)
    blocks = Dynamics.of(network).ordered_blocks
    rows, masses = after_steps(network.integers, blocks, starts, steps, to.spins if to else None)
    states = network.units.signed_states(rows)
    return Distribution(sorted(zip(states, masses, strict=True)))


def _path_by_path(
    network: Hopfield, state: State, temperature: Temperature, steps: int
) -> Distribution[State]:
    """The kernels know neither formulas in T nor missing entries."""
    rows = cache(partial(step_distribution, network, temperature=temperature))
    row: Chances = {state: Fraction(1)}
    terms, products = Counter(row.keys()), 0
    for _ in range(steps):
        products += sum(len(rows(source)) for source in row)
        remedy = "Take fewer steps, or give every unit a value."
        afford("Several steps, path by path", products * 500 * PYTHON_STEP, remedy)
        if not isinstance(temperature, Fraction):
            terms = Counter(merged((to, n) for at, n in terms.items() for to in rows(at)))
            work = terms.total() ** 2 * 160 * PYTHON_STEP
            afford("A formula in T for several steps", work, "Give a number for the temperature.")
        row = merged((to, mass * p) for at, mass in row.items() for to, p in rows(at).items())
    return Distribution((target, row[target]) for target in sorted(row))


def _chance_after(
    network: Hopfield, schedule: Schedule, state: State | None, to: State
) -> Probability:
    """Return the probability of one state at the end, following only states on the way to it."""
    steps = stage_ends(schedule)[-1]
    if not (state and network.conventions.update == "random" and steps < 2 * network.size):
        return _laws_along(network, schedule, state, [steps])[0].among([to])
    differing = [unit for unit in range(network.size) if state[unit] != to[unit]]
    if len(differing) > steps:
        return ZERO
    region = Neighbourhood(state.code, differing, (steps - len(differing)) // 2)
    return _Course(network, region, state).laws(schedule, [steps])[0].alone(to)


def _laws_along(
    network: Hopfield, schedule: Schedule, state: State | None, marks: Sequence[int]
) -> list[ListedLaw]:
    """Return the law after each of some ascending step counts, on the states that they reach."""
    region = None
    if state and network.conventions.update == "random":
        region = Neighbourhood(state.code, (), max(marks))
    elif state and network.conventions.update == "sequential":
        region = Neighbourhood(state.code, sorted(set(network.order)))
    return _Course(network, region, state).laws(schedule, marks)


@dataclass
class _Course(MarkovChain):
    """Takes a distribution through parts of a schedule, in whichever arithmetic is asked for."""

    state: State | None = None

    @property
    def starts(self) -> BoolArray:
        codes = self.kernel.codes
        return codes == self.state.code if self.state else np.ones(len(codes), bool)

    def laws(self, schedule: Schedule, marks: Sequence[int]) -> list[ListedLaw]:
        remedy = "Take fewer steps, or ask for `stationary` or a sampled run (`sample`)."
        afford(JOB, _WORK_PER_FLOAT * self._float_work(schedule), remedy)
        possible, estimate, work, laws = self.starts, Real(self._start, closed=False), 0, []
        for part in cut(schedule, marks):
            work += self._precise_work(part)
            possible = self._possible(part, possible)
            estimate = Real(
                partial(self._advanced, part, work), estimate, costly=work > _QUICK_WORK
            )
            laws.append(self.law(estimate, possible))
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
        """Return the states whose probability is above 0 after `part`, given those before."""
        for temperature, steps in part:
            if temperature == 0 or self.is_metropolis or not possible.all():
                step = self.kernel.step(self.possible_chances(temperature))
                with one_blas_thread():
                    possible = _repeated(step, possible, steps, lambda _: None)
        return possible

    def _start(self, way: Arithmetic) -> Approximation:
        share = Fraction(1, int(self.starts.sum()))
        if self.takes_floats(way):
            return Approximation(self.starts * float(share), lost=_LOST)
        values = np.array([way.number(0), way.number(share)], object)
        return Approximation(values[self.starts.astype(np.intp)])

    def _advanced(
        self, part: Schedule, work: int, way: Arithmetic, before: Approximation
    ) -> Approximation:
        kernel = self.kernel
        masses, roundings, in_floats = before.masses, before.roundings, before.masses.dtype == float
        if not in_floats:
            _afford_precise(way, work, work // kernel.work)
        with progress(JOB, sum(steps for _, steps in part)) as advance, one_blas_thread():
            for temperature, steps in part:
                if in_floats:
                    table = self._flushed_chances(temperature)
                    roundings += steps * self.roundings(temperature, _TINY_EXPONENT)
                else:
                    table = self.exact_chances(temperature, way)
                masses = _repeated(kernel.step(table), masses, steps, advance)
        return Approximation(masses, roundings, before.lost)

    def _flushed_chances(self, temperature: Fraction) -> FlipChances:
        with np.errstate(over="ignore", under="ignore"):
            flip, stay, share = self.float_chances(temperature)
        return FlipChances(flip * (flip > _TINY), stay * (stay > _TINY), share)


def _afford_precise(way: Arithmetic, work: int, steps: int) -> None:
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
        if left and (masses == before).all():
            left %= _STRIDE
        advance(steps - left)
        steps = left
    return masses


class Checkpoint(NamedTuple):
    """The laws after so many `steps`, the last of them at `temperature`.

    `quenched` took every step at T = 0. `equilibrium` is None where it is out of reach; at T = 0
    it is the limit of the Boltzmann law, which only the global minima share.
    """

    steps: int
    temperature: Fraction
    annealed: Law
    equilibrium: Law | None
    quenched: Law

    @property
    def laws(self) -> dict[str, Law | None]:
        return {
            "annealing": self.annealed,
            "equilibrium": self.equilibrium,
            "quench": self.quenched,
        }


def global_minima(network: Hopfield) -> list[State]:
    afford_states(1 << network.size, network.size)
    return ground_states(network)


def compare(
    network: Hopfield, schedule: Schedule, state: State | None, marks: Sequence[int]
) -> list[Checkpoint]:
    """Return annealing, equilibrium and a quench after each of some ascending step counts."""
    annealed = _laws_along(network, schedule, state, marks)
    quenched = _laws_along(network, (Stage(ZERO, stage_ends(schedule)[-1]),), state, marks)
    equilibrium = cache(partial(_equilibrium, network))
    points, temperature = [], schedule[0].temperature
    for mark, part, slow, fast in zip(marks, cut(schedule, marks), annealed, quenched, strict=True):
        if part:
            temperature = part[-1].temperature
        points.append(Checkpoint(mark, temperature, slow, equilibrium(temperature), fast))
    return points


def _equilibrium(network: Hopfield, temperature: Fraction) -> Law | None:
    if network.size > _MOST_UNITS_SOLVED and not surely_boltzmann(network):
        return None
    if temperature:
        return long_run(network, temperature)
    if not isinstance(long_run(network, ONE), BoltzmannLaw):
        return None
    lowest = global_minima(network)
    return ListedLaw.of(network, {state.code: Fraction(1, len(lowest)) for state in lowest})


def lowest_states(network: Hopfield, count: int) -> list[State]:
    """Return a few states: stable ones first, from the lowest energy up."""
    net = network.integers
    unstable = flips_and_ties(net)[0] > 0
    codes = all_doubled_energies(net).argsort(kind="stable")
    codes = codes[unstable[codes].argsort(kind="stable")][:count]
    return [network.units.of_code(code, net.size) for code in codes.tolist()]


def transition_table(
    network: Hopfield, temperature: Temperature = ZERO
) -> dict[State, Distribution[State]]:
    """Return every state's row of transition probabilities, without the zeros."""
    network.require_numbers()
    successors = 1 if temperature == 0 else 2**network.size
    if network.conventions.update == "random":
        successors = network.size + 1
    _afford_transitions(2**network.size * successors)
    table, count = {}, 0
    with progress("Transitions", 2**network.size) as advance:
        for state in network.units.every_state(network.size):
            table[state] = step_distribution(network, state, temperature)
            count += len(table[state])
            _afford_transitions(count)
            advance(1)
    return table


def _afford_transitions(count: int) -> None:
    remedy = "Ask for 'transition' from one state, or for 'attractors'."
    afford("The table or graph of all transitions", count * 100 * PYTHON_STEP, remedy)


def transition_graph(network: Hopfield, temperature: Temperature = ZERO) -> "networkx.DiGraph":
    """Return the states, with `energy` and `stable`, joined by every possible transition.

    An edge's exact `probability` is also its `weight`. Staying is a loop.
    """
    import networkx

    table = transition_table(network, temperature)
    graph = networkx.DiGraph(temperature=temperature)
    for state in table:
        stable = not network.integers.unstable(state.values).any()
        graph.add_node(state, energy=Fraction(network.reported_energy(state)), stable=stable)
    for state, row in table.items():
        graph.add_edges_from((state, to, {"probability": p, "weight": p}) for to, p in row.items())
    return graph
