"""The curve that joins two nodes: as straight as it can be while it touches no other node."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from hopmap.figures.geometry import Box, Curve, Node, straight
from hopmap.figures.layout.canvas import SOLID, Canvas, Points

_END_GAP = 2.5
_SHORTEST = 20.0
_HEAD_ROOM = 16 + 16j

# How far a curve's two control points stand off the straight line, as shares of its length.
_OFFSETS = (0, 0.04, -0.04, 0.09, -0.09, 0.16, -0.16, 0.25, -0.25, 0.36, -0.36, 0.55, -0.55)
_BENDS = np.array([(p, q) for p, q in product(_OFFSETS, repeat=2) if p * q > -0.07])
_BENDING = abs(_BENDS).sum(axis=1) + abs(_BENDS[:, 0] - _BENDS[:, 1])
_BATCHES = np.split(_BENDING.round(2).argsort(kind="stable"), [1, 20, 50, 90])


def cheapest_curve(
    start: Node, end: Node, label: complex, canvas: Canvas, has_twin: bool
) -> Curve | None:
    """Return a curve with room for a `label`, or None if each one hits something solid.

    If a twin runs the other way, each keeps to its own side.
    """
    curves = _candidates(start, end)
    length = abs(end.box.centre - start.box.centre)
    costs = (85 * (_BENDING > 0) + (60 + (0.6 + _BENDING) * length) * _BENDING).round()
    rough = sample(curves, length / 12)
    points = np.concatenate([rough, curves], axis=-1)
    costs += SOLID * ((_gauge(start, points) < 1) | (_gauge(end, points) < 1)).any(axis=-1)
    costs += SOLID * (abs(curves[:, 3] - curves[:, 0]) < _SHORTEST)
    if has_twin:
        costs += 1000 * (_BENDS.min(axis=1) < 0.09)
    if label:
        costs += SOLID * ~_has_room(rough, label, start.box, end.box)
    best, least = None, float(SOLID)
    for batch in _BATCHES:
        if costs[batch].min() < least:
            totals = costs[batch] + canvas.cost_of_lines(sample(curves[batch], canvas.cell))
            if totals.min() < least:
                best, least = curves[batch[totals.argmin()]].tolist(), totals.min()
    return (best[0], best[1], best[2], best[3]) if best else None


def sample(curves: Points, step: float) -> Points:
    """Return points about a `step` apart on each curve, whose four points are the last axis."""
    length = abs(curves[..., 3] - curves[..., 0]).max()
    t = np.linspace(0, 1, int(length / step + 0.37) + 8)
    a, b, c, d = (curves[..., k, None] for k in range(4))
    cubic = d - a + 3 * (b - c)
    return np.asarray(a + t * (3 * (b - a) + t * (3 * (a - 2 * b + c) + t * cubic)))


def _candidates(start: Node, end: Node) -> Points:
    """As in TikZ, a curve meets a node's outline on the way from its centre to a control point."""
    chord = end.box.centre - start.box.centre
    sideways = 1j * chord * max(1, 130 / abs(chord))
    b, c = (start.box.centre + chord * np.array([0.3, 0.7]) + sideways * _BENDS).T
    curves = np.stack([_border(start, b), b, c, _border(end, c)], axis=-1)
    curves[0] = straight(curves[0, 0], curves[0, 3])
    return curves


def _has_room(points: Points, label: complex, start: Box, end: Box) -> NDArray[np.bool_]:
    """Return whether a label fits on each row of points, clear of both nodes and arrowheads."""

    def clears(centre: complex | Points, size: complex) -> NDArray[np.bool_]:
        apart, reach = points - centre, (label + size) / 2 + 5 + 5j
        return np.asarray((abs(apart.real) > reach.real) | (abs(apart.imag) > reach.imag))

    free = clears(start.centre, start.size) & clears(end.centre, end.size)
    free &= clears(points[:, :1], _HEAD_ROOM) & clears(points[:, -1:], _HEAD_ROOM)
    return np.asarray(free.any(axis=-1))


def _gauge(node: Node, points: Points, gap: float = 0) -> NDArray[np.float64]:
    """Return how many times as far from the node's centre as its outline each point is."""
    offsets, half = points - node.box.centre, node.box.size / 2 + gap * (1 + 1j)
    if node.look.shape == "circle" and half.real == half.imag:
        return np.asarray(abs(offsets) / half.real)
    x, y = abs(offsets.real), abs(offsets.imag)
    diagonal = half.real + half.imag - 0.58 * (node.corner + gap)
    return np.asarray(np.maximum(np.maximum(x / half.real, y / half.imag), (x + y) / diagonal))


def _border(node: Node, toward: Points) -> Points:
    return np.asarray(node.box.centre + (toward - node.box.centre) / _gauge(node, toward, _END_GAP))
