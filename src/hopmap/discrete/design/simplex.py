"""The dual simplex method in exact arithmetic, to confirm or mend what HiGHS proposes."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from hopmap.discrete.design.forms import ONE, Form, Point, value
from hopmap.limits import Limit

EXACT_WORK = Limit(
    "Solving inequalities that floating point cannot decide",
    20_000_000,
    "exact operations",
    "Nothing is decided. Give the fixed parameters with fewer digits, or leave out patterns.",
)


class Vertex(NamedTuple):
    """A point, and multipliers by constraint which prove that none is better."""

    point: Point
    multipliers: dict[int, Fraction]


def maximize(constraints: Sequence[Form], names: Sequence[str], basis: list[int]) -> Vertex | None:
    """Maximise the last of `names` while every constraint is ≥ 0; stop if it cannot be positive.

    `basis` lists as many constraints as there are names, to be taken as equalities at first.
    Returns None if they are singular or bound nothing. Bland's rule rules out cycling.
    """
    goal = _matrix([{names[-1]: -1}], names).transpose()
    for pivots in count():
        EXACT_WORK.enforce(pivots * len(names) * len(constraints))
        tight = [constraints[index] for index in basis]
        rows = _matrix(tight, names)
        try:
            multipliers = _solve(rows.transpose(), goal)
        except ZeroDivisionError:
            break
        if min(multipliers) < 0:
            break
        point = dict(zip(names, _solve(rows, -_matrix(tight, [ONE])), strict=True))
        point[ONE] = Fraction(1)
        broken = (index for index, form in enumerate(constraints) if value(form, point) < 0)
        if point[names[-1]] <= 0 or (entering := next(broken, None)) is None:
            return Vertex(point, {k: y for k, y in zip(basis, multipliers, strict=True) if y})
        shares = _solve(rows.transpose(), _matrix([constraints[entering]], names).transpose())
        ratios = zip(multipliers, shares, basis, strict=True)
        _, leaving = min((y / share, index) for y, share, index in ratios if share > 0)
        basis = [entering if index == leaving else index for index in basis]
    return None


def _matrix(forms: Sequence[Form], names: Sequence[str]) -> fmpq_mat:
    columns = {name: column for column, name in enumerate(names)}
    matrix = fmpq_mat(len(forms), len(names))
    for row, form in enumerate(forms):
        for name, coefficient in form.items():
            if name in columns:
                matrix[row, columns[name]] = fmpq(coefficient.numerator, coefficient.denominator)
    return matrix


def _solve(matrix: fmpq_mat, column: fmpq_mat) -> list[Fraction]:
    return [Fraction(int(entry.p), int(entry.q)) for entry in matrix.solve(column).entries()]
