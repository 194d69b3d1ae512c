"""Schedules of temperatures."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from hopmap.asks.arguments import read_temperature
from hopmap.errors import InputError, located
from hopmap.limits import STEPS
from hopmap.read.lists import read_items, read_keys
from hopmap.read.numbers import read_whole, shortened

_EXAMPLE = "Write a schedule like [[2, 10], [0.5, 10], [0, 20]] or 2:10 0.5:10 0:20."


class Stage(NamedTuple):
    temperature: Fraction
    steps: int


Schedule = tuple[Stage, ...]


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
            part.append(Stage(temperature, taken := min(steps, mark - done)))
            if taken < steps:
                stages.append(Stage(temperature, steps - taken))
            done += taken
        yield tuple(part)
