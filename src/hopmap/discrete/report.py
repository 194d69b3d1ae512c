"""The report of `analyze` on a Hopfield net."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import cast

import numpy as np

from hopmap.asks.catalogue import find_ask
from hopmap.asks.clamps import held_as_inputs, in_full, with_states
from hopmap.asks.report import Request, sections
from hopmap.discrete.design.report import unknowns_section
from hopmap.discrete.dynamics.report import basins_section, theorem_finding
from hopmap.discrete.dynamics.updates import (
    ZERO,
    Dynamics,
    Probability,
    Temperature,
)
from hopmap.discrete.dynamics.working import NONE_CHANGES, temperature_heading
from hopmap.discrete.minima.report import minima_section
from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.report import objective_section
from hopmap.discrete.temperature.report import equilibrium_section
from hopmap.discrete.temperature.steps import transition_table
from hopmap.discrete.temperature.working import stage_by_stage
from hopmap.errors import located
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip
from hopmap.limits import CERTAIN_ENDINGS, MOST_OPERATIONS, PYTHON_STEP, afford, allowing
from hopmap.networks.build import vary
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formula import between, fraction, in_style, math, probability
from hopmap.text.message import listed, say, say_as, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text, as_text

_LARGEST_IN_FULL = 6
_QUICK = 300_000_000
"""The operations that each job may take in the report on a network too large to enumerate."""

_MOST_TRANSITIONS_SHOWN = 512
_MOST_TIES_NAMED = 4
_MOST_UNITS_COMPARED = 16
_TABLE_CELL = 12 * PYTHON_STEP
_HELD_BY_TIE = say("none: stable, by the tie rule")


def report(network: Hopfield, request: Request) -> list[Block]:
    style = request.style
    warm = [temperature for temperature in request.temperatures if temperature != 0]
    keys = ("tie", "update", "firing", "energy_form") if warm else ("tie", "update", "energy_form")
    blocks = [*network.blocks(style), Paragraph(network.stated(*keys))]
    if network.symbols:
        network.refuse_clamp("the report on unknowns")
        return [*blocks, *objective_section(network), *unknowns_section(network, style)]
    part = network.free_part()
    if network.held:
        blocks.append(held_as_inputs(part))
    blocks += in_full(network, _findings(part, request, warm))
    return [*blocks, *sections({say("Annealing"): lambda: _annealings(network, request)})]


def _findings(network: Hopfield, request: Request, warm: Sequence[Temperature]) -> list[Block]:
    style = request.style
    parts: dict[Text, Callable[[], Iterable[Block]]] = {
        say("Stable states"): lambda: [*minima_section(network), *_rounding(network)],
        say("Energy"): lambda: [
            *(objective_section(network) if network.whole is network else ()),
            Paragraph(theorem_finding(network)),
        ],
        say("Where runs end at $T = 0$"): lambda: basins_section(network),
        say("States"): lambda: _states(network, style),
        say("Transitions"): lambda: _transitions(network, request.temperatures),
    }
    with allowing(_QUICK if network.size > CERTAIN_ENDINGS.most else MOST_OPERATIONS):
        blocks = sections(parts)
    if warm:
        blocks += sections({say("Equilibrium"): lambda: equilibrium_section(network, warm)})
    return blocks


def _annealings(network: Hopfield, request: Request) -> Iterator[Block]:
    """Yield the stages of each question that cannot do without a schedule."""
    for question in request.questions:
        ask = find_ask(question.ask, network)
        if not any(each.name == "schedule" and ask.is_required(each) for each in ask.arguments):
            continue
        with located(f"question {question.id}"):
            varied = vary(network, question.conventions)
            given = ask.read_arguments(question.arguments, varied)
            states = (with_states(varied.narrowed, given.get(key)) for key in ("state", "to"))
            yield from in_full(
                varied, stage_by_stage(varied.free_part(), given["schedule"], *states)
            )
        if question.conventions:
            yield Paragraph(varied.stated(*ask.conventions))


def tables(network: Hopfield, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    """Yield the name of each whole table that ``analyze -o`` writes, and a way to make it."""

    def whole(table: Table) -> Table:
        return cast(Table, in_full(network, [table])[0])

    if not network.symbols:
        part = network.free_part()
        yield "states", lambda: whole(state_table(part, request.style))
        yield "transitions", lambda: whole(_transitions_table(part, request.temperatures))


def _rounding(network: Hopfield) -> Iterator[Block]:
    """Name a state that moves otherwise under the fractions that the decimals look like."""
    if not isinstance(network.unrounded, Hopfield):
        return
    size, net = network.size, network.integers
    if size <= _MOST_UNITS_COMPARED:
        values = network.every_row()
    else:
        values = np.array([x.values for x in network.patterns], np.int64).reshape(-1, size)
    meant = replace(network.unrounded.integers, tie=net.tie)
    differing = values[(net.unstable(values) != meant.unstable(values)).any(axis=1)]
    if len(differing):
        yield Paragraph(
            say(
                "The decimals look like rounded fractions, and the rounding matters: with the "
                "fractions, other units could change in {state}. Write the fractions if you mean "
                "them.",
                state=network.units.state(differing[0] > 0),
            )
        )


def state_table(network: Hopfield, style: Style) -> Table:
    """Return each state's fields and energy, and the units that an update at T = 0 can change."""
    net = network.integers
    remedy = "Ask for 'field' or 'energy' of the states you need."
    afford("The table of all states", 2**net.size * net.size * _TABLE_CELL, remedy)
    values = network.every_row()
    fields = net.fields(values)
    moving = can_flip(fields, values > 0, net.tie)

    def cell(value: object) -> object:
        """A table that only a file can hold has millions of cells, which stay plain text."""
        return value if net.size <= _LARGEST_IN_FULL else as_text(value, style)

    @cache
    def number(scaled: int) -> object:
        return cell(Fraction(scaled, network.denominator))

    def flips(units: list[bool], row: list[int]) -> object:
        if any(units):
            return ", ".join(network.unit_label(i) for i, moves in enumerate(units) if moves)
        return _HELD_BY_TIE if 0 in row else NONE_CHANGES

    energies = map(cache(cell), network.reported_energies(values))
    columns = (network.every_state(), fields.tolist(), energies, moving.tolist())
    rows = [
        [state, *map(number, row), energy, flips(units, row)]
        for state, row, energy, units in zip(*columns, strict=True)
    ]
    names = [math("h({name})", name=name) for name in network.names]
    heads = names or map(network.field_symbol, range(net.size))
    last = say("units that can flip at $T = 0$")
    return Table([say("state"), *heads, network.energy_name, last], rows)


