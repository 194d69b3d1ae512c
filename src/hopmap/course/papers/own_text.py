"""A lecturer's own text: its placeholders, and what its plain words say of their question.

Besides ``{argument}`` there are ``{order}``, and ``{state 011}`` and ``{unit 2}`` for any state or
unit. ``{keep 011}`` is the text 011 in every variant. All else stays as typed, other braces too.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hopmap.asks.arguments import PROBE, UNIT, Argument
from hopmap.asks.compounds import Outcomes
from hopmap.asks.question import Evaluation, evaluate
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.networks.network import Network
from hopmap.read.numbers import plain_number
from hopmap.read.states import read_state
from hopmap.text.document import styled_blocks
from hopmap.text.formats import flattened, render
from hopmap.text.formula import decimal
from hopmap.text.message import Message, joined, say_as, together, words_for
from hopmap.text.style import Style, listed
from hopmap.text.values import Text, as_text

RENAMED = (
    *("state", "to", "given", "x", "y", "v", "h", "start", "unit"),
    *("patterns", "unstable", "data"),
)
"""The arguments that differ between variants."""

_PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)(?: ([^{}]+))?\}")
_NAMING = {"state": PROBE, "unit": UNIT}
_ENTRY = r"[-−+]?\d+(?:\.\d+)?|[?*]"
_VECTOR = rf"[(\[] *(?:{_ENTRY})(?:[,; ] *(?:{_ENTRY}))+ *[)\]]"
_STATE = re.compile(
    rf"{_VECTOR}|(?<![-−+\w])(?<!\d[.,])(?:[01?*]*[01]|[-−+?*]*[-−+]|[○●]+)(?![-−+\w]|[.,]\d)"
)
_NUMBER = r"(\d{1,9}(?:[.,/]\d{1,9})?)(?![.,]?\d|[\w/·*^])"
_DECIMAL = re.compile(r"\d+[.,]\d+")


@dataclass(frozen=True)
class _Meaning:
    """Words in every language, in which ``*`` is any ending. It prints as a regular expression.

    hopmap does not write German or Russian, so their words stand here and not in a catalogue.
    """

    words: Message
    german_and_russian: str = ""

    def __str__(self) -> str:
        words = filter(None, [*words_for(self.words), *self.german_and_russian.split("|")])
        longest_first = sorted(words, key=lambda word: (-len(word), word))
        return f"(?i:{'|'.join(map(re.escape, longest_first))})".replace(r"\*", r"\w*")


_UNIT = _Meaning(say_as("answer words", "unit*|neuron*|node*"), "einheit*|элемент*|узел*")
_NO = _Meaning(say_as("answer words", "no.|number"))
_AND = _Meaning(say_as("answer words", "and"), "und|и")
_TEMPERATURE = _Meaning(say_as("answer words", "temperature*"), "temperat*")
_QUESTION = _Meaning(say_as("answer words", "question*|problem*|part*"), "aufgabe*|frage*|вопрос*")
_ORDINAL = _Meaning(
    say_as("answer words", "first|second|third|fourth|fifth|last"),
    "erste*|zweit*|dritt*|letzt*|перв*|втор*|последн*",
)
_SOME = _Meaning(say_as("answer words", "all|every|both|only|no|none"), "alle|nur|все|только")
_VALUE = _Meaning(
    say_as("answer words", "on|off|zero|zeros|ones|activ*|inactiv*"), "inaktiv*|включ*|выключ*"
)
_ZERO_STATE = _Meaning(say_as("answer words", "zero state*|zero vector*"), "нулев* состоян*")
_ORDER = _Meaning(
    say_as(
        "answer words",
        "ascending order|descending order|increasing order|decreasing order|natural order"
        "|numerical order",
    )
)
_UPDATES = {
    "synchronous": _Meaning(say_as("answer words", "synchron*")),
    "one_by_one": _Meaning(say_as("answer words", "asynchron*")),
    "sequential": _Meaning(say_as("answer words", "sequenti*"), "sequenzi*|последовательно"),
}


def paragraphs_of(text: str) -> list[str]:
    """Return a text's paragraphs, each on one line. A blank line starts a new one."""
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


