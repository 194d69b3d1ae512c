"""Blocks as plain text, folded to a terminal's width and never cut."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hopmap.text.document import Block, Equations, Heading, Lines, Paragraph, Table, mapped
from hopmap.text.layout import column_sides, spliced, unmarked
from hopmap.text.plain import plain
from hopmap.text.tree import Grid, Marked, Name, Node, Phrase

_GAP = "  "
_PROSE_WIDTH = 100


def text_blocks(blocks: Iterable[Block], width: int | None = None) -> str:
    return "\n\n".join("\n".join(_block(block, width)) for block in blocks)


def in_plain_text(block: Block) -> Block:
    """A caption in bold explains the cells in bold, which plain text does not have."""
    if isinstance(block, Table) and isinstance(block.caption, Marked):
        block = replace(block, caption="")
    return mapped(plain, block)


def _block(block: Block, width: int | None) -> Iterator[str]:
    match block:
        case Heading(text):
            lines = _folded(plain(text), width)
            yield from (*lines, "=" * max(map(len, lines), default=0))
        case Paragraph(text):
            yield from _folded(plain(text), width)
        case Lines(formulas) | Equations(formulas):
            for formula in formulas:
                yield from _line(formula, width)
        case Table():
            yield "\n\n".join(_tables(block, width))


def _folded(text: str, width: int | None, indent: str = "") -> list[str]:
    if width is None:
        return text.splitlines()
    width = min(width, _PROSE_WIDTH)
    return textwrap.wrap(
        text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _line(node: Node, width: int | None) -> list[str]:
    """Return a line folded or, if it holds matrices and there is room, with their rows stacked."""
    if any(map(_is_stacked, spliced(node))):
        lines = _stacked(spliced(node))
        if max(map(len, lines)) <= (width or _PROSE_WIDTH):
            return lines
    line = plain(node)
    return _folded(line, width, "    ") if width and len(line) > width else [line]


def _is_stacked(node: Node) -> bool:
    body, _ = unmarked(node)
    return isinstance(body, Grid) and not body.is_cases and len(body.rows) > 1


def _stacked(items: Sequence[Node]) -> list[str]:
    """Return a formula's first line with the other rows of its matrices below."""
    stand_in = "\0"
    around = plain(Phrase(tuple(Name(stand_in) if _is_stacked(x) else x for x in items)))
    first, *others = around.split(stand_in)
    matrices = (_matrix_lines(unmarked(item)[0]) for item in items if _is_stacked(item))
    columns = [[first]]
    for lines, after in zip(matrices, others, strict=True):
        columns += [lines, [after]]
    return [
        "".join(x[row] if row < len(x) else " " * len(x[0]) for x in columns).rstrip()
        for row in range(max(map(len, columns)))
    ]


def _matrix_lines(matrix: Node) -> list[str]:
    assert isinstance(matrix, Grid)
    rows = [list(map(plain, entries)) for entries in matrix.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"[{_GAP.join(map(str.rjust, row, widths))}]" for row in rows]


def _widths(table: Table) -> list[int]:
    return [max(map(len, set(column))) for column in zip(table.columns, *table.rows, strict=True)]


def _tables(table: Table, width: int | None) -> Iterator[str]:
    """Columns that do not fit continue in another table below."""
    flat = in_plain_text(table)
    assert isinstance(flat, Table)
    pages = [flat]
    if width is not None:
        pages = flat.paged([n + len(_GAP) for n in _widths(flat)], width + len(_GAP))
    return ("\n".join(_table(page, width)) for page in pages)


def _table(table: Table, width: int | None) -> Iterator[str]:
    widths = _widths(table)
    signs = ("" if side == "right" else "-" for side in column_sides(table))
    line = _GAP.join(f"%{sign}{n}s" for sign, n in zip(signs, widths, strict=True))
    yield from _folded(table.title, width)
    for row in (table.columns, ["─" * min(n, width or n) for n in widths], *table.rows):
        yield (line % tuple(row)).rstrip()
    yield from _folded(table.caption, width)
