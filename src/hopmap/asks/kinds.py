"""What a kind of value knows: how to read, compare and print one. The kinds of single value."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from math import prod
from typing import Any, Literal, TypeGuard

from flint import fmpq

from hopmap.errors import InputError, LimitError
from hopmap.exact.polynomial import for_users
from hopmap.exact.real import Operand, Real, applied, exp, total
from hopmap.exact.states import State
from hopmap.read.answers import (
    TRIAL_TEMPERATURES,
    read_answered_state,
    read_count,
    read_number,
    read_yes_or_no,
)
from hopmap.read.numbers import Written
from hopmap.text.document import Block, Lines
from hopmap.text.formula import math, probability
from hopmap.text.message import say, say_as, say_count
from hopmap.text.style import Style
from hopmap.text.values import Text, as_text, closed_form


@dataclass(frozen=True)
class Context:
    """What an answer is read and compared in: the network and the question's own terms.

    With `is_brief` only the match is wanted, so a comparison may stop at the first wrong entry.
    With `truncates` a decimal matches if it is the value cut off, not rounded.
    """

    network: Any
    arguments: Mapping[str, Any] = field(default_factory=dict)
    decimals: int | None = None
    tolerance: Fraction | None = None
    is_brief: bool = False
    truncates: bool = False

    @cached_property
    def brief(self) -> "Context":
        return replace(self, is_brief=True)

    @cached_property
    def truncating(self) -> "Context":
        return replace(self, truncates=True)


@dataclass(frozen=True)
class Comparison:
    """How an answer stands to the truth.

    Of a wrong one, `share` is the part that is right, and `cause` names the mistake if the answer
    itself shows it. `entries` says, for each entry that counts towards that share, whether it is
    right. `detail` is a sentence for the student.
    """

    match: Literal["correct", "rounded", "wrong"]
    detail: Text | str = ""
    share: Fraction = Fraction(0)
    cause: str = ""
    entries: Mapping[Hashable, bool] = field(default_factory=dict)

    @property
    def is_right(self) -> bool:
        return self.match != "wrong"


CORRECT, ROUNDED, WRONG = Comparison("correct"), Comparison("rounded"), Comparison("wrong")
MANY = 10**6


class Kind(ABC):
    """A kind of value. `read` and `compare` raise `InputError` for an unreadable answer."""

    @abstractmethod
    def read(self, raw: object, context: Context) -> Any:
        """Return the answer in `raw`: typed text, or a value from TOML or Python."""

    def compare(self, answer: Any, truth: Any, context: Context) -> Comparison:
        return CORRECT if answer == truth else WRONG

    def solves(self, answer: Any, system: Any, context: Context) -> bool:
        """Return whether `answer` solves a student's own inequalities, as their kind read them."""
        return False

    def choices(self, answer: Any, context: Context) -> int:
        """Return roughly how many answers look like this one: a guess hits one of that many."""
        return MANY

    def formula(self, value: Any) -> object:
        """Return the value as people read it within a line: anything that `styled` takes."""
        return value

    def show(self, value: Any, style: Style) -> str:
        """Return `formula` as plain text, in a form that `read` accepts."""
        return as_text(self.formula(value), style)

    def plain(self, value: Any, style: Style) -> Any:
        """Return the value for JSON or TOML, in a form that `read` accepts."""
        return self.show(value, style)

    def blocks(self, value: Any, style: Style) -> list[Block]:
        """Return the value as `ask` prints it. Whoever prints the blocks styles them."""
        return [Lines([self.formula(value)])]


_FLOAT_DIGITS, _FLOAT_ERROR = 15, Fraction(1, 10**14)
_TWO_FLOAT_ERRORS = 2 * fmpq(*_FLOAT_ERROR.as_integer_ratio())
_SMALL_INTEGERS = 20
_TRIAL_BITS = 1000

# Plain numbers and states mean the same in every notation, and a class repeats a few of them.
_FIGURES, _MARKS = re.compile(r"-?[0-9][0-9./]{0,11}"), re.compile(r"[-+01]{1,24}")
_read_figures = lru_cache(maxsize=4096)(read_number)
_read_marks = lru_cache(maxsize=4096)(read_answered_state)


