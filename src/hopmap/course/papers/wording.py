"""A question in words, and the form that its answer takes, said so as to give no answer away."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.blanks import Blank, chance_may_decide
from hopmap.asks.compounds import ListOf, MatrixKind, OutcomesOf, SetOf, TableOf
from hopmap.asks.kinds import Count, Kind, NumberKind, StateKind
from hopmap.asks.question import Evaluation
from hopmap.course.papers.own_text import (
    filled_text,
    names_question,
    paragraphs_of,
    size_of,
    unnamed_arguments,
)
from hopmap.discrete.bam.network import Pair
from hopmap.discrete.dynamics.asks import ArrowsKind
from hopmap.discrete.minima.asks import LevelsKind
from hopmap.discrete.rbm.contrast import numbers_needed
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature.sampling import seeded
from hopmap.errors import located
from hopmap.exact.states import State
from hopmap.text.formula import decimal, math
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style, listed
from hopmap.text.values import Text

DEFAULT_DECIMALS = 2

_FEWEST_RANDOM_DECIMALS, _DECIMALS_OF_A_FLOAT = 4, 53
_GIVEN = {
    "state": say("The state is {value}."),
    "to": say("The state to reach is {value}."),
    "unit": say("The unit is {value}."),
    "temperature": say("The temperature is {value}."),
    "steps": say("The number of steps is {value}."),
    "patterns": say("Patterns: {patterns}."),
    "x": say("The layer $x$ is {value}."),
    "y": say("The layer $y$ is {value}."),
}
_REACHED = {
    "to": say("The state to reach is the one in which question {id} ends."),
    "x": say("The layer $x$ is the one in which question {id} ends."),
    "y": say("The layer $y$ is the one in which question {id} ends."),
}
_STATE_REACHED = say("The state is the one in which question {id} ends.")
_SEMICOLONS = say("Separate the numbers of a list with semicolons.")


def is_run(truth: Evaluation) -> bool:
    return Trait.RUN in truth.ask.traits


def decimals_of(truth: Evaluation) -> int:
    """Return how many decimals an inexact answer needs."""
    return DEFAULT_DECIMALS if truth.question.decimals is None else truth.question.decimals


def named_questions(ids: Sequence[str]) -> str:
    return f"questions {listed(ids)}" if len(ids) > 1 else f"question {ids[0]}"


def on_paper(truth: Evaluation) -> Evaluation:
    """Return a sample with the numbers of its seed, as short as leaves its value the same."""
    if "numbers" not in truth.ask.parameters or "seed" not in truth.arguments:
        return truth
    network, arguments = truth.network, dict(truth.arguments)
    drawn = list(islice(seeded(arguments.pop("seed")), _numbers_drawn(truth)))
    for decimals in range(_FEWEST_RANDOM_DECIMALS, _DECIMALS_OF_A_FLOAT + 1):
        arguments["numbers"] = numbers = [round(number, decimals) for number in drawn]
        if 1 not in numbers and truth.ask.function(network, **arguments) == truth.value:
            break
    is_named = "{seed}" in truth.question.text
    return replace(truth, arguments={**truth.arguments, **arguments} if is_named else arguments)


def _numbers_drawn(truth: Evaluation) -> int:
    network = truth.network
    if isinstance(network, Rbm):
        return numbers_needed(network, truth.arguments["data"], truth.arguments["k"])
    each = {"random": 2, "sequential": 1}.get(network.conventions.update, size_of(network))
    return each * len(truth.value)


def question_paragraphs(truth: Evaluation, earlier: Sequence[Evaluation] = ()) -> list[Text]:
    """Return the question. It names every argument, also under a lecturer's text.

    A state that the text leaves out is not printed if it is the answer to an `earlier` question.
    """
    if not truth.question.text:
        return [together(truth.wording)]
    with located("text"):
        paragraphs = [filled_text(part, truth) for part in paragraphs_of(truth.question.text)]
    unnamed, hidden = unnamed_arguments(truth), hidden_arguments(truth, earlier)
    if unnamed.keys() - _GIVEN.keys() and not hidden:
        paragraphs.append(together(truth.wording))
    elif unnamed:
        paragraphs.append(together(*(_given(*each, hidden) for each in unnamed.items())))
    return paragraphs


def _given(name: str, shown: object, hidden: Mapping[str, str]) -> Text:
    if name in hidden:
        return _REACHED.get(name, _STATE_REACHED).filled(id=hidden[name])
    if name in _GIVEN:
        return _GIVEN[name].filled(value=shown, patterns=shown)
    return together(math("{name} = {value}", name=name, value=shown), ".", gap="")


def hidden_arguments(truth: Evaluation, earlier: Sequence[Evaluation]) -> dict[str, str]:
    """Return the arguments for which the sheet names an earlier question, each with its id."""
    ids = {name: _reached_in(truth.arguments[name], earlier) for name in unnamed_arguments(truth)}
    return {name: id for name, id in ids.items() if id}


def _reached_in(value: object, earlier: Sequence[Evaluation]) -> str:
    """Return the id of an earlier question that ends in this state, unless one gave it before."""
    for truth in earlier:
        if not isinstance(value, State) or value in truth.arguments.values():
            break
        end = truth.value[-1] if isinstance(truth.value, list) and truth.value else truth.value
        if is_run(truth) and value in (end if isinstance(end, Pair) else [end]):
            return truth.question.id
    return ""


def refers_back(truth: Evaluation, earlier: Sequence[Evaluation]) -> bool:
    """Return whether the sheet or the lecturer's text sends the student to an earlier run."""
    if not (text := truth.question.text):
        return False
    is_named = any(is_run(each) and names_question(text, each.question.id) for each in earlier)
    return is_named or bool(hidden_arguments(truth, earlier))


