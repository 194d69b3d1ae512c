"""The view `annealing`: the chance of a global minimum along a schedule."""

from fractions import Fraction

from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.annealing import compare, global_minima
from hopmap.discrete.temperature.probability_laws import Law
from hopmap.discrete.temperature.schedules import Schedule, Stage, read_schedule, stage_ends
from hopmap.errors import InputError, located
from hopmap.figures.charts.chart import PLOT, Chart
from hopmap.figures.charts.given import borrowing, state_of, warm_temperature
from hopmap.figures.charts.plot import STROKES, Stroke
from hopmap.figures.charts.scales import chances, linear, position
from hopmap.figures.options import Options
from hopmap.figures.style import INK
from hopmap.figures.wording import (
    Numbers,
    conventions,
    reading_states,
    sentences,
    some_of,
    state_name,
    typeset,
)
from hopmap.progress import progress
from hopmap.text.style import counted

_COOLING = tuple(Fraction(tenths, 10) for tenths in (10, 8, 6, 5, 4, 3, 2, 1, 0))
_SWEEPS_PER_STAGE = 4
_MOST_STAGES_NAMED = 12
_STRIP = complex(PLOT.real, 70)


def draw(network: Hopfield, options: Options) -> Chart:
    network, options = borrowing(network, options, ["schedule"], also=["state"])
    numbers = Numbers.of(network, options)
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
        steps = linear(_step_name(network), 0, ends[-1], numbers.style, whole=True)
        plot = chart.plot(steps, chances("probability of a global minimum", numbers.style))
        plot.legend_title = f"after {counted(ends[-1], 'step')}"
        for (name, row), stroke in zip(values.items(), STROKES, strict=False):
            if any(p is not None for p in row):
                # A long product of exponentials has no closed form worth printing.
                end = "" if row[-1] is None else f": {numbers.style.rounded(row[-1], 2)}"
                shape = "steps-pre" if name == "equilibrium" else "default"
                xs = [point.steps for point in points]
                plot.curve(name + end, xs, heights[name], stroke, drawstyle=shape)
        hottest = max(stage.temperature for stage in schedule)
        heat = linear("temperature T", 0, hottest, numbers.style, intervals=2)
        ts = [float(stage.temperature) for stage in (schedule[0], *schedule)]
        strip = chart.plot(steps, heat, _STRIP)
        strip.curve("", [0, *ends], ts, Stroke(INK), drawstyle="steps-pre")
        plot.axes.set_xlabel("")

    settled = [law for law in laws["equilibrium"] if law]
    notes = sentences(
        f"From {state_name(network, start) if start else 'a uniform start'}.",
        _described(schedule, numbers, is_own=options.schedule is None),
        "A quench stays at T = 0.",
        "Equilibrium: the long run at each T, or its limit as T → 0." * bool(settled),
        *dict.fromkeys(typeset(law.remark) for law in settled),
        f"The least energy is at {some_of([state_name(network, state) for state in lowest])}.",
        reading_states(network),
    )
    return Chart(paint, options, [notes, conventions(network, "update", "firing", "tie")])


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


def _step_name(network: Hopfield) -> str:
    kinds = {"random": "single updates", "sequential": "passes", "synchronous": "of all units"}
    return f"steps ({kinds[network.conventions.update]})"


def _described(schedule: Schedule, numbers: Numbers, is_own: bool) -> str:
    if len(schedule) > _MOST_STAGES_NAMED:
        return f"The schedule has {len(schedule):,} stages."
    stages = " ".join(f"{numbers.style.temperature(t)}:{steps}" for t, steps in schedule)
    return f"{'Default schedule' if is_own else 'Schedule'} (T:steps): {stages}."
