"""The worked solutions of the long run: Z, stationary probabilities, mean energy and entropy."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from hopmap.discrete.dynamics.updates import Temperature
from hopmap.discrete.dynamics.working import (
    energy_definition,
    temperature_heading,
)
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import BoltzmannLaw, Law, completions, intersection
from hopmap.discrete.temperature.long_run import long_run
from hopmap.discrete.temperature.step_working import answer_table, step_rules
from hopmap.discrete.temperature.working import one_step_matrices
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import added, answer, carried, chain, decimal, math, probability, product
from hopmap.text.message import say, together
from hopmap.text.values import Text

MOST_UNITS_TABULATED = 6

_MOST_UNITS_IN_MATRIX = 3
_MOST_UNITS_SUMMED = 3
"""A sum over the states of more free units is not written out."""


def _divisor(law: BoltzmannLaw) -> Text:
    return math("2T") if law.caveats.is_doubled else math("T")


def _factor(law: BoltzmannLaw) -> Text:
    return math("e^(-E(s)/{t})", t=_divisor(law))


def _is_small(law: Law, temperature: Temperature) -> bool:
    return law.network.size <= _MOST_UNITS_SUMMED and isinstance(temperature, Fraction)


def _sum_of_factors(law: BoltzmannLaw, temperature: Temperature, result: Text) -> Iterator[Block]:
    network, numbers = law.network, None
    yield energy_definition(network, "standard")
    yield General([Equations([math("Z = Σ_s {x}", x=_factor(law))])])
    if network.size <= MOST_UNITS_TABULATED:
        factors = {
            state: carried(law.weight(state)) for state in completions(network, law.anything)
        }
        rows = [[state, network.energy(state), factor] for state, factor in factors.items()]
        title = temperature_heading(temperature)
        yield General([Table([say("state"), math("E"), _factor(law)], rows, title)])
        numbers = added(factors.values()) if _is_small(law, temperature) else None
    yield Equations([chain(math("Z"), numbers, result)])


def partition(network: Hopfield, value: Any, temperature: Temperature) -> Iterator[Block]:
    yield from _sum_of_factors(BoltzmannLaw(network, temperature), temperature, answer(value))


def log_partition(network: Hopfield, value: Any, temperature: Temperature) -> Iterator[Block]:
    law = BoltzmannLaw(network, temperature)
    yield from _sum_of_factors(law, temperature, carried(law.partition))
    yield Equations([chain(math("ln Z"), answer(value))])


def which_law(law: Law, temperature: Temperature) -> Iterator[Block]:
    network = law.network
    if isinstance(law, BoltzmannLaw):
        reason = say(
            "The weights are symmetric with no self-connections, and units update one at a time, "
            "so the long run obeys the Boltzmann law:"
        )
        yield General([Paragraph(reason), Equations([math("P(s) = {x}/Z", x=_factor(law))])])
        *table, total = _sum_of_factors(law, temperature, carried(law.partition))
        yield from [*table, General([total])]
        return
    yield from step_rules(network, [temperature])
    balance = say("The long run solves $P(s) = Σ_r P(r)·P(r → s)$ and $Σ_s P(s) = 1$.")
    shares = say("Each attractor holds its share of the starts.") if temperature == 0 else None
    yield General([Paragraph(together(balance, shares))])
    if network.size <= _MOST_UNITS_IN_MATRIX and isinstance(temperature, Fraction):
        states = network.units.every_state(network.size)
        yield from one_step_matrices(network, states, [temperature])


def _law_table(law: Law, temperature: Temperature) -> Iterator[Block]:
    network = law.network
    if network.size <= MOST_UNITS_TABULATED and isinstance(temperature, Fraction):
        rows = [[s, network.reported_energy(s), carried(p)] for s, p in law.table().items()]
        title = say("The long run at $T = {t}$", t=decimal(temperature))
        yield General([Table([say("state"), network.energy_symbol, math("P")], rows, title)])


def stationary(
    network: Hopfield,
    value: Any,
    temperature: Temperature,
    state: State | None = None,
    given: State | None = None,
    visible: bool = False,
) -> Iterator[Block]:
    if state and given and not intersection(state, given):
        yield Equations([chain(_conditional(state, given), answer(probability(value)))])
        yield Paragraph(say("No state matches both {state} and {given}.", state=state, given=given))
        return
    law = long_run(network, temperature)
    yield from which_law(law, temperature)
    if not isinstance(law, BoltzmannLaw) and (state or given or visible):
        yield from _law_table(law, temperature)
    if state:
        yield Equations(_derivation(law, state, given, answer(probability(value))))
        return
    if isinstance(law, BoltzmannLaw) or given or visible:
        example = next(iter(value))
        yield Equations(_derivation(law, example, given, probability(value[example])))
    yield answer_table(value)


def _conditional(state: State, given: State) -> Text:
    return math("P({state} | {given})", state=state, given=given)


def _derivation(law: Law, state: State, given: State | None, result: Text) -> list[Text]:
    if not given:
        return [chain(*_sides(law, state), result)]
    both = intersection(state, given) or state
    top, bottom = (carried(law.matching(pattern)) for pattern in (both, given))
    lines = {both: chain(*_sides(law, both), top), given: chain(*_sides(law, given), bottom)}
    formula = math("P({both})/P({given})", both=both, given=given)
    numbers = math("{top}/{bottom}", top=top, bottom=bottom)
    return [*lines.values(), chain(_conditional(state, given), formula, numbers, result)]


def _sides(law: Law, pattern: State) -> list[Text | None]:
    """Return a pattern's probability by name, and as a sum over the states that match it."""
    name, free = math("P({state})", state=pattern), pattern.count("*")
    states = completions(law.network, pattern) if free <= _MOST_UNITS_SUMMED else [pattern]
    if not isinstance(law, BoltzmannLaw):
        return [name, added(carried(law.matching(s)) for s in states) if states[1:] else None]
    formula = None
    if not free:
        energy = law.network.energy(pattern)
        formula = math("e^(-{energy}/{t})/Z", energy=energy, t=decimal(law.temperature))
    top = added(carried(law.weight(state)) for state in states)
    return [name, formula, math("{top}/{sum}", top=top, sum=carried(law.partition))]


