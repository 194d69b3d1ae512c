"""Blocks in each format: text, JSON and CSV; Typst and LaTeX for paper; Markdown and HTML."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from html import escape
from itertools import chain
from pathlib import Path
from typing import TypeVar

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
from hopmap.text.layout import (
    FittedTable,
    breakable,
    column_sides,
    compact,
    distinct,
    fitted,
    least_widths,
    sides_of,
    spliced,
    unmarked,
    width,
)
from hopmap.text.printers import (
    WASH,
    html,
    is_digits,
    latex,
    latex_math,
    markdown,
    plain,
    spreadsheet_text,
    typst,
    typst_inked,
    typst_math,
    with_cyr,
)
from hopmap.text.style import Style
from hopmap.text.tree import (
    Grid,
    Marked,
    Name,
    Node,
    Phrase,
    holds_answer,
    in_a_cell,
    is_tall,
    is_words,
    walk,
)
from hopmap.text.values import styled

_Item = TypeVar("_Item")

_GAP = "  "
_PROSE_WIDTH = 100
_A4_ROOM, _ARTICLE_ROOM = 84, 68
"""The digits across a sheet's page, and across one of LaTeX's article class."""
_MOST_UNBROKEN_ROWS, _LINES_ON_A_PAGE = 10, 36
_DIGIT, _ROW = 0.5, 1.38  # In em.
_ROOM_IN_ANY_FONT = 72
"""The digits across a table whose words will not wrap, whatever face a template gives them."""
_PAGE_ROOM = 80
_PHONE_ROOM = 36
"""The digits across a phone. No formula breaks by itself in a browser."""
_RULES = {"left": ":--", "center": ":-:", "right": "--:"}


class Displayed:
    """Shows its blocks in Jupyter."""

    def blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        blocks = html_blocks(self.blocks())
        return f'<div class="hopmap"><style>{stylesheet()}</style>\n{blocks}</div>'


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
    match format.lower():
        case "text":
            return "\n\n".join("\n".join(_text(block, width)) for block in opened(blocks)) + "\n"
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
    raise unknown("format", format, ("text", "json", "csv", "markdown", "latex", "html"))


def flattened(blocks: Sequence[Block]) -> list[Block]:
    """Return blocks whose every text is a plain string."""
    flat = map(_in_plain_text, opened(blocks))
    return [Lines(block.lines) if isinstance(block, Equations) else block for block in flat]


def _in_plain_text(block: Block) -> Block:
    """A caption in bold explains the cells in bold, which plain text does not have."""
    if isinstance(block, Table) and isinstance(block.caption, Marked):
        block = replace(block, caption="")
    return mapped(plain, block)


def json_text(content: object) -> str:
    return json.dumps(content, indent=2, default=list) + "\n"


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


def _text_tables(table: Table, width: int | None) -> Iterator[str]:
    """Columns that do not fit continue in another table below."""
    flat = _in_plain_text(table)
    assert isinstance(flat, Table)
    pages = [flat]
    if width is not None:
        pages = flat.paged([n + len(_GAP) for n in _widths(flat)], width + len(_GAP))
    return ("\n".join(_text_table(page, width)) for page in pages)


def _text_table(table: Table, width: int | None) -> Iterator[str]:
    widths = _widths(table)
    signs = ("" if side == "right" else "-" for side in column_sides(table))
    line = _GAP.join(f"%{sign}{n}s" for sign, n in zip(signs, widths, strict=True))
    yield from _folded(table.title, width)
    for row in (table.columns, ["─" * min(n, width or n) for n in widths], *table.rows):
        yield (line % tuple(row)).rstrip()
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


def typst_blocks(blocks: Iterable[Block]) -> str:
    """Return Typst markup, which needs no definition from the document around it."""
    return "\n\n".join(map(_typst, _on_a4(blocks)))


def _on_a4(blocks: Iterable[Block]) -> Iterator[Block]:
    return fitted((compact(block, _A4_ROOM) for block in opened(blocks)), _A4_ROOM)


def _typst(block: Block) -> str:
    match block:
        case Heading(text):
            return f"=== {typst(text)}"
        case Paragraph(text):
            return typst(text)
        case Lines(lines):
            gap = "\n\n" if any(map(holds_answer, lines)) else " \\\n"  # Frames need room.
            return gap.join(map(typst, lines))
        case Equations([line]):
            return f"$ {typst_math(line)} $"
        case Equations(lines):
            return "\n".join(map(_typst_equations, _on_pages(lines, lines)))
    assert isinstance(block, FittedTable)
    return "\n".join(_typst_table(block))


def _typst_equations(lines: Sequence[Node]) -> str:
    aligned = (" & ".join(map(typst_math, sides_of(line))) for line in lines)
    return "$ " + " \\\n".join(aligned) + " $"


@lru_cache(maxsize=4096)
def _typst_cell(cell: Node) -> str:
    body, is_answer = unmarked(cell)
    if is_answer:
        return f'table.cell(fill: rgb("{WASH}"))[{typst_inked(typst(body))}], '
    return f"[{typst(body)}], "


def _typst_tracks(table: FittedTable) -> str:
    """Return the sizes of columns and rows. Typst lays out each cell again for each ``auto``."""

    def column(cells: Sequence[Node], digits: float, share: float | None) -> str:
        if share:
            return f"{share:.1%}, "
        is_known = len(table.rows) > 1 and all(map(_has_known_width, cells))
        return f"{digits * _DIGIT:.2f}em, " if is_known else "auto, "

    columns = [distinct(cells[1:]) for cells in zip(table.columns, *table.rows, strict=True)]
    tracks = f"columns: ({''.join(map(column, columns, table.widths, table.shares))})"
    cells = distinct(list(chain(*columns)))
    room = _ROOM_IN_ANY_FONT if any(map(_is_phrase, cells)) else _A4_ROOM
    if any(table.shares) or sum(table.widths) > room or any(map(is_tall, cells)):
        return tracks
    return f"{tracks}, rows: (auto, {_ROW}em)"


def _is_phrase(cell: Node) -> bool:
    return is_words(cell) and " " in plain(cell)


def _has_known_width(cell: Node) -> bool:
    """The estimate is good for digits, and the padding takes up its error in a short word."""
    body = cell.body if isinstance(cell, Marked) else cell
    is_short_word = isinstance(body, str) and bool(re.fullmatch("[0-9a-z]{0,7}", body))
    return is_short_word or is_digits(body)


def _typst_table(table: FittedTable) -> Iterator[str]:
    sides = "".join(f"{side} + horizon, " for side in column_sides(table))
    is_long = len(table.rows) > _MOST_UNBROKEN_ROWS
    yield f"#block(breakable: {str(is_long).lower()}, width: 100%)["
    if table.title:
        title = f"align(center)[{typst(table.title)}]"
        yield f"#block(sticky: true, below: 0.6em, width: 100%, {title})"
    yield f"#table({_typst_tracks(table)}, align: ({sides}),"
    yield f"table.header({''.join(map(_typst_cell, table.columns))}),"
    yield from ("".join(map(_typst_cell, row)) for row in table.rows)
    yield "table.hline())"
    yield f"#align(center, text(0.9em)[{typst(table.caption)}])]" if table.caption else "]"


LATEX_COMMANDS = {
    r"\boxed": r"\providecommand\boxed[1]{\fbox{$\displaystyle#1$}}",
    r"\answercell": r"\providecommand\answercell{\bfseries\boldmath}",
}
"""What `latex_blocks` uses, each with a definition that needs no package."""

# The places of the letters in the T2A fonts, where they differ from Windows-1251.
_T2A = dict(
    zip("ҐґЄєЇїІіЁёЎў", (128, 160, 153, 185, 136, 168, 73, 105, 156, 188, 146, 178), strict=True)
)
_CYRILLIC_FONTS = r"""\def\cyr{}\ifx\Umathchar\undefined % pdfLaTeX: Cyrillic without a preamble.
\DeclareFontFamily{U}{cyr}{}\DeclareFontShape{U}{cyr}{m}{n}{<->larm1000}{}
\DeclareFontShape{U}{cyr}{b}{n}{<->labx1000}{}\DeclareFontShape{U}{cyr}{bx}{n}{<->labx1000}{}
\def\cyr{\fontencoding{U}\fontfamily{cyr}\upshape}
\def\letter#1=#2;{\expandafter\def\csname u8:\detokenize{#1}\endcsname{\symbol{#2}}}
"""


def latex_fragment(blocks: Iterable[Block]) -> str:
    """Return LaTeX for a document that loads ``fontenc`` with T1, and nothing else."""
    body = "\n\n".join(_latex(x, _ARTICLE_ROOM) for x in fitted(opened(blocks), _ARTICLE_ROOM))
    opening = [definition for name, definition in LATEX_COMMANDS.items() if name in body]
    if letters := sorted(set(re.findall(f"[А-я{''.join(_T2A)}]", body))):
        places = (rf"\letter {x}={_T2A.get(x) or x.encode('cp1251')[0]};" for x in letters)
        opening.append(_CYRILLIC_FONTS + "".join(places) + r"\fi")
    start = r"\begingroup\raggedright\parskip=0.5ex\lineskiplimit=2pt\lineskip=3pt"
    return "\n".join([start, *opening, body, r"\par\endgroup", ""])


def latex_blocks(blocks: Iterable[Block]) -> str:
    """Return LaTeX for an A4 document that has the `LATEX_COMMANDS`."""
    return "\n\n".join(_latex(block, _A4_ROOM) for block in _on_a4(blocks))


def _latex(block: Block, room: float) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{latex(text)}}}"
        case Paragraph(text):
            return latex(text)
        case Lines(lines):
            return "\n".join(rf"\noindent {latex(line)}\par" for line in lines)
        case Equations(lines):
            return "\n".join(map(_latex_equations, _on_pages(lines, lines)))
    assert isinstance(block, FittedTable)
    return "\n".join(_latex_table(block, room))


def _on_pages(rows: Sequence[_Item], cells: Iterable[Node]) -> list[Sequence[_Item]]:
    """A tabular or an equation cannot break, so rows past the end of a page would be lost."""
    count = max(_LINES_ON_A_PAGE // max(map(_height, cells), default=1), 1)
    return [rows[first : first + count] for first in range(0, max(len(rows), 1), count)]


def _height(node: Node) -> int:
    """Return about how many lines a formula takes."""
    grids = (part for part in walk(node) if isinstance(part, Grid))
    return max((len(grid.rows) + 1 for grid in grids), default=3 if is_tall(node) else 1)


def _latex_equations(lines: Sequence[Node]) -> str:
    def displayed(side: Node) -> str:
        return rf"\displaystyle {{}}{with_cyr(latex_math(side))}"

    if len(lines) == 1:
        return rf"\[ {with_cyr(latex_math(lines[0]))} \]"
    rows = (" & ".join(map(displayed, sides_of(line))).replace("{}", "", 1) for line in lines)
    end = r" \\[2.2ex]" if any(map(is_tall, lines)) else r" \\[0.4ex]"
    return "\\[ \\begin{array}{@{}r@{}l@{}}\n" + f"{end}\n".join(rows) + "\n\\end{array} \\]"


def _latex_cell(cell: Node, share: float | None) -> str:
    body, is_answer = unmarked(cell)
    text = latex(body)
    if is_tall(body) and not is_words(body):
        text += r"\rule[-3ex]{0pt}{7ex}"
    if share:
        text = rf"\parbox[t]{{{share:.2f}\linewidth}}{{\raggedright\strut {text}\strut}}"
    return rf"\answercell {text}" if is_answer else text


def _latex_table(table: FittedTable, room: float) -> Iterator[str]:
    widths = table.shares

    def line(row: Sequence[Node]) -> str:
        return " & ".join(map(_latex_cell, row, widths)) + r" \\"

    if table.title:
        yield rf"\medskip\noindent\textbf{{{latex(table.title)}}}\par\nopagebreak"
    sides = "".join(side[0] for side in column_sides(table))
    size = r"\scriptsize" if sum(table.widths) > room + 1 else ""
    pages = _on_pages(table.rows, chain(*table.rows))
    if any(widths):  # Nobody knows how many lines a cell wraps to.
        pages = [page[k : k + 6] for page in pages for k in range(0, len(page), 6)]
    for rows in pages:
        yield rf"\smallskip\noindent{{{size}\begin{{tabular}}{{{sides}}}"
        yield from (r"\hline", line(table.columns), r"\hline", *map(line, rows))
        yield r"\hline\end{tabular}}\par\smallskip"
    if table.caption:
        yield rf"\noindent {latex(table.caption)}"


def markdown_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(_markdown(block)) for block in opened(blocks))


def _markdown(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"## {markdown(text)}"
        case Paragraph(text):
            yield markdown(text)
        case Lines(lines):
            yield from (f"- {markdown(line)}" for line in lines)
        case Equations([line]):
            yield from ("$$", latex_math(line), "$$")
        case Equations(lines):
            aligned = " \\\\\n".join(" &".join(map(latex_math, sides_of(x))) for x in lines)
            yield from ("$$", r"\begin{aligned}", aligned, r"\end{aligned}", "$$")
        case Table(columns, rows, title, caption):
            if title:
                yield f"**{markdown(title)}**\n"
            yield f"| {' | '.join(map(markdown, columns))} |"
            yield f"| {' | '.join(_RULES[side] for side in column_sides(block))} |"
            yield from (f"| {' | '.join(map(_markdown_cell, row))} |" for row in rows)
            if caption:
                yield f"\n{markdown(caption)}"


def _markdown_cell(cell: Node) -> str:
    body, is_answer = unmarked(in_a_cell(cell))
    return f"**{markdown(body)}**" if is_answer and body else markdown(body)


@cache
def stylesheet() -> str:
    """Return the rules for what stands in an element of the class ``hopmap``."""
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")


def html_page(title: object, blocks: Iterable[Block], style: Style | None = None) -> str:
    """Return a whole page, with the `title` as its heading. `style` says its language."""
    style = style or Style()
    heading = styled(title, style)
    return (
        f'<!DOCTYPE html>\n<html lang="{style.locale.language}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(plain(heading))}</title>\n<style>\n{stylesheet()}</style>\n</head>\n"
        f'<body class="hopmap">\n<h1>{html(heading)}</h1>\n'
        f"{html_blocks(styled_blocks(blocks, style), heading='h2')}\n</body>\n</html>\n"
    )


def html_blocks(
    blocks: Iterable[Block], printer: Callable[[Node], str] = html, heading: str = "h3"
) -> str:
    """Return HTML, in which `printer` writes each text."""

    text = partial(_printed, printer=printer)
    return "\n".join(line for block in opened(blocks) for line in _html(block, text, heading))


@lru_cache(maxsize=4096)
def _printed(node: Node, printer: Callable[[Node], str]) -> str:
    """The feedback pages of a class repeat most of their texts."""
    return printer(node if isinstance(node, str) else breakable(node, _PHONE_ROOM))


def _html(block: Block, text: Callable[[Node], str], heading: str) -> Iterator[str]:
    match block:
        case Heading(words):
            yield f"<{heading}>{text(words)}</{heading}>"
        case Paragraph(words):
            yield f"<p>{text(words)}</p>"
        case Lines(lines):
            yield f"<p>{'<br>'.join(map(text, lines))}</p>"
        case Equations(lines):
            yield from _html_equations(lines, text)
        case Table():
            yield from _html_table(block, text)


def _scrolling(digits: float) -> str:
    """Return the start of an element that scrolls on a screen, and shrinks on paper."""
    return f'<div class="scrolls" style="--digits:{digits:.0f}">'


def _html_equations(lines: Sequence[Node], text: Callable[[Node], str]) -> Iterator[str]:
    sides = list(map(sides_of, lines))
    matrices = (width(x) for line in lines for x in walk(line) if isinstance(x, Grid))
    start = _scrolling(max(matrices, default=0) + _PHONE_ROOM / 3)
    if len(sides) == 1 or any(not 0 < width(left) <= _PHONE_ROOM / 3 for left, _ in sides):
        yield from (f'{start}<div class="equation">{text(line)}</div></div>' for line in lines)
        return
    yield f'{start}<table class="equations" role="presentation">'
    for left, right in sides:
        yield f'<tr><td style="text-align:right">{text(left)}</td><td>{text(right)}</td></tr>'
    yield "</table></div>"


def _html_table(table: Table, text: Callable[[Node], str]) -> Iterator[str]:
    sides = column_sides(table)

    def cell(tag: str, node: Node, side: str) -> str:
        body, is_answer = unmarked(in_a_cell(node))
        shaded = ' class="answer"' if is_answer else ""
        return f'<{tag}{shaded} style="text-align:{side}">{text(body)}</{tag}>'

    if table.title:
        yield f'<p class="title">{text(Marked(table.title, "strong"))}</p>'
    yield f"{_scrolling(sum(least_widths(table, _PAGE_ROOM)))}<table>"
    for tag, row in (("th", table.columns), *(("td", row) for row in table.rows)):
        yield f"<tr>{''.join(cell(tag, *each) for each in zip(row, sides, strict=True))}</tr>"
    yield "</table></div>"
    if table.caption:
        yield f'<p class="aside">{text(table.caption)}</p>'
