"""The report of `analyze` on a Hamming net."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from hopmap.asks.report import Request, asked_starts, sections
from hopmap.competitive.hamming import matching
from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.hamming.rival import comparison
from hopmap.competitive.maxnet.report import RUNNING_ASKS, range_section, run_sections
from hopmap.competitive.maxnet.winners import Tie, Winner
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style

_MOST_ROWS = 32


def report(network: Hamming, request: Request) -> list[Block]:
    style, asks = request.style, (*RUNNING_ASKS, "scores", "distances")
    runs = asked_starts(network, request.questions, asks, "state", "start")
    parts: dict[str, Callable[[], list[Block]]] = {
        "Range of ε": lambda: [
            *range_section(network, network.competitors, style),
            *_clipping(network),
        ],
        **run_sections(network, runs, style),
        "All inputs": lambda: _inputs(network, style),
        "Beside a Hopfield net": lambda: [comparison(network, style)],
    }
    return [
        *network.blocks(style),
        Paragraph(matching.layer_formula(network)),
        Paragraph(network.statement(*network.convention_keys)),
        *sections(parts),
    ]


def tables(network: Hamming, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    yield "inputs", lambda: matching.input_table(network)


def _clipping(network: Hamming) -> list[Block]:
    if network.conventions.score != "minus_distance" or not network.conventions.clip:
        return []
    text = (
        "Warning: minus the distance is never above 0, so clipping would wipe out these scores. "
        'Use score = "matches", or clip = false.'
    )
    return [Paragraph(text)]


def _inputs(network: Hamming, style: Style) -> list[Block]:
    counts = matching.regions(network)
    named = {
        network.unit_label(unit): counts.get(Winner(unit + 1), 0)
        for unit in range(network.competitors)
    }
    shown = [*named.items()][:_MOST_ROWS]
    shown.append(("a tie", sum(count for key, count in counts.items() if isinstance(key, Tie))))
    rows = [
        [name, style.number(count), style.brief(Fraction(count, 2**network.size))]
        for name, count in shown
    ]
    caption = f"Only the first {_MOST_ROWS} patterns are listed. " * (len(named) > _MOST_ROWS)
    caption += "Ask 'region' or 'ties' for the inputs themselves."
    columns = ["winner", "inputs", "share"]
    if 2**network.size > _MOST_ROWS:
        return [Table(columns, rows, caption=caption)]
    return [matching.input_table(network), Table(columns, rows)]
