"""The Explore screen: the one-file page's explorer, for weights that are typed in."""

from collections.abc import Mapping
from fractions import Fraction

from hopmap.errors import HopmapError
from hopmap.figures.options import Options
from hopmap.figures.views.explorer import explorer_data
from hopmap.networks.build import build
from hopmap.read.numbers import read_rational
from hopmap.site.answers import Json
from hopmap.text.message import say, say_as
from hopmap.text.style import Locale, Style
from hopmap.text.values import as_text

WORDS = {"edit": say_as("button", "Edit"), "size": say("Number of units")}


def explorer(
    language: str,
    settings: Mapping[str, str],
    weights: Mapping[str, str],
    thresholds: Mapping[str, str],
    temperature: str,
) -> Json:
    """Return the explorer's ``data``, or the ``fault`` of the boxes that cannot be read.

    Boxes have names such as ``w12`` and ``θ1``, and an empty one is 0.
    """
    locale = Locale(language)
    boxes = {name: text.strip() or "0" for name, text in {**weights, **thresholds}.items()}
    if unread := [name for name, text in boxes.items() if not _is_number(text)]:
        fault = say(
            "“{text}” is not a number such as $-0.5$ or $1/3$. The map shows the last network "
            "that could be read.",
            text=boxes[unread[0]],
        )
        return {"fault": as_text(fault, Style(locale=locale)), "unread": unread}
    links = {name: boxes[name] for name in weights}
    network = build({**settings, "weights": links, "thresholds": [boxes[x] for x in thresholds]})
    options = Options(temperature=(Fraction(temperature),), locale=locale)
    return {"data": explorer_data(network, options), "fault": "", "unread": []}


def _is_number(text: str) -> bool:
    try:
        read_rational(text)
    except HopmapError:
        return False
    return True
