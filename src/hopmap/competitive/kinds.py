"""The kinds of value of a MAXNET: activations, winners and ties, closed forms, ranges of ε."""

import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from hopmap.asks.blanks import MISSING, MOST_BOXES_ACROSS, Blank, Box, single, table
from hopmap.asks.compounds import ListOf, TableOf, by_entries, compare_entries, is_zero
from hopmap.asks.kinds import CORRECT, COUNT, NUMBER, WRONG, Comparison, Context, Kind, NumberKind
from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import EpsilonRange, Growth, Maxnet, Scores, Tied, Winner
from hopmap.competitive.working import activation, step_columns
from hopmap.errors import InputError
from hopmap.exact.polynomial import Polynomial
from hopmap.read.answers import read_answered_matrix, read_unit_number
from hopmap.read.inequalities import Relation, read_relations
from hopmap.read.numbers import Written, read_written
from hopmap.read.plain import plain_text, shortened
from hopmap.read.states import read_state
from hopmap.read.tables import read_items
from hopmap.read.words import AND, NONE, UNIT, says
from hopmap.text.document import Block, Table
from hopmap.text.message import Message, joined, say, say_as, together
from hopmap.text.style import Style

_TIE = say_as("answer words", "tie|tied|draw")
_AROUND_A_TIE = say_as("answer words", "a|of|between|units")
_NEVER = say_as("answer words", "never|inf|infinity")
_STEPS = say_as("answer words", "step|steps|after")
_ANY = say_as("answer words", "any|all")
_WORD = re.compile(r"[^\W\d_]+")
_EPSILONS = ("ε", "ϵ", "e", "eps", "epsilon", "varepsilon")
_LONGEST_EXACT, _SPARE_ROWS, _MOST_CHOICES = 400, 4, 7
_TRIAL_STEPS = range(9)
_TYPED = str.maketrans({"·": "*", "ᵏ": "^k"})


class Activation(NumberKind):
    """A rational number, whose digits grow with every step."""

    def formula(self, value: Fraction) -> object:
        return activation(value)

    def exactly(self, value: Fraction, style: Style) -> object | None:
        exact = style.number(value)
        return value if len(exact) <= _LONGEST_EXACT and "≈" in self.show(value, style) else None


ACTIVATION = Activation()
ACTIVATIONS = ListOf(ACTIVATION)


