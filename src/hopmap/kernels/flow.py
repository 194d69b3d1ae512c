"""Where runs end when chance plays no part: the cycles of a map, and what leads to each."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.digraph import Groups
from hopmap.kernels.moves import CHUNK, unfolded
from hopmap.limits import LISTED


class Flow:
    """A deterministic map on the nodes 0, 1, ..., with the same questions as a `Chain`.

    One that `is_odd` is the same map with the nodes counted from the other end, and is given by
    the first half of its `successors`.

    Attributes
    ----------
    attractors : Groups
        The nodes of each fixed point or cycle.
    """

    def __init__(self, successors: IntArray, is_odd: bool = False) -> None:
        self._given, self._count = successors, len(successors) * (2 if is_odd else 1)
        # After a step or two few nodes are left, so the rest of the work is done on those.
        self._image, self._masses, onward = _odd_image(successors) if is_odd else _image(successors)
        cyclic, landings = _landings(onward)
        lowest = _lowest_of_cycles(_restricted(onward, cyclic, spare=np.empty_like(onward)))
        numbers = np.cumsum(lowest == np.arange(len(lowest), dtype=np.int32), dtype=np.int32) - 1
        self._image_ends = numbers.take(lowest).take(landings)
        self.attractors = Groups(self._image.take(cyclic), lowest)

    def shares(self, start: int | None = None) -> list[Fraction]:
        """Return the probability of ending in each attractor, from one node or a uniform start."""
        if start is not None:
            return [Fraction(int(self._ends[start] == end)) for end in range(len(self.attractors))]
        counts = np.zeros(len(self.attractors), np.int32)
        np.add.at(counts, self._image_ends, self._masses)
        sizes, places = np.unique(counts, return_inverse=True)
        shares = np.array([Fraction(size, self._count) for size in sizes.tolist()])
        return list(shares.take(places).tolist())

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
    def _successors(self) -> IntArray:
        return unfolded(self._given, self._count) if len(self._given) < self._count else self._given

    @cached_property
    def _ends(self) -> IntArray:
        ends = np.full(self._count, -1, np.int32)
        ends[self._image] = self._image_ends
        while ends.min() < 0:  # The image is at most two steps away.
            for chunk in _chunks(len(ends)):
                ends[chunk] = ends.take(self._successors[chunk])
        return ends


def _limit_attractors(states: int) -> None:
    LISTED.enforce(states, "Listing attractors", "Ask 'recall' or 'absorption' from one state.")


def _chunks(count: int) -> list[slice]:
    """NumPy widens indices before it uses them, which is quick only within the cache."""
    return [slice(first, min(first + CHUNK, count)) for first in range(0, count, CHUNK)]


def _image(successors: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Return the nodes that a step or two reach, how many lead to each, and the map on them."""
    masses = np.zeros(len(successors), np.int32)
    for chunk in _chunks(len(successors)):
        np.add.at(masses, successors[chunk], np.int32(1))
    if (reached := np.count_nonzero(masses)) == len(successors):
        _limit_attractors(len(successors))  # All are on cycles: refuse before memory is spent.
    elif reached > max(len(successors) // 8, CHUNK):
        masses = _pushed(successors, masses)
    image = np.flatnonzero(masses > 0)
    return image, masses.take(image), _restricted(successors, image, spare=masses)


def _odd_image(half: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Return the `_image` of an odd map, with each node and its mirror image counted together."""
    count, masses = 2 * len(half), np.zeros(len(half), np.int32)
    for chunk in _chunks(len(half)):
        np.add.at(masses, np.minimum(half[chunk], count - 1 - half[chunk]), np.int32(1))
    if np.count_nonzero(masses) == len(half):
        _limit_attractors(count)
    image = np.flatnonzero(masses > 0)
    own, targets, reached = masses.take(image), half.take(image), 2 * len(image)
    masses[image] = np.arange(len(image), dtype=np.int32)
    places = masses.take(np.minimum(targets, count - 1 - targets))
    onward = np.where(targets < len(half), places, reached - 1 - places)
    return unfolded(image, count), np.concatenate((own, own[::-1])), unfolded(onward, reached)


def _pushed(successors: IntArray, masses: IntArray) -> IntArray:
    """Return what each node holds after all have passed their `masses` on."""
    later = np.zeros(len(masses), np.int32)
    for chunk in _chunks(len(masses)):
        held = np.flatnonzero(masses[chunk] > 0)
        np.add.at(later, successors[chunk].take(held), masses[chunk].take(held))
    return later


def _restricted(successors: IntArray, nodes: IntArray, spare: IntArray) -> IntArray:
    """Return the map on `nodes`, which it must not leave, with those numbered from 0.

    It overwrites a `spare` array, since fresh memory costs more than the work.
    """
    spare[nodes] = np.arange(len(nodes), dtype=np.int32)
    return spare.take(successors.take(nodes))


def _landings(successors: IntArray) -> tuple[IntArray, IntArray]:
    """Return the nodes on cycles, and for each node the place among them of one on its own cycle.

    Each round keeps the nodes that a step reaches, and doubles the step.
    """
    is_reached = np.zeros(len(successors), bool)
    is_reached[successors] = True
    image = np.flatnonzero(is_reached)
    if len(image) == len(successors):
        _limit_attractors(len(image))
        return image, successors
    numbers = np.empty(len(successors), np.int32)
    onward = _restricted(successors, image, spare=numbers)
    cyclic, landings = _landings(onward.take(onward))
    numbers[image] = landings
    return image.take(cyclic), numbers.take(successors)


def _lowest_of_cycles(permutation: IntArray) -> IntArray:
    """Return the lowest node of each node's cycle, looking twice as far ahead in each round."""
    lowest = np.arange(len(permutation), dtype=np.int32)
    while ((ahead := lowest.take(permutation)) < lowest).any():
        lowest, permutation = np.minimum(lowest, ahead), permutation.take(permutation)
    return lowest
