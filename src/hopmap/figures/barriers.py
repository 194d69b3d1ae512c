"""The view `barriers`: the tree in which minima join, over a bar for each one's basin."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from math import pi
from typing import Any, Self

import numpy as np
from matplotlib.patches import Patch

from hopmap.discrete.dynamics.basins import Basins
from hopmap.discrete.minima.asks import stable_count
from hopmap.discrete.minima.barriers import Valley, barrier_tree
from hopmap.discrete.minima.classification import Minimum, minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.chart import TEXT_SIZE, Chart, Plot, Stroke
from hopmap.figures.drawing import (
    GREY,
    INK,
    MIST,
    NEGATIVE,
    SPURIOUS,
    TIED,
    WHITE,
    Box,
    Drawing,
    Edge,
    Label,
    Line,
    Look,
    Pen,
    Shape,
    Stack,
    largest,
    straight,
    text_size,
    true_heights,
)
from hopmap.figures.figure import Captioned, Diagram, axis
from hopmap.figures.options import Options
from hopmap.figures.state_graph import state_notes, theorem_note
from hopmap.figures.states import (
    Role,
    Turns,
    described_roles,
    legend_of,
    node_key,
    role_notes,
    role_of,
    state_lines,
)
from hopmap.figures.wording import (
    Scale,
    Words,
    briefly,
    energy_title,
    pattern_symbol,
    reports_goodness,
)
from hopmap.limits import CHANCE_ENDINGS, PYTHON_STEP, afford
from hopmap.text.formula import math
from hopmap.text.message import say, say_as, say_count, together
from hopmap.text.values import Text

_REMEDY = "Use the view 'reach' with a start state, or 'patterns'."
_MINIMUM = 2000 * PYTHON_STEP
"""Each one's share of the runs is an exact sum."""
_TAGS = {
    "mixture": say_as("short tag of a minimum", "mix"),
    "other": say_as("short tag of a minimum", "other"),
    "global": say_as("short tag of a minimum", "global"),
    "local": say_as("short tag of a minimum", "local"),
}
_MOST_LEAVES, _MOST_ON_SLIDE = 20, 14
_LEAF = 54 + 28j
_LEAST_STEP = 21
_TALLEST_BAR = 46
_BRANCH = Pen(INK, 1.6)


@dataclass(frozen=True)
class Terrain:
    """The minima that a figure has room for, of `count` in all, and the tree in which they join."""

    turns: Turns
    minima: Sequence[Minimum]
    count: int
    shares: Mapping[State, Fraction]
    tree: Valley

    @classmethod
    def of(cls, network: Hopfield, view: str, most: int) -> Self:
        turns, job = Turns.of(network), f"The view '{view}'"
        CHANCE_ENDINGS.enforce(network.size, job, _REMEDY)
        afford(job, stable_count(network) * _MINIMUM, _REMEDY)
        if not (found := minima(network)):
            raise InputError(
                "no state is stable, so there is no tree. Use the view 'reach' or 'map'."
            )
        shares = Basins(network).shares()
        shown = sorted(found, key=lambda m: (m.kind not in ("stored", "global"), -shares[m]))[:most]
        own = {State(minimum): Fraction(shares[minimum]) for minimum in shown}
        return cls(turns, shown, len(found), own, barrier_tree(network, shown))

    @property
    def roles(self) -> dict[State, Role]:
        return {State(minimum): role_of(self.turns, minimum) for minimum in sorted(self.minima)}

    def notes(self, words: Words) -> Iterator[Text | None]:
        """Say what is left out, how to read a state, and the conventions."""
        network, count = self.turns.net, self.count
        yield say_count("There is {n} stable state.", "There are {n} stable states.", count)
        if count > len(self.minima):
            yield briefly(
                say("Only the patterns and the largest basins are shown.")
                if network.patterns
                else say("Only the global minima and the largest basins are shown."),
                say("Shown: {some} of {all}.", some=len(self.minima), all=count),
            )
        if rest := Fraction(1) - sum(self.shares.values()):
            yield say("Runs end elsewhere with probability {share}.", share=words.share(rest))
        yield from (*role_notes(self.roles), theorem_note(network), *state_notes(self.turns, words))
        yield words.conventions(network, "update", "tie", "energy_form")


def tree(network: Hopfield, options: Options) -> Diagram:
    terrain = Terrain.of(network, "barriers", _MOST_ON_SLIDE if options.slide else _MOST_LEAVES)
    turns, words, shown = terrain.turns, Words.of(network, options), terrain.minima
    shares, roles, tree = terrain.shares, terrain.roles, terrain.tree

    texts = {m: state_lines(turns, m, words, longest=5, size=13) for m in roles}
    odds = {m: (Line(words(words.share(shares[m])), 11),) for m in roles}
    tags = {State(m): (Line(words(tag_of(network, m)), 12, bold=True),) for m in shown}
    size = largest([_LEAF, *(text_size(tag) + 20 for tag in tags.values())])
    pitch = 16 + largest([size, *map(text_size, [*texts.values(), *odds.values()])]).real
    leaves = [valley for valley in _valleys(tree) if not valley.parts]
    xs = {leaf.state: pitch * column for column, leaf in enumerate(leaves)}
    ys, to_scale = _heights(network, tree)
    nodes = [
        Shape(node_key(s), Box(complex(xs[s], ys[leaf.energy]), size), roles[s].look, tags[s])
        for leaf in leaves
        for s in [leaf.state]
    ]
    drawing = Drawing(tuple(nodes), rules=tuple(_branches(tree, xs, ys)))
    ticks = [(words(words.value(energy)), [y]) for energy, y in ys.items()]
    title = words(energy_title(network, to_scale))
    drawing = axis(ticks, title, drawing.bounds, reports_goodness(network)) + drawing
    drawing += _states(xs, texts, words(say("state")), drawing.bounds.bottom_right.imag + 10)
    bars = {state: (shares[state], roles[state].look, odds[state]) for state in roles}
    drawing += _bars(xs, bars, words(say("ends here")), drawing.bounds.bottom_right.imag + 14)

    notes: list[Text | None] = [
        say("Branches join at the highest goodness that single flips need between them.")
        if reports_goodness(network)
        else say("Branches join at the lowest energy that single flips need between them."),
        say("Bars: where runs from a uniform start end at $T = 0$."),
    ]
    if any(part.energy == fork.energy for fork in _valleys(tree) for part in fork.parts):
        notes.append(say("A state that sits on a crossbar has no barrier."))
    notes += terrain.notes(words)
    summary = [say("A tree of the minima and their barriers."), *described_roles(turns, roles)]
    legend = legend_of(roles.values())
    return Diagram(*Captioned(words, drawing, legend, notes, summary).finished(options))


