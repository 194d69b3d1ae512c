"""How many patterns a network holds: its own, and random ones under Hebb's rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpz

from hopmap.discrete.learning.rules import inner_products, pattern_rows, patterns_of
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError
from hopmap.exact.integers import magnitude
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Number, Real, applied
from hopmap.exact.states import State
from hopmap.kernels.integer import IntegerNet, can_flip
from hopmap.kernels.stable import stable_count
from hopmap.limits import afford
from hopmap.networks.conventions import Conventions
from hopmap.networks.network import Network

ESTIMATES = ("0.15N", "0.138N", "N/(2 ln N)", "N/(4 ln N)", "N/(2 log2 N)", "gaussian", "min(m,n)")

_SHARES = {"0.15N": Fraction(15, 100), "0.138N": Fraction(138, 1000), "min(m,n)": Fraction(1)}
_LOGARITHMS = {"N/(2 ln N)": 2, "N/(4 ln N)": 4, "N/(2 log2 N)": 2}
_MOST_TERMS_AS_FRACTION = 200_000
_TERM_COST = 60
# The pattern's own bit is on or off with equal chance; under `coin` any tie can change it.
_UNSTABLE_TIES = {
    "keep": Fraction(0),
    "on": Fraction(1, 2),
    "off": Fraction(1, 2),
    "coin": Fraction(1),
}
_MOST_UNITS_SEARCHED = 28


@dataclass(frozen=True)
class Outcome:
    """How many distinct patterns a network has, keeps stable, and keeps strictly stable.

    Attributes
    ----------
    margin
        The least field toward a pattern's own value, over the largest weight or threshold. It is
        positive exactly if every pattern is strictly stable. None if there are no patterns.
    stable
        The number of stable states; None if the network is too large to search.
    """

    network: Hopfield
    patterns: int
    kept: int
    strict: int
    margin: Fraction | None
    stable: int | None

    @property
    def spurious(self) -> int | None:
        return None if self.stable is None else self.stable - self.kept


def outcome(network: Hopfield) -> Outcome:
    net, patterns = network.integers, network.patterns
    stable = _stable_count(net) if net.size <= _MOST_UNITS_SEARCHED else None
    if not patterns:
        return Outcome(network, 0, 0, 0, None, stable)
    fields, signs = net.fields(pattern_rows(patterns, network.units)), pattern_rows(patterns)
    supports = (fields * signs).min(axis=1)
    kept = set(compress(patterns, can_flip(fields, signs > 0, net.tie).sum(axis=1) == 0))
    strict = set(compress(patterns, supports > 0))
    margin = Fraction(int(supports.min()), max(magnitude(net.weights), magnitude(net.offsets), 1))
    return Outcome(network, len(set(patterns)), len(kept), len(strict), margin, stable)


def _stable_count(net: IntegerNet) -> int:
    """Learning often starts or ends with units that have no bond, and those need no search."""
    bonds = net.weights != 0
    joined = bonds.any(axis=0) | bonds.any(axis=1)
    count = 1
    for offset in net.offsets[~joined]:
        count *= 2 - int(can_flip(np.array([offset] * 2), np.array([True, False]), net.tie).sum())
    rest = replace(net, weights=net.weights[np.ix_(joined, joined)], offsets=net.offsets[joined])
    return count * stable_count(rest) if rest.size else count


def overlap_matrix(network: Hopfield) -> Matrix:
    """Return the product of every two patterns, each read as ±1."""
    return Matrix(inner_products(pattern_rows(patterns_of(network))))


def similarities(network: Hopfield, states: Sequence[State]) -> list[list[Fraction]]:
    """Return for each state s·x/N with each pattern x, both read as ±1."""
    patterns = np.array([x.spins for x in network.patterns], np.int64).reshape(-1, network.size)
    products = pattern_rows(states) @ patterns.T
    return [[Fraction(total, network.size) for total in row] for row in products.tolist()]


def crosstalk(network: Hopfield) -> tuple[list[int], int]:
    """Return Σ_{k≠j} |x_k·x_j| for each pattern j, and the bound of the weak-correlation test.

    A sum below the bound guarantees that Hebb's weights make the pattern strictly stable, on
    bipolar units with no thresholds.
    """
    sums = abs(overlap_matrix(network).numerators).sum(axis=1) - network.size
    lost = 0 if network.conventions.diagonal == "keep" else len(network.patterns)
    return sums.tolist(), network.size - lost


def estimated_capacity(
    estimate: str | Fraction, size: int, error: Fraction | None = None
) -> Number:
    """Return the number of patterns by one of the `ESTIMATES`, or as a share of the units."""
    if estimate == "gaussian":
        if error is None:
            raise InputError("the gaussian estimate needs 'error', one bit's chance, such as 0.01.")
        return size / (2 * applied("erfcinv", 2 * error) ** 2)
    if error is not None:
        raise InputError("error: this estimate does not depend on it. Use estimate = gaussian.")
    if isinstance(estimate, Fraction):
        return estimate * size
    if estimate in _SHARES:
        return _SHARES[estimate] * size
    if size == 1:
        raise InputError(f"size: {estimate} has no value for one unit. Use 2 or more.")
    logarithm = _log2(size) if "log2" in estimate else applied("log", size)
    return size / (_LOGARITHMS[estimate] * logarithm)


def _log2(size: int) -> Number:
    is_whole = size.bit_count() == 1
    return Fraction(size.bit_length() - 1) if is_whole else applied("log", size) / applied("log", 2)


def size_of(network: Network, size: int | None) -> int:
    """Return `size`, or else the number of units; of two layers, the smaller."""
    if size is not None:
        return size
    if isinstance(weights := getattr(network, "weights", None), Matrix):
        return min(weights.shape)
    raise InputError("there is no network. Give the number of units as 'size'.")


def count_of(network: Network, count: int | None) -> int:
    """Return `count`, or else the number of patterns."""
    if count:
        return count
    if isinstance(network, Hopfield) and network.patterns:
        return len(network.patterns)
    raise InputError("there are no patterns to count. Give their number as 'count'.")


def gaussian_error(size: int, count: int) -> Number:
    """Return ½·erfc(√(N/2P))."""
    return applied("erfc", applied("sqrt", Fraction(size, 2 * count))) / 2


class Crosstalk(NamedTuple):
    """A bit times its field, under Hebb's rule: a `signal`, and `terms` that are each ±1.

    The bit is unstable if fewer than `edge` terms are +1, and with chance `share` if `edge` are.
    """

    signal: int
    terms: int
    edge: int
    share: Fraction

    @staticmethod
    def of(size: int, count: int, conventions: Conventions) -> "Crosstalk":
        signal = size - 1 + (count if conventions.diagonal == "keep" else 0)
        terms = (size - 1) * (count - 1)
        # With K of the terms at +1, the field times the bit is signal + 2K − terms.
        edge, is_odd = divmod(terms - signal, 2)
        share = Fraction(1) if is_odd else _UNSTABLE_TIES[conventions.tie]
        return Crosstalk(signal, terms, edge, share)

    @property
    def can_tie(self) -> bool:
        return self.edge >= 0 and self.signal + 2 * self.edge == self.terms

    def error(self) -> Number:
        """Return the chance that an update can change the bit."""
        remedy = "Set exact = false for the Gaussian formula."
        afford("The exact chance of a wrong bit", _TERM_COST * self.terms, remedy)
        return _lower_tail(self.terms, self.edge, self.share)


def _lower_tail(tosses: int, edge: int, share: Fraction) -> Number:
    """Return P(K < edge) + share·P(K = edge) for the heads K of fair tosses; edge ≤ tosses/2."""
    if edge < 0 or (edge == 0 and not share):
        return Fraction(0)
    if tosses > _MOST_TERMS_AS_FRACTION:
        return Real(partial(_tail_ball, tosses, edge, share), closed=False)
    # By symmetry the two tails are what the few terms between them leave.
    at_edge = term = fmpz.bin_uiui(tosses, edge)
    middle = fmpz(0)
    for k in range(edge, tosses // 2 + 1):
        middle += term if 2 * k == tosses else 2 * term
        term = term * (tosses - k) // (k + 1)
    return Fraction(2**tosses - int(middle) + int(2 * share) * int(at_edge), 2 ** (tosses + 1))


def _tail_ball(tosses: int, edge: int, share: Fraction, way: Arithmetic) -> arb:
    if not isinstance(way, Balls):
        raise OutOfReachError
    term = arb(tosses).bin(edge) / arb(2) ** tosses
    total, negligible = way.number(share) * term, term / arb(2) ** ctx.prec
    for k in range(edge, 0, -1):
        term = term * k / (tosses - k + 1)
        if term * k < negligible:
            # The k terms that are left are none of them larger.
            return total + arb(0).union(term * k)
        total += term
    return total
