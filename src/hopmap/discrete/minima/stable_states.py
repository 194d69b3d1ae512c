"""Asks about the stable states and the ground states."""

from collections.abc import Sequence

from hopmap.discrete.dynamics.fields import standard_formula, unit_rule
from hopmap.discrete.minima.classification import (
    Minimum,
    minima,
    named_units,
    unstable_patterns,
)
from hopmap.discrete.minima.mixtures import largest_mixture
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import changing_units
from hopmap.exact.states import State
from hopmap.kernels import ground, stable
from hopmap.text.document import Table
from hopmap.text.style import Style, counted, subscript
from hopmap.text.working import LONGEST_STATE, MOST_ITEMS, Working

_MOST_UNITS_TABULATED = 5
_MOST_ROWS = 32


def stable_states(network: Hopfield, *, working: Working | None = None) -> list[State]:
    """Return the states that no update can change, in binary order."""
    states = network.units.states(stable.stable_states(network.integers))
    if working:
        _explain_stable(network, states, len(states), working)
    return states


def stable_count(network: Hopfield, *, working: Working | None = None) -> int:
    """Return the number of stable states, which may be more than can be listed."""
    count = stable.stable_count(network.integers)
    if working:
        shown = stable_states(network) if count <= _MOST_ROWS else []
        _explain_stable(network, shown, count, working)
    return count


def spurious(network: Hopfield, *, working: Working | None = None) -> list[Minimum]:
    """Return the stable states that are not patterns, each with its classification."""
    found = minima(network)
    unwanted = [minimum for minimum in found if minimum.kind != "stored"]
    if working:
        _explain_stable(network, found, len(found), working)
        for line in working.each(pattern_findings(network, working.style)):
            working.say(line)
        working.say(
            f"Not among the patterns, and so spurious: {counted(len(unwanted), 'stable state')}."
            if network.patterns
            else "No patterns are given, so every stable state is listed, as global or local."
        )
        for line in legend(network, unwanted):
            working.say(line)
    return unwanted


def ground_states(network: Hopfield, *, working: Working | None = None) -> list[State]:
    """Return the states of least standard energy, in binary order."""
    states = network.units.states(ground.ground_states(network.integers))
    if working:
        number = working.style.number
        working.say(standard_formula(network))
        if network.conventions.energy_form != "standard":
            working.say("Ground states go by the standard energy, whatever the energy_form.")
        is_small = network.size <= _MOST_UNITS_TABULATED
        shown = network.units.every_state(network.size) if is_small else states
        if len(shown) <= _MOST_ROWS and network.size <= LONGEST_STATE:
            working.add(Table(["state", "E"], [[s, number(network.energy(s))] for s in shown]))
        working.say(
            f"The least energy among all 2^{network.size} states is "
            f"{number(network.energy(states[0]))}, in {counted(len(states), 'state')}."
        )
    return states


def pattern_findings(network: Hopfield, style: Style) -> list[str]:
    """Return a sentence on each pattern that is not stable, or one to say that all are."""
    lines = []
    for broken in unstable_patterns(network):
        fields = [f"h{subscript(unit)} = {style.number(h)}" for unit, h in broken.fields.items()]
        shown = f" ({style.join(fields)})" * (len(fields) <= MOST_ITEMS // 2)
        state = f" ({broken.state})" * (network.size <= _MOST_ROWS)
        lines.append(
            f"Pattern {broken.number}{state} is not stable: "
            f"{named_units(list(broken.fields))} can change{shown}."
        )
    return lines or ["Every pattern is stable."] * bool(network.patterns)


def legend(network: Hopfield, found: Sequence[Minimum]) -> list[str]:
    """Return what a reader must know to take the classification of `found` at its word."""
    kinds, lines = {minimum.kind for minimum in found}, []
    if "mixture" in kinds:
        lines.append("A mixture is the sign of a sum of patterns p1, p2, ..., each read as ±1.")
    tried = largest_mixture(len(network.patterns), network.size)
    if "other" in kinds and tried < len(network.patterns):
        lines.append(f"A state marked other is no mixture of up to {counted(tried, 'pattern')}.")
    if "local" in kinds and not network.is_classical:
        lines.append(
            "The weights are asymmetric or have a diagonal, so local only means stable and above "
            "the least energy: a neighbouring state may lie lower."
        )
    return lines


def _explain_stable(
    network: Hopfield, states: Sequence[State], count: int, working: Working
) -> None:
    working.say(f"A state is stable if no unit's field can change it; {network.field_formula}.")
    working.say(unit_rule(network))
    if network.size <= _MOST_UNITS_TABULATED:
        working.add(_field_table(network, network.units.every_state(network.size), working.style))
    elif network.size <= MOST_ITEMS and 0 < count <= _MOST_ROWS:
        working.add(_field_table(network, states, working.style))
        working.say("In every other state, some unit can change.")
    working.say(f"Stable: {count:,} of the 2^{network.size} states.")


def _field_table(network: Hopfield, states: Sequence[State], style: Style) -> Table:
    rows = []
    for state in states:
        moving = [unit + 1 for unit in changing_units(network, state)]
        verdict = named_units(moving) if moving else "none: stable"
        rows.append([state, *map(style.number, network.fields(state)), verdict])
    fields = [f"h{subscript(unit + 1)}" for unit in range(network.size)]
    return Table(["state", *fields, "can change"], rows)
