"""The report of `analyze` on a BAM."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from hopmap.asks.ask import Trait
from hopmap.asks.catalogue import find_ask
from hopmap.asks.report import Request, asked_starts, sections
from hopmap.discrete.bam import passes, working
from hopmap.discrete.bam.network import Bam, Pair
from hopmap.discrete.bam.passes import Ending, StablePair
from hopmap.discrete.minima.report import (
    LONGEST_REPORTED_STATE,
    MOST_ROWS,
    lowest_title,
    stored_and_spurious,
)
from hopmap.errors import LimitError
from hopmap.networks.build import vary
from hopmap.text.document import Block, General, Lines, Paragraph, Table
from hopmap.text.formula import brief, math
from hopmap.text.message import say, say_count, together
from hopmap.text.values import Text

_MOST_KEY_UNITS = 14
_MOST_FIELDS_SHOWN = 24


def report(network: Bam, request: Request) -> list[Block]:
    parts: dict[Text, Callable[[], Iterable[Block]]] = {
        say("Stored pairs"): lambda: _stored(network),
        say("Stable pairs"): lambda: _stable(network),
        say("Recall"): lambda: _recalls(network, request),
    }
    for layer in network.letters:
        title = say("Basins of keys {layer}", layer=math(layer))
        parts[title] = partial(_basins, network, layer)
    conventions = Paragraph(network.stated(*network.convention_keys))
    return [*network.blocks(request.style), conventions, *sections(parts)]


def tables(network: Bam, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    def basins(layer: str) -> Table:
        return _basin_table(network, layer, _shares(network, layer))

    yield "stable-pairs", lambda: _stable_table(network, passes.classified(network))
    for layer in network.letters:
        yield f"basins-{layer}", partial(basins, layer)


def _stored(network: Bam) -> list[Block]:
    if not network.pairs:
        return []
    faults = [
        together(
            say("Pair {number} is not stable.", number=number),
            say("Units that can change: {x}.", x=moving),
        )
        for number, pair in enumerate(network.pairs, 1)
        if (moving := working.changing_names(network, pair))
    ]
    if (more := len(faults) - MOST_ROWS) > 0:
        faults[MOST_ROWS:] = [say_count("Nor is {n} more.", "Nor are {n} more.", more)]
    capacity = together(
        say_count("It stores {n} pair.", "It stores {n} pairs.", len(network.pairs)),
        say(
            "Kosko's estimate of the capacity is $min(m, n) = {size}$, which guarantees nothing.",
            size=min(network.weights.shape),
        ),
    )
    findings = Lines([*(faults or [say("Every stored pair is stable.")]), capacity])
    if network.size <= _MOST_FIELDS_SHOWN and len(network.pairs) <= MOST_ROWS:
        return [working.field_table(network, network.pairs), findings]
    return [findings]


def _stable(network: Bam) -> list[Block]:
    """Under `keep`, the pairs that only ties hold can be too many to search for in a report."""
    if network.conventions.tie != "keep":
        return _stable_summary(network, passes.classified(network))
    if min(network.weights.shape) <= passes.QUICK_LAYER:
        with suppress(LimitError):
            return _stable_summary(network, passes.classified(network))
    note = say(
        "The layers are wide, so this section has only the strict pairs, with no field of 0. "
        "Ask stable_count or stable_states to include those that a tie holds."
    )
    strict = passes.classified(vary(network, {"tie": "coin"}))
    return [Paragraph(note), *_stable_summary(network, strict)]


def _stable_summary(network: Bam, found: list[StablePair]) -> list[Block]:
    found.sort(key=lambda pair: pair.minimum.energy)
    if not found:
        return [Paragraph(say("No pair is stable."))]
    headline = together(
        say_count("{n} stable pair.", "{n} stable pairs.", len(found)),
        stored_and_spurious([pair.minimum for pair in found]) if network.pairs else None,
        say("No pass raises the energy."),
    )
    if network.size > LONGEST_REPORTED_STATE:
        return [Paragraph(headline)]
    title = lowest_title(MOST_ROWS) if len(found) > MOST_ROWS else ""
    return [Paragraph(headline), _stable_table(network, found[:MOST_ROWS], title)]


def _stable_table(network: Bam, found: Sequence[StablePair], title: object = "") -> Table:
    rows = [[*p, network.reported_energy(p), p.label, p.hold_label] for p in found]
    columns = [math("x"), math("y"), math("E"), say("kind"), say("stability")]
    return Table(columns, rows, title, keys=2)


def _recalls(network: Bam, request: Request) -> Iterator[Block]:
    if network.size > _MOST_FIELDS_SHOWN:
        return
    runs = (q for q in request.questions if Trait.RUN in find_ask(q.ask, network).traits)
    for varied, start in asked_starts(network, runs, "x", "y", "layer"):
        if start.keys() & network.letters:
            opening = working.presentation(**start)
            is_varied = varied.conventions.tie != network.conventions.tie
            yield Paragraph(together(opening, varied.rule("tie") if is_varied else None))
            # The report's statement of conventions has the general formulas.
            yield from (x for x in working.recall(varied, **start) if not isinstance(x, General))


def _basins(network: Bam, layer: str) -> list[Block]:
    if len(network.layer(layer)) > _MOST_KEY_UNITS or network.size > LONGEST_REPORTED_STATE:
        return [Paragraph(say("Too long for a report. Ask absorption, basin or recall."))]
    shares, keys = _shares(network, layer), 2 ** len(network.layer(layer))
    largest = dict(sorted(shares.items(), key=lambda item: -item[1])[:MOST_ROWS])
    counts = say("Keys: {keys}. Endings: {endings}.", keys=keys, endings=len(shares))
    more = say("The table has the largest basins.") if len(shares) > MOST_ROWS else None
    return [Paragraph(together(counts, more)), _basin_table(network, layer, largest)]


def _shares(network: Bam, layer: str) -> Mapping[Ending, Fraction]:
    shares: Mapping[Ending, Fraction] = network.in_pairs(
        passes.runs_from_keys(network, layer).shares()
    )
    return shares


def _basin_table(network: Bam, layer: str, shares: Mapping[Ending, Fraction]) -> Table:
    stored = {pair: number for number, pair in reversed([*enumerate(network.pairs, 1)])}

    def kind(ending: Ending) -> Text | str:
        if not isinstance(ending, Pair):
            return say("ties never settle")
        if not ending.joined.is_complete:
            return say("ties leave ?")
        if ending in stored:
            return say("pair {number}", number=stored[ending])
        return say("spurious") if stored else ""

    keys = 2 ** len(network.layer(layer))
    rows = [[end, kind(end), brief(share * keys)] for end, share in shares.items()]
    count = say("keys, on average") if network.hopfield.integers.tosses_coins else say("keys")
    return Table([say("ending"), say("kind"), count], rows)
