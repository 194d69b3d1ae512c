"""The view `page`: one offline file, which holds every number that it can show."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from html import escape
from importlib.resources import files
from string import Template

from hopmap.discrete.temperature.long_run import long_run
from hopmap.discrete.temperature.remarks import about_law
from hopmap.discrete.unit_rule import ZERO, Probability, unit_outcomes
from hopmap.errors import HopmapError
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.figures import style, svg
from hopmap.figures.charts.scales import position, warm_temperature
from hopmap.figures.figure import Figure
from hopmap.figures.geometry import Drawing, Edge, Line, straight
from hopmap.figures.graphs.maps import Levels
from hopmap.figures.graphs.roles import node_key
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.graphs.turns import Turns
from hopmap.figures.options import Options, asked_temperatures, state_of
from hopmap.figures.wording import at_temperature, unit_names
from hopmap.limits import MAP, PYTHON_STEP, afford
from hopmap.networks.network import Network
from hopmap.text.formula import brief, math, probability
from hopmap.text.message import say, say_as, say_count, together
from hopmap.text.values import Text

Json = dict[str, object]

_LEVEL = 1_500_000 * PYTHON_STEP
"""The map and the tables at one temperature."""
_MOST_ASKED = 20
_LABELS = {
    "temperature": say("temperature"),
    "step": say_as("button", "Step"),
    "run": say_as("button", "Run"),
    "stop": say_as("button", "Stop"),
    "many": say_count("{n} step", "{n} steps", 1000),
    "update": say_as("button", "update"),
    "noscript": say("This page needs JavaScript."),
    "now": say("The present state"),
    "distribution": say("Probabilities of the states"),
    "unit": say("unit"),
    "value": say("value"),
    "field": say("field $h$"),
    "firing": say("P(on)"),
    "state": say("state"),
    "next": say_as("probability of being the next state", "next"),
    "long": say("long run"),
    "bars": say("Bars: the long run. ◆: the share of this run's visits."),
    "help": say(
        "Click a state or a unit's value to set it. Keys: a unit's number flips it, S steps, "
        "R runs or stops, M takes many steps, ← and → change $T$."
    ),
    # The script fills these holes.
    "moved": say("Updated {units}: {before} → {after}.", units="{0}", before="{1}", after="{2}"),
    "stayed": say("Updated {units}: no change.", units="{0}"),
    "movedAll": say("Updated all units: {before} → {after}.", before="{1}", after="{2}"),
    "stayedAll": say("Updated all units: no change."),
    "isOn": say("{unit} is on", unit="{0}"),
    "updateUnit": say("update {unit}", unit="{0}"),
}
_SHARES = tuple(Fraction(percent, 100) for percent in (0, 5, 10, 20, 30, 50, 100, 200, 400))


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
    turns = Turns.of(network)
    MAP.enforce(turns.net.size, "The web page", "Save the view 'barriers' or 'patterns' as .svg.")
    temperatures = _temperatures(turns, options)
    afford("The web page", len(temperatures) * _LEVEL, "Give fewer temperatures.")
    at_each = replace(options, temperature=tuple(temperatures), state=None)
    tables = _Tables(graph := StateGraph.of_every_state(turns, at_each))
    start = state_of(options.state, turns.net) or max(graph.states, key=turns.net.energy)
    title = tables.printed(options.title or tables.title)
    labels = {name: tables.printed(label) for name, label in _LABELS.items()}
    data = {
        "title": title,
        "caption": tables.printed(options.caption),
        "labels": labels,
        "start": start.code,
        "level": temperatures.index(options.temperature[0]) if options.temperature else 0,
        **tables.fixed(),
        "levels": [
            tables.at(temperature) | picture
            for temperature, picture in zip(temperatures, _maps(graph), strict=True)
        ],
    }
    description = tables.printed(say("A page to step through the states of: {title}.", title=title))
    return Page(_html(data, {**labels, "language": options.locale.language}), description)


def _temperatures(turns: Turns, options: Options) -> list[Fraction]:
    """Return the temperatures given. Without several, a Hopfield net also gets a range."""
    if len(options.temperature) > 1 or turns.layers:
        return sorted(set(options.temperature or [ZERO]))
    usual = [warm_temperature(turns.net) * share for share in _SHARES]
    return sorted({*options.temperature, *asked_temperatures(options)[:_MOST_ASKED], *usual})


def _maps(graph: StateGraph) -> list[Json]:
    """Return each map and, apart from it, its notes, which the page sets as text."""
    parts, bare = Levels(graph).pictures(), Options()
    drawings = [replace(part, notes=()).framed(bare) for part in parts]
    sheet = _sheet(drawings)
    return [
        {
            "map": svg.finished(svg.of_graph(sheet + drawing), graph.words(*part.summary)),
            "notes": graph.words(*part.notes),
        }
        for drawing, part in zip(drawings, parts, strict=True)
    ]


def _sheet(drawings: Sequence[Drawing]) -> Drawing:
    """Return an unseen diagonal that gives every drawing the same bounds."""
    bounds = sum(drawings, Drawing()).bounds
    return Drawing(
        rules=(Edge(straight(bounds.top_left, bounds.bottom_right), style.Pen(style.WHITE, 0)),)
    )


def _html(data: Json, labels: Mapping[str, str]) -> str:
    page, sheet, script = (
        files(__package__).joinpath(f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    colours = {name: value for name, value in vars(style).items() if name.isupper()}
    glyphs = "".join(sorted(set(page + script + text)))
    return Template(page).substitute(
        {name: escape(label) for name, label in labels.items()},
        fonts="".join(svg.font_faces([Line(glyphs), Line(glyphs, bold=True)])),
        style=Template(sheet).substitute(colours),
        # Without a <, no text can end the script element that holds it.
        data=text.replace("<", r"\u003c"),
        script=script,
    )


@dataclass(frozen=True)
class _Tables:
    """What the page looks up. States are in binary order, so a state's code is its index."""

    graph: StateGraph

    def printed(self, text: object) -> str:
        return Line(self.graph.words(text)).text

    @cached_property
    def _names(self) -> list[str]:
        turns = self.graph.turns
        return list(map(self.printed, unit_names(turns.net, math("s"), turns.net.size)))

    @property
    def title(self) -> Text:
        size = self.graph.turns.net.size
        if self.graph.turns.layers:
            return say_count("BAM of {n} unit", "BAM of {n} units", size)
        return say_count("Hopfield net of {n} unit", "Hopfield net of {n} units", size)

    def fixed(self) -> Json:
        """Return what does not depend on the temperature."""
        graph, turns = self.graph, self.graph.turns
        blocks = [range(turns.net.size)] if turns.dynamics.is_random else turns.dynamics.blocks
        return {
            "names": self._names,
            "marks": ["○ −1", "● +1"] if turns.net.units.low else ["○ 0", "● 1"],
            "random": turns.dynamics.is_random,
            "turns": [
                {"units": list(block), "text": self.printed(self._turn(turn))}
                for turn, block in enumerate(blocks)
            ],
            "states": list(map(self._state, graph.states)),
        }

    def _state(self, state: State) -> Json:
        graph, role = self.graph, self.graph.roles.get(state)
        return {
            "node": node_key(state),
            "text": self.printed(state),
            "energy": self.printed(graph.energy_fact(state, graph.frames[0])),
            "role": self.printed(role and say("at $T = 0$: {role}", role=role.meaning)),
            "fields": [self.printed(graph.words.value(h)) for h in graph.turns.net.fields(state)],
        }

    def _turn(self, turn: int) -> Text:
        turns = self.graph.turns
        match turns.update:
            case "random":
                return say("The next step updates a random unit.")
            case "synchronous":
                return say("The next step updates all units.")
            case "layers":
                return say("The next step updates layer {layer}.", layer=turns.name(turn))
        unit = self._names[turns.dynamics.blocks[turn][0]]
        return say("The next step updates {unit}.", unit=unit)

    def at(self, temperature: Fraction) -> Json:
        """Return each unit's chance to be on, each turn's outcomes, and the long run."""
        turns, states, net = self.graph.turns, self.graph.states, self.graph.turns.net

        def firing(state: State, unit: int) -> Json:
            row = unit_outcomes(net, state, unit, net.field_at(state, unit), temperature)
            return self._chance(row.get(net.units.with_unit(state, unit, True), ZERO), temperature)

        def outcomes(state: State, turn: int) -> dict[int, Json]:
            row = turns.outcomes(state, turn, temperature)
            return {target.code: self._chance(p, temperature) for target, p in row.items()}

        return {
            "temperature": self.printed(at_temperature(temperature)),
            "firing": [[firing(state, unit) for unit in range(net.size)] for state in states],
            "next": [[outcomes(state, turn) for state in states] for turn in range(turns.count)],
            **self._long_run(temperature),
        }

    def _long_run(self, temperature: Fraction) -> Json:
        try:
            law = long_run(self.graph.turns.net, temperature)
        except HopmapError:
            return {"longRun": [], "remark": self.printed(say("No long run is shown."))}
        chances = [self._chance(law.matching(state), temperature) for state in self.graph.states]
        passes = None
        if self.graph.turns.count > 1:
            passes = say("The long run is taken after whole passes.")
        return {"longRun": chances, "remark": self.printed(together(passes, about_law(law)))}

    def _chance(self, chance: Probability, temperature: Fraction) -> Json:
        """Return the certified text, and a float for a bar's length and for sampling."""
        words = self.graph.words
        if isinstance(chance, Real):
            text = probability(chance)  # No cell has room for a closed form.
        elif words.rounds(temperature):
            text = words.probability(chance, temperature)
        else:
            text = brief(chance)
        return {"text": self.printed(text), "p": float(f"{position(chance):.9g}")}
