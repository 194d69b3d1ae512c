"""A continuous net as its gain grows, beside the discrete net with the same weights."""

from dataclasses import replace
from fractions import Fraction

from hopmap.continuous import equilibria
from hopmap.continuous.network import Continuous
from hopmap.errors import LimitError
from hopmap.exact.states import State
from hopmap.kernels.stable import stable_states
from hopmap.text.document import Table
from hopmap.text.style import Style
from hopmap.text.working import MOST_ITEMS, Working, first_few

_GAIN_FACTORS = (1, 2, 10, 100)
_MOST_NAMED = 8


def discrete_states(network: Continuous) -> tuple[list[State], list[State]]:
    """Return the discrete net's stable states: those with no field of 0, and those with one."""
    net = network.hopfield.integers
    found: tuple[list[State], list[State]] = [], []
    for state in network.units.states(stable_states(net)):
        found[0 if net.fields(state.values).all() else 1].append(state)
    return found


def high_gain_states(network: Continuous, *, working: Working | None = None) -> list[State]:
    """Return the corners that a stable equilibrium is sure to approach as the gain grows."""
    strict = discrete_states(network)[0]
    if working:
        working.say(
            f"As λ → ∞ the units become {network.units.described}, with the field h = W·s + b. "
            "Each stable state of that net with no field of 0 is the limit of a stable equilibrium."
        )
        for state in working.each(strict if network.size <= MOST_ITEMS else []):
            working.equation(
                f"h({state})", f"({first_few(network.hopfield.fields(state), working.style)})"
            )
        if network.size <= equilibria.UNITS.most:
            working.add(gain_table(network, working.style))
    return strict


def tied_remark(network: Continuous) -> str:
    if not (tied := discrete_states(network)[1]):
        return ""
    names = ", ".join(tied[:_MOST_NAMED]) + ", ..." * (len(tied) > _MOST_NAMED)
    return f"Left out, since a field is 0 and the discrete net does not decide the limit: {names}."


def gain_table(network: Continuous, style: Style) -> Table:
    """Return the stable equilibria at rising gains, each with the corner that it lies towards."""
    strict, tied = discrete_states(network)
    verdicts = dict.fromkeys(strict, "stable") | dict.fromkeys(tied, "a field is 0")
    rows = []
    for gain in (network.gain * factor for factor in _GAIN_FACTORS):
        try:
            found = equilibria.survey(replace(network, gain=gain))
        except LimitError:
            break
        stable = [each for each in found if each.stability == "stable"]
        lines = [
            [f"({style.join(map(style.number, each.activations))})", corner, verdict]
            for each in stable
            for corner in [_corner(network, each)]
            for verdict in [verdicts.get(corner, "not stable" * corner.is_complete)]
        ]
        if found.undecided or any(each.stability == "undecided" for each in found):
            lines.append(["undecided in part", "", ""])
        for index, line in enumerate(lines or [["none", "", ""]]):
            rows.append([style.number(gain) * (not index), *line])
    return Table(["gain λ", "stable equilibrium a", "corner", "in the discrete net"], rows)


def _corner(network: Continuous, equilibrium: equilibria.Equilibrium) -> State:
    """Return the sign of each potential, with ``?`` for one that is 0 or too near to tell."""
    off, on = tuple(network.units.marks)
    balls = (u if isinstance(u, Fraction) else u.ball(256) for u in equilibrium.potentials)
    return State("".join(on if u > 0 else off if u < 0 else "?" for u in balls))
