"""The search for the mistakes that reproduce a wrong answer."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any

from hopmap.asks.kinds import MANY, Comparison, Kind
from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError, InputError
from hopmap.marking.attempts import Attempt
from hopmap.marking.mistakes import Mistake, mistakes_in

Explanation = tuple[Mistake, ...]

SEARCH_SECONDS = 1.5
"""The processor time that one question may spend on changed problems that decide no verdict."""

# The more explanations are tried, the more answers must be possible for a fit to mean anything.
_CHOICES_FOR_SINGLES, _CHOICES_FOR_PAIRS, _CHOICES_PER_PAIR, _FEWEST_PAIRS = 3, 20, 10, 3
_CHOICES_OF_A_GUESS = 100
_ALWAYS_READ, _TIMES_LONGER = 2000, 10
# In the other asks, trying the rare pairs too would take longer than it is worth.
_QUICK = ("weights", "field", "energy", "step", "trajectory", "scores", "activations")
# Where these leave a value unchanged, there was no tie to break or nothing to scale.
_RARELY_ARISING = ("tie-rule", "scale")


class Answer:
    """An answer to the question of `truth`, read at most once for each kind of value."""

    def __init__(self, truth: Evaluation, raw: object) -> None:
        self.truth, self.raw, self._context = truth, raw, truth.context
        self._brief = replace(self._context, is_brief=True)
        self._readings: list[tuple[Kind, Any]] = []

    def read(self, kind: Kind) -> Any:
        """Return the answer as a value of `kind`, or raise what makes it unreadable."""
        known = [reading for other, reading in self._readings if other is kind or other == kind]
        if not known:
            try:
                known = [kind.read(self._short_enough(), self._context)]
            except HopmapError as error:
                known = [error]
            self._readings.append((kind, known[0]))
        if isinstance(known[0], HopmapError):
            raise known[0].with_traceback(None)
        return known[0]

    def _short_enough(self) -> object:
        if not isinstance(self.raw, str) or len(self.raw) <= _ALWAYS_READ:
            return self.raw
        text = re.sub(r"\s{8,}", lambda run: "\n" if "\n" in run[0] else " ", self.raw)
        true = self.truth.kind.plain(self.truth.value, self.truth.style())
        if len(text) > max(_ALWAYS_READ, _TIMES_LONGER * len(str(true))):
            raise InputError(f"it has {len(text):,} characters, far more than the value needs.")
        return text

    def compare(self, value: Any) -> Comparison:
        kind = self.truth.ask.kind_of(value)
        return kind.compare(self.read(kind), value, self._context)

    def fits(self, attempt: Attempt, tolerance: Fraction | None = None) -> bool:
        """Return whether this would be right if `attempt` were the question."""
        context = replace(self._brief, truncates=True) if attempt.truncates else self._brief
        if tolerance is not None:
            context = replace(context, tolerance=tolerance)
        try:
            kind = self.truth.ask.kind_of(attempt.value)
            answer = attempt.undo(self.read(kind)) if attempt.undo else self.read(kind)
            return kind.compare(answer, attempt.value, context).is_right
        except HopmapError:
            return False

    @cached_property
    def choices(self) -> int:
        try:
            return self.truth.kind.choices(self.read(self.truth.kind), self._context)
        except HopmapError:
            return MANY

    @property
    def could_be_a_guess(self) -> bool:
        return self.choices <= _CHOICES_OF_A_GUESS


def reworked(attempt: Attempt, mistakes: Iterable[Mistake]) -> list[Attempt]:
    """Return each way to make all of `mistakes` in `attempt`."""
    attempts = [attempt]
    try:
        for mistake in mistakes:
            attempts = [changed for each in attempts for changed in mistake.rework(each)]
    except HopmapError:
        return []
    return attempts


class Search:
    """The wrong values of one question, computed when first needed and kept for a whole class."""

    def __init__(self, truth: Evaluation) -> None:
        self.truth, self.start = truth, Attempt.of(truth)
        self.mistakes = mistakes_in(truth.network.kind, truth.ask.name)
        self._wrong: dict[Explanation, list[Attempt]] = {}
        self._explained: dict[Answer, list[Explanation]] = {}
        self._seconds = 0.0
        self.is_cut_short = False

    def explain(self, answer: Answer) -> list[Explanation]:
        """Return each single mistake that gives `answer` or, if there is none, each pair."""
        if answer not in self._explained:
            self._explained[answer] = self._explain(answer)
        return self._explained[answer]

    def _explain(self, answer: Answer) -> list[Explanation]:
        singles = [(mistake,) for mistake in self.mistakes]
        if answer.choices < _CHOICES_FOR_SINGLES:
            singles = [single for single in singles if single[0].cause == "tie-rule"]
        found = list(self._fitting(singles, answer))
        if found or answer.choices < _CHOICES_FOR_PAIRS:
            return found
        likely = (m for m in self.mistakes if m.is_common or self.truth.ask.name in _QUICK)
        pairs = _pairs([mistake for mistake in likely if self.wrong((mistake,))])
        most = max(_FEWEST_PAIRS, answer.choices // _CHOICES_PER_PAIR)
        return list(self._fitting(pairs[:most], answer))

    def wrong(self, mistakes: Explanation) -> list[Attempt]:
        """Return the attempts with these mistakes that do not give the true value."""
        if mistakes not in self._wrong:
            if self._seconds > SEARCH_SECONDS:
                self.is_cut_short = True
                return []
            started = time.process_time()
            self._wrong[mistakes] = list(filter(self._differs, reworked(self.start, mistakes)))
            self._seconds += time.process_time() - started
        return self._wrong[mistakes]

    def harmless(self) -> list[str]:
        """Return the common causes that can be made here, and yet leave the value unchanged."""
        common = [m for m in self.mistakes if m.is_common and m.cause not in _RARELY_ARISING]
        possible = {mistake.cause for mistake in common if reworked(self.start, [mistake])}
        showing = {mistake.cause for mistake in common if self.wrong((mistake,))}
        return [] if self.is_cut_short else sorted(possible - showing)

    def _fitting(self, tried: Iterable[Explanation], answer: Answer) -> Iterator[Explanation]:
        return (mistakes for mistakes in tried if any(map(answer.fits, self.wrong(mistakes))))

    def _differs(self, attempt: Attempt) -> bool:
        try:
            is_same = attempt.value is self.truth.value or attempt.value == self.truth.value
        except HopmapError:
            return False
        return attempt.truncates or attempt.undo is not None or not is_same


def _pairs(mistakes: Sequence[Mistake]) -> list[Explanation]:
    """Return the pairs that hold a common mistake, the likeliest first."""
    pairs: list[Explanation] = [
        (first, second)
        for first, second in combinations(mistakes, 2)
        if first.cause != second.cause and (first.is_common or second.is_common)
    ]
    return sorted(pairs, key=rarity)


def rarity(mistakes: Explanation) -> list[int]:
    """Return a key that sorts the likeliest explanation first."""
    return sorted((mistake.rarity for mistake in mistakes), reverse=True)


def advice(mistake: Mistake, truth: Evaluation) -> str:
    """Return a mistake's sentence, with the problem's own conventions filled in."""
    network: Any = truth.network
    words = {"low": network.units.low} if hasattr(network, "units") else {}
    for key in network.convention_keys:
        meaning, value = network.meaning(key), network.conventions.written(key)
        words[key] = f"{key} = {str(value).lower() if key == 'clip' else value}"
        words[key] += f" ({meaning})" * bool(meaning)
    return mistake.advice.format_map(words)
