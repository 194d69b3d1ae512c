"""The pieces of every discrete working, and the workings about one state and its steps."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice

from hopmap.discrete.dynamics.updates import (
    Dynamics,
    Probability,
    Run,
    Temperature,
    Units,
    changing_units,
)
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State, distance
from hopmap.networks.conventions import COLD_SIGN_RULE, SIGN_RULE
from hopmap.networks.network import Network
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import (
    added,
    answer,
    between,
    chain,
    decimal,
    fraction,
    linear,
    math,
    probability,
    product,
    strong,
)
from hopmap.text.message import MOST_LISTED, joined, listed, say, say_as, say_count, together
from hopmap.text.values import LONGEST_STATE, Text

MOST_TERMS = 12
"""The most terms of a sum that a working writes out."""
MOST_RUNS = 8
MOST_STATES = 32
"""The most states that a working tabulates."""
_MOST_UNITS_WORKED = 5

STABLE_MEANS = say("A state is stable if no update at $T = 0$ can change it.")
NONE_CHANGES = say("none: stable")
GAP_COUNTS_ZERO = say("A missing unit, shown as ?, counts as 0.")


def field_definition(network: Hopfield, state: State | None = None) -> Iterator[Block]:
    """Yield the formula of a field and, if `state` has gaps, what they count as."""
    yield General([Equations([network.field_formula])])
    if state and not state.is_complete:
        yield General([Paragraph(GAP_COUNTS_ZERO)])


def _field_numbers(network: Hopfield, state: State, index: int) -> Text:
    """Return a field's formula with the numbers put in: ``(-0.5)·1 + 0.4·1 - (-0.1)``."""
    if network.size > MOST_TERMS:
        total = added([network.weights.row_times(index, state.values)])
    else:
        pairs = enumerate(zip(network.weights[index], state.values.tolist(), strict=True))
        total = added(product(w, s) for source, (w, s) in pairs if source != index or w)
    for term in network.terms:
        total = _signed_sum(total, term.sign, term.values[index])
    return total


def _signed_sum(total: Text, sign: int, number: object) -> Text:
    return math("{a} + {b}" if sign > 0 else "{a} - {b}", a=total, b=number)


def field_equation(network: Hopfield, state: State, index: int, is_answer: bool = False) -> Text:
    """Return ``h₁ = (-0.5)·1 + 0.4·1 - (-0.1) = 0``."""
    field = network.field_at(state, index)
    numbers = _field_numbers(network, state, index)
    return chain(network.field_symbol(index), numbers, answer(field) if is_answer else field)


def energy_definition(network: Hopfield, form: str | None = None) -> Block:
    return General([Equations([network.energy_formula(form)])])


def unit_rule(network: Network) -> Block:
    """Return what an update does at T = 0, ties included."""
    return General([Paragraph(together(SIGN_RULE, network.rule("tie")))])


def firing_rules(network: Hopfield, temperatures: Iterable[Temperature]) -> Iterator[Block]:
    """Yield what an update does to a unit at these temperatures."""
    for is_cold in dict.fromkeys(temperature == 0 for temperature in temperatures):
        rule = together(COLD_SIGN_RULE, network.rule("tie")) if is_cold else network.rule("firing")
        yield General([Paragraph(rule)])


def firing_numbers(
    network: Hopfield, field: Fraction, is_on: bool, temperature: Temperature
) -> Text:
    """Return the chance that a unit is on after its update at T > 0, with the numbers put in."""
    gap = field if network.gap_factor == 1 else product(network.gap_factor, field)
    if network.conventions.firing != "metropolis":
        template = "1/(1 + e^(-{gap}/{t}))"
    else:
        template = "1 - min(1, e^(-{gap}/{t}))" if is_on else "min(1, e^({gap}/{t}))"
    return math(template, gap=gap, t=decimal(temperature))


def temperature_heading(temperature: Temperature) -> Text:
    if isinstance(temperature, Fraction):
        return math("T = {t}", t=decimal(temperature))
    return say("any $T > 0$")


def state_or_letter(state: State) -> object:
    """Return a state or, if it is too long to read, the letter that stands for one."""
    return state if len(state) <= LONGEST_STATE else math("s")


def state_or_change(before: State, after: State) -> object:
    """Return the state after an update or, if it is too long to read, how many units changed."""
    if len(after) <= LONGEST_STATE:
        return after
    return say_count("{n} unit changed", "{n} units changed", distance(before, after))


def first_numbers(values: Iterable[object]) -> Text:
    """Return ``1, -2, 0.5``, cut short if there are many."""
    first = list(islice(values, MOST_TERMS + 1))
    return between(",", first if len(first) <= MOST_TERMS else [*first[:-1], "…"])


def unit_list(network: Hopfield, indices: Sequence[int]) -> Text | None:
    """Return ``1, 2 and 5``, or the first few of many; None for none."""
    return listed(map(network.unit_label, indices), MOST_LISTED) if indices else None


def marked_list(items: Sequence[object], are_shown: bool) -> object:
    """Return a set of states as the answer or, if it is too long to be shown, only its size."""
    if not items:
        return answer(say_as("empty set", "none"))
    return answer(listed(items)) if are_shown else len(items)


def first_rows(shown: int, count: int) -> Text | str:
    """Return the caption of a table that may be cut short."""
    return "" if shown == count else say("Rows shown: {shown} of {all}.", shown=shown, all=count)


