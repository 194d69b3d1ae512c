"""The view `patterns`: stored patterns, spurious states and a recall, as pixel grids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, groupby
from math import isqrt

import numpy as np

from hopmap.competitive.hamming import Hamming
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.dynamics.updates import ZERO
from hopmap.discrete.minima.classification import Minimum, classify, minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError, located
from hopmap.exact.states import State
from hopmap.figures.drawing import Box, Drawing, Label, Line, Shape, text_size
from hopmap.figures.figure import Captioned, Cells
from hopmap.figures.options import Options, borrowing, state_of
from hopmap.figures.states import Turns, sampled_run, seed_note
from hopmap.figures.style import GREY, GRID, INK, MID_ORANGE, MIST, ORANGE, WHITE, Look, Pen
from hopmap.figures.wording import Words, briefly, pattern_symbol
from hopmap.text.formula import linear, math
from hopmap.text.message import Message, joined, say, say_as, say_count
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


def columns_for(size: int) -> int:
    """Return how many units go in a row where no shape is given: a square, or near to one."""
    if size <= _LONGEST_ROW and size != 9:
        return size
    wider = range(isqrt(size - 1) + 1, 2 * isqrt(size) + 1)
    return next((count for count in wider if size % count == 0), wider[0])


@dataclass(frozen=True)
class Tile:
    """A state, the units that are `marked` in it, and a bold name with more lines under it."""

    state: str
    words: Sequence[str]
    marked: frozenset[int] = frozenset()

    @property
    def text(self) -> tuple[Line, ...]:
        name, *rest = self.words
        return Line(name, 11.5, bold=True), *(Line(line, 11) for line in rest if line)


@dataclass(frozen=True)
class Grid:
    """How states are cut into rows. Each of the `layers` is its units and its columns."""

    layers: Sequence[tuple[range, int]]

    @property
    def rows(self) -> list[tuple[int, range]]:
        """Each row's layer and units."""
        return [
            (layer, units[start : start + columns])
            for layer, (units, columns) in enumerate(self.layers)
            for start in range(0, len(units), columns)
        ]

    @property
    def columns(self) -> int:
        return max(columns for _, columns in self.layers)

    @property
    def pixel(self) -> int:
        longest = max(self.columns, len(self.rows))
        side = _SIDE if len(self.rows) > len(self.layers) else 2 * _SIDE
        return min(_LARGEST_PIXEL, max(-(-side // longest), 2))

    @property
    def size(self) -> complex:
        gaps = _LAYER_GAP * (len(self.layers) - 1)
        return complex(self.columns * self.pixel, len(self.rows) * self.pixel + gaps)

    def cells(self, tile: Tile, key: str) -> Iterator[Shape]:
        pixel, left = self.pixel, -self.size.real / 2
        for row, (layer, units) in enumerate(self.rows):
            y = (row + 0.5) * pixel + layer * _LAYER_GAP
            for first, count, look in self._stretches(tile.state, units):
                centre = complex(left + (first - units[0] + count / 2) * pixel, y)
                text = (Line("?", 0.7 * pixel),) if look is MISSING else ()
                yield Shape(f"{key}u{first + 1}", Box(centre, pixel * (count + 1j)), look, text)
            for unit in sorted(tile.marked.intersection(units)):
                centre = complex(left + (unit - units[0] + 0.5) * pixel, y)
                size = max(0.45 * pixel, min(pixel, 3)) * (1 + 1j)
                yield Shape(f"{key}m{unit + 1}", Box(centre, size), MARK)

    def _stretches(self, state: str, units: range) -> Iterator[tuple[int, int, Look]]:
        """Yield each pixel or, where outlines would drown them, each run of equal ones."""
        if self.pixel >= _SMALLEST_OUTLINED:
            yield from ((unit, 1, _LOOKS[state[unit]]) for unit in units)
            return
        for look, run in groupby(units, lambda unit: _LOOKS[state[unit]]):
            first, *rest = run
            fill = MIST if look is OFF else GREY if look is MISSING else look.fill
            yield first, 1 + len(rest), Look(f"{look.name}plain", "box", fill, Pen(fill, 0.3))


def shelves(grid: Grid, sections: Sequence[tuple[str, Sequence[Tile], bool]]) -> Drawing:
    """Set each section's tiles under its heading. If its flag is set, arrows join them."""
    nodes: list[Shape] = []
    labels, top = [], 0.0
    for number, (heading, tiles, is_run) in enumerate(sections, 1):
        labels.append(Label(complex(0, top + 8), (Line(heading, 13.5, bold=True),), "start"))
        top += 26
        width = max([grid.size.real, *(text_size(tile.text).real for tile in tiles)])
        pitch = width + (_ARROW_GAP if is_run else _GAP)
        across = max(int((_WIDTH + _GAP) // pitch), 1)
        for first in range(0, len(tiles), across):
            row = tiles[first : first + across]
            for column, tile in enumerate(row):
                at = complex(column * pitch + width / 2, top)
                cells = grid.cells(tile, f"g{number}t{first + column + 1}")
                nodes += [cell.at(cell.box.centre + at) for cell in cells]
                below = grid.size.imag + 6 + text_size(tile.text).imag / 2
                labels.append(Label(at + below * 1j, tile.text))
                if is_run and first + column + 1 < len(tiles):
                    middle = at + complex(pitch / 2, grid.size.imag / 2)
                    labels.append(Label(middle, (Line("→", 24),)))
            top += grid.size.imag + max(text_size(tile.text).imag for tile in row) + 22
    return Drawing(tuple(nodes), (), tuple(labels))


_MOST_PATTERNS, _MOST_SPURIOUS, _MOST_SNAPSHOTS = 36, 12, 6
_MOST_UNITS_SEARCHED = 64
_MOST_PATTERNS_MIXED = 8


@dataclass
class _Album:
    """The sections of the figure, and the notes that they need, as they are gathered."""

    words: Words
    sections: list[tuple[str, Sequence[Tile], bool]] = field(default_factory=list)
    notes: list[Text | None] = field(default_factory=list)

    def tile(self, state: State, *lines: object, marked: frozenset[int] = frozenset()) -> Tile:
        return Tile(state, list(map(self.words, lines)), marked)

    def add(self, heading: Text, tiles: Sequence[Tile], count: int, is_run: bool = False) -> None:
        if len(tiles) < count:
            heading = say("{heading}: {some} of {all}", heading=heading, some=len(tiles), all=count)
        elif not tiles:
            heading = say("{heading}: none", heading=heading)
        self.sections.append((self.words(heading), tiles, is_run))

    def summary(self) -> Iterator[Text]:
        yield say("States as grids of pixels.")
        for heading, tiles, _ in self.sections:
            names = joined(dict.fromkeys(tile.words[0] for tile in tiles))
            yield say("{heading}: {items}.", heading=heading, items=names)


def draw(network: Hopfield | Bam | Hamming, options: Options) -> Cells:
    ask = None if isinstance(network, Hamming) else "recall"
    network, options = borrowing(network, options, "state", ask=ask)
    if options.recall_only and (options.state is None or isinstance(network, Hamming)):
        raise InputError("recall_only: give the 'state' that a Hopfield net or a BAM starts from.")
    if options.sampling and (options.state is None or isinstance(network, Hamming)):
        raise InputError(
            f"{options.sampling[0]}: it is for a recall, and this figure has none. "
            "Leave it out, or give the 'state' that a Hopfield net or a BAM starts from."
        )
    words = Words.of(network, options)
    album = _Album(words, notes=[say("Units run row by row from the top left.")])
    if isinstance(network, Hamming):
        keys = ["score"]
        _add_scores(album, network, options)
    else:
        turns, keys = Turns.of(network), ["tie", "energy_form"]
        if turns.layers:
            album.notes.append(briefly(say("A state has $x$ above $y$.")))
        if not options.recall_only:
            _add_patterns(album, turns)
        if options.state is not None:
            keys.insert(0, "update")
            with located("state"):
                start = turns.read_start(options.state)
            _add_recall(album, turns, start, options)
        if not options.recall_only and not (options.slide and options.state is not None):
            _add_spurious(album, turns)
    tiles = [tile for _, section, _ in album.sections for tile in section]
    off = say("off (${value}$)", value=network.units.low)
    legend: dict[Text, Look | Pen] = {say("on (${value}$)", value=1): ON, off: OFF}
    if any("?" in tile.state for tile in tiles):
        legend[say_as("a unit", "missing")] = MISSING
    if any(tile.marked for tile in tiles):
        legend[say("marked unit")] = MARK
    notes = [*album.notes, words.conventions(network, *keys)]
    drawing = shelves(_grid(network), album.sections)
    return Cells(*Captioned(words, drawing, legend, notes, [*album.summary()]).finished(options))


def _grid(network: Hopfield | Bam | Hamming) -> Grid:
    if isinstance(network, Bam):
        layers = network.layer("x"), network.layer("y")
        return Grid([(units, columns_for(len(units))) for units in layers])
    columns = network.shape[1] if network.shape else columns_for(network.size)
    return Grid([(range(network.size), columns)])


def _energy(album: _Album, turns: Turns, state: State) -> Text | None:
    if not state.is_complete:
        return None
    return album.words.equation(turns.net.energy_symbol, turns.energy(state))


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


def _unstable(net: Hopfield, state: State) -> frozenset[int]:
    return frozenset(np.flatnonzero(net.integers.unstable(state.values)).tolist())


def _differing(state: str, other: str) -> frozenset[int]:
    return frozenset(unit for unit, (a, b) in enumerate(zip(state, other, strict=True)) if a != b)


def _add_patterns(album: _Album, turns: Turns) -> None:
    net, tiles = turns.net, []
    for number, state in enumerate(net.patterns[:_MOST_PATTERNS], 1):
        moving = _unstable(net, state)
        hold = say("not stable") if moving else _hold(classify(net, [state])[0]) or say("stable")
        lines = _pattern(turns, number), _energy(album, turns, state), hold
        tiles.append(album.tile(state, *lines, marked=moving))
    if tiles:
        heading = say("Stored pairs") if turns.layers else say("Stored patterns")
        album.add(heading, tiles, len(net.patterns))
    if any(tile.marked for tile in tiles):
        album.notes.append(say("In what is stored, an update can change a marked unit."))


def _hold(minimum: Minimum) -> Text | None:
    return None if minimum.is_strict else say("held by a tie")


def _add_spurious(album: _Album, turns: Turns) -> None:
    net = turns.net
    found, is_complete = _stable_states(net)
    found = sorted((m for m in found if m.kind != "stored"), key=lambda m: (m.energy, m.code))
    tiles = [
        album.tile(m, *_name(turns, m), _energy(album, turns, m), _hold(m))
        for m in found[:_MOST_SPURIOUS]
    ]
    heading = say("Spurious states") if net.patterns else say("Stable states")
    album.add(heading if is_complete else say("Spurious states found"), tiles, len(found))
    if len(tiles) < len(found):
        album.notes.append(say("Shown are the states of least energy."))
    if not is_complete and 3 <= len(net.patterns) <= _MOST_PATTERNS_MIXED:
        album.notes.append(
            say("Only negatives and mixtures of three were tried, so there may be more.")
        )
    elif not is_complete:
        album.notes.append(say("Only negatives were tried, so there may be more."))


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
    return classify(net, [state for state in states if not _unstable(net, state)]), False


def _add_recall(album: _Album, turns: Turns, start: State, options: Options) -> None:
    run = sampled_run(turns, start, ZERO, options)
    count = min(len(run), _MOST_SNAPSHOTS)
    places = [round(Fraction(k * (len(run) - 1), max(count - 1, 1))) for k in range(count)]
    tiles = []
    for before, place in zip([0, *places], places, strict=False):
        state, moves = run[place], say_count("after {n} move", "after {n} moves", place)
        if turns.layers and place and place == before + 1:
            moves = _pass_name(turns, run[before], state)
        lines = [moves if place else say_as("of a run", "start"), _energy(album, turns, state)]
        if place == len(run) - 1:
            lines += _ending(turns, run)
        tiles.append(album.tile(state, *lines, marked=_differing(state, run[before])))
    album.add(say("Recall at $T = 0$"), tiles, len(tiles), is_run=True)
    if len(run) > 1:
        album.notes += [
            say("A move is an update that changes the state."),
            briefly(say("In the recall, a marked unit differs from the picture before.")),
        ]
    album.notes.append(seed_note(turns, ZERO, options))


def _pass_name(turns: Turns, before: State, after: State) -> Message:
    """Return which way a pass of a BAM went."""
    size = turns.layers[0]
    source, target = "xy" if before[:size] == after[:size] else "yx"
    return say("{source} → {target}", source=source, target=target)


def _ending(turns: Turns, run: Sequence[State]) -> tuple[Text, ...]:
    if run[-1].is_complete and not _unstable(turns.net, run[-1]):
        return _name(turns, classify(turns.net, run[-1:])[0])
    return (say("seen before") if run[-1] in run[:-1] else say("not stable"),)


def _add_scores(album: _Album, network: Hamming, options: Options) -> None:
    probe = state_of(options, network, "?")
    scores = network.scores(probe) if probe else ()
    tiles = []
    for unit, pattern in enumerate(network.patterns[:_MOST_PATTERNS]):
        name = network.names[unit] if network.names else say("pattern {number}", number=unit + 1)
        lines: list[object] = [name]
        if probe:
            lines.append(say("score ${score}$", score=album.words.value(scores[unit])))
            if scores[unit] == max(scores):
                lines.append(
                    say("winner") if scores.count(max(scores)) == 1 else say("tied winner")
                )
        tiles.append(album.tile(pattern, *lines, marked=_differing(pattern, probe or pattern)))
    album.add(say("Stored patterns"), tiles, len(network.patterns))
    if probe:
        album.add(say("Input"), [album.tile(probe, math("x"))], 1)
        album.notes.append(briefly(say("A marked unit differs from the input.")))
