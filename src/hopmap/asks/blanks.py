"""The boxes that an answer is written in, on paper, in Moodle and in the browser.

A blank has the shape of the answer, and gives nothing away: a table lists every state.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

from hopmap.asks.ask import Trait
from hopmap.asks.compounds import AttractorKind, Key, ListOf, MatrixKind, OutcomesOf, SetOf, TableOf
from hopmap.asks.kinds import STATE, Boolean, Context, Count, Kind, NumberKind, StateKind
from hopmap.asks.question import Evaluation
from hopmap.exact.states import State
from hopmap.text.message import say, say_as

BoxContent: TypeAlias = Literal["number", "unit", "state", "line", "choice", "tick"]

MOST_BOXES_ACROSS = 12
MOST_UNITS_TABULATED = 4
_LINES_OF_AN_ESSAY = 6
MISSING = "?"
"""What keeps the place of a box that was left empty."""


@dataclass(frozen=True)
class Box:
    """One place to write in, with the `value` of that `kind` which belongs there.

    A ``line`` takes any text, a ``unit`` one unit's value, and a ``tick`` any mark. A ``choice``
    takes one of the `choices`: each is what the answer then says, with its label. A box whose
    `value` is None stays empty in a right answer.
    """

    holds: BoxContent
    kind: Kind
    value: Any
    choices: Sequence[tuple[str, object]] = ()


@dataclass(frozen=True)
class Blank:
    """Rows of cells, each a `Box` or something printed, under `columns` if they have headings.

    `joined` takes what is in the boxes, row by row, and returns the answer as one text.

    Attributes
    ----------
    lines
        How many lines of handwriting a ``line`` takes.
    is_example
        Whether other values than those in the boxes are right too.
    handwritten
        The blank for paper, if a pen needs fewer boxes than a form does.
    """

    rows: Sequence[Sequence[object]]
    joined: Callable[[Sequence[str]], str]
    columns: Sequence[object] = ()
    has_brackets: bool = False
    lines: int = 1
    is_example: bool = False
    handwritten: "Blank | None" = None

    @property
    def is_line(self) -> bool:
        """Whether it is one place for any text, which says nothing of the answer's form."""
        return len(self.rows) == len(self.rows[0]) == 1 and self.boxes[0].holds == "line"

    @property
    def boxes(self) -> list[Box]:
        return [cell for row in self.rows for cell in row if isinstance(cell, Box)]

    def answer(self, texts: Sequence[str]) -> str:
        """Return the answer in the boxes, which is empty if they all are."""
        stripped = [text.strip() for text in texts]
        return self.joined(stripped) if any(stripped) else ""


@runtime_checkable
class Shaped(Protocol):
    """A kind of value that has a blank of its own."""

    def blank(self, value: Any, context: Context) -> Blank | None: ...


def chance_may_decide(truth: Evaluation) -> bool:
    """Return whether the conventions alone leave room for several outcomes."""
    conventions, keys = truth.network.conventions, truth.convention_keys
    is_random = "update" in keys and conventions.update == "random"
    return Trait.RUN in truth.ask.traits and (is_random or conventions.tie == "coin")


def blank_of(truth: Evaluation) -> Blank:
    """Return the blank for a question. One with no shape, or too large for boxes, gets a line."""
    kind, value = truth.kind, truth.value
    if truth.question.is_essay:
        lines = truth.arguments.get("lines", _LINES_OF_AN_ESSAY)
        return line(kind, truth.question.answer or "", lines)
    if chance_may_decide(truth) or isinstance(kind, OutcomesOf):
        return line(kind, value, lines=2)
    lines = 2 if isinstance(kind, SetOf | TableOf | ListOf | MatrixKind) else 1
    return _shaped(kind, value, truth.context) or line(kind, value, lines)


def line(kind: Kind, value: object, lines: int = 1) -> Blank:
    return replace(single("line", kind, value), lines=lines)


def single(
    holds: BoxContent, kind: Kind, value: object, choices: Sequence[tuple[str, object]] = ()
) -> Blank:
    return Blank([[Box(holds, kind, value, choices)]], lambda texts: texts[0])


