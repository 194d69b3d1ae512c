"""The model at T > 0, slowly and obviously, in decimals of 80 digits."""

from decimal import Context, Decimal, localcontext
from fractions import Fraction

import numpy as np

DIGITS = Context(prec=80)


def _decimal(value):
    return DIGITS.divide(Decimal(value.numerator), Decimal(value.denominator))


def exp(power):
    return Fraction(DIGITS.exp(_decimal(Fraction(power))))


def chance_on(net, firing, temperature):
    def chance(state, unit):
        gap = net.field(state, unit) * (1 if firing == "logistic" else 1 - net.low)
        if firing != "metropolis":
            return 1 / (1 + exp(-gap / temperature))
        on = state[unit] == 1
        flip = min(1, exp((-gap if on else gap) / temperature))
        return 1 - flip if on else flip

    return chance if temperature else None


def matrix(net, firing, temperature):
    rule, states = chance_on(net, firing, Fraction(temperature)), net.states()
    rows = [net.row(state, rule) for state in states]
    return np.array([[_decimal(Fraction(row.get(to, 0))) for to in states] for row in rows])


def _by_state(net, masses):
    return {net.text(state): Fraction(p) for state, p in zip(net.states(), masses, strict=True)}


def after(net, firing, schedule, start=None):
    with localcontext(DIGITS):
        masses = np.array([Decimal(start in (None, net.text(state))) for state in net.states()])
        masses /= masses.sum()
        for temperature, steps in schedule:
            step = matrix(net, firing, temperature)
            for _ in range(steps):
                masses = masses @ step
    return _by_state(net, masses)


def long_run(net, firing, temperature):
    """From a uniform start, 2^120 steps of the chain that waits half of the time."""
    with localcontext(DIGITS):
        lazy = (matrix(net, firing, temperature) + np.eye(2**net.size, dtype=object)) / 2
        for _ in range(120):
            lazy = lazy @ lazy
        return _by_state(net, lazy.sum(axis=0) / len(lazy))
