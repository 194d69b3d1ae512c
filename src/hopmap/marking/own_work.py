"""What later answers would be, given a student's own earlier ones.

A rule goes on from answers that give one `Quantity`, into the asks that are computed from it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from operator import add, eq
from typing import Any

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.clamps import is_pair
from hopmap.asks.question import Evaluation
from hopmap.discrete.bam.network import Pair
from hopmap.discrete.network import Hopfield
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.states import State
from hopmap.marking.attempts import (
    Attempt,
    is_state,
    memories,
    parameter,
    remembered,
    value_of,
    with_parameters,
)
from hopmap.marking.earlier import (
    Earlier,
    Step,
    are_rational,
    by_unit,
    needs,
    shifted_biases,
)
from hopmap.marking.own_chances import (
    from_firing,
    from_rbm_layers,
    from_rbm_partition,
    from_rbm_states,
    from_same_energies,
    from_tables,
    with_rbm_fields,
)
from hopmap.marking.own_table import FROM_A_TABLE
from hopmap.marking.reworks import (
    count_changed,
    upper_triangle,
    weights_transposed,
)
from hopmap.networks.build import relearned

_MOST_ATTEMPTS, _MOST_PASSES = 24, 50
_PARAMETERS = Quantity.WEIGHTS, Quantity.THRESHOLDS
_OF_STABLE_STATES = Quantity.STABLE_STATES, Quantity.STABLE_COUNT, Quantity.SPURIOUS
_OF_ALL_STATES = *_OF_STABLE_STATES, Quantity.ARROWS

_Rule = tuple[tuple[Quantity, ...], Callable[..., Step]]


def following(
    earlier: Sequence[Earlier], start: Attempt, from_states: bool
) -> list[tuple[Attempt, Sequence[Earlier]]]:
    """Return the question of `start` as each choice of `earlier` answers changes it.

    Only with `from_states` may it be about the student's own state in place of the printed one.
    """
    found: list[tuple[Attempt, Sequence[Earlier]]] = [(start, [])]
    relevant = [(x.truth.ask.gives, x) for x in earlier if _same_weights(x.truth, start.truth)]
    for quantities, rule in _rules_from(frozenset(quantity for quantity, _ in relevant)):
        own = [each for quantity, each in relevant if quantity in quantities]
        if from_states or rule is not _from_states:
            for attempt, before in found[:_MOST_ATTEMPTS]:
                found += [(after, [*before, *used]) for after, used in attempt.changed(rule, *own)]
    return found[1 : _MOST_ATTEMPTS + 1]


@cache
def _rules_from(given: frozenset[Quantity | None]) -> list[_Rule]:
    return [(quantities, rule) for quantities, rule in _RULES if given.intersection(quantities)]


def _same_weights(first: Evaluation, second: Evaluation) -> bool:
    """A question with its own `scale` or `diagonal` is about other weights."""
    one, other = getattr(first.network, "weights", None), getattr(second.network, "weights", None)
    return one is other or bool(one == other)


def _last_parameters(own: Sequence[Earlier]) -> Earlier | None:
    """Those after only some passes of learning are not the ones that later questions use."""
    return next((each for each in reversed(own) if "passes" not in each.truth.arguments), None)


def _stated_weights(earlier: Earlier, shape: tuple[int, int]) -> Matrix | None:
    """Return a student's matrix in the true one's shape, if it can be given that."""
    rows, (height, width) = earlier.value, shape
    entries = [entry for row in rows for entry in row]
    if 1 in (len(rows), len(rows[0])) and len(entries) == height * width:
        rows = [entries[start : start + width] for start in range(0, len(entries), width)]
    if not are_rational(entries) or (len(rows), len(rows[0])) not in (shape, (width, height)):
        return None
    return Matrix.of(rows) if len(rows) == height else Matrix.of(rows).transposed()


def _from_weights(attempt: Attempt, *own: Earlier) -> Step:
    network = attempt.network
    last, true = _last_parameters(own), parameter(network, "weights")
    if last is None or true is None or not attempt.uses_weights:
        return
    if (changed := _with_stated_weights(network, last)) is None:
        return
    yield attempt.on(changed), [last]
    if isinstance(network, Hopfield) and network.is_classical and not changed.is_classical:
        yield from ((each, [last]) for each in _as_if_classical(attempt.on(changed), true))


@remembered
def _with_stated_weights(network: Any, earlier: Earlier) -> Any:
    """All later questions share this network, and what is worked out for it."""
    weights = _stated_weights(earlier, parameter(network, "weights").shape)
    return None if weights is None else with_parameters(network, weights=weights)


def _as_if_classical(attempt: Attempt, true: Matrix) -> Iterator[Attempt]:
    """Yield the textbook's other ways, which differ only under a diagonal or a one-sided slip."""
    if attempt.ask.gives in FROM_A_TABLE:  # The energy as a sum over the pairs i < j.
        yield from (each for each in upper_triangle(attempt) if each.network.weights != true)
    else:  # Fields from the columns.
        yield from weights_transposed(attempt)
    if attempt.ask.gives is Quantity.ENERGY_CHANGE:
        yield attempt.by(_change_by_field)


