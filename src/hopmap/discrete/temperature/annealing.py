"""Simulated annealing, exactly, beside equilibrium and beside a quench."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from hopmap.asks.distributions import Distribution
from hopmap.discrete.minima.stable_states import ground_states
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.boltzmann import BoltzmannLaw
from hopmap.discrete.temperature.chance_steps import explain_course
from hopmap.discrete.temperature.evolution import chance_after, cold_row, laws_along
from hopmap.discrete.temperature.laws import ExactLaw, Law
from hopmap.discrete.temperature.long_run import long_run, surely_boltzmann
from hopmap.discrete.temperature.schedules import Schedule, Stage, cut, stage_ends
from hopmap.discrete.unit_rule import ZERO, Probability
from hopmap.errors import LimitError
from hopmap.exact.states import State
from hopmap.kernels.codes import all_doubled_energies
from hopmap.kernels.successors import flips_and_ties
from hopmap.kernels.warm import CELLS
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style, counted, listed
from hopmap.text.working import Working

_MOST_STAGES_SHOWN = 24
_MOST_UNITS_IN_FULL, _MOST_COLUMNS, _FEW_STATES = 6, 16, 6
_MOST_UNITS_SOLVED = 8
"""Past this, solving the real chain at every stage would take longer than the annealing."""


def annealing(
    network: Hopfield,
    schedule: Schedule,
    state: State | None = None,
    to: State | None = None,
    *,
    working: Working | None = None,
) -> Probability | Distribution[State]:
    """Return the probability of `to` after a schedule, or without it the whole distribution.

    Without `state` the start is uniform.
    """
    (row,) = _rows_after(network, schedule, state, to, stage_ends(schedule)[-1:])
    if working:
        try:
            working.add(*comparison(network, schedule, state, to, working.style))
        except LimitError as error:
            working.say(f"The stages are not shown. {error}")
        rows_after = partial(_rows_after, network, schedule, state, None)
        explain_course(network, schedule, rows_after, to, row, working)
    return row.get(to, ZERO) if to else row


def _rows_after(
    network: Hopfield, schedule: Schedule, state: State | None, to: State | None, marks: list[int]
) -> list[Distribution[State]]:
    """Return the distribution after each of `marks` steps; with `to`, its last chance alone."""
    if not any(stage.temperature and stage.steps for stage in schedule):
        return [cold_row(network, state, steps, to) for steps in marks]
    if to:
        return [Distribution({to: chance_after(network, schedule, state, to)})]
    return [law.table() for law in laws_along(network, schedule, state, marks)]


def start_remark(network: Hopfield, state: State | None = None, **_: object) -> str:
    return "" if state else "The start is uniform over all states."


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
    CELLS.enforce(network.size << network.size)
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


def comparison(
    network: Hopfield, schedule: Schedule, state: State | None, to: State | None, style: Style
) -> list[Block]:
    """Return the distribution, and the chance of a global minimum, after each stage."""
    style, lowest = replace(style, warm=True), global_minima(network)
    ends = [*dict.fromkeys(stage_ends(schedule))]
    count = min(len(ends), _MOST_STAGES_SHOWN)
    marks = [ends[(len(ends) * k - 1) // count] for k in range(1, count + 1)]
    points = compare(network, schedule, state, marks)
    notes = [_legend(state, points)]
    notes += [f"Shown are {count} of the {len(ends):,} stages."] * (count < len(ends))
    success = [
        [*_when(point, style), *(_chance(law, lowest, style) for law in point.laws.values())]
        for point in points
    ]
    minima = listed(lowest, "or") if len(lowest) <= 4 else counted(len(lowest), "state")
    title = f"The chance of a global minimum ({minima})"
    _, _, annealed, _, quenched = success[-1]
    return [
        Paragraph(" ".join(notes)),
        *_distributions(network, points, to, style),
        Table(["steps", "T", *points[0].laws], success, title, keys=2),
        Paragraph(
            f"After {counted(ends[-1], 'step')}, annealing is in a global minimum with probability "
            f"{annealed}, and a quench with {quenched}."
        ),
    ]


def _distributions(
    network: Hopfield, points: Sequence[Checkpoint], to: State | None, style: Style
) -> Iterator[Table]:
    """Yield a column for each state, in tables that fit a page; of many states, for a few."""
    whole = network.size <= _MOST_UNITS_IN_FULL
    states = network.units.every_state(network.size) if whole else _notable(network, to)
    caption = "" if whole else "Only the lowest stable states, then others of low energy."
    for first in range(0, len(states), _MOST_COLUMNS):
        columns = states[first : first + _MOST_COLUMNS]
        rows = [
            [*_when(point, style), name, *(_chance(law, [state], style) for state in columns)]
            for point in points
            for name, law in point.laws.items()
            if law
        ]
        title = "The distribution after each stage" + ", continued" * bool(first)
        yield Table(["steps", "T", "under", *columns], rows, title, caption, keys=3)


def _when(point: Checkpoint, style: Style) -> list[str]:
    return [str(point.steps), style.temperature(point.temperature)]


def _chance(law: Law | None, states: Sequence[State], style: Style) -> str:
    return style.probability(law.among(states)) if law else ""


def _legend(state: State | None, checkpoints: Sequence[Checkpoint]) -> str:
    start = state or "a uniform start"
    parts = [
        f"From {start}, annealing follows the schedule, and a quench takes every step at T = 0."
    ]
    if laws := [point.equilibrium for point in checkpoints if point.equilibrium]:
        parts.append("Equilibrium is the long run at the stage's T")
        frozen = any(point.equilibrium and point.temperature == 0 for point in checkpoints)
        parts[-1] += ", and at T = 0 its limit as T falls." if frozen else "."
        parts += filter(None, dict.fromkeys(law.remark for law in laws))
    return " ".join(parts)


def _notable(network: Hopfield, to: State | None) -> list[State]:
    """Return `to` and a few states: stable ones first, from the lowest energy up."""
    net = network.integers
    unstable = flips_and_ties(net)[0] > 0
    codes = all_doubled_energies(net).argsort(kind="stable")
    codes = codes[unstable[codes].argsort(kind="stable")][:_FEW_STATES]
    states = {network.units.of_code(code, net.size) for code in codes.tolist()}
    return sorted(states | {to} if to else states)
