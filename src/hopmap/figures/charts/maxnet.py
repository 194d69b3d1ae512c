"""The view `maxnet`: the activations of a competition, step by step."""

from fractions import Fraction
from itertools import chain

from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet import working
from hopmap.competitive.maxnet.asks import iterations
from hopmap.competitive.maxnet.iteration import decision
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winner import Contest
from hopmap.errors import InputError, located
from hopmap.figures.charts.chart import STROKES, THE_REST, Chart
from hopmap.figures.charts.scales import linear
from hopmap.figures.options import Options, borrowing, state_of
from hopmap.figures.wording import Words, briefly, unit_names, with_value
from hopmap.networks.parameters import read_numbers
from hopmap.text.formula import between, math
from hopmap.text.message import say, say_count, together
from hopmap.text.values import LONGEST_STATE, Text


def draw(network: Maxnet, options: Options) -> Chart:
    if not network.inputs:
        network, options = borrowing(network, options, ["state", "start"])
    words, (start, source) = Words.of(network, options), _start(network, options)
    names = unit_names(network, math("a"), len(start))
    rows = iterations(network, start=start, steps=options.steps)
    leading = sorted(range(len(start)), key=lambda unit: -start[unit])[: len(STROKES)]
    values = [Fraction(0), *chain.from_iterable(rows)]

    def paint(chart: Chart) -> None:
        plot = chart.plot(
            linear(say("step"), 0, len(rows) - 1, whole=True),
            linear(say("activation"), min(values), max(values)),
        )
        steps = range(len(rows))
        plot.legend_title = say("step 0 → step {last}", last=steps[-1])
        for unit, stroke in zip(sorted(leading), STROKES, strict=False):
            change = between("→", map(words.value, (start[unit], rows[-1][unit])))
            label = with_value(names[unit], change)
            plot.curve(label, steps, [float(row[unit]) for row in rows], stroke)
        # Units that start alike stay alike.
        others = {start[unit]: unit for unit in range(len(start)) if unit not in leading}
        rest = say_count("{n} other unit", "{n} other units", len(start) - len(leading))
        for index, unit in enumerate(others.values()):
            ys = [float(row[unit]) for row in rows]
            plot.curve(None if index else rest, steps, ys, THE_REST, zorder=1.5)

    epsilon = together(words.equation(math("ε"), network.inhibition), ".", gap="")
    rules = words.conventions(network, "score", "clip")
    return Chart(paint, words, options, [briefly(epsilon), source, _outcome(network, start), rules])


def _start(network: Maxnet, options: Options) -> tuple[Scores, Text | None]:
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
    source = None
    if state and len(state) <= LONGEST_STATE:
        source = say("Step 0 holds the scores of the input {state}.", state=state)
    elif state:
        source = say("Step 0 holds the scores of the input.")
    return network.start_of(state, start), source


def _outcome(network: Maxnet, start: Scores) -> Text:
    contest = Contest(network, start)
    remark = working.warning(contest) or working.ending_warning(network, start)
    if not remark and (found := decision(network, start)):
        remark = say(
            "Step {step} is the first with at most one positive activation.", step=found.step
        )
    return together(working.outcome_sentence(contest), remark)
