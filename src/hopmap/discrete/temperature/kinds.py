"""The kinds of value at a temperature, such as the table with a row for each of several."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import prod
from typing import Any

from hopmap.asks.blanks import MOST_UNITS_TABULATED, Blank, Box, table
from hopmap.asks.compounds import ListOf, MatrixKind, TableOf, by_entries
from hopmap.asks.kinds import (
    CORRECT,
    NUMBER,
    PROBABILITY,
    ROUNDED,
    WRONG,
    Comparison,
    Context,
    Kind,
    NumberKind,
    StateKind,
)
from hopmap.discrete.dynamics.updates import ZERO
from hopmap.discrete.dynamics.working import temperature_heading
from hopmap.discrete.temperature.learning import read_pattern
from hopmap.errors import InputError, located
from hopmap.exact.real import Real, RealMatrix
from hopmap.exact.states import State
from hopmap.read.numbers import Written, read_rational
from hopmap.read.plain import shortened
from hopmap.read.tables import read_items
from hopmap.read.words import symbol_named
from hopmap.text.document import Block, Table
from hopmap.text.formats import Displayed
from hopmap.text.formula import answer, decimal, in_style, math, matrix, probability
from hopmap.text.message import say, together
from hopmap.text.style import Style, counted
from hopmap.text.values import Text, as_text, closed_form

_LABEL = re.compile(r"(?<!\w)([^\W\d]) ?= ?(\d+(?:[.,/]\d+)?) *[:|]?")
_MOST_STATES_ACROSS, _LONGEST_AVERAGE = 16, 80


class _Pattern(StateKind):
    def read(self, raw: object, context: Context) -> State:
        return read_pattern(raw, context.network)


class _Average(NumberKind):
    """A mean over all states, whose closed form is worth reading only on the smallest networks."""

    def exactly(self, value: Any, style: Style) -> object | None:
        return closed_form(value, _LONGEST_AVERAGE) if isinstance(value, Real) else None


AVERAGE = _Average()


def probabilities(value: object) -> Kind:
    """Return the kind of one probability, of a table of them, or of either by temperature."""
    if not isinstance(value, Mapping):
        return PROBABILITY
    if isinstance(next(iter(value), None), Fraction):
        return _RowsByTemperature(row=probabilities(next(iter(value.values()))))
    return TableOf(_Pattern()) if any("*" in state for state in value) else TableOf()


class _WeightStep(MatrixKind):
    def compare(self, answer: list[list[Written]], truth: Any, context: Context) -> Comparison:
        return super().compare(answer, RealMatrix(truth), context)

    def formula(self, value: Any) -> object:
        return matrix(value)


def step_kind(value: Sequence[object]) -> Kind:
    return _WeightStep() if isinstance(value[0], list) else ListOf(NUMBER)


class ByTemperature(dict[Fraction, Any], Displayed):
    """A row of probabilities, or a single one, for each temperature."""

    def __missing__(self, temperature: object) -> Any:
        if (exact := read_rational(temperature)) not in self:
            raise KeyError(temperature)
        return self[exact]

    def blocks(self) -> Sequence[Block]:
        return [rows_table(self)]


def rows_table(rows: Mapping[Fraction, Any], is_answer: bool = False) -> Table:
    """Return a row for each temperature or, if the states are many, a column."""

    def cell(temperature: Fraction, chance: Any) -> Text:
        shown = in_style(probability(chance), warm=bool(temperature and chance))
        return answer(shown) if is_answer else shown

    if not isinstance(next(iter(rows.values())), Mapping):
        cells = [[decimal(t), cell(t, chance)] for t, chance in rows.items()]
        return Table([math("T"), say("probability")], cells)
    states = sorted({state for row in rows.values() for state in row})
    grid: list[list[object]] = [[say("to state"), *states]]
    for t, row in rows.items():
        grid.append([temperature_heading(t), *(cell(t, row.get(s, ZERO)) for s in states)])
    if len(states) > _MOST_STATES_ACROSS:
        grid = list(map(list, zip(*grid, strict=True)))
    return Table(grid[0], grid[1:])


@dataclass(frozen=True)
class _RowsByTemperature(TableOf):
    """Written ``T = 0: {011: 2/3, 010: 1/3}; T = 1: {...}``, or as the rows alone, in order."""

    row: Kind = PROBABILITY

    def read(self, raw: object, context: Context) -> dict[Any, Any]:
        rows = {}
        for temperature, row in _labelled_rows(raw, context.arguments["temperature"]):
            with located(f"T = {decimal(temperature)}"):
                if temperature in rows:
                    raise InputError("it is given twice.")
                rows[temperature] = self.row.read(row, _at(temperature, context))
        return rows

    def compare(self, answer: dict[Any, Any], truth: Any, context: Context) -> Comparison:
        entries: dict[Hashable, bool] = {}
        faults, is_rounded = {}, False
        for temperature, true in truth.items():
            given = answer.get(temperature, Written(ZERO) if self.row is PROBABILITY else {})
            part = self.row.compare(given, true, _at(temperature, context))
            if not part.is_right:
                if context.is_brief:
                    return WRONG
                faults[temperature] = part
            is_rounded = is_rounded or part.match == "rounded"
            own = part.entries or {None: part.is_right}
            entries |= {(temperature, key): is_right for key, is_right in own.items()}
        if not faults:
            return replace(ROUNDED if is_rounded else CORRECT, entries=entries)
        sentence = say("The row for $T = {t}$ is not right.")
        details = (together(sentence.filled(t=decimal(t)), x.detail) for t, x in faults.items())
        causes = {part.cause for part in faults.values()}
        return by_entries(entries, together(*details), causes.pop() if len(causes) == 1 else "")

    def choices(self, answer: dict[Any, Any], context: Context) -> int:
        return prod(self.row.choices(row, context) for row in answer.values())

    def formula(self, value: Any) -> object:
        rows = (
            math("T = {t}:{row}", t=decimal(t), row=in_style(self.row.formula(row), warm=t > 0))
            for t, row in value.items()
        )
        return together(*rows, gap="; ")

    def plain(self, value: Any, style: Style) -> dict[str, Any]:
        return {as_text(decimal(t)): self.row.plain(row, style) for t, row in value.items()}

    def blocks(self, value: Any, style: Style) -> list[Block]:
        return [rows_table(value)]

    def blank(self, value: Any, context: Context) -> Blank | None:
        network = context.network
        if not isinstance(self.row, TableOf):
            boxes = [[None, Box("number", PROBABILITY, chance)] for chance in value.values()]
            lines = [Blank([row], "".join, [math("T"), say("probability")]) for row in boxes]
        elif network.size <= MOST_UNITS_TABULATED and context.arguments["state"].is_complete:
            states = network.every_state()
            lines = [table(self.row, states, row, PROBABILITY) for row in value.values()]
        else:
            return None
        width = len(lines[0].boxes)

        def joined(texts: Sequence[str]) -> str:
            rows = (line.answer(texts[i * width : (i + 1) * width]) for i, line in enumerate(lines))
            return "; ".join(f"T = {t}: {row}" for t, row in zip(value, rows, strict=True) if row)

        cells = [[temperature_heading(t), *x.boxes] for t, x in zip(value, lines, strict=True)]
        corner = say("to state") if width > 1 else ""
        return Blank(cells, joined, [corner, *lines[0].columns[1:]])


def _at(temperature: Fraction, context: Context) -> Context:
    return replace(context, arguments={**context.arguments, "temperature": temperature})


def _labelled_rows(raw: object, temperatures: Sequence[Fraction]) -> list[tuple[Fraction, Any]]:
    rows = _after_labels(raw) if isinstance(raw, str) else []
    if isinstance(raw, Mapping):
        rows = [(read_rational(str(key).rpartition("=")[2]), row) for key, row in raw.items()]
    elif not rows:
        lines = raw.strip().splitlines() if isinstance(raw, str) else []
        items = lines if len(lines) == len(temperatures) else read_items(raw)
        if len(items) != len(temperatures):
            raise InputError(
                f"'{shortened(raw)}' is not {counted(len(temperatures), 'row')}. Begin each with "
                "its temperature, as in T = 0: 011: 2/3, 010: 1/3; T = 1: ..."
            )
        rows = list(zip(temperatures, items, strict=True))
    if other := [temperature for temperature, _ in rows if temperature not in temperatures]:
        raise InputError(f"the question has no row for T = {decimal(other[0])}.")
    return rows


def _after_labels(text: str) -> list[tuple[Fraction, Any]]:
    """Return what follows each label such as ``T = 0.25:``, if the text begins with one."""
    labels = [x for x in _LABEL.finditer(text) if symbol_named(x[1], ("T",)) in ("T", "t")]
    if not labels or text[: labels[0].start()].strip():
        return []
    ends = [*(label.start() for label in labels[1:]), len(text)]
    return [
        (read_rational(label[2]), text[label.end() : end].strip(" \t\r\n;,"))
        for label, end in zip(labels, ends, strict=True)
    ]
