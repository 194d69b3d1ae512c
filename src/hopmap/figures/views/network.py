"""The view `network`: units in a ring or in layers, with weights on the wires between them."""

from cmath import rect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, permutations, product
from math import copysign, pi, sin
from textwrap import wrap

from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import Maxnet
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.discrete.rbm.network import Rbm
from hopmap.errors import LimitError
from hopmap.exact.polynomial import Parameter
from hopmap.figures.figure import Graph
from hopmap.figures.frame import Frame
from hopmap.figures.options import Options
from hopmap.figures.render.drawing import (
    Drawing,
    Ends,
    Head,
    Label,
    NodeShape,
    Rectangle,
    Stack,
    TextLine,
    largest,
    text_size,
)
from hopmap.figures.render.layout import room_for, routed
from hopmap.figures.render.style import BLUE, GREY, INK, MIST, ORANGE, PALE_GREY, WHITE, Look, Pen
from hopmap.figures.wording import FigureWords, briefly, indexed, two_layers, unit_names, with_value
from hopmap.limits import DRAWN
from hopmap.networks.network import Network
from hopmap.text.formula import between, math
from hopmap.text.message import listed, say, say_as, say_count
from hopmap.text.values import Text

_UNIT = Look("unit", "circle", MIST, Pen(INK, 1.4))
_HIDDEN = Look("hidden", "circle", WHITE, Pen(INK, 1.4, "dashed"))
_MINUS_EPSILON = math("-ε")
_FEEDS_ITSELF = say("Each MAXNET unit also feeds itself, with weight 1.")
_SIGNS = {say("excitatory"): Pen(BLUE, 2), say("inhibitory"): Pen(ORANGE, 2, "dashed")}
_SAMPLE_COMPETITORS = 3
_MOST_TRACED, _MOST_INPUTS, _LONGEST_PATTERN = 8, 7, 12
"""Of a Hamming net: the wires with a weight on each, the inputs drawn, a pattern written out."""
_MOST_LABELS, _MOST_NAMED, _MOST_ALIKE = 48, 6, 15
"""Of wires: with a weight, with its symbol too, and with one weight that each repeats."""
_LONGEST_ROW = 16


@dataclass(frozen=True)
class _Unit:
    """`facts` stand beside it: its threshold, its bias, its weight from itself."""

    key: str
    name: object
    facts: Sequence[Text] = ()
    hidden: bool = False


@dataclass(frozen=True)
class _Wire:
    """The `weight` is None where it stands beside the target."""

    source: _Unit
    target: _Unit
    weight: Parameter | Text | None
    symbol: Text | None = None
    directed: bool = False

    @property
    def ends(self) -> Ends:
        return self.source.key, self.target.key

    @property
    def colour(self) -> str:
        if isinstance(self.weight, Fraction):
            return BLUE if self.weight > 0 else ORANGE
        return ORANGE if self.weight is _MINUS_EPSILON else INK


@dataclass(frozen=True)
class _Wiring:
    """One layer is drawn as a ring. Several are named rows, the first at the bottom."""

    layers: dict[Text | None, list[_Unit]]
    wires: list[_Wire]
    notes: Sequence[Text] = ()


def draw(network: Hopfield | Bam | Rbm | Maxnet | Continuous, options: Options) -> Graph:
    words = FigureWords.of(network, options)
    wiring = _wiring(network, words)
    wires, units = wiring.wires, [unit for layer in wiring.layers.values() for unit in layer]
    DRAWN.enforce(len(wires))
    # A size that many weights share is given once, in the caption.
    sizes = Counter(abs(wire.weight) for wire in wires if isinstance(wire.weight, Fraction))
    usual = next((size for size, count in sizes.most_common(1) if count > _MOST_ALIKE), None)
    texts = {wire.ends: _label(wire, usual, len(wires), words) for wire in wires}
    if sum(map(bool, texts.values())) > _MOST_LABELS:
        raise LimitError(
            f"The view 'network' has room for {_MOST_LABELS} weights. Use the view 'matrix'."
        )
    links = {ends: room_for(text) for ends, text in texts.items()}
    nodes, facts = _placed(wiring, largest(links.values()), words)
    plan = routed(nodes, links, {key: label.box for key, label in facts.items()})

    edges, heaviest = [], max(sizes, default=Fraction(1))
    for wire in wires:
        pen = _pen(wire, heaviest, 3 if len(wires) <= _MOST_ALIKE else 1.6)
        head: Head = "filled" if wire.directed else "none"
        edges.append(plan.edge(wire.ends, pen, ("none", head), texts[wire.ends]))
    labels = [label.moved(plan.nodes[key].box.centre) for key, label in facts.items()]
    drawing = Drawing(tuple(plan.nodes.values()), tuple(edges), tuple(labels))
    rows = [(words(name), [x.key for x in layer]) for name, layer in wiring.layers.items() if name]
    left = drawing.bounds.top_left.real - 16
    for name, keys in rows:
        at = complex(left, plan.nodes[keys[0]].box.centre.imag)
        drawing += Drawing(labels=(TextLine(name, 12, GREY).at(at, "end"),))

    colours = {edge.pen.colour for edge in edges}
    legend: dict[Text, Look | Pen] = {k: pen for k, pen in _SIGNS.items() if pen.colour in colours}
    if any(unit.hidden for unit in wiring.layers.get(None, ())):
        legend[say("hidden unit")] = _HIDDEN
    notes = [*wiring.notes, words.conventions(network, "score", "clip")]
    if usual:
        unnumbered = say("A line with no number has weight $±{size}$.", size=words.value(usual))
        notes.insert(0, briefly(unnumbered))
    summary = list(_described(units, wires, words))
    return Graph(drawing, Frame(words, options, notes, summary, legend), rows[::-1])


