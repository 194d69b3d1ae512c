"""The worked solutions of a BAM's asks."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from hopmap.discrete.bam import passes
from hopmap.discrete.bam.network import (
    FIELD_FORMULAS,
    Bam,
    Pair,
    correlation,
    unit_symbol,
    unit_symbols,
)
from hopmap.discrete.bam.passes import Probe
from hopmap.discrete.dynamics.basins import members
from hopmap.discrete.dynamics.ending_working import (
    EndsByStart,
    end_chances,
    mean_share,
    spread,
)
from hopmap.discrete.dynamics.updates import Run, changing_units
from hopmap.discrete.dynamics.working import (
    GAP_COUNTS_ZERO,
    MOST_RUNS,
    MOST_STATES,
    MOST_TERMS,
    NONE_CHANGES,
    chance_decides,
    first_numbers,
    first_rows,
    marked_list,
    run_tables,
    stability,
    state_or_change,
    unit_rule,
    vector,
)
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import added, answer, between, brief, chain, math, product
from hopmap.text.message import either, say, together
from hopmap.text.values import LONGEST_STATE, Text

_MOST_PASSES = 40


def presentation(x: State | None = None, y: State | None = None, layer: str | None = None) -> Text:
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
    sides = [math("W"), math("Σ_k q_k x_k y_k^⊤" if counts else "Σ_k x_k y_k^⊤")]
    if max(value.shape) > MOST_TERMS:
        yield Equations([chain(*sides)])
        return
    if len(network.pairs) * value.shape[1] <= MOST_TERMS:
        products: list[object] = [correlation([pair], (), rule) for pair in network.pairs]
        sides.append(added(map(product, counts, products) if counts else products))
    yield Equations([chain(*sides), chain(math("W"), answer(value))])


def _field_formulas(*layers: str, presented: State | None = None) -> Iterator[Block]:
    for layer in layers:
        yield General([Equations([FIELD_FORMULAS[layer]])])
    if presented and not presented.is_complete:
        yield General([Paragraph(GAP_COUNTS_ZERO)])


def _field_equation(probe: Probe, index: int = 0, is_answer: bool = False) -> Text:
    """Return a field of the layer that is not presented, with its numbers put in."""
    network, layer, values = probe.network, probe.target, probe.key.values.tolist()
    terms = map(product, network.weights_into(layer)[index], values)
    name, field = math("h({unit})", unit=unit_symbol(layer, index)), probe.fields[index]
    numbers = added(terms) if len(values) <= MOST_TERMS else None
    return chain(name, numbers, answer(field) if is_answer else field)


def _layer_fields(probe: Probe, is_answer: bool = False) -> list[Text]:
    """Return one field with its numbers put in, and then all of the layer's."""
    name, fields = math("h({layer})", layer=math(probe.target)), vector(probe.fields)
    return [_field_equation(probe), chain(name, answer(fields) if is_answer else fields)]


def field(network: Bam, value: object, unit: int | None = None, **start: Any) -> Iterator[Block]:
    probe = Probe.of(network, **start)
    yield from _field_formulas(probe.target, presented=probe.key)
    if unit is None:
        yield Equations(_layer_fields(probe, is_answer=network.size <= MOST_TERMS))
    else:
        yield Equations([_field_equation(probe, unit, is_answer=True)])


def step(network: Bam, value: State | Mapping[State, Fraction], **start: Any) -> Iterator[Block]:
    probe = Probe.of(network, **start)
    yield from _field_formulas(probe.target, presented=probe.key)
    yield unit_rule(network)
    yield Equations(_layer_fields(probe))
    states = [*value] if isinstance(value, Mapping) else [value]
    if len(states) > MOST_RUNS:
        yield Paragraph(chance_decides(len(states)))
    elif len(states[0]) <= LONGEST_STATE:
        yield Equations([chain(math(probe.target), answer(either(states)))])


def _opening(probe: Probe) -> Iterator[Block]:
    yield from _field_formulas(probe.target, probe.source, presented=probe.key)
    yield unit_rule(probe.network)
    yield Equations([_field_equation(probe)])


def _pass_table(probe: Probe, run: Run, title: object = "", is_answer: bool = False) -> Table:
    """Return a row for each pass: its fields, the new pair, and the energy."""
    network = probe.network
    pairs = [probe.pair, *map(network.split, run[:_MOST_PASSES])]
    rows: list[list[object]] = [
        [0, "", "", *(x if len(x) <= LONGEST_STATE else "" for x in pairs[0])]
    ]
    for number, (before, pair) in enumerate(pairwise(pairs), 1):
        layer = probe.target if number % 2 else probe.source
        way, states = math("x → y" if layer == "y" else "y → x"), map(state_or_change, before, pair)
        fields = first_numbers(network.fields(pair, layer))
        rows.append([number, way, fields, *(map(answer, states) if is_answer else states)])
    columns = [say("pass"), say("direction"), say("fields"), math("x"), math("y")]
    if any(pair.joined.is_complete for pair in pairs):  # A pair with a gap has no energy.
        columns.append(math("E"))
        for row, pair in zip(rows, pairs, strict=True):
            row.append(network.reported_energy(pair) if pair.joined.is_complete else "")
    return Table(columns, rows, title, first_rows(len(rows) - 1, len(run)))


