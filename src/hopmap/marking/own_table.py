"""What follows by hand from a student's own table of energies or of long-run probabilities."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np

from hopmap.asks.ask import Quantity
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import entropy_in, intersection
from hopmap.discrete.temperature.learning import kullback_leibler, shares
from hopmap.exact.real import applied, exp, total
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip
from hopmap.marking.attempts import value_of


@dataclass(frozen=True)
class OwnTable:
    """The student's energies, Z and long-run probabilities, each completed by what comes before.

    No network need have those energies, so each quantity is worked from the table as by hand.
    """

    network: Hopfield
    own: Mapping[State, Any]
    own_partition: Any
    own_chances: Mapping[State, Any]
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
        true = _standard_energies(self.network)  # Under a clamp these are fewer than the student's.
        return true | {state: self.energy(state) for state in self.own if state in true}

    def weight(self, pattern: str = "") -> Any:
        """Return Σ e^(−E/T) over the states that match a pattern, in which * is free."""
        temperature = self.arguments["temperature"]
        if pattern and "*" not in pattern:
            return _term(self.energy(State(pattern)), 1, temperature)
        energies = [x for state, x in self.energies.items() if _matches(state, pattern)]
        return total(_term(x, count, temperature) for x, count in Counter(energies).items())

    @cached_property
    def partition(self) -> Any:
        return self.weight() if self.own_partition is None else self.own_partition

    def chance(self, pattern: State) -> Any:
        """Return the long-run probability of the states that match a pattern."""
        if pattern in self.own_chances:
            return self.own_chances[pattern]
        if self.own_chances and "*" in pattern:
            return total(p for x, p in self.probabilities.items() if _matches(x, pattern))
        return self.weight(pattern) / self.partition

    @cached_property
    def probabilities(self) -> dict[State, Any]:
        return {state: self.chance(state) for state in self.energies}

    def along_a_run(self) -> list[Any]:
        state, steps = self.arguments["state"], self.arguments.get("steps")
        run = value_of("trajectory", self.network, state=state, steps=steps)
        return list(map(self.reported, run)) if isinstance(run, list) else []

    def change(self) -> Any:
        state = self.arguments["state"]
        flipped = self.network.units.flipped(state, self.arguments["unit"])
        return self.reported(flipped) - self.reported(state)

    def barrier(self) -> Any:
        network, start, energies = self.network, self.arguments["state"], self.energies
        reached = {start}
        while self.arguments["to"] not in reached:
            near = {network.units.flipped(x, unit) for x in reached for unit in network.free}
            reached.add(min(sorted(near - reached), key=energies.__getitem__))
        return max(energies[state] for state in reached) - energies[start]

    def ground_states(self) -> list[State]:
        wanted = sorted(set(self.energies.values()))[self.arguments.get("rank", 1) - 1 :][:1]
        return [state for state, energy in self.energies.items() if energy in wanted]

    def arrows(self) -> list[tuple[State, State]]:
        """Return the single flips that lead downhill, or that the tie rule makes."""
        network, arrows = self.network, []
        ranks = {energy: rank for rank, energy in enumerate(sorted(set(self.energies.values())))}
        heights = {state: ranks[energy] for state, energy in self.energies.items()}
        for state, unit in product(heights, network.free):
            other, is_on = network.units.flipped(state, unit), state.is_on(unit)
            drop = heights[state] - heights[other]
            if drop > 0 or (drop == 0 and can_flip(np.array(0), is_on, network.conventions.tie)):
                arrows.append((state, other))
        return arrows

    def equilibrium(self) -> Any:
        state, given = self.arguments.get("state"), self.arguments.get("given")

        def chance(pattern: State) -> Any:
            if not given:
                return self.chance(pattern)
            both = intersection(pattern, given)
            return self.chance(both) / self.chance(given) if both else Fraction(0)

        if state:
            return chance(state)
        hidden = self.network.hidden if self.arguments.get("visible") else ()
        rows = ("".join("*" if i in hidden else x for i, x in enumerate(s)) for s in self.energies)
        return {row: chance(row) for row in map(State, dict.fromkeys(rows))}

    def mean_energy(self) -> Any:
        return total(chance * self.reported(x) for x, chance in self.probabilities.items())

    def entropy(self) -> Any:
        nats = -total(p * applied("log", p) for p in self.probabilities.values())
        return entropy_in(nats, self.arguments.get("bits", False))

    def divergence(self) -> Any:
        return kullback_leibler(self.arguments["data"], self.chance)

    def learning_step(self) -> list[Any]:
        surplus = {state: -chance for state, chance in self.probabilities.items()}
        for visible, share in shares(self.arguments["data"]).items():
            matching = {x: p for x, p in self.probabilities.items() if _matches(x, visible)}
            whole = total(matching.values())
            for state, chance in matching.items():
                surplus[state] += share * chance / whole

        def step(*units: int) -> Any:
            terms = (p * int(state.values[list(units)].prod()) for state, p in surplus.items())
            return self.arguments.get("rate", 1) * total(terms)

        units = range(self.network.size)
        if self.arguments.get("of") == "biases":
            return list(map(step, units))
        return [[Fraction(0) if i == j else step(i, j) for j in units] for i in units]


@lru_cache(maxsize=64)
def _standard_energies(network: Hopfield) -> dict[State, Fraction]:
    doubled = network.integers.doubled_energies(network.every_row()).tolist()
    return dict(zip(network.every_state(), map(network.energy_of_doubled, doubled), strict=True))


@lru_cache(maxsize=4096)
def _term(energy: Fraction, count: int, temperature: Fraction) -> Any:
    """A class's tables share most terms, and so their digits."""
    return count * exp(-energy / temperature)


def _matches(state: State, pattern: str) -> bool:
    return all(wanted in ("*", mark) for mark, wanted in zip(state, pattern, strict=False))


AT_A_TEMPERATURE: dict[Quantity | None, Callable[[OwnTable], Any]] = {
    Quantity.PARTITION: lambda table: table.partition,
    Quantity.LOG_PARTITION: lambda table: applied("log", table.partition),
    Quantity.EQUILIBRIUM: OwnTable.equilibrium,
    Quantity.MEAN_ENERGY: OwnTable.mean_energy,
    Quantity.ENTROPY: OwnTable.entropy,
    Quantity.DIVERGENCE: OwnTable.divergence,
    Quantity.LEARNING_STEP: OwnTable.learning_step,
}
FROM_A_TABLE = AT_A_TEMPERATURE | {
    Quantity.ENERGY: OwnTable.along_a_run,
    Quantity.ENERGY_CHANGE: OwnTable.change,
    Quantity.BARRIER: OwnTable.barrier,
    Quantity.GROUND_STATES: OwnTable.ground_states,
    Quantity.STABLE_STATES: lambda table: sorted(table.energies.keys() - dict(table.arrows())),
    Quantity.LEVELS: lambda table: dict(Counter(map(table.reported, table.energies))),
    Quantity.ARROWS: OwnTable.arrows,
}
