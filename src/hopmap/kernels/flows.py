"""Where runs end when every state has one successor."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.digraph import Groups
from hopmap.kernels.successors import CHUNK
from hopmap.limits import LISTED


class Flow:
    """A deterministic map on the nodes 0, 1, ..., with the same questions as a `Chain`.

    Attributes
    ----------
    attractors : Groups
        The nodes of each fixed point or cycle.
    """

    def __init__(self, successors: IntArray) -> None:
        self._successors = successors
        arrivals = np.zeros(len(successors), np.int32)
        for first in range(0, len(successors), CHUNK):  # NumPy widens the indices first.
            np.add.at(arrivals, successors[first : first + CHUNK], np.int32(1))
        reached = arrivals > 0
        if reached.all():  # Every node is on a cycle: refuse before memory is spent.
            _limit_attractors(len(successors))
        # After one step few nodes are left, so the rest of the work is done on those.
        self._image = np.flatnonzero(reached)
        self._arrivals = arrivals[self._image]
        onward = _restricted(successors, self._image, spare=arrivals)
        landings = _landings(onward)
        cyclic = _distinct(landings, len(onward))
        lowest = _lowest_of_cycles(_restricted(onward, cyclic))
        numbers = np.empty(len(onward), np.int32)
        numbers[cyclic] = np.cumsum(lowest == np.arange(len(lowest)))[lowest] - 1
        self._image_ends = numbers[landings]
        self.attractors = Groups(self._image[cyclic], lowest)

    def shares(self, start: int | None = None) -> list[Fraction]:
        """Return the probability of ending in each attractor, from one node or a uniform start."""
        if start is not None:
            return [Fraction(int(self._ends[start] == end)) for end in range(len(self.attractors))]
        counts = np.zeros(len(self.attractors), np.int32)
        np.add.at(counts, self._image_ends, self._arrivals)
        shares = {count: Fraction(count, len(self._successors)) for count in set(counts.tolist())}
        return [shares[count] for count in counts.tolist()]

    def basin(self, attractor: int) -> tuple[BoolArray, BoolArray]:
        """Return which nodes can end in an attractor, and which must: here the same."""
        inside = self._ends == attractor
        return inside, inside

    def chances(self, attractor: int) -> tuple[IntArray, int]:
        """Return every node's probability of ending in an attractor: numerators, denominator."""
        return self.basin(attractor)[0].view(np.int8), 1

    def expected_steps(self, start: int) -> Fraction:
        """Return the number of steps from a node to its attractor."""
        end, steps = set(self.attractors[self._ends[start]]), 0
        while start not in end:
            start, steps = int(self._successors[start]), steps + 1
        return Fraction(steps)

    @cached_property
    def _ends(self) -> IntArray:
        ends = np.empty(len(self._successors), np.int32)
        ends[self._image] = self._image_ends
        for first in range(0, len(ends), CHUNK):
            ends[first : first + CHUNK] = ends.take(self._successors[first : first + CHUNK])
        return ends


def _limit_attractors(states: int) -> None:
    LISTED.enforce(states, "Listing attractors", "Ask 'recall' or 'absorption' from one state.")


def _distinct(nodes: IntArray, count: int) -> IntArray:
    present = np.zeros(count, bool)
    present[nodes] = True
    return np.flatnonzero(present)


def _restricted(successors: IntArray, nodes: IntArray, spare: IntArray | None = None) -> IntArray:
    """Return the map on `nodes`, which it must not leave, with those numbered from 0.

    It overwrites a `spare` array, since fresh memory costs more than the work.
    """
    numbers = np.empty(len(successors), np.int32) if spare is None else spare
    numbers[nodes] = np.arange(len(nodes), dtype=np.int32)
    return numbers.take(successors.take(nodes))


def _landings(successors: IntArray) -> IntArray:
    """Return for each node one of the cycle that it runs into. Every node of a cycle occurs."""
    image = _distinct(successors, len(successors))
    if len(image) == len(successors):
        _limit_attractors(len(image))
        return successors
    onward = _restricted(successors, image)
    landings = np.empty_like(successors)
    landings[image] = image.take(_landings(onward.take(onward)))
    return landings.take(successors)


def _lowest_of_cycles(permutation: IntArray) -> IntArray:
    """Return the lowest node of each node's cycle, looking twice as far ahead in each round."""
    lowest = np.arange(len(permutation))
    while ((ahead := lowest[permutation]) < lowest).any():
        lowest, permutation = np.minimum(lowest, ahead), permutation[permutation]
    return lowest
