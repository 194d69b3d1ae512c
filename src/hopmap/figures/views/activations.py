"""The views `maxnet` and `portrait`: how graded activations move."""

from fractions import Fraction
from itertools import chain

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from hopmap.competitive import working
from hopmap.competitive.asks import iterations
from hopmap.competitive.contest import contest_of
from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import Maxnet, Scores
from hopmap.continuous.equilibria import STABILITIES, Equilibria, survey
from hopmap.continuous.motion import Floats, Motion, integrate, require_floats
from hopmap.continuous.network import Continuous
from hopmap.continuous.working import doubts
from hopmap.errors import InputError, located
from hopmap.exact.integers import FloatArray
from hopmap.exact.real import Real
from hopmap.figures.chart import STROKES, THE_REST, Chart, Plot, Stroke, house_style
from hopmap.figures.options import Options, borrowing, state_of
from hopmap.figures.render.style import BLUE, GREEN, GREY, INK, MID_BLUE, MIST, ORANGE, WHITE
from hopmap.figures.wording import FigureWords, briefly, linear, unit_names, with_value
from hopmap.read.matrices import read_numbers
from hopmap.text.formula import between, math, rounded
from hopmap.text.message import say, say_count, together
from hopmap.text.values import LONGEST_STATE, Text

_SQUARE = 360 + 360j
_NULLCLINES = Stroke(BLUE, (4, 1.6), width=1.5), Stroke(ORANGE, (1, 1.4), width=1.8)
_POINTS = {
    "stable": Stroke(INK, marker="o"),
    "saddle": Stroke(INK, marker="X", hollow=True),
    "unstable": Stroke(INK, marker="o", hollow=True),
    "undecided": Stroke(INK, marker="D", hollow=True),
}
_LEVELS = 9


@house_style()
def competition(network: Maxnet, options: Options) -> Chart:
    if not network.inputs:
        network, options = borrowing(network, options, "state", "start")
    chart, (start, source) = Chart(network, options), _start(network, options)
    words, names = chart.words, unit_names(network, math("a"), len(start))
    rows = iterations(network, start=start, steps=options.steps)
    leading = sorted(range(len(start)), key=lambda unit: -start[unit])[: len(STROKES)]
    values = [Fraction(0), *chain.from_iterable(rows)]

    plot = chart.plot(
        linear(say("step"), 0, len(rows) - 1, whole=True),
        linear(say("activation"), min(values), max(values)),
    )
    steps = range(len(rows))
    plot.legend_title = say("step 0 → step {last}", last=steps[-1])
    for unit, stroke in zip(sorted(leading), STROKES, strict=False):
        change = between("→", map(words.value, (start[unit], rows[-1][unit])))
        label = with_value(names[unit], change)
        plot.curve(label, steps, [float(row[unit]) for row in rows], stroke)
    # Units that start alike stay alike.
    others = {start[unit]: unit for unit in range(len(start)) if unit not in leading}
    rest = say_count("{n} other unit", "{n} other units", len(start) - len(leading))
    for index, unit in enumerate(others.values()):
        ys = [float(row[unit]) for row in rows]
        plot.curve(None if index else rest, steps, ys, THE_REST, zorder=1.5)

    epsilon = together(words.equation(math("ε"), network.inhibition), ".", gap="")
    rules = words.conventions(network, "score", "clip")
    return chart.finished(briefly(epsilon), source, _outcome(network, start), rules)


def _start(network: Maxnet, options: Options) -> tuple[Scores, Text | None]:
    """Return the activations at step 0, and a sentence on where they come from."""
    state = start = None
    if isinstance(network, Hamming):
        state = state_of(options, network, "?")
    elif options.state is not None:
        raise InputError("state: a MAXNET has none. Give 'start', such as '0.3 0.5 0.7'.")
    if options.start is not None:
        with located("start"):
            size = network.competitors if isinstance(network, Hamming) else None
            start = read_numbers(options.start, size)
    source = None
    if state and len(state) <= LONGEST_STATE:
        source = say("Step 0 holds the scores of the input {state}.", state=state)
    elif state:
        source = say("Step 0 holds the scores of the input.")
    return network.start_of(state, start), source


def _outcome(network: Maxnet, start: Scores) -> Text:
    contest = contest_of(network, start=start)
    remark = working.warning(contest) or working.ending_warning(contest)
    if not remark and (found := contest.decision):
        remark = say(
            "Step {step} is the first with at most one positive activation.", step=found.step
        )
    return together(working.outcome_sentence(contest), remark)


