"""Styled blocks made to fit a page. Widths are estimates, counted in digits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from hopmap.text.document import (
    Block,
    Equations,
    Paragraph,
    Table,
    column_pages,
    mapped,
    mapped_rows,
)
from hopmap.text.message import prose
from hopmap.text.tree import (
    ADDITIONS,
    GAP,
    RELATIONS,
    SEPARATORS,
    Bits,
    Fenced,
    Grid,
    Marked,
    Name,
    Node,
    Numeral,
    Phrase,
    Prose,
    Ratio,
    Script,
    Sign,
    in_a_cell,
    interleaved,
    is_number,
    is_state,
    is_tall,
    is_words,
    slashed,
    walk,
)

Side = Literal["left", "center", "right"]
_Row = TypeVar("_Row")

A4_ROOM = 84
"""The digits across a sheet's page."""
HANDWRITING = 7.5
"""The millimetres of a line of handwriting."""
PADDING = 2.6
"""The gap between two columns."""
LONG_WORD = re.compile(r"(\S{24})(?=\S{8})")
"""Where a word that might not fit on a line may break."""
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\u2009\u202f]")
"""What fonts have no glyph for."""
_NARROW_COLUMN, _WRAPPING_SHARE = 14, 0.35
_TALLEST_MATRIX, _LINES_ON_A_PAGE, _SAMPLED_ROWS = 24, 36, 100
_NUMERIC = re.compile(r"(≈|≥ )?[-+]?\d[-\d.,/e]*%?|-?|\.\.\.")
_SIGN_WIDTHS = dict.fromkeys([*RELATIONS, "Σ", "Π"], 3.0) | dict.fromkeys(ADDITIONS, 2.5)
_SIGN_WIDTHS |= dict.fromkeys(",;", 1.0)
_WIDE = re.compile(r"[-+=<>○●A-Z→×mwА-я]")


def width(node: Node) -> float:
    """Return about how wide a node is on one line, and rather more than less."""
    match node:
        case Numeral():
            return len(node.digits) + (0 if node.exponent is None else 7)
        case Sign():
            return _SIGN_WIDTHS.get(node.text, 1.4)
        case str():
            return len(node) + node.count(GAP[0]) + 0.3 * len(_WIDE.findall(node))
        case Phrase((Sign("-"), *rest)):
            return 1.6 + sum(map(width, rest))
        case Phrase(items) | Prose(items):
            return sum(map(width, items))
        case Bits(text):
            return len(text) * (1 if text.isdecimal() else 1.6)
        case Name(text):
            return 1.2 * width(text)
        case Fenced(body) | Marked(body):
            return width(body) + 2
        case Ratio(top, bottom):
            return max(width(top), width(bottom)) + 0.6
        case Script(base, below, above):
            return width(base) + 0.75 * max(width(below or ""), width(above or ""))
        case Grid(rows):
            columns = zip(*rows, strict=False)
            return 3 + sum(max(width(in_a_cell(x)) for x in column) + 1.8 for column in columns)


def natural_width(block: Block) -> float:
    """Return the width that a block needs. Running text needs none."""
    match block:
        case Equations(lines):
            return max(map(width, lines), default=0)
        case Table():
            return sum(_natural_widths(block))
    return 0


def breakable(node: Node, room: float) -> Node:
    """Return a node whose formulas, where wider than `room`, are pieces with spaces between."""
    if isinstance(node, Prose):
        return prose(breakable(part, room) for part in node.parts)
    if isinstance(node, str) or is_state(node) or width(node) <= room:
        return node
    match node:
        case Marked(body) if not isinstance(body, Grid):
            pieces = breakable(body, room)  # A frame cannot break, so a long answer is bold.
            return Marked(pieces, "strong") if is_words(pieces) else node
        case Fenced(body, opening, closing):
            return prose([Sign(opening), breakable(body, room - 2), Sign(closing)])
        case Ratio():
            return breakable(slashed(node), room)
        case Phrase(items):
            return prose(_pieces(items, room))
        case Numeral(digits, None):
            return digits
    return node


def _pieces(items: Sequence[Node], room: float) -> Iterator[Node]:
    term: list[Node] = []
    for item in items:
        if item == GAP:
            yield from (*_term(term, room), f"{GAP} ")
            term = []
        elif term and isinstance(item, Sign) and item.text in RELATIONS | ADDITIONS | SEPARATORS:
            yield from _term(term, room)
            yield from ("" if item.text in SEPARATORS else "\u00a0", item, " ")
            term = []
        else:
            term.append(item)
    yield from _term(term, room)


