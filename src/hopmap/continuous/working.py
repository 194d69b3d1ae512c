"""The worked solutions and remarks of a continuous net."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from hopmap.continuous.equilibria import corner_of, corners, slopes, survey, trace_and_determinant
from hopmap.continuous.motion import Iteration
from hopmap.continuous.network import Continuous
from hopmap.continuous.values import (
    STABILITIES,
    Activations,
    Equilibria,
    Lyapunov,
    Motion,
    Undecided,
    numerical,
    unit_columns,
)
from hopmap.errors import LimitError
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.real import Number, total
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import added, answer, carried, chain, linear, math, product
from hopmap.text.message import MOST_LISTED, listed, say, say_as, together
from hopmap.text.values import Text

NUMERICAL = say("This is numerical, so its digits are not certified.")
LYAPUNOV = say(
    "The Lyapunov function is $E = -½·a^⊤Wa - b·a + Σ_i G(a_i)$, where $G(a)$ is the integral of "
    "$f^(-1)$ from 0 to $a$."
)
MOST_UNITS_SHOWN = 8

_MOST_STEPS_SHOWN = 20
_GAIN_FACTORS = (1, 2, 10, 100)


def doubts(network: Continuous) -> Text | None:
    """Return what could not be decided, if anything."""
    found, sentences = survey(network), []
    if found.undecided:
        sentences.append(
            say(
                "Some equilibria could not be told apart or ruled out, as at a critical gain, "
                "where several merge. A slightly different gain may settle it."
            )
        )
    if found.has_undecided_stability:
        sentences.append(
            say(
                "Where stability is undecided, an eigenvalue of the Jacobian cannot be told from "
                "the imaginary axis."
            )
        )
    return together(*sentences) if sentences else None


def _input(network: Continuous, unit: int) -> Text:
    """Return a unit's row of W·a + b."""
    terms = ((w, math("a_{j}", j=j)) for j, w in enumerate(network.weights[unit], 1))
    return linear([*terms, (network.biases[unit], None)])


def _solving(network: Continuous, found: Equilibria) -> Iterator[Block]:
    units = range(network.size)
    sums = (chain(math("u_{i}", i=unit + 1), _input(network, unit)) for unit in units)
    curve = chain(math("a_i"), network.curve(math("u_i")))
    yield General([Paragraph(say("At an equilibrium $du/dt = 0$, so:")), Equations([*sums, curve])])
    if not found.undecided:
        yield Paragraph(say("Interval arithmetic finds these solutions, and rules out any other."))


def _stabilities(network: Continuous, found: Equilibria) -> Iterator[Block]:
    if not found:
        return
    test = say(
        'An equilibrium is stable if all eigenvalues of $J = W·"diag"(f′(u)) - \\I$ have negative '
        "real parts."
    )
    columns: list[object] = [math("a"), math("f′(u)")]
    rows: list[list[object]] = [[each.activations, slopes(network, each)] for each in found]
    if network.size == 2:
        short_test = say('For two units, that means $"tr" J < 0$ and $"det" J > 0$.')
        yield Paragraph(together(test, short_test))
        columns += [math('"tr" J'), math('"det" J')]
        for row, each in zip(rows, found, strict=True):
            row += trace_and_determinant(network, each)
    else:
        yield Paragraph(test)
    verdicts = (STABILITIES[each.stability] for each in found)
    cells = [[*row, verdict] for row, verdict in zip(rows, verdicts, strict=True)]
    yield Table([*columns, say("stability")], cells)


def equilibria(network: Continuous, found: Equilibria) -> Iterator[Block]:
    yield from _solving(network, found)
    yield from _stabilities(network, found)


def equilibrium_count(network: Continuous, count: int | Undecided) -> Iterator[Block]:
    yield from _solving(network, found := survey(network))
    yield from found.blocks()
    yield Paragraph(say("The number of equilibria is {count}.", count=answer(count)))


def stable_count(network: Continuous, count: int | Undecided) -> Iterator[Block]:
    yield from _solving(network, found := survey(network))
    yield from _stabilities(network, found)
    yield Paragraph(say("The number of stable equilibria is {count}.", count=answer(count)))


