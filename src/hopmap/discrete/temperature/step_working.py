"""The worked solution of one step: from the units' chances to the states' probabilities."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from hopmap.discrete.dynamics.updates import (
    ZERO,
    Chances,
    Dynamics,
    Probability,
    Temperature,
    merged,
    unit_outcomes,
)
from hopmap.discrete.dynamics.working import (
    MOST_TERMS,
    field_definition,
    field_equation,
    firing_numbers,
    firing_rules,
    state_or_letter,
    temperature_heading,
)
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State, distance
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import (
    added,
    answer,
    carried,
    cases,
    chain,
    decimal,
    math,
    probability,
    product,
)
from hopmap.text.message import say, together
from hopmap.text.values import LONGEST_STATE, Text

MOST_ROWS = 64
"""The longest table of states that a working holds."""

_MOST_BRANCHES = 32
_OTHERS = say("The others follow in the same way.")
_IS_ON = say("After its update, unit $i$ is on with probability $p_i$.")


def step_rules(network: Hopfield, temperatures: Iterable[Temperature]) -> Iterator[Block]:
    """Yield what a step is, and what an update does at these temperatures."""
    yield General([Paragraph(network.rule("update"))])
    yield from firing_rules(network, temperatures)


def answer_table(row: Mapping[State, Probability]) -> Block:
    if len(row) > MOST_ROWS or any(len(state) > LONGEST_STATE for state in row):
        return Paragraph(_OTHERS)
    cells = [[state, answer(probability(chance))] for state, chance in row.items()]
    return Table([say("state"), math("P")], cells)


def side_by_side_steps(
    network: Hopfield, state: State, to: State | None, rows: Mapping[Fraction, Any]
) -> Iterator[Block]:
    """Explain one random update at several temperatures, with one table and one example."""
    steps = [StepWorking(network, state, to, temperature) for temperature in rows]
    example = next((step for step in steps if step.temperature), steps[0])
    row = rows[example.temperature]
    yield from example.blocks({to: row} if to else row, steps)


class StepWorking:
    """Explains the step from `state` to the one state `to` or, if that is None, to each."""

    def __init__(
        self, network: Hopfield, state: State, to: State | None, temperature: Temperature
    ) -> None:
        self.network, self.state, self.to, self.temperature = network, state, to, temperature
        self.dynamics = Dynamics.of(network)

    def blocks(
        self, row: Mapping[State, Probability], beside: Sequence["StepWorking"] = ()
    ) -> Iterator[Block]:
        network, blocks = self.network, self.dynamics.blocks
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

    def _equation(self, row: Mapping[State, Probability], target: State, *sides: object) -> Text:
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

    def _one_unit(
        self, row: Mapping[State, Probability], beside: Sequence["StepWorking"] = ()
    ) -> Iterator[Block]:
        """`beside` are the steps at each temperature, this one included, that share the table."""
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
        if self.state[unit] == "?":
            return math("q_{i}", i=self.network.unit_number(unit))
        return math(
            "p_{i}" if target.is_on(unit) else "1 - p_{i}", i=self.network.unit_number(unit)
        )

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

    def _flip_table(self, steps: Sequence["StepWorking"]) -> Table:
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
        return say(
            "From {state}, {temperature}",
            state=self.state,
            temperature=temperature_heading(self.temperature),
        )

    def _one_path(self, row: Mapping[State, Probability]) -> Iterator[Block]:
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

    def _every_branch(self, row: Mapping[State, Probability]) -> Iterator[Block]:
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
            rows += (
                [
                    turn,
                    network.unit_label(unit),
                    source,
                    carried(masses[source]),
                    network.field_at(source, unit),
                    self._on(source, unit),
                ]
                for source in moves
            )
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
