"""What every kind of network has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import ClassVar

from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix, Row
from hopmap.networks.conventions import MEANINGS, Conventions
from hopmap.read.lists import plain_name
from hopmap.read.numbers import shortened
from hopmap.text.document import Block, Displayed, Document, Paragraph
from hopmap.text.languages import ENGLISH, Locale
from hopmap.text.style import Style, listed
from hopmap.text.values import Text


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How weights were learned from patterns, kept so that they can be learned another way.

    The delta rule and Kinzel's method begin with `start` (weights, or ``zero``, ``hebb`` or
    ``gaussian``) and `thresholds`. `is_named` is false if the user left the rule to the default.
    """

    rule: str = "hebb"
    start: Matrix | str | None = None
    step: Fraction | None = None
    seed: int | None = None
    thresholds: Row = ()
    is_named: bool = True

    @property
    def convention_keys(self) -> tuple[str, ...]:
        """The conventions that this rule reads."""
        scaled = self.rule in ("hebb", "raw") or self.start == "hebb"
        return ("scale",) * scaled + ("diagonal",) * (self.rule != "delta")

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
        if self.start is None:
            return self.rule
        settings = [f"start = {self.start}" if isinstance(self.start, str) else "given start"]
        settings += [f"seed = {self.seed or 0}"] * (self.start == "gaussian")
        settings += [f"step = {self.step or 1}"] * (self.rule == "delta")
        return f"{self.rule} ({', '.join(settings)})"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Network(Displayed):
    """A frozen network. This base class itself stands for no network, which some asks allow.

    `decimal` records that the user wrote decimals, and so expects them back. `notices` say how
    the input was understood, such as which fractions were recovered from floats. `unrounded` is
    the network that decimals such as 0.3333 probably stand for.
    """

    kind: ClassVar[str] = "none"
    convention_keys: ClassVar[tuple[str, ...]] = ("tie", "diagonal")

    conventions: Conventions = field(default_factory=Conventions)
    recipe: Recipe | None = None
    decimal: bool = False
    names: tuple[str, ...] = ()
    notices: tuple[Text, ...] = ()
    unrounded: "Network | None" = None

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

    def style(
        self, digits: int | None = None, comma: bool = False, locale: Locale = ENGLISH
    ) -> Style:
        locale = replace(locale, asks_for_comma=True) if comma else locale  # OLD
        return Style(decimal=self.decimal, digits=digits, locale=locale)

    def in_force(self, keys: Iterable[str]) -> list[str]:
        """Return those of `keys` that apply here, after the ones that made the weights."""
        learned = self.recipe.convention_keys if self.recipe else ()
        return [key for key in dict.fromkeys([*learned, *keys]) if key in self.convention_keys]

    def statement(self, *keys: str) -> str:
        """Return a sentence that states the conventions `keys`, and how the weights were made."""
        parts = self.basics() + ([f"rule = {self.recipe}"] if self.recipe else [])
        if self.recipe and (idle := self.recipe.idle_keys(self.conventions.stated)):
            parts.append(f"this rule does not use {listed(idle, 'or')}")
        for key in self.in_force(keys):
            meaning, value = self.meaning(key), self.conventions.written(key)
            value = str(value).lower() if isinstance(value, bool) else value
            parts.append(f"{key} = {value}" + f" ({meaning})" * bool(meaning))
        return f"Conventions: {'; '.join(parts)}." if parts else ""

    def rules(self, *keys: str) -> list[Text]:
        """Return the conventions `keys` as students read them: sentences and formulas."""
        return []

    def basics(self) -> list[str]:
        """Return what every statement of conventions begins with."""
        return []

    def meaning(self, key: str) -> str:
        """Return the words for a convention's value here."""
        return MEANINGS.get(key, {}).get(getattr(self.conventions, key), "")

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        """Return the network's parameters, as a report or a problem sheet opens with them."""
        return [Paragraph("No network.")]

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))
