"""Floating-point solvers for large systems. Whatever they return is only a proposal."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from hopmap.discrete.design.forms import ONE, Form, Rational
from hopmap.progress import progress

INFINITY = float("inf")
_LARGEST = 10**9
MANY_COLUMNS = 300  # From here on, the interior-point method is much the faster.
_DESCENT_STEPS = 1000


class Model:
    """Minimise `cost` over named columns within their bounds, with every row ≥ 0."""

    def __init__(self, bounds: Mapping[str, tuple[float, float]], cost: Form) -> None:
        import highspy

        self._columns = {name: column for column, name in enumerate(bounds)}
        self._solver = highspy.Highs()  # type: ignore[no-untyped-call]
        self._solver.silent()
        lower, upper = ([ends[side] for ends in bounds.values()] for side in (0, 1))
        self._solver.addVars(len(bounds), lower, upper)
        for name, coefficient in cost.items():
            self._solver.changeColCost(self._columns[name], rough(coefficient))

    def keep(self, count: int) -> None:
        """Remove every row after the first `count`."""
        rest = list(range(count, self._solver.getNumRow()))
        self._solver.deleteRows(len(rest), rest)

    def add(self, rows: Sequence[Form]) -> None:
        starts = [0, *accumulate(len(row) - (ONE in row) for row in rows)]
        self._solver.addRows(
            len(rows),
            [-rough(row.get(ONE, 0)) for row in rows],
            [INFINITY] * len(rows),
            starts[-1],
            starts[:-1],
            [self._columns[name] for row in rows for name in row if name != ONE],
            [rough(c) for row in rows for name, c in row.items() if name != ONE],
        )

    def solve(self) -> dict[str, float] | None:
        """Return the best point, if one is found."""
        self._solver.setOptionValue("presolve", "off")
        if len(self._columns) < MANY_COLUMNS or self._solver.getBasis().valid:
            self._solver.setOptionValue("solver", "simplex")
            self._solver.run()
        else:
            self._solver.setOptionValue("solver", "ipm")
            self._run_patiently()
        return self._point()

    def tight(self) -> tuple[list[int], dict[str, bool]]:
        """Return the rows that the solution rests on; and the columns, True at an upper bound."""
        from highspy import HighsBasisStatus

        basis, kinds = self._solver.getBasis(), HighsBasisStatus
        rows = [row for row, status in enumerate(basis.row_status) if status != kinds.kBasic]
        columns = zip(self._columns, basis.col_status, strict=False)
        return rows, {name: at == kinds.kUpper for name, at in columns if at != kinds.kBasic}

    def support(self) -> list[int]:
        """Return the rows whose dual values are not zero."""
        return [row for row, dual in enumerate(self._solver.getSolution().row_dual) if dual > 1e-9]

    def _run_patiently(self) -> None:
        """Solve in another thread, so that this one can show progress and see Ctrl-C."""
        self._solver.HandleUserInterrupt = True
        thread = self._solver.startSolve()
        try:
            with progress("Solving the inequalities") as advance:
                while not self._solver.wait(0.1)[0]:
                    advance(1)
        finally:
            self._solver.cancelSolve()  # type: ignore[no-untyped-call]
            thread.join()
            self._solver.HandleUserInterrupt = False

    def _point(self) -> dict[str, float] | None:
        solution = self._solver.getSolution()
        if not solution.value_valid:
            return None
        return dict(zip(self._columns, solution.col_value, strict=True))


def rough(number: Rational) -> float:
    """Return a float near `number`, or the largest that HiGHS works well with."""
    return float(number if -_LARGEST < number < _LARGEST else _LARGEST if number > 0 else -_LARGEST)


def guess(rows: Sequence[Form], names: Sequence[str]) -> dict[str, float] | None:
    """Propose values of `names` at which each row exceeds ½; other names count as 0.

    Nesterov's accelerated descent on Σ max(0, 1 − row)². Away from the limit of capacity it
    takes a few dozen steps, where a linear program takes seconds or minutes.
    """
    columns = {name: column for column, name in enumerate(names)}
    entries = (
        (index, columns[name], rough(coefficient))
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
