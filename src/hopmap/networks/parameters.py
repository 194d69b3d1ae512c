"""Parameters of the kinds of network that take no unknowns."""

from fractions import Fraction

from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.read.matrices import read_vector
from hopmap.read.numbers import read_rational
from hopmap.read.tables import read_items


def read_numbers(raw: object, size: int | None = None) -> tuple[Fraction, ...]:
    if not (numbers := tuple(map(read_rational, read_vector(raw, size)))):
        raise InputError("it is empty. Give one number for each unit.")
    return numbers


def read_names(raw: object) -> tuple[str, ...]:
    return tuple(map(str, read_items(raw)))


def numeric(weights: Matrix) -> Matrix:
    if weights.is_symbolic:
        raise InputError("only a discrete Hopfield net may have unknowns. Give numbers.")
    return weights
