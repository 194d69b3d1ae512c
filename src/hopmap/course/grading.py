"""Marking a class."""

import gc
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from pathlib import Path

from hopmap.course.carrying import Student
from hopmap.course.cells import excuse, has_exponential, typed_answer
from hopmap.course.marks import Grades, Mark
from hopmap.course.statements import common_statement, own_statement
from hopmap.course.wording import DEFAULT_DECIMALS, question_text
from hopmap.errors import InputError, located
from hopmap.files.class_sheets import Paper, read_class
from hopmap.files.problems import load
from hopmap.files.spreadsheets import Cell
from hopmap.notation.numbers import shortened
from hopmap.notation.real import rounded
from hopmap.notation.style import counted, listed
from hopmap.progress import progress
from hopmap.questions.mistakes.search import Answer
from hopmap.questions.question import Problem, Question, evaluate, written
from hopmap.questions.verdicts import Judge, Judgement, Verdict

_VARIANT = re.compile(r"(?:v[a-z]*[-_ .]*)?0*(\d{1,9})(?:[.,]0*|\.toml)?", re.IGNORECASE)
_HUNDREDTH = Fraction(1, 100)
_LONGEST_VALUE = 2000
_FEWEST_STUDENTS_TO_DOUBT_A_COLUMN = 5


def variant_name(text: str) -> str:
    """Return ``1`` for 01 or variant-01, and any other name as it is."""
    return match[1] if (match := _VARIANT.fullmatch(text)) else text


def load_variants(source: Path | Problem, encoding: str | None = None) -> dict[str, Problem]:
    """Return an exam's problems by variant. A problem that is no variant has the name ``""``."""
    if isinstance(source, Problem):
        return {"": source}
    paths = sorted(source.glob("variant-*.toml")) if source.is_dir() else [source]
    if not paths:
        raise InputError(f"{source}: it has no variant-01.toml. Give an exam's folder, or a file.")
    problems: dict[str, Problem] = {}
    for path in paths:
        name = variant_name(path.stem.removeprefix("variant-")) * path.stem.startswith("variant-")
        if name in problems:
            raise InputError(f"{source}: two files are variant {name}. Remove one.")
        problems[name] = load(path, encoding=encoding)
    return problems


def grade_class(
    problems: Mapping[str, Problem],
    answers: Path,
    columns: Mapping[str, str],
    carried: Fraction = Fraction(1),
    encoding: str | None = None,
) -> Grades:
    """Mark each row of `answers`. A carried answer gets the share `carried` of its points."""
    every = [question for problem in problems.values() for question in problem.questions]
    if not (questions := list({question.id: question for question in every}.values())):
        raise InputError("the problem has no questions. Add a [[question]] for each column.")
    sheet = read_class(answers, questions, columns, encoding)
    with located(answers):
        by_variant = _by_variant(sheet.papers, list(problems))
    marks: dict[str, list[Mark]] = {}
    notices, statements = list(sheet.notices), {}
    with progress("Marking", len(sheet.papers)) as advance, _fewer_collections():
        for name, papers in by_variant.items():
            if name not in problems:
                fault = f"unknown variant '{shortened(name)}'" if name else "no variant is given"
                marks |= {p.student: _unmarked(p, questions, name, fault) for p in papers}
                students = listed(f"{paper.student} ({paper.place})" for paper in papers)
                notices.append(f"Not marked, {fault}: {students}.")
                continue
            key = _Key(problems[name], name, carried)
            for paper in papers:
                marks[paper.student] = key.mark(paper)
                advance(1)
            statements[name] = key.statement
            notices += key.disagreements()
    grades = Grades(
        marks=[mark for paper in sheet.papers for mark in marks[paper.student]],
        title=next(iter(problems.values())).title if len(problems) == 1 else "",
        statements=statements,
    )
    return replace(grades, notices=[*notices, *_doubts(grades, sheet.papers)])


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Changed problems are many small objects that all stay alive: collecting finds nothing."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _by_variant(papers: Sequence[Paper], variants: Sequence[str]) -> dict[str, list[Paper]]:
    only, groups = variants[0] if len(variants) == 1 else None, defaultdict(list)
    for paper in papers:
        if paper.variant is None and only is None:
            raise InputError(
                "it has no 'variant' column. Add one, or name it with --column variant=HEADING."
            )
        groups[variant_name(paper.variant or "") or only or ""].append(paper)
    if only == "" and len(groups.keys() - {""}) > 1:
        raise InputError(
            "it names several variants, but there is one problem. Give the exam's folder."
        )
    return {"": list(papers)} if only == "" else groups


