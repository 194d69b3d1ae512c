"""The legend and the notes of a state graph, which explain just the marks that it has."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from hopmap.figures import state_graph
from hopmap.figures.figure import Graph
from hopmap.figures.frame import Frame, Sample, zoom_for
from hopmap.figures.render import style
from hopmap.figures.render.drawing import (
    Drawing,
    Edge,
    Label,
    Rectangle,
    TextLine,
    straight,
    text_size,
)
from hopmap.figures.render.graphviz import NamedRows
from hopmap.figures.render.layout import Plan
from hopmap.figures.render.style import Pen
from hopmap.figures.state_graph import STAY, TRIANGLES, GraphPanel, StateGraph, ends_of
from hopmap.figures.states import described_roles, legend_of, seed_note, state_notes, theorem_note
from hopmap.figures.wording import (
    FigureWords,
    at_temperature,
    briefly,
    reports_goodness,
    rules_at,
    temperature_note,
    with_value,
)
from hopmap.limits import MAP
from hopmap.text.formula import between, fraction
from hopmap.text.message import joined, say, say_count, together
from hopmap.text.values import Text

_PENS = {
    state_graph.TIE: say("tie (field 0)"),
    state_graph.LEVEL: say("step on one level"),
    state_graph.ASTRAY: say("step into a spurious state"),
    state_graph.STEEPEST: say("steepest step"),
    state_graph.GENTLE: say("other step"),
    state_graph.RUN: say("the run"),
}
_SAMPLE_BAR = tuple(zip((0.45, 0.3, 0.25), style.SHADES, strict=False))
_MOST_MARKS_DESCRIBED = 100
_LONGEST_RUN = 16
_TABLE_DIGITS = 4
"""Two decimals would show most steps up as 0.00."""


def captioned(
    graph: StateGraph, drawing: Drawing, plan: Plan, note: Text | None, rows: NamedRows = ()
) -> Graph:
    """Return a drawing with its legend, the notes on how to read it, and the conventions."""
    panel, turns, words = max(graph.panels, key=lambda x: x.temperature), graph.turns, graph.words
    reading: list[Text | None] = []
    if graph.options.blank:
        task = say("Draw the arrows, give their probabilities and mark the stable states.")
        reading.append(briefly(task))
    else:
        if panel.is_tabulated:
            drawing += _step_table(panel, drawing.bounds)
        reading += [*_chance_notes(panel), *_arrow_notes(panel, drawing), theorem_note(turns.net)]
        reading += [_unlabelled_note(each, plan) for each in graph.panels]
    if any(rule.pen.colour == style.MIST for rule in drawing.rules):
        reading.append(say("A grey band is one level."))
    if any("?" in line.text for node in drawing.nodes for line in node.text):
        reading.append(say("? is a missing entry, which counts as 0."))
    if len({bar for bar in graph.bars.values() if len(bar) == 1}) == len(style.SHADES):
        reading.append(say("In a bar, white stands for all the smaller basins."))
    keys = "update", *rules_at(panel.temperature), "tie", "energy_form"
    every = [temperature_note(*graph.moves), *reading, note, *_run_notes(panel)]
    every += [*state_notes(turns, graph.roles, words), words.conventions(turns.network, *keys)]

    summary = [
        say_count("A graph of {n} state.", "A graph of {n} states.", len(graph.states)),
        *described_roles(turns, graph.roles),
    ]
    if 0 < len(panel.chances) * turns.net.size <= _MOST_MARKS_DESCRIBED and not graph.options.blank:
        arrows = joined(between("→", arc) for arc in panel.chances)
        summary.append(say("Arrows: {arrows}.", arrows=arrows))
    return Graph(
        drawing, Frame(words, graph.options, every, summary, _legend(panel, drawing)), rows
    )


def _legend(panel: GraphPanel, drawing: Drawing) -> dict[Text, Sample]:
    graph = panel.graph
    legend: dict[Text, Sample] = {**legend_of(graph.roles.values())}
    meanings = dict(_PENS)
    if panel.shows_widths:
        is_goodness = reports_goodness(graph.turns.net)
        meanings[state_graph.RISING] = say("goodness falls") if is_goodness else say("energy rises")
        del meanings[state_graph.ASTRAY]
    if graph.is_sparse or not panel.marks_steepest:
        del meanings[state_graph.STEEPEST]
    used = {(way.pen.colour, way.pen.dash) for way in drawing.strands}
    legend |= {meaning: pen for pen, meaning in meanings.items() if (pen.colour, pen.dash) in used}
    if any(node.bar for node in drawing.nodes):
        legend[say("where runs end at $T = 0$")] = _SAMPLE_BAR
    if any(STAY in line.text for node in drawing.nodes for line in node.text):
        staying = say("probability that a step changes nothing")
        legend[staying if graph.turns.count == 1 else say("updates that can keep the state")] = STAY
    return legend


def _chance_notes(panel: GraphPanel) -> Iterator[Text | None]:
    """Say what the labels and the widths of the lines mean."""
    graph, chances, usual = panel.graph, panel.chances.values(), panel.usual_chance
    in_turn = graph.turns.update == "sequential"
    if in_turn and not graph.is_bare:
        yield briefly(say("Bold: the unit that is updated."))
    elif graph.turns.layers and not graph.is_bare:
        yield briefly(say("Bold: the layer that is updated."))
    if panel.shows_widths:
        yield briefly(say("A line's width shows its probability."), say("width shows probability"))
    if usual and set(chances) == {usual}:
        if usual != 1:
            yield briefly(
                say("Every arrow has probability {chance}.", chance=fraction(usual)),
                say("each arrow {chance}", chance=fraction(usual)),
            )
    elif usual and usual in chances:
        if not graph.is_bare:
            yield say("An arrow with no number has probability {chance}.", chance=fraction(usual))
    elif chances:
        if in_turn:
            yield say("Probabilities hold once that unit is updated.")
        if panel.is_tabulated:
            yield _for_table(graph.words).rounding(panel.temperature)
        elif not graph.is_bare:
            yield graph.words.rounding(panel.temperature) or say("Labels are probabilities.")


def _arrow_notes(panel: GraphPanel, drawing: Drawing) -> Iterator[Text]:
    """Say which arrows are left out, and what their marks mean."""
    graph, turns = panel.graph, panel.graph.turns
    if graph.is_sparse:
        steepest = say("Only each state's steepest step is drawn.")
        yield briefly(steepest, say("only the steepest steps"))
    if graph.is_sparse or panel.marks_steepest:
        yield say("Of equally steep steps, that of the first unit counts.")
    if panel.is_thinned:
        likeliest = say(
            "Only each state's likeliest move is drawn (of equals, one with the fewest flips)."
        )
        yield briefly(likeliest, say("only the likeliest moves"))
    marks = set("".join(line.text for line in drawing.lines))
    if panel.labels_one_way and "△" in marks:
        total = Fraction(1, turns.net.size if turns.update == "random" else 1)
        yield say("△ is the step up; the step down has {total} minus that.", total=fraction(total))
    elif marks.intersection("".join(TRIANGLES.values())):
        yield say("A triangle points the way of its step.")
    if any("open" in edge.heads for edge in drawing.edges):
        is_goodness = reports_goodness(turns.net)
        yield say("Open head: goodness falls.") if is_goodness else say("Open head: energy rises.")
    if panel.temperature:
        yield briefly(say("Shapes are for $T = 0$."), say("shapes for $T = 0$"))


def _unlabelled_note(panel: GraphPanel, plan: Plan) -> Text | None:
    """Give the probabilities whose labels would hide another line."""
    arcs = (arc for arc in panel.graph.arcs if ends_of(arc) in plan.hidden and panel.label(arc))
    ways = (way for arc in arcs for way in panel.ways(arc))
    chances = [with_value(between("→", way), panel.printed(panel.chances[way])) for way in ways]
    if not chances:
        return None
    heat, steps = at_temperature(panel.temperature), together(*chances, gap="; ")
    return say("With no room for a label, at {heat}: {steps}.", heat=heat, steps=steps)


def _run_notes(panel: GraphPanel) -> Iterator[Text | None]:
    graph, run = panel.graph, panel.run
    if len(run) == 1:
        yield briefly(say("The run never leaves its start."))
    elif run and len(run[0]) <= MAP.most:
        named = run if len(run) <= _LONGEST_RUN else [*run[: _LONGEST_RUN - 2], "…", run[-1]]
        yield say("The run: {states}.", states=together(*named, gap=" → "))
    if len(graph.run) == 1 and (panel.temperature or len(run) > 1):
        yield seed_note(graph.turns, panel.temperature, graph.options)


def _for_table(words: FigureWords) -> FigureWords:
    return replace(words, style=replace(words.style, digits=words.digits(_TABLE_DIGITS)))


def _step_table(panel: GraphPanel, under: Rectangle) -> Drawing:
    """Return the probability of each change of energy, in two rows below `under`."""
    graph = panel.graph
    chances = {graph.energies[b] - graph.energies[a]: x for (a, b), x in panel.chances.items()}
    words, size = _for_table(graph.words), 12.5 * zoom_for(under)
    heading = say("an arrow's $Δ{energy}$", energy=graph.turns.net.energy_symbol)
    columns: list[tuple[object, object]] = [(heading, say("probability"))]
    for change, chance in sorted(chances.items()):
        columns.append((words.signed(change), words.probability(chance, panel.temperature)))
    start = at = complex(under.top_left.real, under.bottom_right.imag + 14 + 1.5 * size)
    labels: list[Label] = []
    for top, bottom in columns:
        above, below = TextLine(words(top), size, bold=True), TextLine(words(bottom), size)
        at += text_size((above, below)).real + (1.5 * size if labels else 0)
        labels += [above.at(at - 0.8j * size, "end"), below.at(at + 0.8j * size, "end")]
    return Drawing(labels=tuple(labels), rules=(Edge(straight(start, at), Pen(style.GREY, 0.6)),))
