"""What is on a sheet, in no format yet. Its texts are styled, and templates see them by name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain

from hopmap.asks.blanks import Blank, Box
from hopmap.asks.kinds import NUMBER
from hopmap.asks.question import Evaluation
from hopmap.course.papers.boxes import Boxes, printed
from hopmap.figures.figure import Figure
from hopmap.text.document import Block, Paragraph, texts_of
from hopmap.text.formula import decimal
from hopmap.text.message import say, say_as
from hopmap.text.printers import plain
from hopmap.text.style import Style
from hopmap.text.tree import Node
from hopmap.text.values import styled

_LONGEST_BESIDE = 160
_ROWS_OF_A_FIGURE, _ROWS_ON_A_PAGE = 14, 28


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

    Attributes
    ----------
    label
        ``a)`` in one of several problems, and otherwise the `id`.
    terms, conventions
        Definitions that no earlier question gave, and conventions that hold for this one alone.
    form, boxes, hint
        How to write the answer on a line; or the boxes for it, with what they leave to be said.
    figures, exercises
        What it shows, and what the students' sheet shows in their place.
    marks_answer
        Whether the working shows the answer, which then need not be printed again.
    band
        In the marker's key, how many rows of the table belong to one variant.
    is_open_ended
        Whether its lines may run on to the end of the page.
    """

    id: str
    label: str
    points: Words
    text: Sequence[Block]
    terms: Words
    conventions: Words
    form: Words
    hint: Words
    boxes: Sequence[Boxes]
    figures: Sequence[Figure] = ()
    exercises: Sequence[Figure] = ()
    working: Sequence[Block] = ()
    answer: Sequence[Block] = ()
    marks_answer: bool = False
    note: str = ""
    band: int = 0
    is_open_ended: bool = False

    def unsolved(self) -> "Item":
        return replace(
            self, figures=self.exercises, working=(), answer=(), marks_answer=False, note=""
        )

    @property
    def height(self) -> int:
        """About how many rows of boxes it is tall, with its text."""
        return sum(len(each.rows) for each in self.boxes) + 2

    @property
    def is_tall(self) -> bool:
        """Whether it may not fit on one page with its boxes."""
        return self.height + _ROWS_OF_A_FIGURE * len(self.figures) > _ROWS_ON_A_PAGE

    @property
    def is_narrow(self) -> bool:
        """Whether it can stand beside another question."""
        texts = [*map(plain, texts_of(self.text)), self.terms, self.conventions, self.hint]
        is_short = sum(map(len, texts)) <= _LONGEST_BESIDE
        is_plain = not self.figures and all(isinstance(x, Paragraph) for x in self.text)
        return is_short and is_plain and all(each.is_narrow for each in self.boxes)


@dataclass(frozen=True)
class Section:
    """One problem: a network with its questions. Only one of several has an `id` and a `heading`.

    `wiring` goes with the network, and fits beside it if that `is_narrow`. `rules` are the
    conventions, in short paragraphs. `precision` says how near an answer must be, unless its
    question says otherwise, and `rounding` is the part of that which holds in boxes too.
    `figures` close the solutions.
    """

    id: str
    title: Words
    heading: Words
    variant: str
    points: Words
    network: Sequence[Block]
    is_narrow: bool
    wiring: Sequence[Figure]
    rules: Sequence[Words]
    precision: Words
    rounding: Words
    questions: Sequence[Item]
    figures: Sequence[Figure]
    truths: Sequence[Evaluation]

    def unsolved(self) -> "Section":
        return replace(self, questions=[item.unsolved() for item in self.questions], figures=())

    @property
    def rows(self) -> list[list[list[Item]]]:
        """The questions in rows of one column or two. Narrow ones go beside one as tall."""
        rows: list[list[list[Item]]] = []
        for item in self.questions:
            left, *right = rows[-1] if rows else [[]]
            beside = right[0] if right else []
            fits = not beside or sum(x.height for x in [*beside, item]) <= left[0].height
            if left and left[0].is_narrow and item.is_narrow and fits:
                rows[-1] = [left, [*beside, item]]
            else:
                rows.append([[item]])
        return rows


@dataclass(frozen=True, repr=False)
class Paper:
    """A sheet or, with `solutions`, the worked one, whose `subtitle` says so."""

    title: Words
    solutions: bool
    sections: Sequence[Section]
    style: Style
    course: Words
    instructions: Sequence[Words]
    variant: Words
    subtitle: Words

    def for_students(self) -> "Paper":
        """Return the sheet that these are the solutions of."""
        sections, subtitle = [each.unsolved() for each in self.sections], Words.of("", self.style)
        return replace(self, solutions=False, sections=sections, subtitle=subtitle)

    @property
    def questions(self) -> list[Item]:
        return [item for section in self.sections for item in section.questions]

    @property
    def truths(self) -> list[Evaluation]:
        return [truth for section in self.sections for truth in section.truths]

    @property
    def figures(self) -> list[Figure]:
        return [figure for section in self.sections for figure in section.figures]

    @property
    def points_table(self) -> list[Boxes]:
        """The most points of each problem, or of each question, with boxes for the marker."""
        parts = {x.id: [truth.question.points for truth in x.truths] for x in self.sections}
        if is_single := "" in parts:
            parts = {truth.question.id: [truth.question.points] for truth in self.truths}
        if not self.questions[0].points:
            return []
        most = [decimal(sum(x, Fraction(0))) for x in [*parts.values(), chain(*parts.values())]]
        boxes = [Box("unit", NUMBER, None)] * len(most)
        columns = [say("Question") if is_single else say("Problem"), *parts, say("Total")]
        rows: list[list[object]] = [[say("Maximum"), *most], [say_as("points", "Earned"), *boxes]]
        return printed(Blank(rows, "".join, columns), self.style)
