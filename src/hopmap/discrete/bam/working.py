"""The worked solutions of a BAM's asks."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

from hopmap.discrete.bam import passes
from hopmap.discrete.bam.network import (
    FIELD_FORMULAS,
    OTHER,
    Bam,
    Layer,
    Pair,
    correlation,
    unit_symbol,
    unit_symbols,
)
from hopmap.discrete.bam.passes import Ending, Keys, Probe, fields_of
from hopmap.discrete.dynamics.ending_working import mean_of, spread
from hopmap.discrete.dynamics.updates import changing_units
from hopmap.discrete.dynamics.working import (
    GAP_COUNTS_ZERO,
    MOST_RUNS,
    MOST_STATES,
    MOST_TERMS,
    chance_decides,
    first_numbers,
    first_rows,
    marked_list,
    run_title,
    stability,
    state_or_change,
    unit_rule,
)
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import (
    added,
    answer,
    between,
    brief,
    chain,
    fraction,
    math,
    product,
    strong,
)
from hopmap.text.message import either, say, together
from hopmap.text.values import LONGEST_STATE, Text

_MOST_PASSES = 40


def presentation(x: State | None, y: State | None, layer: Layer | None) -> Text:
    """Return the sentence that says where a recall starts."""
    if x and y:
        both = say("Start from $x = {x}$ and $y = {y}$, and present layer {layer} first.")
        return both.filled(x=x, y=y, layer=math(layer or "x"))
    if x or y:
        return say("Present ${layer} = {state}$.", layer=math("x" if x else "y"), state=x or y)
    return say("Present a uniformly chosen state of layer {layer}.", layer=math(layer or "x"))


def weights(network: Bam, value: Matrix) -> Iterator[Block]:
    if not network.recipe:
        yield Paragraph(say("The weights are given: $w_(ij)$ joins $x_i$ and $y_j$."))
        return
    rule, counts = network.recipe.rule, network.multiplicity
    if rule == "raw":
        yield Paragraph(say("Add the outer products of the pairs, written in 0 and 1."))
    else:
        yield Paragraph(say("Add the outer products of the pairs, written in $±1$."))
    formula, terms = math("Σ_k q_k x_k y_k^⊤" if counts else "Σ_k x_k y_k^⊤"), None
    if max(value.shape) > MOST_TERMS:
        yield Equations([chain(math("W"), formula)])
        return
    if len(network.pairs) * value.shape[1] <= MOST_TERMS:
        products: list[object] = [correlation([pair], (), rule) for pair in network.pairs]
        terms = added(map(product, counts, products) if counts else products)
    sides = [formula, terms] if terms else [formula]
    yield Equations([chain(math("W"), *sides), chain(math("W"), answer(value))])


def _field_formulas(probe: Probe, *layers: Layer) -> Iterator[Block]:
    for layer in layers:
        yield General([Equations([FIELD_FORMULAS[layer]])])
    if not getattr(probe.pair, probe.source).is_complete:
        yield General([Paragraph(GAP_COUNTS_ZERO)])


def _field_equation(network: Bam, pair: Pair, layer: Layer, index: int, result: object) -> Text:
    values = getattr(pair, OTHER[layer]).values.tolist()
    terms = map(product, network.weights_into(layer)[index], values)
    name = math("h({unit})", unit=unit_symbol(layer, index))
    return chain(name, added(terms) if len(values) <= MOST_TERMS else None, result)


def _layer_fields(network: Bam, pair: Pair, layer: Layer, is_answer: bool = False) -> Equations:
    """Return one field with its numbers put in, and then all of the layer's."""
    fields = fields_of(network, pair, layer)
    vector = math("({fields})", fields=first_numbers(fields))
    every = chain(math("h({layer})", layer=math(layer)), answer(vector) if is_answer else vector)
    return Equations([_field_equation(network, pair, layer, 0, fields[0]), every])


def _probe(network: Bam, start: Mapping[str, Any]) -> Probe:
    return Probe.of(network, start.get("x"), start.get("y"), start.get("layer"))


def field(network: Bam, value: object, unit: int | None = None, **start: Any) -> Iterator[Block]:
    probe = _probe(network, start)
    yield from _field_formulas(probe, probe.target)
    if unit is None:
        yield _layer_fields(network, probe.pair, probe.target, is_answer=network.size <= MOST_TERMS)
    else:
        yield Equations([_field_equation(network, probe.pair, probe.target, unit, answer(value))])


