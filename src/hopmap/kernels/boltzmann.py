"""Sums over all states: the energy levels, and certified sums of Boltzmann factors.

The factor of a state is a product of three table entries (see `landscape`), so the sum over
2^n states is one matrix product, however many distinct energies there are.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from math import log
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from numpy.typing import NDArray

from hopmap.exact.integers import FloatArray, IntArray
from hopmap.kernels.integer import TINY, IntegerNet, all_doubled_energies, all_states, decode
from hopmap.kernels.landscape import FEW_UNITS, Clamped, Landscape, Tables
from hopmap.kernels.parallel import one_blas_thread
from hopmap.limits import BOLTZMANN_SUM, LISTED, PYTHON_STEP, afford, counted_work
from hopmap.progress import progress

_JOB = "Listing energy levels"
_REMEDY = "Ask for digits in place of a closed form, or round the weights."
LAYER_REMEDY = "Use a smaller hidden layer, or ask about one state's free energy."
_MOST_BINS = 1 << 20
_WORK_PER_STATE = 13
"""At 256 bits of precision."""
_FLOAT_ERROR = 2.0**-38
"""Bounds the relative error of `_in_floats`: 3 exponentials of arguments up to `_CUTOFF` that are
off by 4 roundings, then sums of positive terms nested 2^10, 2^10 and 2^12 deep, give 2^−40.
The rest lets each of NumPy's exponentials be off by 2^13 roundings; NumPy tests them to about 2."""
_CUTOFF, ROWS = 350, 256
_LARGEST_EXPONENT, _GROUP, _TILE = 700, 4, 2**15

Factors = NDArray[Any]
"""Floats, or balls."""


def energy_levels(net: IntegerNet, clamped: Clamped | None = None) -> dict[int, int]:
    """Return the number of states at each doubled energy, from the lowest up.

    Examples
    --------
    >>> rivals = IntegerNet(np.array([[0, -2], [-2, 0]]), np.array([1, 1]), low=0, tie="keep")
    >>> energy_levels(rivals), energy_levels(rivals, clamped={0: True})
    ({-2: 2, 0: 2}, {-2: 1, 0: 1})
    """
    if net.size <= TINY and not clamped:
        energies = net.doubled_energies(all_states(net.size, net.low))
        return dict(sorted(Counter(energies.tolist()).items()))
    return _levels_of(Landscape.of(net, clamped))


def _is_countable(landscape: Landscape) -> bool:
    """Return whether counting the levels is sure to be quick and within the limits."""
    return landscape.net.size <= FEW_UNITS or 2 * landscape.height < _MOST_BINS


