"""A heat map: with a number in each cell while those can be read, and past that as an image."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from hopmap.figures.figure import Cells, Figure
from hopmap.figures.frame import framed
from hopmap.figures.geometry import Box, Drawing, Label, Line, Shape, Stack, largest, text_size
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, GRID, ORANGE, WHITE, Look, Pen
from hopmap.text.style import Style

MOST_CELLS_ACROSS = 32
_BRIGHT_BLUE = "#3c87d2"
_DARKEST = 0.62
"""How far a cell with text in it goes from white to the full colour."""


class HeatMap(Cells):
    formats = Figure.formats


@dataclass(frozen=True)
class Side:
    """The rows or the columns: what they stand for, and the name of each."""

    title: str
    names: Sequence[str]


@dataclass(frozen=True)
class Heat:
    """A matrix to show.

    Attributes
    ----------
    shares
        Each value over `largest`, so from −1 to 1. They decide colours only.
    text
        Returns the exact or certified value at a row and a column.
    extras
        Further columns, such as the thresholds, by their headings. They have no colour.
    """

    title: str
    rows: Side
    columns: Side
    shares: NDArray[np.float64]
    largest: Fraction
    text: Callable[[int, int], str]
    extras: Mapping[str, Sequence[str]]

    @property
    def has_numbers(self) -> bool:
        return max(len(self.rows.names), len(self.columns.names)) <= MOST_CELLS_ACROSS


def heat_map(heat: Heat, options: Options, style: Style, notes: Sequence[str]) -> Figure:
    if heat.has_numbers:
        return HeatMap(framed(_table(heat), {}, notes, options))
    from hopmap.figures.charts.image import image

    return image(heat, options, style, notes)


def _look(share: float) -> Look:
    white, full = (
        np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).astype(float)
        for colour in (WHITE, ORANGE if share < 0 else _BRIGHT_BLUE)
    )
    mixed = white + _DARKEST * abs(share) * (full - white)
    return Look("cell", "box", f"#{bytes(mixed.round().astype(np.uint8)).hex()}", Pen(GRID, 0.8))


def _heading(name: str, size: float, width: float) -> Stack:
    """Return a column's name; a state too wide for its column is written downward."""
    line = Line(name, size, bold=True)
    if line.width > width and not name.strip("01○●"):
        return tuple(Line(mark, size, bold=True) for mark in name)
    return (line,)


def _table(heat: Heat) -> Drawing:
    count, across = heat.shares.shape
    size = 13 if max(count, across) <= 8 else 11 if max(count, across) <= 16 else 10
    texts = [[Line(heat.text(i, j), size) for j in range(across)] for i in range(count)]
    inner = largest(text_size((line,)) for row in texts for line in row)
    width = max(inner.real + 0.9 * size, 2.4 * size)
    headings = [_heading(name, size, width + size * (across <= 8)) for name in heat.columns.names]
    header = largest(map(text_size, headings))
    cell = complex(max(width, header.real + 6), 2.4 * size if count <= 16 else 2 * size)

    def at(row: int, column: float) -> complex:
        return complex((column + 0.5) * cell.real, (row + 0.5) * cell.imag)

    nodes = [
        Shape(f"r{i + 1}c{j + 1}", Box(at(i, j), cell), _look(heat.shares[i, j]), (line,))
        for i, row in enumerate(texts)
        for j, line in enumerate(row)
    ]
    labels = [
        Label(complex(at(0, j).real, -5 - text_size(text).imag / 2), text)
        for j, text in enumerate(headings)
    ]
    labels += [
        Label(complex(-8, at(i, 0).imag), (Line(name, size, bold=True),), "end")
        for i, name in enumerate(heat.rows.names)
    ]
    right = across * cell.real
    for name, values in heat.extras.items():
        column = [Line(name, size, bold=True), *(Line(value, size) for value in values)]
        right += 16 + max(line.width for line in column)
        heights = [-5 - 0.6 * size, *(at(i, 0).imag for i in range(count))]
        labels += [
            Label(complex(right, y), (line,), "end")
            for y, line in zip(heights, column, strict=True)
        ]
    labels += [
        Label(complex(-8, -5 - 0.6 * size), (Line(heat.rows.title, 12, GREY),), "end"),
        Label(complex(0, -header.imag - 16), (Line(heat.columns.title, 12, GREY),), "start"),
    ]
    return Drawing(tuple(nodes), labels=tuple(labels))
