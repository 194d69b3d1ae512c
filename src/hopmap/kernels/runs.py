"""Many seeded runs at T = 0, side by side.

States are rows of signs, as in `new_signs`. Fields are whole numbers held in floats, which multiply
many times faster than integers, and which are chosen wide enough to hold every sum exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopmap.exact.integers import BoolArray, FloatArray, IntArray, magnitude
from hopmap.kernels.integer import IntegerNet, Tie, new_signs, values
from hopmap.kernels.moves import Blocks
from hopmap.limits import PYTHON_STEP

_MOST_PASSES = 200
"""A run that still moves after this many passes is given up."""

_SINGLE_BITS, _DOUBLE_BITS = 24, 53
_DRAWS_AT_ONCE, _FEWEST_DRAWS, _TURNS_IN_A_ROUND = 8192, 8, 16
_FEWEST_ROUNDS = 50
_TURN_COST = 40 * PYTHON_STEP


class Dice:
    """Random numbers from the raw bits of PCG64, which NumPy keeps the same everywhere."""

    def __init__(self, *seeds: int) -> None:
        self._generator = np.random.PCG64(list(seeds))

    def _words(self, shape: tuple[int, ...]) -> NDArray[np.uint64]:
        return np.asarray(self._generator.random_raw(shape))

    def below(self, bound: int, shape: tuple[int, ...]) -> IntArray:
        return (self._words(shape) % np.uint64(bound)).astype(np.intp)

    def chances(self, chance: Fraction, shape: tuple[int, ...]) -> BoolArray:
        """Return flags that are each true with a `chance` below 1."""
        return self._words(shape) < np.uint64(int(chance * 2**64))

    def signs(self, shape: tuple[int, ...], on: Fraction = Fraction(1, 2)) -> IntArray:
        return self.chances(on, shape).view(np.int8) * np.int8(2) - np.int8(1)

    def flipped(self, signs: IntArray, flips: int) -> IntArray:
        """Return the rows of `signs`, each with `flips` uniformly chosen units flipped."""
        (count, size), noisy = signs.shape, signs.copy()
        rows, units = np.arange(count), np.tile(np.arange(size, dtype=np.int16), (count, 1))
        for done in range(flips):  # The first steps of a Fisher–Yates shuffle.
            places = done + self.below(size - done, (count,))
            noisy[rows, units[rows, places]] *= -1
            units[rows, places] = units[:, done]
        return noisy


@dataclass(frozen=True)
class Couplings:
    """How the fields of a run follow from its state.

    A run keeps the sums ``state @ sent``. They are its fields less the `offsets` or, under Hebb's
    weights, just its overlaps with the patterns: then the fields are ``sums @ read``, less `own`
    times the state. `sent` is a stack: of one matrix, or of one for each run.

    If the weights are too long for floats, `sent` has their leading bits, and `whole` decides each
    field that is near 0.
    """

    sent: FloatArray
    offsets: FloatArray
    low: int
    tie: Tie
    read: FloatArray | None = None
    own: FloatArray | None = None
    whole: IntegerNet | None = None

    @staticmethod
    def of(net: IntegerNet) -> "Couplings":
        bound = _largest_sum(net)
        shift, kind = max(bound.bit_length() - _DOUBLE_BITS, 0), float_type(bound)
        sent, offsets = ((x >> shift).astype(kind, order="C") for x in (net.weights.T, net.offsets))
        return Couplings(sent[None], offsets, net.low, net.tie, whole=net if shift else None)

    @staticmethod
    def by_overlaps(net: IntegerNet, patterns: IntArray) -> "Couplings | None":
        """Return None unless, off the diagonal, the weights are a multiple of Hebb's."""
        count, size = patterns.shape
        bound = _largest_sum(net) * count * 4
        if not 0 < 4 * count < size or bound.bit_length() > _DOUBLE_BITS:
            return None
        kind = float_type(bound)
        signs, weights = patterns.astype(kind), net.weights.astype(kind)
        sums = signs.T @ signs
        unit = 1 + int(abs(sums[0, 1:]).argmax())
        scale = Fraction(int(weights[0, unit]), int(sums[0, unit]) or 1)
        excess = sums * scale.numerator - weights * scale.denominator
        own = excess.diagonal().copy()
        if np.count_nonzero(excess) > np.count_nonzero(own):
            return None
        offsets = (net.offsets * scale.denominator).astype(kind)
        read = signs * scale.numerator
        return Couplings(signs.T.copy()[None], offsets, net.low, net.tie, read, own)


def _largest_sum(net: IntegerNet) -> int:
    return magnitude(net.weights) * (net.size + 2) + magnitude(net.offsets)


def float_type(bound: int) -> type[np.floating[Any]]:
    """Return the narrower type, if it holds whole numbers up to `bound` exactly."""
    return np.float32 if bound.bit_length() <= _SINGLE_BITS else np.float64


class Ended(NamedTuple):
    """The last state of each run. One that is not stable is in a cycle, or was given up."""

    signs: IntArray
    is_stable: BoolArray


