"""The view `matrix`: the weights, or the transition probabilities, as a heat map."""

from fractions import Fraction

import numpy as np

from hopmap.competitive.hamming.network import Hamming
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.discrete.temperature.transitions import transition_table
from hopmap.errors import InputError
from hopmap.exact.integers import magnitude
from hopmap.exact.matrix import Row
from hopmap.figures.charts.heat import Heat, Side, heat_map
from hopmap.figures.charts.scales import position
from hopmap.figures.figure import Figure
from hopmap.figures.options import Options
from hopmap.figures.wording import Numbers, conventions, dots, reading_states, sentences, unit_names
from hopmap.limits import Limit
from hopmap.progress import progress

TRANSITIONS = Limit(
    "The view 'matrix' at a temperature",
    8,
    "units",
    "Use the view 'stationary', or ask for the 'transition' from one state.",
)

Weighted = Hopfield | Bam | Hamming | Continuous

_LONGEST_HEADING = 5
_STEPS = {
    "random": "one update",
    "sequential": "one pass",
    "synchronous": "one update of all units",
}


def draw(network: Weighted, options: Options) -> Figure:
    network.require_numbers()
    numbers = Numbers.of(network, options)
    if not options.temperature:
        heat, notes = _weights(network, numbers)
    elif isinstance(network, Hopfield):
        heat, notes = _transitions(network, options.temperature[0], numbers)
    else:
        raise InputError(
            f"temperature: a {network.kind} network has no transition matrix. "
            "Leave it out to see the weights."
        )
    return heat_map(heat, options, numbers.style, notes)


def _sides(network: Weighted) -> tuple[Side, Side]:
    if isinstance(network, Bam):
        return Side("x unit", network.labels("x")), Side("y unit", network.labels("y"))
    count, across = network.weights.shape
    numerals = [str(unit + 1) for unit in range(max(count, across))]
    names = unit_names(network, numerals[:count])
    if isinstance(network, Hamming):
        return Side("pattern", names), Side("from input", numerals[:across])
    if max(map(len, names)) <= _LONGEST_HEADING:
        return Side("into unit", names), Side("from unit", names)
    both = [f"{name}  {numeral}" for name, numeral in zip(names, numerals, strict=True)]
    return Side("into unit", both), Side("from unit", numerals)


def _vectors(network: Weighted) -> dict[str, Row]:
    named = zip(VECTORS, ("threshold θ", "bias b", "input I"), strict=True)
    found = {name: getattr(network, key, ()) for key, name in named}
    return {name: vector for name, vector in found.items() if any(vector)}


def _weights(network: Weighted, numbers: Numbers) -> tuple[Heat, list[str]]:
    weights, vectors = network.weights, _vectors(network)
    top = magnitude(weights.numerators) or 1
    heat = Heat(
        "weight",
        *_sides(network),
        shares=np.asarray(weights.numerators / top, float),
        largest=Fraction(top, weights.denominator),
        text=lambda i, j: numbers.value(
            Fraction(int(weights.numerators[i, j]), weights.denominator)
        ),
        extras={name: list(map(numbers.value, vector)) for name, vector in vectors.items()},
    )
    note = "Weights: blue if positive, orange if negative."
    if not heat.has_numbers:
        note = "Thresholds, biases and inputs are not shown." * bool(vectors)
    return heat, [note, conventions(network, "score")]


def _transitions(
    network: Hopfield, temperature: Fraction, numbers: Numbers
) -> tuple[Heat, list[str]]:
    TRANSITIONS.enforce(network.size)
    table = transition_table(network, temperature)
    states, shares = list(table), np.zeros((len(table), len(table)))
    with progress("Transition probabilities", len(table)) as advance:
        for state, row in table.items():
            shares[state.code, [target.code for target in row]] = list(map(position, row.values()))
            advance(1)

    def text(i: int, j: int) -> str:
        row, target = table[states[i]], states[j]
        return numbers.probability(row[target], temperature) if target in row else ""

    names = list(map(dots, states))
    heat = Heat(
        "probability", Side("from", names), Side("to", names), shares, Fraction(1), text, {}
    )
    rounding = numbers.rounding(temperature)
    notes = sentences(
        f"{numbers.temperature(temperature)}.",
        f"The probabilities of {_STEPS[network.conventions.update]}"
        + (f"{rounding}. An empty cell is exactly 0." if heat.has_numbers else "."),
        reading_states(network),
    )
    return heat, [notes, conventions(network, "update", "firing" if temperature else "tie")]
