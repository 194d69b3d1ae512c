"""A lecturer's text, made to hold in every variant."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from hopmap.course.wording import PLACEHOLDER, argument_text
from hopmap.errors import InputError
from hopmap.notation.numbers import PLAIN_TEXT, plain_number
from hopmap.notation.states import State, read_state
from hopmap.notation.style import Style
from hopmap.questions.question import Evaluation

RENAMED = ("state", "to", "given", "x", "y", "start", "unit", "patterns", "unstable")
"""The arguments that differ between variants."""

_ENTRY = r"[-−+]?\d+(?:\.\d+)?|[?*]"
_VECTOR = rf"[(\[] *(?:{_ENTRY})(?:[,; ] *(?:{_ENTRY}))+ *[)\]]"
_STATE = re.compile(
    rf"{_VECTOR}|(?<![-−+\w])(?<!\d[.,])(?:[01?*]*[01]|[-−+?*]*[-−+]|[○●]+)(?![-−+\w]|[.,]\d)"
)
_UNIT_WORD = r"(?:unit|neuron|neurón|node|jednot|uz[el]|einheit|нейрон|элемент|узел|вуз)\w*\s+"
_UNIT = re.compile(rf"\b({_UNIT_WORD})(\d+)\b(?! *(?:,|and|a|und|и) *\d)", re.IGNORECASE)
_INDEXED = re.compile(
    rf"\b{_UNIT_WORD}\d+|\b\d+(?:\.|st|nd|rd|th) +{_UNIT_WORD}|\b[whsxyatbuθ]_?\{{?[\d₀-₉]+"
    r"|\b\d+(?:, *\d+){2,}\b",
    re.IGNORECASE,
)
_DECIMAL = re.compile(r"\d+[.,]\d+")


def portable_text(truth: Evaluation) -> str:
    """Return a question's text with placeholders for its own states and unit.

    Raises if the text may hold anything else that a variant would contradict.
    """
    if not truth.question.text:
        return ""
    text = _outside_placeholders(truth.question.text, truth)
    named = {name for name, written in PLACEHOLDER.findall(text) if not written}
    for name, written in PLACEHOLDER.findall(text):
        if name == "state" and written:
            named |= {key for key, x in truth.arguments.items() if written in _states_in(x)}
    if doubt := next(doubts(text, [truth]), None):
        raise InputError(
            f"text: '{doubt}' may not hold in every variant. Write a state as {{state 011}}, "
            "a unit as {unit 2} and the order as {order}; "
            f"if it does hold, write {{keep {doubt}}}."
        )
    if missing := [name for name in RENAMED if name in truth.arguments and name not in named]:
        raise InputError(
            f"text: '{missing[0]}' differs between variants, so words cannot describe it. "
            f"Write {{{missing[0]}}} where it belongs."
        )
    return text


def portable_title(title: str, truths: Sequence[Evaluation]) -> str | None:
    """Return the title with placeholders for the questions' states, or None if it cannot hold."""
    known = {s for truth in truths for x in truth.arguments.values() for s in _states_in(x)}
    size = getattr(truths[0].network, "size", 0)
    title = _STATE.sub(
        lambda x: f"{{state {x[0]}}}" if x[0] in known and len(x[0]) == size > 2 else x[0], title
    )
    return None if next(doubts(title, truths), None) else title


def _states_in(value: object) -> Sequence[object]:
    return [x for x in (value if isinstance(value, list) else [value]) if isinstance(x, State)]


def _outside_placeholders(text: str, truth: Evaluation) -> str:
    def state(found: re.Match[str]) -> str:
        network: Any = truth.network
        try:
            read = read_state(found[0], network.units, extra="?*")
        except (InputError, AttributeError):
            return found[0]
        if len(found[0]) < 3 and found[0].isdigit():  # Such as "10 steps".
            return found[0]
        names = [name for name, x in truth.arguments.items() if read in _states_in(x)]
        if len(names) == 1 and truth.arguments[names[0]] == read:
            return f"{{{names[0]}}}"
        return f"{{state {read}}}" if names and network.kind != "bam" else found[0]

    def unit(found: re.Match[str]) -> str:
        is_own = truth.arguments.get("unit") == int(found[2]) - 1
        return f"{found[1]}{{unit}}" if is_own else found[0]

    parts = re.split(r"(\{[^\W\d]\w*(?: [^{}]+)?\})", text)
    parts[::2] = [_UNIT.sub(unit, _STATE.sub(state, part)) for part in parts[::2]]
    return "".join(parts)


def doubts(text: str, truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield each part of `text` that looks like a state, a unit or one of the network's numbers."""
    text = re.sub(r"\{[^\W\d]\w*(?: [^{}]+)?\}", "…", text)
    network: Any = truths[0].network
    sizes = {getattr(network, "size", 0), *(network.weights.shape if network.kind == "bam" else ())}
    for found in _STATE.findall(text):
        if found[0] in "([" or len(found) in sizes - {1}:
            yield found
    yield from (found.strip() for found in _INDEXED.findall(text))
    yield from (name for name in network.names if re.search(rf"\b{re.escape(name)}\b", text))
    fixed = {abs(number) for number in _fixed_numbers(truths)}
    for found in _DECIMAL.findall(text):
        if (number := plain_number(found.translate(PLAIN_TEXT))) and number.value not in fixed:
            yield found


def _fixed_numbers(truths: Iterable[Evaluation]) -> Iterator[Any]:
    """Yield the numbers that are the same in every variant."""
    for truth in truths:
        network, question = truth.network, truth.question
        fixed = [value for name, value in truth.arguments.items() if name not in RENAMED]
        fixed += [getattr(network, key, None) for key in ("epsilon", "gain")]
        fixed += [network.conventions.scale, question.points, question.tolerance]
        text = " ".join(argument_text(truth, "", value, Style()) for value in fixed)
        numbers = map(plain_number, _DECIMAL.findall(f"{text} {question.id}"))
        yield from (number.value for number in numbers if number)
