"""Energy functions and puzzles, as a worked solution shows them."""

from collections.abc import Iterator
from fractions import Fraction

from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.objective import (
    ObjectiveNet,
    puzzle_of,
    salesman_of,
    short_polynomial,
)
from hopmap.discrete.objectives.puzzles import VIOLATIONS, last_rival
from hopmap.exact.states import Coding, State
from hopmap.kernels.stable import stable_states
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import answer, chain, math
from hopmap.text.message import say, say_count
from hopmap.text.values import LONGEST_STATE

_MOST_ROWS = 16
_SQUARES = {
    Coding.BINARY: say("Multiply out, and use $x_i^2 = x_i$ for binary units."),
    Coding.BIPOLAR: say("Multiply out, and use $x_i^2 = 1$ for bipolar units."),
}


def objective(network: Hopfield, _: object) -> Iterator[Block]:
    form = network.conventions.energy_form
    if isinstance(network, ObjectiveNet) and form == "standard":
        yield General([Paragraph(network.energy_function)])
    else:
        yield Paragraph(say("Put $s_i = x_i$ into {formula}.", formula=network.energy_formula()))
    yield Paragraph(_SQUARES[network.units])
    if (polynomial := short_polynomial(network, form)) is not None:
        yield Equations([chain(network.energy_symbol, answer(polynomial))])


def reading_off(network: ObjectiveNet) -> Iterator[Block]:
    """Yield how the weights and the thresholds are read off the polynomial."""
    if network.puzzle:
        yield General([Paragraph(network.puzzle.meaning)])
    yield General([Paragraph(network.energy_function)])
    blocks: list[Block] = [Paragraph(_SQUARES[network.units])]
    if (polynomial := short_polynomial(network)) is not None:
        blocks.append(Equations([chain(math("E"), polynomial)]))
    comparison = say(
        "Compare this with $E = -Σ_(i<j) w_(ij)x_i x_j + Σ_i θ_i x_i + c$. The weight $w_(ij)$ is "
        "minus the factor of $x_i x_j$, and the threshold $θ_i$ is the factor of $x_i$."
    )
    yield General([*blocks, Paragraph(comparison)])


def solutions(network: Hopfield, found: list[State]) -> Iterator[Block]:
    puzzle, stable = puzzle_of(network), stable_states(network.integers)
    yield General([Paragraph(puzzle.meaning)])
    yield Paragraph(
        say(
            "Stable states: {stable}. Solutions among them: {solved}.",
            stable=len(stable),
            solved=len(found),
        )
    )
    if network.size > LONGEST_STATE:
        return
    others = network.units.states(stable[~puzzle.solved(stable)][:_MOST_ROWS])
    yes = answer(say("yes")) if len(found) <= _MOST_ROWS else say("yes")
    rows = [
        [state, int((state.spins > 0).sum()), network.energy(state), verdict]
        for verdict, states in ((yes, found[:_MOST_ROWS]), (say("no"), others))
        for state in states
    ]
    more = len(stable) - len(rows)
    caption = say_count("And {n} more row.", "And {n} more rows.", more) if more else ""
    columns = [say("stable state"), say("units on"), math("E"), say("solution")]
    yield Table(columns, rows, caption=caption)


def critical_penalty(network: Hopfield, penalty: Fraction) -> Iterator[Block]:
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
