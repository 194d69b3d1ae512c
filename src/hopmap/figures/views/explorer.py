"""The view `page`: an explorer of the map, in one offline file. The site shows the same data.

The scripts in ``page/`` only look numbers up and sample from them; see ``explorer-data.d.ts``.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from html import escape
from itertools import chain as chained
from itertools import groupby
from math import inf
from pathlib import Path
from string import Template

from hopmap.discrete.bam.network import FIELD_FORMULAS, Bam
from hopmap.discrete.dynamics.updates import ZERO, Probability, flip_chance, stay_chance
from hopmap.discrete.dynamics.working import field_equation, firing_numbers
from hopmap.discrete.temperature.markov_chain import long_run
from hopmap.discrete.temperature.remarks import about_law
from hopmap.errors import HopmapError
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.figures.figure import Figure
from hopmap.figures.options import Options, asked_temperatures, state_of
from hopmap.figures.render.drawing import shares
from hopmap.figures.render.layout import arranged, parted
from hopmap.figures.render.style import text_width
from hopmap.figures.state_graph import StateGraph
from hopmap.figures.states import Turns, legend_of, node_key, tie_note
from hopmap.figures.views.maps import Levels, dealt
from hopmap.figures.wording import (
    FigureWords,
    at_temperature,
    energy_title,
    position,
    two_layers,
    unit_names,
    warm_temperature,
)
from hopmap.limits import MAP, PYTHON_STEP, afford
from hopmap.networks.network import Network
from hopmap.text.formula import added, brief, carried, chain, math, probability, product
from hopmap.text.html import html
from hopmap.text.layout import breakable
from hopmap.text.message import say, say_as, say_count, together
from hopmap.text.values import Text, styled

PageData = dict[str, object]

_LEVEL = 500_000 * PYTHON_STEP
"""The tables at one temperature."""
_MOST_ASKED = 20
_ROOM = 36
"""The digits across the panel."""
_NEAR = 0.08
"""On a true scale, nodes that are closer than this in height need room side by side."""
_COLUMNS = 5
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
_SCRIPTS = ("elements", *(f"explorer-{x}" for x in ("run", "lines", "map", "panel")), "explorer")
_IMPORT = re.compile(r"^import [^;]*;\n", re.MULTILINE)


@dataclass(frozen=True, repr=False)
class Page(Figure):
    """A web page. In Jupyter it runs in a frame of its own."""

    formats = ("html",)
    html: str
    description: str

    def _render(self, format: str) -> bytes:
        return self.html.encode()

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" title="hopmap" style="width:100%;height:720px;'
            f'border:0" srcdoc="{escape(self.html)}"></iframe>'
        )


def draw(network: Network, options: Options) -> Page:
    explorer = Explorer(network, options)
    data, words = explorer.data(), explorer.words
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    html = Template(_source("page.html")).substitute(
        language=options.locale.language,
        title=escape(str(data["title"])),
        noscript=escape(words(say("This page needs JavaScript."))),
        style=_source("explorer.css"),
        # Without a <, no text can end the script element that holds it.
        data=text.replace("<", r"\u003c"),
        # One file cannot import, so the modules share one scope.
        script="".join(_IMPORT.sub("", _source(f"{name}.js")) for name in _SCRIPTS),
    )
    about = say("A page to step through the states of: {title}.", title=data["title"])
    return Page(html, words(about))


def _source(name: str) -> str:
    return Path(__file__).parents[1].joinpath("page", name).read_text("utf-8")


class Explorer:
    """What the script looks up. It knows a state by its place in the graph's `states`."""

    def __init__(self, network: Network, options: Options) -> None:
        self.turns, self.options = Turns.of(network), options
        self.net, self.words = self.turns.net, FigureWords.of(network, options)
        MAP.enforce(
            self.net.size, "The web page", "Save the view 'barriers' or 'patterns' as .svg."
        )
        cold = replace(options, temperature=(), state=None)
        self.graph, self.text = StateGraph.of_every_state(self.turns, cold), self.words.one_line
        self.names: Sequence[object] = unit_names(self.net, math("s"), self.net.size)
        if isinstance(network, Bam):
            self.names = list(chained(*two_layers(network).values()))
        self.places = {state: place for place, state in enumerate(self.graph.states)}
        self.fields = {state: self.net.fields(state) for state in self.places}
        # An update depends only on the unit's field and value, so each such case is told once.
        self.cases = list(dict.fromkeys(chained(*map(self._cases_in, self.places))))

    def data(self, is_lazy: bool = False) -> PageData:
        """Return the map, the words and every number; if `is_lazy`, of the first `level` only."""
        options, stops = self.options, self._temperatures()
        afford("The web page", len(stops) * _LEVEL, "Give fewer temperatures.")
        start = state_of(options, self.net) or max(self.places, key=self.net.energy)
        first = (options.temperature or stops)[0]
        return {
            "title": self.text(options.title or self._title()),
            "caption": self.text(options.caption),
            "thousands": options.locale.thousands,
            "words": {name: self.text(word) for name, word in _WORDS.items()},
            "start": self.places[start],
            "level": stops.index(first),
            "map": _map_data(self.graph, list(map(self._label, self.places))),
            **self._fixed(),
            "levels": [self._stop(t) if is_lazy and t != first else self.level(t) for t in stops],
        }

    def _temperatures(self) -> list[Fraction]:
        """Return the temperatures given. Without several, a Hopfield net also gets a range."""
        given = self.options.temperature
        if len(given) > 1 or self.turns.layers:
            return sorted(set(given or [ZERO]))
        usual = [warm_temperature(self.net) * share for share in _SHARES]
        return sorted({*given, *asked_temperatures(self.options)[:_MOST_ASKED], *usual})

    def _cases_in(self, state: State) -> list[tuple[Fraction, bool]]:
        return [(field, state.is_on(unit)) for unit, field in enumerate(self.fields[state])]

    def _html(self, *sentences: object) -> str:
        return html(styled(together(*sentences), self.words.style))

    def _wrapped_html(self, *sentences: object) -> str:
        return html(breakable(styled(together(*sentences), self.words.style), _ROOM))

    def _label(self, state: State) -> str:
        network = self.turns.network
        parts = network.split(state) if isinstance(network, Bam) else [state]
        return "\N{NO-BREAK SPACE}".join(map(self.text, parts))

    def _title(self) -> Text:
        if self.turns.layers:
            return say_count("BAM of {n} unit", "BAM of {n} units", self.net.size)
        return say_count("Hopfield net of {n} unit", "Hopfield net of {n} units", self.net.size)

    def _fixed(self) -> PageData:
        """Return what does not depend on the temperature."""
        turns, network, dynamics = self.turns, self.turns.network, self.turns.dynamics
        blocks = [tuple(chained(*dynamics.blocks))] if dynamics.is_random else dynamics.blocks
        fields = FIELD_FORMULAS.values() if turns.layers else [self.net.field_formula]
        notes = [
            *(network.rules("tie", "firing") if self.options.footer else ()),
            self.words.reading_states(network),
            say("A state has $x$ before $y$.") if turns.layers else say("Shapes are for $T = 0$."),
            tie_note(self.graph.roles),
            None if turns.flips_one_unit else say("Of many arrows, only the likeliest are drawn."),
        ]
        return {
            "names": list(map(self.text, self.names)),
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

    def _matrices(self) -> Iterator[PageData]:
        """Yield the weights and vectors, each entry with the units whose fields it is part of."""

        def entry(value: object, *units: int) -> PageData:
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

    def _state(self, state: State) -> PageData:
        net, role = self.net, self.graph.roles.get(state)
        energy = self.words.equation(net.energy_symbol, self.graph.energies[state])
        return {
            "text": self._label(state),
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
        return chain(math("h({unit})", unit=self.names[unit]), terms, self.fields[state][unit])

    def _turn(self, turn: int) -> Text:
        turns = self.turns
        match turns.update:
            case "random":
                return say("The next step updates a random unit.")
            case "synchronous":
                return say("The next step updates all units.")
            case "layers":
                return say("The next step updates layer {layer}.", layer=turns.name(turn))
        unit = self.names[turns.dynamics.blocks[turn][0]]
        return say("The next step updates {unit}.", unit=unit)

    def _stop(self, temperature: Fraction) -> PageData:
        return {"value": str(temperature), "temperature": self.text(at_temperature(temperature))}

    def level(self, temperature: Fraction) -> PageData:
        """Return each unit's update, each turn's outcomes and the long run at a temperature."""
        turns, states = self.turns, self.graph.states
        rows = [[turns.outcomes(s, k, temperature) for s in states] for k in range(turns.count)]

        def chances(outcomes: Mapping[State, Probability]) -> dict[int, PageData]:
            return {self.places[to]: self._chance(p, temperature) for to, p in outcomes.items()}

        return {
            **self._stop(temperature),
            "updates": [self._update(field, is_on, temperature) for field, is_on in self.cases],
            "next": [list(map(chances, row)) for row in rows],
            "stable": [i for i, s in enumerate(states) if all(list(x[i]) == [s] for x in rows)],
            "longRuns": [self._long_run(temperature, order) for order in self._orders],
        }

    def _update(self, field: Fraction, is_on: bool, temperature: Fraction) -> PageData:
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

    def _long_run(self, temperature: Fraction, order: tuple[int, ...]) -> PageData:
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

    def _chance(self, chance: Probability, temperature: Fraction) -> PageData:
        """Return the certified text, and a float for the length of a bar or a line's width."""
        if isinstance(chance, Real):
            text = probability(chance)  # No cell has room for a closed form.
        elif self.words.rounds(temperature):
            text = self.words.probability(chance, temperature)
        else:
            text = brief(chance)
        return {"text": self.text(text), "p": float(f"{position(chance):.4g}")}


def _map_data(graph: StateGraph, labels: Sequence[str]) -> dict[str, object]:
    """Return the map of states that have these `labels`. Graphviz orders them in each row.

    Places are shares of the map's width and height, so that it fills any screen.
    """
    words, states = graph.words, {node_key(state): state for state in graph.states}
    keys = Levels(graph).rows
    plan = arranged(graph.nodes(), keys, dict.fromkeys(graph.links, 0))
    xs = shares({state: plan.nodes[key].box.centre.real for key, state in states.items()})
    in_order = (sorted(row, key=lambda key: xs[states[key]]) for row in keys)
    rows = [[states[key] for key in part] for row in in_order for part in dealt(row, _COLUMNS)]
    ys = shares({state: place for place, row in enumerate(rows) for state in row})
    if graph.options.true_scale:
        ys = shares({state: -height for state, height in graph.heights.items()})
    xs = _spread(xs, ys, _NEAR if graph.options.true_scale else 0)
    ticks = _ticks(graph, rows)
    line, arcs = say("a move at $T = 0$"), graph.arcs
    if graph.turns.flips_one_unit:
        line, arcs = say("one flip apart"), list(graph.flips)
    return {
        "title": words(energy_title(graph.turns.network, graph.options.true_scale)),
        "ticks": ticks,
        "axisWidth": _widest(text for text, _, _ in ticks),
        "labelWidth": _widest(labels),
        "nodes": [
            {"x": round(xs[state], 4), "y": ys[state], "look": asdict(graph.look(state))}
            for state in graph.states
        ],
        "links": [[graph.states.index(state) for state in arc] for arc in arcs],
        "legend": [[words(x), asdict(look)] for x, look in legend_of(graph.roles.values()).items()],
        "line": words(line),
    }


def _ticks(graph: StateGraph, rows: Sequence[Sequence[State]]) -> list[tuple[str, int, int]]:
    """Return each energy with its highest and lowest node, or none if a row has several."""
    if any(graph.energies[state] != graph.energies[row[0]] for row in rows for state in row):
        return []
    ticks = []
    for energy, level in groupby(chained(*rows), graph.energies.__getitem__):
        places = list(map(graph.states.index, level))
        ticks.append((graph.words(graph.words.value(energy)), places[0], places[-1]))
    return ticks


def _widest(texts: Iterable[str]) -> float:
    """Return a width in ems. Few fonts are wider than that of the figures."""
    return round(max((text_width(text, 1) for text in texts), default=0), 2)


def _spread(
    xs: Mapping[State, float], ys: Mapping[State, float], near: float
) -> dict[State, float]:
    """Part neighbours evenly, in their order. The closest two decide the size of all text."""
    beside = {a: [b for b in xs if b != a and abs(ys[a] - ys[b]) <= near] for a in xs}
    gap = 1 / max(_COLUMNS - 1, *map(len, beside.values()))
    return shares(parted(xs, lambda a, b: gap if b in beside[a] else -inf, most=1))
