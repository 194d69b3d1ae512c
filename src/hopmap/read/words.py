"""Words and symbols that input may use. The catalogues hold the words' translations."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from hopmap.errors import InputError
from hopmap.read.plain import plain_text, shortened
from hopmap.text.message import Message, say_as, words_for
from hopmap.text.style import LETTERS, Notation

YES = say_as("answer words", "yes|true")
NO = say_as("answer words", "no|false")
STABLE = say_as("answer words", "stable|is stable|it is stable")
UNSTABLE = say_as(
    "answer words",
    "unstable|not stable|is unstable|is not stable|isn't stable|it is unstable|it is not stable",
)
NONE = say_as("answer words", "none|nothing|empty|no|there are none")
UNKNOWN = say_as("answer words", "I don't know|I do not know|don't know|no idea|idk")
IMPOSSIBLE = say_as("answer words", "impossible|none|no|false|no solution|not possible")
FREE = say_as("answer words", "free|arbitrary|any")
STAY = say_as("answer words", "stay|stays|no change")
AND = say_as("answer words", "and|or")
ABOUT = say_as("answer words", "about|approx|approximately|ca|cca")
UNIT = say_as("answer words", "unit|neuron|node|pattern")
COUNTED = say_as("answer words", "state|states|stable state|stable states|pair|pairs")
CYCLE = say_as("answer words", "cycle")
SUM = say_as("answer words", "total|sum")
CLASS = say_as("answer words", "class|label|target|category")
INDEX = say_as("answer words", "id|index|no|number|name")
THRESHOLD = say_as("answer words", "threshold|thresholds|theta|θ|bias|biases")
ORDINALS = (
    say_as("answer words", "first|1st"),
    say_as("answer words", "second|2nd"),
    say_as("answer words", "third|3rd"),
    say_as("answer words", "fourth|4th"),
    say_as("answer words", "fifth|5th"),
)
_ONLY_ENGLISH = ("yes", "true", "false", "none")
_WITHOUT_CATALOGUE = {
    YES.template: ("ja", "oui", "si", "sí", "tak", "да"),
    NO.template: ("nein", "non", "нет"),
    AND.template: ("und",),
    SUM.template: ("summe",),
}
"""Common words of languages that hopmap does not write."""


def says(text: str, *meanings: Message) -> bool:
    """Return whether `text` is one of the words for any of the `meanings`.

    >>> says("Nevím.", UNKNOWN), says("так", YES), says("0.5", YES, NO)
    (True, True, False)
    """
    word = " ".join(text.replace("’", "'").replace("ʼ", "'").split()).strip(" .!").casefold()
    word = word.replace("dont ", "don't ")
    for template in (meaning.template for meaning in meanings):
        if word in template.casefold().split("|") or word in _WITHOUT_CATALOGUE.get(template, ()):
            return True
    # Opening the catalogues takes time, which numbers and English need not pay.
    may_be_foreign = any(map(str.isalpha, word)) and word not in _ONLY_ENGLISH
    return may_be_foreign and any(word in words_for(meaning) for meaning in meanings)


def marked(text: str, meaning: Message, mark: str, symbols: Collection[str] = ()) -> str:
    """Return `text` with `mark` in place of each word for `meaning` that is not a symbol."""
    return re.sub(
        r"(?<![^\s,;])[^\W\d_]+\.?(?=\s|:)",
        lambda word: mark if word[0] not in symbols and says(word[0], meaning) else word[0],
        text,
    )


def read_boolean(raw: object) -> bool:
    text = str(raw).strip(" .!").lower()
    known = {"1": True, "y": True, "t": True, "0": False, "n": False, "f": False, "false": False}
    if text in known:
        return known[text]
    if not says(text, YES, NO):
        raise InputError(f"'{shortened(raw)}' must be true or false (or yes or no).")
    return says(text, YES)


_THRESHOLD_LETTERS = ("θ", "ϑ", "Θ", "theta", "T")
_notation: ContextVar[Notation | None] = ContextVar("notation", default=None)


@contextmanager
def using(notation: Notation) -> Iterator[None]:
    """Read the course's own symbols, as well as the usual ones, in all that is read inside."""
    token = _notation.set(notation)
    try:
        yield
    finally:
        _notation.reset(token)


def usual_letter(letter: str) -> str:
    """Return the letter that hopmap has for one of the course's own, or else `letter`."""
    own = notation.symbols if (notation := _notation.get()) else {}
    return next((LETTERS[key] for key, symbol in own.items() if symbol == letter), letter)


def symbol_named(name: str, symbols: Collection[str]) -> str:
    """Return the one of `symbols` that `name` spells another way, or else `name`.

    >>> [symbol_named(name, ["t1", "w12"]) for name in ("ϑ₁", "theta_1", "W_{21}", "a")]
    ['t1', 't1', 'w12', 'a']
    """
    if name in symbols or not symbols:
        return name
    if not (found := re.fullmatch(r"([^\W\d_]+)_?(\d[\d_]*)?", plain_text(name).strip())):
        return name
    letter, index = usual_letter(found[1]), found[2] or ""
    spellings = [letter + index]
    if index and letter in _THRESHOLD_LETTERS:
        spellings.append(f"t{index}")
    units = index.split("_") if "_" in index else list(index)
    if letter in ("w", "W") and len(units) == 2:
        spellings += [f"w{i}{gap}{j}" for i, j in (units, units[::-1]) for gap in ("", "_")]
    return next((spelling for spelling in spellings if spelling in symbols), name)
