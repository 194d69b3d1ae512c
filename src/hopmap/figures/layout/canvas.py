"""A coarse picture of what has been placed, for asking what a line or a label would hit."""

import numpy as np
from numpy.typing import NDArray

from hopmap.figures.geometry import Box

Points = NDArray[np.complex128]

SOLID = 10**6
_BRUSH = ((2, 1), (1, 2), (0, 3))  # A line costs most on itself: radius in cells, and cost.


class Canvas:
    """A grid of costs. What is `SOLID` may not be touched; what lies outside is solid too."""

    def __init__(self, bounds: Box) -> None:
        self.cell = max(3.0, abs(bounds.size) / 1200)
        # The odd offset keeps round positions off the cells' borders, where machines may differ.
        self._origin = bounds.top_left - 0.137 * (1 + 1j)
        shape = int(bounds.size.imag / self.cell) + 2, int(bounds.size.real / self.cell) + 2
        self._costs = np.full(shape, SOLID, np.int32)
        self._costs[1:-1, 1:-1] = 0

    def _window(self, box: Box, margin: float) -> NDArray[np.int32]:
        pad = margin * (1 + 1j)
        low = (box.top_left - pad - self._origin) / self.cell
        high = (box.bottom_right + pad - self._origin) / self.cell
        rows = slice(max(0, int(low.imag)), int(high.imag) + 1)
        return self._costs[rows, max(0, int(low.real)) : int(high.real) + 1]

    def _cells(self, points: Points) -> NDArray[np.intp]:
        scaled, (height, width) = (points - self._origin) / self.cell, self._costs.shape
        rows = scaled.imag.astype(np.intp).clip(0, height - 1)
        return np.asarray(rows * width + scaled.real.astype(np.intp).clip(0, width - 1))

    def paint_box(self, box: Box, margin: float, cost: int) -> None:
        self._window(box, margin)[:] += cost

    def paint_line(self, points: Points, weight: int = 1) -> None:
        cells, width = self._cells(points), self._costs.shape[1]
        for radius, cost in _BRUSH:
            steps = np.arange(-radius, radius + 1)
            brush = (steps[:, None] * width + steps).ravel()
            # An index that repeats is added to only once.
            touched = (cells[:, None] + brush).clip(0, self._costs.size - 1)
            self._costs.ravel()[touched] += weight * cost

    def cost_of_box(self, box: Box) -> int:
        return int(self._window(box, 0).sum(dtype=np.int64))

    def cells_taken(self, box: Box, margin: float) -> int:
        return int(np.count_nonzero(self._window(box, margin)))

    def cost_of_lines(self, points: Points) -> NDArray[np.int64]:
        """Return the cost of each row of points."""
        return np.asarray(self._costs.ravel()[self._cells(points)].sum(axis=-1, dtype=np.int64))