def _change_by_field(network: Hopfield, state: State, unit: int) -> Any:
    """Return ΔE = −Δs·h."""
    change = int(network.units.flipped(state, unit).values[unit] - state.values[unit])
    return -network.energy_sign * change * network.field_at(state, unit)


def _from_first_layer(attempt: Attempt, *own: Earlier) -> Step:
    """A Hamming net's scores are W·x + b with the student's numbers, or go by their distances."""
    network, state = attempt.network, attempt.arguments.get("state")
    is_scores = attempt.ask.gives is Quantity.SCORES
    if not (state and (is_scores or needs(attempt, Quantity.SCORES))):
        return
    weights, biases = network.weights, network.biases
    used: list[Earlier] = []
    scored = []
    for each in own:
        gives = each.truth.ask.gives
        if gives is Quantity.WEIGHTS:
            if (stated := _stated_weights(each, weights.shape)) is not None:
                weights, used = stated, [*used, each]
        elif len(each.value) != len(biases) or not are_rational(each.value):
            continue
        elif gives is Quantity.BIASES:
            biases, used = each.value, [*used, each]
        elif each.is_about(attempt, "state"):
            per_match = 2 if network.conventions.score == "twice_matches" else 1
            full = 0 if network.conventions.score == "minus_distance" else network.size
            scored.append(([per_match * (full - distance) for distance in each.value], [each]))
    if used:
        scored.append(([*map(add, weights.times(state.values), biases)], used))
    for sums, sources in scored:
        scores = network.capped(sums)
        if is_scores:
            yield attempt.giving(list(scores)), sources
        else:
            yield attempt.given(state=None, start=scores), sources


def _from_thresholds(attempt: Attempt, *own: Earlier) -> Step:
    last = _last_parameters(own)
    is_later = attempt.uses_weights and attempt.ask.gives is not Quantity.THRESHOLDS
    if is_later and last and are_rational(last.value):
        vectors = {"thresholds": tuple(last.value), "biases": (), "inputs": ()}
        yield attempt.on(with_parameters(attempt.network, **vectors)), [last]


