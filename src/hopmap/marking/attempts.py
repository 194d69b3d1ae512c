"""A question as a student may have worked it, and an answer that may fit it."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial, wraps
from operator import add
from typing import Any, TypeVar, cast

from hopmap.asks.ask import Ask, Quantity, Trait
from hopmap.asks.catalogue import find_ask
from hopmap.asks.clamps import is_pair
from hopmap.asks.compounds import is_zero
from hopmap.asks.kinds import MANY, Comparison, Context, Kind
from hopmap.asks.question import Evaluation
from hopmap.discrete.network import Hopfield
from hopmap.errors import HopmapError, InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.networks.network import Network
from hopmap.read.numbers import Written

_CHOICES_OF_A_GUESS = 100
_ALWAYS_READ, _TIMES_LONGER = 2000, 10

_UNKNOWN = object()

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])


def remembered(method: Method) -> Method:
    """Keep a function's results on its first argument: many students give the same answer.

    Unlike a `functools.cache`, this lets the object and all its results go with its last user.
    """

    @wraps(method)
    def recall(self: object, *arguments: Hashable) -> Any:
        if (results := self.__dict__.get("_results")) is None:
            results = self.__dict__["_results"] = {}
        if (result := results.get(key := (method, arguments), _UNKNOWN)) is _UNKNOWN:
            result = results[key] = method(self, *arguments)
        return result

    return cast(Method, recall)


@dataclass(eq=False)
class Calculation:
    """A call that is made at most once, however many attempts go on from it."""

    function: Callable[..., Any]
    network: Any
    arguments: Mapping[str, Any]
    result: Any = _UNKNOWN

    @property
    def value(self) -> Any:
        if self.result is _UNKNOWN:
            self.result = self.function(self.network, **self.arguments)
        return self.result


@dataclass(eq=False)
class Attempt:
    """The question of `truth`, changed. Nothing is computed until `value` is read.

    Attributes
    ----------
    afterwards
        What is done to the calculation's value, in turn.
    accepts
        Where many answers are right, the test of an answer that stands in for the kind's own.
    truncates
        Whether decimals are cut off instead of rounded.
    """

    truth: Evaluation
    calculation: Calculation
    afterwards: tuple[Callable[[Any], Any], ...] = ()
    accepts: Callable[[Any], bool] | None = None
    truncates: bool = False

    @staticmethod
    def of(truth: Evaluation) -> "Attempt":
        function = truth.ask.function
        if _is_of_the_boltzmann_law(truth):
            function = partial(_from_energies, function)
        return Attempt(truth, Calculation(function, truth.network, truth.arguments, truth.value))

    @property
    def ask(self) -> Ask:
        return self.truth.ask

    @property
    def network(self) -> Any:
        return self.calculation.network

    @property
    def arguments(self) -> Mapping[str, Any]:
        return self.calculation.arguments

    @property
    def uses_weights(self) -> bool:
        """Whether the value is computed from the weights, and is not the weights themselves."""
        ask = self.ask
        if ask.gives in (Quantity.INEQUALITIES, Quantity.GENERAL_SOLUTION):
            return bool(self.network.symbols)  # They are about the network's own unknowns.
        return Trait.WITHOUT_WEIGHTS not in ask.traits and ask.gives is not Quantity.WEIGHTS

    @property
    def value(self) -> Any:
        return self._finished if self.afterwards else self.calculation.value

    @cached_property
    def _finished(self) -> Any:
        value = self.calculation.value
        for step in self.afterwards:
            value = step(value)
        return value

    @remembered
    def changed(self, change: Callable[..., Iterable[Result]], *given: Hashable) -> list[Result]:
        """Return what ``change(self, *given)`` yields, or nothing if the change is refused.

        That is kept, so students who take the same path meet the same attempts and their values.
        """
        try:
            return list(change(self, *given))
        except HopmapError:
            return []

    def on(self, network: Network) -> "Attempt":
        return self._with(self.calculation.function, network, self.arguments)

    def given(self, **changes: Any) -> "Attempt":
        """Return this with other arguments. None takes one away."""
        arguments = {key: x for key, x in {**self.arguments, **changes}.items() if x is not None}
        return self._with(self.calculation.function, self.network, arguments)

    def by(self, function: Callable[..., Any]) -> "Attempt":
        """Return this with another function in place of the ask's."""
        return self._with(function, self.network, self.arguments)

    def _with(
        self, function: Callable[..., Any], network: Any, arguments: Mapping[str, Any]
    ) -> "Attempt":
        calculation = Calculation(function, network, arguments)
        return Attempt(self.truth, calculation, self.afterwards, self.accepts, self.truncates)

    def giving(self, value: Any) -> "Attempt":
        return self.by(lambda *_, **__: value)

    def then(self, step: Callable[[Any], Any]) -> "Attempt":
        """Return this with `step` done to the value, before an earlier change is taken back."""
        steps = (step, *self.afterwards)
        return Attempt(self.truth, self.calculation, steps, self.accepts, self.truncates)


