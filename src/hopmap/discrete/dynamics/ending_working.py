"""The worked solutions of the asks about where runs end."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from math import comb
from typing import Any

from hopmap.asks.clamps import with_states
from hopmap.asks.estimates import Estimate
from hopmap.discrete.dynamics import working
from hopmap.discrete.dynamics.basins import (
    Attractor,
    Basins,
    Runs,
    always_settles,
    holding,
    members,
)
from hopmap.discrete.dynamics.updates import Dynamics, changing_units, step_distribution
from hopmap.discrete.dynamics.working import (
    MOST_TERMS,
    field_definition,
    first_numbers,
    marked_list,
    state_or_letter,
    unit_rule,
)
from hopmap.discrete.minima.classification import names_of
from hopmap.discrete.minima.working import stable_states
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State, distance
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import added, answer, brief, chain, fraction, math, product, strong
from hopmap.text.message import MOST_LISTED, joined, listed, say, say_count, together
from hopmap.text.values import LONGEST_STATE, Text

_MOST_STATES, _MOST_SUMMED, _MOST_FREE_UNITS = 64, 16, 10

_MEAN_OF_NEXT = General(
    [
        Paragraph(
            say("A state's probability of ending somewhere is the mean of those one step later.")
        )
    ]
)
_EVERY_RUN = Paragraph(say("There are too many states to list. Every possible run is followed."))


def mean_of(chances: Iterable[Fraction], count: int) -> Text | None:
    """Return ``(1/2 + 1)/8`` for `count` chances, less the zeros; None if that is long."""
    terms = [brief(chance) for chance in chances if chance]
    if count > 1 and 0 < len(terms) <= _MOST_SUMMED:
        return math("({sum})/{count}", sum=added(terms), count=count)
    return None


def spread(chances: Mapping[Any, Fraction]) -> Text:
    """Return ``010 (1/3), 011 (2/3)``, or a certain outcome alone."""
    return joined(
        outcome if p == 1 else together(outcome, math("({p})", p=brief(p)))
        for outcome, p in chances.items()
        if p
    )


def _fits(network: Hopfield, count: int) -> bool:
    """Return whether a working has room for a row on each of `count` states."""
    return count <= _MOST_STATES and network.size <= LONGEST_STATE


def _named(end: Attractor) -> object:
    first = state_or_letter(min(members(end)))
    if isinstance(end, State):
        return first
    is_short = len(end) <= MOST_TERMS and isinstance(first, State)
    return end if is_short else math(r"\{{first}, {more}\}", first=first, more="…")


def _chance_of(end: Attractor, start: State | None = None) -> Text:
    """Return ``P(001 → 010)``, or ``P(010)`` from a uniform start."""
    if start is None:
        return math("P({end})", end=_named(end))
    return math("P({start} → {end})", start=state_or_letter(start), end=_named(end))


def _moves_table(network: Hopfield, heading: Text, cells: Mapping[State, object]) -> Table:
    """Return a row for each state: its fields, where one step takes it, and its cell."""
    rows = []
    for state, cell in cells.items():
        row = step_distribution(network, state)
        moves = say("stays") if [*row] == [state] else spread(row)
        rows.append([state, first_numbers(network.fields(state)), moves, cell])
    return Table([say("state"), say("fields"), say("one step later"), heading], rows)


def _endings(
    network: Hopfield, ends: Mapping[State, Mapping[Attractor, Fraction]], to: Attractor | None
) -> Iterator[Block]:
    """Yield the moves of each state with where it ends, or with its chance to end in `to`."""
    yield from field_definition(network, next(iter(ends)))
    yield unit_rule(network)
    if any(0 < chance < 1 for shares in ends.values() for chance in shares.values()):
        yield _MEAN_OF_NEXT
    if to is None:
        yield _moves_table(network, say("ends in"), {s: spread(row) for s, row in ends.items()})
    else:
        heading = math("P(s → {end})", end=_named(to))
        yield _moves_table(network, heading, {s: brief(row[to]) for s, row in ends.items()})


def _one_step_sum(network: Hopfield, state: State, values: Mapping[State, Fraction]) -> Text:
    """Return the mean of `values` one step after `state`."""
    terms = step_distribution(network, state).items()
    return added(product(brief(p), brief(values[after])) for after, p in terms)


def _single_run(runs: Runs) -> Iterator[Block]:
    dynamics, (end,) = runs.dynamics, runs.shares()
    yield from working.runs(runs.network, runs.start, dynamics.turns() * runs.count)
    if isinstance(end, State):
        yield Paragraph(say("Step {n} changes nothing, so the run has ended.", n=runs.count))
    else:
        ending = say("Step {n} returns to an earlier state: a cycle of length {length}.")
        yield Paragraph(ending.filled(n=runs.count, length=len(end)))


def _from_one_start(
    network: Hopfield, state: State, to: State | None = None
) -> tuple[list[Block], Text | None]:
    """Return how the runs from `state` go and, if it is short, the sum for the chance of `to`."""
    runs = Runs(Dynamics.of(network), state)
    free = int(runs.free.sum())
    if runs.dynamics.is_random and (free > _MOST_FREE_UNITS or not _fits(network, 1)):
        bounds = say_count(
            "Only {n} unit can ever change. Bounds on the fields settle it, whatever the order of "
            "the updates.",
            "Only {n} units can ever change. Bounds on the fields settle one after another, "
            "whatever the order of the updates.",
            free,
        )
        return [Paragraph(bounds) if runs.proven_end else _EVERY_RUN], None
    if runs.is_single:
        return [*_single_run(runs)], None
    if not _fits(network, runs.count):
        return [_EVERY_RUN], None
    ends = {each: runs.shares(number) for number, each in enumerate(runs.states())}
    goal = holding(ends[state], to)
    blocks = [*_endings(network, ends, goal)]
    if goal is None or state in members(goal):
        return blocks, None
    return blocks, _one_step_sum(network, state, {s: row[goal] for s, row in ends.items()})


def _from_all_starts(network: Hopfield, to: State | None = None) -> Iterator[Block]:
    if not _fits(network, 2**network.size):
        yield _EVERY_RUN
        return
    basins = Basins(network)
    yield from _endings(network, basins.shares_by_start(), holding(basins.attractors, to))


def recall(network: Hopfield, value: Any, state: State, **experiment: int) -> Iterator[Block]:
    if experiment:
        yield from counted_runs(say("attractor"), value)
    else:
        yield from _exact_recall(network, value, state)
    if sentence := reached(network, value):
        yield Paragraph(sentence)


def _exact_recall(network: Hopfield, value: Any, state: State) -> Iterator[Block]:
    yield from _from_one_start(network, state)[0]
    if not isinstance(value, Mapping):
        if _fits(network, len(members(value))):
            yield Paragraph(say("The run ends in {end}.", end=answer(value)))
    elif _fits(network, len(value)):
        yield Paragraph(say("Chance decides the end: {ends}.", ends=answer(spread(value))))
    else:
        yield Paragraph(working.chance_decides(len(value)))


def attractors(network: Hopfield, value: Sequence[frozenset[State]]) -> Iterator[Block]:
    if always_settles(network):
        yield Paragraph(
            say(
                "The weights are symmetric and units are updated one at a time, so the energy "
                "never rises and there is no cycle. The attractors are the stable states."
            )
        )
        yield from stable_states(network, [min(end) for end in value])
        return
    yield from _from_all_starts(network)
    ends = [min(end) if len(end) == 1 else end for end in value]
    shown = marked_list(ends, _fits(network, sum(map(len, value))))
    yield Paragraph(say("Attractors: {ends}.", ends=shown))


def _never(to: State) -> Block:
    return Paragraph(answer(say("No run ends in {to}.", to=state_or_letter(to))))


def basin(
    network: Hopfield, states: Sequence[State], to: State, sure: bool = False
) -> Iterator[Block]:
    if not states:
        yield _never(to)
        yield from _from_all_starts(network)
        return
    yield from _from_all_starts(network, to)
    if sure:
        found = say("States from which the probability is 1: {states}.")
    else:
        found = say("States from which the probability is above 0: {states}.")
    yield Paragraph(found.filled(states=marked_list(states, _fits(network, len(states)))))


def absorption(
    network: Hopfield,
    value: Any,
    state: State | None = None,
    to: State | None = None,
    **experiment: int,
) -> Iterator[Block]:
    if experiment:
        yield from counted_runs(say("attractor"), {to: value} if to else value)
        return
    if to and value == 0:
        yield _never(to)
    shares = {to: value} if to else dict(islice(value.items(), MOST_TERMS))
    sums: dict[Attractor, Text | None] = {}
    if state:
        blocks, total = _from_one_start(network, state, to)
        yield from blocks
        sums = dict.fromkeys(shares, total)
    else:
        yield from _from_all_starts(network, to)
        yield Paragraph(say("A uniform start takes the mean over all states."))
        if _fits(network, 2**network.size):
            rows = Basins(network).shares_by_start().values()
            for end in shares:
                own = holding(next(iter(rows)), min(members(end)))
                sums[end] = mean_of((row[own] for row in rows if own), len(rows))
    mark = answer if to or len(value) == len(shares) else strong
    yield Equations(
        [
            chain(_chance_of(end, state), sums.get(end), mark(fraction(p)))
            for end, p in shares.items()
        ]
    )


def expected_steps(network: Hopfield, mean: Fraction, state: State) -> Iterator[Block]:
    runs, total = Runs(Dynamics.of(network), state), None
    meaning = say("Let $t$ be the mean number of steps until an attractor is first reached.")
    yield General([Paragraph(meaning)])
    if runs.is_single:
        yield from _single_run(runs)
    else:
        rule = say(
            "In an attractor $t = 0$. Elsewhere it is 1 plus the mean of $t$ one step later."
        )
        yield General([Paragraph(rule)])
        if _fits(network, runs.count):
            times = {after: runs.expected_steps(k) for k, after in enumerate(runs.states())}
            yield from field_definition(network, state)
            yield _moves_table(network, math("t"), {s: brief(t) for s, t in times.items()})
            total = added([1, _one_step_sum(network, state, times)]) if mean else None
        else:
            yield _EVERY_RUN
    name = math("t({state})", state=state_or_letter(state))
    yield Equations([chain(name, total, answer(fraction(mean)))])


def _noisy_starts(
    network: Hopfield, to: State, flips: Iterable[int]
) -> tuple[list[Block], dict[State, Fraction]]:
    """Return a row for each start with one of these numbers of flips, and their chances."""
    if not _fits(network, 2**network.size):
        return [_EVERY_RUN], {}
    every = Basins(network).shares_by_start()
    ends = {start: every[start] for k in flips for start in every if distance(start, to) == k}
    *opening, table = _endings(network, ends, to)
    assert isinstance(table, Table)
    rows = [[distance(start, to), *row] for start, row in zip(ends, table.rows, strict=True)]
    table = replace(table, columns=[say("flipped bits"), *table.columns], rows=rows, keys=2)
    return [*opening, table], {start: row[to] for start, row in ends.items()}


def _not_recalled(network: Hopfield, to: State) -> Iterator[Block]:
    yield Paragraph(say("A state that is not stable is never recalled."))
    yield from working.stable(network, False, to)


def recall_curve(
    network: Hopfield, value: Any, to: State, flips: int | None = None, **experiment: int
) -> Iterator[Block]:
    curve = value if flips is None else {flips: value}
    if experiment:
        yield from counted_runs(say("flipped bits"), curve)
        return
    if changing_units(network, to):
        yield from _not_recalled(network, to)
        return
    meaning = say("$R(k)$ is the mean probability of recall over all starts with $k$ flipped bits.")
    yield General([Paragraph(meaning)])
    blocks, chances = _noisy_starts(network, to, curve)
    yield from blocks
    lines = []
    for k, chance in curve.items():
        own = (p for start, p in chances.items() if distance(start, to) == k)
        mean = mean_of(own, comb(network.size, k))
        lines.append(chain(math("R({k})", k=k), mean, answer(brief(chance))))
    yield Equations(lines)


def radius(network: Hopfield, value: int | None, to: State) -> Iterator[Block]:
    if value is None:
        yield from _not_recalled(network, to)
        return
    yield from _noisy_starts(network, to, range(value + 2))[0]
    found = say("The radius is {radius}: within it, every run ends there.", radius=answer(value))
    beyond = say("With one more flipped bit, a run can end elsewhere.")
    yield Paragraph(together(found, beyond if value < network.size else None))


_MOST_ROWS = 40
_METHOD = say(
    "An estimate is the share of the runs that succeed. In at least 95% of experiments its "
    "interval holds the true probability."
)


def counted_runs(heading: Text, estimates: Mapping[Any, Estimate]) -> Iterator[Block]:
    """Yield how many runs had each outcome, and what that estimates."""
    yield General([Paragraph(_METHOD)])
    rows = [
        [_shown(key), x.hits, x.runs, answer(x.approximately), x.interval]
        for key, x in islice(estimates.items(), _MOST_ROWS)
    ]
    more = len(estimates) - len(rows)
    caption = say_count("And {n} more row.", "And {n} more rows.", more) if more else ""
    columns = [heading, say("successes"), say("runs"), say("estimate"), say("95% interval")]
    yield Table(columns, rows, caption=caption)


def _shown(key: object) -> object:
    return state_or_letter(key) if isinstance(key, State) else key


def load_curve(_: object, curve: Mapping[int, Estimate], **__: object) -> Iterator[Block]:
    return counted_runs(say("patterns"), curve)


_WIDEST_PICTURES = 100
_PIXELS = str.maketrans("1+0-", "##..")


def reached(network: Hopfield, value: Attractor | Mapping[Attractor, Any]) -> Text | None:
    """Return the sentence that says which pattern a recall reached, if there are patterns."""
    if network.whole is not network:
        network, value = network.whole, with_states(network.whole.widened, value)
    if not network.patterns:
        return None
    sentence = say("Reached: {ends}.")
    if not isinstance(value, Mapping):
        (name,) = names_of(network, [value])
        return together(sentence.filled(ends=name), _nearest(network, value))
    names, chances = {}, defaultdict(list)
    for name, chance in zip(names_of(network, list(value)), value.values(), strict=True):
        names[str(name)] = name
        chances[str(name)].append(chance)
    totals = {key: _total(group) for key, group in chances.items()}
    ends = (
        together(
            names[key], math("({p})", p=x.approximately if isinstance(x, Estimate) else brief(x))
        )
        for key, x in sorted(totals.items(), key=lambda pair: -float(pair[1]))
    )
    return sentence.filled(ends=listed(ends, MOST_LISTED))


def _total(chances: Sequence[Any]) -> Fraction | Estimate:
    if isinstance(chances[0], Estimate):
        return Estimate(sum(chance.hits for chance in chances), chances[0].runs)
    return sum(chances, Fraction(0))


def _nearest(network: Hopfield, end: Attractor) -> Text | None:
    patterns = network.patterns
    if not isinstance(end, State) or end in patterns or network.units.negative(end) in patterns:
        return None
    units, index = min((distance(end, pattern), k) for k, pattern in enumerate(patterns))
    return say_count(
        "It differs from pattern {name}, the nearest, in {n} unit.",
        "It differs from pattern {name}, the nearest, in {n} units.",
        units,
        name=network.pattern_name(index),
    )


def pictures(
    network: Hopfield, start: State, value: Attractor | Mapping[Attractor, Any]
) -> list[Block]:
    """Return the start beside the likeliest ends, drawn as patterns are, if they are pictures."""
    if network.shape is None:
        return []
    width = network.shape[1]
    chances = value if isinstance(value, Mapping) else {value: 1}
    ends = sorted(chances, key=lambda end: -float(chances[end]))
    ends = ends[: max(_WIDEST_PICTURES // max(width + 2, 25) - 1, 1)]
    states = [start, *(end if isinstance(end, State) else min(end) for end in ends)]
    rows = [
        [str(state[first : first + width]).translate(_PIXELS) for state in states]
        for first in range(0, network.size, width)
    ]
    return [Table([say("start"), *names_of(network, ends)], rows, keys=len(states))]
