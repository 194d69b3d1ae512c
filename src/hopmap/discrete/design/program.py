"""Deciding systems of inequalities, and choosing a solution that is good to look at.

No epsilon stands for ``>``. The margin m is maximised with every form ≥ m and every unknown
between −1 and 1. If it is positive there is a solution. If it is 0, the dual values are
multipliers under which the forms cancel (Gordan's theorem), which proves that there is none.
A `Weak` form need only be ≥ 0, and the same holds (Motzkin's theorem).

Up to `MOST_EXACT` unknowns the exact simplex does it all, so a classroom example has one result
everywhere, also in a browser. Beyond, HiGHS proposes and exact arithmetic confirms.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, chain, count, islice
from math import ceil, floor, inf
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from hopmap.discrete.design.family import (
    ONE,
    Assignment,
    Form,
    Rational,
    in_integers,
    is_weak,
    negated,
    primitive,
    satisfies,
    unknowns,
    value,
    weak_if,
)
from hopmap.limits import afford
from hopmap.progress import progress

MOST_EXACT = 21
"""The unknowns of a network of 6 units."""

_MANY_COLUMNS = 300  # From here on, descent and the interior-point method are much the faster.
_LARGEST_FLOAT = 10**9  # That HiGHS works well with.
_DESCENT_STEPS, _NODES, _ROUNDINGS = 1000, 200, 40
_DENOMINATORS = (1, 10, 100, 1000)
_SOLVING_COST = 27  # Operations for each cube of the number of unknowns: 50 units can be afforded.
_ENTRY_COST = 200  # Operations for one product of two small rationals.
# A column takes the place of the constant, so that any solution can be shrunk into the box.
_UNIT, _MARGIN, _LARGEST = " unit", " margin", " largest"
_COST = {_MARGIN: -1}


@dataclass(frozen=True)
class Refutation:
    """Positive multipliers, by row, under which the forms add up to a constant ≤ 0."""

    multipliers: dict[int, int]


def decide(system: Sequence[Form]) -> Assignment | Refutation:
    """Return a point at which every form is positive, or the proof that there is none.

    >>> decide([{"a": 2, ONE: -1}, {"b": 1}, {"a": -3, ONE: 1}])
    Refutation(multipliers={0: 3, 2: 2})
    """
    return Program(system).decide(system)


def follows_from(system: Sequence[Form], others: Sequence[Form]) -> Callable[[Form], bool]:
    """Return a test of whether `system` implies one of `others`, or a form with no unknown."""
    return partial(Program([*system, *others]).implies, system)


class Program:
    """Decides one system after another, fastest when they begin with the same forms.

    The systems have the unknowns `names`, and constants about as large as those of `forms`.
    """

    def __init__(self, forms: Sequence[Form], names: Sequence[str] | None = None) -> None:
        self._scale = _constant_size(forms)
        self._columns = [*(unknowns(forms) if names is None else names), _UNIT]
        self._system: Sequence[Form] = []
        # The first row keeps the unit positive; its factor leaves the margin room.
        self._margin = _margin(self._columns, {_UNIT: len(self._columns), _MARGIN: -1})

    def decide(self, system: Sequence[Form]) -> Assignment | Refutation:
        tries_descent = not self._system and len(self._columns) >= _MANY_COLUMNS
        self._load(system)
        if tries_descent and (point := self._rounded(_descended(self._margin.rows, self._columns))):
            return point
        if point := self._rounded(self._margin.propose()):
            return point
        best = self._margin.optimum()
        if best.point[_MARGIN] > 0:
            return self._point(best.point)
        used = sorted(best.multipliers)
        factors = in_integers(best.multipliers[row] for row in used)
        return Refutation(dict(zip(used, factors, strict=True)))

    def implies(self, system: Sequence[Form], form: Form) -> bool:
        """Return whether `form` is positive wherever all of `system` is."""
        # Strict forms leave an open set: where a form that varies is 0, it is negative nearby.
        may_be_zero = not is_weak(form) and (not form or any(map(is_weak, system)))
        return isinstance(self.decide([*system, weak_if(may_be_zero, negated(form))]), Refutation)

    def _load(self, system: Sequence[Form]) -> None:
        pairs = enumerate(zip(system, self._system, strict=False))
        shared = min(len(system), len(self._system))
        kept = next((index for index, (new, old) in pairs if new is not old), shared)
        self._margin.replace_rows(kept, [_row(form, self._scale, _UNIT) for form in system[kept:]])
        self._system = list(system)

    def _rounded(self, proposal: Mapping[str, float] | None) -> Assignment | None:
        """Return a proposal in integers, if it then solves the system."""
        if proposal is None or proposal[_MARGIN] <= 1e-9:
            return None
        # Rounding this finely moves no row of small coefficients by as much as the margin.
        fineness = 2 * len(self._columns) / proposal[_MARGIN]
        point = self._point({name: round(x * fineness) for name, x in proposal.items()})
        return point if satisfies(point, self._system) else None

    def _point(self, columns: Assignment) -> Assignment:
        point = {name: columns[name] for name in self._columns}
        unit = Fraction(point.pop(_UNIT)) / self._scale
        return dict(zip((*point, ONE), in_integers((*point.values(), unit)), strict=True))


def _constant_size(forms: Iterable[Form]) -> Fraction:
    """Return the size of the largest constant, or 1 if there is none."""
    return max((abs(Fraction(form[ONE])) for form in forms if ONE in form), default=Fraction(1))


def _row(form: Form, scale: Rational, unit: str) -> Form:
    """Return `form` less the margin, with its constant scaled down and moved to `unit`."""
    row = dict(form) if is_weak(form) else {**form, _MARGIN: -1}
    if ONE in row:
        row[unit] = Fraction(row.pop(ONE)) / scale
    return row


def widest(system: Sequence[Form]) -> tuple[int, Assignment]:
    """Return a bound on the unknowns, and the point within it whose least form is largest."""
    bound, _ = _room(system)
    first, *rest = (_row(form, bound, ONE) for form in system)
    margin = _margin(unknowns(system), first)
    margin.replace_rows(0, rest)
    margin.propose()
    best = margin.optimum().point
    return bound, {name: best[name] * bound for name in margin.columns} | {ONE: 1}


def _room(system: Sequence[Form]) -> tuple[int, Assignment]:
    """Return a bound, not far above the constants if it can be, and a solution within it."""
    bound, names = ceil(_constant_size(system)), unknowns(system)
    while True:
        box = [{name: sign, ONE: bound} for name in names for sign in (1, -1)]
        if not isinstance(point := decide([*system, *box]), Refutation):
            return bound, point
        bound *= 2


def smallest(system: Sequence[Form], centre: Assignment) -> Assignment:
    """Return a solution in small integers, or in few decimals where constants demand them.

    `centre` is a solution in integers, well clear of the boundary.

    >>> smallest([{"a": 1, "b": -1}, {"b": 1}], {"a": 100, "b": 50, ONE: 1})
    {'a': 2, 'b': 1, '': 1}
    """
    scalable = not any(ONE in form for form in system)
    if 0 < len(unknowns(system)) <= MOST_EXACT:
        for denominator in _DENOMINATORS[: 1 if scalable else None]:
            if point := _least_integers(system, denominator):
                return point
    roundings = _multiples(system, centre) if scalable else _decimals(system)
    if any(map(is_weak, system)):  # An equation may be hidden among them, which no rounding meets.
        roundings = chain(islice(roundings, _ROUNDINGS), [centre])
    return next(point for point in roundings if satisfies(point, system))


def _least_integers(system: Sequence[Form], denominator: int) -> Assignment | None:
    """Search for numerators whose largest is small, and then whose sum of sizes is.

    Each is the difference of a positive part and a negative part, whose sum is its size.
    """
    names = unknowns(system)
    cost = {_LARGEST: len(names)} | {sign + name: 1 for name in names for sign in "+-"}
    simplex = _Simplex(list(cost), cost, [{name: 1} for name in cost])
    simplex.add([{_LARGEST: 1, "+" + name: -1, "-" + name: -1} for name in names])
    simplex.add([_in_parts(form, denominator) for form in system if unknowns([form])])
    if (parts := _whole_optimum(simplex)) is None:
        return None
    return {name: int(parts["+" + name] - parts["-" + name]) for name in names} | {ONE: denominator}


def _in_parts(form: Form, denominator: int) -> Form:
    """Return the row, ≥ 0, that says of the parts of integer numerators what ``form > 0`` says."""
    row = primitive({name: x for name, x in form.items() if name != ONE})
    first = next(iter(row))
    constant = Fraction(form.get(ONE, 0) * denominator * row[first], form[first])
    parts = {"+" + name: x for name, x in row.items()} | {"-" + name: -x for name, x in row.items()}
    return parts | {ONE: floor(constant) if is_weak(form) else ceil(constant) - 1}


def _multiples(system: Sequence[Form], centre: Assignment) -> Iterator[Assignment]:
    """Round a central solution ever more finely."""
    names, largest = unknowns(system), 1
    top = max((abs(int(centre[name])) for name in names), default=1)
    while True:
        yield {name: (2 * centre[name] * largest + top) // (2 * top) for name in names} | {ONE: 1}
        largest += 1 + largest // 16


def _decimals(system: Sequence[Form]) -> Iterator[Assignment]:
    _, centre = _room(system)
    for places in count():
        yield {name: round(Fraction(x * 10**places, centre[ONE])) for name, x in centre.items()}


class _Margin:
    """The largest margin that the `first` row and those added leave, with `columns` within ±1."""

    def __init__(self, columns: Sequence[str], first: Form) -> None:
        self.columns, self.rows = columns, [first]
        self._names = [*columns, _MARGIN]
        # The simplex starts with each column pushed the way that raises the first row.
        self._signs = {name: -1 if first.get(name, 0) > 0 else 1 for name in columns}
        self._box = [
            {name: side * sign, ONE: 1} for side in (1, -1) for name, sign in self._signs.items()
        ]

    def replace_rows(self, kept: int, rows: Sequence[Form]) -> None:
        """Put `rows` in the place of those that were added after the first `kept`."""
        self._simplex.keep(1 + len(self._box) + kept)
        self._simplex.add(rows)

    def propose(self) -> dict[str, float] | None:
        """Return the best point in floating point, if the system is a large one."""
        return None

    def optimum(self) -> "_Vertex":
        """Return the exact optimum, or a proof that it is not positive, by the rows added."""
        best, start = self._solved(), 1 + len(self._box)
        assert best is not None  # A margin that is low enough meets every row.
        by_row = {index - start: y for index, y in best.multipliers.items() if index >= start}
        return best._replace(multipliers=by_row)

    def _solved(self) -> "_Vertex | None":
        return self._simplex.solve(ceiling=0)

    @cached_property
    def _simplex(self) -> "_Simplex":
        return _Simplex(self._names, _COST, [self.rows[0], *self._box])


class _LargeMargin(_Margin):
    """The same, where HiGHS finds the vertex. If that fails its exact test, the simplex does."""

    def __init__(self, columns: Sequence[str], first: Form) -> None:
        import highspy

        super().__init__(columns, first)
        self._places = {name: place for place, name in enumerate(self._names)}
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.silent()
        self._highs.setOptionValue("presolve", "off")
        upper = [1.0] * len(columns) + [inf]
        self._highs.addVars(len(upper), [-x for x in upper], upper)
        self._highs.changeColCost(self._places[_MARGIN], -1.0)
        self._add([first])

    def replace_rows(self, kept: int, rows: Sequence[Form]) -> None:
        rest = list(range(1 + kept, len(self.rows)))
        self._highs.deleteRows(len(rest), rest)
        self.rows[1 + kept :] = rows
        self._add(rows)

    def _add(self, rows: Sequence[Form]) -> None:
        starts = [0, *accumulate(len(row) - (ONE in row) for row in rows)]
        self._highs.addRows(
            len(rows),
            [-_rough(row.get(ONE, 0)) for row in rows],
            [inf] * len(rows),
            starts[-1],
            starts[:-1],
            [self._places[name] for row in rows for name in row if name != ONE],
            [_rough(x) for row in rows for name, x in row.items() if name != ONE],
        )

    def propose(self) -> dict[str, float] | None:
        afford(
            "Solving the inequalities",
            _SOLVING_COST * len(self.columns) ** 3,
            "Gave up: a network may or may not exist. Use fewer patterns or at most 50 units, "
            "and do not ask for the largest margin.",
        )
        if len(self._names) < _MANY_COLUMNS or self._highs.getBasis().valid:
            self._highs.setOptionValue("solver", "simplex")
            self._highs.run()
        else:
            self._highs.setOptionValue("solver", "ipm")
            self._run_patiently()
        found = self._highs.getSolution()
        return dict(zip(self._names, found.col_value, strict=True)) if found.value_valid else None

    def _run_patiently(self) -> None:
        """Solve in another thread, so that this one can show progress and see Ctrl-C."""
        self._highs.HandleUserInterrupt = True
        thread = self._highs.startSolve()
        try:
            with progress("Solving the inequalities") as advance:
                while not self._highs.wait(0.1)[0]:
                    advance(1)
        finally:
            self._highs.cancelSolve()  # type: ignore[no-untyped-call]
            thread.join()
            self._highs.HandleUserInterrupt = False

    def _solved(self) -> "_Vertex | None":
        constraints = [self.rows[0], *self._box, *self.rows[1:]]
        vertex = _vertex_at(self._tight(), constraints, self._names)
        if vertex and (vertex.cost >= 0 or all(value(x, vertex.point) >= 0 for x in constraints)):
            return vertex
        return _Simplex(self._names, _COST, constraints).solve(ceiling=0)

    def _tight(self) -> list[int]:
        """Return the constraints that HiGHS's point rests on, numbered as the simplex has them."""
        from highspy import HighsBasisStatus as Status

        basis = self._highs.getBasis()
        rows = [row for row, status in enumerate(basis.row_status) if status != Status.kBasic]
        tight = [row + len(self._box) if row else 0 for row in rows]
        ends = zip(self._signs.values(), basis.col_status, strict=False)
        for index, (sign, status) in enumerate(ends, 1):
            if status != Status.kBasic:
                is_at_start = (status == Status.kUpper) == (sign < 0)
                tight.append(index if is_at_start else index + len(self.columns))
        return tight


