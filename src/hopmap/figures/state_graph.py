"""The line between two states: its heads, its pen and its label."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, pairwise
from typing import Self

from hopmap.discrete.dynamics.updates import ZERO
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.drawing import (
    BAR_HEIGHT,
    Bar,
    Box,
    Drawing,
    Edge,
    Ends,
    Head,
    Label,
    Line,
    Shape,
    Stack,
    largest,
    straight,
    text_size,
)
from hopmap.figures.figure import Captioned, Sample, zoom_for
from hopmap.figures.layout import Links, Plan, room_for
from hopmap.figures.options import Options
from hopmap.figures.states import (
    STATE_SIZE,
    Arc,
    Moves,
    Role,
    Turns,
    check_run,
    described_roles,
    ending_bars,
    given_run,
    legend_of,
    node_key,
    role_notes,
    roles_of,
    sampled_run,
    seed_note,
    state_lines,
    steepest,
)
from hopmap.figures.style import (
    GREEN,
    GREY,
    INK,
    MIST,
    ORANGE,
    PALE_GREY,
    SHADES,
    SLATE,
    TRANSIENT,
    Pen,
)
from hopmap.figures.wording import (
    Words,
    at_temperature,
    briefly,
    position,
    reports_goodness,
    temperature_note,
    with_value,
)
from hopmap.limits import DRAWN, MAP
from hopmap.text.formula import between, fraction, rounded
from hopmap.text.message import joined, say, say_as, say_count, together
from hopmap.text.values import Text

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


Fact = Callable[[State, Arrows], str]
"""What a node says under its state."""

_MOST_MARKS_DESCRIBED = 100
_SAMPLE_BAR = tuple(zip((0.45, 0.3, 0.25), SHADES, strict=False))
_PENS = {
    TIE: say("tie (field 0)"),
    LEVEL: say("step on one level"),
    ASTRAY: say("step into a spurious state"),
    STEEPEST: say("steepest step"),
    GENTLE: say("other step"),
    RUN: say("the run"),
}


@dataclass(frozen=True)
class StateGraph:
    """The `moves` among `states` at each temperature. One plan serves all of them.

    It is `whole` if it holds every state and every move. `run` is one to highlight, or its start.
    One that `is_bare` has no labels, and one that `is_sparse` only the steepest steps.
    """

    turns: Turns
    options: Options
    states: Sequence[State]
    moves: Mapping[Fraction, Moves]
    roles: Mapping[State, Role]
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

    @cached_property
    def words(self) -> Words:
        return Words.of(self.turns.network, self.options)

    @cached_property
    def energies(self) -> dict[State, Fraction]:
        return {state: self.turns.energy(state) for state in self.states}

    @property
    def flips(self) -> list[Arc]:
        """Every two states that differ in one unit."""
        net = self.turns.net
        return [
            (state, net.units.flipped(state, unit))
            for state in self.states
            for unit in range(net.size)
            if not state.is_on(unit)
        ]

    @property
    def _is_of_flips(self) -> bool:
        return self.whole and self.turns.flips_one_unit

    @property
    def _keeps_its_places(self) -> bool:
        """Whether there is room for each flip and label, so that T and blanks move nothing."""
        is_roomy = len(self.states) <= SOME_STATES and not self.is_sparse
        return self._is_of_flips and (is_roomy or self.options.blank)

    @cached_property
    def _has_table(self) -> bool:
        """Whether at T > 0 a table takes the place of the labels."""
        is_dense = self._is_of_flips and len(self.states) > FEW_STATES and not self.is_bare
        return is_dense and can_tabulate(self.turns.net, self.energies)

    @cached_property
    def frames(self) -> list[Arrows]:
        sign = -1 if reports_goodness(self.turns.net) else 1
        heights = {state: sign * energy for state, energy in self.energies.items()}
        frames = []
        steep: frozenset[Arc] = frozenset()
        if self._is_of_flips and len(self.states) > FEW_STATES:
            steep = steepest(self.moves.get(ZERO) or self.turns.moves(self.states, ZERO), heights)
        for temperature, moves in self.moves.items():
            run = self._run_at(temperature)
            shown = thinned(moves, run, bool(temperature)) if self.whole else moves
            is_thinned = len(shown) < len(moves)
            if self.is_sparse:
                kept = {*map(frozenset, (*steep, *pairwise(run)))}
                shown = {(a, b): x for (a, b), x in moves.items() if a == b or {a, b} in kept}
            frames.append(
                Arrows(
                    *(self.turns, shown, temperature, self.words, heights, run),
                    is_thinned=is_thinned,
                    is_tabulated=bool(temperature) and self._has_table,
                    is_bare=self.is_bare,
                    is_compared=len(self.moves) > 1,
                    steepest=steep if len(self.moves) == 1 else (),
                )
            )
        return frames

    @cached_property
    def _bars(self) -> Mapping[State, Bar]:
        return ending_bars(self.turns) if self.whole and len(self.states) > FEW_STATES else {}

    @cached_property
    def loops(self) -> Links:
        """The room for the label of each loop."""
        labels = {s: [x.loop(s) for x in self.frames] for s in self.states if self.options.loops}
        return {ends_of((s, s)): largest(map(room_for, x)) for s, x in labels.items() if any(x)}

    def _run_at(self, temperature: Fraction) -> Sequence[State]:
        if len(self.run) != 1:
            check_run(self.run, self.moves[temperature])
            return self.run
        run = sampled_run(self.turns, self.run[0], temperature, self.options)
        if not set(run) <= set(self.states):
            raise InputError(
                "the run passes states that are not in this figure. Use the view 'reach'."
            )
        return run

    @cached_property
    def _arcs(self) -> list[Arc]:
        """The pairs of states that need a line at some temperature."""
        if self._keeps_its_places:
            return [
                arc for arc in self.flips if (_flipped_unit(arc),) in self.turns.dynamics.blocks
            ]
        pairs = combinations(self.states, 2)
        arcs = [arc for arc in pairs if any(frame.ways(arc) for frame in self.frames)]
        DRAWN.enforce(len(arcs), "A state graph", "Use the view 'matrix' for the probabilities.")
        return arcs

    @cached_property
    def links(self) -> Links:
        """The room for each label."""
        least = 0j
        if self._keeps_its_places and len(self.states) <= SOME_STATES and not self.is_bare:
            least = room_for(self._fullest_label)
        return {
            ends_of(arc): largest([least, *(room_for(frame.label(arc)) for frame in self.frames)])
            for arc in self._arcs
        }

    @property
    def _fullest_label(self) -> Stack:
        frame, in_turn = self.frames[0], self.turns.update == "sequential"
        if self._has_table and self.turns.net.conventions.tie != "coin":
            return (frame.turn_line(0, is_alone=True),) if in_turn else ()
        chance = Line(f"↔{self._widest_chance}", LABEL_SIZE)
        chances = (chance,) if self._has_table else (chance, chance)
        return (frame.turn_line(0, is_alone=False), *chances) if in_turn else chances

    @property
    def _widest_chance(self) -> str:
        return self.words(rounded(ZERO, self.words.digits(2)))

    def energy_fact(self, state: State, _: Arrows) -> str:
        return self.words(self.words.equation(self.turns.net.energy_symbol, self.energies[state]))

    def value_fact(self, state: State, _: Arrows) -> str:
        """Return the energy without its symbol, where nodes must be narrow."""
        return self.words(self.words.value(self.energies[state]))

    def stay_fact(self, state: State, frame: Arrows) -> str:
        if self.options.blank:
            return f"{STAY} {GAP}"
        chance = move.chance if (move := frame.moves.get((state, state))) else ZERO
        return f"{STAY} {self.words(self.words.probability(chance, frame.temperature))}"

    def nodes(self, fact: Fact | None) -> list[Shape]:
        """Return the nodes, all of one size and not yet placed."""
        texts = [self._text(state, fact, frame) for state in self.states for frame in self.frames]
        if fact == self.stay_fact:
            texts.append((Line(f"{STAY} {self._widest_chance}", self._fact_size(fact)),))
        size = largest(map(text_size, texts))
        # The corners of an octagon need room.
        box = Box(
            0,
            size
            + complex(
                max(26 if fact and len(self.states) <= SOME_STATES else 20, 0.36 * size.real), 9
            ),
        )
        if self._bars:
            box = Box(0, box.size + 0.8j * BAR_HEIGHT)
        return [
            Shape(node_key(s), box, self.roles[s].look if s in self.roles else TRANSIENT)
            for s in self.states
        ]

    def _fact_size(self, fact: Fact) -> float:
        if len(self.states) > SOME_STATES:
            return STATE_SIZE
        if self.options.slide:
            return LABEL_SIZE
        if len(self.states) <= FEW_STATES:
            return 12
        return STATE_SIZE if fact == self.value_fact else LABEL_SIZE

    def _text(self, state: State, fact: Fact | None, frame: Arrows) -> Stack:
        longest = 7 if frame.crowded and not self.turns.layers else 10
        lines = state_lines(self.turns, state, self.words, longest)
        if self.options.slide and len(lines) == 2:
            lines = tuple(replace(line, size=STATE_SIZE) for line in lines)
        return (*lines, Line(fact(state, frame), self._fact_size(fact))) if fact else lines

    def picture(self, plan: Plan, frame: Arrows, fact: Fact | None) -> Drawing:
        """Return the nodes and edges at one temperature."""
        bars = {} if self.options.blank else self._bars
        nodes = [
            replace(plan.nodes[node_key(s)], text=self._text(s, fact, frame), bar=bars.get(s, ()))
            for s in self.states
        ]
        loops = [
            plan.edge(ends_of((state, state)), Pen(SLATE), ("none", "filled"), text)
            for state in self.states
            if self.loops and not self.options.blank and (text := frame.loop(state))
        ]
        return Drawing(tuple(nodes), (*self._edges(plan, frame), *loops))

    def _edges(self, plan: Plan, frame: Arrows) -> list[Edge]:
        if self.options.blank:
            gap = () if frame.crowded or self.is_bare else (Line(f"p={GAP}", LABEL_SIZE, GREY),)
            # Lines between neighbours give nothing away, but those of jumps would.
            pairs = self.links if self.turns.flips_one_unit else {}
            return [plan.edge(pair, UNANSWERED, ("none", "none"), gap) for pair in pairs]
        astray = {state for state, role in self.roles.items() if role.is_false_memory}
        arcs = [arc for arc in self._arcs if frame.ways(arc) or self._shows_tie(arc)]
        unlabelled = self._unlabelled(plan, frame)
        edges = {arc: frame.edge(arc, plan, astray) for arc in arcs}
        return [
            replace(edge, text=()) if arc in unlabelled else edge for arc, edge in edges.items()
        ]

    def _unlabelled(self, plan: Plan, frame: Arrows) -> list[Arc]:
        """Return the lines whose labels would hide another line, and so go into a note."""
        if self.options.blank:
            return []
        return [arc for arc in self._arcs if ends_of(arc) in plan.hidden and frame.label(arc)]

    def _shows_tie(self, arc: Arc) -> bool:
        if not self._keeps_its_places:
            return False
        return any(self.turns.net.field_at(state, _flipped_unit(arc)) == 0 for state in arc)

    def captioned(
        self, drawing: Drawing, plan: Plan, frame: Arrows, note: Text | None
    ) -> Captioned:
        """Return a drawing with its legend, the notes on how to read it, and the conventions."""
        if frame.is_tabulated and not self.options.blank:
            drawing += step_table(frame, self.energies, drawing.bounds)
        notes: list[Text | None] = [temperature_note(*self.moves)]
        if self.is_sparse:
            notes.append(
                briefly(
                    say("Only each state's steepest step is drawn."), say("only the steepest steps")
                )
            )
        if frame.steepest and (self.is_sparse or not frame.temperature) and not self.options.blank:
            notes.append(say("Of equally steep steps, that of the first unit counts."))
        notes += [
            *arrow_notes(frame, drawing, self.options.blank),
            *(unlabelled_note(x, self._unlabelled(plan, x)) for x in self.frames),
            note,
            run_note(frame.run),
        ]
        if len(self.run) == 1 and (frame.temperature or frame.run[1:]):
            notes.append(seed_note(self.turns, frame.temperature, self.options))
        if any("?" in line.text for node in drawing.nodes for line in node.text):
            notes.append(say("? is a missing entry, which counts as 0."))
        notes += [*role_notes(self.roles), *state_notes(self.turns, self.words)]
        keys = ("update", "tie", "firing") if frame.temperature else ("update", "tie")
        notes.append(self.words.conventions(self.turns.network, *keys, "energy_form"))
        if len({bar for bar in self._bars.values() if len(bar) == 1}) == len(SHADES):
            notes.append(say("In a bar, white stands for all the smaller basins."))
        legend = self._legend(drawing, frame)
        return Captioned(self.words, drawing, legend, notes, list(self._described(frame)))

    def _legend(self, drawing: Drawing, frame: Arrows) -> dict[Text, Sample]:
        legend: dict[Text, Sample] = {**legend_of(self.roles.values())}
        pens = {(way.pen.colour, way.pen.dash) for way in drawing.strands}
        unused = {ASTRAY} if frame.shows_widths else set()
        if frame.temperature or not frame.steepest or self.is_sparse:
            unused.add(STEEPEST)
        for pen, meaning in _PENS.items():
            if (pen.colour, pen.dash) in pens and pen not in unused:
                legend[meaning] = pen
        if frame.shows_widths and (RISING.colour, "solid") in pens:
            is_goodness = reports_goodness(self.turns.net)
            legend[say("goodness falls") if is_goodness else say("energy rises")] = RISING
        if any(node.bar for node in drawing.nodes):
            legend[say("where runs end at $T = 0$")] = _SAMPLE_BAR
        if any(STAY in line.text for node in drawing.nodes for line in node.text):
            legend[say("probability that a step changes nothing")] = STAY
        return legend

    def _described(self, frame: Arrows) -> Iterator[Text]:
        yield say_count("A graph of {n} state.", "A graph of {n} states.", len(self.states))
        yield from described_roles(self.turns, self.roles)
        leaving = [between("→", arc) for arc in frame.moves if arc[0] != arc[1]]
        if (
            0 < len(leaving) * self.turns.net.size <= _MOST_MARKS_DESCRIBED
            and not self.options.blank
        ):
            yield say("Arrows: {arrows}.", arrows=joined(leaving))


def _flipped_unit(arc: Arc) -> int:
    return next(unit for unit, (a, b) in enumerate(zip(*arc, strict=True)) if a != b)


_LONGEST_RUN = 16
_MOST_COLUMNS = 13
_TABLE_DIGITS = 4
"""Two decimals would show most steps up as 0.00."""


def arrow_notes(frame: Arrows, drawing: Drawing, blank: bool) -> Iterator[Text | None]:
    turns, marks = frame.turns, set("".join(line.text for line in drawing.lines))
    if blank:
        yield briefly(say("Draw the arrows, give their probabilities and mark the stable states."))
    else:
        yield from _chance_notes(frame)
    if frame.is_thinned and not blank:
        yield briefly(
            say(
                "Only each state's likeliest move is drawn (of equals, one with the fewest flips)."
            ),
            say("only the likeliest moves"),
        )
    if frame.labels_one_way and "△" in marks:
        total = Fraction(1, turns.net.size if turns.update == "random" else 1)
        yield say("△ is the step up; the step down has {total} minus that.", total=fraction(total))
    elif marks.intersection("".join(TRIANGLES.values())):
        yield say("A triangle points the way of its step.")
    if any("open" in edge.heads for edge in drawing.edges):
        is_goodness = reports_goodness(turns.net)
        yield say("Open head: goodness falls.") if is_goodness else say("Open head: energy rises.")
    if any(rule.pen.colour == MIST for rule in drawing.rules):
        yield say("A grey band is one level.")
    if not blank:
        if frame.temperature:
            yield briefly(say("Shapes are for $T = 0$."), say("shapes for $T = 0$"))
        yield theorem_note(turns.net)


def theorem_note(net: Hopfield) -> Text | None:
    if net.is_classical:
        return None
    if net.weights.is_symmetric:
        return say("The energy theorem does not apply (self-connections).")
    return say("The energy theorem does not apply (asymmetry).")


def _chance_notes(frame: Arrows) -> Iterator[Text | None]:
    in_turn = frame.turns.update == "sequential"
    if in_turn and not frame.is_bare:
        yield briefly(say("Bold: the unit that is updated."))
    elif frame.turns.layers and not frame.is_bare:
        yield briefly(say("Bold: the layer that is updated."))
    if frame.shows_widths:
        yield briefly(say("A line's width shows its probability."), say("width shows probability"))
    chances = [move.chance for (a, b), move in frame.moves.items() if a != b]
    if (usual := frame.usual_chance) and usual in chances:
        if any(chance != usual for chance in chances):
            if not frame.is_bare:
                yield say(
                    "An arrow with no number has probability {chance}.", chance=fraction(usual)
                )
        elif usual != 1 and not frame.is_compared:
            yield briefly(
                say("Every arrow has probability {chance}.", chance=fraction(usual)),
                say("each arrow {chance}", chance=fraction(usual)),
            )
    elif chances:
        if in_turn:
            yield say("Probabilities hold once that unit is updated.")
        if frame.is_tabulated:
            yield _for_table(frame.words).rounding(frame.temperature)
        elif not frame.is_bare:
            yield frame.words.rounding(frame.temperature) or say("Labels are probabilities.")


def unlabelled_note(frame: Arrows, arcs: Sequence[Arc]) -> Text | None:
    chances = [
        with_value(
            between("→", way), frame.words.probability(frame.moves[way].chance, frame.temperature)
        )
        for arc in arcs
        for way in frame.ways(arc)
    ]
    if not chances:
        return None
    heat, steps = at_temperature(frame.temperature), together(*chances, gap="; ")
    return say("With no room for a label, at {heat}: {steps}.", heat=heat, steps=steps)


def run_note(run: Sequence[State]) -> Text | None:
    if len(run) == 1:
        return briefly(say("The run never leaves its start."))
    if not run or len(run[0]) > MAP.most:
        return None
    named = run if len(run) <= _LONGEST_RUN else [*run[: _LONGEST_RUN - 2], "…", run[-1]]
    return say("The run: {states}.", states=together(*named, gap=" → "))


def state_notes(turns: Turns, words: Words) -> Iterator[Text]:
    if turns.net.conventions.energy_form == "no-half" and not turns.net.patterns:
        yield say("Global and local go by the standard energy.")
    if turns.layers:
        yield briefly(say("A state has $x$ above $y$."))
    yield words.reading_states(turns.network)


def can_tabulate(net: Hopfield, energies: Mapping[State, Fraction]) -> bool:
    """Return whether flips change the energy in few ways, each with one probability at any T."""
    flips = {
        (energies[net.units.flipped(state, unit)] - energy, -field if state.is_on(unit) else field)
        for state, energy in energies.items()
        for unit, field in enumerate(net.fields(state))
    }
    return len(dict(flips)) == len(flips) <= _MOST_COLUMNS


def _for_table(words: Words) -> Words:
    return replace(words, style=replace(words.style, digits=words.digits(_TABLE_DIGITS)))


def step_table(frame: Arrows, energies: Mapping[State, Fraction], under: Box) -> Drawing:
    """Return the probability of each change of energy, in two rows below `under`."""
    chances = {energies[b] - energies[a]: m.chance for (a, b), m in frame.moves.items() if a != b}
    words, size = _for_table(frame.words), 12.5 * zoom_for(under)
    heading = say("an arrow's $Δ{energy}$", energy=frame.turns.net.energy_symbol)
    columns: list[tuple[object, object]] = [(heading, say("probability"))]
    for change, chance in sorted(chances.items()):
        columns.append((words.signed(change), words.probability(chance, frame.temperature)))
    start = at = complex(under.top_left.real, under.bottom_right.imag + 14 + 1.5 * size)
    labels: list[Label] = []
    for top, bottom in columns:
        above, below = Line(words(top), size, bold=True), Line(words(bottom), size)
        at += text_size((above, below)).real + (1.5 * size if labels else 0)
        labels += [Label(at - 0.8j * size, (above,), "end")]
        labels += [Label(at + 0.8j * size, (below,), "end")]
    return Drawing(labels=tuple(labels), rules=(Edge(straight(start, at), Pen(GREY, 0.6)),))
