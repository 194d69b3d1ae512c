"""How a continuous net moves: in discrete steps, certified, and in continuous time, numerically."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopmap.continuous.lyapunov import Activations, curve_text, require_reachable
from hopmap.continuous.network import Continuous
from hopmap.continuous.sigmoids import Floats
from hopmap.errors import InputError
from hopmap.exact.real import Number, total
from hopmap.limits import Limit
from hopmap.progress import progress
from hopmap.text.document import Block, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.style import Style, subscript
from hopmap.text.working import MOST_ITEMS, Working, first_few

STEP_TERMS = Limit("Steps of a continuous net", 10_000, "steps × units²", "Ask for fewer steps.")
SAMPLES = Limit("A numerical trajectory", 1_000_000, "steps × units", "Ask for fewer steps.")
EVALUATIONS = Limit(SAMPLES.job, 300_000, "evaluations of du/dt", "Ask for a shorter time.")
MAGNITUDE = Limit(SAMPLES.job, 10**12, "for the size of any number", "Scale the network down.")

NUMERICAL = "Numerical (LSODA, relative tolerance 1e-10): these digits are not certified."
_MOST_UNITS_SHOWN, _MOST_STEPS_SHOWN = 8, 30

FloatArray = NDArray[np.float64]
Form = tuple[tuple[int, Fraction], ...]
"""A sum of multiples of sigmoids, each by its number; number 0 stands for the constant 1."""


class _Steps:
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


def step(
    network: Continuous,
    state: Activations,
    unit: int | None = None,
    steps: int = 1,
    *,
    working: Working | None = None,
) -> list[Number]:
    """Return the activations after steps of a ← f(W·a + b), of all units at once or of one."""
    STEP_TERMS.enforce(steps * network.size**2)
    run, rows = _Steps(network, state), []
    for count in range(steps):
        is_shown = working and count < _MOST_STEPS_SHOWN
        potentials = run.potentials() if is_shown else []
        run.update(unit)
        rows += [(potentials, run.activations())] if is_shown else []
    if working:
        _explain_steps(network, state, unit, rows, working)
        if steps > len(rows):
            working.say(f"And so on, to step {steps:,}.")
    return run.activations()


def _explain_steps(
    network: Continuous,
    state: Activations,
    unit: int | None,
    rows: list[tuple[list[Number], list[Number]]],
    working: Working,
) -> None:
    """`rows` hold the potentials and the new activations of each step."""
    style, units = working.style, range(network.size) if unit is None else [unit]
    who = "All units at once" if unit is None else f"Unit {unit + 1} alone"
    working.say(f"{who}: u = W·a + b, and then a = {network.sigmoid.text}.")
    curve = network.sigmoid.text.replace("λ", f"{style.factor(network.gain)}·")
    for i in working.each(units if rows else []):
        (u, a), index = (values[i] for values in rows[0]), subscript(i + 1)
        numbers = weighted_sum(network, i, [*map(style.factor, state)], style)
        working.equation(f"u{index}", numbers, style.number(u))
        numbers = curve.replace("πu", "π·u").replace("u", style.factor(u))
        working.equation(f"a{index}", numbers, working.number(a))
    if len(rows) > 1 and network.size <= _MOST_UNITS_SHOWN:
        cells = [
            [str(count), *(style.number(values[i]) for values in row for i in units)]
            for count, row in enumerate(rows, 1)
        ]
        working.add(Table(["step", *_columns("ua", units)], cells))


def weighted_sum(network: Continuous, unit: int, values: Sequence[str], style: Style) -> str:
    """Return a unit's row of W·a + b with `values` for the activations; nothing if it is long."""
    row, bias = zip(network.weights[unit], values, strict=True), network.biases[unit]
    terms = [f"{style.factor(w)}·{a}" for w, a in row if w] + [style.factor(bias)] * bool(bias)
    return (" + ".join(terms) or "0") * (len(terms) <= MOST_ITEMS)


