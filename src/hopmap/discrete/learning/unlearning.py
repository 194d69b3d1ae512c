"""Crick–Mitchison unlearning: Hebb's rule in reverse, at the states that runs reach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import cycle
from math import lcm
from random import Random

import numpy as np
from flint import fmpz_mat

from hopmap.discrete.dynamics.ending_asks import absorption
from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.discrete.learning.rules import coding_of, from_flint, pattern_rows, with_diagonal_rule
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import BoolArray, widened
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip
from hopmap.limits import PYTHON_STEP, afford, counted_work
from hopmap.progress import progress

RATE = Fraction(1, 10)
_MOST_FLIPS_PER_UNIT = 50
_WEIGHT_COST, _LEAST_STEP_COST = 60, 6000 * PYTHON_STEP
_EXPECTED_STEP_COST = 1500 * PYTHON_STEP  # It grows with each step, as the fractions do.


@dataclass(frozen=True)
class Dream:
    """One step of unlearning: a start, and the stable state reached from it, if one was."""

    start: State
    end: State | None


def weight_change(network: Hopfield, shares: dict[State, Fraction], rate: Fraction) -> Matrix:
    """Return −rate·Σ share·s·sᵀ."""
    common = lcm(*(share.denominator for share in shares.values()))
    sums = np.zeros((network.size, network.size), np.int64)
    if shares:
        states = pattern_rows(list(shares), coding_of(network))
        masses = np.array([int(share * common) for share in shares.values()], object)
        weighted = states.T * widened(masses, len(masses))
        if weighted.dtype == object:
            sums = from_flint(fmpz_mat(weighted.tolist()) * fmpz_mat(states.tolist()))
        else:
            sums = weighted @ states
    return with_diagonal_rule(Matrix(sums, common).scaled(-rate), network)


def reached(network: Hopfield, start: State | None = None) -> dict[State, Fraction]:
    """Return the chance of each stable state, from `start` or from a uniform one."""
    ends = absorption(network, start)
    assert isinstance(ends, dict)
    return {end: share for end, share in ends.items() if isinstance(end, State) and share}


def changed(network: Hopfield, shares: dict[State, Fraction], rate: Fraction) -> Hopfield:
    """Return the network after a `weight_change`."""
    parts = network.weights, weight_change(network, shares, rate)
    common = lcm(*(part.denominator for part in parts))
    factors = [common // part.denominator for part in parts]
    old, new = (widened(x.numerators, 2 * k) * k for x, k in zip(parts, factors, strict=True))
    return replace(network, weights=Matrix(old + new, common))


def after_expected_steps(network: Hopfield, rate: Fraction, steps: int) -> Hopfield:
    """Return the network after steps that each add the exact mean change over all starts."""
    job = "Unlearning by expected steps"
    afford(job, _EXPECTED_STEP_COST * steps**2, "Take at most 200, at a higher rate.")
    with progress(job, steps) as advance:
        for _ in range(steps):
            network = changed(network, reached(network), rate)
            advance(1)
    return network


def after_dreams(
    network: Hopfield, rate: Fraction, steps: int, starts: Sequence[State], seed: int
) -> tuple[Hopfield, list[Dream]]:
    """Return the network after `steps` runs, from `starts` in turn or else from seeded states."""
    Dynamics.of(network).require_every_unit()
    cost = max(_WEIGHT_COST * network.size**2, _LEAST_STEP_COST)
    dice, dreams = Random(seed), []
    with counted_work("Unlearning", "Take fewer steps.", expected=steps * cost) as spend:
        for step in range(steps):
            bits = (dice.random() < 0.5 for _ in range(network.size))
            start = starts[step % len(starts)] if starts else network.units.state(bits)
            if end := _settled(network, start, dice):
                network = changed(network, {end: Fraction(1)}, rate)
            dreams.append(Dream(start, end))
            spend(cost)
    return network, dreams


def _settled(network: Hopfield, start: State, dice: Random) -> State | None:
    """Follow one run at T = 0. Return its stable state, or None if it keeps moving.

    `kernels.runs` draws in another order, so it would change what each seed gives.
    """
    net, state, blocks = network.integers, start.values, Dynamics.of(network).ordered_blocks
    fields, flips = net.fields(state), 0
    turns: Iterator[tuple[int, ...]] | None = cycle(blocks) if blocks else None
    while (movable := can_flip(fields, state > 0, net.tie)).any():
        if flips >= _MOST_FLIPS_PER_UNIT * net.size:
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
