"""Asks about one state's fields and energy. None enumerates, so they work at any size."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.discrete.unit_rule import (
    ZERO,
    Probability,
    Temperature,
    changing_units,
    gap,
    unit_outcomes,
)
from hopmap.exact.polynomial import for_users
from hopmap.exact.states import State
from hopmap.networks.network import Network
from hopmap.text.naming import some_of
from hopmap.text.style import Style, subscript
from hopmap.text.working import MOST_ITEMS, Working, named


def field(
    network: Hopfield, state: State, unit: int | None = None, *, working: Working | None = None
) -> Any:
    """Return the field of one unit, or a list with the field of each."""
    fields = dict(enumerate(network.fields(state))) if unit is None else {}
    if unit is not None:
        fields[unit] = network.field(state, unit)
    if working:
        explain_formula(network.field_formula, state, working)
        for index, value in working.each(fields.items()):
            explain_field(network, state, index, value, working)
    return list(map(for_users, fields.values())) if unit is None else for_users(fields[unit])


def explain_formula(formula: str, state: State, working: Working) -> None:
    working.say(f"{formula}" + ", in which a ? counts as 0" * (not state.is_complete))


def tie_rule(network: Network) -> str:
    return f"Under tie = {network.conventions.tie}, {network.meaning('tie')}."


def unit_rule(network: Network, has_tie: bool = True) -> str:
    rule = "A field above 0 turns its unit on, and one below 0 turns it off."
    return rule + f" {tie_rule(network)}" * has_tie


def explain_field(network: Hopfield, state: State, unit: int, value: Any, working: Working) -> None:
    """Add ``h₁ = (-0.5)·1 + 0.4·1 - (-0.1) = 0``."""
    numbers = field_numbers(network, state, unit, working.style)
    working.equation(f"h{subscript(unit + 1)}", numbers, working.style.number(value))


def field_numbers(network: Hopfield, state: State, unit: int, style: Style) -> str:
    """Return a field's formula with the numbers put in."""
    factor, values = style.factor, state.values
    if network.size > MOST_ITEMS:
        numbers = style.number(network.weights.row_times(unit, values))
    else:
        pairs = enumerate(zip(network.weights[unit], values.tolist(), strict=True))
        terms = [f"{factor(w)}·{factor(s)}" for j, (w, s) in pairs if j != unit or w]
        numbers = " + ".join(terms) or "0"
    for key, sign in zip(VECTORS, "-++", strict=True):
        if any(vector := getattr(network, key)):
            numbers += f" {sign} {factor(vector[unit])}"
    return numbers


def energy(
    network: Hopfield, state: State, unit: int | None = None, *, working: Working | None = None
) -> Any:
    """Return the energy in the network's `energy_form`; of one unit, −s·h."""
    if unit is not None:
        return for_users(_unit_energy(network, state, unit, working))
    value = network.reported_energy(state)
    if working:
        explain_formula(energy_formula(network), state, working)
        _explain_energy(network, state, named(state), value, working)
    return for_users(value)


def _unit_energy(network: Hopfield, state: State, unit: int, working: Working | None) -> Any:
    goodness = network.conventions.energy_form == "goodness"
    own, unit_field = int(state.values[unit]), network.field(state, unit)
    value = unit_field * (own if goodness else -own)
    if working:
        explain_field(network, state, unit, unit_field, working)
        style, sign, i = working.style, "" if goodness else "-", subscript(unit + 1)
        numbers = f"{sign}{style.factor(own)}·{style.factor(unit_field)}"
        name = network.conventions.energy_symbol + i
        working.equation(name, f"{sign}s{i}·h{i}", numbers, style.number(value))
    return value


def energy_formula(network: Hopfield) -> str:
    if network.conventions.energy_form != "goodness":
        return network.meaning("energy_form")
    return f"G = -E, where {standard_formula(network)}"


def standard_formula(network: Hopfield) -> str:
    standard = replace(network.conventions, energy_form="standard")
    return replace(network, conventions=standard).meaning("energy_form")


def net_threshold(network: Hopfield) -> str:
    """Return ``θ - b - I``, with those of the three that the network has."""
    terms = zip(VECTORS, ("θ", " - b", " - I"), strict=True)
    text = "".join(term for key, term in terms if any(getattr(network, key)))
    return f"-{text[3:]}" if text.startswith(" ") else text


def _explain_energy(
    network: Hopfield, state: State, label: str, value: Any, working: Working
) -> None:
    style, form = working.style, network.conventions.energy_form
    bonds, linear = network.energy_terms(state)
    values = state.values.tolist()
    products = [style.number(bonds)]
    if network.size <= MOST_ITEMS // 2:
        paired = network.is_classical
        terms = [
            "·".join(map(style.factor, (weight, values[i], values[j])))
            for i, row in enumerate(network.weights)
            for j, weight in enumerate(row)
            if weight and (i < j or not paired)
        ]
        products.insert(0, ("2·({})" if paired else "{}").format(" + ".join(terms) or "0"))
    working.equation("sᵀWs", *products)
    numbers = f"-{'' if form == 'no-half' else '½·'}{style.factor(bonds)}"
    if any(network.offsets):
        pairs = zip(network.offsets, values, strict=True)
        terms = [f"{style.factor(-offset)}·{style.factor(s)}" for offset, s in pairs]
        shown = [" + ".join(terms)] * (network.size <= MOST_ITEMS)
        name = f"({net_threshold(network)})·s" if any(network.biases + network.inputs) else "θ·s"
        working.equation(name, *shown, style.number(linear))
        numbers += f" + {style.factor(linear)}"
    numbers += f" + {style.factor(network.constant)}" * bool(network.constant)
    numbers = f"-({numbers})" if form == "goodness" else numbers
    working.equation(f"{network.conventions.energy_symbol}({label})", numbers, style.number(value))


