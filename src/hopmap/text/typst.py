"""Typst, from which PDFs are made: running text, formulas, blocks and boxes.

Plain strings are escaped, and the markup needs no definition from the document around it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, cycle

from hopmap.text.document import Block, Equations, Heading, Lines, Paragraph
from hopmap.text.layout import (
    A4_ROOM,
    CONTROLS,
    HANDWRITING,
    LONG_WORD,
    BoxCell,
    Boxes,
    FittedTable,
    column_sides,
    distinct,
    is_written_in,
    on_a4,
    on_pages,
    sides_of,
    unmarked,
)
from hopmap.text.plain import plain
from hopmap.text.tree import (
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
    holds_answer,
    is_tall,
    is_words,
    times_ten,
)

_INK, _WASH = "#17457a", "#e9f0f8"
"""The colours of an answer, and of the ground behind it."""
_ANSWER = (
    f'#box(fill: rgb("{_WASH}"), stroke: 0.7pt + rgb("{_INK}"), '
    "outset: (y: 1.2mm), inset: (x: 1.5mm))"
)
_SIGNED_STATE = re.compile("([-+?*]{2,32})")
_MOST_UNBROKEN_ROWS = 10
_DIGIT, _ROW = 0.5, 1.38  # In em.
_ROOM_IN_ANY_FONT = 72
"""The digits across a table whose words will not wrap, whatever face a template gives them."""


def typst_string(text: str) -> str:
    """Return a Typst string literal."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", CONTROLS.sub(" ", text)).replace("\n", " ") + '"'


def typst(node: Node) -> str:
    """Return markup for running text."""
    match node:
        case str():
            return _words(node)
        case Prose(parts):
            return "".join(map(typst, parts))
        case _ if _is_digits(node):
            return _digits(node)
        case Marked(body, "strong") if _is_digits(body):
            return _digits(body, 'weight: "bold", ')
        case Marked(body, "strong"):
            return f"#strong[{typst(body)}];"
        case Marked(body):
            return f"{_ANSWER}[{_inked(typst(body))}];"
    formula = typst_math(node)
    if is_tall(node):  # Without its full bounds, a tall formula would run into the next line.
        edges = 'top-edge: "bounds", bottom-edge: "bounds"'
        return f"#box(text({edges})[$display({formula})$]);"
    return f"#box(${formula}$);" if isinstance(node, Phrase | Fenced | Bits) else f"${formula}$"


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    """A long word may break, and a state that a lecturer typed may not."""
    pieces = _SIGNED_STATE.split(LONG_WORD.sub("\\1\u200b", text))
    forms = cycle(("#{};", "#box({});"))
    return "".join(
        form.format(typst_string(x)) for form, x in zip(forms, pieces, strict=False) if x
    )


def _is_digits(node: Node) -> bool:
    """Return whether a node is a number, a state of 0s and 1s, or a list of these."""
    match node:
        case Numeral():
            return node.exponent is None
        case Bits():
            return node.text.isdecimal()
        case Phrase(items):
            return all(x.text in "-,;/" if isinstance(x, Sign) else _is_digits(x) for x in items)
    return False


def _digits(node: Node, settings: str = "") -> str:
    """Typst sets text in half the time of a formula, so digits are text in the formulas' face."""
    text = plain(node).replace("-", "−").replace(" ", "\u00a0")
    return f'#text(font: "New Computer Modern", {settings}"{text}");'


def _inked(markup: str) -> str:
    return f'#text(fill: rgb("{_INK}"))[{markup}];'


def typst_math(node: Node) -> str:
    match node:
        case str() | Prose():
            return f'#text(font: "Libertinus Serif")[{typst(node)}];'
        case Numeral(digits, None):
            return digits.replace(",", r' class("normal", \,) ')
        case Numeral():
            return typst_math(times_ten(node))
        case Name(text, is_function=True):
            return f"upright({text})" if len(text) == 1 else f"op({typst_string(text)})"
        case Name(text):
            return text if len(text) == 1 and text.isalpha() else f"italic({typst_string(text)})"
        case Sign(text):
            return _sign(text)
        case Bits(text):
            if text.isdecimal():
                return typst_string(text)
            marks = (f'class("normal", {_sign(mark)})' for mark in text)
            return " #h(0.06em) ".join(marks)
        case Phrase(items):
            return " ".join(map(typst_math, items))
        case Fenced(body, opening, closing):
            return f"lr({_sign(opening)} {typst_math(body)} {_sign(closing)})"
        case Ratio(top, bottom):
            return f"frac({typst_math(top)}, {typst_math(bottom)})"
        case Script(base, below, above):
            scripts = zip("bt", (below, above), strict=True)
            attached = "".join(f", {key}: {typst_math(x)}" for key, x in scripts if x)
            return f"attach({typst_math(base)}{attached})"
        case Grid(rows, is_cases=True):
            return f"cases({', '.join(' & quad '.join(map(typst_math, each)) for each in rows)})"
        case Grid(rows):
            lines = " ; ".join(" , ".join(map(typst_math, each)) for each in node.entries)
            return f"mat(align: #right, column-gap: #0.9em, row-gap: #0.35em, {lines})"
        case Marked(body, "strong"):
            return f"bold({typst_math(body)})"
        case Marked():
            return typst(node)


