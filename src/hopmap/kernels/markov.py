"""The Markov chain of a network: the distribution after some steps, and the long run.

In a `Kernel` only sums and products of non-negative terms occur, so the same code runs on floats,
whose relative error is then easy to bound, on balls and residues, and on booleans for "is
possible".
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopmap.exact.integers import BoolArray, IntArray, widened
from hopmap.kernels.boltzmann import matrix_product
from hopmap.kernels.chains import Chain
from hopmap.kernels.digraph import Digraph
from hopmap.kernels.integer import IntegerNet, all_fields, decode
from hopmap.kernels.moves import Blocks
from hopmap.limits import afford
from hopmap.progress import progress

JOB = "Following a distribution at T > 0"
_REMEDY = "A sampled run (`sample`) and one-step transitions work at any size."
_WORK_PER_CELL, _WORK_PER_PAIR = 7000, 55
"""A kernel is built to take many steps, and its tables must fit into memory."""
_MANY_STATES = 1024
_BLOCK = 64
"""States that are eliminated with one matrix product."""

Masses = NDArray[Any]
Advance = Callable[[Masses], Masses]


def afford_states(count: int, size: int) -> None:
    """Refuse a kernel over `count` states of `size` units, if that is too large."""
    afford(JOB, _WORK_PER_CELL * count * size, _REMEDY)


class FlipChances(NamedTuple):
    """For each situation of a unit, the chances to flip and to stay; and 1/n."""

    flip: Masses
    stay: Masses
    share: Any


@dataclass(frozen=True)
class Neighbourhood:
    """The states that differ from `centre` in any `free` units, and in up to `radius` others."""

    centre: int
    free: Sequence[int]
    radius: int = 0

    def count(self, size: int) -> int:
        others = size - len(self.free)
        near = sum(comb(others, flips) for flips in range(min(self.radius, others) + 1))
        return near << len(self.free)

    def codes(self, size: int) -> IntArray:
        bits = {unit: 1 << size - 1 - unit for unit in range(size)}
        codes = np.array([self.centre], np.int64 if size < 64 else object)
        for unit in self.free:
            codes = np.concatenate((codes, codes ^ bits.pop(unit)))
        counts = range(min(self.radius, len(bits)) + 1)
        masks = [sum(chosen) for count in counts for chosen in combinations(bits.values(), count)]
        return np.sort(np.bitwise_xor.outer(codes, np.array(masks, codes.dtype)), axis=None)


class Kernel(ABC):
    """The states of a region, and the *situation* of each unit in each: its field and value.

    Probability that leaves the region is dropped.

    Attributes
    ----------
    fields, on
        The distinct situations.
    factors, terms
        A path through one step multiplies `factors` chances, and passes sums of `terms` terms.
    work
        The products in one step.
    """

    factors: int
    terms: int
    work: int

    def __init__(self, net: IntegerNet, region: Neighbourhood | None = None) -> None:
        self.size = size = net.size
        count = region.count(size) if region else 1 << size
        afford_states(count, size)
        if region and count < 1 << size:
            self.codes = region.codes(size)
            states = decode(self.codes, size, net.low)
            fields, on = net.fields(states).T, states.T > 0
            flipped = np.array([self.codes ^ 1 << bit for bit in reversed(range(size))])
            self._partners = np.minimum(self.codes.searchsorted(flipped), count - 1)
            self._outside = self.codes[self._partners] != flipped
        else:
            self.codes = np.arange(count, dtype=np.int64)
            bits = 1 << np.arange(size)[::-1, None]
            fields = np.array([all_fields(net, unit) for unit in range(size)])
            on, self._partners = self.codes & bits > 0, self.codes ^ bits
            self._outside = np.zeros_like(on)
        keys, situations = np.unique(2 * widened(fields, 4) + on, return_inverse=True)
        self.fields: IntArray = keys >> 1
        self.on: BoolArray = keys & 1 == 1
        self._situations = situations.reshape(on.shape)
        self._arrivals = np.take_along_axis(self._situations, self._partners, axis=1)
        self._arrivals[self._outside] = len(keys)

    @staticmethod
    def of(net: IntegerNet, blocks: Blocks | None, region: Neighbourhood | None = None) -> "Kernel":
        """Return the kernel of an update rule. No `blocks` means random update.

        Where there are several, no unit may feed another of its block, as in a layer.
        """
        if blocks is None:
            return _Random(net, region)
        if len(blocks) == 1 and len(blocks[0]) > 1:
            return _Synchronous(net)
        return _Sequential(net, region, [unit for block in blocks for unit in block])

    @abstractmethod
    def step(self, chances: FlipChances) -> Advance:
        """Return the function that takes a distribution one step on."""

    def matrix(self, chances: FlipChances) -> Masses:
        """Return the transition matrix of the whole space, with a row for each source."""
        raise NotImplementedError("under random update the long run needs no matrix")

    def closed_classes(self, possible: FlipChances) -> list[list[int]]:
        """Return the sets of states that a run never leaves, given which chances are above 0."""
        moves = self.matrix(possible) & ~np.eye(len(self.codes), dtype=bool)
        return list(Chain(Digraph(moves.sum(axis=1), moves.nonzero()[1]), len(moves)).attractors)

    def long_run(self, chances: FlipChances, classes: Sequence[Sequence[int]]) -> Masses:
        """Return the share of the time spent in each state, as `_long_run_masses` does."""
        return _long_run_masses(self.matrix(chances), classes)

    def _inflows(self, flip: Masses) -> Masses:
        """Return, by unit and state, the chance that the unit flips into that state."""
        return np.append(flip, np.zeros(1, flip.dtype)).take(self._arrivals)


class _Random(Kernel):
    def __init__(self, net: IntegerNet, region: Neighbourhood | None) -> None:
        super().__init__(net, region)
        self.factors, self.terms, self.work = 1, 2 * self.size, self._partners.size
        self._sources = np.vstack((self._partners, np.arange(len(self.codes))))

    def step(self, chances: FlipChances) -> Advance:
        inflows = self._inflows(chances.flip * chances.share)
        stays = chances.stay.take(self._situations).sum(axis=0, dtype=chances.stay.dtype)
        if len(self.codes) == 1 << self.size >= _MANY_STATES and inflows.dtype == float:
            return self._step_in_a_square(inflows, stays * chances.share)
        weights = np.vstack((inflows, stays * chances.share))
        return lambda masses: np.einsum(
            "us,us->s", weights, masses.take(self._sources, mode="clip")
        )

    def _step_in_a_square(self, inflows: Masses, stays: Masses) -> Advance:
        """In a square of all states a flip exchanges whole rows or columns, which copy quickly.

        Each unit has a plane of chances, and one of terms. Those of the `low` units, which
        exchange columns, are turned. Their sum then joins the other terms as the `last` plane.
        """
        high, low = self.size // 2, self.size - self.size // 2
        height, width = 1 << high, 1 << low
        rows = self._sources[[*range(high), self.size], ::width] >> low
        columns = self._sources[high:-1, :width].copy()
        down, across = _aligned(high + 1, height, width), _aligned(low, width, height)
        np.concatenate((inflows[:high], stays[None]), out=down.reshape(high + 1, -1))
        across[:] = inflows[high:].reshape(low, height, width).transpose(0, 2, 1)
        terms, turned = _aligned(high + 2, len(stays)), _aligned(width, height)
        of_rows, last = terms[:-1].reshape(down.shape), terms[-1].reshape(height, width)
        of_columns, ones = terms[:low].reshape(across.shape), np.ones(high + 2)

        def step(masses: Masses) -> Masses:
            square = masses.reshape(height, width)
            turned[:] = square.T
            np.multiply(turned.take(columns, 0, of_columns, "clip"), across, out=of_columns)
            ones[:low].dot(terms[:low], turned.ravel())
            last[:] = turned.T
            np.multiply(square.take(rows, 0, of_rows, "clip"), down, out=of_rows)
            return np.asarray(ones.dot(terms))

        return step

    def long_run(self, chances: FlipChances, classes: Sequence[Sequence[int]]) -> Masses:
        """No flip joins two states that have an odd number of units on.

        So all those are eliminated at once, which leaves an eighth of the work.
        """
        flips, partners, codes = chances.flip.take(self._situations), self._partners, self.codes
        is_odd = np.bitwise_count(codes) % 2 == 1
        even, odd, leaving = codes[~is_odd], codes[is_odd], flips.sum(axis=0)
        matrix, masses = np.zeros((len(even),) * 2, flips.dtype), np.empty_like(leaving)
        with np.errstate(all="raise"):
            for first, between in zip(flips[:, even], partners[:, even], strict=True):
                paths = first / leaving[between] * flips[:, between]
                matrix[even >> 1, partners[:, between] >> 1] += paths
            masses[even] = _long_run_masses(matrix, [range(len(even))])
            inflows = masses[partners[:, odd]] * self._inflows(chances.flip)[:, odd]
            masses[odd] = inflows.sum(axis=0) / leaving[odd]
            return np.asarray(masses / masses.sum(keepdims=True))


class _Sequential(Kernel):
    def __init__(self, net: IntegerNet, region: Neighbourhood | None, order: Sequence[int]) -> None:
        super().__init__(net, region)
        self.factors, self.terms, self.work = len(order), 0, 2 * len(order) * len(self.codes)
        self._order = order

    def step(self, chances: FlipChances) -> Advance:
        stays, inflows = chances.stay.take(self._situations), self._inflows(chances.flip)
        turns = [(stays[unit], inflows[unit], self._partners[unit]) for unit in self._order]

        def one_pass(masses: Masses) -> Masses:
            for stay, inflow, partners in turns:
                masses = stay * masses + inflow * masses.take(partners, axis=-1, mode="clip")
            return masses

        return one_pass

    def matrix(self, chances: FlipChances) -> Masses:
        one_pass, matrix = self.step(chances), np.eye(len(self.codes), dtype=chances.flip.dtype)
        for top in range(0, len(matrix), 8):
            matrix[top : top + 8] = one_pass(matrix[top : top + 8])
        return matrix


class _Synchronous(Kernel):
    """The two halves of the next state are independent, so a step is one matrix product."""

    def __init__(self, net: IntegerNet) -> None:
        afford(f"{JOB} under synchronous update", _WORK_PER_PAIR * 4**net.size, _REMEDY)
        super().__init__(net)
        self.factors, self.terms, self.work = self.size, len(self.codes), len(self.codes) ** 2

    def _halves(self, chances: FlipChances) -> list[Masses]:
        """Return, for the first units and for the last, each outcome's chance by source."""
        halves = []
        for units in np.array_split(np.arange(self.size), 2):
            table = np.ones((len(self.codes), 1), chances.flip.dtype)
            for situations in self._situations[units]:
                flip, stay, on = (part[situations] for part in (*chances[:2], self.on))
                pair = np.column_stack((np.where(on, flip, stay), np.where(on, stay, flip)))
                table = _row_products(table, pair)
            halves.append(table)
        return halves

    def step(self, chances: FlipChances) -> Advance:
        first, last = self._halves(chances)
        if first.dtype == bool:  # Only floats have a fast product.
            last = last.astype(np.float32)
        return lambda masses: ((first.T * masses) @ last).ravel().astype(masses.dtype)

    def matrix(self, chances: FlipChances) -> Masses:
        return _row_products(*self._halves(chances))


