"""How the questions about an RBM are put, and their worked solutions."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hopmap.discrete.dynamics.updates import ONE, ZERO, Temperature
from hopmap.discrete.dynamics.working import MOST_TERMS, temperature_heading
from hopmap.discrete.rbm.contrast import Contrast, GibbsChain
from hopmap.discrete.rbm.equilibrium import LayeredLaw, law_at, long_run
from hopmap.discrete.rbm.network import LETTERS, Rbm
from hopmap.discrete.temperature import long_run_working, remarks
from hopmap.discrete.temperature.learning import Data, shares
from hopmap.discrete.temperature.working import MOST_ROWS, answer_table
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import (
    added,
    answer,
    carried,
    chain,
    decimal,
    math,
    probability,
    product,
    rounded,
)
from hopmap.text.message import say, together
from hopmap.text.values import Text

PARTITION_TERMS = say(r"Here $Z = Σ_(v,\h) e^(-E/T)$, over all states of both layers.")
MOST_UNITS_TABULATED = 5

_BIAS_TERMS = {"v": math("a^⊤v"), "h": math(r"b^⊤\h")}
_INDEPENDENT = say("Given one layer, the units of the other are independent.")


def given(v: State | None, h: State | None) -> tuple[str, State]:
    if v and not h:
        return "v", v
    if h and not v:
        return "h", h
    raise InputError("give the state of one layer: 'v' or 'h'.")


def _layer(side: str, state: State) -> Text:
    return math("{x} = {state}", x=LETTERS[side], state=state)


def _unit(side: str, index: int) -> Text:
    return math("{x}_{i}", x=LETTERS[side], i=index + 1)


def _targets(network: Rbm, v: State | None, h: State | None, unit: int | None) -> dict[str, Any]:
    side, state = given(v, h)
    named = None if unit is None else _unit(network.other(side), unit)
    return {"given": _layer(side, state), "layer": LETTERS[network.other(side)], "unit": named}


def field_question(
    network: Rbm, v: State | None = None, h: State | None = None, unit: int | None = None
) -> Text:
    if unit is None:
        question = say("Given {given}, compute the field of each unit of {layer}.")
    else:
        question = say("Given {given}, compute the field of {unit}.")
    return question.filled(**_targets(network, v, h, unit))


def firing_question(
    network: Rbm,
    v: State | None = None,
    h: State | None = None,
    unit: int | None = None,
    temperature: Temperature = ONE,
) -> Text:
    if unit is None:
        question = say("Given {given}, what is the probability that each unit of {layer} is on?")
    else:
        question = say("Given {given}, what is the probability that {unit} is on?")
    question = question.filled(**_targets(network, v, h, unit))
    return remarks.at_temperature(question)(network, temperature)


def free_energy_question(network: Rbm, v: State, temperature: Temperature = ONE) -> Text:
    question = say("Compute the free energy of $v = {v}$.", v=v)
    return remarks.at_temperature(question)(network, temperature)


def stationary_question(
    network: Rbm,
    v: State | None = None,
    h: State | None = None,
    temperature: Temperature = ONE,
    visible: bool = False,
) -> Text:
    if v or h:
        return remarks.stationary_question(network, temperature, _both(v, h))
    order = None if visible else say(r"A state lists $v$ and then $\h$.")
    return together(remarks.stationary_question(network, temperature, visible=visible), order)


def _both(v: State | None, h: State | None) -> Text:
    if v and h:
        return math("{v}, {h}", v=_layer("v", v), h=_layer("h", h))
    return _layer(*given(v, h))


def about_law(network: Rbm, **_: object) -> Text | None:
    return remarks.about_law(long_run(network, ONE))


def _field_lines(
    network: Rbm, side: str, state: State, unit: int | None = None, are_answers: bool = False
) -> list[Text]:
    """Return ``z(h₁) = 0.5 + 1·0.2 + 0·(-1) = 0.7`` for one unit, or for the first few."""
    fields, lines = network.drive(side, state), []
    for index in range(len(fields) - 1)[:MOST_TERMS] if unit is None else [unit]:
        *weights, bias = network.bonds(network.other(side))[index]
        terms = [*([bias] if bias else []), *map(product, weights, state.values.tolist())]
        name = math("z({unit})", unit=_unit(network.other(side), index))
        result = answer(fields[index]) if are_answers else fields[index]
        lines.append(chain(name, added(terms) if len(state) <= MOST_TERMS else None, result))
    return lines


def field(
    network: Rbm, _: Any, v: State | None = None, h: State | None = None, unit: int | None = None
) -> Iterator[Block]:
    yield Equations(_field_lines(network, *given(v, h), unit, are_answers=True))


def firing(
    network: Rbm,
    value: Any,
    v: State | None = None,
    h: State | None = None,
    unit: int | None = None,
    temperature: Temperature = ONE,
) -> Iterator[Block]:
    side, state = given(v, h)
    fields, lines = network.drive(side, state), _field_lines(network, side, state, unit)
    for index, chance in enumerate(value[:MOST_TERMS]) if unit is None else [(unit, value)]:
        gap = fields[index] if network.gap_factor == 1 else product(2, fields[index])
        name = math("P({unit} = 1)", unit=_unit(network.other(side), index))
        numbers = math("1/(1 + e^(-{gap}/{t}))", gap=gap, t=decimal(temperature))
        lines.append(chain(name, numbers, answer(probability(chance))))
    yield General([Paragraph(network.rule("firing"))])
    yield Equations(lines)


def _energy_line(network: Rbm, v: State, h: State, result: object) -> Text:
    visible, hidden = network.drive("v", v)[-1], network.drive("h", h)[-1]
    parts = [(network.visible_biases, visible), (network.hidden_biases, hidden)]
    terms = [*(x for biases, x in parts if any(biases)), -network.energy(v, h) - visible - hidden]
    return chain(network.energy_formula(), math("-({sum})", sum=added(terms)), result)


def energy(network: Rbm, value: Fraction, v: State, h: State) -> Iterator[Block]:
    yield Equations([_energy_line(network, v, h, answer(value))])


def _unit_sum(network: Rbm, z: object, divisor: object) -> Text:
    template = "e^(-{z}/{t}) + e^({z}/{t})" if network.units.low else "1 + e^({z}/{t})"
    return math(template, z=z, t=divisor)


def _product_rule(network: Rbm, side: str) -> Block:
    """Return how the sum over the other layer falls into a factor for each of its units."""
    formula = math(
        "f({x}) = Σ_{y} e^(-E/T) = e^({own}/T)·Π_j ({sum})",
        x=LETTERS[side],
        y=LETTERS[network.other(side)],
        own=_BIAS_TERMS[side],
        sum=_unit_sum(network, math("z_j"), math("T")),
    )
    return General([Paragraph(_INDEPENDENT), Equations([formula])])


def _weight_lines(law: LayeredLaw, side: str, state: State) -> Iterator[Block]:
    network, heat = law.machine, decimal(law.temperature)
    *fields, own = network.drive(side, state)
    sums = (math("({sum})", sum=_unit_sum(network, z, heat)) for z in fields)
    numbers = product(math("e^({own}/{t})", own=own, t=heat), *sums)
    name, result = math("f({x})", x=LETTERS[side]), carried(law.layer_weight(side, state))
    yield _product_rule(network, side)
    line = chain(name, numbers if len(fields) <= MOST_UNITS_TABULATED else None, result)
    yield Equations([*_field_lines(network, side, state), line])


def free_energy(
    network: Rbm, value: Any, v: State, temperature: Temperature = ONE
) -> Iterator[Block]:
    yield from _weight_lines(law_at(network, temperature), "v", v)
    yield Equations([chain(math("F(v)"), math("-T·ln f(v)"), answer(value))])


def _sum_over_layer(law: LayeredLaw, result: Text) -> Iterator[Block]:
    network, side, numbers = law.machine, law.side, None
    letter, name = LETTERS[side], math("f({x})", x=LETTERS[side])
    smaller, larger = sorted(network.links.shape)
    yield _product_rule(network, side)
    if smaller <= MOST_UNITS_TABULATED and larger <= MOST_TERMS:
        rows = [
            [x, network.drive(side, x)[:-1], carried(law.layer_weight(side, x))]
            for x in network.units.every_state(smaller)
        ]
        title = temperature_heading(law.temperature)
        yield General([Table([letter, math("z"), name], rows, title)])
        numbers = added(row[-1] for row in rows) if len(rows) <= MOST_TERMS else None
    yield Equations([chain(math("Z"), math("Σ_{x} {f}", x=letter, f=name), numbers, result)])


def partition(network: Rbm, value: Any, temperature: Temperature = ONE) -> Iterator[Block]:
    yield from _sum_over_layer(law_at(network, temperature), answer(value))


def _which_law(law: LayeredLaw) -> Iterator[Block]:
    if doubled := remarks.about_law(law):
        yield General([Paragraph(doubled)])
    *steps, total = _sum_over_layer(law, carried(law.partition))
    yield from [*steps, General([total])]


def log_partition(network: Rbm, value: Any, temperature: Temperature = ONE) -> Iterator[Block]:
    yield from _which_law(law_at(network, temperature))
    yield Equations([chain(math("ln Z"), answer(value))])


def stationary(
    network: Rbm,
    value: Any,
    v: State | None = None,
    h: State | None = None,
    temperature: Temperature = ONE,
    visible: bool = False,
) -> Iterator[Block]:
    law = long_run(network, temperature)
    yield from _which_law(law)
    if not (v or h):
        if visible:
            yield _product_rule(network, "v")
        yield Equations([math("P(v) = f(v)/Z" if visible else r"P(v, \h) = e^(-E/T)/Z")])
        yield answer_table(value)
        return
    if v and h:
        yield Equations([_energy_line(network, v, h, network.energy(v, h))])
        top = math("e^(-{energy}/{t})", energy=network.energy(v, h), t=decimal(law.temperature))
    else:
        yield from _weight_lines(law, *given(v, h))
        top = carried(law.weight(law.pattern(v, h)))
    numbers = math("{top}/{sum}", top=top, sum=carried(law.partition))
    yield Equations([chain(math("P({x})", x=_both(v, h)), numbers, answer(probability(value)))])


def mean_energy(network: Rbm, value: Any, temperature: Temperature = ONE) -> Iterator[Block]:
    law = long_run(network, temperature)
    yield from _which_law(law)
    yield from long_run_working.mean_energy_of(law, temperature, value)


def entropy(
    network: Rbm, value: Any, temperature: Temperature = ONE, bits: bool = False
) -> Iterator[Block]:
    law = long_run(network, temperature)
    yield from _which_law(law)
    yield from long_run_working.entropy_of(law, temperature, value, bits)


def divergence(
    network: Rbm, value: Any, data: Data, temperature: Fraction = ONE
) -> Iterator[Block]:
    law = long_run(network, temperature)
    yield from _which_law(law)
    yield _product_rule(network, "v")
    yield Equations([math("Q(v) = f(v)/Z")])
    yield from long_run_working.divergence_of(law, data, value)


def _learned_from(network: Rbm, of: str) -> Text:
    """Return what the parameters `of` learn from. The first index of a weight is its row."""
    if of == "weights":
        return math(r"v_i \h_j" if network.rows == "visible" else r"\h_i v_j")
    return math("v_i" if of == "visible_biases" else r"\h_j")


def step_terms(
    network: Rbm,
    of: str = "weights",
    k: int | None = None,
    seed: int | None = None,
    numbers: Sequence[Fraction] | None = None,
    **_: object,
) -> Text:
    if k is None:
        return remarks.step_rule(of, _learned_from(network, of))
    sentences = [
        remarks.step_rule(of, _learned_from(network, of), is_exact=False),
        say(
            r"In contrastive divergence a chain $v^0, \h^0, v^1, …$ starts from each state of "
            r"the data. A mean $⟨x⟩^+$ is taken at $v^0, \h^0$, and $⟨x⟩^-$ at $v^{k}, \h^{k}$.",
            k=k,
        ),
    ]
    if seed is not None or numbers is not None:
        sentences += [remarks.EACH_IN_TURN, remarks.ON_IF_BELOW]
    return together(*sentences, remarks.about_seed(seed))


def learning_step(
    network: Rbm,
    value: Any,
    data: Data,
    rate: Fraction = ONE,
    temperature: Fraction = ONE,
    of: str = "weights",
    **chain_keys: Any,
) -> Iterator[Block]:
    contrast = Contrast(network, data, temperature, **chain_keys)
    yield General([Paragraph(network.rule("firing"))])
    if max(network.links.shape) <= MOST_TERMS:
        yield from _chain_tables(contrast) if contrast.has_chains else _law_tables(contrast)
    has_states_only = contrast.has_chains and network.conventions.hidden_terms == "sample"
    if of != "visible_biases" and not has_states_only:
        mean = r"2·P(\h_j = 1) - 1" if network.units.low else r"P(\h_j = 1)"
        yield General([Equations([chain(math(r"⟨\h_j | v⟩"), math(mean))])])
    means = [np.array(contrast.part(x, of), object) for x in (contrast.positive, contrast.negative)]
    places = list(np.ndindex(means[0].shape))
    yield long_run_working.phase_table(
        of, _learned_from(network, of), places, lambda *place: (x[place] for x in means), value
    )


def _chances_row(contrast: Contrast, side: str, state: State) -> list[object]:
    fields = contrast.network.drive(side, state)[:-1]
    return [fields, tuple(map(carried, contrast.chances(side, state)))]


def _law_tables(contrast: Contrast) -> Iterator[Block]:
    """Tabulate each visible state: its share in both phases, and the hidden units' chances."""
    network = contrast.network
    if network.size > 2 * MOST_UNITS_TABULATED or len(network.layer("v")) > MOST_UNITS_TABULATED:
        return
    if contrast.k:
        yield General([Paragraph(say("Each step of the chain takes the distribution on:"))])
        yield General([Equations([math(r"P_(k+1)(v′) = Σ_(v,\h) P_k(v)·P(\h | v)·P(v′ | \h)")])])
    else:
        yield from _which_law(contrast.law)
    clamped = shares(contrast.data)
    rows = [
        [v, *_chances_row(contrast, "v", v), carried(clamped.get(v, ZERO)), carried(chance)]
        for v, chance in contrast.visible_law().items()
    ]
    yield Table([math("v"), math("z"), math(r"P(\h_j = 1)"), math("P^+(v)"), math("P^-(v)")], rows)


