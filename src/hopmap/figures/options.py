"""The views, and what a user can ask of them: as options, or through the questions."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from hopmap.asks.arguments import read_temperatures, state_argument
from hopmap.asks.question import Question
from hopmap.competitive.hamming import Hamming
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located, unknown
from hopmap.exact.states import State
from hopmap.networks.build import AnyNetwork, vary
from hopmap.read.keys import read_choice
from hopmap.read.numbers import read_rational, read_whole
from hopmap.read.tables import read_items
from hopmap.text.style import ENGLISH, Locale

COMMON_OPTIONS = ("title", "caption", "slide")
LOAD = ("size", "counts", "runs", "seed", "flips", "activity", "dilution")

_NUMBERS = ("labels", "digits")
_RUN = ("state", "run", "steps", "seed")


class View(NamedTuple):
    """A view is a `function` of this package, from a network and `Options` to a `Figure`.

    It takes these `options` beside the common ones, and networks of these `kinds`. With
    ``temperature`` among them it takes one, and with ``temperatures`` any number. Where
    clamped units are held, the function is given the network of the free ones.
    """

    function: str
    summary: str
    options: tuple[str, ...]
    kinds: tuple[str, ...] = ("hopfield",)
    clamp: Literal["held", "ignored", "refused"] = "held"


VIEWS = {
    "map": View(
        "maps:state_map",
        "Every state at the height of its energy, with the transitions.",
        ("temperatures", *_RUN, "blank", "true_scale", "loops", "energies", *_NUMBERS),
        kinds=("hopfield", "bam"),
    ),
    "cube": View(
        "maps:cube",
        "The states as the corners of a square, a cube or two cubes.",
        ("temperature", *_RUN, "blank", *_NUMBERS),
    ),
    "reach": View(
        "maps:reach",
        "The states that one start can reach at T = 0.",
        (*_RUN, "true_scale", "energies", *_NUMBERS),
        kinds=("hopfield", "bam"),
    ),
    "barriers": View(
        "barriers:tree",
        "The tree of minima and the barriers between them, with basin bars.",
        _NUMBERS,
    ),
    "landscape": View(
        "barriers:landscape",
        "The minima as valleys, true to their energies, barriers and basins.",
        _NUMBERS,
    ),
    "network": View(
        "network:draw",
        "The units with their weights and thresholds.",
        _NUMBERS,
        kinds=("hopfield", "bam", "hamming", "maxnet", "continuous", "rbm"),
        clamp="ignored",
    ),
    "patterns": View(
        "patterns:draw",
        "Stored patterns, spurious states and the steps of a recall, as pixel grids.",
        ("state", "steps", "seed", "recall_only", *_NUMBERS),
        kinds=("hopfield", "bam", "hamming"),
        clamp="refused",
    ),
    "matrix": View(
        "matrix:draw",
        "The weights as a heat map; with a temperature, the transition probabilities.",
        ("temperature", *_NUMBERS),
        kinds=("hopfield", "bam", "hamming", "continuous", "rbm"),
        clamp="ignored",
    ),
    "table": View(
        "matrix:table",
        "Where one state goes in a step, at several temperatures.",
        ("temperatures", "state", *_NUMBERS),
    ),
    "firing": View(
        "temperature:firing",
        "The chance that a unit turns on, against its field, at several temperatures.",
        ("temperatures",),
    ),
    "stationary": View(
        "temperature:stationary",
        "Long-run probabilities against the temperature.",
        ("temperatures", "state", *_NUMBERS),
    ),
    "annealing": View(
        "temperature:chances_along",
        "The chance of a global minimum along a schedule, beside a quench.",
        ("schedule", "state", "digits"),
    ),
    "run": View(
        "temperature:one_run",
        "The energy along one annealing run, beside a quench.",
        ("schedule", "state", "seed", *_NUMBERS),
    ),
    "region": View(
        "region:draw",
        "The values of two parameters that make the patterns stable.",
        ("state", "axes", *_NUMBERS),
        clamp="refused",
    ),
    "recall": View(
        "memory:recall",
        "The chance of recalling each pattern, against the number of flipped bits.",
        ("state", "runs", "seed"),
        clamp="refused",
    ),
    "capacity": View(
        "memory:capacity_chart",
        "The chance of a wrong bit against the number of random patterns.",
        ("size", "digits"),
        clamp="refused",
    ),
    "load": View(
        "memory:load",
        "Recall against the number of random patterns: an experiment beside the theory.",
        (*LOAD, "digits"),
        clamp="refused",
    ),
    "maxnet": View(
        "activations:competition",
        "The activations of a competition, step by step.",
        ("state", "start", "steps", *_NUMBERS),
        kinds=("maxnet", "hamming"),
    ),
    "portrait": View(
        "activations:portrait",
        "The flow and the equilibria of two continuous units.",
        ("state", "start", *_NUMBERS),
        kinds=("continuous",),
    ),
    "page": View(
        "explorer:draw",
        "The map as a web page, to step and run in class. Save it as .html.",
        ("temperatures", "state", "true_scale", *_NUMBERS),
        kinds=("hopfield", "bam"),
        clamp="refused",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `draw`, with the `questions` and the `locale` of the problem that is drawn.

    Those of the type `object` stay as given, for the view to read.
    """

    temperature: tuple[Fraction, ...] = ()
    labels: Literal["exact", "decimal"] | None = None
    digits: int | None = None
    locale: Locale = ENGLISH
    title: str | None = None
    caption: str | None = None
    state: object = None
    start: object = None
    run: object = None
    steps: int | None = None
    seed: int | None = None
    schedule: object = None
    footer: bool = True
    blank: bool = False
    true_scale: bool = False
    slide: bool = False
    loops: bool = False
    energies: bool = False
    recall_only: bool = False
    axes: object = None
    runs: int | None = None
    size: int | None = None
    counts: object = None
    flips: object = None
    activity: object = None
    dilution: object = None
    questions: tuple[Question, ...] = ()

    @property
    def sampling(self) -> list[str]:
        """The options given that only a run from a start has a use for."""
        return [key for key in ("steps", "seed") if getattr(self, key) is not None]


