"""The views `matrix` and `table`: weights or transition probabilities, as a heat map.

It has a number in each cell while those can be read. Past that it is an image with a colour bar.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hopmap.competitive.hamming import Hamming
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.dynamics.updates import ZERO, step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature.steps import transition_table
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import magnitude
from hopmap.exact.matrix import Row
from hopmap.exact.states import State
from hopmap.figures.figure import CellFigure, Figure
from hopmap.figures.frame import Frame
from hopmap.figures.options import Options, borrowing, state_of, temperatures_or
from hopmap.figures.render import style
from hopmap.figures.render.drawing import (
    Drawing,
    Label,
    NodeShape,
    Rectangle,
    Stack,
    TextLine,
    largest,
    text_size,
)
from hopmap.figures.render.style import GREY, Look, Pen, text_width
from hopmap.figures.wording import (
    FigureWords,
    at_temperature,
    briefly,
    linear,
    position,
    rules_at,
    state_name,
    temperature_note,
    two_layers,
    unit_names,
    warm_temperature,
)
from hopmap.limits import PYTHON_STEP, afford
from hopmap.progress import progress
from hopmap.text.formula import math
from hopmap.text.message import say, say_as
from hopmap.text.values import Text

if TYPE_CHECKING:
    from hopmap.figures.chart import Chart

Weighted = Hopfield | Bam | Hamming | Continuous | Rbm

_MOST_CELLS_ACROSS = 32
_TEXT_SIZES = {8: 13, 16: 11, _MOST_CELLS_ACROSS: 10}
"""By the most cells across."""
_LONGEST_HEADING = 5
_CELL = 500 * PYTHON_STEP
_BRIGHT_BLUE = "#3c87d2"
_DARKEST = 0.62
"""How far a cell with text in it goes from white to the full colour."""
_SIDE = 480
# It runs from light to dark, so that the sign shows in greyscale too.
_SIGNED = (style.MID_ORANGE, "#9a9ca0", "#0b2c50")
_POSITIVE: tuple[str, ...] = (style.WHITE, style.MID_BLUE, style.BLUE, style.INK)
_NEGATIVE = (style.ORANGE, style.MID_ORANGE, style.WHITE)


@dataclass(frozen=True)
class _Side:
    """The rows or the columns: what they stand for, and the name of each."""

    title: Text
    names: Sequence[str]


@dataclass(frozen=True)
class _Heat:
    """A matrix to show.

    Attributes
    ----------
    shares
        Each value over `largest`, so from −1 to 1. They decide colours only.
    text
        Returns the exact or certified value at a row and a column.
    extras
        Further columns, such as the thresholds, by their headings. They have no colour.
    """

    title: Text
    rows: _Side
    columns: _Side
    shares: NDArray[np.float64]
    largest: Fraction
    text: Callable[[int, int], str]
    extras: Mapping[str, Sequence[str]]

    @property
    def has_numbers(self) -> bool:
        return max(len(self.rows.names), len(self.columns.names)) <= _MOST_CELLS_ACROSS


def draw(network: Weighted, options: Options) -> Figure:
    network.require_numbers()
    if not options.temperature:
        heat, notes = _weights(network, FigureWords.of(network, options))
    elif isinstance(network, Hopfield):
        network = network.free_part()
        words = FigureWords.of(network, options)
        heat, notes = _transitions(network, options.temperature[0], words)
    else:
        raise InputError(
            f"temperature: a {network.kind} network has no transition matrix. "
            "Leave it out to see the weights."
        )
    return _figure(heat, network, options, notes)


def table(network: Hopfield, options: Options) -> Figure:
    network.require_numbers()
    network, options = borrowing(network, options, "state", ask="transition")
    words, warm = FigureWords.of(network, options), warm_temperature(network)
    heats = temperatures_or(options, (ZERO, warm / 4, warm))
    start = state_of(options, network) or _on_a_slope(network)
    rows = [step_distribution(network, start, heat) for heat in heats]
    energy = cache(network.reported_energy)
    targets = sorted(set(chain(*rows)), key=lambda x: (x == start, network.energy(x), x))
    if max(len(targets), len(heats)) > _MOST_CELLS_ACROSS:
        raise LimitError(
            f"The view 'table' has room for {_MOST_CELLS_ACROSS} outcomes and as many "
            "temperatures. Ask for the 'transition' instead."
        )
    names = [say("no change") if x == start else state_name(network, x) for x in targets]
    changes = [words(words.signed(energy(x) - energy(start))) for x in targets]
    heat = _Heat(
        say("probability"),
        _Side(say_as("a state", "to"), list(map(words, names))),
        _Side(
            say("one step from {state}", state=state_name(network, start)),
            [words(at_temperature(t)) for t in heats],
        ),
        shares=np.array([[position(row[x]) for row in rows] for x in targets]),
        largest=Fraction(1),
        text=lambda i, j: words(words.probability(rows[j][targets[i]], heats[j])),
        extras={words(math("Δ{energy}", energy=network.energy_symbol)): changes},
    )
    rules = words.conventions(network, "update", *rules_at(*heats), "energy_form")
    notes = [words.rounding(heats[-1]), words.reading_states(network), rules]
    return _figure(heat, network, options, notes)


def _on_a_slope(network: Hopfield) -> State:
    """Return, of the first states, the one whose fields pull the most ways: down, level and up."""

    def ways(state: State) -> int:
        pulls = (-h if state.is_on(unit) else h for unit, h in enumerate(network.fields(state)))
        return len({(pull > 0) - (pull < 0) for pull in pulls})

    codes = range(min(2**network.size, _MOST_CELLS_ACROSS))
    return max((network.units.of_code(code, network.size) for code in codes), key=ways)


def _figure(heat: _Heat, network: Weighted, options: Options, notes: Sequence[object]) -> Figure:
    summary = say(
        "A heat map. Cells: {cells}. Rows: {rows}. Columns: {columns}.",
        cells=heat.title,
        rows=heat.rows.title,
        columns=heat.columns.title,
    )
    if heat.has_numbers:
        words = FigureWords.of(network, options)
        return CellFigure(_table(heat, words), Frame(words, options, notes, [summary]))

    from hopmap.figures.chart import Raster, house_style

    with house_style():
        chart = Raster(network, options)
        _paint_image(chart, heat)
        chart.summary.append(summary)
        return chart.finished(*notes)


def _sides(network: Weighted, words: FigureWords) -> tuple[_Side, _Side]:
    count, across = network.weights.shape
    if isinstance(network, Bam | Rbm):
        a, b = (_Side(title, list(map(words, x))) for title, x in two_layers(network).items())
        return (b, a) if isinstance(network, Rbm) and network.rows == "hidden" else (a, b)
    numerals = [str(unit + 1) for unit in range(max(count, across))]
    names = numerals[:count]
    if network.names:
        names = list(map(words, unit_names(network, math("s"), count)))
    if isinstance(network, Hamming):
        return _Side(say("pattern"), names), _Side(say("from input"), numerals[:across])
    into, out_of = say("into unit"), say("from unit")
    if max(map(len, names)) <= _LONGEST_HEADING:
        return _Side(into, names), _Side(out_of, names)
    both = [f"{name}  {numeral}" for name, numeral in zip(names, numerals, strict=True)]
    return _Side(into, both), _Side(out_of, numerals)


def _vectors(network: Weighted) -> dict[Text, Row]:
    if isinstance(network, Hamming):
        return {say("bias $b$"): network.biases} if any(network.biases) else {}
    if isinstance(network, Rbm):
        return {}
    net = network if isinstance(network, Hopfield) else network.hopfield
    return {term.heading: term.values for term in net.terms}


def _weights(network: Weighted, words: FigureWords) -> tuple[_Heat, list[Text | None]]:
    weights, vectors = network.weights, _vectors(network)
    top = magnitude(weights.numerators) or 1

    def text(i: int, j: int) -> str:
        return words(words.value(Fraction(int(weights.numerators[i, j]), weights.denominator)))

    heat = _Heat(
        say("weight"),
        *_sides(network, words),
        shares=np.asarray(weights.numerators / top, float),
        largest=Fraction(top, weights.denominator),
        text=text,
        extras={words(k): [words(words.value(x)) for x in row] for k, row in vectors.items()},
    )
    notes: list[Text] = []
    if heat.has_numbers:
        notes.append(say("Weights: blue if positive, orange if negative."))
    if isinstance(network, Rbm) or (vectors and not heat.has_numbers):
        notes.append(say("Only the weights are shown."))
    return heat, [*notes, words.conventions(network, "score")]


def _transitions(
    network: Hopfield, temperature: Fraction, words: FigureWords
) -> tuple[_Heat, list[Text | None]]:
    afford(
        "The view 'matrix' at a temperature",
        4**network.size * _CELL,
        "Use the view 'stationary', or ask for the 'transition' from one state.",
    )
    table = transition_table(network, temperature)
    states, shares = list(table), np.zeros((len(table), len(table)))
    with progress("Transition probabilities", len(table)) as advance:
        for state, row in table.items():
            shares[state.code, [target.code for target in row]] = list(map(position, row.values()))
            advance(1)

    def text(i: int, j: int) -> str:
        row, target = table[states[i]], states[j]
        return words(words.probability(row[target], temperature)) if target in row else ""

    names = list(map(words, states))
    sides = _Side(say_as("a state", "from"), names), _Side(say_as("a state", "to"), names)
    heat = _Heat(say("probability"), *sides, shares, Fraction(1), text, {})
    notes: list[Text | None] = [
        temperature_note(temperature),
        briefly(say("The probabilities are those of one step.")),
    ]
    if heat.has_numbers:
        notes += [words.rounding(temperature), say("An empty cell is exactly 0.")]
    rules = words.conventions(network, "update", *rules_at(temperature))
    return heat, [*notes, words.reading_states(network), rules]


def _look(share: float) -> Look:
    white, full = (
        np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).astype(float)
        for colour in (style.WHITE, style.ORANGE if share < 0 else _BRIGHT_BLUE)
    )
    mixed = white + _DARKEST * abs(share) * (full - white)
    digits = bytes(mixed.round().astype(np.uint8)).hex()
    return Look(f"cell{digits}", "box", f"#{digits}", Pen(style.GRID, 0.8))


def _heading(name: str, size: float, width: float) -> Stack:
    """Return a column's name; a state too wide for its column is written downward."""
    line = TextLine(name, size, bold=True)
    if line.width > width and not name.strip("01○●"):
        return tuple(TextLine(mark, size, bold=True) for mark in name)
    return (line,)


