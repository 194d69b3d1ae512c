"""What the end of a run is called, and how it looks as a picture."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from hopmap.asks.clamps import with_states
from hopmap.asks.estimates import Estimate
from hopmap.discrete.dynamics.basins import Attractor
from hopmap.discrete.minima.classification import classify
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State, distance
from hopmap.networks.build import vary
from hopmap.text.document import Block, Table
from hopmap.text.formula import brief, math
from hopmap.text.message import MOST_LISTED, listed, say, say_count, together
from hopmap.text.values import Text

_WIDEST_PICTURES = 100
_PIXELS = str.maketrans("1+0-", "##..")


def names_of(network: Hopfield, ends: Sequence[Attractor]) -> list[Text]:
    """Return what each end is: a pattern, its negative, a mixture, or something else."""
    complete = [end for end in ends if isinstance(end, State) and end.is_complete]
    found = classify(vary(network, {"clamp": ""}), complete) if network.patterns else []
    known: dict[Attractor, Text] = {x: x.label for x in found if x.kind != "other"}
    other = say("a spurious state") if network.patterns else say("a stable state")
    return [known.get(end, other if isinstance(end, State) else say("a cycle")) for end in ends]


def reached(network: Hopfield, value: Attractor | Mapping[Attractor, Any]) -> Text | None:
    """Return the sentence that says which pattern a recall reached, if there are patterns."""
    if network.whole is not network:
        network, value = network.whole, with_states(network.whole.widened, value)
    if not network.patterns:
        return None
    sentence = say("Reached: {ends}.")
    if not isinstance(value, Mapping):
        (name,) = names_of(network, [value])
        return together(sentence.filled(ends=name), _nearest(network, value))
    names, chances = {}, defaultdict(list)
    for name, chance in zip(names_of(network, list(value)), value.values(), strict=True):
        names[str(name)] = name
        chances[str(name)].append(chance)
    totals = {key: _total(group) for key, group in chances.items()}
    ends = (
        together(
            names[key], math("({p})", p=x.approximately if isinstance(x, Estimate) else brief(x))
        )
        for key, x in sorted(totals.items(), key=lambda pair: -float(pair[1]))
    )
    return sentence.filled(ends=listed(ends, MOST_LISTED))


def _total(chances: Sequence[Any]) -> Fraction | Estimate:
    if isinstance(chances[0], Estimate):
        return Estimate(sum(chance.hits for chance in chances), chances[0].runs)
    return sum(chances, Fraction(0))


def _nearest(network: Hopfield, end: Attractor) -> Text | None:
    patterns = network.patterns
    if not isinstance(end, State) or end in patterns or network.units.negative(end) in patterns:
        return None
    units, index = min((distance(end, pattern), k) for k, pattern in enumerate(patterns))
    return say_count(
        "It differs from pattern {name}, the nearest, in {n} unit.",
        "It differs from pattern {name}, the nearest, in {n} units.",
        units,
        name=network.pattern_name(index),
    )


def pictures(
    network: Hopfield, start: State, value: Attractor | Mapping[Attractor, Any]
) -> list[Block]:
    """Return the start beside the likeliest ends, drawn as patterns are, if they are pictures."""
    if network.shape is None:
        return []
    width = network.shape[1]
    chances = value if isinstance(value, Mapping) else {value: 1}
    ends = sorted(chances, key=lambda end: -float(chances[end]))
    ends = ends[: max(_WIDEST_PICTURES // max(width + 2, 25) - 1, 1)]
    states = [start, *(end if isinstance(end, State) else min(end) for end in ends)]
    rows = [
        [str(state[first : first + width]).translate(_PIXELS) for state in states]
        for first in range(0, network.size, width)
    ]
    return [Table([say("start"), *names_of(network, ends)], rows, keys=len(states))]
