"""The worked solutions and remarks of a continuous net."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hopmap.continuous.equilibria import (
    STABILITIES,
    Equilibria,
    Undecided,
    corner_of,
    corners,
    slopes,
    survey,
    trace_and_determinant,
)
from hopmap.continuous.motion import Iteration, Motion, numerical
from hopmap.continuous.network import Continuous, Lyapunov, Point, unit_columns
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


def _curve(network: Continuous) -> Text:
    return chain(math("a_i"), network.curve(math("u_i")))


def _solving(network: Continuous) -> Iterator[Block]:
    sums = (chain(math("u_{i}", i=i + 1), _input(network, i)) for i in range(network.size))
    equations = Equations([*sums, _curve(network)])
    yield General([Paragraph(say("At an equilibrium $du/dt = 0$, so:")), equations])
    if not survey(network).undecided:
        yield Paragraph(say("Interval arithmetic finds these solutions, and rules out any other."))


def equilibria(network: Continuous, found: Equilibria) -> Iterator[Block]:
    yield from _solving(network)
    if not found:
        return
    test: Text = say(
        'An equilibrium is stable if all eigenvalues of $J = W·"diag"(f′(u)) - \\I$ have negative '
        "real parts."
    )
    columns = [math("a"), math("f′(u)")]
    if network.size == 2:
        test = together(test, say('For two units, that means $"tr" J < 0$ and $"det" J > 0$.'))
        columns += [math('"tr" J'), math('"det" J')]
    rows = []
    for each in found:
        numbers = trace_and_determinant(network, each) if network.size == 2 else ()
        rows.append(
            [each.activations, slopes(network, each), *numbers, STABILITIES[each.stability]]
        )
    yield Paragraph(test)
    yield Table([*columns, say("stability")], rows)


def equilibrium_count(network: Continuous, count: int | Undecided) -> Iterator[Block]:
    yield from _solving(network)
    yield from survey(network).blocks()
    yield Paragraph(say("The number of equilibria is {count}.", count=answer(count)))


def stable_count(network: Continuous, count: int | Undecided) -> Iterator[Block]:
    yield from equilibria(network, survey(network))
    yield Paragraph(say("The number of stable equilibria is {count}.", count=answer(count)))


def step(
    network: Continuous,
    activations: Sequence[Number],
    state: Point,
    unit: int | None = None,
    steps: int = 1,
) -> Iterator[Block]:
    units = range(min(network.size, MOST_UNITS_SHOWN // 2)) if unit is None else [unit]
    yield General([Equations([math("u = W·a + b"), _curve(network)])])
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
    network: Continuous, state: Point, unit: int, potential: Number, activation: Number
) -> Block:
    terms: list[object] = [
        product(w, a) for w, a in zip(network.weights[unit], state, strict=True) if w
    ]
    if network.biases[unit]:
        terms.append(network.biases[unit])
    numbers = added(terms) if len(terms) <= MOST_LISTED else None
    field = chain(math("u_{i}", i=unit + 1), numbers, potential)
    return Equations(
        [field, chain(math("a_{i}", i=unit + 1), network.curve(potential), activation)]
    )


def trajectory(network: Continuous, motion: Motion, **_: object) -> Iterator[Block]:
    lines = [_curve(network)]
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


def energy(network: Continuous, value: Number, state: Point) -> Iterator[Block]:
    yield _definition(network)
    function, areas = Lyapunov(network), list(map(network.area, state))
    rest = function.polynomial
    if isinstance(rest, Polynomial):
        rest = rest.substitute(dict(zip(function.names, state, strict=True)))
    if network.size <= MOST_UNITS_SHOWN:
        rows = [[unit + 1, state[unit], carried(area)] for unit, area in enumerate(areas)]
        yield Table([say("unit"), math("a_i"), math("G(a_i)")], rows)
    else:
        areas = [total(areas)]
    first = chain(math("-½·a^⊤Wa - b·a"), function.polynomial if network.size <= 3 else None, rest)
    yield Equations([first, chain(math("E"), added([rest, *map(carried, areas)]), answer(value))])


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
    for gain in (network.gain * factor for factor in _GAIN_FACTORS):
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
