"""The views `barriers` and `landscape`: the minima, the passes between them, and their basins.

Both set the minima in the order of the leaves of the tree in which they join. So the highest pass
between any two is the least that a path of single flips must climb.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from math import pi
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hopmap.discrete.dynamics.basins import Basins
from hopmap.discrete.minima.asks import stable_count
from hopmap.discrete.minima.barriers import Valley, barrier_tree
from hopmap.discrete.minima.classification import Minimum, minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.figure import Diagram
from hopmap.figures.frame import Frame, axis
from hopmap.figures.options import Options
from hopmap.figures.render.drawing import (
    Drawing,
    Edge,
    Label,
    NodeShape,
    Rectangle,
    Stack,
    TextLine,
    largest,
    shares,
    straight,
    text_size,
)
from hopmap.figures.render.layout import parted, thinned
from hopmap.figures.render.style import GREY, INK, MIST, Look, Pen
from hopmap.figures.states import (
    StateRole,
    Turns,
    described_roles,
    legend_of,
    node_key,
    role_of,
    state_lines,
    state_notes,
    theorem_note,
)
from hopmap.figures.wording import (
    FigureWords,
    Scale,
    briefly,
    energy_title,
    pattern_symbol,
    reports_goodness,
    some_of_all,
)
from hopmap.limits import CHANCE_ENDINGS, PYTHON_STEP, afford
from hopmap.text.formula import math
from hopmap.text.message import say, say_as, say_count, together
from hopmap.text.values import Text

if TYPE_CHECKING:
    from hopmap.figures.chart import Chart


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
_MOST_VALLEYS = 10
_LANDSCAPE = 720 + 250j
_CAPTION_SIZE = 11.5
_RIM, _FLOOR = 0.16, 0.08
"""Above the highest pass and under the deepest minimum, as shares of the height between them."""
_SLOPE = (1 - np.cos(np.linspace(0, pi, 21))) / 2
_HATCHES = {"negative": "..", "spurious": "///", "tied": "///"}


@dataclass(frozen=True)
class _Terrain:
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
        basins = Basins(network).shares()
        shown = sorted(found, key=lambda m: (m.kind not in ("stored", "global"), -basins[m]))[:most]
        own = {State(minimum): Fraction(basins[minimum]) for minimum in shown}
        return cls(turns, shown, len(found), own, barrier_tree(network, shown))

    @cached_property
    def outline(self) -> list[Valley]:
        """The leaves from the left, and between each two the fork at which they join."""
        return list(_outline(self.tree))

    def tag(self, state: State) -> Text:
        """Return a minimum's name in a word or a symbol."""
        minimum = next(minimum for minimum in self.minima if minimum == state)
        if minimum.kind in _TAGS:
            return _TAGS[minimum.kind]
        pattern = pattern_symbol(self.turns.net, min(minimum.signs) - 1)
        return math("-{pattern}", pattern=pattern) if minimum.kind == "negative" else pattern

    @cached_property
    def roles(self) -> dict[State, StateRole]:
        return {State(minimum): role_of(self.turns, minimum) for minimum in sorted(self.minima)}

    def notes(self, words: FigureWords) -> Iterator[Text | None]:
        """Say what is left out, how to read a state, and the conventions."""
        network, count = self.turns.net, self.count
        yield say_count("There is {n} stable state.", "There are {n} stable states.", count)
        if count > len(self.minima):
            yield briefly(
                say("Only the patterns and the largest basins are shown.")
                if network.patterns
                else say("Only the global minima and the largest basins are shown."),
                some_of_all(len(self.minima), count),
            )
        if rest := Fraction(1) - sum(self.shares.values()):
            yield say("Runs end elsewhere with probability {share}.", share=words.share(rest))
        yield theorem_note(network)
        yield from state_notes(self.turns, self.roles, words)
        yield words.conventions(network, "update", "tie", "energy_form")


def _outline(valley: Valley) -> Iterator[Valley]:
    if not valley.parts:
        yield valley
    for number, part in enumerate(valley.parts):
        if number:
            yield valley
        yield from _outline(part)


