"""The equilibria of a continuous net, certified, and their limits as the gain grows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor
from typing import Literal, NamedTuple

import numpy as np
from flint import arb, arb_mat, ctx

from hopmap.continuous.enclosures import Intervals, Root, System, balls_of, coordinates, solve
from hopmap.continuous.network import Continuous, unit_columns
from hopmap.exact.arithmetic import Balls
from hopmap.exact.real import Number, Real, midpoint
from hopmap.exact.states import State
from hopmap.kernels.stable import stable_states
from hopmap.limits import EQUILIBRIA
from hopmap.text.document import Block, Lines, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.formula import between, math, rounded
from hopmap.text.message import say, say_as
from hopmap.text.style import Style
from hopmap.text.values import Deferred, Text

StabilityName = Literal["stable", "saddle", "unstable", "undecided"]
Bounds = tuple[tuple[Fraction, Fraction], ...]

STABILITIES = {
    "stable": say_as("equilibrium", "stable"),
    "saddle": say_as("equilibrium", "saddle"),
    "unstable": say_as("equilibrium", "unstable"),
    "undecided": say_as("equilibrium", "undecided"),
}


@dataclass(frozen=True)
class Equilibrium:
    """A point where du/dt = 0.

    `stable` attracts all that starts near it. A `saddle` attracts along some directions and repels
    along others. `unstable` is any other point that repels along some direction.
    """

    # Compared first: two equilibria may share a coordinate, which no enclosure could prove.
    _position: tuple[int, ...] = field(repr=False)
    potentials: tuple[Number, ...]
    activations: tuple[Number, ...]
    stability: StabilityName


@dataclass(frozen=True)
class Region:
    """Bounds on each unit, within which there may be any number of equilibria, or none."""

    potentials: Bounds
    activations: Bounds

    def formula(self) -> Text:
        """Return the activations' bounds, rounded outwards."""

        def sides(style: Style) -> Iterator[Text]:
            digits = 4 if style.digits is None else style.digits
            step = Fraction(1, 10**digits)
            for low, high in self.activations:
                ends = (rounded(x * step, digits) for x in (floor(low / step), ceil(high / step)))
                yield math("[{ends}]", ends=between(",", ends))

        return Deferred(lambda style: between("×", sides(style)))


@dataclass(frozen=True)
class Undecided:
    """Stands for a count of which only a lower bound could be proved."""

    at_least: int

    def formula(self) -> Text:
        return say("undecided (at least {count})", count=self.at_least)

    def __repr__(self) -> str:
        return str(self.formula())


class Equilibria(list[Equilibrium], Displayed):
    """The equilibria that were proved. Any others lie in the regions of `undecided`."""

    undecided: tuple[Region, ...] = ()

    @property
    def has_undecided_stability(self) -> bool:
        return any(each.stability == "undecided" for each in self)

    def number(self) -> int | Undecided:
        return Undecided(len(self)) if self.undecided else len(self)

    def number_stable(self) -> int | Undecided:
        count = sum(each.stability == "stable" for each in self)
        return Undecided(count) if self.undecided or self.has_undecided_stability else count

    def table(self) -> Table:
        rows = [[*each.activations, *each.potentials, STABILITIES[each.stability]] for each in self]
        columns = [*unit_columns(range(len(self[0].activations))), say("stability")]
        return Table(columns, rows, keys=0)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self.table()] if self else []
        if self.undecided:
            sentence = say("There may be more equilibria, or none, with $a ∈ {region}$.")
            blocks.append(Lines([sentence.filled(region=each) for each in self.undecided]))
        return blocks

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))

    def __eq__(self, other: object) -> bool:
        is_as_complete = not isinstance(other, Equilibria) or self.undecided == other.undecided
        return is_as_complete and super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def survey(network: Continuous) -> Equilibria:
    """Return every equilibrium, in order of the activations."""
    EQUILIBRIA.enforce(network.size)
    roots, boxes = _solved(system := System(*network.centred, network.sigmoid))
    with ctx.workprec(system.bits):
        found = Equilibria(_equilibrium(network, root) for root in sorted(roots, key=_position))
        regions = (_region(network, box) for box in boxes)
        found.undecided = tuple(sorted(regions, key=lambda region: region.potentials))
    return found


_solved = lru_cache(maxsize=8)(solve)


def _position(root: Root) -> tuple[int, ...]:
    return tuple(round(midpoint(ball) * 2**100) for ball in balls_of(root.box()))


def _equilibrium(network: Continuous, root: Root) -> Equilibrium:
    sigmoid, point = network.sigmoid, coordinates(root)
    return Equilibrium(
        _position(root),
        tuple(v / network.steepness for v in point),
        tuple(sigmoid.centre + sigmoid.span * sigmoid.certified(v) for v in point),
        _stability(root.jacobian()),
    )


def _region(network: Continuous, box: Intervals) -> Region:
    scale, way = network.steepness, Balls(ctx.prec)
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


def _stability(jacobian: arb_mat) -> StabilityName:
    forward = _hurwitz_numbers(jacobian)
    if all(number > 0 for number in forward):
        return "stable"
    if not any(number < 0 for number in forward):
        return "undecided"
    return "saddle" if any(number < 0 for number in _hurwitz_numbers(-jacobian)) else "unstable"


def slopes(network: Continuous, equilibrium: Equilibrium) -> tuple[Number, ...]:
    """Return f′(u) of each unit."""
    sigmoid, scale = network.sigmoid, network.steepness
    return tuple(
        sigmoid.span * scale * (Real(sigmoid.slope, scale * u) if isinstance(u, Real) or u else 1)
        for u in equilibrium.potentials
    )


def trace_and_determinant(network: Continuous, equilibrium: Equilibrium) -> tuple[Number, Number]:
    """Return those of the Jacobian W·diag(f′(u)) − I, for two units."""
    w, slope = network.weights, slopes(network, equilibrium)
    first, second = (w[i][i] * slope[i] - 1 if w[i][i] else Fraction(-1) for i in range(2))
    return first + second, first * second - w[0][1] * w[1][0] * slope[0] * slope[1]


class Corners(NamedTuple):
    """The stable states of the discrete net: those with no field of 0, and those with one."""

    strict: list[State]
    tied: list[State]


def corners(network: Continuous) -> Corners:
    net, found = network.hopfield.integers, Corners([], [])
    for state in network.units.states(stable_states(net)):
        (found.strict if net.fields(state.values).all() else found.tied).append(state)
    return found


def corner_of(network: Continuous, equilibrium: Equilibrium) -> State:
    """Return the sign of each potential, with ``?`` for one that is 0 or too near to tell."""
    balls = (u if isinstance(u, Fraction) else u.ball(256) for u in equilibrium.potentials)
    signs = np.array([[(u > 0) - (u < 0) for u in balls]], np.int8)
    return network.units.signed_states(signs)[0]
