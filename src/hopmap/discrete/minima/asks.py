"""Asks about the energies of all states, the stable and ground states, and barriers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hopmap.asks.arguments import TO, WHOLE_STATE, whole_argument
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.compounds import STATES, SetOf, TableOf
from hopmap.asks.kinds import COUNT, NUMBER, ROUNDED, STATE, Comparison, Context
from hopmap.discrete.dynamics.working import STABLE_MEANS
from hopmap.discrete.minima import working
from hopmap.discrete.minima.barriers import pass_energy
from hopmap.discrete.minima.classification import Minimum, minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.polynomial import for_users
from hopmap.exact.states import State
from hopmap.kernels import landscape, stable
from hopmap.kernels.boltzmann import energy_levels
from hopmap.limits import PYTHON_STEP, afford
from hopmap.read.numbers import Written
from hopmap.text.document import Block, Table
from hopmap.text.formula import math
from hopmap.text.message import say
from hopmap.text.style import Style, counted
from hopmap.text.values import Text

_RANK = whole_argument("rank", "The level of energy: 1 for the lowest, 2 for the next.", least=1)
_ROW, _FORMULA = 20 * PYTHON_STEP, 5000 * PYTHON_STEP


class _Minima(SetOf):
    """A set of stable states, printed with their classification."""

    def blocks(self, value: Sequence[Minimum], style: Style) -> list[Block]:
        rows = [[minimum, minimum.label, minimum.hold_label] for minimum in value]
        table = Table([say("state"), say("kind"), say("stability")], rows)
        return [table] if rows else super().blocks(value, style)


class _Goodness(dict[Any, Any]):
    """A table whose energies are reported as the goodness."""


def _symbol(table: object) -> Text:
    return math("G") if isinstance(table, _Goodness) else math("E")


@dataclass(frozen=True, kw_only=True)
class _Energies(TableOf):
    """Each state's energy."""

    symbol: Text

    @classmethod
    def of(cls, table: object) -> "_Energies":
        return cls(item=NUMBER, symbol=_symbol(table))

    @property
    def item_heading(self) -> Text:
        return self.symbol


class LevelsKind(TableOf):
    """Numbers of states by energy. An energy may be rounded, as anywhere else."""

    @classmethod
    def of(cls, table: object) -> "LevelsKind":
        return cls(NUMBER, _symbol(table), NUMBER)

    @property
    def item_heading(self) -> Text:
        return say("states")

    def compare(self, answer: dict[Written, Written], truth: Any, context: Context) -> Comparison:
        def level(written: Written) -> Any:
            if written.value in truth or not isinstance(written.value, Fraction):
                return written.value
            near = (x for x in truth if NUMBER.compare(written, x, context).is_right)
            return next(near, written.value)

        counts: dict[Any, Written] = {}
        for written, count in answer.items():
            key = level(written)  # One that is given twice has no one count.
            counts[key] = Written(Fraction(0)) if key in counts else count
        result = super().compare(counts, truth, context)
        is_exact = all(written.value in counts for written in answer)
        return ROUNDED if result.is_right and not is_exact else result


def _in_form(network: Hopfield, rows: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    return _Goodness(rows) if network.is_goodness else dict(rows)


def _energies_wording(network: Hopfield) -> Text:
    if network.is_goodness:
        return say("Compute the goodness of every state.")
    return say("Compute the energy of every state.")


@ask(
    _Energies.of,
    conventions=("energy_form",),
    symbolic=True,
    gives=Quantity.ENERGY,
    traits=(Trait.WHOLE_NETWORK,),
    wording=_energies_wording,
    working=working.energies,
)
def energies(network: Hopfield) -> dict[State, Fraction]:
    """Return the energy of every state, in the network's `energy_form`.

    Examples
    --------
    >>> hopmap.energies(hopmap.Hopfield(units="bipolar", weights={"w12": 3}))
    {'--': Fraction(-3, 1), '-+': Fraction(3, 1), '+-': Fraction(3, 1), '++': Fraction(-3, 1)}
    """
    work = network.state_count * (_FORMULA if network.symbols else _ROW)
    afford("The table of all energies", work, "Ask for 'levels', or for the 'energy' of a state.")
    states = network.every_state()
    if network.symbols:
        values = [for_users(network.reported_energy(state)) for state in states]
    else:
        values = network.reported_energies(network.every_row())
    return _in_form(network, zip(states, values, strict=True))


def _levels_wording(network: Hopfield) -> Text:
    if network.is_goodness:
        return say("List the values of the goodness, each with its number of states.")
    return say("List the values of the energy, each with its number of states.")


@ask(
    LevelsKind.of,
    conventions=("energy_form",),
    gives=Quantity.LEVELS,
    computed_from=(Quantity.ENERGY,),
    traits=(Trait.WHOLE_NETWORK,),
    wording=_levels_wording,
    working=working.levels,
)
def levels(network: Hopfield) -> dict[Fraction, int]:
    """Return the number of states at each energy, in the `energy_form`, the deepest level first.

    Examples
    --------
    >>> hopmap.levels(hopmap.Hopfield(units="binary", weights={"w12": 3}))
    {Fraction(-3, 1): 1, Fraction(0, 1): 3}
    """
    counts = energy_levels(network.reported_integers, network.held).items()
    return _in_form(network, ((network.reported_of_doubled(x), count) for x, count in counts))


@ask(
    STATES,
    conventions=("tie", "clamp"),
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
    conventions=("tie", "clamp"),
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
    _Minima(STATE),
    conventions=("tie", "clamp"),
    gives=Quantity.SPURIOUS,
    computed_from=(Quantity.STABLE_STATES,),
    traits=(Trait.SIGNS_ONLY, Trait.OF_PATTERNS),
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


def _ground_wording(network: Hopfield, rank: int = 1) -> Text:
    if rank == 1:
        return say("Find all states of least energy.")
    if rank == 2:
        return say("Find all states of the second lowest energy.")
    return say("Find all states on energy level {rank}, counted from the lowest.", rank=rank)


def _standard_energy(network: Hopfield, **_: int) -> Text:
    return say("The energy is {formula}.", formula=network.energy_formula("standard"))


@ask(
    STATES,
    _RANK,
    conventions=("clamp",),
    gives=Quantity.GROUND_STATES,
    computed_from=(Quantity.ENERGY,),
    traits=(Trait.SIGNS_ONLY,),
    wording=_ground_wording,
    terms=_standard_energy,
    working=working.ground_states,
)
def ground_states(network: Hopfield, rank: int = 1) -> list[State]:
    """Return the states of least standard energy; with `rank` 2, those of the second lowest.

    Examples
    --------
    >>> hopmap.ground_states(hopmap.Hopfield(units="binary", weights={"w12": -3}, biases=[1, 2]))
    ['01']
    """
    net = network.integers
    if rank == 1:
        return network.units.states(landscape.ground_states(net))
    if rank > len(ladder := [*energy_levels(net)]):
        raise InputError(f"rank: the energy has {counted(len(ladder), 'level')}. Use a lower rank.")
    return network.units.states(landscape.states_at(net, ladder[rank - 1]))


def _barrier_terms(network: Hopfield, **_: State) -> Text:
    if network.is_goodness:
        return say("It is how far the goodness must fall at least, on a path of single flips.")
    return say("It is how far the energy must rise at least, on a path of single flips.")


@ask(
    NUMBER,
    WHOLE_STATE,
    TO,
    conventions=("energy_form", "clamp"),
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
