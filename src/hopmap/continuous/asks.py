"""Asks of a continuous Hopfield net."""

from fractions import Fraction

from hopmap.asks.arguments import STEPS, UNIT, Argument
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.compounds import STATES
from hopmap.asks.kinds import NUMBER
from hopmap.continuous import working
from hopmap.continuous.equilibria import corners, count_of_all, count_of_stable, survey
from hopmap.continuous.kinds import POINT, CertifiedCount, EquilibriaKind, LyapunovKind, MotionKind
from hopmap.continuous.motion import Iteration, integrate
from hopmap.continuous.network import Continuous
from hopmap.continuous.values import Activations, Equilibria, Lyapunov, Motion, Undecided
from hopmap.errors import InputError
from hopmap.exact.real import Number
from hopmap.exact.states import State
from hopmap.limits import PYTHON_STEP, afford
from hopmap.networks.parameters import read_numbers
from hopmap.read.numbers import read_rational
from hopmap.read.plain import shortened
from hopmap.text.message import say, say_count
from hopmap.text.values import Text

_CONTINUOUS = ("continuous",)
_DEFAULT_TIME, _DEFAULT_STEPS = Fraction(10), 10


def _read_point(raw: object, network: Continuous) -> tuple[Fraction, ...]:
    return read_numbers(raw, network.size)


def _read_time(raw: object, network: Continuous) -> Fraction:
    if (time := read_rational(raw)) <= 0:
        raise InputError(f"it is {shortened(raw)}, but must be above 0.")
    return time


_ACTIVATIONS = Argument(
    "state", "The activations a, such as '0.5 -0.2'.", _read_point, "VectorLike"
)
_POTENTIALS = Argument("start", "The potentials u at time 0.", _read_point, "VectorLike")
_TIME = Argument("time", "How long a continuous net runs; by default 10.", _read_time)


def _require_symmetry(network: Continuous) -> None:
    if not network.weights.is_symmetric:
        raise InputError(
            "the weights are not symmetric, so Hopfield's function may rise along a trajectory "
            "and is no Lyapunov function. Ask for 'equilibria' or a 'trajectory'."
        )


@ask(
    EquilibriaKind(),
    networks=_CONTINUOUS,
    wording=say("Find the activations at every equilibrium."),
    terms=say("Write a list of points, each in round brackets."),
    remark=working.doubts,
    working=working.equilibria,
)
def equilibria(network: Continuous) -> Equilibria:
    """Return the activations at every equilibrium, certified, with its stability.

    Regions in which equilibria could not be told apart are in the value's `undecided`.

    Examples
    --------
    >>> net = hopmap.Continuous(weights=[[0, 1], [1, 0]], gain=2)
    >>> [each.stability for each in hopmap.equilibria(net)]
    ['stable', 'saddle', 'stable']
    """
    return survey(network)


@ask(
    CertifiedCount(),
    networks=_CONTINUOUS,
    wording=say("How many equilibria are there?"),
    remark=working.doubts,
    working=working.equilibrium_count,
)
def equilibrium_count(network: Continuous) -> int | Undecided:
    """Return the number of equilibria, or undecided.

    Examples
    --------
    >>> hopmap.equilibrium_count(hopmap.Continuous(weights=[[0, 1], [1, 0]], gain=2))
    3
    """
    return count_of_all(survey(network))


@ask(
    CertifiedCount(),
    networks=_CONTINUOUS,
    wording=say("How many stable equilibria are there?"),
    remark=working.doubts,
    working=working.stable_count,
)
def stable_count(network: Continuous) -> int | Undecided:
    """Return the number of stable equilibria, or undecided.

    Examples
    --------
    >>> hopmap.stable_count(hopmap.Continuous(weights=[[0, 1], [1, 0]], gain=2))
    2
    """
    return count_of_stable(survey(network))


def _step_wording(
    network: Continuous, state: Activations, unit: int | None = None, steps: int = 1
) -> Text:
    if unit is not None:
        return say_count(
            "Start from $a = {state}$. What are the activations after {n} update of unit {unit}?",
            "Start from $a = {state}$. What are the activations after {n} updates of unit {unit}?",
            steps,
            state=state,
            unit=unit + 1,
        )
    return say_count(
        "Start from $a = {state}$. What are the activations after {n} update of all units at once?",
        "Start from $a = {state}$. What are the activations after {n} updates of all units at "
        "once?",
        steps,
        state=state,
    )


