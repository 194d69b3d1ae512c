"""A state as a node: its text, what it is to its network, and the look that shows that."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil, sqrt

from hopmap.discrete.minima.classification import Minimum, classify
from hopmap.exact.states import State
from hopmap.figures import style
from hopmap.figures.geometry import Line, Stack
from hopmap.figures.graphs.turns import Turns
from hopmap.figures.style import Look
from hopmap.figures.wording import Words, state_name
from hopmap.text.message import Message, listed, say, say_as
from hopmap.text.values import Text

STATE_SIZE = 17

# Telling global minima from local ones takes a search of the whole space.
_MOST_UNITS_SEARCHED = 24
_MOST_MARKS_LISTED = 32
_MOST_DESCRIBED = 8
_BITS = str.maketrans("-+?", "01x")
_STABLE = (style.WANTED, style.NEGATIVE, style.SPURIOUS, style.TIED)
_ORDER = (style.START, *_STABLE, style.CYCLING, style.LOST)


@dataclass(frozen=True)
class Role:
    """`hides_tie` marks a state that only the tie rule holds, though its look does not say so."""

    look: Look
    meaning: Message
    is_false_memory: bool = False
    hides_tie: bool = False


START = Role(style.START, say_as("of a run", "start"))


def node_key(state: State) -> str:
    """Return a name that every format accepts, such as ``s011``."""
    return f"s{state.translate(_BITS)}"


def state_lines(
    turns: Turns, state: State, words: Words, longest: int, size: int = STATE_SIZE
) -> Stack:
    """Return a picture's rows, a BAM's x above its y, or else rows of the `longest` length."""
    net, layers = turns.net.whole, turns.layers
    if net is not turns.net:
        # A row of the state must not be taken for a state of the free units.
        state, words = net.widened(state), replace(words, style=replace(words.style, clamp=""))
    count = ceil(net.size / max(longest, ceil(sqrt(net.size))))
    length = net.shape[1] if net.shape else ceil(net.size / count)
    parts = [state[: layers[0]], state[layers[0] :]] if layers else [state]
    if layers and not all(known := [bool(part.strip("?")) for part in parts]) and any(known):
        side = known.index(True)
        name = Line("xy"[side], 13, style.GREY)
        return name, Line(words(State(parts[side])), 13, bold=not net.units.low)
    rows = [State(part[i : i + length]) for part in parts for i in range(0, len(part), length)]
    if len(rows) > 1:
        size = 13 if len(rows) < 3 else 11 if len(rows) < 5 else 8
    return tuple(Line(words(row), size, bold=not net.units.low) for row in rows)


def role_of(turns: Turns, minimum: Minimum) -> Role:
    is_tied = not minimum.is_strict
    match minimum.kind:
        case "stored":
            meaning = say("stored pair") if turns.layers else say("stored pattern")
            return Role(style.WANTED, meaning, hides_tie=is_tied)
        case "negative":
            meaning = say("negative of a pair") if turns.layers else say("negative of a pattern")
            return Role(style.NEGATIVE, meaning, hides_tie=is_tied)
        case "global":
            return Role(style.WANTED, say("global minimum"), hides_tie=is_tied)
        case "local" if is_tied:
            return Role(style.TIED, say("stable only by the tie rule"))
        case "local" if turns.net.is_classical:
            return Role(style.SPURIOUS, say("local minimum"))
        case "local":
            return Role(style.SPURIOUS, say("stable, above the least energy"))
    if is_tied:
        return Role(style.TIED, say("spurious, stable only by the tie rule"), is_false_memory=True)
    return Role(style.SPURIOUS, say("spurious state"), is_false_memory=True)


def roles_of(
    turns: Turns, states: Collection[State], start: State | None = None
) -> dict[State, Role]:
    """Return the role of each of `states` that is not merely transient."""
    net = turns.net
    lost = say("pair that is not stable") if turns.layers else say("pattern that is not stable")
    roles = dict.fromkeys(net.patterns, Role(style.LOST, lost))
    on_cycle = Role(style.CYCLING, say("on a cycle that runs end in"))
    roles |= dict.fromkeys(turns.cycling(start), on_cycle)
    roles |= {
        state: Role(style.TIED, say("ties leave gaps"))
        for state in states
        if not state.is_complete and list(turns.dynamics.step(state)) == [state]
    }
    stable = [s for s in states if s.is_complete and not net.integers.unstable(s.values).any()]
    if not net.patterns and net.size > _MOST_UNITS_SEARCHED:
        roles |= dict.fromkeys(stable, Role(style.WANTED, say("stable state")))
    else:
        roles |= {State(minimum): role_of(turns, minimum) for minimum in classify(net, stable)}
    return {state: role for state, role in roles.items() if state in states}


def legend_of(roles: Iterable[Role]) -> dict[Text, Look]:
    return {role.meaning: role.look for role in sorted(roles, key=lambda r: _ORDER.index(r.look))}


def role_notes(roles: Mapping[State, Role]) -> Iterator[Text]:
    """Name the states that only the tie rule holds, where their look does not."""
    if not (tied := [state for state, role in roles.items() if role.hides_tie]):
        return
    count = len(tied) + sum(role.look is style.TIED for role in roles.values())
    if count == sum(role.look in _STABLE for role in roles.values()) > 1:
        yield say("Only the tie rule holds each stable state shown.")
    elif sum(map(len, tied)) > _MOST_MARKS_LISTED:
        yield say("Only the tie rule holds {count} of the stable states shown.", count=count)
    else:
        yield say("Only the tie rule holds {states}.", states=listed(tied))


def described_roles(turns: Turns, roles: Mapping[State, Role]) -> Iterator[Text]:
    """Say in words what the looks show."""
    for meaning in legend_of(roles.values()):
        names = [state_name(turns.net, s) for s, role in roles.items() if role.meaning == meaning]
        states = listed(names, _MOST_DESCRIBED)
        yield say("Marked as “{meaning}”: {states}.", meaning=meaning, states=states)
