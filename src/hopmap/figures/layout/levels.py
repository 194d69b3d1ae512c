"""Nodes at heights by their level, and the axis that names the levels."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from math import inf, sqrt

from hopmap.figures.geometry import Box, Drawing, Edge, Label, Line, Node, Pair, largest, straight
from hopmap.figures.layout.columns import choose_columns, extent
from hopmap.figures.layout.frame import zoom_for
from hopmap.figures.style import GREY, GRID, MIST, Pen

_TICK_SIZE, _LARGEST_TICK = 13, 16
_LEAST_PITCH = 24
_MOST_PITCH = 108
_USUAL_HEIGHT = 54
_MOST_CHOICES = 8
_SLIDE, _MOST_WIDENING = 1.5, 1.6
_WIDE_ENOUGH = 1100
_MOST_IN_ROW = 12
_MOST_LINKS_IN_ROW = 3


def arrange(
    nodes: Sequence[Node],
    levels: Mapping[str, Fraction],
    pairs: Collection[Pair],
    label: complex,
    true_scale: bool = False,
) -> list[list[Node]]:
    """Return ways to place the nodes at their levels so that `pairs` join cleanly, best first.

    Levels are evenly spaced unless `true_scale`. One with many nodes or links in it gets two rows.
    """
    lowered = set() if true_scale else _second_rows(levels, pairs)
    rows = [(-levels[node.key], node.key in lowered) for node in nodes]
    ranks = {row: rank for rank, row in enumerate(sorted(set(rows)))}
    # Edges that fan out across a wide row need height to stay apart.
    most = max(_MOST_PITCH + label.imag * (len(ranks) < 4), 50 + 14 * max(Counter(rows).values()))
    side = extent(len(nodes), len(pairs))
    pitch = min(
        most * max(1, side / sqrt(len(nodes))),
        max(_LEAST_PITCH, (160 + 98 * side) / max(1, len(ranks) - 1)),
    )
    size = largest(node.box.size for node in nodes)
    pitch *= max(1, size.imag / _USUAL_HEIGHT)
    if true_scale:
        scaled = true_heights(levels.values(), pitch * (len(ranks) - 1))
        heights = [round(scaled[levels[node.key]]) for node in nodes]
    else:
        heights = [round(pitch) * ranks[row] for row in rows]
    index = {node.key: number for number, node in enumerate(nodes)}
    joined = [(index[a], index[b]) for a, b in pairs]
    choices = choose_columns(heights, joined, size, label)
    return [
        [node.at(complex(x, y)) for node, x, y in zip(nodes, xs, heights, strict=True)]
        for xs in (_widened(choice, max(heights)) for choice in choices[:_MOST_CHOICES])
    ]


def _widened(xs: Sequence[int], height: int) -> list[int]:
    """Spread a narrow arrangement toward the shape of a slide, which gives its labels room."""
    factor = min(_MOST_WIDENING, max(1, min(_SLIDE * height, _WIDE_ENOUGH) / (max(xs) or 1)))
    return [round(factor * x) for x in xs]


def true_heights(levels: Collection[Fraction], total: float) -> dict[Fraction, float]:
    """Return each level's y: 0 for the highest and `total` for the lowest."""
    top, span = max(levels), max(levels) - min(levels) or 1
    return {level: total * float((top - level) / span) for level in levels}


def _second_rows(levels: Mapping[str, Fraction], pairs: Collection[Pair]) -> set[str]:
    """Return the nodes to put a row lower, so that most links inside a level join its two rows."""
    inside = [(a, b) for a, b in pairs if levels[a] == levels[b]]
    links, sizes = Counter(levels[a] for a, _ in inside), Counter(levels.values())
    lower: dict[str, bool] = {}
    for first in levels:
        fits = links[levels[first]] <= _MOST_LINKS_IN_ROW and sizes[levels[first]] <= _MOST_IN_ROW
        if first in lower or fits:
            continue
        placed = [is_lower for key, is_lower in lower.items() if levels[key] == levels[first]]
        lower[first], pending = 2 * sum(placed) < len(placed), [first]
        while pending:
            key = pending.pop()
            for other in [end for pair in inside if key in pair for end in pair]:
                if other not in lower:
                    lower[other] = not lower[key]
                    pending.append(other)
    return {key for key, is_lower in lower.items() if is_lower}


def axis(
    ticks: Sequence[tuple[str, Collection[float]]], title: str, beside: Box, downward: bool
) -> Drawing:
    """Return an axis left of `beside`. A tick has one y, for a rule, or two, for a band."""
    x, right = beside.top_left.real - 22, beside.bottom_right.real + 10
    top, bottom = beside.top_left.imag - 22, beside.bottom_right.imag + 4
    rules, names, size = [], {}, min(_TICK_SIZE * zoom_for(beside), _LARGEST_TICK)
    for name, ys in ticks:
        y, height = (min(ys) + max(ys)) / 2, max(ys) - min(ys)
        pen = Pen(MIST, height + 18) if height else Pen(GRID, 0.8)
        rules.append(Edge(straight(complex(x - 4, y), complex(right, y)), pen))
        names[y] = Label(complex(x - 8, y), (Line(name, size),), "end")
    start, end = (top, bottom) if downward else (bottom, top)
    rules.append(Edge(straight(x + start * 1j, x + end * 1j), Pen(GREY, 1), ("none", "filled")))
    # At true scale two levels may be too close to name both.
    labels = [names[y] for y, below in pairwise([*sorted(names), inf]) if below - y > 1.25 * size]
    labels.append(Label(complex(x - 30, top - size), (Line(title, size),), "start"))
    return Drawing(labels=tuple(labels), rules=tuple(rules))
