"""Why a state does or does not belong to a set, or is or is not stable."""

from collections.abc import Callable, Iterator
from typing import Any

from hopmap.asks.distributions import outcome_text
from hopmap.asks.question import Evaluation
from hopmap.discrete.bam.network import Bam, Pair
from hopmap.discrete.dynamics.basins import members
from hopmap.discrete.dynamics.recall import absorption
from hopmap.discrete.dynamics.updates import step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import changing_units
from hopmap.errors import HopmapError
from hopmap.exact.states import State
from hopmap.text.style import listed

_MOST_EXPLAINED = 3
_MOST_FIELDS_SHOWN = 12


def reasons(truth: Evaluation, answer: Any) -> Iterator[str]:
    """Yield a sentence on each of the first few items that a wrong answer lacks or adds."""
    name, network = truth.ask.name, truth.network
    if not isinstance(network, Hopfield | Bam):
        return
    if name == "stable":
        given = truth.arguments
        yield _stability(truth, given.get("state") or Pair(given["x"], given["y"]))
    elif isinstance(answer, frozenset) and (why := _REASONS.get((network.kind, name))):
        true = frozenset(truth.value)
        for fault, items in (("missing", true - answer), ("extra", answer - true)):
            for item in sorted(items, key=lambda x: State(_text(x)))[:_MOST_EXPLAINED]:
                try:
                    reason = "it has a missing entry" if "?" in _text(item) else why(truth, item)
                except HopmapError:
                    continue
                yield f"{_text(item)} is {fault}: {reason}"


def _text(item: Any) -> str:
    return str(item) if isinstance(item, Pair) else outcome_text(item)


def _as_hopfield(truth: Evaluation, item: Any) -> tuple[Hopfield, State]:
    network: Any = truth.network
    return (network.hopfield, item.joined) if isinstance(item, Pair) else (network, item)


def _stability(truth: Evaluation, item: State | Pair) -> str:
    network, state = _as_hopfield(truth, item)
    style, moving = network.style(), changing_units(network, state)
    if moving:
        field = network.field(state, moving[0])
        can_rise = network.conventions.tie != "off" and not state.is_on(moving[0])
        end = "on" if field > 0 or (field == 0 and can_rise) else "off"
        change = f"{'can turn' if field == 0 else 'turns'} {end}"
        tie = f" under tie = {network.conventions.tie}" * (field == 0)
        label = network.unit_label(moving[0])
        return f"unit {label} has the field {style.number(field)}, so it {change}{tie}"
    if network.size > _MOST_FIELDS_SHOWN:
        return "no field changes its unit"
    return f"the fields ({style.join(map(style.number, network.fields(state)))}) change no unit"


def _spuriousness(truth: Evaluation, item: State | Pair) -> str:
    network, state = _as_hopfield(truth, item)
    if state in network.patterns:
        return "it is stored on purpose"
    if item in truth.value and network.units.negative(state) in network.patterns:
        return "the negative of a stored pattern counts as spurious"
    return _stability(truth, item)


def _height(truth: Evaluation, item: State) -> str:
    network, _ = _as_hopfield(truth, item)
    own, least = (network.style().number(network.energy(s)) for s in (item, truth.value[0]))
    return f"its standard energy is {own}, " + ("the least" if own == least else f"above {least}")


def _fate(truth: Evaluation, item: State) -> str:
    shares = absorption(*_as_hopfield(truth, item))
    assert isinstance(shares, dict)
    ends = [outcome_text(end) for end in shares]
    more = ["elsewhere"] * (len(ends) > _MOST_EXPLAINED)
    return f"it ends in {listed(ends[:_MOST_EXPLAINED] + more, 'or')}"


def _closure(truth: Evaluation, item: frozenset[State]) -> str:
    if item in truth.value:
        return "no update leads out of it"
    for state in sorted(members(item)):
        for after in step_distribution(*_as_hopfield(truth, state)):
            if after not in item:
                return f"{state} can move to {after}"
    return "not all of its states lead to each other"


_REASONS: dict[tuple[str, str], Callable[[Evaluation, Any], str]] = {
    ("hopfield", "stable_states"): _stability,
    ("hopfield", "spurious"): _spuriousness,
    ("hopfield", "ground_states"): _height,
    ("hopfield", "basin"): _fate,
    ("hopfield", "attractors"): _closure,
    ("bam", "stable_states"): _stability,
    ("bam", "unstable_pairs"): _stability,
    ("bam", "spurious"): _spuriousness,
}
