"""A network that is given by its energy function: how that is read, and how it is stated."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.polynomials import Quadratic, is_unit, quadratic_of, reduced
from hopmap.discrete.objectives.puzzles import Board, KOfN, Puzzle, Salesman
from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter, Polynomial, terms_of
from hopmap.exact.states import Coding
from hopmap.networks.build import read_key
from hopmap.read.distances import read_distances
from hopmap.read.grammar import labelled, parse
from hopmap.read.links import Qubo
from hopmap.read.numbers import (
    evaluate,
    is_multiplied_out,
    read_parameter,
    read_whole,
    read_written,
)
from hopmap.read.plain import plain_text, shortened
from hopmap.text.formula import math
from hopmap.text.message import say, together
from hopmap.text.values import Text

KEYS = ("puzzle", "distances", "penalty")
_LONGEST_SET = 300  # Characters of an objective that is set as mathematics.
_TEMPLATES = {
    "add": "{a} + {b}",
    "subtract": "{a} - {b}",
    "multiply": "{a}·{b}",
    "divide": "{a}/{b}",
    "power": "{a}^{b}",
    "negate": "-{a}",
}
VIOLATIONS = math("[Σ_c (Σ_p x_(cp) - 1)^2 + Σ_p (Σ_c x_(cp) - 1)^2]")
SQUARES = {
    Coding.BINARY: say("Multiply out, and use $x_i^2 = x_i$ for binary units."),
    Coding.BIPOLAR: say("Multiply out, and use $x_i^2 = 1$ for bipolar units."),
}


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
        energy = say("The energy is {formula}.")
        if self.units is Coding.BIPOLAR:
            energy = say("The energy is {formula}, where $x = (s + 1)/2$.")
        energy = energy.filled(formula=_energy_formula(self.puzzle))
        if isinstance(self.puzzle, Salesman) and self.puzzle.penalty != Polynomial.symbol("A"):
            return together(energy, say("The penalty is $A = {value}$.", value=self.puzzle.penalty))
        return energy


def _energy_formula(puzzle: Puzzle) -> Text:
    """Return the energy as a textbook states it."""
    if isinstance(puzzle, KOfN):
        return math("E = (Σ_i x_i - {k})^2", k=puzzle.k)
    if isinstance(puzzle, Board):
        pairs, pieces = say("attacking pairs"), say("pieces placed")
        return math("E = 2·({pairs}) - ({pieces})", pairs=pairs, pieces=pieces)
    return math("E = {length} + A·{violations}", length=say("length"), violations=VIOLATIONS)


def meaning_of(puzzle: Puzzle) -> Text:
    """Return a sentence on what the units stand for, and what solves the puzzle."""
    if isinstance(puzzle, KOfN):
        return say("In a solution, the number of units that are on is {k}.", k=puzzle.k)
    if isinstance(puzzle, Board):
        board = say("The units are the squares of a ${side}×{side}$ board, row by row.")
        rule = say("A solution has a rook in each row, and none attacks another.")
        if puzzle.pieces == "queens":
            rule = say("A solution has a queen in each row, and none attacks another.")
        return together(board.filled(side=puzzle.side), rule)
    return say(
        "The units form a ${side}×{side}$ table, row by row: $x_(cp)$ is 1 if city $c$ is stop "
        "$p$ of the round trip. A valid tour has one unit on in each row and each column.",
        side=puzzle.cities,
    )


def as_written(text: str) -> object:
    """Return a polynomial as a formula, with its products left as they stand."""
    if len(text) > _LONGEST_SET:
        return _right_side(text)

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

    return formula(parse(_right_side(text), "sum"))


def _starts_with_number(node: Any) -> bool:
    while node.data in ("multiply", "power", "divide"):
        node = node.children[0]
    return node.data in ("number", "negate")


def read_objective(raw: object, units: Coding, least_size: int) -> Quadratic:
    """Return the weights, thresholds and constant whose standard energy is the polynomial."""
    written = _written(raw)
    names = {name for monomial in terms_of(written) for name in monomial}
    for name in sorted(names):
        if not is_unit(name) and (len(name) > 1 or name in "xT"):
            raise InputError(
                f"'{shortened(name)}' is not a unit. Call the units x1, x2, ...; an unknown "
                "factor is one letter other than e and T, as in A*x1."
            )
    size = max([least_size, *(int(name[1:]) for name in names if is_unit(name))])
    if not size:
        raise InputError(f"'{shortened(raw)}' names no unit. Write one like x1*x2 - 2*x1.")
    return quadratic_of(reduced(written, units), size)


def read_polynomial(raw: object, units: Coding) -> Parameter:
    """Read a polynomial in x1, x2, ..., and drop the powers that the units cannot tell apart.

    >>> read_polynomial("E = (x1 + X_2 - 1)^2", Coding.BINARY)
    2*x1*x2 - x1 - x2 + 1
    """
    return reduced(_written(raw), units)


def _right_side(text: str) -> str:
    """Return a polynomial without ``E =``, and with each unit spelled like x1."""
    _, formula = labelled(plain_text(text))[-1]
    return re.sub(r"[xX]_?(\d+)", r" x\1", formula).strip()


def _written(raw: object) -> Parameter:
    if isinstance(raw, Qubo):
        return raw.polynomial
    raw = _right_side(raw) if isinstance(raw, str) else raw
    if not isinstance(value := read_written(raw).value, Fraction | Polynomial):
        raise InputError(f"'{shortened(raw)}' is not a polynomial. Write one like x1*x2 - 2*x1.")
    return value


def is_expanded(raw: object, network: Hopfield) -> bool:
    """Return whether an answer has multiplied out the formula that the network was given by."""
    if not isinstance(network, ObjectiveNet):
        return True
    text = _right_side(str(raw))
    if "(" in network.written and parse(text, "sum") == parse(_right_side(network.written), "sum"):
        return False
    return is_multiplied_out(text, is_unit)


def read_puzzle(keys: Mapping[str, Any]) -> Puzzle | None:
    """Return the puzzle that `keys` state, if they state one. Distances imply the salesman."""
    if not keys.keys() & KEYS:
        return None
    name = " ".join(re.findall(r"^\s*-|\d+|[^\W\d_]+", str(keys.get("puzzle", "salesman")).lower()))
    if re.fullmatch(r"(travell?ing )?sales(man|person)|tsp", name):
        return _read_salesman(keys)
    if extra := [key for key in KEYS[1:] if key in keys]:
        raise InputError(f'{extra[0]}: it is only for puzzle = "salesman". Remove one of them.')
    with located("puzzle"):
        if match := re.fullmatch(r"(\d+) (?:out )?of (\d+)", name):
            k, size = read_whole(match[1]), read_whole(match[2], 1)
            if k > size:
                raise InputError(f"{k} of {size} units cannot be on. Write the smaller first.")
            return KOfN(k, size)
        if match := re.fullmatch(r"(\d+) (rook|queen)s?", " ".join(sorted(name.split()))):
            return Board("rooks" if match[2] == "rook" else "queens", read_whole(match[1], 1))
        raise InputError(
            f"'{shortened(keys['puzzle'])}' is not a puzzle. "
            'Write one like "2 of 5", "4 rooks", "8 queens" or "salesman".'
        )


def _read_salesman(keys: Mapping[str, Any]) -> Salesman:
    if (distances := read_key(keys, "distances", _read_distances)) is None:
        raise InputError("distances: they are missing. Give a matrix with a row for each city.")
    penalty = read_key(keys, "penalty", read_parameter)
    if penalty is None:
        penalty = 2 * max(map(max, distances)) or Fraction(1)
    return Salesman(distances, penalty)


def _read_distances(raw: object) -> Matrix:
    distances = read_distances(raw)
    rows, columns = distances.shape
    if rows != columns or rows < 3:
        raise InputError(
            f"the matrix is {rows} by {columns}. Give a row and a column for each of at least "
            "3 cities."
        )
    if distances.is_symbolic or (distances.numerators < 0).any() or distances.has_diagonal:
        raise InputError("each must be a number from 0 up, with 0 from a city to itself.")
    return distances


def puzzle_of(network: Hopfield) -> Puzzle:
    if isinstance(network, ObjectiveNet) and network.puzzle:
        return network.puzzle
    raise InputError('this needs a puzzle. Give one, such as puzzle = "4 queens", or distances.')


def salesman_of(network: Hopfield) -> Salesman:
    if not isinstance(puzzle := puzzle_of(network), Salesman):
        raise InputError("only the travelling salesman has a penalty. Give 'distances'.")
    return puzzle
