"""Recall in a BAM, and its stable pairs: those of `Bam.hopfield`, split into the two layers."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

import numpy as np

from hopmap.asks.compounds import Distribution
from hopmap.discrete.bam.network import OTHER, Bam, Layer, Pair, unit_symbols
from hopmap.discrete.dynamics.basins import Runs
from hopmap.discrete.dynamics.updates import changing_units
from hopmap.discrete.minima.classification import Minimum, classify
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import BoolArray
from hopmap.exact.matrix import Row
from hopmap.exact.states import State
from hopmap.kernels import stable
from hopmap.kernels.endings import REACHED_UNIT, reached_endings
from hopmap.kernels.integer import decode
from hopmap.limits import afford, counted_work
from hopmap.text.message import MOST_LISTED, listed, say
from hopmap.text.values import Text

Ending = Pair | frozenset[Pair]
"""Where a recall ends: one pair, or those among which coin ties keep it moving."""

QUICK_LAYER = 18
_JOB, _REMEDY = "The basins of a BAM", "Ask 'recall' of one key."
_ENDING_AND_PAIR = 120

Found = TypeVar("Found")


@dataclass(frozen=True)
class Probe:
    """Where a recall starts, and the layer that is presented: the other one updates first."""

    pair: Pair
    source: Layer

    @staticmethod
    def of(network: Bam, x: State | None, y: State | None, layer: Layer | None) -> "Probe":
        """A layer that is not given starts as all ``?``, so that a tie invents no value."""
        if x is None and y is None:
            raise InputError("give 'x' or 'y': the state of the layer to start from.")
        source = layer or ("x" if x else "y")
        if (x if source == "x" else y) is None:
            raise InputError(f"layer: it is {source}, but '{source}' is not given. Remove 'layer'.")
        rows, columns = network.weights.shape
        return Probe(Pair(x or State("?" * rows), y or State("?" * columns)), source)

    @property
    def target(self) -> Layer:
        return OTHER[self.source]

    def updated_by(self, number: int) -> Layer:
        """Return the layer that a pass updates, by its number from 1."""
        return self.target if number % 2 else self.source


def fields_of(network: Bam, pair: Pair, layer: Layer) -> Row:
    return network.weights_into(layer).times(getattr(pair, OTHER[layer]).values)


def is_stable(network: Bam, pair: Pair) -> bool:
    return not changing_units(network.hopfield, pair.joined)


def runs(network: Bam, probe: Probe, count: int) -> dict[tuple[Pair, ...], Fraction]:
    """Return every way in which the first passes can go, with its probability."""
    dynamics = network.dynamics(probe.source)
    found = dynamics.runs(probe.pair.joined, dynamics.turns(count))
    return {tuple(map(network.split, run)): chance for run, chance in found.items()}


def _as_ending(network: Bam, end: State | frozenset[State]) -> Ending:
    return network.split(end) if isinstance(end, State) else frozenset(map(network.split, end))


def pairs_of(ending: Ending) -> frozenset[Pair]:
    return frozenset([ending]) if isinstance(ending, Pair) else ending


def endings_from(network: Bam, probe: Probe) -> Distribution[Ending]:
    """Return the probability of each ending of one recall."""
    shares = Runs(network.dynamics(probe.source), probe.pair.joined).ends()
    return Distribution((_as_ending(network, end), share) for end, share in shares.items())


def share_of(pair: Pair, shares: Mapping[Ending, Fraction]) -> Fraction:
    """Return the probability of the ending that holds a pair."""
    return sum((share for end, share in shares.items() if pair in pairs_of(end)), Fraction(0))


class Keys:
    """Where recall ends from each key: each state of one layer, with the other all ``?``."""

    def __init__(self, network: Bam, layer: Layer) -> None:
        self.network, self.layer, self.width = network, layer, len(network.layer(layer))
        self.count = 2**self.width
        afford(_JOB, self.count * network.size * REACHED_UNIT, _REMEDY)
        starts = np.zeros((self.count, network.size), np.int8)
        starts[:, network.layer(layer)] = decode(np.arange(self.count), self.width, -1)
        blocks = network.dynamics(layer).blocks
        self._runs, signs = reached_endings(network.hopfield.integers, blocks, starts)
        self._reached, groups = len(signs), self._runs.attractors
        ends = groups.gathered(network.units.signed_states(signs[groups.nodes]))
        self.endings = [_as_ending(network, end) for end in ends]

    def shares(self) -> Distribution[Ending]:
        """Return the probability of each ending from a uniformly chosen key."""
        shares, cost = {}, self._reached * _ENDING_AND_PAIR
        with counted_work(_JOB, _REMEDY, len(self.endings) * cost) as spend:
            for number, ending in enumerate(self.endings):
                chances, whole = self._runs.chances(number)
                own = chances[: self.count]
                shares[ending] = Fraction(sum(own[own != 0].tolist()), whole * self.count)
                spend(cost)
        return Distribution(sorted(shares.items(), key=lambda item: min(pairs_of(item[0]))))

    def shares_by_key(self) -> dict[State, dict[Ending, Fraction]]:
        keys = enumerate(self.network.units.every_state(self.width))
        return {key: dict(zip(self.endings, self._runs.shares(k), strict=True)) for k, key in keys}

    def basin(self, to: Pair, sure: bool) -> list[State]:
        for number, ending in enumerate(self.endings):
            if to in pairs_of(ending):
                codes = np.flatnonzero(self._runs.basin(number)[sure][: self.count])
                return self.network.units.states(decode(codes, self.width, 0) > 0)
        return []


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
    net, narrow = network.hopfield.integers, min(map(network.layer, OTHER), key=len)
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
