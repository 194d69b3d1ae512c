"""What the boxes of an answer ask, on any screen."""

from fractions import Fraction

from hopmap.errors import HopmapError
from hopmap.exact.real import Real
from hopmap.read.numbers import plain_number, read_written
from hopmap.site.calls import served
from hopmap.site.showing import text_html
from hopmap.text.formula import fraction, math, rounded
from hopmap.text.message import say, say_as
from hopmap.text.style import Locale, Style
from hopmap.text.values import closed_form

WORDS = {
    "check": say_as("button", "Check"),
    "answer": say("Your answer"),
    "first step": say("Show the first step"),
    "next step": say("Show the next step"),
}


@served
def reading(language: str, text: str) -> str:
    """Return how a typed formula is understood. A plain number or half a formula gets nothing."""
    try:
        value = None if plain_number(text) else read_written(text).value
    except HopmapError:
        return ""
    if isinstance(value, Fraction):
        shown = fraction(value)
    elif isinstance(value, Real):
        shown = math("{exact} ≈ {near}", exact=closed_form(value) or "", near=rounded(value, 3))
    else:
        return ""
    return text_html(say("Read as {value}", value=shown), Style(locale=Locale(language)))
