"""A heat map too large for numbers, as an image with a colour bar."""

from collections.abc import Sequence

from matplotlib.colors import LinearSegmentedColormap

from hopmap.figures.charts.chart import Chart
from hopmap.figures.charts.heat import Heat, Side
from hopmap.figures.charts.scales import linear
from hopmap.figures.fonts import text_width
from hopmap.figures.options import Options
from hopmap.figures.style import BLUE, INK, MID_BLUE, MID_ORANGE, ORANGE, WHITE
from hopmap.text.style import Style

_SIDE = 480
# It runs from light to dark, so that the sign shows in greyscale too.
_SIGNED = (MID_ORANGE, "#9a9ca0", "#0b2c50")
_POSITIVE = (WHITE, MID_BLUE, BLUE, INK)
_NEGATIVE = (ORANGE, MID_ORANGE, WHITE)


def image(heat: Heat, options: Options, style: Style, notes: Sequence[str]) -> Chart:
    below, above = bool((heat.shares < 0).any()), bool((heat.shares > 0).any())
    bar = linear(heat.title, -heat.largest * below, heat.largest * above, style)
    shades = _SIGNED if below and above else _NEGATIVE if below else _POSITIVE
    low, high = bar.ends

    def paint(chart: Chart) -> None:
        axes = chart.axes(_SIDE * (1 + 1j))
        colours = LinearSegmentedColormap.from_list("heat", shades)
        values = heat.shares * float(heat.largest)
        # Without interpolation the file holds one pixel for each entry.
        picture = axes.imshow(
            values, colours, aspect="auto", interpolation="none", vmin=low, vmax=high
        )
        axes.spines[:].set_visible(True)
        axes.set_xticks(*_ticks(heat.columns))
        axes.set_yticks(*_ticks(heat.rows))
        axes.set(xlabel=heat.columns.title, ylabel=heat.rows.title)
        key = chart.canvas.colorbar(picture, axes.inset_axes((1.04, 0, 0.035, 1)), label=bar.title)
        key.set_ticks(list(bar.ticks), labels=list(bar.ticks.values()))

    return Chart(paint, options, notes)


def _ticks(side: Side) -> tuple[list[int], list[str]]:
    """Return as many evenly spaced names as fit."""
    room = max(text_width(name, 12) for name in side.names) + 24
    count = min(max(int(_SIDE // room), 1), 8)
    stride = 1 << (-(-len(side.names) // count) - 1).bit_length()
    places = list(range(0, len(side.names), stride))
    return places, [side.names[place] for place in places]
