"""Every named mistake: a row for each way to make it."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cache
from operator import neg

from hopmap.discrete import unit_rule as firing
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding
from hopmap.marking import methods, parameters
from hopmap.marking.attempts import Attempt, Rework, finishing, where
from hopmap.marking.parameters import convention, vector_times, weights_times
from hopmap.networks.conventions import MEANINGS


@dataclass(frozen=True, eq=False)
class Mistake:
    """One way to make the mistake that `cause` names.

    Attributes
    ----------
    advice
        A sentence for the student. ``{tie}`` stands for the problem's own convention.
    asks
        The asks in which it can be made: ``*`` for all, and ``+`` for all that use the weights.
    is_usual
        False for an unlikely way to make a common mistake.
    """

    cause: str
    advice: str
    rework: Rework
    _: KW_ONLY
    asks: str = "+"
    networks: str = "hopfield"
    is_usual: bool = True

    @property
    def is_common(self) -> bool:
        """Whether students often make it along with another."""
        return self.is_usual and self.cause in _COMMON

    @property
    def rarity(self) -> int:
        return _COMMON.index(self.cause) if self.is_common else len(_COMMON)


_COMMON = (
    *("unit-choice", "exponent-sign", "energy-sign", "energy-no-half", "factor-two"),
    *("threshold-sign", "tie-rule", "synchronous", "diagonal", "threshold-ignored", "scale"),
    "raw-hebb",
)
"""From the likeliest down."""

_HALF = Fraction(1, 2)
_WITHOUT_WEIGHTS = (
    *("weights", "design", "storable", "capacity", "bit_error", "overlaps", "critical_penalty"),
)
_LEARNED = "weights +"
_DISCRETE, _CONTESTS = "hopfield bam", "hamming maxnet"
_RUNS = "step trajectory recall attractors basin absorption transition"
_ENERGIES = "energy energy_change barrier"
_EXPONENTS = "firing transition stationary partition annealing mean_energy entropy sample"


def _learning() -> Iterable[Mistake]:
    """These come first, because the other mistakes fix the weights."""
    rows = {
        ("hebb", "raw"): "the 0/1 values are multiplied; map the patterns to ±1 first",
        ("raw", "hebb"): "the patterns are mapped to ±1, but this rule multiplies the 0/1 values",
    }
    for rules, advice in rows.items():
        yield Mistake(
            "raw-hebb", advice, parameters.rule(*rules), asks=_LEARNED, networks=_DISCRETE
        )
    for value, advice in {
        "keep": "the diagonal of the weights is kept; set each wᵢᵢ to 0",
        "zero": "the diagonal of the weights is set to 0, but this problem keeps it",
    }.items():
        yield Mistake("diagonal", advice, convention("diagonal", value), asks=_LEARNED)
    for scale in ("1", "1/N", "1/P"):
        advice = f"the Hebb sum is scaled by {scale}, but this problem has {{scale}}"
        yield Mistake(
            "scale", advice, convention("scale", scale), asks=_LEARNED, is_usual=scale != "1/P"
        )


def _conventions() -> Iterable[Mistake]:
    for tie, meaning in MEANINGS["tie"].items():
        advice = f"here {meaning}, but this problem has {{tie}}"
        yield Mistake("tie-rule", advice, convention("tie", tie), networks=_DISCRETE)
    yield Mistake(
        "synchronous",
        "all units are updated at once; update one at a time, each from the latest state",
        convention("update", "synchronous"),
        asks=_RUNS,
    )
    yield Mistake(
        "sequential",
        "the units are updated one after another; take every field from the same old state",
        where(_updates("synchronous"), convention("update", "sequential")),
        asks=_RUNS,
    )
    yield Mistake(
        "update-order",
        "the units are updated as 1, 2, ..., but this problem has {update}",
        where(_updates("sequential"), parameters.natural_order),
        asks=_RUNS,
    )
    for score, meaning in MEANINGS["score"].items():
        advice = f"the score here is {meaning}, but this problem has {{score}}"
        yield Mistake("score", advice, convention("score", score), asks="*", networks="hamming")
    for clip, meaning in MEANINGS["clip"].items():
        advice = f"here {meaning}, but this problem has {{clip}}"
        yield Mistake("clip", advice, convention("clip", clip), networks=_CONTESTS)


def _fields() -> Iterable[Mistake]:
    yield Mistake(
        "unit-coding",
        "0/1 and ±1 are mixed up; in this problem a unit that is off counts as {low}",
        parameters.recoded,
        networks=_DISCRETE,
    )
    yield Mistake(
        "diagonal",
        "the self-connections wᵢᵢ are left out; include them",
        where(
            lambda a: not a.truth.network.recipe, parameters.weights(parameters.without_diagonal)
        ),
    )
    yield Mistake(
        "transposed",
        "rows and columns of the weights are swapped; row i belongs to unit i",
        parameters.weights(parameters.transposed),
        networks="hopfield bam continuous",
    )
    yield Mistake(
        "transposed",
        "the matrix is transposed; row i belongs to unit i",
        finishing(Matrix.transposed),
        asks="weights",
        networks="hopfield bam hamming",
    )
    for key, verb in (
        ("thresholds", "subtracted from"),
        ("biases", "added to"),
        ("inputs", "added to"),
    ):
        for cause, fault, factor in (
            ("threshold-sign", "have the wrong sign", -1),
            ("threshold-ignored", "are left out", 0),
        ):
            advice = f"the {key} {fault}; they are {verb} the field"
            yield Mistake(cause, advice, vector_times(key, factor), networks="hopfield continuous")
    yield Mistake(
        "threshold-sign",
        "this works if the thresholds are added to the field; they are subtracted, so negate them",
        parameters.thresholds_read_negated,
        asks="design",
    )
    yield Mistake(
        "gain-ignored",
        "the gain is left out; multiply the field by λ first",
        parameters.gain_of_one,
        networks="continuous",
    )


def _energies() -> Iterable[Mistake]:
    yield Mistake(
        "energy-no-half",
        "this is the energy without the factor ½; count each pair of units once",
        where(_has_half, weights_times(2)),
        asks=f"{_ENERGIES} ground_states stationary partition",
        networks=_DISCRETE,
    )
    yield Mistake(
        "energy-no-half",
        "this is the energy with a factor ½, but this problem has {energy_form}",
        where(_lacks_half, weights_times(_HALF)),
        asks=_ENERGIES,
        networks=_DISCRETE,
    )
    yield Mistake(
        "halved-twice",
        "each pair of units is counted once and then halved; the ½ is for the sum over both orders",
        where(_has_half, weights_times(_HALF)),
        asks="energy",
    )
    yield Mistake(
        "energy-sign",
        "the sign is reversed; this problem has {energy_form}, and a change is after minus before",
        finishing(neg),
        asks=_ENERGIES,
        networks=_DISCRETE,
    )
    yield Mistake(
        "energy-sign",
        "these states have the highest energy; a ground state has the lowest",
        parameters.energy_negated,
        asks="ground_states",
    )
    yield Mistake(
        "factor-two",
        "the factor 2 is missing; a bipolar unit that flips changes by 2",
        where(_is_bipolar, finishing(lambda change: change / 2)),
        asks="energy_change",
    )
    yield Mistake(
        "factor-two",
        "there is a factor 2 too many; a binary unit that flips changes by 1",
        where(lambda attempt: not _is_bipolar(attempt), finishing(lambda change: change * 2)),
        asks="energy_change",
    )


def _chances() -> Iterable[Mistake]:
    yield Mistake(
        "exponent-sign",
        "the exponent has the wrong sign; a positive field, or a low energy, is the more likely",
        where(methods.is_warm, parameters.energy_negated),
        asks=_EXPONENTS,
    )
    for size, factor in (("half", Fraction(2)), ("twice", _HALF)):
        advice = f"the exponent is {size} what it should be; this problem has {{firing}}"
        for gap in (1, 2):  # It is usual to drop a 2 that is there, or to add one that is not.
            rework = where(_has_gap(gap), methods.temperature_times(factor))
            is_usual = (gap == 2) == (size == "half")
            yield Mistake("factor-two", advice, rework, asks=_EXPONENTS, is_usual=is_usual)
    yield Mistake(
        "temperature-ignored",
        "the temperature is left out; divide the exponent by T",
        methods.temperature_of_one,
        asks=_EXPONENTS,
    )
    yield Mistake(
        "unnormalised",
        "this is e^(-E/T); divide it by Z, the sum over all states",
        methods.unnormalised,
        asks="stationary",
    )
    yield Mistake(
        "unit-choice",
        "the factor 1/n is missing; a unit must be chosen before it can change",
        methods.unit_always_chosen,
        asks="transition",
    )


def _methods() -> Iterable[Mistake]:
    yield Mistake(
        "bit-order",
        "the states are read from the right; unit 1 comes first",
        methods.read_backwards,
        networks="hopfield bam hamming",
    )
    yield Mistake(
        "synchronous",
        "the fields of the old state are used for the whole pass; compute each from the latest",
        where(_updates("sequential"), lambda attempt: [attempt.by(methods.stale_fields)]),
        asks="trajectory",
    )
    for asks, networks in (("step trajectory recall", "hopfield"), ("trajectory recall", "bam")):
        advice = "the run is right so far, but it is not finished; go on updating"
        yield Mistake("stopped-early", advice, methods.stopped_early, asks=asks, networks=networks)
    for cause, fault, change in (("stopped-early", "few", -1), ("off-by-one", "many", 1)):
        advice = f"this is one step too {fault}; the start is step 0"
        for asks, rework in (
            ("activations transition", methods.steps_changed(change)),
            ("steps_to_winner", finishing(methods.count_changed(change))),
        ):
            yield Mistake(cause, advice, rework, asks=asks, networks=f"hopfield {_CONTESTS}")
    yield Mistake(
        "self-inhibition",
        "each unit inhibits itself too; sum over the other units only",
        methods.inhibited(by_itself=True),
        asks="activations",
        networks=_CONTESTS,
    )
    yield Mistake(
        "sequential",
        "new activations are used within a step; take them all from the step before",
        methods.inhibited(in_turn=True),
        asks="activations",
        networks=_CONTESTS,
    )
    for name, score in (
        ("the Hamming distance", lambda matches, size: size - matches),
        ("the dot product of ±1 values", lambda matches, size: 2 * matches - size),
    ):
        advice = f"this is {name}, but this problem has {{score}}"
        rework = methods.scores_from_matches(score)
        yield Mistake("score", advice, rework, asks="scores", networks="hamming")


def _reporting() -> Iterable[Mistake]:
    yield Mistake(
        "patterns-only",
        "these are just the stored patterns; test each of them, and look for other stable states",
        methods.patterns_only,
        asks="stable_states stable_count",
        networks=_DISCRETE,
    )
    yield Mistake(
        "negatives-missed",
        "the negatives of the stored patterns are left out; test them too",
        methods.without_negatives,
        asks="stable_states spurious ground_states",
        networks=_DISCRETE,
    )
    yield Mistake(
        "cycles-missed",
        "these are the stable states alone; a cycle is an attractor too",
        finishing(methods.without_cycles),
        asks="attractors",
    )
    yield Mistake(
        "can-or-must",
        "the states that can end there are mixed up with those that must",
        methods.other_basin,
        asks="basin",
        networks=_DISCRETE,
    )
    yield Mistake(
        "bit-order",
        "this is written backwards; unit 1 comes first",
        finishing(methods.written_backwards),
        networks=_DISCRETE,
    )
    yield Mistake(
        "truncated",
        "the decimals are cut off; round the last one",
        methods.truncated,
        asks="*",
        networks="none hopfield bam hamming maxnet continuous",
    )


def _updates(update: str) -> Callable[[Attempt], bool]:
    return lambda attempt: attempt.network.conventions.update == update


def _has_gap(times_field: int) -> Callable[[Attempt], bool]:
    return lambda attempt: firing.gap(attempt.network, Fraction(1)) == times_field


def _is_bipolar(attempt: Attempt) -> bool:
    return attempt.network.units is Coding.BIPOLAR


def _is_of_one_unit(attempt: Attempt) -> bool:
    return attempt.ask == "energy" and "unit" in attempt.arguments


def _lacks_half(attempt: Attempt) -> bool:
    plain_form = "standard" if attempt.network.kind == "bam" else "no-half"
    is_reported = attempt.ask in _ENERGIES.split() and not _is_of_one_unit(attempt)
    return is_reported and attempt.network.conventions.energy_form == plain_form


def _has_half(attempt: Attempt) -> bool:
    return not (_lacks_half(attempt) or _is_of_one_unit(attempt))


MISTAKES = (
    *(*_learning(), *_conventions(), *_fields(), *_energies(), *_chances()),
    *(*_methods(), *_reporting()),
)
"""Two mistakes are made in this order: changes to the network, then to the way of working."""


@cache
def mistakes_in(kind: str, ask: str) -> tuple[Mistake, ...]:
    """Return the mistakes that can be made in an ask of a kind of network."""
    names = {ask, "*", *"+" * (ask not in _WITHOUT_WEIGHTS)}
    return tuple(m for m in MISTAKES if kind in m.networks.split() and names & {*m.asks.split()})
