"""How many random patterns Hebb's rule holds: the usual estimates, and one bit's exact error."""

from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, ctx, fmpz

from hopmap.errors import InputError
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Number, Real, applied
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
    if not (count := count or len(getattr(network, "patterns", ()))):
        raise InputError("there are no patterns to count. Give their number as 'count'.")
    return count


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
        return Real(lambda way: _tail_ball(way, tosses, edge, share), closed=False)
    # By symmetry the two tails are what the few terms between them leave.
    at_edge = term = fmpz.bin_uiui(tosses, edge)
    middle = fmpz(0)
    for k in range(edge, tosses // 2 + 1):
        middle += term if 2 * k == tosses else 2 * term
        term = term * (tosses - k) // (k + 1)
    return Fraction(2**tosses - int(middle) + int(2 * share) * int(at_edge), 2 ** (tosses + 1))


def _tail_ball(way: Arithmetic, tosses: int, edge: int, share: Fraction) -> Any:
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
