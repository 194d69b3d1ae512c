"""The asks about equilibrium: `partition`, `stationary`, `mean_energy` and `entropy`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hopmap.analysis.boltzmann import BoltzmannLaw
from hopmap.analysis.laws import Law, completions, joined
from hopmap.analysis.long_run import departures, effective_temperature, long_run
from hopmap.analysis.transitions import chance_table, transition_table
from hopmap.errors import InputError
from hopmap.models.firing import Probability, Temperature
from hopmap.models.hopfield import Hopfield
from hopmap.notation.document import Table
from hopmap.notation.states import State
from hopmap.notation.style import Style, listed
from hopmap.notation.tables import Distribution
from hopmap.notation.working import Working

MOST_UNITS_TABULATED = 6
_MOST_UNITS_IN_MATRIX = 3
_MOST_TERMS = 8


def partition(
    network: Hopfield, temperature: Temperature, *, working: Working | None = None
) -> Any:
    """Return Z = Σ e^(−E/T), with the standard energy."""
    if temperature == 0:
        raise InputError(
            "temperature: Z is not defined at T = 0. Use a positive number, or ask for "
            "'ground_states'."
        )
    law = BoltzmannLaw(network, temperature)
    if working:
        _explain_factors(law, "T", working)
    return law.weight(law.anything)


def partition_remark(network: Hopfield, temperature: Temperature) -> str:
    """Say where e^(−E/T)/Z is not what it is usually taken for."""
    remarks = ["Z takes the standard energy."] * (network.conventions.energy_form != "standard")
    if reasons := departures(network):
        remarks.append(f"With {listed(reasons)}, e^(-E/T)/Z need not be the long-run probability.")
    elif effective_temperature(network, temperature) != temperature:
        remarks.append("Under logistic firing the long run takes Z at 2T, not this Z at T.")
    return " ".join(remarks)


def stationary(
    network: Hopfield,
    temperature: Temperature,
    state: State | None = None,
    given: State | None = None,
    visible: bool = False,
    *,
    working: Working | None = None,
) -> Probability | Distribution[State]:
    """Return the long-run probability of `state`, or without it the table.

    A ``*`` in `state` or `given` stands for both values. `visible` sums the table over the
    hidden units.
    """
    if visible and not network.hidden:
        raise InputError("visible: the network has no hidden units. Name them, as in hidden = [3].")
    law = long_run(network, temperature)
    value = law.matching(state, given) if state else law.table(given, network.hidden * visible)
    if working:
        _explain_law(law, temperature, working)
        if state:
            _explain_pattern(law, state, given, working)
        elif given:
            _explain_pattern(law, given, None, working)
            working.say(f"Each row is its own probability divided by P({given}).")
        elif visible:
            working.say("Each row sums the states that differ only in hidden units.")
    return value


def mean_energy(
    network: Hopfield, temperature: Temperature, *, working: Working | None = None
) -> Any:
    """Return the long-run mean of the energy, in the network's `energy_form`."""
    law = long_run(network, temperature)
    value = law.mean_energy()
    if working:
        _explain_law(law, temperature, working)
        style, terms = working.style, []
        if 2**network.size <= _MOST_TERMS:
            energies = ((p, network.reported_energy(state)) for state, p in law.table().items())
            terms = [f"{_term(p, style)}·{style.factor(energy)}" for p, energy in energies]
        name = network.conventions.energy_symbol
        working.equation(f"⟨{name}⟩", f"Σ P(s)·{name}(s)", *_sum(terms), style.number(value))
    return value


def entropy(
    network: Hopfield,
    temperature: Temperature,
    bits: bool = False,
    *,
    working: Working | None = None,
) -> Any:
    """Return the entropy of the long run, in nats or in `bits`."""
    law = long_run(network, temperature)
    value = law.entropy(bits)
    if working:
        _explain_law(law, temperature, working)
        log, terms = "log₂" if bits else "ln", []
        if 2**network.size <= _MOST_TERMS:
            shown = (_term(p, working.style) for p in law.table().values())
            terms = [f"{p}·{log} {p}" for p in shown]
        numbers = (f"-({text})" for text in _sum(terms))
        working.equation("S", f"-Σ P(s)·{log} P(s)", *numbers, working.style.number(value))
    return value


