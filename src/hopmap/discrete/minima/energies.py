"""The energy of every state, and the levels on which the states lie."""

from fractions import Fraction
from functools import cache

from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.polynomial import for_users
from hopmap.exact.states import State
from hopmap.kernels import ground
from hopmap.kernels.levels import energy_levels
from hopmap.limits import PYTHON_STEP, afford
from hopmap.text.style import counted

_ROW, _FORMULA = 20 * PYTHON_STEP, 5000 * PYTHON_STEP


def energy_table(network: Hopfield) -> dict[State, Fraction]:
    """Return the reported energy of every state, in binary order."""
    work = network.state_count * (_FORMULA if network.symbols else _ROW)
    afford("The table of all energies", work, "Ask for 'levels', or for the 'energy' of a state.")
    states = network.every_state()
    if network.symbols:
        return {state: for_users(network.reported_energy(state)) for state in states}
    doubled = network.reported_integers.doubled_energies(network.every_row())
    return dict(zip(states, map(cache(network.reported_of_doubled), doubled.tolist()), strict=True))


def level_table(network: Hopfield) -> dict[Fraction, int]:
    """Return the number of states at each reported energy, the deepest first."""
    counts = energy_levels(network.reported_integers, network.held)
    return {network.reported_of_doubled(level): count for level, count in counts.items()}


def states_on_level(network: Hopfield, rank: int) -> list[State]:
    """Return the states on one level of the standard energy. The lowest has rank 1."""
    net = network.integers
    if rank == 1:
        return network.units.states(ground.ground_states(net))
    if rank > len(levels := [*energy_levels(net)]):
        raise InputError(f"rank: the energy has {counted(len(levels), 'level')}. Use a lower rank.")
    return network.units.states(ground.states_at(net, levels[rank - 1]))
