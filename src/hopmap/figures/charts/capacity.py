"""The view `capacity`: the chance of a wrong bit against the number of random patterns."""

from math import ceil

from hopmap.discrete.learning.asks import bit_error, capacity
from hopmap.discrete.learning.kinds import chance_text
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.figures.charts.chart import Chart
from hopmap.figures.charts.plot import STROKES, Stroke
from hopmap.figures.charts.scales import decades, linear
from hopmap.figures.options import Options
from hopmap.figures.style import GREEN, GREY
from hopmap.figures.wording import Numbers, conventions, sentences
from hopmap.networks.network import Network
from hopmap.progress import progress

_ESTIMATES = {"N/(4 ln N)": (1.2, 2.4), "N/(2 ln N)": (6, 3), "0.138N": ()}
_FEWEST_PATTERNS, _MOST_POINTS, _LOWEST_DECADE = 8, 50, -7


def draw(network: Hopfield, options: Options) -> Chart:
    style, size = Numbers.of(network, options).style, network.size
    if size < 2:
        raise InputError("the view 'capacity' needs 2 units or more.")
    own = len(network.patterns)
    scale = linear(
        "random patterns P", 0, max(_FEWEST_PATTERNS, own, ceil(size / 2)), style, whole=True
    )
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
        plot = chart.plot(scale, decades(f"chance that a bit is unstable, N = {size:,}", lowest))
        plot.curve("exact", counts, exact, STROKES[0])
        plot.curve("½·erfc(√(N/2P))", counts, gaussian, STROKES[1])
        for name, dashes in _ESTIMATES.items():
            value = capacity(network, name, size)
            label = f"{name} ≈ {style.rounded(value, 1)}"
            plot.rule(label, float(value), Stroke(GREY, dashes, width=1.1))
        if own:
            chance = chance_text(bit_error(network, size, own), style).replace("-", "−")
            label = f"P = {own}, as here: {chance}"
            plot.rule(label, own, Stroke(GREEN, (5, 1.4, 1, 1.4)))

    notes = sentences(
        "The patterns are random and bipolar, with Hebb's weights and no thresholds; only the "
        "network's size is used. Below N/(4 ln N) all patterns are likely to be stable, below "
        "N/(2 ln N) most are, and past 0.138N recall breaks down. These three hold for large N.",
        "A chance of 0, or one below the axis, has no point.",
    )
    bare = Network(conventions=network.conventions)
    return Chart(paint, options, [notes, conventions(bare, "tie", "diagonal")])
