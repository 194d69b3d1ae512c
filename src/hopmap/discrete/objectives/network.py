"""Networks from an energy function, which is a polynomial or that of a puzzle; and the way back."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations
from typing import Any, Literal, NamedTuple

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.polynomial import Monomial, Parameter, Polynomial, natural_order, terms_of
from hopmap.exact.real import total
from hopmap.exact.states import Coding
from hopmap.kernels.landscape import ground_states
from hopmap.limits import PYTHON_STEP, afford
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
_PAIR_COST = 50 * PYTHON_STEP  # Of building one weight; 1,024 units can be afforded.
_SALESMAN_REMEDY = "Use at most 6 cities, or ask for the energy of single states."
SQUARES = {
    Coding.BINARY: say("Multiply out, and use $x_i^2 = x_i$ for binary units."),
    Coding.BIPOLAR: say("Multiply out, and use $x_i^2 = 1$ for bipolar units."),
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ObjectiveNet(Hopfield):
    """A network made from an energy function: a polynomial as `written`, or that of a `puzzle`."""

    written: str = ""
    puzzle: "Puzzle | None" = None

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


class Quadratic(NamedTuple):
    """The energy −½·sᵀWs + θ·s + constant, where W is symmetric with a zero diagonal."""

    weights: Matrix
    thresholds: Row
    constant: Parameter

    def bipolar(self) -> "Quadratic":
        """Return the energy of ±1 units that equals this one of 0/1 units, with x = (s + 1)/2."""
        sums = self.weights.times(np.ones(len(self.weights), np.int64))
        pairs = zip(self.thresholds, sums, strict=True)
        return Quadratic(
            self.weights.scaled(Fraction(1, 4)),
            tuple(threshold / 2 - bonds / 4 for threshold, bonds in pairs),
            self.constant + total(self.thresholds) / 2 - total(sums) / 8,
        )


def _afford_units(size: int) -> None:
    remedy = "Use at most 1,024 units, numbered without gaps."
    afford("A network from an energy function", _PAIR_COST * size**2, remedy)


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
    _afford_units(size)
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
        term = Polynomial({monomial: factor})
        if len(units) > 2:
            degree = "cubic" if len(units) == 3 else f"of degree {len(units)}"
            raise InputError(
                f"the term {term} is {degree}, but a weight joins only two units. Remove it, or "
                "let a new unit stand for the product of two."
            )
        if len(unknowns) > 1:
            raise InputError(f"the term {term} multiplies unknowns. Use one letter for them.")
        factors[units] += Polynomial.of([(unknowns, factor)])
    return factors


def read_polynomial(raw: object, units: Coding) -> Parameter:
    """Read a polynomial in x1, x2, ..., and drop the powers that the units cannot tell apart.

    >>> read_polynomial("E = (x1 + X_2 - 1)^2", Coding.BINARY)
    2*x1*x2 - x1 - x2 + 1
    """
    return _reduced(_written(raw), units)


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


def is_expanded(raw: object, network: Hopfield) -> bool:
    """Return whether an answer has multiplied out the formula that the network was given by."""
    if not isinstance(network, ObjectiveNet):
        return True
    text = _right_side(str(raw))
    if "(" in network.written and parse(text, "sum") == parse(_right_side(network.written), "sum"):
        return False
    return is_multiplied_out(text, _VARIABLE.fullmatch)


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


def energy_polynomial(network: Hopfield, form: str = "standard") -> Parameter:
    """Return the energy in x1, x2, ..., in an `energy_form`, with no square left in it."""
    numerators = network.weights.numerators
    bonds = np.triu(numerators) + np.tril(numerators, -1).T
    pairs = np.argwhere(bonds != 0).tolist()
    afford("Writing the energy as a polynomial", _TERM_COST * len(pairs), "Ask for the weights.")
    share = Fraction(-1, (1 if form == "no-half" else 2) * network.weights.denominator)
    names = [f"x{unit + 1}" for unit in range(network.size)]
    parts: list[tuple[Monomial, Parameter]] = [
        *(((names[i], names[j]), share * bonds.item(i, j)) for i, j in pairs),
        *(((name,), -offset) for name, offset in zip(names, network.offsets, strict=True)),
        ((), network.constant),
    ]
    energy = Polynomial.of(
        (tuple(sorted(unknowns + units, key=natural_order)) if unknowns else units, factor)
        for units, parameter in parts
        for unknowns, factor in terms_of(parameter).items()
    )
    if network.weights.has_diagonal:
        energy = _reduced(energy, network.units)
    return -energy if form == "goodness" else energy


def short_polynomial(network: Hopfield, form: str = "standard") -> Parameter | None:
    """Return the energy as a polynomial, unless that is too long to read."""
    if np.count_nonzero(network.weights.numerators != 0) + network.size > 3 * _MOST_TERMS_SHOWN:
        return None
    energy = energy_polynomial(network, form)
    return energy if len(terms_of(energy)) <= _MOST_TERMS_SHOWN else None


def read_puzzle(keys: Mapping[str, Any]) -> "Puzzle | None":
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
            return KOfN(read_whole(match[1]), read_whole(match[2], 1))
        if match := re.fullmatch(r"(\d+) (rook|queen)s?", " ".join(sorted(name.split()))):
            return Board("rooks" if match[2] == "rook" else "queens", read_whole(match[1], 1))
        raise InputError(
            f"'{shortened(keys['puzzle'])}' is not a puzzle. "
            'Write one like "2 of 5", "4 rooks", "8 queens" or "salesman".'
        )


def _read_salesman(keys: Mapping[str, Any]) -> "Salesman":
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


def puzzle_of(network: Hopfield) -> "Puzzle":
    if isinstance(network, ObjectiveNet) and network.puzzle:
        return network.puzzle
    raise InputError('this needs a puzzle. Give one, such as puzzle = "4 queens", or distances.')


def salesman_of(network: Hopfield) -> "Salesman":
    if not isinstance(puzzle := puzzle_of(network), Salesman):
        raise InputError("only the travelling salesman has a penalty. Give 'distances'.")
    return puzzle


class Puzzle(ABC):
    """A puzzle on 0/1 units x. Batches of states have a row for each, true where on."""

    @abstractmethod
    def energy(self) -> Quadratic: ...

    @abstractmethod
    def formula(self) -> Text:
        """Return the energy as a textbook states it."""

    @property
    @abstractmethod
    def meaning(self) -> Text:
        """A sentence on what the units stand for, and what solves the puzzle."""

    @abstractmethod
    def solved(self, on: BoolArray) -> BoolArray:
        """Return which states obey every rule of the puzzle."""


@dataclass(frozen=True)
class KOfN(Puzzle):
    """Exactly `k` of `size` units are on."""

    k: int
    size: int

    def __post_init__(self) -> None:
        _afford_units(self.size)
        if self.k > self.size:
            raise InputError(
                f"{self.k} of {self.size} units cannot be on. Write the smaller first."
            )

    def energy(self) -> Quadratic:
        weights = Matrix(2 * np.eye(self.size, dtype=np.int64) - 2)
        return Quadratic(weights, (Fraction(1 - 2 * self.k),) * self.size, Fraction(self.k**2))

    def formula(self) -> Text:
        return math("E = (Σ_i x_i - {k})^2", k=self.k)

    @property
    def meaning(self) -> Text:
        return say("In a solution, the number of units that are on is {k}.", k=self.k)

    def solved(self, on: BoolArray) -> BoolArray:
        return np.asarray(on.sum(axis=1) == self.k)


def _gaps(side: int) -> tuple[IntArray, IntArray]:
    """Return how many rows and how many columns lie from each square to each."""
    _afford_units(side**2)
    row, column = np.divmod(np.arange(side**2, dtype=np.int64), side)
    return row - row[:, None], column - column[:, None]


@dataclass(frozen=True)
class Board(Puzzle):
    """As many pieces as the board has rows, none attacking another."""

    pieces: Literal["rooks", "queens"]
    side: int

    def _attacks(self) -> BoolArray:
        down, across = _gaps(self.side)
        diagonal = (abs(down) == abs(across)) & (down != 0) & (self.pieces == "queens")
        return np.asarray(((down == 0) ^ (across == 0)) | diagonal)

    def energy(self) -> Quadratic:
        weights = Matrix(-2 * self._attacks().astype(np.int64))
        return Quadratic(weights, (Fraction(-1),) * self.side**2, Fraction(0))

    def formula(self) -> Text:
        pairs, pieces = say("attacking pairs"), say("pieces placed")
        return math("E = 2·({pairs}) - ({pieces})", pairs=pairs, pieces=pieces)

    @property
    def meaning(self) -> Text:
        board = say(
            "The units are the squares of a ${side}×{side}$ board, row by row.", side=self.side
        )
        rules = {
            "rooks": say("A solution has a rook in each row, and none attacks another."),
            "queens": say("A solution has a queen in each row, and none attacks another."),
        }
        return together(board, rules[self.pieces])

    def solved(self, on: BoolArray) -> BoolArray:
        attacked = on.astype(np.float32) @ self._attacks() > 0
        return np.asarray((on.sum(axis=1) == self.side) & ~(attacked & on).any(axis=1))


VIOLATIONS = math("[Σ_c (Σ_p x_(cp) - 1)^2 + Σ_p (Σ_c x_(cp) - 1)^2]")


@dataclass(frozen=True)
class Salesman(Puzzle):
    """The travelling salesman. Row c of `distances` holds the distances from city c."""

    distances: Matrix
    penalty: Parameter

    @property
    def cities(self) -> int:
        return len(self.distances)

    def energy(self) -> Quadratic:
        down, across = _gaps(self.cities)
        city = np.arange(self.cities**2) // self.cities
        legs = -np.array(list(self.distances), object)[np.ix_(city, city)]
        onward = across % self.cities == 1
        bonds = np.where(onward, legs, np.where(onward.T, legs.T, 0))
        bonds[(down == 0) ^ (across == 0)] = -2 * self.penalty
        thresholds = (-2 * self.penalty,) * self.cities**2
        return Quadratic(Matrix.of(bonds), thresholds, 2 * self.cities * self.penalty)

    def formula(self) -> Text:
        return math("E = {length} + A·{violations}", length=say("length"), violations=VIOLATIONS)

    @property
    def meaning(self) -> Text:
        return say(
            "The units form a ${side}×{side}$ table, row by row: $x_(cp)$ is 1 if city $c$ is stop "
            "$p$ of the round trip. A valid tour has one unit on in each row and each column.",
            side=self.cities,
        )

    def violations(self, on: BoolArray) -> IntArray:
        """Return Σ(row − 1)² + Σ(column − 1)² of each state."""
        tables = on.reshape(-1, self.cities, self.cities)
        rows, columns = (((tables.sum(axis) - 1) ** 2).sum(axis=1) for axis in (2, 1))
        return np.asarray(rows + columns)

    def solved(self, on: BoolArray) -> BoolArray:
        return np.asarray(self.violations(on) == 0)

    def length(self, on: BoolArray) -> Fraction:
        """Return the distance from every city at a stop to every city at the next, in one state."""
        table = on.reshape(self.cities, self.cities).astype(np.int64)
        legs = (table @ np.roll(table, -1, axis=1).T).astype(object)
        return Fraction((legs * self.distances.numerators).sum(), self.distances.denominator)


Tour = tuple[int, ...]
"""The cities in the order of the trip, counted from 0 and starting with 0."""


def tour_of(puzzle: Salesman, on: BoolArray) -> Tour:
    """Return the trip of a valid state. If the way back is as long, both directions are one."""
    stops = on.reshape(puzzle.cities, -1).argmax(axis=0)
    return _directed(puzzle, tuple(np.roll(stops, -int(stops.argmin())).tolist()))


def _directed(puzzle: Salesman, tour: Tour) -> Tour:
    return min(tour, (0, *tour[:0:-1])) if puzzle.distances.is_symmetric else tour


def tour_lengths(puzzle: Salesman) -> dict[Tour, Fraction]:
    """Return the length of every trip, the shortest first."""
    # The searches that follow may visit a few in every hundred of all the states.
    afford("The exact range of the penalty", 2 ** (puzzle.cities**2) // 16, _SALESMAN_REMEDY)
    tours = sorted(
        {_directed(puzzle, (0, *rest)) for rest in permutations(range(1, puzzle.cities))}
    )
    lengths = {tour: puzzle.length(np.eye(puzzle.cities, dtype=bool)[:, tour]) for tour in tours}
    return dict(sorted(lengths.items(), key=lambda item: item[1]))


@dataclass(frozen=True)
class Rival:
    """A state that is no tour, and whose energy is the `shortest` length at A = `penalty`."""

    on: BoolArray
    length: Fraction
    violations: int
    shortest: Fraction

    @property
    def penalty(self) -> Fraction:
        return (self.shortest - self.length) / self.violations


def last_rival(puzzle: Salesman) -> Rival:
    """Return the invalid state that needs the largest A to rise above the shortest tours.

    At a rival's own penalty, any state of less energy is a rival with a larger one (Dinkelbach's
    method). So a few searches for ground states stand in for a pass over all states.
    """
    shortest = min(tour_lengths(puzzle).values())

    def rival_of(on: BoolArray) -> Rival:
        return Rival(on, puzzle.length(on), int(puzzle.violations(on)[0]), shortest)

    rival = rival_of(np.zeros(puzzle.cities**2, bool))
    while rival.penalty:
        energy = replace(puzzle, penalty=rival.penalty).energy()
        network = Hopfield(units=Coding.BINARY, **energy._asdict())
        lowest = rival_of(ground_states(network.integers)[0])
        if lowest.length + rival.penalty * lowest.violations == shortest:
            break
        rival = lowest
    return rival
