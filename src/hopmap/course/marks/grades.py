"""The marks of a class, as the lecturer sees them in tables and each student in feedback."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from math import lcm
from typing import Any

from hopmap.errors import unknown
from hopmap.exact.real import fixed
from hopmap.marking.attempts import remembered
from hopmap.marking.verdicts import Verdict
from hopmap.read.plain import shortened
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.formats import Displayed, DisplayedTable, Document, render
from hopmap.text.formula import strong
from hopmap.text.html import html_blocks, html_page
from hopmap.text.message import (
    MOST_LISTED,
    Message,
    listed,
    prose,
    say,
    say_as,
    say_count,
    together,
)
from hopmap.text.plain import plain
from hopmap.text.style import ENGLISH, Locale, Style, counted
from hopmap.text.tree import Node
from hopmap.text.values import Text, as_text, styled

PENDING = "?"
"""What stands for points that a person must still decide."""

_MOST_DECIMALS = 4
_SCORES = {
    Verdict.CORRECT: say_as("points", "correct: {points} of {most}"),
    Verdict.ROUNDED: say_as("points", "rounded: {points} of {most}"),
    Verdict.CARRIED: say_as("points", "carried: {points} of {most}"),
    Verdict.WRONG: say_as("points", "wrong: {points} of {most}"),
    Verdict.BLANK: say_as("points", "blank: {points} of {most}"),
}
_SUBTOTAL = say_as("points", "{points} of {most}")
_OVERRIDDEN = say_as("points", "{points} of {most}, set by the lecturer")
_UNDECIDED = say_as("points", "{points} of {most}, still to be decided by the lecturer")
_PROVISIONAL = say_as("points", "{points} of {most} for now; the lecturer will look at it")
_OWN_ANSWER, _RIGHT_ANSWER = say("your answer: {value}"), say("right answer: {value}")
_INDENT = "  "


def points_number(points: Fraction) -> Decimal:
    return _decimal(*points.as_integer_ratio())


@lru_cache(maxsize=1024)
def _decimal(numerator: int, denominator: int) -> Decimal:
    """A class has few different points, and integers hash faster than a fraction."""
    digits = fixed(Fraction(numerator, denominator), _MOST_DECIMALS)
    return Decimal(digits.rstrip("0").rstrip(".") or 0)


def points_text(points: Fraction | None) -> str:
    return PENDING if points is None else str(points_number(points))


@dataclass(frozen=True, kw_only=True)
class Mark:
    """The verdict and the points for one answer.

    Attributes
    ----------
    automatic, override
        The points from hopmap, which gives none where it cannot decide, and from the lecturer.
    most
        The points for a right answer.
    problem
        The id of its problem, if the file has several.
    question, conventions, value, feedback_notes
        For the student, in the problem's language. The conventions are this question's own.
    notes, review
        For the lecturer: what hopmap found, and why a person should look at it, if one should.
    """

    student: str
    id: str
    verdict: Verdict
    most: Fraction
    automatic: Fraction | None = None
    override: Fraction | None = None
    problem: str = ""
    variant: str = ""
    question: Node = ""
    conventions: Node = ""
    answer: str = ""
    value: Node | Table = ""
    causes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    feedback_notes: tuple[Node, ...] = ()
    review: str = ""
    comment: str = ""
    is_essay: bool = False

    @property
    def value_text(self) -> str:
        """The right answer on one line."""
        if isinstance(self.value, Table):
            rows = (list(map(plain, row)) for row in self.value.rows)
            return "; ".join(f"{key}: {' '.join(rest)}" for key, *rest in rows)
        return plain(self.value)

    @property
    def points(self) -> Fraction | None:
        return self.automatic if self.override is None else self.override

    @property
    def awaits_review(self) -> bool:
        """Points settle a review. Where hopmap has given some, a comment confirms them."""
        is_confirmed = self.comment and self.automatic is not None
        return bool(self.review) and self.override is None and not is_confirmed

    def record(self) -> dict[str, Any]:
        """Return the entry for ``--format json``."""
        number = None if self.points is None else points_number(self.points)
        return {
            "student": self.student,
            "id": self.id,
            "verdict": self.verdict,
            "points": None if number is None else float(number) if number % 1 else int(number),
            "causes": self.causes,
            "notes": self.notes,
            "review": self.review if self.awaits_review else "",
            "overridden": self.override is not None,
        }


def grouped(marks: Sequence[Mark], key: str) -> dict[str, list[Mark]]:
    groups = defaultdict(list)
    for mark in marks:
        groups[getattr(mark, key)].append(mark)
    return dict(groups)


def variant_of(marks: Sequence[Mark]) -> str:
    """Return a paper's variant or, where Moodle drew one for each problem, the list of them."""
    # Moodle draws an essay apart from the rest of its problem.
    worked = [mark for mark in marks if not mark.is_essay] or marks
    drawn = list({mark.problem: mark.variant for mark in worked}.values())
    return drawn[0] if len(set(drawn)) == 1 else ", ".join(drawn)