def _chain_tables(contrast: Contrast) -> Iterator[Block]:
    rows = [row for each in contrast.chains[:MOST_TERMS] for row in _chain_rows(contrast, each)]
    drawn = [math("r")] if contrast.is_drawn else []
    columns = [say("layer"), math("z"), math("P({x})", x=remarks.ON), *drawn, say("state")]
    is_cut = len(rows) > MOST_ROWS or len(contrast.chains) > MOST_TERMS
    caption = say("Only the first updates are shown.") if is_cut else ""
    yield Table(columns, rows[:MOST_ROWS], caption=caption)


def _chain_rows(contrast: Contrast, gibbs: GibbsChain) -> Iterator[list[object]]:
    """The last hidden layer has its chances even where it is not drawn."""
    assert contrast.k is not None
    shown = decimal if contrast.numbers else partial(rounded, digits=4)
    no_numbers = [""] if contrast.is_drawn else []
    yield [math("v^0"), "", "", *no_numbers, gibbs.states[0]]
    for turn, source in enumerate(gibbs.states[: 2 * contrast.k + 1]):
        side = "h" if turn % 2 else "v"
        name = math("{x}^{k}", x=LETTERS[contrast.network.other(side)], k=(turn + 1) // 2)
        outcome: list[object] = [*no_numbers, ""]
        if turn < len(gibbs.numbers):
            numbers = tuple(map(shown, gibbs.numbers[turn]))
            outcome = [*([numbers] if contrast.is_drawn else []), gibbs.states[turn + 1]]
        yield [name, *_chances_row(contrast, side, source), *outcome]
