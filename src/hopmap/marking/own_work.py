"""What later answers would be, given a student's own earlier ones.

A rule goes on from answers that give one `Quantity`, into the asks that are computed from it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from operator import add, mul
from typing import Any

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.clamps import is_pair
from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Real, applied
from hopmap.exact.states import State
from hopmap.marking import own_energies
from hopmap.marking.attempts import (
    Answer,
    Attempt,
    memories,
    parameter,
    value_of,
    with_parameters,
)
from hopmap.marking.fillers import is_filler
from hopmap.marking.reworks import count_changed, finishing, in_row

_MOST_ATTEMPTS = 24


@dataclass(frozen=True, eq=False)
class Earlier:
    """An answer that is not the true value, with the named mistakes that it shows."""

    answer: Answer
    causes: tuple[str, ...] = ()

    @property
    def truth(self) -> Evaluation:
        return self.answer.truth

    @property
    def value(self) -> Any:
        return self.answer.value

    def is_about(self, attempt: Attempt, *keys: str) -> bool:
        """Return whether this was asked with the same arguments `keys` as `attempt`."""
        return all(self.truth.arguments.get(key) == attempt.arguments.get(key) for key in keys)


Step = Iterator[tuple[Attempt, Sequence[Earlier]]]
"""Each way to go on from earlier answers, with those that it uses."""


def following(
    earlier: Sequence[Earlier], start: Attempt, from_states: bool
) -> list[tuple[Attempt, Sequence[Earlier]]]:
    """Return the question of `start` as each choice of `earlier` answers changes it.

    Only with `from_states` may it be about the student's own state in place of the printed one.
    """
    found: list[tuple[Attempt, Sequence[Earlier]]] = [(start, [])]
    relevant = [each for each in earlier if _same_weights(each.truth.network, start.network)]
    for quantities, rule in _RULES if relevant else ():
        own = [each for each in relevant if each.truth.ask.gives in quantities]
        if not own or (rule is _from_states and not from_states):
            continue
        for attempt, before in found[:_MOST_ATTEMPTS]:
            try:
                found += [(changed, [*before, *used]) for changed, used in rule(own, attempt)]
            except HopmapError:
                continue
    return found[1 : _MOST_ATTEMPTS + 1]


def _same_weights(first: Any, second: Any) -> bool:
    """A question with its own `scale` or `diagonal` is about other weights."""
    one, other = (getattr(network, "weights", None) for network in (first, second))
    return one is other or bool(one == other)


def _needs(attempt: Attempt, quantity: Quantity) -> bool:
    return quantity in attempt.ask.computed_from


def _are_rational(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, Fraction) for value in values)


def _is_number(value: object) -> bool:
    return isinstance(value, Fraction | Real)


def _final(own: Sequence[Earlier]) -> list[Earlier]:
    """Parameters after only some passes of learning are not those that later questions use."""
    return [each for each in own if "passes" not in each.truth.arguments]


def _from_weights(own: Sequence[Earlier], attempt: Attempt) -> Step:
    if not (own := _final(own)):
        return
    true, entries = parameter(attempt.network, "weights"), [x for r in own[-1].value for x in r]
    if attempt.uses_weights and true is not None and _are_rational(entries):
        (height, width), rows = true.shape, own[-1].value
        if 1 in (len(rows), len(rows[0])) and len(entries) == height * width:
            rows = [entries[start : start + width] for start in range(0, len(entries), width)]
        if (weights := Matrix.of(rows)).shape == true.shape:
            yield attempt.on(with_parameters(attempt.network, weights=weights)), own[-1:]


def _from_thresholds(own: Sequence[Earlier], attempt: Attempt) -> Step:
    is_later = attempt.uses_weights and attempt.ask.gives is not Quantity.THRESHOLDS
    if is_later and (own := _final(own)) and _are_rational(values := own[-1].value):
        network = with_parameters(attempt.network, thresholds=tuple(values), biases=(), inputs=())
        yield attempt.on(network), own[-1:]


def _is_state(value: object) -> bool:
    return isinstance(value, State) or is_pair(value)


def _from_states(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """A question about the state that an earlier one led to is about the student's own.

    One about the state that it began in is not, even if the true run stayed there.
    """
    for earlier in own:
        starts = list(earlier.truth.arguments.values())
        true, given = earlier.truth.value, earlier.value
        if isinstance(true, list) and isinstance(given, list):
            swaps = list(zip(true[::-1], given[::-1], strict=False))
        else:
            swaps = [(true, given)]
        for swap in dict.fromkeys(swap for swap in swaps if all(map(_is_state, swap))):
            layers = dict(zip(*swap, strict=True)) if is_pair(swap[0]) else {}
            own_states = {swap[0]: swap[1], **layers}
            changes = {
                key: own_states[state]
                for key, state in attempt.arguments.items()
                if _is_state(state)
                and state not in starts
                and own_states.get(state, state) != state
            }
            if changes:
                yield attempt.given(**changes), [earlier]


def _layers(arguments: Mapping[str, Any]) -> tuple[str, str]:
    """Return the layer of a BAM that is presented, and the one that answers."""
    source = arguments.get("layer") or ("x" if "x" in arguments else "y")
    return source, "y" if source == "x" else "x"


def _from_first_step(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """A longer run from the same start goes on from where the student's shorter one ended."""
    for earlier in own:
        asked, given = earlier.truth, earlier.value
        if not earlier.is_about(attempt, "state", "x", "y", "layer"):
            continue
        if "state" not in attempt.arguments:
            if attempt.ask.gives is Quantity.END and isinstance(given, State):
                _, layer = _layers(attempt.arguments)
                yield attempt.given(layer=layer, **{layer: given}), [earlier]
        elif isinstance(asked.value, State | list) and isinstance(given, State | list):
            update = attempt.network.conventions.update
            same_way = "unit" not in asked.arguments and asked.network.conventions.update == update
            if same_way or update == "random":
                run = given[-len(asked.value) :] if isinstance(given, list) else [given]
                yield from ((each, [earlier]) for each in _continued(attempt, run))


