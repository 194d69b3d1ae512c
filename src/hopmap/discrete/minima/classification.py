"""What each stable state is, and which intended patterns are not stable."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Literal

import numpy as np

from hopmap.discrete.minima.mixtures import Terms, mixtures
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import BoolArray
from hopmap.exact.states import State
from hopmap.kernels.ground import ground_states
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.stable import stable_states
from hopmap.text.naming import some_of

MinimumKind = Literal["stored", "negative", "mixture", "other", "global", "local"]

_BATCH_ENTRIES = 1 << 20


class Minimum(State):
    """A stable state that carries its classification. It still equals its own text.

    Attributes
    ----------
    kind
        ``stored``, ``negative``, ``mixture`` or ``other``; if the network has no patterns,
        ``global`` (no state has less energy) or ``local``.
    signs
        The sign of each pattern that makes it up, by the pattern's number from 1.
    tied_units
        The units whose field is exactly 0, by number from 1.
    energy
        The standard energy.
    """

    kind: MinimumKind
    signs: dict[int, int]
    tied_units: tuple[int, ...]
    energy: Fraction

    @property
    def is_strict(self) -> bool:
        """Whether it is stable under every tie rule."""
        return not self.tied_units

    @property
    def description(self) -> str:
        """The kind in words: ``negative of pattern 2``, ``mixture sgn(p1 + p2 - p3)``."""
        if self.kind == "mixture":
            terms = " ".join(f"{'+' if sign > 0 else '-'} p{p}" for p, sign in self.signs.items())
            return f"mixture sgn({terms[2:] if terms[0] == '+' else '-' + terms[2:]})"
        if self.signs:
            return f"{'negative of ' * (self.kind == 'negative')}pattern {min(self.signs)}"
        return self.kind if self.kind == "other" else f"{self.kind} minimum"

    @property
    def hold(self) -> str:
        """What keeps it stable: ``strict``, or ``tie rule at units 1 and 3``."""
        return f"tie rule at {named_units(self.tied_units)}" if self.tied_units else "strict"


@dataclass(frozen=True)
class UnstablePattern:
    """A pattern, by its `number` from 1, with the field of each unit (from 1) that can change."""

    number: int
    state: State
    fields: dict[int, Fraction]


def named_units(numbers: Sequence[int]) -> str:
    """Return ``unit 2``, ``units 1 and 3``, or the first few of many."""
    return f"unit{'s' * (len(numbers) > 1)} {some_of(map(str, numbers))}"


def minima(network: Hopfield) -> list[Minimum]:
    """Return every stable state, classified, in binary order."""
    return _classified(network, stable_states(network.integers), complete=True)


def classify(network: Hopfield, states: Sequence[State]) -> list[Minimum]:
    """Classify states that are known to be stable. With patterns, this needs no search."""
    return _classified(network, _rows(network, states), complete=False)


def unstable_patterns(network: Hopfield) -> list[UnstablePattern]:
    """Return the patterns that an update can change, with the units that break each."""
    net, broken = network.integers, []
    for number, pattern in enumerate(network.patterns, 1):
        if units := np.flatnonzero(net.unstable(pattern.values)).tolist():
            fields = net.fields(pattern.values).tolist()
            exact = {unit + 1: Fraction(fields[unit], network.denominator) for unit in units}
            broken.append(UnstablePattern(number, pattern, exact))
    return broken


def _rows(network: Hopfield, states: Sequence[State]) -> BoolArray:
    return (State("".join(states)).values > 0).reshape(-1, network.size)


def _classified(network: Hopfield, on: BoolArray, complete: bool) -> list[Minimum]:
    if not len(on):
        return []
    energy = cache(network.energy_of_doubled)
    found = list(map(Minimum, network.units.states(on)))
    doubled = []
    for minimum, (level, tied) in zip(found, _measured(network.integers, on), strict=True):
        minimum.energy, minimum.tied_units = energy(level), tied
        doubled.append(level)
    if network.patterns:
        made_of = mixtures(_rows(network, network.patterns), on)
        for minimum, terms in zip(found, made_of, strict=True):
            minimum.kind, minimum.signs = _kind(terms), {p + 1: sign for sign, p in terms}
        return found
    # Only here is every ground state sure to be among the stable ones.
    sure = complete and network.is_classical and network.conventions.tie == "keep"
    lowest = min(doubled) if sure else _least_doubled_energy(network.integers)
    for minimum, level in zip(found, doubled, strict=True):
        minimum.kind, minimum.signs = "global" if level == lowest else "local", {}
    return found


def _kind(terms: Terms) -> MinimumKind:
    if len(terms) == 1:
        return "stored" if terms[0][0] > 0 else "negative"
    return "mixture" if terms else "other"


def _measured(net: IntegerNet, on: BoolArray) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield each state's doubled energy and the numbers of its tied units."""
    batch = max(_BATCH_ENTRIES // net.size, 1)
    for start in range(0, len(on), batch):
        states = np.where(on[start : start + batch], 1, net.low)
        ties = net.fields(states) == 0
        numbers = iter((ties.nonzero()[1] + 1).tolist())
        counts = ties.sum(axis=1).tolist()
        for level, count in zip(net.doubled_energies(states).tolist(), counts, strict=True):
            yield level, tuple(islice(numbers, count))


def _least_doubled_energy(net: IntegerNet) -> int:
    return int(net.doubled_energies(np.where(ground_states(net)[0], 1, net.low)))
