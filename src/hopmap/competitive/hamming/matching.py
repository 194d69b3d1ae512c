"""The first layer of a Hamming net: distances, scores, and the pattern that each input goes to."""

from fractions import Fraction

import numpy as np

from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.winners import Tie, Winner, named, outcome
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.kernels.codes import decode
from hopmap.kernels.nearest import nearest_counts
from hopmap.limits import Limit
from hopmap.text.document import Table
from hopmap.text.style import counted, subscript
from hopmap.text.working import LONGEST_STATE, MOST_ITEMS, Working, first_few

LISTED_INPUTS = Limit(
    "Listing the inputs of a Hamming net", 20, "units", "Ask 'regions' for their numbers."
)

_MOST_UNITS_TABULATED, _MOST_ROWS = 5, 32
_LAYERS = {
    (Coding.BIPOLAR, "matches"): ("p/2", "N/2"),
    (Coding.BIPOLAR, "twice_matches"): ("p", "N"),
    (Coding.BIPOLAR, "minus_distance"): ("p/2", "-N/2"),
    (Coding.BINARY, "matches"): ("2p - 1", "the number of zeros in p"),
    (Coding.BINARY, "twice_matches"): ("2(2p - 1)", "twice the number of zeros in p"),
    (Coding.BINARY, "minus_distance"): ("2p - 1", "minus the number of ones in p"),
}


def layer_formula(network: Hamming) -> str:
    row, bias = _LAYERS[network.units, network.conventions.score]
    return (
        f"The unit of a pattern p has the weights {row}, and its bias is {bias}. So its score "
        f"W·x + b is {network.meaning('score')}."
    )


def weights(network: Hamming, *, working: Working | None = None) -> Matrix:
    """Return the first layer's weights, a row for each pattern."""
    if working:
        working.say(layer_formula(network))
        for unit in working.each(range(network.competitors)):
            vectors = (network.patterns[unit].values.tolist(), network.weights[unit])
            pattern, row = (first_few(vector, working.style) for vector in vectors)
            working.say(
                f"Unit {network.unit_label(unit)}: p = ({pattern}) gives the weights ({row}) and "
                f"the bias {working.style.number(network.biases[unit])}."
            )
    return network.weights


def biases(network: Hamming, *, working: Working | None = None) -> list[Fraction]:
    """Return the first layer's biases."""
    weights(network, working=working)
    return list(network.biases)


def distances(network: Hamming, state: State, *, working: Working | None = None) -> list[int]:
    """Return the number of units in which the state differs from each pattern."""
    differs = (network.signs > 0) != (state.values > 0)
    if working:
        working.say("The distance is the number of units in which two states differ.")
    if working and network.size <= LONGEST_STATE and len(differs) <= _MOST_ROWS:
        rows = [
            [network.unit_label(unit), pattern, "".join(np.where(row, "×", "·")), str(row.sum())]
            for unit, (pattern, row) in enumerate(zip(network.patterns, differs, strict=True))
        ]
        working.add(Table(["unit", "pattern", f"differs from {state}", "distance"], rows, keys=2))
    return list(differs.sum(axis=1).tolist())


def scores(network: Hamming, state: State, *, working: Working | None = None) -> list[Fraction]:
    """Return the first layer's output W·x + b."""
    found = network.scores(state)
    if working:
        factor = working.style.factor
        values = [Fraction(doubled, 2) for doubled in network.doubled_inputs(state).tolist()]
        working.say(f"The scores are W·x + b: {network.meaning('score')}.")
        if not state.is_complete:
            working.say("A ? is put halfway between off and on: it half agrees with each pattern.")
        for unit, (score, bias) in working.each(enumerate(zip(found, network.biases, strict=True))):
            terms = [factor(score - bias)]
            if network.size <= MOST_ITEMS:
                products = zip(network.weights[unit], values, strict=True)
                terms = [f"{factor(weight)}·{factor(value)}" for weight, value in products]
            numbers = " + ".join([*terms, factor(bias)])
            working.equation(f"a{subscript(unit + 1)}(0)", numbers, working.style.number(score))
    return list(found)


def regions(network: Hamming, *, working: Working | None = None) -> dict[Winner | Tie, int]:
    """Return how many of the 2^n inputs go to each pattern, and how many to each tie."""
    counts = nearest_counts(network.signs > 0)
    if working:
        _explain_inputs(network, working)
        working.say("Count the inputs of each winner, and of each tie.")
    ordered = sorted(counts, key=lambda units: (len(units), units))
    return {outcome(network, units): counts[units] for units in ordered}


def _every_distance(network: Hamming, unit: int) -> IntArray:
    LISTED_INPUTS.enforce(network.size)
    codes = np.arange(2**network.size, dtype=np.uint32)
    return np.asarray(np.bitwise_count(codes ^ np.uint32(network.patterns[unit].code)))


def _nearest(network: Hamming) -> tuple[IntArray, BoolArray]:
    """Return, by the input's code, the least distance, and whether two patterns share it."""
    least = _every_distance(network, 0)
    tied = np.zeros(len(least), bool)
    for unit in range(1, network.competitors):
        distance = _every_distance(network, unit)
        tied = (distance == least) | (tied & (distance > least))
        np.minimum(least, distance, out=least)
    return least, tied


def _inputs(network: Hamming, chosen: BoolArray) -> list[State]:
    return network.units.states(decode(np.flatnonzero(chosen), network.size, 0) > 0)


def region(network: Hamming, unit: int, *, working: Working | None = None) -> list[State]:
    """Return the inputs that are nearer to one pattern than to any other."""
    least, tied = _nearest(network)
    found = _inputs(network, (_every_distance(network, unit) == least) & ~tied)
    if working:
        _explain_inputs(network, working)
        working.say(f"The winner is {named(network, [unit])} for {counted(len(found), 'input')}.")
    return found


def ties(network: Hamming, *, working: Working | None = None) -> list[State]:
    """Return the inputs that have no single nearest pattern."""
    found = _inputs(network, _nearest(network)[1])
    if working:
        _explain_inputs(network, working)
        working.say(f"The least distance is shared for {counted(len(found), 'input')}.")
    return found


def _explain_inputs(network: Hamming, working: Working) -> None:
    working.say(f"Each of the 2^{network.size} inputs goes to the pattern at the least distance.")
    if network.size <= _MOST_UNITS_TABULATED:
        working.add(input_table(network))


def input_table(network: Hamming) -> Table:
    """Return every input with its distances and its winner."""
    LISTED_INPUTS.enforce(network.size)
    rows = []
    for state in network.units.every_state(network.size):
        found = distances(network, state)
        least = min(found)
        units = [network.unit_label(unit) for unit, own in enumerate(found) if own == least]
        rows.append([state, *map(str, found), "tie: " * (len(units) > 1) + ", ".join(units)])
    names = (f"distance to {network.unit_label(unit)}" for unit in range(network.competitors))
    return Table(["input", *names, "winner"], rows)
