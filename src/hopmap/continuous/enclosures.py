"""Every solution of v = A·g(v) + c, each in a box that provably holds it and no other.

A box is narrowed by the map itself and by Krawczyk's operator, neither of which loses a solution,
and is cut in two when that stalls. Floats only choose where to cut.
"""

from collections import deque
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from math import asinh, sinh
from typing import NamedTuple

from flint import arb, arb_mat, ctx

from hopmap.continuous.network import Sigmoid
from hopmap.errors import LimitError
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError
from hopmap.exact.matrix import Row
from hopmap.exact.real import Number, Real
from hopmap.limits import EQUILIBRIA
from hopmap.progress import progress

_STEEPEST = 10**9
_MOST_NARROWINGS = 60_000
_RESOLUTION_BITS = 32
# Off the middle, so that a cut seldom runs through a solution.
_CUT = 0.47

Intervals = list[tuple[arb, arb]]
"""The least and the greatest value of each unit, as exact numbers."""


def _column(entries: Sequence[arb]) -> arb_mat:
    return arb_mat(len(entries), 1, list(entries))


def _diagonal(entries: Sequence[arb | int]) -> arb_mat:
    matrix = arb_mat(len(entries), len(entries))
    for index, entry in enumerate(entries):
        matrix[index, index] = entry
    return matrix


def balls_of(box: Intervals) -> list[arb]:
    return [low.union(high) for low, high in box]


def _within(box: Intervals, balls: Sequence[arb]) -> Intervals | None:
    """Return the part of `box` inside `balls`, or None if there is none."""
    part = []
    for (low, high), ball in zip(box, balls, strict=True):
        low, high = max(low, ball.lower()), min(high, ball.upper())
        if low > high:
            return None
        part.append((low, high))
    return part


def _width(box: Intervals) -> arb:
    return max((high - low).upper() for low, high in box)


class System(NamedTuple):
    """The equations v = `matrix`·g(v) + `offsets`, where g is the odd form of `sigmoid`."""

    matrix: tuple[Row, ...]
    offsets: Row
    sigmoid: Sigmoid

    @property
    def reach(self) -> int:
        """A whole number above every |v|."""
        rows = zip(self.matrix, self.offsets, strict=True)
        return 1 + int(max(sum(map(abs, row)) + abs(offset) for row, offset in rows))

    @property
    def bits(self) -> int:
        """A precision that still sees the cube of the smallest box's width."""
        return 6 * _RESOLUTION_BITS + 4 * self.reach.bit_length()


class _Operators:
    """A system's maps on boxes, at the precision that is in force."""

    def __init__(self, system: System) -> None:
        self.system, self.sigmoid, self.way = system, system.sigmoid, Balls(ctx.prec)
        self.matrix = arb_mat([[self.way.number(x) for x in row] for row in system.matrix])
        self.offsets = _column([self.way.number(x) for x in system.offsets])
        self.identity = _diagonal([1] * len(system.offsets))

    def image(self, box: Intervals) -> list[arb]:
        """Return balls that hold A·g(v) + c for every v in the box."""
        odd = self.sigmoid.odd
        outputs = [odd(self.way, low).union(odd(self.way, high)) for low, high in box]
        return list((self.matrix * _column(outputs) + self.offsets).entries())

    def slopes(self, box: Intervals) -> arb_mat:
        ranges = []
        for low, high in box:
            ends = self.sigmoid.slope(self.way, low).union(self.sigmoid.slope(self.way, high))
            ranges.append(ends.union(1) if low < 0 < high else ends)
        return _diagonal(ranges)

    def krawczyk(self, box: Intervals) -> list[arb] | None:
        """Return balls that hold every solution in the box, or None where it is singular."""
        slopes = self.slopes(box)
        try:
            inverse = (self.matrix * slopes.mid() - self.identity).inv().mid()
        except ZeroDivisionError:
            return None
        middle = [((low + high) / 2).mid() for low, high in box]
        outputs = _column([self.sigmoid.odd(self.way, value) for value in middle])
        residual = self.matrix * outputs + self.offsets - _column(middle)
        spread = self.identity + inverse - inverse * self.matrix * slopes
        reach = _column(balls_of(box)) - _column(middle)
        return list((_column(middle) - inverse * residual + spread * reach).entries())

    def narrowed(self, box: Intervals) -> Intervals | None:
        if (part := _within(box, self.image(box))) is None:
            return None
        balls = self.krawczyk(part)
        return part if balls is None else _within(part, balls)

    def root_near(self, point: Sequence[arb], radius: arb) -> "Root | None":
        """Return the solution within `radius` of `point`, if there provably is just one."""
        box = [((value - radius).lower(), (value + radius).upper()) for value in point]
        balls = self.krawczyk(box)
        if balls and all(low < x < high for (low, high), x in zip(box, balls, strict=True)):
            return Root(self.system, box)
        return None


