"""Curves and their labels among nodes that stand still.

Each link takes its cheapest curve, and its label slides to the clearest spot on that. In a dense
graph, the links that still pass under a label or hide a line are then lifted and laid again.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from hopmap.figures.geometry import Box, Curve, Edge, Node, Pair
from hopmap.figures.layout.canvas import SOLID, Canvas, Points
from hopmap.figures.layout.curves import cheapest_curve, sample
from hopmap.figures.style import Pen

CLEARANCE = 6.0

_HALO = 14.0
_TAG = 2000  # Not solid, since a tag moves with its node and stretching cannot free the way.
_HIDES_A_LINE = 250
_UNDER_A_LABEL = 110
"""For each cell of a line: about what it adds to the cost of the label."""
_BEND = 80
_ROUNDS = 3
_SPOTS = [0.5 + side * step / 50 for step in range(22) for side in (-1, 1)]


class CrampedError(Exception):
    """There is too little room between two nodes."""

    def __init__(self, pair: Pair) -> None:
        self.pair = pair


class Board:
    """`links` gives the size of each one's label. `join` fills in `curves` and labels' `spots`."""

    def __init__(
        self,
        nodes: Mapping[str, Node],
        links: Mapping[Pair, complex],
        tags: Sequence[Box],
        bounds: Box,
    ) -> None:
        self.curves: dict[Pair, Curve] = {}
        self.spots: dict[Pair, float] = {}
        self.nodes, self._links = nodes, links
        self._for_lines, self._for_labels, self._covered = (Canvas(bounds) for _ in range(3))
        self._points = cache(self._sampled)
        self._paint_nodes(nodes, 1)
        for box in tags:
            self._for_lines.paint_box(box, 1, _TAG)
        for box in (*tags, *(node.box for node in nodes.values())):
            self._for_labels.paint_box(box, 1, SOLID)

    def join(self, may_hide: bool) -> None:
        """Raise `CrampedError` if there is no room. Only if `may_hide` can a label be on a line."""
        # Those with the fewest choices choose first.
        for pair in sorted(self._links, key=self._length):
            if not (curve := self._cheapest_curve(pair)):
                raise CrampedError(pair)
            self.curves[pair] = curve
            self._paint_line(curve, 1)
        choices = {p: self._free_spots(p, c) for p, c in self.curves.items() if self._links[p]}
        for pair in sorted(choices, key=lambda pair: len(choices[pair])):
            curve = self.curves[pair]
            self._for_labels.paint_line(self._points(curve), -8)
            self.spots[pair], cost = self._clearest_spot(choices[pair])
            if cost >= (SOLID if may_hide else _HIDES_A_LINE):
                raise CrampedError(pair)
            self._for_labels.paint_line(self._points(curve), 8)
            self._paint_label(pair, 1)
        for _ in range(_ROUNDS * bool(may_hide and self.spots)):
            if not sum(map(self._lay_again, self.curves)):
                break

    def crowding(self) -> int:
        """Return a measure of how much lies close to the labels, and of how many lines bend."""
        total = 0
        for pair, curve in self.curves.items():
            total += _BEND * (not Edge(curve, Pen()).is_straight)
            if self._links[pair]:
                self._paint(pair, -1)
                label = self._label(pair, curve, self.spots[pair])
                total += self._for_labels.cells_taken(label, _HALO)
                self._paint(pair, 1)
        return total

    def _lay_again(self, pair: Pair) -> bool:
        """Return whether a link that is in trouble found a better curve or spot."""
        old = self.curves[pair]
        self._paint(pair, -1)
        least, is_better = self._trouble(pair, old, self.spots.get(pair, 0.5)), False
        if least >= _HIDES_A_LINE:
            for curve in filter(None, (old, self._cheapest_curve(pair))):
                spot, _ = self._clearest_spot(self._free_spots(pair, curve))
                if (trouble := self._trouble(pair, curve, spot)) < least:
                    self.curves[pair], self.spots[pair] = curve, spot
                    least, is_better = trouble, True
        self._paint(pair, 1)
        return is_better

    def _trouble(self, pair: Pair, curve: Curve, spot: float) -> int:
        """Return the cost of what a lifted link would hide, or be hidden by."""
        cost = _UNDER_A_LABEL * int(self._covered.cost_of_lines(self._points(curve)))
        cost += SOLID * sum(self._covered.cost_of_box(head) for head in _heads(curve))
        if self._links[pair]:
            box = self._label(pair, curve, spot)
            cost += SOLID * any(box.overlaps(head, 1) for head in _heads(curve))
            cost += self._for_labels.cost_of_box(box)
        return cost

    def _length(self, pair: Pair) -> int:
        return round(abs(self.nodes[pair[0]].box.centre - self.nodes[pair[1]].box.centre))

    def _sampled(self, curve: Curve) -> Points:
        return sample(np.array(curve), self._for_lines.cell)

    def _cheapest_curve(self, pair: Pair) -> Curve | None:
        start, end = (self.nodes[key] for key in pair)
        has_twin = pair[::-1] in self._links
        self._paint_nodes(pair, -1)
        curve = cheapest_curve(start, end, self._links[pair], self._for_lines, has_twin)
        self._paint_nodes(pair, 1)
        return curve

    def _label(self, pair: Pair, curve: Curve, spot: float) -> Box:
        return Box(Edge(curve, Pen()).point(spot), self._links[pair])

    def _free_spots(self, pair: Pair, curve: Curve) -> dict[float, Box]:
        heads, spots = _heads(curve), _SPOTS if self._links[pair] else ()
        return {
            spot: box
            for spot in spots
            if self._for_labels.cost_of_box(box := self._label(pair, curve, spot)) < SOLID
            and not any(box.overlaps(head, 1) for head in heads)
        }

    def _clearest_spot(self, choices: Mapping[float, Box]) -> tuple[float, int]:
        costs = {spot: self._for_labels.cost_of_box(box) for spot, box in choices.items()}
        best = min(costs, key=lambda t: costs[t] + round(120 * abs(t - 0.5)), default=0.5)
        return best, costs.get(best, SOLID)

    def _paint(self, pair: Pair, sign: int) -> None:
        self._paint_line(self.curves[pair], sign)
        self._paint_label(pair, sign)

    def _paint_nodes(self, keys: Iterable[str], sign: int) -> None:
        for box in (self.nodes[key].box for key in keys):
            self._for_lines.paint_box(box, max(CLEARANCE, self._for_lines.cell), sign * SOLID)
            self._for_lines.paint_box(box, _HALO, sign * 2)

    def _paint_line(self, curve: Curve, sign: int) -> None:
        self._for_lines.paint_line(self._points(curve), sign)
        self._for_labels.paint_line(self._points(curve), sign * 8)
        for tip, head in zip((curve[0], curve[3]), _heads(curve), strict=True):
            self._for_lines.paint_box(Box(tip, 0), 6, sign * 14)
            self._for_labels.paint_box(head, 1, sign * SOLID)

    def _paint_label(self, pair: Pair, sign: int) -> None:
        if self._links[pair]:
            box = self._label(pair, self.curves[pair], self.spots[pair])
            self._for_lines.paint_box(box, 0, sign * _UNDER_A_LABEL)
            self._for_labels.paint_box(box, 0, sign * SOLID)
            # Two labels that nearly touch read as one.
            self._for_labels.paint_box(box, _HALO, sign)
            self._covered.paint_box(box, 0, sign)


def _heads(curve: Curve) -> list[Box]:
    edge = Edge(curve, Pen(width=2), ("filled", "filled"))
    return [Box.around([tip, base]) for _, tip, base in edge.arrowheads()]
