"""The means ⟨v_i h_j⟩ from which an RBM learns: exact, and by contrastive divergence.

A table of means has a row for each visible unit and a column for each hidden one. Each layer ends
in a unit that is always 1, so the last column has ⟨v_i⟩ and the last row ⟨h_j⟩. See Hinton,
"Training products of experts by minimizing contrastive divergence" (2002).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import cycle, islice, repeat
from typing import Any, NamedTuple

import numpy as np

from hopmap.discrete.dynamics.updates import ZERO
from hopmap.discrete.rbm.equilibrium import (
    Numbers,
    afford_factors,
    every_state,
    given_layer,
    marginal,
    numbers_in,
    powers_in,
    smaller_side,
)
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature.learning import (
    MOST_UNITS_SIMPLIFIED,
    Data,
    examples,
    shares,
)
from hopmap.discrete.temperature.markov_chain import FIRST
from hopmap.discrete.temperature.sampling import Draw, draws_of, seeded
from hopmap.errors import InputError
from hopmap.exact.arithmetic import Arithmetic
from hopmap.exact.integers import IntArray
from hopmap.exact.real import Real, RealMatrix, simplest
from hopmap.exact.states import State
from hopmap.limits import PYTHON_STEP, STEPS, afford
from hopmap.text.style import counted

_JOB = "The learning step of an RBM"


class GibbsChain(NamedTuple):
    """The states v⁰, h⁰, v¹, ... of one chain, and the updates that led to each after v⁰."""

    states: list[State]
    draws: list[list[Draw]]


@dataclass(frozen=True)
class Contrast:
    """The two phases of one step. Without `k`, the second is the long run."""

    network: Rbm
    data: Data
    temperature: Fraction
    k: int | None = None
    seed: int | None = None
    numbers: Sequence[Fraction] | None = None

    def __post_init__(self) -> None:
        if self.seed is not None and self.numbers is not None:
            raise InputError("give one of 'seed' and 'numbers', not both.")
        if self.is_drawn and self.k is None:
            raise InputError("random numbers are for contrastive divergence. Give k, such as 1.")

    @property
    def is_drawn(self) -> bool:
        return self.seed is not None or self.numbers is not None

    @property
    def has_chains(self) -> bool:
        """Whether each example has one chain, and not the mean over all."""
        return self.is_drawn or bool(self.k and self.network.conventions.sampling == "round")

    @cached_property
    def chains(self) -> list[GibbsChain]:
        network, dynamics, turns = self.network, self.network.dynamics, self._turns()
        heat = self.temperature if self.is_drawn else ZERO
        source = seeded(self.seed) if self.seed is not None else iter(self.numbers or repeat(ZERO))
        blank, chains = network.units.marks[0] * len(network.layer("h")), []
        for v, _ in examples(self.data):
            schedule = [(heat, block) for block in islice(cycle(dynamics.blocks), turns)]
            draws = list(draws_of(dynamics, State(v + blank), schedule, source))
            layers = (State("".join(turn[-1].state[x.unit] for x in turn)) for turn in draws)
            chains.append(GibbsChain([v, *layers], draws))
        return chains

    def _turns(self) -> int:
        """Return how many layers a chain draws. The last hidden one only if it is needed."""
        assert self.k is not None
        network, count = self.network, len(self.data)
        STEPS.enforce(count * self.k * network.size, _JOB, "Use fewer data, or a smaller k.")
        short = count * self.k * network.size
        full = short + count * len(network.layer("h"))
        needs_last = network.conventions.hidden_terms == "sample"
        if self.numbers is not None and len(self.numbers) not in (
            full,
            full if needs_last else short,
        ):
            raise InputError(
                f"numbers: the chains take {counted(full if needs_last else short, 'number')}, not "
                f"{len(self.numbers):,}. Each unit that is drawn takes one, the hidden layer first."
            )
        return 2 * self.k + (needs_last or len(self.numbers or ()) == full)

    @cached_property
    def positive(self) -> Numbers:
        starts = [v for v, _ in examples(self.data)]
        if self.has_chains and self.network.conventions.hidden_terms != "mean":
            return self._of_states(starts, [chain.states[1] for chain in self.chains])
        return self._of_visible(starts)

    @cached_property
    def negative(self) -> Numbers:
        network = self.network
        if self.k is None:
            side = smaller_side(network)
            work = network.size << len(network.layer(side))
            return self._certified(self._long_run, work, "Give k, with a seed.")
        if not self.has_chains:
            work = (self.k + 20 << network.size) // 10
            return self._certified(self._expected, work, "Give a seed, or set sampling to round.")
        ends = [chain.states[2 * self.k] for chain in self.chains]
        if network.conventions.hidden_terms == "sample":
            return self._of_states(ends, [chain.states[-1] for chain in self.chains])
        return self._of_visible(ends)

    def step(self, rate: Fraction, of: str) -> Any:
        return self.part(rate * (self.positive - self.negative), of)

    def part(self, table: Numbers, of: str) -> Any:
        """Return the entries of a table of means that belong to some parameters, in their shape."""
        if self.network.size <= MOST_UNITS_SIMPLIFIED:
            table = np.asarray(np.frompyfunc(simplest, 1, 1)(table))
        if of != "weights":
            return (table[:-1, -1] if of == "visible_biases" else table[-1, :-1]).tolist()
        block = table[:-1, :-1]
        return RealMatrix((block if self.network.rows == "visible" else block.T).tolist())

    @property
    def _shares(self) -> list[Fraction]:
        return [share for _, share in examples(self.data)]

    def _of_states(self, visible: Sequence[State], hidden: Sequence[State]) -> Numbers:
        work = len(visible) * self.network.links.numerators.size * 3 * PYTHON_STEP
        afford(_JOB, work, "Use fewer data.")
        return np.asarray(_values(visible).T * np.array(self._shares) @ _values(hidden))

    def _of_visible(self, visible: Sequence[State]) -> Numbers:
        work = len(visible) * self.network.links.numerators.size // 10
        return self._certified(partial(self._given, _values(visible)), work, "Use fewer data.")

    def _certified(self, means: Callable[[Arithmetic], Numbers], work: int, remedy: str) -> Numbers:
        """Return a table of numbers that are computed together, once for each arithmetic."""
        afford_factors(FIRST, work, _JOB, remedy)
        whole = Real(partial(_afforded, means, work, remedy), closed=False)
        table = np.empty(self.network.bonds("v").shape, object)
        for place in np.ndindex(table.shape):
            table[place] = Real(partial(_entry, place), whole)
        return table

    @property
    def _heat(self) -> Fraction:
        return self.network.law_temperature(self.temperature)

    def _given(self, visible: IntArray, way: Arithmetic) -> Numbers:
        _, means = given_layer(self.network, "v", visible, self._heat, way)
        return np.asarray(numbers_in(way, visible.T) * numbers_in(way, self._shares) @ means)

    def _long_run(self, way: Arithmetic) -> Numbers:
        side = smaller_side(self.network)
        states = every_state(self.network, side)
        weights, means = given_layer(self.network, side, states, self._heat, way)
        table = numbers_in(way, states.T) * weights @ means / weights.sum(keepdims=True)
        return np.asarray(table if side == "v" else table.T)

    def _walked(self, way: Arithmetic) -> Numbers:
        """Take the distribution of v through k steps, by the table of all factors e^(−E/T)."""
        network, bonds = self.network, self.network.bonds("v")
        visible, hidden = every_state(network, "v"), every_state(network, "h")
        scale = bonds.denominator * self._heat
        factors = powers_in(way, visible @ bonds.numerators @ hidden.T, scale)
        by_visible, by_hidden = factors.sum(axis=1), factors.sum(axis=0)
        start = [ZERO] * len(visible)
        for v, share in shares(self.data).items():
            start[v.code] = share
        masses = numbers_in(way, start)
        for _ in range(self.k or 0):
            masses = factors @ ((masses / by_visible) @ factors / by_hidden)
        return masses

    def _expected(self, way: Arithmetic) -> Numbers:
        visible = every_state(self.network, "v")
        _, means = given_layer(self.network, "v", visible, self._heat, way)
        return np.asarray(numbers_in(way, visible.T) * self._walked(way) @ means)

    def visible_laws(self) -> dict[State, tuple[Fraction, Any]]:
        """Return each visible state's probability in both phases, where no chain is drawn."""
        network, first, walked = self.network, shares(self.data), Real(self._walked, closed=False)
        return {
            v: (
                first.get(v, ZERO),
                Real(partial(_entry, (v.code,)), walked)
                if self.k
                else marginal(network, "v", v, self.temperature),
            )
            for v in network.units.every_state(len(network.layer("v")))
        }


def _values(states: Sequence[State]) -> IntArray:
    return np.array([[*state.values, 1] for state in states], np.int64)


def _afforded(
    means: Callable[[Arithmetic], Numbers], work: int, remedy: str, way: Arithmetic
) -> Numbers:
    afford_factors(way, work, _JOB, remedy)
    return means(way)


def _entry(place: tuple[int, ...], _: Arithmetic, table: Numbers) -> Any:
    return table[place]