def energy_change(
    network: Hopfield, state: State, unit: int, *, working: Working | None = None
) -> Any:
    """Return the change in the reported energy if `unit` flips."""
    flipped = network.units.flipped(state, unit)
    before, after = network.reported_energy(state), network.reported_energy(flipped)
    if working:
        old, new = named(state, "before"), named(flipped, "after")
        working.say(energy_formula(network))
        _explain_energy(network, state, old, before, working)
        _explain_energy(network, flipped, new, after, working)
        numbers = f"{working.style.factor(after)} - {working.style.factor(before)}"
        change = working.style.number(after - before)
        name = network.conventions.energy_symbol
        working.equation(f"Δ{name}", f"{name}({new}) - {name}({old})", numbers, change)
        if network.is_classical and network.conventions.energy_form == "standard":
            _explain_by_field(network, state, unit, working)
    return for_users(after - before)


def _explain_by_field(network: Hopfield, state: State, unit: int, working: Working) -> None:
    style, i, unit_field = working.style, subscript(unit + 1), network.field(state, unit)
    step = (1 - network.units.low) * (-1 if state.is_on(unit) else 1)
    working.say("The unit's field gives the same:")
    explain_field(network, state, unit, unit_field, working)
    numbers = f"-{style.factor(step)}·{style.factor(unit_field)}"
    working.equation("ΔE", f"-Δs{i}·h{i}", numbers, style.number(-step * unit_field))


def stable(network: Hopfield, state: State, *, working: Working | None = None) -> bool:
    """Return whether no update at T = 0 can change the state."""
    if working:
        field(network, state, working=working)
        explain_verdict(network, state, named(state, "the state"), working)
    return not changing_units(network, state)


def explain_verdict(network: Hopfield, state: State, name: str, working: Working) -> None:
    """Add which units can change and why, and so whether the state called `name` is stable."""
    fields, moving = network.fields(state), changing_units(network, state)
    if 0 in fields:
        working.say(tie_rule(network))
    for unit in working.each(moving):
        now = "missing" if state[unit] == "?" else "on" if state.is_on(unit) else "off"
        effect = "above 0" if fields[unit] > 0 else "below 0" if fields[unit] else "0"
        working.say(f"Unit {network.unit_label(unit)} is {now}, but its field is {effect}.")
    units = (
        f"unit{'s' * (len(moving) > 1)} {some_of(map(network.unit_label, moving))}"
        if moving
        else ""
    )
    working.say(
        f"An update can change {units}, so {name} is not stable."
        if moving
        else f"No update changes a unit, so {name} is stable."
    )


def firing(
    network: Hopfield,
    state: State,
    unit: int,
    temperature: Temperature,
    *,
    working: Working | None = None,
) -> Probability:
    """Return the probability that `unit` is on after its update."""
    unit_field = network.field(state, unit)
    outcomes = unit_outcomes(network, state, unit, unit_field, temperature)
    chance = outcomes.get(network.units.with_unit(state, unit, True), ZERO)
    if working:
        explain_formula(network.field_formula, state, working)
        explain_firing_rules(network, [temperature], working)
        explain_firing(network, state, unit, temperature, working.probability(chance), working)
    return chance


def _gap_name(network: Hopfield) -> str:
    return "h" if gap(network, Fraction(1)) == 1 else "2h"


def explain_firing_rules(
    network: Hopfield, temperatures: Iterable[Temperature], working: Working
) -> None:
    """Add what an update does to a unit with the field h, at these temperatures."""
    name = _gap_name(network)
    for is_cold in dict.fromkeys(temperature == 0 for temperature in temperatures):
        if is_cold:
            working.say(f"At T = 0: {unit_rule(network)}")
        elif network.conventions.firing != "metropolis":
            working.say(f"An update turns its unit on with P(on) = 1/(1+e^(-{name}/T)).")
        else:
            working.say(
                f"An update flips a unit that is off with probability min(1, e^({name}/T)), and "
                f"one that is on with min(1, e^(-{name}/T))."
            )


def explain_firing(
    network: Hopfield,
    state: State,
    unit: int,
    temperature: Temperature,
    chance: str,
    working: Working,
) -> None:
    """Add a unit's field, and the firing rule with the numbers put in, which gives `chance`."""
    unit_field, style = network.field(state, unit), working.style
    explain_field(network, state, unit, unit_field, working)
    size = _gap_name(network).replace("2", "2·").replace("h", style.factor(unit_field))
    ratio = f"{size}/{replace(style, decimal=True).factor(temperature)}"
    numbers = f"1/(1+e^(-{ratio}))"
    if network.conventions.firing == "metropolis":
        numbers = f"1 - min(1, e^(-{ratio}))" if state.is_on(unit) else f"min(1, e^({ratio}))"
        numbers = numbers.replace("1, ", style.join(["1", ""]))
    working.equation(f"P(unit {network.unit_label(unit)} on)", numbers * (temperature != 0), chance)
