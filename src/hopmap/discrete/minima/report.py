"""The stable states in the report of `analyze`."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import get_args

from hopmap.asks.sections import left_out
from hopmap.discrete.minima.classification import Minimum, MinimumKind, minima
from hopmap.discrete.minima.stable_states import legend, pattern_findings
from hopmap.discrete.network import Hopfield
from hopmap.errors import LimitError
from hopmap.text.document import Block, Lines, Paragraph, Table
from hopmap.text.style import Style, counted

MOST_ROWS = 24
LOWEST_SHOWN = 8
LONGEST_STATE = 64


def minima_section(network: Hopfield, style: Style) -> list[Block]:
    """Return the stable states, summarised if many, and the unstable patterns."""
    findings = pattern_findings(network, style)
    try:
        found = sorted(minima(network), key=attrgetter("energy"))
    except LimitError as error:
        return [left_out(error), *[Lines(findings)] * bool(findings)]
    blocks: list[Block] = [Paragraph(_headline(network, found))]
    if len(found) <= MOST_ROWS and network.size <= LONGEST_STATE:
        blocks += [_state_table(network, found, style)] if found else []
    elif found:
        blocks.append(_kind_table(network, found, style))
        if network.size <= LONGEST_STATE:
            title = f"The {LOWEST_SHOWN} of least energy (ask stable_states or spurious for all)"
            blocks.append(_state_table(network, found[:LOWEST_SHOWN], style, title))
    lines = [*findings, *legend(network, found)]
    return [*blocks, *[Lines(lines)] * bool(lines)]


def _headline(network: Hopfield, found: Sequence[Minimum]) -> str:
    if not found:
        return "No state is stable."
    text = counted(len(found), "stable state")
    if network.patterns:
        stored = sum(minimum.kind == "stored" for minimum in found)
        text += f": {stored:,} stored and {len(found) - stored:,} spurious"
    if tied := sum(not minimum.is_strict for minimum in found):
        text += f". The tie rule alone holds {tied:,}, where a field is exactly 0"
    return f"{text}."


def _state_table(
    network: Hopfield, found: Sequence[Minimum], style: Style, title: str = ""
) -> Table:
    rows = [[m, style.number(network.reported_energy(m)), m.description, m.hold] for m in found]
    return Table(["state", network.conventions.energy_symbol, "kind", "stability"], rows, title)


def _kind_table(network: Hopfield, found: Sequence[Minimum], style: Style) -> Table:
    groups = defaultdict(list)
    for minimum in found:
        groups[minimum.kind].append(minimum)
    rows = [
        [
            kind,
            str(len(group)),
            str(sum(minimum.is_strict for minimum in group)),
            *(style.number(network.reported_energy(group[end])) for end in (0, -1)),
        ]
        for kind in get_args(MinimumKind)
        if (group := groups[kind])
    ]
    name = network.conventions.energy_symbol
    return Table(["kind", "states", "strict", f"{name} of deepest", f"{name} of shallowest"], rows)
