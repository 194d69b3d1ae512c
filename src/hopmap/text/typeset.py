"""Blocks for paper, as Typst and as LaTeX."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from hopmap.text.document import Block, Equations, Heading, Lines, Paragraph, Table, opened
from hopmap.text.layout import (
    column_sides,
    compact,
    fitted,
    least_widths,
    shares,
    sides_of,
    unmarked,
)
from hopmap.text.printers import WASH, latex, latex_math, typst, typst_inked, typst_math, with_cyr
from hopmap.text.tree import Grid, Node, holds_answer, is_tall, is_words, walk

A4_ROOM, ARTICLE_ROOM = 84, 68
"""The digits across a sheet's page, and across one of LaTeX's article class."""
_MOST_UNBROKEN_ROWS, _LINES_ON_A_PAGE = 10, 36


def typst_blocks(blocks: Iterable[Block]) -> str:
    """Return Typst markup, which needs no definition from the document around it."""
    return "\n\n".join(map(_typst, _on_a4(blocks)))


def _on_a4(blocks: Iterable[Block]) -> Iterator[Block]:
    return fitted((compact(block, A4_ROOM) for block in opened(blocks)), A4_ROOM)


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
            return "\n".join(map(_typst_equations, _on_pages([[line] for line in lines])))
    assert isinstance(block, Table)
    return "\n".join(_typst_table(block))


def _typst_equations(rows: Sequence[Sequence[Node]]) -> str:
    aligned = (" & ".join(map(typst_math, sides_of(line))) for (line,) in rows)
    return "$ " + " \\\n".join(aligned) + " $"


@lru_cache(maxsize=4096)
def _typst_cell(cell: Node) -> str:
    body, is_answer = unmarked(cell)
    if is_answer:
        return f'table.cell(fill: rgb("{WASH}"))[{typst_inked(typst(body))}], '
    return f"[{typst(body)}], "


def _typst_table(table: Table) -> Iterator[str]:
    widths = "".join(f"{x:.1%}, " if x else "auto, " for x in shares(table, A4_ROOM))
    sides = "".join(f"{side} + horizon, " for side in column_sides(table))
    is_long = len(table.rows) > _MOST_UNBROKEN_ROWS
    yield f"#block(breakable: {str(is_long).lower()}, width: 100%)["
    if table.title:
        title = f"align(center)[{typst(table.title)}]"
        yield f"#block(sticky: true, below: 0.6em, width: 100%, {title})"
    yield f"#table(columns: ({widths}), align: ({sides}),"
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
    body = "\n\n".join(_latex(x, ARTICLE_ROOM) for x in fitted(opened(blocks), ARTICLE_ROOM))
    opening = [definition for name, definition in LATEX_COMMANDS.items() if name in body]
    if letters := sorted(set(re.findall(f"[А-я{''.join(_T2A)}]", body))):
        places = (rf"\letter {x}={_T2A.get(x) or x.encode('cp1251')[0]};" for x in letters)
        opening.append(_CYRILLIC_FONTS + "".join(places) + r"\fi")
    start = r"\begingroup\raggedright\parskip=0.5ex\lineskiplimit=2pt\lineskip=3pt"
    return "\n".join([start, *opening, body, r"\par\endgroup", ""])


def latex_blocks(blocks: Iterable[Block]) -> str:
    """Return LaTeX for an A4 document that has the `LATEX_COMMANDS`."""
    return "\n\n".join(_latex(block, A4_ROOM) for block in _on_a4(blocks))


def _latex(block: Block, room: float) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{latex(text)}}}"
        case Paragraph(text):
            return latex(text)
        case Lines(lines):
            return "\n".join(rf"\noindent {latex(line)}\par" for line in lines)
        case Equations(lines):
            return "\n".join(map(_latex_equations, _on_pages([[line] for line in lines])))
    assert isinstance(block, Table)
    return "\n".join(_latex_table(block, room))


def _height(row: Sequence[Node]) -> int:
    """Return about how many lines a row takes."""
    if not any(map(is_tall, row)):
        return 1
    grids = (part for cell in row for part in walk(cell) if isinstance(part, Grid))
    return max((len(grid.rows) + 1 for grid in grids), default=3)


def _on_pages(rows: Sequence[Sequence[Node]]) -> list[Sequence[Sequence[Node]]]:
    """A tabular or an equation cannot break, so rows past the end of a page would be lost."""
    count = max(_LINES_ON_A_PAGE // max(map(_height, rows), default=1), 1)
    return [rows[first : first + count] for first in range(0, max(len(rows), 1), count)]


def _latex_equations(rows: Sequence[Sequence[Node]]) -> str:
    def displayed(side: Node) -> str:
        return rf"\displaystyle {{}}{with_cyr(latex_math(side))}"

    if len(rows) == 1:
        return rf"\[ {with_cyr(latex_math(rows[0][0]))} \]"
    lines = (" & ".join(map(displayed, sides_of(line))).replace("{}", "", 1) for (line,) in rows)
    end = r" \\[2.2ex]" if any(is_tall(line) for (line,) in rows) else r" \\[0.4ex]"
    return "\\[ \\begin{array}{@{}r@{}l@{}}\n" + f"{end}\n".join(lines) + "\n\\end{array} \\]"


def _latex_cell(cell: Node, share: float | None) -> str:
    body, is_answer = unmarked(cell)
    text = latex(body)
    if is_tall(body) and not is_words(body):
        text += r"\rule[-3ex]{0pt}{7ex}"
    if share:
        text = rf"\parbox[t]{{{share:.2f}\linewidth}}{{\raggedright\strut {text}\strut}}"
    return rf"\answercell {text}" if is_answer else text


def _latex_table(table: Table, room: float) -> Iterator[str]:
    widths = shares(table, room)

    def line(row: Sequence[Node]) -> str:
        return " & ".join(map(_latex_cell, row, widths)) + r" \\"

    if table.title:
        yield rf"\medskip\noindent\textbf{{{latex(table.title)}}}\par\nopagebreak"
    sides = "".join(side[0] for side in column_sides(table))
    size = r"\scriptsize" if sum(least_widths(table, room)) > room + 1 else ""
    pages = _on_pages(table.rows)
    if any(widths):  # Nobody knows how many lines a cell wraps to.
        pages = [page[k : k + 6] for page in pages for k in range(0, len(page), 6)]
    for rows in pages:
        yield rf"\smallskip\noindent{{{size}\begin{{tabular}}{{{sides}}}"
        yield from (r"\hline", line(table.columns), r"\hline", *map(line, rows))
        yield r"\hline\end{tabular}}\par\smallskip"
    if table.caption:
        yield rf"\noindent {latex(table.caption)}"
