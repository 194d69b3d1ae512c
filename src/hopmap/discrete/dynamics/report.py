"""The energy theorem, the basins and recall against noise, in the report of `analyze`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from heapq import nlargest
from itertools import count
from math import comb

from hopmap.asks.report import left_out
from hopmap.discrete.dynamics.basins import (
    Attractor,
    Basins,
    Violation,
    broken_assumptions,
    curve_of,
    noisy_runs,
    rising_step,
)
from hopmap.discrete.dynamics.ending_working import short_end
from hopmap.discrete.dynamics.updates import (
    changing_units,
)
from hopmap.discrete.minima.classification import classify
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.states import State
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formula import between, brief, fraction, math, rounded
from hopmap.text.message import say, say_count, together
from hopmap.text.values import Deferred, Text

_MOST_ROWS = 16
_MOST_PATTERNS = 8
_LONGEST_DENOMINATOR = 256
_QUICK_COPIES_TIMES_UNITS = 60_000

_VIOLATIONS = {
    Violation.ASYMMETRIC_WEIGHTS: say("The weights are not symmetric."),
    Violation.NEGATIVE_SELF_CONNECTION: say("A self-connection is negative."),
    Violation.SYNCHRONOUS_UPDATE: say("The units are updated all at once."),
}

Curves = Mapping[int, Mapping[int, Fraction]]
"""The probability of recall by the pattern's index, and then by flipped bits."""


def theorem_finding(network: Hopfield) -> Text:
    """Say whether the energy theorem applies and, if not, show a step that raises the energy."""
    if broken := broken_assumptions(network):
        causes = [_VIOLATIONS[violation] for violation in broken]
        return together(*causes, say("So the energy theorem does not apply."), _rise(network))
    if network.weights.has_diagonal:
        return say(
            "The energy theorem does not apply in full, since there are self-connections. None is "
            "negative, so no update at $T = 0$ raises the standard energy, but a stable state may "
            "have a neighbour of lower energy."
        )
    return say("The energy theorem applies: no update at $T = 0$ raises the standard energy.")


def _rise(network: Hopfield) -> Text | None:
    try:
        step = rising_step(network)
    except LimitError:
        return None  # It is only an example.
    if step is None:
        return say("Even so, no update of this network raises the standard energy.")
    before, after = map(network.energy, step)
    rise = say("The update {update} raises the standard energy from {before} to {after}.")
    return rise.filled(update=between("→", step), before=before, after=after)


def basins_section(network: Hopfield) -> list[Block]:
    """Return the attractors with their basins, and each pattern's recall against noise.

    Of a network too large for that, return only the recall after a few flips.
    """
    numbered = enumerate(network.patterns)
    patterns = {n: state for n, state in numbered if not changing_units(network, state)}
    shown = dict([*patterns.items()][:_MOST_PATTERNS])
    try:
        basins = Basins(network)
    except InputError:
        return [Paragraph(say("Left out, since the order of the updates omits a unit."))]
    except LimitError as error:
        curves = _first_flips(network, shown)
        return [left_out(error), *_recall_table(network, curves, len(patterns))]
    headline = Paragraph(_headline(basins))
    try:
        shares = basins.shares()
        curves = {number: curve_of(basins, state) for number, state in shown.items()}
    except LimitError as error:
        return [headline, _basin_table(basins, {}), left_out(error)]
    return [
        headline,
        _basin_table(basins, shares),
        *_split_of_runs(network, shares),
        *_recall_table(network, curves, len(patterns)),
    ]


def _headline(basins: Basins) -> Text:
    lengths = [len(end) for end in basins.attractors if isinstance(end, frozenset)]
    fixed = say_count(
        "There is {n} fixed point.",
        "There are {n} fixed points.",
        len(basins.attractors) - len(lengths),
    )
    if not lengths:
        return fixed
    span = "–".join(map(str, sorted({min(lengths), max(lengths)})))
    cycles = say_count(
        "There is {n} cycle, of length {span}.",
        "There are {n} cycles, of length {span}.",
        len(lengths),
        span=span,
    )
    return together(fixed, cycles)


