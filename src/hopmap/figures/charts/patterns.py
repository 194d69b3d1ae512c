"""The view `patterns`: stored patterns, spurious states and a recall, as pixel grids."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations

import numpy as np

from hopmap.competitive.hamming.network import Hamming
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.minima.classification import Minimum, classify, minima
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import ZERO
from hopmap.errors import InputError, LimitError
from hopmap.exact.states import State
from hopmap.figures.charts.given import borrowing, state_of
from hopmap.figures.charts.pixels import MARK, MISSING, OFF, ON, Grid, Tile, columns_for, shelves
from hopmap.figures.figure import Diagram
from hopmap.figures.frame import framed
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.runs import sampled_run, seed_note
from hopmap.figures.options import Options
from hopmap.figures.style import Look, Pen
from hopmap.figures.wording import Numbers, conventions, energy_symbol, sentences, typeset
from hopmap.limits import Limit
from hopmap.text.style import counted

PIXELS = Limit("The view 'patterns'", 4096, "units", "Ask for 'recall' or 'stable' instead.")

_MOST_PATTERNS, _MOST_SPURIOUS, _MOST_SNAPSHOTS = 36, 12, 6
_MOST_UNITS_SEARCHED = 64
_MOST_PATTERNS_MIXED = 8


@dataclass
class _Album:
    """The sections of the figure, and the notes that they need, as they are gathered."""

    numbers: Numbers
    sections: list[tuple[str, Sequence[Tile], bool]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, heading: str, tiles: Sequence[Tile], count: int, is_run: bool = False) -> None:
        some = f": {len(tiles)} of {count:,}" if len(tiles) < count else ": none" * (not tiles)
        self.sections.append((heading + some, tiles, is_run))


def draw(network: Hopfield | Bam | Hamming, options: Options) -> Diagram:
    PIXELS.enforce(network.size)
    ask = None if isinstance(network, Hamming) else "recall"
    network, options = borrowing(network, options, ["state"], ask)
    if options.sampling and (options.state is None or isinstance(network, Hamming)):
        raise InputError(
            f"{options.sampling[0]}: it is for a recall, and this figure has none. "
            "Leave it out, or give the 'state' that a Hopfield net or a BAM starts from."
        )
    album = _Album(Numbers.of(network, options))
    keys: tuple[str, ...] = ("score",)
    if isinstance(network, Hamming):
        _add_scores(album, network, options)
    else:
        dynamics = Dynamics.of(network)
        _add_patterns(album, dynamics)
        if start := state_of(options.state, dynamics.net, "?"):
            _add_recall(album, dynamics, start, options)
        _add_spurious(album, dynamics)
        keys = (*["update"] * bool(start), "tie", "energy_form")
    tiles = [tile for _, section, _ in album.sections for tile in section]
    legend: dict[str, Look | Pen] = {
        "on (+1)" if network.units.low else "on (1)": ON,
        typeset(f"off ({network.units.low})"): OFF,
    }
    legend |= {"missing": MISSING} if any("?" in tile.state for tile in tiles) else {}
    legend |= {"marked unit": MARK} if any(tile.marked for tile in tiles) else {}
    order = "x is above y. " * isinstance(network, Bam) + "Units run row by row from the top left."
    notes = [sentences(order, *album.notes), conventions(network, *keys)]
    return Diagram(framed(shelves(_grid(network), album.sections), legend, notes, options))


def _grid(network: Hopfield | Bam | Hamming) -> Grid:
    if isinstance(network, Bam):
        layers = network.layer("x"), network.layer("y")
        return Grid([(units, columns_for(len(units))) for units in layers])
    columns = network.shape[1] if network.shape else columns_for(network.size)
    return Grid([(range(network.size), columns)])


def _noun(dynamics: Dynamics, text: str) -> str:
    return text.replace("pattern", "pair") if dynamics.layers else text


def _energy(album: _Album, dynamics: Dynamics, state: State) -> str:
    if not state.is_complete:
        return ""
    text = album.numbers.value(dynamics.energy(state))
    return f"{energy_symbol(dynamics.network)} = {text}".replace("= ≈", "≈ ")


def _unstable(net: Hopfield, state: State) -> frozenset[int]:
    return frozenset(np.flatnonzero(net.integers.unstable(state.values)).tolist())


def _differing(state: str, other: str) -> frozenset[int]:
    return frozenset(unit for unit, (a, b) in enumerate(zip(state, other, strict=True)) if a != b)


def _add_patterns(album: _Album, dynamics: Dynamics) -> None:
    net, tiles = dynamics.net, []
    for number, state in enumerate(net.patterns[:_MOST_PATTERNS], 1):
        moving = _unstable(net, state)
        hold = "not stable" if moving else _hold(classify(net, [state])[0]) or "stable"
        words = _noun(dynamics, f"pattern {number}"), _energy(album, dynamics, state), hold
        tiles.append(Tile(state, words, moving))
    if tiles:
        album.add(_noun(dynamics, "Stored patterns"), tiles, len(net.patterns))
    if any(tile.marked for tile in tiles):
        album.notes.append(_noun(dynamics, "In a pattern, an update can change a marked unit."))


def _hold(minimum: Minimum) -> str:
    return "held by a tie" * (not minimum.is_strict)


def _add_spurious(album: _Album, dynamics: Dynamics) -> None:
    net = dynamics.net
    found, is_complete = _stable_states(net)
    found = sorted((m for m in found if m.kind != "stored"), key=lambda m: (m.energy, m.code))
    tiles = []
    for minimum in found[:_MOST_SPURIOUS]:
        name, _, rest = _noun(dynamics, typeset(minimum.description)).partition(" ")
        tiles.append(Tile(minimum, (name, rest, _energy(album, dynamics, minimum), _hold(minimum))))
    heading = "Spurious states" if net.patterns else "Stable states"
    album.add(heading + " found" * (not is_complete), tiles, len(found))
    if len(tiles) < len(found):
        album.notes.append(f"The {heading.lower()} shown are those of least energy.")
    if not is_complete:
        tried = " and mixtures of three" * (3 <= len(net.patterns) <= _MOST_PATTERNS_MIXED)
        album.notes.append(f"Only negatives{tried} were tried, so there may be more.")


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


def _add_recall(album: _Album, dynamics: Dynamics, start: State, options: Options) -> None:
    run = sampled_run(dynamics, start, ZERO, options)
    count = min(len(run), _MOST_SNAPSHOTS)
    places = [round(Fraction(k * (len(run) - 1), max(count - 1, 1))) for k in range(count)]
    tiles = []
    for before, place in zip([0, *places], places, strict=False):
        state, name = run[place], f"after {counted(place, 'move')}" if place else "start"
        end = _ending(dynamics, run) if place == len(run) - 1 else ""
        words = name, _energy(album, dynamics, state), end
        tiles.append(Tile(state, words, _differing(state, run[before])))
    album.add("Recall at T = 0", tiles, len(tiles), is_run=True)
    album.notes.append(
        sentences(
            "A move is an update that changes the state. In the recall, a marked unit differs "
            "from the picture before." * (len(run) > 1),
            seed_note(dynamics, ZERO, options),
        )
    )


def _ending(dynamics: Dynamics, run: Sequence[State]) -> str:
    if run[-1].is_complete and not _unstable(dynamics.net, run[-1]):
        minimum = classify(dynamics.net, run[-1:])[0]
        return _noun(dynamics, typeset(minimum.description)).replace("other", "spurious")
    return "seen before" if run[-1] in run[:-1] else "not stable"


def _add_scores(album: _Album, network: Hamming, options: Options) -> None:
    probe = state_of(options.state, network, "?")
    scores = network.scores(probe) if probe else ()
    tiles = []
    for unit, pattern in enumerate(network.patterns[:_MOST_PATTERNS]):
        words = [network.names[unit] if network.names else f"pattern {unit + 1}"]
        if probe:
            best = ("winner" if scores.count(max(scores)) == 1 else "tied winner",)
            words += [f"score {album.numbers.value(scores[unit])}"]
            words += best * (scores[unit] == max(scores))
        tiles.append(Tile(pattern, words, _differing(pattern, probe or pattern)))
    album.add("Stored patterns", tiles, len(network.patterns))
    if probe:
        album.add("Input", [Tile(probe, ["x"])], 1)
        album.notes.append("A marked unit differs from the input.")
