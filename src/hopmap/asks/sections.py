"""Sections of a report, each of which may meet a limit on its own."""

from collections.abc import Callable, Mapping

from hopmap.errors import LimitError
from hopmap.text.document import Block, Heading, Paragraph


def left_out(error: LimitError) -> Paragraph:
    return Paragraph(f"Left out. {error}")


def sections(parts: Mapping[str, Callable[[], list[Block]]]) -> list[Block]:
    """Return each part that is not empty under its title; of one past a limit, the reason."""
    blocks: list[Block] = []
    for title, part in parts.items():
        try:
            content = part()
        except LimitError as error:
            content = [left_out(error)]
        blocks += [Heading(title), *content] * bool(content)
    return blocks
