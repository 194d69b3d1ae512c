"""A graph whose nodes and lines have their places, and the clear spots for its labels and loops."""

from cmath import rect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf, pi

import numpy as np
from numpy.typing import NDArray

from hopmap.figures.geometry import (
    BACKING,
    Box,
    Curve,
    Edge,
    Ends,
    Head,
    Shape,
    Stack,
    points_on,
    text_size,
)
from hopmap.figures.style import Pen

Points = NDArray[np.complex128]
Floats = NDArray[np.float64]
Links = Mapping[Ends, complex]
"""The pairs of nodes that a line joins, each with the size of its label, or 0. A loop has one node
twice."""

_STEP = 3.0
"""Between the points by which a line is judged."""
HEAD = 10.0
SHORTEST = 24.0
LOOP = 34.0
"""How far a loop reaches from its node, without its label."""
_ON_A_LINE = 10
"""The cost of such a spot for a label."""


@dataclass(frozen=True)
class Plan:
    """Where the nodes stand, each link's curve, and the place of its label on that.

    A spot is a parameter of the curve and a shift from there. The labels of the `hidden` links
    have no clear spot: only on another line or, in a dense graph from `arranged`, none at all.
    """

    nodes: Mapping[str, Shape]
    curves: Mapping[Ends, Curve]
    spots: Mapping[Ends, tuple[float, complex]] = field(default_factory=dict)
    hidden: frozenset[Ends] = frozenset()

    def edge(self, ends: Ends, pen: Pen, heads: tuple[Head, Head], text: Stack = ()) -> Edge:
        """Return a link as an edge, in either direction."""
        known = ends if ends in self.curves else (ends[1], ends[0])
        curve, (along, shift) = self.curves[known], self.spots.get(known, (0.5, 0))
        if known != ends:
            curve, along = curve[::-1], 1 - along
        # The label may be smaller than the room that was kept for it.
        most = _farthest_shift(room_for(text))
        shift = complex(np.sign(shift.real) * most.real, np.sign(shift.imag) * most.imag)
        return Edge(curve, pen, heads, ends, text, along, shift)


def _farthest_shift(label: complex) -> complex:
    """Return how far a label can move off its line, and still have that under it."""
    return label / 2 - (7 + 6j)


def room_for(text: Stack) -> complex:
    """Return the size of an edge's label, 0 for none."""
    return text_size(text) + BACKING if text else 0


def border(box: Box, toward: complex) -> complex:
    way, half = toward - box.centre, box.size / 2 + 3 + 3j
    if half.real == half.imag:
        return box.centre + half.real * way / abs(way)
    return box.centre + way / max(abs(way.real) / half.real, abs(way.imag) / half.imag)


def labelled(
    plan: Plan, links: Links, tags: Sequence[Box] = (), may_omit: bool = False
) -> Plan | None:
    """Return a plan with its labels placed, or None if anything would overlap.

    If it `may_omit` labels, one that has no spot at all counts as hidden.
    """
    if not links:
        return plan
    if not (looped := _with_loops(plan, links)):
        return None
    plan = looped
    traces = {ends: _trace(curve) for ends, curve in plan.curves.items()}
    every = np.concatenate([points for _, points in traces.values()])
    owners = np.repeat(range(len(traces)), [len(points) for _, points in traces.values()])
    boxes = [*(node.box for node in plan.nodes.values()), *tags]
    if min(len(points) for _, points in traces.values()) * _STEP < SHORTEST:
        return None
    if any(_is_crossed(node, every) for node in plan.nodes.values()):
        return None
    if any(_within(every, tag.centre, tag.size).any() for tag in tags):
        return None
    middle = int(HEAD / 2 / _STEP)
    heads = [points[end] for _, points in traces.values() for end in (middle, -1 - middle)]
    centres = np.array([*(box.centre for box in boxes), *heads])
    sizes = np.array([*(box.size + 4 + 4j for box in boxes), *[HEAD * (1 + 1j)] * len(heads)])
    choices = {}
    for number, ends in enumerate(traces):
        if size := links[ends]:
            along, points = traces[ends]
            reach = Box.around(points[[0, -1]].tolist() + points[::4].tolist())
            is_near = _within(every, reach.centre, reach.size + 2 * size + 40 + 40j)
            others = every[is_near & (owners != number)]
            offered, shifts, costs = _offers(points, size, others, centres, sizes)
            choices[ends] = along[offered], shifts, points[offered] + shifts, costs
    return _with_spots(plan, links, choices, may_omit)


