"""Large linear programs, where floating point proposes a solution and exact arithmetic tests it."""

from collections.abc import Sequence
from itertools import accumulate
from math import inf

import numpy as np

from hopmap.discrete.design.family import ONE, Form, Rational
from hopmap.discrete.design.simplex import Linear, Simplex, Vertex, vertex_at
from hopmap.limits import afford
from hopmap.progress import progress

MANY_COLUMNS = 300
"""From here on, descent and the interior-point method are much the faster."""

_LARGEST_FLOAT = 10**9  # That HiGHS works well with.
_DESCENT_STEPS = 1000
_SOLVING_COST = 27  # Operations for each cube of the number of unknowns: 50 units can be afforded.


class Highs:
    """A `Simplex` whose vertex HiGHS finds. If that fails its exact test, the simplex does.

    After the first of the `constraints`, the others hold all names but the last within ±1: one
    side of each in turn, and then the other side.
    """

    def __init__(self, names: Sequence[str], cost: Linear, constraints: Sequence[Linear]) -> None:
        import highspy

        self._names, self._cost, self._bounds = names, cost, len(constraints) - 1
        self._places = {name: place for place, name in enumerate(names)}
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.silent()
        self._highs.setOptionValue("presolve", "off")
        upper = [1.0] * (len(names) - 1) + [inf]
        self._highs.addVars(len(upper), [-x for x in upper], upper)
        for name, factor in cost.items():
            self._highs.changeColCost(self._places[name], float(factor))
        self._constraints: list[Linear] = []
        self.add(constraints[:1])
        self._constraints += constraints[1:]

    def __len__(self) -> int:
        return len(self._constraints)

    def add(self, rows: Sequence[Linear]) -> None:
        self._constraints += rows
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

    def keep(self, count: int) -> None:
        rest = [index - self._bounds for index in range(count, len(self))]
        self._highs.deleteRows(len(rest), rest)
        del self._constraints[count:]

    def propose(self) -> dict[str, float] | None:
        """Return the best point in floating point."""
        afford(
            "Solving the inequalities",
            _SOLVING_COST * (len(self._names) - 1) ** 3,
            "Gave up: a network may or may not exist. Use fewer patterns or at most 50 units, "
            "and do not ask for the largest margin.",
        )
        if len(self._names) < MANY_COLUMNS or self._highs.getBasis().valid:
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

    def solve(self, ceiling: Rational) -> Vertex | None:
        """Return what `Simplex.solve` does, from the last proposal."""
        tight = {index: self._constraints[index] for index in self._tight()}
        if vertex := vertex_at(tight, self._names, self._cost):
            slacks = (Form(row).at(vertex.point) for row in self._constraints)
            if vertex.cost >= ceiling or min(slacks) >= 0:
                return vertex
        return Simplex(self._names, self._cost, self._constraints).solve(ceiling)

    def _tight(self) -> list[int]:
        """Return the constraints that the last proposal rests on."""
        from highspy import HighsBasisStatus as Status

        basis = self._highs.getBasis()
        rows = [row for row, status in enumerate(basis.row_status) if status != Status.kBasic]
        tight = [row + self._bounds if row else 0 for row in rows]
        columns = zip(self._names[:-1], basis.col_status, strict=False)
        for index, (name, status) in enumerate(columns, 1):
            if status != Status.kBasic:
                is_first_side = (status == Status.kUpper) == (self._constraints[index][name] < 0)
                tight.append(index if is_first_side else index + self._bounds // 2)
        return tight


def _rough(number: Rational) -> float:
    if -_LARGEST_FLOAT < number < _LARGEST_FLOAT:
        return float(number)
    return float(_LARGEST_FLOAT if number > 0 else -_LARGEST_FLOAT)


def descended(rows: Sequence[Linear], names: Sequence[str]) -> dict[str, float] | None:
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
            return dict(zip(names, ahead.tolist(), strict=True))
        slope = np.bincount(column, values * shortfall[row], len(names))
        point, before = ahead + slope / np.maximum(curvature, 1e-9), point
        ahead = point + step / (step + 3) * (point - before)
    return None
