"""The coordinates of a certified solution, as numbers.

No enclosure shows that a unit is exactly 0, but a symmetry of the equations can: if they keep some
units at 0 and others equal or opposite, the solution is one of a smaller system.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from flint import arb

from hopmap.continuous.enclosures import Root, System, balls_of
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError
from hopmap.exact.matrix import Row
from hopmap.exact.real import Number, Real

Plan = list[tuple[int, int]]
"""For each unit a sign and a leader, of which it is that multiple. The sign may be 0."""


def coordinates(root: Root) -> list[Number]:
    """Return the solution's v. The precision in force must be that of its system."""
    plan = _kept(root.system, _apparent(balls_of(root.box())))
    if not _leaders(plan):
        return [Fraction(0)] * len(plan)
    if len(_leaders(plan)) == len(plan) or (reduced := _reduced(root, plan)) is None:
        reduced, plan = root, [(1, unit) for unit in range(len(plan))]
    rows = zip(_leaders(plan), reduced.system.matrix, reduced.system.offsets, strict=True)
    values = {
        leader: Real(partial(_enclosure, reduced, index), closed=False) if any(row) else offset
        for index, (leader, row, offset) in enumerate(rows)
    }
    return [sign * values[leader] if sign else Fraction(0) for sign, leader in plan]


def _enclosure(root: Root, unit: int, way: Arithmetic) -> arb:
    if not isinstance(way, Balls):
        raise OutOfReachError
    return balls_of(root.box(way.bits))[unit]


def _leaders(plan: Plan) -> list[int]:
    return sorted({leader for sign, leader in plan if sign})


def _apparent(balls: Sequence[arb]) -> Plan:
    return [
        next(
            (sign, leader)
            for leader, other in enumerate(balls)
            for sign in (0, 1, -1)
            if ball.overlaps(sign * other)
        )
        for ball in balls
    ]


def _equations(system: System, plan: Plan) -> list[Row]:
    """Return each unit's weights from the leaders, and then its offset."""
    return [
        (
            *(
                sum(w * sign for w, (sign, own) in zip(row, plan, strict=True) if own == leader)
                for leader in _leaders(plan)
            ),
            offset,
        )
        for row, offset in zip(system.matrix, system.offsets, strict=True)
    ]


def _kept(system: System, plan: Plan) -> Plan:
    """Split the plan until the equations keep to it."""
    firsts: dict[tuple[int, Row], tuple[int, int]] = {}
    finer = []
    for unit, ((sign, leader), row) in enumerate(zip(plan, _equations(system, plan), strict=True)):
        if sign:
            own, first = firsts.setdefault((leader, tuple(sign * x for x in row)), (sign, unit))
            finer.append((sign * own, first))
        else:
            finer.append((int(any(row)), unit))
    return plan if finer == plan else _kept(system, finer)


def _reduced(root: Root, plan: Plan) -> Root | None:
    """Return the solution in the leaders alone, if it is provably the same one."""
    leaders, equations = _leaders(plan), _equations(root.system, plan)
    smaller = replace(
        root.system,
        matrix=tuple(equations[leader][:-1] for leader in leaders),
        offsets=tuple(equations[leader][-1] for leader in leaders),
    )
    balls = balls_of(root.box())
    radius = min((high - low).lower() for low, high in root.home) / 1024
    if (found := smaller.root_near([balls[leader].mid() for leader in leaders], radius)) is None:
        return None
    own = dict(zip(leaders, balls_of(found.box()), strict=True))
    whole = [sign * own[leader] if sign else arb(0) for sign, leader in plan]
    return found if root.holds([(ball.lower(), ball.upper()) for ball in whole]) else None
