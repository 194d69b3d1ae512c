"""The slow, obvious version of the model. It shares no code with the package."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import product


@dataclass(frozen=True)
class Net:
    weights: list
    thresholds: list
    units: str = "binary"
    tie: str = "keep"
    update: str = "random"
    order: tuple = ()  # Units count from 0 here.

    @property
    def size(self):
        return len(self.weights)

    @property
    def low(self):
        return 0 if self.units == "binary" else -1

    def keys(self):
        """The same network as the keys of a problem file."""
        order = {"order": [unit + 1 for unit in self.order]} if self.order else {}
        names = ("weights", "thresholds", "units", "tie", "update")
        return {name: getattr(self, name) for name in names} | order

    def text(self, state):
        off, on = "01" if self.units == "binary" else "-+"
        return "".join(on if value == 1 else off for value in state)

    def states(self):
        return list(product((self.low, 1), repeat=self.size))

    def field(self, state, unit):
        pairs = zip(self.weights[unit], state, strict=True)
        return sum(weight * value for weight, value in pairs) - self.thresholds[unit]

    def energy(self, state):
        units = range(self.size)
        bonds = sum(self.weights[i][j] * state[i] * state[j] for i in units for j in units)
        return -Fraction(bonds) / 2 + sum(self.thresholds[i] * state[i] for i in units)

    def chance_on(self, state, unit):
        field = self.field(state, unit)
        if field:
            return Fraction(field > 0)
        keep = Fraction(state[unit] == 1)
        return {"keep": keep, "on": 1, "off": 0, "coin": Fraction(1, 2)}[self.tie]

    def update_unit(self, state, unit, chance_on):
        on = chance_on(state, unit)
        before, after = state[:unit], state[unit + 1 :]
        return {(*before, 1, *after): on, (*before, self.low, *after): 1 - on}

    def row(self, state, chance_on=None):
        """One step's probabilities; `chance_on(state, unit)` replaces the rule at T = 0."""
        chance_on, row = chance_on or self.chance_on, defaultdict(int)
        if self.update == "random":
            for unit in range(self.size):
                for target, chance in self.update_unit(state, unit, chance_on).items():
                    row[target] += chance * Fraction(1, self.size)
        elif self.update == "synchronous":
            for target in self.states():
                row[target] = 1
                for unit, value in enumerate(target):
                    on = chance_on(state, unit)
                    row[target] *= on if value == 1 else 1 - on
        else:
            row[state] = 1
            for unit in self.order or range(self.size):
                before, row = row, defaultdict(int)
                for source, mass in before.items():
                    for target, chance in self.update_unit(source, unit, chance_on).items():
                        row[target] += mass * chance
        return {target: chance for target, chance in row.items() if chance != 0}

    def is_stable(self, state):
        return all(self.chance_on(state, i) == (state[i] == 1) for i in range(self.size))

    def stable_states(self):
        return [state for state in self.states() if self.is_stable(state)]
