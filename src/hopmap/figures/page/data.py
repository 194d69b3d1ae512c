"""All that the explorer shows, for the one-file page and the site. See explorer-data.d.ts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain as chained

from hopmap.discrete.bam.network import FIELD_FORMULAS, Bam
from hopmap.discrete.dynamics.telling import field_equation, firing_numbers
from hopmap.discrete.temperature.long_run import long_run
from hopmap.discrete.temperature.remarks import about_law
from hopmap.discrete.unit_rule import ZERO, Probability, flip_chance, stay_chance
from hopmap.errors import HopmapError
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.figures.charts.scales import position, warm_temperature
from hopmap.figures.geometry import Line
from hopmap.figures.graphs.roles import role_notes
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.graphs.turns import Turns
from hopmap.figures.options import Options, asked_temperatures, state_of
from hopmap.figures.page.places import map_data
from hopmap.figures.wording import Words, at_temperature, indexed, unit_names
from hopmap.limits import MAP, PYTHON_STEP, afford
from hopmap.networks.network import Network
from hopmap.text.formula import added, brief, carried, chain, math, probability, product
from hopmap.text.layout import breakable
from hopmap.text.message import say, say_as, say_count, together
from hopmap.text.printers import html
from hopmap.text.values import Text, styled

Json = dict[str, object]

_LEVEL = 500_000 * PYTHON_STEP
"""The tables at one temperature."""
_MOST_ASKED = 20
_ROOM = 36
"""The digits across the panel."""
_SHARES = tuple(Fraction(percent, 100) for percent in (0, 5, 10, 20, 30, 50, 100, 200, 400))
_ON = say("P(on)")
_WORDS = {
    "temperature": say("temperature"),
    "speed": say("speed"),
    "step": say_as("button", "Step"),
    "run": say_as("button", "Run"),
    "stop": say_as("button", "Stop"),
    "many": say_count("{n} step", "{n} steps", 1000),
    "zoomIn": say_as("button", "Zoom in"),
    "zoomOut": say_as("button", "Zoom out"),
    "network": say("The network"),
    "longRun": say("The long run"),
    "unit": say("unit"),
    "value": say("value"),
    "field": say("field $h$"),
    "firing": _ON,
    "flipsTo": say("flips to"),
    "chance": say_as("short for probability", "chance"),
    "stay": say("no change"),
    "next": say_as("probability of being the next state", "next"),
    "probability": say("probability"),
    "visits": say("visits so far"),
    "stable": say_as("of a state", "stable"),
    "ended": say("The state is stable: the run has ended."),
    "help": say(
        "Click a state or a unit's value to set it. Keys: a unit's number flips it, S steps, "
        "R runs or stops, M takes many steps, ← and → change $T$."
    ),
    # The script fills these holes.
    "count": say("Step {number}.", number="{0}"),
    "from": say("From {state}", state="{0}"),
    "startFrom": say("Start from {layer}", layer="{0}"),
    "moved": say("Updated {units}: {before} → {after}.", units="{0}", before="{1}", after="{2}"),
    "stayed": say("Updated {units}: no change.", units="{0}"),
    "movedAll": say("Updated all units: {before} → {after}.", before="{1}", after="{2}"),
    "stayedAll": say("Updated all units: no change."),
    "isOn": say("{unit} is on", unit="{0}"),
    "update": say_as("button", "Update {unit}", unit="{0}"),
}


def explorer_data(network: Network, options: Options) -> Json:
    """Return the map, the words and every number. The script only looks up and samples."""
    network.refuse_clamp("the view 'page'")
    turns = Turns.of(network)
    MAP.enforce(turns.net.size, "The web page", "Save the view 'barriers' or 'patterns' as .svg.")
    temperatures = _temperatures(turns, options)
    afford("The web page", len(temperatures) * _LEVEL, "Give fewer temperatures.")
    graph = StateGraph.of_every_state(turns, replace(options, temperature=(), state=None))
    tables = _Tables(graph, options)
    start = state_of(options.state, turns.net) or max(graph.states, key=turns.net.energy)
    return {
        "title": tables.text(options.title or tables.title),
        "caption": tables.text(options.caption),
        "thousands": options.locale.thousands,
        "words": {name: tables.text(word) for name, word in _WORDS.items()},
        "start": graph.states.index(start),
        "level": temperatures.index(options.temperature[0]) if options.temperature else 0,
        "map": map_data(graph, list(map(tables.label, graph.states))),
        **tables.fixed(),
        "levels": list(map(tables.level, temperatures)),
    }


def _temperatures(turns: Turns, options: Options) -> list[Fraction]:
    """Return the temperatures given. Without several, a Hopfield net also gets a range."""
    if len(options.temperature) > 1 or turns.layers:
        return sorted(set(options.temperature or [ZERO]))
    usual = [warm_temperature(turns.net) * share for share in _SHARES]
    return sorted({*options.temperature, *asked_temperatures(options)[:_MOST_ASKED], *usual})


class _Tables:
    """What the script looks up. It knows a state by its place in the graph's `states`."""

    def __init__(self, graph: StateGraph, options: Options) -> None:
        self.graph, self.turns, self.net = graph, graph.turns, graph.turns.net
        self.words, self.options = Words.of(graph.turns.network, options), options
        self.places = {state: place for place, state in enumerate(graph.states)}
        self.fields = {state: self.net.fields(state) for state in graph.states}
        # An update depends only on the unit's field and value, so each such case is told once.
        self.cases = list(dict.fromkeys(chained(*map(self._cases_in, graph.states))))

    def _cases_in(self, state: State) -> list[tuple[Fraction, bool]]:
        return [(field, state.is_on(unit)) for unit, field in enumerate(self.fields[state])]

    def text(self, text: object) -> str:
        return Line(self.words(text)).text

    def _html(self, *sentences: object) -> str:
        return html(styled(together(*sentences), self.words.style))

    def _wrapped_html(self, *sentences: object) -> str:
        return html(breakable(styled(together(*sentences), self.words.style), _ROOM))

    def label(self, state: State) -> str:
        if isinstance(network := self.turns.network, Bam):
            return "\N{NO-BREAK SPACE}".join(map(self.text, network.split(state)))
        return self.text(state)

    @cached_property
    def _names(self) -> Sequence[object]:
        if layers := self.turns.layers:
            letters = math("x"), math("y")
            return [indexed(x, i) for x, n in zip(letters, layers, strict=True) for i in range(n)]
        return unit_names(self.net, math("s"), self.net.size)

    @property
    def title(self) -> Text:
        if self.turns.layers:
            return say_count("BAM of {n} unit", "BAM of {n} units", self.net.size)
        return say_count("Hopfield net of {n} unit", "Hopfield net of {n} units", self.net.size)

    def fixed(self) -> Json:
        """Return what does not depend on the temperature."""
        turns, network, dynamics = self.turns, self.turns.network, self.turns.dynamics
        blocks = [tuple(chained(*dynamics.blocks))] if dynamics.is_random else dynamics.blocks
        fields = FIELD_FORMULAS.values() if turns.layers else [self.net.field_formula]
        notes = [
            *(network.rules("tie", "firing") if self.options.footer else ()),
            self.words.reading_states(network),
            say("A state has $x$ before $y$.") if turns.layers else say("Shapes are for $T = 0$."),
            *role_notes(self.graph.roles),
            None if turns.flips_one_unit else say("Of many arrows, only the likeliest are drawn."),
        ]
        return {
            "names": list(map(self.text, self._names)),
            "marks": ["−1", "+1"] if self.net.units.low else ["0", "1"],
            "matrices": list(self._matrices()),
            "formulas": list(map(self._html, [*fields, network.energy_formula()])),
            "notes": self._wrapped_html(*notes),
            "isRandom": dynamics.is_random,
            "layers": ["x", "y"] if turns.layers else [],
            "turns": [
                {"units": block, "text": self.text(self._turn(turn))}
                for turn, block in enumerate(blocks)
            ],
            "states": list(map(self._state, self.graph.states)),
        }

    def _matrices(self) -> Iterator[Json]:
        """Yield the weights and vectors, each entry with the units whose fields it is part of."""

        def entry(value: object, *units: int) -> Json:
            return {"text": self.text(self.words.value(value)), "units": units}

        rows = list(self.turns.network.weights)
        weights = [
            [
                entry(w, i, len(rows) + j) if self.turns.layers else entry(w, i)
                for j, w in enumerate(row)
            ]
            for i, row in enumerate(rows)
        ]
        yield {"symbol": self._html(math("W")), "rows": weights}
        for term in self.net.terms:
            column = [[entry(value, unit)] for unit, value in enumerate(term.values)]
            yield {"symbol": self._html(term.letter), "rows": column}

    def _state(self, state: State) -> Json:
        net, role = self.net, self.graph.roles.get(state)
        energy = self.words.equation(net.energy_symbol, self.graph.energies[state])
        return {
            "text": self.label(state),
            "energy": self.text(energy),
            "role": self.text(role and say("at $T = 0$: {role}", role=role.meaning)),
            "units": [
                {
                    "isOn": is_on,
                    "field": self.text(self.words.value(field)),
                    "working": self._wrapped_html(self._field_equation(state, unit)),
                    "flipped": self.places[net.units.flipped(state, unit)],
                    "update": self.cases.index((field, is_on)),
                }
                for unit, (field, is_on) in enumerate(self._cases_in(state))
            ],
        }

    def _field_equation(self, state: State, unit: int) -> Text:
        if not self.turns.layers:
            return field_equation(self.net, state, unit)
        others = next(block for block in self.turns.dynamics.blocks if unit not in block)
        terms = added(product(self.net.weights[unit][j], state.values[j]) for j in others)
        return chain(math("h({unit})", unit=self._names[unit]), terms, self.fields[state][unit])

    def _turn(self, turn: int) -> Text:
        turns = self.turns
        match turns.update:
            case "random":
                return say("The next step updates a random unit.")
            case "synchronous":
                return say("The next step updates all units.")
            case "layers":
                return say("The next step updates layer {layer}.", layer=turns.name(turn))
        unit = self._names[turns.dynamics.blocks[turn][0]]
        return say("The next step updates {unit}.", unit=unit)

    def level(self, temperature: Fraction) -> Json:
        """Return each unit's update, each turn's outcomes and the long run at a temperature."""
        turns, states = self.turns, self.graph.states
        rows = [
            [turns.outcomes(s, turn, temperature) for s in states] for turn in range(turns.count)
        ]
        return {
            "value": str(temperature),
            "temperature": self.text(at_temperature(temperature)),
            "updates": [self._update(field, is_on, temperature) for field, is_on in self.cases],
            "next": [
                [
                    {self.places[to]: self._chance(p, temperature) for to, p in x.items()}
                    for x in row
                ]
                for row in rows
            ],
            "stable": [i for i, s in enumerate(states) if all(list(x[i]) == [s] for x in rows)],
            "longRuns": [self._long_run(temperature, order) for order in self._orders],
        }

    def _update(self, field: Fraction, is_on: bool, temperature: Fraction) -> Json:
        net = self.net
        flips = flip_chance(net, field, is_on, temperature)
        on = stay_chance(net, field, is_on, temperature) if is_on else flips
        numbers = firing_numbers(net, field, is_on, temperature) if temperature else None
        shown = styled(carried(on), self.words.style)
        lines = [chain(_ON, numbers, shown)]
        if self.turns.dynamics.is_random:
            count = len(self.turns.dynamics.blocks)
            template = "1/{n}·(1 - {on})" if is_on else "1/{n}·{on}"
            sides = math(template, on=shown, n=count), carried(flips / count)
            lines.append(chain(say("P(picked and flips)"), *sides))
        return {
            "firing": self._chance(on, temperature)["text"],
            "flips": position(flips),
            "working": list(map(self._html, lines)),
        }

    @property
    def _orders(self) -> list[tuple[int, ...]]:
        """The order of a pass, for each turn that a run may begin with."""
        order, layers = self.net.conventions.order, self.turns.layers
        return [order, order[layers[1] :] + order[: layers[1]]] if layers else [order]

    def _long_run(self, temperature: Fraction, order: tuple[int, ...]) -> Json:
        net = replace(self.net, conventions=replace(self.net.conventions, order=order))
        try:
            law = long_run(net, temperature)
        except HopmapError:
            return {"chances": [], "remark": self._html(say("No long run is shown."))}
        passes = None
        if self.turns.count > 1:
            passes = say("A state counts each time that every unit has had its turn.")
        return {
            "chances": [self._chance(law.matching(s), temperature) for s in self.graph.states],
            "remark": self._html(passes, about_law(law)),
        }

    def _chance(self, chance: Probability, temperature: Fraction) -> Json:
        """Return the certified text, and a float for the length of a bar or a line's width."""
        if isinstance(chance, Real):
            text = probability(chance)  # No cell has room for a closed form.
        elif self.words.rounds(temperature):
            text = self.words.probability(chance, temperature)
        else:
            text = brief(chance)
        return {"text": self.text(text), "p": float(f"{position(chance):.4g}")}
