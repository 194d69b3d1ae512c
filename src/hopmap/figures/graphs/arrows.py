"""The line between two states: its heads, its pen and its label."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from hopmap.exact.states import State
from hopmap.figures.charts.scales import position
from hopmap.figures.geometry import Edge, Ends, Head, Line, Stack
from hopmap.figures.graphs.roles import node_key
from hopmap.figures.graphs.turns import Arc, Moves, Turns
from hopmap.figures.plans import Plan
from hopmap.figures.style import GREEN, GREY, INK, ORANGE, PALE_GREY, SLATE, Pen
from hopmap.figures.wording import Words
from hopmap.text.message import say, say_as

TIE = Pen(GREY, 1.2, "dotted")
LEVEL = Pen(SLATE, 1.1, "dotted")
RUN = Pen(GREEN, 3.6)
ASTRAY = Pen(ORANGE, 1.7)
STEEPEST = Pen(INK, 1.9)
GENTLE = Pen(PALE_GREY, 1)
RISING = Pen(ORANGE, 1.2)
UNANSWERED = Pen(GREY, 0.8)
GAP = "___"
STAY = "↺"
FEW_STATES, SOME_STATES = 8, 16
"""Past each of these counts, a graph says less."""

_MOST_LINES = 80  # As many as the single flips of five units have.
LABEL_SIZE = 14.5
_THINNEST = 0.4
# By the direction on the page: filled, and open for a step on which the energy rises.
TRIANGLES = {1j: "▼▽", -1j: "▲△", 1: "▶▷", -1: "◀◁"}


def ends_of(arc: Arc) -> Ends:
    return node_key(arc[0]), node_key(arc[1])


def thinned(moves: Moves, run: Sequence[State], is_warm: bool) -> Moves:
    """Return all moves or, of too many, those of the run, staying, and each state's likeliest."""
    leaving = [(a, b) for a, b in moves if a != b]
    jumps = len({state for state, _ in moves}) > FEW_STATES and max(map(_flips, moves)) > 1
    if not (is_warm and jumps) and len(set(map(frozenset, leaving))) <= _MOST_LINES:
        return moves
    best: dict[State, Arc] = {}
    for arc in sorted(leaving, key=_flips):
        if arc[0] not in best or moves[arc].chance > moves[best[arc[0]]].chance:
            best[arc[0]] = arc
    kept = {*best.values(), *pairwise(run)}
    return {arc: move for arc, move in moves.items() if arc in kept or arc[0] == arc[1]}


def _flips(arc: Arc) -> int:
    return (arc[0].code ^ arc[1].code).bit_count()


