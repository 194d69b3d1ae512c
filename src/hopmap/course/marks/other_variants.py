"""Finding the papers that answer another variant than the one that they are entered under."""

from collections.abc import Mapping, Sequence
from functools import cache

from hopmap.asks.question import Problem
from hopmap.course.marks.answer_key import graded_truth
from hopmap.course.marks.cells import typed_answer
from hopmap.course.marks.class_sheets import Paper
from hopmap.course.marks.marks import Mark
from hopmap.errors import HopmapError
from hopmap.marking.attempts import Attempt
from hopmap.marking.verdicts import Verdict
from hopmap.read.spreadsheets import Cell

_FEWEST_GAINED = 3
_PROBES, _FEWEST_HITS = 4, 2


def is_missed(mark: Mark) -> bool:
    return mark.verdict in (Verdict.WRONG, Verdict.CARRIED, Verdict.DEPENDS)


class OtherVariants:
    """Only a poor paper is tried, on a few answers first, and only those keys are worked out."""

    def __init__(self, problems: Mapping[str, Problem]) -> None:
        self._problems = problems
        self._key, self._fits = cache(self._find_key), cache(self._try)

    def doubt(self, paper: Paper, marks: Sequence[Mark]) -> str:
        """Return a sentence if most answers are right in another variant, and far fewer here."""
        missed = [mark.id for mark in marks if is_missed(mark)]
        right = [mark.id for mark in marks if mark.verdict.is_right and not is_missed(mark)]
        if len(missed) < max(len(right), _FEWEST_GAINED):
            return ""

        def hits(variant: str, ids: Sequence[str]) -> int:
            return sum(self._fits(variant, id, paper.cells[id]) for id in ids)

        read = [*missed, *right]
        likely = (v for v in self._problems if hits(v, missed[:_PROBES]) >= _FEWEST_HITS)
        count, variant = max(((hits(v, read), v) for v in likely), default=(0, ""))
        if 2 * count <= len(read) or count < len(right) + _FEWEST_GAINED:
            return ""
        return (
            f"{count} of {len(read)} answers are right in variant {variant}, "
            f"but {len(right)} in variant {marks[0].variant}"
        )

    def _find_key(self, variant: str, id: str) -> Attempt | None:
        problem = self._problems[variant]
        question = next((each for each in problem.questions if each.id == id), None)
        return Attempt.of(graded_truth(problem, question)) if question else None

    def _try(self, variant: str, id: str, cell: Cell) -> bool:
        try:
            key = self._key(variant, id)
            return key is not None and typed_answer(cell, key.truth).fits(key)
        except HopmapError:
            return False
