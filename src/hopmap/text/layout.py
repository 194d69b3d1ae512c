"""Styled blocks made to fit a page. Widths are estimates, counted in digits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from hopmap.text.document import Block, Equations, Paragraph, Table, mapped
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
    Prose,
    Ratio,
    Row,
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

PADDING = 2.6
"""The gap between two columns."""
_NARROW_COLUMN, _WRAPPING_SHARE = 14, 0.35
_TALLEST_MATRIX, _SAMPLED_ROWS = 24, 100
_NUMERIC = re.compile(r"(≈|≥ )?[-+]?\d[-\d.,/e]*%?|-?|\.\.\.")
_WIDE = re.compile(r"[-+=<>○●A-Z→×mwА-я]")


def width(node: Node) -> float:
    """Return about how wide a node is on one line, and rather more than less."""
    match node:
        case str():
            return len(node) + node.count(GAP[0]) + 0.3 * len(_WIDE.findall(node))
        case Bits(text):
            return len(text) * (1 if text.isdecimal() else 1.6)
        case Numeral(digits, exponent):
            return len(digits) + (0 if exponent is None else 7)
        case Name(text):
            return 1.2 * width(text)
        case Sign(text):
            return 3 if text in RELATIONS or text in "ΣΠ" else 2.5 if text in ADDITIONS else 1.4
        case Row((Sign("-"), *rest)):
            return 1.6 + sum(map(width, rest))
        case Row(items) | Prose(items):
            return sum(map(width, items))
        case Fenced(body) | Marked(body):
            return width(body) + 2
        case Ratio(top, bottom):
            return max(width(top), width(bottom)) + 0.6
        case Script(base, below, above):
            return width(base) + 0.75 * max(width(below or ""), width(above or ""))
        case Grid(rows):
            columns = zip(*rows, strict=False)
            return 3 + sum(max(width(in_a_cell(x)) for x in column) + 2 for column in columns)


def natural_width(block: Block) -> float:
    """Return the width that a block needs. Running text needs none."""
    match block:
        case Equations(lines):
            return max(map(width, lines), default=0)
        case Table():
            return sum(length + PADDING for length in _lengths(block))
    return 0


def breakable(node: Node, room: float) -> Node:
    """Return a node whose formulas, where wider than `room`, are pieces with spaces between."""
    if width(node) <= room or is_state(node):
        return node
    match node:
        case Prose(parts):
            return prose(breakable(part, room) for part in parts)
        case Marked(body) if not isinstance(body, Grid):
            pieces = breakable(body, room)  # A frame cannot break, so a long answer is bold.
            return Marked(pieces, "strong") if is_words(pieces) else node
        case Fenced(body, opening, closing):
            return prose([Sign(opening), breakable(body, room - 2), Sign(closing)])
        case Ratio():
            return breakable(slashed(node), room)
        case Row(items):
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
        yield factors[0] if len(factors) == 1 else Row(tuple(factors))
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
            return Row(tuple(items[:index])), Row(tuple(items[index:]))
    return Row(()), line


def spliced(node: Node) -> list[Node]:
    """Return a row's items, with those of the rows in it that hold a relation."""
    if not isinstance(node, Row):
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
    for index in range(len(table.columns)):
        cells = [row[index] for row in table.rows[:_SAMPLED_ROWS]]
        if index >= table.keys and all(map(_is_numeric, cells)):
            sides.append("right")
        else:
            sides.append("left" if any(map(is_words, cells)) else "center")
    return sides


def _is_numeric(cell: Node) -> bool:
    if isinstance(cell, Marked):
        return _is_numeric(cell.body)
    if isinstance(cell, Row) and Sign("/") in cell.items:
        return all(isinstance(part, Row | Numeral | Sign) for part in walk(cell))
    return bool(_NUMERIC.fullmatch(cell)) if isinstance(cell, str) else is_number(cell)


def unmarked(cell: Node) -> tuple[Node, bool]:
    """Return a cell's content, and whether the cell is shaded as an answer."""
    if isinstance(cell, Marked) and cell.role == "answer":
        return cell.body, True
    return cell, False


def _lengths(table: Table) -> list[float]:
    columns = zip(table.columns, *table.rows, strict=True)
    return [max(width(unmarked(cell)[0]) for cell in set(column)) for column in columns]


def least_widths(table: Table, room: float) -> list[float]:
    """Return the width that each column needs. One that takes much of the page may wrap."""
    widths = []
    for index, length in enumerate(_lengths(table)):
        if length > room * _WRAPPING_SHARE:
            parts = (part for row in table.rows for part in walk(row[index]))
            states = (width(part) + 2 for part in parts if is_state(part))
            widths.append(min(length, max([room * _WRAPPING_SHARE, *states])) + PADDING)
        else:
            widths.append(length + PADDING)
    return widths


def shares(table: Table, room: float) -> list[float | None]:
    """Return the part of the page for each column that has to wrap, and None for the others."""
    natural = [length + PADDING for length in _lengths(table)]
    if sum(natural) <= room:
        return [None] * len(natural)
    least = least_widths(table, room)
    wrapping = [index for index, needed in enumerate(least) if needed < natural[index]]
    spare = max(room - sum(least), 0) / max(len(wrapping), 1)
    return [
        (needed + spare - PADDING) / room if index in wrapping else None
        for index, needed in enumerate(least)
    ]


def _paged(table: Table, room: float) -> list[Table]:
    return table.paged(least_widths(table, room), room)


def _wrapped(table: Table, room: float) -> Table:
    rooms = [room * (share or 1) for share in shares(table, room)]
    if min(rooms, default=room) == room:
        return table

    def cells(row: Sequence[Node]) -> list[Node]:
        parts = zip(map(unmarked, row), rooms, strict=True)
        return [
            Marked(breakable(body, n), "answer") if is_answer else breakable(body, n)
            for (body, is_answer), n in parts
        ]

    return replace(table, columns=cells(table.columns), rows=list(map(cells, table.rows)))


def compact(block: Block, room: float) -> Block:
    """Return a block in a shape that takes fewer lines, where there is one."""
    if isinstance(block, Table):
        return _turned(block, room)
    if isinstance(block, Equations) and any(map(is_tall, block.lines)):
        line = Row(tuple(interleaved(block.lines, GAP)))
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
    lines = len(_paged(sideways, room)) * (len(table.columns) + 1)
    return sideways if lines < len(table.rows) else table


def fitted(blocks: Iterable[Block], room: float) -> Iterator[Block]:
    """Yield blocks that fit. Columns go on below, and long formulas become paragraphs."""
    for block in blocks:
        match block:
            case Table():
                table = replace(block, rows=[list(map(in_a_cell, row)) for row in block.rows])
                yield from (_wrapped(page, room) for page in _paged(table, room))
            case Equations(lines):
                yield from _fitted_equations(lines, room)
            case _:
                yield mapped(lambda text: breakable(text, room * 0.6), block)


def _fitted_equations(lines: Sequence[Node], room: float) -> Iterator[Block]:
    def fit(group: Sequence[Node]) -> bool:
        sides = zip(*map(sides_of, group), strict=True)
        return sum(max(map(width, side)) for side in sides) <= room

    group: list[Node] = []
    for line in lines:
        is_whole = fit([line]) and not any(_is_large(x, room) for x in walk(line))
        if group and not (is_whole and fit([*group, line])):
            yield Equations(group)
            group = []
        if is_whole:
            group.append(line)
        else:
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
