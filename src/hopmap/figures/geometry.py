"""A finished drawing: what every format, the web page and the legibility tests read.

Lengths are in points. A position is a complex number x + yj, with y growing downward, and a
size is width + height·j.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

from hopmap.figures.fonts import text_width
from hopmap.figures.style import INK, Look, Pen

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")

LEADING = 1.2
CORNER = 10.0
DOUBLE_GAP = 3.2
BACKING = 6.0

Head = Literal["none", "filled", "open"]
Curve = tuple[complex, complex, complex, complex]
Pair = tuple[str, str]
"""The keys of two nodes."""


@dataclass(frozen=True)
class Box:
    centre: complex
    size: complex

    @classmethod
    def around(cls, points: Iterable[complex]) -> Self:
        xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
        low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
        return cls((low + high) / 2, high - low)

    @property
    def top_left(self) -> complex:
        return self.centre - self.size / 2

    @property
    def bottom_right(self) -> complex:
        return self.centre + self.size / 2

    def overlaps(self, other: "Box", margin: float = 0) -> bool:
        apart, reach = self.centre - other.centre, (self.size + other.size) / 2
        return abs(apart.real) < reach.real + margin and abs(apart.imag) < reach.imag + margin


@dataclass(frozen=True)
class Line:
    """One line of text."""

    text: str
    size: float = 12
    colour: str = INK
    bold: bool = False

    def __post_init__(self) -> None:
        # Neither XML nor TeX can hold a control character.
        object.__setattr__(self, "text", _UNPRINTABLE.sub(" ", self.text))

    @property
    def width(self) -> float:
        return text_width(self.text, self.size, self.bold)


Text = tuple[Line, ...]


def text_size(text: Text) -> complex:
    width = max((line.width for line in text), default=0)
    return complex(width, LEADING * sum(line.size for line in text))


def largest(sizes: Iterable[complex]) -> complex:
    """Return the least size that holds each of `sizes`."""
    return Box.around([0j, *sizes]).size


@dataclass(frozen=True)
class Label:
    """Text whose middle, left end or right end is `at`. A `backed` label hides what is under it."""

    at: complex
    text: Text
    align: Literal["middle", "start", "end"] = "middle"
    backed: bool = False

    @property
    def box(self) -> Box:
        size = text_size(self.text) + BACKING * self.backed
        shift = {"middle": 0, "start": 0.5, "end": -0.5}[self.align]
        return Box(self.at + shift * size.real, size)

    def moved(self, by: complex) -> Self:
        return replace(self, at=self.at + by)


@dataclass(frozen=True)
class Node:
    """A shape with text in it. The key, such as ``s011``, is its name in every format."""

    key: str
    box: Box
    look: Look
    text: Text = ()

    @property
    def corner(self) -> float:
        """The radius of a rounded corner, or how much an octagon cuts off."""
        shorter = min(self.box.size.real, self.box.size.imag)
        return {"box": 0, "circle": shorter / 2}.get(self.look.shape, min(CORNER, 0.3 * shorter))

    def at(self, centre: complex) -> Self:
        return replace(self, box=Box(centre, self.box.size))


@dataclass(frozen=True)
class Edge:
    """A cubic Bézier curve. Between nodes, `ends` holds their keys; a mere rule has none.

    `heads` are the arrowheads at the start and at the end. The label sits on the curve, at the
    parameter `along`.
    """

    curve: Curve
    pen: Pen
    heads: tuple[Head, Head] = ("none", "none")
    ends: Pair | None = None
    text: Text = ()
    along: float = 0.5

    def point(self, t: float) -> complex:
        a, b, c, d = self.curve
        return (1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d

    @property
    def is_straight(self) -> bool:
        a, b, c, d = self.curve
        return abs(b - a) + abs(c - b) + abs(d - c) - abs(d - a) < 1e-6

    @property
    def label(self) -> Label | None:
        return Label(self.point(self.along), self.text, backed=True) if self.text else None

    @property
    def head_length(self) -> float:
        return 6 + 2.2 * self.pen.width

    def arrowheads(self) -> Iterator[tuple[Head, complex, complex]]:
        """Yield the kind, tip and middle of the base of the head at each end, even if "none"."""
        a, b, c, d = self.curve
        for head, tip, behind in ((self.heads[0], a, b), (self.heads[1], d, c)):
            length = 0 if head == "none" else self.head_length
            yield head, tip, tip + length * (behind - tip) / (abs(behind - tip) or 1)

    def moved(self, by: complex) -> Self:
        a, b, c, d = self.curve
        return replace(self, curve=(a + by, b + by, c + by, d + by))


def straight(start: complex, end: complex) -> Curve:
    return start, start + (end - start) / 3, end - (end - start) / 3, end


@dataclass(frozen=True)
class Drawing:
    """Painted in this order: rules, edges, nodes, the edges' labels, the other labels."""

    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    labels: tuple[Label, ...] = ()
    rules: tuple[Edge, ...] = ()

    def __add__(self, other: "Drawing") -> "Drawing":
        return Drawing(
            self.nodes + other.nodes,
            self.edges + other.edges,
            self.labels + other.labels,
            self.rules + other.rules,
        )

    @property
    def all_labels(self) -> list[Label]:
        return [label for edge in self.edges if (label := edge.label)] + list(self.labels)

    @property
    def lines(self) -> list[Line]:
        texts = [node.text for node in self.nodes] + [label.text for label in self.all_labels]
        return [line for text in texts for line in text]

    @property
    def bounds(self) -> Box:
        boxes = [node.box for node in self.nodes] + [label.box for label in self.all_labels]
        corners = [point for box in boxes for point in (box.top_left, box.bottom_right)]
        curves = [edge.point(k / 16) for edge in self.edges + self.rules for k in range(17)]
        return Box.around(corners + curves)

    def moved(self, by: complex) -> "Drawing":
        return Drawing(
            tuple(node.at(node.box.centre + by) for node in self.nodes),
            tuple(edge.moved(by) for edge in self.edges),
            tuple(label.moved(by) for label in self.labels),
            tuple(rule.moved(by) for rule in self.rules),
        )
