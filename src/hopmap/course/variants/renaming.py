"""Renumbering and flipping the units of a network and of its questions."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, permutations, product
from math import factorial, prod
from random import Random
from typing import Any, TypeVar

import numpy as np

from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import Maxnet
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam, Pair, correlation
from hopmap.discrete.design.family import freed
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.discrete.objectives.network import ObjectiveNet
from hopmap.discrete.rbm.network import Rbm
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.states import Coding, State
from hopmap.networks.build import relearned
from hopmap.networks.network import Network

Item = TypeVar("Item")

_OPPOSITE = dict(zip("01-+?*", "10+-?*", strict=True))


@dataclass(frozen=True)
class Renaming:
    """New unit i is the old unit ``order[i]``, with on and off exchanged if that is in `flipped`.

    `rivals` orders the patterns of a Hamming net in the same way.
    """

    order: tuple[int, ...]
    flipped: frozenset[int] = frozenset()
    rivals: tuple[int, ...] = ()

    @property
    def signs(self) -> list[int]:
        """For each new unit, −1 if it is flipped and otherwise 1."""
        return [-1 if old in self.flipped else 1 for old in self.order]

    def state(self, state: str, first: int = 0) -> State:
        """Rename a state, or that of a layer which begins at unit `first`."""
        olds = self.order[first : first + len(state)]
        marks = ((state[old - first], old in self.flipped) for old in olds)
        return State("".join(_OPPOSITE[mark] if flips else mark for mark, flips in marks))

    def pair(self, pair: Pair) -> Pair:
        return Pair(self.state(pair.x), self.state(pair.y, len(pair.x)))

    def entries(self, entries: Sequence[Item]) -> tuple[Item, ...]:
        """Reorder what belongs to each unit, or to each of a Hamming net's rivals."""
        return tuple(entries[old] for old in self.rivals or self.order) if entries else ()

    def vector(self, vector: Row) -> Row:
        return tuple(x * sign for x, sign in zip(self.entries(vector), self.signs, strict=False))

    def matrix(self, matrix: Matrix) -> Matrix:
        moved = matrix.numerators[np.ix_(self.order, self.order)]
        signs = np.outer(self.signs, self.signs).astype(moved.dtype)
        return Matrix(moved * signs, matrix.denominator)

    def argument(self, name: str, value: Any) -> Any:
        """Rename an argument that has been read. Others, such as a temperature, stay."""
        if name == "unit":
            return (self.rivals or self.order).index(value)
        if isinstance(value, Pair):
            return self.pair(value)
        if isinstance(value, State):
            return self.state(value, len(self.order) - len(value) if name in ("y", "h") else 0)
        if name == "data" and isinstance(value, dict):
            return {self.state(state): share for state, share in value.items()}
        if name in ("patterns", "unstable", "data"):
            return list(map(self.state, value))
        return self.entries(value) if name in ("state", "start") else value


@dataclass(frozen=True)
class Symmetries:
    """The renamings that a problem allows: units move within their `groups`."""

    groups: Sequence[Sequence[int]]
    flippable: Collection[int] = ()
    rivals: int = 0

    @property
    def count(self) -> int:
        sizes = (*map(len, self.groups), self.rivals)
        return prod(map(factorial, sizes)) * (1 << len(self.flippable))

    def every(self) -> Iterator[Renaming]:
        choices = [[(), (unit,)] for unit in sorted(self.flippable)]
        for moves in product(*map(permutations, self.groups)):
            for flips, rivals in product(product(*choices), permutations(range(self.rivals))):
                yield self._renaming(moves, chain(*flips), rivals)

    def random(self, chance: Random) -> Renaming:
        # Where few flips are sound, as among binary units, small sets must turn up too.
        rate = chance.choice((0, 0.1, 0.5, 0.5, 0.5))
        moves = [chance.sample(group, len(group)) for group in self.groups]
        flips = [unit for unit in sorted(self.flippable) if chance.random() < rate]
        return self._renaming(moves, flips, chance.sample(range(self.rivals), self.rivals))

    def _renaming(
        self, moves: Sequence[Sequence[int]], flips: Iterable[int], rivals: Iterable[int]
    ) -> Renaming:
        olds = dict(zip(chain(*self.groups), chain(*moves), strict=True))
        return Renaming(tuple(olds[new] for new in sorted(olds)), frozenset(flips), tuple(rivals))


