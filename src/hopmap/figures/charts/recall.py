"""The view `recall`: the chance of getting a pattern back, against the number of flipped bits."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile
from math import comb

from hopmap.discrete.dynamics.basins import Basins
from hopmap.discrete.dynamics.fields import stable
from hopmap.discrete.dynamics.noise import can_enumerate, chance_after, curve_of
from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.states import State
from hopmap.figures.charts.chart import Chart
from hopmap.figures.charts.given import state_of
from hopmap.figures.charts.plot import STROKES
from hopmap.figures.charts.scales import chances, linear
from hopmap.figures.options import Options
from hopmap.figures.wording import (
    Numbers,
    conventions,
    reading_states,
    sentences,
    some_of,
    state_name,
)
from hopmap.progress import progress
from hopmap.text.style import counted, listed

Curve = tuple[Fraction, ...]

_MOST_ENTRIES = 2_000_000
"""Noisy copies × units at one point of a curve, in a network too large to enumerate."""


def draw(network: Hopfield, options: Options) -> Chart:
    style, targets = Numbers.of(network, options).style, _targets(network, options)
    shown = targets[: len(STROKES)]
    sharing: dict[Curve, list[State]] = defaultdict(list)
    for target, curve in zip(shown, _curves(network, shown), strict=True):
        sharing[curve].append(target)
    most = max(map(len, sharing)) - 1

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear("flipped bits", 0, most, style, whole=True),
            chances("probability of recall", style),
        )
        for (curve, states), stroke in zip(sharing.items(), STROKES, strict=False):
            sure = len([*takewhile(lambda chance: chance == 1, curve)])
            at_least = "at least " * (sure == len(curve) <= network.size)
            reach = f"radius {at_least}{sure - 1}" if sure else "not stable"
            plot.curve(
                f"{_named(network, states)} ({reach})",
                range(len(curve)),
                list(map(float, curve)),
                stroke,
            )

    notes = sentences(
        "T = 0. Each point is exact: the mean, over every way to flip that many bits, of the "
        "chance that a run ends in the state itself. Within the radius, recall is certain.",
        "Equal curves are drawn once." * (len(sharing) < len(shown)),
        f"Shown are {len(shown)} of {len(targets):,}; 'state' picks another."
        * (len(shown) < len(targets)),
        f"Past {counted(most, 'flip')} there are too many runs to follow." * (most < network.size),
        reading_states(network),
    )
    return Chart(paint, options, [notes, conventions(network, "update", "tie")])


def _named(network: Hopfield, states: Sequence[State]) -> str:
    if len(states) > 1 and network.patterns:
        return f"patterns {listed(network.patterns.index(state) + 1 for state in states)}"
    return some_of([state_name(network, state) for state in states])


def _targets(network: Hopfield, options: Options) -> list[State]:
    """Return the state given, or the patterns, or the stable states from the lowest energy up."""
    if state := state_of(options.state, network):
        return [state]
    if network.patterns:
        return list(dict.fromkeys(network.patterns))
    if not (found := sorted(minima(network), key=lambda minimum: minimum.energy)):
        raise InputError("no state is stable, so none is recalled. Ask for the 'attractors'.")
    return list(map(State, found))


def _curves(network: Hopfield, targets: Sequence[State]) -> list[Curve]:
    if can_enumerate(network):
        basins = Basins(network)
        return [tuple(curve_of(basins, target).values()) for target in targets]
    rows = [[Fraction(stable(network, target)) for target in targets]]
    with suppress(LimitError), progress("Recall") as advance:
        for flips in range(1, network.size + 1):
            if comb(network.size, flips) * network.size > _MOST_ENTRIES:
                break
            rows.append([chance_after(network, target, flips) for target in targets])
            advance(1)
    return list(zip(*rows, strict=True))
