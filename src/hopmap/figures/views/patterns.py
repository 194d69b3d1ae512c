"""The view `patterns`: stored patterns, spurious states and a recall, as pixel grids."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, groupby, pairwise
from math import isqrt
from typing import NamedTuple

import numpy as np

from hopmap.competitive.hamming import Hamming
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.dynamics.updates import ZERO, changing_units
from hopmap.discrete.minima.classification import Minimum, classify, minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError, located
from hopmap.exact.states import State
from hopmap.figures.figure import CellFigure
from hopmap.figures.frame import Frame
from hopmap.figures.options import Options, borrowing, state_of
from hopmap.figures.render.drawing import (
    Drawing,
    Label,
    NodeShape,
    Rectangle,
    Stack,
    TextLine,
    text_size,
)
from hopmap.figures.render.style import GREY, GRID, INK, MID_ORANGE, MIST, ORANGE, WHITE, Look, Pen
from hopmap.figures.states import Turns, sampled_run, seed_note
from hopmap.figures.wording import FigureWords, briefly, pattern_symbol
from hopmap.text.formula import linear, math
from hopmap.text.message import joined, say, say_as, say_count
from hopmap.text.values import Text

ON = Look("pixelon", "box", INK, Pen(GREY, 0.4))
OFF = Look("pixeloff", "box", WHITE, Pen(GREY, 0.4))
MISSING = Look("pixelmissing", "box", GRID, Pen(GREY, 0.4))
MARK = Look("pixelmark", "circle", MID_ORANGE, Pen(ORANGE, 0.9))

_LOOKS = {"1": ON, "+": ON, "0": OFF, "-": OFF, "?": MISSING}
_WIDTH, _SIDE, _LARGEST_PIXEL = 900, 84, 17
_GAP, _ARROW_GAP, _LAYER_GAP = 24, 40, 7
_LONGEST_ROW = 12
_SMALLEST_OUTLINED = 5
_MOST_PATTERNS, _MOST_SPURIOUS, _MOST_SNAPSHOTS = 36, 12, 6
_MOST_UNITS_SEARCHED = 64
_MOST_PATTERNS_MIXED = 8


class _Tile(NamedTuple):
    """A state, a name with more `lines` under it, and the units that are `marked` in it."""

    state: State
    lines: Sequence[object]
    marked: frozenset[int] = frozenset()


class _Shelf(NamedTuple):
    """Tiles under a heading, with the notes that they need. Arrows join those of a run."""

    heading: Text
    tiles: Sequence[_Tile]
    notes: Sequence[Text | None] = ()
    is_run: bool = False


def draw(network: Hopfield | Bam | Hamming, options: Options) -> CellFigure:
    ask = None if isinstance(network, Hamming) else "recall"
    network, options = borrowing(network, options, "state", ask=ask)
    has_recall = options.state is not None and not isinstance(network, Hamming)
    if options.recall_only and not has_recall:
        raise InputError("recall_only: give the 'state' that a Hopfield net or a BAM starts from.")
    if options.sampling and not has_recall:
        raise InputError(
            f"{options.sampling[0]}: it is for a recall, and this figure has none. "
            "Leave it out, or give the 'state' that a Hopfield net or a BAM starts from."
        )
    words, shelves = FigureWords.of(network, options), []
    if isinstance(network, Hamming):
        keys, shelves = ["score"], list(_scores(network, options, words))
    else:
        turns, keys = Turns.of(network), ["tie", "energy_form"]
        if turns.net.patterns and not options.recall_only:
            shelves.append(_stored(turns, words))
        if has_recall:
            keys.insert(0, "update")
            shelves.append(_recall(turns, options, words))
        if not (options.recall_only or (options.slide and has_recall)):
            shelves.append(_spurious(turns, words))

    tiles = [tile for shelf in shelves for tile in shelf.tiles]
    off = say("off (${value}$)", value=network.units.low)
    legend: dict[Text, Look] = {say("on (${value}$)", value=1): ON, off: OFF}
    if any("?" in tile.state for tile in tiles):
        legend[say_as("a unit", "missing")] = MISSING
    if any(tile.marked for tile in tiles):
        legend[say("marked unit")] = MARK
    notes: list[Text | None] = [say("Units run row by row from the top left.")]
    if isinstance(network, Bam):
        notes.append(briefly(say("A state has $x$ above $y$.")))
    summary = [say("States as grids of pixels.")]
    for shelf in shelves:
        notes += shelf.notes
        names = joined(dict.fromkeys(words(tile.lines[0]) for tile in shelf.tiles))
        summary.append(say("{heading}: {items}.", heading=shelf.heading, items=names))
    notes.append(words.conventions(network, *keys))
    drawing = _set_out(shelves, _Grid(network), words)
    return CellFigure(drawing, Frame(words, options, notes, summary, legend))


def _counted(heading: Text, shown: int, count: int) -> Text:
    if shown < count:
        return say("{heading}: {some} of {all}", heading=heading, some=shown, all=count)
    return heading if count else say("{heading}: none", heading=heading)


def _energy(turns: Turns, state: State, words: FigureWords) -> Text | None:
    if not state.is_complete:
        return None
    return words.equation(turns.net.energy_symbol, turns.energy(state))


def _pattern(turns: Turns, number: int) -> Text:
    if turns.layers:
        return say("pair {number}", number=number)
    return say("pattern {number}", number=turns.net.pattern_name(number - 1))


def _name(turns: Turns, minimum: Minimum) -> tuple[Text, ...]:
    """Return what a stable state is and, on a second line, what it is made of."""
    terms = linear(
        (sign, pattern_symbol(turns.net, number - 1)) for number, sign in minimum.signs.items()
    )
    match minimum.kind:
        case "stored":
            return (_pattern(turns, min(minimum.signs)),)
        case "negative":
            return say_as("of a pattern", "negative"), terms
        case "mixture":
            return say("mixture"), math("sgn({terms})", terms=terms)
        case "other":
            return (say("spurious state"),)
    return (say("global minimum") if minimum.kind == "global" else say("local minimum"),)


def _hold(minimum: Minimum) -> Text | None:
    return None if minimum.is_strict else say("held by a tie")


def _differing(state: str, other: str) -> frozenset[int]:
    return frozenset(unit for unit, (a, b) in enumerate(zip(state, other, strict=True)) if a != b)


def _stored(turns: Turns, words: FigureWords) -> _Shelf:
    net, tiles = turns.net, []
    for number, state in enumerate(net.patterns[:_MOST_PATTERNS], 1):
        moving = frozenset(changing_units(net, state))
        hold = say("not stable") if moving else _hold(classify(net, [state])[0]) or say("stable")
        lines = [_pattern(turns, number), _energy(turns, state, words), hold]
        tiles.append(_Tile(state, lines, moving))
    heading = say("Stored pairs") if turns.layers else say("Stored patterns")
    note = say("In what is stored, an update can change a marked unit.")
    notes = [note] if any(tile.marked for tile in tiles) else []
    return _Shelf(_counted(heading, len(tiles), len(net.patterns)), tiles, notes)


def _spurious(turns: Turns, words: FigureWords) -> _Shelf:
    net, notes = turns.net, []
    found, is_complete = _stable_states(net)
    found = sorted((m for m in found if m.kind != "stored"), key=lambda m: (m.energy, m.code))
    tiles = [
        _Tile(m, [*_name(turns, m), _energy(turns, m, words), _hold(m)])
        for m in found[:_MOST_SPURIOUS]
    ]
    if len(tiles) < len(found):
        notes.append(say("Shown are the states of least energy."))
    heading = say("Spurious states") if net.patterns else say("Stable states")
    if not is_complete:
        heading = say("Spurious states found")
        if 3 <= len(net.patterns) <= _MOST_PATTERNS_MIXED:
            notes.append(
                say("Only negatives and mixtures of three were tried, so there may be more.")
            )
        else:
            notes.append(say("Only negatives were tried, so there may be more."))
    return _Shelf(_counted(heading, len(tiles), len(found)), tiles, notes)


def _stable_states(net: Hopfield) -> tuple[list[Minimum], bool]:
    """Return the stable states, and whether all were sought. A large search can take minutes."""
    if net.size <= _MOST_UNITS_SEARCHED or not net.patterns:
        try:
            return minima(net), True
        except LimitError:
            if not net.patterns:
                raise
    signs = [np.where(pattern.values > 0, 1, -1) for pattern in net.patterns]
    sums = [-pattern for pattern in signs]
    if len(signs) <= _MOST_PATTERNS_MIXED:
        triples = combinations(signs, 3)
        sums += [a + b * j + c * k for a, b, c in triples for j in (1, -1) for k in (1, -1)]
        sums += [-total for total in sums[len(signs) :]]
    states = sorted(set(net.units.states(np.array(sums) > 0)))
    return classify(net, [state for state in states if not changing_units(net, state)]), False


def _recall(turns: Turns, options: Options, words: FigureWords) -> _Shelf:
    with located("state"):
        start = turns.read_start(options.state)
    run = sampled_run(turns, start, ZERO, options)
    count, tiles = min(len(run), _MOST_SNAPSHOTS), []
    places = [round(Fraction(k * (len(run) - 1), max(count - 1, 1))) for k in range(count)]
    for before, place in pairwise([0, *places]):
        state, name = run[place], say_count("after {n} move", "after {n} moves", place)
        changed = _differing(state, run[before])
        if not place:
            name = say_as("of a run", "start")
        elif turns.layers and place == before + 1:
            source, target = "xy" if min(changed) >= turns.layers[0] else "yx"
            name = say("{source} → {target}", source=source, target=target)
        ending = _ending(turns, run) if place == len(run) - 1 else ()
        tiles.append(_Tile(state, [name, _energy(turns, state, words), *ending], changed))
    notes = [seed_note(turns, ZERO, options)]
    if len(run) > 1:
        marks = say("In the recall, a marked unit differs from the picture before.")
        notes = [say("A move is an update that changes the state."), briefly(marks), *notes]
    return _Shelf(say("Recall at $T = 0$"), tiles, notes, is_run=True)


def _ending(turns: Turns, run: Sequence[State]) -> tuple[Text, ...]:
    if run[-1].is_complete and not changing_units(turns.net, run[-1]):
        return _name(turns, classify(turns.net, run[-1:])[0])
    return (say("seen before") if run[-1] in run[:-1] else say("not stable"),)


def _scores(network: Hamming, options: Options, words: FigureWords) -> Iterator[_Shelf]:
    probe = state_of(options, network, "?")
    scores, tiles = network.scores(probe) if probe else (), []
    for unit, pattern in enumerate(network.patterns[:_MOST_PATTERNS]):
        lines = [network.names[unit] if network.names else say("pattern {number}", number=unit + 1)]
        if probe:
            lines.append(say("score ${score}$", score=words.value(scores[unit])))
        if probe and scores[unit] == max(scores):
            lines.append(say("winner") if scores.count(max(scores)) == 1 else say("tied winner"))
        tiles.append(_Tile(pattern, lines, _differing(pattern, probe or pattern)))
    yield _Shelf(_counted(say("Stored patterns"), len(tiles), len(network.patterns)), tiles)
    if probe:
        note = briefly(say("A marked unit differs from the input."))
        yield _Shelf(say("Input"), [_Tile(probe, [math("x")])], [note])


def columns_for(size: int) -> int:
    """Return how many units go in a row where no shape is given: a square, or near to one."""
    if size <= _LONGEST_ROW and size != 9:
        return size
    wider = range(isqrt(size - 1) + 1, 2 * isqrt(size) + 1)
    return next((count for count in wider if size % count == 0), wider[0])


class _Grid:
    """How a network's states are cut into `rows` of pixels, each with the gap above its layer."""

    def __init__(self, network: Hopfield | Bam | Hamming) -> None:
        if isinstance(network, Bam):
            layers = [(x, columns_for(len(x))) for x in (network.layer("x"), network.layer("y"))]
        else:
            across = network.shape[1] if network.shape else columns_for(network.size)
            layers = [(range(network.size), across)]
        self.rows = [
            (layer * _LAYER_GAP, units[start : start + columns])
            for layer, (units, columns) in enumerate(layers)
            for start in range(0, len(units), columns)
        ]
        across, down = max(columns for _, columns in layers), len(self.rows)
        side = _SIDE if down > len(layers) else 2 * _SIDE
        self.pixel = min(_LARGEST_PIXEL, max(-(-side // max(across, down)), 2))
        self.size = self.pixel * complex(across, down) + 1j * self.rows[-1][0]

    def cells(self, tile: _Tile, key: str, top: complex) -> Iterator[NodeShape]:
        """Yield a tile's pixels and marks, under the middle of its `top`."""
        pixel = self.pixel
        for row, (gap, units) in enumerate(self.rows):
            left = top + complex(-self.size.real / 2, (row + 0.5) * pixel + gap)
            for first, count, look in self._stretches(tile.state, units):
                box = Rectangle(left + (first - units[0] + count / 2) * pixel, pixel * (count + 1j))
                text = (TextLine("?", 0.7 * pixel),) if look is MISSING else ()
                yield NodeShape(f"{key}u{first + 1}", box, look, text)
            for unit in sorted(tile.marked.intersection(units)):
                size = max(0.45 * pixel, min(pixel, 3)) * (1 + 1j)
                box = Rectangle(left + (unit - units[0] + 0.5) * pixel, size)
                yield NodeShape(f"{key}m{unit + 1}", box, MARK)

    def _stretches(self, state: str, units: range) -> Iterator[tuple[int, int, Look]]:
        """Yield each pixel or, where outlines would drown them, each run of equal ones."""
        if self.pixel >= _SMALLEST_OUTLINED:
            yield from ((unit, 1, _LOOKS[state[unit]]) for unit in units)
            return
        for look, run in groupby(units, lambda unit: _LOOKS[state[unit]]):
            first, *rest = run
            fill = {OFF: MIST, MISSING: GREY}.get(look, look.fill)
            yield first, 1 + len(rest), Look(f"{look.name}plain", "box", fill, Pen(fill, 0.3))


def _set_out(shelves: Sequence[_Shelf], grid: _Grid, words: FigureWords) -> Drawing:
    """Set each shelf's tiles in rows under its heading."""
    nodes: list[NodeShape] = []
    labels, top = [], 0.0
    for number, (heading, tiles, _, is_run) in enumerate(shelves, 1):
        labels.append(TextLine(words(heading), 13.5, bold=True).at(complex(0, top + 8), "start"))
        top += 26
        texts = [_text(tile, words) for tile in tiles]
        width = max([grid.size.real, *(text_size(text).real for text in texts)])
        pitch = width + (_ARROW_GAP if is_run else _GAP)
        across = max(int((_WIDTH + _GAP) // pitch), 1)
        for first in range(0, len(tiles), across):
            row = texts[first : first + across]
            for k, text in enumerate(row, first):
                at = complex((k - first) * pitch + width / 2, top)
                nodes += grid.cells(tiles[k], f"g{number}t{k + 1}", at)
                below = grid.size.imag + 6 + text_size(text).imag / 2
                labels.append(Label(at + 1j * below, text))
                if is_run and k + 1 < len(tiles):
                    labels.append(TextLine("→", 24).at(at + complex(pitch, grid.size.imag) / 2))
            top += grid.size.imag + max(text_size(text).imag for text in row) + 22
    return Drawing(tuple(nodes), (), tuple(labels))


def _text(tile: _Tile, words: FigureWords) -> Stack:
    name, *rest = map(words, tile.lines)
    return TextLine(name, 11.5, bold=True), *(TextLine(line, 11) for line in rest if line)
