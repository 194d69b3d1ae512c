"""How a Hamming net's first layer is explained."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.hamming.regions import distances_from, input_count
from hopmap.competitive.maxnet.working import MOST_UNITS_SHOWN, unit_list
from hopmap.discrete.build import build
from hopmap.discrete.minima.classification import minima, unstable_patterns
from hopmap.errors import LimitError
from hopmap.exact.states import Coding, State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import added, answer, chain, decimal, math, product
from hopmap.text.message import say, together
from hopmap.text.values import LONGEST_STATE

_MOST_UNITS_TABULATED, _MOST_ROWS, _MOST_UNITS_SEARCHED = 5, 32, 24
_HEBB_LOAD = Fraction(15, 100)
_LAYERS = {
    (Coding.BIPOLAR, "matches"): math("w_j = p_j/2, b = N/2"),
    (Coding.BIPOLAR, "twice_matches"): math("w_j = p_j, b = N"),
    (Coding.BIPOLAR, "minus_distance"): math("w_j = p_j/2, b = -N/2"),
    (Coding.BINARY, "matches"): math("w_j = 2p_j - 1, b = N - Σ_j p_j"),
    (Coding.BINARY, "twice_matches"): math("w_j = 2(2p_j - 1), b = 2(N - Σ_j p_j)"),
    (Coding.BINARY, "minus_distance"): math("w_j = 2p_j - 1, b = -Σ_j p_j"),
}


def layer_formula(network: Hamming) -> Block:
    formulas = _LAYERS[network.units, network.conventions.score]
    sentence = say("With $N$ inputs, the unit of a pattern $p$ has {formulas}.", formulas=formulas)
    return General([Paragraph(together(network.rule("score"), sentence))])


def first_layer(network: Hamming, _: object) -> Iterator[Block]:
    yield layer_formula(network)
    if max(network.weights.shape) <= MOST_UNITS_SHOWN:
        yield General([network.first_layer()])


def distances(network: Hamming, found: list[int], state: State) -> Iterator[Block]:
    yield General(
        [Paragraph(say("The distance is the number of units in which two states differ."))]
    )
    if network.size <= LONGEST_STATE and len(found) <= _MOST_ROWS:
        rows = [
            [network.unit_label(unit), pattern, _differences(pattern, state), answer(found[unit])]
            for unit, pattern in enumerate(network.patterns)
        ]
        yield Table([say("unit"), say("pattern"), say("differs at"), say("distance")], rows, keys=2)


def _differences(pattern: State, state: State) -> str:
    return ", ".join(str(j + 1) for j, mark in enumerate(pattern) if mark != state[j])


def scores(network: Hamming, found: list[Fraction], state: State) -> Iterator[Block]:
    yield layer_formula(network)
    if not state.is_complete:
        yield Paragraph(say("A ? lies halfway between off and on, so it favours no pattern."))
    values = [Fraction(doubled, 2) for doubled in network.doubled_inputs(state).tolist()]
    lines = []
    for unit, score in enumerate(found[:MOST_UNITS_SHOWN]):
        terms = list(zip(network.weights[unit], values, strict=True))
        shown: list[object] = [product(*term) for term in terms]
        if network.size > MOST_UNITS_SHOWN:
            shown = [sum(weight * value for weight, value in terms)]
        numbers = added([*shown, network.biases[unit]])
        if network.cap is not None:
            numbers = math("min({cap}, {x})", cap=network.cap, x=numbers)
        lines.append(chain(math("a_{i}(0)", i=unit + 1), numbers, answer(score)))
    yield Equations(lines)


def inputs(network: Hamming, _: object, unit: int | None = None) -> Iterator[Block]:
    rule = say(
        "Each of the $2^{size}$ inputs goes to the pattern at the least distance.",
        size=network.size,
    )
    table = [input_table(network)] if network.size <= _MOST_UNITS_TABULATED else []
    yield General([Paragraph(rule), *table])


def input_table(network: Hamming) -> Table:
    """Return every input with its distances and its winner."""
    input_count(network)
    rows = []
    for state in network.units.every_state(network.size):
        found = distances_from(network, state)
        least = min(found)
        nearest = [unit for unit, own in enumerate(found) if own == least]
        units = unit_list(network, nearest)
        rows.append([state, *found, say("tie: {units}", units=units) if nearest[1:] else units])
    labels = map(network.unit_label, range(network.competitors))
    names = (say("distance to {unit}", unit=label) for label in labels)
    return Table([say("input"), *names, say("winner")], rows)


def connections(network: Hamming, total: int) -> Iterator[Block]:
    """Compare with the Hopfield net that Hebb's rule makes of the same patterns."""
    size, count = network.size, network.competitors
    patterns = [Coding.BIPOLAR.recoded(pattern) for pattern in network.patterns]
    rival = build({"units": Coding.BIPOLAR, "patterns": patterns})
    broken = {pattern.state for pattern in unstable_patterns(rival)}
    alone = sum(times == 1 for times in Counter(patterns).values())
    recalled = (alone, sum(pattern not in broken for pattern in patterns))
    rows: list[list[object]] = [
        [say("units"), chain(math("2M"), 2 * count), chain(math("N"), size)],
        [say("connections of the first layer"), chain(math("N·M"), size * count), ""],
        [say("connections of the MAXNET"), chain(math("M(M - 1)"), count * (count - 1)), ""],
        [say("all connections"), answer(total), chain(math("N(N - 1)"), size * (size - 1))],
        [
            say("capacity"),
            say("any distinct patterns"),
            chain(math("0.15N"), decimal(_HEBB_LOAD * size)),
        ],
        [
            say("patterns that recall themselves"),
            *(say("{part} of {whole}", part=part, whole=count) for part in recalled),
        ],
    ]
    if size <= _MOST_UNITS_SEARCHED:
        with suppress(LimitError):
            rows.append([say("spurious stable states"), 0, len(set(minima(rival)) - set(patterns))])
    sizes = math("N = {size}, M = {count}", size=size, count=count)
    caption = say(
        "Each direction counts as a connection, and self-connections do not count. The Hopfield "
        "net has bipolar units and Hebb's weights, and a field of 0 leaves a unit as it is."
    )
    yield Table([sizes, say("Hamming net"), say("Hopfield net")], rows, caption=caption)
