"""The equilibria of a continuous net, with certified digits and certified stability."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal

from flint import arb, arb_mat, ctx

from hopmap.continuous.coordinates import coordinates
from hopmap.continuous.enclosures import Box, Root, System, balls_of, solve
from hopmap.continuous.lyapunov import curve_text
from hopmap.continuous.motion import potential_sums
from hopmap.continuous.network import Continuous
from hopmap.exact.arithmetic import Balls
from hopmap.exact.real import Number, Real, midpoint
from hopmap.limits import Limit
from hopmap.text.document import Block, Lines, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.style import Style, counted, subscript
from hopmap.text.working import Working, first_few

UNITS = Limit(
    "The equilibria of a continuous net", 4, "units", "Ask for a 'trajectory' or a 'step'."
)


Stability = Literal["stable", "saddle", "unstable", "undecided"]
Bounds = tuple[tuple[Fraction, Fraction], ...]


@dataclass(frozen=True)
class Equilibrium:
    """A point where du/dt = 0.

    `stable` attracts all that starts near it. A `saddle` attracts along some directions and repels
    along others. `unstable` is any other point that repels along some direction.
    """

    potentials: tuple[Number, ...]
    activations: tuple[Number, ...]
    stability: Stability


@dataclass(frozen=True)
class Region:
    """Bounds on each unit, within which there may be any number of equilibria, or none."""

    potentials: Bounds
    activations: Bounds

    def text(self, style: Style) -> str:
        """Return the activations' bounds, rounded outwards."""
        scale = 10 ** (4 if style.digits is None else style.digits)
        ends = ((low * scale // 1, -(-high * scale // 1)) for low, high in self.activations)
        sides = (style.join(style.rounded(Fraction(x, scale), 4) for x in end) for end in ends)
        return " × ".join(f"[{side}]" for side in sides)


class Equilibria(list[Equilibrium], Displayed):
    """The equilibria that were proved. Any others lie in the regions of `undecided`."""

    undecided: tuple[Region, ...] = ()

    def blocks(self, style: Style | None = None) -> list[Block]:
        style = style or Style()
        lines = [f"Undecided: the region a ∈ {each.text(style)}." for each in self.undecided]
        return [*([self.table(style)] if self else []), *[Lines(lines)] * bool(lines)]

    def table(self, style: Style) -> Table:
        units = [subscript(unit + 1) for unit in range(len(self[0].activations))]
        rows = [[*map(style.number, (*e.activations, *e.potentials)), e.stability] for e in self]
        columns = [*(f"{letter}{unit}" for letter in "au" for unit in units), "stability"]
        return Table(columns, rows, keys=0)

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))


@dataclass(frozen=True)
class Undecided:
    """Stands for a count of which only a lower bound could be proved."""

    at_least: int

    def __repr__(self) -> str:
        return f"undecided (at least {self.at_least})"


def survey(network: Continuous) -> Equilibria:
    """Return every equilibrium, in order of the activations."""
    UNITS.enforce(network.size)
    roots, boxes = _solved(system := System(*network.centred, network.sigmoid))
    with ctx.workprec(system.bits):
        found = Equilibria(_equilibrium(network, root) for root in sorted(roots, key=_position))
        regions = (_region(network, box) for box in boxes)
        found.undecided = tuple(sorted(regions, key=lambda region: region.potentials))
    return found


_solved = lru_cache(maxsize=8)(solve)


def _position(root: Root) -> list[int]:
    return [round(midpoint(ball) * 2**100) for ball in balls_of(root.box())]


def _equilibrium(network: Continuous, root: Root) -> Equilibrium:
    sigmoid, point = network.sigmoid, coordinates(root)
    return Equilibrium(
        tuple(v / (sigmoid.span * network.gain) for v in point),
        tuple(sigmoid.centre + sigmoid.span * sigmoid.certified(v) for v in point),
        _stability(root.jacobian()),
    )


def _region(network: Continuous, box: Box) -> Region:
    scale, way = network.sigmoid.span * network.gain, Balls(ctx.prec)
    potentials = tuple((midpoint(low) / scale, midpoint(high) / scale) for low, high in box)
    outputs = ([network.output(way, way.number(u)) for u in side] for side in potentials)
    return Region(potentials, tuple((midpoint(a.lower()), midpoint(b.upper())) for a, b in outputs))