def _table(heat: _Heat, words: FigureWords) -> Drawing:
    count, across = heat.shares.shape
    size = next(size for most, size in _TEXT_SIZES.items() if max(count, across) <= most)
    texts = [[TextLine(heat.text(i, j), size) for j in range(across)] for i in range(count)]
    inner = largest(text_size((line,)) for row in texts for line in row)
    width = max(inner.real + 0.9 * size, 2.4 * size)
    headings = [
        _heading(name, size, width + size if across <= 8 else width) for name in heat.columns.names
    ]
    header = largest(map(text_size, headings))
    cell = complex(max(width, header.real + 6), 2.4 * size if count <= 16 else 2 * size)

    def at(row: int, column: float) -> complex:
        return complex((column + 0.5) * cell.real, (row + 0.5) * cell.imag)

    nodes = [
        NodeShape(f"r{i + 1}c{j + 1}", Rectangle(at(i, j), cell), _look(heat.shares[i, j]), (line,))
        for i, row in enumerate(texts)
        for j, line in enumerate(row)
    ]
    labels = [
        Label(complex(at(0, j).real, -5 - text_size(text).imag / 2), text)
        for j, text in enumerate(headings)
    ]
    for i, name in enumerate(heat.rows.names):
        labels.append(TextLine(name, size, bold=True).at(complex(-8, at(i, 0).imag), "end"))
    right, heights = across * cell.real, [-5 - 0.6 * size, *(at(i, 0).imag for i in range(count))]
    for name, values in heat.extras.items():
        column = [TextLine(name, size, bold=True), *(TextLine(value, size) for value in values)]
        right += 16 + max(line.width for line in column)
        labels += [x.at(complex(right, y), "end") for x, y in zip(column, heights, strict=True)]
    down, along = (TextLine(words(side.title), 12, GREY) for side in (heat.rows, heat.columns))
    labels += [down.at(complex(-8, heights[0]), "end"), along.at(-1j * (header.imag + 16), "start")]
    return Drawing(tuple(nodes), labels=tuple(labels))


