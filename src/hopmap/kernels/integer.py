"""A network scaled to integers, the unit rule at T = 0, and arrays over all its states."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from hopmap.errors import InputError
from hopmap.exact.integers import BoolArray, IntArray, integer_type, magnitude

Tie = Literal["keep", "on", "off", "coin", "zero"]

TINY = 6
"""Up to this many units, a list of all states costs less than the calls that would avoid it."""
_LARGE_PRODUCT = 2**23


def can_flip(fields: IntArray, on: BoolArray | bool, tie: Tie) -> BoolArray:
    """Return where an update at T = 0 can change a unit, given its field and whether it is on.

    The change is certain, except at a field of 0 under ``coin``, where it has probability 1/2.
    Under ``zero`` a unit has a third value, so whatever knows only of flips is refused here.
    """
    if tie == "zero":
        raise InputError(
            "tie: zero gives a unit a third value, so it is only for runs from one state, such as "
            "'step', 'trajectory' and 'recall'. Choose keep, on, off or coin here."
        )
    falls = fields <= 0 if tie in ("off", "coin") else fields < 0
    rises = fields >= 0 if tie in ("on", "coin") else fields > 0
    return np.asarray(rises ^ (on & (rises ^ falls)))  # `where` takes several times as long.


def new_signs(fields: IntArray, signs: IntArray, tie: Tie) -> IntArray:
    """Return the *signs* after an update at T = 0: 1 for on, −1 for off and 0 for missing.

    A tie that a coin must decide is left at 0.
    """
    new: IntArray = (fields > 0).view(np.int8) - (fields < 0).view(np.int8)
    if tie in ("coin", "zero") or new.all():
        return new
    if tie == "keep":
        return np.where(new, new, signs)
    return np.where(new, new, 1 if tie == "on" else -1)


def values(signs: IntArray, low: int) -> IntArray:
    """Return what each of the signs counts as in a field."""
    return signs if low else np.maximum(signs, 0)


@dataclass(frozen=True, eq=False)
class IntegerNet:
    """A network whose fields, ``weights @ state + offsets``, are integers.

    Row i of `weights` holds the weights into unit i; they may be asymmetric or have a diagonal.
    A unit is 1 when on and `low` (0 or −1) when off. Both arrays are int64 if every field and
    doubled energy fits that type, and hold Python integers otherwise.

    A state's *code* is its binary number with unit 1 as the highest bit, so ascending codes are
    the order in which tables list states.
    """

    weights: IntArray
    offsets: IntArray
    low: int
    tie: Tie

    @property
    def size(self) -> int:
        return len(self.offsets)

    @property
    def tosses_coins(self) -> bool:
        """Whether chance decides a tie."""
        return self.tie == "coin"

    @property
    def is_odd(self) -> bool:
        """Whether a state's negative moves to the negative of where it does: then half will do."""
        return self.low == -1 and self.tie == "keep" and not self.offsets.any()

    def fields(self, states: IntArray) -> IntArray:
        """Return the fields of one state, or of a batch with a state in each row."""
        if states.size * self.size > _LARGE_PRODUCT and magnitude(self.weights) * self.size < 2**53:
            # Floats multiply ten times as fast, and hold every partial sum exactly.
            sums = states.astype(float) @ self.weights.T.astype(float)
            return np.asarray(sums.astype(np.int64) + self.offsets)
        return np.asarray(states @ self.weights.T + self.offsets)

    def doubled_energies(self, states: IntArray) -> IntArray:
        """Return 2E = −sᵀWs − 2·offsets·s for one state or a batch."""
        return np.asarray(-((self.fields(states) + self.offsets) * states).sum(axis=-1))

    def unstable(self, states: IntArray) -> BoolArray:
        """Return, for each unit of each state, whether its update can change it."""
        return can_flip(self.fields(states), states > 0, self.tie)


def decode(codes: IntArray | int, size: int, low: int) -> IntArray:
    """Return the state of one code, or a state in each row for an array of codes.

    Examples
    --------
    >>> decode(np.array([3, 4]), size=3, low=-1).tolist()
    [[-1, 1, 1], [1, -1, -1]]
    """
    if size < 64:
        leading = np.asarray(np.asarray(codes, np.int64) << 64 - size, ">i8")
        bits = np.unpackbits(leading[..., None].view(np.uint8), axis=-1, count=size)
    else:
        bits = np.asarray(codes, object)[..., None] >> np.arange(size)[::-1].astype(object) & 1
    return np.asarray(bits.astype(np.int8) * np.int8(1 - low) + np.int8(low))


@cache
def all_states(size: int, low: int) -> IntArray:
    """Return every state of a small network, in order of their codes."""
    states = decode(np.arange(1 << size, dtype=np.int64), size, low).astype(np.int64)
    states.flags.writeable = False
    return states


def encode(states: IntArray) -> IntArray:
    """Return the code of one state, or of each row: int64 up to 63 units, then Python integers."""
    size = states.shape[-1]
    kind = np.int64 if size < 64 else object
    return np.asarray((states > 0) @ np.array([1 << bit for bit in range(size)][::-1], kind))


def all_sums(weights: Sequence[int] | IntArray, offset: int, low: int) -> IntArray:
    """Return ``weights @ state + offset`` for every state, in the narrowest type that holds it.

    Examples
    --------
    >>> all_sums([10, 1], offset=100, low=0).tolist()
    [100, 101, 110, 111]
    """
    terms = [int(weight) for weight in weights]
    bound = abs(int(offset)) + (1 - low) * sum(map(abs, terms))
    sums = np.empty(1 << len(terms), integer_type(bound))
    sums[0] = int(offset) + low * sum(terms)
    for bit, weight in enumerate(reversed(terms)):
        np.add(sums[: 1 << bit], (1 - low) * weight, out=sums[1 << bit : 2 << bit])
    return sums


def all_fields(net: IntegerNet, unit: int) -> IntArray:
    """Return the field of one unit, counted from 0, in every state."""
    return all_sums(net.weights[unit], net.offsets[unit], net.low)


def all_doubled_energies(net: IntegerNet) -> IntArray:
    """Return 2E for every state, in the narrowest type that holds any difference of two."""
    weights, offsets = net.weights.astype(object), net.offsets.astype(object)
    kind = integer_type(2 * abs(weights).sum() + 4 * abs(offsets).sum())
    if net.size <= TINY and kind in (np.int8, np.int16, np.int32):
        return net.doubled_energies(all_states(net.size, net.low)).astype(kind)
    energies = np.zeros(1, kind)
    for unit in reversed(range(net.size)):
        bonds = (weights[unit] + weights[:, unit])[unit + 1 :]
        pull = all_sums(bonds, 2 * offsets[unit], net.low).astype(kind, copy=False)
        own = weights[unit, unit]
        off = energies + pull - own if net.low else energies
        energies = np.concatenate((off, energies - pull - own))
    return energies
