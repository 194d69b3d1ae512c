"""What a lecturer should hear of a sheet before it is printed."""

import re
from collections.abc import Iterator, Sequence

from hopmap.asks.ask import Quantity
from hopmap.asks.compounds import Outcomes
from hopmap.asks.question import Evaluation
from hopmap.course.papers.givens import Givens
from hopmap.course.papers.lexicon import (
    ASYNCHRONOUS,
    SEQUENTIAL,
    SYNCHRONOUS,
    any_of,
    before_temperature,
)
from hopmap.course.papers.wording import hidden_arguments, named_questions
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.marking.attempts import Answer
from hopmap.marking.verdicts import Judge, Verdict
from hopmap.read.numbers import plain_number
from hopmap.text.formula import decimal

_NUMBER = r"(\d{1,9}(?:[.,/]\d{1,9})?)(?![.,]?\d|[\w/·*^])"
_UPDATES = {"synchronous": SYNCHRONOUS, "one_by_one": ASYNCHRONOUS, "sequential": SEQUENTIAL}
_MINIMA = {Quantity.STABLE_STATES, Quantity.STABLE_COUNT, Quantity.GROUND_STATES, Quantity.SPURIOUS}
_MOVES = {Quantity.ARROWS, Quantity.TRANSITION, Quantity.END, Quantity.BASIN, Quantity.ATTRACTORS}
_STATE_MAP = {*_MINIMA, *_MOVES, Quantity.STABILITY, Quantity.ENERGY, Quantity.LEVELS}
_SHOWN_BY_VIEW = {
    "map": _STATE_MAP,
    "cube": _STATE_MAP,
    "reach": {*_MOVES, Quantity.ENERGY},
    "barriers": {*_MINIMA, Quantity.BARRIER},
    "landscape": {*_MINIMA, Quantity.BARRIER},
    "network": {Quantity.WEIGHTS, Quantity.THRESHOLDS},
    "matrix": {Quantity.WEIGHTS, Quantity.TRANSITION},
    "table": {Quantity.TRANSITION},
    "patterns": {Quantity.SPURIOUS},
    "maxnet": {Quantity.ACTIVATIONS, Quantity.ITERATIONS, Quantity.STEPS_TO_WINNER},
}


def notices(truths: Sequence[Evaluation], stated: Givens, for_students: bool) -> Iterator[str]:
    yield from wrong_answers(truths)
    yield from _contradictions(truths)
    if not for_students:
        return
    yield from _printed_answers(truths)
    ids = [x.question.id for x in truths if x.ask.gives in stated.exposed or _is_solved(x, stated)]
    if ids:
        yield f"The answer to {named_questions(ids)} stands on the sheet, as the file gives it."


def drawn_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield a notice for each figure from which students may read an answer."""
    for question in (truth.question for truth in truths if not truth.question.blank):
        shown = _SHOWN_BY_VIEW.get(question.figure or "", set())
        if ids := [truth.question.id for truth in truths if truth.ask.gives in shown]:
            yield (
                f"The figure of question {question.id} may show the answer to "
                f"{named_questions(ids)}. Look at it before you print."
            )


def wrong_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    for truth in truths:
        if (answer := truth.question.answer) is None or truth.question.is_essay:
            continue
        if Judge(truth).compare(Answer(truth, answer)).verdict is Verdict.WRONG:
            yield (
                f"Question {truth.question.id}: the file's answer is not the true value, which "
                "is used in its place. 'hopmap check' says why."
            )


def _is_solved(truth: Evaluation, stated: Givens) -> bool:
    """Return whether weights that other questions need make a design's patterns stable."""
    network = stated.network
    if truth.ask.gives is not Quantity.DESIGN or not isinstance(network, Hopfield):
        return False
    if not stated.shows_weights or network.symbols:
        return False
    return all(
        field != 0 and (field > 0) == (value > 0)
        for pattern in truth.arguments.get("patterns") or network.patterns
        for field, value in zip(network.fields(pattern), pattern.values, strict=True)
    )


def _contradictions(truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield a notice where a lecturer's text names a temperature or an update, and not its own."""
    for truth in (each for each in truths if each.question.text):
        for said, key, value in (*_other_temperature(truth), *_other_update(truth)):
            yield (
                f"Question {truth.question.id}: the text says '{said}', but the answer is worked "
                f"out with {key} = {value}. Change the text, or set '{key}'."
            )


def _other_temperature(truth: Evaluation) -> Iterator[tuple[str, str, str]]:
    if "temperature" not in truth.ask.parameters or "schedule" in truth.arguments:
        return
    if truth.arguments.get("temperature", truth.ask.parameters["temperature"].default) is None:
        return
    found = list(re.finditer(before_temperature() + _NUMBER, truth.question.text))
    numbers = (plain_number(each[1]) for each in found)
    if found and not any(x and x.value in truth.temperatures for x in numbers):
        yield found[0][0], "temperature", ", ".join(str(decimal(x)) for x in truth.temperatures)


def _other_update(truth: Evaluation) -> Iterator[tuple[str, str, str]]:
    true = truth.network.conventions.update
    fitting = {true, "one_by_one"} if true != "synchronous" else {true}
    pattern = "|".join(rf"\b(?P<{name}>{any_of(words)})\b" for name, words in _UPDATES.items())
    found = list(re.finditer(pattern, truth.question.text))
    if found and "update" in truth.convention_keys and not fitting & {x.lastgroup for x in found}:
        yield found[0][0], "update", true


def _printed_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield a notice for each answer that holds a state which only other questions print."""
    printed = {}
    for index, truth in enumerate(truths):
        shown = truth.arguments.keys() - hidden_arguments(truth, truths[:index])
        printed[truth.question.id] = _states([truth.arguments[name] for name in shown])
    for truth in truths:
        answer = _states(truth.value)
        secret = answer - printed[truth.question.id]
        if ids := [id for id, states in printed.items() if states & secret]:
            is_all = answer <= set[State]().union(*(printed[id] for id in ids))
            yield (
                f"{'The whole' if is_all else 'A part of the'} answer to question "
                f"{truth.question.id} is printed in {named_questions(ids)}."
            )


def _states(value: object) -> set[State]:
    if isinstance(value, list | tuple | frozenset | Outcomes):
        return {state for item in value for state in _states(item)}
    return {value} if isinstance(value, State) else set()
