"""The kinds of value of a continuous net. What is undecided or numerical is never marked."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from hopmap.asks.compounds import ListOf
from hopmap.asks.kinds import CORRECT, NUMBER, ROUNDED, Comparison, Context, Count, Kind
from hopmap.continuous.values import Equilibria, Lyapunov, Motion, Undecided, numerical
from hopmap.errors import InputError
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.real import Number, Real, applied
from hopmap.read.numbers import Written, read_written
from hopmap.read.plain import plain_text, shortened
from hopmap.read.tables import read_items
from hopmap.read.words import says
from hopmap.text.document import Block
from hopmap.text.formula import between, math
from hopmap.text.message import listed, say, say_as
from hopmap.text.style import Style, counted
from hopmap.text.values import as_text

POINT = ListOf(NUMBER)

_BY_HAND = "Mark this answer by hand."
_UNDECIDED = say_as("answer words", "undecided")
_MOST_MISSING = 3
_TRIALS, _TRIAL_BITS = 4, 200


class CertifiedCount(Count):
    def read(self, raw: object, context: Context) -> Any:
        says_undecided = says(str(raw).partition("(")[0].strip(), _UNDECIDED)
        return Undecided(0) if says_undecided else super().read(raw, context)

    def compare(self, answer: Any, truth: int | Undecided, context: Context) -> Comparison:
        if not isinstance(truth, Undecided):
            return super().compare(answer, truth, context)
        if isinstance(answer, Undecided):
            return CORRECT
        if isinstance(answer, Fraction) and answer < truth.at_least:
            return Comparison("wrong", say("The number is at least {count}.", count=truth.at_least))
        raise InputError(f"the true count is {truth}. {_BY_HAND}")

    def plain(self, value: int | Undecided, style: Style) -> Any:
        return repr(value) if isinstance(value, Undecided) else super().plain(value, style)


Point = tuple[Written, ...]


class EquilibriaKind(Kind):
    """The activations at each equilibrium, in any order."""

    def read(self, raw: object, context: Context) -> list[Point]:
        size = context.network.size
        items = (x.get("activations") if isinstance(x, Mapping) else x for x in read_items(raw))
        points = [read_items(item, size) for item in items]
        if size > 1 and [len(point) for point in points] == [1] * size:
            points = [[value for (value,) in points]]
        if not points or any(len(point) != size for point in points):
            raise InputError(
                f"'{shortened(raw)}' is not a list of points with {counted(size, 'activation')}. "
                "Write it like (0, 0), (0.57, 0.57)."
            )
        return [tuple(NUMBER.read(value, context) for value in point) for point in points]

    def compare(self, answer: list[Point], truth: Equilibria, context: Context) -> Comparison:
        if truth.undecided:
            raise InputError(f"some equilibria are undecided. {_BY_HAND}")
        points = [equilibrium.activations for equilibrium in truth]
        matches = _matched(answer, points, context)
        if len(matches) == len(answer) == len(truth):
            parts = (POINT.compare(answer[i], points[j], context) for j, i in matches.items())
            return CORRECT if all(part == CORRECT for part in parts) else ROUNDED
        if (
            len(_matched(answer, [each.potentials for each in truth], context))
            == len(truth)
            > len(matches)
        ):
            return Comparison(
                "wrong", say("These are the potentials $u$, but the activations $a$ are asked for.")
            )
        missing = [point for j, point in enumerate(points) if j not in matches]
        if missing:
            detail = say("Missing: {items}.", items=listed(missing, _MOST_MISSING))
        else:
            detail = say("The number of equilibria is {count}.", count=len(truth))
        return Comparison("wrong", detail, Fraction(len(matches), max(len(answer), len(truth))))

    def formula(self, value: Equilibria) -> object:
        points = (equilibrium.activations for equilibrium in value)
        regions = (say("undecided in ${region}$", region=each) for each in value.undecided)
        return math(r"\{{items}\}", items=between(",", [*points, *regions]))

    def plain(self, value: Equilibria, style: Style) -> list[Any]:
        points = [
            {
                "activations": POINT.plain(equilibrium.activations, style),
                "potentials": POINT.plain(equilibrium.potentials, style),
                "stability": equilibrium.stability,
            }
            for equilibrium in value
        ]
        return [*points, *({"undecided": as_text(region, style)} for region in value.undecided)]

    def blocks(self, value: Equilibria, style: Style) -> list[Block]:
        return value.blocks()


def _matched(
    answer: Sequence[Point], points: Sequence[Sequence[Number]], context: Context
) -> dict[int, int]:
    """Return an answer for as many points as possible. A rounded answer may fit several."""
    fitting = [
        [j for j, point in enumerate(points) if _fits(given, point, context)] for given in answer
    ]
    matches: dict[int, int] = {}

    def place(given: int, tried: set[int]) -> bool:
        for point in fitting[given]:
            if point not in tried:
                tried.add(point)
                if point not in matches or place(matches[point], tried):
                    matches[point] = given
                    return True
        return False

    for given in range(len(answer)):
        place(given, set())
    return matches


def _fits(given: Point, point: Sequence[Number], context: Context) -> bool:
    pairs = zip(given, point, strict=True)
    return all(NUMBER.compare(value, true, context).is_right for value, true in pairs)


def _trial_points(size: int) -> list[list[Fraction]]:
    """Return activations in (0, 1) that have no simple relation to each other."""
    numbers = [Fraction(pow(7919, k + 5, 10007), 10007) for k in range(_TRIALS * size)]
    return [numbers[trial::_TRIALS] for trial in range(_TRIALS)]


class LyapunovKind(Kind):
    """A formula in a1, a2, ... It is right if, up to a constant, it agrees at trial points."""

    def read(self, raw: object, context: Context) -> list[Any]:
        text = plain_text(str(raw)).rpartition("=")[2].replace("a_", "a")
        function, gain = Lyapunov(context.network), context.network.gain
        known: dict[str, Any] = dict.fromkeys(("pi", "π"), 4 * applied("atan", 1))
        known |= dict.fromkeys(("λ", "lambda"), gain)
        values = [
            read_written(text, known | dict(zip(function.names, point, strict=True))).value
            for point in _trial_points(context.network.size)
        ]
        if any(isinstance(value, Polynomial) for value in values):
            raise InputError(f"'{shortened(raw)}' must be a formula in a1, a2, ...")
        return values

    def compare(self, answer: list[Any], truth: Lyapunov, context: Context) -> Comparison:
        points = _trial_points(context.network.size)
        first, *others = (truth.at(*point) - x for point, x in zip(points, answer, strict=True))
        gaps = [other - first for other in others]
        if all(isinstance(gap, Real) and gap.estimate(_TRIAL_BITS).contains(0) for gap in gaps):
            return CORRECT
        return Comparison(
            "wrong", say("It differs from Hopfield's function by more than a constant.")
        )

    def show(self, value: Lyapunov, style: Style) -> str:
        """A Σ over the units cannot be read back, so this gives every term."""
        return value.typed(style)

    def formula(self, value: Lyapunov) -> object:
        return value.formula()


class MotionKind(Kind):
    def read(self, raw: object, context: Context) -> Any:
        raise InputError(f"a trajectory is numerical, so it gives no verdict. {_BY_HAND}")

    def formula(self, value: Motion) -> object:
        return say("ends near ${point}$ (numerical)", point=tuple(numerical(value.activations[-1])))

    def plain(self, value: Motion, style: Style) -> list[dict[str, str]]:
        table = value.table()
        names = [plain_text(as_text(column)) for column in table.columns]
        return [
            {name: as_text(cell, style) for name, cell in zip(names, row, strict=True)}
            for row in table.rows
        ]

    def blocks(self, value: Motion, style: Style) -> list[Block]:
        return value.blocks()
