"""The tables with which the asks about where runs end show their working."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from hopmap.asks.distributions import outcome_text
from hopmap.discrete.dynamics.updates import step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.text.document import Table
from hopmap.text.style import Style
from hopmap.text.working import LONGEST_STATE, first_few

_MOST_STATES, _MOST_SUMMED = 64, 16


def fits_table(network: Hopfield, count: int) -> bool:
    """Return whether a working has room for a row on each of `count` states."""
    return count <= _MOST_STATES and network.size <= LONGEST_STATE


def mean_of(chances: Iterable[Fraction], count: int, style: Style) -> str:
    """Return ``(1/2 + 1)/8`` for `count` chances, less the zeros; nothing if that is long."""
    terms = [style.brief(chance) for chance in chances if chance]
    return f"({' + '.join(terms)})/{count}" * (0 < len(terms) <= _MOST_SUMMED)


def moves_table(network: Hopfield, heading: str, cells: Mapping[State, str], style: Style) -> Table:
    """Return a row for each state: its fields, where one step takes it, and its cell."""
    rows = []
    for state, cell in cells.items():
        fields = first_few(network.fields(state), style)
        row = step_distribution(network, state)
        rows.append([state, fields, "stays" if [*row] == [state] else _spread(row, style), cell])
    caption = f"The fields are {network.field_formula}."
    return Table(["state", "fields", "one step later", heading], rows, caption=caption)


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
