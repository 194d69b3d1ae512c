"""What a chart starts from: the user's options, the problem's questions, or the network alone."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hopmap.asks.arguments import read_temperature
from hopmap.competitive.hamming.network import Hamming
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import gap
from hopmap.errors import located
from hopmap.exact.states import State
from hopmap.figures.charts.scales import round_up
from hopmap.figures.options import Options
from hopmap.networks.build import AnyNetwork, vary
from hopmap.read.states import read_state


def borrowing(
    network: AnyNetwork,
    options: Options,
    keys: Sequence[str],
    ask: str | None = None,
    also: Sequence[str] = (),
) -> tuple[AnyNetwork, Options]:
    """If the user gave none of `keys`, take them from the first question that gives any.

    Its conventions come with them, and so do the arguments `also`.
    """
    missing = [key for key in (*keys, *also) if getattr(options, key) is None]
    if set(keys) <= set(missing):
        for question in options.questions:
            if ask in (None, question.ask) and question.arguments.keys() & keys:
                found = {key: raw for key, raw in question.arguments.items() if key in missing}
                return vary(network, question.conventions), replace(options, **found)
    return network, options


def state_of(raw: object, network: Hopfield | Hamming, extra: str = "") -> State | None:
    with located("state"):
        return None if raw is None else read_state(raw, network.units, network.size, extra)


def asked_temperatures(options: Options) -> list[Fraction]:
    """Return the numbers that the problem's questions give as temperatures, from the lowest."""
    raws = (q.arguments["temperature"] for q in options.questions if "temperature" in q.arguments)
    with located("temperature"):
        return sorted({t for t in map(read_temperature, raws) if isinstance(t, Fraction)})


def warm_temperature(network: Hopfield) -> Fraction:
    """Return a round temperature at which the network's minima are about to melt."""
    net = network.integers
    strongest = int(np.abs(net.weights).sum(dtype=object) + np.abs(net.offsets).sum(dtype=object))
    field = Fraction(strongest, network.size * network.denominator) or Fraction(4)
    return round_up(gap(network, field) * (1 - network.units.low) / 5)
