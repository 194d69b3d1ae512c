"""The verdict on an answer."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from itertools import combinations, product

from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError
from hopmap.marking.attempts import Attempt
from hopmap.marking.reasons import reasons
from hopmap.marking.search import (
    SEARCH_SECONDS,
    Answer,
    Explanation,
    Search,
    advice,
    rarity,
)
from hopmap.networks.build import vary
from hopmap.text.style import listed

OPEN_CONVENTIONS = {
    "tie": ("on", "off", "coin"),
    "diagonal": ("keep",),
    "scale": ("1/N", "1/P"),
    "firing": ("logistic",),
}
"""What a course may mean, other than the default, where a problem is silent."""

_CAUSE_NAMES = {"tie": "tie-rule", "firing": "factor-two"}
_ASKS_OF_SIGNS = (
    *("stable", "step", "trajectory", "recall", "stable_states", "stable_count", "spurious"),
    *("ground_states", "attractors", "basin", "absorption", "expected_steps", "recall_curve"),
)
_MOST_UNITS_SEARCHED_AGAIN = 20
_MOST_EXPLANATIONS_SHOWN = 3

Changes = tuple[tuple[str, str], ...]


class Verdict(StrEnum):
    CORRECT = "correct"
    ROUNDED = "rounded"
    DEPENDS = "depends"
    CARRIED = "carried"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    BLANK = "blank"

    @property
    def is_right(self) -> bool:
        return self in (Verdict.CORRECT, Verdict.ROUNDED, Verdict.CARRIED)


@dataclass(frozen=True)
class Judgement:
    """A verdict, with sentences that explain it and the names of the causes of a mistake.

    `share` is the part of the answer that is right.
    """

    verdict: Verdict
    notes: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    share: Fraction = Fraction(0)
    explanations: tuple[Explanation, ...] = ()


def judge(truth: Evaluation, answer: object) -> Judgement:
    """Return the verdict on `answer`, which is typed text or a value from TOML or Python."""
    return Judge(truth).verdict(Answer(truth, answer))


class Judge:
    """Gives verdicts on the answers to one question, and works each changed problem once."""

    def __init__(self, truth: Evaluation) -> None:
        self.truth, self.search = truth, Search(truth)
        unstated = set(truth.convention_keys) - truth.network.conventions.stated
        if truth.ask.name in _ASKS_OF_SIGNS and not any(getattr(truth.network, "offsets", ())):
            unstated.discard("scale")  # It then changes the sign of no field.
        self._open = [key for key in OPEN_CONVENTIONS if key in unstated]
        self._alternatives: dict[Changes, Attempt | None] = {}

    def verdict(self, answer: Answer) -> Judgement:
        first = self.compare(answer)
        return first if first.verdict.is_right else self.diagnose(answer, first)

    def compare(self, answer: Answer) -> Judgement:
        """Return the verdict under the conventions in force, without looking for causes."""
        try:
            comparison = answer.compare(self.truth.value)
        except HopmapError as error:
            return Judgement(Verdict.UNREADABLE, (str(error),))
        if comparison.is_right:
            return Judgement(Verdict(comparison.match), self._reliance(answer), share=Fraction(1))
        notes, causes = (
            (text,) * bool(text) for text in (str(comparison.detail), comparison.cause)
        )
        return Judgement(Verdict.WRONG, notes, causes, comparison.share)

    def diagnose(self, answer: Answer, fault: Judgement) -> Judgement:
        """Return `fault` with its reasons and causes, unless a convention makes it right."""
        if depends := self._depends(answer):
            return depends
        if fault.verdict is Verdict.UNREADABLE:
            return fault
        found = self.search.explain(answer)
        fault = replace(
            fault, notes=(*fault.notes, *reasons(self.truth, answer.read(self.truth.kind)))
        )
        if found or fault.causes:
            return explained(fault, answer, found)
        if self.search.is_cut_short:
            note = "no cause found; the question is too large to try every known mistake"
        elif isinstance(self.truth.value, bool):
            note = "a yes or no does not show which mistake was made"
        else:
            note = "no known mistake gives this answer"
        return replace(fault, notes=(*fault.notes, note))

    def _changes(self, count: int) -> Iterator[Changes]:
        """Yield each way to change `count` of the conventions that the problem leaves unstated."""
        for keys in combinations(self._open, count):
            for values in product(*(OPEN_CONVENTIONS[key] for key in keys)):
                yield tuple(zip(keys, values, strict=True))

    def _is_right_under(self, changes: Changes, answer: Answer) -> bool | None:
        """Return None if the question cannot be answered under `changes`."""
        if changes not in self._alternatives:
            try:
                attempt = self.search.start.on(vary(self.truth.network, dict(changes)))
                self._alternatives[changes] = attempt.giving(attempt.value)
            except HopmapError:
                self._alternatives[changes] = None
        other = self._alternatives[changes]
        return None if other is None else answer.fits(other)

    def _depends(self, answer: Answer) -> Judgement | None:
        for count in range(1, len(self._open) + 1):
            if fitting := [c for c in self._changes(count) if self._is_right_under(c, answer)]:
                ways = [" and ".join(map(" = ".join, changes)) for changes in fitting]
                note = f"right under {listed(ways, 'or')}, which the problem does not state"
                names = (_CAUSE_NAMES.get(key, key) for changes in fitting for key, _ in changes)
                return Judgement(Verdict.DEPENDS, (note,), tuple(dict.fromkeys(names)))
        return None

    def _reliance(self, answer: Answer) -> tuple[str, ...]:
        """Say which unstated conventions a right answer needs, or may need if that is slow."""
        deadline, relied, untried = time.process_time() + SEARCH_SECONDS, [], []
        for changes in self._changes(1):
            if (key := changes[0][0]) in relied:
                continue
            if self._is_large() or time.process_time() > deadline:
                untried.append(key)
            elif self._is_right_under(changes, answer) is False:
                relied.append(key)
        written = self.truth.network.conventions.written
        return tuple(
            f"{verb} on {listed(f'{key} = {written(key)}' for key in dict.fromkeys(keys))}, "
            "which the problem does not state"
            for verb, keys in (("relies", relied), ("may rely", untried))
            if keys
        )

    def _is_large(self) -> bool:
        """Return whether the question searches all the states of a large network."""
        is_local = self.truth.ask.name == "weights" or self.truth.arguments.keys() & {
            "state",
            "x",
            "y",
        }
        return not is_local and getattr(self.truth.network, "size", 0) > _MOST_UNITS_SEARCHED_AGAIN


def explained(
    fault: Judgement, answer: Answer, found: Sequence[Explanation], basis: str = ""
) -> Judgement:
    """Return `fault` with the causes in `found`, and a sentence for each."""
    found = sorted(found, key=rarity)
    by_causes: dict[tuple[str, ...], Explanation] = {}
    for mistakes in found:
        by_causes.setdefault(tuple(mistake.cause for mistake in mistakes), mistakes)
    notes = [
        ("or " if index else basis + "perhaps " * answer.could_be_a_guess)
        + ". Also ".join(
            f"{mistake.cause}: {advice(mistake, answer.truth)}" for mistake in mistakes
        )
        for index, mistakes in enumerate(list(by_causes.values())[:_MOST_EXPLANATIONS_SHOWN])
    ]
    causes = dict.fromkeys([*fault.causes, *(m.cause for mistakes in found for m in mistakes)])
    return replace(
        fault, notes=(*fault.notes, *notes), causes=tuple(causes), explanations=tuple(found)
    )