def _is_of_the_boltzmann_law(truth: Evaluation) -> bool:
    network = truth.network
    if Quantity.EQUILIBRIUM not in truth.ask.computed_from or not isinstance(network, Hopfield):
        return False
    return truth.is_warm and network.is_classical and network.conventions.update != "synchronous"


def _from_energies(function: Callable[..., Any], network: Hopfield, **arguments: Any) -> Any:
    """Students keep to that law, even if their own weights have a diagonal or are not symmetric."""
    if network.is_classical:
        return function(network, **arguments)
    weights = network.weights
    bonds = Matrix(weights.numerators + weights.numerators.T, 2 * weights.denominator)
    halves = [weights[unit, unit] / 2 for unit in range(network.size)]
    # The square of a binary value is that value, and of a bipolar one 1.
    if network.units is Coding.BINARY:
        alike = with_parameters(network, biases=tuple(map(add, network.biases, halves)))
    else:
        alike = with_parameters(network, constant=network.constant - sum(halves))
    return function(with_parameters(alike, weights=bonds.without_diagonal()), **arguments)


class Answer:
    """An answer to the question of `truth`, read at most once for each kind of value."""

    def __init__(self, truth: Evaluation, raw: object) -> None:
        self.truth, self.raw = truth, raw
        self._readings: list[tuple[Kind, Any]] = []

    def read(self, kind: Kind) -> Any:
        """Return the answer as a value of `kind`, or raise what makes it unreadable."""
        reading = self._reading(kind)
        if isinstance(reading, HopmapError):
            raise copy(reading)
        return reading

    def _reading(self, kind: Kind) -> Any:
        for other, reading in self._readings:
            if other is kind or other == kind:
                return reading
        try:
            reading = kind.read(self._short_enough(), self.truth.context)
        except HopmapError as error:
            reading = copy(error)  # Without its traceback, which keeps every caller alive.
        self._readings.append((kind, reading))
        return reading

    def _short_enough(self) -> object:
        if not isinstance(self.raw, str) or len(self.raw) <= _ALWAYS_READ:
            return self.raw
        text = re.sub(r"\s{8,}", lambda run: "\n" if "\n" in run[0] else " ", self.raw)
        true = self.truth.kind.plain(self.truth.value, self.truth.style())
        if len(text) > max(_ALWAYS_READ, _TIMES_LONGER * len(str(true))):
            raise InputError(f"it has {len(text):,} characters, far more than the value needs.")
        return text

    @cached_property
    def value(self) -> Any:
        """What it says, with plain numbers for the written ones; None if it is unreadable."""
        try:
            return _plain(self.read(self.truth.kind))
        except HopmapError:
            return None

    @property
    def is_readable(self) -> bool:
        return not isinstance(self._reading(self.truth.kind), HopmapError)

    @property
    def is_right(self) -> bool:
        return self.fits(Attempt.of(self.truth))

    def compare(self, value: Any, context: Context | None = None) -> Comparison:
        kind = self.truth.ask.kind_of(value)
        return kind.compare(self.read(kind), value, context or self.truth.context)

    def fits(self, attempt: Attempt, tolerance: Fraction | None = None) -> bool:
        """Return whether this would be right if `attempt` were the question."""
        context = self.truth.context.brief
        if attempt.truncates:
            context = context.truncating
        if tolerance is not None:
            context = replace(context, tolerance=tolerance)
        try:
            if attempt.accepts:
                return attempt.accepts(self.read(self.truth.kind))
            return self.compare(attempt.value, context).is_right
        except HopmapError:
            return False

    @cached_property
    def choices(self) -> int:
        """Roughly how many answers look like this one."""
        if self.value is None:
            return MANY
        return self.truth.kind.choices(self.read(self.truth.kind), self.truth.context)

    @property
    def could_be_a_guess(self) -> bool:
        return self.choices <= _CHOICES_OF_A_GUESS

    @cached_property
    def is_filler(self) -> bool:
        return is_filler(self.value, self.truth)