def tree(network: Hopfield, options: Options) -> Diagram:
    terrain = _Terrain.of(network, "barriers", _MOST_ON_SLIDE if options.slide else _MOST_LEAVES)
    turns, words, roles = terrain.turns, FigureWords.of(network, options), terrain.roles
    leaves, forks = terrain.outline[::2], terrain.outline[1::2]

    texts = {s: state_lines(turns, s, words, longest=5, size=13) for s in roles}
    odds = {s: (TextLine(words(words.share(terrain.shares[s])), 11),) for s in roles}
    tags = {s: (TextLine(words(terrain.tag(s)), 12, bold=True),) for s in roles}
    size = largest([_LEAF, *(text_size(tag) + 20 for tag in tags.values())])
    pitch = 16 + largest([size, *map(text_size, [*texts.values(), *odds.values()])]).real
    xs = {leaf.state: pitch * column for column, leaf in enumerate(leaves)}
    ys, to_scale = _heights(network, {valley.energy for valley in terrain.outline})
    nodes = [
        NodeShape(node_key(s), Rectangle(complex(x, ys[leaf.energy]), size), roles[s].look, tags[s])
        for (s, x), leaf in zip(xs.items(), leaves, strict=True)
    ]
    drawing = Drawing(tuple(nodes), rules=tuple(_branches(terrain.tree, xs, ys, size.imag / 2)))
    ticks = [(words(words.value(energy)), [y]) for energy, y in ys.items()]
    title = words(energy_title(network, to_scale))
    drawing = axis(ticks, title, drawing.bounds, reports_goodness(network)) + drawing

    # Under the tree stand the states, and under those a bar for each basin.
    y = drawing.bounds.bottom_right.imag + 10 + largest(map(text_size, texts.values())).imag / 2
    labels = [Label(complex(x, y), texts[state]) for state, x in xs.items()]
    drawing += Drawing(labels=(_heading(words(say("state")), y), *labels))
    base, most = drawing.bounds.bottom_right.imag + 14 + _TALLEST_BAR, max(terrain.shares.values())
    drawing += Drawing(labels=(_heading(words(say("ends here")), base - 10),))
    for state, role in roles.items():
        height = max(0.5, _TALLEST_BAR * float(terrain.shares[state] / (most or 1)))
        box = Rectangle(complex(xs[state], base - height / 2), complex(38, height))
        look = Look(f"{role.look.name}-bar", "box", role.look.fill, Pen(role.look.pen.colour, 1))
        label = Label(complex(xs[state], base + 11), odds[state])
        drawing += Drawing((NodeShape(f"bar{node_key(state)}", box, look),), labels=(label,))

    notes: list[Text | None] = [
        say("Branches join at the highest goodness that single flips need between them.")
        if reports_goodness(network)
        else say("Branches join at the lowest energy that single flips need between them."),
        say("Bars: where runs from a uniform start end at $T = 0$."),
    ]
    if any(part.energy == fork.energy for fork in forks for part in fork.parts):
        notes.append(say("A state that sits on a crossbar has no barrier."))
    notes += terrain.notes(words)
    summary = [say("A tree of the minima and their barriers."), *described_roles(turns, roles)]
    return Diagram(drawing, Frame(words, options, notes, summary, legend_of(roles.values())))


def _heights(network: Hopfield, energies: Iterable[Fraction]) -> tuple[dict[Fraction, float], bool]:
    """Return each energy's y, to scale if that leaves room, and whether it does."""
    depths = shares({energy: -network.energy_sign * energy for energy in energies})
    levels, steps = sorted(depths, key=depths.__getitem__), len(depths) - 1
    for total in (min(260, 110 * steps), 340, 420):
        ys = {energy: total * depths[energy] for energy in levels}
        if all(low - high >= _LEAST_STEP for high, low in pairwise(ys.values())):
            return ys, True
    step = max(_LEAST_STEP, 260 / steps)
    return {energy: step * rank for rank, energy in enumerate(levels)}, False


def _branches(
    fork: Valley, xs: Mapping[State, float], ys: Mapping[Fraction, float], reach: float
) -> Iterator[Edge]:
    """Yield a fork's crossbar, the stems that hang from it, and the branches of its parts.

    A stem ends `reach` above the centre of its leaf, or it would show inside a double outline.
    """

    def place(valley: Valley) -> complex:
        ends = [place(part).real for part in valley.parts[:1] + valley.parts[-1:]]
        if ends:
            return complex(sum(ends) / 2, ys[valley.energy])
        return complex(xs[valley.state], max(ys[valley.energy] - reach, ys[fork.energy]))

    if feet := [place(part) for part in fork.parts]:
        heads = [complex(foot.real, ys[fork.energy]) for foot in feet]
        overhang = _BRANCH.width / 2
        lines = [(heads[0] - overhang, heads[-1] + overhang), *zip(heads, feet, strict=True)]
        yield from (Edge(straight(a, b), _BRANCH) for a, b in lines if a != b)
    for part in fork.parts:
        yield from _branches(part, xs, ys, reach)


def _heading(words: str, y: float) -> Label:
    return TextLine(words, 11, GREY).at(complex(-_LEAF.real, y), "end")


