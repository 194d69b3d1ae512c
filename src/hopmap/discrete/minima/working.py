"""The worked solutions of the asks about minima, and the findings that reports share with them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, islice
from operator import sub
from typing import Any

from hopmap.discrete.dynamics.updates import changing_units
from hopmap.discrete.dynamics.working import (
    MOST_STATES,
    MOST_TERMS,
    energy_definition,
    field_definition,
    field_table,
    first_rows,
    marked_list,
    unit_list,
    unit_rule,
)
from hopmap.discrete.minima.barriers import best_path
from hopmap.discrete.minima.classification import Minimum, largest_mixture, unstable_patterns
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.kernels import stable
from hopmap.networks.build import vary
from hopmap.text.document import Block, Equations, General, Lines, Paragraph, Table
from hopmap.text.formula import answer, between, chain, linear, math, strong
from hopmap.text.message import say, say_as, say_count, together
from hopmap.text.values import LONGEST_STATE, Text

_MOST_UNITS_WITH_PATH, _MOST_STATES_ACROSS = 10, 8

NONE_STABLE = say("No state is stable.")


def _stability(network: Hopfield, found: Sequence[State]) -> Iterator[Block]:
    """Yield the fields of every state or, of a larger network, of the stable states `found`."""
    yield from field_definition(network)
    yield unit_rule(network)
    if network.state_count <= MOST_STATES:
        yield field_table(network, network.every_state())
    elif network.size <= MOST_TERMS and 0 < len(found) <= MOST_STATES:
        yield field_table(network, found)
        yield Paragraph(say("In every other state, some unit can change."))


def _states_or_count(network: Hopfield, states: Sequence[State]) -> object:
    return marked_list(states, len(states) <= MOST_STATES and network.size <= LONGEST_STATE)


def stable_states(network: Hopfield, states: Sequence[State]) -> Iterator[Block]:
    if not states:
        yield Paragraph(answer(NONE_STABLE))
    yield from _stability(network, states)
    if states:
        yield Paragraph(say("Stable states: {x}.", x=_states_or_count(network, states)))


def stable_count(network: Hopfield, count: int) -> Iterator[Block]:
    is_listed = count <= MOST_STATES and network.size <= MOST_TERMS
    states = network.units.states(stable.stable_states(network.integers)) if is_listed else []
    yield from _stability(network, states)
    yield Paragraph(say("The number of stable states is {x}.", x=answer(count)))


def spurious(network: Hopfield, found: Sequence[Minimum]) -> Iterator[Block]:
    stored = {pattern for pattern in network.patterns if not changing_units(network, pattern)}
    yield from _stability(network, sorted([*stored, *found]))
    if not network.whole.patterns:
        result = say("No patterns are given, so every stable state counts: {x}.")
    else:
        result = say("Stable states that are not patterns: {x}.")
    conclusion = result.filled(x=_states_or_count(network, found))
    yield Lines([*pattern_findings(network), conclusion, *legend(network, found)])


def energies(network: Hopfield, table: Mapping[State, object]) -> Iterator[Block]:
    yield from _energy_of_each(network, mark=answer)


def _energy_of_each(
    network: Hopfield, mark: Callable[[object], object] = lambda energy: energy
) -> Iterator[Block]:
    """Yield the energy in this network's numbers and, if they are few, in every state."""
    yield energy_definition(network)
    if network.state_count > MOST_STATES or network.size > MOST_TERMS:
        return
    if not network.symbols:
        yield General([Equations([chain(network.energy_symbol, _polynomial(network))])])
    states = network.every_state()
    totals = [*map(network.reported_energy, states)]
    lines: list[list[object]] = [[say("state"), *states]]
    if network.terms and not network.constant:
        pairs = [network.bond_factor * network.weights.quadratic(x.values) for x in states]
        lines.append([say_as("part of the energy", "pairs"), *pairs])
        lines.append([say_as("part of the energy", "units"), *map(sub, totals, pairs)])
    lines.append([network.energy_symbol, *map(mark, totals)])
    fits_across = len(states) <= _MOST_STATES_ACROSS and network.size <= MOST_TERMS // 2
    headings, *rows = lines if fits_across else map(list, zip(*lines, strict=True))
    yield Table(headings, rows)


