"""The marks of a class, and the tables that show them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from hopmap.course.marks.feedback import Entry, Feedback
from hopmap.course.marks.marks import (
    PENDING,
    Mark,
    grouped,
    points_text,
    possible,
    total,
    undecided,
    variant_of,
)
from hopmap.errors import unknown
from hopmap.exact.real import fixed
from hopmap.marking.verdicts import Verdict
from hopmap.read.numbers import shortened
from hopmap.text.document import Block, Lines, Paragraph, Table
from hopmap.text.formats import Displayed, DisplayedTable, Document
from hopmap.text.message import MOST_LISTED, listed
from hopmap.text.style import ENGLISH, Locale, Style, counted
from hopmap.text.tree import Node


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

    @property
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
        verdicts = [v for v in Verdict if any(mark.verdict is v for mark in self.marks)]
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
        return Document(self.told_to(student).blocks(), Style(locale=self.locale))

    def feedback_page(self, student: str) -> str:
        """Return what one student is told, as a web page."""
        return self.told_to(student).page()

    def told_to(self, student: str) -> Feedback:
        if student not in self.students:
            raise unknown("student", student, self.students)
        marks = self.students[student]
        problems = {mark.problem: mark.variant for mark in reversed(marks)}
        conventions = self._stated(reversed(problems.items()))
        entries = [self._entries.setdefault(Entry.key(x), Entry(x, self.locale)) for x in marks]
        return Feedback(self.title, marks, entries, conventions, self.locale)

    @cached_property
    def _entries(self) -> dict[Hashable, Entry]:
        return {}

    def _stated(self, keys: Iterable[tuple[str, str]]) -> list[Node]:
        return list(dict.fromkeys(filter(None, map(self.statements.get, keys))))

    def conventions(self) -> list[Block]:
        """Return the conventions of all variants, each said once."""
        return [Paragraph(statement) for statement in self._stated(self.statements)]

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
