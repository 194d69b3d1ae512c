"""The line between two states: its heads, its pen and its label."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from hopmap.exact.states import State
from hopmap.figures.geometry import Edge, Ends, Head, Line, Stack
from hopmap.figures.graphs.dynamics import Dynamics, Move, Step
from hopmap.figures.layout import Plan
from hopmap.figures.style import GREEN, GREY, INK, ORANGE, SLATE, Pen
from hopmap.figures.wording import Numbers

TIE = Pen(GREY, 1.2, "dotted")
LEVEL = Pen(SLATE, 1.1, "dotted")
RUN = Pen(GREEN, 3)
ASTRAY = Pen(ORANGE, 1.7)
UNANSWERED = Pen(GREY, 0.8)
GAP_TO_FILL = "___"
TURN_SIZE = 14.5
FEW_STATES, SOME_STATES = 8, 16
"""Past each of these counts, a graph says less."""

_BITS = str.maketrans("-+?", "01x")
# By the direction on the page: filled, and open for a step on which the energy rises.
_TRIANGLES = {1j: "▼▽", -1j: "▲△", 1: "▶▷", -1: "◀◁"}


def node_key(state: State) -> str:
    """Return a name that every format accepts, such as ``s011``."""
    return f"s{state.translate(_BITS)}"


def pair_of(step: Step) -> Ends:
    return node_key(step[0]), node_key(step[1])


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
    """

    dynamics: Dynamics
    moves: Mapping[Step, Move]
    temperature: Fraction
    numbers: Numbers
    heights: Mapping[State, Fraction]
    run: Sequence[State]
    is_thinned: bool
    is_tabulated: bool

    @property
    def crowded(self) -> bool:
        """Whether there are so many edges that they are thinner and say less."""
        return len(self.heights) > FEW_STATES

    @property
    def labels_one_way(self) -> bool:
        """Whether a flip's label leaves out the way down, whose probability is the rest."""
        net = self.dynamics.net
        adds_up = not net.weights.has_diagonal and net.conventions.firing != "metropolis"
        return adds_up and self.dynamics.flips_one_unit and len(self.heights) > SOME_STATES

    @property
    def text_size(self) -> float:
        return 14.5 if not self.crowded else 11.5 if len(self.heights) <= SOME_STATES else 10.5

    @property
    def usual_chance(self) -> Fraction | None:
        """The probability that the caption gives once, in place of a label on each arrow."""
        if self.temperature:
            return None
        if self.dynamics.update != "random":
            return Fraction(1)
        return Fraction(1, self.dynamics.net.size) if self.crowded else None

    def rises(self, step: Step) -> bool:
        return self.heights[step[1]] > self.heights[step[0]]

    def ways(self, step: Step) -> list[Step]:
        """Return those of a step and its reverse that can happen, a rising one first."""
        both = (way for way in (step, (step[1], step[0])) if way in self.moves)
        return sorted(both, key=lambda way: not self.rises(way))

    def label(self, step: Step, direction: complex = 1) -> Stack:
        """Return the label of the line that runs in `direction` on the page."""
        if not (ways := self.ways(step)):
            return () if self.crowded else (Line("tie", self.text_size, GREY),)
        lines = []
        chances = [self.moves[way].chance for way in ways]
        usual = self.usual_chance
        is_bare = self.is_tabulated or (usual and all(chance == usual for chance in chances))
        if turn := self.moves[ways[0]].turn:
            words = f"unit {turn}" if turn.isdigit() and not is_bare else turn
            lines.append(Line(words, TURN_SIZE if is_bare else self.text_size, bold=True))
        if is_bare:
            return tuple(lines)
        texts = [self.numbers.probability(chance, self.temperature) for chance in chances]
        if len(ways) == 1:
            return (*lines, Line(texts[0], self.text_size))
        if not self.rises(ways[0]) and chances[0] == chances[1]:
            return (*lines, Line(f"↔{texts[0]}", self.text_size))
        if self.labels_one_way and self.temperature and self.rises(ways[0]):
            del texts[1]
        for way, text in zip(ways, texts, strict=False):
            rises = self.rises(way)
            triangle = _TRIANGLES[direction if way == step else -direction][rises]
            lines.append(Line(triangle + text, self.text_size, ORANGE if rises else INK))
        return tuple(lines)

    def edge(self, step: Step, plan: Plan, astray: Collection[State]) -> Edge:
        """Return the line of a pair: a tie if neither way can happen."""
        ways = self.ways(step)
        step = ways[-1] if ways else step
        start, end = (plan.nodes[key].box.centre for key in pair_of(step))
        rise, across = (end - start).imag, (end - start).real
        direction = 1j * rise / abs(rise) if rise else across / abs(across)
        pen = Pen(SLATE, 0.9) if self.crowded else Pen()
        if not ways:
            pen = TIE
        elif any(way in pairwise(self.run) for way in ways):
            pen = RUN
        elif len(ways) == 1 and step[1] in astray:
            pen = ASTRAY
        elif self.is_tabulated and self.heights[step[0]] == self.heights[step[1]]:
            pen = LEVEL
        heads = self._head((step[1], step[0])), self._head(step)
        return plan.edge(pair_of(step), pen, heads, self.label(step, direction))

    def _head(self, step: Step) -> Head:
        return "none" if step not in self.moves else "open" if self.rises(step) else "filled"
