"""Where runs end, worked out slowly from the oracle's transition rows."""

from fractions import Fraction
from math import lcm

import numpy as np

from hopmap.exact.integers import widened
from hopmap.kernels.integer import IntegerNet


def integer_net(net):
    """The oracle network scaled to integers, and the scale."""
    rows = [[*row, -threshold] for row, threshold in zip(net.weights, net.thresholds, strict=True)]
    scale = lcm(*(Fraction(value).denominator for row in rows for value in row))
    table = np.array([[int(value * scale) for value in row] for row in rows], object)
    table = widened(table, 4 * (net.size + 1) ** 2)
    return IntegerNet(table[:, :-1], table[:, -1], net.low, net.tie), scale


def blocks_of(net):
    if net.update == "random":
        return None
    units = tuple(net.order or range(net.size))
    return (units,) if net.update == "synchronous" else tuple((unit,) for unit in units)


def reachable(net):
    """For each state, the states that a run from it can visit, itself included."""
    rows = {state: net.row(state) for state in net.states()}
    reach = {}
    for start in rows:
        reach[start] = frontier = {start}
        while frontier:
            frontier = {target for state in frontier for target in rows[state]} - reach[start]
            reach[start] = reach[start] | frontier
    return reach


def attractors(net):
    reach = reachable(net)
    closed = {frozenset(reach[s]) for s in reach if all(s in reach[t] for t in reach[s])}
    return sorted(map(sorted, closed))


def obeys_one_step_equation(net, value, at_end, per_step=0):
    """Whether `value` is `at_end` on attractors, and elsewhere `per_step` plus its next mean.

    Only the true absorption probabilities, or mean times, pass.
    """
    ends = {state for attractor in attractors(net) for state in attractor}
    return all(
        value[state] == at_end(state)
        if state in ends
        else value[state] == per_step + sum(p * value[t] for t, p in net.row(state).items())
        for state in net.states()
    )


def pass_height(net, start, end):
    """The least energy at which the states no higher than it connect `start` to `end`."""
    energy = {state: net.energy(state) for state in net.states()}
    for level in sorted(value for value in set(energy.values()) if value >= energy[start]):
        low = {state for state in energy if energy[state] <= level}
        wet = frontier = {start}
        while frontier:
            flips = {
                (*s[:i], 1 + net.low - s[i], *s[i + 1 :]) for s in frontier for i in range(net.size)
            }
            frontier = (flips & low) - wet
            wet = wet | frontier
        if end in wet:
            return level
    raise AssertionError("the cube is connected")
