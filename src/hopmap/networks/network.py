"""What every kind of network has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.states import Coding
from hopmap.networks.conventions import COLD_SIGN_RULE, SENTENCES, SIGN_RULE, Conventions
from hopmap.read.keys import plain_name
from hopmap.read.plain import shortened
from hopmap.text.document import Block, Paragraph
from hopmap.text.formats import Displayed, Document
from hopmap.text.message import either, say, together
from hopmap.text.style import ENGLISH, Locale, Style
from hopmap.text.values import Text, as_text


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How weights were learned from patterns, kept so that they can be learned another way.

    The delta rule and Kinzel's method begin with `start` (weights, or ``zero``, ``hebb`` or
    ``gaussian``) and `thresholds`. `is_named` is false if the user left the rule to the default.
    """

    rule: str = "hebb"
    start: Matrix | str | None = None
    step: Fraction | None = None
    passes: int | None = None
    seed: int | None = None
    activity: Fraction | None = None
    thresholds: Row = ()
    is_named: bool = field(default=True, compare=False)

    @property
    def convention_keys(self) -> tuple[str, ...]:
        """The conventions that this rule reads."""
        is_read = {
            "scale": self.rule in ("hebb", "raw", "covariance") or self.start == "hebb",
            "diagonal": self.rule != "delta",
            "strict": self.rule == "delta",
        }
        return tuple(filter(is_read.get, is_read))

    def idle_keys(self, stated: frozenset[str]) -> list[str]:
        """Return the keys that were given, though this rule does not read them."""
        given = {
            **{key: key in stated - set(self.convention_keys) for key in ("scale", "diagonal")},
            "step": self.step is not None and self.rule != "delta",
            "seed": self.seed is not None and self.start != "gaussian",
        }
        return [key for key, is_idle in given.items() if is_idle]

    def __str__(self) -> str:
        """Return the rule with its settings: ``delta (start = zero, step = 1)``."""
        if self.activity is not None:
            return f"{self.rule} (activity = {self.activity})"
        if self.start is None:
            return self.rule
        settings = [f"start = {self.start}" if isinstance(self.start, str) else "given start"]
        if self.start == "gaussian":
            settings.append(f"seed = {self.seed or 0}")
        if self.rule == "delta":
            settings.append(f"step = {self.step or 1}")
        if self.passes is not None:
            settings.append(f"passes = {self.passes}")
        return f"{self.rule} ({', '.join(settings)})"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Network(Displayed):
    """A frozen network. This base class itself stands for no network, which some asks allow.

    `decimal` records that the user wrote decimals, and so expects them back. `notices` say how
    the input was understood, such as which fractions were recovered from floats. `unrounded` is
    the network that decimals such as 0.3333 probably stand for. These three say how a network was
    written, so networks that differ only in them are equal.
    """

    kind: ClassVar[str] = "none"
    convention_keys: ClassVar[tuple[str, ...]] = ("tie", "update", "diagonal")

    conventions: Conventions = field(default_factory=Conventions)
    recipe: Recipe | None = None
    decimal: bool = field(default=False, compare=False)
    names: tuple[str, ...] = ()
    notices: tuple[Text, ...] = field(default=(), compare=False)
    unrounded: "Network | None" = field(default=None, compare=False)

    @property
    def symbols(self) -> tuple[str, ...]:
        """The unknowns among the parameters."""
        return ()

    def require_numbers(self) -> None:
        if self.symbols:
            raise InputError(
                f"this needs numbers, but the network has the unknowns "
                f"{shortened(', '.join(self.symbols))}. Give them values, or ask for a field, "
                "an energy, the inequalities or a design."
            )

    def refuse_idle_conventions(self, keys: Mapping[str, object]) -> None:
        """Refuse a `scale` or `diagonal` among `keys` that is meant to change given weights."""
        weights = getattr(self, "weights", None)
        if self.recipe or not isinstance(weights, Matrix):
            return
        conventions = self.conventions.stating({plain_name(key): keys[key] for key in keys})
        clashes = {
            "scale": conventions.scale != 1,
            "diagonal": conventions.diagonal == "zero" and weights.has_diagonal,
        }
        for key in map(plain_name, keys):
            if clashes.get(key):
                raise InputError(
                    f"{key}: it is for weights that a rule learns from patterns, and these are "
                    "given. Remove it, and write the weights as they are to be used."
                )

    def style(self, digits: int | None = None, locale: Locale = ENGLISH) -> Style:
        return Style(decimal=self.decimal, digits=digits, locale=locale)

    def in_force(self, keys: Iterable[str]) -> list[str]:
        """Return those of `keys` that apply here, after the ones that made the weights."""
        learned = self.recipe.convention_keys if self.recipe else ()
        keys = list(keys)
        if not self.conventions.strict and "strict" in (*learned, *keys):
            keys.insert(0, "tie")
        keys = [key for key in keys if key != "clamp"]
        if self.conventions.clamp:  # It bears on every ask, and is never mentioned if absent.
            keys.append("clamp")
        return [key for key in dict.fromkeys([*learned, *keys]) if key in self.convention_keys]

    def refuse_clamp(self, job: str) -> None:
        if self.conventions.clamp:
            raise InputError(
                f"clamp: {job} cannot hold units. Remove the clamp, or put it only on the "
                "questions that need it."
            )

    def require_room_for_ties(self, units: Coding) -> None:
        if self.conventions.tie == "zero" and units is Coding.BINARY:
            raise InputError("tie: zero is for bipolar units. A binary unit that is 0 is off.")

    def basics(self) -> list[Text]:
        """Return the sentences that hold whatever is asked, such as the units' values."""
        return []

    def rule(self, key: str) -> Text | None:
        """Return what one convention means for this network, as a whole sentence."""
        value = getattr(self.conventions, key)
        if key == "scale" and value not in SENTENCES[key]:
            return say("The sum over the patterns is multiplied by {scale}.", scale=value)
        return SENTENCES.get(key, {}).get(value)

    def rules(self, *keys: str) -> list[Text]:
        """Return the `basics` and the conventions `keys` as students read them."""
        sentences = self.basics()
        for key in self.in_force(keys):
            if key == "tie":
                sentences.append(COLD_SIGN_RULE if "firing" in keys else SIGN_RULE)
            if rule := self.rule(key):
                sentences.append(rule)
        return sentences

    def settings(self, *keys: str) -> str:
        """Return the learning rule and the conventions `keys` as a lecturer sets them."""
        settings = [f"rule = {self.recipe}"] if self.recipe else []
        for key in self.in_force(keys):
            value = self.conventions.written(key)
            settings.append(f"{key} = {str(value).lower() if isinstance(value, bool) else value}")
        return "; ".join(settings)

    def stated(self, *keys: str) -> Text:
        """Return the `settings` with what they mean, and how the input was understood."""
        sentences = [*self.basics(), *map(self.rule, self.in_force(keys)), *self.notices]
        if settings := self.settings(*keys):
            sentences.insert(0, say("Conventions: {settings}.", settings=settings))
        if self.recipe and (idle := self.recipe.idle_keys(self.conventions.stated)):
            sentences.append(say("This rule does not use {keys}.", keys=either(idle)))
        return together(*sentences)

    def statement(self, *keys: str) -> str:
        """Return `stated` in English, for the terminal."""
        return as_text(self.stated(*keys), self.style())

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        """Return the network's parameters, as a report or a problem sheet opens with them."""
        return [Paragraph(say("No network."))]

    def _document(self) -> Document:
        notes = list(self.notices)
        if settings := self.settings(*sorted(self.conventions.stated)):
            notes.insert(0, say("Conventions: {settings}.", settings=settings))
        return Document([*self.blocks(), *map(Paragraph, notes)], self.style())

    def __repr__(self) -> str:
        return repr(self._document())

    def _repr_html_(self) -> str:
        return self._document()._repr_html_()

    def _compared(self) -> list[object]:
        return [getattr(self, each.name) for each in fields(self) if each.compare]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Network):
            return NotImplemented
        return type(self) is type(other) and self._compared() == other._compared()

    @cached_property
    def _hash(self) -> int:
        # A matrix counts by its first row, since a large one has millions of entries.
        return hash(tuple(x[0] if isinstance(x, Matrix) else x for x in self._compared()))

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is cached: another process hashes strings differently."""
        return {each.name: getattr(self, each.name) for each in fields(self)}
