"""What the Gaussian approximation predicts for the experiments, to stand beside them."""

from fractions import Fraction
from math import erfc, sqrt

from hopmap.text.message import say

ONE_STEP = say("Gaussian theory of one step")


def one_step_recall(size: int, count: int, flips: int = 0, dilution: Fraction | int = 0) -> float:
    """Return the chance that one step makes every bit right: (1 − ½·erfc(m·√(N/2P)))^N.

    It is for `count` unbiased random patterns under Hebb's rule, with the bits' errors taken as
    independent. The overlap m is what the `flips` leave, and cut weights thin N out. Further steps
    mend more, so with `flips` a network does better than this.

    >>> round(one_step_recall(100, 10), 2)
    0.92
    """
    overlap = 1 - 2 * flips / size
    return (1 - erfc(overlap * sqrt(size * (1 - dilution) / (2 * count))) / 2) ** size
