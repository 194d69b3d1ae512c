"""Puzzles on 0/1 units: the `energy` of each, and which states have `solved` it.

A batch of states has a row for each, which is true where a unit is on.
"""

from fractions import Fraction
from itertools import permutations
from typing import Literal, NamedTuple

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.polynomials import Quadratic, afford_units
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter
from hopmap.exact.states import Coding
from hopmap.kernels.landscape import ground_states
from hopmap.limits import afford

Tour = tuple[int, ...]
"""The cities in the order of the trip, counted from 0 and starting with 0."""


class KOfN(NamedTuple):
    """Exactly `k` of `size` units are on."""

    k: int
    size: int

    def energy(self) -> Quadratic:
        afford_units(self.size)
        weights = Matrix(2 * np.eye(self.size, dtype=np.int64) - 2)
        return Quadratic(weights, (Fraction(1 - 2 * self.k),) * self.size, Fraction(self.k**2))

    def solved(self, on: BoolArray) -> BoolArray:
        return np.asarray(on.sum(axis=1) == self.k)


def _gaps(side: int) -> tuple[IntArray, IntArray]:
    """Return how many rows and how many columns lie from each square to each."""
    afford_units(side**2)
    row, column = np.divmod(np.arange(side**2, dtype=np.int64), side)
    return row - row[:, None], column - column[:, None]


class Board(NamedTuple):
    """As many pieces as the board has rows, none attacking another."""

    pieces: Literal["rooks", "queens"]
    side: int

    def _attacks(self) -> BoolArray:
        down, across = _gaps(self.side)
        diagonal = (abs(down) == abs(across)) & (down != 0) & (self.pieces == "queens")
        return np.asarray(((down == 0) ^ (across == 0)) | diagonal)

    def energy(self) -> Quadratic:
        weights = Matrix(-2 * self._attacks().astype(np.int64))
        return Quadratic(weights, (Fraction(-1),) * self.side**2, Fraction(0))

    def solved(self, on: BoolArray) -> BoolArray:
        attacked = on.astype(np.float32) @ self._attacks() > 0
        return np.asarray((on.sum(axis=1) == self.side) & ~(attacked & on).any(axis=1))


class Salesman(NamedTuple):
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

    def tour(self, on: BoolArray) -> Tour:
        """Return the trip of a valid state."""
        stops = on.reshape(self.cities, -1).argmax(axis=0)
        return self._directed(tuple(np.roll(stops, -int(stops.argmin())).tolist()))

    def _directed(self, tour: Tour) -> Tour:
        """If the way back is as long, both directions are one trip."""
        return min(tour, (0, *tour[:0:-1])) if self.distances.is_symmetric else tour

    def tour_lengths(self) -> dict[Tour, Fraction]:
        """Return the length of every trip, the shortest first."""
        # The searches that follow may visit a few in every hundred of all the states.
        remedy = "Use at most 6 cities, or ask for the energy of single states."
        afford("The exact range of the penalty", 2 ** (self.cities**2) // 16, remedy)
        tours = sorted({self._directed((0, *rest)) for rest in permutations(range(1, self.cities))})
        lengths = {tour: self.length(np.eye(self.cities, dtype=bool)[:, tour]) for tour in tours}
        return dict(sorted(lengths.items(), key=lambda item: item[1]))


Puzzle = KOfN | Board | Salesman


class Rival(NamedTuple):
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
    shortest = min(puzzle.tour_lengths().values())

    def rival_of(on: BoolArray) -> Rival:
        return Rival(on, puzzle.length(on), int(puzzle.violations(on)[0]), shortest)

    rival = rival_of(np.zeros(puzzle.cities**2, bool))
    while rival.penalty:
        energy = Salesman(puzzle.distances, rival.penalty).energy()
        network = Hopfield(units=Coding.BINARY, **energy._asdict())
        lowest = rival_of(ground_states(network.integers)[0])
        if lowest.length + rival.penalty * lowest.violations == shortest:
            break
        rival = lowest
    return rival
