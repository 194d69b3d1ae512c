"""Blocks for a screen, as Markdown and as HTML with MathML."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from pathlib import Path

from hopmap.text.document import (
    Block,
    Equations,
    Heading,
    Lines,
    Paragraph,
    Table,
    opened,
    styled_blocks,
)
from hopmap.text.layout import breakable, column_sides, least_widths, sides_of, unmarked, width
from hopmap.text.printers import html, latex_math, markdown, plain
from hopmap.text.style import Style
from hopmap.text.tree import Grid, Marked, Node, in_a_cell, walk
from hopmap.text.values import styled

_PAGE_ROOM = 80
_PHONE_ROOM = 36
"""The digits across a phone. No formula breaks by itself in a browser."""
_RULES = {"left": ":--", "center": ":-:", "right": "--:"}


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


def html_fragment(blocks: Iterable[Block]) -> str:
    """Return blocks with their stylesheet, for a notebook."""
    return f'<div class="hopmap"><style>{stylesheet()}</style>\n{html_blocks(blocks)}</div>'


def html_blocks(
    blocks: Iterable[Block], printer: Callable[[Node], str] = html, heading: str = "h3"
) -> str:
    """Return HTML, in which `printer` writes each text."""

    def text(node: Node) -> str:
        return _printed(node, printer)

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