def shown_arguments(truth: Evaluation) -> dict[str, object]:
    """Return the arguments in force as a sentence names them, but for empty lists."""
    shown = truth.ask.shown_arguments(truth.network, truth.arguments)
    return {name: x for name, x in shown.items() if truth.arguments.get(name) != []}


def filled_text(
    text: str, truth: Evaluation, renamed: Callable[[str, Any], Any] = lambda _, value: value
) -> Text:
    """Fill in the placeholders. A state or unit that one of them names passes through `renamed`."""
    arguments = _NAMING | {argument.name: argument for argument in truth.ask.arguments}
    network = truth.network

    def filled(name: str, written: str | None) -> object:
        if written and name == "keep":
            return written
        if written and name in _NAMING:
            value = renamed(name, _read(arguments[name], written, network))
            return arguments[name].shown(value, network)
        if name == "order" and isinstance(network, Hopfield):
            return joined(UNIT.shown(unit, network) for unit in network.order)
        if written or name not in (*arguments, "to", "temperature"):
            return f"{{{name} {written}}}" if written else f"{{{name}}}"
        if name not in (shown := shown_arguments(truth)):
            others = [f"{{{other}}}" for other in shown]
            advice = f"Use {listed(others, 'or')}." if others else "Remove it."
            raise InputError(f"the question has no '{name}' for {{{name}}}. {advice}")
        return shown[name]

    first, *pieces = _PLACEHOLDER.split(text)
    parts: list[object] = [first]
    for name, written, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        value = filled(name, written)
        parts += [str(value).lower() if isinstance(value, int) else value, after]
    return together(*parts, gap="")


def _read(argument: Argument, written: str, network: Network) -> Any:
    with located(f"{{{argument.name} {written}}}"):
        if not size_of(network) and argument in _NAMING.values():
            raise InputError(f"this network has no such {argument.name}. Remove the braces.")
        return argument.read(written.strip(), network)


def size_of(network: Network) -> int:
    """Return the number of units with a state: none in a MAXNET, or without a network."""
    return getattr(network, "size", 0)


def unnamed_arguments(truth: Evaluation) -> dict[str, object]:
    """Return the arguments that a lecturer's text does not surely name. Any 2 is not unit 2."""

    def is_written(name: str, shown: object) -> bool:
        text = re.escape(as_text(shown)).replace(r"\.", "[.,]")
        before = _before_temperature() if name == "temperature" else r"(?<![-+\w])(?<!\d[.,])"
        pattern = rf"{before}{text}(?![-+\w]|[.,]\d)"
        return name != "unit" and bool(re.search(pattern, truth.question.text))

    if not truth.question.text or truth.question.is_essay:
        return {}
    unnamed, shown = _without_placeholder(truth.question.text, truth), shown_arguments(truth)
    return {name: x for name, x in shown.items() if name in unnamed and not is_written(name, x)}


def _without_placeholder(text: str, truth: Evaluation) -> set[str]:
    """Return the arguments that neither a placeholder names, nor words that could become one."""
    found = _PLACEHOLDER.findall(_with_placeholders(text, truth))
    states = {written for name, written in found if name == "state"}
    named = {name for name, written in found if not written}
    named |= {name for name, x in truth.arguments.items() if set() < states_in(x) <= states}
    return truth.arguments.keys() - named


