"""The report of `analyze` on a Hamming net."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from hopmap.asks.report import Request, asked_starts, sections
from hopmap.competitive.hamming import asks, working
from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.report import RANGE_HEADING, Sections, range_section, run_sections
from hopmap.competitive.maxnet.winner import Tie, Winner
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formula import brief
from hopmap.text.message import say

_MOST_ROWS = 32


def report(network: Hamming, request: Request) -> list[Block]:
    runs = asked_starts(network, request.questions, "state", "start")
    parts: Sections = {
        RANGE_HEADING: lambda: _range(network),
        **run_sections(network, runs),
        say("All inputs"): lambda: _inputs(network),
        say("Beside a Hopfield net"): lambda: working.connections(
            network, asks.connections(network)
        ),
    }
    conventions = Paragraph(network.stated(*network.convention_keys))
    return [*network.blocks(), conventions, *sections(parts)]


def tables(network: Hamming, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    yield "inputs", lambda: working.input_table(network)


def _range(network: Hamming) -> Iterator[Block]:
    yield from range_section(network, network.competitors)
    if network.conventions.score == "minus_distance" and network.conventions.clip:
        yield Paragraph(say("Warning: these scores are never above 0, so clipping wipes them out."))


def _inputs(network: Hamming) -> Iterator[Block]:
    counts = asks.regions(network)
    shown: list[tuple[object, int]] = [
        (network.unit_label(unit), counts.get(Winner(unit + 1), 0))
        for unit in range(min(network.competitors, _MOST_ROWS))
    ]
    shown.append((say("a tie"), sum(n for key, n in counts.items() if isinstance(key, Tie))))
    rows = [[name, count, brief(Fraction(count, 2**network.size))] for name, count in shown]
    if 2**network.size <= _MOST_ROWS:
        yield working.input_table(network)
    cut = say("Only the first {count} patterns are listed.", count=_MOST_ROWS)
    caption = cut if network.competitors > _MOST_ROWS else ""
    yield Table([say("winner"), say("inputs"), say("share")], rows, caption=caption)