def potential_sums(network: Continuous, style: Style) -> list[str]:
    """Return the rows of W·a + b in a₁, a₂, ..., unless they are too many."""
    units = range(network.size if network.size <= _MOST_UNITS_SHOWN else 0)
    return [weighted_sum(network, unit, _columns("a", units), style) for unit in units]


def _columns(letters: str, units: Sequence[int]) -> list[str]:
    return [f"{letter}{subscript(unit + 1)}" for letter in letters for unit in units]


@dataclass(frozen=True, eq=False, repr=False)
class Motion(Displayed):
    """A numerical trajectory, with a row for each time. `energies` need symmetric weights."""

    times: FloatArray
    potentials: FloatArray
    activations: FloatArray
    energies: FloatArray | None

    def table(self, style: Style) -> Table:
        energies = [] if self.energies is None else [self.energies]
        numbers = np.column_stack([self.times, self.activations, self.potentials, *energies])
        columns = ["t", *_columns("au", range(self.potentials.shape[1])), *["E"] * len(energies)]
        rows = [[style.rounded(Fraction(x), 4) for x in row] for row in numbers.tolist()]
        return Table(columns, rows, title="Trajectory (numerical)")

    def blocks(self) -> list[Block]:
        return [self.table(Style())]

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))


def trajectory(
    network: Continuous,
    state: Activations | None = None,
    start: Activations | None = None,
    time: Fraction = Fraction(10),
    steps: int = 10,
    *,
    working: Working | None = None,
) -> Motion:
    """Integrate du/dt from the activations `state` or the potentials `start`.

    The result has `steps` equal intervals from 0 to `time`.
    """
    if (state is None) == (start is None):
        raise InputError("give either 'state', the activations a, or 'start', the potentials u.")
    SAMPLES.enforce(steps * network.size)
    largest = max(abs(x) for row in (*network.weights, network.biases, start or ()) for x in row)
    MAGNITUDE.enforce(int(max(largest, time, 1 / time, network.gain, 1 / network.gain)))
    way, times = Floats(), np.linspace(0, float(time), max(steps, 1) + 1)
    if state is not None:
        require_reachable(network, state)
        first = network.potential(way, _inside(network, np.array(state, float)))
    else:
        first = np.array(start, float)
    potentials = _integrated(network, first, times)
    activations, energies = network.output(way, potentials), None
    if network.weights.is_symmetric:
        energies = network.lyapunov(way, *_inside(network, activations).T)
    if working:
        working.say(f"du/dt = -u + W·a + b, with {curve_text(network, working.style)}.")
        for unit, total_input in enumerate(potential_sums(network, working.style), 1):
            working.say("du{0}/dt = -u{0} + {1}".format(subscript(unit), total_input))
        shown = first_few((working.style.rounded(Fraction(u), 4) for u in first), working.style)
        working.equation("u(0)", "f⁻¹(a)" * (state is not None), f"≈({shown})")
        working.say("From there the equations are integrated numerically.")
    return Motion(times, potentials, activations, energies)


def _inside(network: Continuous, activations: FloatArray) -> FloatArray:
    """Undo the rounding of a saturated activation to the very end of its range."""
    margin = np.finfo(float).eps
    return np.asarray(np.clip(activations, network.units.low + margin, 1 - margin))


def _integrated(network: Continuous, first: FloatArray, times: FloatArray) -> FloatArray:
    from scipy.integrate import solve_ivp

    weights, biases = np.array(network.weights, float), np.array(network.biases, float)
    way, calls = Floats(), 0

    with progress(SAMPLES.job) as advance:

        def slope(_: float, potentials: FloatArray) -> Any:
            nonlocal calls
            if (calls := calls + 1) > EVALUATIONS.most:
                raise EVALUATIONS.error()
            advance(1)
            return weights @ network.output(way, potentials) + biases - potentials

        floor = 1e-12 / max(1, float(network.gain))
        result = solve_ivp(slope, times[[0, -1]], first, "LSODA", times, rtol=1e-10, atol=floor)
    if not result.success:
        raise EVALUATIONS.error()
    return np.asarray(result.y.T)
