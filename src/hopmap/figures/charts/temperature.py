"""The views `firing`, `stationary` and `annealing`: probabilities under heat."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.boltzmann import BoltzmannLaw
from hopmap.discrete.temperature.long_run import long_run, surely_boltzmann
from hopmap.discrete.temperature.probability_laws import Law
from hopmap.discrete.unit_rule import ZERO, flip_chance, gap
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.charts.chart import STROKES, THE_REST, Chart
from hopmap.figures.charts.scales import (
    TEMPERATURE,
    chances,
    linear,
    position,
    round_up,
    warm_temperature,
)
from hopmap.figures.options import Options, asked_temperatures, state_of
from hopmap.figures.wording import Words, at_temperature, briefly, state_name, with_value
from hopmap.networks.build import vary
from hopmap.progress import progress
from hopmap.text.formula import rounded
from hopmap.text.message import joined, say
from hopmap.text.values import Text

_USUAL = (ZERO, Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2))
_SAMPLES = 120
_KEEP = {"tie": "keep"}
"""Under this rule the stable states are the minima of the energy."""
_MOST_UNITS_LISTED = 4
_MOST_UNITS_FINE = 8, 26
"""Past these sizes, for the real chain and for the Boltzmann law, fewer points are computed."""


def firing(network: Hopfield, options: Options) -> Chart:
    words, asked = Words.of(network, options), asked_temperatures(options)[: len(STROKES)]
    temperatures = sorted(set(options.temperature or (asked if any(asked) else _USUAL)))
    if len(temperatures) > len(STROKES):
        raise InputError(
            f"temperature: the view 'firing' shows up to {len(STROKES)}. Draw two figures."
        )
    reach = round_up(2 * (temperatures[-1] or 1) / gap(network, Fraction(1)) / 4) * 4
    # The fields crowd toward 0, where the coldest curve is steep.
    fields = [reach * Fraction(k, _SAMPLES) ** 3 for k in range(-_SAMPLES, _SAMPLES + 1)]

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear(say("field $h$"), -reach, reach),
            chances(say("probability of being on after the update")),
        )
        for temperature, stroke in zip(temperatures, STROKES, strict=False):
            label = at_temperature(temperature)
            if temperature:
                ys = [position(flip_chance(network, h, False, temperature)) for h in fields]
                plot.curve(label, list(map(float, fields)), ys, stroke)
            else:
                xs = [-float(reach), 0, 0, 0, float(reach)]
                ys = [0, 0, float(flip_chance(network, ZERO, False, ZERO)), 1, 1]
                plot.curve(label, xs, ys, stroke, markevery=[2], markersize=8, zorder=3)

    notes: list[Text] = []
    keys, rules = [], network.conventions
    is_warm, is_cold = any(temperatures), not temperatures[0]
    if (is_warm and rules.firing == "metropolis") or (is_cold and rules.tie == "keep"):
        notes.append(briefly(say("The curves are for a unit that is off.")))
    if is_warm:
        keys.append("firing")
    if is_cold:
        keys.append("tie")
        notes.append(say("At $T = 0$ the dot is the probability at $h = 0$."))
    return Chart(paint, words, options, [*notes, words.conventions(network, *keys)])


def stationary(network: Hopfield, options: Options) -> Chart:
    words, marked = Words.of(network, options), sorted(set(options.temperature) - {0})
    if options.temperature and not marked:
        raise InputError("temperature: the view 'stationary' needs one above 0, or none.")
    hottest = marked[-1] if len(marked) > 1 else 2 * (marked or [warm_temperature(network)])[0]
    scale = linear(TEMPERATURE, 0, hottest)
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
        plot = chart.plot(scale, chances(say("long-run probability")))
        xs, rest = list(map(float, temperatures)), [1.0] * len(temperatures)
        for index, (group, stroke) in enumerate(zip(groups, STROKES, strict=False)):
            ys = [row[index] for row in points]
            rest = [left - len(group) * y for left, y in zip(rest, ys, strict=True)]
            label = _label(network, group, words)
            if marked:
                shown = (rounded(values[t][index], words.digits(2)) for t in marked)
                label = with_value(label, joined(shown))
            plot.curve(label, xs, ys, stroke)
        if is_partial:
            plot.curve(say("all other states together"), xs, rest, THE_REST)
        for temperature in marked:
            plot.rule(None, float(temperature))
        if marked:
            plot.legend_title = say("at {heat}", heat=joined(map(at_temperature, marked)))

    notes = [remarks.about_law(cool) or say("The curves follow the Boltzmann law.")]
    if is_partial:
        notes.append(briefly(_choice(network, cool)))
    if any(len(group) > 1 for group in groups):
        notes.append(say("States of equal energy share a curve, which is the probability of each."))
    if pattern and "*" in pattern:
        notes.append(say("A * stands for either value of a unit."))
    rules = words.conventions(network, "update", "firing", "energy_form")
    return Chart(paint, words, options, [*notes, words.reading_states(network), rules])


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


def _choice(network: Hopfield, law: Law) -> Text:
    if not isinstance(law, BoltzmannLaw):
        return say("Shown are the states that are likeliest at a low $T$.")
    if network.size > _MOST_UNITS_LISTED:
        return say("Shown are the minima of least energy.")
    return say("Shown are the states of least energy.")


def _label(network: Hopfield, group: Sequence[State], words: Words) -> Text:
    states = words.some_of([state_name(network, state) for state in group])
    if "*" in group[0]:
        return states
    energy = words.equation(network.energy_symbol, network.reported_energy(group[0]))
    return say("{name} ({remark})", name=states, remark=energy)