@dataclass(frozen=True)
class NumberKind(Kind):
    """A number, or a formula in T or in the network's unknowns."""

    is_probability: bool = False
    zero_is_exact: bool = False

    def read(self, raw: object, context: Context) -> Written:
        if isinstance(raw, str) and _FIGURES.fullmatch(raw):
            return _read_figures(raw)
        return read_number(raw, context.arguments.get("temperature"), context.network.symbols)

    def compare(self, answer: Written, truth: Any, context: Context) -> Comparison:
        value = answer.value
        if context.is_brief and _is_far(answer, truth, context):
            return WRONG
        if not (_is_number(truth) and _is_number(value)):
            return CORRECT if _same_formula(value, truth) else WRONG
        try:
            result = self._compare_numbers(answer, truth, context)
            if answer.also and not result.is_right:
                other = self._compare_numbers(answer.also, truth, context)
                if other.is_right:
                    raise InputError("it can be read as two numbers, and one of them is right.")
            return result
        except LimitError:
            raise InputError("it is too near the true value to decide. Write decimals.") from None

    def _compare_numbers(self, answer: Written, truth: Any, context: Context) -> Comparison:
        value, decimals = answer.value, answer.decimals
        if _is_equal(answer, truth):
            return CORRECT
        if self.zero_is_exact and value == 0:
            return Comparison("wrong", say("The field is not 0, so this is no tie."))
        error = abs(value - truth)
        if context.tolerance is not None and error <= context.tolerance:
            return ROUNDED
        if decimals is None or (decimals <= 0 and value == 0):
            return WRONG
        pasted = answer.significant >= _FLOAT_DIGITS and error <= abs(truth) * _FLOAT_ERROR
        last_place = Fraction(10) ** -decimals
        if context.truncates:
            is_near = error < last_place and abs(value) < abs(truth) and value * truth >= 0
        else:
            is_near = pasted or error <= last_place / 2
        if not is_near:
            return WRONG
        if context.decimals is not None and decimals < context.decimals and not pasted:
            advice = say_count(
                "Give at least {n} decimal.", "Give at least {n} decimals.", context.decimals
            )
            return Comparison("wrong", advice, cause="few-decimals")
        return ROUNDED

    def choices(self, answer: Written, context: Context) -> int:
        if not isinstance(value := answer.value, Fraction):
            return MANY
        if not self.is_probability:
            return _numbers_like(value)
        if answer.decimals is None:
            return value.denominator**2 + 4
        return int(10 ** max(answer.decimals, 0))

    def formula(self, value: Any) -> object:
        return probability(value) if self.is_probability else value

    def plain(self, value: Any, style: Style) -> str:
        if not self.is_probability:
            return style.number(value)
        return replace(style, warm=False).probability(value)

    def blocks(self, value: Any, style: Style) -> list[Block]:
        exact = self.exactly(value, style)
        more = [] if exact is None else [say("exactly {value}", value=exact)]
        return [Lines([self.formula(value), *more])]

    def exactly(self, value: Any, style: Style) -> object | None:
        """Return the exact value, if `formula` rounds it and it is short enough to read."""
        is_rounded = isinstance(value, Fraction) and self.is_probability and style.warm
        if not (is_rounded or isinstance(value, Real)):
            return None
        exact = closed_form(value)
        return None if exact is None or as_text(exact, style) == self.show(value, style) else exact


def _is_equal(answer: Written, truth: Operand) -> bool:
    try:
        return bool(answer.value == truth)
    except LimitError:
        if answer.decimals is None:
            raise
        return False  # Too near to tell, so at least rightly rounded.


def _is_far(answer: Written, truth: object, context: Context) -> bool:
    """Return whether one cheap enclosure proves that no rounding can join the two."""
    if type(answer.value) is not Fraction or answer.also or not _is_number(truth):
        return False
    low, high = _window(answer.value.as_integer_ratio(), answer.decimals, context.tolerance)
    true: Any = truth.ball() if isinstance(truth, Real) else _quick(truth)
    return bool(true < low or true > high)


@lru_cache(maxsize=4096)  # One answer meets the values of many mistakes.
def _window(
    ratio: tuple[int, int], decimals: int | None, tolerance: Fraction | None
) -> tuple[fmpq, fmpq]:
    """Return bounds on all that a number may be a rounding of."""
    value = fmpq(*ratio)
    reach = abs(value) * _TWO_FLOAT_ERRORS + _quick(tolerance or 0)
    if decimals is not None:
        reach += fmpq(10) ** -decimals
    return value - reach, value + reach