def _plain(reading: Any) -> Any:
    if isinstance(reading, Written):
        return reading.value
    if type(reading) is dict:
        return {key: _plain(entry) for key, entry in reading.items()}
    return list(map(_plain, reading)) if type(reading) in (list, tuple) else reading


def value_of(name: str, network: Network, **arguments: Any) -> Any:
    """Return the value of another ask. Through this, marking needs no subject's mathematics."""
    return find_ask(name, network).function(network, **arguments)


def _holder(network: Any) -> Any:
    """A continuous net keeps its parameters in a discrete one."""
    return network.hopfield if "hopfield" in network.__dataclass_fields__ else network


def parameter(network: Network, name: str) -> Any:
    """Return what `with_parameters` can change, such as the weights; None if it cannot."""
    holder = _holder(network)
    return getattr(holder, name) if name in holder.__dataclass_fields__ else None


def with_parameters(network: Any, **parameters: Any) -> Any:
    """Return `network` with other weights or vectors, which no rule will learn anew."""
    holder = _holder(network)
    changed = replace(holder, recipe=None, unrounded=None, **parameters)
    return changed if holder is network else replace(network, hopfield=changed)


def memories(network: Network) -> list[Any]:
    """Return the stored patterns or pairs."""
    stored = getattr(network, "pairs", None) or getattr(network, "patterns", ())
    return list(dict.fromkeys(stored))


def is_state(value: object) -> bool:
    """Return whether this is a state, of one layer or of two."""
    return isinstance(value, State) or is_pair(value)


def is_all_zero(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_all_zero, value.values()))
    return all(map(is_all_zero, value)) if isinstance(value, list) else is_zero(value)


def is_filler(value: Any, truth: Evaluation) -> bool:
    """Return whether a value takes no work: zeros, a constant, the identity or a copy."""
    if isinstance(value, bool):
        return True
    if is_state(value):
        return is_constant("".join(value)) or value in _printed_states(truth)
    if isinstance(value, frozenset):
        count = sum(map(is_state, value))
        is_everything = count == 2 ** getattr(truth.network, "size", 0)
        return is_everything or all(is_filler(item, truth) for item in value)
    if isinstance(value, dict):
        return is_all_zero(value) or is_constant(list(value.values()))
    if isinstance(value, list) and truth.ask.gives is Quantity.BIASES:  # The true ones are equal.
        return all(bias in (0, 1) for bias in value)
    if isinstance(value, list):
        return _is_filling_list(value, truth)
    if isinstance(value, Fraction) and getattr(truth.kind, "is_probability", False):
        return value in (0, Fraction(1, 2), 1)
    return is_zero(value)


def is_constant(entries: Any) -> bool:
    return len(entries) > 1 and all(entry == entries[0] for entry in entries)


def _is_filling_list(entries: list[Any], truth: Evaluation) -> bool:
    if is_all_zero(entries):
        return True
    if is_state(entries[0]):
        return all(is_filler(state, truth) for state in entries)
    if not isinstance(entries[0], list):
        return is_constant(entries) or entries in _printed_vectors(truth)
    if not isinstance(truth.value, Matrix):  # Rows of an iteration, which begin with the given one.
        return is_constant(entries) or all(is_filler(row, truth) for row in entries[1:])
    apart = [x for i, row in enumerate(entries) for j, x in enumerate(row) if i != j]
    # The two weights between two units are equal anyway.
    return is_all_zero(apart) or (len(apart) > 2 and is_constant(apart))


def _printed_states(truth: Evaluation) -> list[Any]:
    stored = memories(truth.network)
    layers = [state for pair in stored if is_pair(pair) for state in pair]
    given = [x for x in truth.arguments.values() if is_state(x)]
    return [*given, tuple(given), *stored, *layers]


def _printed_vectors(truth: Evaluation) -> Iterator[list[Any]]:
    yield from (x.values.tolist() for x in _printed_states(truth) if isinstance(x, State))
    yield list(truth.arguments.get("start") or ())
    for key in ("thresholds", "biases", "inputs"):
        yield list(getattr(truth.network, key, None) or ())
