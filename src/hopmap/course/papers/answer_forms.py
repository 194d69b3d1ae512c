"""What form an answer takes, said so that the sentence gives no answer away."""

from collections.abc import Sequence

from hopmap.asks.ask import Quantity
from hopmap.asks.blanks import Blank, chance_may_decide
from hopmap.asks.compounds import ListOf, MatrixKind, OutcomesOf, SetOf, TableOf
from hopmap.asks.kinds import Count, Kind, Number, StateKind
from hopmap.asks.question import Evaluation
from hopmap.course.papers.wording import DEFAULT_DECIMALS, decimals_of, is_run
from hopmap.discrete.dynamics.kinds import Arrows
from hopmap.discrete.minima.kinds import Levels
from hopmap.text.formula import decimal
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text

_SEMICOLONS = say("Separate the numbers of a list with semicolons.")


def single_kind(truth: Evaluation) -> Kind:
    """Return the kind of one outcome, whether or not chance decided among several."""
    kind = truth.kind
    return kind.item if isinstance(kind, OutcomesOf) else kind


def is_formula(truth: Evaluation) -> bool:
    """Return whether the question's numbers may hold T or the network's unknowns."""
    has_unknowns = truth.network.symbols and "none" not in truth.ask.networks
    return bool(has_unknowns) or str(truth.arguments.get("temperature")) == "T"


def _holds_numbers(kind: Kind) -> bool:
    if isinstance(kind, ListOf | TableOf):
        return _holds_numbers(kind.item)
    return isinstance(kind, Number | MatrixKind) and not isinstance(kind, Count)


def _may_be_rounded(truth: Evaluation) -> bool:
    return _holds_numbers(single_kind(truth)) and not is_formula(truth)


def _has_own_precision(truth: Evaluation) -> bool:
    return bool(truth.question.tolerance) or decimals_of(truth) != DEFAULT_DECIMALS


def precision(truth: Evaluation) -> Text:
    """Return how near a number must be."""
    if tolerance := truth.question.tolerance:
        return say("A number may be off by at most {tolerance}.", tolerance=decimal(tolerance))
    return say_count(
        "Give numbers exactly, or to at least {n} decimal place.",
        "Give numbers exactly, or to at least {n} decimal places.",
        max(decimals_of(truth), 1),
    )


def common_rounding(truths: Sequence[Evaluation]) -> Text | None:
    """Return how near a number must be, for the questions that have no precision of their own."""
    plain = (x for x in truths if _may_be_rounded(x) and not _has_own_precision(x))
    return next(map(precision, plain), None)


def common_precision(truths: Sequence[Evaluation], style: Style) -> Text:
    """Return how to write numbers on a line."""
    has_lists = style.comma and any(map(_is_list_of_numbers, truths))
    return together(common_rounding(truths), _SEMICOLONS if has_lists else None)


def _is_list_of_numbers(truth: Evaluation) -> bool:
    return _may_be_rounded(truth) and not isinstance(truth.kind, Number)


def answer_form(truth: Evaluation, style: Style) -> Text:
    """Return what the question itself does not say of the form of an answer on a line."""
    return together(_form(single_kind(truth), truth, style), _demands(truth))


def hint(truth: Evaluation, blank: Blank, style: Style) -> Text:
    """Return what neither the question nor the shape of its blank says of the answer's form."""
    if blank.is_line:
        is_list = style.comma and _is_list_of_numbers(truth)
        return together(answer_form(truth, style), _SEMICOLONS if is_list else None)
    if is_formula(truth) and _holds_numbers(truth.kind):
        return answer_form(truth, style)
    return _demands(truth)


def _demands(truth: Evaluation) -> Text:
    sentences: list[Text] = []
    if _may_stay_unset(truth):
        sentences.append(say("Write ? for a unit that gets no value."))
    if chance_may_decide(truth):
        sentences.append(say("If chance decides, give all possible outcomes."))
    if _may_be_rounded(truth) and _has_own_precision(truth):
        sentences.append(precision(truth))
    return together(*sentences)


def _form(kind: Kind, truth: Evaluation, style: Style) -> Text | None:
    match kind:
        case Number() | ListOf(Number()) if is_formula(truth):
            return say("Answer with formulas.")
        case MatrixKind() if style.comma:
            return say("On one line, put spaces between entries and semicolons between rows.")
        case Arrows():
            return say("Write each move as two states with an arrow between them.")
        case Levels():
            return say("Write each energy, a colon, and its number of states.")
        case SetOf(StateKind()):
            return say("List the states, or write “none”.")
        case TableOf(StateKind()):
            return say("Give each state with its value. States whose value is 0 may be left out.")
    return None


def _may_stay_unset(truth: Evaluation) -> bool:
    has_gaps = any("?" in str(value) for value in truth.arguments.values())
    if truth.network.kind == "bam" and not truth.arguments.keys() >= {"x", "y"}:
        has_gaps = True
    ends = truth.ask.gives is Quantity.END
    return has_gaps and is_run(truth) and (truth.network.conventions.tie == "keep" or not ends)
