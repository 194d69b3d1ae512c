"""What a user can ask of a figure, read from the text or values given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from hopmap.asks.question import Question
from hopmap.errors import InputError, located, unknown
from hopmap.read.lists import read_choice
from hopmap.read.numbers import read_rational, read_whole


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `draw`. Each view lists those that it takes, and the rest are refused.

    Attributes
    ----------
    temperature
        Every temperature given; none leaves the choice to the view.
    labels
        ``exact`` gives fractions and closed forms, ``decimal`` rounds to `digits`. By default,
        numbers are exact where they are rational at T = 0, unless `digits` are given.
    state, start, run, schedule
        As the user gave them, since the network or the ask reads them. A `run` lists its states,
        or only the first; then it has `steps` updates, and `seed` decides what chance would.
    questions
        Those of the problem that is drawn, where a chart finds a start or a schedule.
    """

    temperature: tuple[Fraction, ...] = ()
    labels: Literal["exact", "decimal"] | None = None
    digits: int | None = None
    decimal_comma: bool = False
    title: str | None = None
    caption: str | None = None
    state: Any = None
    start: Any = None
    run: Any = None
    steps: int | None = None
    seed: int | None = None
    schedule: Any = None
    blank: bool = False
    true_scale: bool = False
    questions: tuple[Question, ...] = ()

    @property
    def sampling(self) -> list[str]:
        """The options given that only a run from a start has a use for."""
        return [key for key in ("steps", "seed") if getattr(self, key) is not None]


def _temperatures(raw: object) -> tuple[Fraction, ...]:
    values = tuple(map(read_rational, raw if isinstance(raw, list | tuple) else [raw]))
    if any(value < 0 for value in values):
        raise InputError("a temperature cannot be negative. Use 0 or more.")
    return values


_READERS: dict[str, Callable[[Any], Any]] = {
    "temperature": _temperatures,
    "labels": lambda raw: read_choice(raw, ("exact", "decimal")),
    "digits": read_whole,
    "decimal_comma": bool,
    "title": str,
    "caption": str,
    "state": lambda raw: raw,
    "start": lambda raw: raw,
    "run": lambda raw: raw,
    "steps": read_whole,
    "seed": read_whole,
    "schedule": lambda raw: raw,
    "blank": bool,
    "true_scale": bool,
}


def read_options(given: Mapping[str, object]) -> Options:
    values = {}
    for name, raw in given.items():
        if name not in _READERS:
            raise unknown("option", name, _READERS)
        with located(name):
            values[name] = _READERS[name](raw)
    return Options(**values)
