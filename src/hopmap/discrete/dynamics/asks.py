"""Asks about the weights, one state, and the steps from it."""

from hopmap.asks.arguments import PROBE, STEPS, TEMPERATURE, UNIT, WHOLE_STATE
from hopmap.asks.ask import Ask
from hopmap.asks.compounds import MATRIX, ListOf, or_outcomes
from hopmap.asks.scalars import BOOLEAN, FIELD, NUMBER, PROBABILITY, STATE
from hopmap.discrete.dynamics import fields as local
from hopmap.discrete.dynamics import runs
from hopmap.discrete.learning.rules import weights

ASKS = [
    Ask(
        "weights",
        weights,
        MATRIX,
        "The weight matrix; row i holds the weights into unit i.",
        symbolic=True,
        wording="Give the weight matrix.",
        terms="Row i holds the weights into unit i.",
    ),
    Ask(
        "field",
        local.field,
        lambda value: ListOf(FIELD) if isinstance(value, list) else FIELD,
        "The field of one unit, or of each.",
        (PROBE, UNIT),
        symbolic=True,
        wording="Compute the field h of [unit {unit}|each unit] in the state {state}.",
    ),
    Ask(
        "energy",
        local.energy,
        NUMBER,
        "The energy of a state; of one unit, −s·h.",
        (PROBE, UNIT),
        conventions=("energy_form",),
        symbolic=True,
        wording="Compute the energy of [unit {unit} in ]the state {state}.",
        terms="[{unit:}The energy of one unit is -sᵢ·hᵢ; its goodness is sᵢ·hᵢ.]",
    ),
    Ask(
        "energy_change",
        local.energy_change,
        NUMBER,
        "The change in energy if a unit flips.",
        (WHOLE_STATE, UNIT),
        conventions=("energy_form",),
        symbolic=True,
        wording="By how much does the energy change if unit {unit} flips in the state {state}?",
        terms="The change is the energy after the flip minus the energy before it.",
    ),
    Ask(
        "stable",
        local.stable,
        BOOLEAN,
        "Whether no update can change the state.",
        (PROBE,),
        conventions=("tie",),
        wording="Is the state {state} stable?",
        terms="A state is stable if no update at T = 0 can change it.",
    ),
    Ask(
        "step",
        runs.step,
        lambda value: or_outcomes(STATE, value),
        "The state after one unit's update, one sequential pass, or one synchronous update.",
        (PROBE, UNIT),
        conventions=("tie", "update"),
        wording="Start in {state}. What is the state after [unit {unit} is updated|one step] at"
        " T = 0?",
        terms="[{unit:}|A step is {step}.]",
    ),
    Ask(
        "trajectory",
        runs.trajectory,
        lambda value: or_outcomes(ListOf(STATE, "update"), value),
        "The state after each update; by default for one pass, or one synchronous update.",
        (PROBE, STEPS),
        conventions=("tie", "update"),
        wording="Start in {state}, and give the state after each [of the first "
        "{steps:update}|update of one step] at T = 0.",
        terms="An update counts even if it changes nothing.[{steps:}| A step is {step}.]",
    ),
    Ask(
        "firing",
        local.firing,
        PROBABILITY,
        "The probability that a unit is on after its update.",
        (PROBE, UNIT, TEMPERATURE),
        conventions=("tie", "firing"),
        wording="In the state {state}, unit {unit} is updated at T = {temperature}. What is the"
        " probability that it is on afterwards?",
    ),
]
