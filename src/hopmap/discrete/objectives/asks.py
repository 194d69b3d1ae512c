"""Asks about energy functions and puzzles."""

import re
from fractions import Fraction
from typing import Any

from hopmap.asks.ask import Ask
from hopmap.asks.compounds import STATES
from hopmap.asks.kinds import CORRECT, Comparison, Context, Kind
from hopmap.asks.scalars import Number
from hopmap.discrete.objectives.objective import objective, read_polynomial
from hopmap.discrete.objectives.tours import critical_penalty, solutions
from hopmap.errors import InputError
from hopmap.exact.polynomial import Parameter, Polynomial, natural_order, terms_of
from hopmap.text.style import Style


class _Energy(Kind):
    """A polynomial in x1, x2, ... Two are equal if they agree on every state."""

    def read(self, raw: object, context: Context) -> Parameter:
        polynomial, network = read_polynomial(raw, context.network.units), context.network
        known = {*network.symbols, *(f"x{unit + 1}" for unit in range(network.size))}
        if foreign := {name for term in terms_of(polynomial) for name in term} - known:
            raise InputError(f"'{min(foreign)}' is not a unit. Use x1 to x{network.size}.")
        return polynomial

    def compare(self, answer: Parameter, truth: Any, context: Context) -> Comparison:
        given, true = terms_of(answer), terms_of(_polynomial(truth))
        if not (wrong := [term for term in {*given, *true} if given.get(term) != true.get(term)]):
            return CORRECT
        term = min(wrong, key=lambda term: (-len(term), [*map(natural_order, term)]))
        name = f"the factor of {'*'.join(term)}" if term else "the constant"
        return Comparison(
            "wrong", f"{name} should be {context.network.style().number(true.get(term, 0))}"
        )

    def show(self, value: Any, style: Style) -> str:
        return style.number(_polynomial(value))


def _polynomial(value: Any) -> Parameter:
    """Return the polynomial of a SymPy sum of products, and a number as it is."""
    if isinstance(value, Fraction):
        return value
    return Polynomial.of(
        (
            tuple(sorted(map(str, term.free_symbols), key=natural_order)),
            Fraction(factor.p, factor.q),
        )
        for term, factor in value.as_coefficients_dict().items()
    )


class _Penalty(Number):
    """The bound, which may be written as the range ``A > 5/2``."""

    def read(self, raw: object, context: Context) -> Any:
        return super().read(re.sub(r"^\s*A\s*>", "", raw) if isinstance(raw, str) else raw, context)


ASKS = [
    Ask(
        "objective",
        objective,
        _Energy(),
        "The energy as a polynomial in x1, x2, ...",
        conventions=("energy_form",),
        symbolic=True,
        wording="Write the energy as a polynomial in the units' values.",
        terms="Call them x1, x2, ..., and multiply it out.",
    ),
    Ask(
        "solutions",
        solutions,
        STATES,
        "The stable states that obey every rule of the puzzle; of the salesman, the valid tours.",
        conventions=("tie",),
        wording="Which stable states solve the puzzle?",
    ),
    Ask(
        "critical_penalty",
        critical_penalty,
        _Penalty(),
        "The salesman's ground states are exactly the shortest tours if and only if A exceeds it.",
        symbolic=True,
        wording="Above which penalty A are the states of least energy exactly the shortest tours?",
    ),
]