def _wiring(network: Hopfield | Bam | Rbm | Maxnet | Continuous, words: FigureWords) -> _Wiring:
    match network:
        case Hamming():
            return _hamming(network, words)
        case Maxnet():
            return _maxnet(network)
        case Bam() | Rbm():
            return _bipartite(network, words)
        case Continuous():
            return _hopfield(network.hopfield, _units("a", network.size, network), words)
    return _hopfield(network, _units("s", network.size, network), words)


def _units(letter: str, count: int, named: Network) -> list[_Unit]:
    DRAWN.enforce(count)
    names = unit_names(named, math(letter), count)
    return [_Unit(f"{letter}{number}", name) for number, name in enumerate(names, 1)]


def _hopfield(net: Hopfield, units: list[_Unit], words: FigureWords) -> _Wiring:
    for i, unit in enumerate(units):
        facts = [words.equation(indexed(term.letter, i), term.values[i]) for term in net.terms]
        if own := net.weights[i][i]:
            facts.append(words.equation(indexed(math("w"), i, i), own))
        units[i] = replace(unit, facts=facts, hidden=i in net.hidden)
    wires = []
    for i, j in permutations(range(net.size), 2):
        weight = net.weights[i][j]
        is_one_way = weight != net.weights[j][i]
        if weight and (i < j or is_one_way):
            wires.append(_Wire(units[j], units[i], weight, indexed(math("w"), i, j), is_one_way))
    has_both_kinds = len({wire.directed for wire in wires}) > 1
    notes = [say("A line with no head acts both ways.")] if has_both_kinds else []
    return _Wiring(_layers(units, wires), wires, notes)


def _layers(units: list[_Unit], wires: Sequence[_Wire]) -> dict[Text | None, list[_Unit]]:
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


def _bipartite(net: Bam | Rbm, words: FigureWords) -> _Wiring:
    layers: dict[Text | None, list[_Unit]] = {}
    for letter, (title, names) in zip(net.letters, two_layers(net).items(), strict=True):
        DRAWN.enforce(len(names))
        layers[title] = [
            _Unit(f"{letter}{i + 1}", name, hidden=letter == "h") for i, name in enumerate(names)
        ]
    if isinstance(net, Rbm):
        vectors = {"a": net.visible_biases, "b": net.hidden_biases}
        for units, (letter, biases) in zip(layers.values(), vectors.items(), strict=True):
            for i, bias in enumerate(biases if any(biases) else ()):
                units[i] = replace(units[i], facts=[words.equation(indexed(math(letter), i), bias)])
    pairs = product(*map(enumerate, layers.values()))
    wires = [_Wire(x, y, net.links[i][j]) for (i, x), (j, y) in pairs if net.links[i][j]]
    return _Wiring(layers, wires, [briefly(say("Each weight acts both ways."))])


def _rivals(net: Maxnet, count: int) -> tuple[list[_Unit], list[_Wire]]:
    units = _units("a", count, net)
    weight = -net.epsilon if net.epsilon else _MINUS_EPSILON
    return units, [_Wire(a, b, weight) for a, b in combinations(units, 2)]


def _maxnet(net: Maxnet) -> _Wiring:
    count = net.competitors or len(net.names)
    units, wires = _rivals(net, count or _SAMPLE_COMPETITORS)
    notes = [_FEEDS_ITSELF]
    if not count:
        notes.append(say("The network takes any number of units."))
    return _Wiring({None: units}, wires, notes)


def _hamming(net: Hamming, words: FigureWords) -> _Wiring:
    """Past a few wires, no weight could be traced along its own, so each score lists them."""
    is_listed = net.size * net.competitors > _MOST_TRACED
    names = [indexed(math("x"), unit) for unit in range(net.size)]
    if net.size > _MOST_INPUTS:
        names[_MOST_INPUTS - 2 : -1] = [math("…")]
    inputs = [_Unit(f"x{number}", name) for number, name in enumerate(names, 1)]
    rivals, wires = _rivals(net, net.competitors)
    scores = []
    for k, bias in enumerate(net.biases):
        facts = [words.equation(math("b"), bias)]
        if is_listed:
            size, pattern = words.value(abs(net.weights[k][0])), indexed(math("p"), k)
            facts.insert(0, math("w = {size}·{pattern}", size=size, pattern=pattern))
            if net.size <= _LONGEST_PATTERN:
                facts.insert(0, math("{name} = {state}", name=pattern, state=net.patterns[k]))
        scores.append(_Unit(f"y{k + 1}", indexed(math("y"), k), facts))
    wires += [_Wire(y, a, Fraction(1), directed=True) for y, a in zip(scores, rivals, strict=True)]
    wires += [
        _Wire(x, y, None if is_listed else row[place], directed=not is_listed)
        for y, row in zip(scores, net.weights, strict=True)
        for place, x in enumerate(inputs)
    ]
    notes = [briefly(say("Each score $y = W·x + b$ starts its MAXNET unit.")), _FEEDS_ITSELF]
    if is_listed:
        signs = say("In the weights, a pattern $p$ has $+1$ for on and $-1$ for off.")
        notes.insert(0, briefly(signs))
    return _Wiring(
        {say("input"): inputs, say("scores"): scores, say("MAXNET"): rivals}, wires, notes
    )


