"""A question in words: the ask's wording or the lecturer's own text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from hopmap.asks.arguments import PROBE, UNIT, Argument
from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.blanks import Blank, chance_may_decide
from hopmap.asks.compounds import ListOf, MatrixKind, OutcomesOf, SetOf, TableOf
from hopmap.asks.kinds import Count, Kind, Number, StateKind
from hopmap.asks.question import Evaluation
from hopmap.discrete.bam.network import Pair
from hopmap.discrete.dynamics.asks import Arrows
from hopmap.discrete.minima.asks import Levels
from hopmap.discrete.temperature.sampling import seeded
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.read.states import read_state
from hopmap.text.formula import decimal, math
from hopmap.text.message import Message, joined, say, say_as, say_count, together, words_for
from hopmap.text.style import Style, listed
from hopmap.text.values import Text, as_text

UNIT_WORD = say_as("answer words", "unit*|neuron*|node*")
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
    UNIT_WORD.template: "einheit*|элемент*|узел*",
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


PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)(?: ([^{}]+))?\}")

_ENTRY = r"[-−+]?\d+(?:\.\d+)?|[?*]"
_VECTOR = rf"[(\[] *(?:{_ENTRY})(?:[,; ] *(?:{_ENTRY}))+ *[)\]]"
STATE_TEXT = re.compile(
    rf"{_VECTOR}|(?<![-−+\w])(?<!\d[.,])(?:[01?*]*[01]|[-−+?*]*[-−+]|[○●]+)(?![-−+\w]|[.,]\d)"
)


def states_in(argument: object) -> list[State]:
    items = argument if isinstance(argument, list) else [argument]
    return [item for item in items if isinstance(item, State)]


def with_placeholders(truth: Evaluation) -> str:
    """Return the question's text with a placeholder for each of its own states, unit and order."""
    network: Any = truth.network
    rules: list[tuple[Any, Any]] = []
    if "update" in truth.convention_keys and network.conventions.update == "sequential":
        order = r"(?:, ?| ?→ ?| ?-> ?)".join(str(unit + 1) for unit in network.order)
        rules += [(rf"(?<!\d)(?<!\d[.,])(?<!\d, ){order}(?!\d|[.,] ?\d)", "{order}")]
    rules += [(STATE_TEXT.pattern, lambda found: _state(found[0], truth))]
    if (unit := truth.arguments.get("unit")) is not None:
        name = "".join(f"|(?-i:{re.escape(x)})" for x in network.names[unit : unit + 1])
        alone = rf"\b(?![.,]\d| *(?:,|{any_of(AND)}) *\d)"
        rules += [
            (
                rf"\b({any_of(UNIT_WORD)}\s+(?:{any_of(NUMBER)} ?)?)(?:{unit + 1}{name}){alone}",
                r"\1{unit}",
            ),
            (rf"(?<![\w.,]){unit + 1}(\. +{any_of(UNIT_WORD)})", r"{unit}\1"),
        ]
    parts = re.split(r"(\{[^\W\d]\w*(?: [^{}]+)?\})", truth.question.text)
    for pattern, replacement in rules:
        parts[::2] = [re.sub(pattern, replacement, x, flags=re.IGNORECASE) for x in parts[::2]]
    return "".join(parts)


def _state(written: str, truth: Evaluation) -> str:
    network: Any = truth.network
    try:
        read = read_state(written, network.units, extra="?*")
    except (InputError, AttributeError):
        return written
    if len(written) < 3 and written.isdigit():  # Such as "10 steps".
        return written
    names = [name for name, x in truth.arguments.items() if read in states_in(x)]
    if len(names) == 1 and truth.arguments[names[0]] == read:
        return f"{{{names[0]}}}"
    return f"{{state {read}}}" if names and network.kind != "bam" else written


def named_arguments(truth: Evaluation) -> set[str]:
    """Return the arguments that the text surely names, by a placeholder or as plain text."""
    found = PLACEHOLDER.findall(with_placeholders(truth))
    states = {written for name, written in found if name == "state"}
    return {name for name, written in found if not written} | {
        name for name, x in truth.arguments.items() if states_in(x) and states >= {*states_in(x)}
    }


