"""The verdict on an answer by itself, with the mistakes that reproduce a wrong one."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError, LimitError
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.limits import allowing
from hopmap.marking.attempts import Answer, Attempt, is_all_zero, remembered
from hopmap.marking.mistakes import Mistake, mistakes_in
from hopmap.marking.reasons import REASONS, reasons_for_items, stability
from hopmap.networks.build import vary
from hopmap.text.message import either, listed, say, together
from hopmap.text.style import Style
from hopmap.text.values import Text, as_text

OPEN_CONVENTIONS = {
    "tie": ("on", "off", "coin"),
    "diagonal": ("keep",),
    "scale": ("1/N", "1/P"),
    "firing": ("logistic",),
    "strict": ("false",),
    "sampling": ("round",),
    "hidden_terms": ("sample", "sample-mean"),
}
"""What a course may mean, other than the default, where a problem is silent."""

_CAUSE_NAMES = {"tie": "tie-rule", "firing": "factor-two", "hidden_terms": "hidden-terms"}
_MOST_EXPLANATIONS_SHOWN = 3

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
_PLAIN = Style()

Explanation = tuple[Mistake, ...]
Changes = tuple[tuple[str, str], ...]


class Verdict(StrEnum):
    CORRECT = "correct"
    ROUNDED = "rounded"
    DEPENDS = "depends"
    CARRIED = "carried"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    BLANK = "blank"
    ESSAY = "essay"
    """Left to the lecturer."""
    MARKED = "marked"
    """The lecturer has entered points in place of the answer."""

    @property
    def is_right(self) -> bool:
        return self in (Verdict.CORRECT, Verdict.ROUNDED, Verdict.CARRIED)


class Note(NamedTuple):
    """A remark on an answer. Only the lecturer's may name a setting or a cause."""

    for_lecturer: Text | str
    for_student: Text | str | None = None

    @staticmethod
    def for_both(text: Text | str) -> "Note":
        return Note(text, text)


@dataclass(frozen=True, eq=False)
class Judgement:
    """A verdict, with remarks that explain it and the names of the causes of a mistake.

    Attributes
    ----------
    share, carried, repeated
        The parts of the answer that are right, that follow from the student's own earlier work,
        and that need an earlier mistake to be made again.
    entries
        Whether each entry that counts is right.
    doubt
        Why a person should look at it, if one should.
    style
        How `notes` writes numbers.
    """

    verdict: Verdict
    remarks: tuple[Note, ...] = ()
    causes: tuple[str, ...] = ()
    share: Fraction = Fraction(0)
    carried: Fraction = Fraction(0)
    repeated: Fraction = Fraction(0)
    entries: Mapping[Hashable, bool] = field(default_factory=dict)
    explanations: tuple[Explanation, ...] = ()
    doubt: str = ""
    style: Style = _PLAIN

    @property
    def notes(self) -> tuple[str, ...]:
        """The lecturer's remarks, in English."""
        return tuple(as_text(note.for_lecturer, self.style) for note in self.remarks)

    def noting(self, *notes: Note) -> "Judgement":
        return replace(self, remarks=(*self.remarks, *notes)) if notes else self


_RIGHT = {x.value: Judgement(x, share=Fraction(1)) for x in (Verdict.CORRECT, Verdict.ROUNDED)}


def judge(truth: Evaluation, answer: object) -> Judgement:
    """Return the verdict on `answer`, which is typed text or a value from TOML or Python."""
    return Judge(truth).verdict(Answer(truth, answer))


