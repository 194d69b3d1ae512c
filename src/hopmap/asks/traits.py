"""What asks declare about themselves, so that marking and variants need no list of names."""

from enum import Enum, auto


class Quantity(Enum):
    """What an ask gives, and so what a later answer may be computed from."""

    WEIGHTS = auto()


class Trait(Enum):
    """What else is true of an ask."""

    RUN = auto()
