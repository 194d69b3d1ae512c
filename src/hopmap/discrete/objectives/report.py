"""The energy function in the report of `analyze`, and how well it solves a puzzle."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from hopmap.asks.report import left_out
from hopmap.discrete.learning.working import more_rows
from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.network import ObjectiveNet, meaning_of
from hopmap.discrete.objectives.polynomials import short_polynomial
from hopmap.discrete.objectives.puzzles import Puzzle, Salesman, last_rival
from hopmap.errors import LimitError
from hopmap.exact.integers import BoolArray
from hopmap.kernels.landscape import ground_states
from hopmap.kernels.stable import stable_states
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formula import between, chain
from hopmap.text.message import say, together

_MOST_TOURS = 24


def objective_section(network: Hopfield) -> list[Block]:
    """Return the energy as a polynomial if it is short and, of a puzzle, what its minima are."""
    blocks: list[Block] = []
    if (polynomial := short_polynomial(network, network.conventions.energy_form)) is not None:
        blocks.append(Paragraph(chain(network.energy_symbol, polynomial)))
    if isinstance(network, ObjectiveNet) and (puzzle := network.puzzle):
        blocks.append(Paragraph(together(meaning_of(puzzle), network.energy_function)))
        try:
            if not network.symbols:
                blocks += _minima(network, puzzle)
            if isinstance(puzzle, Salesman):
                blocks.append(_penalty_range(network, puzzle))
        except LimitError as error:
            blocks.append(left_out(error))
    return blocks


def _minima(network: Hopfield, puzzle: Puzzle) -> Iterator[Block]:
    stable = stable_states(network.integers)
    valid, lowest = puzzle.solved(stable), puzzle.solved(ground_states(network.integers))
    counts = say("Stable states: {stable}. Solutions among them: {solved}.")
    verdict = say("The ground states ({ground}) are exactly the solutions.")
    if isinstance(puzzle, Salesman):
        counts = say("Stable states: {stable}. Valid tours among them: {solved}.")
        verdict = say(
            "The ground states ({ground}) are exactly the shortest tours, in all rotations and "
            "directions."
        )
    if not lowest.all():
        verdict = say("Of the ground states ({ground}), some break the rules ({broken}).")
    yield Paragraph(
        together(
            counts.filled(stable=len(stable), solved=int(valid.sum())),
            verdict.filled(ground=len(lowest), broken=int((~lowest).sum())),
        )
    )
    if not valid.all():
        yield _other_minima(network, stable[~valid])
    if isinstance(puzzle, Salesman):
        yield _tours(puzzle, stable[valid])


def _other_minima(network: Hopfield, on: BoolArray) -> Table:
    """Return the stable states that are no solutions, by the number of units on."""
    active, rows = on.sum(axis=1), []
    for count in np.unique(active).tolist():
        group = on[active == count]
        energies = network.integers.doubled_energies(np.where(group, 1, network.units.low))
        deepest = network.units.state(group[energies.argmin()])
        rows.append([count, len(group), network.energy(deepest), deepest])
    columns = [say("units on"), say("states"), say("least $E$"), say("for example")]
    return Table(columns, rows, say("Stable states that break the rules"))


def _tours(puzzle: Salesman, stable: BoolArray) -> Table:
    lengths, held = puzzle.tour_lengths(), Counter(map(puzzle.tour, stable))
    rows = [
        [between("→", (city + 1 for city in (*tour, 0))), length, held[tour]]
        for tour, length in list(lengths.items())[:_MOST_TOURS]
    ]
    starts = say("A tour can start at any city.")
    if puzzle.distances.is_symmetric:
        starts = say("A tour can start at any city, and go in either direction.")
    columns = [say("tour"), say("length"), say("stable states")]
    return Table(columns, rows, say("Tours"), together(starts, more_rows(len(lengths) - len(rows))))


def _penalty_range(network: Hopfield, puzzle: Salesman) -> Paragraph:
    rival = last_rival(puzzle)
    return Paragraph(
        say(
            "The ground states are exactly the shortest tours if and only if the penalty is "
            "$A > {bound}$. At $A = {bound}$ the state {state}, which is no tour, has their energy "
            "too: $E = {length} + {violations}A = {shortest}$.",
            bound=rival.penalty,
            state=network.units.state(rival.on),
            length=rival.length,
            violations=rival.violations,
            shortest=rival.shortest,
        )
    )