class Root:
    """The one solution in the box `home`."""

    def __init__(self, system: System, home: Intervals) -> None:
        self.system, self.home = system, [(arb(low), arb(high)) for low, high in home]
        self._best, self._bits, self._least_bits = self.home, 0, system.bits

    def __reduce__(self) -> tuple[object, ...]:
        # Flint's numbers cannot be pickled, but an end is exactly its mantissa and exponent.
        ends = [[tuple(map(int, end.man_exp())) for end in side] for side in self.home]
        return Root, (self.system, ends)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Root) and (self.system, self.home) == (other.system, other.home)

    def box(self, bits: int = 0) -> Intervals:
        """Return the narrowest box that `bits` of precision give, or a narrower one."""
        if (bits := max(bits, self._least_bits)) > self._bits:
            with ctx.workprec(bits):
                operators = _Operators(self.system)
                while (width := _width(self._best)) > arb(2) ** -bits:
                    self._best = operators.narrowed(self._best) or self._best
                    if _width(self._best) > width * 0.99:
                        break
            self._bits = bits
        return self._best

    def holds(self, box: Intervals) -> bool:
        """Return whether `box` lies in `home`, so that a solution in it is this one."""
        return all(
            a <= low and high <= b for (a, b), (low, high) in zip(self.home, box, strict=True)
        )

    def jacobian(self) -> arb_mat:
        """Return an enclosure of A·diag(g′(v)) − I."""
        operators = _Operators(self.system)
        return operators.matrix * operators.slopes(self.box()) - operators.identity


def solve(system: System) -> tuple[list[Root], list[Intervals]]:
    """Return the solutions that were proved, and boxes that hold any others."""
    if system.reach - 1 > _STEEPEST:
        raise LimitError(
            f"{EQUILIBRIA.job}: the gain times the sizes of a unit's weights and bias is past the "
            f"limit of {_STEEPEST:,}. Ask for 'high_gain_states', the limit of high gain."
        )
    roots: list[Root] = []
    with ctx.workprec(system.bits):
        smallest = arb(2) ** -(_RESOLUTION_BITS + system.reach.bit_length())
        operators = _Operators(system)
        specks, undecided = _specks(operators, smallest)
        for speck in specks:
            if any(root.holds(speck) for root in roots):
                continue
            found = operators.root_near([ball.mid() for ball in balls_of(speck)], 4 * smallest)
            if found and any(root.holds(found.box()) for root in roots):
                continue
            if found and not any(_within(root.box(), balls_of(found.box())) for root in roots):
                roots.append(found)
            else:
                undecided.append(speck)
        return roots, _clusters(undecided, 64 * smallest)


def _specks(operators: _Operators, smallest: arb) -> tuple[list[Intervals], list[Intervals]]:
    """Return the tiny boxes that may hold a solution, and those left when the work ran out."""
    reach = arb(operators.system.reach)
    pending = deque([[(-reach, reach)] * len(operators.system.offsets)])
    specks = []
    with progress(EQUILIBRIA.job) as advance:
        for _ in range(_MOST_NARROWINGS):
            if not pending:
                break
            box = pending.popleft()
            if part := operators.narrowed(box):
                if _width(part) < smallest:
                    specks.append(part)
                elif _width(part) < _width(box) * 0.6:
                    pending.appendleft(part)
                else:
                    pending += _halves(part)
            advance(1)
    return specks, list(pending)


