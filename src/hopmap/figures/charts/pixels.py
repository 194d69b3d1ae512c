"""States as pixel grids with words under them, set in rows under a heading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isqrt

from hopmap.figures.geometry import Box, Drawing, Label, Line, Shape, text_size
from hopmap.figures.style import (
    GREY,
    GRID,
    INK,
    MID_ORANGE,
    MIST,
    ORANGE,
    WHITE,
    Look,
    Pen,
)

ON = Look("pixelon", "box", INK, Pen(GREY, 0.4))
OFF = Look("pixeloff", "box", WHITE, Pen(GREY, 0.4))
MISSING = Look("pixelmissing", "box", GRID, Pen(GREY, 0.4))
MARK = Look("pixelmark", "circle", MID_ORANGE, Pen(ORANGE, 0.9))

_LOOKS = {"1": ON, "+": ON, "0": OFF, "-": OFF, "?": MISSING}
_WIDTH, _SIDE, _LARGEST_PIXEL = 900, 84, 17
_GAP, _ARROW_GAP, _LAYER_GAP = 24, 40, 7
_LONGEST_ROW = 12
_SMALLEST_OUTLINED = 5


def columns_for(size: int) -> int:
    """Return how many units go in a row where no shape is given: a square, or near to one."""
    if size <= _LONGEST_ROW and size != 9:
        return size
    wider = range(isqrt(size - 1) + 1, 2 * isqrt(size) + 1)
    return next((count for count in wider if size % count == 0), wider[0])


@dataclass(frozen=True)
class Tile:
    """A state, the units that are `marked` in it, and a bold name with more lines under it."""

    state: str
    words: Sequence[str]
    marked: frozenset[int] = frozenset()

    @property
    def text(self) -> tuple[Line, ...]:
        name, *rest = self.words
        return Line(name, 11.5, bold=True), *(Line(line, 11) for line in rest if line)


@dataclass(frozen=True)
class Grid:
    """How states are cut into rows. Each of the `layers` is its units and its columns."""

    layers: Sequence[tuple[range, int]]

    @property
    def rows(self) -> list[tuple[int, range]]:
        """Each row's layer and units."""
        return [
            (layer, units[start : start + columns])
            for layer, (units, columns) in enumerate(self.layers)
            for start in range(0, len(units), columns)
        ]

    @property
    def columns(self) -> int:
        return max(columns for _, columns in self.layers)

    @property
    def pixel(self) -> int:
        longest = max(self.columns, len(self.rows))
        side = _SIDE if len(self.rows) > len(self.layers) else 2 * _SIDE
        return min(_LARGEST_PIXEL, max(-(-side // longest), 2))

    @property
    def size(self) -> complex:
        gaps = _LAYER_GAP * (len(self.layers) - 1)
        return complex(self.columns * self.pixel, len(self.rows) * self.pixel + gaps)

    def cells(self, tile: Tile, key: str) -> Iterator[Shape]:
        pixel, left = self.pixel, -self.size.real / 2
        for row, (layer, units) in enumerate(self.rows):
            y = (row + 0.5) * pixel + layer * _LAYER_GAP
            for first, count, look in self._stretches(tile.state, units):
                centre = complex(left + (first - units[0] + count / 2) * pixel, y)
                text = (Line("?", 0.7 * pixel),) if look is MISSING else ()
                yield Shape(f"{key}u{first + 1}", Box(centre, pixel * (count + 1j)), look, text)
            for unit in sorted(tile.marked.intersection(units)):
                centre = complex(left + (unit - units[0] + 0.5) * pixel, y)
                size = max(0.45 * pixel, min(pixel, 3)) * (1 + 1j)
                yield Shape(f"{key}m{unit + 1}", Box(centre, size), MARK)

    def _stretches(self, state: str, units: range) -> Iterator[tuple[int, int, Look]]:
        """Yield each pixel or, where outlines would drown them, each run of equal ones."""
        if self.pixel >= _SMALLEST_OUTLINED:
            yield from ((unit, 1, _LOOKS[state[unit]]) for unit in units)
            return
        for look, run in groupby(units, lambda unit: _LOOKS[state[unit]]):
            first, *rest = run
            fill = MIST if look is OFF else GREY if look is MISSING else look.fill
            yield first, 1 + len(rest), Look(f"{look.name}plain", "box", fill, Pen(fill, 0.3))


def shelves(grid: Grid, sections: Sequence[tuple[str, Sequence[Tile], bool]]) -> Drawing:
    """Set each section's tiles under its heading. If its flag is set, arrows join them."""
    nodes: list[Shape] = []
    labels, top = [], 0.0
    for number, (heading, tiles, is_run) in enumerate(sections, 1):
        labels.append(Label(complex(0, top + 8), (Line(heading, 13.5, bold=True),), "start"))
        top += 26
        width = max([grid.size.real, *(text_size(tile.text).real for tile in tiles)])
        pitch = width + (_ARROW_GAP if is_run else _GAP)
        across = max(int((_WIDTH + _GAP) // pitch), 1)
        for first in range(0, len(tiles), across):
            row = tiles[first : first + across]
            for column, tile in enumerate(row):
                at = complex(column * pitch + width / 2, top)
                cells = grid.cells(tile, f"g{number}t{first + column + 1}")
                nodes += [cell.at(cell.box.centre + at) for cell in cells]
                below = grid.size.imag + 6 + text_size(tile.text).imag / 2
                labels.append(Label(at + below * 1j, tile.text))
                if is_run and first + column + 1 < len(tiles):
                    middle = at + complex(pitch / 2, grid.size.imag / 2)
                    labels.append(Label(middle, (Line("→", 24),)))
            top += grid.size.imag + max(text_size(tile.text).imag for tile in row) + 22
    return Drawing(tuple(nodes), (), tuple(labels))