def total(marks: Sequence[Mark]) -> Fraction:
    return _sum([points for mark in marks if (points := mark.points) is not None])


def possible(marks: Sequence[Mark]) -> Fraction:
    return _sum([mark.most for mark in marks])


def _sum(points: Sequence[Fraction]) -> Fraction:
    """Adding fractions one by one is slow."""
    counts = Counter(map(Fraction.as_integer_ratio, points))
    scale = lcm(*(bottom for _, bottom in counts))
    return Fraction(sum(n * top * scale // bottom for (top, bottom), n in counts.items()), scale)


def undecided(marks: Sequence[Mark]) -> list[Mark]:
    """Return the marks that make a total provisional."""
    return [mark for mark in marks if mark.points is None or mark.awaits_review]


@dataclass(frozen=True, kw_only=True, repr=False)
class Grades(Displayed):
    """A mark for each student and question.

    `statements` has the conventions by problem and variant. Feedback is written in the `locale`.
    """

    marks: Sequence[Mark]
    notices: Sequence[str] = ()
    title: str = ""
    statements: Mapping[tuple[str, str], Node]
    locale: Locale = ENGLISH

    @cached_property
    def students(self) -> dict[str, list[Mark]]:
        return grouped(self.marks, "student")

    @cached_property
    def questions(self) -> dict[str, list[Mark]]:
        return grouped(self.marks, "id")

    @cached_property
    def subtotals(self) -> dict[str, str]:
        """The heading of each problem's column, if there are several."""
        problems = grouped(self.marks, "problem")
        return {id: f"problem {id}" for id in problems} if len(problems) > 1 else {}

    @property
    def review(self) -> list[Mark]:
        """The answers that a person has yet to look at."""
        return [mark for mark in self.marks if mark.awaits_review]

    @cached_property
    def provisional(self) -> list[str]:
        """The students whose totals may still change."""
        return [student for student, marks in self.students.items() if undecided(marks)]

    def table(self, status: bool = False) -> Table:
        """Return a row of points for each student, with subtotals by problem.

        With `status`, and while any total is provisional, a last column says which are.
        """
        has_variants = any(mark.variant for mark in self.marks)
        keys = ["student", "variant"] if has_variants else ["student"]
        columns = [*keys, *self.questions, *self.subtotals.values(), "total", "out of", "undecided"]
        rows = []
        for student, marks in self.students.items():
            points = {mark.id: points_text(mark.points) for mark in marks}
            problems = grouped(marks, "problem")
            rows.append(
                [
                    *[student, variant_of(marks)][: len(keys)],
                    *(points.get(id, "") for id in self.questions),
                    *(_summed(problems[id]) if id in problems else "" for id in self.subtotals),
                    *(_summed(marks), points_text(possible(marks)), str(len(undecided(marks)))),
                ]
            )
        if status and self.provisional:
            columns.append("status")
            rows = [[*row, "final" if row[-1] == "0" else "provisional"] for row in rows]
        return DisplayedTable(columns, rows, keys=len(keys))

    def summary(self) -> list[Table]:
        """Return the verdicts on each question, and the commonest mistakes."""
        given = {mark.verdict for mark in self.marks}
        verdicts = [verdict for verdict in Verdict if verdict in given]
        rows = []
        for id, marks in self.questions.items():
            counts = Counter(mark.verdict for mark in marks)
            decided = sum(mark.points is not None for mark in marks)
            mean = fixed(total(marks) / decided, 2) if decided else PENDING
            rows.append([id, mean, points_text(marks[0].most), *(str(counts[v]) for v in verdicts)])
        questions: Table = DisplayedTable(
            ["question", "mean", "out of", *verdicts], rows, title="Questions"
        )
        mistakes = self._mistakes()
        return [questions, mistakes] if mistakes.rows else [questions]

    def _mistakes(self) -> Table:
        by_cause = defaultdict(list)
        for mark in self.marks:
            unexplained = ("(no known cause)",) if mark.verdict is Verdict.WRONG else ()
            for cause in mark.causes or unexplained:
                by_cause[cause].append(mark)
        rows = []
        for cause, marks in by_cause.items():
            ids = {mark.id for mark in marks}
            where = ", ".join(id for id in self.questions if id in ids)
            rows.append([cause, str(len({m.student for m in marks})), str(len(marks)), where])
        rows.sort(key=lambda row: (row[0].startswith("("), -int(row[1]), -int(row[2]), row[0]))
        caption = "An answer that fits several causes counts under each."
        columns = ["cause", "students", "answers", "questions"]
        return DisplayedTable(columns, rows, title="Commonest mistakes", caption=caption)

    def feedback(self, student: str) -> Document:
        """Return what one student is told."""
        if student not in self.students:
            raise unknown("student", student, self.students)
        return Feedback(self).document(student)

    def stated(self, marks: Sequence[Mark]) -> list[Node]:
        """Return the conventions that these marks rest on, each said once."""
        problems = {mark.problem: mark.variant for mark in reversed(marks)}
        statements = map(self.statements.get, reversed(problems.items()))
        return list(dict.fromkeys(filter(None, statements)))

    def conventions(self) -> list[Block]:
        """Return the conventions of all variants, each said once."""
        return [Paragraph(each) for each in dict.fromkeys(self.statements.values()) if each]

    def overview(self) -> list[Block]:
        """Return the summary, the review list and the conventions."""
        blocks: list[Block] = [*self.summary()]
        doubts = (mark for mark in self.review if mark.verdict is not Verdict.ESSAY)
        if rows := [[m.student, m.id, shortened(m.answer), m.review] for m in doubts]:
            columns = ["student", "question", "answer", "why"]
            blocks.append(Table(columns, rows, title="To review", keys=2))
        essays = [mark for mark in self.review if mark.verdict is Verdict.ESSAY]
        for id, marks in grouped(essays, "id").items():
            blocks.append(Paragraph(f"Question {id}: {counted(len(marks), 'essay')} to mark."))
        if self.provisional:
            blocks.append(Paragraph(self.provisional_notice()))
        return [*blocks, *self.conventions()]

    def provisional_notice(self) -> str:
        students = listed(self.provisional, MOST_LISTED)
        return f"Totals are provisional while answers are undecided: {students}."

    def blocks(self) -> list[Block]:
        notices = [Lines(self.notices)] if self.notices else []
        return [*notices, self.table(), *self.overview()]

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))


