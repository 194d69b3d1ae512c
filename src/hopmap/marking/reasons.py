"""Why a state is stable or not, and why an item belongs in a set or does not."""

from collections.abc import Callable, Iterator
from typing import Any

from hopmap.asks.ask import Quantity
from hopmap.asks.clamps import is_pair
from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError
from hopmap.exact.states import State
from hopmap.marking.attempts import value_of
from hopmap.text.message import either, listed, say, together
from hopmap.text.values import Text, as_text

_MOST_ITEMS_EXPLAINED, _MOST_ITEMS_NAMED, _MOST_FIELDS_SHOWN = 3, 6, 12


def reasons_for_items(truth: Evaluation, answer: frozenset[Any]) -> Iterator[Text]:
    """Yield why each of the first few items is missing from a set or extra, and name the rest."""
    true = frozenset(truth.value)
    for faulty, first, rest in (
        (true - answer, say("{item} is missing."), say("Also missing: {items}.")),
        (answer - true, say("{item} does not belong."), say("Also wrongly included: {items}.")),
    ):
        items = sorted(faulty, key=lambda item: State(as_text(item)))
        for item in items[:_MOST_ITEMS_EXPLAINED]:
            yield together(first.filled(item=item), _reason(truth, item))
        if unexplained := items[_MOST_ITEMS_EXPLAINED:]:
            yield rest.filled(items=listed(unexplained, _MOST_ITEMS_NAMED))


def _reason(truth: Evaluation, item: Any) -> Text | None:
    if "?" in as_text(item):
        return None
    if clamp := truth.network.conventions.clamp:
        states = item if isinstance(item, frozenset) else [item]
        marks = (pair for state in states for pair in zip(clamp, state, strict=True))
        if any(held not in ("*", mark) for held, mark in marks):
            return truth.network.rule("clamp")
    try:
        return REASONS[truth.ask.gives](truth, item)
    except HopmapError:
        return None


def _one_layer(truth: Evaluation, item: Any) -> tuple[Any, State]:
    """Return the network and a state of it, with two layers joined into one."""
    network = getattr(truth.network, "hopfield", truth.network)
    return network, State("".join(item)) if is_pair(item) else item


def stability(truth: Evaluation, item: Any) -> Text:
    from hopmap.discrete.dynamics.updates import changing_units  # A right answer needs none of it.

    network, state = _one_layer(truth, item)
    fields, changing = network.fields(state), changing_units(network, state)
    if not changing:
        if network.size > _MOST_FIELDS_SHOWN:
            return say("No field changes its unit.")
        free = tuple(fields[unit] for unit in network.free)
        return say("The fields {fields} change no unit.", fields=free)
    unit, value = network.unit_label(changing[0]), fields[changing[0]]
    if value > 0:
        return say("Unit {unit} has the field {field}, so it turns on.", unit=unit, field=value)
    if value < 0:
        return say("Unit {unit} has the field {field}, so it turns off.", unit=unit, field=value)
    tied = say("Unit {unit} has the field 0, so it can change.", unit=unit)
    return together(tied, network.rule("tie"))


def _spuriousness(truth: Evaluation, item: Any) -> Text:
    network, state = _one_layer(truth, item)
    if state in network.patterns:
        return say("It is stored on purpose.")
    if item in truth.value and network.units.negative(state) in network.patterns:
        return say("The negative of a stored pattern counts as spurious.")
    return stability(truth, item)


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
    most = _MOST_ITEMS_EXPLAINED
    named = either(ends) if len(ends) <= most else listed(ends, most)
    return say("Where it ends: {ends}.", ends=named)


def _closure(truth: Evaluation, item: frozenset[State]) -> Text:
    if item in truth.value:
        return say("No update leads out of it.")
    for state in sorted(item):
        for after in value_of("transition", truth.network, state=state):
            if after not in item:
                return say("{state} can move to {after}.", state=state, after=after)
    return say("Not all of its states lead to each other.")


REASONS: dict[Quantity | None, Callable[[Evaluation, Any], Text | None]] = {
    Quantity.STABLE_STATES: stability,
    Quantity.UNSTABLE_PATTERNS: stability,
    Quantity.SPURIOUS: _spuriousness,
    Quantity.GROUND_STATES: _height,
    Quantity.BASIN: _fate,
    Quantity.ATTRACTORS: _closure,
}