def _aligned(*shape: int) -> Masses:
    """Return an empty array that starts on a cache line, where vector arithmetic is quicker."""
    floats = np.empty(prod(shape) + 7)
    return floats[-floats.ctypes.data % 64 // 8 :][: prod(shape)].reshape(shape)


def _row_products(left: Masses, right: Masses) -> Masses:
    return np.asarray(left[:, :, None] * right[:, None, :]).reshape(len(left), -1)


def long_run_roundings(count: int, in_entries: float) -> float:
    """Bound the relative error of `Kernel.long_run` in floats, counted in roundings.

    A result is a product of two quotients of sums of products, with one entry of each row in a
    product (the tree theorem). An elimination meets half of the rows on average, and moves their
    entries by half a `_BLOCK` of roundings on average and a few more, and its own row by a whole
    and by the sum over it.
    """
    return 4 * count * (in_entries + 2 * _BLOCK + count + count / 2 * (_BLOCK / 2 + 8))


def _long_run_masses(matrix: Masses, classes: Sequence[Sequence[int]]) -> Masses:
    """Return the share of the time spent in each state, from a uniform start.

    This is the elimination of Grassmann, Taksar and Heyman. States are taken out one by one, and
    the moves through each are added to the direct ones. Nothing is subtracted, so tiny
    probabilities keep their digits.

    Raises
    ------
    FloatingPointError
        If floats come near underflow, where their relative error has no bound.

    Examples
    --------
    >>> _long_run_masses(np.array([[0.25, 0.75], [0.25, 0.75]]), [[0, 1]]).tolist()
    [0.25, 0.75]
    """
    roots = [members[0] for members in classes]
    order = np.concatenate((roots, np.delete(np.arange(len(matrix)), roots)))
    # Row 0 stands for the start. One root of each class stays to the end, and collects it.
    table = np.ones((len(matrix) + 1, len(matrix) + 1), matrix.dtype)
    table[1:, 1:] = matrix[np.ix_(order, order)]
    unit = matrix[0].sum() * 0 + 1
    table[0] *= unit / len(matrix)
    with np.errstate(all="raise"):
        _eliminate(table, kept=len(roots) + 1)
        visits = np.full(len(table), unit, matrix.dtype)
        for state in range(len(roots) + 1, len(table)):
            visits[state] = (visits[1:state] * table[1:state, state]).sum()
        masses = visits[1:][order.argsort()]
        for number, members in enumerate(map(list, classes), 1):
            masses[members] = masses[members] * table[0, number] / masses[members].sum()
    return masses


def _eliminate(table: Masses, kept: int) -> None:
    """Leave in each column above the diagonal the visits to that state per visit to another."""
    with progress("Solving the chain", len(table) ** 3 - kept**3) as advance:
        for top in range(len(table), kept, -_BLOCK):
            low = max(top - _BLOCK, kept)
            for state in reversed(range(low, top)):
                row, column = table[state, 1:state], table[:state, state]
                gone = slice(state + 1, top)
                if state + 1 < top:
                    row += table[state, gone] @ table[gone, 1:state]
                    column += table[:state, gone] @ table[gone, state]
                column /= row.sum()
            _guard(table[low:top, 1:top], table[:low, low:top])
            table[:low, 1:low] += _product(table[:low, low:top], table[low:top, 1:low])
            advance(top**3 - low**3)


def _guard(*parts: Masses) -> None:
    """Matrix products do not report underflow, so their factors must rule it out."""
    for part in parts:
        if part.dtype != object and ((part > 0) & (part < np.finfo(part.dtype).tiny ** 0.5)).any():
            raise FloatingPointError


def _product(left: Masses, right: Masses) -> Any:
    if left.dtype == np.longdouble:  # BLAS has none, and einsum is quicker than NumPy's own.
        return np.einsum("ik,kj->ij", left, right)
    return matrix_product(left, right)
