"""The classification of stable states, for a network or a problem."""

from typing import Any

from hopmap.api.asks import network_of
from hopmap.discrete.minima import classification
from hopmap.discrete.minima.classification import Minimum, UnstablePattern
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.networks.build import vary


def minima(source: object, **conventions: Any) -> list[Minimum]:
    """Return every stable state with its classification, in binary order."""
    return classification.minima(_hopfield(source, conventions))


def unstable_patterns(source: object, **conventions: Any) -> list[UnstablePattern]:
    """Return the patterns that an update can change, with the units that break each."""
    return classification.unstable_patterns(_hopfield(source, conventions))


def _hopfield(source: object, conventions: dict[str, Any]) -> Hopfield:
    if not isinstance(network := vary(network_of(source), conventions), Hopfield):
        raise InputError(f"this needs a Hopfield net, but the network's kind is {network.kind}.")
    return network
