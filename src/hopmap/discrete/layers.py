"""What a BAM and an RBM share: each is a Hopfield net of two layers, which update in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from hopmap.asks.arguments import Argument
from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.limits import UNITS
from hopmap.networks.build import read_key
from hopmap.networks.network import Network
from hopmap.read.matrices import numeric, read_matrix
from hopmap.read.states import read_state

Value = TypeVar("Value")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TwoLayers(Network):
    """Two layers, named by their `letters`. Each weight joins the two."""

    letters: ClassVar[tuple[str, str]]

    units: Coding
    weights: Matrix

    @property
    def links(self) -> Matrix:
        """The weights, with a row for each unit of the first layer."""
        return self.weights

    @property
    def size(self) -> int:
        return sum(self.weights.shape)

    @property
    def hopfield(self) -> Hopfield:
        """The same network as one layer, in which the units of the first come first."""
        return self.as_one_layer()

    def other(self, layer: str) -> str:
        return self.letters[1 - self.letters.index(layer)]

    def layer(self, name: str) -> range:
        """Return the units of a layer in `hopfield`."""
        split = len(self.links)
        return range(split) if name == self.letters[0] else range(split, self.size)

    def unit_names(self, layer: str) -> list[str]:
        return [f"{layer}{unit + 1}" for unit in range(len(self.layer(layer)))]

    def as_one_layer(self, **keys: Any) -> Hopfield:
        """Return the Hopfield net with these weights, and with `keys` for all else."""
        block, (first, second) = self.links.numerators, self.letters
        corners = [np.zeros((side, side), block.dtype) for side in block.shape]
        whole = np.block([[corners[0], block], [block.T, corners[1]]])
        return Hopfield(
            units=self.units,
            weights=Matrix(whole, self.links.denominator),
            names=(*self.unit_names(first), *self.unit_names(second)),
            decimal=self.decimal,
            **keys,
        )

    def dynamics(self, presented: str) -> Dynamics:
        """Return the layers as two blocks of `hopfield`: first the one that is not presented."""
        layers = self.layer(self.other(presented)), self.layer(presented)
        return Dynamics(self.hopfield, tuple(map(tuple, layers)))


def read_weights(keys: Mapping[str, Any]) -> Matrix | None:
    """Return the matrix between the layers, if `keys` give one."""
    weights = read_key(keys, "weights", lambda raw: numeric(read_matrix(raw, is_square=False)))
    if weights is not None:
        UNITS.enforce(sum(weights.shape))
    return weights


def layer_argument(name: str, help: str, extra: str = "") -> Argument:
    """Return the argument that is a state of the layer `name`. `extra` allows ``?``."""

    def read(raw: object, network: TwoLayers) -> State:
        return read_state(raw, network.units, len(network.layer(name)), extra)

    return Argument(name, help, read, "StateLike")


def all_or_one(values: Sequence[Value], unit: int | None) -> Value | list[Value]:
    """Return the values for the layer that is not presented, or that of one of its units."""
    if unit is not None and unit >= len(values):
        raise InputError(f"unit: the other layer has no unit {unit + 1}. Use 1 to {len(values)}.")
    return list(values) if unit is None else values[unit]