def _halves(box: Intervals) -> list[Intervals]:
    """Cut on a scale that is linear where the sigmoid is steep and logarithmic where it is flat."""
    ends = [(asinh(float(low)), asinh(float(high))) for low, high in box]
    unit = max(range(len(box)), key=lambda i: ends[i][1] - ends[i][0])
    cut = arb(sinh(ends[unit][0] + _CUT * (ends[unit][1] - ends[unit][0])))
    if ends[unit][1] - ends[unit][0] < 1e-3:
        unit = max(range(len(box)), key=lambda i: (box[i][1] - box[i][0]).upper())
        cut = (box[unit][0] + _CUT * (box[unit][1] - box[unit][0])).mid()
    low, high = box[unit]
    return [[*box[:unit], half, *box[unit + 1 :]] for half in ((low, cut), (cut, high))]


def _clusters(boxes: Sequence[Intervals], gap: arb) -> list[Intervals]:
    """Return the hulls of the boxes that lie within `gap` of each other."""
    hulls: list[Intervals] = []
    for box in boxes:
        while near := [hull for hull in hulls if _are_near(hull, box, gap)]:
            hulls = [hull for hull in hulls if not any(hull is other for other in near)]
            sides = zip(box, *near, strict=True)
            box = [(min(low for low, _ in side), max(high for _, high in side)) for side in sides]
        hulls.append(box)
    return hulls


def _are_near(left: Intervals, right: Intervals, gap: arb) -> bool:
    return not any(a - d > gap or c - b > gap for (a, b), (c, d) in zip(left, right, strict=True))


_Plan = list[tuple[int, int]]
"""For each unit a sign and a leader, of which it is that multiple. The sign may be 0."""


def coordinates(root: Root) -> list[Number]:
    """Return the solution's v. The precision in force must be that of its system.

    No enclosure shows that a unit is exactly 0, but a symmetry of the equations can: if they keep
    some units at 0 and others equal or opposite, the solution is one of a smaller system.
    """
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


def _leaders(plan: _Plan) -> list[int]:
    return sorted({leader for sign, leader in plan if sign})


def _apparent(balls: Sequence[arb]) -> _Plan:
    """Return the symmetry that the enclosures suggest."""
    choices = [(sign, leader) for leader in range(len(balls)) for sign in (0, 1, -1)]
    return [next((s, i) for s, i in choices if ball.overlaps(s * balls[i])) for ball in balls]


def _equations(system: System, plan: _Plan) -> list[Row]:
    """Return each unit's weights from the leaders, and then its offset."""
    equations = []
    for row, offset in zip(system.matrix, system.offsets, strict=True):
        weights = dict.fromkeys(_leaders(plan), Fraction(0))
        for weight, (sign, leader) in zip(row, plan, strict=True):
            if sign:
                weights[leader] += sign * weight
        equations.append((*weights.values(), offset))
    return equations


def _kept(system: System, plan: _Plan) -> _Plan:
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


def _reduced(root: Root, plan: _Plan) -> Root | None:
    """Return the solution in the leaders alone, if it is provably the same one."""
    leaders, equations = _leaders(plan), _equations(root.system, plan)
    matrix = tuple(equations[leader][:-1] for leader in leaders)
    offsets = tuple(equations[leader][-1] for leader in leaders)
    smaller = _Operators(System(matrix, offsets, root.system.sigmoid))
    balls = balls_of(root.box())
    radius = min((high - low).lower() for low, high in root.home) / 1024
    if (found := smaller.root_near([balls[leader].mid() for leader in leaders], radius)) is None:
        return None
    own = dict(zip(leaders, balls_of(found.box()), strict=True))
    whole = [sign * own[leader] if sign else arb(0) for sign, leader in plan]
    return found if root.holds([(ball.lower(), ball.upper()) for ball in whole]) else None
