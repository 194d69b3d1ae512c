"""Lengths and positions as short text."""


def numeral(length: float) -> str:
    """Return a length to a tenth of a point.

    >>> numeral(12.04), numeral(-0.01), numeral(2.5)
    ('12', '0', '2.5')
    """
    return f"{length:z.1f}".removesuffix(".0")


def pair(point: complex, separator: str = ",") -> str:
    return f"{numeral(point.real)}{separator}{numeral(point.imag)}"
