"""The view `maxnet`: the activations of a competition, step by step."""

from fractions import Fraction
from itertools import chain

from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.competition import (
    deciding_step,
    ending_remark,
    iterations,
    start_of,
    winner,
)
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winner import Tie, named
from hopmap.competitive.maxnet.working import activation_name
from hopmap.errors import InputError, located
from hopmap.figures.charts.chart import Chart
from hopmap.figures.charts.given import borrowing, state_of
from hopmap.figures.charts.plot import STROKES, THE_REST
from hopmap.figures.charts.scales import linear
from hopmap.figures.options import Options
from hopmap.figures.wording import Numbers, conventions, dots, sentences, unit_names
from hopmap.networks.parameters import read_numbers
from hopmap.text.style import counted

_LONGEST_INPUT = 40


def draw(network: Maxnet, options: Options) -> Chart:
    if not network.inputs:
        network, options = borrowing(network, options, ["state", "start"])
    numbers, (start, source) = Numbers.of(network, options), _start(network, options)
    names = unit_names(network, [activation_name(unit) for unit in range(len(start))])
    rows = iterations(network, start=start, steps=options.steps)
    leading = sorted(range(len(start)), key=lambda unit: -start[unit])[: len(STROKES)]
    values = [Fraction(0), *chain.from_iterable(rows)]

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear("step", 0, len(rows) - 1, numbers.style, whole=True),
            linear("activation", min(values), max(values), numbers.style),
        )
        plot.legend_title, steps = f"step 0 → step {len(rows) - 1}", range(len(rows))
        for unit, stroke in zip(sorted(leading), STROKES, strict=False):
            label = f"{names[unit]}: {numbers.value(start[unit])} → {numbers.value(rows[-1][unit])}"
            plot.curve(label, steps, [float(row[unit]) for row in rows], stroke)
        # Units that start alike stay alike.
        others = {start[unit]: unit for unit in range(len(start)) if unit not in leading}
        for index, unit in enumerate(others.values()):
            label = counted(len(start) - len(leading), "other") * (index == 0)
            plot.curve(label, steps, [float(row[unit]) for row in rows], THE_REST, zorder=1.5)

    notes = sentences(f"ε = {numbers.value(network.inhibition)}.", source, _outcome(network, start))
    return Chart(paint, options, [notes, conventions(network, "score", "clip")])


def _start(network: Maxnet, options: Options) -> tuple[Scores, str]:
    """Return the activations at step 0, and a sentence on where they come from."""
    state = start = None
    if isinstance(network, Hamming):
        state = state_of(options.state, network, "?")
    elif options.state is not None:
        raise InputError("state: a MAXNET has none. Give 'start', such as '0.3 0.5 0.7'.")
    if options.start is not None:
        with located("start"):
            size = network.competitors if isinstance(network, Hamming) else None
            start = read_numbers(options.start, size)
    shown = f" {dots(state)}" if state and len(state) <= _LONGEST_INPUT else ""
    source = f"Step 0 holds the scores of the input{shown}." if state else ""
    return start_of(network, state, start), source


def _outcome(network: Maxnet, start: Scores) -> str:
    leader, step = winner(network, start=start), deciding_step(network, start)
    if isinstance(leader, Tie):
        words = f"There is a tie of {named(network, sorted(unit - 1 for unit in leader))}."
    else:
        words = f"The winner is {named(network, [leader - 1])}."
    warning = leader.warning or ending_remark(network, start=start)
    decided = f"Step {step} is the first with at most one positive activation."
    return sentences(words, warning or decided * (step is not None))
