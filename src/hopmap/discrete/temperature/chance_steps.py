"""The working of the probability of a state after one step, or after several."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from hopmap.asks.distributions import Distribution
from hopmap.discrete.dynamics.fields import (
    explain_firing,
    explain_firing_rules,
    explain_formula,
    firing,
)
from hopmap.discrete.dynamics.updates import merged, step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.schedules import Schedule, stage_ends
from hopmap.discrete.unit_rule import ZERO, Chances, Temperature, unit_outcomes
from hopmap.exact.states import State
from hopmap.text.document import Table
from hopmap.text.style import counted, listed, subscript
from hopmap.text.working import LONGEST_STATE, MOST_ITEMS, Working, first_few, named

_MOST_UNITS_TABULATED, _MOST_STATES_IN_MATRIX, _MOST_MATRICES = 5, 8, 3
_FIRST_STEPS_SHOWN, _MOST_BRANCHES = 5, 32
_UPDATES = {
    "random": "A step updates one of the {n} units, each chosen with probability 1/{n}.",
    "sequential": "A step updates the units in turn, each with the field that the earlier ones "
    "leave, so their chances multiply.",
    "synchronous": "A step updates all units at once and independently, so their chances multiply.",
}

Row = Distribution[State]


def explain_rules(network: Hopfield, temperatures: Iterable[Temperature], working: Working) -> None:
    """Add what a step is, and what an update does at these temperatures."""
    working.say(_UPDATES[network.conventions.update].format(n=network.size))
    explain_firing_rules(network, temperatures, working)


def explain_step(
    network: Hopfield,
    state: State,
    to: State | None,
    temperature: Temperature,
    row: Row,
    working: Working,
) -> None:
    """Add how the units' chances give `row`, or its entry for `to`."""
    explain_formula(network.field_formula, state, working)
    explain_rules(network, [temperature], working)
    step = _Step(network, state, temperature, working)
    update, order = network.conventions.update, network.order
    targets = [to] if to else list(row)
    if update == "sequential" and (len(targets) > 1 or len(set(order)) < len(order)):
        numbers = step.tabulate_pass()
    else:
        numbers = step.in_turn(targets[0]) if update == "sequential" else step.at_once(to)
    for target in working.each(targets):
        name = f"P({named(state)} → {named(target, 's′')})"
        working.equation(name, numbers(target), working.probability(row.get(target, ZERO)))


class _Step:
    """Writes out the units' chances. Each way returns what gives a target's chance in numbers."""

    def __init__(
        self, network: Hopfield, state: State, temperature: Temperature, working: Working
    ) -> None:
        self.network, self.state = network, state
        self.temperature, self.working = temperature, working

    def at_once(self, to: State | None) -> Callable[[State], str]:
        """Under random and synchronous update, every field is that of the first state."""
        state, size = self.state, self.network.size
        is_random = self.network.conventions.update == "random"

        def units_for(target: State | None) -> list[int]:
            changed = [unit for unit in range(size) if target and target[unit] != state[unit]]
            return changed if is_random and changed else list(range(size))

        def numbers(target: State) -> str:
            if len(units := units_for(target)) > MOST_ITEMS:
                return ""
            terms = [self._term(state, unit, target) for unit in units]
            if not is_random:
                return " · ".join(terms)
            return f"1/{size} · " + (f"({' + '.join(terms)})" if terms[1:] else terms[0])

        if is_random and to and to != state and (count := len(units_for(to))) > 1:
            self.working.say(f"The states differ in {count:,} units, so one update cannot do it.")
            return lambda _: ""
        for unit in self.working.each(units_for(to)):
            self._explain_unit(state, unit)
        return numbers

    def in_turn(self, to: State) -> Callable[[State], str]:
        """Follow the one way in which a pass that repeats no unit can lead to `to`."""
        order, state, terms = self.network.order, self.state, []
        if idle := [i for i in range(len(to)) if to[i] != state[i] and i not in order]:
            label = self.network.unit_label(idle[0])
            self.working.say(f"Unit {label} would have to change, but is never updated.")
            return lambda _: ""
        for unit in self.working.each(order):
            self._explain_unit(state, unit)
            terms.append(self._term(state, unit, to))
            state = State(state[:unit] + to[unit] + state[unit + 1 :])
        return lambda _: " · ".join(terms) * (len(terms) == len(order))

    def tabulate_pass(self) -> Callable[[State], str]:
        """Add a row for each state that each turn of a pass can find."""
        network, working = self.network, self.working
        rows: list[list[str]] = []
        before: Chances = {}
        after: Chances = {self.state: Fraction(1)}
        for turn, unit in enumerate(network.order, 1):
            if len(rows) + len(after) > _MOST_BRANCHES or network.size > LONGEST_STATE:
                working.say("Every branch of the pass was followed.")
                return lambda _: ""
            before = {source: after[source] for source in sorted(after)}
            for source, mass in before.items():
                field, on = (
                    network.field(source, unit),
                    firing(network, source, unit, self.temperature),
                )
                cells = [working.cell(mass), working.style.number(field), working.cell(on)]
                rows.append([str(turn), network.unit_label(unit), source, *cells])
            after = merged(
                (target, mass * chance)
                for source, mass in before.items()
                for target, chance in self._outcomes(source, unit).items()
            )
        working.add(Table(["update", "unit", "from", "P(from)", "h", "P(on)"], rows, keys=3))
        return lambda target: " + ".join(
            f"{working.term(mass)}·{self._term(source, unit, target)}"
            for source, mass in before.items()
            if target in self._outcomes(source, unit)
        )

    def _outcomes(self, state: State, unit: int) -> Chances:
        field = self.network.field(state, unit)
        return unit_outcomes(self.network, state, unit, field, self.temperature)

    def _explain_unit(self, state: State, unit: int) -> None:
        chance = self.working.carried(firing(self.network, state, unit, self.temperature))
        explain_firing(self.network, state, unit, self.temperature, chance, self.working)

    def _term(self, state: State, unit: int, target: State) -> str:
        """Return the chance that an update gives `unit` its value in `target`."""
        marks = {outcome[unit] for outcome in self._outcomes(state, unit)}
        if "?" in (*marks, target[unit]):
            return str(int(target[unit] in marks))
        chance = firing(self.network, state, unit, self.temperature)
        on = (self.working.carried if isinstance(chance, Fraction) else self.working.term)(chance)
        return on if target.is_on(unit) else f"(1 - {on})"


