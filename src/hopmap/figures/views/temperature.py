"""The views `firing`, `stationary`, `annealing` and `run`, and the curve of Boltzmann learning."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby

import numpy as np

from hopmap.discrete.dynamics.updates import ZERO, changing_units, flip_chance, gap
from hopmap.discrete.minima.classification import classify, minima
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.laws import BoltzmannLaw, Law
from hopmap.discrete.temperature.markov_chain import long_run, surely_boltzmann
from hopmap.discrete.temperature.report import Training
from hopmap.discrete.temperature.sampling import (
    Schedule,
    Stage,
    read_schedule,
    sampled_run,
    stage_ends,
)
from hopmap.discrete.temperature.steps import compare, global_minima
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.figures.chart import STROKES, THE_REST, Chart, Plot, Stroke, house_style
from hopmap.figures.options import Options, borrowing, state_of, temperatures_or
from hopmap.figures.render.style import INK
from hopmap.figures.states import Turns, role_of
from hopmap.figures.wording import (
    Brief,
    Scale,
    at_temperature,
    briefly,
    chance_note,
    energy_title,
    linear,
    position,
    round_up,
    rules_at,
    state_name,
    warm_temperature,
    with_remark,
    with_value,
)
from hopmap.networks.build import vary
from hopmap.progress import progress
from hopmap.text.formula import rounded
from hopmap.text.message import joined, say, say_count, together
from hopmap.text.values import Text

_TEMPERATURE = say("temperature $T$")
_USUAL = (ZERO, Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2))
_SAMPLES = 120
_MOST_UNITS_LISTED = 4
_MOST_UNITS_FINE = 8, 26
"""Past these sizes, for the real chain and for the Boltzmann law, fewer points are computed."""
_COOLING = tuple(Fraction(tenths, 10) for tenths in (10, 8, 6, 5, 4, 3, 2, 1, 0))
_SWEEPS_PER_STAGE = 4
_MOST_STAGES_NAMED = 12
_MOST_UNITS_SOLVED = 12
"""Up to this size, one run is shown with the exact chances of all runs."""
_MOST_SEEDS, _MOST_UPDATES_TRIED = 20, 5000
_STRIP = 62j


@house_style()
def firing(network: Hopfield, options: Options) -> Chart:
    temperatures = temperatures_or(options, _USUAL, len(STROKES))
    if len(temperatures) > len(STROKES):
        raise InputError(
            f"temperature: the view 'firing' shows up to {len(STROKES)}. Draw two figures."
        )
    reach = round_up(2 * (temperatures[-1] or 1) / gap(network, Fraction(1)) / 4) * 4
    # The fields crowd toward 0, where the coldest curve is steep.
    fields = [reach * Fraction(k, _SAMPLES) ** 3 for k in range(-_SAMPLES, _SAMPLES + 1)]

    chart = Chart(network, options)
    plot = chart.plot(
        linear(say("field $h$"), -reach, reach),
        linear(say("probability of being on after the update"), 0, 1),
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
    keys, rules = rules_at(*temperatures), network.conventions
    is_metropolis = "firing" in keys and rules.firing == "metropolis"
    if is_metropolis or ("tie" in keys and rules.tie == "keep"):
        notes.append(briefly(say("The curves are for a unit that is off.")))
    if "tie" in keys:
        notes.append(say("At $T = 0$ the dot is the probability at $h = 0$."))
    return chart.finished(*notes, chart.words.conventions(network, *keys))


@house_style()
def stationary(network: Hopfield, options: Options) -> Chart:
    chart, marked = Chart(network, options), sorted(set(options.temperature) - {0})
    if options.temperature and not marked:
        raise InputError("temperature: the view 'stationary' needs one above 0, or none.")
    hottest = marked[-1] if len(marked) > 1 else 2 * (marked or [warm_temperature(network)])[0]
    scale = linear(_TEMPERATURE, 0, hottest)
    temperatures = sorted({*_grid(network, Fraction(str(scale.ends[1]))), *marked})
    pattern = state_of(options, network, "*")
    cool = long_run(network, temperatures[len(temperatures) // 3])
    groups, choice = ([[pattern]], None) if pattern else _notable(network, cool)

    chances = {}
    with progress("Long-run probabilities", len(temperatures)) as advance:
        for temperature in temperatures:
            law = long_run(network, temperature)
            chances[temperature] = [law.matching(group[0]) for group in groups]
            advance(1)

    words, xs = chart.words, list(map(float, temperatures))
    plot = chart.plot(scale, linear(say("long-run probability"), 0, 1))
    heights = np.array([list(map(position, row)) for row in chances.values()])
    for index, (group, stroke) in enumerate(zip(groups, STROKES, strict=False)):
        label = words.some_states(network, group)
        if "*" not in group[0]:
            energy = network.reported_energy(group[0])
            label = with_remark(label, words.equation(network.energy_symbol, energy))
        if marked:
            shown = (rounded(chances[t][index], words.digits(2)) for t in marked)
            label = with_value(label, joined(shown))
        plot.curve(label, xs, heights[:, index], stroke)
    for temperature in marked:
        plot.rule(None, float(temperature))
    if marked:
        plot.legend_title = say("at {heat}", heat=joined(map(at_temperature, marked)))

    notes = [remarks.about_law(cool) or say("The curves follow the Boltzmann law.")]
    if choice and sum(map(len, groups)) < 2**network.size:
        rest = 1 - heights @ list(map(len, groups))
        plot.curve(say("all other states together"), xs, rest, THE_REST)
        notes.append(briefly(choice))
    if any(len(group) > 1 for group in groups):
        notes.append(say("States of equal energy share a curve, which is the probability of each."))
    if pattern and "*" in pattern:
        notes.append(say("A * stands for either value of a unit."))
    rules = words.conventions(network, "update", "firing", "energy_form")
    return chart.finished(*notes, words.reading_states(network), rules)


def _grid(network: Hopfield, top: Fraction) -> list[Fraction]:
    """Return temperatures above 0 that crowd toward it, where the curves bend."""
    count = 48 if network.size <= _MOST_UNITS_FINE[surely_boltzmann(network)] else 14
    return [top * Fraction(k * (k + count), 2 * count**2) for k in range(1, count + 1)]


def _notable(network: Hopfield, law: Law) -> tuple[list[list[State]], Text]:
    """Return the groups of states that get a curve each, and how they were chosen."""
    if not isinstance(law, BoltzmannLaw):
        states = sorted(network.units.every_state(network.size), key=network.energy)
        states.sort(key=lambda state: -round(position(law.matching(state)), 9))
        choice = say("Shown are the states that are likeliest at a low $T$.")
        return [[state] for state in states[: len(STROKES)]], choice
    if network.size > _MOST_UNITS_LISTED:
        # If ties keep the value, the stable states are the minima of the energy.
        energies: dict[State, Fraction] = {
            minimum: minimum.energy for minimum in minima(vary(network, {"tie": "keep"}))
        }
        choice = say("Shown are the minima of least energy.")
    else:
        energies = {s: network.energy(s) for s in network.units.every_state(network.size)}
        choice = say("Shown are the states of least energy.")
    levels = groupby(sorted(energies, key=energies.__getitem__), energies.__getitem__)
    return [list(level) for _, level in levels][: len(STROKES)], choice


@house_style()
def chances_along(network: Hopfield, options: Options) -> Chart:
    network, options = borrowing(network, options, "schedule")
    (schedule, notes), start = _schedule(network, options), state_of(options, network)
    ends, lowest = stage_ends(schedule), global_minima(network)
    points = compare(network, schedule, start, _marks(network, ends))
    laws: dict[str, list[Law | None]] = {
        "annealing": [point.annealed for point in points],
        "quench": [point.quenched for point in points],
        "equilibrium": [point.equilibrium for point in points],
    }

    chart = Chart(network, options)
    words, xs = chart.words, [point.steps for point in points]
    plot = _over_schedule(chart, linear(say("probability of a global minimum"), 0, 1), schedule)
    plot.legend_title = say_count("after {n} step", "after {n} steps", ends[-1])
    with progress("Annealing", len(laws)) as advance:
        for (name, row), stroke in zip(laws.items(), STROKES, strict=False):
            chances = [law.among(lowest) if law else None for law in row]
            label: Text = remarks.COURSES[name]
            if chances[-1] is not None:
                label = with_value(label, rounded(chances[-1], words.digits(2)))
            if any(row):
                ys = [np.nan if chance is None else position(chance) for chance in chances]
                shape = "steps-pre" if name == "equilibrium" else "default"
                plot.curve(label, xs, ys, stroke, drawstyle=shape)
            advance(1)

    if settled := [law for law in laws["equilibrium"] if law]:
        notes.append(say("Equilibrium: the long run at each $T$, or its limit as $T → 0$."))
        notes += dict.fromkeys(words(remarks.about_law(law)) for law in settled)
    notes.append(say("The least energy is at {states}.", states=words.some_states(network, lowest)))
    rules = words.conventions(network, "update", "firing", "tie")
    return chart.finished(_origin(network, start), *notes, words.reading_states(network), rules)


def _marks(network: Hopfield, ends: list[int]) -> list[int]:
    """Return the steps to plot. Each keeps a whole distribution, so a large net gets fewer."""
    count = 120 if network.size <= 14 else 20
    even = (ends[-1] * k // count for k in range(count + 1))
    return sorted({*even, *(ends if len(ends) <= count else ())})


@house_style()
def one_run(network: Hopfield, options: Options) -> Chart:
    network, options = borrowing(network, options, "schedule")
    schedule, notes = _schedule(network, options)
    start, steps = state_of(options, network) or _trap(network), stage_ends(schedule)[-1]
    chart = Chart(network, options)
    words, is_quench_enough = chart.words, False
    if network.size <= _MOST_UNITS_SOLVED:
        (last,), lowest = compare(network, schedule, start, [steps]), global_minima(network)
        chances = last.annealed.among(lowest), last.quenched.among(lowest)
        is_quench_enough = position(chances[1]) >= position(chances[0])
        slow, fast = (rounded(chance, words.digits(2)) for chance in chances)
        odds = say(
            "Probability of a global minimum: {slow} by annealing, {fast} by a quench.",
            slow=slow,
            fast=fast,
        )
        notes.append(Brief(odds, in_full=True))
    is_free = options.seed is None and not is_quench_enough
    seeds = range(_MOST_SEEDS) if is_free else [options.seed or 0]
    seed, runs = _runs(network, start, schedule, seeds)

    energy = cache(network.reported_energy)
    levels = [energy(state) for run in runs.values() for state in run]
    scale = linear(energy_title(network, True), min(levels), max(levels))
    plot = _over_schedule(chart, scale, schedule)
    for (name, run), stroke in zip(runs.items(), STROKES, strict=False):
        end = say("ends in {state}", state=state_name(network, run[-1]))
        level = words.equation(network.energy_symbol, energy(run[-1]))
        label = together(remarks.COURSES[name], end, level, _kind(network, run[-1]), gap="\n")
        xs = [steps * k / (len(run) - 1) for k in range(len(run))]
        ys = [float(energy(state)) for state in run]
        plot.curve(label, xs, ys, stroke, drawstyle="steps-post", markevery=[-1])

    dice = briefly(chance_note(seed), say("seed {seed}", seed=str(seed)))
    if is_free and seed:
        chosen = say(
            "Seed {seed} is the first with which annealing beats the quench.", seed=str(seed)
        )
        dice = Brief(chosen, in_full=True)
    rules = words.conventions(network, "update", "firing", "tie", "energy_form")
    reading = words.reading_states(network)
    return chart.finished(_origin(network, start), dice, *notes, reading, rules)


def _runs(
    network: Hopfield, start: State, schedule: Schedule, seeds: Sequence[int]
) -> tuple[int, dict[str, list[State]]]:
    """Return the first seed with which annealing ends below the quench, or else the first of all.

    With it come both runs, as the ask `sample` gives them: the start and the state after each turn.
    """
    courses = {"annealing": schedule, "quench": (Stage(ZERO, stage_ends(schedule)[-1]),)}
    tried: dict[int, dict[str, list[State]]] = {}
    for seed in seeds:
        runs = tried[seed] = {}
        for name, course in courses.items():
            draws = sampled_run(network, start, schedule=course, seed=seed)
            runs[name] = [start, *{draw.turn: draw.state for draw in draws}.values()]
        if network.energy(runs["annealing"][-1]) < network.energy(runs["quench"][-1]):
            return seed, runs
        if len(tried) * len(draws) >= _MOST_UPDATES_TRIED:
            break
    return seeds[0], tried[seeds[0]]


def _trap(network: Hopfield) -> State:
    """Return the worst local minimum, or else the worst state; in a large net, all units off."""
    if network.size > _MOST_UNITS_SOLVED:
        return network.units.state([False] * network.size)
    lowest = network.energy(global_minima(network)[0])
    traps = [State(minimum) for minimum in minima(network) if minimum.energy > lowest]
    return max(traps or network.units.every_state(network.size), key=network.energy)


def _kind(network: Hopfield, state: State) -> Text | None:
    if changing_units(network, state):
        return say("not stable")
    is_cheap = network.patterns or network.size <= _MOST_UNITS_SOLVED
    return role_of(Turns.of(network), classify(network, [state])[0]).meaning if is_cheap else None


def _origin(network: Hopfield, start: State | None) -> Text:
    if start is None:
        return briefly(say("From a uniform start."))
    return briefly(say("From {state}.", state=state_name(network, start)))


def _schedule(network: Hopfield, options: Options) -> tuple[Schedule, list[object]]:
    """Return the schedule given, or one that suits the weights, with the notes that state it."""
    if options.schedule is None:
        steps = _SWEEPS_PER_STAGE * (network.size if network.conventions.update == "random" else 1)
        hottest = warm_temperature(network)
        schedule = tuple(Stage(hottest * share, steps) for share in _COOLING)
        note = say_count(
            "A default schedule, with {n} step at each $T$.",
            "A default schedule, with {n} steps at each $T$.",
            steps,
        )
    else:
        with located("schedule"):
            schedule = tuple(stage for stage in read_schedule(options.schedule) if stage.steps)
            if not schedule:
                raise InputError("it has no steps. Give each temperature some, as in 2:10 0.5:10.")
        note = say("Schedule: {stages}.", stages=remarks.stages(schedule))
    if (count := len(schedule)) > _MOST_STAGES_NAMED:
        note = say_count("The schedule has {n} stage.", "The schedule has {n} stages.", count)
    return schedule, [note, say("A quench stays at $T = 0$.")]


def _over_schedule(chart: Chart, y: Scale, schedule: Schedule) -> Plot:
    """Add a plot against the steps, and under it a strip of their temperatures."""
    ends = stage_ends(schedule)
    steps = linear(say("step"), 0, ends[-1], whole=True)
    plot = chart.plot(steps, y, chart.plot_size - _STRIP)
    plot.axes.set_xlabel("")
    heat = linear(_TEMPERATURE, 0, max(stage.temperature for stage in schedule), intervals=2)
    temperatures = [float(stage.temperature) for stage in (schedule[0], *schedule)]
    strip = chart.plot(steps, heat, chart.plot_size.real + _STRIP)
    strip.curve(None, [0, *ends], temperatures, Stroke(INK), drawstyle="steps-pre")
    return plot


@house_style()
def divergence(training: Training, options: Options) -> Chart:
    """Return the divergence of a Boltzmann machine from its data, epoch by epoch."""
    epochs, values = list(training.divergences), list(training.divergences.values())
    chart, ys = Chart(training.network, options), list(map(position, values))
    plot = chart.plot(
        linear(say("epoch"), 0, epochs[-1], whole=True),
        linear(say("divergence $D$"), 0, round(Fraction(max(ys)), 6)),
    )
    plot.curve(None, epochs, ys, STROKES[0], marker="")
    outcome = say("$D$ goes from {first} to {last}.", first=values[0], last=values[-1])
    return chart.finished(outcome, training.summary)
