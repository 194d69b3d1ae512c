"""The section of `analyze` about equilibrium, and the report of Boltzmann learning."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, cast

import numpy as np

from hopmap.asks.question import Question
from hopmap.discrete.dynamics.updates import ONE, Probability, Temperature
from hopmap.discrete.dynamics.working import temperature_heading, unit_list
from hopmap.discrete.learning.report import Learning
from hopmap.discrete.learning.rules import read_step
from hopmap.discrete.minima.asks import ground_states
from hopmap.discrete.network import Hopfield
from hopmap.discrete.rbm import working as rbm_working
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.laws import BoltzmannLaw, Caveat, Law, completions
from hopmap.discrete.temperature.learning import (
    Trainer,
    boltzmann_law,
    kullback_leibler,
    read_data,
    read_visible,
    shares,
    visible_part,
)
from hopmap.discrete.temperature.long_run_working import MOST_UNITS_TABULATED
from hopmap.discrete.temperature.markov_chain import long_run
from hopmap.discrete.temperature.sampling import read_warm
from hopmap.discrete.temperature.working import MOST_ROWS
from hopmap.errors import InputError
from hopmap.exact.real import Number, rounded
from hopmap.limits import BOLTZMANN_SUM, DIGITS
from hopmap.networks.build import read_key
from hopmap.networks.network import Network
from hopmap.read.keys import read_keys
from hopmap.read.numbers import read_whole
from hopmap.text.document import Block, Equations, Heading, Paragraph, Table
from hopmap.text.formula import carried, chain, decimal, in_style, math, probability
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text

TRAINING_KEYS = ("data", "epochs", "rate", "decimals", "temperature")
_POINTS, _ROWS, _LONGEST_BAR = 50, 10, 30
_MOST_UNITS_TRAINED, _MOST_UNITS_IN_FORMULAS = 20, 2

Laws = Mapping[Temperature, Law]


def equilibrium_section(network: Hopfield, temperatures: Sequence[Temperature]) -> list[Block]:
    """Return the long run at each temperature above 0, side by side; nothing if there is none."""
    if not (laws := {t: long_run(network, t) for t in temperatures if t != 0}):
        return []
    remark = remarks.about_law(next(iter(laws.values())))
    blocks: list[Block] = [Paragraph(remark or say("The Boltzmann law holds: $P = e^(-E/T)/Z$."))]
    blocks += (_formula(t, law) for t, law in laws.items() if not isinstance(t, Fraction))
    if not (numeric := {t: law for t, law in laws.items() if isinstance(t, Fraction)}):
        return blocks
    if network.size <= MOST_UNITS_TABULATED:
        blocks.append(_chances(network, numeric, (), say("Long-run probabilities")))
    if network.hidden and network.size - len(network.hidden) <= MOST_UNITS_TABULATED:
        title = say(
            "Summed over the hidden units ({units})", units=unit_list(network, network.hidden)
        )
        blocks.append(_chances(network, numeric, network.hidden, title))
    return [*blocks, _summary(network, numeric)]


def _formula(symbol: Temperature, law: Law) -> Block:
    if isinstance(law, BoltzmannLaw):
        return Equations([chain(math("Z"), law.partition)])
    if law.network.size > _MOST_UNITS_IN_FORMULAS:
        return Paragraph(say("The formulas in $T$ are too long to show."))
    return _chances(law.network, {symbol: law}, (), say("Long-run probabilities"))


def _rounded(chance: Probability) -> Text:
    return in_style(probability(chance), warm=True)


def _chances(network: Hopfield, laws: Laws, hidden: Sequence[int], title: Text) -> Table:
    rows = [
        [state, *(_rounded(law.matching(state)) for law in laws.values())]
        for state in completions(network, "*" * network.size, hidden)
    ]
    return Table([say("state"), *map(temperature_heading, laws)], rows, title)


def _summary(network: Hopfield, laws: Laws) -> Table:
    each = laws.values()
    # First what is refused at once, before the search for ground states.
    means = [law.mean_energy() for law in each]
    lowest = ground_states(network)
    rows = [
        [say("chance of a global minimum"), *(_rounded(law.among(lowest)) for law in each)],
        [say("mean of ${energy}$", energy=network.energy_symbol), *means],
        [say("entropy (nats)"), *(law.entropy() for law in each)],
    ]
    if sums := [law.partition for law in each if isinstance(law, BoltzmannLaw)]:
        is_doubled = any(Caveat.DOUBLED in law.caveats for law in each)
        rows.append([say("$Z$ at $2T$") if is_doubled else math("Z"), *sums])
    return Table([say("quantity"), *map(temperature_heading, laws)], rows)


class Training(Learning):
    """A report of Boltzmann learning. `divergences` has that after some of the epochs."""

    divergences: Mapping[int, Number]
    summary: Text


def training_report(
    source: Network, raw: Mapping[str, Any], style: Style, questions: Sequence[Question] = ()
) -> Training:
    """Train a Hopfield net or an RBM. The data default to a question's, or else the patterns."""
    if not isinstance(source, Hopfield | Rbm):
        raise InputError(
            f"Boltzmann learning is for a Hopfield net or an RBM, not a {source.kind}."
        )
    source.require_numbers()
    source.refuse_clamp("Boltzmann learning")
    if source.recipe and not source.recipe.is_named:  # Nobody asked for Hebb's weights.
        source = replace(source, weights=source.weights.scaled(0), recipe=None)
    keys = read_keys(raw, TRAINING_KEYS)
    trainer = _trainer(source, keys, questions)
    epochs = read_key(keys, "epochs", read_whole, 1) or 100
    history = list(trainer.run(epochs))
    last = len(history) - 1
    marks = sorted({last * k // _POINTS for k in range(_POINTS + 1)})
    laws = {k: boltzmann_law(trainer.network(history[k]), trainer.temperature) for k in marks}
    divergences = {k: kullback_leibler(trainer.data, law.matching) for k, law in laws.items()}
    trained, style = laws[last].network, replace(style, decimal=True)
    after = source.with_bonds_of(trained) if isinstance(source, Rbm) else trained
    rule = rbm_working.step_terms(after) if isinstance(after, Rbm) else remarks.step_terms(after)
    summary = _epochs(trainer, last if last < epochs else None)
    rows = [
        [visible_part(state), share, *(carried(laws[k].matching(state)) for k in (0, last))]
        for state, share in list(shares(trainer.data).items())[:MOST_ROWS]
    ]
    columns = [say("state"), say("data"), say("before"), say("after")]
    blocks: list[Block] = [
        Heading(say("Boltzmann learning")),
        Paragraph(together(rule, summary)),
        Paragraph(remarks.DIVERGENCE_TERMS),
        _falling(divergences),
        Table(columns, rows, say("The probabilities of the visible states")),
        *after.blocks(style),
        Paragraph(after.stated("firing")),
    ]
    # An RBM stands where other rules of learning have a Hopfield net.
    report = Training(blocks, style, cast(Hopfield, source), cast(Hopfield, after))
    report.divergences, report.summary = divergences, summary
    return report


def _usual_data(network: Hopfield, questions: Sequence[Question]) -> object:
    asked = (each.arguments["data"] for each in questions if "data" in each.arguments)
    visible = [unit for unit in range(network.size) if unit not in network.hidden]
    return next(asked, ["".join(x[unit] for unit in visible) for x in network.patterns])


def _trainer(
    source: Hopfield | Rbm, keys: Mapping[str, Any], questions: Sequence[Question]
) -> Trainer:
    start = source.hopfield if isinstance(source, Rbm) else source
    keys = {"data": _usual_data(start, questions), "decimals": 6, **keys}
    if start.size > _MOST_UNITS_TRAINED:
        raise replace(BOLTZMANN_SUM, most=_MOST_UNITS_TRAINED).error(
            start.size, "Boltzmann learning", "Ask for one step, with learning_step."
        )
    decimals = read_key(keys, "decimals", read_whole) or 0
    DIGITS.enforce(decimals)
    links = ~np.eye(start.size + 1, dtype=bool)
    if isinstance(source, Rbm):
        is_hidden = np.isin(np.arange(start.size), start.hidden)
        links[:-1, :-1] = is_hidden[:, None] != is_hidden
    return Trainer(
        start,
        read_key(keys, "data", read_data, partial(read_visible, network=start)) or [],
        read_key(keys, "rate", read_step) or Fraction(1, 10),
        decimals,
        read_key(keys, "temperature", read_warm) or ONE,
        links,
    )


def _epochs(trainer: Trainer, stalled: int | None) -> Text:
    epoch = say(
        "An epoch is one exact step of all weights and biases, with $T = {t}$ and $η = {rate}$.",
        t=decimal(trainer.temperature),
        rate=decimal(trainer.rate),
    )
    rounding = say_count(
        "They are then rounded to {n} decimal place.",
        "They are then rounded to {n} decimal places.",
        trainer.decimals,
    )
    stop = say("After epoch {epoch}, every step rounds to 0.", epoch=stalled)
    alike = say(
        "A hidden unit whose weights all start at 0 may never learn. Start with small ones."
    )
    is_idle = not all(any(trainer.start.weights[unit]) for unit in trainer.start.hidden)
    return together(epoch, rounding, None if stalled is None else stop, alike if is_idle else None)


def _falling(divergences: Mapping[int, Number]) -> Table:
    epochs = list(divergences)
    shown = sorted({epochs[(len(epochs) - 1) * k // _ROWS] for k in range(_ROWS + 1)})
    heights = {epoch: rounded(divergences[epoch], 6) for epoch in shown}
    top = max(heights.values()) or 1
    bars = {epoch: "█" * round(_LONGEST_BAR * height / top) for epoch, height in heights.items()}
    return Table([say("epoch"), math("D"), ""], [[k, divergences[k], bars[k]] for k in shown])
