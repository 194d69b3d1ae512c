"""Deciding systems of inequalities, and choosing a solution that is good to look at.

No epsilon stands for ``>``. The margin m is maximised with every form ≥ m and every unknown
between −1 and 1. If it is positive there is a solution. If it is 0, the dual values are
multipliers under which the forms cancel (Gordan's theorem), which proves that there is none.
A weak form need only be ≥ 0, and the same holds (Motzkin's theorem).

Up to `MOST_EXACT` unknowns the exact simplex does it all, so a classroom example has one result
everywhere, also in a browser. Beyond, HiGHS proposes and exact arithmetic confirms.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain, count, islice
from math import ceil, floor
from typing import NamedTuple

from hopmap.discrete.design import proposals
from hopmap.discrete.design.family import ONE, Assignment, Form, in_integers, satisfies, unknowns
from hopmap.discrete.design.proposals import Highs
from hopmap.discrete.design.simplex import Linear, Simplex, Vertex, whole_optimum

MOST_EXACT = 21
"""The unknowns of a network of 6 units."""

_ROUNDINGS = 40
_DENOMINATORS = (1, 10, 100, 1000)
# A column takes the place of the constant, so that any solution can be shrunk into the box.
_UNIT, _MARGIN, _LARGEST = " unit", " margin", " largest"


class Refutation(NamedTuple):
    """Positive multipliers, by row, under which the forms add up to a constant ≤ 0."""

    multipliers: dict[int, int]


def decide(system: Sequence[Form]) -> Assignment | Refutation:
    """Return a point at which every form is met, or the proof that there is none.

    >>> decide([Form({"a": 2, ONE: -1}), Form(b=1), Form({"a": -3, ONE: 1})])
    Refutation(multipliers={0: 3, 2: 2})
    """
    return Solver(system).decide(system)


class Solver:
    """Decides one system after another, fastest when they begin with the same forms.

    The systems have the unknowns `names`, and constants about as large as those of `forms`.
    """

    def __init__(self, forms: Sequence[Form], names: Sequence[str] | None = None) -> None:
        self._scale = _constant_size(forms)
        self._columns = [*(unknowns(forms) if names is None else names), _UNIT]
        self._system: Sequence[Form] = []
        # The first row keeps the unit positive; its factor leaves the margin room.
        self._first = {_UNIT: len(self._columns), _MARGIN: -1}
        self._program = _margin_program(self._columns, self._first)
        self._start = len(self._program)

    def decide(self, system: Sequence[Form]) -> Assignment | Refutation:
        kept = _shared_length(system, self._system)
        rows = [_row(form, self._scale, _UNIT) for form in system[kept:]]
        self._program.keep(self._start + kept)
        self._program.add(rows)
        is_first, self._system = not self._system, list(system)
        if is_first and len(self._columns) >= proposals.MANY_COLUMNS:
            proposal = proposals.descended([self._first, *rows], self._columns)
            if proposal and (point := self._rounded(proposal | {_MARGIN: 0.5})):
                return point
        if isinstance(self._program, Highs) and (point := self._rounded(self._program.propose())):
            return point
        best = _optimum(self._program)
        if best.point[_MARGIN] > 0:
            return self._point(best.point)
        used = sorted(index for index in best.multipliers if index >= self._start)
        factors = in_integers(best.multipliers[index] for index in used)
        return Refutation({k - self._start: y for k, y in zip(used, factors, strict=True)})

    def implies(self, system: Sequence[Form], form: Form) -> bool:
        """Return whether `form` is met wherever all of `system` is."""
        # Strict forms leave an open set: where a form that varies is 0, it is negative nearby.
        may_be_zero = not form.is_weak and (not form or any(each.is_weak for each in system))
        return isinstance(self.decide([*system, (form * -1).weak_if(may_be_zero)]), Refutation)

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


def _shared_length(system: Sequence[Form], other: Sequence[Form]) -> int:
    pairs = enumerate(zip(system, other, strict=False))
    return next((k for k, (new, old) in pairs if new is not old), min(len(system), len(other)))


def _constant_size(forms: Iterable[Form]) -> Fraction:
    """Return the size of the largest constant, or 1 if there is none."""
    return max((abs(Fraction(form[ONE])) for form in forms if ONE in form), default=Fraction(1))


def _row(form: Form, scale: Fraction, unit: str) -> Linear:
    """Return `form` less the margin, with its constant scaled down and moved to `unit`."""
    row = dict(form) if form.is_weak else {**form, _MARGIN: -1}
    if ONE in row:
        row[unit] = row.pop(ONE) / scale
    return row


def _margin_program(columns: Sequence[str], first: Linear) -> Simplex | Highs:
    """Return the program for the largest margin that rows leave, with `columns` within ±1."""
    # The simplex starts with each column pushed the way that raises the first row.
    signs = {name: -1 if first.get(name, 0) > 0 else 1 for name in columns}
    box = [{name: side * sign, ONE: 1} for side in (1, -1) for name, sign in signs.items()]
    method = Simplex if len(set(columns) - {_UNIT}) <= MOST_EXACT else Highs
    return method([*columns, _MARGIN], {_MARGIN: -1}, [first, *box])


def _optimum(program: Simplex | Highs) -> Vertex:
    """Return the point with the largest margin, or a proof that none has one above 0."""
    best = program.solve(ceiling=0)
    assert best is not None  # A margin that is low enough meets every row.
    return best


def widest(system: Sequence[Form]) -> tuple[int, Assignment]:
    """Return a bound on the unknowns, and the point within it whose least form is largest."""
    (bound, _), names = _room(system), unknowns(system)
    first, *rest = (_row(form, Fraction(bound), ONE) for form in system)
    program = _margin_program(names, first)
    program.add(rest)
    if isinstance(program, Highs):
        program.propose()
    best = _optimum(program).point
    return bound, {name: best[name] * bound for name in names} | {ONE: 1}


def _room(system: Sequence[Form]) -> tuple[int, Assignment]:
    """Return a bound, not far above the constants if it can be, and a solution within it."""
    bound, names = ceil(_constant_size(system)), unknowns(system)
    while True:
        box = [Form({name: sign, ONE: bound}) for name in names for sign in (1, -1)]
        if not isinstance(point := decide([*system, *box]), Refutation):
            return bound, point
        bound *= 2


def smallest(system: Sequence[Form], centre: Assignment) -> Assignment:
    """Return a solution in small integers, or in few decimals where constants demand them.

    `centre` is a solution in integers, well clear of the boundary.

    >>> smallest([Form(a=1, b=-1), Form(b=1)], {"a": 100, "b": 50, ONE: 1})
    {'a': 2, 'b': 1, '': 1}
    """
    scalable = not any(ONE in form for form in system)
    if 0 < len(unknowns(system)) <= MOST_EXACT:
        for denominator in _DENOMINATORS[: 1 if scalable else None]:
            if point := _least_integers(system, denominator):
                return point
    roundings = _multiples(system, centre) if scalable else _decimals(system)
    if any(form.is_weak for form in system):  # They may hide an equation, which no rounding meets.
        roundings = chain(islice(roundings, _ROUNDINGS), [centre])
    return next(point for point in roundings if satisfies(point, system))


def _least_integers(system: Sequence[Form], denominator: int) -> Assignment | None:
    """Search for numerators whose largest is small, and then whose sum of sizes is.

    Each is the difference of a positive part and a negative part, whose sum is its size.
    """
    names = unknowns(system)
    cost = {_LARGEST: len(names)} | {sign + name: 1 for name in names for sign in "+-"}
    simplex = Simplex(list(cost), cost, [{name: 1} for name in cost])
    simplex.add([{_LARGEST: 1, "+" + name: -1, "-" + name: -1} for name in names])
    simplex.add([_in_parts(form, denominator) for form in system if form.variable_part])
    if (parts := whole_optimum(simplex)) is None:
        return None
    return {name: int(parts["+" + name] - parts["-" + name]) for name in names} | {ONE: denominator}


def _in_parts(form: Form, denominator: int) -> Linear:
    """Return the row, ≥ 0, that says of the parts of integer numerators what ``form > 0`` says."""
    row = form.variable_part.primitive
    first = next(iter(row))
    constant = Fraction(form[ONE] * denominator * row[first], form[first])
    parts = {"+" + name: x for name, x in row.items()} | {"-" + name: -x for name, x in row.items()}
    return parts | {ONE: floor(constant) if form.is_weak else ceil(constant) - 1}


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
