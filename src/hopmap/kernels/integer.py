"""A network scaled to integers, and the unit rule at T = 0."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hopmap.errors import InputError
from hopmap.exact.integers import BoolArray, IntArray, magnitude

Tie = Literal["keep", "on", "off", "coin", "zero"]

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
    if on is True:
        return np.asarray(fields <= 0 if tie in ("off", "coin") else fields < 0)
    if on is False:
        return np.asarray(fields >= 0 if tie in ("on", "coin") else fields > 0)
    falls, rises = can_flip(fields, True, tie), can_flip(fields, False, tie)
    return np.asarray((on & falls) | (np.logical_not(on) & rises))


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
