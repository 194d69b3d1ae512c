"""The views `recall`, `capacity` and `load`: how patterns fare under noise and under load."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from math import ceil, erfc, sqrt

from hopmap.asks.estimates import Estimate
from hopmap.asks.question import Evaluation, Question, evaluate
from hopmap.discrete.dynamics.basins import Basins, can_enumerate, curve_of
from hopmap.discrete.dynamics.ending_asks import load_terms
from hopmap.discrete.dynamics.experiments import noise_curve
from hopmap.discrete.dynamics.updates import changing_units
from hopmap.discrete.learning.asks import bit_error
from hopmap.discrete.learning.capacity import estimated_capacity
from hopmap.discrete.learning.working import small_chance
from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.chart import STROKES, Chart, Plot, Stroke, house_style
from hopmap.figures.options import LOAD, Options, state_of
from hopmap.figures.render.style import GREEN, GREY
from hopmap.figures.wording import (
    FigureWords,
    Scale,
    briefly,
    linear,
    pattern_name,
    some_of_all,
    with_remark,
    with_value,
)
from hopmap.networks.build import read_key
from hopmap.networks.network import Network
from hopmap.progress import progress
from hopmap.read.numbers import read_whole
from hopmap.text.formula import decimal, math, rounded
from hopmap.text.message import listed, say, say_count, together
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
_LARGE, _RUNS_IF_LARGE = 500, 50
_UNBIASED = Fraction(1, 2)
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


def _name(words: FigureWords, network: Hopfield, states: Sequence[State]) -> Text:
    first = states[0]
    if len(states) > 1 and network.patterns:
        numbers = listed(pattern_name(network, state) for state in states)
        return say("patterns {numbers}", numbers=numbers)
    if network.labels and first in network.patterns:
        return say("pattern {number}", number=pattern_name(network, first))
    return words.some_states(network, states)


def _add_exact_recall(chart: Chart, network: Hopfield, targets: Sequence[State]) -> list[Text]:
    """Plot a curve for each target, and return the notes on them."""
    basins = Basins(network)
    sharing: dict[tuple[Fraction, ...], list[State]] = defaultdict(list)
    for target in targets:
        sharing[tuple(curve_of(basins, target).values())].append(target)
    plot = chart.plot(linear(_FLIPS, 0, network.size, whole=True), _RECALL)
    for (curve, states), stroke in zip(sharing.items(), STROKES, strict=False):
        name = _name(chart.words, network, states)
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
    if options.runs == 0:
        raise InputError("runs: an estimate needs 1 or more.")
    runs, seed = options.runs or _default_runs(network.size), options.seed or 0
    most = min(network.size, network.size // 2 + 1)
    flips = range(0, most + 1, ceil(most / _POINTS))
    plot = chart.plot(linear(_FLIPS, 0, flips[-1], whole=True), _RECALL)
    for target, stroke in zip(targets, STROKES, strict=False):
        name = _name(chart.words, network, [target])
        if changing_units(network, target):
            name = with_remark(name, say("not stable"))
        _add_estimates(plot, name, noise_curve(network, target, flips, runs, seed), stroke)
    return [_estimates_note(runs, seed)]


def _default_runs(size: int) -> int:
    return _RUNS if size <= _LARGE else _RUNS_IF_LARGE


def _estimates_note(runs: int, seed: int) -> Text:
    note = say_count(
        "Estimates from {n} run each (seed {seed}), with 95% intervals.",
        "Estimates from {n} runs each (seed {seed}), with 95% intervals.",
        runs,
        seed=str(seed),
    )
    return briefly(note)


def _add_estimates(
    plot: Plot, label: object, curve: Mapping[int, Estimate], stroke: Stroke
) -> None:
    plot.curve(label, list(curve), list(map(float, curve.values())), stroke)
    lows, highs = zip(*((x.low, x.high) for x in curve.values()), strict=True)
    plot.axes.fill_between(list(curve), lows, highs, color=stroke.colour, alpha=0.16, linewidth=0)


@house_style()
def load(network: Hopfield, options: Options) -> Chart:
    chart, truth = Chart(network, options), _load_experiment(network, options)
    given, curve = truth.arguments, dict(sorted(truth.value.items()))
    size, flips, dilution = given["size"], given.get("flips", 0), given.get("dilution", 0)
    activity = given.get("activity", _UNBIASED)
    title = say("probability of exact recall, $N = {size}$", size=size)
    plot = chart.plot(linear(_PATTERNS, 0, max(curve), whole=True), linear(title, 0, 1))
    settings = {
        _FLIPS: flips,
        say("activity"): activity if activity != _UNBIASED else 0,
        say("cut weights"): dilution,
    }
    lines = (with_value(name, decimal(value)) for name, value in settings.items() if value)
    _add_estimates(plot, together(say("experiment"), *lines, gap="\n"), curve, STROKES[0])
    if activity == _UNBIASED:  # The theories are for unbiased patterns.
        counts = range(1, max(curve) + 1)
        theory = [_one_step_recall(size, count, flips, dilution) for count in counts]
        plot.curve(say("Gaussian theory of one step"), counts, theory, STROKES[1], marker="")
        if not dilution:
            _add_capacity(plot, size, "0.138N", chart.words)
    return chart.finished(
        load_terms(truth.network, **given),
        _estimates_note(given["runs"], given.get("seed", 0)),
        chart.words.conventions(truth.network, "update", "tie", "diagonal"),
    )


def _load_experiment(network: Hopfield, options: Options) -> Evaluation:
    """Answer the first `load_curve` question under the options, or else one that suits the size."""
    asked = (question for question in options.questions if question.ask == "load_curve")
    question = next(asked, Question(ask="load_curve"))
    chosen = {key: getattr(options, key) for key in LOAD}
    given = {**question.arguments, **{key: x for key, x in chosen.items() if x is not None}}
    size = read_key(given, "size", read_whole, 1) or network.size
    most = max(_FEWEST_PATTERNS, ceil(size / 4))
    counts = list(range(1, most + 1, ceil(most / _POINTS)))
    defaults = {"size": size, "counts": counts, "runs": _default_runs(size)}
    rules = Network(conventions=network.conventions)
    return evaluate(rules, replace(question, arguments=defaults | given))


def _one_step_recall(size: int, count: int, flips: int, dilution: Fraction) -> float:
    """Return the chance that one step makes every bit right: (1 − ½·erfc(m·√(N/2P)))^N.

    The bits' errors are taken as independent. The overlap m is what the `flips` leave, and cut
    weights thin N out. Further steps mend more, so with `flips` a network does better than this.
    """
    overlap = 1 - 2 * flips / size
    return (1 - erfc(overlap * sqrt(size * (1 - dilution) / (2 * count))) / 2) ** size


def _add_capacity(plot: Plot, size: int, name: str, words: FigureWords) -> None:
    value = estimated_capacity(name, size)
    label = math("{name} ≈ {value}", name=math(name), value=rounded(value, words.digits(1)))
    plot.rule(label, float(value), Stroke(GREY, _ESTIMATES[name], width=1.1))


@house_style()
def capacity_chart(network: Hopfield, options: Options) -> Chart:
    chart, size = Chart(network, options), network.size if options.size is None else options.size
    own = len(network.patterns) if size == network.size else 0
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
        _add_capacity(plot, size, name, chart.words)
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
