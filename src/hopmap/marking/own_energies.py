"""What follows from a table of energies that a student has filled in, rightly or not.

No network need have those energies, so each quantity is worked from the table as it is by hand.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from hopmap.asks.ask import Quantity
from hopmap.exact.real import applied, exp, total
from hopmap.exact.states import State
from hopmap.marking.attempts import Attempt, value_of

_MOST_UNITS = 8
"""Nobody tabulates more by hand."""


@lru_cache(maxsize=64)
def _standard_energies(network: Any) -> dict[State, Fraction]:
    states = network.every_state()
    doubled = network.integers.doubled_energies(np.array([state.values for state in states]))
    return dict(zip(states, map(network.energy_of_doubled, doubled.tolist()), strict=True))


@dataclass(frozen=True)
class _Table:
    """The student's energies, completed by the network's, and their Z if they gave one."""

    network: Any
    own: Mapping[State, Any]
    own_partition: Any
    arguments: Mapping[str, Any]

    def reported(self, state: State) -> Any:
        return self.own[state] if state in self.own else self.network.reported_energy(state)

    def energy(self, state: State) -> Any:
        """Return the standard energy, or what the student takes for it."""
        if state not in self.own:
            return self.network.energy(state)
        return self.network.energy_sign * self.own[state]

    @cached_property
    def energies(self) -> dict[State, Any]:
        return _standard_energies(self.network) | {state: self.energy(state) for state in self.own}

    def neighbours(self, state: State) -> list[State]:
        return [self.network.units.flipped(state, unit) for unit in self.network.free]

    def weight(self, pattern: str = "") -> Any:
        """Return Σ e^(−E/T) over the states that match a pattern, in which * is free."""
        temperature = self.arguments["temperature"]
        if pattern and "*" not in pattern:
            return exp(-self.energy(State(pattern)) / temperature)
        energies = [x for state, x in self.energies.items() if _matches(state, pattern)]
        return total(n * exp(-x / temperature) for x, n in Counter(energies).items())

    @cached_property
    def partition(self) -> Any:
        return self.weight() if self.own_partition is None else self.own_partition

    @cached_property
    def probabilities(self) -> dict[State, Any]:
        temperature, energies = self.arguments["temperature"], self.energies.items()
        return {state: exp(-energy / temperature) / self.partition for state, energy in energies}


def _matches(state: State, pattern: str) -> bool:
    return all(wanted in ("*", mark) for mark, wanted in zip(state, pattern, strict=False))


def _change(table: _Table) -> Any:
    state = table.arguments["state"]
    flipped = table.network.units.flipped(state, table.arguments["unit"])
    return table.reported(flipped) - table.reported(state)


def _barrier(table: _Table) -> Any:
    start, energies = table.arguments["state"], table.energies
    reached, highest = {start}, energies[start]
    while table.arguments["to"] not in reached:
        border = {x for state in reached for x in table.neighbours(state)} - reached
        reached.add(lowest := min(sorted(border), key=energies.__getitem__))
        highest = max(highest, energies[lowest])
    return highest - energies[start]


def _ground_states(table: _Table) -> list[State]:
    wanted = sorted(set(table.energies.values()))[table.arguments.get("rank", 1) - 1 :][:1]
    return [state for state, energy in table.energies.items() if energy in wanted]


def _levels(table: _Table) -> dict[Any, int]:
    return dict(Counter(map(table.reported, table.energies)))


def _arrows(table: _Table) -> list[tuple[State, State]]:
    """Return the single flips that lead downhill, or that the tie rule makes."""
    network, energies, tie = table.network, table.energies, table.network.conventions.tie

    def stays(state: State, unit: int, other: State) -> bool:
        keeps_a_tie = tie in ("keep", "on" if state.is_on(unit) else "off")
        return bool(energies[state] < energies[other]) or (
            keeps_a_tie and energies[state] == energies[other]
        )

    flips = ((x, unit, network.units.flipped(x, unit)) for x in energies for unit in network.free)
    return [(state, other) for state, unit, other in flips if not stays(state, unit, other)]


def _local_minima(table: _Table) -> list[State]:
    return sorted(table.energies.keys() - {state for state, _ in _arrows(table)})


def _equilibrium(table: _Table) -> Any:
    state, given = table.arguments.get("state"), table.arguments.get("given")
    if not state:
        return table.probabilities
    if not given:
        return table.weight(state) / table.partition
    both = (x for x in table.energies if _matches(x, state) and _matches(x, given))
    return total(map(table.weight, both)) / table.weight(given)


def _mean_energy(table: _Table) -> Any:
    return total(chance * table.reported(x) for x, chance in table.probabilities.items())


def _entropy(table: _Table) -> Any:
    nats = -total(p * applied("log", p) for p in table.probabilities.values())
    return nats / applied("log", Fraction(2)) if table.arguments.get("bits") else nats


def _divergence(table: _Table) -> Any:
    pairs = ((p, table.weight(v) / table.partition) for v, p in _shares(table).items())
    return total(p * applied("log", p / q) for p, q in pairs)


def _learning_step(table: _Table) -> Any:
    surplus = {state: -chance for state, chance in table.probabilities.items()}
    for visible, share in _shares(table).items():
        whole = table.weight(visible)
        for state in (x for x in surplus if _matches(x, visible)):
            surplus[state] += share * table.weight(state) / whole

    def step(*units: int) -> Any:
        terms = (p * int(state.values[list(units)].prod()) for state, p in surplus.items())
        return table.arguments.get("rate", 1) * total(terms)

    units = range(table.network.size)
    if table.arguments.get("of") == "biases":
        return list(map(step, units))
    return [[Fraction(0) if i == j else step(i, j) for j in units] for i in units]


def _shares(table: _Table) -> Mapping[State, Fraction]:
    if isinstance(data := table.arguments["data"], Mapping):
        return data
    return {state: Fraction(count, len(data)) for state, count in Counter(data).items()}


def _along_a_run(table: _Table) -> Any:
    state, steps = table.arguments["state"], table.arguments.get("steps")
    run = value_of("trajectory", table.network, state=state, steps=steps)
    return list(map(table.reported, run)) if isinstance(run, list) else []


_AT_A_TEMPERATURE: dict[Quantity | None, Callable[[_Table], Any]] = {
    Quantity.PARTITION: lambda table: table.partition,
    Quantity.LOG_PARTITION: lambda table: applied("log", table.partition),
    Quantity.EQUILIBRIUM: _equilibrium,
    Quantity.MEAN_ENERGY: _mean_energy,
    Quantity.ENTROPY: _entropy,
    Quantity.DIVERGENCE: _divergence,
    Quantity.LEARNING_STEP: _learning_step,
}
_FORMULAS = _AT_A_TEMPERATURE | {
    Quantity.ENERGY: _along_a_run,
    Quantity.ENERGY_CHANGE: _change,
    Quantity.BARRIER: _barrier,
    Quantity.GROUND_STATES: _ground_states,
    Quantity.STABLE_STATES: _local_minima,
    Quantity.LEVELS: _levels,
    Quantity.ARROWS: _arrows,
}


def going_by(attempt: Attempt, energies: Mapping[State, Any], partition: Any) -> Iterator[Attempt]:
    """Yield `attempt` as it is worked from these energies and, unless it is None, this Z."""
    network, gives = attempt.network, attempt.ask.gives
    if gives not in _FORMULAS or network.symbols or not hasattr(network, "integers"):
        return
    if gives is Quantity.ARROWS and network.conventions.update != "random":
        return
    needs_all = gives not in (Quantity.ENERGY, Quantity.ENERGY_CHANGE)
    # Without its ½ an energy is no longer the one that probabilities and stability rest on.
    is_unhalved = network.conventions.energy_form == "no-half" and gives is not Quantity.LEVELS
    if energies and needs_all and is_unhalved:
        return
    is_one_state = "*" not in attempt.arguments.get("state", "*") and partition is not None
    if needs_all and not is_one_state and len(network.free) > _MOST_UNITS:
        return
    temperature = attempt.truth.temperatures[0]
    is_warm = isinstance(temperature, Fraction) and temperature > 0
    if gives not in _AT_A_TEMPERATURE or (is_warm and (partition is None or partition > 0)):

        def worked(network: Any, **arguments: Any) -> Any:
            # A further mistake may have changed the coding.
            own = {network.units.recoded(x): energies[x] for x in energies if x.is_complete}
            return _FORMULAS[gives](
                _Table(network, own, partition, {"temperature": temperature, **arguments})
            )

        yield attempt.by(worked)
