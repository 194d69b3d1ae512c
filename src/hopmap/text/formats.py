"""A report, and the formats that it is written in. JSON and CSV hold its plain text.

Each markup has a module of its own, imported when it is asked for: a command starts without them.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence

from hopmap.errors import unknown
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
from hopmap.text.style import DEFAULT_STYLE, Style
from hopmap.text.terminal import in_plain_text, text_blocks


class Displayed:
    """Shows its blocks in Jupyter."""

    def blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        from hopmap.text.html import html_blocks, stylesheet

        blocks = html_blocks(opened(self.blocks()))
        return f'<div class="hopmap"><style>{stylesheet()}</style>\n{blocks}</div>'


class DisplayedTable(Table, Displayed):
    """A table that a public function returns."""

    def blocks(self) -> Sequence[Block]:
        return [Table(**vars(self))]


class Document(Displayed):
    """A report. It prints as text, and shows itself in Jupyter."""

    def __init__(self, blocks: Iterable[Block], style: Style | None = None) -> None:
        self._blocks = styled_blocks(blocks, style or DEFAULT_STYLE)

    def blocks(self) -> Sequence[Block]:
        return self._blocks

    def render(self, format: str = "text") -> str:
        """Return the report as text, json, csv, markdown, latex or html."""
        return render(self._blocks, format)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.blocks() == other.blocks()

    def __repr__(self) -> str:
        return self.render().rstrip("\n")


def render(blocks: Sequence[Block], format: str = "text", width: int | None = None) -> str:
    """Return the blocks in a format. Text is folded to `width`, if given, and never cut."""
    blocks = opened(blocks)
    match format.lower():
        case "text":
            return text_blocks(blocks, width) + "\n"
        case "json":
            flat = flattened(blocks)
            return json_text([{"type": type(x).__name__.lower(), **vars(x)} for x in flat])
        case "csv":
            return "\n".join(map(_csv, flattened(blocks)))
        case "markdown":
            from hopmap.text.markdown import markdown_blocks

            return markdown_blocks(blocks) + "\n"
        case "latex":
            from hopmap.text.latex import latex_fragment

            return latex_fragment(blocks)
        case "html":
            from hopmap.text.html import html_blocks

            return html_blocks(blocks) + "\n"
    raise unknown("format", format, ("text", "json", "csv", "markdown", "latex", "html"))


def flattened(blocks: Sequence[Block]) -> list[Block]:
    """Return blocks whose every text is a plain string."""
    flat = map(in_plain_text, opened(blocks))
    return [Lines(block.lines) if isinstance(block, Equations) else block for block in flat]


def json_text(content: object) -> str:
    return json.dumps(content, indent=2, default=list) + "\n"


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


def spreadsheet_text(text: str) -> str:
    """Return a CSV cell that no spreadsheet runs. Signs and digits alone call nothing."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula and not re.fullmatch(r"[-+?\d.,/e ]+", text) else text
