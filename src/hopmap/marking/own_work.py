"""What later answers would be, given a student's own earlier ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hopmap.asks.question import Evaluation
from hopmap.discrete.bam.network import Bam, Pair
from hopmap.discrete.bam.passes import Probe, fields_of
from hopmap.discrete.dynamics import runs
from hopmap.discrete.network import Hopfield
from hopmap.errors import HopmapError
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Real, exp
from hopmap.exact.states import State
from hopmap.marking.attempts import Attempt
from hopmap.marking.methods import count_changed
from hopmap.marking.parameters import with_parameters
from hopmap.marking.search import Answer
from hopmap.read.numbers import Written

_MOST_ATTEMPTS = 24
_ONE_STATE_ASKS = ("field", "energy", "energy_change", "stable", "step", "firing", "transition")


@dataclass(frozen=True)
class Earlier:
    """An answer that is not the true value."""

    truth: Evaluation
    value: Any

    @staticmethod
    def of(answer: Answer) -> "Earlier":
        return Earlier(answer.truth, _values(answer.read(answer.truth.kind)))

    def is_about(self, attempt: Attempt, *keys: str) -> bool:
        """Return whether this was asked with the same arguments `keys` as `attempt`."""
        return all(self.truth.arguments.get(key) == attempt.arguments.get(key) for key in keys)


def _values(reading: Any) -> Any:
    if isinstance(reading, Written):
        return reading.value
    return list(map(_values, reading)) if type(reading) in (list, tuple) else reading


def _is_zero(value: Any) -> bool:
    if isinstance(value, State):
        return set(value) == {"0"}
    if isinstance(value, list | tuple | frozenset | Matrix):
        return all(map(_is_zero, value))
    return isinstance(value, int | Fraction) and value == 0


def _is_filler(answer: Answer) -> bool:
    """Return whether this is what a student may write without doing any work."""
    try:
        value = _values(answer.read(kind := answer.truth.kind))
    except HopmapError:
        return False
    is_chance = getattr(kind, "is_probability", False) and isinstance(value, Fraction)
    return isinstance(value, bool) or _is_zero(value) or (is_chance and 2 * value in (1, 2))


def _are_rational(values: Sequence[Any]) -> bool:
    return all(isinstance(value, Fraction) for value in values)


Step = Iterator[tuple[Attempt, Sequence[Earlier]]]
"""Each way to go on from earlier answers, with those that it uses."""


def following(
    earlier: Sequence[Earlier], start: Attempt, answer: Answer, refers_back: bool
) -> list[tuple[Attempt, list[str]]]:
    """Return the question of `start` as each choice of `earlier` answers changes it, with ids.

    An `answer` that is a filler follows neither from zeros nor, unless the question `refers_back`,
    from another state than the one printed.
    """
    found: list[tuple[Attempt, list[str]]] = [(start, [])]
    relevant = [each for each in earlier if _same_weights(each.truth.network, start.network)]
    if is_filler := bool(relevant) and _is_filler(answer):
        relevant = [each for each in relevant if not _is_zero(each.value)]
    for asks, rule in _RULES:
        if rule is _from_states and is_filler and not refers_back:
            continue
        if not (own := [each for each in relevant if each.truth.ask.name in asks]):
            continue
        for attempt, ids in found[:_MOST_ATTEMPTS]:
            try:
                for changed, used in rule(own, attempt):
                    found.append((changed, [*ids, *(each.truth.question.id for each in used)]))
            except HopmapError:
                continue
    return found[1 : _MOST_ATTEMPTS + 1]


def _same_weights(first: Any, second: Any) -> bool:
    """A question with its own `scale` or `diagonal` is about other weights."""
    one, other = (getattr(network, "weights", None) for network in (first, second))
    return one is other or bool(one == other)


def _from_weights(own: Sequence[Earlier], attempt: Attempt) -> Step:
    rows, network = own[-1].value, attempt.network
    entries = [entry for row in rows for entry in row]
    # With no weights at all every later answer is trivial, and shows no work.
    if isinstance(network, Hopfield | Bam) and _are_rational(entries) and any(entries):
        weights = Matrix.of(rows)
        if weights.shape == network.weights.shape and attempt.ask != "weights":
            yield attempt.on(with_parameters(network, weights=weights)), own[-1:]


def _from_thresholds(own: Sequence[Earlier], attempt: Attempt) -> Step:
    if _are_rational(values := own[-1].value) and attempt.ask != "thresholds":
        network = with_parameters(attempt.network, thresholds=tuple(values), biases=(), inputs=())
        yield attempt.on(network), own[-1:]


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
        for swap in dict.fromkeys(s for s in swaps if all(isinstance(x, State | Pair) for x in s)):
            layers = dict(zip(*swap, strict=True)) if isinstance(swap[0], Pair) else {}
            own_states = {swap[0]: swap[1], **layers}
            changes = {
                key: own_states[state]
                for key, state in attempt.arguments.items()
                if isinstance(state, State | Pair)
                and state not in starts
                and own_states.get(state, state) != state
            }
            if changes:
                yield attempt.given(**changes), [earlier]


def _from_first_step(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """A longer run from the same start goes on from where the student's shorter one ended."""
    for earlier in own:
        asked, given = earlier.truth, earlier.value
        if not earlier.is_about(attempt, "state", "x", "y", "layer"):
            continue
        if isinstance(network := attempt.network, Bam):
            if attempt.ask == "recall" and isinstance(given, State):
                layer = _probe(attempt).target
                yield attempt.given(layer=layer, **{layer: given}), [earlier]
        elif isinstance(network, Hopfield) and isinstance(asked.value, State | list):
            update = network.conventions.update
            same_way = "unit" not in asked.arguments and asked.network.conventions.update == update
            if same_way or update == "random":
                run = given[-len(asked.value) :] if isinstance(given, list) else [given]
                yield from ((each, [earlier]) for each in _continued(attempt, run))


