"""Asks about one state's fields and energy. None enumerates, so they work at any size."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from hopmap.models.firing import Probability, Temperature, flip_chance, gap, stay_chance
from hopmap.models.hopfield import VECTORS, Hopfield
from hopmap.notation.polynomial import for_users
from hopmap.notation.states import State
from hopmap.notation.style import Style, listed, subscript
from hopmap.notation.working import Working

_MOST_TERMS_SHOWN = 12


def field(
    network: Hopfield, state: State, unit: int | None = None, *, working: Working | None = None
) -> Any:
    """Return the field of one unit, or a list with the field of each."""
    fields = dict(enumerate(network.fields(state))) if unit is None else {}
    if unit is not None:
        fields[unit] = network.field(state, unit)
    if working:
        working.say(network.field_formula)
        for index, value in fields.items():
            explain_field(network, state, index, value, working)
    return list(map(for_users, fields.values())) if unit is None else for_users(fields[unit])


def explain_field(network: Hopfield, state: State, unit: int, value: Any, working: Working) -> None:
    """Add ``h₁ = (-0.5)·1 + 0.4·1 - (-0.1) = 0``."""
    numbers = field_numbers(network, state, unit, working.style)
    working.equation(f"h{subscript(unit + 1)}", numbers, working.style.number(value))


def field_numbers(network: Hopfield, state: State, unit: int, style: Style) -> str:
    """Return a field's formula with the numbers put in."""
    factor, values = style.factor, state.values
    if network.size > _MOST_TERMS_SHOWN:
        numbers = style.number(network.weights.row_times(unit, values))
    else:
        pairs = enumerate(zip(network.weights[unit], values.tolist(), strict=True))
        terms = [f"{factor(w)}·{factor(s)}" for j, (w, s) in pairs if j != unit or w]
        numbers = " + ".join(terms) or "0"
    for key, sign in zip(VECTORS, "-++", strict=True):
        if any(vector := getattr(network, key)):
            numbers += f" {sign} {factor(vector[unit])}"
    return numbers


def _effect(network: Hopfield, unit: int, unit_field: Fraction) -> str:
    """Say what a field does at T = 0."""
    name = f"h{subscript(unit + 1)}"
    if unit_field == 0:
        return f"{name} = 0, and {network.meaning('tie')}"
    return f"{name} > 0 turns it on" if unit_field > 0 else f"{name} < 0 turns it off"


def energy(
    network: Hopfield, state: State, unit: int | None = None, *, working: Working | None = None
) -> Any:
    """Return the energy in the network's `energy_form`; of one unit, −s·h."""
    if unit is not None:
        return for_users(_unit_energy(network, state, unit, working))
    value = network.reported_energy(state)
    if working:
        working.say(_energy_formula(network))
        _explain_energy(network, state, value, working)
    return for_users(value)


def _unit_energy(network: Hopfield, state: State, unit: int, working: Working | None) -> Any:
    goodness = network.conventions.energy_form == "goodness"
    own, unit_field = int(state.values[unit]), network.field(state, unit)
    value = unit_field * (own if goodness else -own)
    if working:
        explain_field(network, state, unit, unit_field, working)
        style, sign, i = working.style, "" if goodness else "-", subscript(unit + 1)
        numbers = f"{sign}{style.factor(own)}·{style.factor(unit_field)}"
        working.equation(f"E{i}", f"{sign}s{i}·h{i}", numbers, style.number(value))
    return value


def _energy_formula(network: Hopfield) -> str:
    if network.conventions.energy_form != "goodness":
        return network.meaning("energy_form")
    standard = replace(network, conventions=replace(network.conventions, energy_form="standard"))
    return f"G = -E, where {standard.meaning('energy_form')}"


def _explain_energy(network: Hopfield, state: State, value: Any, working: Working) -> None:
    style, form = working.style, network.conventions.energy_form
    bonds, linear = network.energy_terms(state)
    values = state.values.tolist()
    products = [style.number(bonds)]
    if network.size <= _MOST_TERMS_SHOWN // 2:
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
        shown = [" + ".join(terms)] * (network.size <= _MOST_TERMS_SHOWN)
        name = "linear term" if any(network.biases + network.inputs) else "θ·s"
        working.equation(name, *shown, style.number(linear))
        numbers += f" + {style.factor(linear)}"
    numbers += f" + {style.factor(network.constant)}" * bool(network.constant)
    name, numbers = ("G", f"-({numbers})") if form == "goodness" else ("E", numbers)
    working.equation(f"{name}({state})", numbers, style.number(value))


def energy_change(
    network: Hopfield, state: State, unit: int, *, working: Working | None = None
) -> Any:
    """Return the change in the reported energy if `unit` flips."""
    flipped = network.units.flipped(state, unit)
    before, after = network.reported_energy(state), network.reported_energy(flipped)
    if working:
        working.say(_energy_formula(network))
        _explain_energy(network, state, before, working)
        _explain_energy(network, flipped, after, working)
        numbers = f"{working.style.factor(after)} - {working.style.factor(before)}"
        change = working.style.number(after - before)
        name = "G" if network.conventions.energy_form == "goodness" else "E"
        working.equation(f"Δ{name}", f"{name}({flipped}) - {name}({state})", numbers, change)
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
    moving = network.integers.unstable(state.values).nonzero()[0]
    if working:
        field(network, state, working=working)
        for unit in moving[:_MOST_TERMS_SHOWN].tolist():
            effect = _effect(network, unit, network.field(state, unit))
            working.say(f"Unit {unit + 1} is {'on' if state.is_on(unit) else 'off'}, but {effect}.")
        if (0 in network.fields(state)) and not len(moving):
            working.say(f"Under tie = {network.conventions.tie}, {network.meaning('tie')}.")
        units = listed(str(unit + 1) for unit in moving) if len(moving) else ""
        working.say(
            f"An update can change unit{'s' * (len(moving) > 1)} {units}, so {state} is not stable."
            if units
            else f"No update changes a unit, so {state} is stable."
        )
    return not len(moving)


def firing(
    network: Hopfield,
    state: State,
    unit: int,
    temperature: Temperature,
    *,
    working: Working | None = None,
) -> Probability:
    """Return the probability that `unit` is on after its update."""
    unit_field, on = network.field(state, unit), state.is_on(unit)
    chance = (stay_chance if on else flip_chance)(network, unit_field, on, temperature)
    if working:
        explain_field(network, state, unit, unit_field, working)
        if temperature == 0 and unit_field == 0:
            working.say(f"At T = 0, {network.meaning('tie')}.")
        numbers = _firing_numbers(network, unit_field, on, temperature, working)
        working.equation(f"P(unit {unit + 1} on)", *numbers, working.style.probability(chance))
    return chance


def _firing_numbers(
    network: Hopfield, unit_field: Fraction, on: bool, temperature: Temperature, working: Working
) -> list[str]:
    if temperature == 0:
        return []
    factor, size = working.style.factor, gap(network, unit_field)
    name = "h" if size == unit_field else "2h"
    if network.conventions.firing != "metropolis":
        return [f"1/(1+e^(-{name}/T))", f"1/(1+e^(-{factor(size)}/{factor(temperature)}))"]
    form = "1 - min(1, e^(-{}/{}))" if on else "min(1, e^({}/{}))"
    return [form.format(name, "T"), form.format(factor(size), factor(temperature))]
