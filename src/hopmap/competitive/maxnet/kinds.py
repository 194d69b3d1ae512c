"""The kinds of value of a MAXNET: activations, winners and ties, closed forms, ranges of ε."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from hopmap.asks.compounds import ListOf, TableOf, combined
from hopmap.asks.kinds import CORRECT, WRONG, Comparison, Context, Kind
from hopmap.asks.scalars import COUNT, NUMBER, Number
from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.competition import activation_name, brief
from hopmap.competitive.maxnet.growth import EpsilonRange, Growth
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winners import Tie, Winner
from hopmap.errors import InputError
from hopmap.exact.polynomial import Polynomial
from hopmap.read.headings import counts_up
from hopmap.read.lists import read_items
from hopmap.read.numbers import Written, read_written, shortened
from hopmap.read.pasted import read_rows
from hopmap.read.plain import plain_text
from hopmap.read.states import read_state
from hopmap.text.document import Block, Table
from hopmap.text.style import Style

_TIE = re.compile(r"(?:an? )?(?:tied?|draw)\b(?: (?:of|between))?(?: units)?[\s:.]*", re.IGNORECASE)
_UNIT = re.compile(r"(?:[^\W\d]+[\s_]*)?([1-9]\d{0,8})(?: \(.*\))?")
_RANGE = re.compile(r"(?:0<)?ε[<≤](.+)|\(0[,;](.+)[)\]]")
_NEVER = ("never", "none", "∞", "inf", "infinity")
_TRIAL_STEPS = range(9)


class Activation(Number):
    """A rational number, whose digits grow with every step."""

    def show(self, value: Fraction, style: Style) -> str:
        return brief(value, style)

    def plain(self, value: Fraction, style: Style) -> str:
        return style.number(value)

    def closed_form(self, value: Fraction, style: Style) -> str:
        exact = self.plain(value, style)
        return exact * (len(exact) <= 400)


ACTIVATION = Activation()
ACTIVATIONS = ListOf(ACTIVATION)


class Iterations(ListOf):
    """A row of activations for each step from 0. An answer may leave out step 0."""

    def read(self, raw: object, context: Context) -> tuple[Any, ...]:
        return tuple(read_rows(raw, lambda entry: NUMBER.read(entry, context)))

    def compare(self, answer: Sequence[Any], truth: Sequence[Any], context: Context) -> Comparison:
        steps = [str(row[0].value) for row in answer]
        if len(answer[0]) == len(truth[0]) + 1 and counts_up(steps):
            answer = [row[1:] for row in answer]
        if (first := len(truth) - len(answer)) not in (0, 1):
            return Comparison("wrong", f"the table has steps 0 to {len(truth) - 1}")
        style, item = context.network.style(), self.item
        rows = enumerate(zip(answer, truth[first:], strict=True), first)
        return combined(
            [(f"step {k}", item.compare(x, y, context), item.show(y, style)) for k, (x, y) in rows]
        )

    def blocks(self, value: Sequence[Scores], style: Style) -> list[Block]:
        rows = [[str(k), *(brief(x, style) for x in row)] for k, row in enumerate(value)]
        return [Table(["step", *map(activation_name, range(len(value[0])))], rows)]


def read_unit(raw: object, network: Maxnet) -> int:
    """Return a unit, counted from 0, from its name, its number, or a Hamming net's pattern."""
    text, names = str(raw).strip(" ."), [name.casefold() for name in network.names]
    if text.casefold() in names:
        return names.index(text.casefold())
    count = network.competitors if isinstance(network, Hamming) else None
    if (match := _UNIT.fullmatch(text)) and int(match[1]) <= (count or int(match[1])):
        return int(match[1]) - 1
    try:
        if isinstance(network, Hamming):
            return network.patterns.index(read_state(raw, network.units, network.size))
    except ValueError:
        pass
    choices = f"1 to {count}" if count else "a number from 1"
    raise InputError(f"there is no unit '{shortened(raw)}'. Use {choices}.")


class WinnerKind(Kind):
    """A unit, or ``tie``, which may name its units."""

    def read(self, raw: object, context: Context) -> int | Tie:
        if isinstance(raw, str) and (match := _TIE.match(raw.strip())):
            return self._tie(raw.strip()[match.end() :], context)
        try:
            return read_unit(raw, context.network) + 1
        except InputError:
            if not (tie := self._tie(raw, context)):
                raise
        return tie if len(tie) > 1 else min(tie)

    def _tie(self, raw: object, context: Context) -> Tie:
        items = read_items(raw.replace(" and ", ", ") if isinstance(raw, str) else raw)
        return Tie(read_unit(item, context.network) + 1 for item in items)

    def compare(self, answer: int | Tie, truth: Winner | Tie, context: Context) -> Comparison:
        if answer == truth or (isinstance(truth, Tie) and answer == Tie()):
            return CORRECT
        return Comparison("wrong", f"it is a {truth}") if isinstance(truth, Tie) else WRONG

    def show(self, value: int | Tie, style: Style) -> str:
        name = value.name if isinstance(value, Winner) else ""
        return f"{value}" + f" ({name})" * bool(name)

    def plain(self, value: int | Tie, style: Style) -> str:
        return str(value)


