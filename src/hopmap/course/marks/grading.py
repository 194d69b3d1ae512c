"""Marking a class."""

import gc
import re
import signal
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from hopmap.asks.question import Problem
from hopmap.course.marks.answer_key import AnswerKey, Shares, unmarked
from hopmap.course.marks.class_sheets import Paper, read_class
from hopmap.course.marks.column_order import require_right_order
from hopmap.course.marks.grades import Grades
from hopmap.course.marks.marks import Mark
from hopmap.course.marks.other_variants import OtherVariants, is_missed
from hopmap.course.problems import load
from hopmap.errors import InputError, located
from hopmap.marking.verdicts import Verdict
from hopmap.progress import progress
from hopmap.read.numbers import shortened
from hopmap.text.style import counted, listed
from hopmap.text.tree import Node

_VARIANT = re.compile(r"(?:v[a-z]*[-_ .]*)?0*(\d{1,9})(?:[.,]0*|\.toml)?", re.IGNORECASE)
_FEWEST_STUDENTS_TO_DOUBT_A_COLUMN = 5
_FEWEST_PILES_TO_SHARE, _FEWEST_ANSWERS_TO_SHARE, _MOST_PROCESSES = 8, 2000, 4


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
    shares: Shares = Shares(),  # noqa: B008
    encoding: str | None = None,
) -> Grades:
    """Mark each row of `answers`. Feedback is written in each problem's own locale."""
    every = [question for problem in problems.values() for question in problem.questions]
    if not (questions := list({question.id: question for question in every}.values())):
        raise InputError("the problem has no questions. Add a [[question]] for each column.")
    sheet = read_class(answers, questions, columns, encoding)
    with located(answers):
        by_variant = _by_variant(sheet.papers, list(problems))
        require_right_order(sheet, by_variant, problems)
    marks: dict[str, list[Mark]] = {}
    notices, statements = list(sheet.notices), {}
    for name in [name for name in by_variant if name not in problems]:
        papers = by_variant.pop(name)
        fault = f"unknown variant '{shortened(name)}'" if name else "no variant is given"
        marks |= {paper.student: unmarked(paper, questions, name, fault) for paper in papers}
        students = listed(f"{paper.student} ({paper.place})" for paper in papers)
        notices.append(f"Not marked, {fault}: {students}.")
    piles = [_Pile(problems[name], name, papers, shares) for name, papers in by_variant.items()]
    with progress("Marking", sum(len(pile.papers) for pile in piles)) as advance:
        for pile, (own, statement, doubts) in zip(
            piles, _marked_piles(piles, advance), strict=True
        ):
            marks |= own
            statements[pile.variant] = statement
            notices += doubts
    others, key = OtherVariants(problems), cache(lambda x: AnswerKey(problems[x], x, shares))
    for variant, paper in ((pile.variant, paper) for pile in piles for paper in pile.papers):
        if doubt := others.doubt(paper, marks[paper.student]):
            notices.append(f"{paper.student} ({paper.place}): {doubt}. Check the variant.")
            strict = key(variant).mark(paper, carries=False)
            marks[paper.student] = [replace(m, review=doubt) if is_missed(m) else m for m in strict]
    every_mark = [mark for paper in sheet.papers for mark in marks[paper.student]]
    grades = Grades(marks=every_mark, statements=statements)
    return replace(grades, notices=[*notices, *_doubts(grades, sheet.papers)])


class _Pile(NamedTuple):
    """The papers of one variant."""

    problem: Problem
    variant: str
    papers: list[Paper]
    shares: Shares


_Marked = tuple[dict[str, list[Mark]], Node, list[str]]
"""The marks by student, the statement of conventions, and notices."""


def _marked_piles(piles: Sequence[_Pile], advance: Callable[[float], None]) -> Iterator[_Marked]:
    """Variants share no work, so a large exam goes to several processes."""
    answers = sum(len(paper.cells) for pile in piles for paper in pile.papers)
    if len(piles) < _FEWEST_PILES_TO_SHARE or answers < _FEWEST_ANSWERS_TO_SHARE:
        yield from (_marked(pile, advance) for pile in piles)
        return
    # Unlike the standard pool, loky's needs no __main__ guard in the user's script.
    from loky import ProcessPoolExecutor, cpu_count

    leave_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(min(cpu_count(), _MOST_PROCESSES), initializer=leave_ctrl_c)
    try:
        jobs = [pool.submit(_marked, pile) for pile in piles]
        for pile, job in zip(piles, jobs, strict=True):
            yield job.result()
            advance(len(pile.papers))
    finally:
        pool.shutdown(kill_workers=True)


def _marked(pile: _Pile, advance: Callable[[float], None] = lambda _: None) -> _Marked:
    with _fewer_collections():
        key, marks = AnswerKey(pile.problem, pile.variant, pile.shares), {}
        for paper in pile.papers:
            marks[paper.student] = key.mark(paper)
            advance(1)
    return marks, key.statement, list(key.disagreements())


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


def _doubts(grades: Grades, papers: Sequence[Paper]) -> Iterator[str]:
    yield from (f"Not marked, {p.student} ({p.place}): {p.fault}." for p in papers if p.fault)
    for id, marks in grades.questions.items():
        is_large = len(marks) >= _FEWEST_STUDENTS_TO_DOUBT_A_COLUMN
        if is_large and not any(mark.verdict.is_right for mark in marks):
            yield f"Nobody has question {id} right. Check its column, and the conventions."
    if count := sum(mark.verdict is Verdict.DEPENDS for mark in grades.marks):
        yield (
            f"Under something that the problem leaves open, {counted(count, 'more answer')} "
            "would be right. State it in the problem file to settle them all."
        )
