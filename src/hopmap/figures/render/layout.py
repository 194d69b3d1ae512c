"""Chooses among the layouts that Graphviz offers, and finds clear spots for labels and loops.

Graphviz would overprint the labels of lines that serve both ways, so it is given none. Where
they find no room, the nodes move apart and it is asked again.
"""

import json
import random
from cmath import rect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations
from math import inf, log, pi
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hopmap.errors import LimitError
from hopmap.figures.render import graphviz
from hopmap.figures.render.drawing import (
    BACKING,
    SLIDE,
    Curve,
    Edge,
    Ends,
    Head,
    NodeShape,
    Rectangle,
    Stack,
    largest,
    points_on,
    straight,
    text_size,
)
from hopmap.figures.render.style import Pen

_Points = NDArray[np.complex128]
_Floats = NDArray[np.float64]
_Key = TypeVar("_Key")
_Length = TypeVar("_Length", float, Fraction)
Ranks = Sequence[Sequence[str]]
Joins = Mapping[Ends, complex]
"""The pairs of nodes that a line joins, each with the size of its label, or 0. A loop has one node
twice."""

_STEP = 3.0
"""Between the points by which a line is judged."""
_HEAD = 10.0
_SHORTEST = 24.0
_LOOP = 34.0
"""How far a loop reaches from its node, without its label."""
_ON_A_LINE = 10
"""The cost of such a spot for a label."""
_WIDEST_TEXT = 600
_ROUNDS = 24
_FEW_NODES, _FEW_LINKS, _SOME_LINKS, _MANY_LINKS = 8, 8, 20, 40
_LEAST_TRIES, _MOST_TRIES, _WORK = 5, 24, 900
_HIDING = 30
"""The crossings that are as bad as a label that lies on a second line."""
_RATIO = 0.5


@dataclass(frozen=True)
class Plan:
    """Where the nodes stand, each link's curve, and the place of its label on that.

    A spot is a parameter of the curve and a shift from there. The labels of the `hidden` links
    have no clear spot: only on another line or, in a dense graph from `arranged`, none at all.
    """

    nodes: Mapping[str, NodeShape]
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


def room_for(text: Stack) -> complex:
    """Return the size of an edge's label, 0 for none."""
    return text_size(text) + BACKING if text else 0


