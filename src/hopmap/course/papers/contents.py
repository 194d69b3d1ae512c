"""What is on a sheet, in no format yet. Its texts are styled, and templates see them by name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path

from hopmap.asks.blanks import Blank, Box
from hopmap.asks.kinds import NUMBER
from hopmap.asks.question import Evaluation, written
from hopmap.course.papers.own_text import paragraphs_of
from hopmap.figures.figure import Figure
from hopmap.text.document import (
    Block,
    Equations,
    Lines,
    Paragraph,
    Table,
    column_pages,
    styled_blocks,
    texts_of,
)
from hopmap.text.formula import answer, decimal
from hopmap.text.layout import BoxCell, Boxes, natural_width, width
from hopmap.text.message import MOST_LISTED, listed, say, say_as, together
from hopmap.text.plain import plain
from hopmap.text.style import Style
from hopmap.text.tree import Node, in_a_cell
from hopmap.text.values import styled

# All lengths are in millimetres.
_ROOM, _HALF_ROOM = 162, 72
_DIGIT, _PADDING = 1.9, 4
_WIDTHS = {"number": 13, "unit": 9, "state": 24, "line": 34, "tick": 10, "choice": 24}
_UNIT_BY_HAND = {"compact": 4, "dots": 4, "tuple": 8}
_LONE_NUMBER = 32

_MOST_LINES_UNBROKEN, _ROWS_OF_A_FIGURE, _ROWS_ON_A_PAGE = 16, 14, 28
_MOST_CHARACTERS_BESIDE, _DIGITS_BESIDE_A_FIGURE = 160, 54

YES, NO = say_as("answer", "yes"), say_as("answer", "no")


def printed(blank: Blank, style: Style) -> list[Boxes]:
    """Return the blank, in several parts if it is too wide for the page."""
    blank = blank.handwritten or blank
    if blank.is_line:
        lines, starts = [[BoxCell()]] * blank.lines, range(0, blank.lines, _MOST_LINES_UNBROKEN)
        return [Boxes(lines[k : k + _MOST_LINES_UNBROKEN], [_ROOM]) for k in starts]
    match blank.rows:
        case [[Box("choice", choices=choices)]]:
            cells = [BoxCell(styled(label, style), has_tick=True) for _, label in choices]
            return [Boxes([cells], [_WIDTHS["choice"]] * len(cells), is_framed=False)]
        case [[Box("number")]] if not blank.columns:
            return [Boxes([[BoxCell()]], [_LONE_NUMBER])]
    entries = [blank.columns, *blank.rows] if blank.columns else blank.rows
    rows = [[_cell(entry, style) for entry in row] for row in entries]
    units = max((len(box.value or "") for box in blank.boxes if box.holds == "state"), default=0)
    state = max(_WIDTHS["state"], units * _UNIT_BY_HAND[style.locale.notation.states])
    width_of = partial(_width, box_widths=_WIDTHS | {"state": state})
    sizes = (map(width_of, *pair) for pair in zip(entries, rows, strict=True))
    return list(_parts(rows, list(map(max, zip(*sizes, strict=True)))))


def _cell(entry: object, style: Style) -> BoxCell:
    if isinstance(entry, Box):
        return BoxCell(has_tick=entry.holds == "tick")
    return BoxCell(in_a_cell(styled(entry, style)))


def _width(entry: object, cell: BoxCell, box_widths: Mapping[str, int]) -> float:
    if isinstance(entry, Box):
        return box_widths[entry.holds]
    return _DIGIT * width(cell.text or "") + _PADDING


def _parts(rows: Sequence[Sequence[BoxCell]], widths: Sequence[float]) -> Iterator[Boxes]:
    """Yield even parts, each with the row's labels. A wide one fills the line."""
    labels = 0
    while labels < len(widths) - 1 and all(row[labels].is_grey for row in rows):
        labels += 1
    room = max(_ROOM - sum(widths[:labels]), _HALF_ROOM)
    pages = column_pages(widths, labels, sum(widths[:labels]) + room)
    for page in pages:
        own = [widths[i] for i in page[labels:]]
        stretch = room / sum(own) if pages[1:] or sum(own) > _HALF_ROOM + _PADDING else 1
        cells = [[row[i] for i in page] for row in rows]
        yield Boxes(cells, [*widths[:labels], *(each * stretch for each in own)])


