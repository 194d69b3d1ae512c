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
from hopmap.discrete.learning.working import small_chance
from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.chart import STROKES, Chart, Plot, Stroke, house_style
from hopmap.figures.options import Options, state_of
from hopmap.figures.style import GREEN, GREY
from hopmap.figures.wording import (
    Scale,
    Words,
    briefly,
    linear,
    pattern_name,
    some_of_all,
    state_name,
    with_remark,
)
from hopmap.networks.network import Network
from hopmap.progress import progress
from hopmap.text.formula import math, rounded
from hopmap.text.message import listed, say, say_count
from hopmap.text.values import Text

_ESTIMATES = {
    "N/(4 ln N)": (1.2, 2.4),
    "N/(2 ln N)": (6, 3),
    "0.138N": (),
    "0.15N": (3, 1.5, 1, 1.5),
}
"""Of the capacity, each with the dashes of its line."""
_RUNS, _POINTS = 200, 13
"""Of an experiment, by default."""
_FEWEST_PATTERNS, _MOST_POINTS, _LOWEST_DECADE = 8, 50, -7
_FLIPS, _RECALL = say("flipped bits"), linear(say("probability of recall"), 0, 1)
_PATTERNS = say("random patterns $P$")


@house_style()
def recall(network: Hopfield, options: Options) -> Chart:
    chart, targets = Chart(network, options), _targets(network, options)
    shown = targets[: len(STROKES)]
    if options.runs is not None or not can_enumerate(network):
        notes = _add_estimated_recall(chart, network, shown, options)
    elif options.seed is None:
        notes = _add_exact_recall(chart, network, shown)
    else:
        raise InputError("seed: these curves are exact. Leave it out, or give 'runs'.")
    if len(shown) < len(targets):
        notes.append(briefly(some_of_all(len(shown), len(targets))))
    rules = chart.words.conventions(network, "update", "tie")
    return chart.finished(*notes, chart.words.reading_states(network), rules)


def _targets(network: Hopfield, options: Options) -> list[State]:
    """Return the state given, or the patterns, or the stable states from the lowest energy up."""
    if state := state_of(options, network):
        return [state]
    if network.patterns:
        return list(dict.fromkeys(network.patterns))
    if not (found := sorted(minima(network), key=lambda minimum: minimum.energy)):
        raise InputError("no state is stable, so none is recalled. Ask for the 'attractors'.")
    return list(map(State, found))


def _add_exact_recall(chart: Chart, network: Hopfield, targets: Sequence[State]) -> list[Text]:
    """Plot a curve for each target, and return the notes on them."""
    basins = Basins(network)
    sharing: dict[tuple[Fraction, ...], list[State]] = defaultdict(list)
    for target in targets:
        sharing[tuple(curve_of(basins, target).values())].append(target)
    plot = chart.plot(linear(_FLIPS, 0, network.size, whole=True), _RECALL)
    for (curve, states), stroke in zip(sharing.items(), STROKES, strict=False):
        name = chart.words.some_states(network, states)
        if len(states) > 1 and network.patterns:
            numbers = listed(pattern_name(network, state) for state in states)
            name = say("patterns {numbers}", numbers=numbers)
        sure = len([*takewhile(lambda chance: chance == 1, curve)])
        radius = say("radius {radius}", radius=sure - 1) if sure else say("not stable")
        plot.curve(with_remark(name, radius), range(len(curve)), list(map(float, curve)), stroke)
    notes: list[Text] = [
        say(
            "Each point is exact: the mean, over every way to flip that many bits, of the "
            "probability that a run at $T = 0$ ends in the state itself."
        ),
        briefly(say("Within the radius, recall is certain.")),
    ]
    if len(sharing) < len(targets):
        notes.append(say("Equal curves are drawn once."))
    return notes


