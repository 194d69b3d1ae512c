"""The asks `step` and `trajectory`: a few updates at T = 0, followed one by one."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle, islice

from hopmap.asks.distributions import Outcomes
from hopmap.discrete.dynamics.fields import (
    explain_formula,
    field,
    field_numbers,
    unit_rule,
)
from hopmap.discrete.dynamics.telling import most_rows
from hopmap.discrete.dynamics.updates import step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import Chances, unit_outcomes
from hopmap.errors import InputError
from hopmap.exact.states import State, distance
from hopmap.limits import Limit
from hopmap.text.document import Table
from hopmap.text.style import Style, counted
from hopmap.text.working import Working, first_few, named

TRAJECTORY = Limit(
    "A trajectory",
    200_000,
    "unit updates (steps × units, if synchronous), summed over its outcomes",
    "Ask for fewer steps, or for 'recall'.",
)

MOST_RUNS_SHOWN = 8
_MOST_UNITS_WORKED, _MOST_ROWS = 6, 200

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
    if working and len(row) <= MOST_RUNS_SHOWN:
        explain_runs(network, state, plan, working)
    elif working:
        field(network, state, working=working)
        working.say(unit_rule(network))
        working.say(f"So chance decides among {len(row):,} outcomes.")
    return next(iter(row)) if len(row) == 1 else Outcomes(sorted(row.items()))


def trajectory(
    network: Hopfield, state: State, steps: int | None = None, *, working: Working | None = None
) -> list[State] | Outcomes[Run]:
    """Return the state after each update: each single one if sequential, by default one pass."""
    TRAJECTORY.enforce((steps or 0) * (network.size if turns(network) == [None] else 1))
    plan = turns(network, steps)
    runs = _runs(network, state, plan)
    if working:
        explain_runs(network, state, plan, working)
    return list(next(iter(runs))) if len(runs) == 1 else Outcomes(sorted(runs.items()))


def _runs(network: Hopfield, start: State, plan: Sequence[Turn]) -> dict[Run, Fraction]:
    runs: list[tuple[list[State], Fraction]] = [([start], Fraction(1))]
    for turn in plan:
        for index, (run, mass) in enumerate(runs[:]):
            (state, chance), *others = _after(network, run[-1], turn).items()
            runs += [([*run, other], mass * p) for other, p in others]
            run.append(state)
            runs[index] = run, mass * chance
            TRAJECTORY.enforce(len(runs) * len(plan))
    return {tuple(run[1:]): mass for run, mass in runs}


def explain_runs(network: Hopfield, start: State, plan: Sequence[Turn], working: Working) -> None:
    """Add the rule of an update, and a table for each run that the turns of `plan` can give."""
    shown = plan[: most_rows(network)]
    if shown and shown[0] is None:
        field(network, start, working=working)
    else:
        explain_formula(network.field_formula, start, working)
    runs = _runs(network, start, shown)
    has_tie = any(
        0 in _fields(network, before, turn)
        for run in islice(runs, MOST_RUNS_SHOWN)
        for before, turn in zip([start, *run], shown, strict=False)
    )
    working.say(unit_rule(network, has_tie))
    for run, chance in working.each(runs.items(), MOST_RUNS_SHOWN):
        title = f"With probability {chance}" * (len(runs) > 1)
        working.add(_run_table(network, start, shown, run, working.style, title))
    if len(shown) < len(plan):
        working.say(f"Those are the first {len(shown)} of {len(plan):,} updates.")


def _fields(network: Hopfield, state: State, turn: Turn) -> Sequence[Fraction]:
    return network.fields(state) if turn is None else [network.field(state, turn)]


def change_text(before: str, after: str) -> str:
    """Return the state after an update or, if it is too long to read, how many units changed."""
    return named(after, f"{counted(distance(before, after), 'unit')} changed")


def _run_table(
    network: Hopfield, start: State, plan: Sequence[Turn], run: Run, style: Style, title: str
) -> Table:
    """Return a row for each update of a run: the unit, its field, the new state and its energy."""

    def energy(state: State) -> str:
        return style.number(network.reported_energy(state)) if state.is_complete else ""

    rows = [["0", "", "", named(start, "the start"), energy(start)]]
    for count, (turn, before, after) in enumerate(zip(plan, [start, *run], run, strict=False), 1):
        unit = "all" if turn is None else network.unit_label(turn)
        shown = first_few(_fields(network, before, turn), style)
        if turn is not None and 1 < network.size <= _MOST_UNITS_WORKED:
            shown = f"{field_numbers(network, before, turn, style)} = {shown}"
        rows.append([str(count), unit, shown, change_text(before, after), energy(after)])
    return Table(["update", "unit", "field", "state", network.conventions.energy_name], rows, title)
