"""The search for the mistakes that reproduce a wrong answer, within a budget of counted work."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

from hopmap.asks.ask import Quantity
from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError, LimitError
from hopmap.exact.real import Real
from hopmap.limits import allowing
from hopmap.marking.attempts import Answer, Attempt
from hopmap.marking.mistakes import Mistake, mistakes_in
from hopmap.marking.reworks import in_some_rows

Explanation = tuple[Mistake, ...]

OPERATIONS = 2 * 10**9
"""The work that one question may spend on changed problems."""

_OPERATIONS_PER_WEIGHT, _OPERATIONS_PER_FIELD = 30, 3
_SHARES_OF_THE_BUDGET = 4  # One changed problem may take this part of it, whatever was expected.
_FEWEST_TRIES = 25
# The more explanations are tried, the more answers must be possible for a fit to mean anything.
_CHOICES_FOR_SINGLES, _CHOICES_FOR_PAIRS, _CHOICES_PER_PAIR, _FEWEST_PAIRS = 3, 20, 10, 3
# For anything else, trying the rare pairs too would take longer than it is worth.
_QUICK = (
    Quantity.WEIGHTS,
    Quantity.FIELDS,
    Quantity.ENERGY,
    Quantity.NEXT_STATE,
    Quantity.RUN,
    Quantity.SCORES,
    Quantity.ACTIVATIONS,
)
# Where these leave a value unchanged, there was no tie to break or nothing to scale.
_RARELY_ARISING = ("tie-rule", "scale")


def reworked(attempts: Iterable[Attempt], mistake: Mistake) -> list[Attempt]:
    """Return each way to make `mistake` in each of `attempts`."""
    try:
        changes = [(each, changed) for each in attempts for changed in mistake.rework(each)]
        return [changed for change in changes for changed in in_some_rows(*change)]
    except HopmapError:
        return []


class Search:
    """The wrong values of one question, computed when first needed and kept for a whole class.

    How many are tried follows from the network's size alone, so every answer meets the same ones.
    """

    def __init__(self, truth: Evaluation) -> None:
        self.truth, self.start = truth, Attempt.of(truth)
        self._made: dict[Explanation, list[Attempt]] = {(): [self.start]}
        self._wrong: dict[Explanation, list[Attempt]] = {}
        self._refused: set[Explanation] = set()
        self._explained: dict[Answer, list[Explanation]] = {}
        self._shared: dict[Hashable, Attempt] = {}
        self._redone: dict[tuple[Attempt, Mistake], list[Attempt]] = {}

    @cached_property
    def _is_local(self) -> bool:
        """Whether the question can be answered without going through all states."""
        ask, arguments = self.truth.ask, self.truth.arguments
        is_parameter = ask.gives in (Quantity.WEIGHTS, Quantity.THRESHOLDS)
        has_start = bool(arguments.keys() & {"state", "start", "x", "y", "v", "h"})
        return is_parameter or has_start or not self.start.uses_weights

    @cached_property
    def tries(self) -> int:
        """How many changed problems the budget pays for."""
        size: int = getattr(self.truth.network, "size", 1)
        has_states = "tie" in self.truth.network.convention_keys and not self._is_local
        fields = size * 2**size if has_states else 0
        return int(
            OPERATIONS // (size**2 * _OPERATIONS_PER_WEIGHT + fields * _OPERATIONS_PER_FIELD)
        )

    @property
    def is_large(self) -> bool:
        """Whether the question is too much work to repeat for a mere remark."""
        return self.tries < _FEWEST_TRIES

    @cached_property
    def _possible(self) -> list[Mistake]:
        return list(mistakes_in(self.start))

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Those that are tried: all that can be made here, or else the likeliest."""
        if len(self._possible) <= self.tries:
            return self._possible
        likeliest = set(sorted(self._possible, key=lambda mistake: mistake.rarity)[: self.tries])
        return [mistake for mistake in self._possible if mistake in likeliest]

    @cached_property
    def is_cut_short(self) -> bool:
        """Whether some single mistake is too much work to try."""
        if len(self.mistakes) < len(self._possible):
            return True
        return any(not self.wrong((m,)) and (m,) in self._refused for m in self.mistakes)

    @cached_property
    def _pairs(self) -> list[Explanation]:
        """The pairs that hold a common mistake, the likeliest first."""
        is_quick = self._is_local and self.truth.ask.gives in _QUICK
        showing = [m for m in self.mistakes if (m.is_common or is_quick) and self.wrong((m,))]
        pairs = (pair for pair in pairs_of(showing) if any(m.is_common for m in pair))
        return sorted(pairs, key=rarity)[: self.tries - len(self.mistakes)]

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
        most = max(_FEWEST_PAIRS, answer.choices // _CHOICES_PER_PAIR)
        return list(self._fitting(self._pairs[:most], answer))

    def wrong(self, mistakes: Explanation) -> list[Attempt]:
        """Return the attempts with these mistakes that do not give the true value."""
        if mistakes not in self._wrong:
            with allowing(OPERATIONS // _SHARES_OF_THE_BUDGET):
                attempts = self._making(mistakes)
                self._wrong[mistakes] = [each for each in attempts if self._differs(each, mistakes)]
        return self._wrong[mistakes]

    def _making(self, mistakes: Explanation) -> list[Attempt]:
        """A pair goes on from its first mistake, whose calculation it often keeps."""
        if mistakes not in self._made:
            self._made[mistakes] = reworked(self._making(mistakes[:-1]), mistakes[-1])
        return self._made[mistakes]

    def shared(self, origin: Hashable, attempt: Attempt) -> Attempt:
        """Return the class's first attempt of this `origin`, whose value may be known by now."""
        return self._shared.setdefault(origin, attempt)

    def redone(self, attempt: Attempt, mistake: Mistake) -> list[Attempt]:
        """Return each way to make a mistake in an attempt that students share."""
        if (attempt, mistake) not in self._redone:
            self._redone[attempt, mistake] = reworked([attempt], mistake)
        return self._redone[attempt, mistake]

    def harmless(self) -> list[str]:
        """Return the common causes that can be made here, and yet leave the value unchanged."""
        common = [m for m in self.mistakes if m.is_common and m.cause not in _RARELY_ARISING]
        possible = {mistake.cause for mistake in common if reworked([self.start], mistake)}
        showing = {mistake.cause for mistake in common if self.wrong((mistake,))}
        is_unsure = len(self.mistakes) < len(self._possible) or self._refused
        return [] if is_unsure else sorted(possible - showing)

    def _fitting(self, tried: Iterable[Explanation], answer: Answer) -> Iterator[Explanation]:
        return (mistakes for mistakes in tried if any(map(answer.fits, self.wrong(mistakes))))

    def _differs(self, attempt: Attempt, mistakes: Explanation) -> bool:
        try:
            is_same = _is_same(attempt.value, self.truth.value)
        except LimitError:
            self._refused.add(mistakes)
            return False
        except HopmapError:
            return False
        return attempt.truncates or attempt.accepts is not None or not is_same


def _is_same(value: object, true: object) -> bool:
    """Proving two irrational numbers equal is slow, and no answer tells such near ones apart."""
    if isinstance(value, Real) and isinstance(true, Real):
        return bool(value.ball().overlaps(true.ball()))
    return value is true or bool(value == true)


def pairs_of(mistakes: Sequence[Mistake]) -> Iterator[Explanation]:
    return (pair for pair in combinations(mistakes, 2) if pair[0].cause != pair[1].cause)


def rarity(mistakes: Explanation) -> list[int]:
    """Return a key that sorts the likeliest explanation first."""
    return sorted((mistake.rarity for mistake in mistakes), reverse=True)
