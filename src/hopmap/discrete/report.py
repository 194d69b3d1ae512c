"""The report of `analyze` on a Hopfield net."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from heapq import nlargest
from itertools import count
from math import comb
from typing import cast

import numpy as np

from hopmap.asks.catalogue import find_ask
from hopmap.asks.clamps import held_as_inputs, in_full, with_states
from hopmap.asks.report import Request, left_out, sections
from hopmap.discrete.design.report import unknowns_section
from hopmap.discrete.dynamics.basins import (
    Attractor,
    Basins,
    Violation,
    broken_assumptions,
    curve_of,
    members,
    noisy_runs,
    rising_step,
)
from hopmap.discrete.dynamics.updates import (
    ZERO,
    Dynamics,
    Probability,
    Temperature,
    changing_units,
)
from hopmap.discrete.dynamics.working import NONE_CHANGES, temperature_heading
from hopmap.discrete.minima.classification import classify
from hopmap.discrete.minima.report import minima_section
from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.report import objective_section
from hopmap.discrete.temperature.report import equilibrium_section
from hopmap.discrete.temperature.steps import transition_table
from hopmap.discrete.temperature.working import stage_by_stage
from hopmap.errors import InputError, LimitError, located
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip
from hopmap.limits import CERTAIN_ENDINGS, MOST_OPERATIONS, PYTHON_STEP, afford, allowing
from hopmap.networks.build import vary
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formula import between, brief, fraction, in_style, math, probability, rounded
from hopmap.text.message import listed, say, say_as, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Deferred, Text, as_text

_LARGEST_IN_FULL = 6
_QUICK = 300_000_000
"""The operations that each job may take in the report on a network too large to enumerate."""

_MOST_TRANSITIONS_SHOWN = 512
_MOST_TIES_NAMED = 4
_MOST_UNITS_COMPARED = 16
_TABLE_CELL = 12 * PYTHON_STEP
_HELD_BY_TIE = say("none: stable, by the tie rule")
_MOST_ROWS = 16
_MOST_PATTERNS = 8
_MOST_CYCLE_CHARACTERS = 40
_LONGEST_DENOMINATOR = 256
_QUICK_COPIES_TIMES_UNITS = 60_000

_VIOLATIONS = {
    Violation.ASYMMETRIC_WEIGHTS: say("The weights are not symmetric."),
    Violation.NEGATIVE_SELF_CONNECTION: say("A self-connection is negative."),
    Violation.SYNCHRONOUS_UPDATE: say("The units are updated all at once."),
}

Curves = Mapping[int, Mapping[int, Fraction]]
"""The probability of recall by the pattern's index, and then by flipped bits."""


def report(network: Hopfield, request: Request) -> list[Block]:
    style = request.style
    warm = [temperature for temperature in request.temperatures if temperature != 0]
    keys = ("tie", "update", "firing", "energy_form") if warm else ("tie", "update", "energy_form")
    blocks = [*network.blocks(style), Paragraph(network.stated(*keys))]
    if network.symbols:
        network.refuse_clamp("the report on unknowns")
        return [*blocks, *objective_section(network, style), *unknowns_section(network, style)]
    part = network.free_part()
    if network.held:
        blocks.append(held_as_inputs(part))
    blocks += in_full(network, _findings(part, request, warm))
    return [*blocks, *sections({say("Annealing"): lambda: _annealings(network, request)})]


def _findings(network: Hopfield, request: Request, warm: Sequence[Temperature]) -> list[Block]:
    style = request.style
    parts: dict[Text, Callable[[], Iterable[Block]]] = {
        say("Stable states"): lambda: [*minima_section(network), *_rounding(network)],
        say("Energy"): lambda: [
            *(objective_section(network, style) if network.whole is network else ()),
            Paragraph(_theorem_finding(network)),
        ],
        say("Where runs end at $T = 0$"): lambda: basins_section(network),
        say("States"): lambda: _states(network, style),
        say("Transitions"): lambda: _transitions(network, request.temperatures),
    }
    with allowing(_QUICK if network.size > CERTAIN_ENDINGS.most else MOST_OPERATIONS):
        blocks = sections(parts)
    if warm:
        blocks += sections({say("Equilibrium"): lambda: equilibrium_section(network, warm)})
    return blocks


