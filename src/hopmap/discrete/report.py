"""The report of `analyze` on a Hopfield net."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from hopmap.asks.report import Request
from hopmap.asks.sections import sections
from hopmap.discrete.design.report import unknowns_section
from hopmap.discrete.dynamics.report import basins_section
from hopmap.discrete.dynamics.tables import STATE_TABLE, state_table, transitions_table
from hopmap.discrete.dynamics.theorem import broken_assumptions, rising_step
from hopmap.discrete.dynamics.updates import step_distribution
from hopmap.discrete.minima.report import minima_section
from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.report import objective_section
from hopmap.discrete.temperature.report import annealing_section, equilibrium_section
from hopmap.errors import LimitError
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.naming import some_of
from hopmap.text.style import Style, counted, listed

LARGEST_IN_FULL = 6
_MOST_TRANSITIONS_SHOWN = 512
_MOST_TIES_NAMED = 4


def report(network: Hopfield, request: Request) -> list[Block]:
    style, temperatures = request.style, request.temperatures
    warm = [temperature for temperature in temperatures if temperature != 0]
    keys = ["tie", "update", *["firing"] * bool(warm), "energy_form"]
    blocks = [*network.blocks(style), Paragraph(network.statement(*keys))]
    if network.symbols:
        return [*blocks, *objective_section(network, style), *unknowns_section(network, style)]
    parts: dict[str, Callable[[], list[Block]]] = {
        "Stable states": lambda: minima_section(network, style),
        "Energy": lambda: [*objective_section(network, style), Paragraph(_theorem(network, style))],
        "Where runs end at T = 0": lambda: basins_section(network, style),
        "States": lambda: _states(network, style),
        "Transitions": lambda: _transitions(network, request),
        "Equilibrium": lambda: equilibrium_section(network, warm, style) if warm else [],
        "Annealing": lambda: [
            block
            for question in request.questions
            if question.ask == "annealing"
            for block in annealing_section(network, question, style)
        ],
    }
    return [*blocks, *sections(parts)]


def tables(network: Hopfield, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    """Yield the name of each whole table that ``analyze -o`` writes, and a way to make it."""
    if not network.symbols:
        yield "states", lambda: state_table(network, request.style)
        yield "transitions", lambda: transitions_table(network, request.temperatures, request.style)


def _theorem(network: Hopfield, style: Style) -> str:
    if not (broken := broken_assumptions(network)):
        if network.weights.has_diagonal:
            return (
                "The energy theorem does not apply in full, since there are self-connections. "
                "None is negative, so no update at T = 0 raises the standard energy, but a stable "
                "state may have a neighbour of lower energy."
            )
        return "The energy theorem applies: no update at T = 0 raises the standard energy."
    text = f"The energy theorem does not apply, since {listed(broken)}."
    try:
        step = rising_step(network)
    except LimitError as error:
        return f"{text} {error}"
    if step is None:
        return f"{text} Even so, no update of this network raises the standard energy."
    before, after = (style.number(network.energy(state)) for state in step)
    update = " → ".join(step)
    return f"{text} The update {update} raises the standard energy from {before} to {after}."


def _states(network: Hopfield, style: Style) -> list[Block]:
    if network.size <= LARGEST_IN_FULL:
        return [state_table(network, style)]
    count = counted(2**network.size, "state") if network.size < 40 else f"2^{network.size} states"
    if network.size > STATE_TABLE.most:
        return [Paragraph(f"There are {count}, too many for a table. {STATE_TABLE.remedy}")]
    return [Paragraph(f"There are {count}. 'analyze -o DIR' writes their table to a file.")]


def _transitions(network: Hopfield, request: Request) -> list[Block]:
    if network.size > LARGEST_IN_FULL:
        return []
    table = transitions_table(network, request.temperatures, request.style)
    if len(table.rows) > _MOST_TRANSITIONS_SHOWN:
        return [Paragraph(f"There are {len(table.rows):,}. 'analyze -o DIR' writes them all.")]
    return [table, *_ties(network)]


def _ties(network: Hopfield) -> list[Block]:
    """Say where a field of exactly 0 makes T = 0 differ from the limit of small T."""
    conventions = network.conventions
    ties = [
        (state, unit)
        for state in network.units.every_state(network.size)
        for unit, field in enumerate(network.fields(state))
        if field == 0
    ]
    if not ties:
        return [Paragraph("No field is exactly 0, so the tie rule does not matter.")]
    named = (f"unit {network.unit_label(unit)} in {state}" for state, unit in ties)
    text = f"The field is exactly 0 for {some_of(named, _MOST_TIES_NAMED)}."
    if conventions.update == "random":
        state, unit = ties[0]
        to = network.units.flipped(state, unit)
        cold, warm = (step_distribution(network, state, Fraction(t), to)[to] for t in (0, 1))
        link = "and" if cold == warm else "but"
        text += f" So {state} → {to} has probability {cold} at T = 0, {link} {warm} at every T > 0."
    return [Paragraph(text)]
