"""Asks about the first layer of a Hamming net."""

from functools import partial

from hopmap.analysis import matching
from hopmap.networks.rival import connections
from hopmap.questions.asks.maxnet import RIVAL
from hopmap.questions.competitions import WINNER, Regions
from hopmap.questions.compounds import MATRIX, STATES, ListOf
from hopmap.questions.entry import PROBE, WHOLE_STATE, Ask
from hopmap.questions.scalars import COUNT, NUMBER

_ask = partial(Ask, networks=("hamming",))
_scored = partial(_ask, conventions=("score",))

ASKS = [
    _scored("weights", matching.weights, MATRIX, "The first layer's weights, a row per pattern."),
    _scored("biases", matching.biases, ListOf(NUMBER), "The first layer's biases."),
    _scored("scores", matching.scores, ListOf(NUMBER), "The first layer's output.", (PROBE,)),
    _ask(
        "distances",
        matching.distances,
        ListOf(COUNT),
        "The Hamming distance from a state to each pattern.",
        (WHOLE_STATE,),
    ),
    _ask(
        "regions",
        matching.regions,
        Regions(WINNER, "winner", NUMBER),
        "How many of all inputs go to each pattern, and to each tie.",
    ),
    _ask("region", matching.region, STATES, "The inputs that one pattern wins.", (RIVAL,)),
    _ask("ties", matching.ties, STATES, "The inputs that no single pattern wins."),
    _ask(
        "connections",
        connections,
        COUNT,
        "The number of connections, N·M + M(M − 1). Its working compares with a Hopfield net.",
    ),
]