def _from_passes(attempt: Attempt, *own: Earlier) -> Step:
    """The delta rule goes on from the student's weights and thresholds after fewer passes."""
    network = attempt.network
    if attempt.ask.gives not in _PARAMETERS or not network.recipe:
        return
    goal = attempt.arguments.get("passes", network.recipe.passes)
    asked = (each.truth.arguments.get("passes") for each in own)
    done = max((k for k in asked if k and (goal is None or k < goal)), default=0)
    if not (used := [each for each in own if each.truth.arguments.get("passes") == done]):
        return
    values = {name: value_of(name, network, passes=done) for name in ("weights", "thresholds")}
    values |= {each.truth.ask.name: each.value for each in used}
    rows, thresholds = list(map(list, values["weights"])), values["thresholds"]
    lines = [*rows, thresholds]
    if all(are_rational(line) and len(line) == len(rows) == network.size for line in lines):
        # From a student's numbers the rule may take far longer than anyone would follow it.
        left = _MOST_PASSES if goal is None else goal - done
        recipe = replace(
            network.recipe, start=Matrix.of(rows), thresholds=tuple(thresholds), passes=left
        )
        resumed = relearned(replace(network, recipe=recipe, biases=(), inputs=()))
        yield attempt.on(resumed).given(passes=None), used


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
        for swap in dict.fromkeys(swap for swap in swaps if _can_stand_in(*swap)):
            layers = dict(zip(*swap, strict=True)) if is_pair(swap[0]) else {}
            own_states = {swap[0]: swap[1], **layers}
            changes = {
                key: own_states[state]
                for key, state in attempt.arguments.items()
                if is_state(state) and state not in starts and own_states.get(state, state) != state
            }
            if changes:
                yield attempt.given(**changes), [earlier]


def _can_stand_in(true: Any, own: Any) -> bool:
    """A question about a whole state may have no value for one with gaps."""
    if not (is_state(true) and is_state(own)):
        return False
    return "?" in "".join(true) or "?" not in "".join(own)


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
            if isinstance(given, State):
                yield from ((each, [earlier]) for each in _after_a_pass(attempt, given))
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


def _after_a_pass(attempt: Attempt, answered: State) -> Iterator[Attempt]:
    """Yield a BAM's run, or its end, where the first pass has given the other layer this state."""
    (source, target), network = layers_of(attempt.arguments), attempt.network
    if attempt.ask.gives not in (Quantity.RUN, Quantity.END):
        return
    pair = Pair(**{source: attempt.arguments[source], target: answered})
    rest = attempt.given(layer=target, **{target: answered})
    if attempt.ask.gives is Quantity.END:
        yield rest
        # Nobody works the first pass again when the key has come back.
        if value_of("step", network, **rest.arguments) == attempt.arguments[source]:
            yield attempt.giving(pair)
    elif (left := attempt.arguments.get("steps", 2) - 1) >= 0:
        yield rest.given(steps=left).then(lambda run: [pair, *run] if type(run) is list else run)


def _from_run(attempt: Attempt, *own: Earlier) -> Step:
    """The energies along a run are those of the student's own states."""
    network, is_along = attempt.network, needs(attempt, Quantity.RUN)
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
        source, shifted = "v" if "v" in arguments else "h", with_rbm_fields
    else:
        source, shifted = layers_of(arguments)[0], _with_layer_fields
    is_needed = needs(attempt, Quantity.FIELDS) or attempt.ask.gives is Quantity.FIELDS
    if not is_needed or source not in arguments or attempt.network.symbols:
        return
    fields, used = _stated_fields(each for each in own if each.is_about(attempt, source))
    # A question about one unit needs no other unit's field.
    if used and arguments.get("unit") in (None, *fields):
        yield from ((each, used) for each in shifted(attempt, fields))


def _stated_fields(own: Iterable[Earlier]) -> tuple[dict[int, Fraction], list[Earlier]]:
    """Return the fields that answers about one state give, with the answers that give any."""
    used = list(filter(by_unit, own))
    return {unit: field for each in used for unit, field in by_unit(each).items()}, used