DEFAULT_DECIMALS = 2

_FEWEST_RANDOM_DECIMALS, _DECIMALS_OF_A_FLOAT = 4, 53
_NAMING = {"state": PROBE, "unit": UNIT}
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


def is_run(truth: Evaluation) -> bool:
    return Trait.RUN in truth.ask.traits


def decimals_of(truth: Evaluation) -> int:
    """Return how many decimals an inexact answer needs."""
    return DEFAULT_DECIMALS if truth.question.decimals is None else truth.question.decimals


def on_paper(truth: Evaluation) -> Evaluation:
    """Return a sampled run with the numbers of its seed, as short as leaves the run the same."""
    if "numbers" not in truth.ask.parameters or "seed" not in truth.arguments:
        return truth
    network: Any = truth.network
    arguments = dict(truth.arguments)
    each = {"random": 2, "sequential": 1, "synchronous": network.size}[network.conventions.update]
    drawn = list(islice(seeded(arguments.pop("seed")), each * len(truth.value)))
    for decimals in range(_FEWEST_RANDOM_DECIMALS, _DECIMALS_OF_A_FLOAT + 1):
        arguments["numbers"] = numbers = [round(number, decimals) for number in drawn]
        if 1 not in numbers and truth.ask.function(network, **arguments) == truth.value:
            break
    is_named = "{seed}" in truth.question.text
    return replace(truth, arguments={**truth.arguments, **arguments} if is_named else arguments)


def _shown(truth: Evaluation) -> dict[str, object]:
    """Return the arguments in force as a sentence names them, but for empty lists."""
    shown = truth.ask.shown_arguments(truth.network, truth.arguments)
    return {name: x for name, x in shown.items() if truth.arguments.get(name) != []}


def terms_of(truth: Evaluation) -> Text:
    """Return the definitions that a student needs, whoever worded the question."""
    sentences = [truth.terms]
    marks = "".join(x for x in truth.arguments.values() if isinstance(x, State))
    if "?" in marks and truth.network.kind != "hamming":
        sentences.append(say("A missing unit, shown as ?, counts as 0."))
    if "*" in marks:
        sentences.append(say("A * stands for both values."))
    return together(*sentences)


def question_paragraphs(truth: Evaluation, earlier: Sequence[Evaluation] = ()) -> list[Text]:
    """Return the question. It names every argument, also under a lecturer's text.

    A state that the text leaves out is not printed if it is the answer to an `earlier` question.
    """
    if not truth.question.text:
        return [together(truth.wording)]
    with located("text"):
        paragraphs = own_paragraphs(truth.question.text, truth)
    unnamed = unnamed_arguments(truth)
    if unnamed.keys() - _GIVEN.keys() and not hidden_arguments(truth, earlier):
        return [*paragraphs, together(truth.wording)]
    if unnamed:
        paragraphs.append(together(*_given(truth, unnamed, earlier)))
    return paragraphs


def own_paragraphs(text: str, truth: Evaluation) -> list[Text]:
    """Return a lecturer's text, in which a blank line starts a paragraph."""
    parts = re.split(r"\n\s*\n", text.strip())
    return [filled_text(" ".join(part.split()), truth) for part in parts if part]


def _given(
    truth: Evaluation, unnamed: Mapping[str, object], earlier: Sequence[Evaluation]
) -> Iterator[Text]:
    for name, shown in unnamed.items():
        if source := _reached_in(truth.arguments[name], earlier):
            yield _REACHED.get(name, _STATE_REACHED).filled(id=source)
        elif name in _GIVEN:
            yield _GIVEN[name].filled(value=shown, patterns=shown)
        else:
            yield together(math("{name} = {value}", name=name, value=shown), ".", gap="")


