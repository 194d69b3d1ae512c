"""The explorer's map. Places are shares of its width and height, so that it fills any screen."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from fractions import Fraction
from itertools import chain, groupby
from math import ceil

from hopmap.exact.states import State
from hopmap.figures.fonts import text_width
from hopmap.figures.graphs.maps import Levels
from hopmap.figures.graphs.roles import legend_of, node_key
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.layout import arranged
from hopmap.figures.style import TRANSIENT
from hopmap.figures.wording import energy_title
from hopmap.text.message import say

_NEAR = 0.08
"""On a true scale, nodes that are closer than this in height need room side by side."""
_COLUMNS = 5


def map_data(graph: StateGraph, labels: Sequence[str]) -> dict[str, object]:
    """Return the map of states that have these `labels`. Graphviz orders them in each row."""
    words, states = graph.words, {node_key(state): state for state in graph.states}
    keys = Levels(graph).rows
    plan = arranged(graph.nodes(None), keys, dict.fromkeys(graph.links, 0))
    xs = _shares({state: plan.nodes[key].box.centre.real for key, state in states.items()})
    rows = [part for row in keys for part in _staggered([states[key] for key in row], xs)]
    ys = _heights(graph, rows)
    xs = _spread(xs, ys, _NEAR if graph.options.true_scale else 0)
    ticks = _ticks(graph, rows)
    line = say("one flip apart") if graph.turns.flips_one_unit else say("a move at $T = 0$")
    return {
        "title": words(energy_title(graph.turns.network, graph.options.true_scale)),
        "ticks": ticks,
        "axisWidth": _widest(text for text, _, _ in ticks),
        "labelWidth": _widest(labels),
        "nodes": [
            {
                "x": round(xs[state], 4),
                "y": ys[state],
                "look": asdict(graph.roles[state].look if state in graph.roles else TRANSIENT),
            }
            for state in graph.states
        ],
        "links": [[graph.states.index(state) for state in arc] for arc in _links(graph, states)],
        "legend": [[words(x), asdict(look)] for x, look in legend_of(graph.roles.values()).items()],
        "line": words(line),
    }


def _staggered(row: Sequence[State], xs: Mapping[State, float]) -> list[list[State]]:
    """Deal a long row out to several, so that its text can stay large."""
    count = ceil(len(row) / _COLUMNS)
    return [sorted(row, key=xs.__getitem__)[first::count] for first in range(count)]


def _ticks(graph: StateGraph, rows: Sequence[Sequence[State]]) -> list[tuple[str, int, int]]:
    """Return each energy with its highest and lowest node, or none if a row has several."""
    if any(graph.energies[state] != graph.energies[row[0]] for row in rows for state in row):
        return []
    ticks = []
    for energy, level in groupby(chain(*rows), graph.energies.__getitem__):
        places = list(map(graph.states.index, level))
        ticks.append((graph.words(graph.words.value(energy)), places[0], places[-1]))
    return ticks


def _links(graph: StateGraph, states: Mapping[str, State]) -> Sequence[tuple[State, State]]:
    if graph.turns.flips_one_unit:
        return graph.flips
    return [(states[a], states[b]) for a, b in graph.links]


def _widest(texts: Iterable[str]) -> float:
    """Return a width in ems. Few fonts are wider than that of the figures."""
    return round(max((text_width(text, 1) for text in texts), default=0), 2)


def _heights(graph: StateGraph, rows: Sequence[Sequence[State]]) -> dict[State, float]:
    if graph.options.true_scale:
        sign = graph.turns.net.energy_sign
        return _shares({state: -sign * energy for state, energy in graph.energies.items()})
    return _shares({state: place for place, row in enumerate(rows) for state in row})


def _shares(values: Mapping[State, float | Fraction]) -> dict[State, float]:
    low, high = min(values.values()), max(values.values())
    if low == high:
        return dict.fromkeys(values, 0.5)
    return {state: float((value - low) / (high - low)) for state, value in values.items()}


def _spread(
    xs: Mapping[State, float], ys: Mapping[State, float], near: float
) -> dict[State, float]:
    """Part neighbours evenly, in their order. The closest two decide the size of all text."""
    beside = {a: [b for b in xs if b != a and abs(ys[a] - ys[b]) <= near] for a in xs}
    gap = 1 / max(_COLUMNS - 1, *map(len, beside.values()))
    order = sorted(xs, key=xs.__getitem__)
    rightward: dict[State, float] = {}
    for state in order:
        before = (rightward[other] + gap for other in beside[state] if other in rightward)
        rightward[state] = max([xs[state], *before])
    inside: dict[State, float] = {}
    for state in reversed(order):
        after = (inside[other] - gap for other in beside[state] if other in inside)
        inside[state] = min([rightward[state], 1, *after])
    return _shares(inside)
