"""Join placed nodes by curves with labels, so that nothing overlaps.

Where the `Board` finds no room, the nodes move apart and it is tried again.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, count

from hopmap.figures.geometry import (
    BACKING,
    Box,
    Curve,
    Edge,
    Head,
    Node,
    Pair,
    Text,
    largest,
    text_size,
)
from hopmap.figures.layout.board import CLEARANCE, Board, CrampedError
from hopmap.figures.style import Pen
from hopmap.limits import Limit

TEXT_WIDTH = Limit(
    "A node or label in a graph",
    600,
    "points of width",
    "Use shorter names, or decimal labels with fewer digits.",
)

_MOST_CLEAR_LINKS = 16


@dataclass(frozen=True)
class Plan:
    """Where the nodes stand, and each link's curve and the place of its label on it."""

    nodes: Mapping[str, Node]
    curves: Mapping[Pair, Curve]
    spots: Mapping[Pair, float]

    @classmethod
    def of(cls, board: Board) -> "Plan":
        return cls(board.nodes, board.curves, board.spots)

    def edge(self, ends: Pair, pen: Pen, heads: tuple[Head, Head], text: Text = ()) -> Edge:
        """Return a link as an edge, in either direction."""
        if ends in self.curves:
            return Edge(self.curves[ends], pen, heads, ends, text, self.spots.get(ends, 0.5))
        back = ends[1], ends[0]
        a, b, c, d = self.curves[back]
        return Edge((d, c, b, a), pen, heads, ends, text, 1 - self.spots.get(back, 0.5))

    def redrawn(self, links: Mapping[Pair, complex]) -> "Plan":
        """Return the same nodes with fewer links or smaller labels, which lets curves relax."""
        try:
            return Plan.of(_attempt(self.nodes, links, {}, may_hide=True))
        except CrampedError:
            return self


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
            may_hide = next(attempts) > 1 or len(links) > _MOST_CLEAR_LINKS
            return Plan.of(_attempt(placed, links, tags or {}, may_hide))
        except CrampedError as error:
            a, b = (placed[key].box.centre for key in error.pair)
            size = Box.around(node.box.centre for node in placed.values()).size
            tall = a.imag == b.imag or size.imag > size.real
            wide = size.real > 2 * size.imag
            growth = (1.1, 1.03) if tall else (1.04, 1.14) if wide else (1.08, 1.08)
            placed = {key: _stretched(node, *growth) for key, node in placed.items()}


def fit_any(arrangements: Sequence[Sequence[Node]], links: Mapping[Pair, complex]) -> Plan:
    """Return the plan of an arrangement that needs no repair, or else repair the first.

    Of a small graph, it is the least crowded one; of a large one, the first.
    """
    is_large, boards = len(links) > _MOST_CLEAR_LINKS, []
    for nodes in arrangements:
        with suppress(CrampedError):
            boards.append(_attempt({node.key: node for node in nodes}, links, {}, is_large))
            if is_large:
                return Plan.of(boards[0])
    return Plan.of(min(boards, key=Board.crowding)) if boards else fit(arrangements[0], links)


def _stretched(node: Node, across: float, down: float) -> Node:
    centre = node.box.centre
    return node.at(complex(across * centre.real, down * centre.imag))


def _attempt(
    nodes: Mapping[str, Node],
    links: Mapping[Pair, complex],
    tags: Mapping[str, Box],
    may_hide: bool,
) -> Board:
    sizes = [
        *links.values(),
        *(node.box.size for node in nodes.values()),
        *(tag.size for tag in tags.values()),
    ]
    TEXT_WIDTH.enforce(round(largest(sizes).real))
    beside = [(key, Box(nodes[key].box.centre + tag.centre, tag.size)) for key, tag in tags.items()]
    owned = [*((key, node.box) for key, node in nodes.items()), *beside]
    for (a, one), (b, other) in combinations(owned, 2):
        if a != b and one.overlaps(other, CLEARANCE):
            raise CrampedError((a, b))
    boxes = [box for _, box in owned]
    bounds = Box.around(corner for box in boxes for corner in (box.top_left, box.bottom_right))
    bounds = Box(bounds.centre, bounds.size + (140 + 0.3 * abs(bounds.size)) * (1 + 1j))
    board = Board(nodes, links, [box for _, box in beside], bounds)
    board.join(may_hide)
    return board
