"""Asks about the stable states, the ground states and the barriers between them."""

from collections.abc import Sequence
from fractions import Fraction

from hopmap.asks.arguments import TO, WHOLE_STATE
from hopmap.asks.ask import ask
from hopmap.asks.compounds import STATES, SetOf
from hopmap.asks.scalars import COUNT, NUMBER, STATE
from hopmap.asks.traits import Quantity, Trait
from hopmap.discrete.dynamics.telling import STABLE_MEANS
from hopmap.discrete.minima import working
from hopmap.discrete.minima.barriers import pass_energy
from hopmap.discrete.minima.classification import Minimum, minima
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.kernels import ground, stable
from hopmap.text.document import Block, Table
from hopmap.text.message import say
from hopmap.text.style import Style
from hopmap.text.values import Text


class Minima(SetOf):
    """A set of stable states, printed with their classification."""

    def blocks(self, value: Sequence[Minimum], style: Style) -> list[Block]:
        rows = [[minimum, minimum.label, minimum.hold_label] for minimum in value]
        table = Table([say("state"), say("kind"), say("stability")], rows)
        return [table] if rows else super().blocks(value, style)


@ask(
    STATES,
    conventions=("tie",),
    gives=Quantity.STABLE_STATES,
    computed_from=(Quantity.ENERGY,),
    traits=(Trait.SIGNS_ONLY,),
    wording=say("Find all stable states."),
    terms=STABLE_MEANS,
    working=working.stable_states,
)
def stable_states(network: Hopfield) -> list[State]:
    """Return the states that no update at T = 0 can change, in binary order.

    Examples
    --------
    >>> hopmap.stable_states(hopmap.Hopfield(units="bipolar", patterns=["++-"]))
    ['--+', '++-']
    """
    return network.units.states(stable.stable_states(network.integers))


@ask(
    COUNT,
    conventions=("tie",),
    gives=Quantity.STABLE_COUNT,
    computed_from=(Quantity.STABLE_STATES,),
    traits=(Trait.SIGNS_ONLY,),
    wording=say("How many stable states are there?"),
    terms=STABLE_MEANS,
    working=working.stable_count,
)
def stable_count(network: Hopfield) -> int:
    """Return the number of stable states, which may be more than can be listed.

    Examples
    --------
    >>> hopmap.stable_count(hopmap.Hopfield(units="bipolar", patterns=["++++", "++--"]))
    4
    """
    return stable.stable_count(network.integers)


@ask(
    Minima(STATE),
    conventions=("tie",),
    gives=Quantity.SPURIOUS,
    computed_from=(Quantity.STABLE_STATES,),
    traits=(Trait.SIGNS_ONLY,),
    wording=say("Find all spurious states."),
    terms=say("Every stable state that is not one of the patterns is spurious."),
    working=working.spurious,
)
def spurious(network: Hopfield) -> list[Minimum]:
    """Return the stable states that are not patterns, each classified; a pattern's negative counts.

    Examples
    --------
    >>> (state,) = hopmap.spurious(hopmap.Hopfield(units="bipolar", patterns=["++-"]))
    >>> state, state.description
    ('--+', 'negative of pattern 1')
    """
    return [minimum for minimum in minima(network) if minimum.kind != "stored"]


def _standard_energy(network: Hopfield) -> Text:
    return say("The energy is {formula}.", formula=network.energy_formula("standard"))


@ask(
    STATES,
    gives=Quantity.GROUND_STATES,
    computed_from=(Quantity.ENERGY,),
    traits=(Trait.SIGNS_ONLY,),
    wording=say("Find all states of least energy."),
    terms=_standard_energy,
    working=working.ground_states,
)
def ground_states(network: Hopfield) -> list[State]:
    """Return the states of least standard energy, in binary order.

    Examples
    --------
    >>> hopmap.ground_states(hopmap.Hopfield(units="binary", weights={"w12": -3}, biases=[1, 2]))
    ['01']
    """
    return network.units.states(ground.ground_states(network.integers))


def _barrier_terms(network: Hopfield, **_: State) -> Text:
    if network.conventions.energy_form == "goodness":
        return say("It is how far the goodness must fall at least, on a path of single flips.")
    return say("It is how far the energy must rise at least, on a path of single flips.")


@ask(
    NUMBER,
    WHOLE_STATE,
    TO,
    conventions=("energy_form",),
    gives=Quantity.BARRIER,
    computed_from=(Quantity.ENERGY,),
    wording=say("How high is the barrier from {state} to {to}?"),
    terms=_barrier_terms,
    working=working.barrier,
)
def barrier(network: Hopfield, state: State, to: State) -> Fraction:
    """Return the least possible highest energy on a path of single flips, minus that of `state`.

    Under ``energy_form = "goodness"`` it is how far the goodness must fall.

    Examples
    --------
    >>> hopmap.barrier(hopmap.Hopfield(units="bipolar", weights={"w12": 1}), "--", to="++")
    Fraction(2, 1)
    """
    return abs(pass_energy(network, state, to) - Fraction(network.reported_energy(state)))
