"""The moves that a state graph shows, under each update rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

from hopmap.discrete.bam.network import Bam
from hopmap.discrete.dynamics.basins import Runs, attractors, members
from hopmap.discrete.dynamics.updates import step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import ZERO, Probability
from hopmap.exact.states import State
from hopmap.limits import Limit
from hopmap.networks.network import Network
from hopmap.read.states import read_state

UNITS = Limit("A graph of some states", 144, "units", "Use the view 'patterns' for one run.")
STATES = Limit(
    "A graph of some states",
    48,
    "states",
    "That would be a hairball. Use the view 'reach' from a start nearer to a pattern, or with "
    "sequential update, or 'patterns' for one run.",
)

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

    network: Hopfield | Bam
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
