"""The view `page`: the explorer and every number that it can show, in one offline file."""

import json
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template

from hopmap.figures.figure import Figure
from hopmap.figures.options import Options
from hopmap.figures.page.data import explorer_data
from hopmap.figures.wording import Words
from hopmap.networks.network import Network
from hopmap.text.message import say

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
    data, words = explorer_data(network, options), Words.of(network, options)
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
    return Path(__file__).with_name(name).read_text("utf-8")
