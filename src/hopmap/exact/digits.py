"""The decimal digits of exact numbers, every one of them certain."""

from fractions import Fraction

from flint import arb, fmpz

from hopmap.exact.real import Number, Real, midpoint, rounded
from hopmap.limits import DIGITS

_LONGEST_WHOLE_PART = 15


def whole(value: int) -> str:
    # Python's own conversion refuses integers of more than 4,300 digits.
    return str(value) if value.bit_length() < 10_000 else str(fmpz(value))


def fixed(value: Number, decimals: int) -> str:
    """Return `value` rounded to `decimals` places; a huge irrational one gets an exponent.

    >>> fixed(Fraction(-1, 8), 2)
    '-0.13'
    """
    DIGITS.enforce(decimals)
    if isinstance(value, Real) and abs(value.ball(64)) > 10**_LONGEST_WHOLE_PART:
        return scientific(value, decimals)
    units = int(rounded(value, decimals) * 10**decimals)
    figures = whole(abs(units)).rjust(decimals + 1, "0")
    point = len(figures) - decimals
    text = f"{figures[:point]}.{figures[point:]}" if decimals else figures
    return f"-{text}" if units < 0 else text


def scientific(value: Number, decimals: int) -> str:
    """Return a non-zero `value` as ``1.23e-45``."""
    DIGITS.enforce(decimals)
    size = Real(lambda way, x: way.function("log", abs(x)) / arb(10).log(), value)
    exponent = int(midpoint(size.estimate(bits=8)) // 1) - 1
    rounds_to_ten = 10 - Fraction(1, 2 * 10**decimals)
    while not -rounds_to_ten < (mantissa := value / _power_of_ten(exponent)) < rounds_to_ten:
        exponent += 1
    return f"{fixed(mantissa, decimals)}e{exponent}"


def _power_of_ten(exponent: int) -> Number:
    if abs(exponent) <= DIGITS.most:
        return Fraction(10) ** exponent
    return Real(lambda _, ten: ten**exponent, 10, closed=False)


def decimal_places(value: Fraction) -> int | None:
    """Return how many decimals write `value` exactly, or None if they never end."""
    twos = (value.denominator & -value.denominator).bit_length() - 1
    rest, fives = value.denominator >> twos, 0
    while rest % 5 == 0 and fives < DIGITS.most:
        rest, fives = rest // 5, fives + 1
    return max(twos, fives) if rest == 1 and twos <= DIGITS.most else None
