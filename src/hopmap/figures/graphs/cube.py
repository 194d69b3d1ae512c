"""The view `cube`: the states as corners, so that each side flips one unit."""

from collections.abc import Sequence

from hopmap.exact.states import State
from hopmap.figures.figure import Diagram
from hopmap.figures.frame import framed
from hopmap.figures.geometry import Box, Drawing, Edge, Label, Line, straight
from hopmap.figures.graphs.arrows import GAP_TO_FILL, Arrows, node_key
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.layout import Plan, routed
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, GRID, Pen
from hopmap.figures.wording import energy_symbol, unit_name
from hopmap.limits import Limit
from hopmap.networks.network import Network

CUBE = Limit("The view 'cube'", 4, "units", "Use the view 'map', 'barriers' or 'reach'.")

# Where turning each unit on moves a state, chosen so that no side comes near another corner.
_SIDES = {
    1: (220,),
    2: (240, -190j),
    3: (330, -270j, 135 - 105j),
    4: (430, -250j, 110 - 190j, 220 - 120j),
}


def draw(network: Network, options: Options) -> Diagram:
    dynamics = Dynamics.of(network)
    CUBE.enforce(dynamics.net.size)
    graph, sides = StateGraph.of_every_state(dynamics, options), _SIDES[dynamics.net.size]

    def energy(state: State, _: Arrows) -> str:
        value = GAP_TO_FILL if options.blank else graph.numbers.value(graph.energies[state])
        return [f"{energy_symbol(network)} = {value}"]

    nodes = [
        node.at(sum(side for unit, side in enumerate(sides) if state.is_on(unit)))
        for node, state in zip(graph.nodes(energy), graph.states, strict=True)
    ]
    plan, frame = routed(nodes, graph.links), graph.frames[0]
    drawing = graph.picture(plan, frame, energy)
    drawing += _bare_sides(graph, plan, drawing) + _compass(network, sides, drawing.bounds)
    captioned = graph.captioned(drawing, frame, ["Each side flips one unit."])
    return Diagram(framed(*captioned, options))


def _bare_sides(graph: StateGraph, plan: Plan, drawn: Drawing) -> Drawing:
    """Return pale lines for the sides that no move takes, so that the cube stays whole."""
    net, joined = graph.dynamics.net, {frozenset(edge.ends or ()) for edge in drawn.edges}
    sides = [
        (node_key(state), node_key(net.units.flipped(state, unit)))
        for state in graph.states
        for unit in range(net.size)
        if not state.is_on(unit)
    ]
    return Drawing(
        rules=tuple(
            Edge(straight(plan.nodes[a].box.centre, plan.nodes[b].box.centre), Pen(GRID, 1.6))
            for a, b in sides
            if frozenset((a, b)) not in joined
        )
    )


def _compass(network: Network, sides: Sequence[complex], beside: Box) -> Drawing:
    """Return an arrow for each unit, in the direction in which it turns on."""
    rules, labels = [], []
    for unit, side in enumerate(sides):
        tip = 56 * side / abs(side)
        rules.append(Edge(straight(0, tip), Pen(GREY, 1), ("none", "filled")))
        name = (Line(unit_name(network, unit), 11, GREY),)
        labels.append(Label(1.14 * tip - (4 if tip.real == 0 else 0), name, "start"))
    compass = Drawing(labels=tuple(labels), rules=tuple(rules))
    corner = complex(compass.bounds.top_left.real, compass.bounds.bottom_right.imag)
    return compass.moved(beside.bottom_right + 16 - corner)
