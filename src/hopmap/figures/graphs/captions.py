"""The sentences under a state graph, which say how to read it."""

from collections.abc import Iterator, Sequence

from hopmap.figures.geometry import Drawing
from hopmap.figures.graphs.arrows import Arrows
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.style import MIST
from hopmap.figures.view import LARGEST_MAP
from hopmap.figures.wording import dots, reports_goodness
from hopmap.notation.states import Coding, State
from hopmap.notation.style import counted

_TURNS = {
    "sequential": "The number on an arrow is the unit whose update takes it.",
    "layers": "The letter on an arrow is the layer whose update takes it.",
}


def arrow_notes(frame: Arrows, drawing: Drawing, blank: bool) -> Iterator[str]:
    yield f"{frame.numbers.temperature(frame.temperature)}."
    if blank:
        yield "Draw the arrows, give their probabilities and mark the stable states."
        return
    if turns := _TURNS.get(frame.dynamics.update):
        yield turns
    yield from _chance_notes(frame)
    words = "".join(line.text for edge in drawing.edges for line in edge.text)
    if set(words) & set("▼▽▲△▶▷◀◁"):
        yield "A triangle points the way of its step."
    if "↔" in words:
        yield "↔ is either way."
    if any("open" in edge.heads for edge in drawing.edges):
        goodness = reports_goodness(frame.dynamics.net)
        yield f"On a step with an open head, {'goodness falls' if goodness else 'energy rises'}."
    if any(rule.pen.colour == MIST for rule in drawing.rules):
        yield "A grey band is one level."
    if frame.temperature:
        yield "Shapes show the stable states at T = 0."
    if not frame.dynamics.net.is_classical:
        yield "The weights are asymmetric or have a diagonal, so the energy theorem does not apply."


def _chance_notes(frame: Arrows) -> Iterator[str]:
    chances = {
        move.chance for (a, b), move in frame.moves.items() if a != b and not frame.temperature
    }
    if (usual := frame.usual_chance) in chances:
        which = "Every arrow" if len(chances) == 1 else "An arrow with no fraction"
        if usual != 1 or len(chances) > 1:
            yield f"{which} has probability {usual}."
    elif chances or frame.temperature:
        given = " once that unit is updated" * (frame.dynamics.update == "sequential")
        digits = frame.numbers.style.digits
        places = counted(2 if digits is None else digits, "decimal")
        rounding = f", to {places}" * frame.numbers.rounds(frame.temperature)
        yield f"Labels are probabilities{given}{rounding}."


def run_notes(run: Sequence[State]) -> Iterator[str]:
    if len(run) == 1:
        yield "The run never leaves its start."
    elif run and len(run[0]) <= LARGEST_MAP:
        yield f"The run: {' → '.join(map(dots, run))}."


def state_notes(dynamics: Dynamics) -> Iterator[str]:
    if dynamics.net.conventions.energy_form == "no-half" and not dynamics.net.patterns:
        yield "Global and local go by the standard energy."
    if dynamics.layers:
        yield "A state has x above y."
    if dynamics.net.units is Coding.BIPOLAR:
        yield "● = +1, ○ = −1."
    if dynamics.network.names:
        yield f"Units from the left: {', '.join(dynamics.network.names)}."
