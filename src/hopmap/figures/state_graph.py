"""States joined by their moves: what the views `map`, `cube` and `reach` have in common.

A `StateGraph` holds what is the same at every temperature, and each `GraphPanel` what is not.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, pairwise, product
from typing import Literal, Self

from hopmap.discrete.dynamics.updates import ZERO, Probability
from hopmap.errors import InputError
from hopmap.exact.states import State, distance
from hopmap.figures.options import Options
from hopmap.figures.render import style
from hopmap.figures.render.drawing import (
    BAR_HEIGHT,
    Bar,
    Drawing,
    Edge,
    Ends,
    Head,
    NodeShape,
    Rectangle,
    Stack,
    TextLine,
    largest,
    text_size,
)
from hopmap.figures.render.layout import Joins, Plan, room_for
from hopmap.figures.render.style import Look, Pen
from hopmap.figures.states import (
    STARTING,
    STATE_SIZE,
    Arc,
    StateRole,
    TransitionsByArc,
    Turns,
    ending_bars,
    given_run,
    node_key,
    roles_of,
    sampled_run,
    state_lines,
)
from hopmap.figures.wording import FigureWords, position
from hopmap.limits import DRAWN
from hopmap.text.formula import rounded
from hopmap.text.message import say, say_as

Fact = Literal["energy", "value", "gap", "stay"]
"""What a node says under its state: ``E = 2``, just ``2``, ``E = ___``, or ``↺ 2/3``."""

FEW_STATES, SOME_STATES = 8, 16
"""Past each of these counts, a graph says less."""

TIE = Pen(style.GREY, 1.2, "dotted")
RUN = Pen(style.GREEN, 3.6)
STEEPEST = Pen(style.INK, 1.9)
GENTLE = Pen(style.PALE_GREY, 1)
LEVEL = Pen(style.SLATE, 1.1, "dotted")
ASTRAY = Pen(style.ORANGE, 1.7)
RISING = Pen(style.ORANGE, 1.2)
_LOOP, _BLANK = Pen(style.SLATE), Pen(style.GREY, 0.8)
_GAP, STAY = "___", "↺"
# By the direction on the page: filled, and open for a step on which the energy rises.
TRIANGLES = {1j: "▼▽", -1j: "▲△", 1: "▶▷", -1: "◀◁"}
_LABEL_SIZE = 14.5
_THINNEST = 0.4
_MOST_LINES = 80  # As many as the single flips of five units have.
_MOST_COLUMNS = 13


def _best_moves(arcs: Iterable[Arc], merit: Callable[[State, State], Probability]) -> set[Arc]:
    """Return each state's move to another of the greatest `merit`; of equals, the first."""
    best: dict[State, State] = {}
    for a, b in arcs:
        if a != b and (a not in best or merit(a, b) > merit(a, best[a])):
            best[a] = b
    return set(best.items())


def ends_of(arc: Arc) -> Ends:
    return node_key(arc[0]), node_key(arc[1])