def arranged(
    nodes: Sequence[NodeShape], rows: Ranks, links: Joins, ratio: float | None = None
) -> Plan:
    """Return the best layout that ``dot`` finds for nodes in `rows`, from shuffled input.

    With a `ratio` of height to width, it is to fill a frame of that shape.
    """
    _check_widths(nodes, links)
    by_key = {node.key: node for node in nodes}
    if not graphviz.is_available():
        places = {key: complex(x, y) for y, row in enumerate(rows) for x, key in enumerate(row)}
        return _unrouted([node.at(100 * places[node.key]) for node in nodes], links)
    tries = min(_MOST_TRIES, max(_LEAST_TRIES, _WORK // (len(links) + 1)), len(links) + 1)
    if sum(map(bool, links.values())) > _MANY_LINKS:
        tries = _LEAST_TRIES  # Placing so many labels takes longer than laying out.
    seeds, best, least = list(range(tries)), None, inf
    for attempt in range(_ROUNDS):
        found = {x: _from_dot(by_key, rows, links, x, 1.1**attempt, ratio) for x in seeds}
        ranked = sorted(
            (_cost(plan, ratio or _RATIO), x, plan) for x, plan in found.items() if plan
        )
        for cost, _, plan in ranked:
            if cost >= least:
                break
            finished = _labelled(plan, links, may_omit=len(links) > _MANY_LINKS)
            total = cost + _HIDING * len(finished.hidden) if finished else inf
            if total < least:
                best, least = finished, total
        if best and (not best.hidden or attempt >= _patience(links)):
            return best
        seeds = [seed for _, seed, _ in ranked[: max(3, len(seeds) // 2)]] or seeds
    raise _no_room()


def routed(
    nodes: Sequence[NodeShape], links: Joins, tags: Mapping[str, Rectangle] | None = None
) -> Plan:
    """Return lines between nodes that keep their places, but for being stretched apart.

    `tags` are boxes to keep clear, placed from the centres of their nodes.
    """
    _check_widths(nodes, links)
    if not graphviz.is_available():
        return _unrouted(nodes, links)
    best, lines = None, [(a, b) for a, b in links if a != b]
    for attempt in range(_ROUNDS):
        placed = {node.key: node.at(1.1**attempt * node.box.centre) for node in nodes}
        beside = [
            NodeShape(f"{key}_tag", Rectangle(placed[key].box.centre + tag.centre, tag.size))
            for key, tag in (tags or {}).items()
        ]
        boxes = [shape.box for shape in (*placed.values(), *beside)]
        if any(one.overlaps(other, 4) for one, other in combinations(boxes, 2)):
            continue
        curves = {ends: arc for ends in lines if (arc := _arc(ends, placed, links))}
        others = [ends for ends in lines if ends not in curves]
        source = graphviz.to_route([*placed.values(), *beside], others)
        curves |= _read(graphviz.run(source, "nop", "json0"))[1]
        plan = _labelled(Plan(placed, curves), links, [shape.box for shape in beside])
        if plan and (not best or len(plan.hidden) < len(best.hidden)):
            best = plan
        if best and (not best.hidden or attempt >= _patience(links)):
            return best
    raise _no_room()


def parted(
    wanted: Mapping[_Key, float], gap: Callable[[_Key, _Key], float], most: float = inf
) -> dict[_Key, float]:
    """Return places in the `wanted` order, each two at least their `gap` apart, and up to `most`.

    >>> parted({"a": 0, "b": 9, "c": 9.5}, lambda left, right: 2, most=10)
    {'a': 0, 'b': 8, 'c': 10}
    """
    order, places = sorted(wanted, key=wanted.__getitem__), dict(wanted)
    for left, right in combinations(order, 2):
        places[right] = max(places[right], places[left] + gap(left, right))
    places = {key: min(places[key], most) for key in order}
    for right, left in combinations(reversed(order), 2):
        if places[right] < places[left] + gap(left, right):
            places[left] = places[right] - gap(left, right)
    return places


def thinned(places: Sequence[_Length], gap: float) -> list[_Length]:
    """Return the first of some ordered places, and each that is a `gap` past the last one kept."""
    kept: list[_Length] = []
    for place in places:
        if not kept or abs(place - kept[-1]) >= gap:
            kept.append(place)
    return kept


def _patience(links: Joins) -> int:
    """Return how often to spread a graph out before a label may find no clear spot."""
    if len(links) > _MANY_LINKS:
        return 1
    return 6 if len(links) <= 30 else 2


def _no_room() -> LimitError:
    return LimitError(
        "The labels of this graph are too long to place. "
        "Use shorter names, decimal labels with fewer digits, or the view 'matrix'."
    )


def _check_widths(nodes: Sequence[NodeShape], links: Joins) -> None:
    if largest([*links.values(), *(node.box.size for node in nodes)]).real > _WIDEST_TEXT:
        raise _no_room()


def _unrouted(nodes: Sequence[NodeShape], links: Joins) -> Plan:
    """Return a plan that serves for DOT without positions, where Graphviz is missing."""
    placed = {node.key: node for node in nodes}
    centres = {key: node.box.centre for key, node in placed.items()}
    return Plan(placed, {(a, b): straight(centres[a], centres[b]) for a, b in links})


def _from_dot(
    nodes: Mapping[str, NodeShape],
    rows: Ranks,
    links: Joins,
    seed: int,
    spread: float,
    ratio: float | None,
) -> Plan | None:
    """Return the layout for one order of the input, unless ``dot`` loses a line."""
    dice, row_of = random.Random(seed), {key: y for y, row in enumerate(rows) for key in row}
    sizes = {key: node.box.size for key, node in nodes.items()}
    node, label = largest(sizes.values()), largest(links.values())
    gaps = _gaps(rows, node, label, len(links), spread)
    if ratio and len(links) < len(nodes):
        # In a forest, most nodes stand right above the next.
        gaps = complex(gaps.real, max(gaps.imag, _SHORTEST - 2))
    if any(a == b for a, b in links):
        gaps += (_LOOP + label.real) * (1 if len(nodes) <= _FEW_NODES else 0.4 + 0.3j)
        links = {(a, b): size for (a, b), size in links.items() if a != b}
    rows, push = [list(row) for row in rows], spread * dice.random()
    edges: dict[Ends, graphviz.Attributes] = {}
    for ends in sorted(links, key=lambda _: dice.random()):
        upper, lower = sorted(ends, key=lambda key: (row_of[key], dice.random()))
        need, drop = links[ends] + 2 * _HEAD * (1 + 1j), row_of[lower] - row_of[upper]
        edges[upper, lower] = {} if drop else {"minlen": 1 + int(need.real / gaps.real)}
        ghost = f"under_{upper}"
        if drop == 1 and need.imag > gaps.imag + 5 and ghost not in sizes:
            # Stacked nodes would leave this line no room, so an unseen one takes that place.
            sizes[ghost] = complex(push * (node.real + need.real) + 1, 1)
            rows[row_of[lower]] = [*rows[row_of[lower]], ghost]
            edges[upper, ghost] = {"weight": 20}
    shuffled = {key: sizes[key] for key in sorted(sizes, key=lambda _: dice.random())}
    shape: graphviz.Attributes = {}
    if ratio and len(nodes) > 2 * _FEW_NODES and len(links) >= _SOME_LINKS and seed % 2:
        # Straight lines make a large graph too wide for a frame, so every other try packs it.
        width = len(rows) * (node.imag + gaps.imag + 5) / ratio * (1 + 0.5 * dice.random())
        shape = {"ratio": "compress", "size": f"{width / graphviz.INCH:.1f},1000"}
    elif len(links) >= _FEW_LINKS:
        shape = {"ratio": ratio or (_RATIO if len(nodes) > _FEW_NODES else 1.15 * _RATIO)}
    source = graphviz.in_rows(shuffled, rows, edges, gaps, shape)
    centres, found = _read(graphviz.run(source, "dot", "json0"))
    curves = {(a, b): found.get((a, b)) or found.get((b, a), ())[::-1] for a, b in links}
    if not all(curves.values()):
        return None
    return Plan({key: node.at(centres[key]) for key, node in nodes.items()}, curves)


def _gaps(rows: Ranks, node: complex, label: complex, links: int, spread: float) -> complex:
    """Return the space between neighbours in a row, and between rows."""
    height, widest = 230 + 36 * links**0.55, max(map(len, rows))
    pitch = min(height / max(len(rows) - 1, 1), node.imag + label.imag + 44 + 8 * widest)
    down = spread * max(5, pitch - node.imag - 5)
    if links > _MANY_LINKS:
        return complex(spread * max(8, label.real / 3), down)
    # Rows that nearly touch must part too, or the graph only grows wider.
    return complex(spread * max(12, label.real / 2), max(down, (spread - 1) * label.imag))


def _read(output: bytes) -> tuple[dict[str, complex], dict[Ends, Curve]]:
    """Return the centres and the curves in Graphviz's JSON."""

    def point(text: str) -> complex:
        x, y = text.split(",")
        return complex(float(x), -float(y))

    graph = json.loads(output)
    nodes = {node["_gvid"]: node for node in graph.get("objects", ()) if "pos" in node}
    curves = {}
    for edge in graph.get("edges", ()):
        if "pos" in edge:
            ends = nodes[edge["tail"]]["name"], nodes[edge["head"]]["name"]
            curves[ends] = tuple(map(point, edge["pos"].split()))
    return {node["name"]: point(node["pos"]) for node in nodes.values()}, curves


def _arc(ends: Ends, nodes: Mapping[str, NodeShape], links: Joins) -> Curve | None:
    """Return a bow where Graphviz would draw lines on each other: along a row, or both ways."""
    start, end = (nodes[key].box for key in ends)
    chord = end.centre - start.centre
    between = ((node.box.centre - start.centre) / chord for node in nodes.values())
    if not chord.imag and any(not z.imag and 0.001 < z.real < 0.999 for z in between):
        side = 1j if chord.real < 0 and ends[::-1] in links else -1j
        bend = side * (start.size.imag + 0.16 * abs(chord))
    elif ends[::-1] in links:
        bend = 1j * chord * max(0.11, 26 / abs(chord))
    else:
        return None
    b, c = start.centre + 0.25 * chord + bend, start.centre + 0.75 * chord + bend
    return _border(start, b), b, c, _border(end, c)


def _cost(plan: Plan, ratio: float) -> float:
    """Weigh crossings against how small a slide would show the text, and against long lines."""
    if not plan.curves:
        return 0
    along = np.linspace(0, 1, 10)
    lines = np.array([points_on(curve, along) for curve in plan.curves.values()])
    starts, ways = lines[:, :-1].ravel(), np.diff(lines).ravel()
    normal = ways.conj()[:, None]
    before, after = ((normal * (x - starts[:, None])).imag for x in (starts, starts + ways))
    straddles = before * after < -1e-6
    crossings = np.count_nonzero(straddles & straddles.T) / 2
    size = complex(np.ptp(lines.real), np.ptp(lines.imag)) + 160 + 60j
    shrinking = max(size.real, size.imag / ratio) / SLIDE.real
    return float(crossings + 1.5 * len(lines) * log(shrinking) + abs(ways).sum() / 500)


def _labelled(
    plan: Plan, links: Joins, tags: Sequence[Rectangle] = (), may_omit: bool = False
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
    if min(len(points) for _, points in traces.values()) * _STEP < _SHORTEST:
        return None
    if any(_is_crossed(node, every) for node in plan.nodes.values()):
        return None
    if any(_within(every, tag.centre, tag.size).any() for tag in tags):
        return None
    middle = int(_HEAD / 2 / _STEP)
    heads = [points[end] for _, points in traces.values() for end in (middle, -1 - middle)]
    centres = np.array([*(box.centre for box in boxes), *heads])
    sizes = np.array([*(box.size + 4 + 4j for box in boxes), *[_HEAD * (1 + 1j)] * len(heads)])
    choices = {}
    for number, ends in enumerate(traces):
        if size := links[ends]:
            along, points = traces[ends]
            reach = Rectangle.around(points[[0, -1]].tolist() + points[::4].tolist())
            is_near = _within(every, reach.centre, reach.size + 2 * size + 40 + 40j)
            others = every[is_near & (owners != number)]
            offered, shifts, costs = _offers(points, size, others, centres, sizes)
            choices[ends] = along[offered], shifts, points[offered] + shifts, costs
    return _with_spots(plan, links, choices, may_omit)


def _offers(
    points: _Points, size: complex, others: _Points, centres: _Points, sizes: _Points
) -> tuple[NDArray[np.intp], _Points, _Floats]:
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
        kept = (hides == 0) | (shift == 0)
        found.append((offered[kept], np.full(kept.sum(), shift, complex), costs[kept]))
        if not shift and np.count_nonzero(hides == 0) * _STEP > 2 * abs(size):
            break
    offered, shifts, costs = map(np.concatenate, zip(*found, strict=True))
    return offered, shifts, costs


def _farthest_shift(label: complex) -> complex:
    """Return how far a label can move off its line, and still have that under it."""
    return label / 2 - (7 + 6j)


def _with_spots(
    plan: Plan,
    links: Joins,
    choices: Mapping[Ends, tuple[_Floats, _Points, _Points, _Floats]],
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


def _with_loops(plan: Plan, links: Joins) -> Plan | None:
    """Turn each loop to the side of its node where it meets the fewest lines, and no node."""
    curves, taken = dict(plan.curves), [node.box for node in plan.nodes.values()]
    for key in (a for a, b in links if a == b):
        box, label = plan.nodes[key].box, links[key, key]
        every = np.concatenate([[box.centre], *(_trace(curve)[1] for curve in curves.values())])
        offers: list[tuple[int, int, Curve, Rectangle]] = []
        for turn in sorted(range(16), key=lambda turn: abs(rect(1, turn * pi / 8).imag)):
            loop = _loop(box, rect(1, turn * pi / 8), label)
            tip = Rectangle(complex(points_on(loop, 0.5)), label + 8 + 8j)
            body = Rectangle.around([*points_on(loop, np.linspace(0.1, 0.9, 9)).tolist()])
            if not any(tip.overlaps(x) or (x != box and body.overlaps(x)) for x in taken):
                under_label, across = (_within(every, x.centre, x.size).sum() for x in (tip, body))
                met = 5 * under_label + across
                offers.append((met, len(offers), loop, tip))
        if not offers:
            return None
        _, _, curves[key, key], tip = min(offers)
        taken.append(tip)
    return replace(plan, curves=curves)


def _loop(box: Rectangle, way: complex, label: complex) -> Curve:
    """Return a loop that leaves a box in a direction, with room for a label on its tip."""
    middle = _border(box, box.centre + way)
    start, end = (_border(box, middle + side * 10j * way) for side in (-1, 1))
    reach = 4 / 3 * (_LOOP + abs(way.real) * label.real / 4)
    width = 26 + abs(way.imag) * label.real
    return start, start + way * (reach - 1j * width), end + way * (reach + 1j * width), end


def _border(box: Rectangle, toward: complex) -> complex:
    way, half = toward - box.centre, box.size / 2 + 3 + 3j
    if half.real == half.imag:
        return box.centre + half.real * way / abs(way)
    return box.centre + way / max(abs(way.real) / half.real, abs(way.imag) / half.imag)


def _trace(curve: Curve) -> tuple[_Floats, _Points]:
    """Return evenly spaced points of a curve, after their parameters."""
    along = np.linspace(0, 1, 6 * len(curve))
    lengths = np.concatenate([[0], abs(np.diff(points_on(curve, along))).cumsum()])
    even = np.interp(np.linspace(0, lengths[-1], int(lengths[-1] / _STEP) + 2), lengths, along)
    return even, points_on(curve, even)


def _within(
    points: _Points, centre: complex | _Points, size: complex | _Points
) -> NDArray[np.bool_]:
    across, down = abs(points.real - centre.real), abs(points.imag - centre.imag)
    return np.asarray((across < size.real / 2) & (down < size.imag / 2))


def _is_crossed(node: NodeShape, points: _Points) -> bool:
    centre, size = node.box.centre, node.box.size
    if node.look.shape == "circle" and size.real == size.imag:
        return bool((abs(points - centre) < size.real / 2).any())
    return bool(_within(points, centre, size + 1 + 1j).any())
