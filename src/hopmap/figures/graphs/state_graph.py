"""States joined by their moves: what the views `map`, `cube` and `reach` have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Self

from hopmap.discrete.unit_rule import ZERO
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.frame import Captioned
from hopmap.figures.geometry import Box, Drawing, Edge, Ends, Line, Shape, Stack, largest, text_size
from hopmap.figures.graphs import arrows
from hopmap.figures.graphs.arrows import (
    FEW_STATES,
    GAP_TO_FILL,
    SOME_STATES,
    Arrows,
    node_key,
    pair_of,
)
from hopmap.figures.graphs.captions import arrow_notes, run_notes, state_notes
from hopmap.figures.graphs.dynamics import Dynamics, Move, Step
from hopmap.figures.graphs.likeliest import thinned
from hopmap.figures.graphs.roles import Role, legend_of, role_notes, roles_of
from hopmap.figures.graphs.runs import check_run, given_run, sampled_run, seed_note
from hopmap.figures.graphs.state_text import row_length, state_lines
from hopmap.figures.graphs.step_table import can_tabulate, step_table
from hopmap.figures.layout import Plan, room_for
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, TRANSIENT, Look, Pen
from hopmap.figures.wording import Numbers, conventions, reports_goodness, sentences
from hopmap.limits import Limit

SecondLine = Callable[[State, Arrows], Sequence[str]]
"""What a node says under its state."""

LINES = Limit(
    "A state graph",
    130,
    "lines",
    "More would be a hairball: use the view 'matrix' for the transition probabilities.",
)

_PADDING = 22 + 12j
_SECOND_SIZE = 12


@dataclass(frozen=True)
class StateGraph:
    """The `moves` among `states` at each temperature. One plan serves all of them.

    It is `whole` if it holds every state and every move. `run` is one to highlight, or its start.
    """

    dynamics: Dynamics
    options: Options
    states: Sequence[State]
    moves: Mapping[Fraction, Mapping[Step, Move]]
    roles: Mapping[State, Role]
    run: Sequence[State]
    whole: bool = False

    @classmethod
    def of_every_state(cls, dynamics: Dynamics, options: Options) -> Self:
        net = dynamics.net
        states = net.units.every_state(net.size)
        moves = {t: dynamics.moves(states, t) for t in options.temperature or [ZERO]}
        roles = roles_of(net, states, dynamics.cycling())
        return cls(dynamics, options, states, moves, roles, given_run(dynamics, options), True)

    @property
    def joins_neighbours(self) -> bool:
        """Whether every two states one flip apart have a line, so that T changes only labels."""
        return self.whole and self.dynamics.flips_one_unit

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers.of(self.dynamics.network, self.options)

    @cached_property
    def energies(self) -> dict[State, Fraction]:
        return {state: self.dynamics.energy(state) for state in self.states}

    @cached_property
    def _has_table(self) -> bool:
        """Whether at T > 0 a table takes the place of the labels."""
        is_dense = self.joins_neighbours and len(self.states) > FEW_STATES
        return is_dense and can_tabulate(self.dynamics.net, self.energies)

    @cached_property
    def frames(self) -> list[Arrows]:
        sign = -1 if reports_goodness(self.dynamics.net) else 1
        heights = {state: sign * energy for state, energy in self.energies.items()}
        frames = []
        for temperature, moves in self.moves.items():
            run = self._run_at(temperature)
            shown = thinned(moves, run, bool(temperature)) if self.whole else moves
            brevity = len(shown) < len(moves), bool(temperature) and self._has_table
            frames.append(
                Arrows(self.dynamics, shown, temperature, self.numbers, heights, run, *brevity)
            )
        return frames

    def _run_at(self, temperature: Fraction) -> Sequence[State]:
        if len(self.run) != 1:
            check_run(self.run, self.moves[temperature])
            return self.run
        run = sampled_run(self.dynamics, self.run[0], temperature, self.options)
        if not set(run) <= set(self.states):
            raise InputError(
                "the run passes states that are not in this figure. Use the view 'reach'."
            )
        return run

    @cached_property
    def steps(self) -> list[Step]:
        """The pairs of states that need a line at some temperature."""
        if self.joins_neighbours and (len(self.states) <= SOME_STATES or self.options.blank):
            net = self.dynamics.net
            units = set(net.order if self.dynamics.update == "sequential" else range(net.size))
            return [
                (state, net.units.flipped(state, unit))
                for state in self.states
                for unit in sorted(units)
                if not state.is_on(unit)
            ]
        pairs = combinations(self.states, 2)
        steps = [step for step in pairs if any(frame.ways(step) for frame in self.frames)]
        LINES.enforce(len(steps))
        return steps

    @cached_property
    def links(self) -> dict[Ends, complex]:
        """The room for each label: for single flips, enough at any temperature."""
        least = (
            room_for(self._fullest_label)
            if self.joins_neighbours and len(self.states) <= SOME_STATES
            else 0j
        )
        return {
            pair_of(step): largest([least, *(room_for(frame.label(step)) for frame in self.frames)])
            for step in self.steps
        }

    @property
    def _fullest_label(self) -> Stack:
        size, in_turn = self.frames[0].text_size, self.dynamics.update == "sequential"
        if self._has_table and self.dynamics.net.conventions.tie != "coin":
            return (Line("0", arrows.TURN_SIZE, bold=True),) * in_turn
        ways = 1 if self._has_table or self.frames[0].labels_one_way else 2
        turn = (Line("unit 0", size, bold=True),) * in_turn
        return turn + (Line(f"↔{self._widest_chance}", size),) * ways

    @property
    def _widest_chance(self) -> str:
        return self.numbers.style.rounded(Fraction(0), 2)

    def nodes(self, second_line: SecondLine | None) -> list[Shape]:
        """Return the nodes, all of one size and not yet placed."""
        texts = [self._text(s, second_line, frame) for s in self.states for frame in self.frames]
        size = largest(map(text_size, texts))
        if texts[0][-1].size == _SECOND_SIZE:
            size = largest([size, Line(f"↺ {self._widest_chance}", _SECOND_SIZE).width])
        box = Box(0, size + complex(max(20, 0.3 * size.real), 9))
        return [Shape(node_key(state), box, self._look(state)) for state in self.states]

    def _look(self, state: State) -> Look:
        return (
            self.roles[state].look if state in self.roles and not self.options.blank else TRANSIENT
        )

    def _text(self, state: State, second_line: SecondLine | None, frame: Arrows) -> Stack:
        net = self.dynamics.net
        length = row_length(net, 7 if frame.crowded and not self.dynamics.layers else 10)
        lines = state_lines(net, state, length, self.dynamics.layers)
        return (*lines, *(Line(x, _SECOND_SIZE) for x in second_line(state, frame)))

    def picture(self, plan: Plan, frame: Arrows, second_line: SecondLine | None) -> Drawing:
        """Return the nodes and edges at one temperature."""
        nodes = [
            Shape(node.key, node.box, node.look, self._text(state, second_line, frame))
            for state in self.states
            for node in [plan.nodes[node_key(state)]]
        ]
        return Drawing(tuple(nodes), tuple(self._edges(plan, frame)))

    def _edges(self, plan: Plan, frame: Arrows) -> list[Edge]:
        if self.options.blank:
            gap = () if frame.crowded else (Line(f"p={GAP_TO_FILL}", frame.text_size, GREY),)
            # Lines between neighbours give nothing away, but those of jumps would.
            pairs = self.links if self.dynamics.flips_one_unit else {}
            return [plan.edge(pair, arrows.UNANSWERED, ("none", "none"), gap) for pair in pairs]
        steps = [step for step in self.steps if frame.ways(step) or self._shows_tie(step)]
        astray = {state for state, role in self.roles.items() if role.is_false_memory}
        return [frame.edge(step, plan, astray) for step in steps]

    def _shows_tie(self, step: Step) -> bool:
        if not self.joins_neighbours or len(self.states) > SOME_STATES:
            return False
        unit = next(i for i, (a, b) in enumerate(zip(*step, strict=True)) if a != b)
        return any(self.dynamics.net.field(state, unit) == 0 for state in step)

    def captioned(self, drawing: Drawing, frame: Arrows, notes: Sequence[str] = ()) -> Captioned:
        """Return a drawing with its legend, the notes on how to read it, and the conventions."""
        if frame.is_tabulated and not self.options.blank:
            drawing += step_table(frame, self.energies, drawing.bounds)
        pens = {edge.pen for edge in drawing.edges}
        meanings = {
            "tie (field 0)": arrows.TIE,
            "step on one level": arrows.LEVEL,
            "step into a spurious state": arrows.ASTRAY,
            "the run": arrows.RUN,
        }
        legend: dict[str, Look | Pen] = (
            {} if self.options.blank else {**legend_of(self.roles.values())}
        )
        if self.dynamics.layers:
            legend = {meaning.replace("pattern", "pair"): look for meaning, look in legend.items()}
        legend |= {meaning: pen for meaning, pen in meanings.items() if pen in pens}
        keys = ("update", "tie", *["firing"] * bool(frame.temperature), "energy_form")
        is_sampled = len(self.run) == 1 and bool(frame.temperature or frame.run[1:])
        notes = [
            *arrow_notes(frame, drawing, self.options.blank),
            *notes,
            *run_notes(frame.run),
            seed_note(self.dynamics, frame.temperature, self.options) * is_sampled,
            "? is a missing entry, which counts as 0." * ("?" in "".join(self.states)),
            *(() if self.options.blank else role_notes(self.roles)),
            *state_notes(self.dynamics),
        ]
        statement = conventions(self.dynamics.network, *keys)
        return Captioned(drawing, legend, [sentences(*notes), statement])