def explain_course(
    network: Hopfield,
    schedule: Schedule,
    rows_after: Callable[[list[int]], Iterable[Row]],
    to: State | None,
    last: Row,
    working: Working,
) -> None:
    """Add how the distribution moves through a schedule, to `last` or to its entry for `to`.

    `rows_after` gives the distribution after each of some ascending numbers of steps.
    """
    steps, total = stage_ends(schedule)[-1], ""
    temperatures = [stage.temperature for stage in schedule if stage.steps]
    explain_rules(network, temperatures, working)
    working.say("After k steps, Pₖ(s) = Σ Pₖ₋₁(r)·P(r → s), summed over the states r.")
    is_numeric = all(isinstance(temperature, Fraction) for temperature in temperatures)
    if steps and is_numeric and network.size <= _MOST_UNITS_TABULATED:
        counts = sorted({*range(min(steps, _FIRST_STEPS_SHOWN)), steps - 1, steps})
        rows = dict(zip(counts, rows_after(counts), strict=True))
        _tabulate_course(network, temperatures, rows, working)
        moves = {s: step_distribution(network, s, temperatures[-1]) for s in rows[steps - 1]}
        terms = [
            f"{working.term(rows[steps - 1][source])}·{working.term(row[to])}"
            for source, row in moves.items()
            if to and to in row
        ]
        total = " + ".join(terms) * (len(terms) <= MOST_ITEMS)
    elif steps:
        working.say(f"That is done for {counted(steps, 'step')}.")
    if to:
        name = f"P{subscript(steps)}({named(to)})"
        working.equation(name, total, working.probability(last.get(to, ZERO)))


def _tabulate_course(
    network: Hopfield, temperatures: list[Fraction], rows: Mapping[int, Row], working: Working
) -> None:
    *earlier, final = rows.values()
    sources = sorted({state for row in earlier for state in row})
    states, distinct = sorted({*sources, *final}), [*dict.fromkeys(temperatures)]
    if len(states) <= _MOST_STATES_IN_MATRIX:
        shown = distinct if len(distinct) <= _MOST_MATRICES else temperatures[-1:]
        explain_matrices(network, sources, shown, working)
    cells = [[state, *(working.cell(row[state]) for row in rows.values())] for state in states]
    working.add(Table(["state", *(f"k = {count}" for count in rows)], cells, "After k steps"))


def explain_matrices(
    network: Hopfield, sources: list[State], temperatures: list[Fraction], working: Working
) -> None:
    """Add the fields of `sources`, and at each temperature their chances one step later."""
    style = working.style
    fields = (f"({first_few(network.fields(state), style)}) in {state}" for state in sources)
    working.say(f"The fields {network.field_formula} are {listed(fields)}.")
    for temperature in temperatures:
        rows = {source: step_distribution(network, source, temperature) for source in sources}
        targets = sorted({to for row in rows.values() for to in row})
        cells = [[s, *(working.cell(row[to]) for to in targets)] for s, row in rows.items()]
        title = f"One step at T = {style.temperature(temperature)}"
        working.add(Table(["from", *(f"to {to}" for to in targets)], cells, title))
