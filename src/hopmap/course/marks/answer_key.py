"""Marking the papers of one variant."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property

from hopmap.asks.question import Evaluation, Problem, Question, evaluate, written
from hopmap.course.marks.cells import excuse, has_exponential, typed_answer
from hopmap.course.marks.class_sheets import Paper
from hopmap.course.marks.marks import Mark
from hopmap.course.papers.givens import common_statement, own_statement
from hopmap.course.papers.wording import DEFAULT_DECIMALS, on_paper, question_text, refers_back
from hopmap.errors import InputError, located
from hopmap.exact.real import rounded
from hopmap.marking.carrying import Student
from hopmap.marking.search import Answer
from hopmap.marking.verdicts import Judge, Judgement, Verdict
from hopmap.read.numbers import shortened
from hopmap.read.spreadsheets import Cell

_HUNDREDTH = Fraction(1, 100)
_LONGEST_VALUE = 2000


def unmarked(paper: Paper, questions: Sequence[Question], variant: str, fault: str) -> list[Mark]:
    return [
        Mark(
            student=paper.student,
            id=question.id,
            variant=variant,
            most=question.points,
            answer=paper.cells[question.id].text,
            verdict=Verdict.UNREADABLE,
            review=fault,
        )
        for question in questions
        if question.id in paper.cells
    ]


def graded_truth(problem: Problem, question: Question) -> Evaluation:
    if question.decimals is None:
        question = replace(question, decimals=DEFAULT_DECIMALS)
    return evaluate(problem.network, question)


class _Item:
    """One question of one variant, with all that is the same for every student."""

    def __init__(
        self, problem: Problem, question: Question, earlier: Sequence[Evaluation], comma: bool
    ) -> None:
        self.question = question
        self.place = ": ".join([*map(str, problem.inputs[:1]), f"question {question.id}"])
        with located(self.place):
            self.truth, self._comma = graded_truth(problem, question), comma
            style = self.truth.style(comma=comma)
            self.wording = " ".join(question_text(on_paper(self.truth), style, earlier))
        self.judge = Judge(self.truth)
        self.refers_back = refers_back(self.truth, earlier)
        self.conventions = own_statement(self.truth, problem.network, style)
        self.read = cache(self._read)  # Many students write the same.

    def _read(self, cell: Cell) -> tuple[Answer | None, Judgement]:
        """Return the answer in a cell, if it has one, and the verdict on that answer alone."""
        if not cell.text:
            return None, Judgement(Verdict.BLANK)
        try:
            answer = typed_answer(cell, self.truth)
        except InputError as error:
            return None, Judgement(Verdict.UNREADABLE, (str(error),))
        first = self.judge.compare(answer)
        if cell.type == "number" and first.verdict is Verdict.WRONG:
            unpadded = self.judge.compare(Answer(self.truth, cell.text))
            first = unpadded if "few-decimals" in unpadded.causes else first
        return answer, first

    @cached_property
    def value(self) -> str:
        style = self.truth.style(max(self.truth.question.decimals or 0, 4), self._comma)
        if isinstance(self.truth.value, bool):
            return "yes" if self.truth.value else "no"
        text = self.truth.kind.show(self.truth.value, style)
        return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


class AnswerKey:
    """Marks the papers of one variant."""

    def __init__(self, problem: Problem, variant: str, carried: Fraction, comma: bool) -> None:
        self._problem, self._variant, self._carried = problem, variant, carried
        self._style = problem.network.style(comma=comma)
        self._items: list[_Item] = []
        for question in problem.questions:
            earlier = [item.truth for item in self._items]
            self._items.append(_Item(problem, question, earlier, comma))

    @property
    def statement(self) -> str:
        network = self._problem.network
        return common_statement(network, [item.truth for item in self._items], self._style)

    def disagreements(self) -> Iterator[str]:
        """Yield a notice for each answer in the problem file that is not the true value."""
        for item in self._items:
            printed = item.question.answer
            as_checked = Answer(replace(item.truth, question=item.question), printed)
            if printed is not None and not as_checked.fits(item.judge.search.start):
                yield (
                    f"{item.place}: the file's answer, {shortened(written(printed))}, "
                    f"is not right. The class is marked against {shortened(item.value)}."
                )

    def mark(self, paper: Paper) -> list[Mark]:
        if paper.fault:
            return unmarked(paper, self._problem.questions, self._variant, paper.fault)
        items = [item for item in self._items if item.question.id in paper.cells]
        read = [(item, *item.read(paper.cells[item.question.id])) for item in items]
        student = Student([item.judge for item, _, first in read if first.verdict.is_right])
        marks = []
        for item, answer, first in read:
            final = student.judge(item.judge, answer, first, item.refers_back) if answer else first
            marks.append(self._mark(paper, item, final, answer))
        return marks

    def _mark(self, paper: Paper, item: _Item, judgement: Judgement, answer: Answer | None) -> Mark:
        verdict, most = judgement.verdict, item.question.points
        share = self._carried if verdict is Verdict.CARRIED else judgement.share
        is_open = verdict in (Verdict.UNREADABLE, Verdict.DEPENDS)
        review = f"{verdict}: {judgement.notes[0]}" if is_open else ""
        if verdict is Verdict.WRONG and answer:
            review = _second_look(item.judge, answer, judgement)
        cell, notes = paper.cells[item.question.id], judgement.notes
        if "whole-number" in judgement.causes:  # Its first note is advice to the lecturer.
            notes = ("the estimate need not be a whole number",)
        return Mark(
            student=paper.student,
            id=item.question.id,
            variant=self._variant,
            question=item.wording,
            conventions=item.conventions,
            answer=f"={cell.formula}" if cell.formula else cell.text,
            value=item.value,
            verdict=verdict,
            causes=judgement.causes,
            notes=notes,
            most=most,
            automatic=None if is_open else _points(share, most),
            review=review,
        )


def _second_look(judge: Judge, answer: Answer, judgement: Judgement) -> str:
    """Return why a person should see a wrong answer, if one should."""
    if reason := excuse(answer):
        return f"wrong as written, but {reason}"
    if "whole-number" in judgement.causes:
        return f"wrong as written, as {judgement.notes[0]}"
    if has_exponential(answer) and not judgement.causes:
        return "wrong as written, but the formula may have lost a bracket or a ^"
    if "idle-updates" in judgement.causes:
        return "wrong as written, but every change of state is right"
    return "wrong, and too large to try every carried mistake" * judge.search.is_cut_short


def _points(share: Fraction, most: Fraction) -> Fraction:
    """Round partial marks to hundredths, so that totals add up, but never up to full marks."""
    if share in (0, 1):
        return share * most
    return max(min(rounded(share * most, 2), most - _HUNDREDTH), Fraction(0))
