"""Deciding systems of strict inequalities, and choosing a solution that is good to look at.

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
from functools import partial
from itertools import chain, count, islice
from math import ceil, floor

from hopmap.discrete.design.forms import (
    ONE,
    Form,
    Point,
    Rational,
    is_weak,
    negated,
    primitive,
    satisfies,
    unknowns,
    value,
    weak_if,
    whole,
)
from hopmap.discrete.design.highs import INFINITY, MANY_COLUMNS, Model, guess
from hopmap.discrete.design.simplex import Simplex, Vertex, vertex_at, whole_optimum
from hopmap.limits import afford

MOST_EXACT = 21
"""The unknowns of a network of 6 units."""

_DENOMINATORS = (1, 10, 100, 1000)
_NODES, _ROUNDINGS = 200, 40
_SOLVING_COST = 27  # Operations for each cube of the number of unknowns: 50 units can be afforded.
# A column takes the place of the constant, so that any solution can be shrunk into the box.
_UNIT, _MARGIN, _LARGEST = " unit", " margin", " largest"
_COST = {_MARGIN: -1}


@dataclass(frozen=True)
class Refutation:
    """Positive multipliers, by row, under which the forms add up to a constant ≤ 0."""

    multipliers: dict[int, int]


def decide(system: Sequence[Form]) -> Point | Refutation:
    """Return a point at which every form is positive, or the proof that there is none.

    >>> decide([{"a": 2, ONE: -1}, {"b": 1}, {"a": -3, ONE: 1}])
    Refutation(multipliers={0: 3, 2: 2})
    """
    return Program(unknowns(system), constant_size(system)).decide(system)


def follows_from(system: Sequence[Form], others: Sequence[Form]) -> Callable[[Form], bool]:
    """Return a test of whether `system` implies one of `others`, or a form with no unknown."""
    forms = [*system, *others]
    return partial(Program(unknowns(forms), constant_size(forms)).implies, system)


def constant_size(forms: Iterable[Form]) -> Rational:
    """Return the size of the largest constant, or 1 if there is none."""
    return max((abs(Fraction(form[ONE])) for form in forms if ONE in form), default=Fraction(1))


class _Margin:
    """The largest margin that some `rows` leave, with each of `columns` between −1 and 1."""

    def __init__(self, columns: Sequence[str], first: Form) -> None:
        self.columns, self.rows = columns, [first]
        # The first row bounds the margin, with each column pushed the way that raises that row.
        self._signs = {name: -1 if first.get(name, 0) > 0 else 1 for name in columns}
        self._box = [
            {name: side * sign, ONE: 1} for side in (1, -1) for name, sign in self._signs.items()
        ]
        self._solver: Simplex | Model
        if len(set(columns) - {_UNIT}) <= MOST_EXACT:
            self._solver = self._simplex()
        else:
            bounds = dict.fromkeys(columns, (-1.0, 1.0)) | {_MARGIN: (-INFINITY, INFINITY)}
            self._solver = Model(bounds, _COST)
            self._solver.add(self.rows)

    @property
    def model(self) -> Model | None:
        return self._solver if isinstance(self._solver, Model) else None

    def replace_rows(self, kept: int, rows: Sequence[Form]) -> None:
        """Put `rows` in the place of all after the first `kept`."""
        self.rows[kept:] = rows
        self._solver.keep(kept if self.model else kept + len(self._box))
        self._solver.add(rows)

    def propose(self) -> dict[str, float] | None:
        """Return the best point in floating point, if the system is a large one."""
        if not self.model:
            return None
        afford(
            "Solving the inequalities",
            _SOLVING_COST * len(self.columns) ** 3,
            "Gave up: a network may or may not exist. Use fewer patterns or at most 50 units, "
            "and do not ask for the largest margin.",
        )
        return self.model.solve()

    def optimum(self) -> Vertex:
        """Return the exact optimum, or a proof that it is not positive. Multipliers are by row."""
        if isinstance(self._solver, Simplex):
            best = self._solver.solve(ceiling=0)
        else:
            best = self._confirmed(self._solver) or self._simplex().solve(ceiling=0)
        assert best is not None  # A margin that is low enough meets every row.
        shift = len(self._box)
        by_row = {index - shift: y for index, y in best.multipliers.items() if index > shift}
        return best._replace(multipliers=by_row)

    def _constraints(self) -> list[Form]:
        return [self.rows[0], *self._box, *self.rows[1:]]

    def _simplex(self) -> Simplex:
        names, constraints = [*self.columns, _MARGIN], self._constraints()
        simplex = Simplex(names, _COST, corner=constraints[: len(names)])
        simplex.add(constraints[len(names) :])
        return simplex

    def _confirmed(self, model: Model) -> Vertex | None:
        """Return the vertex that HiGHS ended at, if it is the optimum in exact arithmetic too."""
        names, constraints = [*self.columns, _MARGIN], self._constraints()
        rows, at_top = model.tight()
        basis = [row + len(self._box) if row else 0 for row in rows]
        for index, (name, sign) in enumerate(self._signs.items(), 1):
            if name in at_top:
                basis.append(index if at_top[name] == (sign < 0) else index + len(self.columns))
        vertex = vertex_at(basis, constraints, names, _COST) if len(basis) == len(names) else None
        if vertex and (vertex.cost >= 0 or all(value(x, vertex.point) >= 0 for x in constraints)):
            return vertex
        return None


class Program:
    """Decides one system after another, fastest when they begin with the same forms.

    `scale` is roughly the size of their constants.
    """

    def __init__(self, names: Iterable[str], scale: Rational = 1) -> None:
        self._scale = scale
        self._columns = [*names, _UNIT]
        self._system: Sequence[Form] = []
        # Row 0 keeps the unit positive; its factor leaves the margin room.
        self._margin = _Margin(self._columns, {_UNIT: len(self._columns), _MARGIN: -1})

    def decide(self, system: Sequence[Form]) -> Point | Refutation:
        first = not self._system
        self._load(system)
        if first and len(self._columns) >= MANY_COLUMNS:
            guessed = guess(self._margin.rows, self._columns)
            if guessed and (point := self._rounded(guessed, margin=0.5)):
                return point
        proposal = self._margin.propose()
        if proposal is not None and proposal[_MARGIN] > 1e-9:
            if point := self._rounded(proposal, proposal[_MARGIN]):
                return point
        elif refutation := self._refute_part():
            return refutation
        best = self._margin.optimum()
        if best.point[_MARGIN] > 0:
            return self._point(best.point)
        used = sorted(best.multipliers)
        factors = whole(best.multipliers[row] for row in used)
        return Refutation({row - 1: factor for row, factor in zip(used, factors, strict=True)})

    def implies(self, system: Sequence[Form], form: Form) -> bool:
        """Return whether `form` is positive wherever all of `system` is."""
        # Strict forms leave an open set: where a form that varies is 0, it is negative nearby.
        may_be_zero = not is_weak(form) and (not form or any(map(is_weak, system)))
        return isinstance(self.decide([*system, weak_if(may_be_zero, negated(form))]), Refutation)

    def _rounded(self, proposal: Mapping[str, float], margin: float) -> Point | None:
        # Rounding this finely moves no row of small coefficients by as much as the margin.
        fineness = 2 * len(self._columns) / margin
        point = self._point({name: round(x * fineness) for name, x in proposal.items()})
        return point if satisfies(point, self._system) else None

    def _refute_part(self) -> Refutation | None:
        """Spare a large exact solve where the proposed proof involves few of the unknowns."""
        if len(self._columns) < MANY_COLUMNS or not (model := self._margin.model):
            return None
        rows = [row - 1 for row in model.support() if row > 0]
        part = [self._system[row] for row in rows]
        if 2 * len(unknowns(part)) < len(self._columns):
            outcome = decide(part)
            if isinstance(outcome, Refutation):
                return Refutation({rows[row]: y for row, y in outcome.multipliers.items()})
        return None

    def _load(self, system: Sequence[Form]) -> None:
        pairs = enumerate(zip(system, self._system, strict=False))
        shared = min(len(system), len(self._system))
        kept = next((index for index, (new, old) in pairs if new is not old), shared)
        rows = [_row(form, self._scale, _UNIT) for form in system[kept:]]
        self._margin.replace_rows(kept + 1, rows)
        self._system = list(system)

    def _point(self, columns: Point) -> Point:
        point = {name: columns[name] for name in self._columns}
        unit = Fraction(point.pop(_UNIT)) / self._scale
        return dict(zip((*point, ONE), whole((*point.values(), unit)), strict=True))


def _row(form: Form, scale: Rational, unit: str) -> Form:
    """Return `form` less the margin, with its constant scaled down and moved to `unit`."""
    row = dict(form) if is_weak(form) else {**form, _MARGIN: -1}
    if ONE in row:
        row[unit] = Fraction(row.pop(ONE)) / scale
    return row


def widest(system: Sequence[Form], bound: Rational) -> Point:
    """Return the point within ±`bound` at which the least form is largest, exactly.

    The system must have a solution within that bound.
    """
    first, *rest = (_row(form, bound, ONE) for form in system)
    margin = _Margin(unknowns(system), first)
    margin.replace_rows(1, rest)
    margin.propose()
    best = margin.optimum().point
    return {name: best[name] * bound for name in margin.columns} | {ONE: 1}


def room(system: Sequence[Form]) -> tuple[int, Point]:
    """Return a bound, not far above the constants if it can be, and a solution within it."""
    bound, names = ceil(constant_size(system)), unknowns(system)
    while True:
        box = [{name: sign, ONE: bound} for name in names for sign in (1, -1)]
        if not isinstance(point := decide([*system, *box]), Refutation):
            return bound, point
        bound *= 2


def smallest(system: Sequence[Form], centre: Point) -> Point:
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


def _least_integers(system: Sequence[Form], denominator: int) -> Point | None:
    """Search for numerators whose largest is small, and then whose sum of sizes is.

    Each is the difference of a positive part and a negative part, whose sum is its size.
    """
    names = unknowns(system)
    cost = {_LARGEST: len(names)} | {sign + name: 1 for name in names for sign in "+-"}
    simplex = Simplex(list(cost), cost, corner=[{name: 1} for name in cost])
    simplex.add([{_LARGEST: 1, "+" + name: -1, "-" + name: -1} for name in names])
    simplex.add([_in_parts(form, denominator) for form in system if unknowns([form])])
    if (parts := whole_optimum(simplex, _NODES)) is None:
        return None
    return {name: int(parts["+" + name] - parts["-" + name]) for name in names} | {ONE: denominator}


def _in_parts(form: Form, denominator: int) -> Form:
    """Return the row, ≥ 0, that says of the parts of integer numerators what ``form > 0`` says."""
    row = primitive({name: x for name, x in form.items() if name != ONE})
    first = next(iter(row))
    constant = Fraction(form.get(ONE, 0) * denominator * row[first], form[first])
    parts = {"+" + name: x for name, x in row.items()} | {"-" + name: -x for name, x in row.items()}
    return parts | {ONE: floor(constant) if is_weak(form) else ceil(constant) - 1}


def _multiples(system: Sequence[Form], centre: Point) -> Iterator[Point]:
    """Round a central solution ever more finely."""
    names, largest = unknowns(system), 1
    top = max((abs(int(centre[name])) for name in names), default=1)
    while True:
        yield {name: (2 * centre[name] * largest + top) // (2 * top) for name in names} | {ONE: 1}
        largest += 1 + largest // 16


def _decimals(system: Sequence[Form]) -> Iterator[Point]:
    _, centre = room(system)
    for places in count():
        yield {name: round(Fraction(x * 10**places, centre[ONE])) for name, x in centre.items()}
