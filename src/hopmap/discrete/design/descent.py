"""A quick floating-point guess at a solution of a large system, for exact arithmetic to check."""

from collections.abc import Sequence

import numpy as np

from hopmap.discrete.design.forms import Form
from hopmap.discrete.design.highs import rough

_STEPS = 1000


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
    table = np.fromiter(entries, dtype=[("row", int), ("column", int), ("value", float)])
    row, column, values = (table[key].copy() for key in ("row", "column", "value"))
    curvature = np.bincount(column, abs(values) * np.bincount(row, abs(values))[row], len(names))
    point = ahead = np.zeros(len(names))
    for step in range(_STEPS):
        shortfall = np.maximum(1 - np.bincount(row, values * ahead[column], len(rows)), 0)
        if shortfall.max() < 0.5:
            return dict(zip(names, ahead.tolist(), strict=True))
        slope = np.bincount(column, values * shortfall[row], len(names))
        point, before = ahead + slope / np.maximum(curvature, 1e-9), point
        ahead = point + step / (step + 3) * (point - before)
    return None
