"""How a competition, and a Hamming net's first layer, are explained."""

from collections import Counter, deque
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from hopmap.competitive.contest import Contest
from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import EpsilonRange, Maxnet, Scores
from hopmap.competitive.nearest import distances_of_every_input
from hopmap.discrete.build import build
from hopmap.discrete.minima.classification import minima, unstable_patterns
from hopmap.errors import LimitError
from hopmap.exact.states import Coding, State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import (
    added,
    answer,
    chain,
    decimal,
    math,
    product,
    rounded,
    scientifically,
)
from hopmap.text.message import MOST_LISTED, joined, listed, say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import LONGEST_STATE, Deferred, Text, as_text

STEPS_OF_NO_END = 6
MOST_UNITS_SHOWN = 12
MOST_ROWS = 32

_MOST_STEPS_SHOWN, _FIRST_STEPS, _LAST_STEPS = 24, 12, 3
_LONGEST_EXACT = 14
_MOST_UNITS_SEARCHED = 24
_HEBB_LOAD = Fraction(15, 100)
_LAYERS = {
    (Coding.BIPOLAR, "matches"): math("w_j = p_j/2, b = N/2"),
    (Coding.BIPOLAR, "twice_matches"): math("w_j = p_j, b = N"),
    (Coding.BIPOLAR, "minus_distance"): math("w_j = p_j/2, b = -N/2"),
    (Coding.BINARY, "matches"): math("w_j = 2p_j - 1, b = N - Σ_j p_j"),
    (Coding.BINARY, "twice_matches"): math("w_j = 2(2p_j - 1), b = 2(N - Σ_j p_j)"),
    (Coding.BINARY, "minus_distance"): math("w_j = 2p_j - 1, b = -Σ_j p_j"),
}


def activation(value: Fraction) -> Text:
    """An activation: exact if that is short, and else rounded, with ≈."""

    def make(style: Style) -> object:
        is_small = max(abs(value.numerator), value.denominator) < 10**_LONGEST_EXACT
        if is_small and len(as_text(value, style)) <= _LONGEST_EXACT:
            return value
        if Fraction(1, 1000) <= abs(value) < 10**9:
            return math("≈{x}", x=rounded(value, 6 if style.digits is None else style.digits))
        return math("≈{x}", x=scientifically(value, 4 if style.digits is None else style.digits))

    return Deferred(make)


def step_columns(count: int, names: Sequence[str] = ()) -> list[object]:
    """Return the headings of a table with a row of activations for each step."""
    return [say("step"), *(names or (math("a_{i}", i=unit + 1) for unit in range(count)))]


def _unit_list(network: Maxnet, units: Sequence[int]) -> Text:
    return listed(map(network.unit_label, units), MOST_LISTED)


def outcome_sentence(contest: Contest) -> Text:
    units = answer(_unit_list(contest.network, contest.leaders))
    if len(contest.leaders) > 1:
        return say("These units tie: {units}.", units=units)
    return say("The winner is unit {unit}.", unit=units)


def warning(contest: Contest) -> Text | None:
    """Return why the iteration would not find the winner, if it would not."""
    if len(contest.leaders) > 1:
        return say("A step keeps equal activations equal, so no iteration breaks this tie.")
    if contest.finds_winner:
        return None
    return together(say("Warning: the iteration would not find this winner."), _failure(contest))


def _failure(contest: Contest) -> Text:
    if not contest.network.conventions.clip:
        if contest.runner_up == contest.mean and not contest.swings:
            return say("The runner-up starts at the mean, and stays positive.")
        return _fate(contest)
    if any(contest.first_step):
        return say("Clipping wipes out every activation in step 2.")
    if (largest := max(contest.start)) <= 0:
        return say("No activation starts above 0, and clipping wipes out all in step 1.")
    return say(
        "Clipping wipes out every activation in step 1; this start needs $ε < {most}$.",
        most=largest / (sum(contest.start) - largest),
    )


def _fate(contest: Contest) -> Text:
    """Return a sentence on where the activations go without clipping."""
    if contest.swings:
        return say(
            "As $ε ≥ 2/(M - 2)$, the mean changes sign at each step, and nothing outgrows it."
        )
    above = [unit for unit, value in enumerate(contest.start) if value > contest.mean]
    if not above:
        return say("All units start equal, and stay so.")
    return say(
        "Every unit above the mean tends to $+∞$ ({units}), and every unit below it to $-∞$.",
        units=_unit_list(contest.network, above),
    )


def ending_sentence(contest: Contest) -> Text:
    if contest.decision is None:
        return say("At every step, two or more activations are positive.")
    step = answer(contest.decision.step)
    return say("Step {step} is the first with at most one positive activation.", step=step)


def ending_warning(contest: Contest) -> Text | None:
    """Return a warning if no step shows a winner."""
    if contest.decision is None:
        return warning(contest)
    step, has_survivor = contest.decision
    if has_survivor:
        return None
    return say(
        "Warning: at step {step} no activation is positive, so it shows no winner.", step=step
    )


