"""Every named mistake: a row for each way to make it, and where it can be made."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from operator import neg

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.question import Evaluation
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding
from hopmap.marking import reworks
from hopmap.marking.attempts import Attempt, parameter
from hopmap.marking.reworks import Rework, convention, finishing, in_row, weights_times
from hopmap.networks.conventions import choices
from hopmap.text.message import say, together
from hopmap.text.values import Text

Precondition = Callable[[Attempt], object]

_COMMON = (
    *("unit-choice", "exponent-sign", "energy-sign", "energy-no-half", "factor-two"),
    *("threshold-sign", "tie-rule", "synchronous", "diagonal", "threshold-ignored", "scale"),
    "raw-hebb",
)
"""From the likeliest down."""

_HALF = Fraction(1, 2)


@dataclass(frozen=True, eq=False)
class Mistake:
    """One way to make the mistake that `cause` names.

    Attributes
    ----------
    advice
        What the student is told. The problem's own sentence on the convention `key` follows it.
    where
        What must all hold of a question for the mistake to be possible.
    is_usual
        False for an unlikely way to make a common mistake.
    """

    cause: str
    advice: Text
    rework: Rework
    where: tuple[Precondition, ...]
    _: KW_ONLY
    key: str = ""
    is_usual: bool = True

    @cached_property
    def is_common(self) -> bool:
        """Whether students often make it along with another."""
        return self.is_usual and self.cause in _COMMON

    @cached_property
    def rarity(self) -> int:
        return _COMMON.index(self.cause) if self.is_common else len(_COMMON)

    def made_in(self, attempt: Attempt) -> list[Attempt]:
        """Return each way to make this mistake in an attempt."""
        if len(attempt.truth.temperatures) > 1:
            return attempt.changed(reworks.in_some_rows, self.rework)
        return attempt.changed(self.rework)

    def advice_for(self, truth: Evaluation) -> Text:
        return together(self.advice, truth.network.rule(self.key) if self.key else None)


@cache
def _gives(*quantities: Quantity) -> Precondition:
    return lambda attempt: attempt.ask.gives in quantities


def _updates(*updates: str) -> Precondition:
    """The long run at a temperature is found from energies, and not by following updates."""
    return lambda attempt: (
        "update" in attempt.truth.convention_keys
        and attempt.network.conventions.update in updates
        and not (
            "temperature" in attempt.ask.parameters and Quantity.ENERGY in attempt.ask.computed_from
        )
    )


@cache
def _reads(key: str) -> Precondition:
    return lambda attempt: key in attempt.truth.convention_keys


@cache
def _has(key: str) -> Precondition:
    return lambda attempt: any(parameter(attempt.network, key) or ())


def _uses_weights(attempt: Attempt) -> bool:
    return attempt.uses_weights


def _rests_on_patterns(attempt: Attempt) -> bool:
    return Trait.WITHOUT_WEIGHTS not in attempt.ask.traits


def _has_threshold_units(attempt: Attempt) -> bool:
    network = attempt.network
    has_rule = {"tie", "firing"}.intersection(network.convention_keys)
    return bool(has_rule) and parameter(network, "weights") is not None


def _has_given_square_weights(attempt: Attempt) -> bool:
    return "diagonal" in attempt.network.convention_keys and not attempt.network.recipe


def _is_rbm(attempt: Attempt) -> bool:
    return bool(attempt.network.kind == "rbm")


def _holds_units(attempt: Attempt) -> bool:
    return bool(attempt.network.conventions.clamp)


def _has_only_pairs(attempt: Attempt) -> bool:
    weights = parameter(attempt.network, "weights")
    if attempt.network.kind in ("bam", "rbm", "maxnet"):
        return True
    return bool(weights.is_symmetric and not weights.has_diagonal)


def _is_warm(attempt: Attempt) -> bool:
    return attempt.truth.is_warm


def _is_bipolar(attempt: Attempt) -> bool:
    return attempt.network.units is Coding.BIPOLAR


def _is_binary(attempt: Attempt) -> bool:
    return not _is_bipolar(attempt)


def _is_one_step(attempt: Attempt) -> bool:
    return bool(attempt.arguments.get("steps", 1) == 1)


def _is_energy(attempt: Attempt) -> bool:
    return attempt.ask.gives in (Quantity.ENERGY, Quantity.ENERGY_CHANGE, Quantity.BARRIER)


def _is_of_one_unit(attempt: Attempt) -> bool:
    return attempt.ask.gives is Quantity.ENERGY and "unit" in attempt.arguments


def _lacks_half(attempt: Attempt) -> bool:
    plain_form = "standard" if attempt.network.kind in ("bam", "rbm") else "no-half"
    is_reported = _is_energy(attempt) and not _is_of_one_unit(attempt)
    return is_reported and attempt.network.conventions.energy_form == plain_form


def _has_half(attempt: Attempt) -> bool:
    needs_energy = _is_energy(attempt) or Quantity.ENERGY in attempt.ask.computed_from
    if _is_rbm(attempt):
        return False
    is_of_fields = attempt.ask.gives is Quantity.ARROWS
    return needs_energy and not (is_of_fields or _lacks_half(attempt) or _is_of_one_unit(attempt))


def _has_gap(times_field: int) -> Precondition:
    return lambda attempt: getattr(attempt.network, "gap_factor", 1) == times_field


_DISCRETE = (_uses_weights, _has_threshold_units)


def _learning() -> Iterator[Mistake]:
    """These come first, because the other mistakes fix the weights."""
    where = (_rests_on_patterns,)
    advice = say("The values 0 and 1 are multiplied. Write the patterns with $±1$ first.")
    yield Mistake("raw-hebb", advice, reworks.rule("hebb", "raw"), where)
    advice = say("The patterns are written with $±1$, but this rule multiplies 0 and 1.")
    yield Mistake("raw-hebb", advice, reworks.rule("raw", "hebb"), where)
    advice = say("The mean activity $ρ$ is not subtracted from the values 0 and 1.")
    for used in ("raw", "hebb"):
        yield Mistake("activity-ignored", advice, reworks.rule("covariance", used), where)
    learned = (_gives(Quantity.WEIGHTS, Quantity.THRESHOLDS),)
    advice = say("This is one pass too few.")
    yield Mistake("stopped-early", advice, reworks.steps_changed(-1, "passes"), learned)
    advice = say("This is one pass too many.")
    yield Mistake("off-by-one", advice, reworks.steps_changed(1, "passes"), learned)
    advice = say("The diagonal of the weights is kept. Set each $w_(ii)$ to 0.")
    yield Mistake("diagonal", advice, convention("diagonal", "keep"), where)
    advice = say("The diagonal of the weights is set to 0, but this problem keeps it.")
    yield Mistake("diagonal", advice, convention("diagonal", "zero"), where)
    for scale, advice in {
        "1": say("The sum over the patterns is not scaled."),
        "1/N": say("The sum over the patterns is divided by the number of units."),
        "1/P": say("The sum over the patterns is divided by their number."),
    }.items():
        rework = convention("scale", scale)
        yield Mistake("scale", advice, rework, where, key="scale", is_usual=scale != "1/P")
    advice = say("This is the scalar product. Divide it by the number of units.")
    yield Mistake(
        "scale",
        advice,
        lambda attempt: finishing(lambda x: x * attempt.network.size)(attempt),
        (_gives(Quantity.SIMILARITY),),
    )
    advice = say("This is the share of units that agree. Subtract the share that differ.")
    yield Mistake("score", advice, finishing(lambda x: (x + 1) / 2), (_gives(Quantity.SIMILARITY),))


def _conventions() -> Iterator[Mistake]:
    for cause, key, values, advice in (
        ("tie-rule", "tie", choices("tie"), say("A field of 0 is settled by another rule.")),
        ("sampling", "sampling", choices("sampling"), say("The chain is made in another way.")),
        (
            "hidden-terms",
            "hidden_terms",
            choices("hidden_terms"),
            say("States and expected values of the hidden units are mixed up."),
        ),
        ("score", "score", choices("score"), say("The patterns are scored in another way.")),
        ("clip", "clip", (True, False), say("Negative activations are treated in another way.")),
    ):
        where: tuple[Precondition, ...] = _reads(key), _rests_on_patterns
        for value in values:
            rework, is_usual = convention(key, value), value not in ("coin", "zero")
            yield Mistake(cause, advice, rework, where, key=key, is_usual=is_usual)
    advice = say("All units are updated at once. Update one at a time, from the latest state.")
    where = (_updates("random", "sequential"),)
    yield Mistake("synchronous", advice, convention("update", "synchronous"), where)
    advice = say("The units are updated in turn. Take every field from the same old state.")
    where = (_updates("synchronous"),)
    yield Mistake("sequential", advice, convention("update", "sequential"), where)
    advice = say("The units are updated in the order of their numbers.")
    where = (_updates("sequential"),)
    yield Mistake("update-order", advice, reworks.natural_order, where, key="update")


def _fields() -> Iterator[Mistake]:
    advice = say("A unit that is off is counted as 0. Here it counts as $-1$.")
    yield Mistake("unit-coding", advice, reworks.recoded, (*_DISCRETE, _is_bipolar))
    advice = say("A unit that is off is counted as $-1$. Here it counts as 0.")
    yield Mistake("unit-coding", advice, reworks.recoded, (*_DISCRETE, _is_binary))
    advice = say("The self-connections $w_(ii)$ are left out.")
    where: tuple[Precondition, ...] = (*_DISCRETE, _has_given_square_weights)
    yield Mistake("diagonal", advice, reworks.without_diagonal, where)
    advice = say("Rows and columns of the weights are swapped. Row $i$ belongs to unit $i$.")
    yield Mistake("transposed", advice, reworks.weights_transposed, (_uses_weights,))
    yield Mistake("transposed", advice, finishing(Matrix.transposed), (_gives(Quantity.WEIGHTS),))
    added = say("The thresholds have the wrong sign. They are subtracted from the field.")
    of_biases = (
        say("The biases have the wrong sign. They are added to the field."),
        say("The biases are left out."),
    )
    of_inputs = (
        say("The inputs have the wrong sign. They are added to the field."),
        say("The inputs are left out."),
    )
    for keys, (negated, ignored) in {
        ("thresholds",): (added, say("The thresholds are left out.")),
        ("biases",): of_biases,
        ("visible_biases",): of_biases,
        ("hidden_biases",): of_biases,
        ("visible_biases", "hidden_biases"): of_biases,
        ("inputs",): of_inputs,
    }.items():
        where = (_uses_weights, *map(_has, keys))
        yield Mistake("threshold-sign", negated, reworks.vectors_times(-1, *keys), where)
        yield Mistake("threshold-ignored", ignored, reworks.vectors_times(0, *keys), where)
    where = (_gives(Quantity.DESIGN),)
    yield Mistake("threshold-sign", added, reworks.thresholds_read_negated, where)
    advice = say("The gain is left out. Multiply the field by $λ$ first.")
    yield Mistake("gain-ignored", advice, reworks.gain_of_one, (_uses_weights,))


def _energies() -> Iterator[Mistake]:
    form = "energy_form"
    advice = say("The factor $½$ of the energy is missing. Count each pair of units once.")
    yield Mistake("energy-no-half", advice, weights_times(2), (*_DISCRETE, _has_half))
    advice = say("The energy is given a factor $½$ that it does not have here.")
    halved = weights_times(_HALF)
    yield Mistake("energy-no-half", advice, halved, (*_DISCRETE, _lacks_half), key=form)
    advice = say("Each pair of units is counted once, and the sum is still halved.")
    yield Mistake("halved-twice", advice, halved, (*_DISCRETE, _has_half, _gives(Quantity.ENERGY)))
    advice = say("The sign is reversed.")
    yield Mistake("energy-sign", advice, finishing(neg), (*_DISCRETE, _is_energy), key=form)
    advice = say("These states have the highest energy. A ground state has the lowest.")
    yield Mistake("energy-sign", advice, reworks.energy_negated, (_gives(Quantity.GROUND_STATES),))
    advice = say("The sign is reversed.")
    yield Mistake(
        "energy-sign", advice, reworks.energy_negated, (_gives(Quantity.LEVELS),), key=form
    )
    advice = say("The arrows point the wrong way. A unit takes the sign of its field.")
    yield Mistake("energy-sign", advice, reworks.energy_negated, (_gives(Quantity.ARROWS),))
    change = _gives(Quantity.ENERGY_CHANGE)
    advice = say("The factor 2 is missing: a bipolar unit that flips changes by 2.")
    yield Mistake("factor-two", advice, finishing(lambda x: x / 2), (change, _is_bipolar))
    advice = say("There is a factor 2 too many: a binary unit that flips changes by 1.")
    yield Mistake("factor-two", advice, finishing(lambda x: x * 2), (change, _is_binary))


def _chances() -> Iterator[Mistake]:
    warm = (*_DISCRETE, _is_warm)
    advice = say(
        "The exponent has the wrong sign. A positive field, or a low energy, is the more likely."
    )
    yield Mistake("exponent-sign", advice, reworks.energy_negated, warm)
    for advice, factor, usual_gap in (
        (say("The exponent is half of what it should be."), Fraction(2), 2),
        (say("The exponent is twice what it should be."), _HALF, 1),
    ):
        for gap in (1, 2):  # It is usual to drop a 2 that is there, or to add one that is not.
            rework, where = reworks.temperature_times(factor), (*warm, _has_gap(gap))
            yield Mistake("factor-two", advice, rework, where, is_usual=gap == usual_gap)
    advice = say("The temperature is left out. Divide the exponent by $T$.")
    yield Mistake("temperature-ignored", advice, reworks.temperature_of_one, warm)
    advice = say("This is $e^(-E/T)$. Divide it by $Z$, the sum over all states.")
    where = (*warm, _gives(Quantity.EQUILIBRIUM))
    yield Mistake("unnormalised", advice, reworks.unnormalised, where)
    row = (_gives(Quantity.TRANSITION), _updates("random"), _is_one_step)
    advice = say("The factor $1/N$ is missing: a unit must be chosen before it can change.")
    ways = reworks.chosen_units, reworks.chosen_units_with_rest, reworks.moves_of_chosen_units
    yield Mistake("unit-choice", advice, in_row(*ways), row)
    advice = say("The probability of staying in the state is left out. A row adds up to 1.")
    yield Mistake("stay-omitted", advice, in_row(reworks.moves), row)
    advice = say("The chance is shared among the units that can flip. Any unit may be chosen.")
    yield Mistake("chance-shared", advice, in_row(reworks.moves_sharing_all), row)
    advice = say("The held units are counted too. Only a free unit can be chosen.")
    yield Mistake("held-counted", advice, in_row(reworks.held_units_counted), (*row, _holds_units))


def _from_data() -> Iterator[Mistake]:
    step = (_gives(Quantity.LEARNING_STEP),)
    advice = say("The phases are swapped. The mean of the data comes first.")
    yield Mistake("phases-swapped", advice, finishing(neg), step)
    advice = say("The rate is left out.")
    yield Mistake("rate-ignored", advice, lambda attempt: [attempt.given(rate=None)], step)
    advice = say("This is the sum over the data. Take their mean.")
    yield Mistake("sum-not-mean", advice, reworks.summed_over_data, step)
    advice = say("These are the new values. Give only their change.")
    yield Mistake("change-added", advice, reworks.added_to_parameters, step)
    advice = say("Rows and columns of the weights are swapped. Row $i$ belongs to unit $i$.")
    yield Mistake("transposed", advice, reworks.step_transposed, step)
    logarithms = (_gives(Quantity.DIVERGENCE, Quantity.LOG_PARTITION, Quantity.FREE_ENERGY),)
    advice = say("The logarithm has another base. Take the natural one.")
    yield Mistake(
        "log-base",
        advice,
        reworks.in_other_base,
        (_gives(Quantity.DIVERGENCE, Quantity.LOG_PARTITION),),
    )
    yield Mistake("energy-sign", say("The sign is reversed."), finishing(neg), logarithms)


def _methods() -> Iterator[Mistake]:
    advice = say("The states are read from the right. Unit 1 comes first.")
    yield Mistake("bit-order", advice, reworks.read_backwards, (_uses_weights,))
    advice = say("The old fields are used for the whole pass. Compute each from the latest state.")
    where = _gives(Quantity.RUN), _updates("sequential")
    yield Mistake("synchronous", advice, reworks.stale_fields, where)
    advice = say("The run is right so far, but it is not finished.")
    where = _gives(Quantity.NEXT_STATE, Quantity.RUN, Quantity.END), _has_threshold_units
    yield Mistake("stopped-early", advice, reworks.stopped_early, where)
    stepped = (_gives(Quantity.ACTIVATIONS, Quantity.TRANSITION, Quantity.STEPS_TO_WINNER),)
    advice = say("This is one step too few. The start is step 0.")
    yield Mistake("stopped-early", advice, reworks.steps_changed(-1), stepped)
    advice = say("This is one step too many. The start is step 0.")
    yield Mistake("off-by-one", advice, reworks.steps_changed(1), stepped)
    iterated = (_gives(Quantity.ACTIVATIONS, Quantity.ITERATIONS),)
    advice = say("Each unit inhibits itself too. Sum over the other units only.")
    yield Mistake("self-inhibition", advice, reworks.inhibited(by_itself=True), iterated)
    advice = say("New activations are used within a step. Take them all from the step before.")
    yield Mistake("sequential", advice, reworks.inhibited(in_turn=True), iterated)
    capped = (_gives(Quantity.ACTIVATIONS, Quantity.ITERATIONS, Quantity.SCORES),)
    yield Mistake("cap-ignored", say("The upper bound is left out."), reworks.without_cap, capped)
    for advice, score in (
        (say("This is the Hamming distance."), lambda matches, size: size - matches),
        (say("This is the dot product."), lambda matches, size: 2 * matches - size),
    ):
        rework = reworks.scores_from_matches(score)
        yield Mistake("score", advice, rework, (_gives(Quantity.SCORES),), key="score")


def _reporting() -> Iterator[Mistake]:
    advice = say("These are the stored patterns. Test each, and look for other stable states.")
    where = (_gives(Quantity.STABLE_STATES, Quantity.STABLE_COUNT),)
    yield Mistake("patterns-only", advice, reworks.patterns_only, where)
    advice = say("The negatives of the stored patterns are left out. Test them too.")
    where = (
        _gives(Quantity.STABLE_STATES, Quantity.SPURIOUS, Quantity.GROUND_STATES, Quantity.ADDABLE),
    )
    yield Mistake("negatives-missed", advice, reworks.without_negatives, where)
    advice = say("These are the stable states alone. A cycle is an attractor too.")
    yield Mistake("cycles-missed", advice, reworks.without_cycles, (_gives(Quantity.ATTRACTORS),))
    yield Mistake(
        "can-or-must",
        say("The states that can end there are mixed up with those that must."),
        lambda attempt: [attempt.given(sure=not attempt.arguments.get("sure"))],
        (_gives(Quantity.BASIN),),
    )
    advice = say("Each direction is counted. A symmetric pair counts once.")
    pairs = _gives(Quantity.CONNECTIONS), _has_only_pairs
    yield Mistake("pairs-twice", advice, finishing(lambda count: 2 * count), pairs)
    advice = say("This is written backwards. Unit 1 comes first.")
    yield Mistake("bit-order", advice, reworks.written_backwards, _DISCRETE)
    advice = say("The decimals are cut off. Round the last one.")
    yield Mistake("truncated", advice, lambda attempt: [replace(attempt, truncates=True)], ())


MISTAKES = (
    *(*_learning(), *_conventions(), *_fields(), *_energies(), *_chances()),
    *(*_from_data(), *_methods(), *_reporting()),
)
"""Two mistakes are made in this order: changes to the network, then to the way of working."""


def mistakes_in(question: Attempt) -> list[Mistake]:
    holds = cache(lambda condition: condition(question))
    return [each for each in MISTAKES if all(map(holds, each.where))]
