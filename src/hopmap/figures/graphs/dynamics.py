"""The moves that a state graph shows, under each update rule."""

import random
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import count, groupby, pairwise
from typing import Self

from hopmap.analysis.basins import attractors, members
from hopmap.analysis.recall import Runs
from hopmap.analysis.updates import step_distribution
from hopmap.errors import InputError, Limit
from hopmap.models.bam import Bam
from hopmap.models.firing import ZERO, Probability
from hopmap.models.hopfield import Hopfield
from hopmap.models.network import Network
from hopmap.notation.states import State, read_state, read_states

RUN = Limit("A highlighted run", 200, "updates", "Ask for fewer steps.")
UNITS = Limit("A graph of some states", 144, "units", "Use the view 'patterns' for one run.")
STATES = Limit(
    "A graph of some states",
    48,
    "states",
    "That would be a hairball. Use the view 'reach' from a start nearer to a pattern, or with "
    "sequential update, or 'patterns' for one run.",
)
_WARM_STEPS = 12

Step = tuple[State, State]


@dataclass(frozen=True)
class Move:
    """An arrow: whose `turn` takes it (nobody's, if every step is alike), and with what chance."""

    turn: str
    chance: Probability


@dataclass(frozen=True)
class Dynamics:
    """A network as turns that repeat. Each is one step of a Hopfield net that updates its part.

    Random and synchronous update have one turn, sequential update has one for each unit of the
    order, and a BAM has one for each layer. `layers` are the numbers of units in those.
    """

    network: Network
    net: Hopfield
    turns: tuple[tuple[str, tuple[int, ...]], ...] = (("", ()),)
    layers: tuple[int, ...] = ()

    @classmethod
    def of(cls, network: Network) -> Self:
        network.require_numbers()
        if isinstance(network, Bam):
            x, y = tuple(network.layer("x")), tuple(network.layer("y"))
            return cls(network, network.hopfield, (("y", y), ("x", x)), (len(x), len(y)))
        assert isinstance(network, Hopfield)
        if network.conventions.update != "sequential":
            return cls(network, network)
        return cls(network, network, tuple((str(unit + 1), (unit,)) for unit in network.order))

    @property
    def update(self) -> str:
        return "layers" if self.layers else self.net.conventions.update

    @property
    def flips_one_unit(self) -> bool:
        return self.update in ("random", "sequential")

    @cached_property
    def _steppers(self) -> list[Hopfield]:
        conventions = self.net.conventions
        return [
            replace(self.net, conventions=replace(conventions, update="sequential", order=units))
            if units
            else self.net
            for _, units in self.turns
        ]

    def energy(self, state: State) -> Fraction:
        if isinstance(self.network, Bam):
            return self.network.reported_energy(self.network.split(state))
        return Fraction(self.net.reported_energy(state))

    def cycling(self, start: State | None = None) -> list[State]:
        """Return the states of the cycles that runs end in: any runs, or those from `start`."""
        if len(set(self.net.order)) < self.net.size and self.update == "sequential":
            return []  # Where runs end is not defined if a unit never has its turn.
        if self.layers and self.net.conventions.tie != "coin":
            return []  # A BAM always settles.
        ends = map(members, Runs(self.net, start).shares()) if start else attractors(self.net)
        return [state for end in ends if len(end) > 1 for state in end]

    def outcomes(self, state: State, turn: int, temperature: Fraction) -> dict[State, Probability]:
        """Return what the turn of that number, counted on and on, can make of `state`."""
        return dict(step_distribution(self._steppers[turn % len(self.turns)], state, temperature))

    def moves(self, states: Sequence[State], temperature: Fraction) -> dict[Step, Move]:
        """Return every move of every turn from `states`, staying included."""
        return {
            (state, target): Move(name, chance)
            for state in states
            for turn, (name, _) in enumerate(self.turns)
            for target, chance in self.outcomes(state, turn, temperature).items()
        }

    def reachable(self, starts: Iterable[State], turn: int = 0) -> dict[Step, Move]:
        """Return the moves that runs from `starts` can take at T = 0, beginning with `turn`."""
        UNITS.enforce(self.net.size)
        queue = [(start, turn) for start in starts]
        seen, states, moves = set(queue), {start for start, _ in queue}, {}
        for state, turn in queue:
            for target, chance in self.outcomes(state, turn, ZERO).items():
                moves[state, target] = Move(self.turns[turn][0], chance)
                states.add(target)
                if len(states) > STATES.most:
                    raise STATES.error()
                if (following := (target, (turn + 1) % len(self.turns))) not in seen:
                    seen.add(following)
                    queue.append(following)
        return moves

    def read_start(self, raw: object) -> State:
        """Read a state that may have gaps; for a BAM also layer x alone, with y missing."""
        start = read_state(raw, self.net.units, extra="?")
        if self.layers and len(start) == self.layers[0]:
            return State(start.ljust(self.net.size, "?"))
        return read_state(raw, self.net.units, self.net.size, extra="?")

    def read_run(self, raw: object) -> list[State]:
        """Read a list of states, or a single one such as ``(1, 0, 1)``."""
        with suppress(InputError):
            return [self.read_start(raw)]
        if not (run := read_states(raw, self.net.units, self.net.size)):
            raise InputError("it is empty. Give the first state, or all of them.")
        return without_repeats(run)

    def sampled_run(
        self, start: State, temperature: Fraction, steps: int | None, seed: int
    ) -> list[State]:
        """Return the states that a run passes in `steps` updates, or at T = 0 until it repeats."""
        steps = _WARM_STEPS if steps is None and temperature else steps
        RUN.enforce(steps or 0)
        dice, run, seen = random.Random(seed), [start], set()
        for turn in count() if steps is None else range(steps):
            row = self.outcomes(run[-1], turn, temperature)
            if steps is None:
                if (place := (run[-1], turn % len(self.turns))) in seen:
                    break
                seen.add(place)
                if len(self.turns) == 1 and len(row) > 1:
                    row.pop(run[-1], None)  # An idle update would end the run early.
            run += dice.choices(list(row), [float(chance) for chance in row.values()])
        return without_repeats(run)

    def check_run(self, run: Sequence[State], moves: Container[Step]) -> None:
        for step in pairwise(run):
            if step not in moves:
                raise InputError(
                    f"no update leads from {step[0]} to {step[1]} here. List every state of the "
                    "run, or give just the first."
                )


def without_repeats(run: Sequence[State]) -> list[State]:
    return [state for state, _ in groupby(run)]
