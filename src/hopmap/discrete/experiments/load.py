"""Recall against the number of random patterns that Hebb's rule stores."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hopmap.asks.estimates import Estimate
from hopmap.discrete.experiments.trials import batches, require_flips
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.integer import can_flip
from hopmap.kernels.runs import Batch, Couplings, Dice, Floats
from hopmap.limits import UNITS, afford, counted_work
from hopmap.networks.conventions import Conventions

_ENTRIES_IN_A_BATCH = 1 << 24
_DRAW_COST, _PRODUCTS_IN_AN_OPERATION = 8, 20
_EXACT_IN_A_FLOAT = 1 << 24
_JOB, _REMEDY = "The load curve", "Use fewer 'runs', 'counts' or units."


@dataclass(frozen=True)
class Load:
    """Networks of `size` bipolar units. Each run has new patterns, and so a network of its own.

    A bit of a pattern is on with probability `activity`, and each pair of units loses its weight
    with probability `dilution`.
    """

    conventions: Conventions
    size: int
    flips: int
    activity: Fraction
    dilution: Fraction

    def curve(self, counts: list[int], runs: int, seed: int) -> dict[int, Estimate]:
        UNITS.enforce(self.size)
        require_flips(self.flips, self.size)
        hits = dict.fromkeys(counts, 0)
        afford(_JOB, sum(runs * self._drawing_cost(count) for count in hits), _REMEDY)
        UNITS.enforce(max(counts), "The patterns of a load curve", "Store fewer.")
        with counted_work(_JOB, _REMEDY) as spend:
            for count in hits:
                dice = Dice(seed, count)
                for number in batches(
                    runs, _ENTRIES_IN_A_BATCH // self.size // (self.size + 4 * count)
                ):
                    spend(number * self._drawing_cost(count))
                    patterns = dice.signs((number, count, self.size), self.activity)
                    hits[count] += self._recalled(patterns, dice, spend)
        return {count: Estimate(recalled, runs) for count, recalled in hits.items()}

    def _drawing_cost(self, count: int) -> int:
        return _DRAW_COST * self.size * (count + (self.size if self.dilution else 0))

    def _recalled(self, patterns: IntArray, dice: Dice, spend: Callable[[float], None]) -> int:
        """Count the stacks of `patterns` whose first is recalled. It must at least be stable."""
        _, count, size = patterns.shape
        kind = np.float32 if count * (size + 2) < _EXACT_IN_A_FLOAT else np.float64
        stacks: Floats = patterns.astype(kind)
        lost = count if self.conventions.diagonal == "zero" else 0
        if not self.dilution:  # The overlaps then give the fields, with no need for the weights.
            first = stacks[:, :1]
            fields = first @ stacks.transpose(0, 2, 1) @ stacks - lost * first
            stacks = stacks[self._is_stable(first, fields)]
            if not (self.flips and len(stacks)):
                return len(stacks)
        spend(stacks.size * size // _PRODUCTS_IN_AN_OPERATION + len(stacks) * size**2)
        weights = stacks.transpose(0, 2, 1) @ stacks
        weights[:, range(size), range(size)] -= lost
        if self.dilution:
            for matrix in weights:
                cut = np.triu(dice.chances(self.dilution, (size, size)), 1)
                matrix *= ~(cut | cut.T)
            is_stable = self._is_stable(stacks[:, :1], stacks[:, :1] @ weights)
            stacks, weights = stacks[is_stable], weights[is_stable]
        targets = stacks[:, 0].astype(np.int8)
        couplings = Couplings(weights, np.zeros(size, kind), -1, self.conventions.tie)
        batch = Batch(couplings, dice.flipped(targets, self.flips), dice, spend)
        units, update = range(size), self.conventions.update
        blocks = (tuple(units),) if update == "synchronous" else tuple(zip(units))
        ended = batch.at_random(blocks) if update == "random" else batch.in_turn(blocks)
        return int((ended.signs == targets).all(axis=1).sum())

    def _is_stable(self, states: Floats, fields: Floats) -> BoolArray:
        return np.asarray(~can_flip(fields, states > 0, self.conventions.tie).any(axis=(1, 2)))
