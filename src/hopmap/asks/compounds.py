"""The kinds of value that hold others: lists, matrices, sets and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import groupby
from math import prod
from typing import Any

from hopmap.asks.kinds import CORRECT, MANY, ROUNDED, WRONG, Comparison, Context, Kind
from hopmap.asks.scalars import NUMBER, PROBABILITY, STATE, Number
from hopmap.errors import InputError
from hopmap.exact.distributions import Outcomes
from hopmap.exact.states import State
from hopmap.read.answers import read_answered_matrix, read_list, read_set, read_table
from hopmap.read.numbers import Written
from hopmap.text.document import Block, Lines, Table
from hopmap.text.style import Style, counted

_MOST_NAMED = 6


def combined(parts: Sequence[tuple[str, Comparison, str]]) -> Comparison:
    """Join the comparisons of entries, each with its place and its true value."""
    wrong = [(place, true) for place, part, true in parts if not part.is_right]
    if not wrong:
        return CORRECT if all(part.match == "correct" for _, part, _ in parts) else ROUNDED
    place, true = wrong[0]
    more = f" ({len(wrong)} of {len(parts)} entries differ)" * (len(wrong) > 1)
    share = 1 - Fraction(len(wrong), len(parts))
    causes = {part.cause for _, part, _ in parts if not part.is_right}
    cause = causes.pop() if len(causes) == 1 else ""
    return Comparison("wrong", f"{place} should be {true}{more}", share, cause)


def compare_entries(
    kind: Kind, entries: Iterable[tuple[str, Any, Any]], context: Context
) -> Comparison:
    """Compare entries of one kind: each is its place, the answer's value and the true one."""
    parts, shows_work = [], False
    for place, given, true in entries:
        shows_work = shows_work or not (isinstance(given, Written) and given.value == 0)
        part = kind.compare(given, true, context)
        if context.is_brief and not part.is_right:
            return WRONG
        shown = "" if part.is_right else kind.show(true, context.network.style(digits=4))
        parts.append((place, part, shown))
    # Many true entries are 0, so nothing but zeros would earn much of the mark.
    return combined(parts) if shows_work else replace(combined(parts), share=Fraction(0))


@dataclass(frozen=True)
class ListOf(Kind):
    """Values in order. `place` names a position: a unit, an update."""

    item: Kind
    place: str = "unit"

    def read(self, raw: object, context: Context) -> tuple[Any, ...]:
        read_item, symbols = partial(self.item.read, context=context), context.network.symbols
        return tuple(read_list(raw, read_item, symbols, of_numbers=isinstance(self.item, Number)))

    def compare(self, answer: Sequence[Any], truth: Sequence[Any], context: Context) -> Comparison:
        if self.place == "unit" or not answer:
            if len(answer) != len(truth):
                raise InputError(f"{_miscount(answer, truth)}.")
            return self._in_step(answer, truth, context)
        start = context.arguments.get("state")
        # A run may be written with its start, or without.
        readings = [answer, *[answer[1:]] * (len(answer) > 1 and answer[0] == start)]
        readings.sort(key=lambda run: abs(len(run) - len(truth)))
        best = max(
            (self._in_step(run, truth, context) for run in readings),
            key=lambda comparison: (comparison.is_right, comparison.share),
        )
        changes = [[state for state, _ in groupby([start, *run])] for run in (answer, truth)]
        if changes[0] == changes[1] and not best.is_right:
            detail = "an update that changes nothing counts too; give the state after each"
            return Comparison("wrong", detail, best.share, "idle-updates")
        return best

    def _in_step(self, answer: Sequence[Any], truth: Sequence[Any], context: Context) -> Comparison:
        pairs = enumerate(zip(answer, truth, strict=False), 1)
        common = compare_entries(self.item, ((f"{self.place} {i}", *p) for i, p in pairs), context)
        if len(answer) == len(truth):
            return common
        lengths = sorted((len(answer), len(truth)))
        share = (1 if common.is_right else common.share) * Fraction(*lengths)
        detail = "; ".join(filter(None, [common.detail, _miscount(answer, truth)]))
        return Comparison("wrong", detail, share)

    def choices(self, answer: Sequence[Any], context: Context) -> int:
        return prod(self.item.choices(entry, context) for entry in answer[:_MOST_NAMED])

    def show(self, value: Sequence[Any], style: Style) -> str:
        return f"({style.join(self.item.show(entry, style) for entry in value)})"

    def plain(self, value: Sequence[Any], style: Style) -> list[Any]:
        return [self.item.plain(entry, style) for entry in value]

    def blocks(self, value: Sequence[Any], style: Style) -> list[Block]:
        rows = [[str(i), self.item.show(entry, style)] for i, entry in enumerate(value, 1)]
        return [Table([self.place, "state" if self.item is STATE else "value"], rows)]