def most_rows(network: Hopfield) -> int:
    """Return how many updates of a run a working tabulates."""
    return 200 if network.size <= LONGEST_STATE else MOST_TERMS


def vector(values: Iterable[object]) -> Text:
    """Return ``(1, -2, 0.5)``, cut short if there are many."""
    return math("({values})", values=first_numbers(values))


def field(
    network: Hopfield, value: object, state: State, unit: int | None = None
) -> Iterator[Block]:
    yield from field_definition(network, state)
    if unit is not None or network.size <= _MOST_UNITS_WORKED:
        units = range(network.size) if unit is None else [unit]
        yield Equations([field_equation(network, state, i, is_answer=True) for i in units])
    else:
        fields = vector(network.fields(state))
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


def _energy_steps(network: Hopfield, state: State, is_answer: bool = False) -> Iterator[Text]:
    """Yield each sum of the energy's definition with its numbers, and then the energy."""
    values, sign = state.values.tolist(), network.energy_sign
    bonds = network.weights.quadratic(state.values)
    yield chain(math("Σ_(i,j) w_(ij)s_i s_j"), _bond_numbers(network, values), bonds)
    template = {"standard": "-½·{x}", "no-half": "-{x}", "goodness": "½·{x}"}
    numbers = math(template[network.conventions.energy_form], x=bonds)
    for term in network.terms:
        pairs = list(zip(term.values, values, strict=True))
        total = sum((x * s for x, s in pairs), Fraction(0))
        products = added(product(*pair) for pair in pairs) if len(pairs) <= MOST_TERMS else None
        yield chain(math("Σ_i {x}_i s_i", x=term.letter), products, total)
        numbers = _signed_sum(numbers, -sign * term.sign, total)
    if network.constant:
        numbers = _signed_sum(numbers, 1, sign * network.constant)
    result = network.reported_energy(state)
    name = math("{symbol}({state})", symbol=network.energy_symbol, state=state_or_letter(state))
    yield chain(name, numbers, answer(result) if is_answer else result)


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
    yield Paragraph(stability(unit_list(network, moving)))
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
    verdicts = {x: unit_list(network, changing_units(network, x)) or NONE_CHANGES for x in states}
    return _fields_beside(network, say("units that can change"), verdicts)


def _fields_beside(network: Hopfield, heading: Text, cells: Mapping[State, object]) -> Table:
    """Return each state's fields and its cell. A field that can change its unit stands out."""
    rows = []
    caption: Text | str = ""
    for state, cell in cells.items():
        moving, fields = changing_units(network, state), network.fields(state)
        if moving:
            caption = strong(say("A field in bold can change its unit."))
        shown = (strong(fields[i]) if i in moving else fields[i] for i in network.free)
        rows.append([state, *shown, cell])
    columns = [say("state"), *map(network.field_symbol, network.free), heading]
    return Table(columns, rows, caption=caption)


def arrows(network: Hopfield, moves: Sequence[tuple[State, State]]) -> Iterator[Block]:
    yield from field_definition(network)
    yield unit_rule(network)
    yield General([Paragraph(network.rule("update"))])
    if network.state_count > MOST_STATES or network.size > MOST_TERMS:
        yield Paragraph(say_count("There is {n} move.", "There are {n} moves.", len(moves)))
        return
    targets = {state: [to for at, to in moves if at == state] for state in network.every_state()}
    ends = {state: answer(joined(to) if to else say("stays")) for state, to in targets.items()}
    yield _fields_beside(network, say("moves to"), ends)


def step(
    network: Hopfield, value: object, state: State, unit: int | None = None
) -> Iterator[Block]:
    turns = Dynamics.of(network).turns() if unit is None else [(unit,)]
    if isinstance(value, Mapping) and len(value) > MOST_RUNS:
        yield from field_definition(network, state)
        yield unit_rule(network)
        yield Equations([chain(math("h"), vector(network.fields(state)))])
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
    columns = [say("update"), say("unit"), say("field"), say("state"), network.energy_name]
    caption = first_rows(len(shown), len(turns))

    def table(run: Run, title: Text | str) -> Table:
        return Table(columns, [*_run_rows(dynamics, start, run, marked)], title, caption)

    yield from run_tables(found, table)


def run_tables(
    found: Mapping[Run, Fraction], table: Callable[[Run, Text | str], Table]
) -> Iterator[Block]:
    """Yield the `table` of each of the first runs, with its probability as the title."""
    for run, chance in islice(found.items(), MOST_RUNS):
        title = say("With probability {chance}", chance=fraction(chance))
        yield table(run, "" if chance == 1 else title)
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
            fields = chain(_field_numbers(network, before, block[0]), fields)
        state = state_or_change(before, after)
        state = answer(state) if number in marked else state
        yield [number, units, fields, state, energy_of(after)]


def firing(
    network: Hopfield, chance: Probability, state: State, unit: int, temperature: Temperature
) -> Iterator[Block]:
    yield from field_definition(network, state)
    yield from firing_rules(network, [temperature])
    unit_field, numbers = network.field_at(state, unit), None
    if temperature != 0:
        numbers = firing_numbers(network, unit_field, state.is_on(unit), temperature)
    name = math("P(s_{i} = 1)", i=network.unit_number(unit))
    steps = chain(name, numbers, answer(probability(chance)))
    yield Equations([field_equation(network, state, unit), steps])