def _from_fields_among_all(attempt: Attempt, *own: Earlier) -> Step:
    """In a list of the stable states or of all moves, a state goes by its own fields."""
    network, gives = attempt.network, attempt.ask.gives
    if gives not in _OF_ALL_STATES or not isinstance(network, Hopfield) or network.symbols:
        return
    sources: list[Earlier] = []
    for state in dict.fromkeys(each.truth.arguments["state"] for each in own):
        if not state.is_complete or (gives is Quantity.SPURIOUS and state in network.patterns):
            continue
        fields, used = _stated_fields(x for x in own if x.truth.arguments["state"] == state)
        true = _fields_in(network, state)
        if _same_signs(fields, true):
            continue
        biases = shifted_biases(network.biases, true, fields)
        old = _entries_of(state, network, gives)
        new = _entries_of(state, with_parameters(network, biases=biases), gives)
        if new != old:
            attempt = attempt.then(partial(_exchanged, old, new))
            sources += used
    if sources:
        yield attempt, sources


def _entries_of(state: State, network: Hopfield, gives: Quantity | None) -> set[Any]:
    """Return what one state adds to the arrows, or to the stable states."""
    if gives is Quantity.ARROWS:
        return {(state, x) for x in value_of("transition", network, state=state) if x != state}
    return {state} if value_of("stable", network, state=state) else set()


def _exchanged(old: set[Any], new: set[Any], whole: list[Any] | int) -> list[Any] | int:
    if isinstance(whole, int):
        return whole - len(old) + len(new)
    return sorted(set(whole) - old | new)


_fields_in = remembered(Hopfield.fields)


def _same_signs(fields: dict[int, Fraction], true: Row) -> bool:
    """Return whether a student's fields move every unit at T = 0 as the true ones do."""
    return all(field == true[unit] or field * true[unit] > 0 for unit, field in fields.items())


def _with_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    network, state, gives = attempt.network, attempt.arguments["state"], attempt.ask.gives
    true, update = _fields_in(network, state), network.conventions.update
    is_in_turn = update == "sequential"  # A slip may then stay in a field that is kept up to date.
    moves_alike = Trait.SIGNS_ONLY in attempt.ask.traits and _same_signs(fields, true)
    if moves_alike and not is_in_turn:
        return
    # E = -½·Σ s·h, apart from the thresholds.
    part = Fraction(1, 2) if gives is Quantity.ENERGY and "unit" not in attempt.arguments else 1
    shifted = with_parameters(network, biases=shifted_biases(network.biases, true, fields, part))
    goes_on = Trait.RUN in attempt.ask.traits and gives is not Quantity.NEXT_STATE
    if not goes_on or is_in_turn or value_of("stable", shifted, state=state):
        yield attempt.on(shifted)
    is_stepwise = update == "synchronous" or (is_in_turn and gives is Quantity.END)
    if goes_on and is_stepwise and not moves_alike:
        after = value_of("step", shifted, state=state)
        if isinstance(after, State):
            yield from _continued(attempt, [after])


def _with_layer_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    (source, target), network = layers_of(attempt.arguments), attempt.network
    key = attempt.arguments[source]
    values, true = key.values.tolist(), value_of("field", network, **{source: key})
    if not any(values):
        return
    feeding = next(unit for unit, value in enumerate(values) if value)
    rows = [list(row) for row in network.weights_into(target)]
    for unit, row in enumerate(rows):
        row[feeding] += (fields.get(unit, true[unit]) - true[unit]) / values[feeding]
    weights = Matrix.of(rows) if target == "x" else Matrix.of(rows).transposed()
    shifted = with_parameters(network, weights=weights)
    if attempt.ask.gives in (Quantity.FIELDS, Quantity.NEXT_STATE, Quantity.ENERGY):
        yield attempt.on(shifted)
    elif attempt.ask.gives in (Quantity.RUN, Quantity.END):
        after = value_of("step", shifted, **attempt.given(steps=None).arguments)
        if isinstance(after, State):
            yield from _after_a_pass(attempt, after)


