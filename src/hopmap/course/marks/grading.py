"""Marking a class: each variant's answer key marks its pile of papers, problem after problem."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil, comb, prod
from pathlib import Path

from hopmap.asks.question import Evaluation, Problem, ProblemSet
from hopmap.course.marks.answer_key import AnswerKey, Shares, unmarked
from hopmap.course.marks.cells import truth_in, typed_answer
from hopmap.course.marks.class_sheets import Variants, by_variant, read_class, variant_name
from hopmap.course.marks.column_order import require_right_order
from hopmap.course.marks.grades import Grades, Mark
from hopmap.course.marks.responses import Bank
from hopmap.course.marks.spreadsheets import Cell
from hopmap.course.marks.submissions import Submission
from hopmap.course.problems import load
from hopmap.errors import HopmapError, InputError, located
from hopmap.kernels.parallel import Workers
from hopmap.marking.attempts import Answer, remembered
from hopmap.marking.carrying import Penalties
from hopmap.marking.verdicts import Verdict
from hopmap.progress import progress
from hopmap.read.plain import shortened
from hopmap.read.words import using
from hopmap.text.style import counted, listed
from hopmap.text.tree import Node

_FEWEST_STUDENTS_TO_DOUBT_A_COLUMN = 5
_FEWEST_BYTES_TO_SHARE = 20_000  # Some 2,000 answers.
_PROBES = 4
_ODDS = 20
"""Guesses may fit some other variant as well on one paper in this many."""


def workers_for(answers: Path) -> Workers:
    """Return those that a large class needs. They load hopmap while its files are read."""
    workers = Workers()
    if answers.is_file() and answers.stat().st_size >= _FEWEST_BYTES_TO_SHARE:
        workers.hire(_load)
    return workers


def _load() -> None:
    """To call this, a worker imports this module, and so all that marking needs."""


def load_variants(source: Path | Problem | ProblemSet, encoding: str | None = None) -> Variants:
    """Return the variants in an exam's folder, or the one problem that is given."""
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
    workers: Workers | None = None,
) -> Grades:
    """Mark each row of `answers`. Feedback is written in each problem's own locale."""
    every = [question for problem in problems.values() for question in problem.questions]
    if not (questions := list({question.id: question for question in every}.values())):
        raise InputError("the problem has no questions. Add a [[question]] for each column.")
    sheet = read_class(answers, questions, columns, encoding, Bank(problems))
    with located(answers):
        groups = by_variant(sheet, problems)
        require_right_order(sheet, problems)
    marks: dict[str, list[Mark]] = {}
    notices, model = list(sheet.notices), next(iter(problems.values()))
    for name in [name for name in groups if name not in problems]:
        papers = groups.pop(name)
        fault = f"unknown variant '{shortened(name)}'" if name else "no variant is given"
        marks |= {paper.student: unmarked(paper, model, name, fault) for paper in papers}
        students = listed(f"{paper.student} ({paper.place})" for paper in papers)
        notices.append(f"Not marked, {fault}: {students}.")
    marked = _marked_papers(groups, problems, shares, workers or Workers())
    marks |= marked.marks
    notices += marked.notices
    order = {question.id: number for number, question in enumerate(questions)}
    ordered = (sorted(marks[x.student], key=lambda mark: order[mark.id]) for x in sheet.papers)
    grades = Grades(marks=list(chain.from_iterable(ordered)), statements=marked.statements)
    return replace(grades, notices=[*notices, *_doubts(grades, sheet.papers)])


def _doubts(grades: Grades, papers: Sequence[Submission]) -> Iterator[str]:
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


@dataclass(frozen=True, eq=False)
class _Pile:
    """The answers to one variant of one problem. They share most of their work; piles none."""

    problem: Problem
    variant: str
    papers: list[Submission]


@dataclass
class _Marked:
    """Marks and penalties by student, and the conventions by problem and variant."""

    marks: dict[str, list[Mark]] = field(default_factory=dict)
    penalties: dict[str, Penalties] = field(default_factory=dict)
    statements: dict[tuple[str, str], Node] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def _marked_papers(
    groups: Mapping[str, Sequence[Submission]], problems: Variants, shares: Shares, workers: Workers
) -> _Marked:
    """Mark problem after problem, since a mistake in one costs less in the next."""
    rounds, others = _piles(groups, problems), _OtherVariants(problems)
    parts = [paper for piles in rounds for pile in piles for paper in pile.papers]
    undrawn = {x.student: x for group in groups.values() for x in group if not x.drawn}
    parts_left = Counter(part.student for part in parts)
    whole, results, doubts = _Marked(), {}, {}
    with progress("Marking", len(parts)) as advance:
        for piles in rounds:
            for pile, marked in _marked_piles(piles, whole.penalties, shares, workers, advance):
                results[pile] = marked
                for student, own in marked.marks.items():
                    whole.marks.setdefault(student, []).extend(own)
                    whole.penalties.setdefault(student, {}).update(marked.penalties[student])
                    parts_left[student] -= 1
                    if student in undrawn and not parts_left[student]:  # The workers go on.
                        doubts[student] = others.doubt(undrawn[student], whole.marks[student])
    for pile in chain.from_iterable(rounds):  # In their order, whichever was finished first.
        whole.statements |= results[pile].statements
        whole.notices += results[pile].notices
    for variant, group in groups.items():
        if doubted := [paper for paper in group if doubts.get(paper.student)]:
            keys = [AnswerKey(problem, variant, shares) for problem in problems[variant].problems]
            for paper in doubted:
                student, doubt = paper.student, doubts[paper.student]
                whole.notices.append(f"{student} ({paper.place}): {doubt}. Check the variant.")
                strict = (key.mark([paper], {student: {}}, carries=False)[student] for key in keys)
                whole.marks[student] = [
                    replace(x, review=doubt) if _is_missed(x) else x for x in chain(*strict)
                ]
    return whole


