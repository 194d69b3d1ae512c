"""Asks about the steps from a state. Only `arrows` enumerates, so the rest work at any size."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from hopmap.asks.arguments import PROBE, STEPS, TEMPERATURE, UNIT, WHOLE_STATE
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.blanks import MOST_UNITS_TABULATED, Blank, Box
from hopmap.asks.compounds import STATES, ListOf, Outcomes, SetOf, or_outcomes
from hopmap.asks.kinds import BOOLEAN, FIELD, NUMBER, PROBABILITY, STATE, Comparison, Context, Kind
from hopmap.discrete.dynamics import working
from hopmap.discrete.dynamics.updates import (
    ZERO,
    Dynamics,
    Run,
    Temperature,
    certain_or_outcomes,
    changing_units,
    unit_outcomes,
)
from hopmap.discrete.dynamics.working import STABLE_MEANS
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.polynomial import for_users
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.limits import PYTHON_STEP, counted_work
from hopmap.read import words
from hopmap.read.answers import parted, with_plain_arrows
from hopmap.read.grammar import split, unwrapped
from hopmap.read.numbers import Written
from hopmap.read.plain import plain_text, shortened
from hopmap.read.tables import read_items
from hopmap.text.formula import between, decimal
from hopmap.text.message import say, say_count
from hopmap.text.style import Style
from hopmap.text.values import Text

if TYPE_CHECKING:
    import sympy

Arrow: TypeAlias = tuple[State, State]
"""A move from the first state to the second."""

_IDLE_COUNTS = say("An update counts even if it changes nothing.")
_MOVE = 60 * PYTHON_STEP


class _ArrowKind(Kind):
    def read(self, raw: object, context: Context) -> Arrow:
        if len(ends := read_items(raw)) != 2:
            raise InputError(f"'{shortened(raw)}' is not an arrow. Write it like 000 -> 010.")
        return STATE.read(ends[0], context), STATE.read(ends[1], context)

    def formula(self, value: Arrow) -> object:
        return between("→", value)

    def plain(self, value: Arrow, style: Style) -> str:
        return " -> ".join(value)


class ArrowsKind(SetOf):
    """Written ``00 -> 01, 00 -> 10``, ``00 -> {01, 10}`` or ``00 -> 01 -> 11``. Loops are idle."""

    def read(self, raw: object, context: Context) -> frozenset[Arrow]:
        found: list[Arrow] = []
        if isinstance(raw, Mapping):
            for sources, targets in raw.items():
                found += _between(sources, targets, context)
        else:
            for item in [raw] if isinstance(raw, str) else read_items(raw):
                is_typed = isinstance(item, str)
                found += self._typed(item, context) if is_typed else [self.item.read(item, context)]
        return frozenset((source, target) for source, target in found if source != target)

    def _typed(self, raw: str, context: Context) -> Iterator[Arrow]:
        text = unwrapped(parted(plain_text(raw).strip().removesuffix(".")))
        if text in ("", "∅") or words.says(text, words.NONE):
            return
        source = None
        for item in filter(None, split(with_plain_arrows(text), r"[;,\s]+")):
            ends = re.split("[→↔]", item)
            if len(ends) == 1:  # One more target of the arrow before.
                if source is None:
                    raise InputError(f"'{shortened(item)}' has no arrow. Write it like 000 -> 010.")
                ends, item = [source, item], "→"
            signs = re.findall("[→↔]", item)
            for (source, target), sign in zip(pairwise(ends), signs, strict=True):
                yield from _between(source, target, context)
                if sign == "↔":
                    yield from _between(target, source, context)

    def blank(self, value: Sequence[Arrow], context: Context) -> Blank | None:
        """Return a box under each state, for the states that it can move to."""
        if len(context.network.free) > MOST_UNITS_TABULATED:
            return None
        states = context.network.every_state()
        boxes = [Box("line", STATES, [to for at, to in value if at == state]) for state in states]

        def joined(texts: Sequence[str]) -> str:
            filled = ((state, text) for state, text in zip(states, texts, strict=True) if text)
            return "; ".join(f"{state} -> {{{text.strip('{}')}}}" for state, text in filled)

        return Blank([[say("moves to"), *boxes]], joined, [say("state"), *states])


def _between(sources: object, targets: object, context: Context) -> Iterator[Arrow]:
    stays = words.says(str(targets).strip("{}"), words.STAY, words.STABLE) or targets == "{-}"
    return product(STATES.read(sources, context), () if stays else STATES.read(targets, context))


class _RunEnergies(ListOf):
    """They may be written with the energy of the start, or without."""

    def compare(self, answer: Sequence[Written], truth: Any, context: Context) -> Comparison:
        start = context.network.reported_energy(context.arguments["state"])
        has_start = len(answer) == len(truth) + 1
        if has_start and NUMBER.compare(answer[0], start, context).is_right:
            answer = answer[1:]
        return super().compare(answer, truth, context)


@ask(
    lambda value: ListOf(FIELD) if isinstance(value, list) else FIELD,
    PROBE,
    UNIT,
    symbolic=True,
    gives=Quantity.FIELDS,
    traits=(Trait.WHOLE_NETWORK,),
    wording=(
        say("Compute the field of unit {unit} in the state {state}."),
        say("Compute the field of each unit in the state {state}."),
    ),
    working=working.field,
)
def field(network: Hopfield, state: State, unit: int | None = None) -> Fraction | list[Fraction]:
    """Return the field of one unit, or a list with the field of each.

    A unit's field is its weighted input, minus its threshold, plus its bias and external input.
    With unknown parameters it is a SymPy formula.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": -1}, thresholds=[0, "1/2"])
    >>> hopmap.field(net, "10", unit=2)
    Fraction(-3, 2)
    """
    if unit is None:
        return [*map(for_users, network.fields(state))]
    return cast(Fraction, for_users(network.field_at(state, unit)))


def _energy_wording(network: Hopfield, state: State, unit: int | None = None) -> Text:
    if unit is None and network.is_goodness:
        return say("Compute the goodness of the state {state}.", state=state)
    if unit is None:
        return say("Compute the energy of the state {state}.", state=state)
    if network.is_goodness:
        sentence = say("Compute the goodness $s_i h_i$ of unit {unit} in the state {state}.")
    else:
        sentence = say("Compute the energy $-s_i h_i$ of unit {unit} in the state {state}.")
    return sentence.filled(unit=network.unit_label(unit), state=state)


@ask(
    NUMBER,
    PROBE,
    UNIT,
    conventions=("energy_form",),
    symbolic=True,
    gives=Quantity.ENERGY,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.WHOLE_NETWORK,),
    wording=_energy_wording,
    working=working.energy,
)
def energy(network: Hopfield, state: State, unit: int | None = None) -> Fraction:
    """Return the energy of a state; of one unit, −s·h.

    It is in the network's `energy_form`, by default −½·sᵀWs + θ·s.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 3})
    >>> hopmap.energy(net, "++"), hopmap.energy(net, "++", energy_form="goodness")
    (Fraction(-3, 1), Fraction(3, 1))
    """
    if unit is None:
        return cast(Fraction, for_users(network.reported_energy(state)))
    goodness = int(state.values[unit]) * network.field_at(state, unit)
    return cast(Fraction, for_users(-network.energy_sign * goodness))


def _change_wording(network: Hopfield, state: State, unit: int) -> Text:
    if network.is_goodness:
        sentence = say("By how much does the goodness change if unit {unit} flips in {state}?")
    else:
        sentence = say("By how much does the energy change if unit {unit} flips in {state}?")
    return sentence.filled(unit=network.unit_label(unit), state=state)


@ask(
    NUMBER,
    WHOLE_STATE,
    UNIT,
    conventions=("energy_form",),
    symbolic=True,
    gives=Quantity.ENERGY_CHANGE,
    computed_from=(Quantity.FIELDS, Quantity.ENERGY),
    traits=(Trait.WHOLE_NETWORK,),
    wording=_change_wording,
    terms=say("The change is the value after the flip minus the value before it."),
    working=working.energy_change,
)
def energy_change(network: Hopfield, state: State, unit: int) -> Fraction:
    """Return the change in energy if a unit flips.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": -1})
    >>> hopmap.energy_change(net, "10", unit=2)
    Fraction(1, 1)
    """
    flipped = network.units.flipped(state, unit)
    change = network.reported_energy(flipped) - network.reported_energy(state)
    return cast(Fraction, for_users(change))


@ask(
    BOOLEAN,
    PROBE,
    conventions=("tie",),
    gives=Quantity.STABILITY,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.WHOLE_NETWORK, Trait.SIGNS_ONLY),
    wording=say("Is the state {state} stable?"),
    terms=STABLE_MEANS,
    working=working.stable,
)
def stable(network: Hopfield, state: State) -> bool:
    """Return whether no update at T = 0 can change the state.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["++-"])
    >>> hopmap.stable(net, "++-"), hopmap.stable(net, "+++")
    (True, False)
    """
    return not changing_units(network, state)


@ask(
    lambda value: or_outcomes(STATE, value),
    PROBE,
    UNIT,
    conventions=("tie", "update"),
    gives=Quantity.NEXT_STATE,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.WHOLE_NETWORK, Trait.RUN, Trait.SIGNS_ONLY),
    wording=(
        say("Start in {state}. What is the state after unit {unit} is updated at $T = 0$?"),
        say("Start in {state}. What is the state after one step at $T = 0$?"),
    ),
    working=working.step,
)
def step(network: Hopfield, state: State, unit: int | None = None) -> State | Outcomes[State]:
    """Return the state after one unit's update, one sequential pass, or one synchronous update.

    Where a coin decides a tie, return every outcome with its probability.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 1})
    >>> hopmap.step(net, "+-", unit=2), hopmap.step(net, "+-", update="synchronous")
    ('++', '-+')
    """
    if unit is not None:
        network.free_index(unit)  # It refuses a held unit.
    turns = Dynamics.of(network).turns() if unit is None else [(unit,)]
    return certain_or_outcomes(Dynamics(network, tuple(turns)).step(state))


def _trajectory_wording(network: Hopfield, state: State, steps: int | None = None) -> Text:
    return say_count(
        "Start in {state}, and give the state after the first {n} update at $T = 0$.",
        "Start in {state}, and give the state after each of the first {n} updates at $T = 0$.",
        len(Dynamics.of(network).turns(steps)),
        state=state,
    )


@ask(
    lambda value: or_outcomes(ListOf(STATE, say("update")), value),
    PROBE,
    STEPS,
    conventions=("tie", "update"),
    gives=Quantity.RUN,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.WHOLE_NETWORK, Trait.RUN, Trait.SIGNS_ONLY),
    wording=_trajectory_wording,
    terms=_IDLE_COUNTS,
    working=working.trajectory,
)
def trajectory(
    network: Hopfield, state: State, steps: int | None = None
) -> list[State] | Outcomes[Run]:
    """Return the state after each update; by default for one pass, or one synchronous update.

    Under sequential update `steps` counts the updates of single units.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["++-"], update="sequential")
    >>> hopmap.trajectory(net, "+++")
    ['+++', '+++', '++-']
    """
    return Dynamics.of(network).trajectory(state, steps)


def _run_energies_wording(network: Hopfield, state: State, steps: int | None = None) -> Text:
    return say_count(
        "Start in {state}, and give {energy} after the first {n} update at $T = 0$.",
        "Start in {state}, and give {energy} after each of the first {n} updates at $T = 0$.",
        len(Dynamics.of(network).turns(steps)),
        state=state,
        energy=network.energy_symbol,
    )


@ask(
    _RunEnergies(NUMBER, say("update")),
    PROBE,
    STEPS,
    conventions=("tie", "update", "energy_form"),
    gives=Quantity.ENERGY,
    computed_from=(Quantity.ENERGY, Quantity.RUN),
    traits=(Trait.WHOLE_NETWORK, Trait.RUN),
    wording=_run_energies_wording,
    terms=_IDLE_COUNTS,
    working=working.run_energies,
)
def run_energies(network: Hopfield, state: State, steps: int | None = None) -> list[Fraction]:
    """Return the energy after each update of the `trajectory`.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["++-"], update="sequential")
    >>> hopmap.run_energies(net, "+++")
    [Fraction(1, 1), Fraction(1, 1), Fraction(-3, 1)]
    """
    dynamics, energy_of = Dynamics.of(network), cache(network.reported_energy)
    runs = dynamics.runs(state, dynamics.turns(steps))
    first, *others = {tuple(map(energy_of, run)) for run in runs}
    if others:
        raise InputError(
            "a coin decides a tie, and with it the energies. Choose another tie rule, or ask for "
            "'trajectory'."
        )
    return list(first)


@ask(
    ArrowsKind(_ArrowKind(), say("move")),
    conventions=("tie", "update"),
    gives=Quantity.ARROWS,
    computed_from=(Quantity.ENERGY,),
    traits=(Trait.WHOLE_NETWORK, Trait.SIGNS_ONLY),
    wording=say("Give the state diagram: every move to another state in one step at $T = 0$."),
    working=working.arrows,
)
def arrows(network: Hopfield) -> list[Arrow]:
    """Return the state diagram: every move that one step at T = 0 can make between two states.

    An answer writes each as ``000 -> 010``.

    Examples
    --------
    >>> hopmap.arrows(hopmap.Hopfield(units="binary", weights={"w12": -1}))
    [('11', '01'), ('11', '10')]
    """
    dynamics, found = Dynamics.of(network), []
    remedy, cost = "Ask for 'transition' from one state.", network.size * _MOVE
    with counted_work("The state diagram", remedy, network.state_count * cost) as spend:
        for state in network.every_state():
            targets = [*dynamics.step(state)] if changing_units(network, state) else []
            found += [(state, target) for target in targets if target != state]
            spend(max(cost, len(targets) * _MOVE))
    return found


def _firing_wording(network: Hopfield, state: State, unit: int, temperature: Temperature) -> Text:
    if isinstance(temperature, Fraction):
        question = say(
            "In the state {state}, unit {unit} is updated at $T = {temperature}$. What is the "
            "probability that it is on afterwards?"
        )
    else:
        question = say(
            "In the state {state}, unit {unit} is updated. Give the probability that it is on "
            "afterwards as a formula in $T$."
        )
    heat = decimal(temperature)
    return question.filled(state=state, unit=network.unit_label(unit), temperature=heat)


@ask(
    PROBABILITY,
    PROBE,
    UNIT,
    TEMPERATURE,
    conventions=("tie", "firing", "clamp"),
    gives=Quantity.FIRING,
    computed_from=(Quantity.FIELDS,),
    wording=_firing_wording,
    working=working.firing,
)
def firing(
    network: Hopfield, state: State, unit: int, temperature: Temperature
) -> "Fraction | Real | sympy.Expr":
    """Return the probability that a unit is on after its update.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": 1})
    >>> hopmap.firing(net, "01", unit=1, temperature=2).digits(3)
    '0.622'
    """
    outcomes = unit_outcomes(network, state, unit, network.field_at(state, unit), temperature)
    return outcomes.get(network.units.with_unit(state, unit, True), ZERO)
