"""What later answers would be, given a student's own earlier ones.

A rule goes on from answers that give one `Quantity`, into the asks that are computed from it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import product
from operator import add, mul
from typing import Any, NamedTuple

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.clamps import is_pair
from hopmap.asks.question import Evaluation
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import entropy_in
from hopmap.discrete.temperature.learning import kullback_leibler, shares
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.real import Real, applied, exp, total
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip
from hopmap.marking.attempts import (
    Answer,
    Attempt,
    is_state,
    memories,
    parameter,
    value_of,
    with_parameters,
)
from hopmap.marking.reworks import count_changed, finishing, in_row

_MOST_ATTEMPTS = 24
_MOST_UNITS_TABULATED = 8


class Earlier(NamedTuple):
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
    relevant = [(x.truth.ask.gives, x) for x in earlier if _same_weights(x.truth, start.truth)]
    for quantities, rule in _RULES:
        own = [each for quantity, each in relevant if quantity in quantities]
        if own and (from_states or rule is not _from_states):
            for attempt, before in found[:_MOST_ATTEMPTS]:
                found += [(after, [*before, *used]) for after, used in attempt.changed(rule, *own)]
    return found[1 : _MOST_ATTEMPTS + 1]


def _same_weights(first: Evaluation, second: Evaluation) -> bool:
    """A question with its own `scale` or `diagonal` is about other weights."""
    one, other = (getattr(truth.network, "weights", None) for truth in (first, second))
    return one is other or bool(one == other)


def _needs(attempt: Attempt, quantity: Quantity) -> bool:
    return quantity in attempt.ask.computed_from


def are_rational(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, Fraction) for value in values)


def _is_number(value: object) -> bool:
    return isinstance(value, Fraction | Real)


def _last_parameters(own: Sequence[Earlier]) -> Earlier | None:
    """Those after only some passes of learning are not the ones that later questions use."""
    return next((each for each in reversed(own) if "passes" not in each.truth.arguments), None)


def _from_weights(attempt: Attempt, *own: Earlier) -> Step:
    last, true = _last_parameters(own), parameter(attempt.network, "weights")
    if last is None or true is None or not attempt.uses_weights:
        return
    rows, (height, width) = last.value, true.shape
    entries = [entry for row in rows for entry in row]
    if 1 in (len(rows), len(rows[0])) and len(entries) == height * width:
        rows = [entries[start : start + width] for start in range(0, len(entries), width)]
    if are_rational(entries) and (len(rows), len(rows[0])) == true.shape:
        yield attempt.on(with_parameters(attempt.network, weights=Matrix.of(rows))), [last]


def _from_thresholds(attempt: Attempt, *own: Earlier) -> Step:
    last = _last_parameters(own)
    is_later = attempt.uses_weights and attempt.ask.gives is not Quantity.THRESHOLDS
    if is_later and last and are_rational(last.value):
        vectors = {"thresholds": tuple(last.value), "biases": (), "inputs": ()}
        yield attempt.on(with_parameters(attempt.network, **vectors)), [last]


def _from_states(attempt: Attempt, *own: Earlier) -> Step:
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
        for swap in dict.fromkeys(swap for swap in swaps if all(map(is_state, swap))):
            layers = dict(zip(*swap, strict=True)) if is_pair(swap[0]) else {}
            own_states = {swap[0]: swap[1], **layers}
            changes = {
                key: own_states[state]
                for key, state in attempt.arguments.items()
                if is_state(state) and state not in starts and own_states.get(state, state) != state
            }
            if changes:
                yield attempt.given(**changes), [earlier]


def layers_of(arguments: Mapping[str, Any]) -> tuple[str, str]:
    """Return the layer of a BAM that is presented, and the one that answers."""
    source = arguments.get("layer") or ("x" if "x" in arguments else "y")
    return source, "y" if source == "x" else "x"


def _from_first_step(attempt: Attempt, *own: Earlier) -> Step:
    """A longer run from the same start goes on from where the student's shorter one ended."""
    for earlier in own:
        asked, given = earlier.truth, earlier.value
        if not earlier.is_about(attempt, "state", "x", "y", "layer"):
            continue
        if "state" not in attempt.arguments:
            if attempt.ask.gives is Quantity.END and isinstance(given, State):
                _, layer = layers_of(attempt.arguments)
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


