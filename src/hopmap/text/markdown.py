"""Markdown with LaTeX formulas: running text, blocks and boxes. Plain strings are escaped."""

import re
from collections.abc import Iterable, Iterator

from hopmap.text.document import Block, Equations, Heading, Lines, Paragraph, Table
from hopmap.text.latex import latex_math
from hopmap.text.layout import BoxCell, Boxes, column_sides, is_written_in, sides_of, unmarked
from hopmap.text.plain import plain
from hopmap.text.tree import Bits, Marked, Node, Numeral, Phrase, Prose, Sign, in_a_cell, is_words

_RULES = {"left": ":--", "center": ":-:", "right": "--:"}


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<|$~&]|^[#>]|^[-+](?= )", r"\\\g<0>", " ".join(text.splitlines()))


def markdown(node: Node) -> str:
    """Return running text, with its formulas as LaTeX between dollars."""
    match node:
        case str():
            return _escaped(node)
        case Prose(parts):
            return "".join(map(markdown, parts))
        case Marked(body) if is_words(body):
            return f"**{markdown(body)}**"
        case Bits() | Numeral(exponent=None) | Phrase((Sign("-"), Numeral(exponent=None))):
            return _escaped(plain(node))
    return f"${latex_math(node)}$"


def markdown_blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(_block(block)) for block in blocks)


def _block(block: Block) -> Iterator[str]:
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
            yield from (f"| {' | '.join(map(_cell, row))} |" for row in rows)
            if caption:
                yield f"\n{markdown(caption)}"


def _cell(cell: Node) -> str:
    body, is_answer = unmarked(in_a_cell(cell))
    return f"**{markdown(body)}**" if is_answer and body else markdown(body)


def markdown_boxes(boxes: Boxes) -> str:
    """Markdown cannot size a cell, so a place to write in is a rule."""

    def cell(each: BoxCell, size: float) -> str:
        text = markdown(each.text or "")
        if each.has_tick:
            return f"☐ {text}".strip()
        return text if each.is_grey else r"\_" * int(size / 3)

    rows = [list(map(cell, row, boxes.widths)) for row in boxes.rows]
    if len(boxes.widths) == 1 or not boxes.is_framed:
        return "\n\n".join(" ".join(row) for row in rows)
    if is_written_in(boxes.rows[0]):
        rows.insert(0, [""] * len(boxes.widths))
    rows.insert(1, [":-:"] * len(boxes.widths))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