def _continued(attempt: Attempt, run: list[State]) -> Iterator[Attempt]:
    if attempt.ask.gives is Quantity.END:
        yield attempt.given(state=run[-1])
    left, update = attempt.arguments.get("steps", 1) - len(run), attempt.network.conventions.update
    if attempt.ask.gives is Quantity.RUN and update == "synchronous" and left >= 0:
        rest = attempt.given(state=run[-1], steps=left)
        yield rest.then(lambda states: [*run, *states] if isinstance(states, list) else states)


def _from_run(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """The energies along a run are those of the student's own states."""
    network, is_along = attempt.network, _needs(attempt, Quantity.RUN)
    for each in (each for each in own if is_along and each.is_about(attempt, "state", "steps")):
        same_way = each.truth.network.conventions.update == network.conventions.update
        if same_way and isinstance(each.value, list) and isinstance(each.truth.value, list):
            run = each.value[-len(each.truth.value) :]
            yield attempt.giving([*map(network.reported_energy, run)]), [each]


def _from_fields(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """Shift the network until it gives the student's fields in that state."""
    network, used = attempt.network, []
    source = "state" if "state" in attempt.arguments else _layers(attempt.arguments)[0]
    if not _needs(attempt, Quantity.FIELDS) or source not in attempt.arguments or network.symbols:
        return
    fields: dict[int, Fraction] = {}
    for earlier in (each for each in own if each.is_about(attempt, source)):
        unit = earlier.truth.arguments.get("unit")
        values = dict(enumerate(earlier.value)) if unit is None else {unit: earlier.value}
        if _are_rational([*values.values()]):
            fields |= values
            used.append(earlier)
    if used:
        shifted = _with_fields if source == "state" else _with_layer_fields
        yield from ((each, used) for each in shifted(attempt, fields))


def _with_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    network, state, gives = attempt.network, attempt.arguments["state"], attempt.ask.gives
    # E = -½·Σ s·h, apart from the thresholds.
    part = Fraction(1, 2) if gives is Quantity.ENERGY and "unit" not in attempt.arguments else 1
    biases = tuple(
        bias + part * (fields.get(unit, true) - true)
        for unit, (bias, true) in enumerate(zip(network.biases, network.fields(state), strict=True))
    )
    shifted, update = with_parameters(network, biases=biases), network.conventions.update
    goes_on = Trait.RUN in attempt.ask.traits and gives is not Quantity.NEXT_STATE
    if not goes_on or update == "sequential":
        yield attempt.on(shifted)
    elif update == "synchronous" and isinstance(x := value_of("step", shifted, state=state), State):
        yield from _continued(attempt, [x])


def _with_layer_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    (source, target), network = _layers(attempt.arguments), attempt.network
    key = attempt.arguments[source]
    values, true = key.values.tolist(), value_of("field", network, **{source: key})
    if not any(values) or len(fields) != len(true):
        return
    feeding = next(unit for unit, value in enumerate(values) if value)
    rows = [list(row) for row in network.weights_into(target)]
    for unit, row in enumerate(rows):
        row[feeding] += (fields[unit] - true[unit]) / values[feeding]
    weights = Matrix.of(rows) if target == "x" else Matrix.of(rows).transposed()
    shifted = with_parameters(network, weights=weights)
    if attempt.ask.gives in (Quantity.NEXT_STATE, Quantity.ENERGY):
        yield attempt.on(shifted)
    elif attempt.ask.gives is Quantity.END:
        after = value_of("step", shifted, **attempt.arguments)
        if isinstance(after, State):
            yield attempt.given(layer=target, **{target: after})


def _from_energies(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """Go on from the student's energies, from their Z, or from both."""
    energies: dict[State, Any] = {}
    used, partitions = [], []
    for each in (each for each in own if each.truth.ask.gives in attempt.ask.computed_from):
        if each.truth.ask.gives is Quantity.PARTITION:
            is_as_warm = each.truth.temperatures == attempt.truth.temperatures
            if is_as_warm and _is_number(each.value) and each.value:
                partitions.append(each)
        elif stated := _stated_energies(each, attempt):
            energies |= stated
            used.append(each)
    for known, sources in [({}, []), (energies, used)] if used else [({}, [])]:
        for last in ([], partitions[-1:]) if partitions else ([],):
            if sources or last:
                partition = last[0].value if last else None
                for changed in own_energies.going_by(attempt, known, partition):
                    yield changed, [*sources, *last]


def _stated_energies(earlier: Earlier, attempt: Attempt) -> dict[State, Any]:
    arguments, network = earlier.truth.arguments, earlier.truth.network
    # Stability is a matter of fields, and a named mistake would be made again in those.
    if earlier.causes and attempt.ask.gives in (Quantity.STABLE_STATES, Quantity.ARROWS):
        return {}
    if network.conventions.energy_form != attempt.network.conventions.energy_form:
        return {}
    table = {arguments["state"]: earlier.value} if arguments.keys() == {"state"} else earlier.value
    entries = table.items() if isinstance(table, dict) else ()
    return {state: energy for state, energy in entries if isinstance(energy, Fraction)}


def _from_rbm_fields(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """Shift an RBM's biases until they give the student's fields."""
    if attempt.network.kind != "rbm" or not _needs(attempt, Quantity.FIELDS):
        return
    key = "hidden_biases" if "v" in attempt.arguments else "visible_biases"
    true, used = parameter(attempt.network, key), []
    biases = list(true)
    for each in (each for each in own if each.is_about(attempt, "v", "h")):
        unit = each.truth.arguments.get("unit")
        given, right = (x if unit is None else [x] for x in (each.value, each.truth.value))
        if _are_rational(given) and len(given) == len(right):
            used.append(each)
            for index, (field, right_field) in enumerate(zip(given, right, strict=True), unit or 0):
                biases[index] = true[index] + field - right_field
    if used:
        yield attempt.on(with_parameters(attempt.network, **{key: tuple(biases)})), used


def _from_rbm_partition(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """A probability is divided by Z, and ln Z and the divergence have its logarithm as a term."""
    last = own[-1]
    is_needed = attempt.network.kind == "rbm" and _needs(attempt, Quantity.PARTITION)
    is_usable = _is_number(last.value) and _is_number(last.truth.value) and last.value > 0
    if is_needed and is_usable and last.truth.temperatures == attempt.truth.temperatures:
        ratio, is_chance = last.value / last.truth.value, attempt.ask.gives is Quantity.EQUILIBRIUM
        change = partial(mul, 1 / ratio) if is_chance else partial(add, applied("log", ratio))
        yield from ((changed, [last]) for changed in finishing(change)(attempt))


def _from_firing(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """Under random update, a transition is made of the units' chances to change."""
    arguments, network = attempt.arguments, attempt.network
    is_one_step = attempt.ask.gives is Quantity.TRANSITION and arguments.get("steps", 1) == 1
    if not (is_one_step and network.conventions.update == "random"):
        return
    if isinstance(temperatures := arguments.get("temperature"), tuple):
        rows = {t: x for t in temperatures for x in _from_firing(own, attempt.given(temperature=t))}
        if rows:
            table = attempt.value | {t: row.value for t, (row, _) in rows.items()}
            yield attempt.giving(table), [each for _, used in rows.values() for each in used]
        return
    used = [x for x in own if x.is_about(attempt, "state", "temperature") and _is_number(x.value)]

    def with_own(true: Mapping[State, Any], state: State, size: int) -> Mapping[State, Any]:
        row = dict(true)
        for each in used:
            unit = each.truth.arguments["unit"]
            target = network.units.flipped(state, unit)
            chance = (1 - each.value if state.is_on(unit) else each.value) / size
            row[state], row[target] = row.get(state, 0) + row.get(target, 0) - chance, chance
        return row

    if used and arguments["state"].is_complete and isinstance(arguments["temperature"], Fraction):
        yield from ((changed, used) for changed in in_row(with_own)(attempt))


def _from_stable_states(own: Sequence[Earlier], attempt: Attempt) -> Step:
    states, network = own[-1].value, attempt.network
    same_tie = own[-1].truth.network.conventions.tie == network.conventions.tie
    if same_tie and attempt.ask.gives is Quantity.STABLE_COUNT:
        yield attempt.giving(len(states)), own[-1:]
    elif same_tie and attempt.ask.gives is Quantity.SPURIOUS:
        yield attempt.giving(sorted(states - set(memories(network)))), own[-1:]


def _from_activations(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """A MAXNET goes on from the student's scores, or activations of an earlier step."""
    gives, steps = attempt.ask.gives, attempt.arguments.get("steps")
    for each in own:
        if not (_needs(attempt, Quantity.ACTIVATIONS) and each.is_about(attempt, "state", "start")):
            continue
        done, row = each.truth.arguments.get("steps", 0), each.value
        if each.truth.ask.gives is Quantity.ITERATIONS:
            rows = _rows_from_start(each.value, each.truth.value)
            done = len(rows) - 1 if steps is None else min(steps, len(rows) - 1)
            row = rows[done] if rows else None
        if not _are_rational(row):
            continue
        resumed = attempt.given(state=None, start=tuple(row))
        if gives is Quantity.ACTIVATIONS:
            if steps >= done:
                yield resumed.given(steps=steps - done), [each]
        elif gives is Quantity.STEPS_TO_WINNER:
            yield resumed.then(count_changed(done)), [each]
        elif gives is not Quantity.ITERATIONS or not done:
            yield resumed, [each]


def _rows_from_start(rows: list[Any], true: Sequence[Any]) -> list[Any]:
    """Return a student's table from step 0 on, without the steps' numbers, if it has that shape."""
    width = len(true[0])
    if len(true) - len(rows) not in (0, 1) or any(len(row) - width not in (0, 1) for row in rows):
        return []
    return [*map(list, true[: len(true) - len(rows)]), *(row[-width:] for row in rows)]


def _from_inequalities(own: Sequence[Earlier], attempt: Attempt) -> Step:
    # To solve a system for thresholds that are added is to make that mistake again.
    usable = (each for each in own if "threshold-sign" not in each.causes)
    for each in usable if _needs(attempt, Quantity.INEQUALITIES) else ():
        if each.is_about(attempt, "patterns"):
            system, truth = each.answer.read(each.truth.kind), attempt.truth
            solves = partial(truth.kind.solves, system=system, context=truth.context)
            yield replace(attempt, accepts=solves), [each]


_STATES = (Quantity.NEXT_STATE, Quantity.RUN, Quantity.END)
_RULES: tuple[tuple[tuple[Quantity, ...], Callable[[Sequence[Earlier], Attempt], Step]], ...] = (
    ((Quantity.WEIGHTS,), _from_weights),
    ((Quantity.THRESHOLDS,), _from_thresholds),
    (_STATES, _from_states),
    ((Quantity.FIELDS,), _from_fields),
    ((Quantity.NEXT_STATE, Quantity.RUN), _from_first_step),
    ((Quantity.RUN,), _from_run),
    ((Quantity.ENERGY, Quantity.PARTITION), _from_energies),
    ((Quantity.FIELDS,), _from_rbm_fields),
    ((Quantity.PARTITION,), _from_rbm_partition),
    ((Quantity.FIRING,), _from_firing),
    ((Quantity.STABLE_STATES,), _from_stable_states),
    ((Quantity.SCORES, Quantity.ACTIVATIONS, Quantity.ITERATIONS), _from_activations),
    ((Quantity.INEQUALITIES,), _from_inequalities),
)
"""What a student may build on, in the order of the work."""


def row_by_row(attempt: Attempt, answer: Answer) -> Attempt | None:
    """Return a run or an iteration in which each row is worked from the answer's row before."""
    rows, true = answer.value, attempt.truth.value
    if not (isinstance(rows, list) and isinstance(true, list)) or is_filler(rows, attempt.truth):
        return None
    if attempt.ask.gives is Quantity.ITERATIONS:
        rows, advance = _rows_from_start(rows, true), _next_activations
    elif attempt.ask.gives is Quantity.RUN and len(rows) - len(true) in (0, 1):
        rows, advance = rows[-len(true) :], _next_state
    else:
        return None

    def worked(network: Any, **arguments: Any) -> Any:
        plain = attempt.calculation.function(network, **arguments)
        if not isinstance(plain, list):
            return plain
        result = list(plain)
        for index, row in enumerate(rows[: len(result) - 1]):
            # A filler is no row to go on from, unless the work led to it.
            if list(row) == list(result[index]) or not is_filler(row, attempt.truth):
                after = advance(network, row, index + 1, arguments)
                result[index + 1] = result[index + 1] if after is None else after
        return result

    return attempt.by(worked) if len(rows) > 1 else None


def _next_activations(network: Any, row: Any, turn: int, arguments: Mapping[str, Any]) -> Any:
    is_usable = _are_rational(row)
    return value_of("activations", network, start=tuple(row), steps=1) if is_usable else None


def _next_state(network: Any, row: Any, turn: int, arguments: Mapping[str, Any]) -> Any:
    if is_pair(row):
        layer = _layers(arguments)[turn % 2]
        run = value_of("trajectory", network, **row._asdict(), layer=layer, steps=1)
        return run[0] if isinstance(run, list) else None
    is_in_turn = network.conventions.update == "sequential"
    unit = {"unit": network.order[turn % len(network.order)]} if is_in_turn else {}
    after = value_of("step", network, state=row, **unit)
    return after if isinstance(after, State) else None
