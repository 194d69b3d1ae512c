"""Certified sums of Boltzmann factors over all states.

The factor of a state is a product of three table entries (see `landscape`), so the sum over
2^n states is one matrix product, however many distinct energies there are.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from numpy.typing import NDArray

from hopmap.exact.integers import IntArray
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.landscape import Clamped, Landscape, Tables
from hopmap.kernels.levels import FEW_UNITS, is_countable, levels_of
from hopmap.kernels.parallel import one_blas_thread
from hopmap.limits import BOLTZMANN_SUM, afford
from hopmap.progress import progress

_WORK_PER_STATE = 13
"""At 256 bits of precision."""
FIRST_PRECISION = 64
FLOAT_ERROR = 2.0**-38
"""Bounds the relative error of `_in_floats`: 3 exponentials of arguments up to `CUTOFF` that are
off by 4 roundings, then sums of positive terms nested 2^10, 2^10 and 2^12 deep, give 2^−40.
The rest lets each of NumPy's exponentials be off by 2^13 roundings; NumPy tests them to about 2."""
CUTOFF = 350
ROWS = 256

Factors = NDArray[Any]


def boltzmann_sum(
    net: IntegerNet, rate: Fraction, clamped: Clamped | None = None, moment: int = 0
) -> arb:
    """Return an enclosure of Σ (2E)^moment · e^(−rate · 2E), for a `moment` of 0 or 1.

    It is as tight as flint's working precision allows, except that up to 64 bits it may give only
    about 11 digits, at a hundredth of the cost.

    Examples
    --------
    >>> rivals = IntegerNet(np.array([[0, -2], [-2, 0]]), np.array([1, 1]), low=0, tie="keep")
    >>> boltzmann_sum(rivals, Fraction(1, 2)).str(8, radius=False)  # 2 + 2e
    '7.4365637'
    """
    landscape = Landscape.of(net, clamped)
    BOLTZMANN_SUM.enforce(landscape.net.size)
    if landscape.net.size > FEW_UNITS and ctx.prec <= FIRST_PRECISION:
        sums = _in_floats(landscape, rate, moment)
        if sums[0].rel_accuracy_bits() >= 30:
            return sums[moment]
    if is_countable(landscape):
        terms = (n * e**moment * _factor(rate, e) for e, n in levels_of(landscape).items())
        return sum(terms, arb(0))
    return _in_balls(landscape, rate, moment)[moment]


def _factor(rate: Fraction, energy: int) -> arb:
    return (arb(-rate.numerator * energy) / rate.denominator).exp()


def _in_floats(landscape: Landscape, rate: Fraction, moment: int) -> list[arb]:
    coarse, moved = landscape.rounded(bits=58)
    tables = coarse.tables()
    slope = float(min(rate * tables.step, Fraction(CUTOFF)))
    sums = _level_sums(
        tables, moment, lambda table: np.exp(-np.minimum(slope * table, CUTOFF)), np.matmul
    )
    cut = arb(0, 1) * _factor(Fraction(CUTOFF), 1) * 2 ** (landscape.net.size + 1)
    sums = [arb(value) * arb(1, FLOAT_ERROR) + cut * 2 ** (62 * k) for k, value in enumerate(sums)]
    return _energy_sums(tables, rate, sums, arb(0, 1) * moved)


def _in_balls(landscape: Landscape, rate: Fraction, moment: int) -> list[arb]:
    work = _WORK_PER_STATE * (ctx.prec**2 << landscape.net.size >> 16)
    afford(BOLTZMANN_SUM.job, work, "Ask for fewer digits, or round the weights.")
    tables = landscape.tables()
    slope = -arb(fmpq(rate.numerator * tables.step, rate.denominator))
    exponential = np.frompyfunc(lambda level: (slope * level).exp(), 1, 1)
    sums = _level_sums(tables, moment, exponential, _ball_product)
    return _energy_sums(tables, rate, sums, arb(0))


def _ball_product(left: Factors, right: Factors) -> Factors:
    product = arb_mat(left.tolist()) * arb_mat(right.tolist())
    return np.array(product.entries(), object).reshape(len(left), -1)


def _level_sums(
    tables: Tables,
    moment: int,
    factors: Callable[[IntArray], Factors],
    product: Callable[[Factors, Factors], Factors],
) -> list[Any]:
    """Return Σ factor and, for a `moment` of 1, Σ level · factor, in floats or in balls."""
    bc, sums = factors(tables.bc), [0] * (1 + moment)
    with one_blas_thread(), progress(BOLTZMANN_SUM.job, len(tables.ab)) as advance:
        for start in range(0, len(tables.ab), ROWS):
            ab_levels, ac_levels = tables.ab[start : start + ROWS], tables.ac[start : start + ROWS]
            ab, ac = factors(ab_levels), factors(ac_levels)
            parts = [product(ab, bc)]
            if moment:
                inner = product(ab * ab_levels, bc) + product(ab, bc * tables.bc)
                parts.append(inner + parts[0] * ac_levels)
            for power, part in enumerate(parts):
                sums[power] += (part * ac).sum(axis=1).sum()
            advance(len(ab))
    return sums


def _energy_sums(tables: Tables, rate: Fraction, sums: list[arb], error: arb) -> list[arb]:
    """Turn sums over levels into sums over doubled energies, each of which is off by `error`."""
    base = tables.base + error
    scale = (-base * rate.numerator / rate.denominator).exp()
    # The errors differ from state to state, so they may only multiply sums of positive terms.
    total = scale * sums[0]
    return [total, *(base * total + tables.step * scale * weighted for weighted in sums[1:])]