def _piles(groups: Mapping[str, Sequence[Submission]], problems: Variants) -> list[list[_Pile]]:
    """Cut the papers up, and return the piles of each problem in turn."""
    homes = {
        (name, question.id): position
        for name, source in problems.items()
        for position, problem in enumerate(source.problems)
        for question in problem.questions
    }
    piles: dict[int, dict[str, list[Submission]]] = defaultdict(lambda: defaultdict(list))
    for name, paper in ((name, paper) for name, group in groups.items() for paper in group):
        parts: dict[tuple[int, str], dict[str, Cell]] = defaultdict(dict)
        for id, cell in paper.cells.items():
            variant = paper.drawn.get(id, name)
            if (variant, id) in homes:
                parts[homes[variant, id], variant][id] = cell
        for (position, variant), cells in parts.items():
            piles[position][variant].append(replace(paper, cells=cells))
    return [
        [_Pile(problems[name].problems[at], name, papers) for name, papers in piles[at].items()]
        for at in sorted(piles)
    ]


def _marked_piles(
    piles: Sequence[_Pile],
    known: Mapping[str, Penalties],
    shares: Shares,
    workers: Workers,
    advance: Callable[[float], None],
) -> Iterator[tuple[_Pile, _Marked]]:
    """Yield the piles as they are finished, here or by the workers."""
    away: deque[tuple[_Pile, Future[_Marked]]] = deque()
    for pile, left in zip(piles, reversed(range(len(piles))), strict=True):
        penalties = {paper.student: dict(known.get(paper.student, {})) for paper in pile.papers}
        # The last piles stay here, so that all finish together.
        has_time = left and len(away) <= left
        if has_time and (future := workers.offer(_marked, pile, penalties, shares)):
            away.append((pile, future))
        else:
            yield pile, _marked(pile, penalties, shares, advance)
        while away and (away[0][1].done() or not left):
            finished, future = away.popleft()
            yield finished, future.result()
            advance(len(finished.papers))


def _marked(
    pile: _Pile,
    penalties: dict[str, Penalties],
    shares: Shares,
    advance: Callable[[float], None] = lambda _: None,
) -> _Marked:
    key = AnswerKey(pile.problem, pile.variant, shares)
    marks = key.mark(pile.papers, penalties, advance=advance)
    statements = {(pile.problem.id, pile.variant): key.statement()}
    return _Marked(marks, penalties, statements, list(key.disagreements()))


def _is_missed(mark: Mark) -> bool:
    return mark.verdict in (Verdict.WRONG, Verdict.CARRIED, Verdict.DEPENDS)


class _OtherVariants:
    """Finds the papers that fit another variant better than the one that they are entered under.

    Only a poor paper is tried, on a few answers first, and only those keys are worked out.
    """

    def __init__(self, problems: Variants) -> None:
        self._problems = problems
        self._answers: dict[Hashable, Answer] = {}

    def doubt(self, paper: Submission, marks: Sequence[Mark]) -> str:
        """Return a sentence if more answers are right in another variant, and not by chance."""
        missed = [mark.id for mark in marks if _is_missed(mark)]
        right = [mark.id for mark in marks if mark.verdict.is_right and not _is_missed(mark)]
        # A new mistake that is found in the paper's own variant speaks for that variant.
        explained = sum(mark.verdict is Verdict.WRONG and bool(mark.causes) for mark in marks)
        if not missed or 2 * (len(missed) - explained) < len(right) or len(self._problems) == 1:
            return ""
        own, better = marks[0].variant, []
        # A run of similar questions may all be the same in two variants, so the probes are spread.
        probes = missed[:: ceil(len(missed) / _PROBES)]
        for variant in (name for name in self._problems if name != own):
            if not self._hits(paper, variant, probes):
                continue
            gained = self._hits(paper, variant, missed)
            telling = [x.choices for x in gained if not x.is_filler]
            by_chance = len(self._problems) * comb(len(missed), len(telling))
            if prod(telling) >= _ODDS * by_chance:
                better.append((len(gained) + len(self._hits(paper, variant, right)), variant))
        count, variant = max(better, default=(0, ""))
        if count <= len(right):
            return ""
        return (
            f"{count} of {len(missed) + len(right)} answers are right in variant {variant}, "
            f"but {len(right)} in variant {own}"
        )

    def _hits(self, paper: Submission, variant: str, ids: Sequence[str]) -> list[Answer]:
        return list(filter(None, (self._fitting(variant, id, paper.cells[id]) for id in ids)))

    @remembered
    def _key(self, variant: str, id: str) -> tuple[Evaluation, Hashable] | None:
        """Return a truth, and what it shares with all those that read a cell as it does."""
        truth = truth_in(self._problems[variant], id)
        if truth is None:
            return None
        sizes = (getattr(truth.network, name, None) for name in ("units", "size", "symbols"))
        return truth, (id, truth.ask.name, str(truth.arguments.get("temperature")), *sizes)

    @remembered
    def _fitting(self, variant: str, id: str, cell: Cell) -> Answer | None:
        """Return the answer in a cell if it is right in that variant."""
        try:
            if (key := self._key(variant, id)) is None:
                return None
            truth, alike = key
            if (answer := self._answers.get((cell, alike))) is None:
                with using(self._problems[variant].locale.notation):
                    answer = self._answers[cell, alike] = typed_answer(cell, truth)
            return answer if answer.compare(truth.value, truth.context.brief).is_right else None
        except HopmapError:
            return None
