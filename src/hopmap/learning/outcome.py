"""What a network holds once it has learned: its patterns, and what else."""

from dataclasses import dataclass
from fractions import Fraction

from hopmap.analysis.minima import stable_count
from hopmap.errors import LimitError
from hopmap.learning.patterns import rows
from hopmap.learning.stability import margin, supports
from hopmap.models.hopfield import Hopfield

MOST_UNITS_SEARCHED = 28


@dataclass(frozen=True)
class Outcome:
    """Counts of distinct states. `stable` is None if the network is too large to search."""

    network: Hopfield
    patterns: int
    kept: int
    strict: int
    margin: Fraction | None
    stable: int | None

    @property
    def spurious(self) -> int | None:
        return None if self.stable is None else self.stable - self.kept


def outcome(network: Hopfield) -> Outcome:
    patterns, stable = network.patterns, _stable_count(network)
    if not patterns:
        return Outcome(network, 0, 0, 0, None, stable)
    moving = network.integers.unstable(rows(patterns, network.units)).any(axis=1)
    kept = {pattern for pattern, moves in zip(patterns, moving, strict=True) if not moves}
    strict = {pattern for pattern, h in zip(patterns, supports(network), strict=True) if h > 0}
    return Outcome(network, len(set(patterns)), len(kept), len(strict), margin(network), stable)


def _stable_count(network: Hopfield) -> int | None:
    if network.size > MOST_UNITS_SEARCHED:
        return None
    try:
        return stable_count(network)
    except LimitError:
        return None
