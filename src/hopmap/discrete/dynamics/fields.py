"""OLD: to be deleted."""

from hopmap.discrete.dynamics import asks
from hopmap.discrete.network import VECTORS, Hopfield

firing, stable = asks.firing, asks.stable


def energy_formula(network: Hopfield) -> str:
    return str(network.energy_formula())


def net_threshold(network: Hopfield) -> str:
    terms = zip(VECTORS, ("θ", " - b", " - I"), strict=True)
    text = "".join(term for key, term in terms if any(getattr(network, key)))
    return f"-{text[3:]}" if text.startswith(" ") else text
