"""The moves that a state graph shows, under each update rule."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import count, pairwise
from typing import Self

from hopmap.analysis.basins import attractors, members
from hopmap.analysis.recall import absorption
from hopmap.analysis.updates import step_distribution
from hopmap.errors import InputError, Limit
from hopmap.models.bam import Bam
from hopmap.models.firing import ZERO, Probability
from hopmap.models.hopfield import Hopfield
from hopmap.models.network import Network
from hopmap.notation.states import State

RUN = Limit("A highlighted run", 200, "updates", "Ask for fewer steps.")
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
        ends = map(members, absorption(self.net, start)) if start else attractors(self.net)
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

    def reachable(self, start: State) -> Iterator[tuple[Step, Move]]:
        """Yield the moves that runs from `start` can take at T = 0, nearest first."""
        queue = [(start, 0)]
        seen = set(queue)
        for state, turn in queue:
            for target, chance in self.outcomes(state, turn, ZERO).items():
                yield (state, target), Move(self.turns[turn][0], chance)
                if (following := (target, (turn + 1) % len(self.turns))) not in seen:
                    seen.add(following)
                    queue.append(following)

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

    def check_run(self, run: Sequence[State], moves: Sequence[Step]) -> None:
        for step in pairwise(run):
            if step not in moves:
                raise InputError(
                    f"no update leads from {step[0]} to {step[1]} here. List every state of the "
                    "run, or give just the first."
                )


def without_repeats(run: Sequence[State]) -> list[State]:
    return [run[0], *(state for before, state in pairwise(run) if state != before)]
