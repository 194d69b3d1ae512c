"""Numbers and states as figures print them."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from hopmap.figures.options import Options
from hopmap.models.network import Network
from hopmap.notation.real import Real
from hopmap.notation.style import Style, subscript

_DOTS = str.maketrans("-+", "○●")
_LONGEST_NUMBER = 12


def dots(state: str) -> str:
    """Return a bipolar state as ○●●, since runs of + and − fuse into a bar."""
    return state.translate(_DOTS)


def typeset(text: str) -> str:
    """Return a formula or a number with the true minus sign."""
    return re.sub(r"(?<![a-z]{2})-", "−", text).replace("*", "·")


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
        return cls(network.style(options.digits, options.decimal_comma), options.labels)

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
        return f"T = {replace(self.style, decimal=True).number(temperature)}"

    def rounds(self, temperature: Fraction) -> bool:
        """Return whether probabilities at this temperature are printed as decimals."""
        return self.labels == "decimal" or (self.labels is None and temperature > 0)

    def probability(self, chance: Fraction | Real, temperature: Fraction) -> str:
        if isinstance(chance, Real) and self.labels == "exact":
            return typeset(
                str(chance.sympy()).replace("exp(", "e^(").replace("E", "e").replace(" ", "")
            )
        return replace(self.style, warm=self.rounds(temperature)).probability(chance)
