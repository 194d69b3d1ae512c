"""Crick–Mitchison unlearning: Hebb's rule in reverse, at the states that runs reach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import lcm

import numpy as np
from flint import fmpz_mat

from hopmap.discrete.dynamics.ending_asks import absorption
from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.discrete.learning.rules import coding_of, from_flint, pattern_rows, with_diagonal_rule
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import widened
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.kernels.runs import Batch, Couplings, Dice
from hopmap.limits import PYTHON_STEP, afford, counted_work
from hopmap.progress import progress

RATE = Fraction(1, 10)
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
    dice, dreams = Dice(seed), []
    with counted_work("Unlearning", "Take fewer steps.", expected=steps * cost) as spend:
        for step in range(steps):
            if starts:
                start = starts[step % len(starts)]
            else:
                (start,) = network.units.signed_states(dice.signs((1, network.size)))
            work: list[float] = []
            batch = Batch(Couplings.of(network.integers), start.spins[None], dice, work.append)
            ended = batch.run(Dynamics.of(network).ordered_blocks)
            if ended.is_stable[0]:
                (end,) = network.units.signed_states(ended.signs)
                dreams.append(Dream(start, end))
                network = changed(network, {end: Fraction(1)}, rate)
                spend(cost)
            else:  # A run that is given up has been long.
                dreams.append(Dream(start, None))
                spend(max(cost, sum(work)))
    return network, dreams
