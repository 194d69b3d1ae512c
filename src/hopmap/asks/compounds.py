"""The kinds of value that hold others: lists, matrices, sets and tables."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import count, groupby
from math import prod
from typing import Any, TypeVar, cast

from hopmap.asks.kinds import (
    CORRECT,
    MANY,
    NUMBER,
    PROBABILITY,
    ROUNDED,
    STATE,
    WRONG,
    Comparison,
    Context,
    Kind,
    NumberKind,
)
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.read.answers import read_answered_matrix, read_list, read_set, read_table
from hopmap.read.numbers import Written
from hopmap.read.states import read_state
from hopmap.text.document import Block, Lines, Table, matrix_table
from hopmap.text.formats import Displayed
from hopmap.text.formula import between, brief, in_style, math
from hopmap.text.message import listed, say, say_as, say_count, together
from hopmap.text.style import Style, counted
from hopmap.text.values import Text

Key = TypeVar("Key")


class Distribution(dict[Key, Any], Displayed):
    """Probabilities by outcome, in order. An outcome that is not listed has probability 0.

    A state may be looked up in any notation.
    """

    def __missing__(self, key: Key) -> Any:
        model = next(iter(self), None)
        if isinstance(model, frozenset):
            model = min(model)
        if isinstance(model, State) and not isinstance(key, State | frozenset):
            is_bipolar = any(mark in str(outcome) for outcome in self for mark in "-+")
            coding = Coding.BIPOLAR if is_bipolar else Coding.BINARY
            key = cast(Key, read_state(key, coding, len(model), extra="?*"))
        return self.get(key, Fraction(0))

    def blocks(self) -> Sequence[Block]:
        rows = [
            [between("→", key) if isinstance(key, tuple) else key, brief(value)]
            for key, value in self.items()
        ]
        return [Table([say("outcome"), say("probability")], rows)]


class Outcomes(Distribution[Key]):
    """The value of a step, a run or a recall that chance decides: every possible outcome."""


_MOST_NAMED, _MOST_EXACT_ROWS, _DIGITS_OF_A_DETAIL = 6, 16, 4
_UNIT, _STATE, _OUTCOME = say("unit"), say("state"), say("outcome")


def is_zero(value: object) -> bool:
    """Return whether an entry of an answer or of the truth is the number 0."""
    number = value.value if isinstance(value, Written) else value
    return isinstance(number, int | Fraction) and number == 0


def compare_entries(
    kind: Kind,
    entries: Iterable[tuple[Hashable, Any, Any]],
    context: Context,
    place: Callable[[Any], object],
    counts_as: Callable[[Any], Hashable | None] = lambda key: key,
) -> Comparison:
    """Compare entries of one kind: each is its key, the answer's value and the true one.

    `place` names a key for the student. Keys for which `counts_as` gives one result count as one
    entry. None means that the sheet gives it, so that, like a 0, it counts only if it is wrong.
    """
    counting: dict[Hashable, bool] = {}
    wrong, causes, is_rounded = [], set(), False
    for key, given, true in entries:
        part = kind.compare(given, true, context)
        if part.cause == "few-decimals":  # Among other entries, 0.2 is 0.20 without its zero.
            padded = kind.compare(replace(given, decimals=context.decimals), true, context)
            part = padded if padded.is_right else part
        if not part.is_right:
            if context.is_brief:
                return WRONG
            wrong.append((key, true))
            causes.add(part.cause)
        is_rounded = is_rounded or part.match == "rounded"
        entry = counts_as(key)
        if not part.is_right:
            counting[key if entry is None else entry] = False
        elif entry is not None and not is_zero(given):
            counting.setdefault(entry, True)
    if not wrong:
        return replace(ROUNDED if is_rounded else CORRECT, entries=counting)
    key, true = wrong[0]
    value = in_style(kind.formula(true), digits=_DIGITS_OF_A_DETAIL)
    first = say("The entry for {place} should be {value}.", place=place(key), value=value)
    others = len(wrong) - 1
    more = say_count("{n} more entry is wrong.", "{n} more entries are wrong.", others)
    detail = together(first, more) if others else first
    return by_entries(counting, detail, causes.pop() if len(causes) == 1 else "")


def by_entries(entries: dict[Hashable, bool], detail: Text, cause: str = "") -> Comparison:
    """Return the comparison of a wrong answer, from whether each entry that counts is right."""
    share = Fraction(sum(entries.values()), len(entries) or 1)
    return Comparison("wrong", detail, share, cause, entries)


@dataclass(frozen=True)
class ListOf(Kind):
    """Values in order: one for each unit or, if `place` names a step, a run."""

    item: Kind
    place: Text | str = _UNIT

    def read(self, raw: object, context: Context) -> tuple[Any, ...]:
        read_item, symbols = partial(self.item.read, context=context), context.network.symbols
        return tuple(
            read_list(raw, read_item, symbols, of_numbers=isinstance(self.item, NumberKind))
        )

    def compare(self, answer: Sequence[Any], truth: Sequence[Any], context: Context) -> Comparison:
        if self.place == _UNIT or not answer:
            if len(answer) != len(truth):
                raise InputError(f"it has {counted(len(answer), 'value')}, not {len(truth)}.")
            return self._in_step(answer, truth, context)
        start = context.arguments.get("state")
        # A run may be written with its start, or without.
        readings = [answer, answer[1:]] if len(answer) > 1 and answer[0] == start else [answer]
        if context.is_brief:
            alike = (run for run in readings if len(run) == len(truth))
            return next((self._in_step(run, truth, context) for run in alike), WRONG)
        readings.sort(key=lambda run: abs(len(run) - len(truth)))
        best = max(
            (self._in_step(run, truth, context) for run in readings),
            key=lambda comparison: (comparison.is_right, comparison.share),
        )
        changes = [[state for state, _ in groupby([start, *run])] for run in (answer, truth)]
        if changes[0] == changes[1] and not best.is_right:
            detail = say("An update that changes nothing counts too: give the state after each.")
            return replace(best, detail=detail, cause="idle-updates")
        return best

    def _in_step(self, answer: Sequence[Any], truth: Sequence[Any], context: Context) -> Comparison:
        start = context.arguments.get("state")
        common = compare_entries(
            self.item,
            zip(count(), answer, truth),
            context,
            place=lambda index: together(self.place, str(index + 1)),
            counts_as=lambda index: None if answer[index] == truth[index] == start else index,
        )
        if len(answer) == len(truth):
            return common
        lengths = sorted((len(answer), len(truth)))
        unpaired: dict[Hashable, bool] = dict.fromkeys(range(*lengths), False)
        length = say_count("It should have {n} entry.", "It should have {n} entries.", len(truth))
        return by_entries({**common.entries, **unpaired}, together(common.detail, length))

    def choices(self, answer: Sequence[Any], context: Context) -> int:
        # A run that stays where it is says no more by its length.
        entries = list(answer) if self.place == _UNIT else [entry for entry, _ in groupby(answer)]
        return prod(self.item.choices(entry, context) for entry in entries[:_MOST_NAMED])

    def formula(self, value: Sequence[Any]) -> object:
        return tuple(map(self.item.formula, value))

    def plain(self, value: Sequence[Any], style: Style) -> list[Any]:
        return [self.item.plain(entry, style) for entry in value]

    def blocks(self, value: Sequence[Any], style: Style) -> list[Block]:
        rows = [[number, self.item.formula(entry)] for number, entry in enumerate(value, 1)]
        return [Table([self.place, _STATE if self.item is STATE else say("value")], rows)]


class MatrixKind(Kind):
    def read(self, raw: object, context: Context) -> list[list[Written]]:
        shape = getattr(getattr(context.network, "weights", None), "shape", None)
        return read_answered_matrix(raw, partial(NUMBER.read, context=context), shape)

    def compare(self, answer: list[list[Written]], truth: Any, context: Context) -> Comparison:
        rows, columns = truth.shape
        if 1 in (len(answer), len(answer[0])):  # A plain list, taken row by row.
            flat = [entry for row in answer for entry in row]
            if len(flat) != rows * columns:
                raise InputError(f"it is not a {rows} by {columns} matrix. Write it like 0 1; 1 0.")
            answer = [flat[start : start + columns] for start in range(0, len(flat), columns)]
        shape = len(answer), len(answer[0])
        if shape != truth.shape:
            if shape != (columns, rows):
                found = f"{shape[0]} by {shape[1]}"
                raise InputError(f"it is {found}, but the matrix is {rows} by {columns}.")
            detail = say("The matrix should be ${rows}×{columns}$.", rows=rows, columns=columns)
            return Comparison("wrong", detail)
        entries = (
            ((i, j), *pair)
            for i, both in enumerate(zip(answer, truth, strict=True), 1)
            for j, pair in enumerate(zip(*both, strict=True), 1)
        )
        has_pairs = rows == columns and truth.is_symmetric
        return compare_entries(
            NUMBER,
            entries,
            context,
            place=lambda at: say("row {row}, column {column}", row=at[0], column=at[1]),
            counts_as=frozenset if has_pairs else tuple,
        )

    def plain(self, value: Matrix, style: Style) -> list[list[str]]:
        return list(value.mapped(style.number))

    def blocks(self, value: Any, style: Style) -> list[Block]:
        return [matrix_table(value)]


@dataclass(frozen=True)
class SetOf(Kind):
    """Values in any order. They must be hashable, and equal only if the same."""

    item: Kind
    heading: Text | str = _STATE

    def read(self, raw: object, context: Context) -> frozenset[Any]:
        return read_set(raw, partial(self.item.read, context=context), context.network.symbols)

    def compare(self, answer: frozenset[Any], truth: Any, context: Context) -> Comparison:
        true = frozenset(truth)
        if answer == true:
            return CORRECT
        if context.is_brief:
            return WRONG
        faults = (
            sentence.filled(items=listed(map(self.item.formula, _ordered(items)), _MOST_NAMED))
            for sentence, items in (
                (say("Missing: {items}."), true - answer),
                (say("Wrongly included: {items}."), answer - true),
            )
            if items
        )
        entries = dict.fromkeys(answer ^ true, False) | dict.fromkeys(answer & true, True)
        return by_entries(entries, together(*faults))

    def choices(self, answer: frozenset[Any], context: Context) -> int:
        return prod(self.item.choices(item, context) for item in list(answer)[:_MOST_NAMED]) * 4

    def formula(self, value: Any) -> object:
        return _braced(map(self.item.formula, _ordered(value)))

    def plain(self, value: Any, style: Style) -> list[Any]:
        return [self.item.plain(item, style) for item in _ordered(value)]

    def blocks(self, value: Any, style: Style) -> list[Block]:
        rows = [[self.item.formula(item)] for item in _ordered(value)]
        return [Table([self.heading], rows) if rows else Lines([say_as("empty set", "none")])]


def _ordered(items: Iterable[Any]) -> Iterable[Any]:
    if not isinstance(items, frozenset | set):
        return items
    return sorted(items, key=lambda item: sorted(item) if isinstance(item, frozenset) else [item])


def _braced(items: Iterable[object]) -> Text:
    return math(r"\{{items}\}", items=between(",", list(items) or [""]))


STATES = SetOf(STATE)


@dataclass(frozen=True)
class AttractorKind(Kind):
    """Where a run ends: at one `item`, or in a cycle, which is a frozenset of them."""

    item: Kind = STATE

    def _kind_of(self, attractor: object) -> Kind:
        return SetOf(self.item) if isinstance(attractor, frozenset) else self.item

    def read(self, raw: object, context: Context) -> object:
        items = SetOf(self.item).read(raw, context)
        return next(iter(items)) if len(items) == 1 else items

    def compare(self, answer: object, truth: object, context: Context) -> Comparison:
        if isinstance(answer, frozenset) or isinstance(truth, frozenset):
            return SetOf(self.item).compare(_as_set(answer), _as_set(truth), context)
        return self.item.compare(answer, truth, context)

    def choices(self, answer: object, context: Context) -> int:
        return MANY if isinstance(answer, frozenset) else self.item.choices(answer, context)

    def formula(self, value: object) -> object:
        return self._kind_of(value).formula(value)

    def plain(self, value: object, style: Style) -> object:
        return self._kind_of(value).plain(value, style)


def _as_set(attractor: object) -> frozenset[object]:
    return attractor if isinstance(attractor, frozenset) else frozenset([attractor])


@dataclass(frozen=True)
class TableOf(Kind):
    """Numbers by key, written ``011: 2/3, 010: 1/3``. A key that is left out has 0."""

    key: Kind = STATE
    heading: Text | str = _STATE
    item: NumberKind = PROBABILITY

    @property
    def item_heading(self) -> Text:
        return say("probability") if self.item.is_probability else say("value")

    def read(self, raw: object, context: Context) -> dict[Any, Written]:
        read_key, read_item = (partial(x.read, context=context) for x in (self.key, self.item))
        implied_keys = partial(self.implied_keys, context=context)
        start = context.arguments.get("state") if self.key is STATE else None
        return read_table(raw, read_key, read_item, implied_keys, start)

    def implied_keys(self, count: int, context: Context) -> Sequence[Any] | None:
        """Return the keys that a plain list of `count` numbers stands for, if it can."""
        network = context.network
        if self.key is STATE and count == network.state_count:
            return list(network.every_state())
        return None

    def compare(self, answer: dict[Any, Written], truth: Any, context: Context) -> Comparison:
        # An entry may be left out if it rounds to 0 at the precision of those given.
        claimed = [entry.decimals for entry in answer.values() if entry.decimals]
        absent = Written(Fraction(0), max(claimed, default=None))
        named = [key for key, entry in answer.items() if entry.value != 0]
        entries = (
            (key, answer.get(key, absent), truth.get(key, Fraction(0)))
            for key in dict.fromkeys([*truth, *named])
        )
        return compare_entries(self.item, entries, context, self.key.formula)

    def formula(self, value: Any) -> object:
        return _braced(
            math("{key}:{entry}", key=self.key.formula(key), entry=self.item.formula(entry))
            for key, entry in value.items()
        )

    def plain(self, value: Any, style: Style) -> dict[str, Any]:
        return {self.key.show(key, Style()): self.item.plain(v, style) for key, v in value.items()}

    def blocks(self, value: Any, style: Style) -> list[Block]:
        columns = [self.heading, self.item_heading]
        rows = [[self.key.formula(key), self.item.formula(v)] for key, v in value.items()]
        if style.warm and len(rows) <= _MOST_EXACT_ROWS:
            exact = [self.item.exactly(entry, style) for entry in value.values()]
            pairs = list(zip(value.values(), exact, strict=True))
            is_whole = all(form is not None or isinstance(v, Fraction) for v, form in pairs)
            if is_whole and any(form is not None for form in exact):
                columns.append(say("exactly"))
                for row, (entry, form) in zip(rows, pairs, strict=True):
                    row.append(entry if form is None else form)
        return [Table(columns, rows)]


@dataclass(frozen=True)
class OutcomesOf(SetOf):
    """The set of outcomes where chance decides. Naming just one of them is wrong."""

    heading: Text | str = _OUTCOME

    def compare(self, answer: frozenset[Any], truth: Any, context: Context) -> Comparison:
        if answer in truth:  # The states of one cycle, read as several outcomes.
            answer = frozenset([answer])
        if len(answer) != 1 or (named := next(iter(answer))) not in truth:
            return super().compare(answer, truth, context)
        detail = say(
            "Chance decides: {outcome} has the probability {chance}.",
            outcome=self.item.formula(named),
            chance=brief(truth[named]),
        )
        return Comparison("wrong", detail, Fraction(1, len(truth)), "one-outcome")

    def blocks(self, value: Any, style: Style) -> list[Block]:
        return TableOf(self.item, self.heading).blocks(value, style)


def or_outcomes(kind: Kind, value: object) -> Kind:
    """Return `kind`, or the set of its outcomes if chance decided `value`."""
    return OutcomesOf(kind) if isinstance(value, Outcomes) else kind


MATRIX, ATTRACTOR = MatrixKind(), AttractorKind()
