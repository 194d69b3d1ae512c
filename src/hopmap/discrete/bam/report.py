"""The report of `analyze` on a BAM."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from hopmap.asks.asked import asked_starts
from hopmap.asks.report import Request
from hopmap.asks.sections import sections
from hopmap.discrete.bam import pairs, passes
from hopmap.discrete.bam.network import Bam, Layer, Pair
from hopmap.discrete.bam.pairs import Keys, StablePair
from hopmap.discrete.bam.passes import ending_text
from hopmap.discrete.minima.report import LONGEST_STATE, MOST_ROWS
from hopmap.errors import LimitError
from hopmap.networks.build import vary
from hopmap.text.document import Block, Lines, Paragraph, Table
from hopmap.text.naming import some_of
from hopmap.text.style import Style, counted
from hopmap.text.working import Working

_LAYERS: tuple[Layer, ...] = ("x", "y")
_MOST_KEY_UNITS = 14
_MOST_FIELDS_SHOWN = 24


def report(network: Bam, request: Request) -> list[Block]:
    style = request.style
    return [
        *network.blocks(style),
        Paragraph(network.statement(*network.convention_keys)),
        *sections(
            {
                "Stored pairs": lambda: _stored(network, style),
                "Stable pairs": lambda: _stable(network, style),
                "Recall": lambda: _recalls(network, request),
                **{f"Basins of keys {x}": partial(_basins, network, x, style) for x in _LAYERS},
            }
        ),
    ]


def tables(network: Bam, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    style = request.style

    def basins(layer: Layer) -> Table:
        keys = Keys(network, layer)
        return _basin_table(keys, keys.shares(), style)

    yield "stable-pairs", lambda: _stable_table(network, pairs.classified(network), style)
    for layer in _LAYERS:
        yield f"basins-{layer}", partial(basins, layer)


def _stored(network: Bam, style: Style) -> list[Block]:
    if not network.pairs:
        return []
    faults = [
        f"Pair {number} is not stable: a pass can change {some_of(moving)}."
        for number, pair in enumerate(network.pairs, 1)
        if (moving := passes.changing_names(network, pair))
    ]
    if (more := len(faults) - MOST_ROWS) > 0:
        faults[MOST_ROWS:] = [f"Nor are {more:,} more; ask unstable_pairs for all."]
    capacity = (
        f"{counted(len(network.pairs), 'pair')} stored. Kosko's estimate of the capacity is "
        f"min(m, n) = {min(network.weights.shape)}, which guarantees nothing."
    )
    is_small = network.size <= _MOST_FIELDS_SHOWN and len(network.pairs) <= MOST_ROWS
    table = [pairs.field_table(network, network.pairs, style)] if is_small else []
    return [*table, Lines([*(faults or ["Every stored pair is stable."]), capacity])]


def _stable(network: Bam, style: Style) -> list[Block]:
    """Under `keep`, the pairs that only ties hold can be too many to search for in a report."""
    if network.conventions.tie != "keep":
        return _stable_summary(network, pairs.classified(network), style)
    if min(network.weights.shape) <= pairs.QUICK_LAYER:
        with suppress(LimitError):
            return _stable_summary(network, pairs.classified(network), style)
    note = Paragraph(
        "The layers are wide, so this section has only the strict pairs, with no field of 0. "
        "Ask stable_count or stable_states to include those that a tie holds."
    )
    strict = pairs.classified(vary(network, {"tie": "coin"}))
    return [note, *_stable_summary(network, strict, style)]


def _stable_summary(network: Bam, found: list[StablePair], style: Style) -> list[Block]:
    found.sort(key=lambda pair: pair.minimum.energy)
    if not found:
        return [Paragraph("No pair is stable.")]
    text = counted(len(found), "stable pair")
    if network.pairs:
        stored = sum(pair.minimum.kind == "stored" for pair in found)
        text += f": {stored:,} stored and {len(found) - stored:,} spurious"
    headline = Paragraph(f"{text}. No pass raises the energy.")
    if network.size > LONGEST_STATE:
        return [headline]
    title = f"The {MOST_ROWS} of least energy (ask stable_states or spurious for all)"
    shown = found[:MOST_ROWS]
    return [headline, _stable_table(network, shown, style, title * (len(found) > MOST_ROWS))]


def _stable_table(
    network: Bam, found: Sequence[StablePair], style: Style, title: str = ""
) -> Table:
    rows = [[*p, style.number(network.reported_energy(p)), p.description, p.hold] for p in found]
    return Table(["x", "y", "E", "kind", "stability"], rows, title, keys=2)


def _recalls(network: Bam, request: Request) -> list[Block]:
    if network.size > _MOST_FIELDS_SHOWN:
        return []
    asks = ("recall", "trajectory", "step", "field", "absorption")
    working = Working(request.style)
    for varied, start in asked_starts(network, request.questions, asks, "x", "y", "layer"):
        if given := [f"{layer} = {start[layer]}" for layer in _LAYERS if layer in start]:
            tie = f", with tie = {varied.conventions.tie}" * (varied is not network)
            working.add(Paragraph(f"From {' and '.join(given)}{tie}:"))
            passes.recall(varied, **start, working=working)
    return working.blocks


def _basins(network: Bam, layer: Layer, style: Style) -> list[Block]:
    if len(network.layer(layer)) > _MOST_KEY_UNITS or network.size > LONGEST_STATE:
        return [Paragraph("Too long for a report. Ask 'absorption', 'basin' or 'recall'.")]
    keys = Keys(network, layer)
    shares = keys.shares()
    largest = dict(sorted(shares.items(), key=lambda item: -item[1])[:MOST_ROWS])
    text = f"The {keys.count:,} keys have {counted(len(shares), 'ending')}"
    text += f"; these are the {MOST_ROWS} largest." if len(shares) > MOST_ROWS else "."
    return [Paragraph(text), _basin_table(keys, largest, style)]


def _basin_table(keys: Keys, shares: Mapping[passes.Ending, Fraction], style: Style) -> Table:
    stored = {pair: number for number, pair in reversed([*enumerate(keys.network.pairs, 1)])}

    def kind(ending: passes.Ending) -> str:
        if not isinstance(ending, Pair):
            return "coin ties never settle"
        if not ending.joined.is_complete:
            return "ties leave ?"
        return f"pair {stored[ending]}" if ending in stored else "spurious" * bool(stored)

    rows = [
        [ending_text(end), kind(end), style.brief(share * keys.count)]
        for end, share in shares.items()
    ]
    count = "keys, on average" if keys.network.conventions.tie == "coin" else "keys"
    return Table(["ending (x, y)", "kind", count], rows)