def _add_estimated_recall(
    chart: Chart, network: Hopfield, targets: Sequence[State], options: Options
) -> list[Text]:
    runs, seed, note = _experiment(options)
    most = min(network.size, network.size // 2 + 1)
    flips = range(0, most + 1, ceil(most / _POINTS))
    plot = chart.plot(linear(_FLIPS, 0, flips[-1], whole=True), _RECALL)
    for target, stroke in zip(targets, STROKES, strict=False):
        curve = noise_curve(network, target, flips, runs, seed)
        _add_estimates(plot, state_name(network, target), curve, stroke)
    return [note]


def _experiment(options: Options) -> tuple[int, int, Text]:
    """Return the number of runs and the seed, with the note that states them."""
    if options.runs == 0:
        raise InputError("runs: an estimate needs 1 or more.")
    runs, seed = options.runs or _RUNS, options.seed or 0
    note = say_count(
        "Estimates from {n} run each (seed {seed}), with 95% intervals.",
        "Estimates from {n} runs each (seed {seed}), with 95% intervals.",
        runs,
        seed=str(seed),
    )
    return runs, seed, briefly(note)


def _add_estimates(
    plot: Plot, label: object, curve: Mapping[int, Estimate], stroke: Stroke
) -> None:
    plot.curve(label, list(curve), list(map(float, curve.values())), stroke)
    lows, highs = zip(*((x.low, x.high) for x in curve.values()), strict=True)
    plot.axes.fill_between(list(curve), lows, highs, color=stroke.colour, alpha=0.16, linewidth=0)


@house_style()
def load(network: Hopfield, options: Options) -> Chart:
    chart, size, (runs, seed, note) = Chart(network, options), network.size, _experiment(options)
    scale = linear(_PATTERNS, 0, max(_FEWEST_PATTERNS, ceil(size / 4)), whole=True)
    counts, rules = range(1, int(scale.ends[1]) + 1), Network(conventions=network.conventions)
    curve = load_curve(rules, size, list(counts[:: ceil(len(counts) / _POINTS)]), runs, seed)
    title = say("probability of exact recall, $N = {size}$", size=size)
    plot = chart.plot(scale, linear(title, 0, 1))
    _add_estimates(plot, say("experiment"), curve, STROKES[0])
    plot.curve(ONE_STEP, counts, [one_step_recall(size, k) for k in counts], STROKES[1], marker="")
    _add_capacity(plot, network, "0.138N", chart.words)
    return chart.finished(
        say("Each run stores new random patterns by Hebb's rule, and starts in one of them."),
        note,
        chart.words.conventions(rules, "update", "tie", "diagonal"),
    )


def _add_capacity(plot: Plot, network: Hopfield, name: str, words: Words) -> None:
    value = capacity(network, name, network.size)
    label = math("{name} ≈ {value}", name=math(name), value=rounded(value, words.digits(1)))
    plot.rule(label, float(value), Stroke(GREY, _ESTIMATES[name], width=1.1))


@house_style()
def capacity_chart(network: Hopfield, options: Options) -> Chart:
    chart, size, own = Chart(network, options), network.size, len(network.patterns)
    if size < 2:
        raise InputError("the view 'capacity' needs 2 units or more.")
    scale = linear(_PATTERNS, 0, max(_FEWEST_PATTERNS, own, ceil(size / 2)), whole=True)
    most = int(scale.ends[1])
    counts = sorted({*range(most, 0, -ceil(most / _MOST_POINTS)), own} - {0})
    exact, gaussian = [], []
    with progress("The chance of a wrong bit", len(counts)) as advance:
        for count in counts:
            exact.append(float(bit_error(network, size, count)) or float("nan"))
            gaussian.append(float(bit_error(network, size, count, exact=False)))
            advance(1)

    lowest = next((k for k in range(-2, _LOWEST_DECADE, -1) if 10**k < gaussian[0]), _LOWEST_DECADE)
    decades = {10.0**k: math("10^{k}", k=k) if k else 1 for k in range(lowest, 1)}
    title = say("probability that a bit is unstable, $N = {size}$", size=size)
    plot = chart.plot(scale, Scale(title, decades, logarithmic=True))
    plot.curve(say("exact"), counts, exact, STROKES[0])
    plot.curve("½·erfc(√(N/2P))", counts, gaussian, STROKES[1], marker="")
    for name in _ESTIMATES:
        _add_capacity(plot, network, name, chart.words)
    if own:
        chance = small_chance(bit_error(network, size, own))
        label = say("$P = {count}$, as here: {chance}", count=own, chance=chance)
        plot.rule(label, own, Stroke(GREEN, (5, 1.4, 1, 1.4)))
    return chart.finished(
        say(
            "The patterns are random and bipolar, with Hebb's weights and no thresholds; only the "
            "network's size is used."
        ),
        say(
            "For large $N$: below $N/(4 ln N)$ all patterns are likely to be stable, below "
            "$N/(2 ln N)$ most are, and past $0.138N$ recall breaks down."
        ),
        say("A probability of 0, or one below the axis, has no point."),
        chart.words.conventions(Network(conventions=network.conventions), "tie", "diagonal"),
    )