def opening(contest: Contest) -> Iterator[Block]:
    if len(start := contest.start) <= MOST_UNITS_SHOWN:
        yield Paragraph(say("The competition starts from the scores, $a(0) = {a}$.", a=start))


def iteration_table(contest: Contest, steps: int, asked: Container[int] = ()) -> Iterator[Block]:
    """Yield a table with a row for each step; of many, the first and the last few.

    The last activations of the units that are `asked` for are marked as the answer.
    """
    if (count := len(contest.start)) > MOST_UNITS_SHOWN:
        return
    run = contest.until(steps)
    shown = [*islice(run, _FIRST_STEPS), *deque(run, _MOST_STEPS_SHOWN + 1 - _FIRST_STEPS)]
    rows: list[list[object]] = [[step, *map(activation, now.values())] for step, now in shown]
    rows[-1][1:] = [answer(x) if unit in asked else x for unit, x in enumerate(rows[-1][1:])]
    if shown[-1][0] > _MOST_STEPS_SHOWN:
        rows[_FIRST_STEPS:-_LAST_STEPS] = [["...", *[""] * count]]
    yield Table(step_columns(count, contest.network.names), rows)


def iterations(contest: Contest, _: object = None, steps: int | None = None) -> Iterator[Block]:
    """The value is itself the table, so this shows only how its first entry comes about."""
    network, (first, *others) = contest.network, contest.start
    numbers = math("{a} - {eps}·{sum}", a=first, eps=network.inhibition, sum=sum(others))
    example = chain(math("a_1(1)"), network.limited(numbers), contest.after(1)[0])
    yield General([Equations([network.step_formula])])
    yield Paragraph(say("For example, {example}.", example=example))


def activations(
    contest: Contest, _: object, steps: int, unit: int | None = None
) -> Iterator[Block]:
    yield from iterations(contest)
    yield from iteration_table(
        contest, steps, range(len(contest.start)) if unit is None else [unit]
    )


def steps_to_winner(contest: Contest, steps: object) -> Iterator[Block]:
    yield from iterations(contest)
    yield from iteration_table(contest, steps if isinstance(steps, int) else STEPS_OF_NO_END)
    yield Paragraph(ending_sentence(contest))


def winner(contest: Contest, _: object) -> Iterator[Block]:
    reason = say("A step keeps the units in their order, so the largest start wins.")
    yield Paragraph(together(reason, outcome_sentence(contest)))


def closed_form(contest: Contest, _: object = None, unit: int | None = None) -> Iterator[Block]:
    reason = say(
        "With $M$ units, a step multiplies their mean $m$ by $1 - (M - 1)ε$, "
        "and each $a_i - m$ by $1 + ε$."
    )
    formula = math("a_i(k) = (a_i(0) - m)·(1 + ε)^k + m·(1 - (M - 1)ε)^k")
    yield General([Paragraph(reason), Equations([formula])])
    forms, epsilon = contest.growths(), contest.network.inhibition
    numbers = say("Here $M = {size}$, $ε = {epsilon}$ and $m = {mean}$.")
    yield Paragraph(numbers.filled(size=len(forms), epsilon=epsilon, mean=contest.mean))
    shown = range(min(len(forms), MOST_UNITS_SHOWN)) if unit is None else [unit]
    yield Equations([chain(math("a_{i}(k)", i=i + 1), answer(forms[i])) for i in shown])
    yield Paragraph(_fate(contest))


def epsilon_range(network: Maxnet, safe: EpsilonRange, size: int | None = None) -> Iterator[Block]:
    size, shown = size or network.competitors or 1, answer(safe)
    reason: Text
    if size == 1:
        reason = say("A single unit has no rival, for any {range}.", range=shown)
    elif network.conventions.clip:
        reason = together(
            say_count(
                "The largest input has {n} rival, which is below it.",
                "The largest input has {n} rivals, each of which is below it.",
                size - 1,
            ),
            say("So it outlives a step if $ε ≤ 1/(M - 1)$, that is for {range}.", range=shown),
            say(
                "With any greater $ε$, step 1 wipes out inputs that are nearly equal. The usual "
                "$ε < 1/M$ is within this range."
            ),
        )
    elif size == 2:
        reason = say(
            "Any {range} takes the larger of two units to $+∞$, and the other to $-∞$.", range=shown
        )
    else:
        reason = say(
            "Without clipping, no $ε$ stops a second unit above the mean from growing too."
        )
    yield Paragraph(reason)


def epsilon_warning(network: Maxnet, safe: EpsilonRange) -> Text | None:
    if (epsilon := network.epsilon) is None or epsilon in safe:
        return None
    return say(
        "Warning: with $ε = {epsilon}$, the largest input does not always win.", epsilon=epsilon
    )


