"""The view `page`: one offline file, which holds every number that it can show."""

import json
from dataclasses import dataclass, replace
from fractions import Fraction
from html import escape
from importlib.resources import files
from string import Template

from hopmap.discrete.unit_rule import ZERO
from hopmap.figures import style
from hopmap.figures.catalogue import LARGEST_MAP
from hopmap.figures.charts.given import asked_temperatures, state_of, warm_temperature
from hopmap.figures.figure import Figure
from hopmap.figures.geometry import Line
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.options import Options
from hopmap.figures.page.maps import maps
from hopmap.figures.page.tables import Tables
from hopmap.figures.svg import font_faces
from hopmap.figures.wording import Numbers
from hopmap.limits import Limit
from hopmap.networks.network import Network

UNITS = Limit(
    "The web page",
    LARGEST_MAP,
    "units",
    "Its map would be a hairball: save the view 'barriers', 'patterns' or 'stationary' as .svg.",
)
TEMPERATURES = Limit(UNITS.job, 40, "temperatures", "Give fewer.")

_SHARES = tuple(Fraction(percent, 100) for percent in (0, 5, 10, 20, 30, 50, 100, 200, 400))


@dataclass(frozen=True, repr=False)
class Page(Figure):
    """A web page. In Jupyter it runs in a frame of its own."""

    formats = ("html",)
    html: str

    def __repr__(self) -> str:
        return "<Page; save it with .save('name.html')>"

    def _render(self, format: str) -> bytes:
        return self.html.encode()

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" title="hopmap" style="width:100%;height:720px;'
            f'border:0" srcdoc="{escape(self.html)}"></iframe>'
        )


def draw(network: Network, options: Options) -> Page:
    dynamics = Dynamics.of(network)
    UNITS.enforce(dynamics.net.size)
    temperatures = _temperatures(dynamics, options)
    TEMPERATURES.enforce(len(temperatures))
    at_each = replace(options, temperature=tuple(temperatures))
    tables, pictures = Tables(dynamics, Numbers.of(network, at_each)), maps(network, at_each)
    start = state_of(options.state, dynamics.net) or tables.highest_state
    data = {
        "title": Line(options.title or tables.title).text,
        "caption": Line(options.caption or "").text,
        "start": start.code,
        "level": temperatures.index(options.temperature[0]) if options.temperature else 0,
        **tables.fixed(),
        "levels": [
            {**tables.at(temperature), "map": picture.svg, "notes": picture.notes}
            for temperature, picture in zip(temperatures, pictures, strict=True)
        ],
    }
    return Page(_html(json.dumps(data, ensure_ascii=False, separators=(",", ":"))))


def _temperatures(dynamics: Dynamics, options: Options) -> list[Fraction]:
    """Return the temperatures given. Without several, a Hopfield net also gets a range."""
    if len(options.temperature) > 1 or dynamics.layers:
        return sorted(set(options.temperature or [ZERO]))
    warm = warm_temperature(dynamics.net)
    usual = [warm * share for share in _SHARES]
    asked = asked_temperatures(options)[: TEMPERATURES.most - len(usual) - 1]
    return sorted({*options.temperature, *asked, *usual})


def _html(data: str) -> str:
    page, sheet, script = (
        files(__package__).joinpath(f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    colours = {name: value for name, value in vars(style).items() if name.isupper()}
    glyphs = "".join(sorted(set(page + script + data)))
    return Template(page).substitute(
        fonts="".join(font_faces([Line(glyphs), Line(glyphs, bold=True)])),
        style=Template(sheet).substitute(colours),
        # Without a <, no text can end the script element that holds it.
        data=data.replace("<", r"\u003c"),
        script=script,
    )