def _states(network: Hopfield, style: Style) -> list[Block]:
    if network.size <= _LARGEST_IN_FULL:
        return [state_table(network, style)]
    if 2**network.size * network.size * _TABLE_CELL > MOST_OPERATIONS:
        return [Paragraph(say("There are $2^{n}$ states, too many for a table.", n=network.size))]
    return [Paragraph(_only_in_a_file(2**network.size))]


def _only_in_a_file(rows: int) -> Text:
    return say_count(
        "The table has {n} row. 'analyze -o DIR' writes it to a file.",
        "The table has {n} rows. 'analyze -o DIR' writes it to a file.",
        rows,
    )


def _transitions_table(network: Hopfield, temperatures: Sequence[Temperature]) -> Table:
    """Return a row for each possible transition, with its probability at each temperature."""
    columns = [transition_table(network, temperature) for temperature in temperatures]
    are_warm = [isinstance(t, Fraction) and t > 0 for t in temperatures]

    def shown(chance: Probability, is_warm: bool) -> Text:
        return in_style(probability(chance), warm=is_warm)

    shared = cache(shown)  # A few fractions fill most cells, and each is then styled only once.

    def cell(chance: Probability, is_warm: bool) -> Text:
        return (shared if isinstance(chance, Fraction) else shown)(chance, is_warm)

    rows = []
    for state in columns[0]:
        for to in sorted({to for column in columns for to in column[state]}):
            chances = (column[state].get(to, ZERO) for column in columns)
            rows.append([state, to, *map(cell, chances, are_warm)])
    caption = [say("Probabilities after one step; other moves have 0.")]
    if any(are_warm):
        caption.append(say("Decimals are correctly rounded, so they may not add up to exactly 1."))
    headings: list[Text] = [say_as("transition", "from"), say_as("transition", "to")]
    headings += map(temperature_heading, temperatures)
    return Table(headings, rows, caption=together(*caption), keys=2)


def _transitions(network: Hopfield, temperatures: Sequence[Temperature]) -> list[Block]:
    if network.size > _LARGEST_IN_FULL:
        return []
    table = _transitions_table(network, temperatures)
    if len(table.rows) > _MOST_TRANSITIONS_SHOWN:
        return [Paragraph(_only_in_a_file(len(table.rows)))]
    return [table, Paragraph(_ties(network))]


def _ties(network: Hopfield) -> Text:
    """Say where a field of exactly 0 makes T = 0 differ from the limit of small T."""
    ties = [
        (state, unit)
        for state in network.every_state()
        for unit, field in enumerate(network.fields(state))
        if field == 0
    ]
    if not ties:
        return say("No field is exactly 0, so the tie rule does not matter.")
    fields = (
        math("{h}({state})", h=network.field_symbol(unit), state=state) for state, unit in ties
    )
    found = say("Fields that are exactly 0: {fields}.", fields=listed(fields, _MOST_TIES_NAMED))
    dynamics = Dynamics.of(network)
    return together(found, _tied_move(dynamics, *ties[0]) if dynamics.is_random else None)


def _tied_move(dynamics: Dynamics, state: State, unit: int) -> Text:
    to = dynamics.network.units.flipped(state, unit)
    cold, warm = (dynamics.step(state, Fraction(t), to)[to] for t in (0, 1))
    return say(
        "So {move} has probability {cold} at $T = 0$, and {warm} at every $T > 0$.",
        move=between("→", (state, to)),
        cold=fraction(cold),
        warm=fraction(warm),
    )
