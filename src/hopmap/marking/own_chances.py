"""The rules that go on from a student's own energies and probabilities."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from operator import add, mul
from typing import Any

from hopmap.asks.ask import Quantity, Trait
from hopmap.discrete.network import Hopfield
from hopmap.discrete.rbm.contrast import Contrast
from hopmap.discrete.temperature.laws import entropy_in, law_temperature
from hopmap.discrete.temperature.learning import shares
from hopmap.exact.real import Real, applied, exp, total
from hopmap.exact.states import State
from hopmap.marking.attempts import (
    Attempt,
    parameter,
    value_of,
    with_parameters,
)
from hopmap.marking.earlier import (
    Earlier,
    Step,
    by_unit,
    is_numeric,
    needs,
    shifted_biases,
)
from hopmap.marking.own_table import AT_A_TEMPERATURE, FROM_A_TABLE, OwnTable
from hopmap.marking.reworks import (
    finishing,
    in_row,
)

_MOST_UNITS_TABULATED = 8


def with_rbm_fields(attempt: Attempt, fields: dict[int, Fraction]) -> Iterator[Attempt]:
    side = "v" if "v" in attempt.arguments else "h"
    yield attempt.on(_rbm_with_fields(attempt.network, {side: attempt.arguments[side]}, fields))


def _rbm_with_fields(network: Any, layer: dict[str, State], fields: dict[int, Fraction]) -> Any:
    key = "hidden_biases" if "v" in layer else "visible_biases"
    biases = shifted_biases(parameter(network, key), value_of("field", network, **layer), fields)
    return with_parameters(network, **{key: biases})


def from_same_energies(attempt: Attempt, *own: Earlier) -> Step:
    """An energy is copied from an earlier table, or into a later one."""
    arguments = attempt.arguments
    is_plain = Trait.RUN not in attempt.ask.traits and arguments.keys() <= {"state"}
    if attempt.ask.gives is not Quantity.ENERGY or attempt.network.kind != "hopfield":
        return
    used = [each for each in own if is_plain and _stated_energies(each, attempt)]
    energies = {x: energy for each in used for x, energy in _stated_energies(each, attempt).items()}
    if arguments.get("state") in energies:
        yield attempt.giving(energies[arguments["state"]]), used
    elif used and not arguments:
        yield attempt.then(lambda table: {x: energies.get(x, table[x]) for x in table}), used


def from_tables(attempt: Attempt, *own: Earlier) -> Step:
    """Go on from the student's energies, Z and long-run probabilities, or from some of them."""
    if attempt.ask.gives not in FROM_A_TABLE or not isinstance(attempt.network, Hopfield):
        return
    usable = [each for each in own if needs(attempt, each.truth.ask.gives)]
    choices: list[list[tuple[dict[Any, Any], list[Earlier]]]] = []
    for quantity, stated_in in (
        (Quantity.EQUILIBRIUM, _stated_chances),
        (Quantity.ENERGY, _stated_energies),
        (Quantity.PARTITION, _stated_partition),
    ):
        values: dict[Any, Any] = {}
        used = []
        for each in usable:
            if each.truth.ask.gives is quantity and (stated := stated_in(each, attempt)):
                values |= stated
                used.append(each)
        choices.append([({}, []), (values, used)] if used else [({}, [])])
    for (chances, last), (energies, first), (sums, second) in product(*choices):
        if used := [*first, *second, *last]:
            yield from _by_table(attempt, energies, sums.get("Z"), chances, used)


def _is_of_same_law(earlier: Earlier, attempt: Attempt) -> bool:
    first, second = earlier.truth, attempt.truth
    is_held_alike = first.network.conventions.clamp == second.network.conventions.clamp
    return is_held_alike and first.temperatures == second.temperatures


def _is_positive(value: object) -> bool:
    return isinstance(value, Fraction | Real) and value > 0


def _stated_partition(earlier: Earlier, attempt: Attempt) -> dict[str, Any]:
    is_usable = _is_of_same_law(earlier, attempt) and _is_positive(earlier.value)
    return {"Z": earlier.value} if is_usable else {}


def _stated_chances(earlier: Earlier, attempt: Attempt) -> dict[State, Any]:
    """A probability that is written as 0 has no logarithm, so nobody can go on from it."""
    arguments = earlier.truth.arguments
    if "given" in arguments or not _is_of_same_law(earlier, attempt):
        return {}
    table = {arguments["state"]: earlier.value} if "state" in arguments else earlier.value
    return {state: chance for state, chance in table.items() if _is_positive(chance)}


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


def _by_table(
    attempt: Attempt,
    energies: Mapping[State, Any],
    partition: Any,
    chances: Mapping[State, Any],
    used: Sequence[Earlier],
) -> Step:
    """Yield `attempt` as it is worked from these values. `partition` may be None."""
    network, gives = attempt.network, attempt.ask.gives
    if network.symbols:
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
        recoded = network.units.recoded
        own_energies = {recoded(x): energies[x] for x in energies if x.is_complete}
        own_chances = {recoded(x): chances[x] for x in chances}
        arguments = {"temperature": temperature, **arguments}
        table = OwnTable(network, own_energies, partition, own_chances, arguments)
        return FROM_A_TABLE[gives](table)

    if gives not in AT_A_TEMPERATURE or (isinstance(temperature, Fraction) and temperature > 0):
        yield attempt.by(worked), used


