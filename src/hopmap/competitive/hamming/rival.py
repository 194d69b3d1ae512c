"""A Hamming net beside the Hopfield net that Hebb's rule makes of the same patterns."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction

from hopmap.competitive.hamming.network import Hamming
from hopmap.discrete import build as hopfield
from hopmap.discrete.learning.asks import capacity
from hopmap.discrete.minima.asks import stable_count
from hopmap.discrete.minima.classification import unstable_patterns
from hopmap.errors import LimitError
from hopmap.exact.states import Coding
from hopmap.text.document import Table
from hopmap.text.style import Style
from hopmap.text.working import Working

_MOST_UNITS_SEARCHED = 24


def connections(network: Hamming, *, working: Working | None = None) -> int:
    """Return the number of weights from one unit to another, in both layers."""
    if working:
        working.add(comparison(network, working.style))
    return network.competitors * (network.size + network.competitors - 1)


def comparison(network: Hamming, style: Style) -> Table:
    inputs, count = network.size, network.competitors
    patterns = [Coding.BIPOLAR.recoded(pattern) for pattern in network.patterns]
    rival = hopfield.build({"units": Coding.BIPOLAR, "patterns": patterns})
    broken = {pattern.state for pattern in unstable_patterns(rival)}
    alone = sum(times == 1 for times in Counter(patterns).values())
    kept = sum(pattern not in broken for pattern in patterns)
    decimal = Style(decimal=True, locale=style.locale).number
    estimate = f"{decimal(Fraction(15, 100))}N = {decimal(capacity(rival, '0.15N'))}"
    rows = [
        ["units", f"2M = {2 * count:,}", f"N = {inputs:,}"],
        ["first layer's connections", f"N·M = {inputs * count:,}", ""],
        ["MAXNET's connections", f"M(M - 1) = {count * (count - 1):,}", ""],
        ["all connections", f"{connections(network):,}", f"N(N - 1) = {inputs * (inputs - 1):,}"],
        ["capacity", "any M distinct patterns", f"about {estimate}"],
        ["patterns that recall themselves", f"{alone} of {count}", f"{kept} of {count}"],
    ]
    if inputs <= _MOST_UNITS_SEARCHED:
        with suppress(LimitError):
            spurious = stable_count(rival) - len(set(patterns) - broken)
            rows.append(["spurious stable states", "0", f"{spurious:,}"])
    return Table(
        [f"N = {inputs}, M = {count}", "Hamming net", "Hopfield net"],
        rows,
        caption="Each direction counts as a connection; self-connections do not. The Hopfield "
        "net has bipolar units, Hebb weights with a zero diagonal, and tie = keep.",
    )
