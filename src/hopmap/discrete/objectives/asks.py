"""Asks about energy functions and puzzles, each with its working."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.compounds import STATES
from hopmap.asks.kinds import CORRECT, Comparison, Context, Kind, NumberKind
from hopmap.discrete.learning.working import more_rows
from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.network import (
    SQUARES,
    VIOLATIONS,
    ObjectiveNet,
    is_expanded,
    meaning_of,
    puzzle_of,
    read_polynomial,
    salesman_of,
)
from hopmap.discrete.objectives.polynomials import energy_polynomial, short_polynomial
from hopmap.discrete.objectives.puzzles import last_rival
from hopmap.errors import InputError
from hopmap.exact.polynomial import Parameter, Polynomial, for_users, natural_order, terms_of
from hopmap.exact.states import State
from hopmap.kernels.stable import stable_states
from hopmap.read.words import symbol_named
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import answer, chain, math
from hopmap.text.message import say
from hopmap.text.style import Style
from hopmap.text.values import LONGEST_STATE

if TYPE_CHECKING:
    import sympy

_MOST_ROWS = 16


class _Answer(NamedTuple):
    polynomial: Parameter
    is_expanded: bool


class _Energy(Kind):
    """A polynomial in x1, x2, ... Two are equal if they agree on every state."""

    def read(self, raw: object, context: Context) -> _Answer:
        polynomial, network = read_polynomial(raw, context.network.units), context.network
        if isinstance(polynomial, Polynomial):
            names = {name: symbol_named(name, network.symbols) for name in polynomial.symbols}
            polynomial = polynomial.substitute({x: Polynomial.symbol(y) for x, y in names.items()})
        known = {*network.symbols, *(f"x{unit + 1}" for unit in range(network.size))}
        if foreign := {name for term in terms_of(polynomial) for name in term} - known:
            raise InputError(f"'{min(foreign)}' is not a unit. Use x1 to x{network.size}.")
        return _Answer(polynomial, is_expanded(raw, network))

    def compare(self, answer: _Answer, truth: Any, context: Context) -> Comparison:
        if not answer.is_expanded:
            return Comparison("wrong", say("It is not multiplied out."))
        given, true = terms_of(answer.polynomial), terms_of(_polynomial(truth))
        if not (wrong := [term for term in {*given, *true} if given.get(term) != true.get(term)]):
            return CORRECT
        term = min(wrong, key=lambda term: (-len(term), [*map(natural_order, term)]))
        detail = say("The constant should be {value}.")
        if term:
            units = Polynomial({term: Fraction(1)})
            detail = say("The factor of {term} should be {value}.", term=units)
        return Comparison("wrong", detail.filled(value=true.get(term, Fraction(0))))

    def formula(self, value: Any) -> Parameter:
        return _polynomial(value)

    def plain(self, value: Any, style: Style) -> str:
        return style.number(_polynomial(value))


def _polynomial(value: "sympy.Expr | Fraction") -> Parameter:
    """Return the polynomial of a SymPy sum of products, and a number as it is."""
    if isinstance(value, Fraction):
        return value
    terms = []
    for term in value.args if value.is_Add else [value]:
        factor, symbols = term.as_coeff_mul()
        names = sorted((symbol.name for symbol in symbols), key=natural_order)
        terms.append((tuple(names), Fraction(factor.p, factor.q)))
    return Polynomial.of(terms)


class _Penalty(NumberKind):
    """The bound, which may be written as the range ``A > 5/2``."""

    def read(self, raw: object, context: Context) -> Any:
        name, _, bound = str(raw).partition(">")
        is_range = name.strip() == "A" and not bound.startswith("=")
        return super().read(bound if is_range else raw, context)


def _objective_working(network: Hopfield, _: object) -> Iterator[Block]:
    form = network.conventions.energy_form
    if isinstance(network, ObjectiveNet) and form == "standard":
        yield General([Paragraph(network.energy_function)])
    else:
        yield Paragraph(say("Put $s_i = x_i$ into {formula}.", formula=network.energy_formula()))
    yield Paragraph(SQUARES[network.units])
    if (polynomial := short_polynomial(network, form)) is not None:
        yield Equations([chain(network.energy_symbol, answer(polynomial))])


@ask(
    _Energy(),
    conventions=("energy_form",),
    symbolic=True,
    gives=Quantity.OBJECTIVE,
    wording=say("Write the energy as a polynomial in the units' values."),
    terms=say("Call them $x_1, x_2, …$, and multiply out."),
    working=_objective_working,
)
def objective(network: Hopfield) -> "sympy.Expr | Fraction":
    """Return the energy, in the network's `energy_form`, as a polynomial in x1, x2, ...

    Examples
    --------
    >>> hopmap.objective(hopmap.Hopfield(units="binary", weights={"w12": -2}, thresholds=[-1, 0]))
    2*x1*x2 - x1
    """
    return for_users(energy_polynomial(network, network.conventions.energy_form))


def _solutions_working(network: Hopfield, found: list[State]) -> Iterator[Block]:
    puzzle, stable = puzzle_of(network), stable_states(network.integers)
    yield General([Paragraph(meaning_of(puzzle))])
    counts = say("Stable states: {stable}. Solutions among them: {solved}.")
    yield Paragraph(counts.filled(stable=len(stable), solved=len(found)))
    if network.size > LONGEST_STATE:
        return
    others = network.units.states(stable[~puzzle.solved(stable)][:_MOST_ROWS])
    yes = answer(say("yes")) if len(found) <= _MOST_ROWS else say("yes")
    rows = [
        [state, int((state.spins > 0).sum()), network.energy(state), verdict]
        for verdict, states in ((yes, found[:_MOST_ROWS]), (say("no"), others))
        for state in states
    ]
    columns = [say("stable state"), say("units on"), math("E"), say("solution")]
    yield Table(columns, rows, caption=more_rows(len(stable) - len(rows)))


@ask(
    STATES,
    conventions=("tie",),
    traits=(Trait.OF_A_PUZZLE,),
    wording=say("Which stable states solve the puzzle?"),
    working=_solutions_working,
)
def solutions(network: Hopfield) -> list[State]:
    """Return the stable states that obey every rule of the puzzle; of the salesman, the tours.

    Examples
    --------
    >>> hopmap.solutions(hopmap.Hopfield(puzzle="2 rooks"))
    ['0110', '1001']
    """
    puzzle, stable = puzzle_of(network), stable_states(network.integers)
    return network.units.states(stable[puzzle.solved(stable)])


def _penalty_working(network: Hopfield, penalty: Fraction) -> Iterator[Block]:
    rival = last_rival(salesman_of(network))
    yield Paragraph(
        say(
            "The shortest tour has $E = {shortest}$. A state of length $L$ that is no tour has "
            "$E = L + A·V$, with $V = {violations} > 0$. It lies higher if "
            "$A > ({shortest} - L)/V$. That bound is largest for the state {state}:",
            shortest=rival.shortest,
            violations=VIOLATIONS,
            state=network.units.state(rival.on),
        )
    )
    bound = math("A > ({a} - {b})/{v}", a=rival.shortest, b=rival.length, v=rival.violations)
    yield Equations([chain(bound, answer(penalty))])


@ask(
    _Penalty(),
    symbolic=True,
    gives=Quantity.PENALTY,
    traits=(Trait.WITHOUT_WEIGHTS, Trait.OF_A_PUZZLE),
    wording=say(
        "Above which penalty $A$ are the states of least energy exactly the shortest tours?"
    ),
    working=_penalty_working,
)
def critical_penalty(network: Hopfield) -> Fraction:
    """Return what the penalty A must exceed for the ground states to be the shortest tours.

    Examples
    --------
    >>> hopmap.critical_penalty(hopmap.Hopfield(distances=[[0, 1, 2], [1, 0, 1], [2, 1, 0]]))
    Fraction(3, 2)
    """
    return last_rival(salesman_of(network)).penalty