def _sign(text: str) -> str:
    text = TYPESET_SIGNS.get(text, text)
    if text == "/":
        return 'class("normal", slash)'
    return f"\\{text}" if text.isascii() and not text.isalnum() else text


def typst_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, on_a4(blocks)))


def _block(block: Block) -> str:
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
            return "\n".join(map(_equations, on_pages(lines, lines)))
    assert isinstance(block, FittedTable)
    return "\n".join(_table(block))


def _equations(lines: Sequence[Node]) -> str:
    aligned = (" & ".join(map(typst_math, sides_of(line))) for line in lines)
    return "$ " + " \\\n".join(aligned) + " $"


def _table(table: FittedTable) -> Iterator[str]:
    sides = "".join(f"{side} + horizon, " for side in column_sides(table))
    is_long = len(table.rows) > _MOST_UNBROKEN_ROWS
    yield f"#block(breakable: {str(is_long).lower()}, width: 100%)["
    if table.title:
        title = f"align(center)[{typst(table.title)}]"
        yield f"#block(sticky: true, below: 0.6em, width: 100%, {title})"
    yield f"#table({_tracks(table)}, align: ({sides}),"
    yield f"table.header({''.join(map(_cell, table.columns))}table.hline(stroke: 0.4pt)),"
    yield from ("".join(map(_cell, row)) for row in table.rows)
    yield "table.hline())"
    yield f"#align(center, text(0.9em)[{typst(table.caption)}])]" if table.caption else "]"


@lru_cache(maxsize=4096)
def _cell(cell: Node) -> str:
    body, is_answer = unmarked(cell)
    if is_answer:
        return f'table.cell(fill: rgb("{_WASH}"))[{_inked(typst(body))}], '
    return f"[{typst(body)}], "


def _tracks(table: FittedTable) -> str:
    """Return the sizes of columns and rows. Typst lays out each cell again for each ``auto``."""

    def column(cells: Sequence[Node], digits: float, share: float | None) -> str:
        if share:
            return f"{share:.1%}, "
        is_known = len(table.rows) > 1 and all(map(_has_known_width, cells))
        return f"{digits * _DIGIT:.2f}em, " if is_known else "auto, "

    columns = [distinct(cells[1:]) for cells in zip(table.columns, *table.rows, strict=True)]
    tracks = f"columns: ({''.join(map(column, columns, table.widths, table.shares))})"
    cells = distinct(list(chain(*columns)))
    room = _ROOM_IN_ANY_FONT if any(map(_is_phrase, cells)) else A4_ROOM
    if any(table.shares) or sum(table.widths) > room or any(map(is_tall, cells)):
        return tracks
    return f"{tracks}, rows: (auto, {_ROW}em)"


def _is_phrase(cell: Node) -> bool:
    return is_words(cell) and " " in plain(cell)


def _has_known_width(cell: Node) -> bool:
    """The estimate is good for digits, and the padding takes up its error in a short word."""
    body = cell.body if isinstance(cell, Marked) else cell
    is_short_word = isinstance(body, str) and bool(re.fullmatch("[0-9a-z]{0,7}", body))
    return is_short_word or _is_digits(body)


def typst_boxes(boxes: Boxes) -> str:
    def cell(each: BoxCell) -> str:
        text = typst(each.text or "")
        if each.has_tick:
            text = f"#box(width: 4mm, height: 4mm, stroke: 0.8pt, baseline: 0.8mm) {text}"
        return f"grid.cell(fill: luma(238))[{text}]" if each.is_grey else f"[{text}]"

    columns = "".join(f"{each:.1f}mm, " for each in boxes.widths)
    heights = "".join(
        f"{HANDWRITING}mm, " if is_written_in(row) else "auto, " for row in boxes.rows
    )
    cells = ", ".join(cell(each) for row in boxes.rows for each in row)
    start = "#block(breakable: false, spacing: 2mm, "
    if not boxes.is_framed:
        return f"{start}grid(columns: ({columns}), inset: (y: 1mm), {cells}))"
    return (
        f"{start}stroke: 0.8pt, inset: 0.4pt, grid(columns: ({columns}), rows: ({heights}), "
        f"align: center + horizon, inset: (y: 1.5mm), stroke: 0.4pt + luma(110), {cells}))"
    )
