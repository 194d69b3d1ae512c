"""The patterns' overlaps and the estimates of capacity, in the report of `learn`."""

from fractions import Fraction

from hopmap.discrete.learning.capacity import ESTIMATES, bit_error, capacity, chance_text
from hopmap.discrete.learning.overlaps import crosstalk, overlaps
from hopmap.discrete.network import Hopfield
from hopmap.errors import LimitError
from hopmap.exact.real import rounded
from hopmap.exact.states import Coding
from hopmap.networks.network import Network
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.style import Style, counted, subscript

_MOST_PATTERNS = 12
_ROWS = (
    *((estimate, None) for estimate in ("N/(4 ln N)", "N/(2 ln N)", "0.138N", "0.15N")),
    *(("gaussian", error) for error in ("0.001", "0.01", "0.05")),
)


def overlaps_section(network: Hopfield) -> list[Block]:
    """Return the overlaps and the weak-correlation test, unless there is but one pattern."""
    (sums, bound), count = crosstalk(network), len(network.patterns)
    if count < 2:
        return []
    blocks: list[Block] = [Heading("Overlaps")]
    scale = network.conventions.scale
    is_positive = isinstance(scale, str) or scale > 0
    applies = network.units is Coding.BIPOLAR and not any(network.offsets) and is_positive
    if count <= _MOST_PATTERNS:
        names = [f"x{subscript(number)}" for number in range(1, count + 1)]
        rows = [
            [name, *map(str, row), str(total), *["passes" if total < bound else "fails"] * applies]
            for name, row, total in zip(names, overlaps(network), sums, strict=True)
        ]
        columns = ["xⱼ·xₖ", *names, "Σ |xⱼ·xₖ|, k ≠ j", *["test"] * applies]
        blocks.append(Table(columns, rows, caption="The patterns are read as ±1."))
    if not applies:
        return [
            *blocks,
            Paragraph("The weak-correlation test needs ±1 units, no thresholds and a scale > 0."),
        ]
    keeps = network.conventions.diagonal == "keep"
    text = (
        f"Weak-correlation test: with the diagonal {'kept' if keeps else 'at zero'}, Hebb's rule "
        f"is sure to hold pattern j if Σ |xⱼ·xₖ| over k ≠ j is below N{' - P' * (not keeps)} = "
        f"{bound}. That holds for {sum(total < bound for total in sums)} of the {count} patterns."
    )
    failing = " One that fails may still be stable." * (max(sums) >= bound)
    return [*blocks, Paragraph(text + failing)]


def capacity_section(network: Network, size: int, count: int | None, style: Style) -> list[Block]:
    """Return the estimates for `size` units, each beside the exact chance of a wrong bit."""
    if size < 2:
        return []
    rows = [["these patterns", str(count), *_errors(network, size, count, style)]] if count else []
    for estimate, error in _ROWS:
        patterns = capacity(network, estimate, size, Fraction(error) if error else None)
        whole = int(rounded(patterns - Fraction(1, 2), 0)) if patterns >= 1 else 0
        name = f"Gaussian, error {error}" if error else estimate
        rows.append([name, style.rounded(patterns, 2), *_errors(network, size, whole, style)])
    conventions = network.conventions
    caption = (
        "The bit error is the chance that an update can change a given bit of a stored pattern, at "
        f"the whole part of P, with tie = {conventions.tie} and diagonal = {conventions.diagonal}. "
        "The Gaussian formula is ½·erfc(√(N/2P))."
    )
    title = f"Hebb's rule on {counted(size, 'bipolar unit')}, with P random patterns"
    sources = [f"{name}, by {ESTIMATES[name]}." for name, error in _ROWS if not error]
    return [
        Heading("Capacity"),
        Table(["estimate", "P", "exact bit error", "Gaussian"], rows, title, caption),
        Lines(["The estimates are for large N.", *sources]),
    ]


def _errors(network: Network, size: int, count: int, style: Style) -> list[str]:
    if not count:
        return ["-", "-"]
    gaussian = chance_text(bit_error(network, size, count, exact=False), style)
    try:
        return [chance_text(bit_error(network, size, count), style, fractions=False), gaussian]
    except LimitError:
        return ["past the limit", gaussian]
