"""States joined by their moves: what the views `map`, `cube` and `reach` have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, pairwise
from typing import Self

from hopmap.discrete.unit_rule import ZERO
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.frame import Captioned, Sample
from hopmap.figures.geometry import (
    BAR_HEIGHT,
    Bar,
    Box,
    Drawing,
    Edge,
    Line,
    Shape,
    Stack,
    largest,
    text_size,
)
from hopmap.figures.graphs import arrows, captions
from hopmap.figures.graphs.arrows import FEW_STATES, GAP, SOME_STATES, Arrows, ends_of, thinned
from hopmap.figures.graphs.descents import ending_bars, steepest
from hopmap.figures.graphs.roles import (
    STATE_SIZE,
    Role,
    described_roles,
    legend_of,
    node_key,
    role_notes,
    roles_of,
    state_lines,
)
from hopmap.figures.graphs.turns import (
    Arc,
    Moves,
    Turns,
    check_run,
    given_run,
    sampled_run,
    seed_note,
)
from hopmap.figures.options import Options
from hopmap.figures.plans import Links, Plan, room_for
from hopmap.figures.style import GREY, SHADES, SLATE, TRANSIENT, Pen
from hopmap.figures.wording import Words, briefly, reports_goodness, temperature_note
from hopmap.limits import DRAWN
from hopmap.text.formula import between, rounded
from hopmap.text.message import joined, say, say_count
from hopmap.text.values import Text

Fact = Callable[[State, Arrows], str]
"""What a node says under its state."""

_MOST_MARKS_DESCRIBED = 100
_SAMPLE_BAR = tuple(zip((0.45, 0.3, 0.25), SHADES, strict=False))
_PENS = {
    arrows.TIE: say("tie (field 0)"),
    arrows.LEVEL: say("step on one level"),
    arrows.ASTRAY: say("step into a spurious state"),
    arrows.STEEPEST: say("steepest step"),
    arrows.GENTLE: say("other step"),
    arrows.RUN: say("the run"),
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
        return is_dense and captions.can_tabulate(self.turns.net, self.energies)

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
        chance = Line(f"↔{self._widest_chance}", arrows.LABEL_SIZE)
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
            return f"{arrows.STAY} {GAP}"
        chance = move.chance if (move := frame.moves.get((state, state))) else ZERO
        return f"{arrows.STAY} {self.words(self.words.probability(chance, frame.temperature))}"

    def nodes(self, fact: Fact | None) -> list[Shape]:
        """Return the nodes, all of one size and not yet placed."""
        texts = [self._text(state, fact, frame) for state in self.states for frame in self.frames]
        if fact == self.stay_fact:
            texts.append((Line(f"{arrows.STAY} {self._widest_chance}", self._fact_size(fact)),))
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
            return arrows.LABEL_SIZE
        if len(self.states) <= FEW_STATES:
            return 12
        return STATE_SIZE if fact == self.value_fact else arrows.LABEL_SIZE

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
            gap = (
                ()
                if frame.crowded or self.is_bare
                else (Line(f"p={GAP}", arrows.LABEL_SIZE, GREY),)
            )
            # Lines between neighbours give nothing away, but those of jumps would.
            pairs = self.links if self.turns.flips_one_unit else {}
            return [plan.edge(pair, arrows.UNANSWERED, ("none", "none"), gap) for pair in pairs]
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
            drawing += captions.step_table(frame, self.energies, drawing.bounds)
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
            *captions.arrow_notes(frame, drawing, self.options.blank),
            *(captions.unlabelled_note(x, self._unlabelled(plan, x)) for x in self.frames),
            note,
            captions.run_note(frame.run),
        ]
        if len(self.run) == 1 and (frame.temperature or frame.run[1:]):
            notes.append(seed_note(self.turns, frame.temperature, self.options))
        if any("?" in line.text for node in drawing.nodes for line in node.text):
            notes.append(say("? is a missing entry, which counts as 0."))
        notes += [*role_notes(self.roles), *captions.state_notes(self.turns, self.words)]
        keys = ("update", "tie", "firing") if frame.temperature else ("update", "tie")
        notes.append(self.words.conventions(self.turns.network, *keys, "energy_form"))
        if len({bar for bar in self._bars.values() if len(bar) == 1}) == len(SHADES):
            notes.append(say("In a bar, white stands for all the smaller basins."))
        legend = self._legend(drawing, frame)
        return Captioned(self.words, drawing, legend, notes, list(self._described(frame)))

    def _legend(self, drawing: Drawing, frame: Arrows) -> dict[Text, Sample]:
        legend: dict[Text, Sample] = {**legend_of(self.roles.values())}
        pens = {(way.pen.colour, way.pen.dash) for way in drawing.strands}
        unused = {arrows.ASTRAY} if frame.shows_widths else set()
        if frame.temperature or not frame.steepest or self.is_sparse:
            unused.add(arrows.STEEPEST)
        for pen, meaning in _PENS.items():
            if (pen.colour, pen.dash) in pens and pen not in unused:
                legend[meaning] = pen
        if frame.shows_widths and (arrows.RISING.colour, "solid") in pens:
            is_goodness = reports_goodness(self.turns.net)
            legend[say("goodness falls") if is_goodness else say("energy rises")] = arrows.RISING
        if any(node.bar for node in drawing.nodes):
            legend[say("where runs end at $T = 0$")] = _SAMPLE_BAR
        if any(arrows.STAY in line.text for node in drawing.nodes for line in node.text):
            legend[say("probability that a step changes nothing")] = arrows.STAY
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
