"""Every ask of the catalogue, posed to small networks of every kind."""

import random
from contextlib import suppress
from functools import cache
from itertools import combinations

from hopmap.asks.catalogue import asks_for
from hopmap.asks.question import evaluate, read_question
from hopmap.errors import HopmapError
from hopmap.networks.build import build
from hopmap.networks.network import Network

ARGUMENTS = {
    "state": "0110",
    "to": "0111",
    "given": "0***",
    "unit": 2,
    "steps": 2,
    "flips": 1,
    "temperature": "0.8",
    "schedule": [[2, 2], [0.5, 1]],
    "seed": 1,
    "patterns": ["0110"],
    "size": 10,
    "count": 3,
    "estimate": "0.138N",
    "sure": True,
    "data": ["0110", "1100"],
    "x": "101",
    "y": "10",
}
NETWORKS = [
    ({"units": "bipolar", "patterns": ["++--", "+-++"], "thresholds": [0.5, 0, -1, 2]}, {}),
    (
        {
            "units": "binary",
            "weights": "1 -1 2 0; -2 0 1 1; 1 1 0 -3; 0 2 -1 0",
            "inputs": [0, 1, -1, 0],
            "order": [2, 1, 4, 3],
            "tie": "on",
        },
        {},
    ),
    ({"units": "binary", "patterns": ["1100", "0110"], "update": "synchronous", "tie": "coin"}, {}),
    ({"units": "binary", "weights": "0 a 1 0; a 0 -1 1; 1 -1 0 2; 0 1 2 0"}, {}),
    ({"units": "binary", "size": 3}, {"state": "011", "patterns": ["010", "111"]}),
    ({"units": "bipolar", "weights": "0 1; 1 0"}, {"state": "+-", "to": "++", "temperature": "T"}),
    ({"puzzle": "salesman", "distances": "0 1 2; 1 0 3; 2 3 0", "penalty": 3}, {}),
    ({"kind": "bam", "units": "bipolar", "pairs": "101 10; 110 11; 011 11"}, {"to": "101 10"}),
    (
        {"kind": "bam", "units": "binary", "pairs": "101 10; 110 01", "tie": "coin"},
        {"to": "101 10"},
    ),
    (
        {"kind": "rbm", "units": "bipolar", "weights": "1 -1; 0.5 2; 0 1", "hidden_biases": [1, 0]},
        {"v": "+-+", "h": "-+", "data": ["+-+", "--+"], "k": 2},
    ),
    ({"kind": "hamming", "units": "bipolar", "patterns": "0111 1100 0001", "epsilon": 0.2}, {}),
    ({"kind": "maxnet", "epsilon": 0.2, "inputs": [0.2, 0.4, 0.6, 0.8]}, {}),
    ({"kind": "maxnet", "epsilon": 0.2, "inputs": [0.2, 0.4], "clip": False}, {}),
    (
        {"kind": "continuous", "weights": "0 1; 1 0", "biases": [0.1, 0], "gain": 1.4},
        {"state": [0.5, -0.2]},
    ),
    (None, {"counts": [1, 3], "runs": 5}),
]


@cache
def evaluations(most_per_ask=2):
    """Return the value of each ask on each network, with a few choices of its arguments."""
    rng, found = random.Random(1), []
    for keys, own in NETWORKS:
        network, values = build(keys) if keys else Network(), ARGUMENTS | own
        for ask in asks_for(network.kind).values():
            names = [argument.name for argument in ask.arguments if argument.name in values]
            choices = [c for size in range(len(names) + 1) for c in combinations(names, size)]
            wanted = len(found) + most_per_ask
            for chosen in rng.sample(choices, len(choices)):
                raw = {"ask": ask.name, **{name: values[name] for name in chosen}}
                if "runs" in chosen:  # An estimate decides no verdict without one.
                    raw["tolerance"] = "0.01"
                if len(found) < wanted:
                    with suppress(HopmapError):
                        found.append(evaluate(network, read_question(raw, network)))
    return found