def _miscount(answer: Sequence[Any], truth: Sequence[Any]) -> str:
    return f"it has {counted(len(answer), 'value')}, not {len(truth)}"


class MatrixKind(Kind):
    def read(self, raw: object, context: Context) -> list[list[Written]]:
        return read_answered_matrix(raw, partial(NUMBER.read, context=context))

    def compare(self, answer: list[list[Written]], truth: Any, context: Context) -> Comparison:
        if 1 in (len(answer), len(answer[0])):  # A plain list, taken row by row.
            flat, (height, width) = [entry for row in answer for entry in row], truth.shape
            if len(flat) != height * width:
                raise InputError(f"it is not a {height} by {width} matrix. Write it like 0 1; 1 0.")
            answer = [flat[start : start + width] for start in range(0, len(flat), width)]
        if (len(answer), len(answer[0])) != truth.shape:
            found, wanted = f"{len(answer)} by {len(answer[0])}", "{} by {}".format(*truth.shape)
            if (len(answer[0]), len(answer)) != truth.shape:
                raise InputError(f"it is {found}, but the matrix is {wanted}.")
            return Comparison("wrong", f"the matrix is {wanted}, not {found}")
        entries = (
            (f"row {i}, column {j}", *pair)
            for i, rows in enumerate(zip(answer, truth, strict=True), 1)
            for j, pair in enumerate(zip(*rows, strict=True), 1)
        )
        return compare_entries(NUMBER, entries, context)

    def show(self, value: Any, style: Style) -> str:
        return f"[{style.join(f'[{style.join(row)}]' for row in value.texts(style.number))}]"

    def plain(self, value: Any, style: Style) -> list[list[str]]:
        return list(value.texts(style.number))

    def blocks(self, value: Any, style: Style) -> list[Block]:
        return [value.table(style)]


@dataclass(frozen=True)
class SetOf(Kind):
    """Values in any order. They must be hashable, and equal only if the same."""

    item: Kind
    heading: str = "state"

    def read(self, raw: object, context: Context) -> frozenset[Any]:
        return read_set(raw, partial(self.item.read, context=context), context.network.symbols)

    def compare(self, answer: frozenset[Any], truth: Any, context: Context) -> Comparison:
        true = frozenset(truth)
        if answer == true:
            return CORRECT
        if context.is_brief:
            return WRONG
        faults = []
        for fault, items in (("missing", true - answer), ("extra", answer - true)):
            texts = sorted(State(self.item.show(item, Style())) for item in items)
            more = f" and {len(texts) - _MOST_NAMED:,} more" * (len(texts) > _MOST_NAMED)
            faults += [f"{fault}: {', '.join(texts[:_MOST_NAMED])}{more}"] * bool(texts)
        share = Fraction(len(answer & true), len(answer | true))
        return Comparison("wrong", "; ".join(faults), share)

    def choices(self, answer: frozenset[Any], context: Context) -> int:
        return prod(self.item.choices(item, context) for item in list(answer)[:_MOST_NAMED]) * 4

    def show(self, value: Any, style: Style) -> str:
        return "{" + style.join(self.item.show(item, style) for item in _ordered(value)) + "}"

    def plain(self, value: Any, style: Style) -> list[Any]:
        return [self.item.plain(item, style) for item in _ordered(value)]

    def blocks(self, value: Any, style: Style) -> list[Block]:
        rows = [[self.item.show(item, style)] for item in _ordered(value)]
        return [Table([self.heading], rows) if rows else Lines(["none"])]


def _ordered(items: Any) -> Any:
    return sorted(items) if isinstance(items, frozenset | set) else items


STATES = SetOf(STATE)


