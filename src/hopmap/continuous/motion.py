"""How a continuous net moves: in discrete steps, certified, and in continuous time, numerically."""

from collections import defaultdict
from fractions import Fraction
from typing import Any

import numpy as np

from hopmap.continuous import runge_kutta
from hopmap.continuous.network import Continuous
from hopmap.continuous.sigmoids import Floats
from hopmap.continuous.values import Activations, FloatArray, Motion
from hopmap.errors import InputError, LimitError
from hopmap.exact.real import Number, total
from hopmap.limits import LISTED, PYTHON_STEP, counted_work

_JOB, _SHORTER = "A numerical trajectory", "Ask for a shorter time."
_CLASSROOM_UNITS, _CLASSROOM_STIFFNESS = 12, 2000
_LARGEST_NUMBER = 10**12
_WORK_PER_EVALUATION = 200 * PYTHON_STEP

Form = tuple[tuple[int, Fraction], ...]
"""A sum of multiples of sigmoids, each by its number; number 0 stands for the constant 1."""


class Iteration:
    """Follows g(v) of each unit as a `Form`. Units that mirror each other then cancel exactly."""

    def __init__(self, network: Continuous, state: Activations) -> None:
        self.network, self.sigmoid = network, network.sigmoid
        self.values: list[Number] = [Fraction(1)]
        self.numbers: dict[Form, int] = {}
        self.outputs = [(0, (a - self.sigmoid.centre) / self.sigmoid.span) for a in state]

    def argument(self, unit: int) -> Form:
        matrix, offsets = self.network.centred
        terms: dict[int, Fraction] = defaultdict(Fraction, {0: offsets[unit]})
        for weight, (number, factor) in zip(matrix[unit], self.outputs, strict=True):
            terms[number] += weight * factor
        return tuple(sorted(term for term in terms.items() if term[1]))

    def value(self, form: Form) -> Number:
        value: Number = total(self.values[number] * factor for number, factor in form)
        return value

    def _output(self, form: Form) -> tuple[int, Fraction]:
        if not form:
            return 0, Fraction(0)
        sign = Fraction(1 if form[0][1] > 0 else -1)
        form = tuple((number, factor * sign) for number, factor in form)
        if form not in self.numbers:
            self.numbers[form] = len(self.values)
            self.values.append(self.sigmoid.certified(self.value(form)))
        return self.numbers[form], sign

    def update(self, unit: int | None) -> None:
        self.outputs = [
            self._output(self.argument(index)) if unit in (None, index) else output
            for index, output in enumerate(self.outputs)
        ]

    def activations(self) -> list[Number]:
        return [self.sigmoid.centre + self.sigmoid.span * self.value((x,)) for x in self.outputs]

    def potentials(self) -> list[Number]:
        """Return W·a + b."""
        scale = self.sigmoid.span * self.network.gain
        return [self.value(self.argument(unit)) / scale for unit in range(self.network.size)]


def require_floats(network: Continuous, *others: Fraction) -> None:
    """Refuse parameters, or `others`, too large for the floats of a numerical result."""
    parameters = (x for row in (*network.weights, network.biases) for x in row)
    if max(map(abs, (*parameters, *others, network.gain, 1 / network.gain))) > _LARGEST_NUMBER:
        raise LimitError(
            f"{_JOB}: the limit on the size of any number is {_LARGEST_NUMBER:,}. "
            "Scale the network down."
        )


def integrate(
    network: Continuous,
    state: Activations | None = None,
    start: Activations | None = None,
    time: Fraction = Fraction(10),
    steps: int = 10,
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

        def slope(potentials: FloatArray) -> Any:
            spend(_WORK_PER_EVALUATION)
            return weights @ network.output(way, potentials) + biases - potentials

        floor = 1e-12 / max(1, float(network.gain))
        stiffness = (1 + float(network.gain) * abs(weights).sum(axis=1).max()) * times[-1]
        if network.size <= _CLASSROOM_UNITS and stiffness <= _CLASSROOM_STIFFNESS:
            return runge_kutta.solution(slope, first, times, floor)  # The browser has no SciPy.

        from scipy.integrate import solve_ivp

        span = times[[0, -1]]
        result = solve_ivp(
            lambda _, u: slope(u), span, first, "LSODA", times, rtol=1e-10, atol=floor
        )
    if not result.success:
        raise LimitError(f"{_JOB}: the solver does not converge. {_SHORTER}")
    return np.asarray(result.y.T)
