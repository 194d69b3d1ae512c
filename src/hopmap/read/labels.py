"""The names of patterns, and patterns chosen by them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Self

from hopmap.errors import InputError
from hopmap.read.lists import read_items
from hopmap.read.numbers import shortened


class NamedText(str):
    """The text of a file that holds one picture, which takes the file's name as its `label`."""

    label: str

    def __new__(cls, text: str, label: str = "") -> Self:
        named = super().__new__(cls, text)
        named.label = label
        return named


def as_names(labels: Sequence[str]) -> tuple[str, ...]:
    """Return the labels of a file as names, or none. One that repeats names nothing.

    >>> as_names(["Pattern T", "dog", "dog", "# 7:"])
    ('T', '', '', '7')
    """
    names = [re.sub(r"(?i)^pattern\b\s*", "", label.strip(" #%:=")) for label in labels]
    counts = Counter(names)
    unique = tuple(name if counts[name] == 1 else "" for name in names)
    return unique if any(unique) else ()


def read_labels(raw: object, count: int) -> tuple[str, ...]:
    labels = tuple(map(str, raw if isinstance(raw, list | tuple) else read_items(raw)))
    if len(labels) != count:
        raise InputError(f"found {len(labels)} for {count} patterns. Give one for each.")
    if repeated := [label for label, times in Counter(labels).items() if label and times > 1]:
        raise InputError(f"two patterns are named '{shortened(repeated[0])}'. Give each its own.")
    return labels


def read_selection(raw: object, labels: Sequence[str]) -> list[int]:
    """Return the patterns, from 0, that names, numbers from 1 or ranges choose. A name comes first.

    >>> read_selection("L 3-4", ["T", "L", "", ""])
    [1, 2, 3]
    """
    text = re.sub(r"(?<=\d),", ", ", raw) if isinstance(raw, str) else raw
    chosen: list[int] = []
    for item in map(str, [raw] if isinstance(raw, str) and raw in labels else read_items(text)):
        span = re.fullmatch(r"(\d{1,9})(?:(?:-|\.\.)(\d{1,9}))?", item)
        if item and item in labels:
            chosen.append(labels.index(item))
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(labels):
            chosen += range(int(span[1]) - 1, int(span[2] or span[1]))
        else:
            raise InputError(
                f"there is no pattern '{shortened(item)}'. Use 1 to {len(labels)}"
                f"{names_on_offer(labels)}."
            )
    if not chosen:
        raise InputError("it is empty. Name the patterns to keep, as in 1-3.")
    return list(dict.fromkeys(chosen))


def names_on_offer(labels: Sequence[str]) -> str:
    names = ", ".join(filter(None, labels))
    return f", or a pattern's name: {shortened(names)}" if names else ""
