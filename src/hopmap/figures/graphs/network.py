"""The view `network`: the units, with weights on the lines between them."""

from cmath import rect
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import pi, sin
from textwrap import wrap

from hopmap.figures.figure import Diagram
from hopmap.figures.frame import framed
from hopmap.figures.geometry import Box, Drawing, Label, Line, Shape, Stack, largest, text_size
from hopmap.figures.graphs.wiring import Unit, Wire, Wiring, wiring_of
from hopmap.figures.layout import room_for, routed
from hopmap.figures.options import Options
from hopmap.figures.style import BLUE, GREY, HIDDEN, INK, ORANGE, UNIT, Look, Pen
from hopmap.figures.wording import Numbers, conventions
from hopmap.limits import Limit
from hopmap.networks.network import Network

_REMEDY = "More would be a hairball: use the view 'matrix'."
WIRES = Limit("The view 'network'", 130, "connections", _REMEDY)
LABELLED_WIRES = Limit("The view 'network'", 48, "connections that need a label", _REMEDY)

_MOST_NAMED = 6
_MOST_ALIKE = 15
_LONGEST_ROW = 16


def draw(network: Network, options: Options) -> Diagram:
    numbers = Numbers.of(network, options)
    wiring = wiring_of(network, numbers)
    WIRES.enforce(len(wiring.wires))
    usual = _usual_size(wiring.wires)
    texts = {
        (wire.source.key, wire.target.key): _label(wire, usual, len(wiring.wires), numbers)
        for wire in wiring.wires
    }
    LABELLED_WIRES.enforce(sum(map(bool, texts.values())))
    links = {pair: room_for(text) for pair, text in texts.items()}
    nodes, outward = _placed(wiring, largest(links.values()))
    units = [unit for layer in wiring.layers.values() for unit in layer]
    facts = {u.key: _beside(u, nodes[u.key], outward[u.key]) for u in units if u.facts}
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
    drawing += _layer_names(wiring, plan.nodes, drawing.bounds)

    legend: dict[str, Look | Pen] = {
        meaning: pen
        for meaning, pen in (("excitatory", Pen(BLUE, 2)), ("inhibitory", Pen(ORANGE, 2, "dashed")))
        if any(edge.pen.colour == pen.colour for edge in edges)
    }
    if any(unit.hidden for unit in wiring.layers.get("", ())):
        legend["hidden unit"] = HIDDEN
    notes = [f"A line with no number has weight ±{numbers.value(usual)}."] if usual else []
    notes = [" ".join([*notes, *wiring.notes]), conventions(network, "score", "clip")]
    return Diagram(framed(drawing, legend, notes, options))


def _usual_size(wires: Sequence[Wire]) -> Fraction | None:
    """Return the size that many weights share, so that the caption can give it once."""
    sizes = [abs(wire.weight) for wire in wires if isinstance(wire.weight, Fraction)]
    commonest = max(sizes, key=sizes.count, default=None)
    return commonest if commonest and sizes.count(commonest) > _MOST_ALIKE else None


def _sign(wire: Wire) -> int:
    """Return the sign of a weight, or 0 if it is a formula."""
    if isinstance(wire.weight, Fraction):
        return 1 if wire.weight > 0 else -1
    return -1 if isinstance(wire.weight, str) else 0


def _label(wire: Wire, usual: Fraction | None, count: int, numbers: Numbers) -> Stack:
    if usual and wire.weight in (usual, -usual):
        return ()
    value = numbers.value(wire.weight)
    is_named = wire.symbol and count <= _MOST_NAMED and value[:1] != "w"
    colour = (INK, BLUE, ORANGE)[_sign(wire)]
    size = 13 if count <= _MOST_ALIKE else 11.5
    # Without its plus, the line on the left of a number could be read as a minus.
    words = (
        f"{wire.symbol} = {value}"
        if is_named
        else "+" * (_sign(wire) > 0 and value[0] != "≈") + value
    )
    return (Line(words, size, colour),)


def _pen(wire: Wire, heaviest: Fraction, boldest: float) -> Pen:
    share = abs(wire.weight) / heaviest if isinstance(wire.weight, Fraction) else 0.3
    width, sign = round(0.9 + (boldest - 0.9) * float(share), 1), _sign(wire)
    return Pen((INK, BLUE, ORANGE)[sign], width, "dashed" if sign < 0 else "solid")


def _placed(wiring: Wiring, label: complex) -> tuple[dict[str, Shape], dict[str, complex]]:
    """Return the nodes in a ring or in rows, and the direction in which each has free room."""
    nodes, outward = {}, {}
    for level, layer in enumerate(wiring.layers.values()):
        names = [_name(unit) for unit in layer]
        size = largest([44 + 44j, *(text_size(x) + 10 + len(x) * (10 + 6j) for x in names)])
        is_ring = len(wiring.layers) == 1
        pitch = size.real + label.real + 54
        centres = _ring(len(layer), pitch) if is_ring else _row(wiring, level, size.real, pitch)
        for unit, name, centre in zip(layer, names, centres, strict=True):
            box = Box(complex(round(centre.real), round(centre.imag)), size)
            nodes[unit.key] = Shape(unit.key, box, HIDDEN if unit.hidden else UNIT, name)
            outward[unit.key] = centre / abs(centre) if is_ring else _free_side(wiring, level)
    return nodes, outward


def _free_side(wiring: Wiring, level: int) -> complex:
    """Below the first row, above the last, and to the right in one between."""
    return 1j if level == 0 else -1j if level == len(wiring.layers) - 1 else 1


def _name(unit: Unit) -> Stack:
    """One long name would widen every node, so it is broken at its spaces."""
    rows = wrap(unit.name, _LONGEST_ROW, break_long_words=False, break_on_hyphens=False)
    return tuple(Line(row, 14) for row in rows)


def _ring(count: int, pitch: float) -> list[complex]:
    """Unit 1 is at the top, or top left; the others follow counterclockwise."""
    corners = max(count, 2)
    radius = max(pitch, 280 - 22 * corners) / (2 * sin(pi / corners))
    first = pi / 2 + (corners % 2 == 0) * pi / corners
    return [rect(radius, -first - 2 * pi * place / corners) for place in range(count)]


def _row(wiring: Wiring, level: int, width: float, pitch: float) -> list[complex]:
    """A long row stands shoulder to shoulder; the first gap grows with the wires across it."""
    counts = [len(layer) for layer in wiring.layers.values()]
    count = counts[level]
    span = max(58 * max(counts), count * (pitch if count < 8 else width + 14))
    rise = min(420, 80 + 16 * max(counts) + 3 * len(wiring.wires))
    y = -rise - 110 * (level - 1) if level else 0
    return [complex(span * ((place + 0.5) / count - 0.5), y) for place in range(count)]


def _beside(unit: Unit, node: Shape, way: complex) -> Label:
    """Return a unit's facts, placed from its centre: above or below it, or else to one side."""
    text = tuple(Line(fact, 13) for fact in unit.facts)
    reach = (node.box.size + text_size(text)) / 2 + 7 + 7j
    if abs(way.imag) > 0.45:
        return Label(reach.imag * (1j if way.imag > 0 else -1j), text)
    return Label(reach.real * (1 if way.real > 0 else -1), text)


def _layer_names(wiring: Wiring, nodes: Mapping[str, Shape], beside: Box) -> Drawing:
    x = beside.top_left.real - 16
    labels = [
        Label(complex(x, nodes[layer[0].key].box.centre.imag), (Line(name, 12, GREY),), "end")
        for name, layer in wiring.layers.items()
        if name
    ]
    return Drawing(labels=tuple(labels))
