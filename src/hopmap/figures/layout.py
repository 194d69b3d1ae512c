"""Chooses among the layouts that Graphviz offers.

Graphviz would overprint the labels of lines that serve both ways, so it is given none. Where
they find no room, the nodes move apart and it is asked again.
"""

import json
import random
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import inf, log

import numpy as np

from hopmap.errors import LimitError
from hopmap.figures import dot, graphviz
from hopmap.figures.geometry import (
    SLIDE,
    Box,
    Curve,
    Ends,
    Shape,
    largest,
    points_on,
    straight,
)
from hopmap.figures.plans import HEAD, LOOP, SHORTEST, Links, Plan, border, labelled
from hopmap.figures.style import TRANSIENT

_WIDEST_TEXT = 600
_ROUNDS = 24
_FEW_NODES, _FEW_LINKS, _SOME_LINKS, _MANY_LINKS = 8, 8, 20, 40
_LEAST_TRIES, _MOST_TRIES, _WORK = 5, 24, 900
_HIDING = 30
"""The crossings that are as bad as a label that lies on a second line."""
_RATIO = 0.5


def arranged(
    nodes: Sequence[Shape], rows: Sequence[Sequence[str]], links: Links, ratio: float | None = None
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
        found = (
            (seed, _from_dot(by_key, rows, links, seed, 1.1**attempt, ratio)) for seed in seeds
        )
        ranked = sorted((_cost(plan, ratio or _RATIO), seed, plan) for seed, plan in found if plan)
        for cost, _, plan in ranked:
            finished = (
                labelled(plan, links, may_omit=len(links) > _MANY_LINKS) if cost < least else None
            )
            if finished and (total := cost + _HIDING * len(finished.hidden)) < least:
                best, least = finished, total
        if best and (not best.hidden or attempt >= _patience(links)):
            return best
        seeds = [seed for _, seed, _ in ranked[: max(3, len(seeds) // 2)]] or seeds
        if len(nodes) <= _FEW_NODES and len(links) >= _SOME_LINKS:
            # Where nearly all states are joined, a clear spot for each label is partly luck.
            seeds += range((attempt + 1) * tries, (attempt + 1) * tries + tries // 3)
    raise _no_room()


def routed(nodes: Sequence[Shape], links: Links, tags: Mapping[str, Box] | None = None) -> Plan:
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
            Shape(f"{key}_tag", Box(placed[key].box.centre + tag.centre, tag.size), TRANSIENT)
            for key, tag in (tags or {}).items()
        ]
        boxes = [shape.box for shape in (*placed.values(), *beside)]
        if any(one.overlaps(other, 4) for one, other in combinations(boxes, 2)):
            continue
        curves = {ends: arc for ends in lines if (arc := _arc(ends, placed, links))}
        source = dot.to_route([*placed.values(), *beside], (x for x in lines if x not in curves))
        curves |= _read(graphviz.run(source, "nop", "json0"))[1]
        plan = labelled(Plan(placed, curves), links, [shape.box for shape in beside])
        if plan and (not best or len(plan.hidden) < len(best.hidden)):
            best = plan
        if best and (not best.hidden or attempt >= _patience(links)):
            return best
    raise _no_room()


def _patience(links: Links) -> int:
    """Return how often to spread a graph out before a label may find no clear spot."""
    return 6 if len(links) <= 30 else 2 if len(links) <= _MANY_LINKS else 1


def _no_room() -> LimitError:
    return LimitError(
        "The labels of this graph are too long to place. "
        "Use shorter names, decimal labels with fewer digits, or the view 'matrix'."
    )


def _check_widths(nodes: Sequence[Shape], links: Links) -> None:
    if largest([*links.values(), *(node.box.size for node in nodes)]).real > _WIDEST_TEXT:
        raise _no_room()


def _unrouted(nodes: Sequence[Shape], links: Links) -> Plan:
    """Return a plan that serves for DOT without positions, where Graphviz is missing."""
    placed = {node.key: node for node in nodes}
    centres = {key: node.box.centre for key, node in placed.items()}
    return Plan(placed, {(a, b): straight(centres[a], centres[b]) for a, b in links})


def _from_dot(
    nodes: Mapping[str, Shape],
    rows: Sequence[Sequence[str]],
    links: Links,
    seed: int,
    spread: float,
    ratio: float | None,
) -> Plan | None:
    """Return the layout for one order of the input, unless ``dot`` loses a line."""
    dice, row_of = random.Random(seed), {key: y for y, row in enumerate(rows) for key in row}
    sizes = {key: node.box.size for key, node in nodes.items()}
    node, label = largest(sizes.values()), largest(links.values())
    gaps = spread * _gaps(rows, node, label, len(links))
    if len(links) <= _MANY_LINKS:
        # Rows that nearly touch must part too, or the graph only grows wider.
        gaps = complex(gaps.real, max(gaps.imag, (spread - 1) * label.imag))
    if ratio and len(links) < len(nodes):
        # In a forest, most nodes stand right above the next.
        gaps = complex(gaps.real, max(gaps.imag, SHORTEST - 2))
    if any(a == b for a, b in links):
        gaps += (LOOP + label.real) * (1 if len(nodes) <= _FEW_NODES else 0.4 + 0.3j)
        links = {(a, b): size for (a, b), size in links.items() if a != b}
    rows, push = [list(row) for row in rows], spread * dice.random()
    edges: dict[Ends, dot.Attributes] = {}
    for ends in sorted(links, key=lambda _: dice.random()):
        upper, lower = sorted(ends, key=lambda key: (row_of[key], dice.random()))
        need, drop = links[ends] + 2 * HEAD * (1 + 1j), row_of[lower] - row_of[upper]
        edges[upper, lower] = {} if drop else {"minlen": 1 + int(need.real / gaps.real)}
        if drop == 1 and need.imag > gaps.imag + 5 and (ghost := f"under_{upper}") not in sizes:
            # Stacked nodes would leave this line no room, so an unseen one takes that place.
            sizes[ghost] = complex(push * (node.real + need.real) + 1, 1)
            rows[row_of[lower]] = [*rows[row_of[lower]], ghost]
            edges[upper, ghost] = {"weight": 20}
    shuffled = {key: sizes[key] for key in sorted(sizes, key=lambda _: dice.random())}
    shape: dot.Attributes = {}
    is_large = len(nodes) > _FEW_NODES
    if (
        len(nodes) > (2 * _FEW_NODES if ratio else _FEW_NODES)
        and len(links) >= _SOME_LINKS
        and seed % 2
    ):
        # Straight lines make a large graph too wide, so every other try packs it.
        width = len(rows) * (node.imag + gaps.imag + 5) / (ratio or _RATIO)
        width *= 1 + (0.5 * dice.random() if ratio else 0)
        shape = {"ratio": "compress", "size": f"{width / dot.INCH:.1f},1000"}
    elif len(links) >= _FEW_LINKS:
        shape = {"ratio": ratio or (_RATIO if is_large else 1.15 * _RATIO)}
    source = dot.in_rows(shuffled, rows, edges, gaps, shape)
    centres, found = _read(graphviz.run(source, "dot", "json0"))
    curves = {(a, b): found.get((a, b)) or found.get((b, a), ())[::-1] for a, b in links}
    if not all(curves.values()):
        return None
    return Plan({key: node.at(centres[key]) for key, node in nodes.items()}, curves)


def _gaps(rows: Sequence[Sequence[str]], node: complex, label: complex, links: int) -> complex:
    """Return the space between neighbours in a row, and between rows."""
    height = 230 + 36 * links**0.55
    widest = max(map(len, rows))
    pitch = min(height / max(len(rows) - 1, 1), node.imag + label.imag + 44 + 8 * widest)
    return complex(
        max(12, label.real / 2) if links <= _MANY_LINKS else max(8, label.real / 3),
        max(5, pitch - node.imag - 5),
    )


def _read(output: bytes) -> tuple[dict[str, complex], dict[Ends, Curve]]:
    """Return the centres and the curves in Graphviz's JSON."""

    def point(text: str) -> complex:
        x, y = text.split(",")
        return complex(float(x), -float(y))

    graph = json.loads(output)
    nodes = {node["_gvid"]: node for node in graph.get("objects", ()) if "pos" in node}
    curves = {
        (nodes[edge["tail"]]["name"], nodes[edge["head"]]["name"]): tuple(
            map(point, edge["pos"].split())
        )
        for edge in graph.get("edges", ())
        if "pos" in edge
    }
    return {node["name"]: point(node["pos"]) for node in nodes.values()}, curves


def _arc(ends: Ends, nodes: Mapping[str, Shape], links: Links) -> Curve | None:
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
    return border(start, b), b, c, border(end, c)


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
