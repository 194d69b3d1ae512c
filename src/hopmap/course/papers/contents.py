"""What is on a sheet, in no format yet. Its texts are styled, and templates see them by name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hopmap.asks.question import Evaluation
from hopmap.figures.figure import Diagram
from hopmap.text.document import Block
from hopmap.text.printers import plain
from hopmap.text.style import Style
from hopmap.text.tree import Node
from hopmap.text.values import styled


class Words(str):
    """A text that is a plain string to a template's filters, and prints as its `tree`."""

    tree: Node

    @classmethod
    def of(cls, text: object, style: Style) -> "Words":
        tree = styled("" if text is None else text, style)
        words = cls(plain(tree))
        words.tree = tree
        return words


@dataclass(frozen=True)
class Item:
    """A question. On a student's sheet `working`, `answer` and `note` are empty.

    `terms` are definitions that no earlier question gave. `conventions` hold for this one alone.
    If the working `marks_answer`, the `answer` need not be printed again.
    """

    id: str
    points: Words
    text: Sequence[Block]
    terms: Words
    conventions: Words
    form: Words
    working: Sequence[Block] = ()
    answer: Sequence[Block] = ()
    marks_answer: bool = False
    note: str = ""


def _unsolved(item: Item) -> Item:
    return Item(item.id, item.points, item.text, item.terms, item.conventions, item.form)


@dataclass(frozen=True)
class Section:
    """One network with its questions.

    `wiring` goes with the network, and fits beside it if that `is_narrow`. `rules` are the
    conventions, in short paragraphs. `precision` says how near an answer must be, unless its
    question says otherwise. `figures` close the solutions.
    """

    network: Sequence[Block]
    is_narrow: bool
    wiring: Sequence[Diagram]
    rules: Sequence[Words]
    precision: Words
    questions: Sequence[Item]
    figures: Sequence[Diagram]
    truths: Sequence[Evaluation]


@dataclass(frozen=True, repr=False)
class Paper:
    """A sheet or, with `solutions`, the worked one."""

    title: Words
    solutions: bool
    sections: Sequence[Section]
    style: Style

    def for_students(self) -> "Paper":
        """Return the sheet that these are the solutions of."""
        sections = [
            replace(each, questions=list(map(_unsolved, each.questions)), figures=())
            for each in self.sections
        ]
        return Paper(self.title, False, sections, self.style)

    @property
    def questions(self) -> list[Item]:
        return [item for section in self.sections for item in section.questions]

    @property
    def truths(self) -> list[Evaluation]:
        return [truth for section in self.sections for truth in section.truths]

    @property
    def figures(self) -> list[Diagram]:
        return [figure for section in self.sections for figure in section.figures]
