"""What a student is told about a marked paper."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from hopmap.course.marks.marks import (
    PENDING,
    Mark,
    grouped,
    points_number,
    possible,
    total,
    undecided,
    variant_of,
)
from hopmap.marking.verdicts import Verdict
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.formats import Document, html_blocks, html_page, render
from hopmap.text.formula import strong
from hopmap.text.message import Message, prose, say, say_as, say_count, together
from hopmap.text.printers import plain
from hopmap.text.style import Locale, Style
from hopmap.text.tree import Node
from hopmap.text.values import Text, as_text, styled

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
_MOST_REMEMBERED = 4096
_plain = lru_cache(_MOST_REMEMBERED)(plain)


@dataclass(frozen=True)
class Entry:
    """What is said about one answer. Students with the same answer and mark share it."""

    mark: Mark
    locale: Locale

    @staticmethod
    def key(mark: Mark) -> Hashable:
        said = mark.review, mark.comment, mark.feedback_notes
        return mark.variant, mark.id, mark.answer, mark.verdict, mark.points, mark.override, said

    def lines(self, joined: Callable[[Sequence[Node]], Node] = prose) -> Lines:
        """Return the question, with the rest indented under it."""
        mark = self.mark
        about = (self._score, *self._answers(with_table=True), *_remarks(mark))
        title = joined([f"{mark.id}. ", mark.question]) if mark.question else f"{mark.id}."
        return Lines([title, *(joined([_INDENT, each]) for each in about)])

    @cached_property
    def text(self) -> str:
        return render([self.lines(lambda parts: "".join(map(_plain, parts)))])

    @cached_property
    def html(self) -> str:
        mark = self.mark
        blocks: list[Block] = [Heading(prose([f"{mark.id}. ", self._score]))]
        blocks += map(Paragraph, filter(None, [mark.question, *self._answers(with_table=False)]))
        if isinstance(table := mark.value, Table) and _shows_value(mark):
            blocks.append(table)
        return html_blocks([*blocks, *map(Paragraph, _remarks(mark))], heading="h2")

    @cached_property
    def _score(self) -> Node:
        mark = self.mark
        if mark.override is not None or (mark.verdict is Verdict.MARKED and not mark.review):
            message = _OVERRIDDEN
        elif mark.automatic is None:
            message = _UNDECIDED
        else:
            message = _PROVISIONAL if mark.awaits_review else _SCORES[mark.verdict]
        return _scored(message, mark.points, mark.most, self.locale)

    def _answers(self, with_table: bool) -> Iterator[Node]:
        mark = self.mark
        if mark.answer and mark.verdict is not Verdict.MARKED:
            rows = (" ".join(row.split()).rstrip(",;") for row in mark.answer.splitlines())
            yield _told(_OWN_ANSWER, "; ".join(filter(None, rows)), self.locale)
        if _shows_value(mark):
            value = mark.value
            if isinstance(value, Table):
                value = mark.value_text if with_table else ""
            yield _told(_RIGHT_ANSWER, value, self.locale)


@dataclass(frozen=True)
class Feedback:
    """One student's marks and their `entries`, with the `conventions` that hold for all."""

    title: str
    marks: Sequence[Mark]
    entries: Sequence[Entry]
    conventions: Sequence[Node]
    locale: Locale

    def blocks(self) -> list[Block]:
        entries = (entry.lines() for entry in self.entries)
        return [*self._head(), *entries, *map(Paragraph, self.conventions)]

    def text(self) -> str:
        """Return `blocks` as plain text, printing only once what a class's feedback shares."""
        head = Document(self._head(), Style(locale=self.locale)).render()
        conventions = (f"{_plain(each)}\n" for each in self.conventions)
        return "\n".join([head, *(entry.text for entry in self.entries), *conventions])

    def _head(self) -> list[Block]:
        heading = together(self.title, self._student(), gap=", ")
        return [Heading(heading), Paragraph(self._total()), *self._subtotals()]

    def page(self) -> str:
        """Return it as a web page."""
        style = Style(locale=self.locale)
        head: list[Block] = [Paragraph(self._student())] if self.title else []
        head += [Paragraph(strong(self._total())), *self._subtotals()]
        body = [entry.html for entry in self.entries]
        if self.conventions:
            heading = Heading(styled(say("Conventions"), style))
            body.append(html_blocks([heading, *map(Paragraph, self.conventions)], heading="h2"))
        top, *end = html_page(self.title or self._student(), head, style).rpartition("</body>")
        return "".join([top, *(f"{each}\n" for each in body), *end])

    def _student(self) -> Text | str:
        student, variant = self.marks[0].student, variant_of(self.marks)
        if not variant:
            return student
        return say("{student}, variant {variant}", student=student, variant=variant)

    def _total(self) -> Text:
        points = _points(total(self.marks), self.locale)
        most = _points(possible(self.marks), self.locale)
        if not (waiting := undecided(self.marks)):
            return say("Total: {points} of {most}.", points=points, most=most)
        return say_count(
            "Total: {points} of {most}, provisional: {n} answer is still to be decided.",
            "Total: {points} of {most}, provisional: {n} answers are still to be decided.",
            len(waiting),
            points=points,
            most=most,
        )

    def _subtotals(self) -> list[Block]:
        problems = grouped(self.marks, "problem")
        if len(problems) == 1:
            return []
        lines = []
        for id, marks in problems.items():
            message = _PROVISIONAL if undecided(marks) else _SUBTOTAL
            score = _scored(message, total(marks), possible(marks), self.locale)
            lines.append(together(say("Problem {id}.", id=id), score))
        return [Lines(lines)]


def _shows_value(mark: Mark) -> bool:
    return bool(mark.value) and mark.verdict is not Verdict.CORRECT


def _remarks(mark: Mark) -> list[Node]:
    """Why hopmap could not decide is the lecturer's business."""
    notes = mark.feedback_notes if mark.verdict in _SCORES else ()
    return [remark for remark in (*notes, mark.comment, mark.conventions) if remark]


def _points(points: Fraction | None, locale: Locale) -> str:
    if points is None:
        return PENDING
    return as_text(Fraction(points_number(points)), Style(decimal=True, locale=locale))


@lru_cache(_MOST_REMEMBERED)
def _told(message: Message, value: Node, locale: Locale) -> Node:
    return styled(message.filled(value=value), Style(locale=locale))


@lru_cache(_MOST_REMEMBERED)
def _scored(message: Message, points: Fraction | None, most: Fraction, locale: Locale) -> Node:
    holes = {"points": _points(points, locale), "most": _points(most, locale)}
    return styled(message.filled(**holes), Style(locale=locale))