class Judge:
    """Gives verdicts on the answers to one question, and works each changed problem once."""

    def __init__(self, truth: Evaluation) -> None:
        self.truth, self.search, self._style = truth, Search(truth), truth.style()
        unstated = set(truth.convention_keys) - truth.network.conventions.stated
        if Trait.SIGNS_ONLY in truth.ask.traits and not any(getattr(truth.network, "offsets", ())):
            unstated.discard("scale")  # It then changes the sign of no field.
        self.open_keys = [key for key in OPEN_CONVENTIONS if key in unstated]
        self._unrounded: Attempt | None = None
        if unrounded := truth.network.unrounded:
            meant = replace(unrounded, conventions=truth.network.conventions)
            self._unrounded = self.search.start.on(meant)

    def verdict(self, answer: Answer) -> Judgement:
        first = self.compare(answer)
        if first.verdict.is_right:
            return first.noting(*self._reliance(answer))
        return self.depends(answer) or self.diagnose(answer, first)

    @remembered
    def compare(self, answer: Answer) -> Judgement:
        """Return the verdict under the conventions in force, without looking for causes."""
        try:
            result = answer.compare(self.truth.value)
        except HopmapError as error:
            return Judgement(Verdict.UNREADABLE, (Note(str(error)),))
        if result.is_right:
            return _RIGHT[result.match]
        notes = (Note.for_both(result.detail),) if result.detail else ()
        causes = (result.cause,) if result.cause else ()
        return Judgement(
            Verdict.WRONG, notes, causes, result.share, entries=result.entries, style=self._style
        )

    @remembered
    def diagnose(self, answer: Answer, fault: Judgement) -> Judgement:
        """Return `fault` with its reasons and causes."""
        if fault.verdict is Verdict.UNREADABLE:
            return fault
        if self.truth.ask.gives is Quantity.STABILITY:
            given = self.truth.arguments
            state = given.get("state") or State(given["x"] + given["y"])
            fault = fault.noting(Note.for_both(stability(self.truth, state)))
        elif self.truth.ask.gives in REASONS and isinstance(answer.value, frozenset):
            # The reasons name the items, in place of the comparison's bare lists.
            others = [note for note in fault.remarks if note not in self.compare(answer).remarks]
            reasons = map(Note.for_both, reasons_for_items(self.truth, answer.value))
            fault = replace(fault, remarks=(*others, *reasons))
        is_row_of_zeros = isinstance(answer.value, list | dict) and is_all_zero(answer.value)
        found = [] if is_row_of_zeros else self.search.explain(answer)
        if found or fault.causes:
            return explained(fault, answer, found)
        if isinstance(self.truth.value, bool):
            note = say("A yes or no does not show which mistake was made.")
        elif self.search.is_cut_short:
            note = say("No cause is found, but the question is too large to try every mistake.")
        else:
            note = say("No known mistake gives this answer.")
        return fault.noting(Note(note))

    def depends(self, answer: Answer) -> Judgement | None:
        """Return the verdict on a wrong answer that is right by what the problem leaves open."""
        if self._unrounded and answer.fits(self._unrounded):
            note = say("It is right for the fractions that the rounded decimals stand for.")
            return Judgement(Verdict.DEPENDS, (Note(note),), ("rounded-parameters",))
        for count in range(1, len(self.open_keys) + 1):
            if fitting := [c for c in self._changes(count) if self.is_right_under(c, answer)]:
                ways = either(listed(map(" = ".join, changes)) for changes in fitting)
                note = say("It is right under {keys}, which the problem does not state.", keys=ways)
                names = (_CAUSE_NAMES.get(key, key) for changes in fitting for key, _ in changes)
                return Judgement(Verdict.DEPENDS, (Note(note),), tuple(dict.fromkeys(names)))
        return None

    def _changes(self, count: int) -> Iterator[Changes]:
        """Yield each way to change `count` of the conventions that the problem leaves unstated."""
        stated = self.truth.network.conventions.stated
        for keys in combinations(self.open_keys, count):
            for values in product(*(OPEN_CONVENTIONS[key] for key in keys)):
                changes = tuple(zip(keys, values, strict=True))
                if "strict" in keys and "tie" not in (*keys, *stated):
                    yield from ((("tie", tie), *changes) for tie in ("on", "off"))
                else:
                    yield changes

    @remembered
    def _under(self, changes: Changes) -> Attempt | None:
        """Return the question under other conventions, if it can be answered there."""
        try:
            attempt = self.search.start.on(vary(self.truth.network, dict(changes)))
            return attempt.giving(attempt.value)
        except HopmapError:
            return None

    def is_right_under(self, changes: Changes, answer: Answer) -> bool | None:
        other = self._under(changes)
        return None if other is None else answer.fits(other)

    def _reliance(self, answer: Answer) -> Iterator[Note]:
        """Say which unstated conventions a right answer needs, or may need if that is slow."""
        if self.search.is_large:
            keys = self.open_keys
            note = say("It may rely on {keys}, which the problem does not state.")
        else:
            keys = [key for key in self.open_keys if self._relies_on(key, answer)]
            note = say("It relies on {keys}, which the problem does not state.")
        if keys:
            written = self.truth.network.conventions.written
            yield Note(note.filled(keys=listed(f"{key} = {written(key)}" for key in keys)))

    def _relies_on(self, key: str, answer: Answer) -> bool:
        verdicts = (self.is_right_under(((key, x),), answer) for x in OPEN_CONVENTIONS[key])
        return False in verdicts


def explained(fault: Judgement, answer: Answer, found: Sequence[Explanation]) -> Judgement:
    """Return `fault` with the causes in `found`, and a remark on each of the likeliest."""
    found, notes = sorted(found, key=_rarity), list(fault.remarks)
    by_causes: dict[tuple[str, ...], Explanation] = {}
    for mistakes in found:
        by_causes.setdefault(tuple(mistake.cause for mistake in mistakes), mistakes)
    for names, mistakes in list(by_causes.items())[:_MOST_EXPLANATIONS_SHOWN]:
        advice = together(*(mistake.advice_for(answer.truth) for mistake in mistakes))
        if mistakes is not found[0]:
            wordings = say("or {cause}: {advice}"), say("Another possible cause: {advice}")
        elif answer.could_be_a_guess:
            wordings = say("perhaps {cause}: {advice}"), say("A possible cause: {advice}")
        elif len(by_causes) > 1:
            wordings = say("{cause}: {advice}"), say("A possible cause: {advice}")
        else:
            wordings = say("{cause}: {advice}"), say("The likely cause: {advice}")
        notes.append(Note(*(x.filled(cause=listed(names), advice=advice) for x in wordings)))
    causes = dict.fromkeys([*fault.causes, *(name for names in by_causes for name in names)])
    return replace(fault, remarks=tuple(notes), causes=tuple(causes), explanations=tuple(found))