class Attractor(Kind):
    """Where a run ends: a `State`, or a cycle as the frozenset of its states."""

    def read(self, raw: object, context: Context) -> Any:
        states = STATES.read(raw, context)
        return next(iter(states)) if len(states) == 1 else states

    def compare(self, answer: Any, truth: Any, context: Context) -> Comparison:
        if isinstance(answer, str) and isinstance(truth, str):
            return STATE.compare(State(answer), State(truth), context)
        return STATES.compare(_as_set(answer), _as_set(truth), context)

    def choices(self, answer: Any, context: Context) -> int:
        return STATE.choices(State(answer), context) if isinstance(answer, str) else MANY

    def show(self, value: Any, style: Style) -> str:
        return value if isinstance(value, str) else STATES.show(value, style)

    def plain(self, value: Any, style: Style) -> Any:
        return value if isinstance(value, str) else STATES.plain(value, style)


def _as_set(attractor: Any) -> frozenset[State]:
    return frozenset([attractor] if isinstance(attractor, str) else attractor)  # type: ignore[list-item]


@dataclass(frozen=True)
class TableOf(Kind):
    """Numbers by key, written ``011: 2/3, 010: 1/3``. A key that is left out has 0."""

    key: Kind = STATE
    heading: str = "state"
    item: Number = PROBABILITY

    def read(self, raw: object, context: Context) -> dict[Any, Written]:
        read_key, read_item = (partial(x.read, context=context) for x in (self.key, self.item))
        return read_table(raw, read_key, read_item, partial(self.implied_keys, context=context))

    def implied_keys(self, count: int, context: Context) -> Sequence[Any] | None:
        """Return the keys that a plain list of `count` numbers stands for, if it can."""
        if self.key is STATE and count == 2**context.network.size:
            return list(context.network.units.every_state(context.network.size))
        return None

    def compare(self, answer: dict[Any, Written], truth: Any, context: Context) -> Comparison:
        # An entry may be left out if it rounds to 0 at the precision of those given.
        claimed = [entry.decimals for entry in answer.values() if entry.decimals]
        absent = Written(Fraction(0), max(claimed, default=None))
        named = [key for key, entry in answer.items() if entry.value != 0]
        entries = (
            (self.key.show(key, Style()), answer.get(key, absent), truth.get(key, Fraction(0)))
            for key in dict.fromkeys([*truth, *named])
        )
        return compare_entries(self.item, entries, context)

    def show(self, value: Any, style: Style) -> str:
        pairs = (f"{self.key.show(k, style)}: {self.item.show(v, style)}" for k, v in value.items())
        return "{" + style.join(pairs) + "}"

    def plain(self, value: Any, style: Style) -> dict[str, Any]:
        return {self.key.show(key, style): self.item.plain(v, style) for key, v in value.items()}

    def blocks(self, value: Any, style: Style) -> list[Block]:
        columns = [self.heading, "probability" if self.item.is_probability else "value"]
        rows = [[self.key.show(key, style), self.item.show(v, style)] for key, v in value.items()]
        if style.warm and len(rows) <= 16:
            exact = [self.item.closed_form(entry, style) for entry in value.values()]
            if all(exact) and exact != [row[1] for row in rows]:
                columns.append("exactly")
                rows = [[*row, form] for row, form in zip(rows, exact, strict=True)]
        return [Table(columns, rows)]


@dataclass(frozen=True)
class OutcomesOf(SetOf):
    """The set of outcomes where chance decides. Naming just one of them is wrong."""

    heading: str = "outcome"

    def compare(self, answer: frozenset[Any], truth: Any, context: Context) -> Comparison:
        if answer in truth:  # The states of one cycle, read as several outcomes.
            answer = frozenset([answer])
        if len(answer) != 1 or (named := next(iter(answer))) not in truth:
            return super().compare(answer, truth, context)
        chance, shown = Style().brief(truth[named]), self.item.show(named, Style())
        detail = f"chance decides: {shown} has probability {chance}"
        return Comparison("wrong", detail, Fraction(1, len(truth)), "one-outcome")

    def blocks(self, value: Any, style: Style) -> list[Block]:
        return TableOf(self.item, self.heading).blocks(value, style)


def or_outcomes(kind: Kind, value: object) -> Kind:
    """Return `kind`, or the set of its outcomes if chance decided `value`."""
    return OutcomesOf(kind) if isinstance(value, Outcomes) else kind


MATRIX, ATTRACTOR = MatrixKind(), Attractor()
