"""A state graph with its states at the heights of their energies."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from hopmap.discrete.unit_rule import ZERO
from hopmap.exact.states import State
from hopmap.figures.geometry import Drawing, largest
from hopmap.figures.graphs.arrows import GAP_TO_FILL, SOME_STATES, Arrows, node_key, pair_of
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.layout.fit import Plan, fit_any
from hopmap.figures.layout.frame import Captioned
from hopmap.figures.layout.levels import arrange, axis
from hopmap.figures.wording import energy_title, reports_goodness


def landscapes(graph: StateGraph, notes: Sequence[str] = ()) -> list[Captioned]:
    """Return a drawing for each temperature, with the nodes in the same places."""
    options = graph.options

    def stay(state: State, frame: Arrows) -> str:
        if options.blank:
            return f"stay {GAP_TO_FILL}"
        chance = move.chance if (move := frame.moves.get((state, state))) else ZERO
        return f"stay {graph.numbers.probability(chance, frame.temperature)}"

    # A closed form for staying is a long sum, and only what the arrows leave over.
    has_formulas = options.labels == "exact" and any(graph.moves)
    says_stay = graph.dynamics.update == "random" and len(graph.states) <= SOME_STATES
    if graph.dynamics.update == "synchronous":
        says_stay = any(graph.moves) or graph.dynamics.net.conventions.tie == "coin"
    second_line = stay if says_stay and not has_formulas else None

    levels = {node_key(state): level for state, level in graph.frames[0].heights.items()}
    room = largest(graph.links.values())
    pairs = [pair_of(step) for step in graph.backbone]
    plan = fit_any(
        arrange(graph.nodes(second_line), levels, pairs, room, options.true_scale), graph.links
    )
    pictures = [graph.picture(plan, frame, second_line) for frame in graph.frames]
    scale = _axis(graph, plan, sum(pictures, Drawing()))
    return [
        graph.captioned(scale + picture, frame, notes)
        for picture, frame in zip(pictures, graph.frames, strict=True)
    ]


def _axis(graph: StateGraph, plan: Plan, beside: Drawing) -> Drawing:
    heights: dict[Fraction, set[float]] = defaultdict(set)
    for state, energy in graph.energies.items():
        heights[energy].add(plan.nodes[node_key(state)].box.centre.imag)
    ticks = [(graph.numbers.value(energy), heights[energy]) for energy in sorted(heights)]
    title = energy_title(graph.dynamics.network, len(heights) > 2 and not graph.options.true_scale)
    return axis(ticks, title, beside.bounds, reports_goodness(graph.dynamics.network))