def _paint_image(chart: "Chart", heat: _Heat) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    below, above = bool((heat.shares < 0).any()), bool((heat.shares > 0).any())
    bar = linear(heat.title, -heat.largest if below else 0, heat.largest if above else 0)
    shades = _POSITIVE
    if below:
        shades = _SIGNED if above else _NEGATIVE
    colours = LinearSegmentedColormap.from_list("heat", shades)
    axes, printed = chart.axes(_SIDE * (1 + 1j)), chart.words.one_line
    # Without interpolation the file holds one pixel for each entry.
    values = heat.shares * float(heat.largest)
    picture = axes.imshow(values, colours, aspect="auto", interpolation="none", clim=bar.ends)
    axes.spines[:].set_visible(True)
    axes.set_xticks(*_ticks(heat.columns))
    axes.set_yticks(*_ticks(heat.rows))
    axes.set(xlabel=printed(heat.columns.title), ylabel=printed(heat.rows.title))
    key = chart.canvas.colorbar(picture, axes.inset_axes((1.04, 0, 0.035, 1)))
    key.set_label(printed(bar.title))
    key.set_ticks(list(bar.ticks), labels=list(map(printed, bar.ticks.values())))


def _ticks(side: _Side) -> tuple[list[int], list[str]]:
    """Return as many evenly spaced names as fit."""
    room = max(text_width(name, 12) for name in side.names) + 24
    count = min(max(int(_SIDE // room), 1), 8)
    stride = 1 << (-(-len(side.names) // count) - 1).bit_length()
    places = list(range(0, len(side.names), stride))
    return places, [side.names[place] for place in places]
