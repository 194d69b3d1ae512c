"""Recall in a BAM, and its stable pairs: those of `Bam.hopfield`, split into the two layers."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from hopmap.asks.compounds import Distribution
from hopmap.discrete.bam.network import Bam, Pair, unit_symbols
from hopmap.discrete.dynamics.basins import Attractor, Runs
from hopmap.discrete.dynamics.updates import Run
from hopmap.discrete.minima.classification import Minimum, classify
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import BoolArray
from hopmap.exact.matrix import Row
from hopmap.exact.states import State
from hopmap.kernels import stable
from hopmap.kernels.endings import REACHED_UNIT
from hopmap.kernels.integer import decode
from hopmap.limits import afford
from hopmap.text.message import MOST_LISTED, listed, say
from hopmap.text.values import Text

Ending = Pair | frozenset[Pair]
"""Where a recall ends: one pair, or those among which coin ties keep it moving."""

QUICK_LAYER = 18

Found = TypeVar("Found")


class Probe(NamedTuple):
    """Where a recall starts, and the layer that is presented: the other one updates first.

    Its runs are those of `Bam.hopfield`.
    """

    network: Bam
    pair: Pair
    source: str

    @staticmethod
    def of(
        network: Bam, x: State | None = None, y: State | None = None, layer: str | None = None
    ) -> "Probe":
        """A layer that is not given starts as all ``?``, so that a tie invents no value."""
        if x is None and y is None:
            raise InputError("give 'x' or 'y': the state of the layer to start from.")
        source = layer or ("x" if x else "y")
        if (x if source == "x" else y) is None:
            raise InputError(f"layer: it is {source}, but '{source}' is not given. Remove 'layer'.")
        rows, columns = network.weights.shape
        return Probe(network, Pair(x or State("?" * rows), y or State("?" * columns)), source)

    @property
    def target(self) -> str:
        return self.network.other(self.source)

    @property
    def key(self) -> State:
        return self.pair.layer(self.source)

    @property
    def fields(self) -> Row:
        """Those that the key gives the other layer."""
        return self.network.fields(self.pair, self.target)

    def after(self, state: State) -> "Probe":
        """Return how the recall goes on, once the first pass has led to `state`."""
        return Probe(self.network, self.network.split(state), self.target)

    def runs(self, passes: int) -> dict[Run, Fraction]:
        dynamics = self.network.dynamics(self.source)
        return dynamics.runs(self.pair.joined, dynamics.turns(passes))

    def ends(self) -> Distribution[Attractor]:
        return Runs(self.network.dynamics(self.source), self.pair.joined).ends()


def runs_from_keys(network: Bam, layer: str) -> Runs:
    """Return the recalls of every key: each state of one layer, with the other all ``?``."""
    width = len(network.layer(layer))
    afford(
        "The basins of a BAM", 2**width * network.size * REACHED_UNIT, "Ask 'recall' of one key."
    )
    starts = np.zeros((2**width, network.size), np.int8)
    starts[:, network.layer(layer)] = decode(np.arange(2**width), width, -1)
    return Runs(network.dynamics(layer), starts)


class StablePair(Pair):
    """A stable pair. `minimum` classifies it, as a state of the BAM's Hopfield view."""

    minimum: Minimum

    @property
    def label(self) -> Text:
        if self.minimum.kind == "stored":
            return say("pair {number}", number=min(self.minimum.signs))
        if self.minimum.kind == "negative":
            return say("negative of pair {number}", number=min(self.minimum.signs))
        return self.minimum.label

    @property
    def hold_label(self) -> Text:
        if self.minimum.is_strict:
            return self.minimum.hold_label
        tied = (number - 1 for number in self.minimum.tied_units)
        return say("tie rule at {units}", units=unit_symbols(len(self.x), tied))

    @property
    def description(self) -> str:
        """``pair 1``, ``negative of pair 2``, ``mixture sgn(p1 + p2 - p3)``, ..."""
        return self.minimum.description if self.minimum.kind == "mixture" else str(self.label)

    @property
    def hold(self) -> str:
        """What keeps it stable: ``strict``, or ``tie rule at x1 and y3``."""
        split = len(self.x)
        tied = [f"x{i}" if i <= split else f"y{i - split}" for i in self.minimum.tied_units]
        return f"tie rule at {listed(tied, MOST_LISTED)}" if tied else "strict"


def searched(network: Bam, gather: Callable[[Iterable[BoolArray]], Found]) -> Found:
    """Gather the stable pairs by the narrow layer if that is quick, or as a Hopfield net's."""
    net, narrow = network.hopfield.integers, min(map(network.layer, network.letters), key=len)
    first, second = stable.narrow_batches(net, narrow), stable.stable_batches(net)
    if len(narrow) > QUICK_LAYER:
        first, second = second, first
    try:
        return gather(first)
    except LimitError as error:
        with suppress(LimitError):
            return gather(second)
        raise error


def _joined_states(network: Bam) -> list[State]:
    return network.units.states(searched(network, lambda on: stable.listed(on, network.size)))


def stable_pairs(network: Bam) -> list[Pair]:
    return [*map(network.split, _joined_states(network))]


def classified(network: Bam) -> list[StablePair]:
    """Return every stable pair, in binary order."""
    found = []
    for minimum in classify(network.hopfield, _joined_states(network)):
        found.append(pair := StablePair(*network.split(minimum)))
        pair.minimum = minimum
    return found
