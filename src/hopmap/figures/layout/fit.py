"""Join placed nodes by curves with labels, so that nothing overlaps.

Each link takes its cheapest curve, and its label slides to the clearest spot on that. Where
either fails, the nodes move apart and it is tried again.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, count

import numpy as np

from hopmap.errors import Limit
from hopmap.figures.geometry import BACKING, Box, Curve, Edge, Head, Node, Text, largest, text_size
from hopmap.figures.layout.canvas import SOLID, Canvas
from hopmap.figures.layout.curves import cheapest_curve, sample
from hopmap.figures.style import Pen

Pair = tuple[str, str]

TEXT_WIDTH = Limit(
    "A node or label in a graph",
    600,
    "points of width",
    "Use shorter names, or decimal labels with fewer digits.",
)

_CLEARANCE = 6.0
_HALO = 14.0
_TAG = 2000  # Not solid, since a tag moves with its node and stretching cannot free the way.
_HIDES_A_LINE = 250
_MOST_CLEAR_LINKS = 16
_SPOTS = [0.5 + side * step / 50 for step in range(22) for side in (-1, 1)]


@dataclass(frozen=True)
class Plan:
    """Where the nodes stand, and each link's curve and the place of its label on it."""

    nodes: Mapping[str, Node]
    curves: Mapping[Pair, Curve]
    spots: Mapping[Pair, float]

    def edge(self, ends: Pair, pen: Pen, heads: tuple[Head, Head], text: Text = ()) -> Edge:
        """Return a link as an edge, in either direction."""
        if ends in self.curves:
            return Edge(self.curves[ends], pen, heads, ends, text, self.spots[ends])
        back = ends[1], ends[0]
        a, b, c, d = self.curves[back]
        return Edge((d, c, b, a), pen, heads, ends, text, 1 - self.spots[back])

    def redrawn(self, links: Mapping[Pair, complex]) -> "Plan":
        """Return the same nodes with fewer links or smaller labels, which lets curves relax."""
        try:
            return _attempt(self.nodes, links, {}, may_hide=True)
        except _CrampedError:
            return self


class _CrampedError(Exception):
    """There is too little room between two nodes."""

    def __init__(self, pair: Pair) -> None:
        self.pair = pair


def room_for(text: Text) -> complex:
    """Return the size of an edge's label, 0 for none."""
    return text_size(text) + BACKING if text else 0


def fit(
    nodes: Sequence[Node], links: Mapping[Pair, complex], tags: Mapping[str, Box] | None = None
) -> Plan:
    """Return a plan in which no edge crosses a node, and no label touches a label, node or head.

    `links` gives the size of the label of each. `tags` are boxes to keep clear, placed from the
    centres of their nodes. Those centres must differ: they are stretched apart, in each direction
    a little at least, so that room is found in the end.
    """
    placed, attempts = {node.key: node for node in nodes}, count()
    while True:
        try:
            # A label may hide a piece of another line only where a little more room does not help.
            return _attempt(
                placed,
                links,
                tags or {},
                may_hide=next(attempts) > 1 or len(links) > _MOST_CLEAR_LINKS,
            )
        except _CrampedError as error:
            a, b = (placed[key].box.centre for key in error.pair)
            size = Box.around(node.box.centre for node in placed.values()).size
            tall = a.imag == b.imag or size.imag > size.real
            wide = size.real > 2 * size.imag
            growth = (1.1, 1.03) if tall else (1.04, 1.14) if wide else (1.08, 1.08)
            placed = {key: _stretched(node, *growth) for key, node in placed.items()}


def fit_any(arrangements: Sequence[Sequence[Node]], links: Mapping[Pair, complex]) -> Plan:
    """Return the plan of the first arrangement that needs no repair, or else repair the first."""
    for nodes in arrangements:
        with suppress(_CrampedError):
            placed = {node.key: node for node in nodes}
            return _attempt(placed, links, {}, may_hide=len(links) > _MOST_CLEAR_LINKS)
    return fit(arrangements[0], links)


def _stretched(node: Node, across: float, down: float) -> Node:
    centre = node.box.centre
    return node.at(complex(across * centre.real, down * centre.imag))


