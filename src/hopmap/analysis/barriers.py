"""Energy barriers between states, and the tree in which minima join."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from hopmap.models.hopfield import Hopfield
from hopmap.models.integer import IntegerNet
from hopmap.notation.states import State
from hopmap.notation.working import Working
from hopmap.space import barriers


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
    energy = Fraction(doubled_energy, 2 * network.denominator) + network.constant
    return -energy if network.conventions.energy_form == "goodness" else energy


def _explain(network: Hopfield, state: State, to: State, top: Fraction, working: Working) -> None:
    style, start = working.style, network.reported_energy(state)
    goodness = network.conventions.energy_form == "goodness"
    working.say(f"E({state}) = {style.number(start)}")
    working.say(
        f"Every path of single flips to {to} {'falls' if goodness else 'rises'} to "
        f"{style.number(top)}, and the best goes no further."
    )
    high, low = (start, top) if goodness else (top, start)
    working.equation(
        "barrier", f"{style.number(high)} - {style.factor(low)}", style.number(high - low)
    )
