"""The Boltzmann law of an RBM, and the means ⟨v_i h_j⟩ from which it learns.

Given one layer, the units of the other are independent, so sums run over one layer only.

A table of means has a row for each visible unit and a column for each hidden one. Each layer ends
in a unit that is always 1, so the last column has ⟨v_i⟩ and the last row ⟨h_j⟩. For contrastive
divergence see Hinton, "Training products of experts by minimizing contrastive divergence" (2002).
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import cycle, islice, product
from operator import lt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopmap.discrete.dynamics.updates import ZERO, Probability, Temperature, flip_chance
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature.laws import BoltzmannLaw, entropy_in, law_temperature, logarithm
from hopmap.discrete.temperature.learning import Data, bordered_states, examples, plainly, shares
from hopmap.discrete.temperature.sampling import seeded
from hopmap.errors import InputError
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.real import FIRST_BALLS, Real, RealMatrix, exp, product_of, total
from hopmap.exact.states import State
from hopmap.kernels.boltzmann import LAYER_REMEDY, layered_log_sum
from hopmap.limits import BOLTZMANN_SUM, PYTHON_STEP, STEPS, afford
from hopmap.text.style import counted

Numbers = NDArray[Any]
"""An array of the numbers of one arithmetic."""

_FEW_FACTORS, _QUICK_FACTORS, _MOST_EXACT_FACTORS = 256, 10**4, 10**5
_LARGEST_FLOAT = 10**6
_MOST_UNITS_AS_ONE_LAYER = 20
_JOB = "The learning step of an RBM"


def smaller_side(network: Rbm) -> str:
    return min(("h", "v"), key=lambda side: len(network.layer(side)))


def firing(network: Rbm, side: str, state: State, temperature: Temperature) -> list[Probability]:
    """Return the chance that each unit of the other layer is on, given that of `side`."""
    machine: Any = network  # The unit rule reads only its conventions.
    return [flip_chance(machine, x, False, temperature) for x in network.drive(side, state)[:-1]]


def _unit_sums(network: Rbm, fields: Sequence[Fraction], temperature: Temperature) -> list[Any]:
    """Return, for each field z, the sum of e^(z·value/T) over the two values of a unit."""
    return [exp(network.units.low * z / temperature) + exp(z / temperature) for z in fields]


def weight(network: Rbm, side: str, state: State, temperature: Temperature) -> Any:
    """Return Σ e^(−E/T) over the states of the other layer."""
    *fields, own = network.drive(side, state)
    return product_of([exp(own / temperature), *_unit_sums(network, fields, temperature)])


def energy_given(network: Rbm, side: str, state: State, temperature: Temperature) -> Probability:
    """Return the long-run mean of E, given the state of one layer."""
    *fields, own = network.drive(side, state)
    low, chances = network.units.low, firing(network, side, state, temperature)
    return -own - total(z * (low + (1 - low) * p) for z, p in zip(fields, chances, strict=True))


def marginal(network: Rbm, side: str, state: State, temperature: Temperature) -> Probability:
    """Return the long-run probability of a state of one layer."""
    heat = law_temperature(network, temperature)
    return weight(network, side, state, heat) / partition(network, heat)


def free_energy(network: Rbm, v: State, temperature: Temperature) -> Any:
    *fields, own = network.drive("v", v)
    return -own - temperature * total(map(logarithm, _unit_sums(network, fields, temperature)))


@lru_cache(maxsize=8)
def partition(network: Rbm, temperature: Temperature) -> Any:
    """Return Z, as a sum over the states of the smaller layer."""
    side = smaller_side(network)
    size = len(network.layer(side))
    BOLTZMANN_SUM.enforce(size, remedy=LAYER_REMEDY)
    factors = len(network.layer(network.other(side))) << size
    if not isinstance(temperature, Fraction):
        remedy = "Give a number for the temperature."
        afford("A closed form for a sum over states", factors**2 * 100 * PYTHON_STEP, remedy)
    elif factors > _FEW_FACTORS:
        long_sum = partial(_long_sum, network, temperature)
        return Real(long_sum, closed=False, costly=factors > _QUICK_FACTORS)
    return total(weight(network, side, x, temperature) for x in network.units.every_state(size))


def mean_energy(network: Rbm, temperature: Temperature) -> Any:
    """Return the mean of E under the Boltzmann law at this very temperature."""
    if network.size <= _MOST_UNITS_AS_ONE_LAYER or not isinstance(temperature, Fraction):
        return BoltzmannLaw(network.hopfield, temperature).standard_mean
    work = network.size << len(network.layer(smaller_side(network)))
    mean = partial(_long_mean, network, temperature)
    return _long(mean, work, "The mean energy of an RBM", LAYER_REMEDY)


def entropy(network: Rbm, temperature: Temperature, bits: bool) -> Any:
    """Return the entropy of the Boltzmann law at this very temperature."""
    if network.size <= _MOST_UNITS_AS_ONE_LAYER or not isinstance(temperature, Fraction):
        return BoltzmannLaw(network.hopfield, temperature).entropy(bits)
    mean = mean_energy(network, temperature)
    return entropy_in(mean / temperature + logarithm(partition(network, temperature)), bits)


def _long_mean(network: Rbm, temperature: Fraction, way: Arithmetic) -> Any:
    bonds = network.bonds("v")
    terms = _numbers_in(way, bonds.numerators) * _long_run_means(network, temperature, way)
    return terms.sum() * way.number(Fraction(-1, bonds.denominator))


def _long_run_means(network: Rbm, temperature: Fraction, way: Arithmetic) -> Numbers:
    """Return the table of means under the Boltzmann law."""
    side = smaller_side(network)
    states = _every_state(network, side)
    weights, means = _given_layer(network, side, states, temperature, way)
    table = _numbers_in(way, states.T) * weights @ means / weights.sum(keepdims=True)
    return np.asarray(table if side == "v" else table.T)


def _long_sum(network: Rbm, temperature: Fraction, way: Arithmetic) -> Any:
    side = smaller_side(network)
    bonds = network.bonds(side)
    scale = bonds.denominator * temperature
    if way == FIRST_BALLS and magnitude(bonds.numerators) < _LARGEST_FLOAT * scale:
        exponents = bonds.numerators.astype(object) * scale.denominator / scale.numerator
        return layered_log_sum(exponents.astype(float), network.units.low).exp()
    remedy = "Ask for fewer digits."
    _afford_factors(way, bonds.shape[1] << (len(bonds) - 1), BOLTZMANN_SUM.job, remedy)
    return _given_layer(network, side, _every_state(network, side), temperature, way)[0].sum()


def _long(formula: Callable[[Arithmetic], Any], count: int, job: str, remedy: str) -> Real:
    """Return a `formula` of so many exponentials, or refuse it at once."""
    _afford_factors(FIRST_BALLS, count, job, remedy)
    return Real(partial(_afforded, formula, count, job, remedy), closed=False)


def _afforded(
    formula: Callable[[Arithmetic], Any], count: int, job: str, remedy: str, way: Arithmetic
) -> Any:
    _afford_factors(way, count, job, remedy)
    return formula(way)


def _afford_factors(way: Arithmetic, count: int, job: str, remedy: str) -> None:
    """Refuse a sum over so many exponentials, or leave it to another arithmetic."""
    if isinstance(way, Balls):
        afford(job, count * 4 * PYTHON_STEP * max(1, way.bits // 256), remedy)
    elif count > _MOST_EXACT_FACTORS:
        raise OutOfReachError


def _every_state(network: Rbm, side: str) -> IntArray:
    return bordered_states(len(network.layer(side)), network.units).astype(np.int64)


def _numbers_in(way: Arithmetic, values: Any) -> Numbers:
    return np.asarray(np.frompyfunc(way.number, 1, 1)(np.asarray(values).astype(object)))


def _powers_in(way: Arithmetic, integers: IntArray, scale: Fraction) -> Numbers:
    """Return e^(x/scale) for each entry x."""
    distinct, places = np.unique(integers, return_inverse=True)
    powers = np.array([way.exp(x / scale) for x in distinct.tolist()], object)
    return powers[places.reshape(integers.shape)]


def _given_layer(
    network: Rbm, side: str, states: IntArray, temperature: Fraction, way: Arithmetic
) -> tuple[Numbers, Numbers]:
    """Return, for each state of a layer, its `weight` and the means of the other layer.

    States and means end in the unit that is always 1.
    """
    bonds, low = network.bonds(side), network.units.low
    drives, scale = states @ bonds.numerators, bonds.denominator * temperature
    on, off = (_powers_in(way, value * drives[:, :-1], scale) for value in (1, low))
    sums = on + off
    weights = _powers_in(way, drives[:, -1], scale) * sums.prod(axis=1)
    means = (on - off if low else on) / sums
    return weights, np.column_stack((means, _numbers_in(way, states[:, -1])))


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
            work = network.size << len(network.layer(smaller_side(network)))
            means = partial(_long_run_means, network, self._heat)
            return self._certified(means, work, "Give k, with a seed.")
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
        means = partial(self._given, _values(visible), partial(_numbers_in, values=self._shares))
        return self._certified(means, work, "Use fewer data.")

    def _certified(self, means: Callable[[Arithmetic], Numbers], work: int, remedy: str) -> Numbers:
        """Return a table of numbers that are computed together, once for each arithmetic."""
        whole = _long(means, work, _JOB, remedy)
        table = np.empty(self.network.bonds("v").shape, object)
        for place in np.ndindex(table.shape):
            table[place] = Real(partial(_entry, place), whole)
        return table

    @property
    def _heat(self) -> Temperature:
        return law_temperature(self.network, self.temperature)

    def _given(
        self, visible: IntArray, masses: Callable[[Arithmetic], Numbers], way: Arithmetic
    ) -> Numbers:
        """Return the table of means where these states of v have these `masses`."""
        _, means = _given_layer(self.network, "v", visible, self._heat, way)
        return np.asarray(_numbers_in(way, visible.T) * masses(way) @ means)

    def _walked(self, way: Arithmetic) -> Numbers:
        """Take the distribution of v through k steps, by the table of all factors e^(−E/T)."""
        network, bonds = self.network, self.network.bonds("v")
        visible, hidden = _every_state(network, "v"), _every_state(network, "h")
        scale = bonds.denominator * self._heat
        factors = _powers_in(way, visible @ bonds.numerators @ hidden.T, scale)
        by_visible, by_hidden = factors.sum(axis=1), factors.sum(axis=0)
        start = [ZERO] * len(visible)
        for v, share in shares(self.data).items():
            start[v.code] = share
        masses = _numbers_in(way, start)
        for _ in range(self.k or 0):
            masses = factors @ ((masses / by_visible) @ factors / by_hidden)
        return masses

    def _expected(self, way: Arithmetic) -> Numbers:
        return self._given(_every_state(self.network, "v"), self._walked, way)

    def visible_laws(self) -> dict[State, tuple[Fraction, Any]]:
        """Return each visible state's probability in both phases, where no chain is drawn."""
        network, first = self.network, shares(self.data)
        walked, laws = Real(self._walked, closed=False), {}
        for v in network.units.every_state(len(network.layer("v"))):
            if self.k:
                last = Real(partial(_entry, (v.code,)), walked)
            else:
                last = marginal(network, "v", v, self.temperature)
            laws[v] = first.get(v, ZERO), last
        return laws


def _values(states: Sequence[State]) -> IntArray:
    return np.array([[*state.values, 1] for state in states], np.int64)


def _entry(place: tuple[int, ...], _: Arithmetic, table: Numbers) -> Any:
    return table[place]
