"""Each kind of network as units in layers and the wires between them."""

from cmath import rect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, permutations
from math import pi, sin
from textwrap import wrap
from typing import Any, Literal

from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import Maxnet
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.discrete.rbm.network import LETTERS, Rbm
from hopmap.errors import LimitError
from hopmap.exact.matrix import Matrix, Row
from hopmap.figures.drawing import Box, Drawing, Label, Line, Shape, Stack, largest, text_size
from hopmap.figures.figure import Captioned, Graph
from hopmap.figures.layout import room_for, routed
from hopmap.figures.options import Options
from hopmap.figures.style import BLUE, GREY, HIDDEN, INK, ORANGE, PALE_GREY, UNIT, Look, Pen
from hopmap.figures.wording import Words, briefly, indexed, unit_names, with_value
from hopmap.limits import DRAWN
from hopmap.networks.network import Network
from hopmap.text.formula import between, math
from hopmap.text.message import listed, say, say_as, say_count
from hopmap.text.values import Text

MINUS_EPSILON = math("-ε")
_SAMPLE_COMPETITORS = 3
_MOST_TRACED, _MOST_INPUTS, _LONGEST_PATTERN = 8, 7, 12
_AND_SO_ON = math("…")
_FEEDS_ITSELF = say("Each MAXNET unit also feeds itself, with weight 1.")


@dataclass(frozen=True)
class Unit:
    """`facts` stand beside it: its threshold, its bias, its weight from itself."""

    key: str
    name: object
    facts: Sequence[Text] = ()
    hidden: bool = False


@dataclass(frozen=True)
class Wire:
    """The `weight` is None where it stands beside the target."""

    source: Unit
    target: Unit
    weight: Any
    symbol: Text | None = None
    directed: bool = False


@dataclass(frozen=True)
class Wiring:
    """One layer is drawn as a ring. Several are named rows, the first at the bottom."""

    layers: dict[Text | None, list[Unit]]
    wires: list[Wire]
    notes: Sequence[Text] = ()


def wiring_of(network: Network, words: Words) -> Wiring:
    if isinstance(network, Hamming):
        return _hamming(network, words)
    if isinstance(network, Maxnet):
        return _maxnet(network)
    if isinstance(network, Bam):
        return _bam(network)
    if isinstance(network, Rbm):
        return _rbm(network, words)
    if isinstance(network, Continuous):
        return _hopfield(network.hopfield, network, "a", words)
    assert isinstance(network, Hopfield)
    return _hopfield(network, network, "s", words)


def _units(letter: str, count: int, named: Network | None = None) -> list[Unit]:
    DRAWN.enforce(count)
    names = unit_names(named or Network(), math(letter), count)
    return [Unit(f"{letter}{number}", name) for number, name in enumerate(names, 1)]


def _hopfield(net: Hopfield, named: Network, letter: str, words: Words) -> Wiring:
    def facts(i: int) -> Iterator[Text]:
        for term in net.terms:
            yield words.equation(indexed(term.letter, i), term.values[i])
        if own := net.weights[i][i]:
            yield words.equation(indexed(math("w"), i, i), own)

    units = [
        replace(unit, facts=[*facts(i)], hidden=i in net.hidden)
        for i, unit in enumerate(_units(letter, net.size, named))
    ]
    wires = [
        Wire(units[j], units[i], weight, indexed(math("w"), i, j), not mutual)
        for i, j in permutations(range(net.size), 2)
        if (weight := net.weights[i][j])
        for mutual in [weight == net.weights[j][i]]
        if i < j or not mutual
    ]
    has_both_kinds = len({wire.directed for wire in wires}) > 1
    notes = [say("A line with no head acts both ways.")] if has_both_kinds else []
    return Wiring(_layers(units, wires), wires, notes)


def _layers(units: list[Unit], wires: Sequence[Wire]) -> dict[Text | None, list[Unit]]:
    """Put hidden units in a row above the visible ones, unless wires would jump along a row."""
    rows = [[unit for unit in units if unit.hidden == hidden] for hidden in (False, True)]
    places = {unit.key: place for row in rows for place, unit in enumerate(row)}
    jumps = any(
        wire.source.hidden == wire.target.hidden
        and abs(places[wire.source.key] - places[wire.target.key]) > 1
        for wire in wires
    )
    if jumps or not all(rows):
        return {None: units}
    return {say_as("units", "visible"): rows[0], say_as("units", "hidden"): rows[1]}