def _described(
    units: Sequence[_Unit], wires: Sequence[_Wire], words: FigureWords
) -> Iterator[Text]:
    yield say_count("A network of {n} unit.", "A network of {n} units.", len(units))
    weights = []
    for wire in (wire for wire in wires if wire.weight is not None):
        ends = between("→" if wire.directed else "↔", (wire.source.name, wire.target.name))
        weights.append(with_value(ends, words.value(wire.weight)))
    if weights:
        yield say("Weights: {weights}.", weights=listed(weights, _MOST_ALIKE))
    if facts := [fact for unit in units for fact in unit.facts]:
        yield say("Beside the units: {values}.", values=listed(facts, _MOST_ALIKE))


def _label(wire: _Wire, usual: Fraction | None, count: int, words: FigureWords) -> Stack:
    if wire.weight is None or (usual and wire.weight in (usual, -usual)):
        return ()
    label = words.signed(wire.weight)
    # An unknown weight is its own name.
    if wire.symbol and count <= _MOST_NAMED and words(wire.symbol) != words(label):
        label = words.equation(wire.symbol, wire.weight)
    return (TextLine(words(label), 13 if count <= _MOST_ALIKE else 11.5, wire.colour),)


def _pen(wire: _Wire, heaviest: Fraction, boldest: float) -> Pen:
    if wire.weight is None:
        return Pen(PALE_GREY, 1)
    share = abs(wire.weight) / heaviest if isinstance(wire.weight, Fraction) else 0.3
    width = round(0.9 + (boldest - 0.9) * float(share), 1)
    return Pen(wire.colour, width, "dashed" if wire.colour == ORANGE else "solid")


def _placed(
    wiring: _Wiring, label: complex, words: FigureWords
) -> tuple[list[NodeShape], dict[str, Label]]:
    """Return the nodes in a ring or in rows, and each one's facts, placed from its centre."""
    nodes, facts, layers = [], {}, list(wiring.layers.values())
    inner = (fact for layer in layers[1:-1] for unit in layer for fact in unit.facts)
    beside = max((TextLine(words(fact), 13).width for fact in inner), default=0)
    for level, layer in enumerate(layers):
        names = [_name(words(unit.name)) for unit in layer]
        size = largest([44 + 44j, *(text_size(x) + 10 + len(x) * (10 + 6j) for x in names)])
        pitch = size.real + label.real + 54 + (beside if level else 0)
        is_ring = len(layers) == 1
        centres = _ring(len(layer), pitch) if is_ring else _row(wiring, level, size.real, pitch)
        for unit, name, centre in zip(layer, names, centres, strict=True):
            box = Rectangle(complex(round(centre.real), round(centre.imag)), size)
            nodes.append(NodeShape(unit.key, box, _HIDDEN if unit.hidden else _UNIT, name))
            if text := tuple(TextLine(words(fact), 13) for fact in unit.facts):
                # There is room outside a ring, below the first row and above the last.
                way = centre / abs(centre) if is_ring else {0: 1j, len(layers) - 1: -1j}.get(level)
                facts[unit.key] = _beside(text, size, way)
    return nodes, facts


def _name(name: str) -> Stack:
    """One long name would widen every node, so it is broken at its spaces."""
    rows = wrap(name, _LONGEST_ROW, break_long_words=False, break_on_hyphens=False)
    return tuple(TextLine(row, 14) for row in rows)


def _ring(count: int, pitch: float) -> list[complex]:
    """Unit 1 is at the top, or top left; the others follow counterclockwise."""
    corners = max(count, 2)
    radius = max(pitch, 280 - 22 * corners) / (2 * sin(pi / corners))
    first = pi / 2 if corners % 2 else pi / 2 + pi / corners
    return [rect(radius, -first - 2 * pi * place / corners) for place in range(count)]


def _row(wiring: _Wiring, level: int, width: float, pitch: float) -> list[complex]:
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


def _beside(text: Stack, node: complex, way: complex | None) -> Label:
    """Place text above, below or beside a node; with no `way`, to its right and over its wires."""
    reach = (node + text_size(text)) / 2 + 7 + 7j
    if way is None:
        return Label(complex(reach.real, 4 - text_size(text).imag / 2), text)
    if abs(way.imag) > 0.45:
        return Label(1j * copysign(reach.imag, way.imag), text)
    return Label(copysign(reach.real, way.real), text)
