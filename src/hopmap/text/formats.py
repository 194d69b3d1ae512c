"""Blocks as a report: in text, JSON, CSV, Markdown, LaTeX or HTML."""

import csv
import io
import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from hopmap.errors import unknown
from hopmap.text.document import (
    Block,
    Equations,
    Heading,
    Lines,
    Paragraph,
    Table,
    mapped,
    opened,
    styled_blocks,
)
from hopmap.text.escaping import spreadsheet_text
from hopmap.text.layout import column_sides, spliced, unmarked
from hopmap.text.printers import plain
from hopmap.text.style import Style
from hopmap.text.tree import Grid, Name, Node, Row
from hopmap.text.typeset import latex_fragment
from hopmap.text.web import html_blocks, html_fragment, markdown_blocks

_GAP = "  "
_PROSE_WIDTH = 100


class Displayed:
    """Shows its blocks in Jupyter."""

    def blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return html_fragment(self.blocks())


class DisplayedTable(Table, Displayed):
    """A table that a public function returns."""

    def blocks(self) -> Sequence[Block]:
        return [Table(**vars(self))]


class Document(Displayed):
    """A report. It prints as text, and shows itself in Jupyter."""

    def __init__(self, blocks: Iterable[Block], style: Style | None = None) -> None:
        self._blocks = styled_blocks(blocks, style or Style())

    def blocks(self) -> Sequence[Block]:
        return self._blocks

    def render(self, format: str = "text") -> str:
        """Return the report as text, json, csv, markdown, latex or html."""
        return render(self._blocks, format)

    def __repr__(self) -> str:
        return self.render().rstrip("\n")


def render(blocks: Sequence[Block], format: str = "text", width: int | None = None) -> str:
    """Return the blocks in a format. Text is folded to `width`, if given, and never cut."""
    if format.lower() not in (known := ("text", "json", "csv", "markdown", "latex", "html")):
        raise unknown("format", format, known)
    match format.lower():
        case "json":
            flat = flattened(blocks)
            return json_text([{"type": type(x).__name__.lower(), **vars(x)} for x in flat])
        case "csv":
            return "\n".join(map(_csv, flattened(blocks)))
        case "markdown":
            return markdown_blocks(blocks) + "\n"
        case "latex":
            return latex_fragment(blocks)
        case "html":
            return html_blocks(blocks) + "\n"
    return "\n\n".join("\n".join(_text(block, width)) for block in opened(blocks)) + "\n"


def flattened(blocks: Sequence[Block]) -> list[Block]:
    """Return blocks whose every text is a plain string."""
    flat = (mapped(plain, block) for block in opened(blocks))
    return [Lines(block.lines) if isinstance(block, Equations) else block for block in flat]


def json_text(content: object) -> str:
    return json.dumps(content, indent=2) + "\n"


def _folded(text: str, width: int | None, indent: str = "") -> list[str]:
    if width is None:
        return text.splitlines()
    width = min(width, _PROSE_WIDTH)
    return textwrap.wrap(
        text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _text(block: Block, width: int | None) -> Iterator[str]:
    match block:
        case Heading(text):
            lines = _folded(plain(text), width)
            yield from (*lines, "=" * max(map(len, lines), default=0))
        case Paragraph(text):
            yield from _folded(plain(text), width)
        case Lines(formulas) | Equations(formulas):
            for formula in formulas:
                yield from _text_line(formula, width)
        case Table():
            yield "\n\n".join(_text_tables(block, width))


def _text_line(node: Node, width: int | None) -> list[str]:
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
    around = plain(Row(tuple(Name(stand_in) if _is_stacked(x) else x for x in items)))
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
    return [max(map(len, column)) for column in zip(table.columns, *table.rows, strict=True)]


def _text_tables(table: Table, width: int | None) -> Iterator[str]:
    """Columns that do not fit continue in another table below."""
    flat = mapped(plain, table)
    assert isinstance(flat, Table)
    pages = [flat]
    if width is not None:
        pages = flat.paged([n + len(_GAP) for n in _widths(flat)], width + len(_GAP))
    return ("\n".join(_text_table(page, width)) for page in pages)


def _text_table(table: Table, width: int | None) -> Iterator[str]:
    widths = _widths(table)
    sides = (">" if side == "right" else "<" for side in column_sides(table))
    line = _GAP.join(f"{{:{side}{n}}}" for side, n in zip(sides, widths, strict=True))
    yield from _folded(table.title, width)
    for row in (table.columns, ["─" * min(n, width or n) for n in widths], *table.rows):
        yield line.format(*row).rstrip()
    yield from _folded(table.caption, width)


def _csv(block: Block) -> str:
    rows: list[Sequence[str]] = []
    match block:
        case Heading(text) | Paragraph(text):
            rows = [[text]]
        case Lines(lines):
            rows = [[line] for line in lines]
        case Table(columns, body, title, caption):
            rows = [[title], columns, *body] if title else [columns, *body]
            if caption:
                rows.append([caption])
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(spreadsheet_text, row) for row in rows)
    return stream.getvalue()