@ask(
    POINT,
    _ACTIVATIONS,
    UNIT,
    STEPS,
    networks=_CONTINUOUS,
    traits=(Trait.RUN,),
    wording=_step_wording,
    terms=say("An update is $a ← f(W·a + b)$."),
    working=working.step,
)
def step(
    network: Continuous, state: Activations, unit: int | None = None, steps: int = 1
) -> list[Number]:
    """Return the activations after a ← f(W·a + b), of all units at once or of one.

    Examples
    --------
    >>> hopmap.step(hopmap.Continuous(weights=[[0, 1], [1, 0]]), [0.5, 0])
    [Fraction(0, 1), ≈0.4621171573]
    """
    # Each step loses digits, so later steps need a higher precision.
    work = steps * network.size**2 * (100 + 2 * steps) * PYTHON_STEP
    afford("Steps of a continuous net", work, "Ask for fewer steps.")
    run = Iteration(network, state)
    for _ in range(steps):
        run.update(unit)
    return run.activations()


def _trajectory_terms(
    network: Continuous, time: Fraction = _DEFAULT_TIME, steps: int = _DEFAULT_STEPS, **_: object
) -> Text:
    return say("Give the activations at steps of $Δt = {step}$.", step=time / max(steps, 1))


@ask(
    MotionKind(),
    _ACTIVATIONS,
    _POTENTIALS,
    _TIME,
    STEPS,
    networks=_CONTINUOUS,
    traits=(Trait.RUN,),
    wording=(
        say("Solve the network's equation numerically, from $a = {state}$ up to $t = {time}$."),
        say("Solve the network's equation numerically, from $u = {start}$ up to $t = {time}$."),
    ),
    terms=_trajectory_terms,
    remark=working.NUMERICAL,
    working=working.trajectory,
)
def trajectory(
    network: Continuous,
    state: Activations | None = None,
    start: Activations | None = None,
    time: Fraction = _DEFAULT_TIME,
    steps: int = _DEFAULT_STEPS,
) -> Motion:
    """Return the numerical solution of du/dt = −u + W·a + b, at equal steps of time.

    It starts from the activations `state`, or from the potentials `start`.

    Examples
    --------
    >>> net = hopmap.Continuous(weights=[[0, 1], [1, 0]], gain=2)
    >>> hopmap.trajectory(net, [0.1, 0.2]).activations[-1].round(2).tolist()
    [0.96, 0.96]
    """
    return integrate(network, state, start, time, steps)


@ask(
    LyapunovKind(),
    networks=_CONTINUOUS,
    wording=say("Give Hopfield's Lyapunov function of this network."),
    terms=say("Write a formula in the activations $a_i$."),
    working=working.lyapunov,
)
def lyapunov(network: Continuous) -> Lyapunov:
    """Return the Lyapunov function, as a formula.

    Examples
    --------
    >>> hopmap.lyapunov(hopmap.Continuous(weights=[[2]], activation="logistic"))
    -a1^2 + a1*ln(a1) + (1 - a1)*ln(1 - a1)
    """
    _require_symmetry(network)
    work = network.size**2 * 500 * PYTHON_STEP
    afford("The Lyapunov function as a formula", work, "Ask for the 'energy' of one state.")
    return Lyapunov(network)


@ask(
    NUMBER,
    _ACTIVATIONS,
    networks=_CONTINUOUS,
    gives=Quantity.ENERGY,
    wording=say("Compute the Lyapunov function at $a = {state}$."),
    terms=working.LYAPUNOV,
    remark=working.LYAPUNOV,
    working=working.energy,
)
def energy(network: Continuous, state: Activations) -> Number:
    """Return the Lyapunov function's value.

    Examples
    --------
    >>> hopmap.energy(hopmap.Continuous(weights=[[0, 1], [1, 0]]), [0.5, 0.5])
    ≈0.0116240719
    """
    _require_symmetry(network)
    network.require_reachable(state)
    return network.energy(*state)


@ask(
    STATES,
    networks=_CONTINUOUS,
    wording=say("Which discrete states are stable equilibria sure to approach as the gain grows?"),
    remark=working.tied_corners,
    working=working.high_gain_states,
)
def high_gain_states(network: Continuous) -> list[State]:
    """Return the discrete states that stable equilibria are sure to approach as the gain grows.

    Examples
    --------
    >>> hopmap.high_gain_states(hopmap.Continuous(weights=[[0, 1], [1, 0]]))
    ['--', '++']
    """
    return corners(network).strict
