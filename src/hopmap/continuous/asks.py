"""Asks of a continuous Hopfield net."""

from fractions import Fraction
from functools import partial

from hopmap.asks.arguments import STEPS, UNIT, Argument
from hopmap.asks.ask import Ask
from hopmap.asks.compounds import STATES
from hopmap.asks.scalars import NUMBER
from hopmap.continuous import equilibria, high_gain, lyapunov, motion
from hopmap.continuous.kinds import (
    POINT,
    CertifiedCount,
    EquilibriaKind,
    LyapunovKind,
    MotionKind,
)
from hopmap.continuous.network import Continuous
from hopmap.errors import InputError
from hopmap.networks.parameters import read_numbers
from hopmap.read.numbers import read_rational, shortened


def _read_point(raw: object, network: Continuous) -> tuple[Fraction, ...]:
    return read_numbers(raw, network.size)


def _read_time(raw: object, network: Continuous) -> Fraction:
    if (time := read_rational(raw)) <= 0:
        raise InputError(f"it is {shortened(raw)}, but must be above 0.")
    return time


_ACTIVATIONS = Argument("state", "The activations a, such as '0.5 -0.2'.", _read_point)
_POTENTIALS = Argument("start", "The potentials u at time 0.", _read_point)
_TIME = Argument("time", "How long a continuous net runs; by default 10.", _read_time)

_ask = partial(Ask, networks=("continuous",))
_certified = partial(_ask, remark=equilibria.doubts)

ASKS = [
    _certified(
        "equilibria",
        equilibria.equilibria,
        EquilibriaKind(),
        "The activations at every equilibrium, certified, with its stability.",
        wording="Find the activations at every equilibrium.",
        terms="Write a list of points, each in round brackets, with at least {decimals:decimal}.",
    ),
    _certified(
        "equilibrium_count",
        equilibria.equilibrium_count,
        CertifiedCount(),
        "The number of equilibria, or undecided.",
        wording="How many equilibria are there?",
    ),
    _certified(
        "stable_count",
        equilibria.stable_count,
        CertifiedCount(),
        "The number of stable equilibria, or undecided.",
        wording="How many stable equilibria are there?",
    ),
    _ask(
        "step",
        motion.step,
        POINT,
        "The activations after a ← f(W·a + b), of all units at once or of one.",
        (_ACTIVATIONS, UNIT, STEPS),
        wording="Start from a = {state}. What are the activations after {steps:step} of a ← "
        "f(W·a + b), applied to [unit {unit}|all units at once]?",
    ),
    _ask(
        "trajectory",
        motion.trajectory,
        MotionKind(),
        "The numerical solution of du/dt = −u + W·a + b, at equal steps of time.",
        (_ACTIVATIONS, _POTENTIALS, _TIME, STEPS),
        remark=lambda network, **_: motion.NUMERICAL,
        wording="Solve the network's equation numerically from [a = {state}|u = {start}] up to "
        "time {time}, and give the activations at {steps} equal steps of time.",
    ),
    _ask(
        "lyapunov",
        lyapunov.lyapunov,
        LyapunovKind(),
        "The Lyapunov function, as a formula.",
        wording="Give Hopfield's Lyapunov function of this network.",
        terms="Write a formula in a1, a2, ...",
    ),
    _ask(
        "energy",
        lyapunov.energy,
        NUMBER,
        "The Lyapunov function's value.",
        (_ACTIVATIONS,),
        remark=lambda network, state: f"{lyapunov.DEFINITION}.",
        wording="Compute the Lyapunov function at a = {state}.",
        terms="E = -½·aᵀWa - b·a + Σ ∫ f⁻¹, with each integral from 0 to aᵢ.",
    ),
    _ask(
        "high_gain_states",
        high_gain.high_gain_states,
        STATES,
        "The discrete states that stable equilibria are sure to approach as the gain grows.",
        remark=high_gain.tied_remark,
        wording="Which discrete states are stable equilibria sure to approach as the gain grows?",
    ),
]
