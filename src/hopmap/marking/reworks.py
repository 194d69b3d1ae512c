"""The ways in which a mistake changes an attempt: its network, its method or its result."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import cycle, islice
from operator import mul
from typing import Any

import numpy as np

from hopmap.asks.ask import Quantity
from hopmap.asks.clamps import with_states
from hopmap.asks.compounds import Outcomes
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Real, applied, exp, total
from hopmap.exact.states import Coding, State
from hopmap.marking.attempts import (
    Attempt,
    memories,
    parameter,
    remembered,
    value_of,
    with_parameters,
)
from hopmap.networks.build import relearned, vary
from hopmap.networks.network import Network

_MOST_STEPS, _MOST_PASSES, _MOST_ITERATIONS = 100, 4, 24
_VECTORS = ("thresholds", "biases", "inputs", "visible_biases", "hidden_biases")

Rework = Callable[[Attempt], Iterable[Attempt]]
"""Yields each way to make one mistake in an attempt; none where it cannot be made."""

TransitionRow = Mapping[State, Any]


def changing(change: Callable[[Any], Network | None]) -> Rework:
    """Return the rework that changes the network. Questions on one network share the result."""
    change = remembered(change)

    def rework(attempt: Attempt) -> Iterator[Attempt]:
        changed = change(attempt.network)
        if changed is not None:
            yield attempt.on(changed)

    return rework


def finishing(step: Callable[[Any], Any]) -> Rework:
    """Return the rework that changes the value, or each number of a list or a table."""

    def everywhere(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: everywhere(entry) for key, entry in value.items()}
        return list(map(everywhere, value)) if isinstance(value, list) else step(value)

    return lambda attempt: [attempt.then(everywhere)]


def convention(key: str, value: object) -> Rework:
    """Return the rework that puts another convention in force, where that one matters."""

    @changing
    def rework(network: Network) -> Network | None:
        return None if network.conventions.written(key) == value else vary(network, {key: value})

    return lambda attempt: rework(attempt) if key in attempt.truth.convention_keys else ()


def rule(right: str, used: str) -> Rework:
    def change(network: Network) -> Network | None:
        if not (network.recipe and network.recipe.rule == right):
            return None
        return relearned(replace(network, recipe=replace(network.recipe, rule=used, activity=None)))

    return changing(change)


def _weights(change: Callable[[Matrix], Matrix | None]) -> Rework:
    def changed(network: Network) -> Any:
        weights = parameter(network, "weights")
        matrix = None if weights is None else change(weights)
        return None if matrix is None else with_parameters(network, weights=matrix)

    return changing(changed)


def weights_times(factor: Fraction | int) -> Rework:
    return _weights(lambda matrix: matrix.scaled(factor))


@_weights
def weights_transposed(matrix: Matrix) -> Matrix | None:
    is_square = matrix.shape[0] == matrix.shape[1]
    return matrix.transposed() if is_square and not matrix.is_symmetric else None


@_weights
def without_diagonal(matrix: Matrix) -> Matrix | None:
    return matrix.without_diagonal() if matrix.has_diagonal else None


@_weights
def upper_triangle(matrix: Matrix) -> Matrix:
    """Return the symmetric matrix with these weights above its diagonal of zeros."""
    above = np.triu(matrix.numerators, 1)
    return Matrix(above + above.T, matrix.denominator)


def vectors_times(factor: int, *keys: str) -> Rework:
    def change(network: Network) -> Any:
        if parameter(network, "weights") is None:
            return None
        scaled = {key: tuple(x * factor for x in parameter(network, key)) for key in keys}
        return with_parameters(network, **scaled)

    return changing(change)


@changing
def energy_negated(network: Any) -> Any:
    changes = {key: tuple(-x for x in v) for key in _VECTORS if (v := parameter(network, key))}
    if constant := parameter(network, "constant"):
        changes["constant"] = -constant
    return with_parameters(network, weights=network.weights.scaled(-1), **changes)


@changing
def gain_of_one(network: Any) -> Any:
    return None if getattr(network, "gain", 1) == 1 else replace(network, gain=Fraction(1))


@changing
def without_cap(network: Any) -> Any:
    return replace(network, cap=None) if parameter(network, "cap") else None


@changing
def natural_order(network: Any) -> Any:
    is_natural = network.order == network.free
    return None if is_natural else vary(network, {"order": range(1, network.size + 1)})


@changing
def _in_other_coding(network: Any) -> Any:
    other = Coding.BIPOLAR if network.units is Coding.BINARY else Coding.BINARY
    stored = {key: x for key in ("pairs", "patterns") if (x := parameter(network, key))}
    return with_parameters(network, units=other, **with_states(other.recoded, stored))


def recoded(attempt: Attempt) -> Iterator[Attempt]:
    """Work with 0 for −1, or −1 for 0, and write the result in the problem's own marks."""
    for changed in _in_other_coding(attempt):
        arguments = with_states(changed.network.units.recoded, dict(attempt.arguments))
        yield changed.given(**arguments).then(partial(with_states, attempt.network.units.recoded))


