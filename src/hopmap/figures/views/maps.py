"""The views `map` and `reach`, with states at the heights of their energies, and `cube`."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise
from math import inf

from hopmap.errors import InputError, LimitError
from hopmap.exact.states import State
from hopmap.figures.figure import Graph
from hopmap.figures.frame import axis
from hopmap.figures.graph_caption import captioned
from hopmap.figures.options import Options
from hopmap.figures.render.drawing import (
    Drawing,
    Edge,
    Ends,
    NodeShape,
    Rectangle,
    TextLine,
    largest,
    shares,
    straight,
)
from hopmap.figures.render.layout import Plan, arranged, parted, routed
from hopmap.figures.render.style import GREY, GRID, Pen
from hopmap.figures.state_graph import SOME_STATES, Fact, StateGraph, ends_of
from hopmap.figures.states import STATE_SIZE, Turns, given_run, node_key
from hopmap.figures.wording import (
    at_temperature,
    briefly,
    energy_title,
    reports_goodness,
    state_name,
    unit_names,
)
from hopmap.limits import MAP
from hopmap.networks.network import Network
from hopmap.text.formula import math
from hopmap.text.message import say, together
from hopmap.text.values import Text

_MOST_LEVELS = 12
_MOST_IN_ROW = 12
_MOST_LINKS_IN_ROW = 3
_MOST_TEMPERATURES = 4
_MOST_ON_SLIDE = 9
"""Rows, and states in a row."""
_LEAST_PIXELS = {3: 18, 4: 14, 5: 12}
"""Of text on a slide, by the number of units."""
_SLIDE_RATIO = 0.47
# Where turning each unit on moves a state, chosen so that no side comes near another corner.
_SIDES = {
    1: (220,),
    2: (240, -190j),
    3: (330, -270j, 135 - 105j),
    4: (430, -250j, 110 - 190j, 220 - 120j),
}


def state_map(network: Network, options: Options) -> Graph:
    turns = Turns.of(network)
    if turns.layers and turns.net.size > MAP.most:
        return _from_one_layer(turns, options)
    MAP.enforce(turns.net.size)
    if len(options.temperature) > _MOST_TEMPERATURES:
        raise InputError(
            f"temperature: up to {_MOST_TEMPERATURES} maps stand side by side. Draw two figures."
        )
    graph = StateGraph.of_every_state(turns, options)
    if len(graph.moves) > 1 and not options.labels:
        graph = replace(graph, is_bare=True)
    return _for_a_slide(graph) if options.slide else Levels(graph).figure()


def _for_a_slide(graph: StateGraph) -> Graph:
    """Return the fullest map whose text is large enough: with labels, bare, or sparse."""
    turns, figures = graph.turns, []
    choices = [replace(graph, is_bare=True)]
    if not graph.is_bare and (turns.layers or not graph.is_crowded):
        choices.insert(0, graph)
    if graph.is_crowded and turns.flips_one_unit and not graph.options.blank:
        sparse = replace(graph, is_bare=True, is_sparse=True)
        choices = [sparse] if len(graph.states) > SOME_STATES else [*choices, sparse]
    for choice in choices:
        levels = Levels(choice)
        if levels.plan.hidden and not choice.is_bare:
            continue
        figures.append(levels.figure())
        if figures[-1].drawing.smallest_text >= _LEAST_PIXELS[max(3, turns.net.size)]:
            return figures[-1]
    return max(figures, key=lambda figure: figure.drawing.smallest_text)


def _from_one_layer(turns: Turns, options: Options) -> Graph:
    """Return the map of a larger BAM: the runs from every state of its smaller layer."""
    x, y = turns.layers
    MAP.enforce(min(x, y), "The smaller layer of a BAM's map", "Use the view 'reach' with a start.")
    cues = turns.net.units.every_state(min(x, y))
    if x <= y:
        moves = turns.reachable([State(cue + "?" * y) for cue in cues], turn=0)
    else:
        moves = turns.reachable([State("?" * x + cue) for cue in cues], turn=1)
    graph = StateGraph.of_moves(turns, options, moves, given_run(turns, options))
    note = briefly(say("Shown: recall from every {layer}.", layer="x" if x <= y else "y"))
    return Levels(graph, note).figure()


def reach(network: Network, options: Options) -> Graph:
    turns = Turns.of(network)
    if not (run := given_run(turns, options)):
        raise InputError("the view 'reach' needs a start. Give it as 'state'.")
    start = run[0]
    shown = run if options.run is not None or options.sampling else ()
    graph = StateGraph.of_moves(turns, options, turns.reachable([start]), shown, start)
    note = say("The states that can follow the start: {state}.", state=state_name(turns.net, start))
    return Levels(graph, note).figure()


@dataclass(frozen=True)
class Levels:
    """A state graph in rows by energy, beside an axis."""

    graph: StateGraph
    note: Text | None = None

    @cached_property
    def _levels(self) -> dict[str, Fraction]:
        return {node_key(state): level for state, level in self.graph.heights.items()}

    @cached_property
    def rows(self) -> list[list[str]]:
        """The states in each row from the top: one for each level, or two if it is crowded."""
        levels = self._levels
        lowered = _second_rows(levels, self.graph.links)
        order = {key: (-level, key in lowered) for key, level in levels.items()}
        rows = [list(row) for _, row in groupby(sorted(order, key=order.__getitem__), order.get)]
        options = self.graph.options
        if options.true_scale:
            return rows
        if options.slide:
            rows = [part for row in rows for part in dealt(row, _MOST_ON_SLIDE)]
            # The deepest states must not look as high as those above them.
            *upper, lowest = rows
            return [*_merged(upper, self.graph.links, _MOST_ON_SLIDE - 1), lowest]
        return _merged(rows, self.graph.links, 1) if len(rows) > _MOST_LEVELS else rows

    @cached_property
    def _mixes_levels(self) -> bool:
        """Whether a row holds several energies, which the nodes or the ticks then give."""
        return any(len({self._levels[key] for key in row}) > 1 for row in self.rows)

    @cached_property
    def _facts(self) -> list[Fact]:
        graph, options, turns = self.graph, self.graph.options, self.graph.turns
        facts: list[Fact] = []
        if options.energies:
            facts.append("energy")
        elif self._mixes_levels and not options.slide:
            facts.append("value" if graph.is_crowded else "energy")
        if options.loops:
            return facts if graph.loops or options.blank else [*facts, "stay"]
        is_warm = any(graph.moves)
        # The closed form for staying is a long sum, and what the arrows leave.
        if facts or options.slide or graph.is_bare or (options.labels == "exact" and is_warm):
            return facts
        if turns.update == "synchronous" and (is_warm or turns.net.conventions.tie == "coin"):
            return ["stay"]
        return ["stay"] if turns.update == "random" and len(graph.states) <= SOME_STATES else []

    @cached_property
    def plan(self) -> Plan:
        graph, links = self.graph, {**self.graph.links, **self.graph.loops}
        is_framed = graph.options.slide or len(graph.panels) > 1
        ratio = _SLIDE_RATIO * len(graph.panels) if is_framed else None
        plan = arranged(graph.nodes(*self._facts), self.rows, links, ratio)
        if any(a == b for a, b in plan.hidden):
            raise LimitError("This map has no room for loops. Leave out 'loops'.")
        if not graph.options.true_scale:
            return plan
        return routed(self._to_scale(list(plan.nodes.values())), links)

    def _to_scale(self, nodes: Sequence[NodeShape]) -> list[NodeShape]:
        """Move nodes to their true heights, and to the right where they would then collide."""
        span = Rectangle.around(node.box.centre for node in nodes).size.imag
        depths = shares({key: -level for key, level in self._levels.items()})
        ys = {node: round(span * depths[node.key]) for node in nodes}
        room = nodes[0].box.size + largest(self.graph.links.values()) + 30 + 24j
        xs = parted(
            {node: node.box.centre.real for node in nodes},
            lambda a, b: room.real if abs(ys[a] - ys[b]) < room.imag else -inf,
        )
        return [node.at(complex(x, ys[node])) for node, x in xs.items()]

    def figure(self) -> Graph:
        graph = self.graph
        pictures = [panel.picture(self.plan, *self._facts) for panel in graph.panels]
        drawing = pictures[0] if len(pictures) == 1 else self._side_by_side(pictures)
        note = self.note
        if "value" in self._facts:
            symbol = graph.turns.net.energy_symbol
            note = together(note, say("The number under a state is its ${energy}$.", energy=symbol))
        suffixes = ["", *(f"_at{number}" for number in range(2, len(pictures) + 1))]
        rows = [(self._tick(row), [k + x for x in suffixes for k in row]) for row in self.rows]
        return captioned(graph, self._axis(drawing) + drawing, self.plan, note, rows)

    def _side_by_side(self, pictures: Sequence[Drawing]) -> Drawing:
        """Return the maps in a row, each under its temperature."""
        bounds, row = sum(pictures, Drawing()).bounds, Drawing()
        top = complex(bounds.centre.real, bounds.top_left.imag - 18)
        for number, (picture, heat) in enumerate(zip(pictures, self.graph.moves, strict=True)):
            name = TextLine(self.graph.words(at_temperature(heat)), 19, bold=True)
            titled = _renamed(picture, f"_at{number + 1}") if number else picture
            titled += Drawing(labels=(name.at(top),))
            row += titled.moved(number * (max(bounds.size.real, name.width) + 36))
        return row

    def _tick(self, row: Sequence[str]) -> str:
        """Return a row's energy, or the range of them."""
        words, sign = self.graph.words, self.graph.turns.net.energy_sign
        levels = [self._levels[key] for key in row]
        ends = (words(words.value(sign * level)) for level in (min(levels), max(levels)))
        return words(together(*dict.fromkeys(ends), gap=" … "))

    def _axis(self, beside: Drawing) -> Drawing:
        graph, ticks = self.graph, []
        if not (self._mixes_levels and {"energy", "value"} & set(self._facts)):
            for name, rows in groupby(self.rows, self._tick):
                ticks.append((name, [self.plan.nodes[row[0]].box.centre.imag for row in rows]))
        network = graph.turns.network
        rises = {self._levels[a[0]] - self._levels[b[0]] for a, b in pairwise(self.rows)}
        to_scale = graph.options.true_scale or (len(rises) <= 1 and not self._mixes_levels)
        title = graph.words(energy_title(network, to_scale))
        least = STATE_SIZE if graph.options.slide else 0
        return axis(ticks, title, beside.bounds, reports_goodness(network), least)


