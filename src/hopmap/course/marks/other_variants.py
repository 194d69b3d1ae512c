"""Finding the papers that fit another variant better than the one that they are entered under."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from math import ceil, comb, prod

from hopmap.asks.kinds import Context
from hopmap.asks.question import Evaluation, Problem, ProblemSet
from hopmap.course.marks.answer_key import truth_in
from hopmap.course.marks.cells import typed_answer
from hopmap.course.marks.class_sheets import Paper
from hopmap.course.marks.marks import Mark
from hopmap.errors import HopmapError
from hopmap.marking.attempts import Answer, is_filler
from hopmap.marking.verdicts import Verdict
from hopmap.read.locales import using
from hopmap.read.spreadsheets import Cell

_PROBES = 4
_ODDS = 20
"""Guesses may fit some other variant as well on one paper in this many."""


def is_missed(mark: Mark) -> bool:
    return mark.verdict in (Verdict.WRONG, Verdict.CARRIED, Verdict.DEPENDS)


class OtherVariants:
    """Only a poor paper is tried, on a few answers first, and only those keys are worked out."""

    def __init__(self, problems: Mapping[str, Problem | ProblemSet]) -> None:
        self._problems = problems
        self._key, self._fitting = cache(self._find_key), cache(self._try)
        self._answers: dict[Hashable, Answer] = {}

    def doubt(self, paper: Paper, marks: Sequence[Mark]) -> str:
        """Return a sentence if more answers are right in another variant, and not by chance."""
        missed = [mark.id for mark in marks if is_missed(mark)]
        right = [mark.id for mark in marks if mark.verdict.is_right and not is_missed(mark)]
        if not missed or 2 * len(missed) < len(right) or len(self._problems) == 1:
            return ""
        own, better = marks[0].variant, []
        # A run of similar questions may all be the same in two variants, so the probes are spread.
        probes = missed[:: ceil(len(missed) / _PROBES)]
        for variant in (name for name in self._problems if name != own):
            if not self._hits(paper, variant, probes):
                continue
            gained = self._hits(paper, variant, missed)
            telling = [x.choices for x in gained if not is_filler(x.value, x.truth)]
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

    def _hits(self, paper: Paper, variant: str, ids: Sequence[str]) -> list[Answer]:
        return list(filter(None, (self._fitting(variant, id, paper.cells[id]) for id in ids)))

    def _find_key(self, variant: str, id: str) -> tuple[Evaluation, Context, Hashable] | None:
        """Return a truth, with how to compare with it. Those that are alike read a cell alike."""
        if (key := truth_in(self._problems[variant], id)) is None:
            return None
        sizes = (getattr(key.network, name, None) for name in ("units", "size", "symbols"))
        alike = id, key.ask.name, str(key.arguments.get("temperature")), *sizes
        return key, key.context.brief, alike

    def _try(self, variant: str, id: str, cell: Cell) -> Answer | None:
        """Return the answer in a cell if it is right in that variant."""
        try:
            if (found := self._key(variant, id)) is None:
                return None
            key, context, alike = found
            if (answer := self._answers.get((cell, alike))) is None:
                with using(self._problems[variant].locale.notation):
                    answer = self._answers[cell, alike] = typed_answer(cell, key)
            return answer if answer.compare(key.value, context).is_right else None
        except HopmapError:
            return None