def thresholds_read_negated(attempt: Attempt) -> Iterator[Attempt]:
    """Any valid design is right, so here it is the answer that changes."""
    truth = attempt.truth

    def accepts(design: Any) -> bool:
        meant = design and replace(design, thresholds=tuple(-t for t in design.thresholds))
        return truth.kind.compare(meant, truth.value, truth.context).is_right

    yield replace(attempt, accepts=accepts)


def _backwards(value: Any) -> Any:
    return with_states(lambda state: State(state[::-1]), value)


def read_backwards(attempt: Attempt) -> Iterator[Attempt]:
    if (arguments := _backwards(dict(attempt.arguments))) != attempt.arguments:
        yield attempt.given(**arguments).then(_backwards)


def written_backwards(attempt: Attempt) -> Iterator[Attempt]:
    def backwards(value: Any) -> Any:
        is_vector = isinstance(value, list) and all(isinstance(x, Fraction) for x in value)
        return value[::-1] if is_vector else _backwards(value)

    yield attempt.then(backwards)


def stale_fields(attempt: Attempt) -> Iterator[Attempt]:
    """Each sequential pass keeps the fields that it began with."""

    def run(network: Any, state: State, steps: int | None = None) -> list[State]:
        at_once, states, target = vary(network, {"update": "synchronous"}), [], state
        for count, unit in enumerate(islice(cycle(network.order), steps or len(network.order))):
            if count % len(network.order) == 0:
                target = value_of("step", at_once, state=state)
            if not isinstance(target, State):
                break
            state = State(state[:unit] + target[unit] + state[unit + 1 :])
            states.append(state)
        return states

    yield attempt.by(run)


def stopped_early(attempt: Attempt) -> Iterator[Attempt]:
    """Yield each state that a run passes through, or each beginning of a list of them."""
    value = attempt.calculation.value
    if attempt.ask.gives is Quantity.RUN:
        length = len(value) if isinstance(value, list) else 0
        yield from (attempt.giving(value[:end]) for end in range(1, min(length, _MOST_STEPS)))
        return
    ends = [*(value if isinstance(value, Outcomes) else [value]), attempt.arguments.get("state")]
    on_the_way = list(dict.fromkeys(_passed(attempt)))[:_MOST_STEPS]
    yield from (attempt.giving(state) for state in on_the_way if state not in ends)


def _passed(attempt: Attempt) -> list[Any]:
    network, arguments = attempt.network, attempt.arguments
    is_one_step = attempt.ask.gives is Quantity.NEXT_STATE
    if "state" not in arguments:  # A step of two layers has no states within it.
        steps = 0 if is_one_step else _MOST_PASSES
    elif "unit" in arguments:
        steps = 0
    elif network.conventions.update == "random":
        return _reachable(network, arguments["state"])
    else:
        passes = 1 if is_one_step or network.conventions.tie == "coin" else _MOST_PASSES
        steps = passes * (len(network.order) if network.conventions.update == "sequential" else 1)
    run = value_of("trajectory", network, **arguments, steps=steps) if steps else None
    return run if isinstance(run, list) else []


def _reachable(network: Any, start: State) -> list[State]:
    found = [start]
    for state in found:  # It grows meanwhile.
        if len(found) < _MOST_STEPS:
            found += [x for x in value_of("transition", network, state=state) if x not in found]
    return found


