"""Networks whose parameters came from floats, or were rounded for print."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import lcm
from typing import Any

from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.networks.network import Network
from hopmap.read import floats
from hopmap.text.message import say

PARAMETERS = (
    *("weights", "thresholds", "biases", "inputs", "visible_biases", "hidden_biases", "constant"),
    *("scale", "start", "step", "activity", "objective", "distances", "penalty", "epsilon", "cap"),
)
"""The keys, of any kind of network, whose numbers may have been rounded."""

Keys = Mapping[str, Any]
Build = Callable[[Keys], Network]


def _arrays(keys: Keys) -> dict[str, floats.Array]:
    arrays = {}
    for key in PARAMETERS:
        with located(key):
            arrays[key] = floats.array_in(keys.get(key))
    return {key: array for key, array in arrays.items() if len(array.literals)}


def recovers_fractions(keys: Keys) -> bool:
    return bool(floats.certain_fractions(_arrays(keys).values()))


def without_rounding(build: Build, keys: Keys) -> Network:
    """Return ``build(keys)`` with the errors of floats undone, and a notice of what was done."""
    arrays = _arrays(keys)
    if fractions := floats.certain_fractions(arrays.values()):
        rounded = [key for key, array in arrays.items() if any(array.with_errors())]
        keys = {**keys, **{key: floats.replaced(keys[key], fractions) for key in rounded}}
        network = _with_notice(build(keys), fractions)
        arrays = _arrays(
            {key: keys[key] for key, x in arrays.items() if set(x.literals) - {*fractions}}
        )
    else:
        network = _symmetric_within_errors(build, keys, arrays.get("weights"))
    likely = {key: floats.probable_fractions(array) for key, array in arrays.items()}
    if meant := {key: floats.replaced(keys[key], found) for key, found in likely.items() if found}:
        with suppress(InputError):  # Then the fractions are not what was meant.
            return replace(network, unrounded=build({**keys, **meant}))
    return network


def _with_notice(network: Network, fractions: Mapping[floats.Literal, Fraction]) -> Network:
    denominator = lcm(*{value.denominator for value in fractions.values()})
    changed = (x for x, value in fractions.items() if Fraction(str(x)) != value)
    example = min(changed, key=lambda literal: (not fractions[literal], fractions[literal]))
    notice = say(
        "Rounded numbers were read as exact multiples of {step}: {written} as {value}.",
        step=Fraction(1, denominator),
        written=str(example if len(str(example)) < 24 else float(example)),
        value=fractions[example],
    )
    is_decimal = denominator > 1 and floats.is_decimal(denominator)
    return replace(
        network, notices=(*network.notices, notice), decimal=network.decimal or is_decimal
    )


def _symmetric_within_errors(build: Build, keys: Keys, array: floats.Array | None) -> Network:
    network = build(keys)
    weights = getattr(network, "weights", None)
    if array and isinstance(weights, Matrix) and (symmetric := floats.symmetrised(weights, array)):
        notice = say("The weights are symmetric but for rounding, so they were read as symmetric.")
        return replace(
            build({**keys, "weights": symmetric}),
            notices=(*network.notices, notice),
            decimal=network.decimal,
        )
    return network
