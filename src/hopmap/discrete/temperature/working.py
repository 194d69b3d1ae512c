"""The worked solutions of runs at a temperature: transitions, annealing and sampled runs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import ZERO, Dynamics, Temperature, step_distribution
from hopmap.discrete.dynamics.working import (
    MOST_TERMS,
    field_definition,
    firing_rules,
    most_rows,
    state_or_change,
    state_or_letter,
    temperature_heading,
)
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.annealing import (
    Checkpoint,
    compare,
    distributions_after,
    global_minima,
    lowest_states,
)
from hopmap.discrete.temperature.kinds import rows_table
from hopmap.discrete.temperature.laws import Law
from hopmap.discrete.temperature.sampling import Schedule, Stage, sampled_run, stage_ends
from hopmap.discrete.temperature.step_working import (
    StepWorking,
    answer_table,
    side_by_side_steps,
    step_rules,
)
from hopmap.discrete.temperature.transitions import row_after
from hopmap.errors import LimitError
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import (
    added,
    answer,
    carried,
    chain,
    decimal,
    in_style,
    math,
    probability,
    product,
    rounded,
    strong,
)
from hopmap.text.message import either, say, say_as, together
from hopmap.text.values import Text

_MOST_UNITS_TABULATED, _MOST_STATES_IN_MATRIX, _MOST_MATRICES = 5, 8, 3
_FIRST_STEPS_SHOWN, _MOST_STEPS_BY_HAND, _MOST_STATES_ACROSS = 5, 6, 16
_MOST_STAGES_SHOWN, _MOST_UNITS_IN_FULL, _FEW_STATES, _MOST_MINIMA_NAMED = 24, 6, 6, 4


def transition(
    network: Hopfield,
    value: Any,
    state: State,
    to: State | None = None,
    temperature: Temperature = ZERO,
    steps: int = 1,
) -> Iterator[Block]:
    if isinstance(temperature, tuple):
        if steps == 1 and Dynamics.of(network).is_random and network.size <= MOST_TERMS:
            yield from side_by_side_steps(network, state, to, value)
        else:
            for each, row in value.items():
                yield Paragraph(strong(temperature_heading(each)))
                yield from transition(network, row, state, to, each, steps)
        yield rows_table(value, is_answer=True)
        return
    if steps == 1:
        yield from StepWorking(network, state, to, temperature).blocks({to: value} if to else value)
        return
    after = partial(row_after, network, state, None, temperature)
    yield from _course(network, (Stage(temperature, steps),), partial(map, after), to, value)


def annealing(
    network: Hopfield,
    value: Any,
    schedule: Schedule,
    state: State | None = None,
    to: State | None = None,
) -> Iterator[Block]:
    """A schedule that is too long to follow by hand is shown stage by stage."""
    steps = stage_ends(schedule)[-1]
    if steps <= _MOST_STEPS_BY_HAND and network.size <= _MOST_UNITS_TABULATED:
        rows_after = partial(distributions_after, network, schedule, state, None)
        yield from _course(network, schedule, rows_after, to, value)
        return
    yield from _recurrence(network, schedule)
    try:
        yield from stage_by_stage(network, schedule, state, to)
    except LimitError:
        yield Paragraph(say("The network is too large to show the stages."))
    yield _result(steps, to, value)


def _recurrence(network: Hopfield, schedule: Schedule) -> Iterator[Block]:
    yield from step_rules(network, (stage.temperature for stage in schedule if stage.steps))
    sentence = say("Each step takes the distribution on, with a sum over the states $r$:")
    yield General([Paragraph(sentence), Equations([math("P_k(s) = Σ_r P_(k-1)(r)·P(r → s)")])])


def _result(steps: int, to: State | None, value: Any, numbers: Text | None = None) -> Block:
    if to is None:
        return answer_table(value)
    name = math("P_{k}({state})", k=steps, state=state_or_letter(to))
    return Equations([chain(name, numbers, answer(probability(value)))])


def _course(
    network: Hopfield,
    schedule: Schedule,
    rows_after: Callable[[list[int]], Iterable[Distribution[State]]],
    to: State | None,
    value: Any,
) -> Iterator[Block]:
    """`rows_after` gives the distribution after each of some ascending numbers of steps."""
    yield from _recurrence(network, schedule)
    steps = stage_ends(schedule)[-1]
    temperatures = [stage.temperature for stage in schedule if stage.steps]
    is_numeric = all(isinstance(temperature, Fraction) for temperature in temperatures)
    if not (steps and is_numeric and network.size <= _MOST_UNITS_TABULATED):
        yield _result(steps, to, value)
        return
    counts = sorted({*range(min(steps, _FIRST_STEPS_SHOWN)), steps - 1, steps})
    rows = dict(zip(counts, rows_after(counts), strict=True))
    yield from _course_tables(network, temperatures, rows)
    moves = {s: step_distribution(network, s, temperatures[-1]) for s in rows[steps - 1]}
    terms = [
        product(carried(rows[steps - 1][source]), carried(row[to]))
        for source, row in moves.items()
        if to and to in row
    ]
    yield _result(steps, to, value, added(terms) if len(terms) <= MOST_TERMS else None)


def _course_tables(
    network: Hopfield, temperatures: list[Fraction], rows: Mapping[int, Distribution[State]]
) -> Iterator[Block]:
    *earlier, final = rows.values()
    sources = sorted({state for row in earlier for state in row})
    states, distinct = sorted({*sources, *final}), [*dict.fromkeys(temperatures)]
    if len(states) <= _MOST_STATES_IN_MATRIX:
        shown = distinct if len(distinct) <= _MOST_MATRICES else temperatures[-1:]
        yield from one_step_matrices(network, sources, shown)
    cells = [[state, *(carried(row[state]) for row in rows.values())] for state in states]
    yield Table([say("state"), *(math("P_{k}", k=count) for count in rows)], cells)


def one_step_matrices(
    network: Hopfield, sources: Sequence[State], temperatures: Iterable[Fraction]
) -> Iterator[Block]:
    """Yield the fields of `sources`, and at each temperature their chances one step later."""
    yield from field_definition(network)
    fields = [[source, *network.fields(source)] for source in sources]
    yield General([Table([say("state"), *map(network.field_symbol, range(network.size))], fields)])
    title = say("One step at $T = {t}$, from the row's state to the column's")
    for temperature in temperatures:
        rows = {source: step_distribution(network, source, temperature) for source in sources}
        targets = sorted({to for row in rows.values() for to in row})
        cells = [[source, *(carried(row[to]) for to in targets)] for source, row in rows.items()]
        yield General(
            [Table([say("state"), *targets], cells, title.filled(t=decimal(temperature)))]
        )


def stage_by_stage(
    network: Hopfield, schedule: Schedule, state: State | None, to: State | None
) -> list[Block]:
    """Return the distribution, and the chance of a global minimum, after each stage."""
    lowest, ends = global_minima(network), [*dict.fromkeys(stage_ends(schedule))]
    count = min(len(ends), _MOST_STAGES_SHOWN)
    marks = [ends[(len(ends) * k - 1) // count] for k in range(1, count + 1)]
    points = compare(network, schedule, state, marks)
    success = [
        [*_when(point), *(_chance(law, lowest) for law in point.laws.values())] for point in points
    ]
    title = say("The chance of a global minimum")
    if len(lowest) <= _MOST_MINIMA_NAMED:
        title = say("The chance of a global minimum ({states})", states=either(lowest))
    caption = say("Only some of the stages are shown.") if count < len(ends) else ""
    outcome = say(
        "In the end, annealing is in a global minimum with probability {annealed}, and a quench "
        "with {quenched}.",
        annealed=_chance(points[-1].annealed, lowest),
        quenched=_chance(points[-1].quenched, lowest),
    )
    table = _distributions(network, points, to)
    columns = [say("steps"), math("T"), *remarks.COURSES.values()]
    return [
        Paragraph(_legend(state, points)),
        *table.paged([1] * len(table.columns), room=table.keys + _MOST_STATES_ACROSS),
        Table(columns, success, title, caption, keys=2),
        Paragraph(outcome),
    ]


def _distributions(network: Hopfield, points: Sequence[Checkpoint], to: State | None) -> Table:
    """Return a column for each state or, of many states, for a few."""
    caption: Text | str = ""
    if network.size <= _MOST_UNITS_IN_FULL:
        states = network.units.every_state(network.size)
    else:
        states = sorted({*lowest_states(network, _FEW_STATES), *filter(None, [to])})
        caption = say("Only the lowest stable states, then others of low energy.")
    rows = [
        [*_when(point), remarks.COURSES[name], *(_chance(law, [state]) for state in states)]
        for point in points
        for name, law in point.laws.items()
        if law
    ]
    columns = [say("steps"), math("T"), say_as("annealing or quench", "course"), *states]
    return Table(columns, rows, say("The distribution after each stage"), caption, keys=3)


def _when(point: Checkpoint) -> list[object]:
    return [point.steps, decimal(point.temperature)]


def _chance(law: Law | None, states: Sequence[State]) -> object:
    return in_style(probability(law.among(states)), warm=True) if law else ""


def _legend(state: State | None, points: Sequence[Checkpoint]) -> Text:
    sentences: list[Text | None] = [
        remarks.start(state),
        say("Annealing follows the schedule, and a quench takes every step at $T = 0$."),
    ]
    laws = {point.equilibrium.caveats: point.equilibrium for point in points if point.equilibrium}
    if laws:
        sentences.append(say("Equilibrium is the long run at the stage's $T$."))
    if any(point.equilibrium and point.temperature == 0 for point in points):
        sentences.append(say("At $T = 0$ it is the limit as $T$ falls."))
    return together(*sentences, *map(remarks.about_law, laws.values()))


def sample(
    network: Hopfield, states: list[State], state: State, **arguments: Any
) -> Iterator[Block]:
    draws, most = sampled_run(network, state, **arguments), most_rows(network)
    yield from field_definition(network)
    yield from firing_rules(network, (draw.temperature for draw in draws))
    drawn = decimal if arguments.get("numbers") else partial(rounded, digits=4)
    is_whole = len(draws) <= most and state_or_letter(state) is state
    rows, before = [], state
    for draw, following in zip(draws[:most], [*draws[1 : most + 1], None], strict=False):
        after = state_or_change(before, draw.state)
        ends_turn = following is None or following.turn != draw.turn
        rows.append(
            [
                draw.turn,
                decimal(draw.temperature),
                *([] if draw.pick is None else [drawn(draw.pick)]),
                network.unit_label(draw.unit),
                draw.field,
                carried(draw.chance),
                drawn(draw.number),
                say("yes") if draw.number < draw.chance else say("no"),
                answer(after) if is_whole and ends_turn else after,
            ]
        )
        before = draw.state
    is_metropolis = network.conventions.firing == "metropolis"
    outcome = say_as("unit", "flips") if is_metropolis else remarks.ON
    columns = [say("update"), math("T"), say("unit"), math("h"), math("P({x})", x=outcome)]
    if network.conventions.update == "random":
        columns.insert(2, math("u"))
    caption = say("Only the first updates are shown.") if len(draws) > most else ""
    yield Table([*columns, math("r"), math("r < P"), say("state")], rows, caption=caption)