def _from_run(attempt: Attempt, *own: Earlier) -> Step:
    """The energies along a run are those of the student's own states."""
    network, is_along = attempt.network, _needs(attempt, Quantity.RUN)
    for each in (each for each in own if is_along and each.is_about(attempt, "state", "steps")):
        same_way = each.truth.network.conventions.update == network.conventions.update
        if same_way and isinstance(each.value, list) and isinstance(each.truth.value, list):
            run = each.value[-len(each.truth.value) :]
            yield attempt.giving([*map(network.reported_energy, run)]), [each]


def _from_fields(attempt: Attempt, *own: Earlier) -> Step:
    """Shift the network until it gives the student's fields in that state."""
    arguments = attempt.arguments
    if "state" in arguments:
        source, shifted = "state", _with_fields
    elif attempt.network.kind == "rbm":
        source, shifted = "v" if "v" in arguments else "h", _with_rbm_fields
    else:
        source, shifted = layers_of(arguments)[0], _with_layer_fields
    if not _needs(attempt, Quantity.FIELDS) or source not in arguments or attempt.network.symbols:
        return
    fields: dict[int, Fraction] = {}
    used = []
    for earlier in (each for each in own if each.is_about(attempt, source)):
        unit = earlier.truth.arguments.get("unit")
        values = dict(enumerate(earlier.value)) if unit is None else {unit: earlier.value}
        if are_rational([*values.values()]):
            fields |= values
            used.append(earlier)
    if used:
        yield from ((each, used) for each in shifted(attempt, fields))


def _shifted(biases: Row, true: Row, fields: dict[int, Fraction], part: Fraction | int = 1) -> Row:
    """Return the biases that turn the `true` fields into a student's, or a `part` of the way."""
    pairs = enumerate(zip(biases, true, strict=True))
    return tuple(bias + part * (fields.get(unit, field) - field) for unit, (bias, field) in pairs)


def _with_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    network, state, gives = attempt.network, attempt.arguments["state"], attempt.ask.gives
    # E = -½·Σ s·h, apart from the thresholds.
    part = Fraction(1, 2) if gives is Quantity.ENERGY and "unit" not in attempt.arguments else 1
    biases = _shifted(network.biases, network.fields(state), fields, part)
    shifted, update = with_parameters(network, biases=biases), network.conventions.update
    goes_on = Trait.RUN in attempt.ask.traits and gives is not Quantity.NEXT_STATE
    if not goes_on or update == "sequential":
        yield attempt.on(shifted)
    elif update == "synchronous":
        after = value_of("step", shifted, state=state)
        if isinstance(after, State):
            yield from _continued(attempt, [after])


def _with_rbm_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    source, key = ("v", "hidden_biases") if "v" in attempt.arguments else ("h", "visible_biases")
    true = value_of("field", attempt.network, **{source: attempt.arguments[source]})
    biases = _shifted(parameter(attempt.network, key), true, fields)
    yield attempt.on(with_parameters(attempt.network, **{key: biases}))


def _with_layer_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    (source, target), network = layers_of(attempt.arguments), attempt.network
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


def _from_energies(attempt: Attempt, *own: Earlier) -> Step:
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
    if partitions:
        yield from _by_table(attempt, {}, partitions[-1].value, partitions[-1:])
    if used:
        yield from _by_table(attempt, energies, None, used)
    if partitions and used:
        yield from _by_table(attempt, energies, partitions[-1].value, [*used, partitions[-1]])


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


def _from_rbm_partition(attempt: Attempt, *own: Earlier) -> Step:
    """Probabilities and means are divided by Z. Anything else has its logarithm as a term."""
    last = own[-1]
    is_needed = attempt.network.kind == "rbm" and _needs(attempt, Quantity.PARTITION)
    is_usable = _is_number(last.value) and _is_number(last.truth.value) and last.value > 0
    if not (is_needed and is_usable and last.truth.temperatures == attempt.truth.temperatures):
        return
    ratio = last.value / last.truth.value
    if attempt.ask.gives in (Quantity.EQUILIBRIUM, Quantity.MEAN_ENERGY):
        change = partial(mul, 1 / ratio)
    else:
        in_bits = attempt.arguments.get("bits", False)
        change = partial(add, entropy_in(applied("log", ratio), in_bits))
    yield from ((changed, [last]) for changed in finishing(change)(attempt))