def renamed(network: Network, renaming: Renaming) -> Network:
    """Return `network` under other names. Learned weights are learned anew, and so may differ."""
    match network:
        case Hopfield():
            return _hopfield(network, renaming)
        case Bam():
            return _bam(network, renaming)
        case Rbm():
            return network.with_bonds_of(_hopfield(network.hopfield, renaming))
        case Hamming():
            return replace(
                network, patterns=renaming.entries([*map(renaming.state, network.patterns)])
            )
        case Maxnet():
            return replace(network, inputs=renaming.entries(network.inputs))
    assert isinstance(network, Continuous)
    return replace(network, hopfield=_hopfield(network.hopfield, renaming))


def _is_template(network: Hopfield) -> bool:
    """Return whether each parameter is an unknown of its own, whose name goes with its place."""
    if not network.weights.is_symbolic or any(network.biases + network.inputs):
        return False
    free = freed(network)
    has_free_thresholds = network.thresholds == free.thresholds or not any(network.thresholds)
    return network.weights == free.weights and has_free_thresholds


def _hopfield(network: Hopfield, renaming: Renaming) -> Hopfield:
    conventions = network.conventions
    order = tuple(map(renaming.order.index, conventions.order or range(network.size)))
    clamp = renaming.state(conventions.clamp)
    changes: dict[str, Any] = {
        "patterns": tuple(map(renaming.state, network.patterns)),
        "conventions": replace(conventions, order=order, clamp=clamp),
    }
    if not _is_template(network):
        changes["weights"] = renaming.matrix(network.weights)
        changes |= {key: renaming.vector(v) for key, v in _shifted(network, renaming).items()}
    if isinstance(network, ObjectiveNet):
        changes["written"] = re.sub(
            r"[xX]_?(?:\{(\d+)\}|(\d+))",
            lambda name: f"x{renaming.order.index(int(name[1] or name[2]) - 1) + 1}",
            network.written.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")),
        )
    if not (recipe := network.recipe):
        return replace(network, **changes)
    start = renaming.matrix(recipe.start) if isinstance(recipe.start, Matrix) else recipe.start
    recipe = replace(recipe, start=start, thresholds=renaming.vector(recipe.thresholds))
    return relearned(replace(network, recipe=recipe, **changes))


def _shifted(network: Hopfield, renaming: Renaming) -> dict[str, Row]:
    """Return the vectors. A flipped binary unit is 1 − s, and a vector in use takes up the 1."""
    vectors = {key: getattr(network, key) for key in VECTORS}
    used = [key for key, vector in vectors.items() if any(vector)]
    if network.units is Coding.BINARY and renaming.flipped and used:
        ones = np.array([int(unit in renaming.flipped) for unit in range(network.size)])
        sign = -1 if used[0] == "thresholds" else 1
        shifts = zip(vectors[used[0]], network.weights.times(ones), strict=True)
        vectors[used[0]] = tuple(entry + sign * shift for entry, shift in shifts)
    return vectors


def _bam(network: Bam, renaming: Renaming) -> Bam:
    whole, rows = renaming.matrix(network.hopfield.weights), len(network.weights)
    weights = Matrix(whole.numerators[:rows, rows:], whole.denominator)
    pairs = tuple(map(renaming.pair, network.pairs))
    if network.recipe:
        weights = correlation(pairs, network.multiplicity, network.recipe.rule)
    return replace(network, weights=weights, pairs=pairs)
