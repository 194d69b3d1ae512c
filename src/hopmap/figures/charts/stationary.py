"""The view `stationary`: long-run probabilities against the temperature."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.boltzmann import BoltzmannLaw
from hopmap.discrete.temperature.long_run import long_run, surely_boltzmann
from hopmap.discrete.temperature.probability_laws import Law
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.charts.chart import Chart
from hopmap.figures.charts.given import state_of, warm_temperature
from hopmap.figures.charts.plot import STROKES, THE_REST
from hopmap.figures.charts.scales import chances, linear, position
from hopmap.figures.options import Options
from hopmap.figures.wording import (
    Numbers,
    conventions,
    energy_symbol,
    reading_states,
    sentences,
    some_of,
    state_name,
    typeset,
)
from hopmap.networks.build import vary
from hopmap.progress import progress

_KEEP = {"tie": "keep"}
"""Under this rule the stable states are the minima of the energy."""
_MOST_UNITS_LISTED = 4
_MOST_UNITS_FINE = 8, 26
"""Past these sizes, for the real chain and for the Boltzmann law, fewer points are computed."""


def draw(network: Hopfield, options: Options) -> Chart:
    numbers, marked = Numbers.of(network, options), sorted(set(options.temperature) - {0})
    if options.temperature and not marked:
        raise InputError("temperature: the view 'stationary' needs one above 0, or none.")
    hottest = marked[-1] * (2 if len(marked) == 1 else 1) if marked else None
    scale = linear("temperature T", 0, hottest or 2 * warm_temperature(network), numbers.style)
    temperatures = sorted({*_grid(network, Fraction(str(scale.ends[1]))), *marked})
    pattern = state_of(options.state, network, "*")
    cool = long_run(network, temperatures[len(temperatures) // 3])
    groups = [[pattern]] if pattern else _notable(network, cool)
    is_partial = not pattern and sum(map(len, groups)) < 2**network.size

    values, points = {}, []
    with progress("Long-run probabilities", len(temperatures)) as advance:
        for temperature in temperatures:
            law = long_run(network, temperature)
            values[temperature] = [law.matching(group[0]) for group in groups]
            points.append(list(map(position, values[temperature])))
            advance(1)

    def paint(chart: Chart) -> None:
        plot = chart.plot(scale, chances("long-run probability", numbers.style))
        xs, rest = list(map(float, temperatures)), [1.0] * len(temperatures)
        for index, (group, stroke) in enumerate(zip(groups, STROKES, strict=False)):
            ys = [row[index] for row in points]
            rest = [left - len(group) * y for left, y in zip(rest, ys, strict=True)]
            label = _label(network, group, numbers)
            if marked:
                shown = (numbers.style.rounded(values[t][index], 2) for t in marked)
                label += f": {numbers.style.join(shown)}"
            plot.curve(label, xs, ys, stroke)
        if is_partial:
            plot.curve("all other states together", xs, rest, THE_REST)
        for temperature in marked:
            plot.rule("", float(temperature))
        if marked:
            plot.legend_title = f"at {numbers.style.join(map(numbers.temperature, marked))}"

    notes = sentences(
        typeset(cool.remark) or "The curves follow the Boltzmann law.",
        _choice(network, cool) * is_partial,
        "States of equal energy share a curve, which is the probability of each."
        * any(len(group) > 1 for group in groups),
        "* stands for both values." * ("*" in (pattern or "")),
        reading_states(network),
    )
    return Chart(paint, options, [notes, conventions(network, "update", "firing", "energy_form")])


def _grid(network: Hopfield, top: Fraction) -> list[Fraction]:
    """Return temperatures above 0 that crowd toward it, where the curves bend."""
    count = 48 if network.size <= _MOST_UNITS_FINE[surely_boltzmann(network)] else 14
    return [top * Fraction(k * (k + count), 2 * count**2) for k in range(1, count + 1)]


def _notable(network: Hopfield, law: Law) -> list[list[State]]:
    """Return groups of states with one curve: of a small net all, else the deepest minima."""
    is_boltzmann = isinstance(law, BoltzmannLaw)
    if is_boltzmann and network.size > _MOST_UNITS_LISTED:
        energies: dict[State, Fraction] = {m: m.energy for m in minima(vary(network, _KEEP))}
    else:
        energies = {s: network.energy(s) for s in network.units.every_state(network.size)}
    states = sorted(energies, key=energies.__getitem__)
    if is_boltzmann:
        return [list(level) for _, level in groupby(states, energies.__getitem__)][: len(STROKES)]
    likeliest = sorted(states, key=lambda state: -round(position(law.matching(state)), 9))
    return [[state] for state in likeliest[: len(STROKES)]]


def _choice(network: Hopfield, law: Law) -> str:
    if not isinstance(law, BoltzmannLaw):
        return "Shown are the states that are likeliest at a low T."
    kind = "minima" if network.size > _MOST_UNITS_LISTED else "states"
    return f"Shown are the {kind} of least energy."


def _label(network: Hopfield, group: Sequence[State], numbers: Numbers) -> str:
    label = some_of([state_name(network, state) for state in group])
    if "*" in group[0]:
        return label
    energy = numbers.value(network.reported_energy(group[0]))
    return f"{label} ({energy_symbol(network)} = {energy})"
