"""Numbers, states and conventions as figures print them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.real import Real
from hopmap.exact.states import Coding, State
from hopmap.figures.options import Options
from hopmap.networks.network import Network
from hopmap.text.style import Style, counted, listed, subscript

_DOTS = str.maketrans("-+", "○●")
_LONGEST_NUMBER = 12
_LONGEST_PATTERN, _LONGEST_STATE = 12, 32
_LONGEST_LIST = 36


def dots(state: str) -> str:
    """Return a bipolar state as ○●●, since runs of + and − fuse into a bar."""
    return state.translate(_DOTS)


def typeset(text: str) -> str:
    """Return a formula or a number with the true minus sign."""
    return re.sub(r"(?<![a-z]{2})-", "−", text).replace("*", "·")


def conventions(network: Network, *keys: str) -> str:
    """State the conventions `keys`. A caption is short, so a name that says it all has no gloss."""
    text, rules = network.statement(*keys), network.conventions
    glosses = {"tie": "", "diagonal": "", "clip": ""}
    if not rules.order:
        glosses["update"] = " (unit 1 first)" * (rules.update == "sequential")
    for key, gloss in glosses.items():
        text = text.replace(f" ({network.meaning(key)})", gloss)
    if (formula := network.meaning("energy_form")).startswith("E = "):
        text = text.replace(f"energy_form = {rules.energy_form} ({formula})", formula)
    return typeset(text)


def state_name(network: Hopfield, state: State) -> str:
    """Return a state or, if it is too long to read, which pattern it is or how it begins."""
    if len(state) <= _LONGEST_PATTERN:
        return dots(state)
    for words, found in (("", state), ("negative of ", network.units.negative(state))):
        if found in network.patterns:
            return f"{words}pattern {network.patterns.index(found) + 1}"
    return dots(state[:_LONGEST_STATE]) + "…" * (len(state) > _LONGEST_STATE)


def some_of(names: Sequence[str], last: str = "and") -> str:
    """Return a few names in full, and of many just the first."""
    if len(names) == 1 or len(text := listed(names, last)) > _LONGEST_LIST:
        return names[0] + f" {last} {counted(len(names) - 1, 'other')}" * (len(names) > 1)
    return text


def reading_states(network: Hopfield | Bam) -> str:
    """Say what the marks of a state mean, where that is not plain."""
    marks = "● = +1, ○ = −1. " * (network.units is Coding.BIPOLAR)
    is_named = network.names and network.size <= _LONGEST_STATE
    return (marks + f"Units from the left: {', '.join(network.names)}." * bool(is_named)).strip()


def unit_names(network: Network, usual: Sequence[str]) -> Sequence[str]:
    """Return the user's names for these units, or else the `usual` ones."""
    if network.names and len(network.names) != len(usual):
        raise InputError(
            f"names: found {len(network.names)} for {counted(len(usual), 'unit')}. "
            "Give one for each."
        )
    return network.names or usual


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def unit_name(network: Network, unit: int) -> str:
    return network.names[unit] if network.names else f"s{subscript(unit + 1)}"


def reports_goodness(network: Network) -> bool:
    """Return whether more is better. Figures still put the best states lowest."""
    return network.conventions.energy_form == "goodness"


def energy_symbol(network: Network) -> str:
    return "G" if reports_goodness(network) else "E"


def energy_title(network: Network, evened: bool) -> str:
    """Return the title of an axis, which says if unequal steps were `evened` out."""
    name = "goodness G" if reports_goodness(network) else "energy E"
    return name + " (levels evenly spaced)" * evened


@dataclass(frozen=True)
class Numbers:
    """Prints numbers under the options `labels`, `digits` and `decimal_comma`."""

    style: Style
    labels: str | None

    @classmethod
    def of(cls, network: Network, options: Options) -> Self:
        # At T = 0 nothing else would be rounded, so the digits would go unused.
        wants_decimals = options.digits is not None and not any(options.temperature)
        labels = options.labels or ("decimal" if wants_decimals else None)
        return cls(network.style(options.digits, options.decimal_comma), labels)

    def value(self, value: Any) -> str:
        """Return a weight or an energy. One that had to be rounded starts with ≈."""
        text = self.style.number(value)
        is_long = self.labels is None and len(text) > _LONGEST_NUMBER
        if isinstance(value, Fraction) and (self.labels == "decimal" or is_long):
            digits = 4 if self.style.digits is None else self.style.digits
            decimal = replace(self.style, decimal=True).number(value)
            is_exact = (value * 10**digits).denominator == 1
            text = decimal if is_exact else f"≈{self.style.rounded(value, digits)}"
        return typeset(text)

    def share(self, share: Fraction) -> str:
        """Return a basin's share as a rounded percentage, unless labels are exact."""
        if self.labels == "exact":
            return Style().number(share)
        return f"{self.style.rounded(100 * share, 1)} %"

    def temperature(self, temperature: Fraction) -> str:
        return f"T = {self.style.temperature(temperature)}"

    def rounds(self, temperature: Fraction) -> bool:
        """Return whether probabilities at this temperature are printed as decimals."""
        return self.labels == "decimal" or (self.labels is None and temperature > 0)

    def rounding(self, temperature: Fraction) -> str:
        """Return the end of a sentence about probabilities, which says if they are rounded."""
        digits = 2 if self.style.digits is None else self.style.digits
        return f", to {counted(digits, 'decimal')}" * self.rounds(temperature)

    def probability(self, chance: Fraction | Real, temperature: Fraction) -> str:
        if isinstance(chance, Real) and self.labels == "exact":
            formula = str(chance.sympy()).replace("exp(", "e^(").replace("E", "e").replace(" ", "")
            formula = re.sub(r"\((e\^\([^()]*\))\+1\)", r"(1+\1)", formula)
            return typeset(re.sub(r"\^\((\d+)\)", r"^\1", formula))
        return replace(self.style, warm=self.rounds(temperature)).probability(chance)
