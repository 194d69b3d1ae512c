"""Puzzles whose solutions are the states of least energy of a network of 0/1 units."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations
from typing import Literal, NamedTuple

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.polynomial import Parameter
from hopmap.exact.real import total
from hopmap.exact.states import Coding
from hopmap.kernels.landscape import ground_states
from hopmap.limits import PYTHON_STEP, afford
from hopmap.text.formula import math
from hopmap.text.message import say, together
from hopmap.text.values import Text

_PAIR_COST = 50 * PYTHON_STEP  # Of building one weight; 1,024 units can be afforded.
_SALESMAN_REMEDY = "Use at most 6 cities, or ask for the energy of single states."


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


def afford_units(size: int) -> None:
    remedy = "Use at most 1,024 units, numbered without gaps."
    afford("A network from an energy function", _PAIR_COST * size**2, remedy)


class Puzzle(ABC):
    """A puzzle on 0/1 units x. Batches of states have a row for each, true where on."""

    @abstractmethod
    def energy(self) -> Quadratic: ...

    @abstractmethod
    def formula(self) -> Text:
        """Return the energy as a textbook states it."""

    @property
    @abstractmethod
    def meaning(self) -> Text:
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
        afford_units(self.size)
        if self.k > self.size:
            raise InputError(
                f"{self.k} of {self.size} units cannot be on. Write the smaller first."
            )

    def energy(self) -> Quadratic:
        weights = Matrix(2 * np.eye(self.size, dtype=np.int64) - 2)
        return Quadratic(weights, (Fraction(1 - 2 * self.k),) * self.size, Fraction(self.k**2))

    def formula(self) -> Text:
        return math("E = (Σ_i x_i - {k})^2", k=self.k)

    @property
    def meaning(self) -> Text:
        return say("In a solution, the number of units that are on is {k}.", k=self.k)

    def solved(self, on: BoolArray) -> BoolArray:
        return np.asarray(on.sum(axis=1) == self.k)


def _gaps(side: int) -> tuple[IntArray, IntArray]:
    """Return how many rows and how many columns lie from each square to each."""
    afford_units(side**2)
    row, column = np.divmod(np.arange(side**2, dtype=np.int64), side)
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
        return Quadratic(
            Matrix(-2 * self._attacks().astype(np.int64)),
            (Fraction(-1),) * self.side**2,
            Fraction(0),
        )

    def formula(self) -> Text:
        return math(
            "E = 2·({pairs}) - ({pieces})",
            pairs=say("attacking pairs"),
            pieces=say("pieces placed"),
        )

    @property
    def meaning(self) -> Text:
        board = say(
            "The units are the squares of a ${side}×{side}$ board, row by row.", side=self.side
        )
        if self.pieces == "rooks":
            return together(
                board, say("A solution has a rook in each row, and none attacks another.")
            )
        return together(board, say("A solution has a queen in each row, and none attacks another."))

    def solved(self, on: BoolArray) -> BoolArray:
        attacked = on.astype(np.float32) @ self._attacks() > 0
        return np.asarray((on.sum(axis=1) == self.side) & ~(attacked & on).any(axis=1))


VIOLATIONS = math("[Σ_c (Σ_p x_(cp) - 1)^2 + Σ_p (Σ_c x_(cp) - 1)^2]")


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

    def formula(self) -> Text:
        return math("E = {length} + A·{violations}", length=say("length"), violations=VIOLATIONS)

    @property
    def meaning(self) -> Text:
        return say(
            "The units form a ${side}×{side}$ table, row by row: $x_(cp)$ is 1 if city $c$ is stop "
            "$p$ of the round trip. A valid tour has one unit on in each row and each column.",
            side=self.cities,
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


Tour = tuple[int, ...]
"""The cities in the order of the trip, counted from 0 and starting with 0."""


def tour_of(puzzle: Salesman, on: BoolArray) -> Tour:
    """Return the trip of a valid state. If the way back is as long, both directions are one."""
    stops = on.reshape(puzzle.cities, -1).argmax(axis=0)
    return _directed(puzzle, tuple(np.roll(stops, -int(stops.argmin())).tolist()))


def _directed(puzzle: Salesman, tour: Tour) -> Tour:
    return min(tour, (0, *tour[:0:-1])) if puzzle.distances.is_symmetric else tour


def tour_lengths(puzzle: Salesman) -> dict[Tour, Fraction]:
    """Return the length of every trip, the shortest first."""
    # The searches that follow may visit a few in every hundred of all the states.
    afford("The exact range of the penalty", 2 ** (puzzle.cities**2) // 16, _SALESMAN_REMEDY)
    tours = sorted(
        {_directed(puzzle, (0, *rest)) for rest in permutations(range(1, puzzle.cities))}
    )
    lengths = {tour: puzzle.length(np.eye(puzzle.cities, dtype=bool)[:, tour]) for tour in tours}
    return dict(sorted(lengths.items(), key=lambda item: item[1]))


@dataclass(frozen=True)
class Rival:
    """A state that is no tour, and whose energy is the `shortest` length at A = `penalty`."""

    on: BoolArray
    length: Fraction
    violations: int
    shortest: Fraction

    @property
    def penalty(self) -> Fraction:
        return (self.shortest - self.length) / self.violations


def last_rival(puzzle: Salesman) -> Rival:
    """Return the invalid state that needs the largest A to rise above the shortest tours.

    At a rival's own penalty, any state of less energy is a rival with a larger one (Dinkelbach's
    method). So a few searches for ground states stand in for a pass over all states.
    """
    shortest = min(tour_lengths(puzzle).values())

    def rival_of(on: BoolArray) -> Rival:
        return Rival(on, puzzle.length(on), int(puzzle.violations(on)[0]), shortest)

    rival = rival_of(np.zeros(puzzle.cities**2, bool))
    while rival.penalty:
        energy = replace(puzzle, penalty=rival.penalty).energy()
        network = Hopfield(units=Coding.BINARY, **energy._asdict())
        lowest = rival_of(ground_states(network.integers)[0])
        if lowest.length + rival.penalty * lowest.violations == shortest:
            break
        rival = lowest
    return rival