def _unmarked(paper: Paper, questions: Sequence[Question], variant: str, fault: str) -> list[Mark]:
    return [
        Mark(
            student=paper.student,
            id=question.id,
            variant=variant,
            most=question.points,
            answer=paper.cells[question.id].text,
            verdict=Verdict.UNREADABLE,
            notes=(fault,),
            review=fault,
        )
        for question in questions
        if question.id in paper.cells
    ]


def _doubts(grades: Grades, papers: Sequence[Paper]) -> Iterator[str]:
    yield from (f"Not marked, {p.student} ({p.place}): {p.fault}." for p in papers if p.fault)
    for id, marks in grades.questions.items():
        is_large = len(marks) >= _FEWEST_STUDENTS_TO_DOUBT_A_COLUMN
        if is_large and not any(mark.verdict.is_right for mark in marks):
            yield f"Nobody has question {id} right. Check its column, and the conventions."
    if count := sum(mark.verdict is Verdict.DEPENDS for mark in grades.marks):
        yield (
            f"Under a convention that the problem does not state, {counted(count, 'more answer')} "
            "would be right. State it in the problem file to settle them all."
        )


class _Item:
    """One question of one variant, with all that is the same for every student."""

    def __init__(self, problem: Problem, question: Question) -> None:
        self.question = question
        self.place = ": ".join([*map(str, problem.inputs[:1]), f"question {question.id}"])
        if question.decimals is None:
            question = replace(question, decimals=DEFAULT_DECIMALS)
        with located(self.place):
            self.truth = evaluate(problem.network, question)
            own = question.text and " ".join(question_text(self.truth, self.truth.style()))
        self.judge = Judge(self.truth)
        self.wording = own or question.label
        self.conventions = own_statement(self.truth, problem.network, self.truth.style())
        self.read = cache(self._read)  # Many students write the same.

    def _read(self, cell: Cell) -> tuple[Answer | None, Judgement]:
        """Return the answer in a cell, if it has one, and the verdict on that answer alone."""
        if not cell.text:
            return None, Judgement(Verdict.BLANK)
        try:
            answer = typed_answer(cell, self.truth)
        except InputError as error:
            return None, Judgement(Verdict.UNREADABLE, (str(error),))
        return answer, self.judge.compare(answer)

    @cached_property
    def value(self) -> str:
        style = self.truth.style(max(self.truth.question.decimals or 0, 4))
        text = self.truth.kind.show(self.truth.value, style)
        return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


class _Key:
    """Marks the papers of one variant."""

    def __init__(self, problem: Problem, variant: str, carried: Fraction) -> None:
        self._problem, self._variant, self._carried = problem, variant, carried
        self._items = [_Item(problem, question) for question in problem.questions]

    @property
    def statement(self) -> str:
        network = self._problem.network
        return common_statement(network, [item.truth for item in self._items], network.style())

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
            return _unmarked(paper, self._problem.questions, self._variant, paper.fault)
        items = [item for item in self._items if item.question.id in paper.cells]
        read = [(item, *item.read(paper.cells[item.question.id])) for item in items]
        student = Student([item.judge for item, _, first in read if first.verdict.is_right])
        return [
            self._mark(
                paper, item, student.judge(item.judge, answer, first) if answer else first, answer
            )
            for item, answer, first in read
        ]

    def _mark(self, paper: Paper, item: _Item, judgement: Judgement, answer: Answer | None) -> Mark:
        verdict, most = judgement.verdict, item.question.points
        share = self._carried if verdict is Verdict.CARRIED else judgement.share
        is_open = verdict in (Verdict.UNREADABLE, Verdict.DEPENDS)
        review = f"{verdict}: {judgement.notes[0]}" if is_open else ""
        if verdict is Verdict.WRONG and answer:
            review = _second_look(item.judge, answer, judgement)
        cell = paper.cells[item.question.id]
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
            notes=judgement.notes,
            most=most,
            automatic=None if is_open else _points(share, most),
            review=review,
        )


def _second_look(judge: Judge, answer: Answer, judgement: Judgement) -> str:
    """Return why a person should see a wrong answer, if one should."""
    if reason := excuse(answer):
        return f"wrong as written, but {reason}"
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
