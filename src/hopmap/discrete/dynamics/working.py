"""The worked solutions of the asks about one state and the steps from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

from hopmap.discrete.dynamics.kinds import Arrow
from hopmap.discrete.dynamics.telling import (
    MOST_RUNS,
    MOST_STATES,
    MOST_TERMS,
    energy_definition,
    field_definition,
    field_equation,
    field_numbers,
    firing_numbers,
    firing_rules,
    first_numbers,
    first_rows,
    most_rows,
    run_title,
    state_or_change,
    state_or_letter,
    unit_list,
    unit_rule,
)
from hopmap.discrete.dynamics.updates import Dynamics, Run, Units
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import Probability, Temperature, changing_units
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import added, answer, chain, linear, math, probability, product, strong
from hopmap.text.message import joined, say, say_as, say_count, together
from hopmap.text.values import LONGEST_STATE, Text

_MOST_UNITS_WORKED = 5


def field(
    network: Hopfield, value: object, state: State, unit: int | None = None
) -> Iterator[Block]:
    yield from field_definition(network, state)
    if unit is not None or network.size <= _MOST_UNITS_WORKED:
        units = range(network.size) if unit is None else [unit]
        yield Equations([field_equation(network, state, i, is_answer=True) for i in units])
    else:
        fields = math("({fields})", fields=first_numbers(network.fields(state)))
        whole = answer(fields) if network.size <= MOST_TERMS else fields
        yield Equations([field_equation(network, state, 0), chain(math("h"), whole)])


def energy(
    network: Hopfield, value: Fraction, state: State, unit: int | None = None
) -> Iterator[Block]:
    if unit is None:
        yield energy_definition(network)
        yield Equations([*_energy_steps(network, state, is_answer=True)])
        return
    yield from field_definition(network, state)
    sign, own, i = -network.energy_sign, int(state.values[unit]), unit + 1
    name = math("{symbol}_{i}", symbol=network.energy_symbol, i=i)
    formula = linear([(sign, math("s_{i}·h_{i}", i=i))])
    template = "{s}·{h}" if sign > 0 else "-{s}·{h}"
    numbers = math(template, s=own, h=network.field_at(state, unit))
    steps = chain(name, formula, numbers, answer(value))
    yield Equations([field_equation(network, state, unit), steps])


def _energy_at(network: Hopfield, state: State) -> Text:
    return math("{symbol}({state})", symbol=network.energy_symbol, state=state_or_letter(state))


def _energy_steps(network: Hopfield, state: State, is_answer: bool = False) -> Iterator[Text]:
    """Yield each sum of the energy's definition with its numbers, and then the energy."""
    values, sign = state.values.tolist(), network.energy_sign
    bonds, _ = network.energy_terms(state)
    yield chain(math("Σ_(i,j) w_(ij)s_i s_j"), _bond_numbers(network, values), bonds)
    is_halved = network.conventions.energy_form != "no-half"
    template = "-½·{x}" if is_halved else "-{x}"
    numbers = math(template if sign > 0 else "½·{x}", x=bonds)
    for term in network.terms:
        pairs = list(zip(term.values, values, strict=True))
        total = sum((x * s for x, s in pairs), Fraction(0))
        products = added(product(*pair) for pair in pairs) if len(pairs) <= MOST_TERMS else None
        yield chain(math("Σ_i {x}_i s_i", x=term.letter), products, total)
        numbers = math("{a} - {b}" if sign * term.sign > 0 else "{a} + {b}", a=numbers, b=total)
    if network.constant:
        numbers = math("{a} + {b}", a=numbers, b=sign * network.constant)
    result = network.reported_energy(state)
    yield chain(_energy_at(network, state), numbers, answer(result) if is_answer else result)


def _bond_numbers(network: Hopfield, values: Sequence[int]) -> Text | None:
    """Return the terms of sᵀWs that are not 0, if they are few. A symmetric pair stands once."""
    if network.size > MOST_TERMS:
        return None
    is_paired = network.is_classical
    terms = [
        product(weight, values[i], values[j])
        for i, row in enumerate(network.weights)
        for j, weight in enumerate(row)
        if weight and values[i] and values[j] and (i < j or not is_paired)
    ]
    if not 0 < len(terms) <= MOST_TERMS // 2:
        return None
    return product(2, added(terms)) if is_paired else added(terms)


def energy_change(network: Hopfield, change: Fraction, state: State, unit: int) -> Iterator[Block]:
    flipped = network.units.flipped(state, unit)
    name = math("Δ{symbol}", symbol=network.energy_symbol)
    if network.is_classical and network.conventions.energy_form == "standard":
        yield from field_definition(network)
        yield General([Equations([math("ΔE = -Δs_i·h_i")])])
        move = int(flipped.values[unit] - state.values[unit])
        numbers = math("-{move}·{field}", move=move, field=network.field_at(state, unit))
        steps = [field_equation(network, state, unit)]
    else:
        yield energy_definition(network)
        after, before = map(network.reported_energy, (flipped, state))
        numbers = math("{after} - {before}", after=after, before=before)
        steps = [*_energy_steps(network, state), *_energy_steps(network, flipped)]
    yield Equations([*steps, chain(name, numbers, answer(change))])


def stable(network: Hopfield, value: bool, state: State) -> Iterator[Block]:
    moving = changing_units(network, state)
    yield Paragraph(stability(unit_list(network, moving) if moving else None))
    yield from field_definition(network, state)
    yield unit_rule(network)
    if network.size <= MOST_TERMS:
        yield field_table(network, [state])
    elif moving:
        yield Equations([field_equation(network, state, moving[0])])