def _margin(columns: Sequence[str], first: Form) -> _Margin:
    is_small = len(set(columns) - {_UNIT}) <= MOST_EXACT
    return _Margin(columns, first) if is_small else _LargeMargin(columns, first)


def _rough(number: Rational) -> float:
    if -_LARGEST_FLOAT < number < _LARGEST_FLOAT:
        return float(number)
    return float(_LARGEST_FLOAT if number > 0 else -_LARGEST_FLOAT)


def _descended(rows: Sequence[Form], names: Sequence[str]) -> dict[str, float] | None:
    """Propose values of `names` at which each row exceeds ½; other names count as 0.

    Nesterov's accelerated descent on Σ max(0, 1 − row)². Away from the limit of capacity it
    takes a few dozen steps, where a linear program takes seconds or minutes.
    """
    columns = {name: column for column, name in enumerate(names)}
    entries = (
        (index, columns[name], _rough(coefficient))
        for index, form in enumerate(rows)
        for name, coefficient in form.items()
        if name in columns
    )
    table = np.fromiter(entries, dtype=[("row", np.intp), ("column", np.intp), ("value", float)])
    row, column, values = (table[key].copy() for key in ("row", "column", "value"))
    curvature = np.bincount(column, abs(values) * np.bincount(row, abs(values))[row], len(names))
    point = ahead = np.zeros(len(names))
    for step in range(_DESCENT_STEPS):
        shortfall = np.maximum(1 - np.bincount(row, values * ahead[column], len(rows)), 0)
        if shortfall.max() < 0.5:
            return dict(zip(names, ahead.tolist(), strict=True)) | {_MARGIN: 0.5}
        slope = np.bincount(column, values * shortfall[row], len(names))
        point, before = ahead + slope / np.maximum(curvature, 1e-9), point
        ahead = point + step / (step + 3) * (point - before)
    return None