@dataclass(frozen=True)
class StateGraph:
    """The `moves` among `states` at each temperature. One plan serves all of them.

    It is `whole` if it holds every state and every move. `run` is one to highlight, or its start.
    One that `is_bare` has no labels, and one that `is_sparse` only the steepest steps.
    """

    turns: Turns
    options: Options
    states: Sequence[State]
    moves: Mapping[Fraction, TransitionsByArc]
    roles: Mapping[State, StateRole]
    run: Sequence[State]
    whole: bool = False
    is_bare: bool = False
    is_sparse: bool = False

    @classmethod
    def of_every_state(cls, turns: Turns, options: Options) -> Self:
        states = turns.net.units.every_state(turns.net.size)
        moves = {t: turns.moves(states, t) for t in options.temperature or [ZERO]}
        roles = {} if options.blank else roles_of(turns, states)
        return cls(turns, options, states, moves, roles, given_run(turns, options), whole=True)

    @classmethod
    def of_moves(
        cls,
        turns: Turns,
        options: Options,
        moves: TransitionsByArc,
        run: Sequence[State],
        start: State | None = None,
    ) -> Self:
        """Return the graph of some moves at T = 0, which may all follow from one `start`."""
        states = sorted({state for arc in moves for state in arc})
        roles = ({start: STARTING} if start else {}) | roles_of(turns, states, start)
        return cls(turns, options, states, {ZERO: moves}, roles, run)

    @cached_property
    def words(self) -> FigureWords:
        return FigureWords.of(self.turns.network, self.options)

    @cached_property
    def energies(self) -> dict[State, Fraction]:
        return {state: self.turns.energy(state) for state in self.states}

    @cached_property
    def heights(self) -> dict[State, Fraction]:
        """Each state's energy, signed so that less is better."""
        return {state: self.turns.net.energy_sign * x for state, x in self.energies.items()}

    @cached_property
    def panels(self) -> list["GraphPanel"]:
        return [GraphPanel(self, temperature) for temperature in self.moves]

    @cached_property
    def flips(self) -> dict[Arc, int]:
        """Every two states that differ in one unit, with that unit."""
        net = self.turns.net
        pairs = product(self.states, range(net.size))
        return {(s, net.units.flipped(s, unit)): unit for s, unit in pairs if not s.is_on(unit)}

    @property
    def is_crowded(self) -> bool:
        return len(self.states) > FEW_STATES

    @property
    def _is_of_flips(self) -> bool:
        return self.whole and self.turns.flips_one_unit

    @property
    def _keeps_its_places(self) -> bool:
        """Whether there is room for each flip and label, so that T and blanks move nothing."""
        is_roomy = len(self.states) <= SOME_STATES and not self.is_sparse
        return self._is_of_flips and (is_roomy or self.options.blank)

    @cached_property
    def has_table(self) -> bool:
        """Whether at T > 0 a table takes the place of the labels.

        For that, flips must change the energy in few ways, each with one probability at any T.
        """
        if not (self._is_of_flips and self.is_crowded) or self.is_bare:
            return False
        net, cases = self.turns.net, set()
        for (off, on), unit in self.flips.items():
            change = self.energies[on] - self.energies[off]
            cases |= {(change, net.field_at(off, unit)), (-change, -net.field_at(on, unit))}
        return len(dict(cases)) == len(cases) <= _MOST_COLUMNS

    @cached_property
    def steepest(self) -> set[Arc]:
        """Each state's steepest step at T = 0, in a crowded map; of equals, the first unit's."""
        if not (self._is_of_flips and self.is_crowded):
            return set()
        moves = self.moves.get(ZERO) or self.turns.moves(self.states, ZERO)
        return _best_moves(moves, lambda a, b: (-self.heights[b], a.code ^ b.code))

    @cached_property
    def bars(self) -> Mapping[State, Bar]:
        return ending_bars(self.turns) if self.whole and self.is_crowded else {}

    @cached_property
    def arcs(self) -> list[Arc]:
        """The pairs of states that need a line at some temperature."""
        if self._keeps_its_places:
            return [x for x, unit in self.flips.items() if (unit,) in self.turns.dynamics.blocks]
        pairs = combinations(self.states, 2)
        arcs = [arc for arc in pairs if any(panel.ways(arc) for panel in self.panels)]
        DRAWN.enforce(len(arcs), "A state graph", "Use the view 'matrix' for the probabilities.")
        return arcs

    def is_tie(self, arc: Arc) -> bool:
        net = self.turns.net
        return self._keeps_its_places and any(net.field_at(s, self.flips[arc]) == 0 for s in arc)

    @cached_property
    def links(self) -> Joins:
        """The room for each label."""
        least = 0j
        if self._keeps_its_places and len(self.states) <= SOME_STATES and not self.is_bare:
            least = room_for(self._fullest_label)
        return {
            ends_of(arc): largest([least, *(room_for(panel.label(arc)) for panel in self.panels)])
            for arc in self.arcs
        }

    @cached_property
    def loops(self) -> Joins:
        """The room for the label of each loop. A slide of five units has none."""
        if not self.options.loops or (self.options.slide and len(self.states) > SOME_STATES):
            return {}
        labels = {state: [panel.loop(state) for panel in self.panels] for state in self.states}
        return {ends_of((s, s)): largest(map(room_for, x)) for s, x in labels.items() if any(x)}

    @property
    def _fullest_label(self) -> Stack:
        in_turn = self.turns.update == "sequential"
        if self.has_table and self.turns.net.conventions.tie != "coin":
            return (self.turn_line(0, is_alone=True),) if in_turn else ()
        chance = TextLine(f"↔{self._widest_chance}", _LABEL_SIZE)
        chances = (chance,) if self.has_table else (chance, chance)
        return (self.turn_line(0, is_alone=False), *chances) if in_turn else chances

    @property
    def _widest_chance(self) -> str:
        return self.words(rounded(ZERO, self.words.digits(2)))

    def turn_line(self, turn: int, is_alone: bool) -> TextLine:
        """Name the unit or the layer. Above a probability, a bare number would look like one."""
        name = self.turns.name(turn)
        if not is_alone and not self.turns.layers:
            name = self.words(say("unit {unit}", unit=int(name)))
        return TextLine(name, _LABEL_SIZE, bold=True)

    def nodes(self, *facts: Fact) -> list[NodeShape]:
        """Return the nodes, all of one size and not yet placed."""
        texts = [panel.text(state, facts) for state in self.states for panel in self.panels]
        if "stay" in facts:
            texts.append((TextLine(f"{STAY} {self._widest_chance}", self.fact_size("stay")),))
        size = largest(map(text_size, texts))
        # The corners of an octagon need room.
        across = max(26 if facts and len(self.states) <= SOME_STATES else 20, 0.36 * size.real)
        box = Rectangle(0, size + complex(across, 9) + (0.8j * BAR_HEIGHT if self.bars else 0))
        return [NodeShape(node_key(s), box, self.look(s)) for s in self.states]

    def look(self, state: State) -> Look:
        return self.roles[state].look if state in self.roles else style.TRANSIENT

    def fact_size(self, fact: Fact) -> float:
        if len(self.states) > SOME_STATES:
            return STATE_SIZE
        if self.options.slide:
            return _LABEL_SIZE
        if not self.is_crowded:
            return 12
        return STATE_SIZE if fact == "value" else _LABEL_SIZE