def _polynomial(network: Hopfield) -> Text:
    """Return ``0.8s₁s₂ - 0.3s₁s₃ + 0.7s₃``."""
    weights, sign = list(network.weights), network.energy_sign
    values = [math("s_{i}", i=network.unit_number(index)) for index in range(network.size)]
    terms: list[tuple[Any, object]] = []
    for i, j in combinations_with_replacement(range(network.size), 2):
        bond = weights[i][j] + weights[j][i] if i < j else weights[i][i]
        product = math("{a}{b}" if i < j else "{a}^2", a=values[i], b=values[j])
        terms.append((network.bond_factor * bond, product))
    terms += zip((-sign * offset for offset in network.offsets), values, strict=True)
    return linear([*terms, (sign * network.constant, None)])


def levels(network: Hopfield, counts: Mapping[Fraction, int]) -> Iterator[Block]:
    yield from _energy_of_each(network)
    mark = answer if len(counts) <= MOST_STATES else strong
    rows = [[mark(level), mark(count)] for level, count in islice(counts.items(), MOST_STATES)]
    caption = first_rows(len(rows), len(counts))
    yield Table([network.energy_symbol, say("states")], rows, caption=caption)


def ground_states(network: Hopfield, states: Sequence[State], rank: int = 1) -> Iterator[Block]:
    yield from _energy_of_each(vary(network, {"energy_form": "standard"}))
    energy, found = network.energy(states[0]), _states_or_count(network, states)
    if rank == 1:
        least = say("The least energy is {energy}.", energy=energy)
        yield Paragraph(together(least, say("Ground states: {x}.", x=found)))
    else:
        level = say("Level {rank} from the lowest has $E = {energy}$. Its states: {x}.")
        yield Paragraph(level.filled(rank=rank, energy=energy, x=found))


def barrier(network: Hopfield, height: Fraction, state: State, to: State) -> Iterator[Block]:
    yield energy_definition(network)
    start = network.reported_energy(state)
    top = start + network.energy_sign * height
    if network.is_goodness:
        yield Paragraph(
            say("On every path of single flips the goodness reaches {top} or less.", top=top)
        )
    else:
        yield Paragraph(
            say("On every path of single flips the energy reaches {top} or more.", top=top)
        )
    if network.size <= _MOST_UNITS_WITH_PATH:
        rows = [[s, network.reported_energy(s)] for s in best_path(network, state, to, top)]
        yield Table([say("state"), network.energy_name], rows, say("A path that goes no further"))
    difference = math("{high} - {low}", high=max(top, start), low=min(top, start))
    yield Equations([chain(say("barrier"), difference, answer(height))])


def pattern_findings(network: Hopfield) -> list[Text]:
    """Return a line on each of the first patterns that are not stable, or say that all are."""
    broken, lines = unstable_patterns(network), []
    for pattern in broken[:MOST_STATES]:
        indices = [unit - 1 for unit in pattern.fields]
        causes = unit_list(network, indices)
        if len(indices) <= MOST_TERMS // 2:
            fields = (chain(network.field_symbol(i), pattern.fields[i + 1]) for i in indices)
            causes = together(causes, math("({fields})", fields=between(",", fields)))
        name = network.pattern_name(pattern.number - 1)
        fault = say("Pattern {number} is not stable.", number=name)
        lines.append(together(fault, say("Units that can change: {x}.", x=causes)))
    if (more := len(broken) - MOST_STATES) > 0:
        lines.append(say_count("Nor is {n} more.", "Nor are {n} more.", more))
    are_all = 0 < len(network.patterns) == len(network.whole.patterns)
    return [say("Every pattern is stable.")] if are_all and not broken else lines


def legend(network: Hopfield, found: Sequence[Minimum]) -> list[Text]:
    """Return what a reader must know to take the classification of `found` at its word."""
    kinds = {minimum.kind for minimum in found}
    lines: list[Text] = []
    if "mixture" in kinds:
        lines.append(say("A mixture is the sign of a sum of patterns $p_k$, each read as $±1$."))
    tried = largest_mixture(count := len(network.whole.patterns), network.whole.size)
    if "other" in kinds and tried < count:
        limit = say_count(
            "A state marked other is no mixture of up to {n} pattern.",
            "A state marked other is no mixture of up to {n} patterns.",
            tried,
        )
        lines.append(limit)
    if "local" in kinds and not network.is_classical:
        caveat = say(
            "The weights are asymmetric or have a diagonal, so local only means stable and "
            "above the least energy: a neighbouring state may lie lower."
        )
        lines.append(caveat)
    return lines
