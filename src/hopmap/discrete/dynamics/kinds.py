"""The kinds of value of the state diagram, and of the energies along a run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, TypeAlias

from hopmap.asks.blanks import MOST_UNITS_TABULATED, Blank, Box
from hopmap.asks.compounds import STATES, ListOf, SetOf
from hopmap.asks.kinds import NUMBER, STATE, Comparison, Context, Kind
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.read import words
from hopmap.read.grammar import split, unwrapped
from hopmap.read.lists import read_items
from hopmap.read.numbers import Written, shortened
from hopmap.read.plain import plain_text
from hopmap.read.typed import ARROW, parted
from hopmap.text.formula import between
from hopmap.text.message import say
from hopmap.text.style import Style

Arrow: TypeAlias = tuple[State, State]
"""A move from the first state to the second."""


class ArrowKind(Kind):
    def read(self, raw: object, context: Context) -> Arrow:
        if len(ends := read_items(raw)) != 2:
            raise InputError(f"'{shortened(raw)}' is not an arrow. Write it like 000 -> 010.")
        return STATE.read(ends[0], context), STATE.read(ends[1], context)

    def formula(self, value: Arrow) -> object:
        return between("→", value)

    def plain(self, value: Arrow, style: Style) -> str:
        return " -> ".join(value)


class Arrows(SetOf):
    """Written ``00 -> 01, 00 -> 10``, ``00 -> {01, 10}`` or ``00 -> 01 -> 11``. Loops are idle."""

    def read(self, raw: object, context: Context) -> frozenset[Arrow]:
        if isinstance(raw, Mapping):
            found = [x for ends in raw.items() for x in _between(*ends, context)]
        elif isinstance(raw, str):
            found = [*self._typed(raw, context)]
        else:
            found = [x for item in read_items(raw) for x in self._listed(item, context)]
        return frozenset((source, target) for source, target in found if source != target)

    def _listed(self, raw: object, context: Context) -> Iterator[Arrow]:
        if isinstance(raw, str):
            return self._typed(raw, context)
        return iter([self.item.read(raw, context)])

    def _typed(self, raw: str, context: Context) -> Iterator[Arrow]:
        text = unwrapped(parted(plain_text(raw).strip().removesuffix(".")))
        if text in ("", "∅") or words.says(text, words.NONE):
            return
        text = re.sub(rf"[ \t]*({ARROW})[ \t]*", lambda x: "↔" if x[1][0] in "<↔" else "→", text)
        source = None
        for item in filter(None, split(text, r"[;,\s]+")):
            ends = re.split("[→↔]", item)
            if len(ends) == 1:  # One more target of the arrow before.
                if source is None:
                    raise InputError(f"'{shortened(item)}' has no arrow. Write it like 000 -> 010.")
                ends, item = [source, item], "→"
            for (source, target), sign in zip(
                pairwise(ends), re.findall("[→↔]", item), strict=True
            ):
                yield from _between(source, target, context)
                if sign == "↔":
                    yield from _between(target, source, context)

    def blank(self, value: Sequence[Arrow], context: Context) -> Blank | None:
        """Return a box under each state, for the states that it can move to."""
        if len(context.network.free) > MOST_UNITS_TABULATED:
            return None
        states = context.network.every_state()
        boxes = [Box("line", STATES, [to for at, to in value if at == state]) for state in states]

        def joined(texts: Sequence[str]) -> str:
            filled = ((state, text) for state, text in zip(states, texts, strict=True) if text)
            return "; ".join(f"{state} -> {{{text.strip('{}')}}}" for state, text in filled)

        return Blank([[say("moves to"), *boxes]], joined, [say("state"), *states])


def _between(sources: object, targets: object, context: Context) -> Iterator[Arrow]:
    stays = words.says(str(targets).strip("{}"), words.STAY, words.STABLE) or targets == "{-}"
    return product(STATES.read(sources, context), () if stays else STATES.read(targets, context))


ARROWS = Arrows(ArrowKind(), say("move"))


class RunEnergies(ListOf):
    """They may be written with the energy of the start, or without."""

    def compare(self, answer: Sequence[Written], truth: Any, context: Context) -> Comparison:
        start = context.network.reported_energy(context.arguments["state"])
        has_start = len(answer) == len(truth) + 1
        if has_start and NUMBER.compare(answer[0], start, context).is_right:
            answer = answer[1:]
        return super().compare(answer, truth, context)


RUN_ENERGIES = RunEnergies(NUMBER, say("update"))