def _renamed(drawing: Drawing, suffix: str) -> Drawing:
    nodes = (replace(node, key=node.key + suffix) for node in drawing.nodes)
    edges = (
        replace(edge, ends=edge.ends and (edge.ends[0] + suffix, edge.ends[1] + suffix))
        for edge in drawing.edges
    )
    return Drawing(tuple(nodes), tuple(edges))


def dealt(row: list[str], most: int) -> list[list[str]]:
    """Deal a long row out to several, so that its text can stay large."""
    count = -(-len(row) // most)
    return [row[first::count] for first in range(count)]


def _merged(rows: Sequence[list[str]], links: Collection[Ends], enough: int) -> list[list[str]]:
    """Join neighbouring rows from the top, until they are few `enough`.

    No line may join them, so that every arrow still leaves its row.
    """
    merged = list(rows[:1])
    for done, row in enumerate(rows[1:], 1):
        is_joined = any((a, b) in links or (b, a) in links for a in merged[-1] for b in row)
        is_full = len(merged[-1]) + len(row) > _MOST_IN_ROW // 2
        if is_joined or is_full or len(merged) + len(rows) - done <= enough:
            merged.append(row)
        else:
            merged[-1] = merged[-1] + row
    return merged


def _second_rows(levels: Mapping[str, Fraction], pairs: Collection[Ends]) -> set[str]:
    """Return the nodes to put a row lower, so that most links inside a level join its two rows."""
    inside = [(a, b) for a, b in pairs if levels[a] == levels[b]]
    links, sizes = Counter(levels[a] for a, _ in inside), Counter(levels.values())
    lower: dict[str, bool] = {}
    for first in levels:
        fits = links[levels[first]] <= _MOST_LINKS_IN_ROW and sizes[levels[first]] <= _MOST_IN_ROW
        if first in lower or fits:
            continue
        placed = [is_lower for key, is_lower in lower.items() if levels[key] == levels[first]]
        lower[first], pending = 2 * sum(placed) < len(placed), [first]
        while pending:
            key = pending.pop()
            for other in [end for pair in inside if key in pair for end in pair]:
                if other not in lower:
                    lower[other] = not lower[key]
                    pending.append(other)
    return {key for key, is_lower in lower.items() if is_lower}


def cube(network: Network, options: Options) -> Graph:
    turns = Turns.of(network)
    if not (sides := _SIDES.get(turns.net.size)):
        raise LimitError(
            f"The view 'cube' shows up to {max(_SIDES)} units, and this network has "
            f"{turns.net.size:,}. Use the view 'map', 'barriers' or 'reach'."
        )
    graph = StateGraph.of_every_state(turns, options)
    graph = replace(graph, is_bare=options.slide and graph.is_crowded)
    fact: Fact = "gap" if options.blank else "energy"
    nodes = [
        node.at(sum(side for unit, side in enumerate(sides) if state.is_on(unit)))
        for node, state in zip(graph.nodes(fact), graph.states, strict=True)
    ]
    plan = routed(nodes, graph.links)
    drawing = graph.panels[0].picture(plan, fact)
    names = list(map(graph.words, unit_names(turns.net, math("s"), len(sides))))
    drawing += _bare_sides(graph, plan, drawing) + _compass(names, sides, drawing.bounds)
    return captioned(graph, drawing, plan, say("Each side flips one unit."))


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


def _compass(names: Sequence[str], sides: Sequence[complex], beside: Rectangle) -> Drawing:
    """Return an arrow for each unit, in the direction in which it turns on."""
    rules, labels = [], []
    for name, side in zip(names, sides, strict=True):
        tip = 70 * side / abs(side)
        rules.append(Edge(straight(0, tip), Pen(GREY, 1), ("none", "filled")))
        labels.append(TextLine(name, 14, GREY).at(1.14 * tip - (0 if tip.real else 4), "start"))
    compass = Drawing(labels=tuple(labels), rules=tuple(rules))
    corner = complex(compass.bounds.top_left.real, compass.bounds.bottom_right.imag)
    return compass.moved(beside.bottom_right + 16 - corner)
