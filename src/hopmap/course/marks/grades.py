"""The marks of a class, and the tables that show them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from hopmap.course.marks.feedback import Feedback
from hopmap.course.marks.marks import PENDING, Mark, points_text, possible, total, undecided
from hopmap.errors import unknown
from hopmap.exact.real import fixed
from hopmap.marking.verdicts import Verdict
from hopmap.read.numbers import shortened
from hopmap.text.document import Block, Lines, Paragraph, Table
from hopmap.text.formats import Displayed, DisplayedTable, Document
from hopmap.text.languages import ENGLISH, Locale
from hopmap.text.message import MOST_LISTED, listed
from hopmap.text.style import Style
from hopmap.text.tree import Node


@dataclass(frozen=True, kw_only=True, repr=False)
class Grades(Displayed):
    """A mark for each student and question.

    `statements` has the conventions of each variant. Feedback is written in the `locale`.
    """

    marks: Sequence[Mark]
    notices: Sequence[str] = ()
    title: str = ""
    statements: Mapping[str, Node | Sequence[Block]]
    locale: Locale = ENGLISH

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

    @property
    def provisional(self) -> list[str]:
        """The students whose totals may still change."""
        return [student for student, marks in self.students.items() if undecided(marks)]

    def table(self) -> Table:
        """Return a row of points for each student."""
        has_variants = any(mark.variant for mark in self.marks)
        keys = ["student", "variant"] if has_variants else ["student"]
        rows = []
        for student, marks in self.students.items():
            points = {mark.id: points_text(mark.points) for mark in marks}
            # A total of 0 for a paper that nobody could mark would pass for a real one.
            summed = None if all(mark.points is None for mark in marks) else total(marks)
            cells = [*(points.get(id, "") for id in self.questions), points_text(summed)]
            cells += [points_text(possible(marks)), str(len(undecided(marks)))]
            rows.append([*[student, marks[0].variant][: len(keys)], *cells])
        return DisplayedTable(
            [*keys, *self.questions, "total", "out of", "undecided"], rows, keys=len(keys)
        )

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
        return Feedback(self.title, marks, self._statement(marks[0].variant), self.locale)

    def _statement(self, variant: str) -> list[Block]:
        statement = self.statements.get(variant, "")
        if isinstance(statement, Sequence) and not isinstance(statement, str):
            return list(statement)
        return [Paragraph(statement)] if statement else []

    def conventions(self) -> list[Block]:
        """Return the conventions of all variants, each said once."""
        blocks = (block for variant in self.statements for block in self._statement(variant))
        return list({repr(block): block for block in blocks}.values())

    def overview(self) -> list[Block]:
        """Return the summary, the review list and the conventions."""
        blocks: list[Block] = [*self.summary()]
        if rows := [[m.student, m.id, shortened(m.answer), m.review] for m in self.review]:
            columns = ["student", "question", "answer", "why"]
            blocks.append(Table(columns, rows, title="To review", keys=2))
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
