"""Polynomials with rational coefficients: symbolic parameters and energy functions."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from hopmap.limits import PYTHON_STEP, afford

if TYPE_CHECKING:
    import sympy

_WORK_PER_TERM = 240 * PYTHON_STEP
"""With what is then done to each term: sorting, substituting and printing."""

Monomial = tuple[str, ...]
"""Names in natural order, each as often as its power; empty for the constant term."""

Parameter: TypeAlias = Union[Fraction, "Polynomial"]


@lru_cache(maxsize=1 << 15)
def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts x2 before x10."""
    return [(text, int(digits or 0)) for text, digits in re.findall(r"(\D+)(\d*)", name)]


class Polynomial:
    """A polynomial that is not constant: arithmetic that cancels every symbol gives a Fraction.

    >>> a = Polynomial.symbol("a")
    >>> (a + 1) * (a - 1), a - a
    (a^2 - 1, Fraction(0, 1))
    """

    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Monomial, Fraction]) -> None:
        self.terms = terms

    @staticmethod
    def symbol(name: str) -> "Polynomial":
        return Polynomial({(name,): Fraction(1)})

    @staticmethod
    def of(terms: Iterable[tuple[Monomial, Fraction]]) -> Parameter:
        """Collect like terms."""
        sums: dict[Monomial, Fraction] = {}
        for monomial, factor in terms:
            sums[monomial] = sums[monomial] + factor if monomial in sums else factor
        kept = {monomial: factor for monomial, factor in sums.items() if factor}
        return Polynomial(kept) if any(kept) else kept.get((), Fraction(0))

    @property
    def symbols(self) -> set[str]:
        return {name for monomial in self.terms for name in monomial}

    @property
    def degree(self) -> int:
        return max(map(len, self.terms))

    def substitute(self, values: Mapping[str, Parameter]) -> Parameter:
        """Replace the symbols that `values` names."""
        return Polynomial.of(
            term
            for monomial, factor in self.terms.items()
            for term in terms_of(
                prod((values.get(x, Polynomial.symbol(x)) for x in monomial), start=factor)
            ).items()
        )

    def sorted_terms(self) -> list[tuple[Monomial, Fraction]]:
        """Return the terms, highest degree first."""
        return sorted(
            self.terms.items(), key=lambda term: (-len(term[0]), [*map(natural_order, term[0])])
        )

    def sympy(self) -> "sympy.Expr":
        import sympy

        return sympy.Add(
            *(sympy.Mul(c, *map(sympy.Symbol, monomial)) for monomial, c in self.terms.items())
        )

    _sympy_ = sympy

    def __add__(self, other: int | Parameter) -> Parameter:
        terms = defaultdict(Fraction, self.terms)
        for monomial, factor in terms_of(other).items():
            terms[monomial] += factor
            if not terms[monomial]:
                del terms[monomial]
        return Polynomial(dict(terms)) if any(terms) else terms[()]

    def __mul__(self, other: int | Parameter) -> Parameter:
        factors = terms_of(other)
        work = _WORK_PER_TERM * len(self.terms) * len(factors)
        afford("Expanding a product", work, "Write the polynomial more simply.")
        return Polynomial.of(
            (tuple(sorted(left + right, key=natural_order)) if right else left, x * y)
            for left, x in self.terms.items()
            for right, y in factors.items()
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Polynomial":
        return Polynomial({monomial: -factor for monomial, factor in self.terms.items()})

    def __sub__(self, other: int | Parameter) -> Parameter:
        return self + -other

    def __rsub__(self, other: int | Parameter) -> Parameter:
        return -self + other

    def __truediv__(self, other: int | Fraction) -> Parameter:
        return self * (Fraction(1) / other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def typed(self, write: Callable[[Fraction], str] = str) -> str:
        """Return the polynomial as people type it, with `write` for its numbers."""
        text = ""
        for monomial, factor in self.sorted_terms():
            parts = [x if k == 1 else f"{x}^{k}" for x, k in Counter(monomial).items()]
            if abs(factor) != 1 or not monomial:
                parts.insert(0, write(abs(factor)))
            text += f" {'-' if factor < 0 else '+'} {'*'.join(parts)}"
        return text[3:] if text.startswith(" +") else f"-{text[3:]}"

    def __repr__(self) -> str:
        return self.typed()


def terms_of(value: int | Parameter) -> Mapping[Monomial, Fraction]:
    """Return the terms of a polynomial or a number."""
    if isinstance(value, Polynomial):
        return value.terms
    return {(): value if isinstance(value, Fraction) else Fraction(int(value))} if value else {}


def for_users(value: Parameter) -> Any:
    """Return a number as it is, and a polynomial as a SymPy expression."""
    return value.sympy() if isinstance(value, Polynomial) else value