def step(network: Bam, value: Any, **start: Any) -> Iterator[Block]:
    probe = _probe(network, start)
    yield from _field_formulas(probe, probe.target)
    yield unit_rule(network)
    yield _layer_fields(network, probe.pair, probe.target)
    states = [*value] if isinstance(value, Mapping) else [value]
    if len(states) > MOST_RUNS:
        yield Paragraph(chance_decides(len(states)))
    elif len(states[0]) <= LONGEST_STATE:
        yield Equations([chain(math(probe.target), answer(either(states)))])


def _opening(network: Bam, probe: Probe) -> Iterator[Block]:
    yield from _field_formulas(probe, probe.target, probe.source)
    yield unit_rule(network)
    first = fields_of(network, probe.pair, probe.target)[0]
    yield Equations([_field_equation(network, probe.pair, probe.target, 0, first)])


def _pass_table(
    network: Bam, probe: Probe, run: Sequence[Pair], title: object = "", is_answer: bool = False
) -> Table:
    """Return a row for each pass: its fields, the new pair, and the energy."""

    def energy_of(pair: Pair) -> object:
        return network.reported_energy(pair) if pair.joined.is_complete else ""

    start = [state if len(state) <= LONGEST_STATE else "" for state in probe.pair]
    rows, shown = [[0, "", "", *start, energy_of(probe.pair)]], run[:_MOST_PASSES]
    for number, (before, pair) in enumerate(zip([probe.pair, *shown], shown, strict=False), 1):
        layer = probe.updated_by(number)
        way = math("x → y" if layer == "y" else "y → x")
        states = [*map(state_or_change, before, pair)]
        cells = map(answer, states) if is_answer else states
        rows.append([number, way, first_numbers(fields_of(network, pair, layer)), *cells])
        rows[-1].append(energy_of(pair))
    columns = [say("pass"), say("direction"), say("fields"), math("x"), math("y"), math("E")]
    if all(row[-1] == "" for row in rows):  # A pair with a gap has no energy.
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    return Table(columns, rows, title, first_rows(len(shown), len(run)))


def trajectory(network: Bam, value: Any, steps: int = 2, **start: Any) -> Iterator[Block]:
    probe = _probe(network, start)
    yield from _opening(network, probe)
    runs = value if isinstance(value, Mapping) else {tuple(value): Fraction(1)}
    is_whole = len(runs) <= MOST_RUNS and steps <= _MOST_PASSES and network.size <= LONGEST_STATE
    for run, chance in islice(runs.items(), MOST_RUNS):
        yield _pass_table(network, probe, run, run_title(chance), is_whole)
    if len(runs) > MOST_RUNS:
        yield Paragraph(chance_decides(len(runs)))


def recall(network: Bam, value: object = None, **start: Any) -> Iterator[Block]:
    """Tabulate the passes until one changes nothing, or until a coin decides."""
    probe = _probe(network, start)
    run = [probe.pair]
    while len(run) <= 2 or run[-1] != run[-2]:
        layer = probe.updated_by(len(run))
        branches = passes.runs(network, Probe(run[-1], OTHER[layer]), 1)
        if len(branches) > 1:
            break
        run.extend(*branches)
    yield from _opening(network, probe)
    if run[1:]:
        yield _pass_table(network, probe, run[1:])
    if len(branches) == 1:
        yield Paragraph(_settling(run))
        return
    tie = say("In pass {n} the fields are {fields}, so chance decides.", n=len(run))
    yield Paragraph(tie.filled(fields=first_numbers(fields_of(network, run[-1], layer))))
    if len(branches) <= MOST_RUNS and network.size <= MOST_TERMS:
        rows = [
            [pair, brief(chance), spread(passes.endings_from(network, Probe(pair, layer)))]
            for (pair,), chance in branches.items()
        ]
        yield Table([say("after that pass"), say("probability"), say("ends in")], rows)


def _settling(run: Sequence[Pair]) -> Text:
    end = run[-1]
    sentences = [say("Pass {n} changes nothing, so the recall has ended.", n=len(run) - 1)]
    if max(map(len, end)) <= LONGEST_STATE:
        sentences.append(say("The run ends in {end}.", end=answer(end)))
    if not end.joined.is_complete:
        sentences.append(say("A unit shown as ? had a field of 0 in every pass."))
    return together(*sentences)


def energy(network: Bam, value: Fraction, x: State, y: State) -> Iterator[Block]:
    pair = Pair(x, y)
    yield General([Equations([network.energy_formula()])])
    yield from _field_formulas(Probe(pair, "x"), "y")
    terms = map(product, fields_of(network, pair, "y"), y.values.tolist())
    total = added(terms) if len(y) <= MOST_TERMS else math("Σ_j h(y_j)y_j")
    numbers = math("-½·({x})" if network.conventions.energy_form == "half" else "-({x})", x=total)
    fields = _layer_fields(network, pair, "y").lines
    yield Equations([*fields, chain(math("E"), numbers, answer(value))])