class _Vertex(NamedTuple):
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


class _Simplex:
    """The dual simplex method, exactly: minimise `cost` while every constraint is ≥ 0.

    The first `constraints`, one for each name, meet in a corner. Along each edge from it the cost
    must rise or, if it stays, the first name that changes. Ties go to the least values in the
    order of `names`, so the method cannot cycle and the optimum is unique.

    >>> simplex = _Simplex(["x", "y"], {"x": 1, "y": 2}, [{"x": 1}, {"y": 1}])
    >>> simplex.add([{"x": 2, "y": 1, ONE: -3}])
    >>> simplex.solve().cost
    Fraction(3, 2)
    """

    def __init__(self, names: Sequence[str], cost: Form, constraints: Sequence[Form]) -> None:
        self._names = [*names, ONE]
        self._cost = _matrix([cost], self._names)
        self._rows: list[list[fmpq]] = []
        self.add(constraints)
        edges = _matrix([*constraints[: len(names)], {ONE: 1}], self._names).inv()
        self._bases = [_Basis(tuple(range(len(names))), edges)]

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, constraints: Sequence[Form]) -> None:
        self._rows += _matrix(constraints, self._names).tolist()

    def keep(self, count: int) -> None:
        """Remove every constraint after the first `count`, and each basis that rests on one."""
        del self._rows[count:]
        while max(self._bases[-1].tight) >= count:
            self._bases.pop()

    def solve(self, ceiling: Rational | None = None) -> _Vertex | None:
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
        return _Vertex(values, _fraction(cost), multipliers)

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


def _whole_optimum(simplex: _Simplex) -> Assignment | None:
    """Return the cheapest point in integers that a short branch and bound finds, if any.

    The cost must have integer coefficients, and the values must be bounded from below.
    """
    best: _Vertex | None = None
    pending: list[tuple[int, list[Form]]] = [(len(simplex), [])]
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


def _vertex_at(
    basis: Sequence[int], constraints: Sequence[Form], names: Sequence[str]
) -> _Vertex | None:
    """Return where the constraints `basis` meet, if they prove that no margin is larger."""
    if len(basis) != len(names):
        return None
    tight = [constraints[index] for index in basis]
    rows = _matrix(tight, names)
    try:
        multipliers = rows.transpose().solve(_matrix([_COST], names).transpose()).entries()
    except ZeroDivisionError:
        return None
    if min(multipliers) < 0:
        return None
    values = map(_fraction, rows.solve(-_matrix(tight, [ONE])).entries())
    point = dict(zip(names, values, strict=True)) | {ONE: Fraction(1)}
    used = {k: _fraction(y) for k, y in zip(basis, multipliers, strict=True) if y}
    return _Vertex(point, -point[_MARGIN], used)


def _matrix(forms: Sequence[Form], names: Sequence[str]) -> fmpq_mat:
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
