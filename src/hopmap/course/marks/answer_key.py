"""The marks for one variant of one problem: from each cell to its verdict and its points."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from hopmap.asks.compounds import TableOf
from hopmap.asks.kinds import Count
from hopmap.asks.question import Evaluation, Problem, ProblemSet, Question, written
from hopmap.course.marks.cells import excuse, graded_truth, typed_answer
from hopmap.course.marks.grades import Mark, points_text
from hopmap.course.marks.spreadsheets import Cell
from hopmap.course.marks.submissions import Submission
from hopmap.course.papers.givens import common_rules, own_rules
from hopmap.course.papers.wording import (
    on_paper,
    question_paragraphs,
    refers_back,
)
from hopmap.errors import InputError, located
from hopmap.exact.real import Real, rounded
from hopmap.exact.states import State
from hopmap.marking.attempts import Answer, remembered
from hopmap.marking.carrying import Penalties, Response, Student
from hopmap.marking.verdicts import Judge, Judgement, Note, Verdict
from hopmap.read.answers import is_blank
from hopmap.read.plain import shortened
from hopmap.read.words import using
from hopmap.text.document import Table, styled_blocks
from hopmap.text.message import say, say_as, together
from hopmap.text.tree import Node
from hopmap.text.values import as_text, styled

_HUNDREDTH = Fraction(1, 100)
_LONGEST_VALUE, _MOST_ROWS, _DIGITS = 2000, 16, 4
_POINTS = re.compile(
    r"(?P<number>[0-9]{0,9}[.,]?[0-9]{1,9})\s*"
    r"(?:(?P<pt>pts?\.?)|(?P<word>points?|punkte?|bod(?:[auyů]|ov)?|бал(?:[аиу]|ів)?|[bб]\.?))?",
    re.IGNORECASE,
)

_Outcome = dict[str, Any]
"""The fields of a `Mark` that follow from an answer."""


class Shares(NamedTuple):
    """What an answer earns if it follows from an earlier error, or makes a mistake again."""

    carried: Fraction = Fraction(1)
    repeated: Fraction = Fraction(1, 2)


def unmarked(
    paper: Submission, source: Problem | ProblemSet, variant: str, fault: str
) -> list[Mark]:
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


class AnswerKey:
    """Marks the answers to one variant of one problem."""

    def __init__(self, problem: Problem, variant: str, shares: Shares) -> None:
        self._problem, self._variant = problem, variant
        self._items: list[_Item] = []
        for question in problem.questions:
            earlier = [item.truth for item in self._items]
            with located(problem.place_of(question)):
                self._items.append(_Item(problem, question, earlier, shares))

    def statement(self) -> Node:
        network, truths = self._problem.network, [item.truth for item in self._items]
        style = network.style(locale=self._problem.locale)
        rules = styled(common_rules(network, truths), style)
        if not (self._problem.id and as_text(rules)):
            return rules
        return styled(together(say("Problem {id}.", id=self._problem.id), rules), style)

    def disagreements(self) -> Iterator[str]:
        """Yield a notice for each answer in the problem file that is not the true value."""
        for item in self._items:
            question, truth = item.question, item.truth
            if question.is_essay or question.answer is None:
                continue
            with using(self._problem.locale.notation):
                is_right = Answer(replace(truth, question=question), question.answer).is_right
            if not is_right:
                true = truth.kind.show(truth.value, truth.style(_DIGITS))
                yield (
                    f"{self._problem.place_of(question)}: the file's answer, "
                    f"{shortened(written(question.answer))}, is not right. The class is marked "
                    f"against {shortened(true)}."
                )

    def mark(
        self,
        papers: Sequence[Submission],
        penalties: Mapping[str, Penalties],
        carries: bool = True,
        advance: Callable[[float], None] = lambda _: None,
    ) -> dict[str, list[Mark]]:
        """Return each student's marks. Their `penalties` gain those of this problem.

        The whole pile is marked on one question before the next, which is quicker.
        """
        marks = {
            x.student: unmarked(x, self._problem, self._variant, x.fault) if x.fault else []
            for x in papers
        }
        sound = [paper for paper in papers if not paper.fault]
        with using(self._problem.locale.notation):
            readings = {item: item.read_all(sound) for item in self._items}
            students = {}
            for name in marks:
                own = (by_student.get(name) for by_student in readings.values())
                students[name] = Student(
                    [x for x in own if isinstance(x, Response)], penalties[name]
                )
            for item, by_student in readings.items():
                for paper in (paper for paper in sound if paper.student in by_student):
                    outcome = by_student[paper.student]
                    if isinstance(outcome, Response):
                        judgement = students[paper.student].judge(outcome, carries)
                        outcome = item.outcome(judgement, outcome.answer)
                    marks[paper.student].append(item.mark(paper, self._variant, outcome))
                advance(len(papers) / len(readings))
        return marks


class _Item:
    """One question of one variant."""

    def __init__(
        self, problem: Problem, question: Question, earlier: Sequence[Evaluation], shares: Shares
    ) -> None:
        truth = graded_truth(problem, question)
        # Questions under the same conventions get one network, and so share its mistaken forms.
        # It is a copy, so that those go with the pile.
        alike = (x.network for x in earlier if x.network.conventions == truth.network.conventions)
        self.truth = truth = replace(truth, network=next(alike, None) or copy(truth.network))
        self.question, self._shares = question, shares
        self._style, self._judge = truth.style(locale=problem.locale), Judge(truth)
        self._refers_back = refers_back(truth, earlier)
        wording = together(*question_paragraphs(on_paper(truth), earlier))
        self._fields: dict[str, Any] = {
            "id": question.id,
            "problem": problem.id,
            "question": styled(wording, self._style),
            "conventions": styled(own_rules(truth, problem.network) or "", self._style),
            "value": self._shown_value(),
            "most": question.points,
            "is_essay": question.is_essay,
        }

    def _shown_value(self) -> Node | Table:
        if self.question.is_essay:
            return str(self.question.answer or "")
        kind, value = self.truth.kind, self.truth.value
        style = replace(self._style, digits=max(self.truth.question.decimals or 0, _DIGITS))
        if isinstance(value, bool):
            return styled(say_as("answer", "yes") if value else say_as("answer", "no"), style)
        has_rows_by_temperature = isinstance(self.truth.arguments.get("temperature"), tuple)
        if isinstance(kind, TableOf) and len(value) <= _MOST_ROWS and not has_rows_by_temperature:
            rows = [[kind.key.formula(key), kind.item.formula(x)] for key, x in value.items()]
            (table,) = styled_blocks([Table([kind.heading, kind.item_heading], rows)], style)
            assert isinstance(table, Table)
            return table
        tree = styled(kind.formula(value), style)
        text = as_text(tree)
        return tree if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."

    def read_all(self, papers: Sequence[Submission]) -> dict[str, Response | _Outcome]:
        id = self.question.id
        return {x.student: self._read(x.cells[id], x.is_export) for x in papers if id in x.cells}

    def mark(self, paper: Submission, variant: str, outcome: _Outcome) -> Mark:
        cell = paper.cells[self.question.id]
        answer = f"={cell.formula}" if cell.formula else cell.text
        return Mark(
            student=paper.student, variant=variant, answer=answer, **self._fields, **outcome
        )

    @remembered
    def _read(self, cell: Cell, is_export: bool) -> Response | _Outcome:
        """Return the answer in a cell or, if there is none to judge, the outcome."""
        if by_hand := _by_hand(cell, self.truth, is_export):
            return by_hand
        # A dash may be the empty set, or the state of one unit.
        value = self.truth.value
        is_dash_an_answer = len(value) == 1 if isinstance(value, State) else value == []
        if is_blank(cell.text) and not (cell.text == "-" and is_dash_an_answer):
            return self.outcome(Judgement(Verdict.BLANK))
        try:
            answer = typed_answer(cell, self.truth)
        except InputError as error:
            return self.outcome(Judgement(Verdict.UNREADABLE, (Note(str(error)),)))
        first = self._judge.compare(answer)
        if cell.type == "number" and first.verdict is Verdict.WRONG:
            unpadded = self._judge.compare(Answer(self.truth, cell.text))
            first = unpadded if "few-decimals" in unpadded.causes else first
        return Response(self._judge, answer, first, self._refers_back)

    @remembered
    def outcome(self, judgement: Judgement, answer: Answer | None = None) -> _Outcome:
        verdict, share, notes = judgement.verdict, judgement.share, judgement.notes
        if verdict in (Verdict.UNREADABLE, Verdict.DEPENDS):
            review = f"{verdict}: {notes[0]}"
            return {
                "verdict": verdict,
                "causes": judgement.causes,
                "notes": notes,
                "review": review,
            }
        if judgement.carried or judgement.repeated:
            share += judgement.carried * self._shares.carried
            share += judgement.repeated * self._shares.repeated
        told = [note.for_student for note in judgement.remarks if note.for_student]
        if "whole-number" in judgement.causes:  # Its first note is advice to the lecturer.
            told = [say("The estimate need not be a whole number.")]
        is_wrong = verdict is Verdict.WRONG
        return {
            "verdict": verdict,
            "causes": judgement.causes,
            "notes": notes,
            "feedback_notes": tuple(styled(text, self._style) for text in told),
            "automatic": _points(share, self.question.points),
            "review": self._second_look(answer, judgement) if is_wrong and answer else "",
        }

    def _second_look(self, answer: Answer, judgement: Judgement) -> str:
        """Return why a person should see a wrong answer, if one should."""
        if reason := excuse(answer) or judgement.doubt:
            return f"wrong as written, but {reason}"
        if "whole-number" in judgement.causes:
            return "wrong as written, but with tolerance = 1 a whole number beside the value passes"
        if isinstance(answer.value, Real) and not judgement.causes:
            return "wrong as written, but the formula may have lost a bracket or a ^"
        if "idle-updates" in judgement.causes:
            return "wrong as written, but every change of state is right"
        if self._judge.search.is_cut_short:
            return "wrong, and too large to try every known mistake"
        return ""


def _by_hand(cell: Cell, truth: Evaluation, is_export: bool) -> _Outcome | None:
    """Return the outcome of an essay, or of points in place of an answer, such as ``1,5 pt``."""
    question = truth.question
    # Students type into a course system themselves, and must not name their own points.
    found = None if is_export else _POINTS.fullmatch(cell.text)
    if found and _means_points(found, truth):
        points = Fraction(found["number"].replace(",", "."))
        if points <= question.points:
            return {"verdict": Verdict.MARKED, "automatic": points}
        review = f"the question is worth only {points_text(question.points)}"
        return {"verdict": Verdict.MARKED, "review": review}
    if not question.is_essay:
        return None
    # In the lecturer's own sheet, an empty cell is an essay that has yet to be read.
    if is_blank(cell.text) and not cell.doubt and (is_export or cell.text == "-"):
        return {"verdict": Verdict.BLANK, "automatic": Fraction(0)}
    return {"verdict": Verdict.ESSAY, "review": "an essay, for you to mark"}


def _means_points(found: re.Match[str], truth: Evaluation) -> bool:
    if found["pt"] or truth.question.is_essay:  # No number is an essay, so it needs no unit.
        return True
    # "3 points" could be a count of fixed points, and "2b" a formula.
    is_count = isinstance(truth.kind, Count)
    is_symbol = found["word"] in getattr(truth.network, "symbols", ())
    return bool(found["word"]) and not (is_count or is_symbol)


def _points(share: Fraction, most: Fraction) -> Fraction:
    """Round partial marks to hundredths, so that totals add up, but never up to full marks."""
    if share in (0, 1):
        return share * most
    return max(min(rounded(share * most, 2), most - _HUNDREDTH), Fraction(0))
