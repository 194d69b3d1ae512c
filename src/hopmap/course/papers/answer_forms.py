"""What form an answer takes, said so that the sentence gives no answer away."""

from typing import Any

from hopmap.asks.compounds import Attractor, ListOf, MatrixKind, OutcomesOf, SetOf, TableOf
from hopmap.asks.kinds import Kind
from hopmap.asks.question import Evaluation
from hopmap.asks.scalars import Boolean, Count, Number, StateKind
from hopmap.competitive.maxnet.kinds import Iterations, Regions
from hopmap.course.papers.wording import RUNS, decimals_of
from hopmap.discrete.bam.kinds import EndingKind, PairKind
from hopmap.discrete.dynamics.ending_asks import Curve
from hopmap.text.style import Style, counted


def single_kind(truth: Evaluation) -> Kind:
    """Return the kind of one outcome, whether or not chance decided among several."""
    kind = truth.kind
    return kind.item if isinstance(kind, OutcomesOf) else kind


def chance_may_decide(truth: Evaluation) -> bool:
    """Return whether the conventions alone leave room for several outcomes."""
    conventions, keys = truth.network.conventions, truth.convention_keys
    is_random = "update" in keys and conventions.update == "random"
    return truth.ask.name in RUNS and (is_random or conventions.tie == "coin")


def is_formula(truth: Evaluation) -> bool:
    """Return whether the question's numbers may hold T or the network's unknowns."""
    has_unknowns = truth.network.symbols and "none" not in truth.ask.networks
    return bool(has_unknowns) or str(truth.arguments.get("temperature")) == "T"


def answer_form(truth: Evaluation, style: Style) -> str:
    """Return a sentence on the answer's form, or nothing where the ask's own terms say it."""
    if not (form := _form(single_kind(truth), truth, style)):
        return ""
    chance = " If chance decides, give the set of all possible outcomes." * chance_may_decide(truth)
    return f"Answer: {form}.{chance}"


def precision(truth: Evaluation, style: Style) -> str:
    """Return how near a number must be: ``to at least 2 decimals``."""
    if tolerance := truth.question.tolerance:
        return f"within ±{Style(decimal=True, locale=style.locale).number(tolerance)}"
    return f"to at least {counted(max(decimals_of(truth), 1), 'decimal')}"


def _form(kind: Kind, truth: Evaluation, style: Style) -> str:
    exact = "exact" if is_formula(truth) else f"exact or {precision(truth, style)}"
    apart = " separated by semicolons" * style.comma
    match kind:
        case Boolean():
            return "yes or no"
        case Count():
            return "a whole number"
        case Number():
            return "a formula" if is_formula(truth) else f"a number, {exact}"
        case StateKind():
            return f"a state, {_marks(truth)}"
        case Attractor():
            return f"a state, {_marks(truth)}, or a cycle"
        case PairKind() | EndingKind():
            return f"a pair (x, y) of states, {_marks(truth)}"
        case MatrixKind():
            spaced = " with spaces between entries and semicolons between rows" * style.comma
            return f"a matrix, row by row{spaced}, {exact}"
        case Iterations():
            return ""
        case ListOf(Count()):
            return "a list of whole numbers"
        case ListOf(Number()):
            return f"a list of {'formulas' if is_formula(truth) else f'numbers{apart}, {exact}'}"
        case ListOf(StateKind() | PairKind() as item):
            return f"a list of {_plural(item)}, {_marks(truth)}"
        case SetOf(item):
            return f"a set of {_plural(item)} in braces, {_marks(truth)}, or none"
        case Regions():
            return "a table written unit: count, with a last entry tie: count"
        case Curve():
            return f"a list of numbers{apart}, {exact}"
        case TableOf(_, heading):
            entries = f"{heading}: probability{apart and f', with entries{apart}'}"
            return f"a table written {entries}, {exact}; zeros may be left out"
    return ""


def _plural(item: Kind) -> str:
    if isinstance(item, SetOf):
        return "sets of states"
    return "pairs (x, y)" if isinstance(item, PairKind) else "states"


def _marks(truth: Evaluation) -> str:
    network: Any = truth.network
    off, on = network.units.marks
    has_gaps = any("?" in str(value) for value in truth.arguments.values())
    has_gaps = has_gaps or (network.kind == "bam" and not truth.arguments.keys() >= {"x", "y"})
    keeps_gaps = network.conventions.tie == "keep" or truth.ask.name != "recall"
    gaps = " (? for a unit that gets no value)" * (
        has_gaps and keeps_gaps and truth.ask.name in RUNS
    )
    return f"written with {off} and {on}{gaps}"