def _attempt(
    nodes: Mapping[str, Node],
    links: Mapping[Pair, complex],
    tags: Mapping[str, Box],
    may_hide: bool,
) -> Plan:
    sizes = [
        *links.values(),
        *(node.box.size for node in nodes.values()),
        *(tag.size for tag in tags.values()),
    ]
    TEXT_WIDTH.enforce(round(largest(sizes).real))
    beside = [(key, Box(nodes[key].box.centre + tag.centre, tag.size)) for key, tag in tags.items()]
    owned = [*((key, node.box) for key, node in nodes.items()), *beside]
    for (a, one), (b, other) in combinations(owned, 2):
        if a != b and one.overlaps(other, _CLEARANCE):
            raise _CrampedError((a, b))
    boxes = [box for _, box in owned]
    bounds = Box.around(corner for box in boxes for corner in (box.top_left, box.bottom_right))
    bounds = Box(bounds.centre, bounds.size + (140 + 0.3 * abs(bounds.size)) * (1 + 1j))
    canvas = Canvas(bounds)
    for _, box in beside:
        canvas.paint_box(box, 1, _TAG)
    curves = _route(nodes, links, canvas)
    return Plan(nodes, curves, _place_labels(boxes, curves, links, Canvas(bounds), may_hide))


def _route(
    nodes: Mapping[str, Node], links: Mapping[Pair, complex], canvas: Canvas
) -> dict[Pair, Curve]:
    def paint(keys: Sequence[str], sign: int) -> None:
        for key in keys:
            canvas.paint_box(nodes[key].box, max(_CLEARANCE, canvas.cell), sign * SOLID)
            canvas.paint_box(nodes[key].box, _HALO, sign * 2)

    def length(pair: Pair) -> int:
        return round(abs(nodes[pair[0]].box.centre - nodes[pair[1]].box.centre))

    paint(list(nodes), 1)
    curves = {}
    # Short links have the fewest choices, so they choose first.
    for pair in sorted(links, key=length):
        paint(pair, -1)
        curve = cheapest_curve(
            nodes[pair[0]], nodes[pair[1]], links[pair], canvas, pair[::-1] in links
        )
        if curve is None:
            raise _CrampedError(pair)
        paint(pair, 1)
        curves[pair] = curve
        canvas.paint_line(sample(np.array(curve), canvas.cell))
        for tip in (curve[0], curve[3]):
            canvas.paint_box(Box(tip, 0), 6, 14)
    return curves


def _place_labels(
    boxes: Sequence[Box],
    curves: Mapping[Pair, Curve],
    sizes: Mapping[Pair, complex],
    canvas: Canvas,
    may_hide: bool,
) -> dict[Pair, float]:
    lines = {pair: sample(np.array(curve), canvas.cell) for pair, curve in curves.items()}
    for box in boxes:
        canvas.paint_box(box, 1, SOLID)
    for pair, curve in curves.items():
        canvas.paint_line(lines[pair], 8)
        for _, tip, base in Edge(curve, Pen(width=2), ("filled", "filled")).arrowheads():
            canvas.paint_box(Box.around([tip, base]), 1, SOLID)
    spots = dict.fromkeys(curves, 0.5)
    choices = {p: _free_spots(curves[p], sizes[p], canvas) for p in curves if sizes[p]}
    for pair in sorted(choices, key=lambda pair: len(choices[pair])):
        canvas.paint_line(lines[pair], -8)
        costs = {t: canvas.cost_of_box(box) for t, box in choices[pair].items()}
        best = min(costs, key=lambda t: costs[t] + round(120 * abs(t - 0.5)), default=None)
        if best is None or costs[best] >= (SOLID if may_hide else _HIDES_A_LINE):
            raise _CrampedError(pair)
        canvas.paint_line(lines[pair], 8)
        canvas.paint_box(choices[pair][best], 0, SOLID)
        spots[pair] = best
    return spots


def _free_spots(curve: Curve, size: complex, canvas: Canvas) -> dict[float, Box]:
    edge = Edge(curve, Pen())
    boxes = {t: Box(edge.point(t), size) for t in _SPOTS}
    return {t: box for t, box in boxes.items() if canvas.cost_of_box(box) < SOLID}
