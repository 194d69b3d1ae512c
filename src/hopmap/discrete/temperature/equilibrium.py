"""The asks about equilibrium: `partition`, `stationary`, `mean_energy` and `entropy`."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hopmap.asks.distributions import Distribution
from hopmap.discrete.dynamics.fields import energy_formula, standard_formula
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.boltzmann import BoltzmannLaw
from hopmap.discrete.temperature.chance_steps import explain_matrices, explain_rules
from hopmap.discrete.temperature.laws import Law, completions, joined
from hopmap.discrete.temperature.long_run import departures, effective_temperature, long_run
from hopmap.discrete.unit_rule import Probability, Temperature
from hopmap.errors import InputError
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.text.document import Table
from hopmap.text.style import listed
from hopmap.text.working import Working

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
            _explain_carried(law, given, working)
            for row in working.each(value):
                _explain_ratio(law, row, row, given, working)
        elif visible or network.size > MOST_UNITS_TABULATED:
            for row in working.each(value):
                _explain_pattern(law, row, None, working)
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
        if network.conventions.energy_form != "standard":
            working.say(f"The mean is taken of {energy_formula(network)}.")
        if 2**network.size <= _MOST_TERMS and isinstance(temperature, Fraction):
            energies = ((p, network.reported_energy(state)) for state, p in law.table().items())
            terms = [f"{working.term(p)}·{style.factor(energy)}" for p, energy in energies]
        name = network.conventions.energy_symbol
        working.equation(f"⟨{name}⟩", f"Σ P(s)·{name}(s)", _sum(terms), working.number(value))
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
        log = "log₂" if bits else "ln"
        sides = _entropy_sides(law, temperature, bits, log, working)
        working.equation("S", f"-Σ P(s)·{log} P(s)", *sides, working.number(value))
    return value


def _entropy_sides(
    law: Law, temperature: Temperature, bits: bool, log: str, working: Working
) -> list[str]:
    if not isinstance(temperature, Fraction):
        return []
    if 2**law.network.size <= _MOST_TERMS:
        return [f"-({_sum([f'{p}·{log} {p}' for p in map(working.term, law.table().values())])})"]
    if not isinstance(law, BoltzmannLaw):
        return []
    mean, whole = law.standard_mean, working.term(law.weight(law.anything))
    mean = working.term(mean) if isinstance(mean, Real) else working.style.factor(mean)
    sides = [
        f"⟨E⟩/{_divisor(law, temperature)} + ln Z",
        f"{mean}/{_heat(law, working)} + ln {whole}",
    ]
    return [f"({side})/ln 2" for side in sides] if bits else sides


def long_run_remark(
    network: Hopfield, temperature: Temperature, given: State | None = None, **_: object
) -> str:
    law = long_run(network, temperature)
    remarks = [law.remark]
    if given is not None and not isinstance(law, BoltzmannLaw):
        remarks.append("'given' is a condition on that long run: it clamps no unit.")
    if network.conventions.energy_form != "standard":
        remarks.append("Probabilities take the standard energy, whatever energy_form is.")
    return " ".join(filter(None, remarks))


def entropy_remark(network: Hopfield, temperature: Temperature, bits: bool = False) -> str:
    unit = "bits" if bits else "nats (natural logarithm)"
    return f"Entropy is in {unit}. {long_run_remark(network, temperature)}".strip()


def _divisor(law: BoltzmannLaw, temperature: Temperature) -> str:
    return "T" if law.temperature == temperature else "(2T)"


def _heat(law: BoltzmannLaw, working: Working) -> str:
    """Return the law's own temperature as a divisor."""
    text = replace(working.style, decimal=True).factor(law.temperature)
    return f"({text})" if "*" in text else text


def _sum(terms: Sequence[str]) -> str:
    """Return the sum as one side of an equation, or nothing if it is too long."""
    return " + ".join(terms) * (len(terms) <= _MOST_TERMS)


