"""The learning step of an RBM: exact, or by contrastive divergence.

See Hinton, "Training products of experts by minimizing contrastive divergence" (2002).
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import cycle, islice, product
from operator import lt
from typing import Any, NamedTuple

import numpy as np

from hopmap.discrete.dynamics.updates import ZERO, Probability
from hopmap.discrete.rbm.equilibrium import (
    LayeredLaw,
    Numbers,
    certified,
    firing,
    long_run,
    numbers_in,
)
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature.learning import Data, examples, plainly, shares
from hopmap.discrete.temperature.sampling import seeded
from hopmap.errors import InputError
from hopmap.exact.arithmetic import Arithmetic
from hopmap.exact.integers import IntArray
from hopmap.exact.real import Real, RealMatrix
from hopmap.exact.states import State
from hopmap.limits import PYTHON_STEP, STEPS, afford
from hopmap.text.style import counted

_JOB = "The learning step of an RBM"


class GibbsChain(NamedTuple):
    """The states v⁰, h⁰, v¹, ... of one chain, and the numbers that drew each after v⁰."""

    states: list[State]
    numbers: list[list[Fraction]]


def numbers_needed(network: Rbm, data: Data, k: int) -> int:
    """Return how many random numbers the chains of contrastive divergence take."""
    last = len(network.layer("h")) if network.conventions.hidden_terms == "sample" else 0
    return len(data) * (k * network.size + last)


@dataclass(frozen=True)
class Contrast:
    """The two phases of one step. Without `k`, the second is the long run.

    `own_chances` stand in for the network's `firing` from some states of a layer, at the data and
    along single chains. With them the step follows a student's own work.
    """

    network: Rbm
    data: Data
    temperature: Fraction
    k: int | None = None
    seed: int | None = None
    numbers: Sequence[Fraction] | None = None
    own_chances: Mapping[tuple[str, State], Sequence[Probability]] | None = None

    def __post_init__(self) -> None:
        if self.seed is not None and self.numbers is not None:
            raise InputError("give one of 'seed' and 'numbers', not both.")
        if self.is_drawn and self.k is None:
            raise InputError("random numbers are for contrastive divergence. Give k, such as 1.")

    @cached_property
    def law(self) -> LayeredLaw:
        return long_run(self.network, self.temperature)

    @property
    def is_drawn(self) -> bool:
        return self.seed is not None or self.numbers is not None

    @property
    def has_chains(self) -> bool:
        """Whether each example has one chain, and not the mean over all."""
        return self.is_drawn or bool(self.k and self.network.conventions.sampling == "round")

    def chances(self, side: str, state: State) -> Sequence[Probability]:
        own = (self.own_chances or {}).get((side, state))
        return own or firing(self.network, side, state, self.temperature)

    @cached_property
    def chains(self) -> list[GibbsChain]:
        sides = list(islice(cycle("vh"), self._turns()))
        source = iter(self.numbers or ()) if self.seed is None else seeded(self.seed)
        chains = [GibbsChain([v], []) for v, _ in examples(self.data)]
        for (states, numbers), side in product(chains, sides):
            chances = self.chances(side, states[-1])
            numbers.append(list(islice(source, len(chances))))
            on = map(lt, numbers[-1], chances) if self.is_drawn else (2 * p >= 1 for p in chances)
            states.append(self.network.units.state(on))
        return chains

    def _turns(self) -> int:
        """Return how many layers a chain draws. The last hidden one only if it is needed."""
        network, count, k = self.network, len(self.data), self.k or 0
        STEPS.enforce(count * k * network.size, _JOB, "Use fewer data, or a smaller k.")
        needed = numbers_needed(network, self.data, k)
        full = count * (k * network.size + len(network.layer("h")))
        taken = needed if self.numbers is None else len(self.numbers)
        if taken not in (needed, full):
            raise InputError(
                f"numbers: the chains take {counted(needed, 'number')}, not {taken:,}. Each unit "
                "that is drawn takes one, the hidden layer first."
            )
        return 2 * k + 1 if taken == full else 2 * k

    @cached_property
    def positive(self) -> Numbers:
        """The table of means at the data."""
        starts = [v for v, _ in examples(self.data)]
        if self.has_chains and self.network.conventions.hidden_terms != "mean":
            return self._products(starts, _values([chain.states[1] for chain in self.chains]))
        return self._of_visible(starts)

    @cached_property
    def negative(self) -> Numbers:
        """The table of means after k steps, or in the long run."""
        network = self.network
        if self.k is None:
            return self._certified(self.law.means, self.law.work, "Give k, with a seed.")
        if not self.has_chains:
            work = ((self.k + 20) << network.size) // 10
            return self._certified(self._expected, work, "Give a seed, or set sampling to round.")
        ends = [chain.states[2 * self.k] for chain in self.chains]
        if network.conventions.hidden_terms == "sample":
            return self._products(ends, _values([chain.states[-1] for chain in self.chains]))
        return self._of_visible(ends)

    def step(self, rate: Fraction, of: str) -> Any:
        return self.part(rate * (self.positive - self.negative), of)

    def part(self, table: Numbers, of: str) -> Any:
        """Return the entries of a table of means that belong to some parameters, in their shape."""
        table = np.asarray(np.frompyfunc(plainly, 2, 1)(table, self.network.size))
        if of != "weights":
            return (table[:-1, -1] if of == "visible_biases" else table[-1, :-1]).tolist()
        block = table[:-1, :-1]
        return RealMatrix((block if self.network.rows == "visible" else block.T).tolist())

    @property
    def _shares(self) -> list[Fraction]:
        return [share for _, share in examples(self.data)]

    def _products(self, visible: Sequence[State], hidden: Numbers) -> Numbers:
        work = len(visible) * self.network.links.numerators.size * 3 * PYTHON_STEP
        afford(_JOB, work, "Use fewer data.")
        return np.asarray(_values(visible).T * np.array(self._shares) @ hidden)

    def _of_visible(self, visible: Sequence[State]) -> Numbers:
        if self.own_chances:
            chances = np.array([[*self.chances("v", v), 1] for v in visible], object)
            return self._products(visible, 2 * chances - 1 if self.network.units.low else chances)
        work = len(visible) * self.network.links.numerators.size // 10
        return self._certified(partial(self._at_examples, visible), work, "Use fewer data.")

    def _certified(self, means: Callable[[Arithmetic], Numbers], work: int, remedy: str) -> Numbers:
        """Return a table of numbers that are computed together, once for each arithmetic."""
        whole = certified(means, work, _JOB, remedy)
        table = np.empty(self.network.bonds("v").shape, object)
        for place in np.ndindex(table.shape):
            table[place] = Real(partial(_entry, place), whole)
        return table

    def _given(self, visible: IntArray, masses: Numbers, way: Arithmetic) -> Numbers:
        """Return the table of means where these states of v have these `masses`."""
        _, means = self.law.given_layer("v", visible, way)
        return np.asarray(numbers_in(way, visible.T) * masses @ means)

    def _at_examples(self, visible: Sequence[State], way: Arithmetic) -> Numbers:
        return self._given(_values(visible), numbers_in(way, self._shares), way)

    def _expected(self, way: Arithmetic) -> Numbers:
        return self._given(self.law.every_row("v"), self._walked(way), way)

    def _walked(self, way: Arithmetic) -> Numbers:
        """Take the distribution of v through k steps, by the table of all factors e^(−E/T)."""
        visible, hidden = map(self.law.every_row, "vh")
        factors = self.law.powers(visible @ self.network.bonds("v").numerators @ hidden.T, way)
        by_visible, by_hidden = factors.sum(axis=1), factors.sum(axis=0)
        start = [ZERO] * len(visible)
        for v, share in shares(self.data).items():
            start[v.code] = share
        masses = numbers_in(way, start)
        for _ in range(self.k or 0):
            masses = factors @ ((masses / by_visible) @ factors / by_hidden)
        return masses

    def visible_law(self) -> dict[State, Probability]:
        """Return each visible state's probability in the second phase, where no chain is drawn."""
        states = self.network.units.every_state(len(self.network.links))
        if self.k is None:
            return {v: self.law.matching(v) for v in states}
        walked = Real(self._walked, closed=False)
        return {v: Real(partial(_entry, (v.code,)), walked) for v in states}


def _values(states: Sequence[State]) -> IntArray:
    return np.array([[*state.values, 1] for state in states], np.int64)


def _entry(place: tuple[int, ...], _: Arithmetic, table: Numbers) -> Any:
    return table[place]
