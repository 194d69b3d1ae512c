"""Which minima solve a puzzle, and the penalty that makes the shortest tours the ground states."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.objective import ObjectiveNet
from hopmap.discrete.objectives.puzzles import Puzzle, Salesman
from hopmap.errors import InputError
from hopmap.exact.integers import BoolArray
from hopmap.exact.states import Coding, State
from hopmap.kernels.ground import ground_states
from hopmap.kernels.stable import stable_states
from hopmap.limits import Limit
from hopmap.text.document import Paragraph, Table
from hopmap.text.style import counted
from hopmap.text.working import LONGEST_STATE, Working

CITIES = Limit(
    "The exact range of the penalty", 6, "cities", "Ask for the energy of single states."
)

_MOST_ROWS = 16

Tour = tuple[int, ...]
"""The cities in the order of the trip, counted from 0 and starting with 0."""


def puzzle_of(network: Hopfield) -> Puzzle:
    if isinstance(network, ObjectiveNet) and network.puzzle:
        return network.puzzle
    raise InputError('this needs a puzzle. Give one, such as puzzle = "4 queens", or distances.')


def solutions(network: Hopfield, *, working: Working | None = None) -> list[State]:
    """Return the stable states that obey every rule of the network's puzzle."""
    puzzle, stable = puzzle_of(network), stable_states(network.integers)
    solved = puzzle.solved(stable)
    found = network.units.states(stable[solved])
    if working:
        working.add(Paragraph(puzzle.meaning))
        working.say(f"{puzzle.formula(working.style)}. A stable state need not be a solution.")
        if network.size <= LONGEST_STATE:
            others = network.units.states(stable[~solved][: _MOST_ROWS + 1])
            working.add(_verdict_table(network, found, others, working))
        working.say(f"Solutions: {len(found):,} of the {counted(len(stable), 'stable state')}.")
    return found


def _verdict_table(
    network: Hopfield, found: list[State], others: list[State], working: Working
) -> Table:
    rows = [
        [
            state,
            str(int((state.spins > 0).sum())),
            working.style.number(network.energy(state)),
            verdict,
        ]
        for verdict, states in (("yes", found), ("no", others))
        for state in states[:_MOST_ROWS]
    ]
    caption = "And more." * (len(rows) < len(found) + len(others))
    return Table(["stable state", "units on", "E", "solution"], rows, caption=caption)


def tour_of(puzzle: Salesman, on: BoolArray) -> Tour:
    """Return the trip of a valid state. If the way back is as long, both directions are one."""
    stops = on.reshape(puzzle.cities, -1).argmax(axis=0)
    return _directed(puzzle, tuple(np.roll(stops, -int(stops.argmin())).tolist()))


def _directed(puzzle: Salesman, tour: Tour) -> Tour:
    return min(tour, (0, *tour[:0:-1])) if puzzle.distances.is_symmetric else tour


def tour_lengths(puzzle: Salesman) -> dict[Tour, Fraction]:
    """Return the length of every trip, the shortest first."""
    CITIES.enforce(puzzle.cities)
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


def critical_penalty(network: Hopfield, *, working: Working | None = None) -> Fraction:
    """Return the number that A must exceed for the ground states to be the shortest tours."""
    if not isinstance(puzzle := puzzle_of(network), Salesman):
        raise InputError("only the travelling salesman has a penalty. Give 'distances'.")
    rival = last_rival(puzzle)
    if working:
        number, factor = working.style.number, working.style.factor
        working.say(f"The shortest tour has E = {number(rival.shortest)}.")
        working.say(
            "Any invalid state has E = length + A·V, where V = Σ(row - 1)² + Σ(column - 1)² > 0."
        )
        working.say(
            f"All these lie higher exactly when A > ({number(rival.shortest)} - length)/V for each."
        )
        working.say(
            f"That bound is largest for {network.units.state(rival.on)}, with length "
            f"{number(rival.length)} and V = {rival.violations}:"
        )
        numbers = f"({factor(rival.shortest)} - {factor(rival.length)})/{rival.violations}"
        working.equation(f"A > {numbers}", number(rival.penalty))
    return rival.penalty
