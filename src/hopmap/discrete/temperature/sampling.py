"""Schedules of temperatures, and one run through them, from a seed or from given numbers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, count, cycle, islice
from random import Random
from typing import NamedTuple

from hopmap.asks.arguments import read_temperature
from hopmap.discrete.dynamics.updates import (
    ZERO,
    Dynamics,
    Probability,
    Temperature,
    Units,
    unit_outcomes,
)
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.limits import STEPS
from hopmap.progress import progress
from hopmap.read.keys import read_keys
from hopmap.read.numbers import read_whole
from hopmap.read.plain import shortened
from hopmap.read.tables import read_items
from hopmap.text.style import counted

_JOB = "A sampled run"
_EXAMPLE = "Write a schedule like [[2, 10], [0.5, 10], [0, 20]] or 2:10 0.5:10 0:20."


class Stage(NamedTuple):
    temperature: Fraction
    steps: int


Schedule = tuple[Stage, ...]


def read_warm(raw: object) -> Fraction:
    """Read a temperature that must be a number above 0."""
    temperature = read_temperature(raw)
    if not (isinstance(temperature, Fraction) and temperature):
        raise InputError("this needs a number above 0, such as 1.")
    return temperature


def read_schedule(raw: object) -> Schedule:
    """Read pairs of a temperature and a number of steps.

    >>> read_schedule("[[0.5, 10], [0, 3]]") == read_schedule("1/2:10 0:3")
    True
    """
    if isinstance(raw, Mapping):
        raw = list(raw.items())
    if isinstance(raw, str) and ":" in raw:
        raw = re.sub(r"(:\d+),", r"\1, ", re.sub(r"\s*:\s*", ":", raw))
    items = read_items(raw)
    if not items:
        raise InputError(f"it is empty. {_EXAMPLE}")
    STEPS.enforce(len(items), "A schedule", "Take more steps at fewer temperatures.")
    stages = []
    for number, item in enumerate(items, 1):
        with located(f"stage {number}"):
            stages.append(_read_stage(item))
    return tuple(stages)


def _parts(item: object) -> Sequence[object]:
    if isinstance(item, Mapping):
        keys = read_keys(item, ("temperature", "steps"))
        return [keys[key] for key in ("temperature", "steps") if key in keys]
    if isinstance(item, str) and not item.startswith(("[", "(")):
        return item.split(":")
    return read_items(item)


def _read_stage(item: object) -> Stage:
    if len(parts := _parts(item)) != 2:
        raise InputError(f"'{shortened(item)}' is not a temperature and its steps. {_EXAMPLE}")
    if not isinstance(temperature := read_temperature(parts[0]), Fraction):
        raise InputError("a schedule needs a number for each temperature.")
    with located("steps"):
        return Stage(temperature, read_whole(parts[1]))


def stage_ends(schedule: Schedule) -> list[int]:
    """Return the number of steps taken by the end of each stage."""
    return list(accumulate(stage.steps for stage in schedule))


def cut(schedule: Schedule, marks: Sequence[int]) -> Iterator[Schedule]:
    """Yield the part of a schedule that leads to each of some ascending step counts."""
    stages, done = [stage for stage in reversed(schedule) if stage.steps], 0
    for mark in marks:
        part = []
        while done < mark and stages:
            temperature, steps = stages.pop()
            taken = min(steps, mark - done)
            part.append(Stage(temperature, taken))
            if taken < steps:
                stages.append(Stage(temperature, steps - taken))
            done += taken
        yield tuple(part)


Turn = tuple[Fraction, Units]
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


def sampled_run(
    network: Hopfield,
    state: State,
    temperature: Temperature = None,
    steps: int | None = None,
    schedule: Schedule | None = None,
    seed: int | None = None,
    numbers: Sequence[Fraction] | None = None,
) -> list[Draw]:
    """Return every unit's update. Without `steps`, a run lasts as long as the `numbers` do."""
    if (seed is None) == (numbers is None):
        raise InputError("sample needs one of 'seed' and 'numbers', such as numbers = [0.3, 0.8].")
    if (temperature is None) == (schedule is None) or (schedule and steps is not None):
        raise InputError("sample needs either 'temperature' (with 'steps') or 'schedule'.")
    if not (schedule or isinstance(temperature, Fraction)):
        raise InputError("temperature: a sampled run needs a number.")
    dynamics = Dynamics.of(network)
    if schedule is None and steps is None and numbers:
        one_step = _turns(dynamics, (Stage(temperature, 1),))
        turns = list(islice(cycle(one_step), -(-len(numbers) // _needs(one_step[:1]))))
    else:
        turns = _turns(dynamics, schedule or (Stage(temperature, 1 if steps is None else steps),))
    if numbers is not None and len(numbers) != _needs(turns):
        raise InputError(
            f"numbers: the run takes {counted(_needs(turns), 'number')}, not {len(numbers):,}. "
            "Each update of a unit takes one, even if its outcome is certain, and a random "
            "choice of the unit takes one before that."
        )
    run: list[Draw] = []
    with progress(_JOB, len(turns)) as advance:
        for draws in draws_of(dynamics, state, turns, iter(numbers) if numbers else seeded(seed)):
            run += draws
            advance(1)
    return run


def _turns(dynamics: Dynamics, schedule: Schedule) -> list[Turn]:
    blocks = dynamics.ordered_blocks or ((),)
    STEPS.enforce(stage_ends(schedule)[-1] * sum(len(block) or 1 for block in blocks), _JOB)
    return [(heat, block) for heat, steps in schedule for block in blocks * steps]


def _needs(turns: Sequence[Turn]) -> int:
    return sum(len(block) or 2 for _, block in turns)


def seeded(seed: int | None) -> Iterator[Fraction]:
    source = Random(seed)
    return (Fraction(source.random()) for _ in count())


def _updated_by(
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


def walk(
    dynamics: Dynamics, start: State, temperature: Fraction, seed: int | None
) -> Iterator[State]:
    """Yield, without end, the state after each block's update in the run of a seed."""
    turns = cycle(_turns(dynamics, (Stage(temperature, 1),)))
    return (draws[-1].state for draws in draws_of(dynamics, start, turns, seeded(seed)))


def draws_of(
    dynamics: Dynamics, state: State, turns: Iterable[Turn], numbers: Iterator[Fraction]
) -> Iterator[list[Draw]]:
    """Yield the updates of each turn."""
    network, blocks = dynamics.network, dynamics.blocks
    for turn, (temperature, block) in enumerate(turns, 1):
        pick = None if block else next(numbers)
        units, draws = block if pick is None else blocks[int(pick * len(blocks))], []
        for unit, field in zip(units, dynamics.fields(state, units), strict=True):
            number = next(numbers)
            chance, state = _updated_by(number, network, state, unit, field, temperature)
            draws.append(Draw(turn, temperature, pick, unit, field, chance, number, state))
        yield draws