def _shaped(kind: Kind, value: Any, context: Context) -> Blank | None:
    is_formula = context.network.symbols or str(context.arguments.get("temperature")) == "T"
    match kind:
        case Shaped():
            return kind.blank(value, context)
        case Boolean():
            labels = say_as("answer", "yes"), say_as("answer", "no")
            return single("choice", kind, value, list(zip(("true", "false"), labels, strict=True)))
        case NumberKind() | Count() if not is_formula:
            return single("number", kind, value)
        case StateKind() if len(value) <= MOST_BOXES_ACROSS:
            return vector(unit_boxes(value))
        case AttractorKind() if _always_rests(context.network) and isinstance(value, State):
            return _shaped(STATE, value, context)
        case ListOf(NumberKind() | Count() as item) if len(value) <= MOST_BOXES_ACROSS:
            return vector([Box("line" if is_formula else "number", item, x) for x in value])
        case ListOf(StateKind() as item, place) if 0 < len(value) <= MOST_BOXES_ACROSS:
            boxes = [Box("state", item, state) for state in value]
            return Blank([[say("state"), *boxes]], _listed, [place, *range(1, len(value) + 1)])
        case MatrixKind() if max(value.shape) <= MOST_BOXES_ACROSS:
            return grid([[Box("number", NumberKind(), entry) for entry in row] for row in value])
        case SetOf(item) if item is STATE and (states := _every_state(context)):
            return _ticks(states, value)
        case TableOf(Count(), _, item) if 0 < len(value) <= MOST_BOXES_ACROSS:
            return table(kind, list(value), value, item)
        case TableOf(StateKind(), _, item) if _is_complete(value) and not is_formula:
            return table(kind, list(value), value, item)
        case TableOf(key, _, item) if key is STATE and not is_formula:
            states = _every_state(context)
            if states and set(value) <= set(states):
                return table(kind, states, value, item)
    return None


def _every_state(context: Context) -> list[State]:
    network = context.network
    is_small = getattr(network, "size", MOST_UNITS_TABULATED + 1) <= MOST_UNITS_TABULATED
    return list(network.every_state()) if is_small and hasattr(network, "every_state") else []


def _is_complete(values: Mapping[State, object]) -> bool:
    """Return whether a small table has every state of some units, such as those of one layer."""
    units = len(next(iter(values), ""))
    return units <= MOST_UNITS_TABULATED and len(values) == 2**units


def _always_rests(network: Any) -> bool:
    """Return whether no run can end in a cycle, for which one state's boxes would not do."""
    return bool(network.conventions.update == "sequential" and network.is_classical)


def unit_boxes(state: State) -> list[Box]:
    return [Box("unit", STATE, State(mark)) for mark in state]


def _listed(texts: Sequence[str]) -> str:
    return "; ".join(text or MISSING for text in texts)


def vector(boxes: Sequence[Box]) -> Blank:
    return Blank([boxes], lambda texts: f"({_listed(texts)})", has_brackets=True)


def grid(rows: Sequence[Sequence[Box]]) -> Blank:
    def lines(texts: Sequence[str]) -> Iterator[str]:
        width = len(rows[0])
        return (f"[{_listed(texts[i : i + width])}]" for i in range(0, len(texts), width))

    return Blank(rows, lambda texts: f"[{'; '.join(lines(texts))}]", has_brackets=True)


def table(
    kind: TableOf, keys: Sequence[Key], values: Mapping[Key, object], item: NumberKind
) -> Blank:
    """Return a box under each key. One that is left empty says 0."""
    boxes = [Box("number", item, values.get(key, 0)) for key in keys]

    def joined(texts: Sequence[str]) -> str:
        return "; ".join(f"{key}: {text}" for key, text in zip(keys, texts, strict=True) if text)

    return Blank(
        [[kind.item_heading, *boxes]], joined, [kind.heading, *map(kind.key.formula, keys)]
    )


def _ticks(states: Sequence[State], chosen: Sequence[State]) -> Blank:
    ticks = [Box("tick", Boolean(), state in chosen) for state in states]
    names = [*states, "none"]

    def joined(texts: Sequence[str]) -> str:
        return "; ".join(name for name, text in zip(names, texts, strict=True) if text)

    none = Box("tick", Boolean(), not chosen)
    return Blank([[*ticks, none]], joined, [*states, say_as("empty set", "none")])