class Search:
    """The wrong values of one question, computed when first needed and kept for a whole class.

    How many are tried follows from the network's size alone, so every answer meets the same ones.
    """

    def __init__(self, truth: Evaluation) -> None:
        self.truth, self.start = truth, Attempt.of(truth)
        self._refused: set[Explanation] = set()
        is_parameter = truth.ask.gives in (Quantity.WEIGHTS, Quantity.THRESHOLDS)
        has_start = bool(truth.arguments.keys() & {"state", "start", "x", "y", "v", "h"})
        self._is_local = is_parameter or has_start or not self.start.uses_weights

    @cached_property
    def _tries(self) -> int:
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
        return self._tries < _FEWEST_TRIES

    @cached_property
    def _possible(self) -> list[Mistake]:
        return mistakes_in(self.start)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Those that are tried: all that can be made here, or else the likeliest."""
        if len(self._possible) <= self._tries:
            return self._possible
        likeliest = sorted(self._possible, key=lambda mistake: mistake.rarity)[: self._tries]
        return [mistake for mistake in self._possible if mistake in likeliest]

    @cached_property
    def _showing(self) -> list[Mistake]:
        """The mistakes that change the value."""
        return [mistake for mistake in self.mistakes if self.wrong((mistake,))]

    @cached_property
    def is_cut_short(self) -> bool:
        """Whether some single mistake is too much work to try."""
        if len(self.mistakes) < len(self._possible):
            return True
        return any((m,) in self._refused for m in set(self.mistakes).difference(self._showing))

    @cached_property
    def _pairs(self) -> list[Explanation]:
        """The pairs that hold a common mistake, the likeliest first."""
        is_quick = self._is_local and self.truth.ask.gives in _QUICK
        showing = [mistake for mistake in self._showing if mistake.is_common or is_quick]
        pairs = (pair for pair in pairs_of(showing) if pair[0].is_common or pair[1].is_common)
        return sorted(pairs, key=_rarity)[: self._tries - len(self.mistakes)]

    @remembered
    def explain(self, answer: Answer) -> list[Explanation]:
        """Return each single mistake that gives `answer` or, if there is none, each pair."""
        if answer.choices < _CHOICES_FOR_SINGLES:
            return self._fitting(zip(m for m in self.mistakes if m.cause == "tie-rule"), answer)
        found = self._fitting(zip(self._showing), answer)
        if found or answer.choices < _CHOICES_FOR_PAIRS:
            return found
        most = max(_FEWEST_PAIRS, answer.choices // _CHOICES_PER_PAIR)
        return self._fitting(self._pairs[:most], answer)

    def _fitting(self, tried: Iterable[Explanation], answer: Answer) -> list[Explanation]:
        return [mistakes for mistakes in tried if any(map(answer.fits, self.wrong(mistakes)))]

    @remembered
    def wrong(self, mistakes: Explanation) -> list[Attempt]:
        """Return the attempts with these mistakes that do not give the true value."""
        attempts = [self.start]
        with allowing(OPERATIONS // _SHARES_OF_THE_BUDGET):
            for mistake in mistakes:
                attempts = [changed for each in attempts for changed in mistake.made_in(each)]
            return [each for each in attempts if self._differs(each, mistakes)]

    def _differs(self, attempt: Attempt, mistakes: Explanation) -> bool:
        try:
            is_same = _is_same(attempt.value, self.truth.value)
        except LimitError:
            self._refused.add(mistakes)
            return False
        except HopmapError:
            return False
        return attempt.truncates or attempt.accepts is not None or not is_same

    def harmless(self) -> list[str]:
        """Return the common causes that can be made here, and yet leave the value unchanged."""
        common = [m for m in self.mistakes if m.is_common and m.cause not in _RARELY_ARISING]
        showing = {mistake.cause for mistake in common if self.wrong((mistake,))}
        possible = {mistake.cause for mistake in common if mistake.made_in(self.start)}
        is_unsure = len(self.mistakes) < len(self._possible) or self._refused
        return [] if is_unsure else sorted(possible - showing)


def _is_same(value: object, true: object) -> bool:
    """Proving two irrational numbers equal is slow, and no answer tells such near ones apart."""
    if value is true:
        return True
    if isinstance(value, Real) and isinstance(true, Real):
        return bool(value.ball().overlaps(true.ball()))
    if isinstance(value, dict) and isinstance(true, dict):
        return value.keys() == true.keys() and all(_is_same(value[key], true[key]) for key in true)
    return bool(value == true)


def pairs_of(mistakes: Sequence[Mistake]) -> Iterator[Explanation]:
    return (pair for pair in combinations(mistakes, 2) if pair[0].cause != pair[1].cause)


def _rarity(mistakes: Explanation) -> list[int]:
    """Return a key that sorts the likeliest explanation first."""
    return sorted((mistake.rarity for mistake in mistakes), reverse=True)