def trajectory(network: Bam, value: object, steps: int = 2, **start: Any) -> Iterator[Block]:
    probe = Probe.of(network, **start)
    yield from _opening(probe)
    runs = probe.runs(steps)
    is_whole = len(runs) <= MOST_RUNS and steps <= _MOST_PASSES and network.size <= LONGEST_STATE
    yield from run_tables(runs, lambda run, title: _pass_table(probe, run, title, is_whole))


def recall(network: Bam, value: object = None, **start: Any) -> Iterator[Block]:
    """Tabulate the passes until one changes nothing, or until a coin decides."""
    probe = now = Probe.of(network, **start)
    run: list[State] = []
    while (len(run) < 2 or run[-1] != run[-2]) and len(branches := now.runs(1)) == 1:
        run.extend(*branches)
        now = now.after(run[-1])
    yield from _opening(probe)
    if run:
        yield _pass_table(probe, tuple(run))
    if len(branches) == 1:
        yield Paragraph(_settling(now.pair, len(run)))
        return
    tie = say("In pass {n} the fields are {fields}, so chance decides.")
    yield Paragraph(tie.filled(n=len(run) + 1, fields=first_numbers(now.fields)))
    if len(branches) <= MOST_RUNS and network.size <= MOST_TERMS:
        rows = [
            [network.split(state), brief(chance), spread(network.in_pairs(now.after(state).ends()))]
            for (state,), chance in branches.items()
        ]
        yield Table([say("after that pass"), say("probability"), say("ends in")], rows)


def _settling(end: Pair, count: int) -> Text:
    sentences = [say("Pass {n} changes nothing, so the recall has ended.", n=count)]
    if max(map(len, end)) <= LONGEST_STATE:
        sentences.append(say("The run ends in {end}.", end=answer(end)))
    if not end.joined.is_complete:
        sentences.append(say("A unit shown as ? had a field of 0 in every pass."))
    return together(*sentences)


def energy(network: Bam, value: Fraction, x: State, y: State) -> Iterator[Block]:
    probe = Probe.of(network, x, y)
    yield General([Equations([network.energy_formula()])])
    yield from _field_formulas("y", presented=x)
    terms = map(product, probe.fields, y.values.tolist())
    total = added(terms) if len(y) <= MOST_TERMS else math("Σ_j h(y_j)y_j")
    numbers = math("-½·({x})" if network.conventions.energy_form == "half" else "-({x})", x=total)
    yield Equations([*_layer_fields(probe), chain(math("E"), numbers, answer(value))])


def changing_names(network: Bam, pair: Pair) -> Text | None:
    moving = changing_units(network.hopfield, pair.joined)
    return unit_symbols(len(pair.x), moving) if moving else None


def field_table(network: Bam, pairs: Sequence[Pair]) -> Table:
    rows = []
    for pair in pairs:
        fields = (between(",", network.fields(pair, layer)) for layer in ("y", "x"))
        rows.append([*pair, *fields, changing_names(network, pair) or NONE_CHANGES])
    columns = [math("x"), math("y"), math("h(y)"), math("h(x)"), say("units that can change")]
    return Table(columns, rows, keys=2)


def _fit(network: Bam, pairs: Sequence[object]) -> bool:
    return 0 < len(pairs) <= MOST_STATES and network.size <= LONGEST_STATE


def _stability(network: Bam, pairs: Sequence[Pair], are_all: bool = False) -> Iterator[Block]:
    """Yield the fields of `pairs` if they fit, and say so if they `are_all` the stable ones."""
    yield from _field_formulas("y", "x")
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
    stored = set(filter(network.is_stable, network.pairs))
    yield from _stability(network, sorted([*stored, *found]), are_all=True)
    yield Paragraph(say("Stable pairs that are not stored: {x}.", x=_found(network, found)))


def unstable_pairs(network: Bam, found: Sequence[Pair]) -> Iterator[Block]:
    yield from _stability(network, [*dict.fromkeys(network.pairs)])
    yield Paragraph(say("Stored pairs that are not stable: {x}.", x=_found(network, found)))


def _every_key(network: Bam, layer: str) -> tuple[list[Block], EndsByStart]:
    """Return where the recall of each key ends, and its table, if there is room for that."""
    method = Paragraph(say("Each state of layer {layer} is presented in turn.", layer=math(layer)))
    if 2 ** len(network.layer(layer)) > MOST_STATES or network.size > LONGEST_STATE:
        return [method], {}
    ends = passes.runs_from_keys(network, layer).shares_by_start()
    rows = [[start.layer(layer), spread(row)] for start, row in network.in_pairs(ends).items()]
    return [method, Table([math(layer), say("ends in")], rows)], ends


def basin(
    network: Bam, keys: Sequence[State], to: Pair, layer: str = "x", sure: bool = False
) -> Iterator[Block]:
    yield from _every_key(network, layer)[0]
    found = say("Keys that must end there: {x}.") if sure else say("Keys that can end there: {x}.")
    yield Paragraph(found.filled(x=_found(network, keys)))


def absorption(network: Bam, value: Any, to: Pair | None = None, **start: Any) -> Iterator[Block]:
    ends: EndsByStart = {}
    if start.keys() & network.letters:
        yield from recall(network, **start)
    else:
        blocks, ends = _every_key(network, start.get("layer", "x"))
        yield from blocks

    def sides(end: passes.Ending) -> list[Text | None]:
        pair = min(members(end))
        name = math("P({x}, {y})", x=pair.x, y=pair.y) if _fit(network, [pair]) else math("P")
        return [name, mean_share(ends, pair.joined)]

    yield end_chances({to: value} if to else value, sides)