def mean_energy(network: Hopfield, value: Any, temperature: Temperature) -> Iterator[Block]:
    law, numbers = long_run(network, temperature), None
    yield from which_law(law, temperature)
    if network.conventions.energy_form != "standard":
        yield Paragraph(say("The mean is taken of {formula}.", formula=network.energy_formula()))
    yield from _law_table(law, temperature)
    if _is_small(law, temperature):
        chances = law.table().items()
        numbers = added(product(carried(p), network.reported_energy(s)) for s, p in chances)
    name, formula = (math(x, x=network.energy_symbol) for x in ("⟨{x}⟩", "Σ_s P(s)·{x}(s)"))
    yield Equations([chain(name, formula), chain(name, numbers, answer(value))])


def entropy(
    network: Hopfield, value: Any, temperature: Temperature, bits: bool = False
) -> Iterator[Block]:
    law, log = long_run(network, temperature), math("log_2" if bits else "ln")
    yield from which_law(law, temperature)
    sides: list[Text] = []
    if _is_small(law, temperature):
        yield from _law_table(law, temperature)
        terms = (math("{p}·{log}({p})", p=carried(p), log=log) for p in law.table().values())
        sides = [math("-({terms})", terms=added(terms))]
    elif isinstance(law, BoltzmannLaw) and isinstance(temperature, Fraction):
        sides = [
            math("⟨E⟩/{t} + ln Z", t=_divisor(law)),
            math(
                "{mean}/{t} + ln({sum})",
                mean=carried(law.standard_mean),
                t=decimal(law.temperature),
                sum=carried(law.partition),
            ),
        ]
        sides = [math("{nats}/ln(2)", nats=side) for side in sides] if bits else sides
    formula = math("-Σ_s P(s)·{log} P(s)", log=log)
    yield Equations([chain(math("S"), formula), chain(math("S"), *sides, answer(value))])
