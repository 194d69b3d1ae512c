"""Blocks rendered as text, JSON, CSV, Markdown, LaTeX or HTML."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from html import escape

from hopmap.read.lists import read_choice
from hopmap.text.document import (
    Block,
    Equations,
    Heading,
    Lines,
    Paragraph,
    Table,
    mapped,
    stated_once,
    styled_blocks,
)
from hopmap.text.escaping import latex_text, markdown_text, spreadsheet_text
from hopmap.text.formulas import Formula
from hopmap.text.printers import plain
from hopmap.text.style import Style
from hopmap.text.sympy_text import ClosedForm

_GAP = "  "
_PROSE_WIDTH = 100
_ROWS_ON_A_PAGE = 36
_LATEX_WIDTH = 66  # The characters across a page of the article class.
_NUMERIC = re.compile(r"(≈|≥ )?[-+]?\d[-\d.,/e]*%?|-?|\.\.\.")


def render(blocks: Sequence[Block], format: str = "text", width: int | None = None) -> str:
    """Return the blocks in a format. Text is folded to `width`, if given, and never cut."""
    format = read_choice(format, ("text", "json", *_RENDERERS), "format")
    blocks = flattened(blocks)
    if format == "json":
        return json_text(
            [{"type": type(block).__name__.lower(), **vars(block)} for block in blocks]
        )
    if format == "text":
        return "\n\n".join("\n".join(_text(block, width)) for block in blocks) + "\n"
    return "\n\n".join("\n".join(_RENDERERS[format](block)) for block in blocks) + "\n"


def flattened(blocks: Sequence[Block]) -> list[Block]:
    """Return blocks whose every text is a plain string."""
    opened = stated_once(styled_blocks(blocks, Style()), [])
    flat = (mapped(plain, block) for block in opened)
    return [Lines(block.lines) if isinstance(block, Equations) else block for block in flat]


def json_text(content: object) -> str:
    return json.dumps(content, indent=2) + "\n"


def numeric_columns(table: Table) -> list[bool]:
    """Return which columns hold numbers, and so are aligned on the right."""
    return [
        index >= table.keys and all(_NUMERIC.fullmatch(row[index]) for row in table.rows[:100])
        for index in range(len(table.columns))
    ]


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
            lines = _folded(text, width)
            yield from (*lines, "=" * max(map(len, lines), default=0))
        case Paragraph(text):
            yield from _folded(text, width)
        case Lines(lines):
            for line in lines:
                yield from _folded(line, width, "    ") if width and len(line) > width else [line]
        case Table():
            yield "\n\n".join("\n".join(_text_table(t, width)) for t in _fitted(block, width))


def _widths(table: Table) -> list[int]:
    return [max(map(len, column)) for column in zip(table.columns, *table.rows, strict=True)]


def _fitted(table: Table, width: int | None) -> list[Table]:
    """Columns that do not fit continue in another table below."""
    if width is None:
        return [table]
    return table.paged([n + len(_GAP) for n in _widths(table)], width + len(_GAP))


def _text_table(table: Table, width: int | None) -> Iterator[str]:
    widths = _widths(table)
    sides = (">" if numeric else "<" for numeric in numeric_columns(table))
    line = _GAP.join(f"{{:{side}{n}}}" for side, n in zip(sides, widths, strict=True))
    yield from _folded(table.title, width)
    for row in (table.columns, ["─" * min(n, width or n) for n in widths], *table.rows):
        yield line.format(*row).rstrip()
    yield from _folded(table.caption, width)


def _csv(block: Block) -> Iterator[str]:
    rows: Sequence[Sequence[str]]
    match block:
        case Heading(text) | Paragraph(text):
            rows = [[text]]
        case Lines(lines):
            rows = [[line] for line in lines]
        case Table(columns, body, title, caption):
            rows = [*[[title]] * bool(title), columns, *body, *[[caption]] * bool(caption)]
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(spreadsheet_text, row) for row in rows)
    yield stream.getvalue().rstrip("\n")


def _markdown(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"## {markdown_text(text)}"
        case Paragraph(text):
            yield markdown_text(text)
        case Lines(lines):
            yield from (f"- {markdown_text(line)}" for line in lines)
        case Table(columns, rows, title, caption):
            yield from [f"**{markdown_text(title)}**", ""] * bool(title)
            rule = ["--:" if numeric else ":--" for numeric in numeric_columns(block)]
            yield from (f"| {' | '.join(map(markdown_text, r))} |" for r in (columns, rule, *rows))
            yield from ["", markdown_text(caption)] * bool(caption)


def _latex_cell(text: str) -> str:
    if re.fullmatch(r"-\d[\d.,/]*", text):  # In text a minus sign is a hyphen.
        return f"${text.replace(',', '{,}')}$"
    return f"${text.latex()}$" if isinstance(text, Formula) else latex_text(text)


def _latex(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield rf"\subsection*{{{latex_text(text)}}}"
        case Paragraph(text):
            yield _latex_cell(text)
        case Lines(lines):
            yield from (rf"\noindent {_latex_cell(line)}\par" for line in lines)
        case Table():
            yield "\n\n".join("\n".join(_tabular(t)) for t in _fitted(block, _LATEX_WIDTH))


def _tabular(table: Table) -> Iterator[str]:
    yield r"\medskip"
    if table.title:
        yield rf"\noindent\textbf{{{latex_text(table.title)}}}\par\nopagebreak"
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    is_tall = any(isinstance(cell, ClosedForm) for row in table.rows for cell in row)
    end, height = (r" \\[3ex]", _ROWS_ON_A_PAGE // 3) if is_tall else (r" \\", _ROWS_ON_A_PAGE)
    header, *body = (" & ".join(map(_latex_cell, row)) for row in (table.columns, *table.rows))
    # A tabular cannot break, so rows past the end of a page would be lost.
    for first in range(0, max(len(body), 1), height):
        yield from ["", r"\medskip"] * bool(first)
        yield rf"\noindent\begin{{tabular}}{{{alignment}}}"
        yield from (r"\hline", rf"{header} \\", r"\hline")
        yield from (row + end for row in body[first : first + height])
        yield from (r"\hline", r"\end{tabular}\medskip")
    yield from ["", rf"\noindent {latex_text(table.caption)}"] * bool(table.caption)


def _html(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"<h3>{escape(text)}</h3>"
        case Paragraph(text):
            yield f"<p>{escape(text)}</p>"
        case Lines(lines):
            yield f"<p>{'<br>'.join(map(escape, lines))}</p>"
        case Table(columns, rows, title, caption):
            sides = ["right" if numeric else "left" for numeric in numeric_columns(block)]
            yield "<table>" + f"<caption>{escape(title)}</caption>" * bool(title)
            for tag, row in (("th", columns), *(("td", row) for row in rows)):
                cells = (
                    f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
                    for cell, side in zip(row, sides, strict=True)
                )
                yield f"<tr>{''.join(cells)}</tr>"
            yield "</table>" + f"<p>{escape(caption)}</p>" * bool(caption)


_RENDERERS: dict[str, Callable[[Block], Iterator[str]]] = {
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
    "html": _html,
}
