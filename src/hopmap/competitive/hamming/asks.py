"""Asks about the first layer of a Hamming net."""

from functools import partial

from hopmap.asks.arguments import PROBE, WHOLE_STATE
from hopmap.asks.ask import Ask
from hopmap.asks.compounds import MATRIX, STATES, ListOf
from hopmap.asks.scalars import COUNT, NUMBER
from hopmap.competitive.hamming import matching
from hopmap.competitive.hamming.rival import connections
from hopmap.competitive.maxnet.asks import RIVAL
from hopmap.competitive.maxnet.kinds import WINNER, Regions

_ask = partial(Ask, networks=("hamming",))
_scored = partial(_ask, conventions=("score",))

ASKS = [
    _scored(
        "weights",
        matching.weights,
        MATRIX,
        "The first layer's weights, a row per pattern.",
        wording="Give the weights of the first layer.",
        terms="Give a row to each pattern.",
    ),
    _scored(
        "biases",
        matching.biases,
        ListOf(NUMBER),
        "The first layer's biases.",
        wording="Give the biases of the first layer.",
    ),
    _scored(
        "scores",
        matching.scores,
        ListOf(NUMBER),
        "The first layer's output.",
        (PROBE,),
        wording="Compute each pattern's score for the input {state}.",
    ),
    _ask(
        "distances",
        matching.distances,
        ListOf(COUNT),
        "The Hamming distance from a state to each pattern.",
        (WHOLE_STATE,),
        wording="Give the Hamming distance from {state} to each pattern.",
    ),
    _ask(
        "regions",
        matching.regions,
        Regions(WINNER, "winner", NUMBER),
        "How many of all inputs go to each pattern, and to each tie.",
        wording="How many of all inputs does each pattern win, and how many give a tie?",
    ),
    _ask(
        "region",
        matching.region,
        STATES,
        "The inputs that one pattern wins.",
        (RIVAL,),
        wording="Which inputs does unit {unit} win alone?",
    ),
    _ask(
        "ties",
        matching.ties,
        STATES,
        "The inputs that no single pattern wins.",
        wording="Which inputs does no single pattern win?",
    ),
    _ask(
        "connections",
        connections,
        COUNT,
        "The number of connections, N·M + M(M − 1). Its working compares with a Hopfield net.",
        wording="How many connections does the network have?",
        terms="Count those of the first layer, and those from each MAXNET unit to each other one.",
    ),
]