def steps_changed(change: int, key: str = "steps") -> Rework:
    def rework(attempt: Attempt) -> Iterator[Attempt]:
        if attempt.ask.gives is Quantity.STEPS_TO_WINNER:
            yield attempt.then(count_changed(change))
        elif (steps := attempt.arguments.get(key)) and steps + change > 0:
            yield attempt.given(**{key: steps + change})

    return rework


def count_changed(change: int) -> Callable[[Any], Any]:
    return lambda count: count + change if isinstance(count, int) else count


def temperature_times(factor: Fraction | int) -> Rework:
    def rework(attempt: Attempt) -> Iterator[Attempt]:
        if schedule := attempt.arguments.get("schedule"):
            stages = (stage._replace(temperature=stage.temperature * factor) for stage in schedule)
            yield attempt.given(schedule=tuple(stages))
        else:
            yield _at_other_temperatures(attempt, lambda temperature: temperature * factor)

    return rework


def temperature_of_one(attempt: Attempt) -> Iterator[Attempt]:
    if any(each not in (0, 1) for each in attempt.truth.temperatures):
        yield _at_other_temperatures(attempt, lambda temperature: Fraction(temperature != 0))


def _at_other_temperatures(attempt: Attempt, change: Callable[[Any], Any]) -> Attempt:
    """The rows of a table keep the temperatures that they were asked for."""
    given = attempt.arguments.get("temperature", attempt.truth.temperatures[0])
    if not isinstance(given, tuple):
        return attempt.given(temperature=change(given))
    function = attempt.calculation.function

    def rows(network: Any, temperature: tuple[Fraction, ...], **others: Any) -> dict[Any, Any]:
        tables = {t: function(network, temperature=(change(t),), **others) for t in temperature}
        # A table made from a student's own numbers comes back whole, whatever is asked of it.
        return {t: table[t if t in table else change(t)] for t, table in tables.items()}

    return attempt.by(rows)


def in_some_rows(before: Attempt, rework: Rework) -> Iterator[Attempt]:
    """Yield a mistake in all of a table by temperature, in one row, or in those at T > 0."""
    temperatures = before.truth.temperatures
    for after in rework(before):
        yield after
        if not after.truncates:
            for rows in dict.fromkeys([tuple(filter(None, temperatures)), *zip(temperatures)]):
                if rows != temperatures:
                    yield replace(before, afterwards=()).by(partial(_mixed, before, after, rows))


def _mixed(
    before: Attempt, after: Attempt, spoilt: tuple[Fraction, ...], *_: object, **__: object
) -> dict[Fraction, Any]:
    return {t: (after if t in spoilt else before).value[t] for t in before.truth.temperatures}


def in_row(*changes: Callable[[TransitionRow, State, int], TransitionRow]) -> Rework:
    """Return the rework of a row of transitions. Each change takes it, its start and the size."""

    def rework(attempt: Attempt) -> Iterator[Attempt]:
        state, to = attempt.arguments["state"], attempt.arguments.get("to")
        size = len(attempt.network.free)

        def changed(change: Callable[[TransitionRow, State, int], TransitionRow], row: Any) -> Any:
            if not isinstance(row, Mapping):
                return row
            if not all(isinstance(key, State) for key in row):  # A row for each temperature.
                return {key: changed(change, each) for key, each in row.items()}
            row = change(row, state, size)
            return row if to is None else row.get(to, Fraction(0))

        (whole,) = attempt.changed(_whole_row) if to else [attempt]
        return (whole.then(partial(changed, change)) for change in changes)

    return rework


def _whole_row(attempt: Attempt) -> Iterator[Attempt]:
    yield attempt.given(to=None)


def moves(row: TransitionRow, state: State, size: int) -> TransitionRow:
    return {key: chance for key, chance in row.items() if key != state}


def moves_of_chosen_units(row: TransitionRow, state: State, size: int) -> TransitionRow:
    return {key: size * chance for key, chance in moves(row, state, size).items()}


def chosen_units_with_rest(row: TransitionRow, state: State, size: int) -> TransitionRow:
    changes = moves_of_chosen_units(row, state, size)
    return {**changes, state: 1 - total(changes.values())}


def chosen_units(row: TransitionRow, state: State, size: int) -> TransitionRow:
    return {key: size * chance for key, chance in row.items()}


def held_units_counted(row: TransitionRow, state: State, size: int) -> TransitionRow:
    changes = {key: Fraction(size, len(state)) * p for key, p in moves(row, state, size).items()}
    return {**changes, state: 1 - total(changes.values())}


