"""Linear programs in exact arithmetic. A constraint is a linear form that must be ≥ 0."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import count
from math import ceil, floor
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from hopmap.discrete.design.family import ONE, Assignment, Rational
from hopmap.limits import afford

Linear = Mapping[str, Rational]
"""The coefficients of a linear form, by name."""

_ENTRY_COST = 200  # Operations for one product of two small rationals.
_NODES = 200


class Vertex(NamedTuple):
    """A point, its cost, and multipliers by constraint which prove that none costs less."""

    point: Assignment
    cost: Fraction
    multipliers: dict[int, Fraction]


class _Basis(NamedTuple):
    """Constraints that hold as equalities, and the inverse of their matrix.

    Its last column is their common point. Each other is the edge along which one of them loosens.
    """

    tight: tuple[int, ...]
    edges: fmpq_mat


class Simplex:
    """The dual simplex method, exactly: minimise `cost` while every constraint is ≥ 0.

    The first `constraints`, one for each name, meet in a corner. Along each edge from it the cost
    must rise or, if it stays, the first name that changes. Ties go to the least values in the
    order of `names`, so the method cannot cycle and the optimum is unique.

    >>> simplex = Simplex(["x", "y"], {"x": 1, "y": 2}, [{"x": 1}, {"y": 1}])
    >>> simplex.add([{"x": 2, "y": 1, ONE: -3}])
    >>> simplex.solve().cost
    Fraction(3, 2)
    """

    def __init__(self, names: Sequence[str], cost: Linear, constraints: Sequence[Linear]) -> None:
        self._names = [*names, ONE]
        self._cost = _matrix([cost], self._names)
        self._rows: list[list[fmpq]] = []
        self.add(constraints)
        edges = _matrix([*constraints[: len(names)], {ONE: 1}], self._names).inv()
        self._bases = [_Basis(tuple(range(len(names))), edges)]

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, constraints: Sequence[Linear]) -> None:
        self._rows += _matrix(constraints, self._names).tolist()

    def keep(self, count: int) -> None:
        """Remove every constraint after the first `count`, and each basis that rests on one."""
        del self._rows[count:]
        while max(self._bases[-1].tight) >= count:
            self._bases.pop()

    def solve(self, ceiling: Rational | None = None) -> Vertex | None:
        """Return the optimum, or None if no point meets the constraints.

        A vertex whose cost has reached `ceiling` is returned at once: it proves that no point is
        cheaper, though it may break a constraint.
        """
        basis, constraints = self._bases[-1], fmpq_mat(self._rows)
        size = len(basis.tight)
        for pivots in count():
            afford(
                "Solving inequalities in exact arithmetic",
                _ENTRY_COST * pivots * size * (size + len(self)),
                "Nothing is decided. Give the fixed values fewer digits, or leave out patterns.",
            )
            *slopes, cost = (self._cost * basis.edges).entries()
            point = _column(basis.edges, size)
            slacks = (constraints * point).numer_denom()[0].entries()
            worst = min(slacks)
            if worst >= 0 or (ceiling is not None and _fraction(cost) >= ceiling):
                break
            if (following := self._pivot(basis, slopes, slacks.index(worst))) is None:
                return None
            basis = following
        if basis is not self._bases[-1]:
            self._bases.append(basis)
        values = dict(zip(self._names, map(_fraction, point.entries()), strict=True))
        multipliers = {k: _fraction(y) for k, y in zip(basis.tight, slopes, strict=True) if y}
        return Vertex(values, _fraction(cost), multipliers)

    def _pivot(self, basis: _Basis, slopes: Sequence[fmpq], entering: int) -> _Basis | None:
        """Follow the edge that mends the broken constraint `entering` at the least cost."""
        tight, edges = basis
        gains = fmpq_mat([self._rows[entering]]) * edges
        rates = {edge: rate for edge, rate in enumerate(gains.entries()[:-1]) if rate > 0}
        if not rates:
            return None
        best = _least({edge: slopes[edge] / rate for edge, rate in rates.items()})
        for row in range(len(tight)):
            if len(best) > 1:
                best = _least({edge: edges[row, edge] / rates[edge] for edge in best})
        (leaving,) = best
        gains[0, leaving] -= 1
        return _Basis(
            (*tight[:leaving], entering, *tight[leaving + 1 :]),
            edges - _column(edges, leaving) / rates[leaving] * gains,
        )


def _least(values: Mapping[int, fmpq]) -> list[int]:
    least = min(values.values())
    return [key for key, each in values.items() if each == least]


def whole_optimum(simplex: Simplex) -> Assignment | None:
    """Return the cheapest point in integers that a short branch and bound finds, if any.

    The cost must have integer coefficients, and the values must be bounded from below.
    """
    best: Vertex | None = None
    pending: list[tuple[int, list[Linear]]] = [(len(simplex), [])]
    for _ in range(_NODES):
        if not pending:
            break
        kept, branch = pending.pop()
        simplex.keep(kept)
        simplex.add(branch)
        vertex = simplex.solve(best.cost if best else None)
        if vertex is None or (best and ceil(vertex.cost) >= best.cost):
            continue
        broken = [(name, x) for name, x in vertex.point.items() if x.denominator > 1]
        if not broken:
            best = vertex
            continue
        name, x = broken[0]
        # Rounding up is tried first: it seldom leaves the constraints without a solution.
        pending.append((len(simplex), [{name: -1, ONE: floor(x)}]))
        pending.append((len(simplex), [{name: 1, ONE: -ceil(x)}]))
    return best.point if best else None


def vertex_at(tight: Mapping[int, Linear], names: Sequence[str], cost: Linear) -> Vertex | None:
    """Return where the `tight` constraints meet, if they prove that no point costs less."""
    if len(tight) != len(names):
        return None
    forms = list(tight.values())
    rows = _matrix(forms, names)
    try:
        multipliers = rows.transpose().solve(_matrix([cost], names).transpose()).entries()
    except ZeroDivisionError:
        return None
    if min(multipliers) < 0:
        return None
    values = map(_fraction, rows.solve(-_matrix(forms, [ONE])).entries())
    point = dict(zip(names, values, strict=True)) | {ONE: Fraction(1)}
    used = {k: _fraction(y) for k, y in zip(tight, multipliers, strict=True) if y}
    return Vertex(point, Fraction(sum(x * point[name] for name, x in cost.items())), used)


def _matrix(forms: Sequence[Linear], names: Sequence[str]) -> fmpq_mat:
    columns = {name: column for column, name in enumerate(names)}
    matrix = fmpq_mat(len(forms), len(names))
    for row, form in enumerate(forms):
        for name, coefficient in form.items():
            if name in columns:
                matrix[row, columns[name]] = fmpq(coefficient.numerator, coefficient.denominator)
    return matrix


def _column(matrix: fmpq_mat, column: int) -> fmpq_mat:
    selector = fmpq_mat(matrix.ncols(), 1)
    selector[column, 0] = 1
    return matrix * selector


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))
