"""A Hamming net from its keys."""

from collections.abc import Mapping
from typing import Any

from hopmap.competitive.hamming.network import Hamming
from hopmap.discrete.build import read_shape, read_units
from hopmap.errors import InputError
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.networks.parameters import read_names
from hopmap.read.numbers import has_decimals, read_rational
from hopmap.read.patterns import read_patterns

_OWN_KEYS = ("units", "patterns", "shape", "names", "epsilon", "cap")
KEYS = (*_OWN_KEYS, *Hamming.convention_keys)


def build(keys: Mapping[str, Any]) -> Hamming:
    units, shape = read_units(keys), read_key(keys, "shape", read_shape)
    patterns, shape = read_key(keys, "patterns", read_patterns, units, shape) or ([], shape)
    if not patterns:
        raise InputError('patterns: there are none. Give them, such as ["+--", "++-"].')
    return Hamming(
        units=units,
        patterns=tuple(patterns),
        shape=shape,
        names=read_key(keys, "names", read_names) or (),
        epsilon=read_key(keys, "epsilon", read_rational),
        cap=read_key(keys, "cap", read_rational),
        conventions=Conventions().stating(keys),
        decimal=has_decimals(keys.get("epsilon")),
    )


def keys_of(network: Hamming) -> dict[str, Any]:
    return {key: value for key in _OWN_KEYS if (value := getattr(network, key))}