def _bam(bam: Bam) -> Wiring:
    layers: dict[Text | None, list[Unit]] = {
        say("layer {layer}", layer=x): _units(x, len(bam.layer(x))) for x in ("x", "y")
    }
    return _two_layers(layers, bam.weights)


def _rbm(rbm: Rbm, words: Words) -> Wiring:
    DRAWN.enforce(rbm.size)

    def row(side: Literal["v", "h"], letter: Text, biases: Row) -> list[Unit]:
        return [
            Unit(f"{side}{i + 1}", indexed(LETTERS[side], i), facts, hidden=side == "h")
            for i, bias in enumerate(biases)
            for facts in [[words.equation(indexed(letter, i), bias)] if any(biases) else []]
        ]

    layers: dict[Text | None, list[Unit]] = {
        say_as("units", "visible"): row("v", math("a"), rbm.visible_biases),
        say_as("units", "hidden"): row("h", math("b"), rbm.hidden_biases),
    }
    return _two_layers(layers, rbm.links)


def _two_layers(layers: dict[Text | None, list[Unit]], weights: Matrix) -> Wiring:
    below, above = layers.values()
    wires = [
        Wire(x, y, weight)
        for x, row in zip(below, weights, strict=True)
        for y, weight in zip(above, row, strict=True)
        if weight
    ]
    return Wiring(layers, wires, [briefly(say("Each weight acts both ways."))])


def _rivals(net: Maxnet, count: int) -> tuple[list[Unit], list[Wire]]:
    units = _units("a", count, net)
    weight = -net.epsilon if net.epsilon else MINUS_EPSILON
    return units, [Wire(a, b, weight) for a, b in combinations(units, 2)]


def _maxnet(net: Maxnet) -> Wiring:
    count = net.competitors or len(net.names)
    units, wires = _rivals(net, count or _SAMPLE_COMPETITORS)
    notes = [_FEEDS_ITSELF]
    if not count:
        notes.append(say("The network takes any number of units."))
    return Wiring({None: units}, wires, notes)


def _hamming(net: Hamming, words: Words) -> Wiring:
    """Past a few wires, no weight could be traced along its own, so each score lists them."""
    is_listed = net.size * net.competitors > _MOST_TRACED
    names = [indexed(math("x"), unit) for unit in range(net.size)]
    if net.size > _MOST_INPUTS:
        names[_MOST_INPUTS - 2 : -1] = [_AND_SO_ON]
    inputs = [Unit(f"x{number}", name) for number, name in enumerate(names, 1)]
    scores = []
    for k, (unit, bias) in enumerate(zip(_units("y", net.competitors), net.biases, strict=True)):
        facts = [words.equation(math("b"), bias)]
        if is_listed:
            size, pattern = words.value(abs(net.weights[k][0])), indexed(math("p"), k)
            facts.insert(0, math("w = {size}·{pattern}", size=size, pattern=pattern))
            if net.size <= _LONGEST_PATTERN:
                facts.insert(0, math("{name} = {state}", name=pattern, state=net.patterns[k]))
        scores.append(replace(unit, facts=facts))
    rivals, wires = _rivals(net, net.competitors)
    wires += [Wire(y, a, Fraction(1), directed=True) for y, a in zip(scores, rivals, strict=True)]
    wires += [
        Wire(x, y, None if is_listed else row[place], directed=not is_listed)
        for y, row in zip(scores, net.weights, strict=True)
        for place, x in enumerate(inputs)
    ]
    notes = [briefly(say("Each score $y = W·x + b$ starts its MAXNET unit.")), _FEEDS_ITSELF]
    if is_listed:
        notes.insert(
            0, briefly(say("In the weights, a pattern $p$ has $+1$ for on and $-1$ for off."))
        )
    return Wiring(
        {say("input"): inputs, say("scores"): scores, say("MAXNET"): rivals}, wires, notes
    )


_SIGNS = {say("excitatory"): Pen(BLUE, 2), say("inhibitory"): Pen(ORANGE, 2, "dashed")}
_MOST_LABELS = 48
_MOST_NAMED = 6
_MOST_ALIKE = 15
_LONGEST_ROW = 16
_BESIDE = 1 - 0.1j
"""To the right of a unit, and above the wires that reach it from below."""


