"""The tables with which the asks about where runs end show their working."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from hopmap.analysis.updates import step_distribution
from hopmap.models.hopfield import Hopfield
from hopmap.notation.document import Table
from hopmap.notation.states import State
from hopmap.notation.style import Style
from hopmap.notation.tables import outcome_text

MOST_EXPLAINED_STATES = 64


def moves_table(network: Hopfield, heading: str, cells: Mapping[State, str], style: Style) -> Table:
    """Return a row for each state: its fields, where one step takes it, and its cell."""
    rows = []
    for state, cell in cells.items():
        fields = style.join(map(style.number, network.fields(state)))
        row = step_distribution(network, state)
        rows.append([state, fields, "stays" if [*row] == [state] else _spread(row, style), cell])
    return Table(["state", "fields", "one step later", heading], rows)


def endings_table(
    network: Hopfield, ends: Mapping[State, Mapping[Any, Fraction]], to: object, style: Style
) -> Table:
    """Return the moves of each state with where it ends, or with its chance to end in `to`."""
    if to is None:
        cells = {state: _spread(shares, style) for state, shares in ends.items()}
        return moves_table(network, "ends in", cells, style)
    cells = {state: style.brief(shares[to]) for state, shares in ends.items()}
    return moves_table(network, f"P(ends in {outcome_text(to)})", cells, style)


def one_step_sum(
    network: Hopfield, state: State, values: Mapping[State, Fraction], style: Style
) -> str:
    """Return the mean of `values` one step after `state`, as ``1/3 · 1 + 2/3 · 1/2``."""
    terms = step_distribution(network, state).items()
    return " + ".join(f"{style.brief(p)} · {style.brief(values[after])}" for after, p in terms)


def _spread(chances: Mapping[Any, Any], style: Style) -> str:
    """Return ``010 (1/3), 011 (2/3)``, or a certain outcome alone."""
    return style.join(
        outcome_text(outcome) + f" ({style.brief(chance)})" * (chance != 1)
        for outcome, chance in chances.items()
        if chance
    )
