"""The worked solutions of the asks about minima, and the findings that reports share with them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from hopmap.discrete.dynamics.telling import (
    MOST_TERMS,
    energy_definition,
    field_definition,
    field_symbol,
    marked_list,
    unit_list,
    unit_rule,
)
from hopmap.discrete.dynamics.working import field_table
from hopmap.discrete.minima.barriers import best_path
from hopmap.discrete.minima.classification import Minimum, largest_mixture, unstable_patterns
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import changing_units
from hopmap.exact.states import State
from hopmap.kernels import stable
from hopmap.text.document import Block, Equations, Lines, Paragraph, Table
from hopmap.text.formula import answer, between, chain, math
from hopmap.text.message import say, say_count, together
from hopmap.text.values import LONGEST_STATE, Text

_MOST_UNITS_TABULATED, _MOST_UNITS_WITH_PATH, _MOST_ROWS = 5, 10, 32

NONE_STABLE = say("No state is stable.")


def _stability(network: Hopfield, found: Sequence[State]) -> Iterator[Block]:
    """Yield the fields of every state or, of a larger network, of the stable states `found`."""
    yield from field_definition(network)
    yield unit_rule(network)
    if network.size <= _MOST_UNITS_TABULATED:
        yield field_table(network, network.units.every_state(network.size))
    elif network.size <= MOST_TERMS and 0 < len(found) <= _MOST_ROWS:
        yield field_table(network, found)
        yield Paragraph(say("In every other state, some unit can change."))


def _states_or_count(network: Hopfield, states: Sequence[State]) -> object:
    return marked_list(states, len(states) <= _MOST_ROWS and network.size <= LONGEST_STATE)


def stable_states(network: Hopfield, states: Sequence[State]) -> Iterator[Block]:
    if not states:
        yield Paragraph(answer(NONE_STABLE))
    yield from _stability(network, states)
    if states:
        yield Paragraph(say("Stable states: {x}.", x=_states_or_count(network, states)))


def stable_count(network: Hopfield, count: int) -> Iterator[Block]:
    is_listed = count <= _MOST_ROWS and network.size <= MOST_TERMS
    states = network.units.states(stable.stable_states(network.integers)) if is_listed else []
    yield from _stability(network, states)
    yield Paragraph(say("Stable states: {x}.", x=answer(count)))


def spurious(network: Hopfield, found: Sequence[Minimum]) -> Iterator[Block]:
    stored = {pattern for pattern in network.patterns if not changing_units(network, pattern)}
    yield from _stability(network, sorted([*stored, *found]))
    if not network.patterns:
        result = say("No patterns are given, so every stable state counts: {x}.")
    else:
        result = say("Stable states that are not patterns: {x}.")
    conclusion = result.filled(x=_states_or_count(network, found))
    yield Lines([*pattern_findings(network), conclusion, *legend(network, found)])


def ground_states(network: Hopfield, states: Sequence[State]) -> Iterator[Block]:
    yield energy_definition(network, "standard")
    if network.size <= _MOST_UNITS_TABULATED:
        rows = [[state, network.energy(state)] for state in network.units.every_state(network.size)]
        yield Table([say("state"), math("E")], rows)
    least = say("The least energy is {energy}.", energy=network.energy(states[0]))
    yield Paragraph(
        together(least, say("Ground states: {x}.", x=_states_or_count(network, states)))
    )


def barrier(network: Hopfield, height: Fraction, state: State, to: State) -> Iterator[Block]:
    yield energy_definition(network)
    start = network.reported_energy(state)
    top = start + network.energy_sign * height
    if network.energy_sign > 0:
        bound = say("On every path of single flips the energy reaches {top} or more.", top=top)
    else:
        bound = say("On every path of single flips the goodness reaches {top} or less.", top=top)
    yield Paragraph(bound)
    if network.size <= _MOST_UNITS_WITH_PATH:
        rows = [[s, network.reported_energy(s)] for s in best_path(network, state, to, top)]
        yield Table([say("state"), network.energy_name], rows, say("A path that goes no further"))
    difference = math("{high} - {low}", high=max(top, start), low=min(top, start))
    yield Equations([chain(say("barrier"), difference, answer(height))])


def pattern_findings(network: Hopfield) -> list[Text]:
    """Return a line on each of the first patterns that are not stable, or say that all are."""
    broken, lines = unstable_patterns(network), []
    for pattern in broken[:_MOST_ROWS]:
        indices = [unit - 1 for unit in pattern.fields]
        causes = unit_list(network, indices)
        if len(indices) <= MOST_TERMS // 2:
            fields = (chain(field_symbol(i), pattern.fields[i + 1]) for i in indices)
            causes = together(causes, math("({fields})", fields=between(",", fields)))
        fault = say("Pattern {number} is not stable.", number=pattern.number)
        lines.append(together(fault, say("Units that can change: {x}.", x=causes)))
    if (more := len(broken) - _MOST_ROWS) > 0:
        lines.append(say_count("Nor is {n} more.", "Nor are {n} more.", more))
    return [say("Every pattern is stable.")] if network.patterns and not broken else lines


def legend(network: Hopfield, found: Sequence[Minimum]) -> list[Text]:
    """Return what a reader must know to take the classification of `found` at its word."""
    kinds = {minimum.kind for minimum in found}
    lines: list[Text] = []
    if "mixture" in kinds:
        lines.append(say("A mixture is the sign of a sum of patterns $p_k$, each read as $±1$."))
    tried = largest_mixture(len(network.patterns), network.size)
    if "other" in kinds and tried < len(network.patterns):
        lines.append(
            say_count(
                "A state marked other is no mixture of up to {n} pattern.",
                "A state marked other is no mixture of up to {n} patterns.",
                tried,
            )
        )
    if "local" in kinds and not network.is_classical:
        lines.append(
            say(
                "The weights are asymmetric or have a diagonal, so local only means stable and "
                "above the least energy: a neighbouring state may lie lower."
            )
        )
    return lines
