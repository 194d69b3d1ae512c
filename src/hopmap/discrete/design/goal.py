"""What a design must achieve."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from hopmap.discrete.design.family import Condition, Family, Values, stability
from hopmap.discrete.design.forms import Point
from hopmap.exact.integers import IntArray
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.stable import stable_states
from hopmap.limits import Limit

Pattern = tuple[int | None, ...]
"""A wanted state. None is a hidden bit, which may be chosen."""

HIDDEN_BITS = Limit("Finding hidden bits", 8, "hidden units", "Use fewer, or give their bits.")

_MOST_INTRUDERS = 200


def complete(pattern: Pattern) -> Values | None:
    """Return `pattern` as a state, unless it has hidden bits."""
    state = tuple(bit for bit in pattern if bit is not None)
    return state if len(state) == len(pattern) else None


def completions(pattern: Pattern, low: int) -> tuple[Values, ...]:
    """Return `pattern` with each choice of its hidden bits, in binary order."""
    HIDDEN_BITS.enforce(pattern.count(None))
    return tuple(product(*((low, 1) if bit is None else (bit,) for bit in pattern)))


@dataclass(frozen=True)
class Goal:
    """`patterns` strictly stable; `unstable`, or with `only` all other states, strictly not."""

    family: Family
    patterns: tuple[Pattern, ...]
    only: bool = False
    unstable: tuple[Values, ...] = ()

    def required(self) -> list[Condition]:
        """Return the conditions that hold whatever is chosen."""
        return stability(*(state for p in self.patterns if (state := complete(p))))

    def intruders(self, point: Point, stored: Sequence[Values]) -> list[Values]:
        """Return unwanted states that no field opposes at `point`, the most stable first."""
        if not (self.only or self.unstable):
            return []
        net = self.family.at(point)
        states = np.array(self.unstable, dtype=np.int8).reshape(-1, net.size)
        if self.only:
            found = np.where(stable_states(net), 1, net.low).astype(np.int8)
            for state in stored:
                found = found[(found != state).any(axis=1)]
            states = np.concatenate((states, found))
        margins = holds(net, states).min(axis=1)
        order = np.argsort(-margins, kind="stable")[:_MOST_INTRUDERS]
        return [tuple(state) for state in states[order[margins[order] >= 0]].tolist()]


def holds(net: IntegerNet, states: IntArray) -> IntArray:
    """Return each unit's field, signed so that it is positive where it supports the unit."""
    return np.where(states > 0, 1, -1) * net.fields(states)
