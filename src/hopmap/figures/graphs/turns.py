"""The moves and the runs that a state graph shows, for a Hopfield net or a BAM."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby, islice, pairwise
from typing import Self

from hopmap.discrete.bam.network import Bam
from hopmap.discrete.dynamics.basins import Runs, members
from hopmap.discrete.dynamics.ending_asks import attractors
from hopmap.discrete.dynamics.updates import Dynamics, Transition
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.sampling import walk
from hopmap.discrete.unit_rule import Probability
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.figures.options import Options, read_free
from hopmap.limits import DRAWN, STEPS
from hopmap.networks.network import Network
from hopmap.read.states import read_state, read_states
from hopmap.text.message import say
from hopmap.text.values import Text

Arc = tuple[State, State]
Moves = Mapping[Arc, Transition]

_WARM_STEPS = 12


@dataclass(frozen=True)
class Turns:
    """A network as turns that repeat. Under random update there is one, the whole step."""

    network: Hopfield | Bam
    dynamics: Dynamics

    @classmethod
    def of(cls, network: Network) -> Self:
        network.require_numbers()
        if isinstance(network, Bam):
            return cls(network, network.dynamics("x"))
        assert isinstance(network, Hopfield)
        return cls(network, Dynamics.of(network))

    @property
    def net(self) -> Hopfield:
        return self.dynamics.network

    @property
    def layers(self) -> tuple[int, ...]:
        """The numbers of units in x and in y, for a BAM."""
        return self.network.weights.shape if isinstance(self.network, Bam) else ()

    @property
    def count(self) -> int:
        return 1 if self.dynamics.is_random else len(self.dynamics.blocks)

    @property
    def update(self) -> str:
        return "layers" if self.layers else self.net.conventions.update

    @property
    def flips_one_unit(self) -> bool:
        return self.update in ("random", "sequential")

    @property
    def updates_every_unit(self) -> bool:
        """Where runs end is not defined if a unit never has its turn."""
        return len(set(chain(*self.dynamics.blocks))) == self.net.size

    def name(self, turn: int) -> str:
        """Return the layer, or the unit's number, whose turn it is; nothing if all are alike."""
        if self.layers:
            return "yx"[turn]
        return (
            str(self.net.unit_number(self.dynamics.blocks[turn][0]))
            if self.update == "sequential"
            else ""
        )

    def energy(self, state: State) -> Fraction:
        if isinstance(self.network, Bam):
            return self.network.reported_energy(self.network.split(state))
        return Fraction(self.net.reported_energy(state))

    def cycling(self, start: State | None = None) -> list[State]:
        """Return the states of the cycles that runs end in: any runs, or those from `start`."""
        if not self.updates_every_unit:
            return []
        if self.layers and self.net.conventions.tie != "coin":
            return []  # A BAM always settles.
        ends = map(members, Runs(self.dynamics, start).shares()) if start else attractors(self.net)
        return [state for end in ends if len(end) > 1 for state in end]

    def outcomes(self, state: State, turn: int, heat: Fraction) -> Mapping[State, Probability]:
        if self.dynamics.is_random:
            return self.dynamics.step(state, heat)
        return self.dynamics.update(state, self.dynamics.blocks[turn], heat)

    def moves(self, states: Sequence[State], temperature: Fraction) -> Moves:
        """Return every move of every turn from `states`, staying included."""
        return {
            (state, target): Transition(state, turn, target, chance)
            for state in states
            for turn in range(self.count)
            for target, chance in self.outcomes(state, turn, temperature).items()
        }

    def reachable(self, starts: Iterable[State], turn: int = 0) -> Moves:
        """Return the moves that runs from `starts` can take at T = 0, beginning with `turn`."""
        moves, lines = {}, set()
        for move in self.dynamics.transitions(starts, turn):
            moves[move.source, move.target] = move
            if move.source != move.target:
                lines.add(frozenset((move.source, move.target)))
            if len(lines) > DRAWN.most:
                raise DRAWN.error(
                    job="The states that can follow",
                    remedy="Use the view 'reach' from a start nearer to a pattern, or with "
                    "sequential update, or 'patterns' for one run.",
                )
        return moves

    def read_start(self, raw: object) -> State:
        """Read a state that may have gaps; for a BAM also layer x alone, with y missing."""
        if self.layers and len(x := read_state(raw, self.net.units, extra="?")) == self.layers[0]:
            return State(x.ljust(self.net.size, "?"))
        return read_free(raw, self.net, extra="?")


def given_run(turns: Turns, options: Options) -> list[State]:
    """Return the states of `run` or `state`: all of a run, just its start, or none."""
    if options.run is None and options.state is None:
        if options.sampling:
            raise InputError(f"{options.sampling[0]}: it is for a run. Give its start as 'run'.")
        return []
    with located("state" if options.run is None else "run"):
        if options.run is not None and options.state is not None:
            raise InputError("'state' is the start of a run too. Leave one of the two out.")
        if options.blank:
            raise InputError("a blank figure shows no run. Leave one of the two out.")
        run = _read_run(turns, options.state if options.run is None else options.run)
    if len(run) > 1 and options.sampling:
        raise InputError(f"{options.sampling[0]}: the run is listed in full. Leave it out.")
    return run


def _read_run(turns: Turns, raw: object) -> list[State]:
    """Read a list of states, or a single one such as ``(1, 0, 1)``."""
    with suppress(InputError):
        return [turns.read_start(raw)]
    if not (run := read_states(raw, turns.net.units, turns.net.whole.size)):
        raise InputError("it is empty. Give the first state, or all of them.")
    return _without_repeats(read_free(state, turns.net) for state in run)


def sampled_run(turns: Turns, start: State, temperature: Fraction, options: Options) -> list[State]:
    """Return the states that a run passes in `steps` updates, or at T = 0 until it ends."""
    steps = _WARM_STEPS if options.steps is None and temperature else options.steps
    STEPS.enforce(steps or 0)
    states = chain([start], walk(turns.dynamics, start, temperature, options.seed or 0))
    run = _until_it_ends(turns, states) if steps is None else islice(states, steps + 1)
    return _without_repeats(run)


def _until_it_ends(turns: Turns, states: Iterator[State]) -> Iterator[State]:
    """Yield the states of a run at T = 0 until it is stuck, or is back where it has been."""
    seen, idle, last = set(), 0, None
    for turn, state in enumerate(states):
        yield state
        if turns.dynamics.is_random and state == last:
            # Another unit may still move. Looking at them all is slow, so it is done seldom.
            idle += 1
            if idle % len(state) == 0 and list(turns.dynamics.step(state)) == [state]:
                return
        elif (place := (state, turn % turns.count)) in seen:
            return
        else:
            seen.add(place)
            last = state


def seed_note(turns: Turns, temperature: Fraction, options: Options) -> Text | None:
    """Say that a sampled run is one of many, unless the rules leave nothing to chance."""
    if temperature or turns.dynamics.is_random or turns.net.conventions.tie == "coin":
        return say("Chance decides the run (seed {seed}).", seed=str(options.seed or 0))
    return None


def check_run(run: Sequence[State], moves: Container[Arc]) -> None:
    for arc in pairwise(run):
        if arc not in moves:
            raise InputError(
                f"run: no update leads from {arc[0]} to {arc[1]} here. List every state of the "
                "run, or give just the first."
            )


def _without_repeats(run: Iterable[State]) -> list[State]:
    return [state for state, _ in groupby(run)]
