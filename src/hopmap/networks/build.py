"""Networks of any kind from their keys.

The module of each kind offers ``KEYS``, ``build(keys)``, its inverse
``keys_of(network)``, and ``relearned(network)`` if a rule can make its weights.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

from hopmap.errors import InputError, located
from hopmap.networks.network import Network
from hopmap.networks.rounding import without_rounding
from hopmap.read.keys import plain_name, read_choice, read_keys

KINDS = {
    "hopfield": "hopmap.discrete.build",
    "bam": "hopmap.discrete.bam.network",
    "rbm": "hopmap.discrete.rbm.network",
    "maxnet": "hopmap.competitive.maxnet",
    "hamming": "hopmap.competitive.hamming",
    "continuous": "hopmap.continuous.network",
}
"""The module that builds each kind of network. It is imported only when one is needed."""
DEFAULT_KIND = "hopfield"

AnyNetwork = TypeVar("AnyNetwork", bound=Network)
Value = TypeVar("Value")


def _module(kind: str) -> ModuleType:
    return import_module(KINDS[kind])


def package_of(kind: str) -> str:
    return KINDS[kind].rpartition(".")[0]


def build(raw: Mapping[str, Any]) -> Network:
    """Return the network that the keys of a ``[network]`` table describe."""
    kinds = [value for key, value in raw.items() if plain_name(key) == "kind"]
    with located("kind"):
        module = _module(read_choice(kinds[0], KINDS) if kinds else DEFAULT_KIND)
    return without_rounding(module.build, read_keys(raw, (*module.KEYS, "kind")))


def keys_of(network: Network) -> dict[str, Any]:
    """Return keys that `build` makes this network from, conventions aside."""
    kind = {} if network.kind == DEFAULT_KIND else {"kind": network.kind}
    return kind | dict(_module(network.kind).keys_of(network))


def vary(network: AnyNetwork, conventions: Mapping[str, object]) -> AnyNetwork:
    """Return `network` under other conventions, with its weights learned anew if they change."""
    if not conventions:
        return network
    if foreign := sorted(conventions.keys() - network.convention_keys):
        known = ", ".join(network.convention_keys) or "none"
        raise InputError(f"{foreign[0]}: this network has no such convention. It has: {known}.")
    varied = replace(
        network,
        conventions=network.conventions.stating(conventions),
        unrounded=network.unrounded and vary(network.unrounded, conventions),
    )
    if network.recipe and any(
        getattr(varied.conventions, key) != getattr(network.conventions, key)
        for key in {*network.recipe.convention_keys, *varied.in_force(())} - {"clamp"}
    ):
        return relearned(varied)
    return varied


def relearned(network: AnyNetwork) -> AnyNetwork:
    """Return `network` with the weights that its recipe makes under its conventions."""
    learned: AnyNetwork = _module(network.kind).relearned(network)
    return learned


def read_key(
    keys: Mapping[str, Any], key: str, read: Callable[..., Value], *context: object
) -> Value | None:
    """Return ``read(keys[key], *context)``, or None if the key is absent. Errors name the key."""
    with located(key):
        return read(keys[key], *context) if key in keys else None
