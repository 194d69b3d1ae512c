"""The words by which hopmap checks a lecturer's own text. A ``*`` stands for any ending."""

import re
from functools import cache

from hopmap.text.message import Message, say_as, words_for

UNIT = say_as("answer words", "unit*|neuron*|node*")
NUMBER = say_as("answer words", "no.|number")
TEMPERATURE = say_as("answer words", "temperature*")
QUESTION = say_as("answer words", "question*|problem*|part*")
ORDINAL = say_as("answer words", "first|second|third|fourth|fifth|last")
QUANTIFIER = say_as("answer words", "all|every|both|only|no|none")
UNIT_VALUE = say_as("answer words", "on|off|zero|zeros|ones|activ*|inactiv*")
ZERO_STATE = say_as("answer words", "zero state*|zero vector*")
ORDER = say_as(
    "answer words",
    "ascending order|descending order|increasing order|decreasing order|natural order"
    "|numerical order",
)
SYNCHRONOUS = say_as("answer words", "synchron*")
ASYNCHRONOUS = say_as("answer words", "asynchron*")
SEQUENTIAL = say_as("answer words", "sequenti*")
AND = say_as("answer words", "and")

_GERMAN_AND_RUSSIAN = {
    UNIT.template: "einheit*|элемент*|узел*",
    TEMPERATURE.template: "temperat*",
    QUESTION.template: "aufgabe*|frage*|вопрос*",
    ORDINAL.template: "erste*|zweit*|dritt*|letzt*|перв*|втор*|последн*",
    QUANTIFIER.template: "alle|nur|все|только",
    UNIT_VALUE.template: "inaktiv*|включ*|выключ*",
    ZERO_STATE.template: "нулев* состоян*",
    SEQUENTIAL.template: "sequenzi*|последовательно",
    AND.template: "und|и",
}
"""hopmap does not write these languages, so they have no catalogue."""


def any_of(meaning: Message) -> str:
    """Return a regular expression for a meaning's words in every language, in any case."""
    return _pattern(words_for(meaning), _GERMAN_AND_RUSSIAN.get(meaning.template, ""))


@cache
def _pattern(words: frozenset[str], others: str) -> str:
    longest_first = sorted(filter(None, [*words, *others.split("|")]), key=lambda x: (-len(x), x))
    return f"(?i:{'|'.join(map(re.escape, longest_first))})".replace(r"\*", r"\w*")


def before_temperature() -> str:
    return rf"(?:\bT ?= ?|{any_of(TEMPERATURE)} )"
