"""The choices on which courses differ."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cache
from typing import Any, Literal, get_args, get_type_hints

from hopmap.errors import InputError, located
from hopmap.exact.states import Coding
from hopmap.kernels.integer import Tie
from hopmap.read.keys import plain_name, read_choice
from hopmap.read.numbers import read_rational, read_whole
from hopmap.read.states import read_state
from hopmap.read.tables import read_items
from hopmap.read.words import read_boolean
from hopmap.text.message import say
from hopmap.text.values import Text

SIGN_RULE = say("An update turns a unit on if its field is above 0, and off if it is below 0.")
COLD_SIGN_RULE = say(
    "At $T = 0$ an update turns a unit on if its field is above 0, and off if it is below 0."
)
SENTENCES: dict[str, dict[object, Text]] = {
    "tie": {
        "keep": say("A field of 0 leaves the unit as it is."),
        "on": say("A field of 0 turns the unit on."),
        "off": say("A field of 0 turns the unit off."),
        "coin": say("At a field of 0 the unit is on with probability $1/2$."),
        "zero": say("A field of 0 gives the unit the value 0, which is shown as ?."),
    },
    "update": {
        "random": say("A step updates one unit, chosen uniformly at random."),
        "sequential": say("A step is one pass, which updates the units in turn, unit 1 first."),
        "synchronous": say("A step updates all units at once."),
    },
    "scale": {
        1: say("The sum over the patterns is not scaled."),
        "1/N": say("The sum over the patterns is divided by the number of units."),
        "1/P": say("The sum over the patterns is divided by the number of patterns."),
    },
    "diagonal": {
        "zero": say("No unit is connected to itself: $w_(ii) = 0$."),
        "keep": say("The self-connections $w_(ii)$ are kept."),
    },
    "score": {
        "matches": say("A pattern's score is the number of units in which the input agrees."),
        "twice_matches": say(
            "A pattern's score is twice the number of units in which the input agrees."
        ),
        "minus_distance": say("A pattern's score is minus its Hamming distance from the input."),
    },
    "strict": {
        False: say("A field of 0 will do where it gives the unit the value that is wanted."),
    },
    "sampling": {
        "expected": say(
            "Without random numbers, contrastive divergence takes the exact mean over all chains."
        ),
        "round": say(
            "Without random numbers, contrastive divergence turns a unit on if its probability is "
            "at least $0.5$."
        ),
    },
    "hidden_terms": {
        "mean": say(
            r"The means of contrastive divergence use the expected value of $\h$ given $v$."
        ),
        "sample": say(r"The means of contrastive divergence use the state of $\h$ in the chain."),
        "sample-mean": say(
            r"Contrastive divergence uses the state of $\h$ in $⟨x⟩^+$, and its expected value "
            "given $v$ in $⟨x⟩^-$."
        ),
    },
    "clip": {
        True: say("An activation that would be negative becomes 0."),
        False: say("Activations may become negative."),
    },
}
"""What each value means, where that is the same for every network. See `Network.rule`."""


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """The conventions in force. `stated` names those that the user chose.

    `order` counts units from 0, and is empty for the natural order. `clamp` has the value of each
    held unit and ``*`` for a free one, and is empty if no unit is held.
    """

    tie: Tie = "keep"
    update: Literal["random", "sequential", "synchronous"] = "random"
    order: tuple[int, ...] = ()
    scale: Fraction | Literal["1/N", "1/P"] = Fraction(1)
    diagonal: Literal["zero", "keep"] = "zero"
    firing: Literal["glauber", "logistic", "metropolis"] = "glauber"
    energy_form: Literal["standard", "no-half", "goodness", "half"] = "standard"
    score: Literal["matches", "twice_matches", "minus_distance"] = "matches"
    clip: bool = True
    strict: bool = True
    sampling: Literal["expected", "round"] = "expected"
    hidden_terms: Literal["mean", "sample", "sample-mean"] = "mean"
    clamp: str = ""
    stated: frozenset[str] = frozenset()

    def stating(self, keys: Mapping[str, object]) -> "Conventions":
        """Return these conventions with those among `keys` read and put in force."""
        values: dict[str, Any] = {}
        for key in filter(keys.__contains__, KEYS):
            with located(key):
                values[key] = _read(key, keys[key])
        if "order" in values:
            values.setdefault("update", "sequential")
        return replace(self, stated=self.stated.union(values), **values)

    @property
    def tie_sign(self) -> int:
        """The sign that a field of 0 counts as in designing and learning: 0 if `strict`."""
        if self.strict:
            return 0
        if self.tie not in ("on", "off"):
            raise InputError(
                f"strict = false lets the tie rule decide, but tie is {self.tie}. Add tie = on, "
                "if a field of 0 turns a unit on, or tie = off."
            )
        return 1 if self.tie == "on" else -1

    def written(self, key: str) -> Any:
        """Return a convention as a problem file states it."""
        value = getattr(self, key)
        if key == "order":
            return [unit + 1 for unit in value]
        return str(value) if key == "scale" else value


KEYS = tuple(each.name for each in fields(Conventions) if each.name != "stated")


@cache
def choices(key: str) -> tuple[str, ...]:
    """Return the values of a convention that is a choice among words, the default first."""
    return get_args(get_type_hints(Conventions)[key])


def refuse_idle_order(keys: Mapping[str, object]) -> None:
    """A question or a command cannot mean both an order and an update that has none."""
    if "order" in keys and (update := plain_name(keys.get("update", "sequential"))) != "sequential":
        raise InputError(f"order: update = {update} has no order. Remove one of the two.")


def _read(key: str, raw: object) -> object:
    if key in ("clip", "strict"):
        return read_boolean(raw)
    if key == "clamp":
        return read_state(raw, Coding.BINARY, extra="*") if str(raw).strip() else ""
    if key == "order":
        units = read_items(raw, also=r"(?<=\d) ?(->|[-→>]) ?")
        if not (order := tuple(read_whole(unit, least=1) - 1 for unit in units)):
            raise InputError("it is empty. List the units in turn, such as [2, 1, 3].")
        return order
    if key == "scale":
        named = str(raw).replace(" ", "").upper()
        try:
            return named if named in ("1/N", "1/P") else read_rational(raw)
        except InputError:
            raise InputError(f"'{raw}' is not a scale. Use 1, 1/N, 1/P or a number.") from None
    if key == "update" and plain_name(raw).startswith("async"):
        raise InputError(
            "courses mean two things by asynchronous. Use random, or sequential with an order."
        )
    return read_choice(raw, choices(key))
