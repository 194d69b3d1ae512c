"""What form an answer takes, said so that the sentence gives no answer away."""

from collections.abc import Sequence

from hopmap.asks.compounds import ListOf, MatrixKind, OutcomesOf, SetOf, TableOf
from hopmap.asks.kinds import Kind
from hopmap.asks.question import Evaluation
from hopmap.asks.scalars import Count, Number, StateKind
from hopmap.asks.traits import Quantity
from hopmap.course.papers.wording import DEFAULT_DECIMALS, decimals_of, is_run
from hopmap.text.formula import decimal
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text


def single_kind(truth: Evaluation) -> Kind:
    """Return the kind of one outcome, whether or not chance decided among several."""
    kind = truth.kind
    return kind.item if isinstance(kind, OutcomesOf) else kind


def chance_may_decide(truth: Evaluation) -> bool:
    """Return whether the conventions alone leave room for several outcomes."""
    conventions, keys = truth.network.conventions, truth.convention_keys
    is_random = "update" in keys and conventions.update == "random"
    return is_run(truth) and (is_random or conventions.tie == "coin")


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


def common_precision(truths: Sequence[Evaluation], style: Style) -> Text:
    """Return how to write numbers, for the questions that have no precision of their own."""
    numeric = list(filter(_may_be_rounded, truths))
    sentences = [precision(truth) for truth in numeric if not _has_own_precision(truth)][:1]
    if style.comma and any(not isinstance(truth.kind, Number) for truth in numeric):
        sentences.append(say("Separate the numbers of a list with semicolons."))
    return together(*sentences)


def answer_form(truth: Evaluation, style: Style) -> Text:
    """Return what the question itself does not say of its answer's form."""
    sentences = [_form(single_kind(truth), truth, style)]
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
