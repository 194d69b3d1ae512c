"""The view `barriers`: the tree in which minima join, over a bar for each one's basin."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from hopmap.discrete.dynamics.basins import Basins
from hopmap.discrete.minima.barriers import Valley, barrier_tree
from hopmap.discrete.minima.classification import Minimum, minima
from hopmap.discrete.minima.stable_states import stable_count
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.figures.catalogue import LARGEST_TREE
from hopmap.figures.figure import Diagram
from hopmap.figures.frame import axis, framed
from hopmap.figures.geometry import (
    Box,
    Drawing,
    Edge,
    Label,
    Line,
    Shape,
    Stack,
    largest,
    straight,
    text_size,
    true_heights,
)
from hopmap.figures.graphs.arrows import node_key
from hopmap.figures.graphs.captions import state_notes, theorem_notes
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.roles import legend_of, role_notes, role_of
from hopmap.figures.graphs.state_text import row_length, state_lines
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, INK, Look, Pen
from hopmap.figures.wording import Numbers, conventions, energy_title, reports_goodness, sentences
from hopmap.limits import Limit
from hopmap.text.style import counted

_REMEDY = "Use the view 'reach' with a start state, or 'patterns'."
TREE = Limit("The view 'barriers'", LARGEST_TREE, "units", _REMEDY)
TREE_MINIMA = Limit("The view 'barriers'", 20_000, "stable states", _REMEDY)

_MOST_LEAVES = 20
_LEAF = 54 + 28j
_LEAST_STEP = 21
_TALLEST_BAR = 46
_BRANCH = Pen(INK, 1.6)


def draw(network: Hopfield, options: Options) -> Diagram:
    network.require_numbers()
    TREE.enforce(network.size)
    TREE_MINIMA.enforce(stable_count(network))
    if not (found := minima(network)):
        raise InputError("no state is stable, so there is no tree. Use the view 'reach' or 'map'.")
    shares = Basins(network).shares()
    ranked = sorted(found, key=lambda m: (m.kind not in ("stored", "global"), -shares[m]))
    shown = ranked[:_MOST_LEAVES]
    roles = {State(minimum): role_of(network, minimum) for minimum in sorted(shown)}
    numbers, tree = Numbers.of(network, options), barrier_tree(network, shown)

    texts = {m: state_lines(network, m, row_length(network, 5), small=True) for m in roles}
    odds = {m: (Line(numbers.share(shares[m]), 11),) for m in roles}
    tags = {State(m): (Line(_tag(m), 12, bold=True),) for m in shown}
    size = largest([_LEAF, *(text_size(tag) + 20 for tag in tags.values())])
    pitch = 16 + largest([size, *map(text_size, [*texts.values(), *odds.values()])]).real
    leaves = [valley for valley in _valleys(tree) if not valley.parts]
    xs = {leaf.state: pitch * column for column, leaf in enumerate(leaves)}
    ys, evened = _heights(network, tree)
    nodes = [
        Shape(node_key(s), Box(complex(xs[s], ys[leaf.energy]), size), roles[s].look, tags[s])
        for leaf in leaves
        for s in [leaf.state]
    ]
    drawing = Drawing(tuple(nodes), rules=tuple(_branches(tree, xs, ys)))
    ticks = [(numbers.value(energy), [y]) for energy, y in ys.items()]
    drawing = (
        axis(ticks, energy_title(network, evened), drawing.bounds, reports_goodness(network))
        + drawing
    )
    drawing += _states(xs, texts, drawing.bounds.bottom_right.imag + 10)
    bars = {state: (shares[state], roles[state].look, odds[state]) for state in roles}
    drawing += _bars(xs, bars, drawing.bounds.bottom_right.imag + 14)

    rest = Fraction(1) - sum(shares[minimum] for minimum in shown)
    notes = [*_notes(network, len(found), rest, numbers), *role_notes(roles)]
    notes += theorem_notes(network)
    if any(part.energy == fork.energy for fork in _valleys(tree) for part in fork.parts):
        notes.append("A state that sits on a crossbar has no barrier.")
    notes += state_notes(Dynamics.of(network))
    caption = [sentences(*notes), conventions(network, "update", "tie", "energy_form")]
    return Diagram(framed(drawing, legend_of(roles.values()), caption, options))


def _tag(minimum: Minimum) -> str:
    if len(minimum.signs) == 1:
        return f"{'−' * (minimum.kind == 'negative')}p{min(minimum.signs)}"
    return "mix" if minimum.kind == "mixture" else minimum.kind


def _valleys(valley: Valley) -> Iterator[Valley]:
    yield valley
    for part in valley.parts:
        yield from _valleys(part)


def _heights(network: Hopfield, tree: Valley) -> tuple[dict[Fraction, float], bool]:
    """Return each energy's y, to scale if that leaves room, and whether they are evenly spaced."""
    sign = -1 if reports_goodness(network) else 1
    levels = sorted({sign * valley.energy for valley in _valleys(tree)}, reverse=True)
    steps = len(levels) - 1
    for total in (min(260, 110 * steps), 340, 420):
        ys = true_heights(levels, total)
        if all(ys[low] - ys[high] >= _LEAST_STEP for high, low in pairwise(levels)):
            return {sign * level: y for level, y in ys.items()}, False
    step = max(_LEAST_STEP, 260 / steps)
    return {sign * level: step * rank for rank, level in enumerate(levels)}, True