def _hurwitz_numbers(jacobian: arb_mat) -> list[arb]:
    """Return numbers that are all above 0 if every eigenvalue has a negative real part.

    They are the coefficients of the characteristic polynomial and its Hurwitz determinants. If one
    is below 0, some eigenvalue has a positive real part.
    """
    factors = dict(enumerate(reversed(jacobian.charpoly().coeffs())))
    minors = (
        arb_mat([[factors.get(2 * j - i + 1, 0) for j in range(order)] for i in range(order)])
        for order in range(2, jacobian.nrows())
    )
    return [*factors.values(), *(minor.det() for minor in minors)]


def _stability(jacobian: arb_mat) -> Stability:
    forward = _hurwitz_numbers(jacobian)
    if all(number > 0 for number in forward):
        return "stable"
    if not any(number < 0 for number in forward):
        return "undecided"
    return "saddle" if any(number < 0 for number in _hurwitz_numbers(-jacobian)) else "unstable"


def equilibria(network: Continuous, *, working: Working | None = None) -> Equilibria:
    """Return the equilibria, each with its stability, and any regions that are undecided."""
    found = survey(network)
    if working:
        _explain(network, found, working)
    return found


def equilibrium_count(network: Continuous, *, working: Working | None = None) -> int | Undecided:
    found = equilibria(network, working=working)
    return Undecided(len(found)) if found.undecided else len(found)


def stable_count(network: Continuous, *, working: Working | None = None) -> int | Undecided:
    """Return the number of stable equilibria."""
    found = equilibria(network, working=working)
    stabilities = [equilibrium.stability for equilibrium in found]
    count = stabilities.count("stable")
    if working:
        working.say(f"Proved stable: {count} of {len(found)}.")
    return Undecided(count) if found.undecided or "undecided" in stabilities else count


def doubts(network: Continuous) -> str:
    """Return what could not be decided, if anything."""
    found, parts = survey(network), []
    if found.undecided:
        parts.append(
            f"In {counted(len(found.undecided), 'region')} the equilibria could not be told apart "
            "or ruled out, as at a critical gain, where several merge. A slightly different gain "
            "may settle it."
        )
    if any(equilibrium.stability == "undecided" for equilibrium in found):
        parts.append(
            "Where stability is undecided, an eigenvalue of the Jacobian cannot be told from "
            "the imaginary axis."
        )
    return " ".join(parts)


def _explain(network: Continuous, found: Equilibria, working: Working) -> None:
    style = working.style
    working.say(f"At an equilibrium u = W·a + b, with {curve_text(network, style)}:")
    for unit, total_input in enumerate(potential_sums(network, style), 1):
        working.equation(f"u{subscript(unit)}", total_input)
    working.say(
        f"Interval arithmetic proves {counted(len(found), 'solution')}, and rules out any other"
        f"{' outside the undecided regions' * bool(found.undecided)}."
    )
    for region in working.each(found.undecided):
        working.say(f"There may be more, or none, with a ∈ {region.text(style)}.")
    working.say(
        "One is stable if all eigenvalues of J = W·diag(f′(u)) - I have negative real parts"
        + ": for two units, if tr J < 0 and det J > 0" * (network.size == 2)
        + "."
    )
    if found:
        tests = ["tr J", "det J"] * (network.size == 2)
        rows = [_linearised(network, equilibrium, style) for equilibrium in found]
        working.add(Table(["a", "f′(u)", *tests, "stability"], rows))


def _linearised(network: Continuous, equilibrium: Equilibrium, style: Style) -> list[str]:
    sigmoid, w = network.sigmoid, network.weights
    slopes: list[Any] = [
        sigmoid.span**2 * network.gain * Real(sigmoid.slope, sigmoid.span * network.gain * u)
        if isinstance(u, Real) or u
        else sigmoid.span**2 * network.gain
        for u in equilibrium.potentials
    ]
    vectors = [f"({first_few(vector, style)})" for vector in (equilibrium.activations, slopes)]
    tests = []
    if network.size == 2:
        first, second = (w[i][i] * slopes[i] - 1 if w[i][i] else Fraction(-1) for i in range(2))
        tests = [first + second, first * second - w[0][1] * w[1][0] * slopes[0] * slopes[1]]
    return [*vectors, *map(style.number, tests), equilibrium.stability]