def _offers(
    points: Points, size: complex, others: Points, centres: Points, sizes: Points
) -> tuple[NDArray[np.intp], Points, Floats]:
    """Return where a label is clear of some boxes: points of its line, shifts, and their costs.

    On a crowded line it may also sit off centre, if then no other line is under it.
    """
    places = np.arange(0, len(points), max(1, len(points) // 40))
    across, down = _farthest_shift(size).real, 1j * _farthest_shift(size).imag
    found = []
    for shift in (0, across, -across, down, -down):
        offered = places[~_within(points[places, None] + shift, centres, sizes + size).any(axis=1)]
        spots = points[offered, None] + shift
        hides = _within(others, spots, size + 1 + 1j).sum(axis=1)
        costs = _ON_A_LINE * (hides > 0) + 0.2 * hides + abs(offered / len(points) - 0.5)
        costs += 1 if shift else 0.3 * _within(others, spots, size + 16 + 16j).any(axis=1)
        kept = hides == 0 if shift else hides >= 0
        found.append((offered[kept], np.full(kept.sum(), shift, complex), costs[kept]))
        if not shift and np.count_nonzero(hides == 0) * _STEP > 2 * abs(size):
            break
    offered, shifts, costs = map(np.concatenate, zip(*found, strict=True))
    return offered, shifts, costs


def _with_loops(plan: Plan, links: Links) -> Plan | None:
    """Turn each loop to the side of its node where it meets the fewest lines, and no node."""
    curves, taken = dict(plan.curves), [node.box for node in plan.nodes.values()]
    for key in (a for a, b in links if a == b):
        box, label = plan.nodes[key].box, links[key, key]
        every = np.concatenate([[box.centre], *(_trace(curve)[1] for curve in curves.values())])
        offers: list[tuple[int, int, Curve, Box]] = []
        for turn in sorted(range(16), key=lambda turn: abs(rect(1, turn * pi / 8).imag)):
            loop = _loop(box, rect(1, turn * pi / 8), label)
            tip = Box(complex(points_on(loop, 0.5)), label + 8 + 8j)
            body = Box.around([*points_on(loop, np.linspace(0.1, 0.9, 9)).tolist()])
            if not any(tip.overlaps(x) or (x != box and body.overlaps(x)) for x in taken):
                met = sum(
                    _within(every, x.centre, x.size).sum() * k for x, k in ((tip, 5), (body, 1))
                )
                offers.append((met, len(offers), loop, tip))
        if not offers:
            return None
        _, _, curves[key, key], tip = min(offers)
        taken.append(tip)
    return replace(plan, curves=curves)


def _loop(box: Box, way: complex, label: complex) -> Curve:
    """Return a loop that leaves a box in a direction, with room for a label on its tip."""
    middle = border(box, box.centre + way)
    start, end = (border(box, middle + side * 10j * way) for side in (-1, 1))
    reach = 4 / 3 * (LOOP + abs(way.real) * label.real / 4)
    width = 26 + abs(way.imag) * label.real
    return start, start + way * (reach - 1j * width), end + way * (reach + 1j * width), end


def _with_spots(
    plan: Plan,
    links: Links,
    choices: Mapping[Ends, tuple[Floats, Points, Points, Floats]],
    may_omit: bool,
) -> Plan | None:
    """Give each label its cheapest free spot. Those with the fewest good ones choose first."""
    spots, hidden = {}, set()
    taken: list[complex] = []
    sizes: list[complex] = []
    for ends in sorted(choices, key=lambda ends: float((1 / (1 + choices[ends][3])).sum())):
        along, shifts, points, costs = choices[ends]
        reach = np.array(sizes) + links[ends]
        blocked, close = (
            _within(points[:, None], np.array(taken), reach + gap).any(axis=1)
            for gap in (3 + 3j, 20 + 14j)
        )
        if blocked.all() and not may_omit:
            return None
        if blocked.all():
            hidden.add(ends)
            continue
        best = np.where(blocked, inf, costs + close).argmin()
        spots[ends] = float(along[best]), complex(shifts[best])
        if costs[best] >= _ON_A_LINE:
            hidden.add(ends)
        taken.append(points[best])
        sizes.append(links[ends])
    return replace(plan, spots=spots, hidden=frozenset(hidden))


def _trace(curve: Curve) -> tuple[Floats, Points]:
    """Return evenly spaced points of a curve, after their parameters."""
    along = np.linspace(0, 1, 6 * len(curve))
    lengths = np.concatenate([[0], abs(np.diff(points_on(curve, along))).cumsum()])
    even = np.interp(np.linspace(0, lengths[-1], int(lengths[-1] / _STEP) + 2), lengths, along)
    return even, points_on(curve, even)


def _within(points: Points, centre: complex | Points, size: complex | Points) -> NDArray[np.bool_]:
    across, down = abs(points.real - centre.real), abs(points.imag - centre.imag)
    return np.asarray((across < size.real / 2) & (down < size.imag / 2))


def _is_crossed(node: Shape, points: Points) -> bool:
    centre, size = node.box.centre, node.box.size
    if node.look.shape == "circle" and size.real == size.imag:
        return bool((abs(points - centre) < size.real / 2).any())
    return bool(_within(points, centre, size + 1 + 1j).any())