def stability(changing: Text | None) -> Text:
    """Return the verdict on a state, given the units that can change in it, if any."""
    if not changing:
        return together(answer(say("Stable.")), say("No update changes a unit."))
    return together(answer(say("Not stable.")), say("Units that can change: {x}.", x=changing))


def field_table(network: Hopfield, states: Iterable[State]) -> Table:
    """Return the fields of each state, and the units that can change."""
    moving = {state: changing_units(network, state) for state in states}
    verdicts = {
        x: unit_list(network, units) if units else say("none: stable")
        for x, units in moving.items()
    }
    return _fields_beside(network, say("units that can change"), verdicts)


def _fields_beside(network: Hopfield, heading: Text, cells: Mapping[State, object]) -> Table:
    """Return each state's fields and its cell. A field that can change its unit stands out."""
    rows = []
    for state, cell in cells.items():
        moving, fields = changing_units(network, state), network.fields(state)
        rows.append(
            [state, *(strong(fields[i]) if i in moving else fields[i] for i in network.free), cell]
        )
    return Table([say("state"), *map(network.field_symbol, network.free), heading], rows)


def arrows(network: Hopfield, moves: Sequence[Arrow]) -> Iterator[Block]:
    yield from field_definition(network)
    yield unit_rule(network)
    yield General([Paragraph(network.rule("update"))])
    if network.state_count > MOST_STATES or network.size > MOST_TERMS:
        yield Paragraph(say_count("There is {n} move.", "There are {n} moves.", len(moves)))
        return
    targets = {state: [to for at, to in moves if at == state] for state in network.every_state()}
    ends = {state: answer(joined(to) if to else say("stays")) for state, to in targets.items()}
    yield _fields_beside(network, say("moves to"), ends)


def step(network: Hopfield, value: Any, state: State, unit: int | None = None) -> Iterator[Block]:
    turns = Dynamics.of(network).turns() if unit is None else [(unit,)]
    if isinstance(value, Mapping) and len(value) > MOST_RUNS:
        yield from field_definition(network, state)
        yield unit_rule(network)
        yield Equations([chain(math("h"), math("({x})", x=first_numbers(network.fields(state))))])
        yield Paragraph(chance_decides(len(value)))
    else:
        yield from runs(network, state, turns, marked=[len(turns)])


def chance_decides(count: int) -> Text:
    return say_count(
        "Chance decides among {n} outcome.", "Chance decides among {n} outcomes.", count
    )


def trajectory(
    network: Hopfield, value: object, state: State, steps: int | None = None
) -> Iterator[Block]:
    turns = Dynamics.of(network).turns(steps)
    yield from runs(network, state, turns, marked=range(1, len(turns) + 1))


def run_energies(
    network: Hopfield, energies: Sequence[Fraction], state: State, steps: int | None = None
) -> Iterator[Block]:
    yield from runs(network, state, Dynamics.of(network).turns(steps))
    yield energy_definition(network)
    if 0 < len(energies) <= most_rows(network):
        yield Equations([chain(network.energy_symbol, answer(energies))])


def runs(
    network: Hopfield, start: State, turns: Sequence[Units], marked: Sequence[int] = ()
) -> Iterator[Block]:
    """Yield a table for each run of these updates. The states `marked` by number are the answer."""
    yield from field_definition(network, start)
    yield unit_rule(network)
    shown = turns[: most_rows(network)]
    dynamics = Dynamics(network, tuple(shown))
    found = dynamics.runs(start, shown)
    if len(shown) < len(turns) or len(found) > MOST_RUNS or network.size > LONGEST_STATE:
        marked = ()  # The tables hold only a part of the answer.
    for run, chance in islice(found.items(), MOST_RUNS):
        rows = [*_run_rows(dynamics, start, run, marked)]
        columns = [say("update"), say("unit"), say("field"), say("state"), network.energy_name]
        yield Table(columns, rows, run_title(chance), first_rows(len(shown), len(turns)))
    if len(found) > MOST_RUNS:
        yield Paragraph(chance_decides(len(found)))


def _run_rows(
    dynamics: Dynamics, start: State, run: Run, marked: Sequence[int]
) -> Iterator[list[object]]:
    network = dynamics.network

    def energy_of(state: State) -> object:
        return network.reported_energy(state) if state.is_complete else ""

    yield [0, "", "", start if len(start) <= LONGEST_STATE else "", energy_of(start)]
    updates = zip(dynamics.blocks, [start, *run], run, strict=False)
    for number, (block, before, after) in enumerate(updates, 1):
        units = network.unit_label(block[0]) if len(block) == 1 else say_as("units", "all")
        fields = first_numbers(dynamics.fields(before, block))
        if len(block) == 1 and network.size <= _MOST_UNITS_WORKED:
            fields = chain(field_numbers(network, before, block[0]), fields)
        state = state_or_change(before, after)
        yield [
            number,
            units,
            fields,
            answer(state) if number in marked else state,
            energy_of(after),
        ]


def firing(
    network: Hopfield, chance: Probability, state: State, unit: int, temperature: Temperature
) -> Iterator[Block]:
    yield from field_definition(network, state)
    yield from firing_rules(network, [temperature])
    unit_field, numbers = network.field_at(state, unit), None
    if temperature != 0:
        numbers = firing_numbers(network, unit_field, state.is_on(unit), temperature)
    steps = chain(
        math("P(s_{i} = 1)", i=network.unit_number(unit)), numbers, answer(probability(chance))
    )
    yield Equations([field_equation(network, state, unit), steps])