def _from_stable_states(attempt: Attempt, *own: Earlier) -> Step:
    """They are the student's own, or the states that none of the student's arrows leaves."""
    network, gives = attempt.network, attempt.ask.gives
    for each in {each.truth.ask.gives: each for each in own}.values():
        states, conventions = each.value, each.truth.network.conventions
        if gives not in _OF_STABLE_STATES or conventions.tie != network.conventions.tie:
            continue
        if each.truth.ask.gives is Quantity.ARROWS:
            if conventions.clamp != network.conventions.clamp:
                continue
            states = set(network.every_state()) - {start for start, _ in each.value}
            if gives is Quantity.STABLE_STATES:
                yield attempt.giving(sorted(states)), [each]
        if gives is Quantity.STABLE_COUNT:
            yield attempt.giving(len(states)), [each]
        elif gives is Quantity.SPURIOUS:
            yield attempt.giving(sorted(states - set(memories(network)))), [each]


def _from_activations(attempt: Attempt, *own: Earlier) -> Step:
    """A MAXNET goes on from the student's scores, or activations of an earlier step."""
    gives, steps = attempt.ask.gives, attempt.arguments.get("steps")
    for each in own:
        if not (needs(attempt, Quantity.ACTIVATIONS) and each.is_about(attempt, "state", "start")):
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
        elif each.truth.ask.gives is Quantity.ACTIVATIONS and (steps is None or steps >= done):
            before = [*attempt.value[:done]]
            yield resumed.given(steps=steps and steps - done).then(partial(add, before)), [each]


def rows_from_start(rows: list[Any], true: Sequence[Any]) -> list[Any]:
    """Return a student's table from step 0 on, without the steps' numbers, if it has that width."""
    width = len(true[0])
    if any(len(row) - width not in (0, 1) for row in rows):
        return []
    rows = [row[-width:] for row in rows]
    like_start, like_next = (sum(map(eq, rows[0], row)) for row in (true[0], true[:2][-1]))
    is_short = len(rows) < len(true)
    has_no_start = like_next > like_start or (like_next == like_start and is_short)
    return [list(true[0]), *rows] if has_no_start else rows


def _from_inequalities(attempt: Attempt, *own: Earlier) -> Step:
    # To solve a system for thresholds that are added is to make that mistake again.
    usable = (each for each in own if "threshold-sign" not in each.causes)
    for each in usable if needs(attempt, Quantity.INEQUALITIES) else ():
        if each.is_about(attempt, "patterns"):
            system, truth = each.answer.read(each.truth.kind), attempt.truth
            solves = partial(truth.kind.solves, system=system, context=truth.context)
            yield replace(attempt, accepts=solves), [each]


_RULES: tuple[_Rule, ...] = (
    (_PARAMETERS, _from_passes),
    ((Quantity.WEIGHTS,), _from_weights),
    ((Quantity.THRESHOLDS,), _from_thresholds),
    ((Quantity.WEIGHTS, Quantity.BIASES, Quantity.DISTANCES), _from_first_layer),
    ((Quantity.NEXT_STATE, Quantity.RUN, Quantity.END), _from_states),
    ((Quantity.FIELDS,), _from_fields),
    ((Quantity.FIELDS,), _from_fields_among_all),
    ((Quantity.NEXT_STATE, Quantity.RUN), _from_first_step),
    ((Quantity.RUN,), _from_run),
    ((Quantity.ENERGY,), from_same_energies),
    ((Quantity.ENERGY, Quantity.PARTITION, Quantity.EQUILIBRIUM), from_tables),
    ((Quantity.PARTITION,), from_rbm_partition),
    ((Quantity.ENERGY, Quantity.FREE_ENERGY, Quantity.EQUILIBRIUM), from_rbm_states),
    ((Quantity.FIELDS, Quantity.FIRING), from_rbm_layers),
    ((Quantity.FIRING,), from_firing),
    ((Quantity.STABLE_STATES, Quantity.ARROWS), _from_stable_states),
    ((Quantity.SCORES, Quantity.ACTIVATIONS, Quantity.ITERATIONS), _from_activations),
    ((Quantity.INEQUALITIES,), _from_inequalities),
)
"""What a student may build on, in the order of the work."""
