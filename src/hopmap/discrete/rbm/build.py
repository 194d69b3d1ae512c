"""An RBM from its keys."""

from collections.abc import Mapping
from typing import Any

from hopmap.discrete.build import read_units
from hopmap.discrete.rbm.network import Rbm
from hopmap.errors import InputError
from hopmap.limits import UNITS
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.networks.parameters import numeric, read_numbers
from hopmap.read.lists import read_choice
from hopmap.read.numbers import has_decimals
from hopmap.read.pasted import read_matrix

_PARAMETERS = ("weights", "visible_biases", "hidden_biases")
KEYS = ("units", *_PARAMETERS, "rows", *Rbm.convention_keys)


def build(keys: Mapping[str, Any]) -> Rbm:
    units = read_units(keys)
    weights = read_key(keys, "weights", lambda raw: numeric(read_matrix(raw, is_square=False)))
    if weights is None:
        raise InputError("there are no weights. Give 'weights', with a row for each visible unit.")
    UNITS.enforce(sum(weights.shape))
    rows = read_key(keys, "rows", read_choice, ("visible", "hidden")) or "visible"
    visible, hidden = weights.shape if rows == "visible" else weights.shape[::-1]
    return Rbm(
        units=units,
        weights=weights,
        visible_biases=read_key(keys, "visible_biases", read_numbers, visible) or (),
        hidden_biases=read_key(keys, "hidden_biases", read_numbers, hidden) or (),
        rows=rows,
        conventions=Conventions().stating(keys),
        decimal=has_decimals([keys.get(key) for key in _PARAMETERS]),
    )


def keys_of(network: Rbm) -> dict[str, Any]:
    rows = {} if network.rows == "visible" else {"rows": network.rows}
    return {key: getattr(network, key) for key in ("units", *_PARAMETERS)} | rows
