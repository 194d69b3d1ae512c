"""The rules that make a network's weights from its patterns."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hopmap.discrete.dynamics.fields import net_threshold
from hopmap.discrete.learning.delta import delta
from hopmap.discrete.learning.hebb import hebb, raw
from hopmap.discrete.learning.kinzel import kinzel
from hopmap.discrete.learning.patterns import entry
from hopmap.discrete.learning.projection import projection
from hopmap.discrete.learning.storkey import storkey
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.discrete.objectives.objective import ObjectiveNet, explain_reading
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import for_users
from hopmap.text.working import Working

RULES = ("hebb", "raw", "projection", "storkey", "delta", "kinzel")

_WEIGHT_RULES: dict[str, Callable[[Hopfield, Working | None], Matrix]] = {
    rule.__name__: rule for rule in (hebb, raw, projection, storkey, kinzel)
}


def learned(network: Hopfield, *, working: Working | None = None) -> Hopfield:
    """Return `network` with the weights that its recipe makes from its patterns."""
    assert network.recipe is not None
    if network.recipe.rule == "delta":
        return delta(network, working)
    matrix = _WEIGHT_RULES[network.recipe.rule](network, working)
    keeps = network.conventions.diagonal == "keep"
    if working and matrix.has_diagonal:
        working.say("The diagonal is kept." if keeps else "The diagonal is set to 0.")
    return replace(network, weights=matrix if keeps else matrix.without_diagonal())


def weights(network: Hopfield, *, working: Working | None = None) -> Matrix:
    """Return the weight matrix: row i holds the weights into unit i."""
    if working and network.recipe:
        learned(network, working=working)
    elif working and isinstance(network, ObjectiveNet):
        explain_reading(network, working)
    elif working:
        working.say("The weights are given. The one from unit j into unit i is in row i, column j.")
    return network.weights


def thresholds(network: Hopfield, *, working: Working | None = None) -> list[Any]:
    """Return each unit's threshold, less its bias and its external input."""
    if working:
        if isinstance(network, ObjectiveNet) or (network.recipe and network.recipe.rule == "delta"):
            weights(network, working=working)
        _explain_thresholds(network, working)
    return [for_users(-offset) for offset in network.offsets]


def _explain_thresholds(network: Hopfield, working: Working) -> None:
    style, formula = working.style, net_threshold(network)
    working.say(f"{network.field_formula}, so a unit turns on where W·s exceeds {formula or 0}.")
    if isinstance(network, ObjectiveNet) or not formula:
        return
    vectors = [getattr(network, key) for key in VECTORS if any(getattr(network, key))]
    for unit in working.each(range(network.size)):
        name = re.sub("[θbI]", entry(r"\g<0>", unit), formula)
        numbers = "-" * formula.startswith("-") + " - ".join(style.factor(v[unit]) for v in vectors)
        working.equation(name, numbers * (formula != "θ"), style.number(-network.offsets[unit]))
