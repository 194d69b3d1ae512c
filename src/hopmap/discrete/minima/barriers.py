"""Energy barriers between states, and the tree in which minima join."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.kernels import barriers


@dataclass(frozen=True)
class Valley:
    """A leaf `state` with its energy, or the `parts` that join at `energy`.

    Energies are in the network's `energy_form`. A fork's `state` is its first leaf.
    """

    energy: Fraction
    state: State
    parts: tuple["Valley", ...] = ()


def pass_energy(network: Hopfield, start: State, end: State) -> Fraction:
    """Return the reported energy at the top of the best path of single flips between two states."""
    top = barriers.pass_height(network.reported_integers, start.code, end.code)
    return network.reported_of_doubled(top)


def barrier_tree(network: Hopfield, states: Sequence[State]) -> Valley:
    """Return the tree in which `states`, such as the stable ones, join as the energy rises."""

    def named(valley: barriers.Valley) -> Valley:
        state = network.units.of_code(valley.code, network.size)
        return Valley(
            network.reported_of_doubled(valley.height), state, tuple(map(named, valley.parts))
        )

    return named(barriers.barrier_tree(network.reported_integers, [state.code for state in states]))


def best_path(network: Hopfield, start: State, end: State, top: Fraction) -> list[State]:
    """Return a shortest path of single flips that does not pass the reported energy `top`."""
    import networkx as nx

    units, size = network.units, network.size
    low = [
        state
        for state in units.every_state(size)
        if network.energy_sign * (network.reported_energy(state) - top) <= 0
    ]
    flips = nx.Graph((state, units.flipped(state, unit)) for state in low for unit in range(size))
    return list(nx.shortest_path(flips.subgraph(low), start, end))
