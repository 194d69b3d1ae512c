"""The steps of a design, as a worked solution shows them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hopmap.discrete.design.results import Designed, Impossible
from hopmap.discrete.design.unknowns import state_of
from hopmap.discrete.minima.classification import named_units
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.text.document import Block, Lines, Paragraph, Table
from hopmap.text.style import Style, subscript
from hopmap.text.working import first_few

if TYPE_CHECKING:
    from hopmap.discrete.design.tasks import Task

ELIMINATION = (
    "An unknown has a value between its bounds if each lower bound is below each upper one. "
    "That removes the thresholds, then the weights one by one; conditions that follow from the "
    "others are dropped."
)
_MOST_UNITS, _MOST_ROWS, _MOST_UNITS_TABULATED = 12, 150, 4


def field_rule(network: Hopfield, style: Style) -> list[Block]:
    rule = Paragraph(
        "A unit that is on stays on if the weighted sum of its inputs exceeds its threshold; "
        "one that is off stays off if the sum is below it."
    )
    if network.size > _MOST_UNITS:
        return [rule]
    lines = []
    for unit, row in enumerate(network.weights):
        terms = (f"{style.factor(w)}·s{subscript(j + 1)}" for j, w in enumerate(row) if w)
        threshold = style.number(-network.offsets[unit])
        lines.append(
            f"unit {network.unit_label(unit)}: {' + '.join(terms) or 0} against {threshold}"
        )
    return [rule, Lines(lines)]


def system(task: "Task", patterns: Sequence[State], style: Style) -> list[Block]:
    """Return a table of inequalities for each of `patterns`, unless they are too many to read."""
    count = len(set(patterns)) * task.network.size
    if task.network.size > _MOST_UNITS or count > _MOST_ROWS:
        return [Paragraph(f"There are {count:,} inequalities; the ask inequalities lists them.")]
    return list(replace(task, patterns=patterns).inequalities().blocks(style))


def substitution(task: "Task", result: Designed | Impossible, style: Style) -> list[Block]:
    """Return the inequalities, with the numbers of the design put in."""
    if isinstance(result, Impossible):
        is_whole = all(pattern.is_complete for pattern in task.patterns)
        return system(task, task.patterns, style) if is_whole else []
    network = result.network
    blocks = system(task, network.patterns, style)
    numbers = system(replace(task, network=network), network.patterns, style)
    for index, (table, filled) in enumerate(zip(blocks, numbers, strict=True)):
        if isinstance(table, Table) and isinstance(filled, Table):
            rows = [[*row, other[-1]] for row, other in zip(table.rows, filled.rows, strict=True)]
            blocks[index] = replace(table, columns=[*table.columns, "in the design"], rows=rows)
    if task.only or task.unstable:
        blocks.append(Paragraph("In each unwanted state, some unit's field opposes it."))
        if network.size <= _MOST_UNITS_TABULATED:
            blocks.append(_unwanted_table(task, network, style))
    return blocks


def _unwanted_table(task: "Task", network: Hopfield, style: Style) -> Table:
    named = {state_of(values, network.units) for values in task.goal.unstable}
    rows = []
    for state in network.units.every_state(network.size):
        if state in named or (task.only and state not in network.patterns):
            fields = network.fields(state)
            opposed = [i + 1 for i, h in enumerate(fields) if h * int(state.spins[i]) < 0]
            rows.append([state, first_few(fields, style), named_units(opposed)])
    return Table(["state", "fields in the design", "opposed"], rows)
