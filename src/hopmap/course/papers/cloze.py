"""What a Moodle bank and its downloads agree on: the questions, their codes and their boxes.

Moodle compares typed text letter by letter, so whatever can be picked from a list is.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any

from hopmap.asks.blanks import MISSING, Blank, Box, blank_of, chance_may_decide, single
from hopmap.asks.catalogue import find_ask
from hopmap.asks.compounds import Attractor, ListOf, OutcomesOf, SetOf
from hopmap.asks.kinds import STATE, StateKind
from hopmap.asks.question import Evaluation, Question
from hopmap.exact.states import Coding, State
from hopmap.networks.build import keys_of
from hopmap.networks.network import Network
from hopmap.text.message import say_as

CODE = re.compile(r"\[hopmap\s([0-9a-f]{8})\]")
_MOST_UNITS_LISTED = 5
_NONE = "none", say_as("empty set", "none")
_TICK = ("", say_as("answer", "no")), ("x", say_as("answer", "yes"))


def moodle_questions(questions: Sequence[Question]) -> list[list[Question]]:
    """Group a problem's questions as Moodle gets them: each essay alone, and the rest as one."""
    worked = [question for question in questions if not question.is_essay]
    return [*([worked] if worked else []), *([each] for each in questions if each.is_essay)]


def code_of(network: Network, questions: Sequence[Question]) -> str:
    """Return the code of a Moodle question, whose first part is about `network`.

    It tells a student nothing. Points, texts and conventions may change after the exam, and so
    do not count.
    """
    asked = [
        (each.id, each.ask, find_ask(each.ask, network).read_arguments(each.arguments, network))
        for each in questions
    ]
    given = {} if network.kind == "none" else keys_of(network)
    return f"[hopmap {sha256(_spelt([given, asked]).encode()).hexdigest()[:8]}]"


def _spelt(value: object) -> str:
    if isinstance(value, Mapping):
        return _spelt(sorted(map(_spelt, value.items())))
    if isinstance(value, set | frozenset):
        return _spelt(sorted(map(_spelt, value)))
    if isinstance(value, Iterable) and not isinstance(value, str):
        return f"({' '.join(map(_spelt, value))})"
    return str(value)


def form_of(truth: Evaluation) -> Blank:
    """Return the blank in which each box is one of Moodle's: a number, a line or a choice.

    A ``tick`` is here a whole row of `choices`, and its value has those that are right.
    """
    blank = blank_of(truth)
    if picked := _picked(truth, blank):
        return picked
    rows = [[_listed(x, truth) if isinstance(x, Box) else x for x in row] for row in blank.rows]
    return replace(blank, rows=rows)


def _states(truth: Evaluation, size: int) -> list[tuple[str, object]]:
    """Return every state that an answer could name, or none if they are too many to list."""
    network: Any = truth.network
    if size > _MOST_UNITS_LISTED or any(MISSING in str(x) for x in truth.arguments.values()):
        return []
    return [(state, str(state)) for state in network.units.every_state(size)]


def _picked(truth: Evaluation, blank: Blank) -> Blank | None:
    """Return one list for a state or a set of them. Unit by unit, a guess would earn half."""
    kind, value = truth.kind, truth.value
    outcomes = list(value) if isinstance(kind, OutcomesOf) else [value]
    one = kind.item if isinstance(kind, OutcomesOf) else kind
    item = STATE if isinstance(one, Attractor) else getattr(one, "item", one)
    if isinstance(one, ListOf) or not isinstance(item, StateKind):
        return None
    choices = _states(truth, item.size(truth.context))
    groups = [[each] if isinstance(each, State) else each for each in outcomes]
    right = {state for group in groups for state in group}
    has_cycle_among_others = 1 < len(groups) < len(right)
    if not choices or not right <= dict(choices).keys() or has_cycle_among_others:
        return None
    if isinstance(one, SetOf):
        return single("tick", kind, right or {_NONE[0]}, [*choices, _NONE])
    if blank.is_line or chance_may_decide(truth):
        return single("tick", kind, right, choices)
    return single("choice", item, value, choices)


def _listed(box: Box, truth: Evaluation) -> Box:
    network: Any = truth.network
    if box.holds == "tick":
        return Box("choice", box.kind, "x" if box.value else "", _TICK)
    if box.holds == "unit":
        labels = ("0", "1") if network.units is Coding.BINARY else ("-1", "+1")
        choices = [*zip(network.units.marks, labels, strict=True), (MISSING, MISSING)]
        return replace(box, holds="choice", choices=choices)
    if box.holds == "state":
        states = _states(truth, len(box.value))
        return replace(box, holds="choice" if box.value in dict(states) else "line", choices=states)
    return box