def long_run_remark(
    network: Hopfield, temperature: Temperature, given: State | None = None, **_: object
) -> str:
    law = long_run(network, temperature)
    if given is None or isinstance(law, BoltzmannLaw):
        return law.remark
    return f"{law.remark} 'given' is a condition on that long run: it clamps no unit.".strip()


def entropy_remark(network: Hopfield, temperature: Temperature, bits: bool = False) -> str:
    unit = "bits" if bits else "nats (natural logarithm)"
    return f"Entropy is in {unit}. {long_run_remark(network, temperature)}".strip()


def _term(chance: Probability, style: Style) -> str:
    """Return a probability inside a sum, with the digits of the result."""
    text = style.number(chance)
    return f"({text})" if "/" in text or " " in text else text


def _sum(terms: Sequence[str]) -> list[str]:
    """Return the sum as one side of an equation, or no side if it is too long."""
    return [" + ".join(terms)] * (0 < len(terms) <= _MOST_TERMS)


def _explain_factors(
    law: BoltzmannLaw, divisor: str, working: Working, chances: bool = False
) -> None:
    network, style, factors = law.network, working.style, []
    factor = f"e^(-E/{divisor})"
    if network.size <= MOST_UNITS_TABULATED:
        rows = []
        for state in completions(network, law.anything):
            factors.append(style.number(law.weight(state)))
            chance = [style.probability(law.matching(state))] if chances else []
            rows.append([state, style.number(network.energy(state)), factors[-1], *chance])
        standard = "E" if network.conventions.energy_form == "standard" else "standard E"
        working.add(Table(["state", standard, factor, *["P"] * chances], rows))
    whole = style.number(law.weight(law.anything))
    working.equation("Z", f"Σ {factor} over {2**network.size:,} states", *_sum(factors), whole)


def _explain_law(law: Law, temperature: Temperature, working: Working) -> None:
    network, style = law.network, working.style
    if isinstance(law, BoltzmannLaw):
        divisor = "T" if law.temperature == temperature else "(2T)"
        working.say(
            "The weights are symmetric with no self-connections, and units update one at a time, "
            f"so the long run obeys the Boltzmann law: P(s) = e^(-E(s)/{divisor})/Z."
        )
        _explain_factors(law, divisor, working, chances=isinstance(temperature, Fraction))
        return
    working.say(
        "The long run solves P(s) = Σ P(r)·P(r → s), summed over the states r, and Σ P(s) = 1."
    )
    if network.size <= _MOST_UNITS_IN_MATRIX and isinstance(temperature, Fraction):
        rows = transition_table(network, temperature)
        working.add(chance_table(list(rows), rows, style, "One step"))
    if network.size <= MOST_UNITS_TABULATED and isinstance(temperature, Fraction):
        cells = [
            [state, style.number(network.reported_energy(state)), style.probability(chance)]
            for state, chance in law.table().items()
        ]
        name = network.conventions.energy_symbol
        working.add(Table(["state", name, "P"], cells, "The long run"))


def _explain_pattern(law: Law, state: State, given: State | None, working: Working) -> None:
    style = working.style
    if given is None:
        few = 2 ** state.count("*") <= _MOST_TERMS
        states = completions(law.network, state) if few else []
        if isinstance(law, BoltzmannLaw):
            top = " + ".join(style.number(law.weight(s)) for s in states or [state])
            top = f"({top})" if " " in top else top
            sides = [f"{top}/{_term(law.weight(law.anything), style)}"]
        else:
            sides = _sum([_term(law.matching(s), style) for s in states]) * (len(states) > 1)
        working.equation(f"P({state})", *sides, style.probability(law.matching(state)))
    elif both := joined(state, given):
        for pattern in dict.fromkeys((both, given)):
            _explain_pattern(law, pattern, None, working)
        numbers = "/".join(_term(law.matching(pattern), style) for pattern in (both, given))
        value = style.probability(law.matching(state, given))
        working.equation(f"P({state} | {given})", f"P({both})/P({given})", numbers, value)
    else:
        working.say(f"No state matches both {state} and {given}.")