def _annealings(network: Hopfield, request: Request) -> Iterator[Block]:
    """Yield the stages of each question that cannot do without a schedule."""
    for question in request.questions:
        ask = find_ask(question.ask, network)
        if not any(each.name == "schedule" and ask.is_required(each) for each in ask.arguments):
            continue
        with located(f"question {question.id}"):
            varied = vary(network, question.conventions)
            given = ask.read_arguments(question.arguments, varied)
            states = (with_states(varied.narrowed, given.get(key)) for key in ("state", "to"))
            yield from in_full(
                varied, stage_by_stage(varied.free_part(), given["schedule"], *states)
            )
        if question.conventions:
            yield Paragraph(varied.stated(*ask.conventions))


def tables(network: Hopfield, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    """Yield the name of each whole table that ``analyze -o`` writes, and a way to make it."""

    def whole(table: Table) -> Table:
        return cast(Table, in_full(network, [table])[0])

    if not network.symbols:
        part = network.free_part()
        yield "states", lambda: whole(state_table(part, request.style))
        yield "transitions", lambda: whole(_transitions_table(part, request.temperatures))


def _rounding(network: Hopfield) -> Iterator[Block]:
    """Name a state that moves otherwise under the fractions that the decimals look like."""
    if not isinstance(network.unrounded, Hopfield):
        return
    size, net = network.size, network.integers
    if size <= _MOST_UNITS_COMPARED:
        values = network.every_row()
    else:
        values = np.array([x.values for x in network.patterns], np.int64).reshape(-1, size)
    meant = replace(network.unrounded.integers, tie=net.tie)
    differing = values[(net.unstable(values) != meant.unstable(values)).any(axis=1)]
    if len(differing):
        yield Paragraph(
            say(
                "The decimals look like rounded fractions, and the rounding matters: with the "
                "fractions, other units could change in {state}. Write the fractions if you mean "
                "them.",
                state=network.units.state(differing[0] > 0),
            )
        )


def state_table(network: Hopfield, style: Style) -> Table:
    """Return each state's fields and energy, and the units that an update at T = 0 can change."""
    net = network.integers
    remedy = "Ask for 'field' or 'energy' of the states you need."
    afford("The table of all states", 2**net.size * net.size * _TABLE_CELL, remedy)
    values = network.every_row()
    fields = net.fields(values)
    moving = can_flip(fields, values > 0, net.tie)

    def cell(value: object) -> object:
        """A table that only a file can hold has millions of cells, which stay plain text."""
        return value if net.size <= _LARGEST_IN_FULL else as_text(value, style)

    @cache
    def number(scaled: int) -> object:
        return cell(Fraction(scaled, network.denominator))

    def flips(units: list[bool], row: list[int]) -> object:
        if any(units):
            return ", ".join(network.unit_label(i) for i, moves in enumerate(units) if moves)
        return _HELD_BY_TIE if 0 in row else NONE_CHANGES

    energies = map(cache(cell), network.reported_energies(values))
    columns = (network.every_state(), fields.tolist(), energies, moving.tolist())
    rows = [
        [state, *map(number, row), energy, flips(units, row)]
        for state, row, energy, units in zip(*columns, strict=True)
    ]
    names = [math("h({name})", name=name) for name in network.names]
    heads = names or map(network.field_symbol, range(net.size))
    last = say("units that can flip at $T = 0$")
    return Table([say("state"), *heads, network.energy_name, last], rows)


def _states(network: Hopfield, style: Style) -> list[Block]:
    if network.size <= _LARGEST_IN_FULL:
        return [state_table(network, style)]
    if 2**network.size * network.size * _TABLE_CELL > MOST_OPERATIONS:
        return [Paragraph(say("There are $2^{n}$ states, too many for a table.", n=network.size))]
    return [Paragraph(_only_in_a_file(2**network.size))]


def _only_in_a_file(rows: int) -> Text:
    return say_count(
        "The table has {n} row. 'analyze -o DIR' writes it to a file.",
        "The table has {n} rows. 'analyze -o DIR' writes it to a file.",
        rows,
    )


def _transitions_table(network: Hopfield, temperatures: Sequence[Temperature]) -> Table:
    """Return a row for each possible transition, with its probability at each temperature."""
    columns = [transition_table(network, temperature) for temperature in temperatures]
    are_warm = [isinstance(t, Fraction) and t > 0 for t in temperatures]

    def shown(chance: Probability, is_warm: bool) -> Text:
        return in_style(probability(chance), warm=is_warm)

    shared = cache(shown)  # A few fractions fill most cells, and each is then styled only once.

    def cell(chance: Probability, is_warm: bool) -> Text:
        return (shared if isinstance(chance, Fraction) else shown)(chance, is_warm)

    rows = []
    for state in columns[0]:
        for to in sorted({to for column in columns for to in column[state]}):
            chances = (column[state].get(to, ZERO) for column in columns)
            rows.append([state, to, *map(cell, chances, are_warm)])
    caption = [say("Probabilities after one step; other moves have 0.")]
    if any(are_warm):
        caption.append(say("Decimals are correctly rounded, so they may not add up to exactly 1."))
    headings: list[Text] = [say_as("transition", "from"), say_as("transition", "to")]
    headings += map(temperature_heading, temperatures)
    return Table(headings, rows, caption=together(*caption), keys=2)


def _transitions(network: Hopfield, temperatures: Sequence[Temperature]) -> list[Block]:
    if network.size > _LARGEST_IN_FULL:
        return []
    table = _transitions_table(network, temperatures)
    if len(table.rows) > _MOST_TRANSITIONS_SHOWN:
        return [Paragraph(_only_in_a_file(len(table.rows)))]
    return [table, Paragraph(_ties(network))]


def _ties(network: Hopfield) -> Text:
    """Say where a field of exactly 0 makes T = 0 differ from the limit of small T."""
    ties = [
        (state, unit)
        for state in network.every_state()
        for unit, field in enumerate(network.fields(state))
        if field == 0
    ]
    if not ties:
        return say("No field is exactly 0, so the tie rule does not matter.")
    fields = (
        math("{h}({state})", h=network.field_symbol(unit), state=state) for state, unit in ties
    )
    found = say("Fields that are exactly 0: {fields}.", fields=listed(fields, _MOST_TIES_NAMED))
    dynamics = Dynamics.of(network)
    return together(found, _tied_move(dynamics, *ties[0]) if dynamics.is_random else None)


def _tied_move(dynamics: Dynamics, state: State, unit: int) -> Text:
    to = dynamics.network.units.flipped(state, unit)
    cold, warm = (dynamics.step(state, Fraction(t), to)[to] for t in (0, 1))
    return say(
        "So {move} has probability {cold} at $T = 0$, and {warm} at every $T > 0$.",
        move=between("→", (state, to)),
        cold=fraction(cold),
        warm=fraction(warm),
    )


def _theorem_finding(network: Hopfield) -> Text:
    """Say whether the energy theorem applies and, if not, show a step that raises the energy."""
    if broken := broken_assumptions(network):
        causes = [_VIOLATIONS[violation] for violation in broken]
        return together(*causes, say("So the energy theorem does not apply."), _rise(network))
    if network.weights.has_diagonal:
        return say(
            "The energy theorem does not apply in full, since there are self-connections. None is "
            "negative, so no update at $T = 0$ raises the standard energy, but a stable state may "
            "have a neighbour of lower energy."
        )
    return say("The energy theorem applies: no update at $T = 0$ raises the standard energy.")


def _rise(network: Hopfield) -> Text:
    try:
        step = rising_step(network)
    except LimitError as error:
        return together(left_out(error).text)
    if step is None:
        return say("Even so, no update of this network raises the standard energy.")
    before, after = map(network.energy, step)
    rise = say("The update {update} raises the standard energy from {before} to {after}.")
    return rise.filled(update=between("→", step), before=before, after=after)


def basins_section(network: Hopfield) -> list[Block]:
    """Return the attractors with their basins, and each pattern's recall against noise.

    Of a network too large for that, return only the recall after a few flips.
    """
    numbered = enumerate(network.patterns)
    patterns = {n: state for n, state in numbered if not changing_units(network, state)}
    shown = dict([*patterns.items()][:_MOST_PATTERNS])
    try:
        basins = Basins(network)
    except InputError:
        return [Paragraph(say("Left out, since the order of the updates omits a unit."))]
    except LimitError as error:
        curves = _first_flips(network, shown)
        return [left_out(error), *_recall_table(network, curves, len(patterns))]
    headline = Paragraph(_headline(basins))
    try:
        shares = basins.shares()
        curves = {number: curve_of(basins, state) for number, state in shown.items()}
    except LimitError as error:
        return [headline, _basin_table(basins, {}), left_out(error)]
    return [
        headline,
        _basin_table(basins, shares),
        *_split_of_runs(network, shares),
        *_recall_table(network, curves, len(patterns)),
    ]


def _headline(basins: Basins) -> Text:
    lengths = [len(end) for end in basins.attractors if isinstance(end, frozenset)]
    fixed = say_count(
        "There is {n} fixed point.",
        "There are {n} fixed points.",
        len(basins.attractors) - len(lengths),
    )
    if not lengths:
        return fixed
    span = "–".join(map(str, sorted({min(lengths), max(lengths)})))
    cycles = say_count(
        "There is {n} cycle, of length {span}.",
        "There are {n} cycles, of length {span}.",
        len(lengths),
        span=span,
    )
    return together(fixed, cycles)


def _basin_table(basins: Basins, shares: Mapping[Attractor, Fraction]) -> Table:
    """Return the largest basins or, without `shares`, the first."""
    ends = nlargest(_MOST_ROWS, basins.attractors, key=lambda end: shares.get(end, 0))
    sizes = [[int(marks.sum()) for marks in basins.marks(end)] for end in ends]
    is_certain = all(can == must for can, must in sizes)
    counts = [say("starts")] if is_certain else [say("can end here"), say("must end here")]
    columns = [say("attractor"), say("kind"), *counts]
    rows = [
        [_shortened(end), kind, *size[: len(counts)]]
        for end, kind, size in zip(ends, _kinds(basins.network, ends), sizes, strict=True)
    ]
    chances = [shares.get(end, Fraction(0)) for end in ends]
    if more := len(basins.attractors) - len(ends):
        rows.append([say_count("{n} more", "{n} more", more), *[""] * (len(columns) - 1)])
        chances.append(Fraction(1) - sum(chances))
    caption = [say("Basins count starts, out of {all}.", all=2**basins.network.size)]
    if shares:
        columns.append(say("probability"))
        caption.append(say("The probability is that of ending there from a uniform start."))
        for row, shown in zip(rows, map(_printer(chances), chances), strict=True):
            row.append(shown)
    return Table(columns, rows, say("Basins"), together(*caption))


def _printer(chances: Iterable[Fraction]) -> Callable[[Fraction], Text]:
    """Print probabilities alike, so that they can be compared: all as fractions, or all rounded."""

    def approximate(chance: Fraction) -> Text:
        return Deferred(lambda style: math("≈{p}", p=rounded(chance, style.digits or 4)))

    if all(chance.denominator <= _LONGEST_DENOMINATOR for chance in chances):
        return fraction
    return lambda chance: approximate(chance) if chance % 1 else fraction(chance)


def _kinds(network: Hopfield, ends: Sequence[Attractor]) -> Iterator[Text]:
    held = [end for end in ends if isinstance(end, State) and not changing_units(network, end)]
    labels: dict[State, Text] = {state: state.label for state in classify(network, held)}
    for end in ends:
        if isinstance(end, State):
            # A pass that repeats a unit can flip it and flip it back.
            yield labels.get(end, say("restored by each pass"))
        else:
            yield say("cycle of length {n}", n=len(end))


def _shortened(end: Attractor) -> object:
    first = min(members(end))
    if isinstance(end, State) or len(end) * (len(first) + 2) <= _MOST_CYCLE_CHARACTERS:
        return end
    return math(r"\{{first}, {more}\}", first=first, more="…")


def _split_of_runs(network: Hopfield, shares: Mapping[Attractor, Fraction]) -> Iterator[Block]:
    if not network.patterns:
        return
    patterns = set(network.patterns)
    stored = sum(shares[state] for state in patterns)
    mirrored = {*map(network.units.negative, patterns)} if network.whole is network else set()
    negatives = sum(shares[state] for state in mirrored - patterns)
    cycles = sum(share for end, share in shares.items() if isinstance(end, frozenset))
    split = say(
        "From a uniform start a run ends in a pattern with probability {stored}, and in a "
        "spurious state with {spurious}.",
        stored=brief(stored),
        spurious=brief(1 - stored - cycles),
    )
    mirror = say("Of that, the patterns' negatives take {p}.", p=brief(negatives))
    circling = say("It ends in a cycle with probability {p}.", p=brief(cycles))
    yield Paragraph(together(split, mirror if negatives else None, circling if cycles else None))


def _first_flips(network: Hopfield, patterns: Mapping[int, State]) -> Curves:
    """Return the start of each curve, as far as it is quick to find."""
    curves: dict[int, dict[int, Fraction]] = {number: {0: Fraction(1)} for number in patterns}
    for number, pattern in patterns.items():
        with suppress(LimitError):
            for flips in count(1):
                if not 0 < comb(network.size, flips) * network.size <= _QUICK_COPIES_TIMES_UNITS:
                    break
                curves[number][flips] = noisy_runs(network, pattern, flips).share(pattern)
    return {number: curve for number, curve in curves.items() if len(curve) > 1}


def _recall_table(network: Hopfield, curves: Curves, stable_patterns: int) -> Iterator[Block]:
    if not curves:
        return
    known = min(map(len, curves.values()))
    last = max(flips for curve in curves.values() for flips in range(known) if curve[flips])
    shown = _printer(chance for curve in curves.values() for chance in curve.values())
    rows: list[list[object]] = [
        [flips, *(shown(curve[flips]) for curve in curves.values())] for flips in range(last + 1)
    ]
    if last < network.size < known:
        rest = say("{n} or more", n=last + 1) if last + 1 < network.size else last + 1
        rows.append([rest, *[0] * len(curves)])
    rows.append([say("radius"), *(_radius(network, curve) for curve in curves.values())])
    caption = say(
        "The probability of ending in each stable pattern after some of its bits are flipped. "
        "Within the radius, recall is certain."
    )
    others = say("For the other stable patterns, ask recall_curve and radius.")
    names = map(network.pattern_name, curves)
    columns = [say("flipped bits"), *(say("pattern {number}", number=name) for name in names)]
    notes = together(caption, others if stable_patterns > len(curves) else None)
    yield Table(columns, rows, say("Recall against noise"), notes)


def _radius(network: Hopfield, curve: Mapping[int, Fraction]) -> object:
    if unsure := [flips for flips, chance in curve.items() if chance < 1]:
        return unsure[0] - 1
    return math("≥{n}", n=max(curve)) if len(curve) <= network.size else network.size