class Words(str):
    """A text that is a plain string to a template's filters, and prints as its `tree`."""

    tree: Node = ""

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
        ``a)`` in one of several problems, or nothing if it is alone there. Otherwise the `id`.
    terms, conventions
        Definitions that no earlier question gave, and conventions that hold for this one alone.
    form, boxes, hint
        How to write the answer on a line; or the boxes for it, with what they leave to be said.
    figures, exercises
        What it shows, and what the students' sheet shows in their place.
    style
        Of its numbers, and None if it is unsolved.
    marks_answer
        Whether the working shows the answer, which then need not be printed again.
    band
        In the marker's key, how many rows of the table belong to one variant.
    """

    truth: Evaluation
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
    style: Style | None = None
    marks_answer: bool = False
    note: str = ""
    band: int = 0

    @property
    def id(self) -> str:
        return self.truth.question.id

    @cached_property
    def answer(self) -> Sequence[Block]:
        """Most workings show the answer, so it is written out only for a template that asks."""
        if self.style is None:
            return ()
        return styled_blocks(_answer(self.truth, self.style), self.style)

    def unsolved(self) -> "Item":
        bare = replace(self, working=(), style=None, marks_answer=False, note="")
        return replace(bare, truth=replace(self.truth, working=()), figures=self.exercises)

    @property
    def is_open_ended(self) -> bool:
        """Whether its lines may run on to the end of the page."""
        question = self.truth.question
        return question.is_essay and not (question.blank or self.truth.arguments)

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
        is_short = sum(map(len, texts)) <= _MOST_CHARACTERS_BESIDE
        is_plain = not self.figures and all(isinstance(x, Paragraph) for x in self.text)
        return is_short and is_plain and all(sum(x.widths) <= _HALF_ROOM for x in self.boxes)


def _answer(truth: Evaluation, style: Style) -> Iterator[Block]:
    if truth.question.is_essay:
        yield from map(Paragraph, paragraphs_of(written(truth.question.answer or "")))
        return
    if isinstance(truth.value, bool):
        yield Paragraph(answer(YES if truth.value else NO))
        return
    for block in truth.kind.blocks(truth.value, style):
        match block:
            case Lines([first, *others]) | Equations([first, *others]) if len(others) < 2:
                yield Paragraph(together(answer(first), *others))
            case Table([_], rows) if 0 < len(rows) <= MOST_LISTED:
                yield Paragraph(answer(listed(entry for (entry,) in rows)))
            case Table(columns, rows, keys=keys):
                shown = min(keys, len(columns) - 1)
                yield replace(block, rows=[[*x[:shown], *map(answer, x[shown:])] for x in rows])
            case _:
                yield block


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
    wiring: Sequence[Figure]
    rules: Sequence[Words]
    precision: Words
    rounding: Words
    questions: Sequence[Item]
    figures: Sequence[Figure]

    @property
    def truths(self) -> list[Evaluation]:
        return [item.truth for item in self.questions]

    @cached_property
    def is_narrow(self) -> bool:
        return all(natural_width(block) <= _DIGITS_BESIDE_A_FIGURE for block in self.network)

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
    """A sheet or, with `solutions`, the worked one, whose `subtitle` says so.

    `notices` are for the lecturer, and are not printed. `inputs` are the files that it came from.
    Only the marker's key has `marking`, the rule for partial points.
    """

    title: Words
    solutions: bool
    sections: Sequence[Section]
    style: Style
    course: Words
    instructions: Sequence[Words]
    variant: Words
    subtitle: Words
    inputs: Sequence[Path]
    notices: Sequence[str] = ()
    marking: Words = field(default_factory=Words)

    def for_students(self) -> "Paper":
        """Return the sheet that these are the solutions of."""
        sections = [section.unsolved() for section in self.sections]
        return replace(self, solutions=False, sections=sections, subtitle=Words())

    @property
    def questions(self) -> list[Item]:
        return [item for section in self.sections for item in section.questions]

    @property
    def truths(self) -> list[Evaluation]:
        return [item.truth for item in self.questions]

    @property
    def points_table(self) -> list[Boxes]:
        """The most points of each problem, or of each question, with boxes for the marker."""
        if not self.questions[0].points:
            return []
        if self.sections[0].id:
            heading, parts = say("Problem"), {x.id: x.questions for x in self.sections}
        else:
            heading, parts = say("Question"), {item.id: [item] for item in self.questions}
        most = [decimal(points_of(items)) for items in (*parts.values(), self.questions)]
        boxes = [Box("unit", NUMBER, None)] * len(most)
        columns = [heading, *parts, say("Total")]
        rows: list[list[object]] = [[say("Maximum"), *most], [say_as("points", "Earned"), *boxes]]
        return printed(Blank(rows, "".join, columns), self.style)


def points_of(items: Iterable[Item]) -> Fraction:
    return sum((item.truth.question.points for item in items), Fraction(0))
