"""Simulated annealing, exactly, beside equilibrium and beside a quench."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import ZERO
from hopmap.discrete.minima.asks import ground_states
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import BoltzmannLaw, ExactLaw, Law
from hopmap.discrete.temperature.long_run import long_run, surely_boltzmann
from hopmap.discrete.temperature.markov_chain import chance_after, cold_row, laws_along
from hopmap.discrete.temperature.sampling import Schedule, Stage, cut, stage_ends
from hopmap.exact.states import State
from hopmap.kernels.integer import all_doubled_energies
from hopmap.kernels.moves import flips_and_ties
from hopmap.kernels.warm import afford_states

_MOST_UNITS_SOLVED = 8
"""Past this, solving the real chain at every stage would take longer than the annealing."""


def distributions_after(
    network: Hopfield, schedule: Schedule, state: State | None, to: State | None, marks: list[int]
) -> list[Distribution[State]]:
    """Return the distribution after each of `marks` steps; with `to`, its last chance alone."""
    if not any(stage.temperature and stage.steps for stage in schedule):
        return [cold_row(network, state, steps, to) for steps in marks]
    if to:
        return [Distribution({to: chance_after(network, schedule, state, to)})]
    return [law.table() for law in laws_along(network, schedule, state, marks)]


@dataclass(frozen=True)
class Checkpoint:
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
    network: Hopfield,
    schedule: Schedule,
    state: State | None = None,
    marks: Sequence[int] | None = None,
) -> list[Checkpoint]:
    """Return the laws after each stage, or after each of some ascending step counts."""
    ends = stage_ends(schedule)
    temperatures = [stage.temperature for stage in schedule]
    if marks is None:
        marks = ends
    else:
        last = temperatures[0]
        temperatures = [
            last := part[-1].temperature if part else last for part in cut(schedule, marks)
        ]
    annealed = laws_along(network, schedule, state, marks)
    quenched = laws_along(network, (Stage(ZERO, ends[-1]),), state, marks)
    settled = {t: _equilibrium(network, t) for t in dict.fromkeys(temperatures)}
    return [
        Checkpoint(mark, temperature, slow, settled[temperature], fast)
        for mark, temperature, slow, fast in zip(
            marks, temperatures, annealed, quenched, strict=True
        )
    ]


def _equilibrium(network: Hopfield, temperature: Fraction) -> Law | None:
    if network.size > _MOST_UNITS_SOLVED and not surely_boltzmann(network):
        return None
    if temperature:
        return long_run(network, temperature)
    if not isinstance(long_run(network, Fraction(1)), BoltzmannLaw):
        return None
    lowest = global_minima(network)
    return ExactLaw(network, {state.code: Fraction(1, len(lowest)) for state in lowest})


def lowest_states(network: Hopfield, count: int) -> list[State]:
    """Return a few states: stable ones first, from the lowest energy up."""
    net = network.integers
    unstable = flips_and_ties(net)[0] > 0
    codes = all_doubled_energies(net).argsort(kind="stable")
    codes = codes[unstable[codes].argsort(kind="stable")][:count]
    return [network.units.of_code(code, net.size) for code in codes.tolist()]