def _quick(number: Fraction | int) -> fmpq:
    """Flint's rationals are ten times as fast as Python's."""
    return fmpq(*number.as_integer_ratio())


def _numbers_like(value: Fraction) -> int:
    return (2 * int(abs(value)) + _SMALL_INTEGERS) * value.denominator


def _is_number(value: object) -> TypeGuard[Operand]:
    return isinstance(value, (Real, Fraction, int))


def _same_formula(answer: Any, truth: object) -> bool:
    import sympy

    if isinstance(truth, Real):
        return False
    formula = sympy.S(truth)
    if isinstance(answer, tuple) or sympy.Symbol("T") in formula.free_symbols:
        values = answer if isinstance(answer, tuple) else [answer] * len(TRIAL_TEMPERATURES)
        trials = zip(values, TRIAL_TEMPERATURES, strict=True)
        if formula.has(sympy.log):  # No proof reaches logarithms, so enclosures must do.
            gaps = (_at(formula, temperature) - value for value, temperature in trials)
            return all(map(_is_number, values)) and all(map(_is_negligible, gaps))
        return all(value == _at(formula, temperature) for value, temperature in trials)
    return not isinstance(answer, Real) and bool(sympy.expand(formula - for_users(answer)) == 0)


def _is_negligible(gap: Fraction | Real) -> bool:
    return bool(gap.estimate(_TRIAL_BITS).contains(0)) if isinstance(gap, Real) else gap == 0


def _at(formula: Any, temperature: Fraction) -> Any:
    """Return one of our own SymPy formulas at a temperature, as a certified number."""
    if formula.is_Rational:
        return Fraction(formula.p, formula.q)
    if formula.is_Symbol:
        return temperature
    parts = [_at(part, temperature) for part in formula.args]
    if formula.is_Pow:
        return parts[0] ** int(parts[1])
    if formula.is_Function:
        return exp(parts[0]) if formula.func.__name__ == "exp" else applied("log", parts[0])
    return total(parts) if formula.is_Add else prod(parts)


class Count(Kind):
    def read(self, raw: object, context: Context) -> Any:
        return read_count(raw)

    def choices(self, answer: object, context: Context) -> int:
        return 2 * int(abs(answer)) + 8 if isinstance(answer, Fraction) else MANY


class Boolean(Kind):
    def read(self, raw: object, context: Context) -> bool:
        return read_yes_or_no(raw)

    def choices(self, answer: bool, context: Context) -> int:
        return 2

    def formula(self, value: bool) -> object:
        return say_as("answer", "true") if value else say_as("answer", "false")

    def plain(self, value: bool, style: Style) -> bool:
        return bool(value)


class StateKind(Kind):
    """A state of the whole network. For a part of one, override `size`."""

    def size(self, context: Context) -> int:
        return int(context.network.size)

    def read(self, raw: object, context: Context) -> State:
        network = context.network
        has_zeros = network.conventions.tie == "zero"
        is_plain = isinstance(raw, str) and _MARKS.fullmatch(raw)
        read = _read_marks if is_plain else read_answered_state
        return read(raw, network.units, self.size(context), has_zeros)

    def compare(self, answer: State, truth: State, context: Context) -> Comparison:
        if context.is_brief:
            return CORRECT if answer == truth else WRONG
        for unit, (given, true) in enumerate(zip(answer, truth, strict=True), 1):
            if given != true:
                mark = {"+": math("+1"), "-": -1}.get(true, true)
                return Comparison(
                    "wrong", say("Unit {unit} should be {mark}.", unit=unit, mark=mark)
                )
        return CORRECT

    def choices(self, answer: State, context: Context) -> int:
        return 1 << len(answer)

    def plain(self, value: State, style: Style) -> str:
        return str(value)


NUMBER, FIELD, PROBABILITY = (
    NumberKind(),
    NumberKind(zero_is_exact=True),
    NumberKind(is_probability=True),
)
COUNT, BOOLEAN, STATE = Count(), Boolean(), StateKind()