def _branches(
    tree: Valley, xs: Mapping[State, float], ys: Mapping[Fraction, float]
) -> Iterator[Edge]:
    def place(valley: Valley) -> complex:
        ends = [place(part).real for part in valley.parts[:1] + valley.parts[-1:]]
        return complex(sum(ends) / 2 if ends else xs[valley.state], ys[valley.energy])

    for fork in (valley for valley in _valleys(tree) if valley.parts):
        feet = [place(part) for part in fork.parts]
        heads = [complex(foot.real, ys[fork.energy]) for foot in feet]
        overhang = _BRANCH.width / 2
        yield Edge(straight(heads[0] - overhang, heads[-1] + overhang), _BRANCH)
        yield from (
            Edge(straight(a, b), _BRANCH) for a, b in zip(heads, feet, strict=True) if a != b
        )


def _heading(words: str, y: float) -> Label:
    return Label(complex(-_LEAF.real, y), (Line(words, 11, GREY),), "end")


def _states(xs: Mapping[State, float], texts: Mapping[State, Stack], top: float) -> Drawing:
    y = top + largest(map(text_size, texts.values())).imag / 2
    labels = [Label(complex(x, y), texts[state]) for state, x in xs.items()]
    return Drawing(labels=(_heading("state", y), *labels))


def _bars(
    xs: Mapping[State, float], bars: Mapping[State, tuple[Fraction, Look, Stack]], top: float
) -> Drawing:
    base, most = top + _TALLEST_BAR, max(share for share, _, _ in bars.values())
    nodes, labels = [], [_heading("ends here", base - 10)]
    for state, (share, look, text) in bars.items():
        height = max(0.5, _TALLEST_BAR * float(share / most))
        box = Box(complex(xs[state], base - height / 2), complex(38, height))
        bar = Look(f"{look.name}-bar", "box", look.fill, Pen(look.pen.colour, 1))
        nodes.append(Shape(f"bar{node_key(state)}", box, bar))
        labels.append(Label(complex(xs[state], base + 11), text))
    return Drawing(tuple(nodes), labels=tuple(labels))


def _notes(network: Hopfield, count: int, rest: Fraction, numbers: Numbers) -> Sequence[str]:
    best = "highest goodness" if reports_goodness(network) else "lowest energy"
    notes = [
        f"{counted(network.size, 'unit')}, {counted(count, 'stable state')}.",
        f"Branches join at the {best} that single flips need between them.",
        "Bars: where runs from a uniform start end at T = 0.",
    ]
    if count > _MOST_LEAVES:
        first = "patterns" if network.patterns else "global minima"
        notes.append(f"Only {_MOST_LEAVES} are shown: {first} first, then the largest basins.")
    if rest:
        notes.append(f"Runs end elsewhere with probability {numbers.share(rest)}.")
    return notes
