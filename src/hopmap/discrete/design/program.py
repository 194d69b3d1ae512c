"""Deciding systems of strict inequalities: HiGHS proposes, exact arithmetic confirms.

No epsilon stands for ``>``. The margin m is maximised with every form ≥ m and every unknown
between −1 and 1. If it is positive there is a solution. If it is 0, the dual values are
multipliers under which the forms cancel (Gordan's theorem), which proves that there is none.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from hopmap.discrete.design.descent import guess
from hopmap.discrete.design.forms import (
    ONE,
    Form,
    Point,
    Rational,
    negated,
    satisfies,
    unknowns,
    whole,
)
from hopmap.discrete.design.highs import INFINITY, MANY_COLUMNS, Model
from hopmap.discrete.design.simplex import Vertex, maximize
from hopmap.limits import Limit

PROGRAM_UNKNOWNS = Limit(
    "Deciding a design close to the limit of capacity",
    1_300,
    "unknowns (50 units)",
    "Gave up: a network may or may not exist. Leave out some patterns.",
)

# A column takes the place of the constant, so that any solution can be shrunk into the box.
_UNIT, _MARGIN = " unit", " margin"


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


class Program:
    """Decides one system after another, fastest when they begin with the same forms.

    `scale` is roughly the size of their constants.
    """

    def __init__(self, names: Iterable[str], scale: Rational = 1) -> None:
        self._scale = scale
        self._columns = [*names, _UNIT]
        self._system: Sequence[Form] = []
        # Row 0 keeps the unit positive; its factor leaves the margin room.
        self._rows: list[Form] = [{_UNIT: len(self._columns), _MARGIN: -1}]
        self._model = _model(self._columns, self._rows)

    def decide(self, system: Sequence[Form]) -> Point | Refutation:
        first = not self._system
        self._load(system)
        if first and len(self._columns) >= MANY_COLUMNS:
            guessed = guess(self._rows, self._columns)
            if guessed and (point := self._rounded(guessed, margin=0.5)):
                return point
        PROGRAM_UNKNOWNS.enforce(len(self._columns) - 1)
        proposal = self._model.solve()
        if proposal is not None and proposal[_MARGIN] > 1e-9:
            if point := self._rounded(proposal, proposal[_MARGIN]):
                return point
        elif refutation := self._refute_part():
            return refutation
        best = _confirmed(self._model, self._rows, self._columns)
        if best.point[_MARGIN] > 0:
            return self._point(best.point)
        used = sorted(row for row in best.multipliers if row > 0)
        factors = whole(best.multipliers[row] for row in used)
        return Refutation({row - 1: factor for row, factor in zip(used, factors, strict=True)})

    def implies(self, system: Sequence[Form], form: Form) -> bool:
        """Return whether `form` is positive wherever all of `system` is."""
        # The solutions are an open set: where a form that varies is 0, it is negative nearby.
        return isinstance(self.decide([*system, negated(form)] if form else system), Refutation)

    def _rounded(self, proposal: Mapping[str, float], margin: float) -> Point | None:
        # Rounding this finely moves no row of small coefficients by as much as the margin.
        fineness = 2 * len(self._columns) / margin
        point = self._point({name: round(x * fineness) for name, x in proposal.items()})
        return point if satisfies(point, self._system) else None

    def _refute_part(self) -> Refutation | None:
        """Spare a large exact solve where the proposed proof involves few of the unknowns."""
        if len(self._columns) < MANY_COLUMNS:
            return None
        rows = [row - 1 for row in self._model.support() if row > 0]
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
        self._rows[kept + 1 :] = [_row(form, self._scale, _UNIT) for form in system[kept:]]
        self._model.keep(kept + 1)
        self._model.add(self._rows[kept + 1 :])
        self._system = list(system)

    def _point(self, columns: Point) -> Point:
        point = {name: columns[name] for name in self._columns}
        unit = Fraction(point.pop(_UNIT)) / self._scale
        return dict(zip((*point, ONE), whole((*point.values(), unit)), strict=True))


def widest(system: Sequence[Form], bound: Rational) -> Point:
    """Return the point within ±`bound` at which the least form is largest, exactly.

    The system must have a solution within that bound.
    """
    names, rows = unknowns(system), [_row(form, bound, ONE) for form in system]
    model = _model(names, rows)
    model.solve()
    best = _confirmed(model, rows, names).point
    return {name: best[name] * bound for name in names} | {ONE: 1}


def _row(form: Form, scale: Rational, unit: str) -> Form:
    """Return `form` less the margin, with its constant scaled down and moved to `unit`."""
    row = {**form, _MARGIN: -1}
    if ONE in row:
        row[unit] = Fraction(row.pop(ONE)) / scale
    return row


def _model(columns: Sequence[str], rows: Sequence[Form]) -> Model:
    bounds = dict.fromkeys(columns, (-1.0, 1.0)) | {_MARGIN: (-INFINITY, INFINITY)}
    model = Model(bounds, cost={_MARGIN: -1})
    model.add(rows)
    return model


def _confirmed(model: Model, rows: Sequence[Form], columns: Sequence[str]) -> Vertex:
    """Return the exact optimum, from the basis that HiGHS ended at if that is sound."""
    constraints = [*rows, *({name: sign, ONE: 1} for name in columns for sign in (1, -1))]
    lower = {name: len(rows) + 2 * index for index, name in enumerate(columns)}
    names = [*columns, _MARGIN]
    tight, at_top = model.tight()
    basis = tight + [lower[name] + top for name, top in at_top.items() if name in lower]
    best = maximize(constraints, names, basis) if len(basis) == len(names) else None
    # Any one row bounds the margin, with each unknown pushed the way that raises that row.
    corner = [0, *(lower[name] + (rows[0].get(name, 0) > 0) for name in columns)]
    best = best or maximize(constraints, names, corner)
    assert best is not None
    return best
