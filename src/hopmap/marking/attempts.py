"""A question as a student may have worked it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from hopmap.asks.question import Evaluation
from hopmap.discrete.bam.network import Pair
from hopmap.exact.states import State
from hopmap.networks.network import Network


@dataclass(frozen=True)
class Calculation:
    function: Callable[..., Any]
    network: Any
    arguments: Mapping[str, Any]

    @cached_property
    def value(self) -> Any:
        return self.function(self.network, **self.arguments)


@dataclass(frozen=True)
class Attempt:
    """The question of `truth`, changed. Nothing is computed until `value` is read.

    Attributes
    ----------
    afterwards
        What is done to the calculation's value, in turn.
    undo
        What is done to the answer before it is compared, where many answers are right.
    truncates
        Whether decimals are cut off instead of rounded.
    """

    truth: Evaluation
    calculation: Calculation
    afterwards: tuple[Callable[[Any], Any], ...] = ()
    undo: Callable[[Any], Any] | None = None
    truncates: bool = False

    @staticmethod
    def of(truth: Evaluation) -> "Attempt":
        calculation = Calculation(truth.ask.function, truth.network, truth.arguments)
        vars(calculation)["value"] = truth.value
        return Attempt(truth, calculation)

    @property
    def ask(self) -> str:
        return self.truth.ask.name

    @property
    def network(self) -> Any:
        return self.calculation.network

    @property
    def arguments(self) -> Mapping[str, Any]:
        return self.calculation.arguments

    @cached_property
    def value(self) -> Any:
        value = self.calculation.value
        for step in self.afterwards:
            value = step(value)
        return value

    def on(self, network: Network) -> "Attempt":
        return self._with(self.calculation.function, network, self.arguments)

    def given(self, **arguments: Any) -> "Attempt":
        return self._with(self.calculation.function, self.network, {**self.arguments, **arguments})

    def by(self, function: Callable[..., Any]) -> "Attempt":
        """Return this with another function in place of the ask's."""
        return self._with(function, self.network, self.arguments)

    def _with(
        self, function: Callable[..., Any], network: Any, arguments: Mapping[str, Any]
    ) -> "Attempt":
        calculation = Calculation(function, network, arguments)
        return Attempt(self.truth, calculation, self.afterwards, self.undo, self.truncates)

    def giving(self, value: Any) -> "Attempt":
        return self.by(lambda *_, **__: value)

    def then(self, step: Callable[[Any], Any]) -> "Attempt":
        """Return this with `step` done to the value, before an earlier change is taken back."""
        return replace(self, afterwards=(step, *self.afterwards))


Rework = Callable[[Attempt], Iterable[Attempt]]
"""Yields each way to make one mistake in an attempt; none where it cannot be made."""


def changing(change: Callable[[Any], Network | None]) -> Rework:
    """Return the rework that changes the network. Questions on one network share the result."""
    known: WeakKeyDictionary[Network, Network | None] = WeakKeyDictionary()

    def rework(attempt: Attempt) -> Iterator[Attempt]:
        if (network := attempt.network) not in known:
            known[network] = change(network)
        if (changed := known[network]) is not None:
            yield attempt.on(changed)

    return rework


def finishing(step: Callable[[Any], Any]) -> Rework:
    """Return the rework that changes the value."""
    return lambda attempt: [attempt.then(step)]


def where(holds: Callable[[Attempt], object], rework: Rework) -> Rework:
    return lambda attempt: rework(attempt) if holds(attempt) else ()


def with_states(change: Callable[[State], State], value: Any) -> Any:
    """Return `value` with each state in it changed, however deep it lies."""
    if isinstance(value, State):
        return change(value)
    if isinstance(value, Pair):
        return Pair(*map(change, value))
    if isinstance(value, dict):
        table = copy(value)  # It keeps its class.
        table.clear()
        table.update({with_states(change, k): with_states(change, v) for k, v in value.items()})
        return table
    if type(value) in (list, tuple, frozenset):
        return type(value)(with_states(change, item) for item in value)
    return value