@dataclass(frozen=True)
class Arrows:
    """The moves at one temperature, as edges. A pair of states has one line for both ways.

    Attributes
    ----------
    heights
        Each state's energy, signed so that less is better.
    run
        The states of the highlighted run, if any.
    is_thinned
        The `moves` are only the likeliest, since all would be a hairball.
    is_tabulated
        A table gives the probabilities, so the lines do not.
    is_bare
        The lines have no labels at all.
    is_compared
        Other temperatures stand beside this one, so widths are to scale even if all are equal.
    steepest
        The moves that stand out at T = 0, if any.
    """

    turns: Turns
    moves: Moves
    temperature: Fraction
    words: Words
    heights: Mapping[State, Fraction]
    run: Sequence[State]
    is_thinned: bool
    is_tabulated: bool
    is_bare: bool
    is_compared: bool
    steepest: Collection[Arc]

    @property
    def crowded(self) -> bool:
        """Whether there are so many edges that they are thinner and say less."""
        return len(self.heights) > FEW_STATES

    @property
    def labels_one_way(self) -> bool:
        """Whether a flip's label leaves out the way down, whose probability is the rest."""
        net = self.turns.net
        adds_up = not net.weights.has_diagonal and net.conventions.firing != "metropolis"
        return adds_up and self.turns.flips_one_unit and len(self.heights) > SOME_STATES

    @property
    def usual_chance(self) -> Fraction | None:
        """The probability that the caption gives once, in place of a label on each arrow."""
        if self.temperature:
            return None
        if self.turns.update != "random":
            return Fraction(1)
        return Fraction(1, self.turns.net.size) if self.crowded or self.is_bare else None

    @cached_property
    def shows_widths(self) -> bool:
        """Whether the width of a line shows its probability."""
        if self.temperature or self.is_compared:
            return True
        chances = {move.chance for (a, b), move in self.moves.items() if a != b}
        return len(chances) > 1

    def rises(self, arc: Arc) -> bool:
        return self.heights[arc[1]] > self.heights[arc[0]]

    def ways(self, arc: Arc) -> list[Arc]:
        """Return those of a step and its reverse that can happen, a rising one first."""
        both = (way for way in (arc, (arc[1], arc[0])) if way in self.moves)
        return sorted(both, key=lambda way: not self.rises(way))

    def turn_line(self, turn: int, is_alone: bool) -> Line:
        """Name the unit or the layer. Above a probability, a bare number would look like one."""
        name = self.turns.name(turn)
        if is_alone:
            return Line(name, LABEL_SIZE, bold=True)
        words = name if self.turns.layers else self.words(say("unit {unit}", unit=int(name)))
        return Line(words, LABEL_SIZE, bold=True)

    def label(self, arc: Arc, direction: complex = 1) -> Stack:
        """Return the label of the line that runs in `direction` on the page."""
        if self.is_bare:
            return ()
        if not (ways := self.ways(arc)):
            tie = Line(self.words(say_as("a field of 0", "tie")), LABEL_SIZE, GREY)
            return () if self.crowded else (tie,)
        lines = []
        chances = [self.moves[way].chance for way in ways]
        usual = self.usual_chance
        is_known = self.is_tabulated or (usual and all(chance == usual for chance in chances))
        if self.turns.name(turn := self.moves[ways[0]].turn):
            lines.append(self.turn_line(turn, is_alone=bool(is_known)))
        if is_known:
            return tuple(lines)
        texts = [self.words(self.words.probability(p, self.temperature)) for p in chances]
        if len(ways) == 1:
            return (*lines, Line(texts[0], LABEL_SIZE))
        if not self.rises(ways[0]) and chances[0] == chances[1]:
            return (*lines, Line(f"↔{texts[0]}", LABEL_SIZE))
        if self.labels_one_way and self.temperature and self.rises(ways[0]):
            del texts[1]
        for way, text in zip(ways, texts, strict=False):
            rises = self.rises(way)
            triangle = TRIANGLES[direction if way == arc else -direction][rises]
            lines.append(Line(triangle + text, LABEL_SIZE, ORANGE if rises else INK))
        return tuple(lines)

    def edge(self, arc: Arc, plan: Plan, astray: Collection[State]) -> Edge:
        """Return the line of a pair: a tie if neither way can happen."""
        ways = self.ways(arc)
        arc = ways[-1] if ways else arc
        start, end = (plan.nodes[key].box.centre for key in ends_of(arc))
        rise, across = (end - start).imag, (end - start).real
        direction = 1j * rise / abs(rise) if rise else across / abs(across)
        back = arc[1], arc[0]
        heads = self._head(back), self._head(arc)
        edge = plan.edge(ends_of(arc), TIE, heads, self.label(arc, direction))
        if len(ways) == 2 and self.shows_widths and not self._is_dense:
            return replace(edge, pen=self._pen([arc], ()), back=self._pen([back], ()))
        return replace(edge, pen=self._pen(ways, astray)) if ways else edge

    @cached_property
    def _is_dense(self) -> bool:
        """Whether there are too many lines for each way to have its own."""
        return sum(a != b for a, b in self.moves) > _MOST_LINES

    def _pen(self, ways: Sequence[Arc], astray: Collection[State]) -> Pen:
        """Return the pen of one way, or of a line that serves both. The last way does not rise."""
        arc = ways[-1]
        if any(way in pairwise(self.run) for way in ways):
            return RUN
        pen = Pen(SLATE, 0.9) if self.crowded else Pen(INK, 1.4)
        if self.steepest and not self.temperature:
            pen = STEEPEST if any(way in self.steepest for way in ways) else GENTLE
        elif self.temperature and self.rises(arc):
            pen = RISING
        elif len(ways) == 1 and arc[1] in astray and not self.shows_widths:
            pen = ASTRAY
        elif self.is_tabulated and self.heights[arc[0]] == self.heights[arc[1]]:
            pen = LEVEL
        if not self.shows_widths:
            return pen
        return replace(pen, width=self._width(max(position(self.moves[x].chance) for x in ways)))

    def _width(self, chance: float) -> float:
        """A move that is sure once its turn comes is the widest, at any temperature."""
        share = chance * (self.turns.net.size if self.turns.update == "random" else 1)
        widest = 1.7 if self._is_dense else 2.3 if self.crowded else 2.9
        return round(_THINNEST + (widest - _THINNEST) * min(share, 1), 1)

    def loop(self, state: State) -> Stack:
        """Return the label of a state's loop: its chance, or the turns that can keep the state."""
        turns = self.turns
        if turns.count > 1:
            rows = (turns.outcomes(state, turn, self.temperature) for turn in range(turns.count))
            names = [turns.name(turn) for turn, row in enumerate(rows) if state in row]
            return (Line(",".join(names), LABEL_SIZE, bold=True),) if names else ()
        if not (move := self.moves.get((state, state))):
            return ()
        return (
            Line(self.words(self.words.probability(move.chance, self.temperature)), LABEL_SIZE),
        )

    def _head(self, arc: Arc) -> Head:
        return "none" if arc not in self.moves else "open" if self.rises(arc) else "filled"
