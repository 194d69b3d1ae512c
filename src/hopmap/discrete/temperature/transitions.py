"""The probabilities of moving from a state, and the graph of every transition."""

from collections import Counter
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING

from hopmap.asks.compounds import Distribution
from hopmap.discrete.dynamics.updates import ZERO, Chances, Temperature, merged, step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.markov_chain import chance_after, cold_row, laws_along
from hopmap.discrete.temperature.sampling import Stage
from hopmap.exact.states import State
from hopmap.limits import PYTHON_STEP, afford
from hopmap.progress import progress

if TYPE_CHECKING:
    import networkx

_WITH_A_NUMBER = "Give a number for the temperature."
_WITH_EVERY_UNIT = "Take fewer steps, or give every unit a value."


def row_after(
    network: Hopfield, state: State, to: State | None, temperature: Temperature, steps: int
) -> Distribution[State]:
    """Return the row, in which only the entry of `to` need be right."""
    if steps == 1:
        return step_distribution(network, state, temperature, to)
    if temperature == 0:
        return cold_row(network, state, steps, to)
    if not (steps and state.is_complete and isinstance(temperature, Fraction)):
        return _path_by_path(network, state, temperature, steps)
    schedule = (Stage(temperature, steps),)
    if to is None:
        return laws_along(network, schedule, state, [steps])[0].table()
    return Distribution({to: chance_after(network, schedule, state, to)})


def _path_by_path(
    network: Hopfield, state: State, temperature: Temperature, steps: int
) -> Distribution[State]:
    """The kernels know neither formulas in T nor missing entries."""
    rows = cache(partial(step_distribution, network, temperature=temperature))
    row: Chances = {state: Fraction(1)}
    terms, products = Counter(row.keys()), 0
    for _ in range(steps):
        products += sum(len(rows(source)) for source in row)
        afford("Several steps, path by path", products * 500 * PYTHON_STEP, _WITH_EVERY_UNIT)
        if not isinstance(temperature, Fraction):
            terms = Counter(merged((to, n) for at, n in terms.items() for to in rows(at)))
            work = terms.total() ** 2 * 160 * PYTHON_STEP
            afford("A formula in T for several steps", work, _WITH_A_NUMBER)
        row = merged((to, mass * p) for at, mass in row.items() for to, p in rows(at).items())
    return Distribution((target, row[target]) for target in sorted(row))


def transition_table(
    network: Hopfield, temperature: Temperature = ZERO
) -> dict[State, Distribution[State]]:
    """Return every state's row of transition probabilities, without the zeros."""
    network.require_numbers()
    _afford_transitions(2**network.size * _most_successors(network, temperature))
    table, count = {}, 0
    with progress("Transitions", 2**network.size) as advance:
        for state in network.units.every_state(network.size):
            table[state] = step_distribution(network, state, temperature)
            _afford_transitions(count := count + len(table[state]))
            advance(1)
    return table


def _afford_transitions(count: int) -> None:
    remedy = "Ask for 'transition' from one state, or for 'attractors'."
    afford("The table or graph of all transitions", count * 100 * PYTHON_STEP, remedy)


def _most_successors(network: Hopfield, temperature: Temperature) -> int:
    if network.conventions.update == "random":
        return network.size + 1
    return 1 if temperature == 0 else int(2**network.size)


def transition_graph(network: Hopfield, temperature: Temperature = ZERO) -> "networkx.DiGraph":
    """Return the states, with `energy` and `stable`, joined by every possible transition.

    An edge's exact `probability` is also its `weight`. Staying is a loop.
    """
    import networkx

    table = transition_table(network, temperature)
    graph = networkx.DiGraph(temperature=temperature)
    for state in table:
        stable = not network.integers.unstable(state.values).any()
        graph.add_node(state, energy=Fraction(network.reported_energy(state)), stable=stable)
    for state, row in table.items():
        graph.add_edges_from((state, to, {"probability": p, "weight": p}) for to, p in row.items())
    return graph