def _continued(attempt: Attempt, run: list[State]) -> Iterator[Attempt]:
    if attempt.ask == "recall":
        yield attempt.given(state=run[-1])
    left, update = attempt.arguments.get("steps", 1) - len(run), attempt.network.conventions.update
    if attempt.ask == "trajectory" and update == "synchronous" and left >= 0:
        rest = attempt.given(state=run[-1], steps=left)
        yield rest.then(lambda states: [*run, *states] if isinstance(states, list) else states)


def _probe(attempt: Attempt) -> Probe:
    return Probe.of(attempt.network, *map(attempt.arguments.get, ("x", "y", "layer")))


def _from_fields(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """Shift the network until it gives the student's fields in that state."""
    network, used = attempt.network, []
    fields: dict[int, Fraction] = {}
    source = _probe(attempt).source if attempt.arguments.keys() & {"x", "y"} else "state"
    for earlier in own:
        unit = earlier.truth.arguments.get("unit")
        values = dict(enumerate(earlier.value)) if unit is None else {unit: earlier.value}
        shows_work = unit is not None or not _is_zero(earlier.value)
        if shows_work and earlier.is_about(attempt, source) and _are_rational([*values.values()]):
            fields |= values
            used.append(earlier)
    if not used or source not in attempt.arguments or network.symbols:
        return
    if isinstance(network, Bam):
        yield from ((each, used) for each in _with_layer_fields(attempt, fields))
        return
    state, update = attempt.arguments["state"], network.conventions.update
    # E = -½·Σ s·h, apart from the thresholds.
    part = Fraction(1, 2) if attempt.ask == "energy" and "unit" not in attempt.arguments else 1
    biases = tuple(
        bias + part * (fields.get(unit, true) - true)
        for unit, (bias, true) in enumerate(zip(network.biases, network.fields(state), strict=True))
    )
    shifted = with_parameters(network, biases=biases)
    is_run = attempt.ask in ("trajectory", "recall")
    if attempt.ask in _ONE_STATE_ASKS or (is_run and update == "sequential"):
        yield attempt.on(shifted), used
    elif (
        is_run and update == "synchronous" and isinstance(after := runs.step(shifted, state), State)
    ):
        yield from ((each, used) for each in _continued(attempt, [after]))


def _with_layer_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    network, probe = attempt.network, _probe(attempt)
    values = getattr(probe.pair, probe.source).values.tolist()
    true = fields_of(network, probe.pair, probe.target)
    if attempt.ask in ("step", "energy") and any(values) and len(fields) == len(true):
        source = next(unit for unit, value in enumerate(values) if value)
        rows = [list(row) for row in network.weights_into(probe.target)]
        for unit, row in enumerate(rows):
            row[source] += (fields[unit] - true[unit]) / values[source]
        weights = Matrix.of(rows) if probe.target == "x" else Matrix.of(rows).transposed()
        yield attempt.on(with_parameters(network, weights=weights))


def _from_energies(own: Sequence[Earlier], attempt: Attempt) -> Step:
    if attempt.ask == "energy_change":
        state, network = attempt.arguments["state"], attempt.network
        ends = state, network.units.flipped(state, attempt.arguments["unit"])
        known = {
            each.truth.arguments["state"]: each
            for each in own
            if each.truth.arguments in [{"state": end} for end in ends] and _is_number(each.value)
        }
        before, after = (known[s].value if s in known else network.reported_energy(s) for s in ends)
        if known and not network.symbols:
            yield attempt.giving(after - before), list(known.values())


def _is_number(value: object) -> bool:
    return isinstance(value, Fraction | Real)


def _from_firing(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """Under random update, a transition is made of the units' chances to change."""
    arguments, network = attempt.arguments, attempt.network
    temperature, state, to = arguments.get("temperature", 0), *map(arguments.get, ("state", "to"))
    is_one_step = attempt.ask == "transition" and arguments.get("steps", 1) == 1
    if not (is_one_step and network.conventions.update == "random" and state and state.is_complete):
        return
    row = dict(attempt.given(to=None).calculation.value)
    used = [
        each
        for each in own
        if each.is_about(attempt, "state")
        and each.truth.arguments["temperature"] == temperature
        and _is_number(each.value)
    ]
    for each in used:
        unit = each.truth.arguments["unit"]
        target = network.units.flipped(state, unit)
        chance = (1 - each.value if state.is_on(unit) else each.value) / network.size
        row[state], row[target] = row.get(state, 0) + row.get(target, 0) - chance, chance
    if used and isinstance(temperature, int | Fraction):
        yield attempt.giving(row if to is None else row.get(to, Fraction(0))), used


def _from_partition(own: Sequence[Earlier], attempt: Attempt) -> Step:
    state, temperature = map(attempt.arguments.get, ("state", "temperature"))
    if attempt.ask == "stationary" and state and "*" not in state:
        for each in own:
            is_usable = isinstance(temperature, Fraction) and _is_number(each.value) and each.value
            if is_usable and each.is_about(attempt, "temperature"):
                weight = exp(-attempt.network.energy(state) / temperature)
                yield attempt.giving(weight / each.value), [each]


def _from_stable_states(own: Sequence[Earlier], attempt: Attempt) -> Step:
    states, network = own[-1].value, attempt.network
    same_tie = own[-1].truth.network.conventions.tie == network.conventions.tie
    if same_tie and attempt.ask == "stable_count":
        yield attempt.giving(len(states)), own[-1:]
    elif same_tie and attempt.ask == "spurious":
        stored = network.pairs if isinstance(network, Bam) else network.patterns
        yield attempt.giving(sorted(states - set(stored))), own[-1:]


def _from_activations(own: Sequence[Earlier], attempt: Attempt) -> Step:
    """A MAXNET goes on from the student's scores, or activations of an earlier step."""
    for each in own:
        done, steps = each.truth.arguments.get("steps", 0), attempt.arguments.get("steps")
        is_vector = isinstance(each.value, list) and _are_rational(each.value)
        if not (is_vector and each.is_about(attempt, "state", "start")):
            continue
        resumed = attempt.given(state=None, start=tuple(each.value))
        if attempt.ask == "activations" and steps > done:
            yield resumed.given(steps=steps - done), [each]
        elif attempt.ask == "steps_to_winner":
            yield resumed.then(count_changed(done)), [each]
        elif attempt.ask == "winner" or (attempt.ask == "iterations" and not done):
            yield resumed, [each]


_RULES: tuple[tuple[tuple[str, ...], Callable[[Sequence[Earlier], Attempt], Step]], ...] = (
    (("weights",), _from_weights),
    (("thresholds",), _from_thresholds),
    (("step", "trajectory", "recall"), _from_states),
    (("field",), _from_fields),
    (("step", "trajectory"), _from_first_step),
    (("energy",), _from_energies),
    (("firing",), _from_firing),
    (("partition",), _from_partition),
    (("stable_states",), _from_stable_states),
    (("scores", "activations"), _from_activations),
)
"""The asks whose answers a student may build on, in the order of the work."""