def _basin_table(basins: Basins, shares: Mapping[Attractor, Fraction]) -> Table:
    """Return the largest basins or, without `shares`, the first."""
    ends = nlargest(_MOST_ROWS, basins.attractors, key=lambda end: shares.get(end, 0))
    sizes = [[int(marks.sum()) for marks in basins.marks(end)] for end in ends]
    is_certain = all(can == must for can, must in sizes)
    counts = [say("starts")] if is_certain else [say("can end here"), say("must end here")]
    columns = [say("attractor"), say("kind"), *counts]
    rows = [
        [short_end(end), kind, *size[: len(counts)]]
        for end, kind, size in zip(ends, _kinds(basins.network, ends), sizes, strict=True)
    ]
    chances = [shares.get(end, Fraction(0)) for end in ends]
    if more := len(basins.attractors) - len(ends):
        rows.append([say_count("{n} more", "{n} more", more), *[""] * (len(columns) - 1)])
        chances.append(Fraction(1) - sum(chances))
    caption = [say("Basins count starts, out of {all}.", all=2**basins.network.size)]
    if shares:
        columns.append(say("probability"))
        caption.append(say("The probability is that of ending there from a uniform start."))
        for row, shown in zip(rows, map(_printer(chances), chances), strict=True):
            row.append(shown)
    return Table(columns, rows, say("Basins"), together(*caption))


def _printer(chances: Iterable[Fraction]) -> Callable[[Fraction], Text]:
    """Print probabilities alike, so that they can be compared: all as fractions, or all rounded."""
    are_short = all(chance.denominator <= _LONGEST_DENOMINATOR for chance in chances)
    return fraction if are_short else _approximate


def _approximate(chance: Fraction) -> Text:
    if chance in (0, 1):
        return fraction(chance)
    return Deferred(lambda style: math("≈{p}", p=rounded(chance, style.digits or 4)))


def _kinds(network: Hopfield, ends: Sequence[Attractor]) -> Iterator[Text]:
    held = [end for end in ends if isinstance(end, State) and not changing_units(network, end)]
    labels: dict[State, Text] = {state: state.label for state in classify(network, held)}
    for end in ends:
        if isinstance(end, State):
            # A pass that repeats a unit can flip it and flip it back.
            yield labels.get(end, say("restored by each pass"))
        else:
            yield say("cycle of length {n}", n=len(end))


def _split_of_runs(network: Hopfield, shares: Mapping[Attractor, Fraction]) -> Iterator[Block]:
    if not network.patterns:
        return
    patterns = set(network.patterns)
    stored = sum(shares[state] for state in patterns)
    mirrored = {*map(network.units.negative, patterns)} if network.whole is network else set()
    negatives = sum(shares[state] for state in mirrored - patterns)
    cycles = sum(share for end, share in shares.items() if isinstance(end, frozenset))
    split = say(
        "From a uniform start a run ends in a pattern with probability {stored}, and in a "
        "spurious state with {spurious}.",
        stored=brief(stored),
        spurious=brief(1 - stored - cycles),
    )
    mirror = say("Of that, the patterns' negatives take {p}.", p=brief(negatives))
    circling = say("It ends in a cycle with probability {p}.", p=brief(cycles))
    yield Paragraph(together(split, mirror if negatives else None, circling if cycles else None))


def _first_flips(network: Hopfield, patterns: Mapping[int, State]) -> Curves:
    """Return the start of each curve, as far as it is quick to find."""
    curves: dict[int, dict[int, Fraction]] = {number: {0: Fraction(1)} for number in patterns}
    for number, pattern in patterns.items():
        with suppress(LimitError):
            for flips in count(1):
                if not 0 < comb(network.size, flips) * network.size <= _QUICK_COPIES_TIMES_UNITS:
                    break
                curves[number][flips] = noisy_runs(network, pattern, flips).share(pattern)
    return {number: curve for number, curve in curves.items() if len(curve) > 1}


def _recall_table(network: Hopfield, curves: Curves, stable_patterns: int) -> Iterator[Block]:
    if not curves:
        return
    known = min(map(len, curves.values()))
    last = max(flips for curve in curves.values() for flips in range(known) if curve[flips])
    shown = _printer(chance for curve in curves.values() for chance in curve.values())
    rows: list[list[object]] = [
        [flips, *(shown(curve[flips]) for curve in curves.values())] for flips in range(last + 1)
    ]
    if last < network.size < known:
        rest = say("{n} or more", n=last + 1) if last + 1 < network.size else last + 1
        rows.append([rest, *[0] * len(curves)])
    rows.append([say("radius"), *(_radius(network, curve) for curve in curves.values())])
    caption = say(
        "The probability of ending in each stable pattern after some of its bits are flipped. "
        "Within the radius, recall is certain."
    )
    others = say("For the other stable patterns, ask recall_curve and radius.")
    names = map(network.pattern_name, curves)
    columns = [say("flipped bits"), *(say("pattern {number}", number=name) for name in names)]
    notes = together(caption, others if stable_patterns > len(curves) else None)
    yield Table(columns, rows, say("Recall against noise"), notes)


def _radius(network: Hopfield, curve: Mapping[int, Fraction]) -> object:
    if unsure := [flips for flips, chance in curve.items() if chance < 1]:
        return unsure[0] - 1
    return math("≥{n}", n=max(curve)) if len(curve) <= network.size else network.size
