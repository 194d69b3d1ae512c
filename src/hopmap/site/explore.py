"""The Explore screen: the one-file page's explorer, for weights that are typed in."""

from collections.abc import Mapping
from fractions import Fraction

from hopmap.errors import HopmapError
from hopmap.figures.options import Options
from hopmap.figures.views.explorer import Explorer
from hopmap.networks.build import build
from hopmap.read.numbers import read_rational
from hopmap.site.answers import Json
from hopmap.text.message import say, say_as
from hopmap.text.style import Locale, Style
from hopmap.text.values import as_text

WORDS = {"edit": say_as("button", "Edit"), "size": say("Number of units")}


Typed = Mapping[str, str]
"""What is typed, by names such as ``w12`` and ``θ1``. An empty box is 0."""


def explorer(
    language: str, settings: Typed, weights: Typed, thresholds: Typed, temperature: str
) -> Json:
    """Return the explorer's ``data`` at one temperature, or the ``fault`` of unreadable boxes."""
    boxes = _with_zeros({**weights, **thresholds})
    if unread := [name for name, text in boxes.items() if not _is_number(text)]:
        fault = say(
            "“{text}” is not a number such as $-0.5$ or $1/3$. The map shows the last network "
            "that could be read.",
            text=boxes[unread[0]],
        )
        return {"fault": as_text(fault, Style(locale=Locale(language))), "unread": unread}
    opened = _opened(language, settings, weights, thresholds, temperature)
    return {"data": opened.data(is_lazy=True), "fault": "", "unread": []}


def level(language: str, temperature: str, **network: Typed) -> Json:
    """Return the numbers at another temperature, once the slider gets there."""
    return _opened(language, temperature=temperature, **network).level(Fraction(temperature))


def _opened(
    language: str, settings: Typed, weights: Typed, thresholds: Typed, temperature: str
) -> Explorer:
    keys = {"weights": _with_zeros(weights), "thresholds": list(_with_zeros(thresholds).values())}
    options = Options(temperature=(Fraction(temperature),), locale=Locale(language))
    return Explorer(build({**settings, **keys}), options)


def _with_zeros(boxes: Typed) -> dict[str, str]:
    return {name: text.strip() or "0" for name, text in boxes.items()}


def _is_number(text: str) -> bool:
    try:
        read_rational(text)
    except HopmapError:
        return False
    return True