@dataclass(frozen=True)
class GraphPanel:
    """A graph at one temperature. A pair of states has one line for both ways."""

    graph: StateGraph
    temperature: Fraction

    @cached_property
    def run(self) -> Sequence[State]:
        """The states of the highlighted run, if any."""
        graph, run = self.graph, self.graph.run
        if len(run) == 1:
            run = sampled_run(graph.turns, run[0], self.temperature, graph.options)
            if not set(run) <= set(graph.states):
                raise InputError(
                    "the run passes states that are not in this figure. Use the view 'reach'."
                )
            return run
        for a, b in pairwise(run):
            if (a, b) not in graph.moves[self.temperature]:
                raise InputError(
                    f"run: no update leads from {a} to {b} here. List every state of the run, "
                    "or give just the first."
                )
        return run

    @cached_property
    def is_thinned(self) -> bool:
        """Whether only the likeliest moves are drawn, since all would be a hairball."""
        graph, moves = self.graph, self.graph.moves[self.temperature]
        has_jumps = graph.is_crowded and any(distance(*arc) > 1 for arc in moves)
        lines = {frozenset(arc) for arc in moves if arc[0] != arc[1]}
        return graph.whole and ((has_jumps and self.temperature > 0) or len(lines) > _MOST_LINES)

    @cached_property
    def moves(self) -> TransitionsByArc:
        """The moves to draw. Staying and the run are always among them."""
        moves, kept = self.graph.moves[self.temperature], set(pairwise(self.run))
        if self.graph.is_sparse:
            kept |= self.graph.steepest
            kept |= {(b, a) for a, b in kept}
        elif self.is_thinned:
            fewest_flips_first = sorted(moves, key=lambda arc: distance(*arc))
            kept |= _best_moves(fewest_flips_first, lambda a, b: moves[a, b].chance)
        else:
            return moves
        return {(a, b): move for (a, b), move in moves.items() if a == b or (a, b) in kept}

    @cached_property
    def chances(self) -> dict[Arc, Probability]:
        """Of the moves between two states."""
        return {(a, b): move.chance for (a, b), move in self.moves.items() if a != b}

    @property
    def is_tabulated(self) -> bool:
        return self.temperature > 0 and self.graph.has_table

    @property
    def marks_steepest(self) -> bool:
        return list(self.graph.moves) == [ZERO] and bool(self.graph.steepest)

    @property
    def labels_one_way(self) -> bool:
        """Whether a flip's label leaves out the way down, whose probability is the rest."""
        graph, net = self.graph, self.graph.turns.net
        adds_up = not net.weights.has_diagonal and net.conventions.firing != "metropolis"
        return adds_up and graph.turns.flips_one_unit and len(graph.states) > SOME_STATES

    @property
    def usual_chance(self) -> Fraction | None:
        """The probability that the caption gives once, in place of a label on each arrow."""
        graph = self.graph
        if self.temperature:
            return None
        if graph.turns.update != "random":
            return Fraction(1)
        return Fraction(1, graph.turns.net.size) if graph.is_crowded or graph.is_bare else None

    @cached_property
    def shows_widths(self) -> bool:
        """Whether widths show probabilities: under heat or beside it, and wherever they differ."""
        return any(self.graph.moves) or len(set(self.chances.values())) > 1

    def printed(self, chance: Probability) -> str:
        return self.graph.words(self.graph.words.probability(chance, self.temperature))

    def _rises(self, arc: Arc) -> bool:
        return self.graph.heights[arc[1]] > self.graph.heights[arc[0]]

    def ways(self, arc: Arc) -> list[Arc]:
        """Return those of a step and its reverse that can happen, a rising one first."""
        both = (way for way in (arc, (arc[1], arc[0])) if way in self.moves)
        return sorted(both, key=lambda way: not self._rises(way))

    def picture(self, plan: Plan, *facts: Fact) -> Drawing:
        graph = self.graph
        bars = {} if graph.options.blank else graph.bars
        nodes = tuple(
            replace(plan.nodes[node_key(s)], text=self.text(s, facts), bar=bars.get(s, ()))
            for s in graph.states
        )
        if graph.options.blank:
            return Drawing(nodes, self._blank_edges(plan))
        edges = [self._edge(x, plan) for x in graph.arcs if self.ways(x) or graph.is_tie(x)]
        for state in graph.states if graph.loops else ():
            if text := self.loop(state):
                edges.append(plan.edge(ends_of((state, state)), _LOOP, ("none", "filled"), text))
        return Drawing(nodes, tuple(edges))

    def _blank_edges(self, plan: Plan) -> tuple[Edge, ...]:
        """Lines between neighbours give nothing away, but those of jumps would."""
        graph, gap = self.graph, (TextLine(f"p={_GAP}", _LABEL_SIZE, style.GREY),)
        label = () if graph.is_crowded or graph.is_bare else gap
        pairs = graph.links if graph.turns.flips_one_unit else {}
        return tuple(plan.edge(ends, _BLANK, ("none", "none"), label) for ends in pairs)

    def text(self, state: State, facts: Sequence[Fact]) -> Stack:
        """Return what stands in a state's node."""
        graph = self.graph
        longest = 7 if graph.is_crowded and not graph.turns.layers else 10
        lines = state_lines(graph.turns, state, graph.words, longest)
        if graph.options.slide and len(lines) == 2:
            lines = tuple(replace(line, size=STATE_SIZE) for line in lines)
        told = (TextLine(self._fact(state, fact), graph.fact_size(fact)) for fact in facts)
        return (*lines, *(line for line in told if line.text))

    def _fact(self, state: State, fact: Fact) -> str:
        graph, words = self.graph, self.graph.words
        match fact:
            case "energy":
                return words(words.equation(graph.turns.net.energy_symbol, graph.energies[state]))
            case "value":
                return words(words.value(graph.energies[state]))
            case "gap":
                return f"{words(graph.turns.net.energy_symbol)} = {_GAP}"
        if graph.options.blank:
            return f"{STAY} {_GAP}"
        if loop := self.loop(state):
            return f"{STAY} {loop[0].text}"
        return "" if graph.options.loops else f"{STAY} {self.printed(ZERO)}"

    def loop(self, state: State) -> Stack:
        """Return the label of a state's loop: its chance, or the turns that can keep the state."""
        turns = self.graph.turns
        if turns.count > 1:
            rows = (turns.outcomes(state, turn, self.temperature) for turn in range(turns.count))
            names = [turns.name(turn) for turn, row in enumerate(rows) if state in row]
            return (TextLine(",".join(names), _LABEL_SIZE, bold=True),) if names else ()
        move = self.moves.get((state, state))
        return (TextLine(self.printed(move.chance), _LABEL_SIZE),) if move else ()

    def label(self, arc: Arc, direction: complex = 1) -> Stack:
        """Return the label of the line that runs in `direction` on the page."""
        graph, ways = self.graph, self.ways(arc)
        if graph.is_bare or (graph.is_crowded and not ways):
            return ()
        if not ways:
            return (TextLine(graph.words(say_as("a field of 0", "tie")), _LABEL_SIZE, style.GREY),)
        chances, usual = [self.chances[way] for way in ways], self.usual_chance
        is_known = self.is_tabulated or bool(usual and all(x == usual for x in chances))
        lines = [graph.turn_line(self.moves[ways[0]].turn, is_known)] if graph.turns.name(0) else []
        if is_known:
            return tuple(lines)
        if len(ways) == 1:
            return (*lines, TextLine(self.printed(chances[0]), _LABEL_SIZE))
        if not self._rises(ways[0]) and chances[0] == chances[1]:
            return (*lines, TextLine(f"↔{self.printed(chances[0])}", _LABEL_SIZE))
        if self.labels_one_way and self.temperature and self._rises(ways[0]):
            del ways[1]
        for way, chance in zip(ways, chances, strict=False):
            rises = self._rises(way)
            triangle = TRIANGLES[direction if way == arc else -direction][rises]
            colour = style.ORANGE if rises else style.INK
            lines.append(TextLine(triangle + self.printed(chance), _LABEL_SIZE, colour))
        return tuple(lines)

    def _edge(self, pair: Arc, plan: Plan) -> Edge:
        """Return the line of a pair: a tie if neither way can happen."""
        ways = self.ways(pair)
        arc = ways[-1] if ways else pair
        back = arc[1], arc[0]
        start, end = (plan.nodes[key].box.centre for key in ends_of(arc))
        rise, across = (end - start).imag, (end - start).real
        direction = 1j * rise / abs(rise) if rise else across / abs(across)
        label = () if ends_of(pair) in plan.hidden else self.label(arc, direction)
        edge = plan.edge(ends_of(arc), TIE, (self._head(back), self._head(arc)), label)
        # With too many lines, the two ways cannot each have their own.
        if len(ways) == 2 and self.shows_widths and len(self.chances) <= _MOST_LINES:
            return replace(edge, pen=self._pen([arc]), back=self._pen([back]))
        return replace(edge, pen=self._pen(ways)) if ways else edge

    def _head(self, arc: Arc) -> Head:
        if arc not in self.moves:
            return "none"
        return "open" if self._rises(arc) else "filled"

    def _pen(self, ways: Sequence[Arc]) -> Pen:
        """Return the pen of one way, or of a line that serves both. The last way does not rise."""
        graph, (source, target) = self.graph, ways[-1]
        if any(way in pairwise(self.run) for way in ways):
            return RUN
        is_astray = len(ways) == 1 and target in graph.roles and graph.roles[target].is_false_memory
        pen = Pen(style.SLATE, 0.9) if graph.is_crowded else Pen(style.INK, 1.4)
        if self.marks_steepest:
            pen = STEEPEST if graph.steepest.intersection(ways) else GENTLE
        elif self.temperature and self._rises((source, target)):
            pen = RISING
        elif is_astray and not self.shows_widths:
            pen = ASTRAY
        elif self.is_tabulated and graph.heights[source] == graph.heights[target]:
            pen = LEVEL
        if not self.shows_widths:
            return pen
        # A move that is sure once its turn comes is the widest, at any temperature.
        share = max(position(self.chances[way]) for way in ways)
        share *= graph.turns.net.size if graph.turns.update == "random" else 1
        widest = 2.3 if graph.is_crowded else 2.9
        if len(self.chances) > _MOST_LINES:
            widest = 1.7
        return replace(pen, width=round(_THINNEST + (widest - _THINNEST) * min(share, 1), 1))
