"""The words that input may use, in every language. The catalogues hold their translations."""

from hopmap.text.message import Message, say_as, words_for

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
    for template in (meaning.template for meaning in meanings):
        if word in template.casefold().split("|") or word in _WITHOUT_CATALOGUE.get(template, ()):
            return True
    # Opening the catalogues takes time, which numbers and English need not pay.
    has_letters = any(map(str.isalpha, word))
    return has_letters and any(word in words_for(meaning) for meaning in meanings)
