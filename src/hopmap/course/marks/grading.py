"""Marking a class."""

import gc
import re
import signal
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

from hopmap.asks.question import Problem, ProblemSet
from hopmap.course.marks.answer_key import AnswerKey, Shares, unmarked
from hopmap.course.marks.class_sheets import Paper, read_class
from hopmap.course.marks.column_order import require_right_order
from hopmap.course.marks.grades import Grades
from hopmap.course.marks.marks import Mark
from hopmap.course.marks.moodle import Bank
from hopmap.course.marks.other_variants import OtherVariants, is_missed
from hopmap.course.problems import load
from hopmap.errors import InputError, located
from hopmap.marking.carrying import Penalties
from hopmap.marking.verdicts import Verdict
from hopmap.progress import progress
from hopmap.read.numbers import shortened
from hopmap.read.spreadsheets import Cell
from hopmap.text.style import counted, listed
from hopmap.text.tree import Node

Variants = Mapping[str, Problem | ProblemSet]

_VARIANT = re.compile(r"(?:v[a-z]*[-_ .]*)?0*(\d{1,9})(?:[.,]0*|\.toml)?", re.IGNORECASE)
_FEWEST_STUDENTS_TO_DOUBT_A_COLUMN = 5
_FEWEST_PILES_TO_SHARE, _FEWEST_ANSWERS_TO_SHARE, _MOST_PROCESSES = 2, 2000, 4


def variant_name(text: str) -> str:
    """Return ``1`` for 01 or variant-01, and any other name as it is."""
    return match[1] if (match := _VARIANT.fullmatch(text)) else text


def load_variants(source: Path | Problem | ProblemSet, encoding: str | None = None) -> Variants:
    """Return an exam's problems by variant. A problem that is no variant has the name ``""``."""
    if not isinstance(source, Path):
        return {"": source}
    paths = sorted(source.glob("variant-*.toml")) if source.is_dir() else [source]
    if not paths:
        raise InputError(f"{source}: it has no variant-01.toml. Give an exam's folder, or a file.")
    problems = {}
    for path in paths:
        name = variant_name(path.stem[len("variant-") :]) if path.match("variant-*") else ""
        if name in problems:
            raise InputError(f"{source}: two files are variant {name}. Remove one.")
        problems[name] = load(path, encoding=encoding)
    return problems


def grade_class(
    problems: Variants,
    answers: Path,
    columns: Mapping[str, str],
    shares: Shares = Shares(),  # noqa: B008
    encoding: str | None = None,
) -> Grades:
    """Mark each row of `answers`. Feedback is written in each problem's own locale."""
    every = [question for problem in problems.values() for question in problem.questions]
    if not (questions := list({question.id: question for question in every}.values())):
        raise InputError("the problem has no questions. Add a [[question]] for each column.")
    sheet = read_class(answers, questions, columns, encoding, Bank(problems))
    with located(answers):
        by_variant = _by_variant(sheet.papers, list(problems))
        require_right_order(sheet, by_variant, problems)
    marks: dict[str, list[Mark]] = defaultdict(list)
    notices, statements = list(sheet.notices), {}
    for name in [name for name in by_variant if name not in problems]:
        papers, model = by_variant.pop(name), next(iter(problems.values()))
        fault = f"unknown variant '{shortened(name)}'" if name else "no variant is given"
        marks |= {paper.student: unmarked(paper, model, name, fault) for paper in papers}
        students = listed(f"{paper.student} ({paper.place})" for paper in papers)
        notices.append(f"Not marked, {fault}: {students}.")
    rounds, others = _piles(by_variant, problems), OtherVariants(problems)
    undrawn = {x.student: x for pile in by_variant.values() for x in pile if not x.drawn}
    parts_left = Counter(x.student for piles in rounds for pile in piles for x in pile.papers)
    doubts = {}
    for pile, marked in _marked_piles(rounds, shares):
        for student, own in marked.marks.items():
            marks[student] += own
            parts_left[student] -= 1
            if student in undrawn and not parts_left[student]:  # While other processes mark.
                doubts[student] = others.doubt(undrawn[student], marks[student])
        statements[pile.problem.id, pile.variant] = marked.statement
        notices += marked.notices
    keys = cache(lambda name: [AnswerKey(x, name, shares) for x in problems[name].problems])
    for variant, paper in ((name, paper) for name, pile in by_variant.items() for paper in pile):
        if doubt := doubts.get(paper.student):
            notices.append(f"{paper.student} ({paper.place}): {doubt}. Check the variant.")
            strict = [mark for key in keys(variant) for mark in key.mark(paper, {}, carries=False)]
            marks[paper.student] = [replace(m, review=doubt) if is_missed(m) else m for m in strict]
    order = {question.id: number for number, question in enumerate(questions)}
    ordered = (sorted(marks[x.student], key=lambda mark: order[mark.id]) for x in sheet.papers)
    grades = Grades(marks=list(chain.from_iterable(ordered)), statements=statements)
    return replace(grades, notices=[*notices, *_doubts(grades, sheet.papers)])


