"""The view `portrait`: the flow of two continuous units, in the plane of their activations."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from hopmap.continuous.equilibria import survey
from hopmap.continuous.motion import integrate, require_floats
from hopmap.continuous.network import Continuous
from hopmap.continuous.sigmoids import Floats
from hopmap.continuous.values import STABILITIES, Equilibria, FloatArray, Motion
from hopmap.continuous.working import doubts
from hopmap.errors import InputError, located
from hopmap.exact.real import Real
from hopmap.figures.charts.chart import Chart, Plot, Stroke
from hopmap.figures.charts.scales import linear
from hopmap.figures.options import Options, borrowing
from hopmap.figures.style import BLUE, GREEN, GREY, INK, MID_BLUE, MIST, ORANGE, WHITE
from hopmap.figures.wording import Words, unit_names
from hopmap.networks.parameters import read_numbers
from hopmap.text.formula import math, rounded
from hopmap.text.message import say, together
from hopmap.text.values import Text

_SQUARE = 360 + 360j
_NULLCLINES = Stroke(BLUE, (4, 1.6), width=1.5), Stroke(ORANGE, (1, 1.4), width=1.8)
_POINTS = {
    "stable": Stroke(INK, marker="o"),
    "saddle": Stroke(INK, marker="X", hollow=True),
    "unstable": Stroke(INK, marker="o", hollow=True),
    "undecided": Stroke(INK, marker="D", hollow=True),
}
_LEVELS = 9


def draw(network: Continuous, options: Options) -> Chart:
    if network.size != 2:
        raise InputError(
            f"the view 'portrait' shows 2 units, and this network has {network.size}. "
            "Use the view 'network' or 'matrix', or ask for the 'equilibria'."
        )
    network, options = borrowing(network, options, ["state", "start"], "trajectory")
    require_floats(network)
    words, found = Words.of(network, options), survey(network)
    names = unit_names(network, math("a"), 2)
    motion, low = _motion(network, options), network.units.low

    def paint(chart: Chart) -> None:
        x, y = (linear(say("activation {unit}", unit=name), low, 1) for name in names)
        plot = chart.plot(x, y, _SQUARE)
        plot.axes.grid(False)
        _paint_flow(plot, network)
        for unit, stroke in enumerate(_NULLCLINES):
            _paint_nullcline(plot, network, unit, say("{unit} is steady", unit=names[unit]), stroke)
        if motion:
            xs, ys = motion.activations.T
            stroke = Stroke(GREEN, marker="s", width=2.6)
            plot.curve(say("a run, from ■"), xs.tolist(), ys, stroke, markevery=[0], markersize=8)
        for label, (a, b), stroke in _equilibria(found, words):
            plot.curve(label, [a], [b], stroke, linestyle="", markersize=10, zorder=4)
        for region in found.undecided:
            a, b = (float(sum(side) / 2) for side in region.activations)
            label = together(STABILITIES["undecided"], region, gap="\n")
            plot.curve(label, [a], [b], _POINTS["undecided"], linestyle="", markersize=10)

    notes: list[Text] = [
        say("The equilibria and their digits are proved; the lines are numerical.")
    ]
    if network.weights.is_symmetric:
        notes.append(say("Darker is lower in the Lyapunov function."))
    return Chart(paint, words, options, [*notes, doubts(network), words.conventions(network)])


def _motion(network: Continuous, options: Options) -> Motion | None:
    points = {}
    for key, raw in (("state", options.state), ("start", options.start)):
        if raw is not None:
            with located(key):
                points[key] = read_numbers(raw, 2)
    if not points:
        return None
    return integrate(network, points.get("state"), points.get("start"), Fraction(40), 2000)


def _equilibria(found: Equilibria, words: Words) -> Iterator[tuple[Text, list[float], Stroke]]:
    for point in found:
        place = [
            rounded(a, words.digits(3)) if isinstance(a, Real) else words.value(a)
            for a in point.activations
        ]
        label = together(STABILITIES[point.stability], place)
        yield label, list(map(float, point.activations)), _POINTS[point.stability]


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
