"""All stable states, by fixing one unit at a time."""

import numpy as np

from hopmap.models.integer import IntegerNet, can_flip
from hopmap.notation.integers import BoolArray


def stable_states(net: IntegerNet) -> BoolArray:
    """Return the stable states, a row for each, in ascending order."""
    on = np.zeros((1, 0), dtype=bool)
    for fixed in range(1, net.size + 1):
        on = np.column_stack((on.repeat(2, axis=0), np.tile([False, True], len(on))))
        fields = np.where(on, 1, net.low) @ net.weights[:fixed, :fixed].T + net.offsets[:fixed]
        free = net.weights[:fixed, fixed:]
        most = np.maximum(free, free * net.low).sum(axis=1)
        least = np.minimum(free, free * net.low).sum(axis=1)
        on = on[~can_flip(fields + np.where(on, most, least), on, net.tie).any(axis=1)]
    return on


def stable_count(net: IntegerNet) -> int:
    """Return the number of stable states."""
    return len(stable_states(net))
