"""The equilibria of a continuous net, certified, and their limits as the gain grows."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import arb, arb_mat, ctx

from hopmap.continuous.coordinates import coordinates
from hopmap.continuous.enclosures import Box, Root, System, balls_of, solve
from hopmap.continuous.network import Continuous
from hopmap.continuous.values import Equilibria, Equilibrium, Region, Stability, Undecided
from hopmap.exact.arithmetic import Balls
from hopmap.exact.real import Number, Real, midpoint
from hopmap.exact.states import State
from hopmap.kernels.stable import stable_states
from hopmap.limits import EQUILIBRIA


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


def count_of_all(found: Equilibria) -> int | Undecided:
    return Undecided(len(found)) if found.undecided else len(found)


def count_of_stable(found: Equilibria) -> int | Undecided:
    count = sum(each.stability == "stable" for each in found)
    return Undecided(count) if found.undecided or found.has_undecided_stability else count


def slopes(network: Continuous, equilibrium: Equilibrium) -> tuple[Number, ...]:
    """Return f′(u) of each unit."""
    sigmoid, scale = network.sigmoid, network.sigmoid.span * network.gain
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
    off, on = tuple(network.units.marks)
    balls = (u if isinstance(u, Fraction) else u.ball(256) for u in equilibrium.potentials)
    return State("".join(on if u > 0 else off if u < 0 else "?" for u in balls))
