"""One run at T > 0, from a seed or from the random numbers that an exercise supplies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count
from random import Random
from typing import NamedTuple

from hopmap.discrete.dynamics.fields import explain_firing_rules
from hopmap.discrete.dynamics.runs import change_text
from hopmap.discrete.dynamics.telling import most_rows
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.schedules import Schedule, Stage, stage_ends
from hopmap.discrete.unit_rule import ZERO, Probability, Temperature, unit_outcomes
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.limits import Limit
from hopmap.progress import progress
from hopmap.text.document import Table
from hopmap.text.style import counted
from hopmap.text.working import Working

UPDATES = Limit("A sampled run", 100_000, "updates of a unit", "Take fewer steps.")

Turn = tuple[Fraction, tuple[int, ...]]
"""A temperature, and the units that update at once; none where a number is to pick one."""


class Draw(NamedTuple):
    """One unit's update: `number` fell below `chance` or not, which left `state`."""

    turn: int
    temperature: Fraction
    pick: Fraction | None
    unit: int
    field: Fraction
    chance: Probability
    number: Fraction
    state: State


def sample(
    network: Hopfield,
    state: State,
    temperature: Temperature = None,
    steps: int | None = None,
    schedule: Schedule | None = None,
    seed: int | None = None,
    numbers: Sequence[Fraction] | None = None,
    *,
    working: Working | None = None,
) -> list[State]:
    """Return the state after each update: each single one, unless they are synchronous.

    `sample_remark` says how the random numbers are used. Under sequential update a step is a
    pass. Without `steps`, a run at one `temperature` lasts as long as the `numbers` do.
    """
    if (seed is None) == (numbers is None):
        raise InputError("sample needs one of 'seed' and 'numbers', such as numbers = [0.3, 0.8].")
    if (temperature is None) == (schedule is None) or (schedule and steps is not None):
        raise InputError("sample needs either 'temperature' (with 'steps') or 'schedule'.")
    if not (schedule or isinstance(temperature, Fraction)):
        raise InputError("temperature: a sampled run needs a number.")
    if schedule is None and steps is None and numbers:
        one_step = _turns(network, (Stage(temperature, 1),))
        turns = [
            one_step[i % len(one_step)] for i in range(-(-len(numbers) // _needs(one_step[:1])))
        ]
    else:
        turns = _turns(network, schedule or (Stage(temperature, 1 if steps is None else steps),))
    if numbers is not None and len(numbers) != _needs(turns):
        raise InputError(
            f"numbers: the run takes {counted(_needs(turns), 'number')}, not {len(numbers):,}. "
            f"{sample_remark(network)}"
        )
    draws = list(_draws(network, state, turns, iter(numbers) if numbers else seeded(seed)))
    if working:
        working.say(network.field_formula)
        explain_firing_rules(network, (heat for heat, _ in turns), working)
        working.add(_table(network, state, draws, working, exactly=numbers is not None))
    return list({draw.turn: draw.state for draw in draws}.values())


def sample_remark(network: Hopfield, seed: int | None = None, **_: object) -> str:
    """Say how the random numbers are used."""
    takes = {
        "random": "Each update takes two numbers, u to pick unit "
        f"floor({network.size}·u) + 1 and then r",
        "sequential": "Each unit in turn takes one number r",
        "synchronous": "In each step every unit, from the first to the last, takes one number r",
    }
    metropolis = network.conventions.firing == "metropolis"
    rule = "flips if r < P(flip)" if metropolis else "is on if r < P(on), and otherwise off"
    source = "" if seed is None else f" The numbers are those of Python's random.Random({seed})."
    return (
        f"{takes[network.conventions.update]}. The unit {rule}. A number is taken even where "
        f"the outcome is certain.{source}"
    )


def _turns(network: Hopfield, schedule: Schedule) -> list[Turn]:
    blocks = network.step_blocks or ((),)
    UPDATES.enforce(stage_ends(schedule)[-1] * sum(len(block) or 1 for block in blocks))
    return [(heat, block) for heat, steps in schedule for block in blocks * steps]


def _needs(turns: Sequence[Turn]) -> int:
    return sum(len(block) or 2 for _, block in turns)


def seeded(seed: int | None) -> Iterator[Fraction]:
    source = Random(seed)
    return (Fraction(source.random()) for _ in count())


def updated_by(
    number: Fraction,
    network: Hopfield,
    state: State,
    unit: int,
    field: Fraction,
    temperature: Fraction,
) -> tuple[Probability, State]:
    """Return the chance that a random `number` is compared with, and the state that results."""
    row = unit_outcomes(network, state, unit, field, temperature)
    flips_off = network.conventions.firing == "metropolis" and state.is_on(unit)
    tried = network.units.with_unit(state, unit, not flips_off)
    chance = row.pop(tried, ZERO)
    return chance, tried if number < chance else next(iter(row))


def _draws(
    network: Hopfield, state: State, turns: Sequence[Turn], numbers: Iterator[Fraction]
) -> Iterator[Draw]:
    with progress(UPDATES.job, len(turns)) as advance:
        for turn, (temperature, block) in enumerate(turns, 1):
            pick = None if block else next(numbers)
            units = block if pick is None else (int(pick * network.size),)
            for unit, field in [(unit, network.field(state, unit)) for unit in units]:
                number = next(numbers)
                chance, state = updated_by(number, network, state, unit, field, temperature)
                yield Draw(turn, temperature, pick, unit, field, chance, number, state)
            advance(1)


def _table(
    network: Hopfield, start: State, draws: Sequence[Draw], working: Working, exactly: bool
) -> Table:
    style, most = working.style, most_rows(network)

    def drawn(number: Fraction) -> str:
        return replace(style, decimal=True).number(number) if exactly else style.rounded(number, 4)

    befores = [start, *(draw.state for draw in draws[:most])]
    rows = [
        [
            *(str(draw.turn), style.temperature(draw.temperature)),
            *([] if draw.pick is None else [drawn(draw.pick)]),
            *(network.unit_label(draw.unit), style.number(draw.field), working.cell(draw.chance)),
            *(drawn(draw.number), "yes" if draw.number < draw.chance else "no"),
            change_text(before, draw.state),
        ]
        for draw, before in zip(draws[:most], befores, strict=False)
    ]
    chance = "P(flip)" if network.conventions.firing == "metropolis" else "P(on)"
    picks = ["u"] * (network.conventions.update == "random")
    caption = f"The first {most} of {len(draws):,} rows." * (len(draws) > most)
    return Table(
        ["update", "T", *picks, "unit", "h", chance, "r", "r < P", "state"], rows, "", caption
    )