def _from_firing(attempt: Attempt, *own: Earlier) -> Step:
    """Under random update, a transition is made of the units' chances to change."""
    arguments, network = attempt.arguments, attempt.network
    is_one_step = attempt.ask.gives is Quantity.TRANSITION and arguments.get("steps", 1) == 1
    if not (is_one_step and network.conventions.update == "random"):
        return
    if isinstance(temperatures := arguments.get("temperature"), tuple):
        each_row = {t: _from_firing(attempt.given(temperature=t), *own) for t in temperatures}
        rows = {t: step for t, steps in each_row.items() for step in steps}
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


def _from_stable_states(attempt: Attempt, *own: Earlier) -> Step:
    states, network = own[-1].value, attempt.network
    same_tie = own[-1].truth.network.conventions.tie == network.conventions.tie
    if same_tie and attempt.ask.gives is Quantity.STABLE_COUNT:
        yield attempt.giving(len(states)), own[-1:]
    elif same_tie and attempt.ask.gives is Quantity.SPURIOUS:
        yield attempt.giving(sorted(states - set(memories(network)))), own[-1:]


def _from_activations(attempt: Attempt, *own: Earlier) -> Step:
    """A MAXNET goes on from the student's scores, or activations of an earlier step."""
    gives, steps = attempt.ask.gives, attempt.arguments.get("steps")
    for each in own:
        if not (_needs(attempt, Quantity.ACTIVATIONS) and each.is_about(attempt, "state", "start")):
            continue
        done, row = each.truth.arguments.get("steps", 0), each.value
        if each.truth.ask.gives is Quantity.ITERATIONS:
            rows = rows_from_start(each.value, each.truth.value)
            done = len(rows) - 1 if steps is None else min(steps, len(rows) - 1)
            row = rows[done] if rows else None
        if not are_rational(row):
            continue
        resumed = attempt.given(state=None, start=tuple(row))
        if gives is Quantity.ACTIVATIONS:
            if steps >= done:
                yield resumed.given(steps=steps - done), [each]
        elif gives is Quantity.STEPS_TO_WINNER:
            yield resumed.then(count_changed(done)), [each]
        elif gives is not Quantity.ITERATIONS or not done:
            yield resumed, [each]


def rows_from_start(rows: list[Any], true: Sequence[Any]) -> list[Any]:
    """Return a student's table from step 0 on, without the steps' numbers, if it has that shape."""
    width = len(true[0])
    if len(true) - len(rows) not in (0, 1) or any(len(row) - width not in (0, 1) for row in rows):
        return []
    return [*map(list, true[: len(true) - len(rows)]), *(row[-width:] for row in rows)]


def _from_inequalities(attempt: Attempt, *own: Earlier) -> Step:
    # To solve a system for thresholds that are added is to make that mistake again.
    usable = (each for each in own if "threshold-sign" not in each.causes)
    for each in usable if _needs(attempt, Quantity.INEQUALITIES) else ():
        if each.is_about(attempt, "patterns"):
            system, truth = each.answer.read(each.truth.kind), attempt.truth
            solves = partial(truth.kind.solves, system=system, context=truth.context)
            yield replace(attempt, accepts=solves), [each]


_RULES: tuple[tuple[tuple[Quantity, ...], Callable[..., Step]], ...] = (
    ((Quantity.WEIGHTS,), _from_weights),
    ((Quantity.THRESHOLDS,), _from_thresholds),
    ((Quantity.NEXT_STATE, Quantity.RUN, Quantity.END), _from_states),
    ((Quantity.FIELDS,), _from_fields),
    ((Quantity.NEXT_STATE, Quantity.RUN), _from_first_step),
    ((Quantity.RUN,), _from_run),
    ((Quantity.ENERGY, Quantity.PARTITION), _from_energies),
    ((Quantity.PARTITION,), _from_rbm_partition),
    ((Quantity.FIRING,), _from_firing),
    ((Quantity.STABLE_STATES,), _from_stable_states),
    ((Quantity.SCORES, Quantity.ACTIVATIONS, Quantity.ITERATIONS), _from_activations),
    ((Quantity.INEQUALITIES,), _from_inequalities),
)
"""What a student may build on, in the order of the work."""