def _with_placeholders(text: str, truth: Evaluation) -> str:
    """Return a text with a placeholder for each of its question's own states, unit and order."""
    network = truth.network
    rules: list[tuple[str, str | Callable[[re.Match[str]], str]]] = []
    if is_sequential(truth) and isinstance(network, Hopfield):
        order = r"(?:, ?| ?→ ?| ?-> ?)".join(str(unit + 1) for unit in network.order)
        rules.append((rf"(?<!\d)(?<!\d[.,])(?<!\d, ){order}(?!\d|[.,] ?\d)", "{order}"))
    rules.append((_STATE.pattern, lambda found: _state_placeholder(found[0], truth)))
    if (unit := truth.arguments.get("unit")) is not None:
        name = "".join(f"|(?-i:{re.escape(x)})" for x in network.names[unit : unit + 1])
        alone = rf"\b(?![.,]\d| *(?:,|{_AND}) *\d)"
        rules.append((rf"\b({_UNIT}\s+(?:{_NO} ?)?)(?:{unit + 1}{name}){alone}", r"\1{unit}"))
        rules.append((rf"(?<![\w.,]){unit + 1}(\. +{_UNIT})", r"{unit}\1"))
    parts = re.split(r"(\{[^\W\d]\w*(?: [^{}]+)?\})", text)
    for pattern, replacement in rules:
        parts[::2] = [re.sub(pattern, replacement, x, flags=re.IGNORECASE) for x in parts[::2]]
    return "".join(parts)


def is_sequential(truth: Evaluation) -> bool:
    """Return whether the order of the units matters to a question."""
    return "update" in truth.convention_keys and truth.network.conventions.update == "sequential"


def _state_placeholder(written: str, truth: Evaluation) -> str:
    coding = getattr(truth.network, "units", None)
    if coding is None or (len(written) < 3 and written.isdigit()):  # Such as "10 steps".
        return written
    try:
        state = read_state(written, coding, extra="?*")
    except InputError:
        return written
    names = [name for name, x in truth.arguments.items() if state in states_in(x)]
    if len(names) == 1 and truth.arguments[names[0]] == state:
        return f"{{{names[0]}}}"
    return f"{{state {state}}}" if names and truth.network.kind != "bam" else written


def states_in(value: object) -> set[State]:
    """Return the states that an argument or an answer names."""
    if isinstance(value, list | tuple | frozenset | Outcomes):
        return {state for item in value for state in states_in(item)}
    return {value} if isinstance(value, State) else set()


def names_question(text: str, id: str) -> bool:
    """Return whether a text says ``question 2`` or ``1b``."""
    name = rf"{_QUESTION} {id}" if id.isdigit() else re.escape(id)
    return bool(re.search(rf"\b{name}\b", text, re.IGNORECASE))


def contradictions(truth: Evaluation) -> Iterator[str]:
    """Yield a notice where a question's text names a temperature or an update, and not its own."""
    if truth.question.text:
        for said, key, value in (*_other_temperature(truth), *_other_update(truth)):
            yield (
                f"Question {truth.question.id}: the text says '{said}', but the answer is worked "
                f"out with {key} = {value}. Change the text, or set '{key}'."
            )


def _before_temperature() -> str:
    return rf"(?:\bT ?= ?|{_TEMPERATURE} )"


def _other_temperature(truth: Evaluation) -> Iterator[tuple[str, str, str]]:
    if "temperature" not in truth.ask.parameters or "schedule" in truth.arguments:
        return
    if truth.arguments.get("temperature", truth.ask.parameters["temperature"].default) is None:
        return
    found = list(re.finditer(_before_temperature() + _NUMBER, truth.question.text))
    numbers = (plain_number(each[1]) for each in found)
    if found and not any(x and x.value in truth.temperatures for x in numbers):
        yield found[0][0], "temperature", ", ".join(str(decimal(x)) for x in truth.temperatures)


def _other_update(truth: Evaluation) -> Iterator[tuple[str, str, str]]:
    true = truth.network.conventions.update
    fitting = {true, "one_by_one"} if true != "synchronous" else {true}
    pattern = "|".join(rf"\b(?P<{name}>{words})\b" for name, words in _UPDATES.items())
    found = list(re.finditer(pattern, truth.question.text))
    if found and "update" in truth.convention_keys and not fitting & {x.lastgroup for x in found}:
        yield found[0][0], "update", true


