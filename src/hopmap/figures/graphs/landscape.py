"""A state graph with its states at the heights of their energies."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby

from hopmap.discrete.unit_rule import ZERO
from hopmap.exact.states import State
from hopmap.figures.frame import Captioned, axis
from hopmap.figures.geometry import Drawing, Ends, Shape, largest, true_heights
from hopmap.figures.graphs.arrows import GAP_TO_FILL, SOME_STATES, Arrows, node_key
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.layout import Plan, arranged, routed
from hopmap.figures.wording import energy_title, reports_goodness

_MOST_LEVELS = 12
_MOST_IN_ROW = 12
_MOST_LINKS_IN_ROW = 3


@dataclass(frozen=True)
class Landscape:
    graph: StateGraph

    @cached_property
    def _levels(self) -> dict[str, Fraction]:
        return {node_key(state): level for state, level in self.graph.frames[0].heights.items()}

    @cached_property
    def rows(self) -> list[list[str]]:
        """The states in each row from the top: one for each level, or two if it is crowded."""
        levels = self._levels
        lowered = _second_rows(levels, self.graph.links)
        order = {key: (-level, key in lowered) for key, level in levels.items()}
        rows = [list(row) for _, row in groupby(sorted(order, key=order.__getitem__), order.get)]
        if len(rows) > _MOST_LEVELS and not self.graph.options.true_scale:
            return _merged(rows, self.graph.links)
        return rows

    @cached_property
    def _mixes_levels(self) -> bool:
        """Whether a row holds several energies, which the nodes then give."""
        return any(len({self._levels[key] for key in row}) > 1 for row in self.rows)

    @cached_property
    def _says_stay(self) -> bool:
        graph = self.graph
        if graph.options.labels == "exact" and any(graph.moves):
            return False  # Its closed form is a long sum, and only what the arrows leave over.
        if graph.dynamics.update == "synchronous":
            return any(graph.moves) or graph.dynamics.net.conventions.tie == "coin"
        return graph.dynamics.update == "random" and len(graph.states) <= SOME_STATES

    def _facts(self, state: State, frame: Arrows) -> str:
        graph, facts = self.graph, []
        if self._mixes_levels:
            facts.append(f"E = {graph.numbers.value(graph.energies[state])}")
        elif self._says_stay and graph.options.blank:
            facts.append(f"↺ {GAP_TO_FILL}")
        elif self._says_stay:
            chance = move.chance if (move := frame.moves.get((state, state))) else ZERO
            facts.append(f"↺ {graph.numbers.probability(chance, frame.temperature)}")
        return facts

    @cached_property
    def _plan(self) -> Plan:
        graph = self.graph
        plan = arranged(graph.nodes(self._facts), self.rows, graph.links)
        if not graph.options.true_scale:
            return plan
        return routed(self._to_scale(list(plan.nodes.values())), graph.links)

    def _to_scale(self, nodes: Sequence[Shape]) -> list[Shape]:
        """Move nodes to their true heights, and to the right where they would then collide."""
        ys = [node.box.centre.imag for node in nodes]
        heights = true_heights(self._levels.values(), max(ys) - min(ys))
        room = nodes[0].box.size + largest(self.graph.links.values()) + 30 + 24j
        placed: list[Shape] = []
        for node in sorted(nodes, key=lambda node: node.box.centre.real):
            y = round(heights[self._levels[node.key]])
            near = (x.box.centre for x in placed if abs(x.box.centre.imag - y) < room.imag)
            x = max([node.box.centre.real, *(centre.real + room.real for centre in near)])
            placed.append(node.at(complex(x, y)))
        return placed

    def pictures(self, notes: Sequence[str] = ()) -> list[Captioned]:
        """Return a drawing for each temperature, with the nodes in the same places."""
        graph = self.graph
        pictures = [graph.picture(self._plan, frame, self._facts) for frame in graph.frames]
        scale = self._axis(sum(pictures, Drawing()))
        return [
            graph.captioned(scale + picture, frame, notes)
            for picture, frame in zip(pictures, graph.frames, strict=True)
        ]

    def _axis(self, beside: Drawing) -> Drawing:
        graph = self.graph
        heights: dict[Fraction, set[float]] = {}
        for state, energy in graph.energies.items():
            heights.setdefault(energy, set()).add(self._plan.nodes[node_key(state)].box.centre.imag)
        ticks = [(graph.numbers.value(energy), heights[energy]) for energy in sorted(heights)]
        network = graph.dynamics.network
        title = energy_title(network, len(heights) > 2 and not graph.options.true_scale)
        return axis(
            [] if self._mixes_levels else ticks, title, beside.bounds, reports_goodness(network)
        )


def landscapes(graph: StateGraph, notes: Sequence[str] = ()) -> list[Captioned]:
    return Landscape(graph).pictures(notes)


def _merged(rows: Sequence[list[str]], links: Collection[Ends]) -> list[list[str]]:
    """Join neighbouring rows that no line joins, so that every arrow still leaves its row."""
    merged = [rows[0]]
    for row in rows[1:]:
        is_joined = any((a, b) in links or (b, a) in links for a in merged[-1] for b in row)
        if is_joined or len(merged[-1]) + len(row) > _MOST_IN_ROW // 2:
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