def _summed(marks: Sequence[Mark]) -> str:
    """A total of 0 for a paper that nobody could mark would pass for a real one."""
    return points_text(None if all(mark.points is None for mark in marks) else total(marks))


class Feedback:
    """What the students are told. Whatever several of them share is printed once."""

    def __init__(self, grades: Grades) -> None:
        self._grades, self._style = grades, Style(locale=grades.locale)
        self._entries: dict[Hashable, tuple[str, str]] = {}
        self._plain = cache(plain)

    def document(self, student: str) -> Document:
        marks = self._grades.students[student]
        entries = (Lines([*map(prose, self._lines(mark))]) for mark in marks)
        conventions = map(Paragraph, self._grades.stated(marks))
        heading = Heading(together(self._grades.title, _student(marks), gap=", "))
        head = [heading, Paragraph(self._total(marks)), *self._subtotals(marks)]
        return Document([*head, *entries, *conventions], self._style)

    def files(self, student: str) -> tuple[str, str]:
        """Return the `document` as plain text, and as a web page."""
        marks, title = self._grades.students[student], self._grades.title
        texts, sections = map(list, zip(*map(self._entry, marks), strict=True))
        if conventions := self._grades.stated(marks):
            texts += [f"{self._plain(each)}\n" for each in conventions]
            heading = Heading(styled(say("Conventions"), self._style))
            sections.append(html_blocks([heading, *map(Paragraph, conventions)], heading="h2"))
        name, total = styled(_student(marks), self._style), self._total(marks)
        subtotals = self._subtotals(marks)
        heading = Heading(prose([title, ", ", name]) if title else name)
        text = "\n".join([render([heading, Paragraph(total), *subtotals]), *texts])
        head = [*([Paragraph(name)] if title else []), Paragraph(strong(total)), *subtotals]
        top, *end = html_page(title or name, head, self._style).rpartition("</body>")
        return text, "".join([top, *(f"{each}\n" for each in sections), *end])

    def _entry(self, mark: Mark) -> tuple[str, str]:
        """Return what is said about one answer, as plain text and as HTML."""
        said = mark.verdict, mark.notes, mark.review, mark.comment
        score = points_text(mark.automatic), points_text(mark.override)
        key = mark.variant, mark.id, mark.answer, score, said
        if key not in self._entries:
            lines = ["".join(map(self._plain, line)) for line in self._lines(mark)]
            html = html_blocks(self._section(mark), heading="h2")
            self._entries[key] = "".join(f"{line}\n" for line in lines), html
        return self._entries[key]

    def _lines(self, mark: Mark) -> Iterator[list[Node]]:
        """Yield the question, with the rest indented under it."""
        yield [f"{mark.id}. ", mark.question] if mark.question else [f"{mark.id}."]
        value = mark.value_text if isinstance(mark.value, Table) else mark.value
        for line in (self._score(mark), *self._answers(mark, value), *_remarks(mark)):
            yield [_INDENT, line]

    def _section(self, mark: Mark) -> Iterator[Block]:
        yield Heading(prose([f"{mark.id}. ", self._score(mark)]))
        if mark.question:
            yield Paragraph(mark.question)
        if isinstance(mark.value, Table):
            yield from map(Paragraph, self._answers(mark, ""))
            if mark.verdict is not Verdict.CORRECT:
                yield mark.value
        else:
            yield from map(Paragraph, self._answers(mark, mark.value))
        yield from map(Paragraph, _remarks(mark))

    def _answers(self, mark: Mark, value: Node) -> Iterator[Node]:
        if mark.answer and mark.verdict is not Verdict.MARKED:
            rows = (" ".join(row.split()).rstrip(",;") for row in mark.answer.splitlines())
            yield self._line(_OWN_ANSWER, "; ".join(filter(None, rows)))
        if mark.value and mark.verdict is not Verdict.CORRECT:
            yield self._line(_RIGHT_ANSWER, value)

    @remembered
    def _line(self, message: Message, value: Node) -> Node:
        return styled(message.filled(value=value), self._style)

    def _score(self, mark: Mark) -> Node:
        if mark.override is not None or (mark.verdict is Verdict.MARKED and not mark.review):
            message = _OVERRIDDEN
        elif mark.automatic is None:
            message = _UNDECIDED
        elif mark.awaits_review:
            message = _PROVISIONAL
        elif mark.verdict is Verdict.WRONG and mark.automatic:
            message = say_as("points", "partly right: {points} of {most}")
        else:
            message = _SCORES[mark.verdict]
        return self._scored(message, points_text(mark.points), points_text(mark.most))

    @remembered
    def _scored(self, message: Message, points: str, most: str) -> Node:
        shown = {"points": points, "most": most}
        for name, text in shown.items():
            if text != PENDING:
                shown[name] = as_text(Fraction(text), replace(self._style, decimal=True))
        return styled(message.filled(**shown), self._style)

    def _sum(self, message: Message, marks: Sequence[Mark]) -> Node:
        return self._scored(message, points_text(total(marks)), points_text(possible(marks)))

    def _total(self, marks: Sequence[Mark]) -> Node:
        message = say("Total: {points} of {most}.")
        if waiting := undecided(marks):
            message = say_count(
                "Total: {points} of {most}, provisional: {n} answer is still to be decided.",
                "Total: {points} of {most}, provisional: {n} answers are still to be decided.",
                len(waiting),
            )
        return self._sum(message, marks)

    def _subtotals(self, marks: Sequence[Mark]) -> list[Block]:
        problems = grouped(marks, "problem")
        if len(problems) == 1:
            return []
        lines = []
        for id, own in problems.items():
            score = self._sum(_PROVISIONAL if undecided(own) else _SUBTOTAL, own)
            lines.append(styled(together(say("Problem {id}.", id=id), score), self._style))
        return [Lines(lines)]


def _student(marks: Sequence[Mark]) -> Text | str:
    student, variant = marks[0].student, variant_of(marks)
    if not variant:
        return student
    return say("{student}, variant {variant}", student=student, variant=variant)


def _remarks(mark: Mark) -> list[Node]:
    """Why hopmap could not decide is the lecturer's business."""
    notes = mark.feedback_notes if mark.verdict in _SCORES else ()
    return [remark for remark in (*notes, mark.comment, mark.conventions) if remark]
