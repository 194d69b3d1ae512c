"""The sentences under a state graph, which say how to read it."""

from collections.abc import Iterator, Sequence

from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.figures.catalogue import LARGEST_MAP
from hopmap.figures.geometry import Drawing
from hopmap.figures.graphs.arrows import Arrows
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.style import MIST
from hopmap.figures.wording import dots, reading_states, reports_goodness

_LONGEST_RUN = 16
_TURNS = {
    "sequential": "Bold: the unit that is updated.",
    "layers": "Bold: the layer that is updated.",
}


def arrow_notes(frame: Arrows, drawing: Drawing, blank: bool) -> Iterator[str]:
    yield f"{frame.numbers.temperature(frame.temperature)}."
    if blank:
        yield "Draw the arrows, give their probabilities and mark the stable states."
        return
    if turns := _TURNS.get(frame.dynamics.update):
        yield turns
    yield from _chance_notes(frame)
    if frame.is_thinned:
        yield "Only each state's likeliest move is drawn (of equals, one with the fewest flips)."
    words = "".join(line.text for edge in drawing.edges for line in edge.text)
    if frame.labels_one_way and "△" in words:
        both = f"1/{frame.dynamics.net.size}" if frame.dynamics.update == "random" else "1"
        yield f"△ is the step up; the step down has {both} minus that."
    elif set(words) & set("▼▽▲△▶▷◀◁"):
        yield "A triangle points the way of its step."
    if any("open" in edge.heads for edge in drawing.edges):
        goodness = reports_goodness(frame.dynamics.net)
        yield f"Open head: {'goodness falls' if goodness else 'energy rises'}."
    if any(rule.pen.colour == MIST for rule in drawing.rules):
        yield "A grey band is one level."
    if frame.temperature:
        yield "Shapes are for T = 0."
    yield from theorem_notes(frame.dynamics.net)


def theorem_notes(net: Hopfield) -> Iterator[str]:
    if not net.is_classical:
        cause = "self-connections" if net.weights.is_symmetric else "asymmetry"
        yield f"The energy theorem does not apply ({cause})."


def _chance_notes(frame: Arrows) -> Iterator[str]:
    chances = {
        move.chance for (a, b), move in frame.moves.items() if a != b and not frame.temperature
    }
    given = " once that unit is updated" * (frame.dynamics.update == "sequential")
    if frame.is_tabulated:
        yield f"The table gives probabilities{given}." * bool(given)
    elif (usual := frame.usual_chance) in chances:
        which = "Every arrow" if len(chances) == 1 else "An arrow with no fraction"
        if usual != 1 or len(chances) > 1:
            yield f"{which} has probability {usual}."
    elif chances or frame.temperature:
        yield f"Labels are probabilities{given}{frame.numbers.rounding(frame.temperature)}."


def run_notes(run: Sequence[State]) -> Iterator[str]:
    if len(run) == 1:
        yield "The run never leaves its start."
    elif run and len(run[0]) <= LARGEST_MAP:
        named = run if len(run) <= _LONGEST_RUN else [*run[: _LONGEST_RUN - 2], "…", run[-1]]
        yield f"The run: {' → '.join(map(dots, named))}."


def state_notes(dynamics: Dynamics) -> Iterator[str]:
    if dynamics.net.conventions.energy_form == "no-half" and not dynamics.net.patterns:
        yield "Global and local go by the standard energy."
    if dynamics.layers:
        yield "A state has x above y."
    yield reading_states(dynamics.network)
