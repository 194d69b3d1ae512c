"""The partition function of two layers, certified, as a sum over the states of one of them.

A state of that layer contributes Π (1 + e^x) over the fields x of the other. Split the layer in
two, and each e^x is a·b, with a from a table of one half and b of the other. Multiplied out, a few
factors (1 + a·b) make a short dot product, so all states at once make a matrix product.
"""

from math import log
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from hopmap.kernels.integer import decode
from hopmap.kernels.parallel import one_blas_thread
from hopmap.limits import BOLTZMANN_SUM, counted_work

REMEDY = "Use a smaller hidden layer, or ask about one state's free energy."
_LARGEST_EXPONENT = 700
_GROUP, _TILE = 4, 2**15
_WORK_PER_FACTOR = 1, 40
"""By matrix products, and one by one."""
_ROUNDING = 2.0**-53

Floats = NDArray[np.float64]


def log_partition(bonds: Floats, low: int) -> arb:
    """Return an enclosure of ln Σ e^(xᵀ·bonds·y), over the states x and y of two layers.

    Each state ends in a unit that is always 1, so the last row and column hold the biases. The
    sum runs over x. An entry of `bonds` may be off by three roundings.

    Examples
    --------
    >>> log_partition(np.array([[1.0, 0], [0, 0]]), low=0).str(8, radius=False)  # ln(3 + e)
    '1.7436684'
    """
    size, others = len(bonds) - 1, bonds.shape[1] - 1
    # e^x + e^(low·x) = e^(low·x)·(1 + e^((1 − low)·x)), and the first factors join the biases.
    slopes = np.column_stack((bonds[:, :-1] * (1 - low), bonds[:, -1] + low * bonds[:, :-1].sum(1)))
    first, second = (
        decode(np.arange(1 << len(part), dtype=np.int64), len(part), low) @ part
        for part in (slopes[: size // 2], slopes[size // 2 : size])
    )
    first += slopes[-1]
    reach = np.abs(slopes[:, :-1]).sum(axis=0).max() + 1
    group = min(_GROUP, int(_LARGEST_EXPONENT / reach))
    each = _WORK_PER_FACTOR[group == 0] * others
    whole, rows = arb(0), max(1, _TILE // len(second))
    with counted_work(BOLTZMANN_SUM.job, REMEDY, each << size) as spend, one_blas_thread():
        right = _subset_products(second[:, :-1], group).transpose(0, 2, 1).copy() if group else None
        for start in range(0, len(first), rows):
            tile = first[start : start + rows]
            logs = tile[:, -1:] + second[:, -1]
            if right is None:
                logs += [np.logaddexp(0, row[:-1] + second[:, :-1]).sum(axis=1) for row in tile]
            else:
                left = _subset_products(tile[:, :-1], group)
                logs += _log_product(left, right, int(_LARGEST_EXPONENT / (reach * group)))
            top = logs.max()
            whole += arb(top).exp() * float(np.exp(logs - top).sum())
            spend(each * logs.size)
    # An exponent is off by a rounding for each of its terms, in proportion to their sizes. That
    # for a sum over the other layer is at most its length. NumPy's exponential may be off by 64.
    terms = 2 * size + 32 + (others if low or not group else 0)
    roundings = terms * 3 * np.abs(bonds).sum() + 160 * others + _TILE + len(second)
    return whole.log() + arb(0, float(roundings) * _ROUNDING)


def _subset_products(exponents: Floats, group: int) -> Floats:
    """Return, by group of columns and by row, the product of e^x over each subset of the group."""
    factors = np.pad(np.exp(exponents), ((0, 0), (0, -exponents.shape[1] % group)))
    factors = factors.reshape(len(factors), -1, group).transpose(1, 0, 2)
    products = np.ones((*factors.shape[:2], 1 << group))
    for k in range(group):
        products[:, :, 1 << k : 2 << k] = products[:, :, : 1 << k] * factors[:, :, k, None]
    return products


def _log_product(left: Floats, right: Floats, most_groups: int) -> Any:
    """Return ln Π left[g] @ right[g]. Powers of 2 are set aside before they could overflow."""
    product = np.ones((left.shape[1], right.shape[2]))
    factor, doublings = np.empty_like(product), np.zeros(product.shape, np.int64)
    for number, pair in enumerate(zip(left, right, strict=True), 1):
        product *= np.matmul(*pair, out=factor)
        if number % most_groups == 0:
            product, exponents = np.frexp(product)
            doublings += exponents
    return np.log(product) + doublings * log(2)
