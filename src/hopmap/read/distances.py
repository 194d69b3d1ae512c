"""Distances between cities: squares, triangles and TSPLIB files."""

import re
from itertools import combinations, dropwhile, takewhile
from math import comb, floor, isqrt
from typing import Any

import numpy as np

from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.limits import UNITS
from hopmap.read.grammar import is_number
from hopmap.read.headings import Cells, counts_up, require_same_order
from hopmap.read.links import read_links, symmetric
from hopmap.read.matrices import read_matrix
from hopmap.read.numbers import read_parameter, read_rational, read_whole
from hopmap.read.tables import read_items, read_panels

_NO_DISTANCE = re.compile(r"(?im)(?<![^\s,;])(?:[-–—∞]|inf)(?=[ \t,;]*(?:[\d\r]|$))")


def read_distances(raw: object) -> Matrix:
    r"""Read TSPLIB, a list of links, or a square or triangle, which the count may head.

    >>> read_distances("3\n0\n2 0\n9 3 0")[0]
    (Fraction(0, 1), Fraction(2, 1), Fraction(9, 1))
    """
    marks = 0
    if isinstance(raw, str):
        if "_SECTION" in raw.upper():
            return _read_tsplib(raw.upper())
        raw, marks = _NO_DISTANCE.subn("0", raw)
    distances = _read_table(raw)
    if marks not in (0, len(distances)):
        raise InputError("only a city's distance to itself may be a dash. Give all the others.")
    return distances


def _read_table(raw: object) -> Matrix:
    if isinstance(raw, str):
        rows = _without_cities(read_panels(raw)[0].rows)
    else:
        rows = list(map(read_items, raw)) if isinstance(raw, list | tuple) else []
    is_counted = len(rows) > 2 and rows[0] in ([str(len(rows) - 1)], [str(len(rows))])
    if is_counted and (found := _triangle(rows[1:])) and [str(len(found))] == rows[0]:
        return found
    if found := _triangle(rows):
        return found
    if links := read_links(raw, meaning="weight"):
        pairs = {frozenset((i, j)) for (i, j), _ in links.entries if i != j}
        if len(pairs) < comb(links.size, 2):
            raise InputError("these lines of 'from to distance' leave out a pair. Give every one.")
        return links.weights()
    distances = read_matrix(raw)
    entries = distances.numerators != 0
    if len(entries) > 2 and np.triu(entries).any() != np.tril(entries).any():
        raise InputError(
            "one half is all 0, so this may be a triangle, or roads that are free one way. "
            "Leave those zeros out, or fill in both halves."
        )
    return distances


def _without_cities(rows: Cells) -> Cells:
    """Return a triangle without the names of its cities, and the blank cells before its rows."""
    names = [[cell for cell in row if cell[:1].isalpha()] for row in rows]
    if rows and len(names[0]) > 1:
        down = [name for row in names[1:] for name in row]
        require_same_order(names[0][-len(down) :], down)
    numbers = (list(dropwhile(lambda cell: not is_number(cell), row)) for row in rows)
    return [row for row in numbers if row]


def _triangle(rows: list[list[Any]]) -> Matrix | None:
    """Return the matrix whose lower or upper triangle the rows are, with or without its zeros."""
    lengths, rising = list(map(len, rows)), list(range(1, len(rows) + 1))
    if len(rows) < 2 or lengths not in (rising, rising[::-1]):
        return None
    is_lower = lengths == rising
    has_zeros = not any(read_parameter(row[-1 if is_lower else 0]) for row in rows)
    size = len(rows) if has_zeros else len(rows) + 1
    return _filled([cell for row in rows for cell in row], size, is_lower, has_zeros)


def _filled(cells: list[str], size: int, is_lower: bool, has_diagonal: bool) -> Matrix:
    UNITS.enforce(size)
    gap = 0 if has_diagonal else 1
    _require_count(cells, (size - gap) * (size - gap + 1) // 2, size)
    places = [
        (i, j)
        for i in range(size)
        for j in (range(i + 1 - gap) if is_lower else range(i + gap, size))
    ]
    return symmetric(zip(places, cells, strict=True), size)


def _require_count(cells: list[str], needed: int, size: int) -> None:
    if len(cells) != needed:
        raise InputError(f"it has {len(cells)} distances, but {size} cities need {needed}.")


def _rounded_distances(cells: list[str], size: int) -> Matrix:
    """TSPLIB defines the distance of two points in the plane as the nearest whole number."""
    UNITS.enforce(size)
    if len(cells) != 3 * size or not counts_up(cells[::3]):
        raise InputError(f"{size} cities need as many lines, in order, of a number, x and y.")
    xs, ys = (list(map(read_rational, cells[axis::3])) for axis in (1, 2))
    squares = {
        (i, j): (xs[i] - xs[j]) ** 2 + (ys[i] - ys[j]) ** 2 for i, j in combinations(range(size), 2)
    }
    rounded = ((pair, (isqrt(floor(4 * square)) + 1) // 2) for pair, square in squares.items())
    return symmetric(rounded, size)


def _read_tsplib(text: str) -> Matrix:
    words = text.replace(":", " ").split()

    def after(key: str) -> list[str]:
        return words[words.index(key) + 1 :] if key in words else []

    size = read_whole("".join(after("DIMENSION")[:1]), 1)
    points = list(takewhile(is_number, after("NODE_COORD_SECTION")))
    if points and after("EDGE_WEIGHT_TYPE")[:1] == ["EUC_2D"]:
        return _rounded_distances(points, size)
    cells = list(takewhile(is_number, after("EDGE_WEIGHT_SECTION")))
    match "".join(after("EDGE_WEIGHT_FORMAT")[:1]).split("_"):
        case ["LOWER" | "UPPER" as half, *diagonal, "ROW" | "COL" as order] if cells:
            return _filled(cells, size, (half == "LOWER") == (order == "ROW"), bool(diagonal))
        case ["FULL", "MATRIX"] if cells:
            _require_count(cells, size**2, size)
            cells[:: size + 1] = ["0"] * size  # Many files mark the diagonal with 9999.
            return read_matrix([cells[i : i + size] for i in range(0, len(cells), size)])
    raise InputError("this TSPLIB file has no distances. Give one of type EXPLICIT or EUC_2D.")
