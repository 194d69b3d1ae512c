"""Asks about all the pairs of a BAM: which are stable, and which keys recall them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TypeVar

import numpy as np

from hopmap.asks.distributions import Distribution
from hopmap.discrete.bam.network import OTHER, Bam, Layer, Pair
from hopmap.discrete.bam.passes import (
    Ending,
    Probe,
    changing_names,
    endings_from,
    endings_text,
    fields_of,
    pair_name,
)
from hopmap.discrete.dynamics.fields import tie_rule
from hopmap.discrete.dynamics.run_tables import mean_of
from hopmap.discrete.minima.classification import Minimum, classify
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.states import State
from hopmap.kernels import bipartite, stable
from hopmap.kernels.codes import decode
from hopmap.kernels.endings import reached_endings
from hopmap.limits import Limit
from hopmap.progress import progress
from hopmap.text.document import Table
from hopmap.text.naming import some_of
from hopmap.text.style import Style, counted
from hopmap.text.working import LONGEST_STATE, Working

_REMEDY = "Ask `recall` of one key."
KEY_UNITS = Limit("The basins of a BAM", 18, "units in the presented layer", _REMEDY)
KEY_ENDINGS = Limit(KEY_UNITS.job, 500_000_000, "endings × pairs reached", _REMEDY)

_MOST_ROWS = 32
QUICK_LAYER = 18

Found = TypeVar("Found")


class StablePair(Pair):
    """A stable pair. `minimum` classifies it, as a state of the BAM's Hopfield view."""

    minimum: Minimum

    @property
    def description(self) -> str:
        """``pair 1``, ``negative of pair 2``, ``mixture sgn(p1 + p2 - p3)``, ..."""
        return self.minimum.description.replace("pattern", "pair")

    @property
    def hold(self) -> str:
        """What keeps it stable: ``strict``, or ``tie rule at x1 and y3``."""
        split = len(self.x)
        tied = [f"x{i}" if i <= split else f"y{i - split}" for i in self.minimum.tied_units]
        return f"tie rule at {some_of(tied)}" if tied else "strict"


def _searched(network: Bam, gather: Callable[[Iterable[BoolArray]], Found]) -> Found:
    """Gather the stable pairs by the narrow layer if that is quick, or as a Hopfield net's."""
    net, narrow = network.hopfield.integers, min(map(network.layer, OTHER), key=len)
    first, second = bipartite.stable_batches(net, narrow), stable.stable_batches(net)
    if len(narrow) > QUICK_LAYER:
        first, second = second, first
    try:
        return gather(first)
    except LimitError as error:
        with suppress(LimitError):
            return gather(second)
        raise error


def _joined_states(network: Bam) -> list[State]:
    return network.units.states(_searched(network, lambda on: stable.listed(on, network.size)))


def classified(network: Bam) -> list[StablePair]:
    """Return every stable pair, in binary order."""
    found = []
    for minimum in classify(network.hopfield, _joined_states(network)):
        found.append(pair := StablePair(*network.split(minimum)))
        pair.minimum = minimum
    return found


def stable_states(network: Bam, *, working: Working | None = None) -> list[Pair]:
    """Return the pairs that no pass can change, in binary order."""
    pairs = list(map(network.split, _joined_states(network)))
    if working:
        _explain_stable(network, pairs, len(pairs), working)
    return pairs


def stable_count(network: Bam, *, working: Working | None = None) -> int:
    count = _searched(network, lambda batches: sum(map(len, batches)))
    if working:
        shown = stable_states(network) if count <= _MOST_ROWS else []
        _explain_stable(network, shown, count, working)
    return count


def spurious(network: Bam, *, working: Working | None = None) -> list[StablePair]:
    """Return the stable pairs that are not stored ones, each with its classification."""
    found = classified(network)
    unwanted = [pair for pair in found if pair.minimum.kind != "stored"]
    if working:
        _explain_stable(network, found, len(found), working)
        working.say(f"Not among the stored pairs, and so spurious: {len(unwanted):,}.")
    return unwanted


def unstable_pairs(network: Bam, *, working: Working | None = None) -> list[Pair]:
    """Return the stored pairs that a pass can change."""
    if not network.pairs:
        raise InputError("the network has weights but no stored pairs. Give it 'pairs' too.")
    stored = [*dict.fromkeys(network.pairs)]
    unstable = [pair for pair in stored if changing_names(network, pair)]
    if working:
        _explain_fields(network, stored, working)
        working.say(f"Not stable: {len(unstable):,} of the {counted(len(stored), 'stored pair')}.")
    return unstable


def _explain_stable(network: Bam, pairs: Sequence[Pair], count: int, working: Working) -> None:
    if _explain_fields(network, pairs, working):
        working.say("In every other pair, some unit can change.")
    working.say(f"Stable: {count:,} of the 2^{network.size} pairs.")


def _explain_fields(network: Bam, pairs: Sequence[Pair], working: Working) -> bool:
    """Add what makes a pair stable, and the fields of `pairs` if they fit. Return whether so."""
    working.say("A pair is stable if the fields Wᵀx keep y as it is, and the fields Wy keep x.")
    working.say(tie_rule(network))
    if fits := 0 < len(pairs) <= _MOST_ROWS and network.size <= LONGEST_STATE:
        working.add(field_table(network, pairs, working.style))
    return fits