def _term(factors: Sequence[Node], room: float) -> Iterator[Node]:
    if sum(map(width, factors)) <= room:
        yield factors[0] if len(factors) == 1 else Phrase(tuple(factors))
        return
    for factor in factors:
        yield breakable(factor, room)
        if factor == Sign("·"):
            yield " "


def sides_of(line: Node) -> tuple[Node, Node]:
    """Return what stands before a line's first relation, and the rest from that relation on."""
    items = spliced(line)
    for index, item in enumerate(items):
        if isinstance(item, Sign) and item.text in RELATIONS:
            return Phrase(tuple(items[:index])), Phrase(tuple(items[index:]))
    return Phrase(()), line


def spliced(node: Node) -> list[Node]:
    """Return a row's items, with those of the rows in it that hold a relation."""
    if not isinstance(node, Phrase):
        return [node]
    items: list[Node] = []
    for item in node.items:
        inner = spliced(item)
        has_relation = any(isinstance(x, Sign) and x.text in RELATIONS for x in inner)
        items += inner if has_relation else [item]
    return items


def column_sides(table: Table) -> list[Side]:
    """Return how each column is aligned: numbers right, words left, and formulas in the middle."""
    sides: list[Side] = []
    for index, (_, *column) in enumerate(
        zip(table.columns, *table.rows[:_SAMPLED_ROWS], strict=True)
    ):
        cells = distinct(column)
        if index >= table.keys and all(map(_is_numeric, cells)):
            sides.append("right")
        else:
            sides.append("left" if any(map(is_words, cells)) else "center")
    return sides


def distinct(cells: Sequence[Node]) -> list[Node]:
    """Return each object once. Comparing trees would take longer than it saves."""
    return list(dict(zip(map(id, cells), cells, strict=True)).values())


def _is_numeric(cell: Node) -> bool:
    if isinstance(cell, Marked):
        return _is_numeric(cell.body)
    if isinstance(cell, Phrase) and Sign("/") in cell.items:
        return all(isinstance(part, Phrase | Numeral | Sign) for part in walk(cell))
    return bool(_NUMERIC.fullmatch(cell)) if isinstance(cell, str) else is_number(cell)


def unmarked(cell: Node) -> tuple[Node, bool]:
    """Return a cell's content, and whether the cell is shaded as an answer."""
    if isinstance(cell, Marked) and cell.role == "answer":
        return cell.body, True
    return cell, False


@dataclass(frozen=True)
class FittedTable(Table):
    """A table on a page. A column that has to wrap has its share of that, and the others None."""

    widths: Sequence[float] = ()
    shares: Sequence[float | None] = ()


def _natural_widths(table: Table) -> list[float]:
    columns = zip(table.columns, *table.rows, strict=True)
    return [max(width(unmarked(x)[0]) for x in distinct(cells)) + PADDING for cells in columns]


def least_widths(table: Table, room: float, natural: Sequence[float] = ()) -> list[float]:
    """Return the width that each column needs. One that takes much of the page may wrap."""
    widths, wrapped = list(natural or _natural_widths(table)), room * _WRAPPING_SHARE + PADDING
    for index, needed in enumerate(widths):
        if needed > wrapped:
            parts = (part for row in table.rows for part in walk(row[index]))
            states = (width(part) + 2 + PADDING for part in parts if is_state(part))
            widths[index] = min(needed, max([wrapped, *states]))
    return widths


def _fitted_tables(table: Table, room: float) -> Iterator[FittedTable]:
    table = replace(table, rows=mapped_rows(in_a_cell, table.rows))
    natural = _natural_widths(table)
    least = natural if sum(natural) <= room else least_widths(table, room, natural)
    for page in column_pages(least, table.keys, room):
        widths = [natural[i] for i in page]
        if sum(widths) <= room:
            yield FittedTable(**vars(table.part(page)), widths=widths, shares=[None] * len(page))
            continue
        wrapping = [i for i in page if least[i] < natural[i]]
        spare = max(room - sum(least[i] for i in page), 0) / max(len(wrapping), 1)
        shares = [(least[i] + spare - PADDING) / room if i in wrapping else None for i in page]
        part = _wrapped(table.part(page), [room * (share or 1) for share in shares])
        yield FittedTable(**vars(part), widths=[least[i] for i in page], shares=shares)


def _wrapped(table: Table, rooms: Sequence[float]) -> Table:
    def cell(node: Node, room: float) -> Node:
        body, is_answer = unmarked(node)
        return Marked(breakable(body, room), "answer") if is_answer else breakable(body, room)

    columns, *rows = (list(map(cell, row, rooms)) for row in (table.columns, *table.rows))
    return replace(table, columns=columns, rows=rows)