class _Pile(NamedTuple):
    """The answers to one variant of one problem."""

    problem: Problem
    variant: str
    papers: list[Paper]


class _Marked(NamedTuple):
    """Marks and penalties are by student."""

    marks: dict[str, list[Mark]]
    penalties: dict[str, Penalties]
    statement: Node
    notices: list[str]


def _piles(by_variant: Mapping[str, Sequence[Paper]], problems: Variants) -> list[list[_Pile]]:
    """Cut the papers up, and return the piles of each problem in turn."""
    homes = {
        (name, question.id): position
        for name, source in problems.items()
        for position, problem in enumerate(source.problems)
        for question in problem.questions
    }
    piles: dict[int, dict[str, list[Paper]]] = defaultdict(lambda: defaultdict(list))
    for name, paper in ((name, paper) for name, pile in by_variant.items() for paper in pile):
        parts: dict[tuple[int, str], dict[str, Cell]] = defaultdict(dict)
        for id, cell in paper.cells.items():
            if (variant := paper.drawn.get(id, name), id) in homes:
                parts[homes[variant, id], variant][id] = cell
        for (position, variant), cells in parts.items():
            piles[position][variant].append(replace(paper, cells=cells))
    return [
        [_Pile(problems[name].problems[at], name, papers) for name, papers in piles[at].items()]
        for at in sorted(piles)
    ]


def _marked_piles(
    rounds: Sequence[Sequence[_Pile]], shares: Shares
) -> Iterator[tuple[_Pile, _Marked]]:
    """Mark problem after problem, since a mistake in one costs less in the next."""
    papers = [paper for piles in rounds for pile in piles for paper in pile.papers]
    is_large = sum(len(paper.cells) for paper in papers) >= _FEWEST_ANSWERS_TO_SHARE
    is_shared = is_large and max(map(len, rounds), default=0) >= _FEWEST_PILES_TO_SHARE
    penalties: dict[str, Penalties] = defaultdict(dict)
    with progress("Marking", len(papers)) as advance, ExitStack() as stack:
        pool = stack.enter_context(_processes()) if is_shared else None
        for piles in rounds:
            known = [{paper.student: penalties[paper.student] for paper in x.papers} for x in piles]
            if pool:
                results = pool.map(_marked, piles, known, repeat(shares))
            else:
                results = map(_marked, piles, known, repeat(shares), repeat(advance))
            for pile, marked in zip(piles, results, strict=True):
                for student, own in marked.penalties.items():
                    penalties[student] |= own
                if pool:
                    advance(len(pile.papers))
                yield pile, marked


@contextmanager
def _processes() -> Iterator[Executor]:
    """Variants share no work, so a large exam goes to several processes."""
    # Unlike the standard pool, loky's needs no __main__ guard in the user's script.
    from loky import ProcessPoolExecutor, cpu_count

    leave_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(min(cpu_count(), _MOST_PROCESSES), initializer=leave_ctrl_c)
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _marked(
    pile: _Pile,
    penalties: dict[str, Penalties],
    shares: Shares,
    advance: Callable[[float], None] = lambda _: None,
) -> _Marked:
    with fewer_collections():
        key, marks = AnswerKey(pile.problem, pile.variant, shares), {}
        for paper in pile.papers:
            marks[paper.student] = key.mark(paper, penalties[paper.student])
            advance(1)
    return _Marked(marks, penalties, key.statement, list(key.disagreements()))


@contextmanager
def fewer_collections() -> Iterator[None]:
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
        judged = sum(not mark.is_essay and mark.verdict is not Verdict.MARKED for mark in marks)
        is_large = judged >= _FEWEST_STUDENTS_TO_DOUBT_A_COLUMN
        if is_large and not any(mark.verdict.is_right for mark in marks):
            yield f"Nobody has question {id} right. Check its column, and the conventions."
    if entered := [m.student for m in grades.marks if m.verdict is Verdict.MARKED]:
        answers, students = counted(len(entered), "answer"), counted(len(set(entered)), "student")
        yield f"Points stand in place of {answers} of {students}, with the verdict 'marked'."
    if count := sum(mark.verdict is Verdict.DEPENDS for mark in grades.marks):
        yield (
            f"Under something that the problem leaves open, {counted(count, 'more answer')} "
            "would be right. State it in the problem file to settle them all."
        )
