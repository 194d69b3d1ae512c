"""How a continuous net moves: in discrete steps, certified, and in continuous time, numerically."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from hopmap.continuous.network import Continuous, Point, unit_columns
from hopmap.errors import InputError, LimitError
from hopmap.exact.arithmetic import Arithmetic
from hopmap.exact.integers import FloatArray
from hopmap.exact.real import Number, total
from hopmap.limits import LISTED, PYTHON_STEP, counted_work
from hopmap.text.document import Block, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.formula import math, rounded
from hopmap.text.message import say
from hopmap.text.values import Deferred, Text

_JOB, _SHORTER = "A numerical trajectory", "Ask for a shorter time."
_CLASSROOM_UNITS, _CLASSROOM_STIFFNESS = 12, 2000
_LARGEST_NUMBER = 10**12
_WORK_PER_EVALUATION = 200 * PYTHON_STEP
_RELATIVE_ERROR = 1e-10

_Slope = Callable[[FloatArray], FloatArray]
_Form = tuple[tuple[int, Fraction], ...]
"""A sum of multiples of sigmoids, each by its number; number 0 stands for the constant 1."""


class Iteration:
    """Follows g(v) of each unit as a `_Form`. Units that mirror each other then cancel exactly."""

    def __init__(self, network: Continuous, state: Point) -> None:
        self.network, self.sigmoid = network, network.sigmoid
        self.values: list[Number] = [Fraction(1)]
        self.numbers: dict[_Form, int] = {}
        self.outputs = [(0, (a - self.sigmoid.centre) / self.sigmoid.span) for a in state]

    def _argument(self, unit: int) -> _Form:
        matrix, offsets = self.network.centred
        terms: dict[int, Fraction] = defaultdict(Fraction, {0: offsets[unit]})
        for weight, (number, factor) in zip(matrix[unit], self.outputs, strict=True):
            terms[number] += weight * factor
        return tuple(sorted(term for term in terms.items() if term[1]))

    def _value(self, form: _Form) -> Number:
        value: Number = total(self.values[number] * factor for number, factor in form)
        return value

    def _output(self, form: _Form) -> tuple[int, Fraction]:
        if not form:
            return 0, Fraction(0)
        sign = Fraction(1 if form[0][1] > 0 else -1)
        form = tuple((number, factor * sign) for number, factor in form)
        if form not in self.numbers:
            self.numbers[form] = len(self.values)
            self.values.append(self.sigmoid.certified(self._value(form)))
        return self.numbers[form], sign

    def update(self, unit: int | None) -> None:
        self.outputs = [
            self._output(self._argument(index)) if unit in (None, index) else output
            for index, output in enumerate(self.outputs)
        ]

    def activations(self) -> list[Number]:
        return [self.sigmoid.centre + self.sigmoid.span * self._value((x,)) for x in self.outputs]

    def potentials(self) -> list[Number]:
        """Return W·a + b."""
        forms = map(self._argument, range(self.network.size))
        return [self._value(form) / self.network.steepness for form in forms]


@dataclass(frozen=True)
class Floats(Arithmetic):
    """Floats and arrays of them, for results that are labelled numerical."""

    def number(self, value: Fraction | int) -> float:
        return float(value)

    def exp(self, power: Fraction) -> Any:
        return np.exp(float(power))

    def function(self, name: str, argument: Any) -> Any:
        return getattr(np, name)(argument)


def numerical(numbers: Iterable[float]) -> list[Text]:
    """Return floats with the digits that other irrational numbers get."""

    def shown(number: Fraction) -> Text:
        return Deferred(lambda style: rounded(number, 4 if style.digits is None else style.digits))

    return [shown(Fraction(number)) for number in numbers]


@dataclass(frozen=True, eq=False, repr=False)
class Motion(Displayed):
    """A numerical trajectory, with a row for each time. `energies` need symmetric weights."""

    times: FloatArray
    potentials: FloatArray
    activations: FloatArray
    energies: FloatArray | None

    def table(self) -> Table:
        columns = [math("t"), *unit_columns(range(self.potentials.shape[1]))]
        numbers = [self.times, self.activations, self.potentials]
        if self.energies is not None:
            columns.append(math("E"))
            numbers.append(self.energies)
        rows = list(map(numerical, np.column_stack(numbers).tolist()))
        return Table(columns, rows, title=say("Trajectory (numerical)"))

    def blocks(self) -> list[Block]:
        return [self.table()]

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Motion):
            return NotImplemented
        return all(map(np.array_equal, vars(self).values(), vars(other).values()))


def require_floats(network: Continuous, *others: Fraction) -> None:
    """Refuse parameters, or `others`, too large for the floats of a numerical result."""
    parameters = (x for row in (*network.weights, network.biases) for x in row)
    if max(map(abs, (*parameters, *others, network.gain, 1 / network.gain))) > _LARGEST_NUMBER:
        raise LimitError(
            f"{_JOB}: the limit on the size of any number is {_LARGEST_NUMBER:,}. "
            "Scale the network down."
        )


def integrate(
    network: Continuous, state: Point | None, start: Point | None, time: Fraction, steps: int
) -> Motion:
    """Integrate du/dt from the activations `state` or the potentials `start`.

    The result has `steps` equal intervals from 0 to `time`.
    """
    if (state is None) == (start is None):
        raise InputError("give either 'state', the activations a, or 'start', the potentials u.")
    LISTED.enforce(steps * network.size, _JOB, "Ask for fewer steps.")
    require_floats(network, *(start or ()), time, 1 / time)
    way, times = Floats(), np.linspace(0, float(time), max(steps, 1) + 1)
    if state is not None:
        network.require_reachable(state)
        first = network.potential(way, _inside(network, np.array(state, float)))
    else:
        first = np.array(start, float)
    potentials = _integrated(network, first, times)
    activations, energies = network.output(way, potentials), None
    if network.weights.is_symmetric:
        energies = network.lyapunov(way, *_inside(network, activations).T)
    return Motion(times, potentials, activations, energies)


def _inside(network: Continuous, activations: FloatArray) -> FloatArray:
    """Undo the rounding of a saturated activation to the very end of its range."""
    margin = np.finfo(float).eps
    return np.asarray(np.clip(activations, network.units.low + margin, 1 - margin))


def _integrated(network: Continuous, first: FloatArray, times: FloatArray) -> FloatArray:
    weights, biases = np.array(network.weights, float), np.array(network.biases, float)
    way = Floats()

    with counted_work(_JOB, _SHORTER) as spend:

        def slope(potentials: FloatArray) -> FloatArray:
            spend(_WORK_PER_EVALUATION)
            return np.asarray(weights @ network.output(way, potentials) + biases - potentials)

        floor = 1e-12 / max(1, float(network.gain))
        stiffness = (1 + float(network.gain) * abs(weights).sum(axis=1).max()) * times[-1]
        if network.size <= _CLASSROOM_UNITS and stiffness <= _CLASSROOM_STIFFNESS:
            return _runge_kutta(slope, first, times, floor)  # The browser has no SciPy.

        from scipy.integrate import solve_ivp

        span = times[[0, -1]]
        result = solve_ivp(
            lambda _, u: slope(u), span, first, "LSODA", times, rtol=_RELATIVE_ERROR, atol=floor
        )
    if not result.success:
        raise LimitError(f"{_JOB}: the solver does not converge. {_SHORTER}")
    return np.asarray(result.y.T)


def _runge_kutta(slope: _Slope, first: FloatArray, times: FloatArray, floor: float) -> FloatArray:
    """Return u at each of the `times`, where du/dt = slope(u). Errors below `floor` do not count.

    Each step is also made as two halves. Their difference sets the next step's length, and
    improves the result by Richardson's extrapolation.

    >>> _runge_kutta(lambda u: -u, np.ones(1), np.array([0.0, 1.0]), 1e-12).round(8).tolist()
    [[1.0], [0.36787944]]
    """
    points, u, length = [first], first, 0.01
    for left in np.diff(times):
        while left > 0:
            step = min(length, left)
            halves = _step(slope, _step(slope, u, step / 2), step / 2)
            error = (halves - _step(slope, u, step)) / 15
            excess = float(np.max(abs(error) / (floor + _RELATIVE_ERROR * abs(halves))))
            if excess <= 1:
                u, left = halves + error, left - step
            length = step * min(4.0, 0.9 * max(excess, 1e-9) ** -0.2)
        points.append(u)
    return np.array(points)


def _step(slope: _Slope, u: FloatArray, length: float) -> FloatArray:
    k1 = slope(u)
    k2 = slope(u + length / 2 * k1)
    k3 = slope(u + length / 2 * k2)
    k4 = slope(u + length * k3)
    return u + length / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
