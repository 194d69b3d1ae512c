"""The views `recall` and `capacity`: how well patterns are kept, under noise and under load."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile
from math import ceil, comb

from hopmap.discrete.dynamics.asks import stable
from hopmap.discrete.dynamics.basins import Basins
from hopmap.discrete.dynamics.noise import can_enumerate, chance_after, curve_of
from hopmap.discrete.learning.asks import bit_error, capacity
from hopmap.discrete.learning.kinds import small_chance
from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.states import State
from hopmap.figures.charts.chart import STROKES, Chart, Stroke
from hopmap.figures.charts.scales import chances, decades, linear
from hopmap.figures.options import Options, state_of
from hopmap.figures.style import GREEN, GREY
from hopmap.figures.wording import Words, state_name
from hopmap.networks.network import Network
from hopmap.progress import progress
from hopmap.text.formula import math, rounded
from hopmap.text.message import listed, say, say_count
from hopmap.text.values import Text

RecallCurve = tuple[Fraction, ...]

_MOST_ENTRIES = 2_000_000
"""Noisy copies × units at one point of a curve, in a network too large to enumerate."""
_ESTIMATES = {
    "N/(4 ln N)": (math("N/(4 ln N)"), (1.2, 2.4)),
    "N/(2 ln N)": (math("N/(2 ln N)"), (6, 3)),
    "0.138N": (math("0.138N"), ()),
}
_FEWEST_PATTERNS, _MOST_POINTS, _LOWEST_DECADE = 8, 50, -7


def recall(network: Hopfield, options: Options) -> Chart:
    words, targets = Words.of(network, options), _targets(network, options)
    shown = targets[: len(STROKES)]
    sharing: dict[RecallCurve, list[State]] = defaultdict(list)
    for target, curve in zip(shown, _curves(network, shown), strict=True):
        sharing[curve].append(target)
    most = max(map(len, sharing)) - 1

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear(say("flipped bits"), 0, most, whole=True), chances(say("probability of recall"))
        )
        for (curve, states), stroke in zip(sharing.items(), STROKES, strict=False):
            name, radius = _named(network, states, words), _radius(network, curve)
            label = say("{name} ({remark})", name=name, remark=radius)
            plot.curve(label, range(len(curve)), list(map(float, curve)), stroke)

    notes = [
        say(
            "Each point is exact: the mean, over every way to flip that many bits, of the "
            "probability that a run at $T = 0$ ends in the state itself."
        ),
        say("Within the radius, recall is certain."),
    ]
    if len(sharing) < len(shown):
        notes.append(say("Equal curves are drawn once."))
    if len(shown) < len(targets):
        notes.append(say("Shown: {some} of {all}.", some=len(shown), all=len(targets)))
    if most < network.size:
        notes.append(
            say_count(
                "Past {n} flip there are too many runs to follow.",
                "Past {n} flips there are too many runs to follow.",
                most,
            )
        )
    rules = words.conventions(network, "update", "tie")
    return Chart(paint, words, options, [*notes, words.reading_states(network), rules])


def _radius(network: Hopfield, curve: RecallCurve) -> Text:
    if not (sure := len([*takewhile(lambda chance: chance == 1, curve)])):
        return say("not stable")
    if sure == len(curve) <= network.size:
        return say("radius at least {radius}", radius=sure - 1)
    return say("radius {radius}", radius=sure - 1)


def _named(network: Hopfield, states: Sequence[State], words: Words) -> Text:
    if len(states) > 1 and network.patterns:
        numbers = listed(network.patterns.index(state) + 1 for state in states)
        return say("patterns {numbers}", numbers=numbers)
    return words.some_of([state_name(network, state) for state in states])


def _targets(network: Hopfield, options: Options) -> list[State]:
    """Return the state given, or the patterns, or the stable states from the lowest energy up."""
    if state := state_of(options.state, network):
        return [state]
    if network.patterns:
        return list(dict.fromkeys(network.patterns))
    if not (found := sorted(minima(network), key=lambda minimum: minimum.energy)):
        raise InputError("no state is stable, so none is recalled. Ask for the 'attractors'.")
    return list(map(State, found))


def _curves(network: Hopfield, targets: Sequence[State]) -> list[RecallCurve]:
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


def capacity_chart(network: Hopfield, options: Options) -> Chart:
    words, size, own = Words.of(network, options), network.size, len(network.patterns)
    if size < 2:
        raise InputError("the view 'capacity' needs 2 units or more.")
    most = max(_FEWEST_PATTERNS, own, ceil(size / 2))
    scale = linear(say("random patterns $P$"), 0, most, whole=True)
    most = int(scale.ends[1])
    counts = sorted({*range(most, 0, -ceil(most / _MOST_POINTS)), own} - {0})
    exact, gaussian = [], []
    with progress("The chance of a wrong bit", len(counts)) as advance:
        for count in counts:
            exact.append(float(bit_error(network, size, count)) or float("nan"))
            gaussian.append(float(bit_error(network, size, count, exact=False)))
            advance(1)
    lowest = next((k for k in range(-2, _LOWEST_DECADE, -1) if 10**k < gaussian[0]), _LOWEST_DECADE)

    def paint(chart: Chart) -> None:
        title = say("probability that a bit is unstable, $N = {size}$", size=size)
        plot = chart.plot(scale, decades(title, lowest))
        plot.curve(say("exact"), counts, exact, STROKES[0])
        plot.curve("½·erfc(√(N/2P))", counts, gaussian, STROKES[1])
        for name, (formula, dashes) in _ESTIMATES.items():
            value = capacity(network, name, size)
            label = math("{name} ≈ {value}", name=formula, value=rounded(value, words.digits(1)))
            plot.rule(label, float(value), Stroke(GREY, dashes, width=1.1))
        if own:
            chance = small_chance(bit_error(network, size, own))
            label = say("$P = {count}$, as here: {chance}", count=own, chance=chance)
            plot.rule(label, own, Stroke(GREEN, (5, 1.4, 1, 1.4)))

    notes = [
        say(
            "The patterns are random and bipolar, with Hebb's weights and no thresholds; only the "
            "network's size is used."
        ),
        say(
            "For large $N$: below $N/(4 ln N)$ all patterns are likely to be stable, below "
            "$N/(2 ln N)$ most are, and past $0.138N$ recall breaks down."
        ),
        say("A probability of 0, or one below the axis, has no point."),
        words.conventions(Network(conventions=network.conventions), "tie", "diagonal"),
    ]
    return Chart(paint, words, options, notes)