@house_style()
def portrait(network: Continuous, options: Options) -> Chart:
    if network.size != 2:
        raise InputError(
            f"the view 'portrait' shows 2 units, and this network has {network.size}. "
            "Use the view 'network' or 'matrix', or ask for the 'equilibria'."
        )
    network, options = borrowing(network, options, "state", "start", ask="trajectory")
    require_floats(network)
    chart, motion = Chart(network, options), _motion(network, options)
    words, names = chart.words, unit_names(network, math("a"), 2)

    x, y = (linear(say("activation {unit}", unit=name), network.units.low, 1) for name in names)
    plot = chart.plot(x, y, _SQUARE)
    plot.axes.grid(False)
    _paint_flow(plot, network)
    for unit, stroke in enumerate(_NULLCLINES):
        _paint_nullcline(plot, network, unit, say("{unit} is steady", unit=names[unit]), stroke)
    if motion:
        xs, ys = motion.activations.T
        stroke = Stroke(GREEN, marker="s", width=2.6)
        plot.curve(say("a run, from ■"), xs.tolist(), ys, stroke, markevery=[0], markersize=8)
    _paint_equilibria(plot, survey(network), words)

    notes: list[Text] = [
        say("The equilibria and their digits are proved; the lines are numerical.")
    ]
    if network.weights.is_symmetric:
        notes.append(say("Darker is lower in the Lyapunov function."))
    return chart.finished(*notes, doubts(network), words.conventions(network))


def _motion(network: Continuous, options: Options) -> Motion | None:
    points = {}
    for key, raw in (("state", options.state), ("start", options.start)):
        if raw is not None:
            with located(key):
                points[key] = read_numbers(raw, 2)
    if not points:
        return None
    return integrate(network, points.get("state"), points.get("start"), Fraction(40), 2000)


def _paint_equilibria(plot: Plot, found: Equilibria, words: FigureWords) -> None:
    for point in found:
        place = [
            rounded(a, words.digits(3)) if isinstance(a, Real) else words.value(a)
            for a in point.activations
        ]
        x, y = map(float, point.activations)
        plot.dot(together(STABILITIES[point.stability], place), x, y, _POINTS[point.stability], 10)
    for region in found.undecided:
        x, y = (float(sum(side) / 2) for side in region.activations)
        label = together(STABILITIES["undecided"], region, gap="\n")
        plot.dot(label, x, y, _POINTS["undecided"], 10)


def _grid(network: Continuous, count: int, inset: float) -> FloatArray:
    side = np.linspace(network.units.low + inset, 1 - inset, count)
    return np.array(np.meshgrid(side, side))


def _pull(network: Continuous, activations: FloatArray) -> FloatArray:
    """Return W·a + b, toward which the potentials move."""
    weights, biases = np.array(network.weights, float), np.array(network.biases, float)
    return np.asarray(np.tensordot(weights, activations, 1) + biases[:, None, None])


def _paint_flow(plot: Plot, network: Continuous) -> None:
    way, grid, tiny = Floats(), _grid(network, 121, 1e-4), 1e-6
    if network.weights.is_symmetric:
        energy = network.lyapunov(way, *grid)
        levels = np.unique(np.quantile(energy, np.linspace(0, 1, _LEVELS + 1) ** 1.7))
        shades = LinearSegmentedColormap.from_list("depth", [MID_BLUE, MIST, WHITE])
        plot.axes.contourf(*grid, energy, levels, colors=shades(np.linspace(0, 1, len(levels))))
    potentials = network.potential(way, grid)
    slopes = tiny / (network.potential(way, grid + tiny) - potentials)
    (x, y), (dx, dy) = grid, slopes * (_pull(network, grid) - potentials)
    plot.axes.streamplot(x, y, dx, dy, density=0.75, color=GREY, linewidth=0.7, zorder=1.5)


def _paint_nullcline(
    plot: Plot, network: Continuous, unit: int, label: Text, stroke: Stroke
) -> None:
    # The grid reaches past the edge, along which the line runs where the unit is saturated.
    grid = _grid(network, 401, -0.003)
    drift = network.output(Floats(), _pull(network, grid)[unit]) - grid[unit]
    contours = plot.axes.contour(*grid, drift, [0])
    contours.remove()
    for index, line in enumerate(contours.allsegs[0]):
        xs, ys = line.T
        plot.curve(None if index else label, xs.tolist(), ys, stroke)
