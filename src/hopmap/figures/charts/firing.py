"""The view `firing`: the chance that an update turns a unit on, against its field."""

from fractions import Fraction

from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import ZERO, flip_chance, gap
from hopmap.figures.charts.chart import Chart
from hopmap.figures.charts.given import asked_temperatures
from hopmap.figures.charts.plot import STROKES, Plot, Stroke
from hopmap.figures.charts.scales import chances, linear, position, round_up
from hopmap.figures.options import Options
from hopmap.figures.wording import Numbers, conventions, sentences
from hopmap.limits import Limit

CURVES = Limit("The view 'firing'", len(STROKES), "temperatures", "Draw them in two figures.")

_USUAL = (ZERO, Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2))
_SAMPLES = 120


def draw(network: Hopfield, options: Options) -> Chart:
    numbers, asked = Numbers.of(network, options), asked_temperatures(options)[: CURVES.most]
    temperatures = sorted(set(options.temperature or (asked if any(asked) else _USUAL)))
    CURVES.enforce(len(temperatures))
    reach = round_up(2 * (temperatures[-1] or 1) / gap(network, Fraction(1)) / 4) * 4
    # The fields crowd toward 0, where the coldest curve is steep.
    fields = [reach * Fraction(k, _SAMPLES) ** 3 for k in range(-_SAMPLES, _SAMPLES + 1)]

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear("field h", -reach, reach, numbers.style),
            chances("probability of being on after the update", numbers.style),
        )
        for temperature, stroke in zip(temperatures, STROKES, strict=False):
            label = numbers.temperature(temperature)
            if temperature:
                ys = [position(flip_chance(network, h, False, temperature)) for h in fields]
                plot.curve(label, list(map(float, fields)), ys, stroke)
            else:
                _step(plot, label, float(reach), flip_chance(network, ZERO, False, ZERO), stroke)

    is_cold, rules = not temperatures[0], network.conventions
    notes = sentences(
        "The curves are for a unit that is off; one that is on turns off with the chance at −h."
        * (rules.firing == "metropolis" and any(temperatures)),
        "At T = 0 the dot is the chance at h = 0" * is_cold
        + (" for a unit that is off; one that is on stays on." if rules.tie == "keep" else ".")
        * is_cold,
    )
    keys = ["firing"] * any(temperatures) + ["tie"] * is_cold
    return Chart(paint, options, [notes, conventions(network, *keys)])


def _step(plot: Plot, label: str, reach: float, at_tie: Fraction, stroke: Stroke) -> None:
    xs, ys = [-reach, 0, 0, 0, reach], [0, 0, float(at_tie), 1, 1]
    plot.curve(label, xs, ys, stroke, markevery=[2], markersize=8, zorder=3)
