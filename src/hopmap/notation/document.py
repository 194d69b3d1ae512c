"""What hopmap prints: a few kinds of block, which every format renders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


class Displayed:
    """Shows its blocks in Jupyter."""

    def blocks(self) -> Sequence["Block"]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        from hopmap.notation.formats import render

        return render(self.blocks(), "html")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Lines:
    """Lines that keep their breaks: steps of a calculation, or short findings."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Table(Displayed):
    """Cells of plain text. The first `keys` columns say what each row is about."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    caption: str = ""
    keys: int = 1

    def blocks(self) -> Sequence["Block"]:
        return [self]


Block = Heading | Paragraph | Lines | Table
"""All text in a block is plain Unicode, never markup: each format escapes it."""


class Document(Displayed):
    """A report. It prints as text, and shows itself in Jupyter."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks = tuple(blocks)

    def blocks(self) -> Sequence[Block]:
        return self._blocks

    def render(self, format: str = "text") -> str:
        """Return the report as text, json, csv, markdown, latex or html."""
        from hopmap.notation.formats import render

        return render(self._blocks, format)

    def __repr__(self) -> str:
        return self.render().rstrip("\n")
