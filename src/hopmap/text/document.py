"""What hopmap prints: a few kinds of block, which every format renders.

Wherever a block holds text it takes anything that `values.styled` does: a message, a formula, a
number, a state, or a string, which is never markup.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.text.message import say
from hopmap.text.style import DEFAULT_STYLE, Style
from hopmap.text.tree import Bits
from hopmap.text.values import Value, styled

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Heading:
    text: Any


@dataclass(frozen=True)
class Paragraph:
    text: Any


@dataclass(frozen=True)
class Lines:
    """Lines that keep their breaks, such as short findings."""

    lines: Sequence[Any]


@dataclass(frozen=True)
class Equations:
    """Displayed formulas, one on each line, aligned at their first relation."""

    lines: Sequence[Any]


@dataclass(frozen=True)
class Table:
    """Rows of cells. The first `keys` columns say what each row is about."""

    columns: Sequence[Any]
    rows: Rows
    title: Any = ""
    caption: Any = ""
    keys: int = 1

    def paged(self, widths: Sequence[float], room: float) -> list["Table"]:
        """Return tables whose columns' `widths` add up to `room` at most, each with the keys.

        >>> table = Table(["state", "h1", "h2"], [["01", "1", "2"]])
        >>> [part.columns for part in table.paged([5, 2, 2], room=8)]
        [['state', 'h1'], ['state', 'h2']]
        """
        return [self.part(page) for page in column_pages(widths, self.keys, room)]

    def part(self, page: Sequence[int]) -> "Table":
        """Return some columns. The title goes with the first entries, the caption with the last."""
        if len(page) == len(self.columns):
            return self
        return replace(
            self,
            columns=[self.columns[i] for i in page],
            rows=[[row[i] for i in page] for row in self.rows],
            title=self.title if self.keys in page else "",
            caption=self.caption if len(self.columns) - 1 in page else "",
        )


def column_pages(widths: Sequence[float], keys: int, room: float) -> list[list[int]]:
    """Share columns among few pages, as evenly as they fit. Each begins with the first `keys`.

    >>> column_pages([1] * 6, keys=1, room=5)
    [[0, 1, 2, 3], [0, 4, 5]]
    """
    if sum(widths) <= room or keys >= len(widths):
        return [list(range(len(widths)))]

    def fits(columns: Iterable[int]) -> bool:
        return sum(widths[:keys]) + sum(widths[i] for i in columns) <= room

    pages = [[keys]]
    for index in range(keys + 1, len(widths)):
        if fits([*pages[-1], index]):
            pages[-1].append(index)
        else:
            pages.append([index])
    even = [page.tolist() for page in np.array_split(range(keys, len(widths)), len(pages))]
    return [[*range(keys), *page] for page in (even if all(map(fits, even)) else pages)]


@dataclass(frozen=True)
class General:
    """A definition or a formula that holds for every question. A document states it only once."""

    blocks: Sequence["Block"]


Block = Heading | Paragraph | Lines | Equations | Table | General


class _MatrixRows(Sequence[list[Any]]):
    """Numbered rows whose changes wait until they are read: a million entries get one pass."""

    def __init__(self, matrix: Matrix, change: Callable[[Any], Any]) -> None:
        self.matrix, self.change = matrix, change

    @cached_property
    def _rows(self) -> list[list[Any]]:
        rows = enumerate(self.matrix.mapped(self.change), 1)
        return [[self.change(number), *entries] for number, entries in rows]

    def __getitem__(self, index: Any) -> Any:
        return self._rows[index]

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._rows == list(other)

    def __reduce__(self) -> tuple[type, tuple[Rows]]:
        return list, (self._rows,)


def matrix_table(matrix: Matrix, title: object = "") -> Table:
    """Return a matrix with its rows and columns numbered."""
    columns = [say("unit"), *range(1, matrix.shape[1] + 1)]
    return Table(columns, _MatrixRows(matrix, lambda entry: entry), title=title)


def mapped(change: Callable[[Any], Any], block: Block) -> Block:
    """Return a block with `change` done to each of its texts, but for plain strings in cells."""
    match block:
        case Heading(text) | Paragraph(text):
            return type(block)(change(text))
        case Lines(lines) | Equations(lines):
            return type(block)(list(map(change, lines)))
        case General(blocks):
            return General([mapped(change, each) for each in blocks])
        case Table(columns, rows, title, caption, keys):
            cells = mapped_rows(change, rows)
            return Table(list(map(change, columns)), cells, change(title), change(caption), keys)


def mapped_rows(change: Callable[[Any], Any], rows: Rows) -> Rows:
    """Return cells changed, but for plain strings. A long table repeats a few: each counts once."""
    if isinstance(rows, _MatrixRows):
        return _MatrixRows(rows.matrix, lambda cell: change(rows.change(cell)))
    known: dict[object, tuple[Any, Any]] = {}

    def changed(cell: Any) -> Any:
        kind = type(cell)
        if kind is str:
            return cell
        if kind is State or kind is Bits:  # These seldom repeat.
            return change(cell)
        key = (_key(cell.value), cell.role, cell.digits) if kind is Value else _key(cell)
        if key not in known:  # The cell is kept too, so that no other takes its id.
            known[key] = change(cell), cell
        return known[key][0]

    return [list(map(changed, row)) for row in rows]


def _key(value: Any) -> object:
    """Hashing a Fraction or a tree is slow."""
    return value.as_integer_ratio() if type(value) in (int, Fraction) else id(value)


def texts_of(blocks: Iterable[Block]) -> Iterator[Any]:
    """Yield every text in the blocks."""
    for block in blocks:
        match block:
            case Heading(text) | Paragraph(text):
                yield text
            case Lines(lines) | Equations(lines):
                yield from lines
            case General(inner):
                yield from texts_of(inner)
            case Table(columns, rows, title, caption):
                yield from chain([title], columns, *rows, [caption])


def styled_blocks(blocks: Iterable[Block], style: Style) -> list[Block]:
    """Return blocks that hold only trees. Styling them again changes nothing."""
    change = partial(styled, style=style)
    return [mapped(change, block) for block in blocks]


def stated_once(blocks: Iterable[Block], stated: list[General]) -> list[Block]:
    """Return styled blocks with each `General` opened or, if it is in `stated`, left out."""
    kept: list[Block] = []
    for block in blocks:
        if not isinstance(block, General):
            kept.append(block)
        elif block not in stated:
            stated.append(block)
            kept += stated_once(block.blocks, stated)
    return kept


def opened(blocks: Iterable[Block], style: Style = DEFAULT_STYLE) -> list[Block]:
    """Return blocks as every format takes them: styled, and with each `General` opened once."""
    return stated_once(styled_blocks(blocks, style), [])