def step(
    network: Continuous,
    activations: Sequence[Number],
    state: Activations,
    unit: int | None = None,
    steps: int = 1,
) -> Iterator[Block]:
    units = range(min(network.size, MOST_UNITS_SHOWN // 2)) if unit is None else [unit]
    curve = chain(math("a_i"), network.curve(math("u_i")))
    yield General([Equations([math("u = W·a + b"), curve])])
    run, rows = Iteration(network, state), []
    for count in range(1, min(steps, _MOST_STEPS_SHOWN) + 1):
        potentials = run.potentials()
        run.update(unit)
        after = run.activations()
        rows.append([count, *(potentials[i] for i in units), *(after[i] for i in units)])
        if count == 1:
            yield _first_update(network, state, units[0], potentials[units[0]], after[units[0]])
    if rows and (len(rows) > 1 or len(units) > 1):
        names = unit_columns(units)
        yield Table([say("step"), *names[len(units) :], *names[: len(units)]], rows)
    if network.size <= MOST_UNITS_SHOWN:
        yield Equations([chain(math("a"), answer(tuple(activations)))])


def _first_update(
    network: Continuous, state: Activations, unit: int, potential: Number, activation: Number
) -> Block:
    terms: list[object] = [
        product(w, a) for w, a in zip(network.weights[unit], state, strict=True) if w
    ]
    if network.biases[unit]:
        terms.append(network.biases[unit])
    numbers = added(terms) if len(terms) <= MOST_LISTED else None
    return Equations(
        [
            chain(math("u_{i}", i=unit + 1), numbers, potential),
            chain(math("a_{i}", i=unit + 1), network.curve(potential), activation),
        ]
    )


def trajectory(network: Continuous, motion: Motion, **_: object) -> Iterator[Block]:
    lines = [chain(math("a_i"), network.curve(math("u_i")))]
    if network.size <= MOST_UNITS_SHOWN:
        lines += (
            math("(du_{i})/dt = {input} - u_{i}", i=unit + 1, input=_input(network, unit))
            for unit in range(network.size)
        )
        lines.append(chain(math("u(0)"), tuple(numerical(motion.potentials[0]))))
    yield Equations(lines)
    yield Paragraph(say("From there the equations are integrated numerically."))


def _definition(network: Continuous) -> Block:
    area = math(network.sigmoid.integral, a=math("a"))
    return General([Paragraph(LYAPUNOV), Equations([math("G(a) = 1/λ·{area}", area=area)])])


def lyapunov(network: Continuous, function: Lyapunov) -> Iterator[Block]:
    yield _definition(network)
    if network.size <= MOST_UNITS_SHOWN:
        yield Equations([chain(math("E"), answer(function))])
    yield Paragraph(
        say(
            "As $W$ is symmetric, $∂E/∂a_i = -du_i/dt$, and so "
            "$dE/dt = -Σ_i f′(u_i)·(du_i/dt)^2 ≤ 0$."
        )
    )


def energy(network: Continuous, value: Number, state: Activations) -> Iterator[Block]:
    yield _definition(network)
    function, areas = Lyapunov(network), list(map(network.area, state))
    rest = function.polynomial
    if isinstance(rest, Polynomial):
        rest = rest.substitute(dict(zip(function.names, state, strict=True)))
    is_small = network.size <= MOST_UNITS_SHOWN
    if is_small:
        rows = [
            [i, a, carried(area)] for i, (a, area) in enumerate(zip(state, areas, strict=True), 1)
        ]
        yield Table([say("unit"), math("a_i"), math("G(a_i)")], rows)
    terms = map(carried, areas if is_small else [total(areas)])
    yield Equations(
        [
            chain(math("-½·a^⊤Wa - b·a"), function.polynomial if network.size <= 3 else None, rest),
            chain(math("E"), added([rest, *terms]), answer(value)),
        ]
    )


def tied_corners(network: Continuous) -> Text | None:
    if not (tied := corners(network).tied):
        return None
    return say(
        "Left out, since a field is 0 and the discrete net does not decide the limit: {states}.",
        states=listed(tied, MOST_LISTED),
    )


def high_gain_states(network: Continuous, states: list[State]) -> Iterator[Block]:
    yield Paragraph(
        say(
            "As $λ → ∞$ the units take the values ${low}$ and 1, with the field $h = W·s + b$. "
            "Each stable state of that net with no field of 0 is the limit of a stable "
            "equilibrium.",
            low=network.units.low,
        )
    )
    if 0 < len(states) <= MOST_LISTED and network.size <= MOST_LISTED:
        yield Table([say("state"), math("h")], [[s, network.hopfield.fields(s)] for s in states])
    if (table := gain_table(network)).rows:
        yield table
    limits = listed(states, MOST_LISTED) if states else say_as("empty set", "none")
    yield Paragraph(say("The sure limits: {states}.", states=answer(limits)))


def gain_table(network: Continuous) -> Table:
    """Return the stable equilibria at rising gains, each with the corner that it lies towards."""
    strict, tied = corners(network)
    verdicts: dict[State, Text] = dict.fromkeys(strict, say_as("state", "stable"))
    verdicts |= dict.fromkeys(tied, say("a field is 0"))
    rows: list[list[object]] = []
    for gain in (network.gain * Fraction(factor) for factor in _GAIN_FACTORS):
        try:
            found = survey(replace(network, gain=gain))
        except LimitError:
            break
        lines: list[list[object]] = []
        for each in (each for each in found if each.stability == "stable"):
            corner = corner_of(network, each)
            otherwise = say_as("state", "unstable") if corner.is_complete else ""
            lines.append([each.activations, corner, verdicts.get(corner, otherwise)])
        if found.undecided or found.has_undecided_stability:
            lines.append([STABILITIES["undecided"], "", ""])
        for index, line in enumerate(lines or [[say_as("empty set", "none"), "", ""]]):
            rows.append(["" if index else gain, *line])
    return Table(
        [math("λ"), say("stable equilibrium"), say("corner"), say("in the discrete net")], rows
    )