def moves_sharing_all(row: TransitionRow, state: State, size: int) -> TransitionRow:
    changes = moves(row, state, size)
    whole = total(changes.values())
    return {key: chance / whole for key, chance in changes.items()} or row


def unnormalised(attempt: Attempt) -> Iterator[Attempt]:
    def weight(network: Any, temperature: Any, state: State, **_: object) -> Any:
        return exp(-network.energy(state) / temperature)

    if attempt.network.kind == "rbm":
        whole = value_of("partition", attempt.network, temperature=attempt.truth.temperatures[0])
        yield from finishing(partial(mul, whole))(attempt)
    elif "*" not in attempt.arguments.get("state", "*"):
        yield attempt.by(weight)


def summed_over_data(attempt: Attempt) -> Iterator[Attempt]:
    if isinstance(data := attempt.arguments["data"], list) and len(data) > 1:
        yield attempt.given(rate=attempt.arguments.get("rate", 1) * Fraction(len(data)))


def added_to_parameters(attempt: Attempt) -> Iterator[Attempt]:
    of = attempt.arguments.get("of", "weights")
    yield attempt.then(partial(_sum, getattr(attempt.network, "offsets" if of == "biases" else of)))


def _sum(old: Any, step: Any) -> Any:
    return list(map(_sum, old, step)) if isinstance(step, list) else old + step


def step_transposed(attempt: Attempt) -> Iterator[Attempt]:
    if attempt.network.kind == "rbm" and attempt.arguments.get("of", "weights") == "weights":
        yield attempt.then(lambda rows: [list(column) for column in zip(*rows, strict=True)])


def in_other_base(attempt: Attempt) -> Iterator[Attempt]:
    for base in (2, 10):
        yield from finishing(partial(_divided, applied("log", base)))(attempt)


def _divided(divisor: Real, value: Any) -> Any:
    """A formula in T can take in a certified number, but not the other way round."""
    return value / divisor


def patterns_only(attempt: Attempt) -> Iterator[Attempt]:
    if stored := memories(attempt.network):
        yield attempt.giving(len(stored) if attempt.ask.gives is Quantity.STABLE_COUNT else stored)


def without_negatives(attempt: Attempt) -> Iterator[Attempt]:
    if stored := memories(attempt.network):
        negatives = set(with_states(attempt.network.units.negative, stored)) - set(stored)
        yield attempt.then(lambda states: [state for state in states if state not in negatives])


def without_cycles(attempt: Attempt) -> Iterator[Attempt]:
    yield attempt.then(lambda attractors: [each for each in attractors if len(each) == 1])


def scores_from_matches(score: Callable[[Fraction, int], Fraction]) -> Rework:
    """Return the rework that scores a pattern by ``score(matches, units)``."""

    def scores(network: Any, state: State) -> list[Fraction]:
        matches = value_of("scores", vary(network, {"score": "matches"}), state=state)
        return [score(count, network.size) for count in matches]

    return lambda attempt: [attempt.by(scores)] if attempt.arguments.keys() == {"state"} else []


def inhibited(*, by_itself: bool = False, in_turn: bool = False) -> Rework:
    """Return the rework that iterates a MAXNET with a unit's own term, or unit after unit."""

    def iterated(network: Any, steps: int, **start: Any) -> list[list[Fraction]]:
        rows = [list(value_of("activations", network, steps=0, **start))]
        for _ in range(steps):
            now = list(rows[-1])
            for index, own in enumerate(rows[-1]):
                rivals = sum(now if in_turn else rows[-1]) - (0 if by_itself else own)
                after = own - network.inhibition * rivals
                now[index] = max(after, Fraction(0)) if network.conventions.clip else after
            rows.append(now)
        return rows

    def last(network: Any, unit: int | None = None, **arguments: Any) -> Any:
        row = iterated(network, **arguments)[-1]
        return row if unit is None else row[unit]

    def rework(attempt: Attempt) -> Iterator[Attempt]:
        is_table = attempt.ask.gives is Quantity.ITERATIONS
        steps = len(attempt.truth.value) - 1 if is_table else attempt.arguments["steps"]
        if steps <= _MOST_ITERATIONS:
            yield attempt.given(steps=steps).by(iterated if is_table else last)

    return rework