class Batch:
    """Runs from the rows of `starts`. Those that have ended are dropped as the others go on.

    `watch` is called with the states of the runs that go on, after each update that changes one.
    """

    def __init__(
        self,
        couplings: Couplings,
        starts: IntArray,
        dice: Dice,
        spend: Callable[[float], None],
        watch: Callable[[IntArray], None] = lambda _: None,
    ) -> None:
        self._couplings, self._dice, self._spend, self._watch = couplings, dice, spend, watch
        self._ended = Ended(starts.copy(), np.zeros(len(starts), bool))
        self._runs, self._signs = np.arange(len(starts)), starts.copy()
        self._sums = self._summed()

    def run(self, blocks: Blocks | None) -> Ended:
        """Update until every run has ended, or is given up. No `blocks` means random update.

        The blocks must hold every unit.
        """
        if blocks is None:
            self._at_random()
        else:
            self._in_turn(blocks)
        self._drop_stable()
        self._ended.signs[self._runs] = self._signs
        return self._ended

    def _in_turn(self, blocks: Blocks) -> None:
        turns = [slice(x[0], x[0] + 1) if len(x) == 1 else np.array(x) for x in blocks]
        earlier = self._signs.copy()
        for number in range(1, _MOST_PASSES + 1):
            earlier = earlier[self._drop_stable()]
            if not len(self._runs):
                break
            self._spend(len(turns) * _TURN_COST)
            for units in turns:
                self._update(units)
            if self._couplings.tie != "coin":
                # Brent's method: compare with the state at the last power of two.
                is_back = (self._signs == earlier).all(axis=1)
                earlier = earlier[self._drop(is_back, is_stable=False)]
                if number.bit_count() == 1:
                    earlier = self._signs.copy()

    def _at_random(self) -> None:
        """Let each run update units of its own choice.

        An update that changes nothing leaves the fields as they are, so a run draws several units
        at once and takes the first that changes.
        """
        size = self._signs.shape[1]
        for _ in range(_FEWEST_ROUNDS + size // 2):
            self._drop_stable()
            if not (count := len(self._runs)):
                break
            rows = np.arange(count)
            draws = min(max(_DRAWS_AT_ONCE // count, _FEWEST_DRAWS), size // 8 + 1)
            self._spend(_TURNS_IN_A_ROUND * (2 * _TURN_COST + 30 * count * draws))
            for _ in range(_TURNS_IN_A_ROUND):
                units = self._dice.below(size, (count, draws))
                places = units + rows[:, None] * size
                fields = self._sums.take(places) + self._couplings.offsets[units]
                old = self._signs.take(places)
                new = self._updated(self._made_exact(fields, units), old)
                first = (rows, (new != old).argmax(axis=1))
                moving = np.flatnonzero(new[first] != old[first])
                self._set(moving, units[first][moving], new[first][moving])

    def _values(self, signs: IntArray) -> IntArray:
        return values(signs, self._couplings.low)

    def _summed(self) -> FloatArray:
        sent = self._couplings.sent
        states = self._values(self._signs).astype(sent.dtype)
        self._spend(states.size * sent.shape[2] // (20 if len(sent) == 1 else 1))
        if len(sent) == 1:
            return np.asarray(states @ sent[0])
        return np.array([state @ sent[run] for run, state in zip(self._runs, states, strict=True)])

    def _fields(self, units: slice | IntArray) -> FloatArray:
        couplings = self._couplings
        if couplings.read is None or couplings.own is None:
            fields = self._sums[:, units] + couplings.offsets[units]
            return self._made_exact(fields, np.arange(self._signs.shape[1])[units])
        fields = self._sums @ couplings.read[:, units]
        fields -= couplings.own[units] * self._values(self._signs[:, units])
        fields += couplings.offsets[units]
        return fields

    def _made_exact(self, fields: FloatArray, units: IntArray) -> FloatArray:
        """Give the true sign to each field that the bits cut off could have changed."""
        if net := self._couplings.whole:
            near = (abs(fields) <= net.size + 1).nonzero()
            chosen = np.broadcast_to(units, fields.shape)[near]
            terms = self._values(self._signs[near[0]]) * net.weights[chosen]
            fields[near] = np.sign(terms.sum(axis=1) + net.offsets[chosen])
        return fields

    def _updated(self, fields: FloatArray, old: IntArray, tosses: bool = True) -> IntArray:
        """Return the signs after an update. Without `tosses`, every coin changes its unit."""
        new = new_signs(fields, old, self._couplings.tie)
        if self._couplings.tie == "coin" and (tied := new == 0).any():
            new[tied] = self._dice.signs((int(tied.sum()),)) if tosses else old[tied] + 1
        return new

    def _update(self, units: slice | IntArray) -> None:
        old = self._signs[:, units].copy()
        new = self._updated(self._fields(units), old)
        if isinstance(units, slice):
            moving = (new != old).nonzero()[0]
            self._set(moving, units.start, new[moving, 0])
        elif (new != old).any():
            self._signs[:, units] = new
            self._sums = self._summed()
            self._watch(self._signs)

    def _set(self, rows: IntArray, units: IntArray | int, signs: IntArray) -> None:
        """Give one unit in each of these `rows` its new sign."""
        if not len(rows):
            return
        sent = self._couplings.sent
        jumps = self._values(signs) - self._values(self._signs[rows, units])
        matrices = self._runs[rows] if len(sent) > 1 else 0
        self._sums[rows] += jumps[:, None] * sent[matrices, units]
        self._signs[rows, units] = signs
        self._spend(2 * len(rows) * sent.shape[2])
        self._watch(self._signs)

    def _drop_stable(self) -> BoolArray:
        self._spend(3 * self._signs.size)
        new = self._updated(self._fields(slice(None)), self._signs, tosses=False)
        return self._drop((new == self._signs).all(axis=1), is_stable=True)

    def _drop(self, has_ended: BoolArray, is_stable: bool) -> BoolArray:
        """Record the runs that have ended, and return which of the rows go on."""
        kept, ended = ~has_ended, self._runs[has_ended]
        if len(ended):
            self._ended.signs[ended] = self._signs[has_ended]
            self._ended.is_stable[ended] = is_stable
            self._runs, self._signs = self._runs[kept], self._signs[kept]
            self._sums = self._sums[kept]
        return kept
