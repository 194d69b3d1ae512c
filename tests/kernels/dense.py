"""Integer networks too large for the oracle, and a plain enumeration to judge them by."""

import random
from itertools import product

import numpy as np

from hopmap.kernels.integer import IntegerNet


def build(weights, offsets, low=-1, tie="keep"):
    weights, offsets = np.array(weights, object), np.array(offsets, object)
    kind = np.int64 if abs(weights).sum() + 2 * abs(offsets).sum() < 2**63 else object
    return IntegerNet(weights.astype(kind), offsets.astype(kind), low, tie)


def random_net(size, seed, largest, *, noise=0, low=-1, tie="keep", symmetric=True):
    """Weights are −2..2 times `largest`, plus `noise`: with a little, near-ties are common."""
    rng = random.Random(seed)

    def number():
        return rng.randint(-2, 2) * largest + rng.randint(-noise, noise)

    weights = np.array([[number() for _ in range(size)] for _ in range(size)], object)
    if symmetric:
        weights = np.triu(weights, 1) + np.triu(weights, 1).T
    return build(weights, [number() * (seed % 2) for _ in range(size)], low, tie)


def hebb(patterns, tie="keep"):
    weights = patterns.T @ patterns
    np.fill_diagonal(weights, 0)
    return build(weights, np.zeros(len(weights), int), tie=tie)


def queens(side):
    cells = list(product(range(side), repeat=2))

    def attacks(a, b):
        down, across = abs(a[0] - b[0]), abs(a[1] - b[1])
        return a != b and (down == 0 or across == 0 or down == across)

    return build([[-2 * attacks(a, b) for b in cells] for a in cells], [1] * len(cells), low=0)


def all_states(net):
    return np.array(list(product((net.low, 1), repeat=net.size)))