class Iterations(ListOf):
    """A row of activations for each step from 0. An answer may leave out step 0."""

    def read(self, raw: object, context: Context) -> tuple[list[Written], ...]:
        return tuple(read_answered_matrix(raw, lambda entry: NUMBER.read(entry, context)))

    def compare(
        self, answer: Sequence[list[Written]], truth: Sequence[Scores], context: Context
    ) -> Comparison:
        width, numbers = len(truth[0]), [row[0].value for row in answer]
        if answer[0][width:] and numbers in ([*range(k, k + len(answer))] for k in (0, 1)):
            answer = [row[1:] for row in answer]  # The steps' numbers were copied too.
        if len(answer[0]) != width:
            raise InputError(f"a row has {len(answer[0])} values, not {width}.")
        firsts = (1, 0) if len(answer) < len(truth) else (0, 1)
        readings = (_from_step(first, answer, truth, context) for first in firsts)
        return max(readings, key=lambda comparison: (comparison.is_right, comparison.share))

    def blocks(self, value: Sequence[Scores], style: Style) -> list[Block]:
        rows = [[step, *map(activation, row)] for step, row in enumerate(value)]
        return [Table(step_columns(len(value[0])), rows)]

    def blank(self, value: Sequence[Scores], context: Context) -> Blank | None:
        width, count = len(value[0]), len(value)
        if "steps" not in context.arguments:  # The number of rows must not tell when the run ends.
            count = (count // _SPARE_ROWS + 1) * _SPARE_ROWS
        if max(width, count) > MOST_BOXES_ACROSS:
            return None
        steps = [*value, *[[None] * width] * (count - len(value))]
        rows = [[k, *(Box("number", ACTIVATION, x) for x in row)] for k, row in enumerate(steps)]

        def as_matrix(texts: Sequence[str]) -> str:
            lines = (texts[k : k + width] for k in range(0, len(texts), width))
            filled = ("; ".join(text or MISSING for text in row) for row in lines if any(row))
            return f"[{'; '.join(f'[{row}]' for row in filled)}]"

        return Blank(rows, as_matrix, step_columns(width))


def _from_step(
    first: int, answer: Sequence[list[Written]], truth: Sequence[Scores], context: Context
) -> Comparison:
    """Compare rows that begin at step `first`. Zeros in the spare rows of a blank say nothing."""
    paired = min(len(answer), len(truth) - first)
    rest: list[Sequence[object]] = [*answer[paired:], *truth[first + paired :]]
    unpaired: dict[Hashable, bool] = {
        (step, unit): False
        for step, row in enumerate(rest, first + paired)
        for unit, entry in enumerate(row)
        if not is_zero(entry) or (step < len(truth) and not any(row))
    }
    if not paired or (context.is_brief and unpaired):
        return WRONG
    entries = (
        ((step, unit), given, truth[step][unit])
        for step, row in enumerate(answer[:paired], first)
        for unit, given in enumerate(row)
    )
    common = compare_entries(
        ACTIVATION,
        entries,
        context,
        place=lambda at: say("unit {unit} in step {step}", step=at[0], unit=at[1] + 1),
        # Step 0 of a Hamming net is its scores, which the sheet does not give.
        counts_as=lambda at: at if at[0] or "state" in context.arguments else None,
    )
    if not unpaired:
        return common
    length = say("The table should have the steps 0 to {last}.", last=len(truth) - 1)
    return by_entries({**common.entries, **unpaired}, together(common.detail, length))


def _without(text: str, *meanings: Message) -> str:
    return _WORD.sub(lambda word: " " if says(word[0], *meanings) else word[0], text).strip(" :.,")


def _holds(text: str, meaning: Message) -> bool:
    return any(says(word, meaning) for word in _WORD.findall(text))


def read_unit(raw: object, network: Maxnet) -> int:
    """Return a unit, counted from 0, from its name, its number, or a Hamming net's pattern."""
    text, names = str(raw).strip(" ."), [name.casefold() for name in network.names]
    if text.casefold() in names:
        return names.index(text.casefold())
    with suppress(InputError):
        number = read_unit_number(text.partition(" (")[0])
        if not isinstance(network, Hamming) or number <= network.competitors:
            return number - 1
    choices = "a number from 1"
    if isinstance(network, Hamming):
        with suppress(ValueError):
            return network.patterns.index(read_state(raw, network.units, network.size))
        choices = f"1 to {network.competitors}"
    raise InputError(f"there is no unit '{shortened(raw)}'. Use {choices}.")


class WinnerKind(Kind):
    """A unit, or ``tie``, which may name its units."""

    def read(self, raw: object, context: Context) -> int | Tied:
        if isinstance(raw, str) and _holds(raw, _TIE):
            return self._tie(_without(raw, _TIE, _AROUND_A_TIE, UNIT), context)
        try:
            return read_unit(raw, context.network) + 1
        except InputError:
            if not (tie := self._tie(raw, context)):
                raise
        return tie if len(tie) > 1 else min(tie)

    def _tie(self, raw: object, context: Context) -> Tied:
        items = read_items(_without(raw, AND) if isinstance(raw, str) else raw)
        units = [read_unit(item, context.network) + 1 for item in items]
        if len(set(units)) < len(units) or 0 in units:  # Perhaps a vector, such as (0, 1, 0).
            raise InputError(f"'{shortened(raw)}' names no units. Give the winner's number.")
        return Tied(units)

    def compare(self, answer: int | Tied, truth: Winner | Tied, context: Context) -> Comparison:
        is_right = answer == truth or (isinstance(truth, Tied) and answer == Tied())
        return CORRECT if is_right else WRONG

    def formula(self, value: int | Tied) -> object:
        if isinstance(value, Tied):
            return say("tie ({units})", units=joined(sorted(value))) if value else say("a tie")
        name = value.name if isinstance(value, Winner) else ""
        return f"{value} ({name})" if name else int(value)

    def plain(self, value: int | Tied, style: Style) -> str:
        return str(value)

    def blank(self, value: int | Tied, context: Context) -> Blank | None:
        count = len(context.arguments.get("start", ())) or context.network.competitors
        units = [(str(unit), unit) for unit in range(1, count + 1)]
        choices = [*units, ("tie", say("a tie"))]
        return single("choice", self, value, choices) if count < _MOST_CHOICES else None


WINNER = WinnerKind()


class StepCount(Kind):
    """A number of steps, or ``never``, for which a tie may be the reason."""

    def read(self, raw: object, context: Context) -> object:
        text = str(raw).strip(" .")
        if text == "∞" or says(text, _NEVER, NONE):
            return None
        if _holds(text, _TIE):
            return WINNER.read(_without(text, _NEVER), context)
        return COUNT.read(_without(text, _STEPS), context)

    def compare(self, answer: object, truth: int | Tied | None, context: Context) -> Comparison:
        if isinstance(truth, Tied):
            return CORRECT if answer in (None, Tied(), truth) else WRONG
        return super().compare(answer, truth, context)

    def formula(self, value: int | Tied | None) -> object:
        if isinstance(value, Tied):
            return say("never: {tie}", tie=WINNER.formula(value))
        return say("never") if value is None else value


_Counts = Mapping[Winner | Tied, int]


def with_ties_joined(counts: _Counts, network: Hamming) -> dict[int | Tied, int]:
    """Return the inputs that each unit wins, and then those of all ties together."""
    won = {unit: counts.get(Winner(unit), 0) for unit in range(1, network.competitors + 1)}
    return won | {Tied(): sum(counts.values()) - sum(won.values())}


class Regions(TableOf):
    """Numbers of inputs by winner. An answer may give all ties together, as ``tie``."""

    def compare(
        self, answer: dict[object, Written], truth: _Counts, context: Context
    ) -> Comparison:
        names_ties = Tied() not in answer and any(isinstance(key, Tied) for key in answer)
        counts = truth if names_ties else with_ties_joined(truth, context.network)
        return super().compare(answer, counts, context)

    def blocks(self, value: _Counts, style: Style) -> list[Block]:
        rows = [[self.key.formula(key), count] for key, count in value.items()]
        return [Table([say("winner"), say("inputs")], rows)]

    def blank(self, value: _Counts, context: Context) -> Blank | None:
        counts = with_ties_joined(value, context.network)
        return table(self, [*counts], counts, NUMBER) if len(counts) <= MOST_BOXES_ACROSS else None


class GrowthKind(Kind):
    """A formula in k. Two sums of up to 4 powers that agree at 8 steps agree at all."""

    def read(self, raw: object, context: Context) -> list[object]:
        text = str(raw).rpartition("=")[2]
        known = dict.fromkeys(("ε", "eps", "epsilon"), context.network.inhibition)
        values = [read_written(text, known | {"k": Fraction(k)}).value for k in _TRIAL_STEPS]
        if any(isinstance(value, Polynomial) for value in values):
            raise InputError(f"'{shortened(raw)}' must be a formula in k, like 0.5*1.3^k + 0.7^k.")
        return values

    def compare(self, answer: list[object], truth: Growth, context: Context) -> Comparison:
        for step, value in zip(_TRIAL_STEPS, answer, strict=True):
            if value != truth.at(step):
                detail = say("At $k = {k}$ the activation is {a}.", k=step)
                return Comparison("wrong", detail.filled(a=activation(truth.at(step))))
        return CORRECT

    def plain(self, value: Growth, style: Style) -> str:
        return self.show(value, Style(style.decimal)).translate(_TYPED)


GROWTH = GrowthKind()


def _competitors(context: Context) -> int:
    return int(context.arguments.get("size") or context.network.competitors)


def _says_positive(relation: Relation) -> bool:
    return relation.greater in _EPSILONS and relation.lesser == "0" and not relation.may_equal


class RangeKind(Kind):
    """``0 < ε ≤ 1/3``, ``(0, 1/3]`` or ``ε ≤ 1/(M - 1)``; the 0 may be left out."""

    def read(self, raw: object, context: Context) -> tuple[Written | None, bool]:
        """Return the upper end, and whether it is included."""
        text = "".join(plain_text(str(raw)).lower().split())
        if says(text, _ANY):
            return None, True
        if text == "∅" or says(text, NONE):
            return Written(Fraction(0)), True
        if text.startswith(("(0,", "(0;")):
            text = f"ε ∈ (0;{text[3:]}"
        with suppress(InputError):
            relations = read_relations(text)
            match [relation for relation in relations if not _says_positive(relation)]:
                case [] if relations:
                    return None, True
                case [upper] if upper.lesser in _EPSILONS:
                    end = read_written(upper.greater, {"m": Fraction(_competitors(context))})
                    if isinstance(end.value, Fraction):
                        return end, upper.may_equal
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
        if 1 / most in (_competitors(context), _competitors(context) - 1):
            raise InputError(
                "every such ε is safe, but this is not the whole range. Textbooks give this "
                "bound, so a person should judge it."
            )
        return Comparison("wrong", say("Every such $ε$ is safe, but this is not the whole range."))