def _layer_formula(network: Hamming) -> Block:
    formulas = _LAYERS[network.units, network.conventions.score]
    sentence = say("With $N$ inputs, the unit of a pattern $p$ has {formulas}.", formulas=formulas)
    return General([Paragraph(together(network.rule("score"), sentence))])


def first_layer(network: Hamming, _: object) -> Iterator[Block]:
    yield _layer_formula(network)
    if max(network.weights.shape) <= MOST_UNITS_SHOWN:
        yield General([network.first_layer()])


def scores(network: Hamming, found: Scores, state: State) -> Iterator[Block]:
    yield _layer_formula(network)
    if not state.is_complete:
        yield Paragraph(say("A ? lies halfway between off and on, so it favours no pattern."))
    doubled, lines = network.doubled_inputs(state), []
    for unit, score in enumerate(found[:MOST_UNITS_SHOWN]):
        terms = [network.weights.row_times(unit, doubled) / 2]
        if network.size <= MOST_UNITS_SHOWN:
            pairs = zip(network.weights[unit], doubled.tolist(), strict=True)
            terms = [product(weight, Fraction(x, 2)) for weight, x in pairs]
        numbers = added([*terms, network.biases[unit]])
        if network.cap is not None:
            numbers = math("min({cap}, {x})", cap=network.cap, x=numbers)
        lines.append(chain(math("a_{i}(0)", i=unit + 1), numbers, answer(score)))
    yield Equations(lines)


def distances(network: Hamming, found: list[int], state: State) -> Iterator[Block]:
    definition = say("The distance is the number of units in which two states differ.")
    yield General([Paragraph(definition)])
    if network.size <= LONGEST_STATE and len(found) <= MOST_ROWS:
        rows = []
        for unit, pattern in enumerate(network.patterns):
            places = joined(j + 1 for j, mark in enumerate(pattern) if mark != state[j])
            rows.append([network.unit_label(unit), pattern, places, answer(found[unit])])
        yield Table([say("unit"), say("pattern"), say("differs at"), say("distance")], rows, keys=2)


def inputs(network: Hamming, _: object, unit: int | None = None) -> Iterator[Block]:
    rule = say("Each of the $2^{size}$ inputs goes to the pattern at the least distance.")
    table = [input_table(network)] if 2**network.size <= MOST_ROWS else []
    yield General([Paragraph(rule.filled(size=network.size)), *table])


def input_table(network: Hamming) -> Table:
    """Return every input with its distances and its winner."""
    by_input, rows = distances_of_every_input(network).T.tolist(), []
    for state, found in zip(network.units.every_state(network.size), by_input, strict=True):
        least = min(found)
        nearest = [unit for unit, own in enumerate(found) if own == least]
        units = _unit_list(network, nearest)
        rows.append([state, *found, say("tie: {units}", units=units) if nearest[1:] else units])
    labels = map(network.unit_label, range(network.competitors))
    names = (say("distance to {unit}", unit=label) for label in labels)
    return Table([say("input"), *names, say("winner")], rows)


def connections(network: Hamming, total: int) -> Iterator[Block]:
    """Compare with the Hopfield net that Hebb's rule makes of the same patterns."""
    size, count = network.size, network.competitors
    patterns = [Coding.BIPOLAR.recoded(pattern) for pattern in network.patterns]
    rival = build({"units": Coding.BIPOLAR, "patterns": patterns})
    broken = {pattern.state for pattern in unstable_patterns(rival)}
    alone = sum(times == 1 for times in Counter(patterns).values())
    recalled = (alone, sum(pattern not in broken for pattern in patterns))
    shares = (say("{part} of {whole}", part=part, whole=count) for part in recalled)
    capacity = chain(math("0.15N"), decimal(_HEBB_LOAD * size))
    rows: list[list[object]] = [
        [say("units"), chain(math("2M"), 2 * count), chain(math("N"), size)],
        [say("connections of the first layer"), chain(math("N·M"), size * count), ""],
        [say("connections of the MAXNET"), chain(math("M(M - 1)"), count * (count - 1)), ""],
        [say("all connections"), answer(total), chain(math("N(N - 1)"), size * (size - 1))],
        [say("capacity"), say("any distinct patterns"), capacity],
        [say("patterns that recall themselves"), *shares],
    ]
    if size <= _MOST_UNITS_SEARCHED:
        with suppress(LimitError):
            rows.append([say("spurious stable states"), 0, len(set(minima(rival)) - set(patterns))])
    sizes = math("N = {size}, M = {count}", size=size, count=count)
    caption = say(
        "Each direction counts as a connection, and self-connections do not count. The Hopfield "
        "net has bipolar units and Hebb's weights, and a field of 0 leaves a unit as it is."
    )
    yield Table([sizes, say("Hamming net"), say("Hopfield net")], rows, caption=caption)
