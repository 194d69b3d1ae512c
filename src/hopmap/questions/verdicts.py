"""The verdict on an answer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from itertools import combinations, product

from hopmap.errors import HopmapError, InputError
from hopmap.notation.style import listed
from hopmap.questions.kinds import Comparison
from hopmap.questions.question import Evaluation, evaluate

OPEN_CONVENTIONS = {
    "tie": ("on", "off", "coin"),
    "diagonal": ("keep",),
    "scale": ("1/N", "1/P"),
    "firing": ("logistic",),
}
"""What a course may mean, other than the default, where a problem is silent."""


class Verdict(StrEnum):
    CORRECT = "correct"
    ROUNDED = "rounded"
    DEPENDS = "depends"
    CARRIED = "carried"
    WRONG = "wrong"
    UNREADABLE = "unreadable"

    @property
    def is_right(self) -> bool:
        return self in (Verdict.CORRECT, Verdict.ROUNDED, Verdict.CARRIED)


@dataclass(frozen=True)
class Judgement:
    """A verdict, with sentences that explain it and the names of the causes of a mistake."""

    verdict: Verdict
    notes: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    share: Fraction = Fraction(0)


def compare(truth: Evaluation, answer: object) -> Comparison:
    """Read `answer` and compare it with the value; raise `InputError` if it is unreadable."""
    kind, context = truth.kind, truth.context
    return kind.compare(kind.read(answer, context), truth.value, context)


def judge(truth: Evaluation, answer: object) -> Judgement:
    """Return the verdict on `answer`, which is typed text or a value from TOML or Python."""
    try:
        comparison = compare(truth, answer)
    except HopmapError as error:
        fault = Judgement(Verdict.UNREADABLE, (str(error),))
    else:
        if comparison.is_right:
            return Judgement(Verdict(comparison.match), _reliance(truth, answer), share=Fraction(1))
        notes = (comparison.detail,) * bool(comparison.detail)
        fault = Judgement(Verdict.WRONG, notes, share=comparison.share)
    return _depends(truth, answer) or fault


def _alternatives(truth: Evaluation, count: int) -> Iterator[dict[str, str]]:
    """Yield each way to change `count` of the conventions that the problem leaves unstated."""
    unstated = set(truth.convention_keys) - truth.network.conventions.stated
    for keys in combinations([key for key in OPEN_CONVENTIONS if key in unstated], count):
        for values in product(*(OPEN_CONVENTIONS[key] for key in keys)):
            yield dict(zip(keys, values, strict=True))


def _is_right_under(truth: Evaluation, changes: Mapping[str, str], answer: object) -> bool | None:
    """Return None if the question cannot be answered under `changes`."""
    try:
        other = evaluate(truth.network, replace(truth.question, conventions=changes))
    except HopmapError:
        return None
    try:
        return compare(other, answer).is_right
    except InputError:
        return False


def _depends(truth: Evaluation, answer: object) -> Judgement | None:
    for count in range(1, len(OPEN_CONVENTIONS) + 1):
        fitting = [c for c in _alternatives(truth, count) if _is_right_under(truth, c, answer)]
        if fitting:
            ways = [" and ".join(f"{key} = {value}" for key, value in c.items()) for c in fitting]
            note = f"right under {listed(ways, 'or')}, which the problem does not state"
            return Judgement(Verdict.DEPENDS, (note,))
    return None


def _reliance(truth: Evaluation, answer: object) -> tuple[str, ...]:
    relied: dict[str, str] = {}
    for changes in _alternatives(truth, 1):
        (key,) = changes
        if key not in relied and _is_right_under(truth, changes, answer) is False:
            relied[key] = f"{key} = {truth.network.conventions.written(key)}"
    if not relied:
        return ()
    return (f"relies on {listed(relied.values())}, which the problem does not state",)
