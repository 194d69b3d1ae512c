"""The worked solutions of the long run: Z, probabilities, mean energy, entropy and learning."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import getitem
from typing import Any

from hopmap.discrete.dynamics.updates import ONE, ZERO, Temperature
from hopmap.discrete.dynamics.working import (
    MOST_TERMS,
    energy_definition,
    first_rows,
    temperature_heading,
)
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.laws import (
    BoltzmannLaw,
    Caveat,
    Law,
    completions,
    intersection,
    logarithm,
)
from hopmap.discrete.temperature.learning import Correlations, Data, shares, visible_part
from hopmap.discrete.temperature.markov_chain import long_run
from hopmap.discrete.temperature.working import (
    MOST_ROWS,
    answer_table,
    one_step_matrices,
    step_rules,
)
from hopmap.exact.real import Number
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import (
    added,
    answer,
    carried,
    chain,
    decimal,
    indices,
    math,
    probability,
    product,
)
from hopmap.text.message import say, together
from hopmap.text.values import LONGEST_STATE, Text

MOST_UNITS_TABULATED = 6

_MOST_UNITS_IN_MATRIX, _MOST_UNITS_IN_PHASES = 3, 4
_MOST_UNITS_SUMMED = 3
"""A sum over the states of more free units is not written out."""


def _divisor(law: BoltzmannLaw) -> Text:
    return math("2T") if Caveat.DOUBLED in law.caveats else math("T")


def _factor(law: BoltzmannLaw) -> Text:
    return math("e^(-E(s)/{t})", t=_divisor(law))


def _is_small(law: Law, temperature: Temperature) -> bool:
    return law.network.size <= _MOST_UNITS_SUMMED and isinstance(temperature, Fraction)


def _sum_of_factors(law: BoltzmannLaw, temperature: Temperature, result: Text) -> Iterator[Block]:
    network, numbers = law.network, None
    yield energy_definition(network, "standard")
    yield General([Equations([math("Z = Σ_s {x}", x=_factor(law))])])
    if network.size <= MOST_UNITS_TABULATED:
        factors = {state: carried(law.weight(state)) for state in network.every_state()}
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


def _which_law(law: Law, temperature: Temperature) -> Iterator[Block]:
    """Yield how a long run is found: from Z, or from the balance of the steps."""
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
    yield from _which_law(law, temperature)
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
    law = long_run(network, temperature)
    yield from _which_law(law, temperature)
    yield from mean_energy_of(law, temperature, value)


def mean_energy_of(law: Law, temperature: Temperature, value: Any) -> Iterator[Block]:
    network, numbers = law.network, None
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
    law = long_run(network, temperature)
    yield from _which_law(law, temperature)
    yield from entropy_of(law, temperature, value, bits)


def entropy_of(law: Law, temperature: Temperature, value: Any, bits: bool) -> Iterator[Block]:
    log = math("log_2" if bits else "ln")
    sides: list[Text] = []
    if _is_small(law, temperature):
        yield from _law_table(law, temperature)
        terms = (math("{p}·{log}({p})", p=carried(p), log=log) for p in law.table().values())
        sides = [math("-({terms})", terms=added(terms))]
    elif isinstance(law, BoltzmannLaw) and isinstance(temperature, Fraction):
        mean, heat, whole = carried(law.standard_mean), decimal(law.temperature), law.partition
        sides = [
            math("⟨E⟩/{t} + ln Z", t=_divisor(law)),
            math("{mean}/{t} + ln({z})", mean=mean, t=heat, z=carried(whole)),
        ]
        if bits:
            sides = [math("{nats}/ln(2)", nats=side) for side in sides]
    formula = math("-Σ_s P(s)·{log} P(s)", log=log)
    yield Equations([chain(math("S"), formula), chain(math("S"), *sides, answer(value))])


def divergence(
    network: Hopfield, value: Any, data: Data, temperature: Fraction = ONE
) -> Iterator[Block]:
    law = long_run(network, temperature)
    yield from _which_law(law, temperature)
    if network.hidden:
        yield General([Paragraph(say("$Q(v)$ adds up the states that have these visible units."))])
    yield from divergence_of(law, data, value)


def divergence_of(law: Law, data: Data, value: Any) -> list[Block]:
    rows, every = [], list(shares(data).items())
    for number, (state, share) in enumerate(every[:MOST_ROWS], 1):
        chance, name = law.matching(state), visible_part(state)
        term = ZERO if share == chance else share * logarithm(share / chance)
        rows.append([name if len(name) <= LONGEST_STATE else number, share, carried(chance), term])
    columns = [math("v"), math("P"), math("Q"), math("P·ln(P/Q)")]
    terms = added(row[-1] for row in rows) if 1 < len(every) <= MOST_TERMS else None
    return [
        Table(columns, rows, caption=first_rows(len(rows), len(every))),
        Equations([chain(math("D"), terms, answer(value))]),
    ]


def learning_step(
    network: Hopfield,
    value: Any,
    data: Data,
    rate: Fraction = ONE,
    temperature: Fraction = ONE,
    of: str = "weights",
) -> Iterator[Block]:
    correlations = Correlations(network, data, temperature)
    yield from _which_law(correlations.law, temperature)
    if network.size <= _MOST_UNITS_IN_PHASES:
        yield from _both_laws(correlations)
    places = list(combinations(range(network.size), 2 if of == "weights" else 1))
    yield phase_table(of, remarks.MEANS[of], places, correlations.phases, value)


def phase_table(
    of: str,
    mean: Text,
    places: Sequence[tuple[int, ...]],
    phases: Callable[..., Iterable[Number]],
    step: Any,
) -> Table:
    """Return a row for the parameter at each place of a `step`: both `phases`, and the change."""
    name = {"weights": "w_{i}", "visible_biases": "a_{i}"}.get(of, "b_{i}")
    rows = [
        [
            math(name, i=indices(*(unit + 1 for unit in place))),
            *map(carried, phases(*place)),
            answer(reduce(getitem, place, step)),
        ]
        for place in places[:MOST_ROWS]
    ]
    columns = ["", math("⟨{x}⟩^+", x=mean), math("⟨{x}⟩^-", x=mean), say("change")]
    return Table(columns, rows, caption=first_rows(len(rows), len(places)))


def _both_laws(correlations: Correlations) -> Iterator[Block]:
    network, law = correlations.network, correlations.law
    clamped = {
        state: share * law.matching(state, given)
        for given, share in correlations.shares.items()
        for state in completions(network, given)
    }
    if network.hidden:
        sentence = say(
            "When clamped, each state $v$ of the data shares its probability among the states of "
            "the hidden units:"
        )
        yield General([Paragraph(sentence), Equations([math("P^+(s) = P(v)·P(s | v)")])])
    rows = [[s, carried(clamped.get(s, ZERO)), carried(p)] for s, p in law.table().items()]
    yield General([Table([say("state"), math("P^+"), math("P^-")], rows)])
