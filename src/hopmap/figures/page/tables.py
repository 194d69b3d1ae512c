"""What the page looks up. States are listed in binary order, so a state's code is its index."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from hopmap.discrete.dynamics.fields import firing
from hopmap.discrete.temperature.long_run import long_run
from hopmap.discrete.unit_rule import Probability
from hopmap.errors import HopmapError
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.figures.charts.scales import position
from hopmap.figures.geometry import Line
from hopmap.figures.graphs.arrows import node_key
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.roles import roles_of
from hopmap.figures.wording import Numbers, dots, energy_symbol, typeset, unit_name
from hopmap.text.style import counted

Json = dict[str, object]


@dataclass(frozen=True)
class Tables:
    dynamics: Dynamics
    numbers: Numbers

    @cached_property
    def states(self) -> list[State]:
        return self.dynamics.net.units.every_state(self.dynamics.net.size)

    @cached_property
    def names(self) -> list[str]:
        net = self.dynamics.net
        return [Line(unit_name(net, unit)).text for unit in range(net.size)]

    @property
    def highest_state(self) -> State:
        return max(self.states, key=self.dynamics.net.energy)

    @property
    def title(self) -> str:
        kind = "BAM" if self.dynamics.layers else "Hopfield net"
        return f"{kind} of {counted(self.dynamics.net.size, 'unit')}"

    def fixed(self) -> Json:
        """Return what does not depend on the temperature."""
        net, value = self.dynamics.net, self.numbers.value
        roles = roles_of(net, self.states, self.dynamics.cycling())
        return {
            "names": self.names,
            "marks": ["○ −1", "● +1"] if net.units.low else ["○ 0", "● 1"],
            "random": self.dynamics.update == "random",
            "turns": self._turns(),
            "states": [
                {
                    "node": node_key(state),
                    "text": dots(state),
                    "energy": f"{energy_symbol(net)} = {value(self.dynamics.energy(state))}",
                    "role": roles[state].meaning if state in roles else "",
                    "fields": list(map(value, net.fields(state))),
                }
                for state in self.states
            ],
        }

    def _turns(self) -> list[Json]:
        """Return the units that each step updates at once; under random update, one of them."""
        net = self.dynamics.net
        words = {
            "random": "a random unit",
            "synchronous": "all units",
            "sequential": "{unit}",
            "layers": "layer {layer}",
        }[self.dynamics.update]
        return [
            {
                "units": list(units or range(net.size)),
                "text": words.format(layer=name, unit=units and self.names[units[0]]),
            }
            for name, units in self.dynamics.turns
        ]

    def at(self, temperature: Fraction) -> Json:
        """Return each unit's chance to be on, each turn's outcomes, and the long run."""
        net = self.dynamics.net

        def outcomes(state: State, turn: int) -> dict[int, Json]:
            row = self.dynamics.outcomes(state, turn, temperature)
            return {target.code: self._chance(p, temperature) for target, p in row.items()}

        return {
            "temperature": self.numbers.temperature(temperature),
            "firing": [
                [self._chance(firing(net, s, i, temperature), temperature) for i in range(net.size)]
                for s in self.states
            ],
            "next": [
                [outcomes(state, turn) for state in self.states]
                for turn in range(len(self.dynamics.turns))
            ],
            **self._long_run(temperature),
        }

    def _long_run(self, temperature: Fraction) -> Json:
        try:
            law = long_run(self.dynamics.net, temperature)
        except HopmapError as error:
            return {"longRun": [], "remark": f"No long run is shown: {error}"}
        chances = [self._chance(law.matching(state), temperature) for state in self.states]
        passes = "The long run is taken after whole passes. " * (len(self.dynamics.turns) > 1)
        return {"longRun": chances, "remark": passes + typeset(law.remark)}

    def _chance(self, chance: Probability, temperature: Fraction) -> Json:
        """Return the certified text, and a float for a bar's length and for sampling."""
        style = self.numbers.style
        if isinstance(chance, Real):
            text = style.probability(chance)  # No cell has room for a closed form.
        elif self.numbers.rounds(temperature):
            text = self.numbers.probability(chance, temperature)
        else:
            text = style.brief(chance)
        return {"text": text, "p": float(f"{position(chance):.9g}")}