def _temperatures(raw: object) -> tuple[Fraction, ...]:
    values = tuple(map(read_rational, [raw] if isinstance(raw, str) else read_items(raw)))
    if any(value < 0 for value in values):
        raise InputError("a temperature cannot be negative. Use 0 or more.")
    return values


OPTIONS = tuple(x.name for x in fields(Options) if x.name not in ("locale", "questions", "footer"))
_READERS: dict[str, Callable[[object], object]] = {
    "temperature": _temperatures,
    "labels": lambda raw: read_choice(raw, ("exact", "decimal")),
    **dict.fromkeys(("digits", "steps", "seed", "runs", "size"), read_whole),
    **dict.fromkeys(("title", "caption"), str),
}


def read_options(given: Mapping[str, object]) -> Options:
    values: dict[str, Any] = {}
    for name, raw in given.items():
        if name not in OPTIONS:
            raise unknown("option", name, OPTIONS)
        with located(name):
            values[name] = _READERS[name](raw) if name in _READERS else raw
    return Options(**values)


def borrowing(
    network: AnyNetwork, options: Options, *keys: str, ask: str | None = None
) -> tuple[AnyNetwork, Options]:
    """If the user gave none of `keys`, take them from the first question that gives any.

    Its conventions come with them, and so does its state. A question that holds other units than
    the network does is passed over.
    """
    missing = [key for key in (*keys, "state") if getattr(options, key) is None]
    if set(keys) <= set(missing):
        for question in options.questions:
            is_alike = "clamp" not in question.conventions
            if ask in (None, question.ask) and question.arguments.keys() & keys and is_alike:
                found = {key: raw for key, raw in question.arguments.items() if key in missing}
                return vary(network, question.conventions), replace(options, **found)
    return network, options


def read_free(raw: object, network: Hopfield | Hamming, extra: str = "") -> State:
    """Read a state in full, or a pattern's name, and leave out the units that a clamp holds."""
    read = state_argument("state", "", extra).read
    if isinstance(network, Hopfield) and network.whole is not network:
        return network.whole.narrowed(State(read(raw, network.whole)))
    return State(read(raw, network))


def state_of(options: Options, network: Hopfield | Hamming, extra: str = "") -> State | None:
    """Read the option `state`, if it is given."""
    with located("state"):
        return None if options.state is None else read_free(options.state, network, extra)


def asked_temperatures(options: Options) -> list[Fraction]:
    """Return the numbers that the questions give as temperatures, from the lowest."""
    raws = (q.arguments["temperature"] for q in options.questions if "temperature" in q.arguments)
    with located("temperature"):
        asked = {t for raw in raws for t in read_temperatures(raw)}
    return sorted(t for t in asked if isinstance(t, Fraction))


def temperatures_or(
    options: Options, usual: Iterable[Fraction], most: int | None = None
) -> list[Fraction]:
    """Return those given, or else the `most` lowest of the questions, or else the `usual` ones."""
    asked = asked_temperatures(options)[:most]
    return sorted(set(options.temperature or (asked if any(asked) else usual)))
