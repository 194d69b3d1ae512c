"""What a state is to its network, and the look that shows it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from hopmap.discrete.dynamics.updates import step_distribution
from hopmap.discrete.minima.classification import Minimum, classify
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.figures import style
from hopmap.figures.style import Look
from hopmap.figures.wording import dots
from hopmap.text.style import listed

# Telling global minima from local ones takes a search of the whole space.
_MOST_UNITS_SEARCHED = 24
_LONGEST_LIST = 50


@dataclass(frozen=True)
class Role:
    """`hides_tie` marks a state that only the tie rule holds, though its look does not say so."""

    look: Look
    meaning: str
    is_false_memory: bool = False
    hides_tie: bool = False


_KINDS = {
    "stored": (style.WANTED, "stored pattern"),
    "negative": (style.NEGATIVE, "negative of a pattern"),
    "mixture": (style.SPURIOUS, "spurious state"),
    "other": (style.SPURIOUS, "spurious state"),
    "global": (style.WANTED, "global minimum"),
    "local": (style.SPURIOUS, "local minimum"),
}
_STABLE = (style.WANTED, style.NEGATIVE, style.SPURIOUS, style.TIED)
_ORDER = (style.START, *_STABLE, style.CYCLING, style.LOST)


def role_of(net: Hopfield, minimum: Minimum) -> Role:
    look, meaning = _KINDS[minimum.kind]
    if minimum.kind == "local" and not net.is_classical:
        meaning = "stable, above the least energy"
    is_false = minimum.kind in ("mixture", "other")
    if look is style.SPURIOUS and not minimum.is_strict:
        return Role(style.TIED, f"{'spurious, ' * is_false}stable only by the tie rule", is_false)
    return Role(look, meaning, is_false, hides_tie=not minimum.is_strict)


def roles_of(
    net: Hopfield, states: Collection[State], cycling: Iterable[State]
) -> dict[State, Role]:
    """Return the role of each of `states` that is not merely transient."""
    roles = {
        state: Role(style.LOST, "pattern that is not stable")
        for state in net.patterns
        if state in states
    }
    roles |= {
        state: Role(style.CYCLING, "on a cycle that runs end in")
        for state in cycling
        if state in states
    }
    roles |= {
        state: Role(style.TIED, "ties leave gaps")
        for state in states
        if not state.is_complete and list(step_distribution(net, state)) == [state]
    }
    stable = [s for s in states if s.is_complete and not net.integers.unstable(s.values).any()]
    if not net.patterns and net.size > _MOST_UNITS_SEARCHED:
        return roles | dict.fromkeys(stable, Role(style.WANTED, "stable state"))
    return roles | {State(minimum): role_of(net, minimum) for minimum in classify(net, stable)}


def legend_of(roles: Iterable[Role]) -> dict[str, Look]:
    return {role.meaning: role.look for role in sorted(roles, key=lambda r: _ORDER.index(r.look))}


def role_notes(roles: Mapping[State, Role]) -> Iterator[str]:
    """Name the states that only the tie rule holds, where their look does not."""
    if tied := [dots(state) for state, role in roles.items() if role.hides_tie]:
        count = len(tied) + sum(role.look is style.TIED for role in roles.values())
        stable = sum(role.look in _STABLE for role in roles.values())
        names = listed(tied)
        if count == stable > 1:
            names = "each stable state shown"
        elif len(names) > _LONGEST_LIST:
            names = f"{count} of the stable states shown"
        yield f"Only the tie rule holds {names}."
