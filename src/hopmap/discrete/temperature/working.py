"""The worked solutions of runs at a temperature: transitions, annealing and sampled runs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import (
    ZERO,
    Chances,
    Dynamics,
    Probability,
    Temperature,
    merged,
    step_distribution,
    unit_outcomes,
)
from hopmap.discrete.dynamics.working import (
    MOST_TERMS,
    field_definition,
    field_equation,
    firing_numbers,
    firing_rules,
    most_rows,
    state_or_change,
    state_or_letter,
    temperature_heading,
)
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.kinds import rows_table
from hopmap.discrete.temperature.laws import Law
from hopmap.discrete.temperature.sampling import Schedule, Stage, sampled_run, stage_ends
from hopmap.discrete.temperature.steps import (
    Checkpoint,
    compare,
    global_minima,
    lowest_states,
    row_after,
    rows_after,
)
from hopmap.errors import LimitError
from hopmap.exact.states import State, distance
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import (
    added,
    answer,
    carried,
    cases,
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
from hopmap.text.values import LONGEST_STATE, Text

MOST_ROWS = 64
"""The longest table of states that a working holds."""

_MOST_BRANCHES = 32
_MOST_UNITS_TABULATED, _MOST_STATES_IN_MATRIX, _MOST_MATRICES = 5, 8, 3
_FIRST_STEPS_SHOWN, _MOST_STEPS_BY_HAND, _MOST_STATES_ACROSS = 5, 6, 16
_MOST_STAGES_SHOWN, _MOST_UNITS_IN_FULL, _FEW_STATES, _MOST_MINIMA_NAMED = 24, 6, 6, 4
_IS_ON = say("After its update, unit $i$ is on with probability $p_i$.")

ChancesByState = Mapping[State, Probability]


def step_rules(network: Hopfield, temperatures: Iterable[Temperature]) -> Iterator[Block]:
    """Yield what a step is, and what an update does at these temperatures."""
    yield General([Paragraph(network.rule("update"))])
    yield from firing_rules(network, temperatures)


def answer_table(row: ChancesByState) -> Block:
    if len(row) > MOST_ROWS or any(len(state) > LONGEST_STATE for state in row):
        return Paragraph(say("The others follow in the same way."))
    cells = [[state, answer(probability(chance))] for state, chance in row.items()]
    return Table([say("state"), math("P")], cells)


def transition(
    network: Hopfield,
    value: Any,
    state: State,
    to: State | None = None,
    temperature: Temperature = ZERO,
    steps: int = 1,
) -> Iterator[Block]:
    if isinstance(temperature, tuple):
        yield from _at_each_temperature(network, value, state, to, steps)
    elif steps == 1:
        yield from _Step(network, state, to, temperature).blocks(value)
    else:
        after = partial(map, partial(row_after, network, state, None, temperature))
        yield from _course(network, (Stage(temperature, steps),), after, to, value)


def _at_each_temperature(
    network: Hopfield, value: Mapping[Fraction, Any], state: State, to: State | None, steps: int
) -> Iterator[Block]:
    if steps == 1 and Dynamics.of(network).is_random and network.size <= MOST_TERMS:
        # The temperatures share one table and one example.
        every = [_Step(network, state, to, each) for each in value]
        example = next((step for step in every if step.temperature), every[0])
        yield from example.blocks(value[example.temperature], beside=every)
    else:
        for each, row in value.items():
            yield Paragraph(strong(temperature_heading(each)))
            yield from transition(network, row, state, to, each, steps)
    yield rows_table(value, is_answer=True)


class _Step:
    """Explains the step from `state` to the one state `to` or, if that is None, to each."""

    def __init__(
        self, network: Hopfield, state: State, to: State | None, temperature: Temperature
    ) -> None:
        self.network, self.state, self.to, self.temperature = network, state, to, temperature
        self.dynamics = Dynamics.of(network)

    def blocks(self, value: Any, beside: Sequence["_Step"] = ()) -> Iterator[Block]:
        """`beside` are the steps at each temperature, this one included, that share a table."""
        network, blocks = self.network, self.dynamics.blocks
        row = {self.to: value} if self.to else value
        if reason := self._impossibility():
            yield Equations([self._equation(row, self.to or self.state)])
            yield Paragraph(reason)
            return
        yield from field_definition(network, self.state)
        yield from step_rules(network, (step.temperature for step in beside or [self]))
        if self.dynamics.is_random:
            yield from self._one_unit(row, beside)
        elif len(blocks) == 1 or (self.to and len(set(blocks)) == len(blocks)):
            yield from self._one_path(row)
        else:
            yield from self._every_branch(row)
        if self.to is None and not beside:
            yield answer_table(row)

    def _impossibility(self) -> Text | None:
        state, to = self.state, self.to
        if to is None:
            return None
        if self.dynamics.is_random and distance(state, to) > 1:
            return say("The states differ in more than one unit, so one update cannot do it.")
        changed = {unit for unit in range(len(to)) if to[unit] != state[unit]}
        if idle := changed.difference(*self.dynamics.blocks):
            label = self.network.unit_label(min(idle))
            return say("Unit {unit} would have to change, but is never updated.", unit=label)
        return None

    def _equation(self, row: ChancesByState, target: State, *sides: object) -> Text:
        after = target if len(target) <= LONGEST_STATE else math("s′")
        name = math("P({before} → {after})", before=state_or_letter(self.state), after=after)
        result = probability(row.get(target, ZERO))
        return chain(name, *sides, answer(result) if self.to else result)

    def _chance(self, source: State, unit: int, mark: str) -> Probability:
        """Return the chance that an update in `source` gives `unit` the value `mark`."""
        field = self.network.field_at(source, unit)
        outcomes = unit_outcomes(self.network, source, unit, field, self.temperature)
        return next((chance for after, chance in outcomes.items() if after[unit] == mark), ZERO)

    def _on(self, source: State, unit: int) -> Text:
        return carried(self._chance(source, unit, self.network.units.marks[1]))

    def _example(self, unit: int) -> list[Text]:
        """Return one unit's field and its chance to be on, with the numbers put in."""
        network, state, numbers = self.network, self.state, None
        if self.temperature != 0:
            field = network.field_at(state, unit)
            numbers = firing_numbers(network, field, state.is_on(unit), self.temperature)
        on = chain(math("p_{i}", i=network.unit_number(unit)), numbers, self._on(state, unit))
        return [field_equation(network, state, unit), on]

    @property
    def _moves(self) -> dict[State, int]:
        """The unit whose flip leads to each neighbour."""
        units = self.network.units
        return {
            units.with_unit(self.state, unit, on): unit
            for (unit,) in self.dynamics.blocks
            for on in (False, True)
            if units.marks[on] != self.state[unit]
        }

    def _one_unit(self, row: ChancesByState, beside: Sequence["_Step"]) -> Iterator[Block]:
        """Under random update, a state leads to itself or to a neighbour."""
        network, state, count = self.network, self.state, len(self.dynamics.blocks)
        yield self._flip_formulas(count)
        moves = self._moves
        # A unit with a field of 0 makes a poor example.
        possible = (after for after in moves if after in row)
        target = self.to or min(
            possible, key=lambda after: not network.field_at(state, moves[after]), default=state
        )
        flips = {}
        if self.to in (None, state) and len(moves) <= MOST_TERMS:
            flips = {after: self._chance(state, i, after[i]) for after, i in moves.items()}
        if flips or beside:
            yield self._flip_table(beside or [self])
        if beside:
            yield Paragraph(say("At $T = {t}$, for example:", t=decimal(self.temperature)))
        lines = []
        if target != state:
            unit = moves[target]
            flip = carried(self._chance(state, unit, target[unit]))
            formula = math("{q}/{n}", q=self._flip_symbol(unit, target), n=count)
            numbers = product(Fraction(1, count), flip)
            lines += [*self._example(unit), self._equation(row, target, formula, numbers)]
        if self.to in (None, state):
            stays = math("1 - {sum}/{n}", sum=added(map(carried, flips.values())), n=count)
            lines.append(self._equation(row, state, stays if flips else None))
        yield Equations(lines)

    def _flip_symbol(self, unit: int, target: State) -> Text:
        number = self.network.unit_number(unit)
        if self.state[unit] == "?":
            return math("q_{i}", i=number)
        return math("p_{i}" if target.is_on(unit) else "1 - p_{i}", i=number)

    def _flip_formulas(self, count: int) -> Block:
        low = self.network.units.low
        flip = cases(
            (math("p_i"), say("if $s_i = {value}$", value=Fraction(low))),
            (math("1 - p_i"), say("if $s_i = {value}$", value=Fraction(1))),
        )
        sentence = say(
            "Unit $i$, once chosen, is on with probability $p_i$ and flips with probability $q_i$."
        )
        formulas = [
            chain(math("q_i"), flip),
            math("P({flip}) = q_i/{n}", flip=say("unit $i$ flips"), n=count),
            math("P({stay}) = 1 - 1/{n}·Σ_i q_i", stay=say("no unit flips"), n=count),
        ]
        return General([Paragraph(sentence), Equations(formulas)])

    def _flip_table(self, steps: Sequence["_Step"]) -> Table:
        network, state, moves = self.network, self.state, self._moves
        columns = [say("unit $i$"), math("h_i"), say("flips to")]
        rows: list[list[object]] = [
            [network.unit_label(unit), network.field_at(state, unit), after]
            for after, unit in moves.items()
        ]
        for step in steps:
            name = "{x}_i" if len(steps) == 1 else "{x}_i({t})"
            columns += (math(name, x=math(x), t=decimal(step.temperature)) for x in "pq")
            for row, (after, unit) in zip(rows, moves.items(), strict=True):
                row += [step._on(state, unit), carried(step._chance(state, unit, after[unit]))]
        if len(steps) > 1:
            return Table(columns, rows, caption=say("The number in brackets is $T$."))
        return Table(columns, rows, title=self._title())

    def _title(self) -> Text:
        heading = temperature_heading(self.temperature)
        return say("From {state}, {temperature}", state=self.state, temperature=heading)

    def _one_path(self, row: ChancesByState) -> Iterator[Block]:
        """Where no unit is updated twice, only one path leads to a state."""
        network, target = self.network, self.to or next(iter(row))
        yield General([Paragraph(together(_IS_ON, say("The units' probabilities multiply.")))])
        if sum(map(len, self.dynamics.blocks)) > MOST_TERMS or network.size > LONGEST_STATE:
            first = self._example(self.dynamics.blocks[0][0])
            yield Equations([*first, self._equation(row, target)])
            return
        source, rows, factors = self.state, [], []
        for block in self.dynamics.blocks:
            for unit in block:
                field = network.field_at(source, unit)
                rows.append([network.unit_label(unit), source, field, self._on(source, unit)])
                factors.append(carried(self._chance(source, unit, target[unit])))
            source = State("".join(target[i] if i in block else x for i, x in enumerate(source)))
        yield Equations(self._example(self.dynamics.blocks[0][0]))
        columns = [say("unit $i$"), say("state"), math("h_i"), math("p_i")]
        yield Table(columns, rows, title=self._title())
        yield Equations([self._equation(row, target, product(*factors))])

    def _every_branch(self, row: ChancesByState) -> Iterator[Block]:
        """Tabulate each state that each update of a pass can find."""
        network, target = self.network, self.to or next(iter(row))
        rows: list[list[object]] = []
        masses: Chances = {self.state: Fraction(1)}
        terms: list[Text] = []
        for turn, (unit,) in enumerate(self.dynamics.blocks, 1):
            if len(rows) + len(masses) > _MOST_BRANCHES or network.size > LONGEST_STATE:
                yield Paragraph(say("Every branch of the pass is followed."))
                yield Equations([self._equation(row, target)])
                return
            moves = {s: self.dynamics.update(s, (unit,), self.temperature) for s in sorted(masses)}
            for source in moves:
                place = [turn, network.unit_label(unit), source, carried(masses[source])]
                rows.append([*place, network.field_at(source, unit), self._on(source, unit)])
            terms = [
                product(carried(masses[source]), carried(outcomes[target]))
                for source, outcomes in moves.items()
                if target in outcomes
            ]
            masses = merged((to, masses[s] * p) for s in moves for to, p in moves[s].items())
        yield General([Paragraph(_IS_ON)])
        keys = [say("update"), say("unit $i$"), say("state")]
        yield Table([*keys, math("P"), math("h_i"), math("p_i")], rows, self._title(), keys=3)
        yield Equations([self._equation(row, target, added(terms))])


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
        after = partial(rows_after, network, schedule, state, None)
        yield from _course(network, schedule, after, to, value)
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
    after: Callable[[list[int]], Iterable[Distribution[State]]],
    to: State | None,
    value: Any,
) -> Iterator[Block]:
    """`after` gives the distribution after each of some ascending numbers of steps."""
    yield from _recurrence(network, schedule)
    steps = stage_ends(schedule)[-1]
    temperatures = [stage.temperature for stage in schedule if stage.steps]
    is_numeric = all(isinstance(temperature, Fraction) for temperature in temperatures)
    if not (steps and is_numeric and network.size <= _MOST_UNITS_TABULATED):
        yield _result(steps, to, value)
        return
    counts = sorted({*range(min(steps, _FIRST_STEPS_SHOWN)), steps - 1, steps})
    rows = dict(zip(counts, after(counts), strict=True))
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
        table = Table([say("state"), *targets], cells, title.filled(t=decimal(temperature)))
        yield General([table])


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
    last_of_turn = {draw.turn: draw for draw in draws[:most]}
    for draw in draws[:most]:
        row: list[object] = [draw.turn, decimal(draw.temperature)]
        if draw.pick is not None:
            row.append(drawn(draw.pick))
        row += [network.unit_label(draw.unit), draw.field, carried(draw.chance), drawn(draw.number)]
        row.append(say("yes") if draw.number < draw.chance else say("no"))
        after, before = state_or_change(before, draw.state), draw.state
        rows.append(
            [*row, answer(after) if is_whole and draw is last_of_turn[draw.turn] else after]
        )
    is_metropolis = network.conventions.firing == "metropolis"
    outcome = say_as("unit", "flips") if is_metropolis else remarks.ON
    columns = [say("update"), math("T"), say("unit"), math("h"), math("P({x})", x=outcome)]
    if network.conventions.update == "random":
        columns.insert(2, math("u"))
    caption = say("Only the first updates are shown.") if len(draws) > most else ""
    yield Table([*columns, math("r"), math("r < P"), say("state")], rows, caption=caption)
