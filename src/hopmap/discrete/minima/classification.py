"""What each stable state is, and which intended patterns are not stable."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, compress, islice, product
from math import comb
from typing import Literal

import numpy as np

from hopmap.discrete.learning.rules import pattern_rows
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import BoolArray
from hopmap.exact.states import State
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.landscape import ground_states
from hopmap.kernels.stable import stable_states
from hopmap.limits import PYTHON_STEP, afford
from hopmap.networks.build import vary
from hopmap.text.formula import linear, math
from hopmap.text.message import MOST_LISTED, listed, say, say_as
from hopmap.text.values import Text

MinimumKind = Literal["stored", "negative", "mixture", "other", "global", "local"]

KIND_NAMES: dict[MinimumKind, Text] = {
    "stored": say_as("kind of minimum", "stored"),
    "negative": say_as("kind of minimum", "negative"),
    "mixture": say_as("kind of minimum", "mixture"),
    "other": say_as("kind of minimum", "other"),
    "global": say("global minimum"),
    "local": say("local minimum"),
}

Mixture = tuple[tuple[int, int], ...]
"""Pairs of a sign and a pattern, counted from 0. The state is the sign of their ±1 sum."""

_MOST_MIXTURES, _MOST_ENTRIES, _BATCH_ENTRIES = 1_500_000, 300_000_000, 1 << 20
_CLASSIFYING = 40 * PYTHON_STEP


class Minimum(State):
    """A stable state that carries its classification. It still equals its own text.

    Attributes
    ----------
    kind
        ``stored``, ``negative``, ``mixture`` or ``other``; if the network has no patterns,
        ``global`` (no state has less energy) or ``local``.
    signs
        The sign of each pattern that makes it up, by the pattern's number from 1.
    names
        The label of every pattern of the network, or else its number.
    tied_units
        The units whose field is exactly 0, by number from 1.
    energy
        The standard energy.
    """

    kind: MinimumKind
    signs: dict[int, int]
    names: Sequence[str | int]
    tied_units: tuple[int, ...]
    energy: Fraction

    @property
    def is_strict(self) -> bool:
        """Whether it is stable under every tie rule."""
        return not self.tied_units

    @property
    def label(self) -> Text:
        """The `description`, for a document in any language."""
        if self.kind == "mixture":
            return self._mixture(lambda number: math("p_{k}", k=number))
        if self.kind == "stored":
            return say("pattern {number}", number=self.names[min(self.signs) - 1])
        if self.kind == "negative":
            return say("negative of pattern {number}", number=self.names[min(self.signs) - 1])
        return KIND_NAMES[self.kind]

    def _mixture(self, pattern: Callable[[int], object]) -> Text:
        signed = ((sign, self.names[number - 1]) for number, sign in self.signs.items())
        terms = linear((sign, x if isinstance(x, str) else pattern(x)) for sign, x in signed)
        return say("mixture $sgn({terms})$", terms=terms)

    @property
    def hold_label(self) -> Text:
        """The `hold`, for a document in any language."""
        if self.is_strict:
            return say("strict")
        if len(self.tied_units) == 1:
            return say("tie rule at unit {unit}", unit=self.tied_units[0])
        return say("tie rule at units {units}", units=listed(self.tied_units, MOST_LISTED))

    @property
    def description(self) -> str:
        """The kind in English: ``negative of pattern 2``, ``mixture sgn(p1 + p2 - p3)``."""
        return str(self._mixture("p{}".format) if self.kind == "mixture" else self.label)

    @property
    def hold(self) -> str:
        """What keeps it stable, in English: ``strict``, or ``tie rule at units 1 and 3``."""
        return str(self.hold_label)


@dataclass(frozen=True)
class UnstablePattern:
    """A pattern, by its `number` from 1, with the field of each unit (from 1) that can change."""

    number: int
    state: State
    fields: dict[int, Fraction]


def minima(network: Hopfield) -> list[Minimum]:
    """Return every stable state, classified, in binary order."""
    part = network.free_part()
    found = _classified(part, stable_states(part.integers), complete=True)
    return found if part is network else [*map(network.widened, found)]


def classify(network: Hopfield, states: Sequence[State]) -> list[Minimum]:
    """Classify states that are known to be stable. With patterns, this needs no search."""
    return _classified(network, pattern_rows(states) > 0, complete=False) if states else []


def names_of(network: Hopfield, ends: Sequence[State | frozenset[State]]) -> list[Text]:
    """Return what each end is: a pattern, its negative, a mixture, or something else."""
    complete = [end for end in ends if isinstance(end, State) and end.is_complete]
    found = classify(vary(network, {"clamp": ""}), complete) if network.patterns else []
    known: dict[object, Text] = {x: x.label for x in found if x.kind != "other"}
    other = say("a spurious state") if network.patterns else say("a stable state")
    return [known.get(end, other if isinstance(end, State) else say("a cycle")) for end in ends]


def unstable_patterns(network: Hopfield) -> list[UnstablePattern]:
    """Return the patterns that an update can change, with the units that break each."""
    network.refuse_clamp("the test of the patterns")
    net, broken = network.integers, []
    for number, pattern in enumerate(network.patterns, 1):
        if units := np.flatnonzero(net.unstable(pattern.values)).tolist():
            fields = net.fields(pattern.values).tolist()
            exact = {unit + 1: Fraction(fields[unit], network.denominator) for unit in units}
            broken.append(UnstablePattern(number, pattern, exact))
    return broken


def _classified(network: Hopfield, on: BoolArray, complete: bool) -> list[Minimum]:
    if not len(on):
        return []
    afford("Classifying the stable states", len(on) * _CLASSIFYING, "Ask for 'stable_count'.")
    energy = cache(network.energy_of_doubled)
    found = list(map(Minimum, network.units.states(on)))
    whole = network.whole
    doubled, names = [], tuple(map(whole.pattern_name, range(len(whole.patterns))))
    for minimum, (level, tied) in zip(found, _measured(network, on), strict=True):
        minimum.energy, minimum.tied_units, minimum.names = energy(level), tied, names
        doubled.append(level)
    if whole.patterns:
        in_full = whole.widened_rows(on.view(np.int8)) > 0
        made_of = mixtures(pattern_rows(whole.patterns) > 0, in_full)
        for minimum, terms in zip(found, made_of, strict=True):
            minimum.kind, minimum.signs = _kind(terms), {p + 1: sign for sign, p in terms}
        return found
    # Only here is every ground state sure to be among the stable ones.
    sure = complete and network.is_classical and network.conventions.tie == "keep"
    lowest = min(doubled) if sure else _least_doubled_energy(network.integers)
    for minimum, level in zip(found, doubled, strict=True):
        minimum.kind, minimum.signs = "global" if level == lowest else "local", {}
    return found


def _kind(terms: Mixture) -> MinimumKind:
    if len(terms) == 1:
        return "stored" if terms[0][0] > 0 else "negative"
    return "mixture" if terms else "other"


def _measured(network: Hopfield, on: BoolArray) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield each state's doubled energy and the numbers of its tied units."""
    net, numbers = network.integers, [*map(network.unit_number, range(network.size))]
    batch = max(_BATCH_ENTRIES // net.size, 1)
    for start in range(0, len(on), batch):
        states = np.where(on[start : start + batch], 1, net.low)
        levels, ties = net.doubled_energies(states).tolist(), (net.fields(states) == 0).tolist()
        for level, is_tied in zip(levels, ties, strict=True):
            yield level, tuple(compress(numbers, is_tied))


def _least_doubled_energy(net: IntegerNet) -> int:
    return int(net.doubled_energies(np.where(ground_states(net)[0], 1, net.low)))


def largest_mixture(count: int, size: int) -> int:
    """Return how many of `count` patterns of `size` units `mixtures` tries to combine.

    That is all of them for up to 14 patterns of 200 units.
    """
    most, tried = min(_MOST_MIXTURES, _MOST_ENTRIES // size), 0
    for length in range(3, count + 1, 2):
        tried += comb(count, length) << (length - 1)
        if tried > most:
            return length - 2
    return count


def mixtures(patterns: BoolArray, states: BoolArray) -> list[Mixture]:
    """Return for each state the fewest signed patterns whose majority it is, or no terms.

    One term makes a pattern or its negative. An even number is never needed: where their vote
    has no tie, any one of them can be left out.

    Examples
    --------
    >>> patterns = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [1, 0, 1, 0]]) > 0
    >>> mixtures(patterns, np.array([[0, 0, 1, 1], [1, 1, 0, 1], [1, 0, 0, 1]]) > 0)
    [((-1, 1),), ((1, 0), (1, 1), (-1, 2)), ()]
    """
    keys = _keys(states)
    wanted, found = set(keys), dict[bytes, Mixture]()
    for groups, signs, votes in _majorities(patterns):
        for sign, made in ((1, _keys(votes)), (-1, _keys(~votes))):
            for index in [index for index, key in enumerate(made) if key in wanted]:
                group, choice = divmod(index, len(signs))
                terms = zip([sign * s for s in signs[choice]], groups[group], strict=True)
                found.setdefault(made[index], tuple(terms))
        wanted -= found.keys()
        if not wanted:
            break
    return [found.get(key, ()) for key in keys]


def _majorities(
    patterns: BoolArray,
) -> Iterator[tuple[Sequence[Sequence[int]], Sequence[Sequence[int]], BoolArray]]:
    """Yield groups of patterns, the choices of signs that begin with +, and each pair's vote."""
    count, size = patterns.shape
    spins = np.where(patterns, np.float32(1), np.float32(-1))
    for length in range(1, largest_mixture(count, size) + 1, 2):
        signs = [(1, *rest) for rest in product((1, -1), repeat=length - 1)]
        remaining = combinations(range(count), length)
        batch = max(_BATCH_ENTRIES // (len(signs) * size), count)
        while groups := list(islice(remaining, batch)):
            votes = np.array(signs, np.float32) @ spins[np.array(groups)]
            yield groups, signs, votes.reshape(-1, size) > 0


def _keys(states: BoolArray) -> list[bytes]:
    packed = np.ascontiguousarray(np.packbits(states, axis=1))
    keys: list[bytes] = packed.view(f"V{packed.shape[1]}").ravel().tolist()
    return keys
