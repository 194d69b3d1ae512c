"""The view `landscape`: the textbook's valleys, true to the energies, barriers and basins.

The minima stand in the order of the leaves of their tree, so the highest pass between any two is
the least that a path of single flips must climb.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import pi
from typing import Any

import numpy as np
from matplotlib.patches import Patch

from hopmap.discrete.minima.barriers import Valley
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.figures.charts.chart import TEXT_SIZE, Chart, Plot, Stroke
from hopmap.figures.charts.scales import Scale
from hopmap.figures.geometry import Line, Stack, text_size
from hopmap.figures.graphs.barriers import Terrain, tag_of
from hopmap.figures.graphs.roles import described_roles, state_lines
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, INK, MIST, NEGATIVE, SPURIOUS, TIED, WHITE
from hopmap.figures.wording import Words, briefly, energy_title
from hopmap.text.message import say, together

_MOST_VALLEYS = 10
_SIZE = 720 + 250j
_RIM, _FLOOR = 0.16, 0.08
"""Above the highest pass and under the deepest minimum, as shares of the height between them."""
_SLOPE = (1 - np.cos(np.linspace(0, pi, 21))) / 2
_HATCHES = {NEGATIVE: "..", SPURIOUS: "///", TIED: "///"}
_LEADER = Stroke(GREY, (1.4, 2.4), width=0.9)


def draw(network: Hopfield, options: Options) -> Chart:
    terrain, words = Terrain.of(network, "landscape", _MOST_VALLEYS), Words.of(network, options)
    sign, outline = network.energy_sign, list(_outline(terrain.tree))
    states, heights = [x.state for x in outline[::2]], [sign * x.energy for x in outline]
    low, span = min(heights), max(heights) - min(heights) or 1
    rim = float(max(heights) + _RIM * span)
    total = sum(terrain.shares.values())
    borders = [0.0, *accumulate(float(terrain.shares[state] / total) for state in states)]
    captions = [_caption(terrain, words, state, heights, 2 * k) for k, state in enumerate(states)]
    widths = [text_size(caption).real + 12 for caption in captions]
    size = complex(max(_SIZE.real, sum(widths)), _SIZE.imag)

    def paint(chart: Chart) -> None:
        levels = _legible(sorted(set(heights)), size.imag / (1 + _RIM + _FLOOR))
        ticks = {float(level): words.value(sign * level) for level in levels}
        across = Scale(say("minima"), {0: "", 1: ""})
        plot = chart.plot(across, Scale(energy_title(network, True), ticks), size)
        floor = float(low - _FLOOR * span)
        plot.axes.set(xlim=(0, 1), ylim=(floor, rim), xticks=[], xlabel="")
        plot.is_legend_above = True
        walls, roles, meanings = [rim, *map(float, heights[1::2]), rim], terrain.roles, {}
        middles = [(left + right) / 2 for left, right in pairwise(borders)]
        places = _spread([size.real * x for x in middles], widths, size.real)
        for k, state in enumerate(states):
            look, bottom = roles[state].look, float(heights[2 * k])
            xs = np.linspace(borders[k], borders[k + 1], 2 * len(_SLOPE) - 1)
            down, up = (bottom + (wall - bottom) * _SLOPE for wall in walls[k : k + 2])
            ys = np.concatenate([down[::-1], up[1:]])
            brim = np.maximum(ys, min(walls[k : k + 2]))
            fill: dict[str, Any] = {"facecolor": look.fill, "edgecolor": look.pen.colour}
            fill["hatch"] = _HATCHES.get(look)
            plot.axes.fill_between(xs, ys, brim, linewidth=0, zorder=1.2, **fill)
            plot.axes.fill_between(xs, floor, ys, color=MIST, linewidth=0, zorder=0.2)
            plot.curve(None, xs.tolist(), ys, Stroke(INK), gid=f"valley{k + 1}")
            dot = Stroke(look.pen.colour, marker="o")
            plot.curve(
                None, [middles[k]], [bottom], dot, markersize=8, markeredgecolor=WHITE, zorder=3
            )
            meanings[roles[state].meaning] = Patch(**fill)
            _write(plot, captions[k], complex(middles[k], bottom), places[k], size)
        for meaning, sample in meanings.items():
            plot.name(sample, meaning)
        chart.summary += described_roles(terrain.turns, roles)

    notes = [
        briefly(
            say("A valley is as wide as its share of the runs from a uniform start at $T = 0$."),
            say("width shows the share of runs"),
        ),
        say("The highest pass between two minima is the least that single flips must climb."),
        briefly(
            say("Depths, passes and widths are exact; slopes and neighbours mean nothing."),
            say("slopes are schematic"),
        ),
    ]
    return Chart(paint, words, options, [*notes, *terrain.notes(words)])


def _outline(valley: Valley) -> Iterator[Valley]:
    """Yield the leaves from the left, and between each two the fork at which they join."""
    if not valley.parts:
        yield valley
    for number, part in enumerate(valley.parts):
        if number:
            yield valley
        yield from _outline(part)


def _caption(
    terrain: Terrain, words: Words, state: State, heights: Sequence[Fraction], place: int
) -> Stack:
    minimum = next(minimum for minimum in terrain.minima if minimum == state)
    name = together(
        tag_of(terrain.turns.net, minimum), words.share(terrain.shares[state]), gap=": "
    )
    lines = [*state_lines(terrain.turns, state, words, longest=6), Line(words(name))]
    if passes := [heights[k] for k in (place - 1, place + 1) if 0 <= k < len(heights)]:
        barrier = words.value(min(passes) - heights[place])
        lines.append(Line(words(say("barrier {height}", height=barrier))))
    return tuple(Line(line.text, TEXT_SIZE, bold=line.bold) for line in lines)


def _legible(levels: Sequence[Fraction], height: float) -> list[Fraction]:
    """Return those of some ascending levels whose ticks do not touch."""
    kept, least = [levels[0]], 1.3 * TEXT_SIZE / height * (levels[-1] - levels[0])
    for level in levels[1:]:
        if level - kept[-1] >= least:
            kept.append(level)
    return kept


def _spread(wanted: Sequence[float], widths: Sequence[float], room: float) -> list[float]:
    """Return centres near the `wanted` ones, at which things of these widths are clear."""
    places, edge = [], 0.0
    for centre, width in zip(wanted, widths, strict=True):
        places.append(max(centre, edge + width / 2))
        edge = places[-1] + width / 2
    edge = room
    for k in reversed(range(len(places))):
        places[k] = min(places[k], edge - widths[k] / 2)
        edge = places[k] - widths[k] / 2
    return places


def _write(plot: Plot, caption: Stack, minimum: complex, place: float, size: complex) -> None:
    """Write a caption under the plot, so many points from its left, with a line to its minimum."""
    floor, rim = plot.axes.get_ylim()
    x, point = place / size.real, (rim - floor) / size.imag
    xs, ys = [minimum.real, minimum.real, x], [minimum.imag, floor, floor - 22 * point]
    plot.curve(None, xs, ys, _LEADER, clip_on=False)
    for row, line in enumerate(caption):
        y, weight = floor - (36 + 1.35 * TEXT_SIZE * row) * point, "bold" if line.bold else "normal"
        plot.axes.text(x, y, line.text, ha="center", weight=weight)
