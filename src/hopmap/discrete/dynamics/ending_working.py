"""The worked solutions of the asks about where runs end, and what an end is called."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from math import comb
from typing import Any, TypeVar

from hopmap.asks.clamps import with_states
from hopmap.asks.compounds import Distribution
from hopmap.asks.estimates import Estimate
from hopmap.discrete.dynamics import working
from hopmap.discrete.dynamics.basins import (
    Attractor,
    Basins,
    Runs,
    always_settles,
    holding,
    members,
    share_of,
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

End = TypeVar("End")
EndsByStart = Mapping[State, Distribution[Attractor]]

_MOST_STATES, _MOST_ESTIMATES, _MOST_SUMMED, _MOST_FREE_UNITS = 64, 40, 16, 10
_WIDEST_PICTURES = 100
_PIXELS = str.maketrans("1+0-", "##..")

_MEAN_OF_NEXT = say(
    "A state's probability of ending somewhere is the mean of those one step later."
)
_EVERY_RUN = Paragraph(say("There are too many states to list. Every possible run is followed."))


def _mean_of(chances: Iterable[Fraction], count: int) -> Text | None:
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


def short_end(end: Attractor) -> object:
    """Return an attractor, or of a long cycle only its first state."""
    first = min(members(end))
    if isinstance(end, State):
        return state_or_letter(end)
    if len(end) * (len(first) + 2) <= LONGEST_STATE:
        return end
    return math(r"\{{first}, {more}\}", first=state_or_letter(first), more="…")


def _moves_table(
    network: Hopfield, heading: Text, cells: Mapping[State, object], pattern: State | None = None
) -> Table:
    """Return a row for each state: its fields, where one step takes it, and its cell.

    With a `pattern`, each begins with the number of bits in which it differs from that.
    """
    columns, rows = [say("state"), say("fields"), say("one step later"), heading], []
    for state, cell in cells.items():
        after = step_distribution(network, state)
        moves = say("stays") if [*after] == [state] else spread(after)
        flips = [distance(state, pattern)] if pattern else []
        rows.append([*flips, state, first_numbers(network.fields(state)), moves, cell])
    return Table([say("flipped bits"), *columns], rows, keys=2) if pattern else Table(columns, rows)


def _endings(
    network: Hopfield, ends: EndsByStart, to: Attractor | None, pattern: State | None = None
) -> Iterator[Block]:
    """Yield the moves of each state with where it ends, or with its chance to end in `to`."""
    yield from field_definition(network, next(iter(ends)))
    yield unit_rule(network)
    if any(0 < chance < 1 for shares in ends.values() for chance in shares.values()):
        yield General([Paragraph(_MEAN_OF_NEXT)])
    if to is None:
        yield _moves_table(network, say("ends in"), {s: spread(row) for s, row in ends.items()})
    else:
        heading = math("P(s → {end})", end=short_end(to))
        chances = {state: brief(row[to]) for state, row in ends.items()}
        yield _moves_table(network, heading, chances, pattern)


def _one_step_sum(network: Hopfield, state: State, values: Mapping[State, Fraction]) -> Text:
    """Return the mean of `values` one step after `state`."""
    terms = step_distribution(network, state).items()
    return added(product(brief(p), brief(values[after])) for after, p in terms)


def _single_run(runs: Runs, start: State) -> Iterator[Block]:
    dynamics, (end,) = runs.dynamics, runs.shares()
    yield from working.runs(runs.network, start, dynamics.turns() * runs.reached)
    if isinstance(end, State):
        yield Paragraph(say("Step {n} changes nothing, so the run has ended.", n=runs.reached))
    else:
        ending = say("Step {n} returns to an earlier state: a cycle of length {length}.")
        yield Paragraph(ending.filled(n=runs.reached, length=len(end)))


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
        return [*_single_run(runs, state)], None
    if not _fits(network, runs.reached):
        return [_EVERY_RUN], None
    ends = {each: runs.shares(number) for number, each in enumerate(runs.reached_states())}
    goal = holding(ends[state], to)
    blocks = [*_endings(network, ends, goal)]
    if goal is None or state in members(goal):
        return blocks, None
    return blocks, _one_step_sum(network, state, {s: row[goal] for s, row in ends.items()})


def _from_all_starts(network: Hopfield, to: State | None = None) -> tuple[list[Block], EndsByStart]:
    """Return where the runs from every state end, and its table, if there is room for that."""
    if not _fits(network, 2**network.size):
        return [_EVERY_RUN], {}
    basins = Basins(network)
    ends = basins.shares_by_start()
    return [*_endings(network, ends, holding(basins.attractors, to))], ends


def recall(network: Hopfield, value: Any, state: State, **experiment: int) -> Iterator[Block]:
    if experiment:
        yield from _counted_runs(say("attractor"), value)
    else:
        yield from _from_one_start(network, state)[0]
        yield from _result(network, value)
    if sentence := reached(network, value):
        yield Paragraph(sentence)


def _result(network: Hopfield, ends: Attractor | Mapping[Attractor, Fraction]) -> Iterator[Block]:
    if not isinstance(ends, Mapping):
        if _fits(network, len(members(ends))):
            yield Paragraph(say("The run ends in {end}.", end=answer(ends)))
    elif _fits(network, len(ends)):
        yield Paragraph(say("Chance decides the end: {ends}.", ends=answer(spread(ends))))
    else:
        yield Paragraph(working.chance_decides(len(ends)))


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
    yield from _from_all_starts(network)[0]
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
        yield from _from_all_starts(network)[0]
        return
    yield from _from_all_starts(network, to)[0]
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
        yield from _counted_runs(say("attractor"), {to: value} if to else value)
        return
    if to and value == 0:
        yield _never(to)
    shares = {to: value} if to else value
    if state:
        blocks, total = _from_one_start(network, state, to)
        name = partial(math, "P({start} → {end})", start=state_or_letter(state))
        yield from (*blocks, end_chances(shares, lambda end: [name(end=short_end(end)), total]))
        return
    blocks, ends = _from_all_starts(network, to)
    yield from (*blocks, Paragraph(say("A uniform start takes the mean over all states.")))
    yield end_chances(shares, lambda x: [math("P({end})", end=short_end(x)), mean_share(ends, x)])


def mean_share(ends: EndsByStart, end: Attractor) -> Text | None:
    """Return the mean, over the starts, of the chance of the attractor that holds `end`."""
    return _mean_of((share_of(row, min(members(end))) for row in ends.values()), len(ends))


def end_chances(
    shares: Mapping[End, Fraction], sides: Callable[[End], Iterable[Text | None]]
) -> Equations:
    """Return an equation for each of the first ends: its `sides`, and then its probability."""
    mark = answer if len(shares) <= MOST_TERMS else strong
    first = islice(shares.items(), MOST_TERMS)
    return Equations([chain(*sides(end), mark(fraction(p))) for end, p in first])


def expected_steps(network: Hopfield, mean: Fraction, state: State) -> Iterator[Block]:
    runs, total = Runs(Dynamics.of(network), state), None
    meaning = say("Let $t$ be the mean number of steps until an attractor is first reached.")
    yield General([Paragraph(meaning)])
    if runs.is_single:
        yield from _single_run(runs, state)
    else:
        rule = say(
            "In an attractor $t = 0$. Elsewhere it is 1 plus the mean of $t$ one step later."
        )
        yield General([Paragraph(rule)])
        if _fits(network, runs.reached):
            times = {after: runs.expected_steps(k) for k, after in enumerate(runs.reached_states())}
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
    return [*_endings(network, ends, to, pattern=to)], {s: row[to] for s, row in ends.items()}


def _not_recalled(network: Hopfield, to: State) -> Iterator[Block]:
    yield Paragraph(say("A state that is not stable is never recalled."))
    yield from working.stable(network, False, to)


def recall_curve(
    network: Hopfield, value: Any, to: State, flips: int | None = None, **experiment: int
) -> Iterator[Block]:
    curve = value if flips is None else {flips: value}
    if experiment:
        yield from _counted_runs(say("flipped bits"), curve)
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
        mean = _mean_of(own, comb(network.size, k))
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


def _counted_runs(heading: Text, estimates: Mapping[Any, Estimate]) -> Iterator[Block]:
    """Yield how many runs had each outcome, and what that estimates."""
    method = say(
        "An estimate is the share of the runs that succeed. In at least 95% of experiments its "
        "interval holds the true probability."
    )
    yield General([Paragraph(method)])
    rows = []
    for key, x in islice(estimates.items(), _MOST_ESTIMATES):
        outcome = state_or_letter(key) if isinstance(key, State) else key
        rows.append([outcome, x.hits, x.runs, answer(x.approximately), x.interval])
    columns = [heading, say("successes"), say("runs"), say("estimate"), say("95% interval")]
    yield Table(columns, rows, caption=working.first_rows(len(rows), len(estimates)))


def load_curve(_: object, curve: Mapping[int, Estimate], **__: object) -> Iterator[Block]:
    return _counted_runs(say("patterns"), curve)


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
    groups: dict[str, tuple[Text, list[Any]]] = {}
    for name, chance in zip(names_of(network, list(value)), value.values(), strict=True):
        groups.setdefault(str(name), (name, []))[1].append(chance)
    likeliest = sorted(groups.values(), key=lambda group: -sum(map(_as_fraction, group[1])))
    ends = (together(name, math("({p})", p=_total(chances))) for name, chances in likeliest)
    return sentence.filled(ends=listed(ends, MOST_LISTED))


def _as_fraction(chance: Fraction | Estimate) -> Fraction:
    return chance.share if isinstance(chance, Estimate) else chance


def _total(chances: Sequence[Any]) -> Text:
    if isinstance(chances[0], Estimate):
        return Estimate(sum(chance.hits for chance in chances), chances[0].runs).approximately
    return brief(sum(chances))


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
