"""The asks `step` and `trajectory`: a few updates at T = 0, followed one by one."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import cycle, islice

from hopmap.analysis.local import field, field_numbers
from hopmap.analysis.updates import OUTCOMES, Chances, step_distribution, unit_outcomes
from hopmap.errors import InputError, Limit
from hopmap.models.hopfield import Hopfield
from hopmap.notation.document import Table
from hopmap.notation.states import State
from hopmap.notation.style import counted
from hopmap.notation.tables import Outcomes
from hopmap.notation.working import Working

TRAJECTORY = Limit(
    "A trajectory",
    200_000,
    "unit updates (steps × units, if synchronous), summed over its outcomes",
    "Ask for fewer steps, or for 'recall'.",
)

_MOST_RUNS_SHOWN, _MOST_UNITS_WORKED = 8, 6

Run = tuple[State, ...]
Turn = int | None
"""The unit whose turn it is, or None when all are updated at once."""


def turns(network: Hopfield, count: int | None = None) -> list[Turn]:
    """Return the first `count` turns of a deterministic update; by default, one step's."""
    if network.conventions.update == "random":
        raise InputError(
            "under random update the next unit is not known. Set update to sequential or "
            "synchronous, give 'unit' for one step, or ask for 'transition'."
        )
    one_step: Sequence[Turn] = (
        network.order if network.conventions.update == "sequential" else [None]
    )
    return list(one_step if count is None else islice(cycle(one_step), count))


def _after(network: Hopfield, state: State, turn: Turn) -> Chances:
    if turn is None:
        return step_distribution(network, state)
    return unit_outcomes(network, state, turn, network.field(state, turn))


def step(
    network: Hopfield, state: State, unit: int | None = None, *, working: Working | None = None
) -> State | Outcomes[State]:
    """Return the state after one unit's update, one pass, or one synchronous update."""
    plan = turns(network) if unit is None else [unit]
    row = step_distribution(network, state) if unit is None else _after(network, state, unit)
    if working and len(row) <= _MOST_RUNS_SHOWN:
        _explain_runs(network, state, plan, _runs(network, state, plan), working)
    elif working:
        field(network, state, unit, working=working)
        working.say("A field of 0 is settled by a coin, so chance decides the outcome.")
    return next(iter(row)) if len(row) == 1 else Outcomes(sorted(row.items()))


def trajectory(
    network: Hopfield, state: State, steps: int | None = None, *, working: Working | None = None
) -> list[State] | Outcomes[Run]:
    """Return the state after each update: each single one if sequential, by default one pass."""
    TRAJECTORY.enforce((steps or 0) * (network.size if turns(network) == [None] else 1))
    plan = turns(network, steps)
    runs = _runs(network, state, plan)
    if working:
        _explain_runs(network, state, plan, runs, working)
    return list(next(iter(runs))) if len(runs) == 1 else Outcomes(sorted(runs.items()))


def _runs(network: Hopfield, start: State, plan: Sequence[Turn]) -> dict[Run, Fraction]:
    runs: list[tuple[list[State], Fraction]] = [([start], Fraction(1))]
    for turn in plan:
        for index, (run, mass) in enumerate(runs[:]):
            (state, chance), *others = _after(network, run[-1], turn).items()
            runs += [([*run, other], mass * p) for other, p in others]
            run.append(state)
            runs[index] = run, mass * chance
            OUTCOMES.enforce(len(runs))
            TRAJECTORY.enforce(len(runs) * len(plan))
    return {tuple(run[1:]): mass for run, mass in runs}


def _explain_runs(
    network: Hopfield,
    start: State,
    plan: Sequence[Turn],
    runs: dict[Run, Fraction],
    working: Working,
) -> None:
    if plan and plan[0] is None and network.size <= 2 * _MOST_UNITS_WORKED:
        field(network, start, working=working)
    else:
        working.say(network.field_formula)
    working.say("A field above 0 turns its unit on, and one below 0 turns it off.")
    for run, chance in islice(runs.items(), _MOST_RUNS_SHOWN):
        title = f"With probability {chance}" * (len(runs) > 1)
        working.add(run_table(network, start, plan, run, working, title))
    if len(runs) > _MOST_RUNS_SHOWN:
        working.say(f"And {counted(len(runs) - _MOST_RUNS_SHOWN, 'more run')}.")


def run_table(
    network: Hopfield,
    start: State,
    plan: Iterable[Turn],
    run: Sequence[State],
    working: Working,
    title: str = "",
) -> Table:
    """Return a row for each update of a run: the unit, its field, the new state and its energy."""
    number = working.style.number

    def energy(state: State) -> str:
        return number(network.reported_energy(state)) if state.is_complete else ""

    rows, has_tie = [["0", "", "", start, energy(start)]], False
    for count, (turn, before, after) in enumerate(zip(plan, [start, *run], run, strict=False), 1):
        fields = network.fields(before) if turn is None else [network.field(before, turn)]
        unit = "all" if turn is None else network.unit_label(turn)
        shown = working.style.join(map(number, fields))
        if turn is not None and 1 < network.size <= _MOST_UNITS_WORKED:
            shown = f"{field_numbers(network, before, turn, working.style)} = {shown}"
        rows.append([str(count), unit, shown, after, energy(after)])
        has_tie |= 0 in fields
    caption = f"Under tie = {network.conventions.tie}, {network.meaning('tie')}." * has_tie
    return Table(["update", "unit", "field", "state", "energy"], rows, title, caption)
