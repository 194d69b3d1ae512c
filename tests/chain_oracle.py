"""Where runs end, worked out slowly from the oracle's transition rows."""

from fractions import Fraction
from math import lcm

import numpy as np

from hopmap.models.integer import IntegerNet
from hopmap.notation.integers import widened


def integer_net(net):
    """The oracle network scaled to integers, and the scale."""
    rows = [[*row, -threshold] for row, threshold in zip(net.weights, net.thresholds, strict=True)]
    scale = lcm(*(Fraction(value).denominator for row in rows for value in row))
    table = np.array([[int(value * scale) for value in row] for row in rows], object)
    table = widened(table, 4 * (net.size + 1) ** 2)
    return IntegerNet(table[:, :-1], table[:, -1], net.low, net.tie), scale