def changing_names(network: Bam, pair: Pair) -> Text | None:
    moving = changing_units(network.hopfield, pair.joined)
    return unit_symbols(len(pair.x), moving) if moving else None


def field_table(network: Bam, pairs: Sequence[Pair]) -> Table:
    rows = [
        [
            *pair,
            *(between(",", fields_of(network, pair, layer)) for layer in ("y", "x")),
            changing_names(network, pair) or say("none: stable"),
        ]
        for pair in pairs
    ]
    columns = [math("x"), math("y"), math("h(y)"), math("h(x)"), say("units that can change")]
    return Table(columns, rows, keys=2)


def _fit(network: Bam, pairs: Sequence[object]) -> bool:
    return 0 < len(pairs) <= MOST_STATES and network.size <= LONGEST_STATE


def _stability(network: Bam, pairs: Sequence[Pair], are_all: bool = False) -> Iterator[Block]:
    """Yield the fields of `pairs` if they fit, and say so if they `are_all` the stable ones."""
    for layer in ("y", "x"):
        yield General([Equations([FIELD_FORMULAS[layer]])])
    yield unit_rule(network)
    if _fit(network, pairs):
        yield field_table(network, pairs)
        if are_all:
            yield Paragraph(say("In every other pair, some unit can change."))


def _found(network: Bam, found: Sequence[object]) -> object:
    return marked_list(found, _fit(network, found))


def stable(network: Bam, value: bool, x: State, y: State) -> Iterator[Block]:
    yield Paragraph(stability(changing_names(network, Pair(x, y))))
    yield from _stability(network, [Pair(x, y)])


def stable_states(network: Bam, pairs: Sequence[Pair]) -> Iterator[Block]:
    yield from _stability(network, pairs, are_all=True)
    yield Paragraph(say("Stable pairs: {x}.", x=_found(network, pairs)))


def stable_count(network: Bam, count: int) -> Iterator[Block]:
    pairs = passes.stable_pairs(network) if _fit(network, range(count)) else []
    yield from _stability(network, pairs, are_all=True)
    yield Paragraph(say("The number of stable pairs is {x}.", x=answer(count)))


def spurious(network: Bam, found: Sequence[Pair]) -> Iterator[Block]:
    stored = {pair for pair in network.pairs if passes.is_stable(network, pair)}
    yield from _stability(network, sorted([*stored, *found]), are_all=True)
    yield Paragraph(say("Stable pairs that are not stored: {x}.", x=_found(network, found)))


def unstable_pairs(network: Bam, found: Sequence[Pair]) -> Iterator[Block]:
    yield from _stability(network, [*dict.fromkeys(network.pairs)])
    yield Paragraph(say("Stored pairs that are not stable: {x}.", x=_found(network, found)))


def _every_key(network: Bam, layer: Layer) -> tuple[list[Block], list[dict[Ending, Fraction]]]:
    """Return where the recall of each key ends, if there is room: as blocks, and as chances."""
    intro = Paragraph(say("Each state of layer {layer} is presented in turn.", layer=math(layer)))
    if 2 ** len(network.layer(layer)) > MOST_STATES or network.size > LONGEST_STATE:
        return [intro], []
    ends = Keys(network, layer).shares_by_key()
    table = Table([math(layer), say("ends in")], [[key, spread(row)] for key, row in ends.items()])
    return [intro, table], [*ends.values()]


def basin(
    network: Bam, keys: Sequence[State], to: Pair, layer: Layer = "x", sure: bool = False
) -> Iterator[Block]:
    yield from _every_key(network, layer)[0]
    found = say("Keys that must end there: {x}.") if sure else say("Keys that can end there: {x}.")
    yield Paragraph(found.filled(x=_found(network, keys)))


def absorption(network: Bam, value: Any, to: Pair | None = None, **start: Any) -> Iterator[Block]:
    rows: list[dict[Ending, Fraction]] = []
    if "x" in start or "y" in start:
        yield from recall(network, **start)
    else:
        blocks, rows = _every_key(network, start.get("layer", "x"))
        yield from blocks
    lines, mark = [], answer if to or len(value) <= MOST_TERMS else strong
    for end, chance in [(to, value)] if to else islice(value.items(), MOST_TERMS):
        pair = min(passes.pairs_of(end))
        name = math("P({x}, {y})", x=pair.x, y=pair.y) if _fit(network, [pair]) else math("P")
        mean = mean_of((passes.share_of(pair, row) for row in rows), len(rows))
        lines.append(chain(name, mean, mark(fraction(chance))))
    yield Equations(lines)
