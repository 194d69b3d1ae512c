"""Weights as a matrix or as a table of pairs."""

import re
from collections.abc import Iterable, Mapping

from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter
from hopmap.limits import Limit
from hopmap.read.numbers import read_parameter
from hopmap.read.pasted import read_matrix
from hopmap.read.plain import plain_text

UNITS = Limit("A network", 5000, "units", "Use a smaller network.")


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
    text = re.sub(r"_\{(\d+)\}", r"\1", plain_text(raw)) if isinstance(raw, str) else ""
    if re.match(r"[\s{]*w_?\d+(_\d+)?\s*=", text, re.IGNORECASE):
        found = re.split(r"(?i)(w_?\d+(?:_\d+)?)\s*=", text.rstrip("} \n"))
        found = [part.rstrip(",; \t\r\n").removesuffix(" and").rstrip(",") for part in found]
        return _read_pairs(zip(found[1::2], found[2::2], strict=True), least_size)
    return _read_pairs(raw.items(), least_size) if isinstance(raw, Mapping) else read_matrix(raw)


def _read_pairs(entries: Iterable[tuple[object, object]], least_size: int) -> Matrix:
    pairs: dict[tuple[int, int], Parameter] = {}
    for name, entry in entries:
        pair = read_pair(name)
        with located(name):
            weight = read_parameter(entry)
            if pairs.setdefault(pair, weight) != weight:
                raise InputError(
                    "this pair has another weight already, and pairs are symmetric. Keep one, or "
                    "write asymmetric weights as a matrix."
                )
    if not (size := max([least_size, *(j + 1 for _, j in pairs)])):
        raise InputError("the table is empty. Add a pair such as w12 = 0.5, or give 'size'.")
    return _symmetric(pairs, size)
