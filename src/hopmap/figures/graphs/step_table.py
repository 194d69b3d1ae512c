"""One table of probabilities under a dense map, in place of a label on every line."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.figures.frame import zoom_for
from hopmap.figures.geometry import Box, Drawing, Edge, Label, Line, straight, text_size
from hopmap.figures.graphs.arrows import Arrows
from hopmap.figures.style import GREY, Pen
from hopmap.figures.wording import energy_symbol

_MOST_COLUMNS = 13
_DIGITS = 4


def can_tabulate(net: Hopfield, energies: Mapping[State, Fraction]) -> bool:
    """Return whether flips change the energy in few ways, each with one probability at any T."""
    flips = {
        (energies[net.units.flipped(state, unit)] - energy, -field if state.is_on(unit) else field)
        for state, energy in energies.items()
        for unit, field in enumerate(net.fields(state))
    }
    return len(dict(flips)) == len(flips) <= _MOST_COLUMNS


def step_table(frame: Arrows, energies: Mapping[State, Fraction], under: Box) -> Drawing:
    """Return the probability of each change of energy, in two rows below `under`."""
    chances = {energies[b] - energies[a]: m.chance for (a, b), m in frame.moves.items() if a != b}
    numbers, size = frame.numbers, 12.5 * zoom_for(under)
    if numbers.style.digits is None:  # Two decimals would show most steps up as 0.00.
        numbers = replace(numbers, style=replace(numbers.style, digits=_DIGITS))
    heading = f"an arrow's change in {energy_symbol(frame.dynamics.net)}"
    columns = [(heading, f"its probability{numbers.rounding(frame.temperature)}")]
    columns += [
        ("+" * (change > 0) + numbers.value(change), numbers.probability(p, frame.temperature))
        for change, p in sorted(chances.items())
    ]
    start = at = complex(under.top_left.real, under.bottom_right.imag + 14 + 1.5 * size)
    labels: list[Label] = []
    for change, chance in columns:
        above, below = Line(change, size, bold=True), Line(chance, size)
        at += text_size((above, below)).real + 1.5 * size * bool(labels)
        labels += [Label(at - 0.8j * size, (above,), "end")]
        labels += [Label(at + 0.8j * size, (below,), "end")]
    return Drawing(labels=tuple(labels), rules=(Edge(straight(start, at), Pen(GREY, 0.6)),))
