"""Weights as a matrix, as a table of pairs, or as unknowns."""

import re
from collections.abc import Mapping
from itertools import combinations

from hopmap.errors import InputError, Limit, located
from hopmap.notation.matrix import Matrix
from hopmap.notation.numbers import read_parameter
from hopmap.notation.pasted import read_matrix
from hopmap.notation.polynomial import Parameter, Polynomial
from hopmap.synthesis.family import weight_name

UNITS = Limit("A network", 5000, "units", "Use a smaller network.")
UNKNOWN_UNITS = Limit("A network of unknowns", 200, "units", "Give weights, or a smaller size.")


def unknown_weights(size: int) -> Matrix:
    UNKNOWN_UNITS.enforce(size)
    pairs = combinations(range(size), 2)
    return _symmetric({pair: Polynomial.symbol(weight_name(*pair, size)) for pair in pairs}, size)


def _symmetric(pairs: Mapping[tuple[int, int], Parameter], size: int) -> Matrix:
    UNITS.enforce(size)
    rows: list[list[int | Parameter]] = [[0] * size for _ in range(size)]
    for (i, j), weight in pairs.items():
        rows[i][j] = rows[j][i] = weight
    return Matrix.of(rows)


def read_pair(name: object) -> tuple[int, int]:
    """Return the units of ``w12`` or ``w1_12``, counted from 0, the lower first."""
    text = str(name).strip().lower()
    match = re.fullmatch(r"w_?([1-9])([1-9])|w_?([1-9]\d{0,5})[_,]([1-9]\d{0,5})", text)
    if not match:
        raise InputError(f"'{name}' does not name two units. Write w12, or w1_12 past unit 9.")
    first, second = sorted(int(unit) - 1 for unit in match.groups() if unit)
    return first, second


def read_weights(raw: object, least_size: int) -> Matrix:
    if isinstance(raw, str) and re.match(r"\s*\{?\s*w_?\d+(_\d+)?\s*=", raw, re.IGNORECASE):
        found = re.split(r"[\s,;{]*(w_?\d+(?:_\d+)?)\s*=", raw.rstrip("} \n"), flags=re.IGNORECASE)
        raw = dict(zip(found[1::2], found[2::2], strict=True))
    if not isinstance(raw, Mapping):
        return read_matrix(raw)
    pairs: dict[tuple[int, int], Parameter] = {}
    for name, entry in raw.items():
        pair = read_pair(name)
        with located(name):
            weight = read_parameter(entry)
            if pairs.setdefault(pair, weight) != weight:
                raise InputError("pairs are symmetric. Write asymmetric weights as a matrix.")
    if not (size := max([least_size, *(j + 1 for _, j in pairs)])):
        raise InputError("the table is empty. Add a pair such as w12 = 0.5, or give 'size'.")
    return _symmetric(pairs, size)
