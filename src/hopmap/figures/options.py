"""What a user can ask of a figure, read from the values given or from the questions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from hopmap.asks.arguments import read_temperatures, state_argument
from hopmap.asks.question import Question
from hopmap.competitive.hamming.network import Hamming
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located, unknown
from hopmap.exact.states import State
from hopmap.networks.build import AnyNetwork, vary
from hopmap.read.lists import read_choice
from hopmap.read.numbers import read_rational, read_whole
from hopmap.read.states import read_state
from hopmap.text.style import ENGLISH, Locale


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `draw`, with the `questions` and the `locale` of the problem that is drawn.

    `state`, `start`, `run`, `schedule` and `axes` stay as given, for the view to read.
    """

    temperature: tuple[Fraction, ...] = ()
    labels: Literal["exact", "decimal"] | None = None
    digits: int | None = None
    locale: Locale = ENGLISH
    title: str | None = None
    caption: str | None = None
    state: Any = None
    start: Any = None
    run: Any = None
    steps: int | None = None
    seed: int | None = None
    schedule: Any = None
    footer: bool = True
    blank: bool = False
    true_scale: bool = False
    slide: bool = False
    loops: bool = False
    energies: bool = False
    recall_only: bool = False
    axes: Any = None
    runs: int | None = None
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
    "slide": bool,
    "loops": bool,
    "energies": bool,
    "recall_only": bool,
    "axes": lambda raw: raw,
    "runs": read_whole,
}


def read_options(given: Mapping[str, object]) -> Options:
    values = {}
    for name, raw in given.items():
        if name not in _READERS:
            raise unknown("option", name, _READERS)
        with located(name):
            values[name] = _READERS[name](raw)
    return Options(**values)


def borrowing(
    network: AnyNetwork,
    options: Options,
    keys: Sequence[str],
    ask: str | None = None,
    also: Sequence[str] = (),
) -> tuple[AnyNetwork, Options]:
    """If the user gave none of `keys`, take them from the first question that gives any.

    Its conventions come with them, and so do the arguments `also`. A question that holds other
    units than the network does is passed over.
    """
    missing = [key for key in (*keys, *also) if getattr(options, key) is None]
    if set(keys) <= set(missing):
        for question in options.questions:
            is_alike = "clamp" not in question.conventions
            if ask in (None, question.ask) and question.arguments.keys() & keys and is_alike:
                found = {key: raw for key, raw in question.arguments.items() if key in missing}
                return vary(network, question.conventions), replace(options, **found)
    return network, options


def read_free(raw: object, network: Hopfield, extra: str = "") -> State:
    """Read a state in full, or a pattern's name, and leave out the units that a clamp holds."""
    whole = network.whole
    state: State = state_argument("state", "", extra).read(raw, whole)
    return state if whole is network else whole.narrowed(state)


def state_of(raw: object, network: Hopfield | Hamming, extra: str = "") -> State | None:
    with located("state"):
        if raw is None:
            return None
        if isinstance(network, Hopfield):
            return read_free(raw, network, extra)
        return read_state(raw, network.units, network.size, extra, getattr(network, "shape", None))


def asked_temperatures(options: Options) -> list[Fraction]:
    """Return the numbers that the questions give as temperatures, from the lowest."""
    raws = (q.arguments["temperature"] for q in options.questions if "temperature" in q.arguments)
    with located("temperature"):
        return sorted(
            {t for raw in raws for t in read_temperatures(raw) if isinstance(t, Fraction)}
        )