def terms_of(truth: Evaluation) -> Text:
    """Return the definitions that a student needs, whoever worded the question."""
    sentences = [truth.terms]
    marks = "".join(x for x in truth.arguments.values() if isinstance(x, State))
    if "?" in marks and truth.network.kind != "hamming":
        sentences.append(say("A missing unit, shown as ?, counts as 0."))
    if "*" in marks:
        sentences.append(say("A * stands for both values."))
    return together(*sentences)


def answer_form(truth: Evaluation, style: Style) -> Text:
    """Return what the question itself does not say of the form of an answer on a line."""
    return together(_form(_single_kind(truth), truth, style), _demands(truth))


def hint(truth: Evaluation, blank: Blank, style: Style) -> Text:
    """Return what neither the question nor the shape of its blank says of the answer's form."""
    if blank.is_line:
        is_list = style.comma and _is_list_of_numbers(truth)
        return together(answer_form(truth, style), _SEMICOLONS if is_list else None)
    if _is_formula(truth) and _holds_numbers(truth.kind):
        return answer_form(truth, style)
    return _demands(truth)


def _form(kind: Kind, truth: Evaluation, style: Style) -> Text | None:
    match kind:
        case NumberKind() | ListOf(NumberKind()) if _is_formula(truth):
            return say("Answer with formulas.")
        case MatrixKind() if style.comma:
            return say("On one line, put spaces between entries and semicolons between rows.")
        case ArrowsKind():
            return say("Write each move as two states with an arrow between them.")
        case LevelsKind():
            return say("Write each energy, a colon, and its number of states.")
        case SetOf(StateKind()):
            return say("List the states, or write “none”.")
        case TableOf(StateKind()):
            return say("Give each state with its value. States whose value is 0 may be left out.")
    return None


def _demands(truth: Evaluation) -> Text:
    sentences: list[Text] = []
    if _may_stay_unset(truth):
        sentences.append(say("Write ? for a unit that gets no value."))
    if chance_may_decide(truth):
        sentences.append(say("If chance decides, give all possible outcomes."))
    if _may_be_rounded(truth) and _has_own_precision(truth):
        sentences.append(_precision(truth))
    return together(*sentences)


def _may_stay_unset(truth: Evaluation) -> bool:
    has_gaps = any("?" in str(value) for value in truth.arguments.values())
    has_gaps |= truth.network.kind == "bam" and not truth.arguments.keys() >= {"x", "y"}
    ends = truth.ask.gives is Quantity.END
    return has_gaps and is_run(truth) and (truth.network.conventions.tie == "keep" or not ends)


def common_precision(truths: Sequence[Evaluation], style: Style) -> Text:
    """Return how to write numbers on a line."""
    has_lists = style.comma and any(map(_is_list_of_numbers, truths))
    return together(common_rounding(truths), _SEMICOLONS if has_lists else None)


def common_rounding(truths: Sequence[Evaluation]) -> Text | None:
    """Return how near a number must be, for the questions that have no precision of their own."""
    plain = (x for x in truths if _may_be_rounded(x) and not _has_own_precision(x))
    return next(map(_precision, plain), None)


def _precision(truth: Evaluation) -> Text:
    """Return how near a number must be."""
    if tolerance := truth.question.tolerance:
        return say("A number may be off by at most {tolerance}.", tolerance=decimal(tolerance))
    return say_count(
        "Give numbers exactly, or to at least {n} decimal place.",
        "Give numbers exactly, or to at least {n} decimal places.",
        max(decimals_of(truth), 1),
    )


def _has_own_precision(truth: Evaluation) -> bool:
    return bool(truth.question.tolerance) or decimals_of(truth) != DEFAULT_DECIMALS


def _is_list_of_numbers(truth: Evaluation) -> bool:
    return _may_be_rounded(truth) and not isinstance(truth.kind, NumberKind)


def _may_be_rounded(truth: Evaluation) -> bool:
    return _holds_numbers(_single_kind(truth)) and not _is_formula(truth)


def _holds_numbers(kind: Kind) -> bool:
    if isinstance(kind, ListOf | TableOf):
        return _holds_numbers(kind.item)
    return isinstance(kind, NumberKind | MatrixKind) and not isinstance(kind, Count)


def _is_formula(truth: Evaluation) -> bool:
    """Return whether the question's numbers may hold T or the network's unknowns."""
    has_unknowns = truth.network.symbols and "none" not in truth.ask.networks
    return bool(has_unknowns) or str(truth.arguments.get("temperature")) == "T"


def _single_kind(truth: Evaluation) -> Kind:
    """Return the kind of one outcome, whether or not chance decided among several."""
    kind = truth.kind
    return kind.item if isinstance(kind, OutcomesOf) else kind


def has_inequalities(truth: Evaluation) -> bool:
    """Return whether a right answer may be typed with a ``<``. An arrow, ``->``, is no sign."""
    return bool(re.search("[<≤≥]|(?<!-)>", truth.kind.show(truth.value, truth.style())))
