"""The views `map` and `reach`: states at the heights of their energies."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise

from hopmap.discrete.unit_rule import ZERO
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.figure import Graph
from hopmap.figures.frame import Captioned, axis
from hopmap.figures.geometry import Drawing, Ends, Shape, largest, true_heights
from hopmap.figures.graphs.arrows import SOME_STATES
from hopmap.figures.graphs.roles import START, node_key, roles_of
from hopmap.figures.graphs.state_graph import Fact, StateGraph
from hopmap.figures.graphs.turns import Turns, given_run
from hopmap.figures.layout import Plan, arranged, routed
from hopmap.figures.options import Options
from hopmap.figures.wording import energy_title, reports_goodness, state_name
from hopmap.limits import MAP
from hopmap.networks.network import Network
from hopmap.text.message import say
from hopmap.text.values import Text

_MOST_LEVELS = 12
_MOST_IN_ROW = 12
_MOST_LINKS_IN_ROW = 3


def state_map(network: Network, options: Options) -> Graph:
    turns = Turns.of(network)
    if turns.layers and turns.net.size > MAP.most:
        return _from_one_layer(turns, options)
    MAP.enforce(turns.net.size)
    return Levels(StateGraph.of_every_state(turns, options)).figure()


def _from_one_layer(turns: Turns, options: Options) -> Graph:
    """Return the map of a larger BAM: the runs from every state of its smaller layer."""
    x, y = turns.layers
    MAP.enforce(min(x, y), "The smaller layer of a BAM's map", "Use the view 'reach' with a start.")
    cues = turns.net.units.every_state(min(x, y))
    if x <= y:
        moves = turns.reachable([State(cue + "?" * y) for cue in cues], turn=0)
    else:
        moves = turns.reachable([State("?" * x + cue) for cue in cues], turn=1)
    states = sorted({state for arc in moves for state in arc})
    roles, run = roles_of(turns, states), given_run(turns, options)
    note = say("Shown: recall from every {layer}.", layer="x" if x <= y else "y")
    return Levels(StateGraph(turns, options, states, {ZERO: moves}, roles, run), note).figure()


def reach(network: Network, options: Options) -> Graph:
    turns = Turns.of(network)
    if not (run := given_run(turns, options)):
        raise InputError("the view 'reach' needs a start. Give it as 'state'.")
    start = run[0]
    moves = turns.reachable([start])
    states = sorted({state for arc in moves for state in arc})
    roles = {start: START} | roles_of(turns, states, start)
    shows_run = options.run is not None or options.sampling
    graph = StateGraph(turns, options, states, {ZERO: moves}, roles, run if shows_run else ())
    note = say("The states that can follow the start: {state}.", state=state_name(turns.net, start))
    return Levels(graph, note).figure()


@dataclass(frozen=True)
class Levels:
    """A state graph in rows by energy, beside an axis."""

    graph: StateGraph
    note: Text | None = None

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
    def _fact(self) -> Fact | None:
        graph, turns = self.graph, self.graph.turns
        is_warm = any(graph.moves)
        if self._mixes_levels:
            return graph.energy_fact
        if graph.options.labels == "exact" and is_warm:
            return None  # The closed form for staying is a long sum, and what the arrows leave.
        if turns.update == "synchronous" and (is_warm or turns.net.conventions.tie == "coin"):
            return graph.stay_fact
        if turns.update == "random" and len(graph.states) <= SOME_STATES:
            return graph.stay_fact
        return None

    @cached_property
    def _plan(self) -> Plan:
        graph = self.graph
        plan = arranged(graph.nodes(self._fact), self.rows, graph.links)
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

    def pictures(self) -> list[Captioned]:
        """Return a drawing for each temperature, with the nodes in the same places."""
        graph = self.graph
        pictures = [graph.picture(self._plan, frame, self._fact) for frame in graph.frames]
        scale = self._axis(sum(pictures, Drawing()))
        return [
            graph.captioned(scale + picture, frame, self.note)
            for picture, frame in zip(pictures, graph.frames, strict=True)
        ]

    def figure(self) -> Graph:
        rows = [("" if self._mixes_levels else self._ticks[row[0]], row) for row in self.rows]
        return Graph(*self.pictures()[0].finished(self.graph.options), rows)

    @cached_property
    def _ticks(self) -> dict[str, str]:
        words, energies = self.graph.words, self.graph.energies
        return {node_key(state): words(words.value(energy)) for state, energy in energies.items()}

    def _axis(self, beside: Drawing) -> Drawing:
        graph, ticks = self.graph, []
        if not self._mixes_levels:
            for _, rows in groupby(self.rows, lambda row: self._levels[row[0]]):
                keys = [row[0] for row in rows]
                heights = [self._plan.nodes[key].box.centre.imag for key in keys]
                ticks.append((self._ticks[keys[0]], heights))
        network = graph.turns.network
        rises = {self._levels[a[0]] - self._levels[b[0]] for a, b in pairwise(self.rows)}
        to_scale = graph.options.true_scale or (len(rises) <= 1 and not self._mixes_levels)
        title = graph.words(energy_title(network, to_scale))
        return axis(ticks, title, beside.bounds, reports_goodness(network))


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
