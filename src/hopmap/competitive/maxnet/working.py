"""How a MAXNET's competition is explained."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

from hopmap.competitive.maxnet.iteration import decision, rows_of, steps_from
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winner import Contest, EpsilonRange, Failure
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import answer, chain, math, rounded, scientifically
from hopmap.text.message import MOST_LISTED, listed, say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Deferred, Text, as_text

STEPS_OF_NO_END = 6
MOST_UNITS_SHOWN = 12
_MOST_ROWS, _LAST_ROWS = 24, 3
_LONGEST_EXACT = 14


def activation_name(unit: int) -> Text:
    return math("a_{i}", i=unit + 1)


def unit_list(network: Maxnet, units: Sequence[int]) -> Text:
    return listed(map(network.unit_label, units), MOST_LISTED)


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


def iteration_table(network: Maxnet, start: Scores, steps: int) -> Table:
    """Return a row for each step; of many, the first and the last few."""
    rows: list[list[object]] = []
    for step, now in enumerate(islice(steps_from(network, start), steps + 1)):
        if steps <= _MOST_ROWS or step < _MOST_ROWS // 2 or step > steps - _LAST_ROWS:
            rows.append([step, *map(activation, now.values())])
        elif step == _MOST_ROWS // 2:
            rows.append(["...", *("" for _ in start)])
    return Table([say("step"), *(network.names or map(activation_name, range(len(start))))], rows)


def outcome_sentence(contest: Contest) -> Text:
    units = answer(unit_list(contest.network, contest.leaders))
    if len(contest.leaders) > 1:
        return say("These units tie: {units}.", units=units)
    return say("The winner is unit {unit}.", unit=units)


def warning(contest: Contest) -> Text | None:
    """Return why the iteration would not find the winner, if it would not."""
    if len(contest.leaders) > 1:
        return say("A step keeps equal activations equal, so no iteration breaks this tie.")
    if (failure := contest.failure) is None:
        return None
    opening = say("Warning: the iteration would not find this winner.")
    return together(opening, _reason(contest, failure))


def _reason(contest: Contest, failure: Failure) -> Text:
    match failure:
        case Failure.NOTHING_POSITIVE:
            return say("No activation starts above 0, and clipping wipes out all in step 1.")
        case Failure.WIPED_OUT_IN_STEP_1:
            largest = max(contest.start)
            return say(
                "Clipping wipes out every activation in step 1; this start needs $ε < {most}$.",
                most=largest / (sum(contest.start) - largest),
            )
        case Failure.WIPED_OUT_IN_STEP_2:
            return say("Clipping wipes out every activation in step 2.")
        case Failure.RUNNER_UP_AT_MEAN:
            return say("The runner-up starts at the mean, and stays positive.")
    return fate(contest)


def fate(contest: Contest) -> Text:
    """Return a sentence on where the activations go without clipping."""
    if contest.swings:
        return say(
            "As $ε ≥ 2/(M - 2)$, the mean changes sign at each step, and nothing outgrows it."
        )
    if len(contest.leaders) == len(contest.start):
        return say("All units start equal, and stay so.")
    return say(
        "Every unit above the mean tends to $+∞$ ({units}), and every unit below it to $-∞$.",
        units=unit_list(contest.network, contest.above_mean),
    )


def ending_sentence(network: Maxnet, start: Scores) -> Text:
    if (found := decision(network, start)) is None:
        return say("At every step, two or more activations are positive.")
    return say(
        "Step {step} is the first with at most one positive activation.", step=answer(found.step)
    )


def ending_warning(network: Maxnet, start: Scores) -> Text | None:
    """Return a warning if no step shows a winner."""
    if (found := decision(network, start)) is None:
        return warning(Contest(network, start))
    if found.has_survivor:
        return None
    return say(
        "Warning: at step {step} no activation is positive, so it shows no winner.", step=found.step
    )


def _opening(network: Maxnet, state: State | None, start: Scores | None) -> Iterator[Block]:
    if state and len(scores := network.start_of(state, start)) <= MOST_UNITS_SHOWN:
        yield Paragraph(say("The competition starts from the scores, $a(0) = {a}$.", a=scores))


def _first_step(network: Maxnet, start: Scores) -> Iterator[Block]:
    yield General([Equations([network.step_formula])])
    others = math(
        "{a} - {eps}·{sum}", a=start[0], eps=network.inhibition, sum=sum(start[1:], Fraction(0))
    )
    example = chain(math("a_1(1)"), network.limited(others), rows_of(network, start, 1)[1][0])
    yield Paragraph(say("For example, {example}.", example=example))


def _steps(network: Maxnet, start: Scores, steps: int) -> Iterator[Block]:
    yield from _first_step(network, start)
    if len(start) <= MOST_UNITS_SHOWN:
        yield iteration_table(network, start, steps)


def activations(
    network: Maxnet,
    _: object,
    steps: int,
    state: State | None = None,
    start: Scores | None = None,
    unit: int | None = None,
) -> Iterator[Block]:
    yield from _opening(network, state, start)
    yield from _steps(network, network.start_of(state, start), steps)


def iterations(
    network: Maxnet,
    rows: list[Scores],
    state: State | None = None,
    start: Scores | None = None,
    steps: int | None = None,
) -> Iterator[Block]:
    yield from _opening(network, state, start)
    yield from _first_step(network, rows[0])


def steps_to_winner(
    network: Maxnet, steps: object, state: State | None = None, start: Scores | None = None
) -> Iterator[Block]:
    shown = steps if isinstance(steps, int) else STEPS_OF_NO_END
    yield from activations(network, None, shown, state, start)
    yield Paragraph(ending_sentence(network, network.start_of(state, start)))


def winner(
    network: Maxnet, _: object, state: State | None = None, start: Scores | None = None
) -> Iterator[Block]:
    yield from _opening(network, state, start)
    reason = say("A step keeps the units in their order, so the largest start wins.")
    yield Paragraph(
        together(reason, outcome_sentence(Contest(network, network.start_of(state, start))))
    )


def closed_form(
    network: Maxnet,
    _: object,
    state: State | None = None,
    start: Scores | None = None,
    unit: int | None = None,
) -> Iterator[Block]:
    yield from _opening(network, state, start)
    contest = Contest(network, network.start_of(state, start))
    reason = say(
        "With $M$ units, a step multiplies their mean $m$ by $1 - (M - 1)ε$, "
        "and each $a_i - m$ by $1 + ε$."
    )
    formula = math("a_i(k) = (a_i(0) - m)·(1 + ε)^k + m·(1 - (M - 1)ε)^k")
    yield General([Paragraph(reason), Equations([formula])])
    yield Paragraph(
        say(
            "Here $M = {size}$, $ε = {epsilon}$ and $m = {mean}$.",
            size=len(contest.start),
            epsilon=network.inhibition,
            mean=contest.mean,
        )
    )
    forms = contest.growths()
    shown = range(min(len(forms), MOST_UNITS_SHOWN)) if unit is None else [unit]
    yield Equations([chain(math("a_{i}(k)", i=i + 1), answer(forms[i])) for i in shown])
    yield Paragraph(fate(contest))


def epsilon_range(network: Maxnet, safe: EpsilonRange, size: int | None = None) -> Iterator[Block]:
    if (size := size or network.competitors or 1) == 1:
        yield Paragraph(say("A single unit has no rival, for any {range}.", range=answer(safe)))
    elif network.conventions.clip:
        rivals = say_count(
            "The largest input has {n} rival, which is below it.",
            "The largest input has {n} rivals, each of which is below it.",
            size - 1,
        )
        enough = say(
            "So it outlives a step if $ε ≤ 1/(M - 1)$, that is for {range}.", range=answer(safe)
        )
        sharp = say(
            "With any greater $ε$, step 1 wipes out inputs that are nearly equal. The usual "
            "$ε < 1/M$ is within this range."
        )
        yield Paragraph(together(rivals, enough, sharp))
    elif size == 2:
        yield Paragraph(
            say(
                "Any {range} takes the larger of two units to $+∞$, and the other to $-∞$.",
                range=answer(safe),
            )
        )
    else:
        yield Paragraph(
            say("Without clipping, no $ε$ stops a second unit above the mean from growing too.")
        )


def epsilon_warning(network: Maxnet, safe: EpsilonRange) -> Text | None:
    if network.epsilon is None or network.epsilon in safe:
        return None
    return say(
        "Warning: with $ε = {epsilon}$, the largest input does not always win.",
        epsilon=network.epsilon,
    )
