"""States joined by their moves: what the views `map`, `cube` and `reach` have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Self

from hopmap.discrete.unit_rule import ZERO
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.frame import Captioned
from hopmap.figures.geometry import Box, Drawing, Edge, Line, Shape, Stack, largest, text_size
from hopmap.figures.graphs import arrows, captions
from hopmap.figures.graphs.arrows import FEW_STATES, GAP, SOME_STATES, Arrows, ends_of, thinned
from hopmap.figures.graphs.roles import (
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
from hopmap.figures.layout import Links, Plan, room_for
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, TRANSIENT, Look, Pen
from hopmap.figures.wording import Words, reports_goodness
from hopmap.limits import DRAWN
from hopmap.text.formula import between, rounded
from hopmap.text.message import joined, say, say_count
from hopmap.text.values import Text

Fact = Callable[[State, Arrows], str]
"""What a node says under its state."""

_MOST_MARKS_DESCRIBED = 100
_PENS = {
    arrows.TIE: say("tie (field 0)"),
    arrows.LEVEL: say("step on one level"),
    arrows.ASTRAY: say("step into a spurious state"),
    arrows.RUN: say("the run"),
}


@dataclass(frozen=True)
class StateGraph:
    """The `moves` among `states` at each temperature. One plan serves all of them.

    It is `whole` if it holds every state and every move. `run` is one to highlight, or its start.
    """

    turns: Turns
    options: Options
    states: Sequence[State]
    moves: Mapping[Fraction, Moves]
    roles: Mapping[State, Role]
    run: Sequence[State]
    whole: bool = False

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
        return self._is_of_flips and (len(self.states) <= SOME_STATES or self.options.blank)

    @cached_property
    def _has_table(self) -> bool:
        """Whether at T > 0 a table takes the place of the labels."""
        is_dense = self._is_of_flips and len(self.states) > FEW_STATES
        return is_dense and captions.can_tabulate(self.turns.net, self.energies)

    @cached_property
    def frames(self) -> list[Arrows]:
        sign = -1 if reports_goodness(self.turns.net) else 1
        heights = {state: sign * energy for state, energy in self.energies.items()}
        frames = []
        for temperature, moves in self.moves.items():
            run = self._run_at(temperature)
            shown = thinned(moves, run, bool(temperature)) if self.whole else moves
            brevity = len(shown) < len(moves), bool(temperature) and self._has_table
            frames.append(
                Arrows(self.turns, shown, temperature, self.words, heights, run, *brevity)
            )
        return frames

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
        if self._keeps_its_places and len(self.states) <= SOME_STATES:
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
        chance = Line(f"↔{self._widest_chance}", frame.text_size)
        chances = (chance,) if self._has_table else (chance, chance)
        return (frame.turn_line(0, is_alone=False), *chances) if in_turn else chances

    @property
    def _widest_chance(self) -> str:
        return self.words(rounded(ZERO, self.words.digits(2)))

    def energy_fact(self, state: State, _: Arrows) -> str:
        return self.words(self.words.equation(self.turns.net.energy_symbol, self.energies[state]))

    def stay_fact(self, state: State, frame: Arrows) -> str:
        if self.options.blank:
            return f"{arrows.STAY} {GAP}"
        chance = move.chance if (move := frame.moves.get((state, state))) else ZERO
        return f"{arrows.STAY} {self.words(self.words.probability(chance, frame.temperature))}"

    def nodes(self, fact: Fact | None) -> list[Shape]:
        """Return the nodes, all of one size and not yet placed."""
        texts = [self._text(state, fact, frame) for state in self.states for frame in self.frames]
        if fact:
            texts.append((Line(f"{arrows.STAY} {self._widest_chance}", self._fact_size),))
        size = largest(map(text_size, texts))
        # The corners of an octagon need room.
        box = Box(0, size + complex(max(26 if fact else 20, 0.36 * size.real), 9))
        return [
            Shape(node_key(s), box, self.roles[s].look if s in self.roles else TRANSIENT)
            for s in self.states
        ]

    @property
    def _fact_size(self) -> int:
        return 12 if len(self.states) <= SOME_STATES else 14

    def _text(self, state: State, fact: Fact | None, frame: Arrows) -> Stack:
        longest = 7 if frame.crowded and not self.turns.layers else 10
        lines = state_lines(self.turns, state, self.words, longest)
        return (*lines, Line(fact(state, frame), self._fact_size)) if fact else lines

    def picture(self, plan: Plan, frame: Arrows, fact: Fact | None) -> Drawing:
        """Return the nodes and edges at one temperature."""
        nodes = [
            Shape(node.key, node.box, node.look, self._text(state, fact, frame))
            for state in self.states
            for node in [plan.nodes[node_key(state)]]
        ]
        return Drawing(tuple(nodes), tuple(self._edges(plan, frame)))

    def _edges(self, plan: Plan, frame: Arrows) -> list[Edge]:
        if self.options.blank:
            gap = () if frame.crowded else (Line(f"p={GAP}", frame.text_size, GREY),)
            # Lines between neighbours give nothing away, but those of jumps would.
            pairs = self.links if self.turns.flips_one_unit else {}
            return [plan.edge(pair, arrows.UNANSWERED, ("none", "none"), gap) for pair in pairs]
        astray = {state for state, role in self.roles.items() if role.is_false_memory}
        arcs = [arc for arc in self._arcs if frame.ways(arc) or self._shows_tie(arc)]
        return [frame.edge(arc, plan, astray) for arc in arcs]

    def _shows_tie(self, arc: Arc) -> bool:
        if not self._keeps_its_places:
            return False
        return any(self.turns.net.field_at(state, _flipped_unit(arc)) == 0 for state in arc)

    def captioned(self, drawing: Drawing, frame: Arrows, note: Text | None = None) -> Captioned:
        """Return a drawing with its legend, the notes on how to read it, and the conventions."""
        if frame.is_tabulated and not self.options.blank:
            drawing += captions.step_table(frame, self.energies, drawing.bounds)
        pens = {edge.pen for edge in drawing.edges}
        legend: dict[Text, Look | Pen] = {**legend_of(self.roles.values())}
        legend |= {meaning: pen for pen, meaning in _PENS.items() if pen in pens}
        notes = [
            *captions.arrow_notes(frame, drawing, self.options.blank),
            note,
            captions.run_note(frame.run),
        ]
        if len(self.run) == 1 and (frame.temperature or frame.run[1:]):
            notes.append(seed_note(self.turns, frame.temperature, self.options))
        if not all(state.is_complete for state in self.states):
            notes.append(say("? is a missing entry, which counts as 0."))
        notes += [*role_notes(self.roles), *captions.state_notes(self.turns, self.words)]
        keys = ("update", "tie", "firing") if frame.temperature else ("update", "tie")
        notes.append(self.words.conventions(self.turns.network, *keys, "energy_form"))
        return Captioned(self.words, drawing, legend, notes, list(self._described(frame)))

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