def _levels_of(landscape: Landscape) -> dict[int, int]:
    """Return `energy_levels` for a landscape."""
    BOLTZMANN_SUM.enforce(landscape.net.size)
    if landscape.net.size <= FEW_UNITS:
        levels, counts = np.unique(all_doubled_energies(landscape.net) // 2, return_counts=True)
        base, step = landscape.base, landscape.step
    else:
        tables = landscape.tables()
        count = _count_in_bins if _is_countable(landscape) else _count_distinct
        levels, counts = count(tables)
        base, step = tables.base, tables.step
    pairs = zip(levels.tolist(), counts.tolist(), strict=True)
    return {base + step * level: count for level, count in pairs}


def _count_in_bins(tables: Tables) -> tuple[IntArray, IntArray]:
    highest = sum(int(table.max()) for table in (tables.ab, tables.bc, tables.ac))
    counts = np.zeros(highest + 1, np.int64)
    with progress(_JOB, len(tables.ab)) as advance:
        for a in range(len(tables.ab)):
            np.add.at(counts, tables.levels(a), 1)
            advance(1)
    return np.flatnonzero(counts), counts[counts > 0]


def _count_distinct(tables: Tables) -> tuple[IntArray, IntArray]:
    afford(_JOB, 3 * PYTHON_STEP * len(tables.ab) * tables.bc.size, _REMEDY)
    counts: Counter[int] = Counter()
    with progress(_JOB, len(tables.ab)) as advance:
        for a in range(len(tables.ab)):
            counts.update(tables.levels(a).tolist())
            LISTED.enforce(len(counts), _JOB, _REMEDY)
            advance(1)
    levels = sorted(counts)
    return np.array(levels, object), np.array([counts[level] for level in levels])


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
    if landscape.net.size > FEW_UNITS and ctx.prec <= 64:
        sums = _in_floats(landscape, rate, moment)
        if sums[0].rel_accuracy_bits() >= 30:
            return sums[moment]
    if _is_countable(landscape):
        return sum_of_levels(_levels_of(landscape), rate, moment)
    return _in_balls(landscape, rate, moment)[moment]


def sum_of_levels(levels: Mapping[int, int], rate: Fraction, moment: int = 0) -> arb:
    """Return the `boltzmann_sum` of a network whose `energy_levels` are known."""
    slope = -arb(rate.numerator) / rate.denominator
    return sum((n * e**moment * (slope * e).exp() for e, n in levels.items()), arb(0))


def _in_floats(landscape: Landscape, rate: Fraction, moment: int) -> list[arb]:
    coarse, moved = landscape.rounded(bits=58)
    tables = coarse.tables()
    slope = float(min(rate * tables.step, Fraction(_CUTOFF)))
    sums = _level_sums(tables, moment, lambda table: np.exp(-np.minimum(slope * table, _CUTOFF)))
    cut = arb(0, 1) * arb(-_CUTOFF).exp() * 2 ** (landscape.net.size + 1)
    sums = [arb(value) * arb(1, _FLOAT_ERROR) + cut * 2 ** (62 * k) for k, value in enumerate(sums)]
    return _energy_sums(tables, rate, sums, arb(0, 1) * moved)


def _in_balls(landscape: Landscape, rate: Fraction, moment: int) -> list[arb]:
    work = _WORK_PER_STATE * (ctx.prec**2 << landscape.net.size >> 16)
    afford(BOLTZMANN_SUM.job, work, "Ask for fewer digits, or round the weights.")
    tables = landscape.tables()
    slope = -arb(fmpq(rate.numerator * tables.step, rate.denominator))
    exponential = np.frompyfunc(lambda level: (slope * level).exp(), 1, 1)
    sums = _level_sums(tables, moment, exponential)
    return _energy_sums(tables, rate, sums, arb(0))


def matrix_product(left: Factors, right: Factors) -> Factors:
    """Return ``left @ right``. For balls, flint's product is far quicker than NumPy's."""
    if not isinstance(left[0, 0], arb):
        return np.asarray(left @ right)
    product = arb_mat(left.tolist()) * arb_mat(right.tolist())
    return np.array(product.entries(), object).reshape(len(left), -1)


def _level_sums(tables: Tables, moment: int, factors: Callable[[IntArray], Factors]) -> list[Any]:
    """Return Σ factor and, for a `moment` of 1, Σ level · factor, in floats or in balls."""
    bc, sums = factors(tables.bc), [0] * (1 + moment)
    with one_blas_thread(), progress(BOLTZMANN_SUM.job, len(tables.ab)) as advance:
        for start in range(0, len(tables.ab), ROWS):
            ab_levels, ac_levels = (
                tables.ab[start : start + ROWS],
                tables.ac[start : start + ROWS],
            )
            ab, ac = factors(ab_levels), factors(ac_levels)
            parts = [matrix_product(ab, bc)]
            if moment:
                inner = matrix_product(ab * ab_levels, bc) + matrix_product(ab, bc * tables.bc)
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


def layered_log_sum(bonds: FloatArray, low: int) -> arb:
    """Return an enclosure of ln Σ e^(xᵀ·bonds·y), over the states x and y of two layers.

    Each state ends in a unit that is always 1, so the last row and column hold the biases. The
    sum runs over x. An entry of `bonds` may be off by three roundings.

    A state x contributes Π (1 + e^z) over the fields z of y. Split x in two, and each e^z is a·b,
    with a from a table of one half and b of the other. Multiplied out, a few factors (1 + a·b)
    make a short dot product, so all states at once make a matrix product.

    Examples
    --------
    >>> layered_log_sum(np.array([[1.0, 0], [0, 0]]), low=0).str(8, radius=False)  # ln(3 + e)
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
    each = others * (1 if group else 40)
    whole, rows = arb(0), max(1, _TILE // len(second))
    with counted_work(BOLTZMANN_SUM.job, LAYER_REMEDY, each << size) as spend, one_blas_thread():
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
    return whole.log() + arb(0, float(roundings) * 2.0**-53)


def _subset_products(exponents: FloatArray, group: int) -> FloatArray:
    """Return, by group of columns and by row, the product of e^x over each subset of the group."""
    factors = np.pad(np.exp(exponents), ((0, 0), (0, -exponents.shape[1] % group)))
    factors = factors.reshape(len(factors), -1, group).transpose(1, 0, 2)
    products = np.ones((*factors.shape[:2], 1 << group))
    for k in range(group):
        products[:, :, 1 << k : 2 << k] = products[:, :, : 1 << k] * factors[:, :, k, None]
    return products


def _log_product(left: FloatArray, right: FloatArray, most_groups: int) -> Any:
    """Return ln Π left[g] @ right[g]. Powers of 2 are set aside before they could overflow."""
    product = np.ones((left.shape[1], right.shape[2]))
    factor, doublings = np.empty_like(product), np.zeros(product.shape, np.int64)
    for number, pair in enumerate(zip(left, right, strict=True), 1):
        product *= np.matmul(*pair, out=factor)
        if number % most_groups == 0:
            product, exponents = np.frexp(product)
            doublings += exponents
    return np.log(product) + doublings * log(2)
