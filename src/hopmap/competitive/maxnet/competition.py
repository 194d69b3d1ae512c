"""The iteration of a MAXNET, alone or on the scores of a Hamming net."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from math import lcm

from hopmap.competitive.hamming.matching import scores
from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winners import Contest, Tie, Winner, named
from hopmap.errors import InputError
from hopmap.exact.real import scientific
from hopmap.exact.states import State
from hopmap.limits import Limit
from hopmap.progress import progress
from hopmap.text.document import Table
from hopmap.text.style import Style, counted, subscript
from hopmap.text.working import Working

_REMEDY = "Ask for fewer steps, or for the 'winner', which needs none."
EXACT_BITS = Limit("Iterating a MAXNET", 200_000, "bits in an exact activation", _REMEDY)
LISTED_BITS = Limit("Listing a MAXNET's activations", 5_000_000, "bits in all", _REMEDY)
LISTED_CELLS = Limit(LISTED_BITS.job, 200_000, "steps × units", _REMEDY)

STEPS_OF_NO_END = 6
_MOST_ROWS, _LAST_ROWS = 24, 3
MOST_UNITS_SHOWN = 12
_LONGEST_EXACT = 14


@dataclass(frozen=True)
class Stage:
    """The activations after some steps: (growth·n − cut)/denominator for a start n, or 0.

    A step maps every unit by the same rising function, so three integers hold any number of
    units, and a unit that has been clipped stays below 0 in this form.
    """

    starts: Sequence[int]
    growth: int
    cut: int
    denominator: int
    is_clipped: bool

    def numerator(self, start: int) -> int:
        value = self.growth * start - self.cut
        return max(value, 0) if self.is_clipped else value

    def activations(self) -> Scores:
        numerators = {start: self.numerator(start) for start in self.starts}
        LISTED_BITS.enforce(sum(value.bit_length() for value in numerators.values()))
        values = {start: Fraction(value, self.denominator) for start, value in numerators.items()}
        return tuple(values[start] for start in self.starts)


def stages(network: Maxnet, start: Scores) -> Iterator[Stage]:
    """Yield the start and the stage after each step, until no step can change it."""
    common, clip = lcm(*(value.denominator for value in start)), network.conventions.clip
    starts = [int(value * common) for value in start]
    stage = Stage(starts, 1, 0, common, is_clipped=False)
    yield stage
    top, bottom = network.inhibition.as_integer_ratio()
    active, total = sorted(starts, reverse=True), sum(starts)
    with progress(EXACT_BITS.job) as advance:
        while len(active) > 1 or clip != stage.is_clipped:
            cut = (bottom + top) * stage.cut + top * (
                stage.growth * total - len(active) * stage.cut
            )
            stage = Stage(
                starts, stage.growth * (bottom + top), cut, stage.denominator * bottom, clip
            )
            if max(stage.growth, abs(cut)).bit_length() > EXACT_BITS.most:
                raise EXACT_BITS.error()
            while clip and active and not stage.numerator(active[-1]):
                total -= active.pop()
            yield stage
            advance(1)


def start_of(
    network: Maxnet, state: State | None, start: Scores | None, working: Working | None = None
) -> Scores:
    """Return the activations at step 0: the scores of `state`, or `start`, or the inputs."""
    if isinstance(network, Hamming):
        if (state is None) == (start is None):
            raise InputError("give either 'state', the input, or 'start', a score per pattern.")
        return tuple(scores(network, state, working=working)) if state else start or ()
    if not (start or network.inputs):
        raise InputError("give 'start': the activations at step 0, such as [0.3, 0.5, 0.7].")
    return start or network.inputs


def require_unit(unit: int | None, start: Scores) -> None:
    if unit is not None and unit >= len(start):
        raise InputError(f"unit: there is no unit {unit + 1}. Use 1 to {len(start)}.")


def activations(
    network: Maxnet,
    state: State | None = None,
    start: Scores | None = None,
    *,
    steps: int,
    unit: int | None = None,
    working: Working | None = None,
) -> list[Fraction] | Fraction:
    """Return the activations after some steps, or that of one unit."""
    start = start_of(network, state, start, working)
    require_unit(unit, start)
    for step, stage in enumerate(stages(network, start)):  # noqa: B007
        if step == steps:
            break
    if working:
        _explain_steps(network, start, step, working)
        if step < steps:
            working.say("Further steps change nothing.")
    return list(stage.activations()) if unit is None else stage.activations()[unit]


@lru_cache(maxsize=2)
def _deciding_stage(network: Maxnet, start: Scores) -> tuple[int, Stage] | None:
    contest = Contest(network, start)
    for step, stage in enumerate(stages(network, start)):
        if len(start) == 1 or stage.numerator(stage.starts[contest.runner_up]) <= 0:
            return step, stage
        # The runner-up can be wiped out in the first two steps. After that its fate is known.
        if step == 2 and not contest.runner_up_falls:
            break
    return None


def deciding_step(network: Maxnet, start: Scores) -> int | None:
    """Return the first step with at most one positive activation, or None if there is none."""
    found = _deciding_stage(network, start)
    return found[0] if found else None


def steps_to_winner(
    network: Maxnet,
    state: State | None = None,
    start: Scores | None = None,
    *,
    working: Working | None = None,
) -> int | Tie | None:
    """Return the fewest steps until at most one activation is positive.

    If that never happens, return the `Tie` that is the reason, or None where there is no tie.
    """
    start = start_of(network, state, start, working)
    step = deciding_step(network, start)
    if working:
        _explain_steps(network, start, STEPS_OF_NO_END if step is None else step, working)
        working.say(
            "At every step, two or more activations are positive."
            if step is None
            else f"Step {step} is the first with at most one positive activation."
        )
    leader = Contest(network, start).leader()
    return leader if step is None and isinstance(leader, Tie) else step


def iterations(
    network: Maxnet,
    state: State | None = None,
    start: Scores | None = None,
    steps: int | None = None,
    *,
    working: Working | None = None,
) -> list[Scores]:
    """Return the start and the activations after each step; by default, to the deciding one."""
    start = start_of(network, state, start, working)
    if steps is None:
        deciding = deciding_step(network, start)
        steps = STEPS_OF_NO_END if deciding is None else deciding
    LISTED_CELLS.enforce(steps * len(start))
    rows, bits = [], 0
    for stage in islice(stages(network, start), steps + 1):
        if (bits := bits + stage.denominator.bit_length() * len(start)) > LISTED_BITS.most:
            raise LISTED_BITS.error()
        rows.append(stage.activations())
    if working:
        _explain_first_step(network, rows, working)
    return rows + rows[-1:] * (steps + 1 - len(rows))


def winner(
    network: Maxnet,
    state: State | None = None,
    start: Scores | None = None,
    *,
    working: Working | None = None,
) -> Winner | Tie:
    """Return the unit with the largest start, or the tie. It warns if the iteration fails."""
    start = start_of(network, state, start, working)
    contest = Contest(network, start)
    leader = contest.leader()
    if working:
        largest, units = working.style.number(max(start)), named(network, contest.leaders)
        shared = "shared by" if isinstance(leader, Tie) else "that of"
        working.say(f"The largest activation at the start is {largest}, {shared} {units}.")
        working.say("A step keeps the units in their order, so no other can overtake.")
    return leader


def iteration_table(network: Maxnet, start: Scores, steps: int, style: Style) -> Table:
    """Return a row for each step; of many, the first and the last few."""
    rows = []
    for step, stage in enumerate(islice(stages(network, start), steps + 1)):
        if steps <= _MOST_ROWS or step < _MOST_ROWS // 2 or step > steps - _LAST_ROWS:
            rows.append([str(step), *(brief(value, style) for value in stage.activations())])
        elif step == _MOST_ROWS // 2:
            rows.append(["..."] + [""] * len(start))
    return Table(["step", *(network.names or map(activation_name, range(len(start))))], rows)


def activation_name(unit: int) -> str:
    return f"a{subscript(unit + 1)}"


def brief(value: Fraction, style: Style) -> str:
    """Return an activation exactly if that is short, and else rounded, with ≈."""
    if max(abs(value.numerator), value.denominator) < 10**_LONGEST_EXACT:
        exact = style.number(value)
        if len(exact) <= _LONGEST_EXACT:
            return exact
    if Fraction(1, 1000) <= abs(value) < 10**9:
        return f"≈{style.rounded(value, 6)}"
    figures = scientific(value, 4 if style.digits is None else style.digits)
    return f"≈{figures.replace('.', ',') if style.comma else figures}"


def ending_remark(network: Maxnet, state: State | None = None, start: Scores | None = None) -> str:
    """Return a warning if the step that ends the competition leaves no unit positive."""
    start = start_of(network, state, start)
    if (found := _deciding_stage(network, start)) is None:
        return Contest(network, start).leader().warning
    step, stage = found
    if stage.numerator(max(stage.starts)) > 0:
        return ""
    return f"Warning: at step {step} no activation is positive, so that step shows no winner."


def _explain_steps(network: Maxnet, start: Scores, steps: int, working: Working) -> None:
    _explain_first_step(network, iterations(network, start=start, steps=min(steps, 1)), working)
    if len(start) <= MOST_UNITS_SHOWN:
        working.add(iteration_table(network, start, steps, working.style))
    else:
        working.say(f"That is done for {counted(steps, 'step')}, with {len(start):,} units.")


def _explain_first_step(network: Maxnet, rows: Sequence[Scores], working: Working) -> None:
    style = working.style
    working.say(f"One step: {network.step_formula}")
    if len(rows) < 2 or len(rows[0]) > MOST_UNITS_SHOWN:
        return
    for unit, (before, after) in enumerate(zip(*rows[:2], strict=True)):
        others = style.factor(sum(rows[0]) - before)
        numbers = f"{style.number(before)} - {style.factor(network.inhibition)}·{others}"
        numbers = f"max({style.join(['0', numbers])})" if network.conventions.clip else numbers
        working.equation(f"{activation_name(unit)}(1)", numbers, style.number(after))
