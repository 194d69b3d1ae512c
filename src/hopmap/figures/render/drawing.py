"""A finished drawing: what every format and the legibility tests read.

Lengths are in points. A position is a complex number x + yj, with y growing downward, and a
size is width + height·j.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopmap.figures.render.style import INK, SLATE, TRANSIENT, Look, Pen, text_width

_Key = TypeVar("_Key")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\xa0\ud800-\udfff]")

LEADING = 1.2
DOUBLE_GAP = 4.0
BACKING = 6.0
MARGIN = 12 + 12j
SLIDE = 1280 + 720j
"""In pixels."""
BAR_HEIGHT = 6.0

Alignment = Literal["middle", "start", "end"]
Head = Literal["none", "filled", "open"]
Curve = tuple[complex, ...]
"""Cubic Bézier segments end to end: a first point, then three more for each."""
Ends = tuple[str, str]
"""The keys of two nodes."""
Bar = tuple[tuple[float, str], ...]
"""Shares that add up to 1, each with its fill."""


@dataclass(frozen=True)
class Rectangle:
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

    def overlaps(self, other: "Rectangle", margin: float = 0) -> bool:
        apart, reach = self.centre - other.centre, (self.size + other.size) / 2
        return abs(apart.real) < reach.real + margin and abs(apart.imag) < reach.imag + margin


@dataclass(frozen=True)
class TextLine:
    """One line of text."""

    text: str
    size: float = 12
    colour: str = INK
    bold: bool = False

    def __post_init__(self) -> None:
        # Neither XML nor TeX can hold a control character, and a line is past being broken.
        object.__setattr__(self, "text", _UNPRINTABLE.sub(" ", self.text))

    @property
    def width(self) -> float:
        return text_width(self.text, self.size, self.bold)

    def at(self, point: complex, align: Alignment = "middle") -> "Label":
        return Label(point, (self,), align)


Stack = tuple[TextLine, ...]


def text_size(text: Stack) -> complex:
    width = max((line.width for line in text), default=0)
    return complex(width, LEADING * sum(line.size for line in text))


def largest(sizes: Iterable[complex]) -> complex:
    """Return the least size that holds each of `sizes`."""
    return Rectangle.around([0j, *sizes]).size


@dataclass(frozen=True)
class Label:
    """Text whose middle, left end or right end is `at`. A `backed` label hides what is under it."""

    at: complex
    text: Stack
    align: Alignment = "middle"
    backed: bool = False

    @property
    def box(self) -> Rectangle:
        size = text_size(self.text) + BACKING * self.backed
        shift = {"middle": 0, "start": 0.5, "end": -0.5}[self.align]
        return Rectangle(self.at + shift * size.real, size)

    @property
    def placed_lines(self) -> Iterator[tuple[complex, TextLine]]:
        """Each line with the point that its baseline is aligned to."""
        top = self.box.top_left.imag
        for line in self.text:
            yield complex(self.at.real, top + (LEADING / 2 + 0.36) * line.size), line
            top += LEADING * line.size

    def moved(self, by: complex) -> Self:
        return replace(self, at=self.at + by)


@dataclass(frozen=True)
class NodeShape:
    """A shape with text in it. The key, such as ``s011``, is its name in every format."""

    key: str
    box: Rectangle
    look: Look = TRANSIENT
    text: Stack = ()
    bar: Bar = ()

    def at(self, centre: complex) -> Self:
        return replace(self, box=Rectangle(centre, self.box.size))

    @property
    def label(self) -> Label:
        return Label(self.box.centre - (0.65j * BAR_HEIGHT if self.bar else 0), self.text)

    @property
    def pieces(self) -> tuple["NodeShape", ...]:
        """The parts of the `bar`, under the text."""
        text = self.label.box
        centre = text.centre + 0.5j * (text.size.imag + BAR_HEIGHT) - 1j
        size = complex(0.68 * self.box.size.real, BAR_HEIGHT)
        return pieces_of(self.bar, Rectangle(centre, size), self.key)


def pieces_of(bar: Bar, box: Rectangle, key: str) -> tuple[NodeShape, ...]:
    pieces, left = [], box.top_left.real
    for number, (share, fill) in enumerate(bar, 1):
        width = share * box.size.real
        centre, size = (
            complex(left + width / 2, box.centre.imag),
            0.999 * width + 1j * box.size.imag,
        )
        look = Look(f"share{fill[1:]}", "box", fill, Pen(SLATE, 0.5))
        pieces.append(NodeShape(f"{key}_{number}", Rectangle(centre, size), look))
        left += width
    return tuple(pieces)


@dataclass(frozen=True)
class Edge:
    """A curve from tip to tip. Between nodes, `ends` holds their keys; a mere rule has none.

    `heads` are the arrowheads at the start and at the end. The label sits on the curve, at the
    parameter `along`, or off its middle by a `shift`. With a pen for the way `back`, each way has
    a line of its own.
    """

    curve: Curve
    pen: Pen
    heads: tuple[Head, Head] = ("none", "none")
    ends: Ends | None = None
    text: Stack = ()
    along: float = 0.5
    shift: complex = 0
    back: Pen | None = None

    @property
    def label(self) -> Label | None:
        if not self.text:
            return None
        at = complex(points_on(self.curve, self.along)) + self.shift
        return Label(at, self.text, backed=True)

    @property
    def strands(self) -> list["Edge"]:
        """The lines to paint: this one, or one for each way, side by side."""
        if not (self.back and self.ends):
            return [self]
        tail, head = self.heads
        ways = (
            Edge(self.curve, self.pen, ("none", head), self.ends),
            Edge(self.curve[::-1], self.back, ("none", tail), (self.ends[1], self.ends[0])),
        )
        strands, longest_cut = [], abs(self.curve[-1] - self.curve[0]) / 5
        for way, other in (ways, ways[::-1]):
            clear_of_head = _shortened(way.curve, min(other.head_length, longest_cut))
            strands.append(replace(way, curve=_beside(clear_of_head, 1 + other.pen.width / 2)))
        return strands

    @property
    def head_length(self) -> float:
        return 6 + 2.2 * self.pen.width

    @property
    def shaft(self) -> Curve:
        """The curve without the pieces that its arrowheads take."""
        curve = self.curve
        for head in self.heads:
            if head != "none":
                curve = _shortened(curve, self.head_length)
            curve = curve[::-1]
        return curve

    def moved(self, by: complex) -> Self:
        return replace(self, curve=tuple(point + by for point in self.curve))


def points_on(curve: Curve, along: ArrayLike) -> NDArray[np.complex128]:
    """Return the points at parameters from 0 to 1, of which each segment has an equal share."""
    controls, count = np.array(curve, complex), len(curve) // 3
    place = np.asarray(along, float) * count
    segment = np.minimum(place.astype(np.intp), count - 1)
    t = place - segment
    a, b, c, d = (controls[3 * segment + k] for k in range(4))
    return np.asarray((1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d)


def _shortened(curve: Curve, length: float) -> Curve:
    """Cut off the start of a curve, up to where it is `length` away from its tip."""
    count = len(curve) // 3
    along = np.linspace(0, 0.98, 400)
    far = along[(abs(points_on(curve, along) - curve[0]) >= length).argmax()]
    segment, t = divmod(float(far) * count, 1)
    a, b, c, d, *rest = curve[3 * int(segment) :]
    ab, bc, cd = a + t * (b - a), b + t * (c - b), c + t * (d - c)
    abc, bcd = ab + t * (bc - ab), bc + t * (cd - bc)
    return abc + t * (bcd - abc), bcd, cd, d, *rest


def _beside(curve: Curve, distance: float) -> Curve:
    """Return a curve moved to its right."""
    ways = np.gradient(np.array(curve)) + 1e-9 * (curve[-1] - curve[0])
    return tuple((np.array(curve) + 1j * distance * ways / abs(ways)).tolist())


def straight(start: complex, end: complex) -> Curve:
    return start, start + (end - start) / 3, end - (end - start) / 3, end


def numeral(length: float) -> str:
    """Return a length to a tenth of a point.

    >>> numeral(12.04), numeral(-0.01), numeral(2.5)
    ('12', '0', '2.5')
    """
    return f"{length:z.1f}".removesuffix(".0")


def coordinates(point: complex, separator: str = ",") -> str:
    return f"{numeral(point.real)}{separator}{numeral(point.imag)}"


@dataclass(frozen=True)
class Drawing:
    """Painted in this order: rules, edges, nodes, the edges' labels, the other labels.

    A `slide` is the page to show; any other drawing is cut to its bounds.
    """

    nodes: tuple[NodeShape, ...] = ()
    edges: tuple[Edge, ...] = ()
    labels: tuple[Label, ...] = ()
    rules: tuple[Edge, ...] = ()
    slide: Rectangle | None = None

    def __add__(self, other: "Drawing") -> "Drawing":
        return Drawing(
            self.nodes + other.nodes,
            self.edges + other.edges,
            self.labels + other.labels,
            self.rules + other.rules,
        )

    @property
    def strands(self) -> list[Edge]:
        return [strand for edge in self.edges for strand in edge.strands]

    @property
    def all_labels(self) -> list[Label]:
        return [label for edge in self.edges if (label := edge.label)] + list(self.labels)

    @property
    def lines(self) -> list[TextLine]:
        texts = [node.text for node in self.nodes] + [label.text for label in self.all_labels]
        return [line for text in texts for line in text]

    @cached_property
    def bounds(self) -> Rectangle:
        boxes = [node.box for node in self.nodes] + [label.box for label in self.all_labels]
        corners = [point for box in boxes for point in (box.top_left, box.bottom_right)]
        for edge in self.edges + self.rules:
            points = points_on(edge.curve, np.linspace(0, 1, 8 * len(edge.curve)))
            corners += [complex(pick(points.real), pick(points.imag)) for pick in (np.min, np.max)]
        return Rectangle.around(corners)

    @property
    def page(self) -> Rectangle:
        return self.slide or replace(self.bounds, size=self.bounds.size + 2 * MARGIN)

    @property
    def smallest_text(self) -> float:
        """Its size in pixels, where the page is as large as a slide can show it."""
        return fitting(self.page.size, SLIDE) * min(line.size for line in self.lines)

    def moved(self, by: complex) -> "Drawing":
        return Drawing(
            tuple(node.at(node.box.centre + by) for node in self.nodes),
            tuple(edge.moved(by) for edge in self.edges),
            tuple(label.moved(by) for label in self.labels),
            tuple(rule.moved(by) for rule in self.rules),
        )


def fitting(size: complex, room: complex) -> float:
    """Return the zoom at which a size just fits."""
    return min(room.real / size.real, room.imag / size.imag)


def shares(values: Mapping[_Key, float | Fraction]) -> dict[_Key, float]:
    """Return how far each value lies along the way from the least to the greatest."""
    low, high = min(values.values()), max(values.values())
    if low == high:
        return dict.fromkeys(values, 0.5)
    return {key: float((value - low) / (high - low)) for key, value in values.items()}
