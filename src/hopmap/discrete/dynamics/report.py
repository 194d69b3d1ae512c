"""Where runs end, in the report of `analyze`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from heapq import nlargest
from itertools import zip_longest
from math import comb

from hopmap.asks.distributions import outcome_text
from hopmap.asks.sections import left_out
from hopmap.discrete.dynamics.basins import Attractor, Basins, members
from hopmap.discrete.dynamics.fields import stable
from hopmap.discrete.dynamics.noise import chance_after, curve_of
from hopmap.discrete.minima.classification import classify
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.states import State
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style, counted, listed

_MOST_ROWS = 16
_MOST_PATTERNS = 8
_MOST_CYCLE_CHARACTERS = 40
_LONGEST_DENOMINATOR = 256
_QUICK_COPIES_TIMES_UNITS = 60_000

Curves = Mapping[int, Mapping[int, Fraction]]
"""The probability of recall by the pattern's number, from 1, and then by flipped bits."""


def basins_section(network: Hopfield, style: Style) -> list[Block]:
    """Return the attractors with their basins, and each pattern's recall against noise.

    Of a network too large for that, return only the recall after a few flips.
    """
    patterns = {n: state for n, state in enumerate(network.patterns, 1) if stable(network, state)}
    shown = dict([*patterns.items()][:_MOST_PATTERNS])
    try:
        basins = Basins(network)
    except InputError as error:
        return [Paragraph(str(error))]
    except LimitError as error:
        curves = _first_flips(network, shown)
        return [left_out(error), *_recall_table(network, curves, len(patterns), style)]
    headline = Paragraph(_headline(basins))
    try:
        shares = basins.shares()
        curves = {number: curve_of(basins, state) for number, state in shown.items()}
    except LimitError as error:
        return [headline, _basin_table(basins, None, style), left_out(error)]
    return [
        headline,
        _basin_table(basins, shares, style),
        *_split_of_runs(network, shares, style),
        *_recall_table(network, curves, len(patterns), style),
    ]


def _headline(basins: Basins) -> str:
    lengths = [len(end) for end in basins.attractors if isinstance(end, frozenset)]
    fixed = len(basins.attractors) - len(lengths)
    parts = [counted(fixed, "fixed point")] * bool(fixed)
    if lengths:
        span = " to ".join(f"{length:,}" for length in sorted({min(lengths), max(lengths)}))
        parts.append(f"{counted(len(lengths), 'cycle')} of {span} states")
    return f"There {'is' if len(basins.attractors) == 1 else 'are'} {listed(parts)}."


def _basin_table(
    basins: Basins, shares: Mapping[Attractor, Fraction] | None, style: Style
) -> Table:
    ends = (
        nlargest(_MOST_ROWS, shares, key=shares.__getitem__)
        if shares
        else basins.attractors[:_MOST_ROWS]
    )
    can, must = zip(
        *([f"{marks.sum():,}" for marks in basins.marks(end)] for end in ends), strict=True
    )
    columns = {"attractor": [*map(_shortened, ends)], "kind": _kinds(basins.network, ends)}
    columns |= {"starts": [*can]} if can == must else {"can end here": [*can], "must": [*must]}
    if more := len(basins.attractors) - len(ends):
        columns["attractor"].append(f"{more:,} more")
    caption = f"Basins count starts, out of {2**basins.network.size:,}."
    if shares:
        chances = [shares[end] for end in ends]
        chances += [Fraction(1) - sum(chances)] * bool(more)
        columns["probability"] = [*map(_printer(chances, style), chances)]
        caption += " The probability is that of ending there from a uniform start."
    return Table([*columns], [*zip_longest(*columns.values(), fillvalue="")], "Basins", caption)


def _printer(chances: Iterable[Fraction], style: Style) -> Callable[[Fraction], str]:
    """Print probabilities alike, so that they can be compared: all as fractions, or all rounded."""
    if all(chance.denominator <= _LONGEST_DENOMINATOR for chance in chances):
        return style.probability
    return lambda chance: f"≈{style.rounded(chance, 4)}" if chance % 1 else str(chance)


def _kinds(network: Hopfield, ends: Sequence[Attractor]) -> list[str]:
    held = [end for end in ends if isinstance(end, State) and stable(network, end)]
    kinds: dict[Attractor, str] = {state: state.description for state in classify(network, held)}
    # A pass that repeats a unit can flip it and flip it back.
    return [
        kinds.get(
            end, "restored by each pass" if isinstance(end, State) else f"cycle of {len(end):,}"
        )
        for end in ends
    ]


def _shortened(end: Attractor) -> str:
    first = min(members(end))
    if len(members(end)) * (len(first) + 2) <= _MOST_CYCLE_CHARACTERS or isinstance(end, State):
        return outcome_text(end)
    return f"{{{first}, …}}"


def _split_of_runs(
    network: Hopfield, shares: Mapping[Attractor, Fraction], style: Style
) -> list[Block]:
    if not network.patterns:
        return []
    patterns = set(network.patterns)
    stored = sum(shares[state] for state in patterns)
    negatives = sum(
        shares[state] for state in set(map(network.units.negative, patterns)) - patterns
    )
    cycles = sum(share for end, share in shares.items() if isinstance(end, frozenset))
    spurious = f"in a spurious state with {style.brief(1 - stored - cycles)}"
    if negatives:
        spurious += f" (the patterns' negatives take {style.brief(negatives)})"
    parts = [f"in a pattern with probability {style.brief(stored)}", spurious]
    parts += [f"in a cycle with {style.brief(cycles)}"] * bool(cycles)
    return [Paragraph(f"From a uniform start a run ends {listed(parts)}.")]


def _first_flips(network: Hopfield, patterns: Mapping[int, State]) -> Curves:
    """Return the start of each curve, as far as it is quick to find."""
    curves: dict[int, dict[int, Fraction]] = {number: {} for number in patterns}
    flips = 1
    with suppress(LimitError):
        while comb(network.size, flips) * network.size <= _QUICK_COPIES_TIMES_UNITS:
            for number, pattern in patterns.items():
                curves[number][flips] = chance_after(network, pattern, flips)
            flips += 1
    return {number: {0: Fraction(1), **curve} for number, curve in curves.items() if curve}


def _recall_table(network: Hopfield, curves: Curves, count: int, style: Style) -> list[Block]:
    if not curves:
        return []
    known = min(map(len, curves.values()))
    last = max(flips for curve in curves.values() for flips in range(known) if curve[flips])
    shown = _printer((chance for curve in curves.values() for chance in curve.values()), style)
    rows = [
        [str(flips), *(shown(curve[flips]) for curve in curves.values())]
        for flips in range(last + 1)
    ]
    if last < network.size < known:
        rest = f"{last + 1}{' or more' * (last + 1 < network.size)}"
        rows.append([rest, *["0"] * len(curves)])
    rows.append(["radius", *(_radius(network, curve) for curve in curves.values())])
    caption = (
        "The probability of ending in each stable pattern after some of its bits are flipped. "
        "Within the radius, recall is certain."
    )
    if count > len(curves):
        caption += f" For the other {count - len(curves):,}, ask 'recall_curve' and 'radius'."
    columns = ["flipped bits", *(f"pattern {number}" for number in curves)]
    return [Table(columns, rows, "Recall against noise", caption)]


def _radius(network: Hopfield, curve: Mapping[int, Fraction]) -> str:
    unsure = [flips for flips, chance in curve.items() if chance < 1]
    return str(unsure[0] - 1) if unsure else f"{'≥ ' * (len(curve) <= network.size)}{max(curve)}"
