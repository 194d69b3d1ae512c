"""What `design` prints, and what `analyze` prints of a network with unknowns."""

from collections.abc import Iterator
from dataclasses import replace

from hopmap.discrete.design import steps
from hopmap.discrete.design.family import free_family
from hopmap.discrete.design.intervals import stable_intervals
from hopmap.discrete.design.results import Designed, GeneralSolution, Impossible
from hopmap.discrete.design.tasks import Task
from hopmap.discrete.minima.report import minima_section
from hopmap.discrete.network import Hopfield
from hopmap.errors import LimitError
from hopmap.text.document import Block, Heading, Paragraph, Table
from hopmap.text.formulas import Formula
from hopmap.text.style import Style, listed, subscript

_MOST_UNITS_SOLVED, _MOST_UNITS_SHOWN, _MOST_UNITS_TABULATED = 8, 32, 5


def design_report(task: Task, result: Designed | Impossible) -> list[Block]:
    """Return the inequalities, their general solution, and the network or the proof."""
    opening = [Paragraph(task.demands()), *_given(task), Paragraph(task.network.statement())]
    return [*opening, *_solved(task, result)]


def _solved(task: Task, result: Designed | Impossible) -> list[Block]:
    style = task.network.style()
    blocks: list[Block] = []
    patterns = result.network.patterns if isinstance(result, Designed) else task.patterns
    if all(pattern.is_complete for pattern in patterns):
        found = Paragraph(f"With the hidden bits found, the patterns are {listed(patterns)}.")
        blocks += [found] * (set(patterns) != set(task.patterns))
        blocks += [Heading("Inequalities"), *steps.system(task, patterns, style)]
        blocks += _general_solution(replace(task, patterns=patterns), style)
    if isinstance(result, Impossible):
        return [*blocks, Heading("No such network exists"), *result.blocks()]
    return [*blocks, *_network(task, result)]


def _given(task: Task) -> list[Block]:
    family, free = task.family, free_family(task.network.size, task.family.low)
    if (family.weights, family.thresholds) != (free.weights, free.thresholds):
        return list(replace(task.network, patterns=()).blocks())
    return [Paragraph("Unknown: symmetric weights w with a zero diagonal, and thresholds t.")]


def _general_solution(task: Task, style: Style) -> list[Block]:
    heading = Heading("General solution")
    if task.network.size > _MOST_UNITS_SOLVED:
        return []
    try:
        solution = task.general_solution()
    except LimitError as error:
        return [heading, Paragraph(str(error))]
    if not (isinstance(solution, GeneralSolution) and solution):
        return []
    caveat = Paragraph("This keeps the patterns stable. It does not rule out other states.")
    return [heading, *solution.blocks(style), *[caveat] * bool(task.only or task.unstable)]


def _network(task: Task, result: Designed) -> Iterator[Block]:
    network, style = result.network, result.network.style()
    margin = "Substituted back exactly. The margin, the weakest field in a pattern, is "
    margin += f"{style.number(result.margin)}."
    if result.bound is not None:
        margin += f" {_optimality(task, result.bound)}"
    yield Heading("A network that works")
    if network.size > _MOST_UNITS_SHOWN:
        yield from (*network.blocks(style), Paragraph(margin))
        yield Paragraph(
            f"Past {_MOST_UNITS_SHOWN} units, the weights are not printed and spurious states are "
            "not searched for. Write the network to a file with -o, and ask that."
        )
        return
    yield from (*result.blocks(style), Paragraph(margin), Heading("Its stable states"))
    yield from minima_section(network, style)
    yield Paragraph(network.statement("tie", "energy_form"))


def _optimality(task: Task, bound: int) -> str:
    text = f"With every unknown between -{bound} and {bound}, no"
    if task.only or task.unstable:
        text += (
            " larger margin holds for the patterns and for the units chosen to leave other states"
        )
    else:
        text += " margin is larger"
    return text + ", for these hidden bits" * any("?" in state for state in task.patterns) + "."


def unknowns_section(network: Hopfield, style: Style) -> list[Block]:
    """Return the fields and energies as formulas, and the values that make states stable."""
    blocks: list[Block] = []
    if network.size <= _MOST_UNITS_TABULATED:
        blocks += [Heading("Fields and energies"), _formula_table(network, style)]
    try:
        blocks += _conclusions(network, style)
    except LimitError as error:
        blocks.append(Paragraph(str(error)))
    return blocks


def _conclusions(network: Hopfield, style: Style) -> Iterator[Block]:
    if len(network.symbols) == 1:
        yield Heading(f"Stable states as {network.symbols[0]} varies")
        yield from stable_intervals(network).blocks(style)
    if not network.patterns:
        yield Paragraph("To solve for the unknowns, name patterns: see hopmap design.")
        return
    task = Task(network, network.patterns)
    yield from (Heading("Design"), Paragraph(task.demands()))
    yield from _solved(task, task.design())


def _formula_table(network: Hopfield, style: Style) -> Table:
    rows = [
        [s, *(Formula(style.number(x)) for x in (*network.fields(s), network.reported_energy(s)))]
        for s in network.units.every_state(network.size)
    ]
    energy = network.conventions.energy_symbol
    return Table(["state", *(f"h{subscript(i + 1)}" for i in range(network.size)), energy], rows)