def tag_of(network: Hopfield, minimum: Minimum) -> Text:
    if minimum.kind in _TAGS:
        return _TAGS[minimum.kind]
    pattern = pattern_symbol(network, min(minimum.signs) - 1)
    return math("-{pattern}", pattern=pattern) if minimum.kind == "negative" else pattern


def _valleys(valley: Valley) -> Iterator[Valley]:
    yield valley
    for part in valley.parts:
        yield from _valleys(part)


def _heights(network: Hopfield, tree: Valley) -> tuple[dict[Fraction, float], bool]:
    """Return each energy's y, to scale if that leaves room, and whether it does."""
    sign = -1 if reports_goodness(network) else 1
    levels = sorted({sign * valley.energy for valley in _valleys(tree)}, reverse=True)
    steps = len(levels) - 1
    for total in (min(260, 110 * steps), 340, 420):
        ys = true_heights(levels, total)
        if all(ys[low] - ys[high] >= _LEAST_STEP for high, low in pairwise(levels)):
            return {sign * level: y for level, y in ys.items()}, True
    step = max(_LEAST_STEP, 260 / steps)
    return {sign * level: step * rank for rank, level in enumerate(levels)}, False


def _branches(
    tree: Valley, xs: Mapping[State, float], ys: Mapping[Fraction, float]
) -> Iterator[Edge]:
    def place(valley: Valley) -> complex:
        ends = [place(part).real for part in valley.parts[:1] + valley.parts[-1:]]
        return complex(sum(ends) / 2 if ends else xs[valley.state], ys[valley.energy])

    for fork in (valley for valley in _valleys(tree) if valley.parts):
        feet = [place(part) for part in fork.parts]
        heads = [complex(foot.real, ys[fork.energy]) for foot in feet]
        overhang = _BRANCH.width / 2
        yield Edge(straight(heads[0] - overhang, heads[-1] + overhang), _BRANCH)
        yield from (
            Edge(straight(a, b), _BRANCH) for a, b in zip(heads, feet, strict=True) if a != b
        )


def _heading(words: str, y: float) -> Label:
    return Label(complex(-_LEAF.real, y), (Line(words, 11, GREY),), "end")


def _states(
    xs: Mapping[State, float], texts: Mapping[State, Stack], name: str, top: float
) -> Drawing:
    y = top + largest(map(text_size, texts.values())).imag / 2
    labels = [Label(complex(x, y), texts[state]) for state, x in xs.items()]
    return Drawing(labels=(_heading(name, y), *labels))


def _bars(
    xs: Mapping[State, float],
    bars: Mapping[State, tuple[Fraction, Look, Stack]],
    name: str,
    top: float,
) -> Drawing:
    base, most = top + _TALLEST_BAR, max(share for share, _, _ in bars.values())
    nodes, labels = [], [_heading(name, base - 10)]
    for state, (share, look, text) in bars.items():
        height = max(0.5, _TALLEST_BAR * float(share / most))
        box = Box(complex(xs[state], base - height / 2), complex(38, height))
        bar = Look(f"{look.name}-bar", "box", look.fill, Pen(look.pen.colour, 1))
        nodes.append(Shape(f"bar{node_key(state)}", box, bar))
        labels.append(Label(complex(xs[state], base + 11), text))
    return Drawing(tuple(nodes), labels=tuple(labels))


_MOST_VALLEYS = 10
_LANDSCAPE = 720 + 250j
_RIM, _FLOOR = 0.16, 0.08
"""Above the highest pass and under the deepest minimum, as shares of the height between them."""
_SLOPE = (1 - np.cos(np.linspace(0, pi, 21))) / 2
_HATCHES = {NEGATIVE: "..", SPURIOUS: "///", TIED: "///"}
_LEADER = Stroke(GREY, (1.4, 2.4), width=0.9)


def landscape(network: Hopfield, options: Options) -> Chart:
    terrain, words = Terrain.of(network, "landscape", _MOST_VALLEYS), Words.of(network, options)
    sign, outline = network.energy_sign, list(_outline(terrain.tree))
    states, heights = [x.state for x in outline[::2]], [sign * x.energy for x in outline]
    low, span = min(heights), max(heights) - min(heights) or 1
    rim = float(max(heights) + _RIM * span)
    total = sum(terrain.shares.values())
    borders = [0.0, *accumulate(float(terrain.shares[state] / total) for state in states)]
    captions = [_caption(terrain, words, state, heights, 2 * k) for k, state in enumerate(states)]
    widths = [text_size(caption).real + 12 for caption in captions]
    size = complex(max(_LANDSCAPE.real, sum(widths)), _LANDSCAPE.imag)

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