def landscape(network: Hopfield, options: Options) -> "Chart":
    # The tree is drawn in the browser too, which has no Matplotlib.
    from hopmap.figures.chart import Chart, house_style

    terrain = _Terrain.of(network, "landscape", _MOST_VALLEYS)
    with house_style():
        chart = Chart(network, options)
        _paint_valleys(chart, terrain)
        chart.summary += described_roles(terrain.turns, terrain.roles)
        return chart.finished(
            briefly(
                say(
                    "A valley is as wide as its share of the runs from a uniform start at $T = 0$."
                ),
                say("width shows the share of runs"),
            ),
            say("The highest pass between two minima is the least that single flips must climb."),
            briefly(
                say("Depths, passes and widths are exact; slopes and neighbours mean nothing."),
                say("slopes are schematic"),
            ),
            *terrain.notes(chart.words),
        )


def _paint_valleys(chart: "Chart", terrain: _Terrain) -> None:
    from matplotlib.patches import Patch

    from hopmap.figures.chart import Stroke

    network, words = terrain.turns.net, chart.words
    states = [leaf.state for leaf in terrain.outline[::2]]
    heights = [network.energy_sign * valley.energy for valley in terrain.outline]
    span = max(heights) - min(heights) or 1
    floor, rim = float(min(heights) - _FLOOR * span), float(max(heights) + _RIM * span)
    walls = [rim, *map(float, heights[1::2]), rim]
    total = sum(terrain.shares.values())
    borders = [0.0, *accumulate(float(terrain.shares[state] / total) for state in states)]
    middles = [(left + right) / 2 for left, right in pairwise(borders)]
    captions = [_caption(terrain, words, heights, 2 * k) for k in range(len(states))]
    widths = [text_size(caption).real + 12 for caption in captions]
    size = complex(max(_LANDSCAPE.real, sum(widths)), _LANDSCAPE.imag)
    wanted = {k: max(size.real * x, widths[0] / 2) for k, x in enumerate(middles)}
    places = parted(wanted, lambda a, b: (widths[a] + widths[b]) / 2, size.real - widths[-1] / 2)

    point = (rim - floor) / size.imag
    levels = thinned(sorted(set(heights)), 1.3 * _CAPTION_SIZE * point)
    ticks = {float(level): words.value(network.energy_sign * level) for level in levels}
    across = Scale(say("minima"), {0: "", 1: ""})
    plot = chart.plot(across, Scale(energy_title(network, True), ticks), size)
    plot.axes.set(xlim=(0, 1), ylim=(floor, rim), xticks=[], xlabel="")
    plot.is_legend_above = True
    samples = {}
    for k, state in enumerate(states):
        role, bottom = terrain.roles[state], float(heights[2 * k])
        xs = np.linspace(borders[k], borders[k + 1], 2 * len(_SLOPE) - 1)
        down, up = (bottom + (wall - bottom) * _SLOPE for wall in walls[k : k + 2])
        ys = np.concatenate([down[::-1], up[1:]])
        brim, colour = np.maximum(ys, min(walls[k : k + 2])), role.look.pen.colour
        fill: dict[str, Any] = {"facecolor": role.look.fill, "edgecolor": colour}
        fill["hatch"] = _HATCHES.get(role.look.name)
        plot.axes.fill_between(xs, ys, brim, linewidth=0, zorder=1.2, **fill)
        plot.axes.fill_between(xs, floor, ys, color=MIST, linewidth=0, zorder=0.2)
        plot.curve(None, xs.tolist(), ys, Stroke(INK), gid=f"valley{k + 1}")
        plot.dot(None, middles[k], bottom, Stroke(colour, marker="o"), 6)
        samples[role.meaning] = Patch(**fill)

        # The caption stands under the plot, and a dotted line leads to it.
        x = places[k] / size.real
        way = [middles[k], middles[k], x], [bottom, floor, floor - 22 * point]
        plot.curve(None, *way, Stroke(GREY, (1.4, 2.4), width=0.9), clip_on=False)
        for row, line in enumerate(captions[k]):
            y = floor - (36 + 1.35 * _CAPTION_SIZE * row) * point
            plot.axes.text(x, y, line.text, ha="center", weight="bold" if line.bold else "normal")
    for meaning, sample in samples.items():
        plot.name(sample, meaning)


def _caption(
    terrain: _Terrain, words: FigureWords, heights: Sequence[Fraction], place: int
) -> Stack:
    """Return the state, name, share and barrier of the leaf at a place in the outline."""
    state = terrain.outline[place].state
    name = together(terrain.tag(state), words.share(terrain.shares[state]), gap=": ")
    lines = [*state_lines(terrain.turns, state, words, longest=6), TextLine(words(name))]
    if passes := [heights[k] for k in (place - 1, place + 1) if 0 <= k < len(heights)]:
        barrier = words.value(min(passes) - heights[place])
        lines.append(TextLine(words(say("barrier {height}", height=barrier))))
    return tuple(TextLine(line.text, _CAPTION_SIZE, bold=line.bold) for line in lines)