def from_rbm_partition(attempt: Attempt, *own: Earlier) -> Step:
    """Probabilities and means are divided by Z. Anything else has its logarithm as a term."""
    last = own[-1]
    is_needed = attempt.network.kind == "rbm" and needs(attempt, Quantity.PARTITION)
    if not (is_needed and is_numeric(last.truth.value) and _stated_partition(last, attempt)):
        return
    ratio = last.value / last.truth.value
    if attempt.ask.gives in (Quantity.EQUILIBRIUM, Quantity.MEAN_ENERGY):
        change = partial(mul, 1 / ratio)
    else:
        in_bits = attempt.arguments.get("bits", False)
        change = partial(add, entropy_in(applied("log", ratio), in_bits))
    yield from ((changed, [last]) for changed in finishing(change)(attempt))


def from_rbm_states(attempt: Attempt, *own: Earlier) -> Step:
    """A state's own energy, free energy or probability makes it so many times as likely."""
    if attempt.network.kind != "rbm" or not needs(attempt, Quantity.FREE_ENERGY):
        return
    arguments, ratios, used = attempt.arguments, {}, []
    data: dict[Any, Fraction] = shares(arguments.get("data", {}))
    wanted = [(v, None) for v in data] or [(arguments.get("v"), arguments.get("h"))]
    for each in own:
        layers = each.truth.arguments.get("v"), each.truth.arguments.get("h")
        if layers in wanted and (ratio := _times_as_likely(each, attempt)):
            ratios[layers] = ratio
            used.append(each)
            if data:
                terms = (-data[v] * applied("log", x) for (v, _), x in ratios.items())
                yield attempt.then(partial(add, total(terms))), used.copy()
            else:
                yield attempt.then(partial(mul, ratio)), [each]


def _times_as_likely(earlier: Earlier, attempt: Attempt) -> Any:
    truth, own, (temperature,) = earlier.truth, earlier.value, attempt.truth.temperatures
    is_as_warm = truth.ask.gives is Quantity.ENERGY or _is_of_same_law(earlier, attempt)
    if not (is_as_warm and all(map(is_numeric, (own, truth.value, temperature)))):
        return None
    if truth.ask.gives is Quantity.EQUILIBRIUM:
        return own / truth.value if own > 0 else None
    return exp((truth.value - own) / law_temperature(attempt.network, temperature))


def from_rbm_layers(attempt: Attempt, *own: Earlier) -> Step:
    """A step of learning uses the student's own chances of a layer, or those of their fields."""
    if attempt.network.kind != "rbm" or attempt.ask.gives is not Quantity.LEARNING_STEP:
        return
    chances: dict[tuple[str, State], list[Any]] = {}
    used = []
    for each in own:
        side = "v" if "v" in each.truth.arguments else "h"
        state = each.truth.arguments[side]
        if stated := _stated_firing(each, attempt, {side: state}):
            before = chances.get((side, state)) or _firing(attempt, attempt.network, {side: state})
            chances[side, state] = [stated.get(unit, p) for unit, p in enumerate(before)]
            used.append(each)
            yield attempt.by(partial(_rbm_step, chances.copy())), used.copy()


def _firing(attempt: Attempt, network: Any, layer: dict[str, State]) -> Any:
    return value_of("firing", network, **layer, temperature=attempt.truth.temperatures[0])


def _stated_firing(earlier: Earlier, attempt: Attempt, layer: dict[str, State]) -> dict[int, Any]:
    values = by_unit(earlier)
    if earlier.truth.ask.gives is Quantity.FIRING:
        return values if _is_of_same_law(earlier, attempt) else {}
    row = _firing(attempt, _rbm_with_fields(attempt.network, layer, values), layer)
    return {unit: row[unit] for unit in values}


def _rbm_step(
    chances: Any, network: Any, data: Any, rate: Any = 1, of: str = "weights", **keys: Any
) -> Any:
    keys = {"temperature": Fraction(1), **keys}
    return Contrast(network, data, own_chances=chances, **keys).step(rate, of)


def from_firing(attempt: Attempt, *own: Earlier) -> Step:
    """Under random update, a transition is made of the units' chances to change."""
    arguments, network = attempt.arguments, attempt.network
    is_one_step = attempt.ask.gives is Quantity.TRANSITION and arguments.get("steps", 1) == 1
    if not (is_one_step and network.conventions.update == "random"):
        return
    if isinstance(temperatures := arguments.get("temperature"), tuple):
        each_row = {t: from_firing(attempt.given(temperature=t), *own) for t in temperatures}
        rows = {t: step for t, steps in each_row.items() for step in steps}
        if rows:
            table = attempt.value | {t: row.value for t, (row, _) in rows.items()}
            yield attempt.giving(table), [each for _, used in rows.values() for each in used]
        return
    used = [x for x in own if x.is_about(attempt, "state", "temperature") and is_numeric(x.value)]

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