def unnamed_arguments(truth: Evaluation) -> dict[str, object]:
    """Return the arguments that a lecturer's text does not surely name. Any 2 is not unit 2."""

    def is_written(name: str, shown: object) -> bool:
        text = re.escape(as_text(shown)).replace(r"\.", "[.,]")
        before = before_temperature() if name == "temperature" else r"(?<![-+\w])(?<!\d[.,])"
        pattern = rf"{before}{text}(?![-+\w]|[.,]\d)"
        return name != "unit" and bool(re.search(pattern, truth.question.text))

    if not truth.question.text or truth.question.is_essay:
        return {}
    unnamed = truth.arguments.keys() - named_arguments(truth)
    return {k: x for k, x in _shown(truth).items() if k in unnamed and not is_written(k, x)}


def _reached_in(value: object, earlier: Sequence[Evaluation]) -> str:
    """Return the id of an earlier question that ends in this state, unless one gave it before."""
    for truth in earlier:
        if not isinstance(value, State) or value in truth.arguments.values():
            break
        end = truth.value[-1] if isinstance(truth.value, list) and truth.value else truth.value
        if is_run(truth) and value in (end if isinstance(end, Pair) else [end]):
            return truth.question.id
    return ""


def hidden_arguments(truth: Evaluation, earlier: Sequence[Evaluation]) -> set[str]:
    """Return the arguments for which the sheet names an earlier question."""
    return {key for key in unnamed_arguments(truth) if _reached_in(truth.arguments[key], earlier)}


def refers_back(truth: Evaluation, earlier: Sequence[Evaluation]) -> bool:
    """Return whether the sheet or the lecturer's text sends the student to an earlier run."""
    ids = (each.question.id for each in earlier if is_run(each) and truth.question.text)
    names = (
        rf"\b{any_of(QUESTION)} {id}\b" if id.isdigit() else rf"\b{re.escape(id)}\b" for id in ids
    )
    is_named = any(re.search(name, truth.question.text, re.IGNORECASE) for name in names)
    return is_named or bool(hidden_arguments(truth, earlier))


def filled_text(
    text: str, truth: Evaluation, renamed: Callable[[str, Any], Any] = lambda _, value: value
) -> Text:
    """Fill in a lecturer's placeholders. All else stays as typed, other braces too.

    Besides ``{argument}`` there are ``{order}``, and ``{state 011}`` and ``{unit 2}`` for any state
    or unit, which pass through `renamed`. ``{keep 011}`` is the text 011 in every variant.
    """
    arguments = _NAMING | {argument.name: argument for argument in truth.ask.arguments}
    shown, network = _shown(truth), truth.network

    def filled(name: str, written: str | None) -> object:
        if written and name == "keep":
            return written
        if written and name in _NAMING:
            value = renamed(name, _read(arguments[name], written, truth))
            return arguments[name].shown(value, network)
        if name == "order" and (order := getattr(network, "order", ())):
            return joined(UNIT.shown(unit, network) for unit in order)
        if written or name not in (*arguments, "to", "temperature"):
            return f"{{{name} {written}}}" if written else f"{{{name}}}"
        if name not in shown:
            raise InputError(f"the question has no '{name}' for {{{name}}}. {_choices(shown)}")
        return shown[name]

    first, *pieces = PLACEHOLDER.split(text)
    parts: list[object] = [first]
    for name, written, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        value = filled(name, written)
        parts += [str(value).lower() if isinstance(value, int) else value, after]
    return together(*parts, gap="")


def _read(argument: Argument, written: str, truth: Evaluation) -> Any:
    with located(f"{{{argument.name} {written}}}"):
        if not hasattr(truth.network, "size") and argument in _NAMING.values():
            raise InputError(f"this network has no such {argument.name}. Remove the braces.")
        return argument.read(written.strip(), truth.network)


def _choices(values: Mapping[str, object]) -> str:
    return f"Use {listed((f'{{{name}}}' for name in values), 'or')}." if values else "Remove it."


def named_questions(ids: Sequence[str]) -> str:
    return f"questions {listed(ids)}" if len(ids) > 1 else f"question {ids[0]}"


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
