"""What is on a sheet, in no format yet. Its texts are styled, and templates see them by name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from math import ceil

from hopmap.asks.blanks import Blank, Box
from hopmap.asks.kinds import NUMBER
from hopmap.asks.question import Evaluation
from hopmap.figures.figure import Figure
from hopmap.text import printers
from hopmap.text.document import Block, Paragraph, texts_of
from hopmap.text.formula import decimal
from hopmap.text.layout import width
from hopmap.text.message import say, say_as
from hopmap.text.printers import plain
from hopmap.text.style import Style
from hopmap.text.tree import Node, in_a_cell
from hopmap.text.values import styled

# All lengths are in millimetres.
_ROOM, _HALF_ROOM = 162, 72
_DIGIT, _PADDING, _ROW = 1.9, 4, 7.5
_WIDTHS = {"number": 13, "unit": 9, "state": 24, "line": 34, "tick": 10, "choice": 24}
_LONE_NUMBER = 32
_MOST_LINES_UNBROKEN = 16


@dataclass(frozen=True)
class Cell:
    """Printed `text`, or with None a place to write in. Either may have a square to tick."""

    text: Node | None = None
    has_tick: bool = False

    @property
    def is_grey(self) -> bool:
        return self.text is not None and not self.has_tick


@dataclass(frozen=True)
class Boxes:
    """Rows of cells in columns of these `widths`. Only the choices of a question have no frame."""

    rows: Sequence[Sequence[Cell]]
    widths: Sequence[float]
    is_framed: bool = True

    @property
    def is_narrow(self) -> bool:
        """Whether it fits into half of a page's width."""
        return sum(self.widths) <= _HALF_ROOM


def printed(blank: Blank, style: Style) -> list[Boxes]:
    """Return the blank, in several parts if it is too wide for the page."""
    blank = blank.handwritten or blank
    if blank.is_line:
        lines, starts = [[Cell()]] * blank.lines, range(0, blank.lines, _MOST_LINES_UNBROKEN)
        return [Boxes(lines[k : k + _MOST_LINES_UNBROKEN], [_ROOM]) for k in starts]
    match blank.rows:
        case [[Box("choice", choices=choices)]]:
            cells = [Cell(styled(label, style), has_tick=True) for _, label in choices]
            return [Boxes([cells], [_WIDTHS["choice"]] * len(cells), is_framed=False)]
        case [[Box("number")]] if not blank.columns:
            return [Boxes([[Cell()]], [_LONE_NUMBER])]
    entries = [blank.columns, *blank.rows] if blank.columns else blank.rows
    rows = [[_cell(entry, style) for entry in row] for row in entries]
    sizes = (map(_width, *pair) for pair in zip(entries, rows, strict=True))
    return list(_parts(rows, list(map(max, zip(*sizes, strict=True)))))


def _cell(entry: object, style: Style) -> Cell:
    if isinstance(entry, Box):
        return Cell(has_tick=entry.holds == "tick")
    return Cell(in_a_cell(styled(entry, style)))


def _width(entry: object, cell: Cell) -> float:
    if isinstance(entry, Box):
        return _WIDTHS[entry.holds]
    return _DIGIT * width(cell.text or "") + _PADDING


def _parts(rows: Sequence[Sequence[Cell]], widths: Sequence[float]) -> Iterator[Boxes]:
    """Yield equal parts, each with the row's labels. A wide one fills the line."""
    labels = 0
    while labels < len(widths) - 1 and all(row[labels].is_grey for row in rows):
        labels += 1
    room, count = max(_ROOM - sum(widths[:labels]), _HALF_ROOM), len(widths) - labels
    across = ceil(count / ceil(sum(widths[labels:]) / room))
    for first in range(labels, len(widths), across):
        own = widths[first : first + across]
        stretch = room / sum(own) if sum(own) > _HALF_ROOM + _PADDING else 1
        yield Boxes(
            [[*row[:labels], *row[first : first + across]] for row in rows],
            [*widths[:labels], *(each * stretch for each in own)],
        )


def _is_written_in(row: Sequence[Cell]) -> bool:
    return any(cell.text is None for cell in row)


def typst_boxes(boxes: Boxes) -> str:
    def cell(each: Cell) -> str:
        text = printers.typst(each.text or "")
        if each.has_tick:
            text = f"#box(width: 4mm, height: 4mm, stroke: 0.8pt, baseline: 0.8mm) {text}"
        return f"grid.cell(fill: luma(238))[{text}]" if each.is_grey else f"[{text}]"

    columns = "".join(f"{each:.1f}mm, " for each in boxes.widths)
    heights = "".join(f"{_ROW}mm, " if _is_written_in(row) else "auto, " for row in boxes.rows)
    cells = ", ".join(cell(each) for row in boxes.rows for each in row)
    start = "#block(breakable: false, spacing: 2mm, "
    if not boxes.is_framed:
        return f"{start}grid(columns: ({columns}), inset: (y: 1mm), {cells}))"
    return (
        f"{start}stroke: 0.8pt, inset: 0.4pt, grid(columns: ({columns}), rows: ({heights}), "
        f"align: center + horizon, inset: (y: 1.5mm), stroke: 0.4pt + luma(110), {cells}))"
    )


def latex_boxes(boxes: Boxes) -> str:
    def cell(each: Cell, size: float) -> str:
        text = printers.latex(each.text or "")
        if each.has_tick:
            text = rf"\raisebox{{-0.8mm}}{{\framebox(11,11){{}}}} {text}"
        shade = r"\cellcolor[gray]{0.93}" if each.is_grey else ""
        return rf"{shade}\makebox[{size - 0.2:.1f}mm][{'c' if boxes.is_framed else 'l'}]{{{text}}}"

    bar, rule = ("|", r"\hline") if boxes.is_framed else ("", "")
    lines = [rf"{{\tabcolsep=0pt\begin{{tabular}}{{{bar}{f'c{bar}' * len(boxes.widths)}}}{rule}"]
    for row in boxes.rows:
        strut = rf"\rule[-2.6mm]{{0pt}}{{{_ROW}mm}}" if _is_written_in(row) else ""
        lines.append(" & ".join(map(cell, row, boxes.widths)) + rf"{strut}\\{rule}")
    return "\n".join([*lines, r"\end{tabular}}\par"])


def html_boxes(boxes: Boxes) -> str:
    def cell(each: Cell, size: float) -> str:
        tag, tick = "th" if each.is_grey else "td", "☐ " if each.has_tick else ""
        return f'<{tag} style="width:{size:.0f}mm">{tick}{printers.html(each.text or "")}</{tag}>'

    rows = "\n".join(f"<tr>{''.join(map(cell, row, boxes.widths))}</tr>" for row in boxes.rows)
    kind = "boxes" if boxes.is_framed else "choices"
    return f'<div class="scrolls"><table class="{kind}">\n{rows}\n</table></div>'


def markdown_boxes(boxes: Boxes) -> str:
    """Markdown cannot size a cell, so a place to write in is a rule."""

    def cell(each: Cell, size: float) -> str:
        text = printers.markdown(each.text or "")
        if each.has_tick:
            return f"☐ {text}".strip()
        return text if each.is_grey else r"\_" * int(size / 3)

    rows = [list(map(cell, row, boxes.widths)) for row in boxes.rows]
    if len(boxes.widths) == 1 or not boxes.is_framed:
        return "\n\n".join(" ".join(row) for row in rows)
    if _is_written_in(boxes.rows[0]):
        rows.insert(0, [""] * len(boxes.widths))
    rows.insert(1, [":-:"] * len(boxes.widths))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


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
