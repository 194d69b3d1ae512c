"""What the figures of states show: the moves, a run, and the role of each state."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, groupby, islice
from math import ceil, sqrt
from typing import Self

from hopmap.discrete.bam.network import Bam
from hopmap.discrete.dynamics.basins import Basins, Runs, members
from hopmap.discrete.dynamics.ending_asks import attractors
from hopmap.discrete.dynamics.updates import Dynamics, Probability, Transition, changing_units
from hopmap.discrete.minima.classification import Minimum, classify
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.sampling import walk
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.figures.options import Options, read_free
from hopmap.figures.render import style
from hopmap.figures.render.drawing import Bar, Stack, TextLine
from hopmap.figures.render.style import GREY, SHADES, Look, Pen
from hopmap.figures.wording import FigureWords, briefly, chance_note, state_name
from hopmap.limits import DRAWN, STEPS
from hopmap.networks.network import Network
from hopmap.read.states import read_state, read_states
from hopmap.text.message import Message, listed, say, say_as
from hopmap.text.values import Text

Arc = tuple[State, State]
TransitionsByArc = Mapping[Arc, Transition]

STATE_SIZE = 17
WANTED = Look("wanted", "rounded", style.MID_BLUE, Pen(style.BLUE, 1.3), double=True)
NEGATIVE = Look("negative", "rounded", style.PALE_BLUE, Pen(style.BLUE, 2.6))
SPURIOUS = Look("spurious", "octagon", style.MID_ORANGE, Pen(style.ORANGE, 2.4))
TIED = Look("tied", "octagon", style.PALE_ORANGE, Pen(style.ORANGE, 1.6, "dashed"))
CYCLING = Look("cycling", "box", style.MIST, Pen(style.INK, 2.2))
LOST = Look("lost", "rounded", style.WHITE, Pen(style.BLUE, 1.6, "dashed"))
START = Look("start", "rounded", style.PALE_GREEN, Pen(style.GREEN, 2.6, "dotted"))

_WARM_STEPS = 12
# Telling global minima from local ones takes a search of the whole space.
_MOST_UNITS_SEARCHED = 24
_MOST_MARKS_LISTED = 32
_MOST_DESCRIBED = 8
_BITS = str.maketrans("-+?", "01x")
_STABLE = (WANTED, NEGATIVE, SPURIOUS, TIED)
_ORDER = (START, *_STABLE, CYCLING, LOST)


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
        if self.update == "sequential":
            return str(self.net.unit_number(self.dynamics.blocks[turn][0]))
        return ""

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
        return sorted(state for end in ends if len(end) > 1 for state in end)

    def outcomes(self, state: State, turn: int, heat: Fraction) -> Mapping[State, Probability]:
        if self.dynamics.is_random:
            return self.dynamics.step(state, heat)
        return self.dynamics.update(state, self.dynamics.blocks[turn], heat)

    def moves(self, states: Sequence[State], temperature: Fraction) -> TransitionsByArc:
        """Return every move of every turn from `states`, staying included."""
        return {
            (state, target): Transition(state, turn, target, chance)
            for state in states
            for turn in range(self.count)
            for target, chance in self.outcomes(state, turn, temperature).items()
        }

    def reachable(self, starts: Iterable[State], turn: int = 0) -> TransitionsByArc:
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
        if self.layers:
            x = read_state(raw, self.net.units, extra="?")
            if len(x) == self.layers[0]:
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
    return [read_free(state, turns.net) for state, _ in groupby(run)]


def sampled_run(turns: Turns, start: State, temperature: Fraction, options: Options) -> list[State]:
    """Return the states that a run passes in `steps` updates, or at T = 0 until it ends."""
    steps = _WARM_STEPS if options.steps is None and temperature else options.steps
    STEPS.enforce(steps or 0)
    states = chain([start], walk(turns.dynamics, start, temperature, options.seed or 0))
    run = _until_it_ends(turns, states) if steps is None else islice(states, steps + 1)
    return [state for state, _ in groupby(run)]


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
        return chance_note(options.seed or 0)
    return None


@dataclass(frozen=True)
class StateRole:
    """`hides_tie` marks a state that only the tie rule holds, though its look does not say so."""

    look: Look
    meaning: Message
    is_false_memory: bool = False
    hides_tie: bool = False


STARTING = StateRole(START, say_as("of a run", "start"))


def node_key(state: State) -> str:
    """Return a name that every format accepts, such as ``s011``."""
    return f"s{state.translate(_BITS)}"


def state_lines(
    turns: Turns, state: State, words: FigureWords, longest: int, size: int = STATE_SIZE
) -> Stack:
    """Return a picture's rows, a BAM's x above its y, or else rows of the `longest` length."""
    net, layers = turns.net.whole, turns.layers
    if net is not turns.net:
        # A row of the state must not be taken for a state of the free units.
        state, words = net.widened(state), replace(words, style=replace(words.style, clamp=""))
    count = ceil(net.size / max(longest, ceil(sqrt(net.size))))
    length = net.shape[1] if net.shape else ceil(net.size / count)
    parts = [state[: layers[0]], state[layers[0] :]] if layers else [state]
    known = {name: part for name, part in zip("xy", parts, strict=False) if part.strip("?")}
    if layers and len(known) == 1:
        name, part = known.popitem()
        return TextLine(name, 13, GREY), TextLine(words(State(part)), 13, bold=not net.units.low)
    rows = [State(part[i : i + length]) for part in parts for i in range(0, len(part), length)]
    if len(rows) > 1:
        size = {2: 13, 3: 11, 4: 11}.get(len(rows), 8)
    return tuple(TextLine(words(row), size, bold=not net.units.low) for row in rows)


def role_of(turns: Turns, minimum: Minimum) -> StateRole:
    is_tied = not minimum.is_strict
    match minimum.kind:
        case "stored":
            meaning = say("stored pair") if turns.layers else say("stored pattern")
            return StateRole(WANTED, meaning, hides_tie=is_tied)
        case "negative":
            meaning = say("negative of a pair") if turns.layers else say("negative of a pattern")
            return StateRole(NEGATIVE, meaning, hides_tie=is_tied)
        case "global":
            return StateRole(WANTED, say("global minimum"), hides_tie=is_tied)
        case "local" if is_tied:
            return StateRole(TIED, say("stable only by the tie rule"))
        case "local" if turns.net.is_classical:
            return StateRole(SPURIOUS, say("local minimum"))
        case "local":
            return StateRole(SPURIOUS, say("stable, above the least energy"))
    if is_tied:
        return StateRole(TIED, say("spurious, stable only by the tie rule"), is_false_memory=True)
    return StateRole(SPURIOUS, say("spurious state"), is_false_memory=True)


def roles_of(
    turns: Turns, states: Collection[State], start: State | None = None
) -> dict[State, StateRole]:
    """Return the role of each of `states` that is not merely transient."""
    net = turns.net
    lost = say("pair that is not stable") if turns.layers else say("pattern that is not stable")
    roles = dict.fromkeys(net.patterns, StateRole(LOST, lost))
    on_cycle = StateRole(CYCLING, say("on a cycle that runs end in"))
    roles |= dict.fromkeys(turns.cycling(start), on_cycle)
    roles |= {
        state: StateRole(TIED, say("ties leave gaps"))
        for state in states
        if not state.is_complete and list(turns.dynamics.step(state)) == [state]
    }
    stable = [state for state in states if state.is_complete and not changing_units(net, state)]
    if not net.patterns and net.size > _MOST_UNITS_SEARCHED:
        roles |= dict.fromkeys(stable, StateRole(WANTED, say("stable state")))
    else:
        roles |= {State(minimum): role_of(turns, minimum) for minimum in classify(net, stable)}
    return {state: role for state, role in roles.items() if state in states}


def legend_of(roles: Iterable[StateRole]) -> dict[Text, Look]:
    return {role.meaning: role.look for role in sorted(roles, key=lambda r: _ORDER.index(r.look))}


def tie_note(roles: Mapping[State, StateRole]) -> Text | None:
    """Name the states that only the tie rule holds, where their look does not."""
    if not (tied := [state for state, role in roles.items() if role.hides_tie]):
        return None
    count = len(tied) + sum(role.look is TIED for role in roles.values())
    if count == sum(role.look in _STABLE for role in roles.values()) > 1:
        return say("Only the tie rule holds each stable state shown.")
    if sum(map(len, tied)) > _MOST_MARKS_LISTED:
        return say("Only the tie rule holds {count} of the stable states shown.", count=count)
    return say("Only the tie rule holds {states}.", states=listed(tied))


def theorem_note(net: Hopfield) -> Text | None:
    if net.is_classical:
        return None
    if net.weights.is_symmetric:
        return say("The energy theorem does not apply (self-connections).")
    return say("The energy theorem does not apply (asymmetry).")


def state_notes(
    turns: Turns, roles: Mapping[State, StateRole], words: FigureWords
) -> Iterator[Text | None]:
    """Say how to read a state, and what its look and its height do not tell."""
    net = turns.net
    yield tie_note(roles)
    if net.conventions.energy_form == "no-half" and not net.patterns:
        yield say("Global and local go by the standard energy.")
    if turns.layers:
        yield briefly(say("A state has $x$ above $y$."))
    yield words.reading_states(turns.network)


def described_roles(turns: Turns, roles: Mapping[State, StateRole]) -> Iterator[Text]:
    """Say in words what the looks show."""
    for meaning in legend_of(roles.values()):
        names = [state_name(turns.net, s) for s, role in roles.items() if role.meaning == meaning]
        states = listed(names, _MOST_DESCRIBED)
        yield say("Marked as “{meaning}”: {states}.", meaning=meaning, states=states)


def ending_bars(turns: Turns) -> dict[State, Bar]:
    """Return each state's chances of ending in each attractor at T = 0, if there are several.

    An attractor's own bar shows its shade. Past the last shade, the smallest basins share that.
    """
    if turns.layers or not turns.updates_every_unit:
        return {}
    basins = Basins(turns.net)
    overall = basins.shares()
    ranked = sorted(overall, key=lambda end: -overall[end])
    if len(ranked) < 2:
        return {}
    bars = {}
    for state, chances in basins.shares_by_start().items():
        shares = dict.fromkeys(SHADES, Fraction(0))
        for rank, end in enumerate(ranked):
            shares[SHADES[min(rank, len(SHADES) - 1)]] += chances[end]
        bars[state] = tuple((float(share), shade) for shade, share in shares.items() if share)
    return bars
