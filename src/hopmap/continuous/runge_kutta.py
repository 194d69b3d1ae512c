"""The classical Runge–Kutta method, for equations that are not stiff."""

from collections.abc import Callable

import numpy as np

from hopmap.continuous.values import FloatArray

Slope = Callable[[FloatArray], FloatArray]

_RELATIVE_ERROR = 1e-10


def solution(slope: Slope, first: FloatArray, times: FloatArray, floor: float) -> FloatArray:
    """Return u at each of the `times`, where du/dt = slope(u). Errors below `floor` do not count.

    Each step is also made as two halves. Their difference sets the next step's length, and
    improves the result by Richardson's extrapolation.

    >>> solution(lambda u: -u, np.ones(1), np.array([0.0, 1.0]), 1e-12).round(8).tolist()
    [[1.0], [0.36787944]]
    """
    points, u, length = [first], first, 0.01
    for left in np.diff(times):
        while left > 0:
            step = min(length, left)
            halves = _step(slope, _step(slope, u, step / 2), step / 2)
            error = (halves - _step(slope, u, step)) / 15
            excess = float(np.max(abs(error) / (floor + _RELATIVE_ERROR * abs(halves))))
            if excess <= 1:
                u, left = halves + error, left - step
            length = step * min(4.0, 0.9 * max(excess, 1e-9) ** -0.2)
        points.append(u)
    return np.array(points)


def _step(slope: Slope, u: FloatArray, length: float) -> FloatArray:
    k1 = slope(u)
    k2 = slope(u + length / 2 * k1)
    k3 = slope(u + length / 2 * k2)
    k4 = slope(u + length * k3)
    return u + length / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
