"""The decimal digits of rational numbers."""

from fractions import Fraction

from flint import fmpz

from hopmap.limits import DIGITS


def whole(value: int) -> str:
    # Python's own conversion refuses integers of more than 4,300 digits.
    return str(value) if value.bit_length() < 10_000 else str(fmpz(value))


def decimal_places(value: Fraction) -> int | None:
    """Return how many decimals write `value` exactly, or None if they never end."""
    twos = (value.denominator & -value.denominator).bit_length() - 1
    rest, fives = value.denominator >> twos, 0
    while rest % 5 == 0 and fives < DIGITS.most:
        rest, fives = rest // 5, fives + 1
    return max(twos, fives) if rest == 1 and twos <= DIGITS.most else None