def portable_text(text: str, truth: Evaluation) -> str:
    """Return a text with placeholders for its question's own states, unit and order.

    Raises if it seems to hold anything else that a variant would contradict.
    """
    if not text:
        return ""
    text = _with_placeholders(text, truth)
    if doubt := next(_doubts(text, text, truth), None):
        raise InputError(
            f"text: '{doubt}' may not hold in every variant. Write {{state}}, {{unit}} or "
            "{order} for the question's own, and {state 011} or {unit 2} for others; "
            f"if it does hold, write {{keep {doubt}}}."
        )
    filled_text(text, truth)  # A faulty placeholder is refused before any variant is sought.
    return text


def portable_title(title: str, truths: Sequence[Evaluation]) -> str:
    """Return a title with placeholders for the questions' states, or none if it may not hold."""
    size = size_of(truths[0].network)
    states = (s for truth in truths for x in truth.arguments.values() for s in states_in(x))
    known = {state for state in states if len(state) == size > 2}
    title = _STATE.sub(lambda x: f"{{state {x[0]}}}" if x[0] in known else x[0], title)
    return "" if any(_doubts(title, truths[0].question.text, truths[0])) else title


def _doubts(text: str, asking: str, truth: Evaluation) -> Iterator[str]:
    """Yield each part of `text` that looks like a state, a unit or a number that will change.

    Words can stand for a state only if the question's text, `asking`, leaves one unnamed.
    """
    text, network = _PLACEHOLDER.sub("…", text), truth.network
    sizes = {size_of(network), *(network.weights.shape if isinstance(network, Bam) else ())}
    yield from (x for x in _STATE.findall(text) if x[0] in "([" or len(x) in sizes - {1})
    yield from re.findall(
        rf"\b{_UNIT}\s+(?:{_NO} ?)?\d+"  # unit 2
        rf"|\b(?:\d+(?:\.|st|nd|rd|th)|{_ORDINAL}) +(?:\w+ +)??{_UNIT}"  # the first unit
        r"|\b[WwVhsxyatbuθϑξ]_?\{?[\d₀-₉]+"  # w13
        r"|\b\d+(?:, *\d+){2,}\b",  # 3, 1, 2
        text,
    )
    yield from (name for name in network.names if re.search(rf"\b{re.escape(name)}\b", text))
    if any(states_in(truth.arguments[name]) for name in _without_placeholder(asking, truth)):
        yield from re.findall(rf"\b{_SOME}\b[^.?!]{{0,30}}?\b{_VALUE}\b|\b{_ZERO_STATE}", text)
    if "update" in truth.convention_keys:
        yield from re.findall(rf"\b{_ORDER}", text)
    if decimals := _DECIMAL.findall(text):
        changing = _changing_decimals(truth)
        yield from (found for found in decimals if _digits(found) in changing)


def _digits(decimal: str) -> str:
    return decimal.replace(",", ".").rstrip("0")


def _changing_decimals(truth: Evaluation) -> set[str]:
    """Return the decimals of the network and of the solution, but for those of every variant."""
    network, question, style = truth.network, truth.question, Style(decimal=True)
    worked = evaluate(replace(network, decimal=True), question, explain=True)
    raw = [*network.blocks(style), *worked.working, *truth.kind.blocks(truth.value, style)]
    blocks = flattened(styled_blocks(raw, style))
    shown = truth.ask.shown_arguments(network, truth.arguments)
    fixed = [value for name, value in shown.items() if name not in RENAMED]
    fixed += [getattr(network, key, None) for key in ("epsilon", "gain")]
    fixed += [network.conventions.scale, question.points, question.tolerance]
    kept = " ".join(as_text(value, style) for value in fixed if value is not None)
    found, kept_digits = ({*map(_digits, _DECIMAL.findall(x))} for x in (render(blocks), kept))
    return found - kept_digits
