"""Why a state does or does not belong to a set, or is or is not stable."""

from collections.abc import Callable, Iterator
from typing import Any

from hopmap.asks.ask import Quantity
from hopmap.asks.clamps import is_pair
from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip
from hopmap.marking.attempts import value_of
from hopmap.text.message import either, listed, say, together
from hopmap.text.values import Text, as_text

_MOST_EXPLAINED = 3
_MOST_FIELDS_SHOWN = 12


def reasons(truth: Evaluation, answer: Any) -> Iterator[Text]:
    """Yield a sentence on each of the first few items that a wrong answer lacks or adds."""
    gives, given = truth.ask.gives, truth.arguments
    if gives is Quantity.STABILITY:
        yield _stability(truth, given.get("state") or State(given["x"] + given["y"]))
    elif isinstance(answer, frozenset) and (why := _REASONS.get(gives)):
        true = frozenset(truth.value)
        for sentence, items in (
            (say("{item} is missing."), true - answer),
            (say("{item} does not belong."), answer - true),
        ):
            for item in sorted(items, key=lambda x: State(as_text(x)))[:_MOST_EXPLAINED]:
                try:
                    reason = None if "?" in as_text(item) else why(truth, item)
                except HopmapError:
                    continue
                if reason:
                    yield together(sentence.filled(item=item), reason)


def _one_layer(truth: Evaluation, item: Any) -> tuple[Any, State]:
    """Return the network and a state of it, with two layers joined into one."""
    network = getattr(truth.network, "hopfield", truth.network)
    return network, State("".join(item)) if is_pair(item) else item


def _stability(truth: Evaluation, item: Any) -> Text:
    network, state = _one_layer(truth, item)
    fields, tie = network.fields(state), network.conventions.tie
    for unit, field in enumerate(fields):
        is_filled_in = state[unit] == "?" and (field != 0 or tie != "keep")
        if not (is_filled_in or can_flip(field, state.is_on(unit), tie)):
            continue
        if field == 0:
            sentence = say("Unit {unit} has the field 0, so it can change.")
        elif field > 0:
            sentence = say("Unit {unit} has the field {field}, so it turns on.")
        else:
            sentence = say("Unit {unit} has the field {field}, so it turns off.")
        filled = sentence.filled(unit=network.unit_label(unit), field=field)
        return filled if field else together(filled, network.rule("tie"))
    if network.size > _MOST_FIELDS_SHOWN:
        return say("No field changes its unit.")
    return say("The fields {fields} change no unit.", fields=tuple(fields))


def _spuriousness(truth: Evaluation, item: Any) -> Text:
    network, state = _one_layer(truth, item)
    if state in network.patterns:
        return say("It is stored on purpose.")
    if item in truth.value and network.units.negative(state) in network.patterns:
        return say("The negative of a stored pattern counts as spurious.")
    return _stability(truth, item)


def _height(truth: Evaluation, item: State) -> Text:
    network, _ = _one_layer(truth, item)
    own, wanted = (network.reported_energy(state) for state in (item, truth.value[0]))
    if item in truth.value:
        return say("Its energy is {own}.", own=own)
    return say("Its energy is {own}, not {wanted}.", own=own, wanted=wanted)


def _fate(truth: Evaluation, item: State) -> Text | None:
    if hasattr(truth.network, "hopfield"):  # The item is one layer only.
        return None
    shares = value_of("absorption", truth.network, state=item)
    ends = [min(end) if isinstance(end, frozenset) and len(end) == 1 else end for end in shares]
    named = either(ends) if len(ends) <= _MOST_EXPLAINED else listed(ends, _MOST_EXPLAINED)
    return say("Where it ends: {ends}.", ends=named)


def _closure(truth: Evaluation, item: frozenset[State]) -> Text:
    if item in truth.value:
        return say("No update leads out of it.")
    for state in sorted(item):
        for after in value_of("transition", truth.network, state=state):
            if after not in item:
                return say("{state} can move to {after}.", state=state, after=after)
    return say("Not all of its states lead to each other.")


_REASONS: dict[Quantity | None, Callable[[Evaluation, Any], Text | None]] = {
    Quantity.STABLE_STATES: _stability,
    Quantity.UNSTABLE_PATTERNS: _stability,
    Quantity.SPURIOUS: _spuriousness,
    Quantity.GROUND_STATES: _height,
    Quantity.BASIN: _fate,
    Quantity.ATTRACTORS: _closure,
}