def draw(network: Network, options: Options) -> Graph:
    words = Words.of(network, options)
    wiring = wiring_of(network, words)
    DRAWN.enforce(len(wiring.wires))
    usual = _usual_size(wiring.wires)
    texts = {
        (wire.source.key, wire.target.key): _label(wire, usual, len(wiring.wires), words)
        for wire in wiring.wires
    }
    if sum(map(bool, texts.values())) > _MOST_LABELS:
        raise LimitError(
            f"The view 'network' has room for {_MOST_LABELS} weights. Use the view 'matrix'."
        )
    links = {pair: room_for(text) for pair, text in texts.items()}
    nodes, outward = _placed(wiring, largest(links.values()), words)
    units = [unit for layer in wiring.layers.values() for unit in layer]
    facts = {u.key: _beside(u, nodes[u.key], outward[u.key], words) for u in units if u.facts}
    plan = routed(list(nodes.values()), links, {key: label.box for key, label in facts.items()})

    heaviest = max(
        (abs(w.weight) for w in wiring.wires if isinstance(w.weight, Fraction)), default=Fraction(1)
    )
    boldest = 3 if len(wiring.wires) <= _MOST_ALIKE else 1.6
    edges = [
        plan.edge(
            pair,
            _pen(wire, heaviest, boldest),
            ("none", "filled" if wire.directed else "none"),
            text,
        )
        for wire, (pair, text) in zip(wiring.wires, texts.items(), strict=True)
    ]
    labels = [label.moved(plan.nodes[key].box.centre) for key, label in facts.items()]
    drawing = Drawing(tuple(plan.nodes.values()), tuple(edges), tuple(labels))
    drawing += _layer_names(wiring, plan.nodes, drawing.bounds, words)

    colours = {edge.pen.colour for edge in edges}
    legend: dict[Text, Look | Pen] = {k: pen for k, pen in _SIGNS.items() if pen.colour in colours}
    if any(unit.hidden for unit in wiring.layers.get(None, ())):
        legend[say("hidden unit")] = HIDDEN
    notes = [*wiring.notes, words.conventions(network, "score", "clip")]
    if usual:
        notes.insert(
            0, briefly(say("A line with no number has weight $±{size}$.", size=words.value(usual)))
        )
    captioned = Captioned(words, drawing, legend, notes, _described(units, wiring.wires, words))
    rows = [
        (words(name), [unit.key for unit in layer]) for name, layer in wiring.layers.items() if name
    ]
    return Graph(*captioned.finished(options), rows[::-1])


def _described(units: Sequence[Unit], wires: Sequence[Wire], words: Words) -> list[Text]:
    sentences: list[Text] = [
        say_count("A network of {n} unit.", "A network of {n} units.", len(units))
    ]
    weights = [
        with_value(ends, words.value(wire.weight))
        for wire in wires
        if wire.weight is not None
        for ends in [between("→" if wire.directed else "↔", (wire.source.name, wire.target.name))]
    ]
    if weights:
        sentences.append(say("Weights: {weights}.", weights=listed(weights, _MOST_ALIKE)))
    if facts := [fact for unit in units for fact in unit.facts]:
        sentences.append(say("Beside the units: {values}.", values=listed(facts, _MOST_ALIKE)))
    return sentences


def _usual_size(wires: Sequence[Wire]) -> Fraction | None:
    """Return the size that many weights share, so that the caption can give it once."""
    sizes = [abs(wire.weight) for wire in wires if isinstance(wire.weight, Fraction)]
    commonest = max(sizes, key=sizes.count, default=None)
    return commonest if commonest and sizes.count(commonest) > _MOST_ALIKE else None


def _sign(wire: Wire) -> int:
    """Return the sign of a weight, or 0 if it is a formula."""
    if isinstance(wire.weight, Fraction):
        return 1 if wire.weight > 0 else -1
    return -1 if wire.weight is MINUS_EPSILON else 0


def _label(wire: Wire, usual: Fraction | None, count: int, words: Words) -> Stack:
    if wire.weight is None or (usual and wire.weight in (usual, -usual)):
        return ()
    label = words.signed(wire.weight)
    # An unknown weight is its own name.
    if wire.symbol and count <= _MOST_NAMED and words(wire.symbol) != words(label):
        label = words.equation(wire.symbol, wire.weight)
    size = 13 if count <= _MOST_ALIKE else 11.5
    return (Line(words(label), size, (INK, BLUE, ORANGE)[_sign(wire)]),)


