"""Sentences for students and audiences, translated when they are printed.

>>> print(say("Unit {unit} has $h_{unit} = {field}$, so it turns off.", unit=2, field=-1))
Unit 2 has h₂ = -1, so it turns off.
>>> print(say_count("It has {n} stable state.", "It has {n} stable states.", 1024))
It has 1,024 stable states.

A message is a whole sentence, or a whole heading or label. Its holes take values, names and
formulas, never a part of a sentence, since other languages inflect those. Between dollars
stands a template of `formula`. The template must be a literal, so that it can be extracted.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial

from hopmap.text.formula import Holes, compiled
from hopmap.text.style import Style, languages, translations
from hopmap.text.tree import Node, Prose, interleaved
from hopmap.text.values import Deferred, Text, separator, styled

_PIECE = re.compile(r"(\$[^$]+\$|\{\w+\})")
_HOLE = re.compile(r"\{(\w+)\}")
MOST_LISTED = 12


@dataclass(frozen=True)
class Message(Text):
    template: str
    holes: Holes = field(default_factory=dict, hash=False)
    context: str = ""
    plural: str = ""

    def filled(self, **holes: object) -> "Message":
        """Return this with more of its holes filled."""
        return Message(self.template, {**self.holes, **holes}, self.context, self.plural)

    @property
    def open_holes(self) -> set[str]:
        return set(_HOLE.findall(self.template + self.plural)) - self.holes.keys()

    def translated(self, language: str) -> str:
        catalogue = translations(language)
        if self.plural:
            count = self.holes["n"]
            assert isinstance(count, int)
            return catalogue.ngettext(self.template, self.plural, count)
        if self.context:
            return catalogue.pgettext(self.context, self.template)
        return catalogue.gettext(self.template)

    def styled(self, style: Style) -> Node:
        template = self.translated(style.locale.language)
        return _filled(template, style, self.holes) if self.holes else _fixed(template, style)


def _filled(template: str, style: Style, holes: Holes) -> Node:
    return prose(_styled_piece(piece, style, holes) for piece in _pieces(template))


@lru_cache(maxsize=4096)
def _fixed(template: str, style: Style) -> Node:
    return _filled(template, style, {})


def _styled_piece(piece: str, style: Style, holes: Holes) -> Node:
    if piece[0] == "$":
        return compiled(piece[1:-1])(holes, style)
    if piece[0] != "{":
        return piece
    value = holes[piece[1:-1]]
    if type(value) is int and value >= 0:  # A count or a unit's number is part of the words.
        return f"{value:,}".replace(",", style.locale.thousands)
    return styled(value, style)


@cache
def _pieces(template: str) -> tuple[str, ...]:
    return tuple(filter(None, _PIECE.split(template)))


def prose(parts: Iterable[Node]) -> Node:
    """Return trees one after another as running text: a plain string if it has no formula."""
    flat: list[Node] = []
    for each in parts:
        for part in each.parts if isinstance(each, Prose) else [each]:
            if flat and isinstance(part, str) and isinstance(flat[-1], str):
                flat[-1] += part
            else:
                flat.append(part)
    if len(flat) == 1 and isinstance(flat[0], str):
        return flat[0]
    return Prose(tuple(flat)) if flat else ""


def say(template: str, /, **holes: object) -> Message:
    return Message(template, holes)


def say_count(singular: str, plural: str, n: int, /, **holes: object) -> Message:
    """Return a sentence whose form depends on a count, which is its hole ``{n}``."""
    return Message(singular, {**holes, "n": int(n)}, plural=plural)


def say_as(context: str, template: str, /, **holes: object) -> Message:
    """Return a word or a label with the `context` that its translator needs."""
    return Message(template, holes, context)


def words_for(message: Message) -> frozenset[str]:
    """Return the words that answers may use, in every language. `|` parts them in the message."""
    return _words(message.context, message.template)


@cache
def _words(context: str, template: str) -> frozenset[str]:
    texts = (say_as(context, template).translated(language) for language in languages())
    return frozenset(word.strip().casefold() for text in texts for word in text.split("|"))


def together(*parts: object | None, gap: str = " ") -> Text:
    """Whole sentences one after another, without those that are None or empty."""
    return Deferred(partial(_together, parts, gap))


def _together(parts: Iterable[object], gap: str, style: Style) -> Node:
    trees = (styled(part, style) for part in parts if part is not None)
    return prose(interleaved((node for node in trees if node != ""), gap))


def joined(items: Iterable[object]) -> Text:
    """``a, b, c``. Numbers with decimal commas are parted by semicolons."""
    return Deferred(partial(_joined, list(items)))


def _joined(parts: Sequence[object], style: Style) -> Node:
    trees = [styled(part, style) for part in parts if part is not None]
    are_names = all(isinstance(part, str | int | Message) for part in parts)
    return _together(trees, ", " if are_names else f"{separator(trees, style).text} ", style)


def listed(items: Iterable[object], most: int | None = None) -> Text:
    """``a, b and c`` or, past the `most` that are shown, ``a, b and 7 more``."""
    parts = list(items)
    if most is not None and len(parts) > most:
        more = len(parts) - most
        return say_count(
            "{items} and {n} more", "{items} and {n} more", more, items=joined(parts[:most])
        )
    if len(parts) < 2:
        return joined(parts)
    return say("{items} and {last}", items=joined(parts[:-1]), last=parts[-1])


def either(items: Iterable[object]) -> Text:
    """``a, b or c``."""
    *first, last = items
    return say("{items} or {last}", items=joined(first), last=last) if first else joined([last])
