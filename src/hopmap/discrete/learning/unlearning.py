"""Crick–Mitchison unlearning: Hebb's rule in reverse, at the states that runs reach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import cycle
from math import lcm
from random import Random

import numpy as np
from flint import fmpz_mat

from hopmap.discrete.dynamics.basins import update_blocks
from hopmap.discrete.dynamics.recall import absorption
from hopmap.discrete.learning.patterns import (
    MOST_TRACED_UNITS,
    entry,
    from_flint,
    rows,
    vector,
    worked_pairs,
)
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import BoolArray, widened
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.kernels.integer import can_flip
from hopmap.limits import Limit
from hopmap.progress import progress
from hopmap.text.document import Table
from hopmap.text.style import Style, counted
from hopmap.text.working import LONGEST_STATE, Working, named

UNLEARNING = Limit(
    "Unlearning", 1_000_000_000, "terms (steps × units², at least 100,000 a step)", "Take fewer."
)
EXPECTED_STEPS = Limit(
    "Unlearning by expected steps", 200, "steps", "Take fewer, at a higher rate."
)

RATE = Fraction(1, 10)
MOST_FLIPS_PER_UNIT = 50
_LEAST_STEP_COST = 100_000
_MOST_ROWS = 16
_MOST_TRACED_STEPS = 6


@dataclass(frozen=True)
class Dream:
    """One step of unlearning: a start, and the stable state reached from it, if one was."""

    start: State
    end: State | None


def coding_of(network: Hopfield) -> Coding:
    """Return the values that unlearning multiplies: ±1, unless the rule was `raw`."""
    return Coding.BINARY if network.recipe and network.recipe.rule == "raw" else Coding.BIPOLAR


def rule_in_words(network: Hopfield, rate: str) -> str:
    pairs = "" if network.conventions.diagonal == "keep" else " for i ≠ j"
    values = "±1" if coding_of(network) is Coding.BIPOLAR else "0/1"
    return f"Δwᵢⱼ = -ε·sᵢ·sⱼ{pairs} at the stable state s reached, read as {values}; ε = {rate}."


def _change(network: Hopfield, shares: dict[State, Fraction], rate: Fraction) -> Matrix:
    """Return −rate·Σ share·s·sᵀ."""
    common = lcm(*(share.denominator for share in shares.values()))
    sums = np.zeros((network.size, network.size), np.int64)
    if shares:
        states = rows(list(shares), coding_of(network))
        masses = np.array([int(share * common) for share in shares.values()], object)
        weighted = states.T * widened(masses, len(masses))
        if weighted.dtype == object:
            sums = from_flint(fmpz_mat(weighted.tolist()) * fmpz_mat(states.tolist()))
        else:
            sums = weighted @ states
    change = Matrix(sums, common).scaled(-rate)
    return change if network.conventions.diagonal == "keep" else change.without_diagonal()


def unlearning(
    network: Hopfield,
    rate: Fraction = RATE,
    state: State | None = None,
    *,
    working: Working | None = None,
) -> Matrix:
    """Return the exact mean change of the weights in one step, from `state` or a uniform start."""
    ends = absorption(network, state)
    assert not isinstance(ends, Fraction)
    shares = {end: share for end, share in ends.items() if isinstance(end, State) and share}
    change = _change(network, shares, rate)
    if working:
        working.say(rule_in_words(network, working.style.number(rate)))
        _explain(network, shares, rate, change, working)
    return change


def _explain(
    network: Hopfield,
    shares: dict[State, Fraction],
    rate: Fraction,
    change: Matrix,
    working: Working,
) -> None:
    style, likeliest = working.style, sorted(shares, key=shares.__getitem__, reverse=True)
    table = [
        [named(end, f"{end[:LONGEST_STATE]}..."), style.brief(shares[end])]
        for end in sorted(likeliest[:_MOST_ROWS])
    ]
    more = len(shares) - len(table)
    caption = f"And {counted(more, 'less likely state')}." * bool(more)
    working.add(*[Table(["state reached", "probability"], table, caption=caption)] * bool(table))
    if in_cycles := 1 - sum(shares.values(), Fraction(0)):
        working.say(f"With probability {style.brief(in_cycles)} the run cycles: no change.")
    working.say("⟨sᵢ·sⱼ⟩ is the sum of probability·sᵢ·sⱼ over the states reached.")
    for i, j in worked_pairs(network.size, working):
        numbers = f"-{style.factor(rate)}·{working.term(change[i][j] / -rate)}"
        mean = f"-ε·⟨{entry('s', i)}·{entry('s', j)}⟩"
        working.equation(entry("Δw", i, j), mean, numbers, _brief(change[i][j], style))


def _brief(change: Fraction, style: Style) -> str:
    """Return a change as the matrix prints it, unless it is a long fraction."""
    return text if (text := style.brief(change)).startswith("≈") else style.number(change)


def _changed(network: Hopfield, change: Matrix) -> Hopfield:
    common = lcm(network.weights.denominator, change.denominator)
    # Whole matrices, each with room for a sum.
    old, new = (matrix.scaled(common).numerators for matrix in (network.weights, change))
    return replace(network, weights=Matrix(widened(old, 2) + widened(new, 2), common))


def after_expected_steps(network: Hopfield, rate: Fraction, steps: int) -> Hopfield:
    """Return the network after steps that each add the exact mean change over all starts."""
    EXPECTED_STEPS.enforce(steps)
    with progress(EXPECTED_STEPS.job, steps) as advance:
        for _ in range(steps):
            network = _changed(network, unlearning(network, rate))
            advance(1)
    return network


def after_dreams(
    network: Hopfield, rate: Fraction, steps: int, starts: Sequence[State], seed: int
) -> tuple[Hopfield, list[Dream]]:
    """Return the network after `steps` runs, from `starts` in turn or else from seeded states."""
    UNLEARNING.enforce(steps * max(network.size**2, _LEAST_STEP_COST))
    dice, dreams = Random(seed), []
    with progress(UNLEARNING.job, steps) as advance:
        for step in range(steps):
            bits = (dice.random() < 0.5 for _ in range(network.size))
            start = starts[step % len(starts)] if starts else network.units.state(bits)
            if end := _settled(network, start, dice):
                network = _changed(network, _change(network, {end: Fraction(1)}, rate))
            dreams.append(Dream(start, end))
            advance(1)
    return network, dreams


def explain_dreams(
    network: Hopfield, dreams: Sequence[Dream], rate: Fraction, working: Working
) -> None:
    """Add the arithmetic of the first step that changes the weights, and W after the first few."""
    style = working.style
    steps = [(number, dream.end) for number, dream in enumerate(dreams, 1) if dream.end]
    for number, end in steps[: _MOST_TRACED_STEPS if network.size <= MOST_TRACED_UNITS else 1]:
        change = _change(network, {end: Fraction(1)}, rate)
        if number == steps[0][0]:
            (s,) = rows([end], coding_of(network))
            working.say(f"Step {number}: s = {vector(s, style)}")
            for i, j in worked_pairs(network.size, working):
                numbers = "·".join(map(style.factor, (rate, int(s[i]), int(s[j]))))
                working.equation(entry("Δw", i, j), f"-{numbers}", style.number(change[i][j]))
        network = _changed(network, change)
        if network.size <= MOST_TRACED_UNITS:
            working.add(network.weights.table(style, f"W after step {number}"))


def _settled(network: Hopfield, start: State, dice: Random) -> State | None:
    """Follow one run at T = 0. Return its stable state, or None if it keeps moving."""
    net, state, blocks = network.integers, start.values, update_blocks(network)
    fields, flips = net.fields(state), 0
    turns: Iterator[tuple[int, ...]] | None = cycle(blocks) if blocks else None
    while (movable := can_flip(fields, state > 0, net.tie)).any():
        if flips >= MOST_FLIPS_PER_UNIT * net.size:
            return None
        tossed = (fields == 0) & (net.tie == "coin")
        for unit in _turn(movable, turns, dice):
            if not (tossed[unit] and dice.random() < 0.5):
                jump = 1 + net.low - 2 * int(state[unit])
                state[unit] += jump
                fields += jump * net.weights[:, unit]
                flips += 1
    return network.units.state(state > 0)


def _turn(movable: BoolArray, turns: Iterator[tuple[int, ...]] | None, dice: Random) -> list[int]:
    """Return the units that can change in the next update that is not idle."""
    if turns is None:
        units = movable.nonzero()[0]
        return [int(units[int(dice.random() * len(units))])]
    return next(filter(None, ([unit for unit in block if movable[unit]] for block in turns)))