def _pen(wire: Wire, heaviest: Fraction, boldest: float) -> Pen:
    if wire.weight is None:
        return Pen(PALE_GREY, 1)
    share = abs(wire.weight) / heaviest if isinstance(wire.weight, Fraction) else 0.3
    width, sign = round(0.9 + (boldest - 0.9) * float(share), 1), _sign(wire)
    return Pen((INK, BLUE, ORANGE)[sign], width, "dashed" if sign < 0 else "solid")


def _placed(
    wiring: Wiring, label: complex, words: Words
) -> tuple[dict[str, Shape], dict[str, complex]]:
    """Return the nodes in a ring or in rows, and the direction in which each has free room."""
    nodes, outward = {}, {}
    between = (unit for layer in [*wiring.layers.values()][1:-1] for unit in layer)
    beside = max((Line(words(x), 13).width for unit in between for x in unit.facts), default=0)
    for level, layer in enumerate(wiring.layers.values()):
        names = [_name(words(unit.name)) for unit in layer]
        size = largest([44 + 44j, *(text_size(x) + 10 + len(x) * (10 + 6j) for x in names)])
        is_ring = len(wiring.layers) == 1
        pitch = size.real + label.real + 54
        pitch += beside if level else 0
        centres = _ring(len(layer), pitch) if is_ring else _row(wiring, level, size.real, pitch)
        for unit, name, centre in zip(layer, names, centres, strict=True):
            box = Box(complex(round(centre.real), round(centre.imag)), size)
            nodes[unit.key] = Shape(unit.key, box, HIDDEN if unit.hidden else UNIT, name)
            outward[unit.key] = centre / abs(centre) if is_ring else _free_side(wiring, level)
    return nodes, outward


def _free_side(wiring: Wiring, level: int) -> complex:
    """Below the first row, above the last, and to the right in one between."""
    return 1j if level == 0 else -1j if level == len(wiring.layers) - 1 else _BESIDE


def _name(name: str) -> Stack:
    """One long name would widen every node, so it is broken at its spaces."""
    rows = wrap(name, _LONGEST_ROW, break_long_words=False, break_on_hyphens=False)
    return tuple(Line(row, 14) for row in rows)


def _ring(count: int, pitch: float) -> list[complex]:
    """Unit 1 is at the top, or top left; the others follow counterclockwise."""
    corners = max(count, 2)
    radius = max(pitch, 280 - 22 * corners) / (2 * sin(pi / corners))
    first = pi / 2 if corners % 2 else pi / 2 + pi / corners
    return [rect(radius, -first - 2 * pi * place / corners) for place in range(count)]


def _row(wiring: Wiring, level: int, width: float, pitch: float) -> list[complex]:
    """A long row stands shoulder to shoulder; the first gap grows with the wires across it."""
    counts = [len(layer) for layer in wiring.layers.values()]
    count = counts[level]
    span = max(
        58 * max(counts),
        count * (pitch if count < 8 or (level and len(counts) > 2) else width + 14),
    )
    rise = min(420, 80 + 16 * max(counts) + 3 * len(wiring.wires))
    y = -rise - 110 * (level - 1) if level else 0
    return [complex(span * ((place + 0.5) / count - 0.5), y) for place in range(count)]


def _beside(unit: Unit, node: Shape, way: complex, words: Words) -> Label:
    """Return a unit's facts, placed from its centre: above or below it, or else to one side."""
    text = tuple(Line(words(fact), 13) for fact in unit.facts)
    reach = (node.box.size + text_size(text)) / 2 + 7 + 7j
    if way == _BESIDE:
        return Label(complex(reach.real, 4 - text_size(text).imag / 2), text)
    if abs(way.imag) > 0.45:
        return Label(reach.imag * (1j if way.imag > 0 else -1j), text)
    return Label(reach.real * (1 if way.real > 0 else -1), text)


def _layer_names(wiring: Wiring, nodes: Mapping[str, Shape], beside: Box, words: Words) -> Drawing:
    x = beside.top_left.real - 16
    labels = [
        Label(
            complex(x, nodes[layer[0].key].box.centre.imag), (Line(words(name), 12, GREY),), "end"
        )
        for name, layer in wiring.layers.items()
        if name
    ]
    return Drawing(labels=tuple(labels))
