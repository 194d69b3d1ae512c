"""The verdict on an answer by itself."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from hopmap.asks.ask import Trait
from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError
from hopmap.marking.attempts import Answer, Attempt
from hopmap.marking.fillers import is_all_zero
from hopmap.marking.reasons import reasons
from hopmap.marking.search import Explanation, Search, rarity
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
    style: Style = field(default_factory=Style)

    @property
    def notes(self) -> tuple[str, ...]:
        """The lecturer's remarks, in English."""
        return tuple(as_text(note.for_lecturer, self.style) for note in self.remarks)

    def noting(self, *notes: Note) -> "Judgement":
        return replace(self, remarks=(*self.remarks, *notes)) if notes else self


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
        self._open = [key for key in OPEN_CONVENTIONS if key in unstated]
        self._alternatives: dict[Changes, Attempt | None] = {}
        self._diagnoses: dict[tuple[Answer, Judgement], Judgement] = {}
        self._unrounded: Attempt | None = None
        if unrounded := truth.network.unrounded:
            meant = replace(unrounded, conventions=truth.network.conventions)
            self._unrounded = self.search.start.on(meant)

    def verdict(self, answer: Answer) -> Judgement:
        first = self.compare(answer)
        if first.verdict.is_right:
            return first.noting(*self._reliance(answer))
        return self.depends(answer) or self.diagnose(answer, first)

    def compare(self, answer: Answer) -> Judgement:
        """Return the verdict under the conventions in force, without looking for causes."""
        try:
            result = answer.compare(self.truth.value)
        except HopmapError as error:
            return Judgement(Verdict.UNREADABLE, (Note(str(error)),))
        if result.is_right:
            return Judgement(Verdict(result.match), share=Fraction(1))
        notes = (Note.for_both(result.detail),) if result.detail else ()
        causes = (result.cause,) if result.cause else ()
        return Judgement(
            Verdict.WRONG, notes, causes, result.share, entries=result.entries, style=self._style
        )

    def diagnose(self, answer: Answer, fault: Judgement) -> Judgement:
        """Return `fault` with its reasons and causes. Many students make the same."""
        if (answer, fault) not in self._diagnoses:
            self._diagnoses[answer, fault] = self._diagnose(answer, fault)
        return self._diagnoses[answer, fault]

    def _diagnose(self, answer: Answer, fault: Judgement) -> Judgement:
        if fault.verdict is Verdict.UNREADABLE:
            return fault
        fault = fault.noting(*map(Note.for_both, reasons(self.truth, answer.value)))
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
        for count in range(1, len(self._open) + 1):
            if fitting := [c for c in self._changes(count) if self._is_right_under(c, answer)]:
                ways = either(listed(map(" = ".join, changes)) for changes in fitting)
                note = say("It is right under {keys}, which the problem does not state.", keys=ways)
                names = (_CAUSE_NAMES.get(key, key) for changes in fitting for key, _ in changes)
                return Judgement(Verdict.DEPENDS, (Note(note),), tuple(dict.fromkeys(names)))
        return None

    def _changes(self, count: int) -> Iterator[Changes]:
        """Yield each way to change `count` of the conventions that the problem leaves unstated."""
        stated = self.truth.network.conventions.stated
        for keys in combinations(self._open, count):
            for values in product(*(OPEN_CONVENTIONS[key] for key in keys)):
                changes = tuple(zip(keys, values, strict=True))
                if "strict" in keys and "tie" not in (*keys, *stated):
                    yield from ((("tie", tie), *changes) for tie in ("on", "off"))
                else:
                    yield changes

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

    def _reliance(self, answer: Answer) -> Iterator[Note]:
        """Say which unstated conventions a right answer needs, or may need if that is slow."""
        if self.search.is_large:
            keys = self._open
            note = say("It may rely on {keys}, which the problem does not state.")
        else:
            keys = [key for key in self._open if self._relies_on(key, answer)]
            note = say("It relies on {keys}, which the problem does not state.")
        if keys:
            written = self.truth.network.conventions.written
            yield Note(note.filled(keys=listed(f"{key} = {written(key)}" for key in keys)))

    def _relies_on(self, key: str, answer: Answer) -> bool:
        verdicts = (self._is_right_under(((key, x),), answer) for x in OPEN_CONVENTIONS[key])
        return False in verdicts


def explained(fault: Judgement, answer: Answer, found: Sequence[Explanation]) -> Judgement:
    """Return `fault` with the causes in `found`, and a remark on each of the likeliest."""
    found = sorted(found, key=rarity)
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
        fault = fault.noting(
            Note(*(x.filled(cause=listed(names), advice=advice) for x in wordings))
        )
    causes = dict.fromkeys([*fault.causes, *(m.cause for mistakes in found for m in mistakes)])
    return replace(fault, causes=tuple(causes), explanations=tuple(found))
