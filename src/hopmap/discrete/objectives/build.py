"""A puzzle from its keys."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from hopmap.discrete.objectives.puzzles import Board, KOfN, Puzzle, Salesman
from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.networks.build import read_key
from hopmap.read.links import read_distances
from hopmap.read.numbers import read_parameter, read_whole
from hopmap.read.plain import shortened

KEYS = ("puzzle", "distances", "penalty")


def read_puzzle(keys: Mapping[str, Any]) -> Puzzle | None:
    """Return the puzzle that `keys` state, if they state one. Distances imply the salesman."""
    if not keys.keys() & KEYS:
        return None
    name = " ".join(re.findall(r"^\s*-|\d+|[^\W\d_]+", str(keys.get("puzzle", "salesman")).lower()))
    if re.fullmatch(r"(travell?ing )?sales(man|person)|tsp", name):
        return _read_salesman(keys)
    if extra := [key for key in KEYS[1:] if key in keys]:
        raise InputError(f'{extra[0]}: it is only for puzzle = "salesman". Remove one of them.')
    with located("puzzle"):
        if match := re.fullmatch(r"(\d+) (?:out )?of (\d+)", name):
            return KOfN(read_whole(match[1]), read_whole(match[2], 1))
        if match := re.fullmatch(r"(\d+) (rook|queen)s?", " ".join(sorted(name.split()))):
            return Board("rooks" if match[2] == "rook" else "queens", read_whole(match[1], 1))
        raise InputError(
            f"'{shortened(keys['puzzle'])}' is not a puzzle. "
            'Write one like "2 of 5", "4 rooks", "8 queens" or "salesman".'
        )


def _read_salesman(keys: Mapping[str, Any]) -> Salesman:
    if (distances := read_key(keys, "distances", _read_distances)) is None:
        raise InputError("distances: they are missing. Give a matrix with a row for each city.")
    penalty = read_key(keys, "penalty", read_parameter)
    if penalty is None:
        penalty = 2 * max(map(max, distances)) or Fraction(1)
    return Salesman(distances, penalty)


def _read_distances(raw: object) -> Matrix:
    distances = read_distances(raw)
    rows, columns = distances.shape
    if rows != columns or rows < 3:
        raise InputError(
            f"the matrix is {rows} by {columns}. Give a row and a column for each of at least "
            "3 cities."
        )
    if distances.is_symbolic or (distances.numerators < 0).any() or distances.has_diagonal:
        raise InputError("each must be a number from 0 up, with 0 from a city to itself.")
    return distances