def _by_table(
    attempt: Attempt, energies: Mapping[State, Any], partition: Any, used: Sequence[Earlier]
) -> Step:
    """Yield `attempt` as it is worked from these energies and, unless it is None, this Z."""
    network, gives = attempt.network, attempt.ask.gives
    if gives not in _FROM_A_TABLE or not isinstance(network, Hopfield) or network.symbols:
        return
    if gives is Quantity.ARROWS and network.conventions.update != "random":
        return
    if gives not in (Quantity.ENERGY, Quantity.ENERGY_CHANGE):  # These need few of the states.
        # Without its ½ an energy is no longer the one that probabilities and stability rest on.
        is_unhalved = network.conventions.energy_form == "no-half" and gives is not Quantity.LEVELS
        is_one_state = "*" not in attempt.arguments.get("state", "*") and partition is not None
        is_large = len(network.free) > _MOST_UNITS_TABULATED and not is_one_state
        if is_large or (energies and is_unhalved):
            return
    temperature = attempt.truth.temperatures[0]

    def worked(network: Hopfield, **arguments: Any) -> Any:
        # A further mistake may have changed the coding.
        own = {network.units.recoded(x): energies[x] for x in energies if x.is_complete}
        table = _Table(network, own, partition, {"temperature": temperature, **arguments})
        return _FROM_A_TABLE[gives](table)

    is_warm = isinstance(temperature, Fraction) and temperature > 0
    if gives not in _AT_A_TEMPERATURE or (is_warm and (partition is None or partition > 0)):
        yield attempt.by(worked), used


@dataclass(frozen=True)
class _Table:
    """The student's energies, completed by the network's, and their Z if they gave one.

    No network need have those energies, so each quantity is worked from the table as by hand.
    """

    network: Hopfield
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

    @cached_property
    def probabilities(self) -> dict[State, Any]:
        temperature, energies = self.arguments["temperature"], self.energies.items()
        return {state: _term(x, 1, temperature) / self.partition for state, x in energies}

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
        network, energies, arrows = self.network, self.energies, []
        for state, unit in product(energies, network.free):
            other, is_on = network.units.flipped(state, unit), state.is_on(unit)
            drop = energies[state] - energies[other]
            if can_flip(-drop if is_on else drop, is_on, network.conventions.tie):
                arrows.append((state, other))
        return arrows

    def equilibrium(self) -> Any:
        state, given = self.arguments.get("state"), self.arguments.get("given")
        if not state:
            return self.probabilities
        if not given:
            return self.weight(state) / self.partition
        both = (x for x in self.energies if _matches(x, state) and _matches(x, given))
        return total(map(self.weight, both)) / self.weight(given)

    def mean_energy(self) -> Any:
        return total(chance * self.reported(x) for x, chance in self.probabilities.items())

    def entropy(self) -> Any:
        nats = -total(p * applied("log", p) for p in self.probabilities.values())
        return entropy_in(nats, self.arguments.get("bits", False))

    def divergence(self) -> Any:
        return kullback_leibler(self.arguments["data"], lambda v: self.weight(v) / self.partition)

    def learning_step(self) -> list[Any]:
        surplus = {state: -chance for state, chance in self.probabilities.items()}
        for visible, share in shares(self.arguments["data"]).items():
            whole = self.weight(visible)
            for state in (x for x in surplus if _matches(x, visible)):
                surplus[state] += share * self.weight(state) / whole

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


_AT_A_TEMPERATURE: dict[Quantity | None, Callable[[_Table], Any]] = {
    Quantity.PARTITION: lambda table: table.partition,
    Quantity.LOG_PARTITION: lambda table: applied("log", table.partition),
    Quantity.EQUILIBRIUM: _Table.equilibrium,
    Quantity.MEAN_ENERGY: _Table.mean_energy,
    Quantity.ENTROPY: _Table.entropy,
    Quantity.DIVERGENCE: _Table.divergence,
    Quantity.LEARNING_STEP: _Table.learning_step,
}
_FROM_A_TABLE = _AT_A_TEMPERATURE | {
    Quantity.ENERGY: _Table.along_a_run,
    Quantity.ENERGY_CHANGE: _Table.change,
    Quantity.BARRIER: _Table.barrier,
    Quantity.GROUND_STATES: _Table.ground_states,
    Quantity.STABLE_STATES: lambda table: sorted(table.energies.keys() - dict(table.arrows())),
    Quantity.LEVELS: lambda table: dict(Counter(map(table.reported, table.energies))),
    Quantity.ARROWS: _Table.arrows,
}
