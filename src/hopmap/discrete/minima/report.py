"""The stable states in the report of `analyze`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from hopmap.discrete.dynamics.experiments import found_minima
from hopmap.discrete.dynamics.updates import changing_units
from hopmap.discrete.minima.classification import KIND_NAMES, Minimum, classify, minima
from hopmap.discrete.minima.working import NONE_STABLE, legend, pattern_findings
from hopmap.discrete.network import Hopfield
from hopmap.errors import HopmapError, LimitError
from hopmap.exact.states import State
from hopmap.text.document import Block, Lines, Paragraph, Table
from hopmap.text.message import Message, say, say_count, together
from hopmap.text.values import Text

MOST_ROWS = 24
_LOWEST_SHOWN = 8
LONGEST_REPORTED_STATE = 64
_MOST_RUNS, _UNITS_RUN = 100, 10_000

_SEARCH_LEFT_OUT = say(
    "Left out: the search for all stable states, which is too long for a report. The asks "
    "stable_count and stable_states search for longer."
)


def minima_section(network: Hopfield) -> list[Block]:
    """Return the stable states, summarised if many, and the unstable patterns."""
    blocks: list[Block]
    try:
        found = sorted(minima(network), key=attrgetter("energy"))
        blocks = [Paragraph(_headline(network, found)), *_tables(network, found)]
    except LimitError:
        found, blocks = _without_search(network)
    if lines := [*pattern_findings(network), *legend(network, found)]:
        blocks.append(Lines(lines))
    return blocks


def _without_search(network: Hopfield) -> tuple[list[Minimum], list[Block]]:
    """Return the stable ones of the patterns, their negatives and the ends of some seeded runs."""
    candidates = {*network.patterns, *map(network.units.negative, network.patterns)}
    held = {state for state in candidates if not changing_units(network, state)}
    runs = max(min(_UNITS_RUN // network.size, _MOST_RUNS), 1)
    try:
        held |= found_minima(network, runs)
    except HopmapError:
        runs = 0
    ran = say_count(
        "Tried: {n} seeded run from a random state.",
        "Tried: {n} seeded runs from random states.",
        runs,
    )
    findings = together(
        ran if runs else None,
        say("The patterns and their negatives are tested.") if candidates else None,
        say("Stable states found: {count}. There may be more.", count=len(held)),
    )
    blocks: list[Block] = [Paragraph(_SEARCH_LEFT_OUT), Paragraph(findings)]
    # Without patterns, a state's kind would take a search for the least energy.
    found = classify(network, sorted(held)) if network.patterns else []
    found.sort(key=attrgetter("energy"))
    if found:
        blocks.append(_kind_table(network, found))
    if held:
        blocks.append(_lowest_found(network, found or sorted(held, key=network.energy)))
    return found, blocks


def _lowest_found(network: Hopfield, states: Sequence[State]) -> Table:
    rows = [
        [x.label if isinstance(x, Minimum) else say("stable"), network.reported_energy(x), x]
        for x in states[:_LOWEST_SHOWN]
    ]
    columns = [say("kind"), network.energy_symbol, say("state")]
    return Table(columns, rows, say("The lowest of those found"))


def _headline(network: Hopfield, found: Sequence[Minimum]) -> Text:
    if not found:
        return NONE_STABLE
    sentences = [say_count("{n} stable state.", "{n} stable states.", len(found))]
    if network.patterns:
        sentences.append(stored_and_spurious(found))
    if tied := sum(not minimum.is_strict for minimum in found):
        sentences.append(say("Held only by the tie rule, at a field of exactly 0: {n}.", n=tied))
    return together(*sentences)


def stored_and_spurious(found: Sequence[Minimum]) -> Message:
    stored = sum(minimum.kind == "stored" for minimum in found)
    return say("Stored: {stored}. Spurious: {rest}.", stored=stored, rest=len(found) - stored)


def lowest_title(count: int) -> Text:
    return say("The {n} of least energy (ask stable_states or spurious for all)", n=count)


def _tables(network: Hopfield, found: Sequence[Minimum]) -> Iterator[Table]:
    are_short = network.size <= LONGEST_REPORTED_STATE
    if found and are_short and len(found) <= MOST_ROWS:
        yield _state_table(network, found)
    elif found:
        yield _kind_table(network, found)
        if are_short:
            yield _state_table(network, found[:_LOWEST_SHOWN], lowest_title(_LOWEST_SHOWN))


def _state_table(network: Hopfield, found: Sequence[Minimum], title: object = "") -> Table:
    rows = [[m, network.reported_energy(m), m.label, m.hold_label] for m in found]
    return Table([say("state"), network.energy_symbol, say("kind"), say("stability")], rows, title)


def _kind_table(network: Hopfield, found: Sequence[Minimum], title: object = "") -> Table:
    groups = defaultdict(list)
    for minimum in found:
        groups[minimum.kind].append(minimum)
    rows = [
        [
            name,
            len(group),
            sum(minimum.is_strict for minimum in group),
            *(network.reported_energy(group[end]) for end in (0, -1)),
        ]
        for kind, name in KIND_NAMES.items()
        if (group := groups[kind])
    ]
    depths = [say("{energy} of deepest"), say("{energy} of shallowest")]
    columns = [say("kind"), say("states"), say("strict")]
    columns += [heading.filled(energy=network.energy_symbol) for heading in depths]
    return Table(columns, rows, title)
