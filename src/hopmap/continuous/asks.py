"""Asks of a continuous net, and their kinds. What is undecided or numerical is never marked."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from hopmap.asks.arguments import STEPS, UNIT, Argument
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.compounds import STATES, ListOf
from hopmap.asks.kinds import CORRECT, NUMBER, ROUNDED, Comparison, Context, Count, Kind
from hopmap.continuous import working
from hopmap.continuous.equilibria import Equilibria, Undecided, corners, survey
from hopmap.continuous.motion import Iteration, Motion, integrate, numerical
from hopmap.continuous.network import Continuous, Lyapunov, Point, read_positive
from hopmap.errors import InputError
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.real import Number, Real, applied
from hopmap.exact.states import State
from hopmap.limits import PYTHON_STEP, afford
from hopmap.read.matrices import read_numbers
from hopmap.read.numbers import Written, read_written
from hopmap.read.plain import plain_text, shortened
from hopmap.read.tables import read_items
from hopmap.read.words import says
from hopmap.text.document import Block
from hopmap.text.formula import between, math
from hopmap.text.message import listed, say, say_as, say_count
from hopmap.text.style import Style, counted
from hopmap.text.values import Text, as_text

_Typed = tuple[Written, ...]
_ask = partial(ask, networks=("continuous",))

_POINT = ListOf(NUMBER)
_BY_HAND = "Mark this answer by hand."
_UNDECIDED = say_as("answer words", "undecided")
_MOST_MISSING = 3
_TRIALS, _TRIAL_BITS = 4, 200
_DEFAULT_TIME, _DEFAULT_STEPS = Fraction(10), 10


class _CertifiedCount(Count):
    def read(self, raw: object, context: Context) -> object:
        says_undecided = says(str(raw).partition("(")[0].strip(), _UNDECIDED)
        return Undecided(0) if says_undecided else super().read(raw, context)

    def compare(self, answer: object, truth: int | Undecided, context: Context) -> Comparison:
        if not isinstance(truth, Undecided):
            return super().compare(answer, truth, context)
        if isinstance(answer, Undecided):
            return CORRECT
        if isinstance(answer, Fraction) and answer < truth.at_least:
            return Comparison("wrong", say("The number is at least {count}.", count=truth.at_least))
        raise InputError(f"the true count is {truth}. {_BY_HAND}")

    def plain(self, value: int | Undecided, style: Style) -> object:
        return repr(value) if isinstance(value, Undecided) else super().plain(value, style)


class _EquilibriaKind(Kind):
    """The activations at each equilibrium, in any order."""

    def read(self, raw: object, context: Context) -> list[_Typed]:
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

    def compare(self, answer: list[_Typed], truth: Equilibria, context: Context) -> Comparison:
        if truth.undecided:
            raise InputError(f"some equilibria are undecided. {_BY_HAND}")
        points = [equilibrium.activations for equilibrium in truth]
        matches = _matched(answer, points, context)
        if len(matches) == len(answer) == len(truth):
            parts = (_POINT.compare(answer[i], points[j], context) for j, i in matches.items())
            return CORRECT if all(part == CORRECT for part in parts) else ROUNDED
        as_potentials = _matched(answer, [each.potentials for each in truth], context)
        if len(as_potentials) == len(truth) > len(matches):
            detail = say("These are the potentials $u$, but the activations $a$ are asked for.")
            return Comparison("wrong", detail)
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

    def plain(self, value: Equilibria, style: Style) -> list[object]:
        points = [
            {
                "activations": _POINT.plain(equilibrium.activations, style),
                "potentials": _POINT.plain(equilibrium.potentials, style),
                "stability": equilibrium.stability,
            }
            for equilibrium in value
        ]
        return [*points, *({"undecided": as_text(region, style)} for region in value.undecided)]

    def blocks(self, value: Equilibria, style: Style) -> list[Block]:
        return value.blocks()


def _matched(
    answer: Sequence[_Typed], points: Sequence[Sequence[Number]], context: Context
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


def _fits(given: _Typed, point: Sequence[Number], context: Context) -> bool:
    pairs = zip(given, point, strict=True)
    return all(NUMBER.compare(value, true, context).is_right for value, true in pairs)


def _trial_points(size: int) -> list[list[Fraction]]:
    """Return activations in (0, 1) that have no simple relation to each other."""
    numbers = [Fraction(pow(7919, k + 5, 10007), 10007) for k in range(_TRIALS * size)]
    return [numbers[trial::_TRIALS] for trial in range(_TRIALS)]


class _LyapunovKind(Kind):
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
        detail = say("It differs from Hopfield's function by more than a constant.")
        return Comparison("wrong", detail)

    def show(self, value: Lyapunov, style: Style) -> str:
        """A Σ over the units cannot be read back, so this gives every term."""
        return value.typed(style)


class _MotionKind(Kind):
    def read(self, raw: object, context: Context) -> object:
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


def _read_point(raw: object, network: Continuous) -> Point:
    return read_numbers(raw, network.size)


_ACTIVATIONS = Argument(
    "state", "The activations a, such as '0.5 -0.2'.", _read_point, "VectorLike"
)
_POTENTIALS = Argument("start", "The potentials u at time 0.", _read_point, "VectorLike")
_TIME = Argument(
    "time", "How long a continuous net runs; by default 10.", lambda raw, _: read_positive(raw)
)


def _require_symmetry(network: Continuous) -> None:
    if not network.weights.is_symmetric:
        raise InputError(
            "the weights are not symmetric, so Hopfield's function may rise along a trajectory "
            "and is no Lyapunov function. Ask for 'equilibria' or a 'trajectory'."
        )


@_ask(
    _EquilibriaKind(),
    wording=say("Find the activations at every equilibrium."),
    terms=say("Write a list of points, each in round brackets."),
    remark=working.doubts,
    working=working.equilibria,
)
def equilibria(network: Continuous) -> Equilibria:
    """Return the activations at every equilibrium, certified, with its stability.

    Regions in which equilibria could not be told apart are in the value's `undecided`.

    Examples
    --------
    >>> net = hopmap.Continuous(weights=[[0, 1], [1, 0]], gain=2)
    >>> [each.stability for each in hopmap.equilibria(net)]
    ['stable', 'saddle', 'stable']
    """
    return survey(network)


@_ask(
    _CertifiedCount(),
    wording=say("How many equilibria are there?"),
    remark=working.doubts,
    working=working.equilibrium_count,
)
def equilibrium_count(network: Continuous) -> int | Undecided:
    """Return the number of equilibria, or undecided.

    Examples
    --------
    >>> hopmap.equilibrium_count(hopmap.Continuous(weights=[[0, 1], [1, 0]], gain=2))
    3
    """
    return survey(network).number()


@_ask(
    _CertifiedCount(),
    wording=say("How many stable equilibria are there?"),
    remark=working.doubts,
    working=working.stable_count,
)
def stable_count(network: Continuous) -> int | Undecided:
    """Return the number of stable equilibria, or undecided.

    Examples
    --------
    >>> hopmap.stable_count(hopmap.Continuous(weights=[[0, 1], [1, 0]], gain=2))
    2
    """
    return survey(network).number_stable()


def _step_wording(
    network: Continuous, state: Point, unit: int | None = None, steps: int = 1
) -> Text:
    if unit is not None:
        return say_count(
            "Start from $a = {state}$. What are the activations after {n} update of unit {unit}?",
            "Start from $a = {state}$. What are the activations after {n} updates of unit {unit}?",
            steps,
            state=state,
            unit=unit + 1,
        )
    return say_count(
        "Start from $a = {state}$. What are the activations after {n} update of all units at once?",
        "Start from $a = {state}$. What are the activations after {n} updates of all units at "
        "once?",
        steps,
        state=state,
    )


@_ask(
    _POINT,
    _ACTIVATIONS,
    UNIT,
    STEPS,
    traits=(Trait.RUN,),
    wording=_step_wording,
    terms=say("An update is $a ← f(W·a + b)$."),
    working=working.step,
)
def step(
    network: Continuous, state: Point, unit: int | None = None, steps: int = 1
) -> list[Number]:
    """Return the activations after a ← f(W·a + b), of all units at once or of one.

    Examples
    --------
    >>> hopmap.step(hopmap.Continuous(weights=[[0, 1], [1, 0]]), [0.5, 0])
    [Fraction(0, 1), ≈0.4621171573]
    """
    # Each step loses digits, so later steps need a higher precision.
    work = steps * network.size**2 * (100 + 2 * steps) * PYTHON_STEP
    afford("Steps of a continuous net", work, "Ask for fewer steps.")
    run = Iteration(network, state)
    for _ in range(steps):
        run.update(unit)
    return run.activations()


def _trajectory_terms(
    network: Continuous, time: Fraction = _DEFAULT_TIME, steps: int = _DEFAULT_STEPS, **_: object
) -> Text:
    return say("Give the activations at steps of $Δt = {step}$.", step=time / max(steps, 1))


@_ask(
    _MotionKind(),
    _ACTIVATIONS,
    _POTENTIALS,
    _TIME,
    STEPS,
    traits=(Trait.RUN,),
    wording=(
        say("Solve the network's equation numerically, from $a = {state}$ up to $t = {time}$."),
        say("Solve the network's equation numerically, from $u = {start}$ up to $t = {time}$."),
    ),
    terms=_trajectory_terms,
    remark=working.NUMERICAL,
    working=working.trajectory,
)
def trajectory(
    network: Continuous,
    state: Point | None = None,
    start: Point | None = None,
    time: Fraction = _DEFAULT_TIME,
    steps: int = _DEFAULT_STEPS,
) -> Motion:
    """Return the numerical solution of du/dt = −u + W·a + b, at equal steps of time.

    It starts from the activations `state`, or from the potentials `start`.

    Examples
    --------
    >>> net = hopmap.Continuous(weights=[[0, 1], [1, 0]], gain=2)
    >>> hopmap.trajectory(net, [0.1, 0.2]).activations[-1].round(2).tolist()
    [0.96, 0.96]
    """
    return integrate(network, state, start, time, steps)


@_ask(
    _LyapunovKind(),
    wording=say("Give Hopfield's Lyapunov function of this network."),
    terms=say("Write a formula in the activations $a_i$."),
    working=working.lyapunov,
)
def lyapunov(network: Continuous) -> Lyapunov:
    """Return the Lyapunov function, as a formula.

    Examples
    --------
    >>> hopmap.lyapunov(hopmap.Continuous(weights=[[2]], activation="logistic"))
    -a1^2 + a1*ln(a1) + (1 - a1)*ln(1 - a1)
    """
    _require_symmetry(network)
    work = network.size**2 * 500 * PYTHON_STEP
    afford("The Lyapunov function as a formula", work, "Ask for the 'energy' of one state.")
    return Lyapunov(network)


@_ask(
    NUMBER,
    _ACTIVATIONS,
    gives=Quantity.ENERGY,
    wording=say("Compute the Lyapunov function at $a = {state}$."),
    terms=working.LYAPUNOV,
    remark=working.LYAPUNOV,
    working=working.energy,
)
def energy(network: Continuous, state: Point) -> Number:
    """Return the Lyapunov function's value.

    Examples
    --------
    >>> hopmap.energy(hopmap.Continuous(weights=[[0, 1], [1, 0]]), [0.5, 0.5])
    ≈0.0116240719
    """
    _require_symmetry(network)
    network.require_reachable(state)
    return network.energy(*state)


@_ask(
    STATES,
    wording=say("Which discrete states are stable equilibria sure to approach as the gain grows?"),
    remark=working.tied_corners,
    working=working.high_gain_states,
)
def high_gain_states(network: Continuous) -> list[State]:
    """Return the discrete states that stable equilibria are sure to approach as the gain grows.

    Examples
    --------
    >>> hopmap.high_gain_states(hopmap.Continuous(weights=[[0, 1], [1, 0]]))
    ['--', '++']
    """
    return corners(network).strict
