"""Seeded problems of every kind: a network's keys, and a value for each argument of its asks."""

import json
from pathlib import Path
from random import Random

import hopmap
from tests.benchmarks import networks


def _states(rng, size, count):
    return ["".join(rng.choices("-+", k=size)) for _ in range(count)]


def _noisy(rng, state):
    flipped = rng.sample(range(len(state)), max(1, len(state) // 10))
    return "".join("+-"[mark == "+"] if i in flipped else mark for i, mark in enumerate(state))


def _decimals(rng, size):
    return " ".join(f"0.{number:04}" for number in rng.sample(range(1, 10_000), size))


def memory(rng, size):
    """Hebb's rule on a pattern for every 20 units, and at least two."""
    patterns = _states(rng, size, max(2, size // 20))
    values = {"state": _noisy(rng, patterns[0]), "to": patterns[0], "temperature": size // 2}
    return {"units": "bipolar", "patterns": patterns}, values | {"size": size, "count": size // 4}


def glass(rng, size):
    """Random whole weights; `to` is a stable state."""
    weights, thresholds = networks.glass(size, rng.random())
    keys, (state,) = {"weights": weights, "thresholds": thresholds}, _states(rng, size, 1)
    end = hopmap.recall(networks.hopfield(**keys), state, update="sequential")
    schedule = " ".join(f"{temperature}:{5 * size}" for temperature in (200, 100, 50, 20, 0))
    values = {"state": state, "to": end, "temperature": 100, "schedule": schedule}
    values["data"] = f"{state} {end}"
    return {"units": "bipolar", **keys}, values


def wanted(rng, size):
    """Patterns for a design."""
    keys = {"units": "bipolar", "size": size}
    return keys, {"patterns": " ".join(_states(rng, size, max(2, size // 2)))}


def one_unknown(rng, size):
    weights, thresholds = networks.glass(size, rng.random())
    weights[0][1] = weights[1][0] = "a"
    return {"units": "bipolar", "weights": weights, "thresholds": thresholds}, {}


def salesman(rng, size):
    """`size` counts the cities."""
    places = [(rng.randrange(99), rng.randrange(99)) for _ in range(size)]
    return {"distances": [[abs(x - u) + abs(y - v) for u, v in places] for x, y in places]}, {}


def bam(rng, size):
    """`size` counts the x units; there are half as many y units."""
    count = max(3, size // 20) | 1  # An even number makes countless ties.
    pairs = list(zip(_states(rng, size, count), _states(rng, size // 2, count), strict=True))
    x, y = pairs[0]
    values = {"x": _noisy(rng, x), "y": y, "to": f"{x} {y}", "state": f"{_noisy(rng, x)}{y}"}
    return {"kind": "bam", "units": "bipolar", "pairs": pairs}, values


def rbm(rng, size):
    """`size` counts the visible units; there are up to 8 hidden ones."""
    hidden = min(8, size)
    weights = [[rng.randint(-20, 20) / 100 for _ in range(hidden)] for _ in range(size)]
    data, (h,) = _states(rng, size, 4), _states(rng, hidden, 1)
    values = {"v": data[0], "h": h, "data": " ".join(data)}
    return {"kind": "rbm", "units": "bipolar", "weights": weights}, values


def hamming(rng, size):
    patterns = _states(rng, size, max(3, size // 5))
    keys = {"kind": "hamming", "units": "bipolar", "epsilon": f"1/{2 * len(patterns)}"}
    return keys | {"patterns": patterns}, {"state": _noisy(rng, patterns[0])}


def maxnet(rng, size):
    keys = {"kind": "maxnet", "epsilon": f"1/{2 * size}"}
    return keys | {"inputs": _decimals(rng, size)}, {}


def continuous(rng, size):
    weights = [[weight / 50 for weight in row] for row in networks.glass(size, rng.random())[0]]
    return {"kind": "continuous", "weights": weights, "gain": 2}, {"state": _decimals(rng, size)}


def write(family, size, seed):
    """Write net.toml, and return the values for the arguments."""
    keys, values = family(Random(seed), size)
    lines = ["[network]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
    Path("net.toml").write_text("\n".join(lines), encoding="utf-8")
    return values
