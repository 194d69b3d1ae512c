"""How the questions about learning from data are put, and their worked solutions."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations
from typing import Any

from hopmap.discrete.dynamics.updates import ZERO, Probability
from hopmap.discrete.dynamics.working import MOST_TERMS, first_rows
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.laws import ONE, completions, logarithm
from hopmap.discrete.temperature.learning import Correlations, Data, shares, visible_part
from hopmap.discrete.temperature.long_run import long_run
from hopmap.discrete.temperature.long_run_working import which_law
from hopmap.discrete.temperature.step_working import MOST_ROWS
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import added, answer, carried, chain, decimal, indices, math
from hopmap.text.message import joined, say, together
from hopmap.text.values import LONGEST_STATE, Text

_MOST_UNITS_TABULATED = 4

DIVERGENCE_TERMS = say(
    "The divergence is $D = Σ_v P(v)·ln(P(v)/Q(v))$, where $P$ is the distribution of the data "
    "and $Q$ the long run of the visible units."
)
CHANGES = {
    "weights": math("Δw_(ij)"),
    "biases": math("Δb_i"),
    "visible_biases": math("Δa_i"),
    "hidden_biases": math("Δb_j"),
}
_PHASES = say(
    "A mean $⟨x⟩^+$ has the visible units clamped to the data, and $⟨x⟩^-$ has all units free."
)


def shown_data(data: Data) -> Text:
    if isinstance(data, dict):
        return joined(math("P({v}) = {p}", v=visible_part(v), p=p) for v, p in data.items())
    return joined(map(visible_part, data))


def the_data(data: Data) -> Text:
    return say("The data are {data}.", data=shown_data(data))


def divergence_question(network: object, data: Data, temperature: Fraction = ONE) -> Text:
    question = say("Compute their divergence from the network at $T = {t}$.")
    return together(the_data(data), question.filled(t=decimal(temperature)))


def step_question(
    network: object,
    data: Data,
    rate: Fraction = ONE,
    temperature: Fraction = ONE,
    of: str = "weights",
    k: int | None = None,
    **_: object,
) -> Text:
    if k is None:
        question = say("Compute each {change} of one exact step of learning.")
    else:
        question = say("Compute each {change} of contrastive divergence with $k = {k}$.", k=k)
    setting = say("Let $T = {t}$ and $η = {rate}$.")
    return together(
        the_data(data),
        setting.filled(t=decimal(temperature), rate=decimal(rate)),
        question.filled(change=CHANGES[of]),
    )


def step_rule(change: Text, mean: Text) -> Text:
    formula = math("{change} = η(⟨{x}⟩^+ - ⟨{x}⟩^-)", change=change, x=mean)
    return say("With the rate $η$, the step is {formula}.", formula=formula)


def exact_step_terms(change: Text, mean: Text) -> Text:
    return together(step_rule(change, mean), _PHASES)


def step_terms(network: Hopfield, of: str = "weights", **_: object) -> Text:
    if of == "weights":
        return exact_step_terms(CHANGES[of], math("s_i s_j"))
    opposite = say("A threshold changes by $Δθ_i = -Δb_i$.") if any(network.thresholds) else None
    return together(exact_step_terms(CHANGES[of], math("s_i")), opposite)


def step_remark(network: Hopfield, temperature: Fraction = ONE, **others: Any) -> Text:
    return together(step_terms(network, **others), remarks.about_long_run(network, temperature))


def divergence(
    network: Hopfield, value: Any, data: Data, temperature: Fraction = ONE
) -> Iterator[Block]:
    law = long_run(network, temperature)
    yield from which_law(law, temperature)
    if network.hidden:
        yield General([Paragraph(say("$Q(v)$ adds up the states that have these visible units."))])
    yield from divergence_sum(data, law.matching, value)


def divergence_sum(data: Data, model: Callable[[State], Probability], value: Any) -> list[Block]:
    rows, every = [], list(shares(data).items())
    for number, (state, share) in enumerate(every[:MOST_ROWS], 1):
        chance, name = model(state), visible_part(state)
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
    yield from which_law(correlations.law, temperature)
    if network.size <= _MOST_UNITS_TABULATED:
        yield from _both_laws(correlations)
    every = list(combinations(range(network.size), 2 if of == "weights" else 1))
    rows = []
    for units in every[:MOST_ROWS]:
        name = math("w_{i}" if units[1:] else "b_{i}", i=indices(*(unit + 1 for unit in units)))
        change = value[units[0]][units[1]] if units[1:] else value[units[0]]
        rows.append([name, *map(carried, correlations.of(*units)), answer(change)])
    yield phase_table(math("s_i s_j" if of == "weights" else "s_i"), rows, len(every))


def phase_table(mean: Text, rows: list[list[Text]], count: int) -> Table:
    """Each row has a parameter, its means in both phases, and its change."""
    columns = ["", math("⟨{x}⟩^+", x=mean), math("⟨{x}⟩^-", x=mean), say("change")]
    return Table(columns, rows, caption=first_rows(len(rows), count))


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
