"""What stands under a state graph: the sentences on how to read it, and a table of chances."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.figures.frame import zoom_for
from hopmap.figures.geometry import Box, Drawing, Edge, Label, Line, straight, text_size
from hopmap.figures.graphs.arrows import TRIANGLES, Arrows
from hopmap.figures.graphs.turns import Arc, Turns
from hopmap.figures.style import GREY, MIST, Pen
from hopmap.figures.wording import Words, at_temperature, briefly, reports_goodness, with_value
from hopmap.limits import MAP
from hopmap.text.formula import between, fraction
from hopmap.text.message import say, together
from hopmap.text.values import Text

_LONGEST_RUN = 16
_MOST_COLUMNS = 13
_TABLE_DIGITS = 4
"""Two decimals would show most steps up as 0.00."""


def arrow_notes(frame: Arrows, drawing: Drawing, blank: bool) -> Iterator[Text | None]:
    turns, marks = frame.turns, set("".join(line.text for line in drawing.lines))
    if blank:
        yield briefly(say("Draw the arrows, give their probabilities and mark the stable states."))
    else:
        yield from _chance_notes(frame)
    if frame.is_thinned and not blank:
        yield briefly(
            say(
                "Only each state's likeliest move is drawn (of equals, one with the fewest flips)."
            ),
            say("only the likeliest moves"),
        )
    if frame.labels_one_way and "△" in marks:
        total = Fraction(1, turns.net.size if turns.update == "random" else 1)
        yield say("△ is the step up; the step down has {total} minus that.", total=fraction(total))
    elif marks.intersection("".join(TRIANGLES.values())):
        yield say("A triangle points the way of its step.")
    if any("open" in edge.heads for edge in drawing.edges):
        is_goodness = reports_goodness(turns.net)
        yield say("Open head: goodness falls.") if is_goodness else say("Open head: energy rises.")
    if any(rule.pen.colour == MIST for rule in drawing.rules):
        yield say("A grey band is one level.")
    if not blank:
        if frame.temperature:
            yield briefly(say("Shapes are for $T = 0$."), say("shapes for $T = 0$"))
        yield theorem_note(turns.net)


def theorem_note(net: Hopfield) -> Text | None:
    if net.is_classical:
        return None
    if net.weights.is_symmetric:
        return say("The energy theorem does not apply (self-connections).")
    return say("The energy theorem does not apply (asymmetry).")


def _chance_notes(frame: Arrows) -> Iterator[Text | None]:
    in_turn = frame.turns.update == "sequential"
    if in_turn and not frame.is_bare:
        yield briefly(say("Bold: the unit that is updated."))
    elif frame.turns.layers and not frame.is_bare:
        yield briefly(say("Bold: the layer that is updated."))
    if frame.shows_widths:
        yield briefly(say("A line's width shows its probability."), say("width shows probability"))
    chances = [move.chance for (a, b), move in frame.moves.items() if a != b]
    if (usual := frame.usual_chance) and usual in chances:
        if any(chance != usual for chance in chances):
            if not frame.is_bare:
                yield say(
                    "An arrow with no number has probability {chance}.", chance=fraction(usual)
                )
        elif usual != 1 and not frame.is_compared:
            yield briefly(
                say("Every arrow has probability {chance}.", chance=fraction(usual)),
                say("each arrow {chance}", chance=fraction(usual)),
            )
    elif chances:
        if in_turn:
            yield say("Probabilities hold once that unit is updated.")
        if frame.is_tabulated:
            yield _for_table(frame.words).rounding(frame.temperature)
        elif not frame.is_bare:
            yield frame.words.rounding(frame.temperature) or say("Labels are probabilities.")


def unlabelled_note(frame: Arrows, arcs: Sequence[Arc]) -> Text | None:
    chances = [
        with_value(
            between("→", way), frame.words.probability(frame.moves[way].chance, frame.temperature)
        )
        for arc in arcs
        for way in frame.ways(arc)
    ]
    if not chances:
        return None
    heat, steps = at_temperature(frame.temperature), together(*chances, gap="; ")
    return say("With no room for a label, at {heat}: {steps}.", heat=heat, steps=steps)


def run_note(run: Sequence[State]) -> Text | None:
    if len(run) == 1:
        return briefly(say("The run never leaves its start."))
    if not run or len(run[0]) > MAP.most:
        return None
    named = run if len(run) <= _LONGEST_RUN else [*run[: _LONGEST_RUN - 2], "…", run[-1]]
    return say("The run: {states}.", states=together(*named, gap=" → "))


def state_notes(turns: Turns, words: Words) -> Iterator[Text]:
    if turns.net.conventions.energy_form == "no-half" and not turns.net.patterns:
        yield say("Global and local go by the standard energy.")
    if turns.layers:
        yield briefly(say("A state has $x$ above $y$."))
    yield words.reading_states(turns.network)


def can_tabulate(net: Hopfield, energies: Mapping[State, Fraction]) -> bool:
    """Return whether flips change the energy in few ways, each with one probability at any T."""
    flips = {
        (energies[net.units.flipped(state, unit)] - energy, -field if state.is_on(unit) else field)
        for state, energy in energies.items()
        for unit, field in enumerate(net.fields(state))
    }
    return len(dict(flips)) == len(flips) <= _MOST_COLUMNS


def _for_table(words: Words) -> Words:
    return replace(words, style=replace(words.style, digits=words.digits(_TABLE_DIGITS)))


def step_table(frame: Arrows, energies: Mapping[State, Fraction], under: Box) -> Drawing:
    """Return the probability of each change of energy, in two rows below `under`."""
    chances = {energies[b] - energies[a]: m.chance for (a, b), m in frame.moves.items() if a != b}
    words, size = _for_table(frame.words), 12.5 * zoom_for(under)
    heading = say("an arrow's $Δ{energy}$", energy=frame.turns.net.energy_symbol)
    columns: list[tuple[object, object]] = [(heading, say("probability"))]
    for change, chance in sorted(chances.items()):
        columns.append((words.signed(change), words.probability(chance, frame.temperature)))
    start = at = complex(under.top_left.real, under.bottom_right.imag + 14 + 1.5 * size)
    labels: list[Label] = []
    for top, bottom in columns:
        above, below = Line(words(top), size, bold=True), Line(words(bottom), size)
        at += text_size((above, below)).real + (1.5 * size if labels else 0)
        labels += [Label(at - 0.8j * size, (above,), "end")]
        labels += [Label(at + 0.8j * size, (below,), "end")]
    return Drawing(labels=tuple(labels), rules=(Edge(straight(start, at), Pen(GREY, 0.6)),))
