"""Puzzles whose solutions are the states of least energy of a network of 0/1 units."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from hopmap.errors import InputError
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.polynomial import Parameter
from hopmap.exact.real import total
from hopmap.limits import Limit
from hopmap.text.style import Style

PUZZLE_UNITS = Limit("A puzzle", 1024, "units", "Use a smaller board, or fewer cities.")


class Quadratic(NamedTuple):
    """The energy −½·sᵀWs + θ·s + constant, where W is symmetric with a zero diagonal."""

    weights: Matrix
    thresholds: Row
    constant: Parameter

    def bipolar(self) -> "Quadratic":
        """Return the energy of ±1 units that equals this one of 0/1 units, with x = (s + 1)/2."""
        sums = self.weights.times(np.ones(len(self.weights), np.int64))
        pairs = zip(self.thresholds, sums, strict=True)
        return Quadratic(
            self.weights.scaled(Fraction(1, 4)),
            tuple(threshold / 2 - bonds / 4 for threshold, bonds in pairs),
            self.constant + total(self.thresholds) / 2 - total(sums) / 8,
        )


class Puzzle(ABC):
    """A puzzle on 0/1 units x. Batches of states have a row for each, true where on."""

    @abstractmethod
    def energy(self) -> Quadratic: ...

    @abstractmethod
    def formula(self, style: Style) -> str:
        """Return the energy as a textbook states it."""

    @property
    @abstractmethod
    def meaning(self) -> str:
        """A sentence on what the units stand for, and what solves the puzzle."""

    @abstractmethod
    def solved(self, on: BoolArray) -> BoolArray:
        """Return which states obey every rule of the puzzle."""


@dataclass(frozen=True)
class KOfN(Puzzle):
    """Exactly `k` of `size` units are on."""

    k: int
    size: int

    def __post_init__(self) -> None:
        PUZZLE_UNITS.enforce(self.size)
        if self.k > self.size:
            raise InputError(
                f"{self.k} of {self.size} units cannot be on. Write the smaller first."
            )

    def energy(self) -> Quadratic:
        weights = Matrix(2 * np.eye(self.size, dtype=np.int64) - 2)
        return Quadratic(weights, (Fraction(1 - 2 * self.k),) * self.size, Fraction(self.k**2))

    def formula(self, style: Style) -> str:
        return f"E = (Σx - {self.k})²"

    @property
    def meaning(self) -> str:
        return f"A solution has exactly {self.k} of the {self.size} units on."

    def solved(self, on: BoolArray) -> BoolArray:
        return np.asarray(on.sum(axis=1) == self.k)


def _gaps(side: int) -> tuple[IntArray, IntArray]:
    """Return how many rows and how many columns lie from each square to each."""
    PUZZLE_UNITS.enforce(side**2)
    row, column = np.divmod(np.arange(side**2), side)
    return row - row[:, None], column - column[:, None]


@dataclass(frozen=True)
class Board(Puzzle):
    """As many pieces as the board has rows, none attacking another."""

    pieces: Literal["rooks", "queens"]
    side: int

    def _attacks(self) -> BoolArray:
        down, across = _gaps(self.side)
        diagonal = (abs(down) == abs(across)) & (down != 0) & (self.pieces == "queens")
        return np.asarray(((down == 0) ^ (across == 0)) | diagonal)

    def energy(self) -> Quadratic:
        return Quadratic(Matrix(-2 * self._attacks()), (Fraction(-1),) * self.side**2, Fraction(0))

    def formula(self, style: Style) -> str:
        return f"E = 2·(attacking pairs) - ({self.pieces} placed)"

    @property
    def meaning(self) -> str:
        return (
            f"The units are the squares of a {self.side}×{self.side} board, row by row. A solution "
            f"places {self.side} {self.pieces} so that none attacks another."
        )

    def solved(self, on: BoolArray) -> BoolArray:
        attacked = on.astype(np.float32) @ self._attacks() > 0
        return np.asarray((on.sum(axis=1) == self.side) & ~(attacked & on).any(axis=1))


@dataclass(frozen=True)
class Salesman(Puzzle):
    """The travelling salesman. Row c of `distances` holds the distances from city c."""

    distances: Matrix
    penalty: Parameter

    @property
    def cities(self) -> int:
        return len(self.distances)

    def energy(self) -> Quadratic:
        down, across = _gaps(self.cities)
        city = np.arange(self.cities**2) // self.cities
        legs = -np.array(list(self.distances), object)[np.ix_(city, city)]
        onward = across % self.cities == 1
        bonds = np.where(onward, legs, np.where(onward.T, legs.T, 0))
        bonds[(down == 0) ^ (across == 0)] = -2 * self.penalty
        thresholds = (-2 * self.penalty,) * self.cities**2
        return Quadratic(Matrix.of(bonds), thresholds, 2 * self.cities * self.penalty)

    def formula(self, style: Style) -> str:
        formula, penalty = (
            "E = length + A·[Σ(row - 1)² + Σ(column - 1)²]",
            style.number(self.penalty),
        )
        return formula + f" with A = {penalty}" * (penalty != "A")

    @property
    def meaning(self) -> str:
        return (
            f"The units form a {self.cities}×{self.cities} table, row by row: the one in row c and "
            "column p is on if city c is stop p of the round trip. A valid tour has one unit on in "
            "each row and each column."
        )

    def violations(self, on: BoolArray) -> IntArray:
        """Return Σ(row − 1)² + Σ(column − 1)² of each state."""
        tables = on.reshape(-1, self.cities, self.cities)
        rows, columns = (((tables.sum(axis) - 1) ** 2).sum(axis=1) for axis in (2, 1))
        return np.asarray(rows + columns)

    def solved(self, on: BoolArray) -> BoolArray:
        return np.asarray(self.violations(on) == 0)

    def length(self, on: BoolArray) -> Fraction:
        """Return the distance from every city at a stop to every city at the next, in one state."""
        table = on.reshape(self.cities, self.cities).astype(np.int64)
        legs = (table @ np.roll(table, -1, axis=1).T).astype(object)
        return Fraction((legs * self.distances.numerators).sum(), self.distances.denominator)
