"""From an energy polynomial to a network, and back."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.puzzles import Puzzle, Quadratic, Salesman, afford_units
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Monomial, Parameter, Polynomial, natural_order, terms_of
from hopmap.exact.states import Coding
from hopmap.limits import PYTHON_STEP, afford
from hopmap.read.grammar import labelled, parse
from hopmap.read.numbers import evaluate, is_multiplied_out, read_written
from hopmap.read.plain import plain_text, shortened
from hopmap.text.formula import math
from hopmap.text.message import say, together
from hopmap.text.values import Text

_VARIABLE = re.compile(r"x([1-9]\d*)")
_MOST_TERMS_SHOWN = 60
_LONGEST_SET = 300  # Characters of an objective that is set as mathematics.
_TEMPLATES = {
    "add": "{a} + {b}",
    "subtract": "{a} - {b}",
    "multiply": "{a}·{b}",
    "divide": "{a}/{b}",
    "power": "{a}^{b}",
    "negate": "-{a}",
}
_TERM_COST = 3000 * PYTHON_STEP  # SymPy, which users get, adds up terms slowly.


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ObjectiveNet(Hopfield):
    """A network made from an energy function: a polynomial as `written`, or that of a `puzzle`."""

    written: str = ""
    puzzle: Puzzle | None = None

    def basics(self) -> list[Text]:
        return [*super().basics(), self.energy_function] if self.puzzle else super().basics()

    @property
    def energy_function(self) -> Text:
        """A sentence that gives the energy as the user or the puzzle states it."""
        if self.puzzle is None:
            return say(
                "The energy is $E = {formula}$, where $x_i$ is the value of unit $i$.",
                formula=as_written(self.written),
            )
        energy = say("The energy is {formula}.", formula=self.puzzle)
        if self.units is Coding.BIPOLAR:
            energy = say("The energy is {formula}, where $x = (s + 1)/2$.", formula=self.puzzle)
        if isinstance(self.puzzle, Salesman) and self.puzzle.penalty != Polynomial.symbol("A"):
            return together(energy, say("The penalty is $A = {value}$.", value=self.puzzle.penalty))
        return energy


def puzzle_of(network: Hopfield) -> Puzzle:
    if isinstance(network, ObjectiveNet) and network.puzzle:
        return network.puzzle
    raise InputError('this needs a puzzle. Give one, such as puzzle = "4 queens", or distances.')


def salesman_of(network: Hopfield) -> Salesman:
    if not isinstance(puzzle := puzzle_of(network), Salesman):
        raise InputError("only the travelling salesman has a penalty. Give 'distances'.")
    return puzzle


def read_polynomial(raw: object, units: Coding) -> Parameter:
    """Read a polynomial in x1, x2, ..., and drop the powers that the units cannot tell apart.

    >>> read_polynomial("E = (x1 + X_2 - 1)^2", Coding.BINARY)
    2*x1*x2 - x1 - x2 + 1
    """
    return _reduced(_written(raw), units)


def right_side(text: str) -> str:
    """Return a polynomial without ``E =``, and with each unit spelled like x1."""
    _, formula = labelled(plain_text(text))[-1]
    return re.sub(r"[xX]_?(\d+)", r" x\1", formula).strip()


def as_written(text: str) -> object:
    """Return a polynomial as a formula, with its products left as they stand."""
    if len(text) > _LONGEST_SET:
        return right_side(text)

    def formula(node: Any) -> object:
        if node.data in ("number", "name"):
            return evaluate(node.children[0])
        if node.data == "call":
            return math("{f}({x})", f=str(node.children[0]), x=formula(node.children[1]))
        if node.data == "divide" and (top := node.children[0]).data == "negate":
            return math("-{a}/{b}", a=formula(top.children[0]), b=formula(node.children[1]))
        template = _TEMPLATES[node.data]
        if node.data == "multiply" and not _starts_with_number(node.children[1]):
            template = "{a}{b}"
        return math(template, **dict(zip("ab", map(formula, node.children), strict=False)))

    return formula(parse(right_side(text), "sum"))


def _starts_with_number(node: Any) -> bool:
    is_product = node.data in ("multiply", "power", "divide")
    return (
        _starts_with_number(node.children[0]) if is_product else node.data in ("number", "negate")
    )


def is_expanded(raw: object, network: Hopfield) -> bool:
    """Return whether an answer has multiplied out the formula that the network was given by."""
    if not isinstance(network, ObjectiveNet):
        return True
    text = right_side(str(raw))
    if "(" in network.written and parse(text, "sum") == parse(right_side(network.written), "sum"):
        return False
    return is_multiplied_out(text, _VARIABLE.fullmatch)


def _written(raw: object) -> Parameter:
    raw = right_side(raw) if isinstance(raw, str) else raw
    if not isinstance(value := read_written(raw).value, Fraction | Polynomial):
        raise InputError(f"'{shortened(raw)}' is not a polynomial. Write one like x1*x2 - 2*x1.")
    return value


def _reduced(polynomial: Parameter, units: Coding) -> Parameter:
    """Use x² = x on binary units, and x² = 1 on bipolar ones."""

    def reduced(monomial: Monomial) -> Monomial:
        names: list[str] = []
        for name, power in Counter(monomial).items():
            least = 1 if units is Coding.BINARY else power % 2
            names += [name] * (least if _VARIABLE.fullmatch(name) else power)
        return tuple(names)

    return Polynomial.of((reduced(term), factor) for term, factor in terms_of(polynomial).items())


def _units_in(monomial: Monomial) -> tuple[int, ...]:
    return tuple(int(match[1]) - 1 for name in monomial if (match := _VARIABLE.fullmatch(name)))


def read_objective(raw: object, units: Coding, least_size: int) -> Quadratic:
    """Return the weights, thresholds and constant whose standard energy is the polynomial."""
    written = _written(raw)
    terms = terms_of(written)
    for name in sorted({name for monomial in terms for name in monomial}):
        if not _VARIABLE.fullmatch(name) and (not re.fullmatch(r"[^\W\d]", name) or name in "xT"):
            raise InputError(
                f"'{shortened(name)}' is not a unit. Call the units x1, x2, ...; an unknown "
                "factor is one letter other than e and T, as in A*x1."
            )
    size = max([least_size, *(unit + 1 for monomial in terms for unit in _units_in(monomial))])
    if not size:
        raise InputError(f"'{shortened(raw)}' names no unit. Write one like x1*x2 - 2*x1.")
    afford_units(size)
    factors = _factors(_reduced(written, units))
    bonds = np.zeros((size, size), object)
    for pair, factor in factors.items():
        if len(pair) == 2:
            bonds[pair] = bonds[pair[::-1]] = -factor
    thresholds = tuple(factors[unit,] for unit in range(size))
    return Quadratic(Matrix.of(bonds), thresholds, factors[()])


def _factors(polynomial: Parameter) -> dict[tuple[int, ...], Parameter]:
    """Return the factor of each product of units."""
    factors: dict[tuple[int, ...], Parameter] = defaultdict(Fraction)
    for monomial, factor in terms_of(polynomial).items():
        units = _units_in(monomial)
        unknowns = tuple(name for name in monomial if not _VARIABLE.fullmatch(name))
        if len(units) > 2 or len(unknowns) > 1:
            term = Polynomial({monomial: factor})
            degree = "cubic" if len(units) == 3 else f"of degree {len(units)}"
            raise InputError(
                f"the term {term} is {degree}, but a weight joins only two units. Remove it, or "
                "let a new unit stand for the product of two."
                if len(units) > 2
                else f"the term {term} multiplies unknowns. Use one letter for their product."
            )
        factors[units] += Polynomial.of([(unknowns, factor)])
    return factors


def energy_polynomial(network: Hopfield, form: str = "standard") -> Parameter:
    """Return the energy in x1, x2, ..., in an `energy_form`, with no square left in it."""
    numerators = network.weights.numerators
    terms = int(np.count_nonzero(np.triu(numerators != 0) | np.tril(numerators != 0).T))
    afford("Writing the energy as a polynomial", _TERM_COST * terms, "Ask for the weights.")
    share = Fraction(-1, (1 if form == "no-half" else 2) * network.weights.denominator)
    parts: list[tuple[tuple[int, ...], Any]] = [
        *(
            ((i, j), share * numerators.item(i, j))
            for i, j in np.argwhere(numerators != 0).tolist()
        ),
        *(((unit,), -offset) for unit, offset in enumerate(network.offsets)),
        ((), network.constant),
    ]
    energy = Polynomial.of(
        (tuple(sorted([*unknowns, *(f"x{unit + 1}" for unit in units)], key=natural_order)), factor)
        for units, parameter in parts
        for unknowns, factor in terms_of(parameter).items()
    )
    return _reduced(-energy if form == "goodness" else energy, network.units)


def short_polynomial(network: Hopfield, form: str = "standard") -> Parameter | None:
    """Return the energy as a polynomial, unless that is too long to read."""
    if np.count_nonzero(network.weights.numerators != 0) + network.size > 3 * _MOST_TERMS_SHOWN:
        return None
    energy = energy_polynomial(network, form)
    return energy if len(terms_of(energy)) <= _MOST_TERMS_SHOWN else None
