"""What hopmap prints: a few kinds of block, which every format renders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace


class Displayed:
    """Shows its blocks in Jupyter."""

    def blocks(self) -> Sequence["Block"]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        from hopmap.text.formats import render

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

    def paged(self, widths: Sequence[int], room: int) -> list["Table"]:
        """Return tables whose columns' `widths` add up to `room` at most, each with the keys.

        >>> table = Table(["state", "h1", "h2"], [["01", "1", "2"]])
        >>> [part.columns for part in table.paged([5, 2, 2], room=8)]
        [['state', 'h1'], ['state', 'h2']]
        """
        if sum(widths) <= room:
            return [self]
        keys = list(range(min(self.keys, len(self.columns))))
        pages = [list(keys)]
        for index in range(len(keys), len(widths)):
            if sum(widths[i] for i in (*pages[-1], index)) > room and pages[-1] != keys:
                pages.append(list(keys))
            pages[-1].append(index)
        return [
            replace(
                self,
                columns=[self.columns[i] for i in page],
                rows=[[row[i] for i in page] for row in self.rows],
                title=self.title * (page is pages[0]),
                caption=self.caption * (page is pages[-1]),
            )
            for page in pages
        ]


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
        from hopmap.text.formats import render

        return render(self._blocks, format)

    def __repr__(self) -> str:
        return self.render().rstrip("\n")
