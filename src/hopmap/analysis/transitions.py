"""The ask `transition`, and the graph of every transition."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING

from hopmap.analysis.evolution import chance_after, cold_row, laws_along
from hopmap.analysis.local import firing
from hopmap.analysis.schedules import Stage
from hopmap.analysis.updates import Chances, merged, step_distribution
from hopmap.errors import Limit
from hopmap.models.firing import ZERO, Probability, Temperature
from hopmap.models.hopfield import Hopfield
from hopmap.notation.document import Table
from hopmap.notation.states import State
from hopmap.notation.style import Style, subscript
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
PATHS = Limit(
    "A formula in T for several steps", 600, "paths", "Give a number for the temperature."
)
MISSING = Limit(
    "Several steps at T > 0 from a state with missing entries",
    100_000,
    "products",
    "Take fewer steps, or give every unit a value.",
)

_MOST_UNITS_EXPLAINED, _MOST_STATES_IN_MATRIX, _FIRST_STEPS_SHOWN = 6, 8, 5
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
    steps: int = 1,
    *,
    working: Working | None = None,
) -> Probability | Distribution[State]:
    """Return the probability of being in `to` after `steps` steps, or without it the whole row."""
    row = _row_after(network, state, to, temperature, steps)
    if working and steps == 1:
        _explain_step(network, state, to, temperature, row, working)
    elif working:
        _explain_steps(network, state, to, temperature, steps, working)
    return row if to is None else row.get(to, ZERO)


def _row_after(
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
        MISSING.enforce(products := products + sum(len(rows(source)) for source in row))
        if not isinstance(temperature, Fraction):
            terms = Counter(merged((to, n) for at, n in terms.items() for to in rows(at)))
            PATHS.enforce(terms.total())
        row = merged((to, mass * p) for at, mass in row.items() for to, p in rows(at).items())
    return Distribution((target, row[target]) for target in sorted(row))


def _explain_steps(
    network: Hopfield,
    state: State,
    to: State | None,
    temperature: Temperature,
    steps: int,
    working: Working,
) -> None:
    working.say(_RULES[network.conventions.update].format(n=network.size))
    working.say("After k steps, Pₖ(s) = Σ Pₖ₋₁(r)·P(r → s), summed over the states r.")
    if not steps or network.size > _MOST_UNITS_EXPLAINED or not isinstance(temperature, Fraction):
        return
    counts = sorted({*range(min(steps, _FIRST_STEPS_SHOWN)), steps - 1, steps})
    rows = {count: _row_after(network, state, None, temperature, count) for count in counts}
    states, brief = sorted({s for row in rows.values() for s in row}), working.style.brief
    moves = {s: step_distribution(network, s, temperature) for s in states}
    if len(states) <= _MOST_STATES_IN_MATRIX:
        working.add(chance_table(states, moves, working.style, "One step"))
    cells = [[s, *(brief(row[s]) for row in rows.values())] for s in states]
    working.add(Table(["state", *(f"k = {count}" for count in counts)], cells, "After k steps"))
    if to:
        last = [(mass, moves[s][to]) for s, mass in rows[steps - 1].items() if to in moves[s]]
        terms = " + ".join(f"{brief(mass)}·{brief(chance)}" for mass, chance in last) or "0"
        working.equation(f"P{subscript(steps)}({to})", terms, brief(rows[steps][to]))


def chance_table(
    states: Sequence[State],
    rows: Mapping[State, Distribution[State]],
    style: Style,
    title: str,
) -> Table:
    """Return rows of probabilities, with a column for each of `states`."""
    cells = [[source, *(style.brief(row[to]) for to in states)] for source, row in rows.items()]
    return Table(["from", *(f"to {state}" for state in states)], cells, title)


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
