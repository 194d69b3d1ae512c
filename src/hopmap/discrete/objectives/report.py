"""The energy function in the report of `analyze`, and how well it solves a puzzle."""

from collections import Counter

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.objective import ObjectiveNet, short_polynomial
from hopmap.discrete.objectives.puzzles import Puzzle, Salesman
from hopmap.discrete.objectives.tours import last_rival, tour_lengths, tour_of
from hopmap.errors import LimitError
from hopmap.exact.integers import BoolArray
from hopmap.kernels.ground import ground_states
from hopmap.kernels.stable import stable_states
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formulas import Formula
from hopmap.text.style import Style, counted

_MOST_TOURS = 24


def objective_section(network: Hopfield, style: Style) -> list[Block]:
    """Return the energy as a polynomial if it is short and, of a puzzle, what its minima are."""
    form = network.conventions.energy_form
    polynomial = short_polynomial(network, style, form)
    name = network.conventions.energy_symbol
    blocks: list[Block] = [Paragraph(Formula(f"{name} = {polynomial}"))] if polynomial else []
    if not (isinstance(network, ObjectiveNet) and (puzzle := network.puzzle)):
        return blocks
    blocks.append(Paragraph(f"{puzzle.meaning} {network.formula(style)}."))
    try:
        if not network.symbols:
            blocks += _minima(network, puzzle, style)
        if isinstance(puzzle, Salesman):
            blocks.append(_penalty_range(network, puzzle, style))
    except LimitError as error:
        blocks.append(Paragraph(f"Left out. {error}"))
    return blocks


def _minima(network: Hopfield, puzzle: Puzzle, style: Style) -> list[Block]:
    stable = stable_states(network.integers)
    valid, lowest = puzzle.solved(stable), puzzle.solved(ground_states(network.integers))
    is_trip = isinstance(puzzle, Salesman)
    solution, best = ("valid tour", "shortest tours") if is_trip else ("solution", "solutions")
    text = f"Stable states: {counted(int(valid.sum()), solution)} and {(~valid).sum():,} others. "
    if lowest.all():
        turned = ", in all rotations and directions" if is_trip else ""
        text += f"The ground states ({len(lowest):,}) are exactly the {best}{turned}."
    else:
        text += (
            f"The ground states are not exactly the {best}: {(~lowest).sum():,} of the "
            f"{len(lowest):,} break the rules."
        )
    blocks: list[Block] = [Paragraph(text), *_other_minima(network, stable[~valid], style)]
    if isinstance(puzzle, Salesman):
        blocks.append(_tours(puzzle, stable[valid], style))
    return blocks


def _other_minima(network: Hopfield, on: BoolArray, style: Style) -> list[Block]:
    """Return the stable states that are no solutions, by the number of units on."""
    active, rows = on.sum(axis=1), []
    for count in np.unique(active).tolist():
        group = on[active == count]
        energies = network.integers.doubled_energies(np.where(group, 1, network.units.low))
        deepest = network.units.state(group[energies.argmin()])
        energy = style.number(network.energy(deepest))
        rows.append([str(count), str(len(group)), energy, deepest])
    columns = ["units on", "states", "least E", "for example"]
    return [Table(columns, rows, "Stable states that break the rules")] if rows else []


def _tours(puzzle: Salesman, stable: BoolArray, style: Style) -> Table:
    lengths, held = tour_lengths(puzzle), Counter(tour_of(puzzle, on) for on in stable)
    ways = puzzle.cities * (2 if puzzle.distances.is_symmetric else 1)
    rows = [
        [" → ".join(str(city + 1) for city in (*tour, 0)), style.number(length), str(held[tour])]
        for tour, length in list(lengths.items())[:_MOST_TOURS]
    ]
    caption = f"Each tour is {ways} states: it can start anywhere"
    caption += ", in either direction." if puzzle.distances.is_symmetric else "."
    caption += f" {len(lengths) - len(rows)} more tours are left out." * (len(lengths) > len(rows))
    return Table(["tour", "length", "stable states"], rows, "Tours", caption)


def _penalty_range(network: Hopfield, puzzle: Salesman, style: Style) -> Paragraph:
    rival = last_rival(puzzle)
    bound, shortest = style.number(rival.penalty), style.number(rival.shortest)
    return Paragraph(
        f"The ground states are exactly the shortest tours if and only if A > {bound}. At A = "
        f"{bound} the state {network.units.state(rival.on)}, which is no tour, has their energy "
        f"{shortest} too: E = {style.number(rival.length)} + {rival.violations}·A."
    )
