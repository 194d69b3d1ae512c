"""Energy barriers between states, and the tree in which minima join."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from hopmap.discrete.dynamics.fields import energy_formula
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.kernels import barriers
from hopmap.kernels.integer import IntegerNet
from hopmap.text.document import Table
from hopmap.text.working import Working

_MOST_UNITS_WITH_PATH = 10


@dataclass(frozen=True)
class Valley:
    """A leaf `state` with its energy, or the `parts` that join at `energy`.

    Energies are in the network's `energy_form`. A fork's `state` is its first leaf.
    """

    energy: Fraction
    state: State
    parts: tuple["Valley", ...] = ()


def barrier(
    network: Hopfield, state: State, to: State, *, working: Working | None = None
) -> Fraction:
    """Return how far above the energy of `state` a path of single flips to `to` must rise.

    Under ``energy_form = "goodness"`` it is how far the goodness must fall.
    """
    top = _reported(network, barriers.pass_height(_landscape(network), state.code, to.code))
    start: Fraction = network.reported_energy(state)
    if working:
        _explain(network, state, to, top, working)
    return abs(top - start)


def barrier_tree(network: Hopfield, states: Sequence[State]) -> Valley:
    """Return the tree in which `states`, such as the stable ones, join as the energy rises."""

    def named(valley: barriers.Valley) -> Valley:
        state = network.units.of_code(valley.code, network.size)
        return Valley(_reported(network, valley.height), state, tuple(map(named, valley.parts)))

    return named(barriers.barrier_tree(_landscape(network), [state.code for state in states]))


def _landscape(network: Hopfield) -> IntegerNet:
    """Return the network whose standard energy has the hills of the reported one."""
    net = network.integers
    if network.conventions.energy_form != "no-half":
        return net
    return replace(net, weights=2 * net.weights.astype(object), offsets=net.offsets.astype(object))


def _reported(network: Hopfield, doubled_energy: int) -> Fraction:
    energy = network.energy_of_doubled(doubled_energy)
    return -energy if network.conventions.energy_form == "goodness" else energy


def _explain(network: Hopfield, state: State, to: State, top: Fraction, working: Working) -> None:
    style, start = working.style, network.reported_energy(state)
    goodness = network.conventions.energy_form == "goodness"
    working.say(energy_formula(network))
    working.say(
        f"Every path of single flips from {state} to {to} reaches {style.number(top)} or "
        f"{'less' if goodness else 'more'}, and the best goes no further."
    )
    if network.size <= _MOST_UNITS_WITH_PATH:
        path = _path(network, state, to, top)
        rows = [[step, style.number(network.reported_energy(step))] for step in path]
        working.add(Table(["state", network.conventions.energy_name], rows, "A best path"))
    high, low = (start, top) if goodness else (top, start)
    difference = f"{style.number(high)} - {style.factor(low)}"
    working.equation("barrier", difference, style.number(high - low))


def _path(network: Hopfield, start: State, end: State, top: Fraction) -> list[State]:
    """Return a shortest path of single flips that does not pass the reported energy `top`."""
    sign = -1 if network.conventions.energy_form == "goodness" else 1
    paths, queue = {start: [start]}, deque([start])
    while end not in paths:
        state = queue.popleft()
        for unit in range(network.size):
            beside = network.units.flipped(state, unit)
            if beside not in paths and sign * (network.reported_energy(beside) - top) <= 0:
                paths[beside] = [*paths[state], beside]
                queue.append(beside)
    return paths[end]
