"""The views `recall`, `capacity` and `load`: how patterns fare under noise and under load."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import takewhile
from math import ceil

from hopmap.asks.estimates import Estimate
from hopmap.discrete.dynamics.basins import Basins, can_enumerate, curve_of
from hopmap.discrete.dynamics.ending_asks import load_curve
from hopmap.discrete.dynamics.experiments import ONE_STEP, noise_curve, one_step_recall
from hopmap.discrete.learning.asks import bit_error, capacity
from hopmap.discrete.learning.kinds import small_chance
from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.chart import STROKES, Chart, Plot, Stroke
from hopmap.figures.drawing import GREEN, GREY
from hopmap.figures.options import Options, state_of
from hopmap.figures.wording import (
    Words,
    briefly,
    chances,
    decades,
    linear,
    pattern_name,
    state_name,
)
from hopmap.networks.network import Network
from hopmap.progress import progress
from hopmap.text.formula import math, rounded
from hopmap.text.message import listed, say, say_count
from hopmap.text.values import Text

RecallCurve = tuple[Fraction, ...]

_ESTIMATES = {
    "N/(4 ln N)": (math("N/(4 ln N)"), (1.2, 2.4)),
    "N/(2 ln N)": (math("N/(2 ln N)"), (6, 3)),
    "0.138N": (math("0.138N"), ()),
    "0.15N": (math("0.15N"), (3, 1.5, 1, 1.5)),
}
_RUNS, _POINTS = 200, 13
"""Of an experiment, by default."""
_FEWEST_PATTERNS, _MOST_POINTS, _LOWEST_DECADE = 8, 50, -7


def recall(network: Hopfield, options: Options) -> Chart:
    words, targets = Words.of(network, options), _targets(network, options)
    shown = targets[: len(STROKES)]
    if options.runs is not None or not can_enumerate(network):
        return _estimated_recall(network, shown, len(targets), options)
    if options.seed is not None:
        raise InputError("seed: these curves are exact. Leave it out, or give 'runs'.")
    basins = Basins(network)
    sharing: dict[RecallCurve, list[State]] = defaultdict(list)
    for target in shown:
        sharing[tuple(curve_of(basins, target).values())].append(target)

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear(say("flipped bits"), 0, network.size, whole=True),
            chances(say("probability of recall")),
        )
        for (curve, states), stroke in zip(sharing.items(), STROKES, strict=False):
            name, radius = _named(network, states, words), _radius(curve)
            label = say("{name} ({remark})", name=name, remark=radius)
            plot.curve(label, range(len(curve)), list(map(float, curve)), stroke)

    notes: list[Text] = [
        say(
            "Each point is exact: the mean, over every way to flip that many bits, of the "
            "probability that a run at $T = 0$ ends in the state itself."
        ),
        briefly(say("Within the radius, recall is certain.")),
    ]
    if len(sharing) < len(shown):
        notes.append(say("Equal curves are drawn once."))
    if len(shown) < len(targets):
        notes.append(say("Shown: {some} of {all}.", some=len(shown), all=len(targets)))
    rules = words.conventions(network, "update", "tie")
    return Chart(paint, words, options, [*notes, words.reading_states(network), rules])


def _estimated_recall(
    network: Hopfield, shown: Sequence[State], count: int, options: Options
) -> Chart:
    words, (runs, seed) = Words.of(network, options), _experiment(options)
    most = min(network.size, network.size // 2 + 1)
    flips = range(0, most + 1, ceil(most / _POINTS))
    curves = {target: noise_curve(network, target, flips, runs, seed) for target in shown}

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear(say("flipped bits"), 0, flips[-1], whole=True),
            chances(say("probability of recall")),
        )
        for (target, curve), stroke in zip(curves.items(), STROKES, strict=False):
            _add_estimates(plot, state_name(network, target), curve, stroke)

    notes = [_sampling_note(runs, seed)]
    if len(shown) < count:
        notes.append(briefly(say("Shown: {some} of {all}.", some=len(shown), all=count)))
    rules = words.conventions(network, "update", "tie")
    return Chart(paint, words, options, [*notes, words.reading_states(network), rules])


def _experiment(options: Options) -> tuple[int, int]:
    if options.runs == 0:
        raise InputError("runs: an estimate needs 1 or more.")
    return options.runs or _RUNS, options.seed or 0


def _sampling_note(runs: int, seed: int) -> Text:
    return briefly(
        say_count(
            "Estimates from {n} run each (seed {seed}), with 95% intervals.",
            "Estimates from {n} runs each (seed {seed}), with 95% intervals.",
            runs,
            seed=str(seed),
        )
    )


def _add_estimates(
    plot: Plot, label: object, curve: Mapping[int, Estimate], stroke: Stroke
) -> None:
    plot.curve(label, list(curve), list(map(float, curve.values())), stroke)
    lows, highs = zip(*((x.low, x.high) for x in curve.values()), strict=True)
    plot.axes.fill_between(list(curve), lows, highs, color=stroke.colour, alpha=0.16, linewidth=0)


def load(network: Hopfield, options: Options) -> Chart:
    words, size, (runs, seed) = Words.of(network, options), network.size, _experiment(options)
    scale = linear(say("random patterns $P$"), 0, max(_FEWEST_PATTERNS, ceil(size / 4)), whole=True)
    most, rules = int(scale.ends[1]), Network(conventions=network.conventions)
    curve = load_curve(rules, size, [*range(1, most + 1, ceil(most / _POINTS))], runs, seed)

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            scale, chances(say("probability of exact recall, $N = {size}$", size=size))
        )
        _add_estimates(plot, say("experiment"), curve, STROKES[0])
        counts = range(1, most + 1)
        plot.curve(
            ONE_STEP, counts, [one_step_recall(size, k) for k in counts], STROKES[1], marker=""
        )
        _add_capacity(plot, network, "0.138N", words)

    notes = [
        say("Each run stores new random patterns by Hebb's rule, and starts in one of them."),
        _sampling_note(runs, seed),
        words.conventions(rules, "update", "tie", "diagonal"),
    ]
    return Chart(paint, words, options, notes)


def _add_capacity(plot: Plot, network: Hopfield, name: str, words: Words) -> None:
    (formula, dashes), value = _ESTIMATES[name], capacity(network, name, network.size)
    label = math("{name} ≈ {value}", name=formula, value=rounded(value, words.digits(1)))
    plot.rule(label, float(value), Stroke(GREY, dashes, width=1.1))


def _radius(curve: RecallCurve) -> Text:
    if not (sure := len([*takewhile(lambda chance: chance == 1, curve)])):
        return say("not stable")
    return say("radius {radius}", radius=sure - 1)


def _named(network: Hopfield, states: Sequence[State], words: Words) -> Text:
    if len(states) > 1 and network.patterns:
        numbers = listed(pattern_name(network, state) for state in states)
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
        plot.curve("½·erfc(√(N/2P))", counts, gaussian, STROKES[1], marker="")
        for name in _ESTIMATES:
            _add_capacity(plot, network, name, words)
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
