"""Asks about the weights, one state, and the steps from it."""

from hopmap.analysis import local, runs
from hopmap.learning.rules import weights
from hopmap.questions.compounds import MATRIX, ListOf, or_outcomes
from hopmap.questions.entry import PROBE, STEPS, TEMPERATURE, UNIT, WHOLE_STATE, Ask
from hopmap.questions.scalars import BOOLEAN, FIELD, NUMBER, PROBABILITY, STATE

ASKS = [
    Ask(
        "weights",
        weights,
        MATRIX,
        "The weight matrix; row i holds the weights into unit i.",
        symbolic=True,
    ),
    Ask(
        "field",
        local.field,
        lambda value: ListOf(FIELD) if isinstance(value, list) else FIELD,
        "The field of one unit, or of each.",
        (PROBE, UNIT),
        symbolic=True,
    ),
    Ask(
        "energy",
        local.energy,
        NUMBER,
        "The energy of a state; of one unit, −s·h.",
        (PROBE, UNIT),
        conventions=("energy_form",),
        symbolic=True,
    ),
    Ask(
        "energy_change",
        local.energy_change,
        NUMBER,
        "The change in energy if a unit flips.",
        (WHOLE_STATE, UNIT),
        conventions=("energy_form",),
        symbolic=True,
    ),
    Ask(
        "stable",
        local.stable,
        BOOLEAN,
        "Whether no update can change the state.",
        (WHOLE_STATE,),
        conventions=("tie",),
    ),
    Ask(
        "step",
        runs.step,
        lambda value: or_outcomes(STATE, value),
        "The state after one unit's update, one sequential pass, or one synchronous update.",
        (PROBE, UNIT),
        conventions=("tie", "update"),
    ),
    Ask(
        "trajectory",
        runs.trajectory,
        lambda value: or_outcomes(ListOf(STATE, "update"), value),
        "The state after each update; by default for one pass, or one synchronous update.",
        (PROBE, STEPS),
        conventions=("tie", "update"),
    ),
    Ask(
        "firing",
        local.firing,
        PROBABILITY,
        "The probability that a unit is on after its update.",
        (PROBE, UNIT, TEMPERATURE),
        conventions=("tie", "firing"),
    ),
]
