"""The table of all states, and the table of all transitions."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.transitions import transition_table
from hopmap.discrete.unit_rule import ZERO, Temperature
from hopmap.kernels.codes import decode
from hopmap.kernels.integer import can_flip
from hopmap.limits import Limit
from hopmap.text.document import Table
from hopmap.text.style import Style, subscript

STATE_TABLE = Limit(
    "The table of all states", 18, "units", "Ask for 'field' or 'energy' of the states you need."
)

_STEPS = {
    "random": "one update",
    "sequential": "one pass",
    "synchronous": "one update of all units",
}


def state_table(network: Hopfield, style: Style) -> Table:
    """Return each state's fields and energy, and the units that an update at T = 0 can change."""
    STATE_TABLE.enforce(network.size)
    net, scale, form = network.integers, network.denominator, network.conventions.energy_form
    values = decode(np.arange(2**net.size), net.size, net.low)
    fields = net.fields(values)
    linear = -(values * net.offsets).sum(axis=1)
    bonds = (fields * values).sum(axis=1) + linear
    moving = can_flip(fields, values > 0, net.tie)

    @cache
    def number(scaled: int) -> str:
        return style.number(Fraction(scaled, scale))

    @cache
    def energy(bonds: int, linear: int) -> str:
        terms = Fraction(bonds, scale), Fraction(linear, scale)
        return style.number(network.energy_from(*terms, form))

    def flips(units: list[bool], row: list[int]) -> str:
        if any(units):
            return ", ".join(network.unit_label(i) for i, moves in enumerate(units) if moves)
        return "none: stable" + (", by the tie rule" if 0 in row else "")

    columns = (fields.tolist(), bonds.tolist(), linear.tolist(), moving.tolist())
    rows = [
        [state, *map(number, row), energy(first, second), flips(units, row)]
        for state, row, first, second, units in zip(
            network.units.states(values > 0), *columns, strict=True
        )
    ]
    heads = [f"h({name})" for name in network.names] or [
        f"h{subscript(unit + 1)}" for unit in range(net.size)
    ]
    energy_head = network.conventions.energy_name
    return Table(["state", *heads, energy_head, "units that can flip at T = 0"], rows)


def temperature_label(temperature: Temperature, style: Style) -> str:
    if not isinstance(temperature, Fraction):
        return "any T > 0"
    return f"T = {style.temperature(temperature)}"


def transitions_table(
    network: Hopfield, temperatures: Sequence[Temperature], style: Style
) -> Table:
    """Return a row for each possible transition, with its probability at each temperature."""
    tables = [transition_table(network, temperature) for temperature in temperatures]
    styles = [replace(style, warm=isinstance(t, Fraction) and t > 0) for t in temperatures]
    rows = [
        [
            state,
            to,
            *(s.probability(t[state].get(to, ZERO)) for t, s in zip(tables, styles, strict=True)),
        ]
        for state in tables[0]
        for to in sorted({to for table in tables for to in table[state]})
    ]
    caption = f"Probabilities after {_STEPS[network.conventions.update]}; other moves have 0."
    if any(column.warm for column in styles):
        caption += " Decimals are correctly rounded, so they may not add up to exactly 1."
    labels = [temperature_label(temperature, style) for temperature in temperatures]
    return Table(["from", "to", *labels], rows, caption=caption, keys=2)
