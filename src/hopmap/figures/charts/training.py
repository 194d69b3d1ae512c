"""The divergence of a Boltzmann machine from its data, epoch by epoch."""

from hopmap.discrete.temperature.training import Training
from hopmap.exact.real import rounded
from hopmap.figures.charts.chart import STROKES, Chart
from hopmap.figures.charts.scales import linear, position
from hopmap.figures.options import Options
from hopmap.figures.wording import Words
from hopmap.text.message import say


def draw(training: Training, options: Options) -> Chart:
    epochs, values = list(training.divergences), list(training.divergences.values())

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear(say("epoch"), 0, epochs[-1], whole=True),
            linear(say("divergence $D$"), 0, max(rounded(value, 6) for value in values)),
        )
        plot.curve(None, epochs, list(map(position, values)), STROKES[0], marker="")

    outcome = say("$D$ goes from {first} to {last}.", first=values[0], last=values[-1])
    return Chart(paint, Words.of(training.network, options), options, [outcome, training.summary])
