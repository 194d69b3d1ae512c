"""HTML with MathML: running text, formulas, blocks and boxes. Plain strings are escaped."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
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
)
from hopmap.text.layout import (
    BoxCell,
    Boxes,
    breakable,
    column_sides,
    least_widths,
    sides_of,
    unmarked,
    width,
)
from hopmap.text.plain import plain
from hopmap.text.style import DEFAULT_STYLE, Style
from hopmap.text.tree import (
    ADDITIONS,
    TYPESET_SIGNS,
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
    is_tall,
    spaced,
    times_ten,
    walk,
    with_leading_signs,
)
from hopmap.text.values import styled

_PAGE_ROOM = 80
_PHONE_ROOM = 36
"""The digits across a phone. No formula breaks by itself in a browser."""


def html(node: Node) -> str:
    """Return running text, with its formulas as MathML."""
    match node:
        case str():
            return escape(node)
        case Prose(parts):
            return "".join(map(html, parts))
        case Marked(body, role):
            return f'<strong class="{role}">{html(body)}</strong>'
    return f'<math displaystyle="true">{mathml(node)}</math>'


def mathml(node: Node) -> str:
    """Return one MathML element."""
    match node:
        case str():
            return f"<mtext>{escape(node).replace(' ', '&#160;')}</mtext>"
        case Prose(parts):
            return f"<mrow>{''.join(map(mathml, parts))}</mrow>"
        case Numeral(digits, None):
            return f"<mn>{digits}</mn>"
        case Numeral():
            return mathml(times_ten(node))
        case Name(text, is_function):
            upright = ' mathvariant="normal"' if is_function else ""
            return f"<mi{upright}>{escape(text)}</mi>"
        case Sign(text):
            return _mathml_sign(text)
        case Bits(text):
            start = "<mn>" if text.isdecimal() else '<mn class="state">'
            return f"{start}{text.replace('-', '−')}</mn>"
        case Phrase(items):
            return f"<mrow>{''.join(_mathml_items(items))}</mrow>"
        case Fenced(body, opening, closing):
            fence = "<mo>" if is_tall(body) else '<mo stretchy="false">'
            return f"<mrow>{fence}{opening}</mo>{mathml(body)}{fence}{closing}</mo></mrow>"
        case Ratio(top, bottom):
            return f"<mfrac>{mathml(top)}{mathml(bottom)}</mfrac>"
        case Script(base, below, above):
            tag = "msubsup" if below and above else "msub" if below else "msup"
            return f"<{tag}>{''.join(mathml(x) for x in (base, below, above) if x)}</{tag}>"
        case Grid(_, is_cases):
            cell = f'<mtd style="text-align:{"left" if is_cases else "-webkit-right"}">'
            lines = ("".join(f"{cell}{mathml(x)}</mtd>" for x in each) for each in node.entries)
            table = f"<mtable>{''.join(f'<mtr>{line}</mtr>' for line in lines)}</mtable>"
            if is_cases:
                return f"<mrow><mo>{{</mo>{table}</mrow>"
            return f"<mrow><mo>(</mo>{table}<mo>)</mo></mrow>"
        case Marked(body, role):
            return f'<mrow class="{role}">{mathml(body)}</mrow>'


def _mathml_items(items: Sequence[Node]) -> Iterator[str]:
    for item, is_leading in with_leading_signs(list(spaced(items))):
        if is_leading and isinstance(item, Sign) and item.text in ADDITIONS:
            yield _mathml_sign(item.text, ' form="prefix"')
        else:
            yield mathml(item)


def _mathml_sign(text: str, attributes: str = "") -> str:
    if text == "/":
        attributes = ' lspace="0" rspace="0"'
    text = TYPESET_SIGNS.get(text, text)
    return f"<mo{attributes}>{escape(text)}</mo>"


@cache
def stylesheet() -> str:
    """Return the rules for what stands in an element of the class ``hopmap``."""
    return Path(__file__).with_name("page.css").read_text(encoding="utf-8")


def html_page(title: object, blocks: Iterable[Block], style: Style = DEFAULT_STYLE) -> str:
    """Return a whole page, with the `title` as its heading. `style` says its language."""
    heading = styled(title, style)
    return (
        f'<!DOCTYPE html>\n<html lang="{style.locale.language}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(plain(heading))}</title>\n<style>\n{stylesheet()}</style>\n</head>\n"
        f'<body class="hopmap">\n<h1>{html(heading)}</h1>\n'
        f"{html_blocks(opened(blocks, style), heading='h2')}\n</body>\n</html>\n"
    )


def html_blocks(
    blocks: Iterable[Block], printer: Callable[[Node], str] = html, heading: str = "h3"
) -> str:
    """Return the HTML of `opened` blocks, in which `printer` writes each text."""
    text = partial(_for_a_phone, printer)
    return "\n".join(line for block in blocks for line in _block(block, text, heading))


@lru_cache(maxsize=8192)
def _for_a_phone(printer: Callable[[Node], str], node: Node) -> str:
    """The feedback pages of a class repeat many of their sentences, and most of the parts."""
    if isinstance(node, Prose):
        return "".join([_for_a_phone(printer, part) for part in node.parts])
    return printer(breakable(node, _PHONE_ROOM))


def _block(block: Block, text: Callable[[Node], str], heading: str) -> Iterator[str]:
    match block:
        case Heading(words):
            yield f"<{heading}>{text(words)}</{heading}>"
        case Paragraph(words):
            yield f"<p>{text(words)}</p>"
        case Lines(lines):
            yield f"<p>{'<br>'.join(map(text, lines))}</p>"
        case Equations(lines):
            yield from _equations(lines, text)
        case Table():
            yield from _table(block, text)


def _scrolling(digits: float) -> str:
    """Return the start of an element that scrolls on a screen, and shrinks on paper."""
    return f'<div class="scrolls" style="--digits:{digits:.0f}">'


def _equations(lines: Sequence[Node], text: Callable[[Node], str]) -> Iterator[str]:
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


def _table(table: Table, text: Callable[[Node], str]) -> Iterator[str]:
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


def html_boxes(boxes: Boxes) -> str:
    def cell(each: BoxCell, size: float) -> str:
        tag, tick = "th" if each.is_grey else "td", "☐ " if each.has_tick else ""
        return f'<{tag} style="width:{size:.0f}mm">{tick}{html(each.text or "")}</{tag}>'

    rows = "\n".join(f"<tr>{''.join(map(cell, row, boxes.widths))}</tr>" for row in boxes.rows)
    kind = "boxes" if boxes.is_framed else "choices"
    return f'<div class="scrolls"><table class="{kind}">\n{rows}\n</table></div>'
