"""The view `cube`: the states as corners, so that each side flips one unit."""

from collections.abc import Sequence
from dataclasses import replace

from hopmap.errors import LimitError
from hopmap.exact.states import State
from hopmap.figures.figure import Graph
from hopmap.figures.geometry import Box, Drawing, Edge, Label, Line, straight
from hopmap.figures.graphs.arrows import FEW_STATES, GAP, Arrows, ends_of
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.graphs.turns import Turns
from hopmap.figures.layout import routed
from hopmap.figures.options import Options
from hopmap.figures.plans import Plan
from hopmap.figures.style import GREY, GRID, Pen
from hopmap.figures.wording import unit_names
from hopmap.networks.network import Network
from hopmap.text.formula import math
from hopmap.text.message import say

# Where turning each unit on moves a state, chosen so that no side comes near another corner.
_SIDES = {
    1: (220,),
    2: (240, -190j),
    3: (330, -270j, 135 - 105j),
    4: (430, -250j, 110 - 190j, 220 - 120j),
}


def draw(network: Network, options: Options) -> Graph:
    turns = Turns.of(network)
    if not (sides := _SIDES.get(turns.net.size)):
        raise LimitError(
            f"The view 'cube' shows up to {max(_SIDES)} units, and this network has "
            f"{turns.net.size:,}. Use the view 'map', 'barriers' or 'reach'."
        )
    graph = StateGraph.of_every_state(turns, options)
    graph = replace(graph, is_bare=options.slide and len(graph.states) > FEW_STATES)

    def gap(_: State, __: Arrows) -> str:
        return f"{graph.words(turns.net.energy_symbol)} = {GAP}"

    fact = gap if options.blank else graph.energy_fact
    nodes = [
        node.at(sum(side for unit, side in enumerate(sides) if state.is_on(unit)))
        for node, state in zip(graph.nodes(fact), graph.states, strict=True)
    ]
    plan, frame = routed(nodes, graph.links), graph.frames[0]
    drawing = graph.picture(plan, frame, fact)
    names = list(map(graph.words, unit_names(turns.net, math("s"), len(sides))))
    drawing += _bare_sides(graph, plan, drawing) + _compass(names, sides, drawing.bounds)
    captioned = graph.captioned(drawing, plan, frame, say("Each side flips one unit."))
    return Graph(*captioned.finished(options))


def _bare_sides(graph: StateGraph, plan: Plan, drawn: Drawing) -> Drawing:
    """Return pale lines for the sides that no move takes, so that the cube stays whole."""
    joined = {frozenset(edge.ends or ()) for edge in drawn.edges}
    return Drawing(
        rules=tuple(
            Edge(straight(plan.nodes[a].box.centre, plan.nodes[b].box.centre), Pen(GRID, 1.6))
            for a, b in map(ends_of, graph.flips)
            if frozenset((a, b)) not in joined
        )
    )


def _compass(names: Sequence[str], sides: Sequence[complex], beside: Box) -> Drawing:
    """Return an arrow for each unit, in the direction in which it turns on."""
    rules, labels = [], []
    for name, side in zip(names, sides, strict=True):
        tip = 70 * side / abs(side)
        rules.append(Edge(straight(0, tip), Pen(GREY, 1), ("none", "filled")))
        text = (Line(name, 14, GREY),)
        labels.append(Label(1.14 * tip - (4 if tip.real == 0 else 0), text, "start"))
    compass = Drawing(labels=tuple(labels), rules=tuple(rules))
    corner = complex(compass.bounds.top_left.real, compass.bounds.bottom_right.imag)
    return compass.moved(beside.bottom_right + 16 - corner)