def _explain_factors(
    law: BoltzmannLaw, divisor: str, working: Working, chances: bool = False
) -> None:
    network, style, factors = law.network, working.style, []
    factor = f"e^(-E/{divisor})"
    working.say(standard_formula(network))
    if network.size <= MOST_UNITS_TABULATED:
        rows = []
        for state in completions(network, law.anything):
            weight = law.weight(state)
            factors.append(working.carried(weight))
            chance = [working.cell(law.matching(state))] if chances else []
            rows.append([state, style.number(network.energy(state)), working.cell(weight), *chance])
        standard = "E" if network.conventions.energy_form == "standard" else "standard E"
        working.add(Table(["state", standard, factor, *["P"] * chances], rows))
    whole = law.weight(law.anything)
    result = working.carried(whole) if chances else working.number(whole)
    working.equation("Z", f"Σ {factor} over {2**network.size:,} states", _sum(factors), result)


def _explain_law(law: Law, temperature: Temperature, working: Working) -> None:
    network, style = law.network, working.style
    if isinstance(law, BoltzmannLaw):
        divisor = _divisor(law, temperature)
        working.say(
            "The weights are symmetric with no self-connections, and units update one at a time, "
            f"so the long run obeys the Boltzmann law: P(s) = e^(-E(s)/{divisor})/Z."
        )
        _explain_factors(law, divisor, working, chances=isinstance(temperature, Fraction))
        return
    explain_rules(network, [temperature], working)
    working.say(
        "The long run solves P(s) = Σ P(r)·P(r → s), summed over the states r, and Σ P(s) = 1."
        + " Each attractor holds its share of the starts." * (temperature == 0)
    )
    if network.size <= _MOST_UNITS_IN_MATRIX and isinstance(temperature, Fraction):
        explain_matrices(network, network.units.every_state(network.size), [temperature], working)
    if network.size <= MOST_UNITS_TABULATED and isinstance(temperature, Fraction):
        cells = [
            [state, style.number(network.reported_energy(state)), working.cell(chance)]
            for state, chance in law.table().items()
        ]
        name = network.conventions.energy_symbol
        working.add(Table(["state", name, "P"], cells, "The long run"))


def _explain_pattern(law: Law, state: State, given: State | None, working: Working) -> None:
    if given is None:
        working.equation(
            *_pattern_sides(law, state, working), working.probability(law.matching(state))
        )
    elif both := joined(state, given):
        for pattern in dict.fromkeys((both, given)):
            _explain_carried(law, pattern, working)
        _explain_ratio(law, state, both, given, working)
    else:
        working.say(f"No state matches both {state} and {given}, so the probability is 0.")


def _explain_carried(law: Law, pattern: State, working: Working) -> None:
    working.equation(*_pattern_sides(law, pattern, working), working.carried(law.matching(pattern)))


def _pattern_sides(law: Law, pattern: State, working: Working) -> list[str]:
    """Return a pattern's probability by name, and as a sum over the states that match it."""
    few = 2 ** pattern.count("*") <= _MOST_TERMS
    name, states = f"P({pattern})", completions(law.network, pattern) if few else []
    if not isinstance(law, BoltzmannLaw):
        return [name, _sum([working.carried(law.matching(s)) for s in states]) * (len(states) > 1)]
    formula, top = "", _sum([working.carried(law.weight(s)) for s in states or [pattern]])
    if len(states) == 1:
        energy = working.style.factor(law.network.energy(pattern))
        formula = f"e^(-{energy}/{_heat(law, working)})/Z"
    top = f"({top})" if " " in top else top
    return [name, formula, f"{top}/{working.term(law.weight(law.anything))}"]


def _explain_ratio(law: Law, state: State, both: State, given: State, working: Working) -> None:
    numbers = "/".join(working.term(law.matching(pattern)) for pattern in (both, given))
    value = working.probability(law.matching(state, given))
    working.equation(f"P({state} | {given})", f"P({both})/P({given})", numbers, value)
