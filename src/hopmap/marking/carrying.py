"""One student's answers in turn, with errors carried forward."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from hopmap.errors import HopmapError
from hopmap.marking.attempts import Attempt
from hopmap.marking.mistakes import Mistake
from hopmap.marking.own_work import Earlier, following
from hopmap.marking.search import Answer, Explanation, reworked
from hopmap.marking.verdicts import Judge, Judgement, Verdict, explained
from hopmap.text.style import listed

_TINY = 16

OwnAttempts = Sequence[tuple[Attempt, list[str]]]


class Student:
    """What a student has got wrong so far. `passed` are the questions answered rightly."""

    def __init__(self, passed: Sequence[Judge]) -> None:
        self._passed = passed
        self._earlier: list[Earlier] = []
        self._penalised: dict[Mistake, list[Answer]] = {}

    def judge(self, judge: Judge, answer: Answer, first: Judgement, refers_back: bool) -> Judgement:
        """Return the verdict on the next answer, given the `first` one on that answer alone."""
        result = first
        if not first.verdict.is_right:
            own = following(self._earlier, judge.search.start, answer, refers_back)
            result = self._carried(judge, answer, own) or self._diagnosed(judge, answer, first, own)
        is_inexact = result.verdict in (Verdict.ROUNDED, Verdict.CARRIED, Verdict.WRONG)
        if is_inexact and first.verdict is not Verdict.UNREADABLE:
            self._earlier.append(Earlier.of(answer))
        for mistake in (m for mistakes in result.explanations for m in mistakes):
            if answer.truth.question.points:
                self._penalised.setdefault(mistake, []).append(answer)
        return result

    def _is_habit(self, mistake: Mistake, answer: Answer) -> bool:
        """Tiny answers fit mistakes by chance: they cannot show one that is avoided elsewhere."""
        if mistake not in self._penalised:
            return False
        if any(each.choices > _TINY for each in (answer, *self._penalised[mistake])):
            return True
        searches = (judge.search for judge in self._passed)
        return not any(mistake in each.mistakes and each.wrong((mistake,)) for each in searches)

    def _carried(self, judge: Judge, answer: Answer, own: OwnAttempts) -> Judgement | None:
        for attempt, ids, mistakes in self._continuations(judge, answer, own):
            if answer.fits(attempt):
                reasons = (
                    [f"follows from your answer to {listed(dict.fromkeys(ids))}"] if ids else []
                )
                reasons += [
                    f"repeats the mistake in {self._penalised[m][0].truth.question.id} ({m.cause})"
                    for m in mistakes
                ]
                causes = tuple(mistake.cause for mistake in mistakes)
                return Judgement(Verdict.CARRIED, (f"it {listed(reasons)}",), causes, Fraction(1))
        return None

    def _continuations(
        self, judge: Judge, answer: Answer, own: OwnAttempts
    ) -> Iterator[tuple[Attempt, list[str], Explanation]]:
        """Yield the ways in which this student's work may go on, the simplest first."""
        yield from ((attempt, ids, ()) for attempt, ids in own)
        habits = [mistake for mistake in judge.search.mistakes if self._is_habit(mistake, answer)]
        for mistakes in (*combinations(habits, 1), *combinations(habits, 2)):
            if len({mistake.cause for mistake in mistakes}) == len(mistakes):
                yield from ((attempt, [], mistakes) for attempt in judge.search.wrong(mistakes))
        for attempt, ids in own:
            for mistake in habits:
                yield from ((each, ids, (mistake,)) for each in reworked(attempt, [mistake]))

    def _diagnosed(
        self, judge: Judge, answer: Answer, first: Judgement, own: OwnAttempts
    ) -> Judgement:
        """Give a wrong answer the credit and the causes that it has by the student's own work."""
        if not own or first.verdict is not Verdict.WRONG:
            return judge.diagnose(answer, first)
        attempt, ids = max(own, key=lambda pair: len(pair[1]))
        basis = f"going by your answer to {listed(dict.fromkeys(ids))}"
        if (share := _share(answer, attempt)) > first.share:
            first = replace(first, share=share, notes=(*first.notes, f"marked {basis}"))
        result = judge.diagnose(answer, first)
        if result.verdict is not Verdict.WRONG or result.causes or answer.could_be_a_guess:
            return result
        common = (mistake for mistake in judge.search.mistakes if mistake.is_common)
        found = [(m,) for m in common if any(map(answer.fits, reworked(attempt, [m])))]
        return explained(first, answer, found, f"{basis}, ") if found else result


def _share(answer: Answer, attempt: Attempt) -> Fraction:
    try:
        return answer.compare(attempt.value).share
    except HopmapError:
        return Fraction(0)