def on_a4(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield blocks as a sheet has them."""
    return fitted((_compact(block, A4_ROOM) for block in blocks), A4_ROOM)


def _compact(block: Block, room: float) -> Block:
    """Return a block in a shape that takes fewer lines, where there is one."""
    if isinstance(block, Table):
        return _turned(block, room)
    if isinstance(block, Equations) and any(map(is_tall, block.lines)):
        line = Phrase(tuple(interleaved(block.lines, GAP)))
        if width(line) <= room and all(width(sides_of(each)[0]) for each in block.lines):
            return Equations([line])
    return block


def _turned(table: Table, room: float) -> Table:
    """Return a tall table of short entries on its side, if it then takes far fewer lines."""
    if table.keys != 1 or not len(table.columns) < len(table.rows) <= _SAMPLED_ROWS:
        return table
    if any(width(cell) > _NARROW_COLUMN for row in table.rows for cell in row):
        return table
    columns, *rows = zip(table.columns, *table.rows, strict=True)
    sideways = replace(table, columns=columns, rows=rows)
    lines = len(column_pages(least_widths(sideways, room), 1, room)) * (len(table.columns) + 1)
    return sideways if lines < len(table.rows) else table


def fitted(blocks: Iterable[Block], room: float) -> Iterator[Block]:
    """Yield blocks that fit. Columns go on below, and long formulas become paragraphs."""
    for block in blocks:
        match block:
            case Table():
                yield from _fitted_tables(block, room)
            case Equations(lines):
                yield from _fitted_equations(lines, room)
            case _:
                yield mapped(lambda text: breakable(text, room * 0.6), block)


def _fitted_equations(lines: Sequence[Node], room: float) -> Iterator[Block]:
    """Lines are aligned in groups, whose widest left and right sides fit beside each other."""
    group: list[Node] = []
    widest = (0.0, 0.0)
    for line in lines:
        left, right = map(width, sides_of(line))
        is_whole = left + right <= room and not any(_is_large(x, room) for x in walk(line))
        widest = max(widest[0], left), max(widest[1], right)
        if group and not (is_whole and sum(widest) <= room):
            yield Equations(group)
            group, widest = [], (left, right)
        if is_whole:
            group.append(line)
        else:
            widest = (0.0, 0.0)
            yield from _long_line(line, room)
    if group:
        yield Equations(group)


def _is_large(node: Node, room: float) -> bool:
    return isinstance(node, Grid) and (width(node) > room - 2 or len(node.rows) > _TALLEST_MATRIX)


def _long_line(line: Node, room: float) -> Iterator[Block]:
    """Yield a line as a paragraph, and each matrix that is too large for one as a table."""
    broken, parts = breakable(line, room / 2), []
    for part in broken.parts if isinstance(broken, Prose) else spliced(broken):
        body, is_answer = unmarked(part)
        if not (isinstance(body, Grid) and _is_large(body, room)):
            parts.append(part)
            continue
        rows = [
            [Numeral(str(number)), *(Marked(x, "answer") if is_answer else x for x in row)]
            for number, row in enumerate(body.rows, 1)
        ]
        heads = ["", *(Numeral(str(number)) for number in range(1, len(rows[0])))]
        yield from (Paragraph(prose(parts)), *fitted([Table(heads, rows)], room))
        parts = []
    if parts:
        yield Paragraph(prose(parts))


def on_pages(rows: Sequence[_Row], cells: Iterable[Node]) -> list[Sequence[_Row]]:
    """A tabular or an equation cannot break, so rows past the end of a page would be lost."""
    count = max(_LINES_ON_A_PAGE // max(map(_height, cells), default=1), 1)
    return [rows[first : first + count] for first in range(0, max(len(rows), 1), count)]


def _height(node: Node) -> int:
    """Return about how many lines a formula takes."""
    grids = (part for part in walk(node) if isinstance(part, Grid))
    return max((len(grid.rows) + 1 for grid in grids), default=3 if is_tall(node) else 1)


@dataclass(frozen=True)
class BoxCell:
    """Printed `text`, or with None a place to write in. Either may have a square to tick."""

    text: Node | None = None
    has_tick: bool = False

    @property
    def is_grey(self) -> bool:
        return self.text is not None and not self.has_tick


@dataclass(frozen=True)
class Boxes:
    """A blank as it is printed: grey cells are given, and white ones are the student's.

    Only the choices of a question have no frame.
    """

    rows: Sequence[Sequence[BoxCell]]
    widths: Sequence[float]
    is_framed: bool = True


def is_written_in(row: Sequence[BoxCell]) -> bool:
    return any(cell.text is None for cell in row)
