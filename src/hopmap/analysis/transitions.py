"""The ask `transition`, and the graph of every transition."""

from fractions import Fraction
from typing import TYPE_CHECKING

from hopmap.analysis.local import firing
from hopmap.analysis.updates import step_distribution
from hopmap.errors import Limit
from hopmap.models.firing import ZERO, Probability, Temperature
from hopmap.models.hopfield import Hopfield
from hopmap.notation.states import State
from hopmap.notation.tables import Distribution
from hopmap.notation.working import Working
from hopmap.progress import progress

if TYPE_CHECKING:
    import networkx

GRAPH = Limit(
    "The table or graph of all transitions",
    600_000,
    "possible transitions",
    "Ask for 'transition' from one state, or for 'attractors'.",
)

_RULES = {
    "random": "One of the {n} units is chosen, each with probability 1/{n}: a flip has 1/{n} of "
    "that unit's chance to change, and staying takes the rest.",
    "sequential": "The units are updated in turn, each with the field that the earlier ones leave: "
    "a pass has the product of their chances.",
    "synchronous": "All units are updated at once and independently: a step has the product of "
    "their chances.",
}


def transition(
    network: Hopfield,
    state: State,
    to: State | None = None,
    temperature: Temperature = ZERO,
    *,
    working: Working | None = None,
) -> Probability | Distribution[State]:
    """Return the probability of moving to `to`, or without it the whole row."""
    row = step_distribution(network, state, temperature, to)
    if working:
        _explain_step(network, state, to, temperature, row, working)
    return row if to is None else row.get(to, ZERO)


def _explain_step(
    network: Hopfield,
    state: State,
    to: State | None,
    temperature: Temperature,
    row: Distribution[State],
    working: Working,
) -> None:
    update, size, shown = network.conventions.update, network.size, working.style.probability
    working.say(_RULES[update].format(n=size))
    if update == "sequential" and (to is None or len(set(network.order)) < len(network.order)):
        return
    units = network.order if update == "sequential" else range(size)
    changed = [unit for unit in range(size) if to and to[unit] != state[unit]]
    if update == "random" and len(changed) > 1:
        working.say(f"{state} and {to} differ in {len(changed)} units, so one update cannot do it.")
        return
    on, current = {}, state
    for unit in changed if update == "random" and changed else units:
        on[unit] = firing(network, current, unit, temperature, working=working)
        if update == "sequential" and to:
            current = network.units.with_unit(current, unit, to.is_on(unit))
    for target in [to] if to else row:
        moved = [unit for unit in on if target[unit] != state[unit]]
        terms = [
            f"{shown(on[unit])}" if target.is_on(unit) else f"(1 - {shown(on[unit])})"
            for unit in (moved if update == "random" and moved else on)
        ]
        numbers = " · ".join(terms)
        if update == "random":
            numbers = f"1/{size} · " + (terms[0] if moved else f"({' + '.join(terms)})")
        working.equation(f"P({state} → {target})", numbers, shown(row.get(target, ZERO)))


def transition_table(
    network: Hopfield, temperature: Temperature = ZERO
) -> dict[State, Distribution[State]]:
    """Return every state's row of transition probabilities, without the zeros."""
    network.require_numbers()
    GRAPH.enforce(2**network.size * _most_successors(network, temperature))
    table, count = {}, 0
    with progress("Transitions", 2**network.size) as advance:
        for state in network.units.every_state(network.size):
            table[state] = step_distribution(network, state, temperature)
            GRAPH.enforce(count := count + len(table[state]))
            advance(1)
    return table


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