WINNER = WinnerKind()


class Steps(Kind):
    """A number of steps, or ``never``, for which a tie may be the reason."""

    def read(self, raw: object, context: Context) -> Any:
        text = str(raw).strip(" .").lower()
        if text in _NEVER:
            return None
        if _TIE.match(text := re.sub(r"^never\W*", "", text)):
            return WINNER.read(text, context)
        return COUNT.read(re.sub(r" *steps?$", "", text), context)

    def compare(self, answer: Any, truth: int | Tie | None, context: Context) -> Comparison:
        if isinstance(truth, Tie):
            return CORRECT if answer in (None, Tie(), truth) else WRONG
        return super().compare(answer, truth, context)

    def show(self, value: int | Tie | None, style: Style) -> str:
        return str(value) if isinstance(value, int) else "never" + f": {value}" * bool(value)


class Regions(TableOf):
    """Numbers of inputs by winner. An answer may give all ties together, as ``tie``."""

    def compare(self, answer: dict[Any, Written], truth: Any, context: Context) -> Comparison:
        if Tie() in answer:
            tied = sum(count for key, count in truth.items() if isinstance(key, Tie))
            truth = {k: count for k, count in truth.items() if isinstance(k, int)} | {Tie(): tied}
        return super().compare(answer, truth, context)

    def blocks(self, value: Mapping[Winner | Tie, int], style: Style) -> list[Block]:
        rows = [[self.key.show(key, style), style.number(count)] for key, count in value.items()]
        return [Table(["winner", "inputs"], rows)]


class GrowthKind(Kind):
    """A formula in k. Two sums of up to 4 powers that agree at 8 steps agree at all."""

    def read(self, raw: object, context: Context) -> list[Any]:
        text = str(raw).rpartition("=")[2]
        known = dict.fromkeys(("ε", "eps", "epsilon"), context.network.inhibition)
        values = [read_written(text, known | {"k": Fraction(k)}).value for k in _TRIAL_STEPS]
        if any(isinstance(value, Polynomial) for value in values):
            raise InputError(f"'{shortened(raw)}' must be a formula in k, like 0.5*1.3^k + 0.7^k.")
        return values

    def compare(self, answer: list[Any], truth: Growth, context: Context) -> Comparison:
        for step, value in zip(_TRIAL_STEPS, answer, strict=True):
            if value != truth.at(step):
                true = brief(truth.at(step), context.network.style())
                return Comparison("wrong", f"at k = {step} the activation is {true}")
        return CORRECT

    def show(self, value: Growth, style: Style) -> str:
        return value.text(style)


def _competitors(context: Context) -> int:
    return int(context.arguments.get("size") or context.network.competitors)


class RangeKind(Kind):
    """``0 < ε ≤ 1/3``, ``(0, 1/3]`` or ``ε ≤ 1/(M - 1)``; the 0 may be left out."""

    def read(self, raw: object, context: Context) -> tuple[Written | None, bool]:
        """Return the upper end, and whether it is included."""
        text = re.sub(r"\b(epsilon|eps|ϵ|e)\b", "ε", plain_text(str(raw)).lower())
        text = "".join(text.split()).replace("<=", "≤")
        if text in ("ε>0", "0<ε", "(0,∞)", "any", "all"):
            return None, True
        if match := _RANGE.fullmatch("ε≤0" if text in ("none", "∅") else text):
            end = read_written(match[1] or match[2], {"m": Fraction(_competitors(context))})
            if isinstance(end.value, Fraction):
                return end, "≤" in match[0] or match[0].endswith("]")
        raise InputError(f"'{shortened(raw)}' is not a range of ε. Write it like 0 < ε <= 1/3.")

    def compare(
        self, answer: tuple[Written | None, bool], truth: EpsilonRange, context: Context
    ) -> Comparison:
        end, included = answer
        if end is None:
            return CORRECT if truth.most is None else WRONG
        found = WRONG if truth.most is None else NUMBER.compare(end, truth.most, context)
        if included and found.is_right:
            return found
        if not (isinstance(most := end.value, Fraction) and most in truth):
            return WRONG
        narrow = "every such ε is safe, but this is not the whole range"
        if 1 / most in (_competitors(context), _competitors(context) - 1):
            raise InputError(f"{narrow}. Textbooks give this bound, so a person should judge it.")
        return Comparison("wrong", narrow)

    def show(self, value: EpsilonRange, style: Style) -> str:
        return value.text(style)
