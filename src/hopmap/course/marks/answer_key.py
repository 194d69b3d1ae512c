"""Marking the papers of one variant."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, NamedTuple

from hopmap.asks.compounds import TableOf
from hopmap.asks.question import Evaluation, Problem, ProblemSet, Question, evaluate, written
from hopmap.course.marks.cells import excuse, has_exponential, typed_answer
from hopmap.course.marks.class_sheets import Paper
from hopmap.course.marks.marks import Mark, points_text
from hopmap.course.marks.template import entered_points
from hopmap.course.papers.givens import common_rules, own_rules
from hopmap.course.papers.wording import (
    DEFAULT_DECIMALS,
    on_paper,
    question_paragraphs,
    refers_back,
)
from hopmap.errors import InputError, located
from hopmap.exact.real import rounded
from hopmap.exact.states import State
from hopmap.marking.attempts import Answer
from hopmap.marking.carrying import Penalties, Response, judged
from hopmap.marking.verdicts import Judge, Judgement, Note, Verdict
from hopmap.read.answers import is_blank
from hopmap.read.locales import using
from hopmap.read.numbers import shortened
from hopmap.read.spreadsheets import Cell
from hopmap.text.document import Table, styled_blocks
from hopmap.text.message import say, say_as, together
from hopmap.text.tree import Node
from hopmap.text.values import as_text, styled

_HUNDREDTH = Fraction(1, 100)
_LONGEST_VALUE, _MOST_ROWS, _DIGITS = 2000, 16, 4


class Shares(NamedTuple):
    """What an answer earns if it follows from an earlier error, or makes a mistake again."""

    carried: Fraction = Fraction(1)
    repeated: Fraction = Fraction(1, 2)


def unmarked(paper: Paper, source: Problem | ProblemSet, variant: str, fault: str) -> list[Mark]:
    return [
        Mark(
            student=paper.student,
            id=question.id,
            problem=problem.id,
            variant=variant,
            most=question.points,
            answer=paper.cells[question.id].text,
            verdict=Verdict.UNREADABLE,
            review=fault,
        )
        for problem in source.problems
        for question in problem.questions
        if question.id in paper.cells
    ]


def graded_truth(problem: Problem, question: Question) -> Evaluation:
    if question.decimals is None:
        question = replace(question, decimals=DEFAULT_DECIMALS)
    return evaluate(problem.network, question)


def truth_in(source: Problem | ProblemSet, id: str) -> Evaluation | None:
    """Return the value of a question, unless there is no such question or it is an essay."""
    for problem in source.problems:
        for question in problem.questions:
            if question.id == id and not question.is_essay:
                return graded_truth(problem, question)
    return None


def _sharing_network(truth: Evaluation, earlier: Sequence[Evaluation]) -> Evaluation:
    """Questions under the same conventions get one network, and so share its mistaken forms."""
    alike = (x.network for x in earlier if x.network.conventions == truth.network.conventions)
    return replace(truth, network=next(alike, truth.network))


class _Item:
    """One question of one variant, with all that is the same for every student."""

    def __init__(
        self, problem: Problem, question: Question, earlier: Sequence[Evaluation], shares: Shares
    ) -> None:
        self.question = question
        self.place = ": ".join([*map(str, problem.inputs[:1]), f"question {question.id}"])
        with located(self.place):
            self.truth = _sharing_network(graded_truth(problem, question), earlier)
            self.style = self.truth.style(locale=problem.locale)
            paragraphs = question_paragraphs(on_paper(self.truth), earlier)
            self.wording = styled(together(*paragraphs), self.style)
        self.judge = Judge(self.truth)
        self.refers_back = refers_back(self.truth, earlier)
        self.conventions = styled(own_rules(self.truth, problem.network) or "", self.style)
        self.read = cache(self._read)  # Many students write the same.
        self._shares = shares
        self.outcome = cache(self._outcome)

    def _read(self, cell: Cell) -> tuple[Answer | None, Judgement]:
        """Return the answer in a cell, if it has one, and the verdict on that answer alone."""
        if is_blank(cell.text) and not (cell.text == "-" and self._is_a_dash_an_answer()):
            return None, Judgement(Verdict.BLANK)
        try:
            answer = typed_answer(cell, self.truth)
        except InputError as error:
            return None, Judgement(Verdict.UNREADABLE, (Note(str(error)),))
        first = self.judge.compare(answer)
        if cell.type == "number" and first.verdict is Verdict.WRONG:
            unpadded = self.judge.compare(Answer(self.truth, cell.text))
            first = unpadded if "few-decimals" in unpadded.causes else first
        return answer, first

    def _outcome(self, judgement: Judgement, answer: Answer | None) -> dict[str, Any]:
        """Return the fields of a `Mark` that follow from a judgement."""
        verdict, share, notes = judgement.verdict, judgement.share, judgement.notes
        if judgement.carried or judgement.repeated:
            share += judgement.carried * self._shares.carried
            share += judgement.repeated * self._shares.repeated
        told = [note.for_student for note in judgement.remarks if note.for_student]
        if "whole-number" in judgement.causes:  # Its first note is advice to the lecturer.
            told = [say("The estimate need not be a whole number.")]
        is_open = verdict in (Verdict.UNREADABLE, Verdict.DEPENDS)
        review = f"{verdict}: {notes[0]}" if is_open else ""
        if verdict is Verdict.WRONG and answer:
            review = _second_look(self.judge, answer, judgement)
        return {
            "verdict": verdict,
            "causes": judgement.causes,
            "notes": notes,
            "feedback_notes": tuple(styled(text, self.style) for text in told),
            "automatic": None if is_open else _points(share, self.question.points),
            "review": review,
        }

    def _is_a_dash_an_answer(self) -> bool:
        """It may be the empty set, or the state of one unit."""
        value = self.truth.value
        return len(value) == 1 if isinstance(value, State) else value == []

    @cached_property
    def value(self) -> Node | Table:
        if self.question.is_essay:
            return str(self.question.answer or "")
        kind, value = self.truth.kind, self.truth.value
        style = replace(self.style, digits=max(self.truth.question.decimals or 0, _DIGITS))
        if isinstance(value, bool):
            return styled(say_as("answer", "yes") if value else say_as("answer", "no"), style)
        if isinstance(kind, TableOf) and len(value) <= _MOST_ROWS:
            rows = [[kind.key.formula(key), kind.item.formula(x)] for key, x in value.items()]
            (table,) = styled_blocks([Table([kind.heading, kind.item_heading], rows)], style)
            assert isinstance(table, Table)
            return table
        text = as_text(tree := styled(kind.formula(value), style))
        return tree if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


class AnswerKey:
    """Marks the answers to one variant of one problem."""

    def __init__(self, problem: Problem, variant: str, shares: Shares) -> None:
        self._problem, self._variant = problem, variant
        self._items: list[_Item] = []
        for question in problem.questions:
            earlier = [item.truth for item in self._items]
            self._items.append(_Item(problem, question, earlier, shares))

    @property
    def statement(self) -> Node:
        network, truths = self._problem.network, [item.truth for item in self._items]
        style = network.style(locale=self._problem.locale)
        rules = styled(common_rules(network, truths), style)
        if not (self._problem.id and as_text(rules)):
            return rules
        return styled(together(say("Problem {id}.", id=self._problem.id), rules), style)

    def disagreements(self) -> Iterator[str]:
        """Yield a notice for each answer in the problem file that is not the true value."""
        for item in (each for each in self._items if not each.question.is_essay):
            printed = item.question.answer
            as_checked = Answer(replace(item.truth, question=item.question), printed)
            with using(self._problem.locale.notation):
                is_wrong = printed is not None and not as_checked.fits(item.judge.search.start)
            if is_wrong:
                true = item.truth.kind.show(item.truth.value, item.truth.style(_DIGITS))
                yield (
                    f"{item.place}: the file's answer, {shortened(written(printed))}, "
                    f"is not right. The class is marked against {shortened(true)}."
                )

    def mark(self, paper: Paper, penalties: Penalties, carries: bool = True) -> list[Mark]:
        """Return a mark for each cell. The student's `penalties` gain those of this problem."""
        if paper.fault:
            return unmarked(paper, self._problem, self._variant, paper.fault)
        items = [item for item in self._items if item.question.id in paper.cells]
        marks = {item: mark for item in items if (mark := self._by_hand(paper, item))}
        with using(self._problem.locale.notation):
            read = [(i, *i.read(paper.cells[i.question.id])) for i in items if i not in marks]
            responses = [Response(i.judge, x, first, i.refers_back) for i, x, first in read if x]
            final = iter(judged(responses, carries, penalties))
            for item, answer, first in read:
                outcome = item.outcome(next(final) if answer else first, answer)
                marks[item] = self._mark(paper, item, **outcome)
        return [marks[item] for item in items]

    def _by_hand(self, paper: Paper, item: _Item) -> Mark | None:
        """Return the mark for an essay, or for points in place of an answer."""
        question, cell = item.question, paper.cells[item.question.id]
        # Students type into a course system themselves, and must not name their own points.
        points = None if paper.is_export else entered_points(cell.text, question.is_essay)
        if points is not None and points <= question.points:
            return self._mark(paper, item, verdict=Verdict.MARKED, automatic=points)
        if points is not None:
            review = f"the question is worth only {points_text(question.points)}"
            return self._mark(paper, item, verdict=Verdict.MARKED, review=review)
        if not question.is_essay:
            return None
        # In the lecturer's own sheet, an empty cell is an essay that has yet to be read.
        if is_blank(cell.text) and not cell.doubt and (paper.is_export or cell.text == "-"):
            return self._mark(paper, item, verdict=Verdict.BLANK, automatic=Fraction(0))
        return self._mark(paper, item, verdict=Verdict.ESSAY, review="an essay, for you to mark")

    def _mark(self, paper: Paper, item: _Item, **outcome: Any) -> Mark:
        question, cell = item.question, paper.cells[item.question.id]
        return Mark(
            student=paper.student,
            id=question.id,
            problem=self._problem.id,
            variant=self._variant,
            question=item.wording,
            conventions=item.conventions,
            answer=f"={cell.formula}" if cell.formula else cell.text,
            value=item.value,
            most=question.points,
            is_essay=question.is_essay,
            **outcome,
        )


def _second_look(judge: Judge, answer: Answer, judgement: Judgement) -> str:
    """Return why a person should see a wrong answer, if one should."""
    if reason := excuse(answer) or judgement.doubt:
        return f"wrong as written, but {reason}"
    if "whole-number" in judgement.causes:
        return "wrong as written, but with tolerance = 1 a whole number beside the value passes"
    if has_exponential(answer) and not judgement.causes:
        return "wrong as written, but the formula may have lost a bracket or a ^"
    if "idle-updates" in judgement.causes:
        return "wrong as written, but every change of state is right"
    return "wrong, and too large to try every known mistake" if judge.search.is_cut_short else ""


def _points(share: Fraction, most: Fraction) -> Fraction:
    """Round partial marks to hundredths, so that totals add up, but never up to full marks."""
    if share in (0, 1):
        return share * most
    return max(min(rounded(share * most, 2), most - _HUNDREDTH), Fraction(0))
