"""A MAXNET from its keys."""

from collections.abc import Mapping
from typing import Any

from hopmap.competitive.maxnet.network import Maxnet
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.networks.parameters import read_numbers
from hopmap.read.numbers import read_rational

KEYS = ("epsilon", "inputs", "cap", *Maxnet.convention_keys)


def build(keys: Mapping[str, Any]) -> Maxnet:
    return Maxnet(
        epsilon=read_key(keys, "epsilon", read_rational),
        inputs=read_key(keys, "inputs", read_numbers) or (),
        cap=read_key(keys, "cap", read_rational),
        conventions=Conventions().stating(keys),
        decimal="/" not in str(keys.get("epsilon")),
    )


def keys_of(network: Maxnet) -> dict[str, Any]:
    return {key: value for key in ("epsilon", "inputs", "cap") if (value := getattr(network, key))}
