"""The marks of a class, and the tables and feedback that show them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from hopmap.errors import unknown
from hopmap.exact.real import fixed
from hopmap.marking.verdicts import Verdict
from hopmap.read.numbers import shortened
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.style import counted

PENDING = "?"
"""What stands for points that a person must still decide."""

_MOST_DECIMALS = 4
# Question ids and quoted answers keep their points.
_IN_A_NOTE = re.compile(
    r"((?:answer to|mistake in) [^:(]*|'.*')|(?<=\d)(\.(?=\d)|,(?= -?\d[\d./]*[,)]))"
)


@lru_cache(maxsize=1024)
def points_number(points: Fraction) -> Decimal:
    return Decimal(fixed(points, _MOST_DECIMALS).rstrip("0").rstrip(".") or 0)


def points_text(points: Fraction | None, comma: bool = False) -> str:
    text = PENDING if points is None else str(points_number(points))
    return text.replace(".", ",") if comma else text


def _with_commas(note: str) -> str:
    """Return a note with decimal commas, and with semicolons in its lists of numbers."""
    return _IN_A_NOTE.sub(lambda found: found[1] or ("," if found[2] == "." else ";"), note)


@dataclass(frozen=True, kw_only=True)
class Mark:
    """The verdict and the points for one answer.

    Attributes
    ----------
    automatic, override
        The points from hopmap, which gives none to an answer under review, and from the lecturer.
    conventions
        Those that hold for this question alone.
    most
        The points for a right answer.
    review
        Why a person should look at it, if one should.
    """

    student: str
    id: str
    verdict: Verdict
    most: Fraction
    automatic: Fraction | None = None
    override: Fraction | None = None
    variant: str = ""
    question: str = ""
    conventions: str = ""
    answer: str = ""
    value: str = ""
    causes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    review: str = ""
    comment: str = ""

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
            "review": self.review * self.awaits_review,
            "overridden": self.override is not None,
        }

    def feedback(self, comma: bool = False) -> list[str]:
        is_deciphered = self.verdict is Verdict.UNREADABLE and self.override is not None
        verdict, notes = ("", ()) if is_deciphered else (f"{self.verdict}: ", self.notes)
        notes = tuple(map(_with_commas, notes)) if comma else notes
        scored = f"{points_text(self.points, comma)} of {points_text(self.most, comma)}"
        lines = [f"{self.id}. {self.question}".rstrip(), f"  {verdict}{scored}"]
        if self.override is not None:
            lines[-1] += ", set by the lecturer"
        elif self.automatic is None:
            lines[-1] += ", still to be decided by the lecturer"
        rows = (" ".join(row.split()).rstrip(",;") for row in self.answer.splitlines())
        lines += [f"  your answer: {'; '.join(filter(None, rows))}"] * bool(self.answer)
        if self.value and self.verdict is not Verdict.CORRECT:
            lines.append(f"  right answer: {self.value}")
        return [
            *lines,
            *(f"  {note}" for note in (*notes, self.comment, self.conventions) if note),
        ]


def total(marks: Sequence[Mark]) -> Fraction:
    return sum((mark.points for mark in marks if mark.points), Fraction(0))


def possible(marks: Sequence[Mark]) -> Fraction:
    return sum((mark.most for mark in marks), Fraction(0))


def pending(marks: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.points is None]


@dataclass(frozen=True, kw_only=True, repr=False)
class Grades(Displayed):
    """A mark for each student and question. `statements` has the conventions of each variant.

    With `comma`, feedback has decimal commas.
    """

    marks: Sequence[Mark]
    notices: Sequence[str] = ()
    title: str = ""
    statements: Mapping[str, str]
    comma: bool = False

    @cached_property
    def students(self) -> dict[str, list[Mark]]:
        return self._grouped("student")

    @cached_property
    def questions(self) -> dict[str, list[Mark]]:
        return self._grouped("id")

    @property
    def review(self) -> list[Mark]:
        """The answers that a person has yet to look at."""
        return [mark for mark in self.marks if mark.awaits_review]

    def _grouped(self, key: str) -> dict[str, list[Mark]]:
        groups = defaultdict(list)
        for mark in self.marks:
            groups[getattr(mark, key)].append(mark)
        return dict(groups)

    def table(self) -> Table:
        """Return a row of points for each student."""
        keys = ["student", "variant"][: 1 + any(mark.variant for mark in self.marks)]
        rows = []
        for student, marks in self.students.items():
            points = {mark.id: points_text(mark.points) for mark in marks}
            waiting = len(pending(marks))
            # A total of 0 for a paper that nobody could mark would pass for a real one.
            summed = None if waiting == len(marks) else total(marks)
            cells = [*(points.get(id, "") for id in self.questions), points_text(summed)]
            cells += [points_text(possible(marks)), str(waiting)]
            rows.append([*[student, marks[0].variant][: len(keys)], *cells])
        return Table([*keys, *self.questions, "total", "out of", "undecided"], rows, keys=len(keys))

    def summary(self) -> list[Table]:
        """Return the verdicts on each question, and the commonest mistakes."""
        verdicts = [v for v in Verdict if any(mark.verdict is v for mark in self.marks)]
        rows = []
        for id, marks in self.questions.items():
            counts, decided = Counter(m.verdict for m in marks), len(marks) - len(pending(marks))
            mean = fixed(total(marks) / decided, 2) if decided else PENDING
            rows.append([id, mean, points_text(marks[0].most), *(str(counts[v]) for v in verdicts)])
        questions = Table(["question", "mean", "out of", *verdicts], rows, title="Questions")
        return [questions, *[mistakes := self._mistakes()] * bool(mistakes.rows)]

    def _mistakes(self) -> Table:
        by_cause = defaultdict(list)
        for mark in self.marks:
            unexplained = ("(no known cause)",) * (mark.verdict is Verdict.WRONG)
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
        return Table(columns, rows, title="Commonest mistakes", caption=caption)

    def feedback(self, student: str) -> Document:
        """Return what one student is told."""
        if student not in self.students:
            raise unknown("student", student, self.students)
        marks, variant = self.students[student], self.students[student][0].variant
        score = f"Total: {points_text(total(marks), self.comma)}"
        score += f" of {points_text(possible(marks), self.comma)}"
        if waiting := pending(marks):
            score += f" so far, with {counted(len(waiting), 'answer')} still to be decided"
        heading = ", ".join(filter(None, [self.title, student, variant and f"variant {variant}"]))
        statement = [Paragraph(text) for text in [self.statements.get(variant)] if text]
        answers = (Lines(mark.feedback(self.comma)) for mark in marks)
        return Document([Heading(heading), Paragraph(f"{score}."), *answers, *statement])

    def overview(self) -> list[Block]:
        """Return the summary, the review list and the conventions."""
        rows = [[m.student, m.id, shortened(m.answer), m.review] for m in self.review]
        review = Table(["student", "question", "answer", "why"], rows, title="To review", keys=2)
        statements = dict.fromkeys(self.statements.values())
        return [*self.summary(), *[review] * bool(rows), *map(Paragraph, filter(None, statements))]

    def blocks(self) -> list[Block]:
        return [*[Lines(self.notices)] * bool(self.notices), self.table(), *self.overview()]

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))
