"""The views `firing`, `stationary` and `annealing`: probabilities under heat."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby

from hopmap.discrete.dynamics.updates import ZERO, flip_chance, gap
from hopmap.discrete.minima.classification import classify, minima
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.annealing import compare, global_minima
from hopmap.discrete.temperature.laws import BoltzmannLaw, Law
from hopmap.discrete.temperature.long_run import long_run, surely_boltzmann
from hopmap.discrete.temperature.sampling import (
    Schedule,
    Stage,
    read_schedule,
    sampled_run,
    stage_ends,
)
from hopmap.discrete.temperature.training import Training
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.figures.chart import STROKES, THE_REST, Chart, Plot, Stroke
from hopmap.figures.drawing import INK
from hopmap.figures.options import Options, asked_temperatures, borrowing, state_of
from hopmap.figures.states import Turns, role_of
from hopmap.figures.wording import (
    TEMPERATURE,
    Words,
    at_temperature,
    briefly,
    chances,
    energy_title,
    linear,
    position,
    round_up,
    state_name,
    warm_temperature,
    with_value,
)
from hopmap.networks.build import vary
from hopmap.progress import progress
from hopmap.text.formula import rounded
from hopmap.text.message import joined, say, say_count, together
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


_COOLING = tuple(Fraction(tenths, 10) for tenths in (10, 8, 6, 5, 4, 3, 2, 1, 0))
_SWEEPS_PER_STAGE = 4
_MOST_STAGES_NAMED = 12
_MOST_UNITS_SOLVED = 12
"""Up to this size, one run is shown with the exact chances of all runs."""
_STRIP = 62j


def chances_along(network: Hopfield, options: Options) -> Chart:
    network, options = borrowing(network, options, ["schedule"], also=["state"])
    words = Words.of(network, options)
    schedule, start = _schedule(network, options.schedule), state_of(options.state, network)
    ends, lowest = stage_ends(schedule), global_minima(network)
    points = compare(network, schedule, start, _marks(network, ends))
    laws: dict[str, list[Law | None]] = {
        "annealing": [point.annealed for point in points],
        "quench": [point.quenched for point in points],
        "equilibrium": [point.equilibrium for point in points],
    }
    values = {
        name: [law.among(lowest) if law else None for law in row] for name, row in laws.items()
    }
    heights = {}
    with progress("Annealing", len(values)) as advance:
        for name, row in values.items():
            heights[name] = [float("nan") if p is None else position(p) for p in row]
            advance(1)

    def paint(chart: Chart) -> None:
        steps = linear(say("step"), 0, ends[-1], whole=True)
        plot = chart.plot(steps, chances(say("probability of a global minimum")))
        plot.legend_title = say_count("after {n} step", "after {n} steps", ends[-1])
        for (name, row), stroke in zip(values.items(), STROKES, strict=False):
            if any(p is not None for p in row):
                label: Text = remarks.COURSES[name]
                if row[-1] is not None:
                    label = with_value(label, rounded(row[-1], words.digits(2)))
                shape = "steps-pre" if name == "equilibrium" else "default"
                xs = [point.steps for point in points]
                plot.curve(label, xs, heights[name], stroke, drawstyle=shape)
        _add_temperatures(chart, plot, schedule)

    origin = say("From a uniform start.")
    if start:
        origin = say("From {state}.", state=state_name(network, start))
    notes: list[object] = [
        briefly(origin),
        _described(schedule, is_default=options.schedule is None),
    ]
    notes.append(say("A quench stays at $T = 0$."))
    if settled := [law for law in laws["equilibrium"] if law]:
        notes.append(say("Equilibrium: the long run at each $T$, or its limit as $T → 0$."))
        notes += dict.fromkeys(words(remarks.about_law(law)) for law in settled)
    deepest = words.some_of([state_name(network, state) for state in lowest])
    notes.append(say("The least energy is at {states}.", states=deepest))
    rules = words.conventions(network, "update", "firing", "tie")
    return Chart(paint, words, options, [*notes, words.reading_states(network), rules])


def _add_temperatures(chart: Chart, under: Plot, schedule: Schedule) -> None:
    ends = stage_ends(schedule)
    steps = linear(say("step"), 0, ends[-1], whole=True)
    heat = linear(TEMPERATURE, 0, max(stage.temperature for stage in schedule), intervals=2)
    temperatures = [float(stage.temperature) for stage in (schedule[0], *schedule)]
    strip = chart.plot(steps, heat, chart.plot_size.real + _STRIP)
    strip.curve(None, [0, *ends], temperatures, Stroke(INK), drawstyle="steps-pre")
    under.axes.set_xlabel("")


def one_run(network: Hopfield, options: Options) -> Chart:
    network, options = borrowing(network, options, ["schedule"], also=["state"])
    words, seed = Words.of(network, options), options.seed or 0
    schedule = _schedule(network, options.schedule)
    start, steps = state_of(options.state, network) or _trap(network), stage_ends(schedule)[-1]
    courses = {"annealing": schedule, "quench": (Stage(ZERO, steps),)}
    runs = {name: _states(network, start, course, seed) for name, course in courses.items()}
    energy = cache(network.reported_energy)
    energies = {name: list(map(energy, run)) for name, run in runs.items()}
    every = [value for row in energies.values() for value in row]

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear(say("step"), 0, steps, whole=True),
            linear(energy_title(network, True), min(every), max(every)),
            chart.plot_size - _STRIP,
        )
        for (name, run), stroke in zip(runs.items(), STROKES, strict=False):
            end = say("ends in {state}", state=state_name(network, run[-1]))
            level = words.equation(network.energy_symbol, energies[name][-1])
            label = together(remarks.COURSES[name], end, level, _kind(network, run[-1]), gap="\n")
            xs, ys = (
                [steps * k / (len(run) - 1) for k in range(len(run))],
                map(float, energies[name]),
            )
            plot.curve(label, xs, list(ys), stroke, drawstyle="steps-post", markevery=[-1])
        _add_temperatures(chart, plot, schedule)

    notes: list[object] = [
        briefly(say("From {state}.", state=state_name(network, start))),
        briefly(
            say("Chance decides the run (seed {seed}).", seed=str(seed)),
            say("seed {seed}", seed=str(seed)),
        ),
        _described(schedule, is_default=options.schedule is None),
        say("A quench stays at $T = 0$."),
    ]
    if network.size <= _MOST_UNITS_SOLVED:
        (last,), lowest = compare(network, schedule, start, [steps]), global_minima(network)
        slow, fast = (
            rounded(x.among(lowest), words.digits(2)) for x in (last.annealed, last.quenched)
        )
        odds = say(
            "Probability of a global minimum: {slow} by annealing, {fast} by a quench.",
            slow=slow,
            fast=fast,
        )
        notes.append(
            briefly(odds, say("global minimum: {slow} against {fast}", slow=slow, fast=fast))
        )
    rules = words.conventions(network, "update", "firing", "tie", "energy_form")
    return Chart(paint, words, options, [*notes, words.reading_states(network), rules])


def _trap(network: Hopfield) -> State:
    """Return the worst local minimum, or else the worst state; in a large net, all units off."""
    if network.size > _MOST_UNITS_SOLVED:
        return network.units.state([False] * network.size)
    lowest = network.energy(global_minima(network)[0])
    traps = [State(minimum) for minimum in minima(network) if minimum.energy > lowest]
    return max(traps or network.units.every_state(network.size), key=network.energy)


def _states(network: Hopfield, start: State, schedule: Schedule, seed: int) -> list[State]:
    """Return the start and the state after each turn of the run that the ask `sample` gives."""
    draws = sampled_run(network, start, schedule=schedule, seed=seed)
    return [start, *{draw.turn: draw.state for draw in draws}.values()]


def _kind(network: Hopfield, state: State) -> Text | None:
    if network.integers.unstable(state.values).any():
        return say("not stable")
    is_cheap = network.patterns or network.size <= _MOST_UNITS_SOLVED
    return role_of(Turns.of(network), classify(network, [state])[0]).meaning if is_cheap else None


def _described(schedule: Schedule, is_default: bool) -> Text:
    if len(schedule) > _MOST_STAGES_NAMED:
        return say_count(
            "The schedule has {n} stage.", "The schedule has {n} stages.", len(schedule)
        )
    if is_default:
        return say_count(
            "A default schedule, with {n} step at each $T$.",
            "A default schedule, with {n} steps at each $T$.",
            schedule[0].steps,
        )
    return say("Schedule: {stages}.", stages=remarks.stages(schedule))


def _schedule(network: Hopfield, raw: object) -> Schedule:
    if raw is None:
        sweep = network.size if network.conventions.update == "random" else 1
        hottest = warm_temperature(network)
        return tuple(Stage(hottest * share, _SWEEPS_PER_STAGE * sweep) for share in _COOLING)
    with located("schedule"):
        if not (schedule := tuple(stage for stage in read_schedule(raw) if stage.steps)):
            raise InputError("it has no steps. Give each temperature some, as in 2:10 0.5:10.")
    return schedule


def _marks(network: Hopfield, ends: list[int]) -> list[int]:
    """Return the steps to plot. Each keeps a whole distribution, so a large net gets fewer."""
    count = 120 if network.size <= 14 else 20
    even = (ends[-1] * k // count for k in range(count + 1))
    return sorted({*even, *(ends if len(ends) <= count else ())})


def divergence(training: Training, options: Options) -> Chart:
    epochs, values = list(training.divergences), list(training.divergences.values())

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear(say("epoch"), 0, epochs[-1], whole=True),
            linear(say("divergence $D$"), 0, Fraction(max(map(position, values)))),
        )
        plot.curve(None, epochs, list(map(position, values)), STROKES[0], marker="")

    outcome = say("$D$ goes from {first} to {last}.", first=values[0], last=values[-1])
    return Chart(paint, Words.of(training.network, options), options, [outcome, training.summary])