def field_table(network: Bam, pairs: Sequence[Pair], style: Style) -> Table:
    def fields(pair: Pair, layer: Layer) -> str:
        return style.join(map(style.number, fields_of(network, pair, layer)))

    rows = [
        [*pair, fields(pair, "y"), fields(pair, "x"), some_of(moving) if moving else "none: stable"]
        for pair in pairs
        for moving in [changing_names(network, pair)]
    ]
    return Table(["x", "y", "fields of y", "fields of x", "can change"], rows, keys=2)


def pairs_of(ending: Ending) -> frozenset[Pair]:
    return frozenset([ending]) if isinstance(ending, Pair) else ending


class Keys:
    """Where recall ends from each key: each state of one layer, with the other all ``?``."""

    def __init__(self, network: Bam, layer: Layer) -> None:
        self.network, self.layer, self.width = network, layer, len(network.layer(layer))
        KEY_UNITS.enforce(self.width)
        self.count = 2**self.width
        starts = np.zeros((self.count, network.size), np.int8)
        starts[:, network.layer(layer)] = decode(np.arange(self.count), self.width, -1)
        blocks = tuple(network.layer(OTHER[layer])), tuple(network.layer(layer))
        self._runs, signs = reached_endings(network.hopfield.integers, blocks, starts)
        self._reached = len(signs)
        self.endings = [self._ending(signs[group]) for group in self._runs.attractors]

    def _ending(self, signs: IntArray) -> Ending:
        off, on = tuple(self.network.units.marks)
        texts = np.frombuffer(f"?{on}{off}".encode(), np.uint8)[signs]
        pairs = [self.network.split(row.tobytes().decode()) for row in texts]
        return pairs[0] if len(pairs) == 1 else frozenset(pairs)

    def shares(self) -> Distribution[Ending]:
        """Return the probability of each ending from a uniformly chosen key."""
        KEY_ENDINGS.enforce(len(self.endings) * self._reached)
        shares = {}
        with progress(KEY_UNITS.job, len(self.endings)) as advance:
            for number, ending in enumerate(self.endings):
                chances, whole = self._runs.chances(number)
                own = chances[: self.count]
                shares[ending] = Fraction(sum(own[own != 0].tolist()), whole * self.count)
                advance(1)
        return Distribution(sorted(shares.items(), key=lambda item: min(pairs_of(item[0]))))

    def basin(self, to: Pair, sure: bool) -> list[State]:
        for number, ending in enumerate(self.endings):
            if to in pairs_of(ending):
                codes = np.flatnonzero(self._runs.basin(number)[sure][: self.count])
                return self.network.units.states(decode(codes, self.width, 0) > 0)
        return []

    def explain(self, working: Working) -> list[dict[Ending, Fraction]]:
        """Add where the recall of each key ends, if there is room, and return those rows."""
        working.say(f"Each of the {self.count:,} keys {self.layer} is presented in turn.")
        if self.count > _MOST_ROWS or self.network.size > LONGEST_STATE:
            return []
        keys = self.network.units.every_state(self.width)
        ends = [
            dict(zip(self.endings, self._runs.shares(k), strict=True)) for k in range(self.count)
        ]
        rows = [[key, endings_text(shares)] for key, shares in zip(keys, ends, strict=True)]
        working.add(Table([self.layer, "recall ends in"], rows))
        return ends


def basin(
    network: Bam,
    to: Pair,
    layer: Layer = "x",
    sure: bool = False,
    *,
    working: Working | None = None,
) -> list[State]:
    """Return the keys of a layer whose recall can end in a pair or, if `sure`, must."""
    keys = Keys(network, layer)
    found = keys.basin(to, sure)
    if working:
        keys.explain(working)
        working.say(
            f"{counted(len(found), 'key')} {'must' if sure else 'can'} end in {pair_name(to)}."
        )
    return found


def absorption(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    to: Pair | None = None,
    layer: Layer | None = None,
    *,
    working: Working | None = None,
) -> Fraction | Distribution[Ending]:
    """Return the probability of ending in `to`, or of each ending. With no key, one is drawn."""
    rows = []
    if x or y:
        shares = endings_from(network, Probe.of(network, x, y, layer), working)
    else:
        keys = Keys(network, layer or "x")
        shares = keys.shares()
        rows = keys.explain(working) if working else []
    if working:
        for pair in working.each([to] if to else [min(pairs_of(end)) for end in shares]):
            mean = mean_of((_share_of(pair, row) for row in rows), len(rows), working.style)
            chance = working.probability(_share_of(pair, shares))
            working.equation(f"P(recall ends in {pair_name(pair)})", mean, chance)
    return shares if to is None else _share_of(to, shares)


def _share_of(pair: Pair, shares: dict[Ending, Fraction]) -> Fraction:
    """Return the probability of the ending that holds a pair."""
    return sum((share for end, share in shares.items() if pair in pairs_of(end)), Fraction(0))
