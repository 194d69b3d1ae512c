"""A lecturer's text, made to hold in every variant."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from hopmap.asks.question import Evaluation, evaluate
from hopmap.course.papers.mentions import (
    PLACEHOLDER,
    STATE_TEXT,
    UNIT_WORD,
    named_arguments,
    states_in,
    with_placeholders,
)
from hopmap.errors import InputError
from hopmap.text.document import styled_blocks
from hopmap.text.formats import flattened, render
from hopmap.text.style import Style
from hopmap.text.values import as_text

RENAMED = ("state", "to", "given", "x", "y", "start", "unit", "patterns", "unstable")
"""The arguments that differ between variants."""

_ORDINAL = (
    r"(?:\d+(?:\.|st|nd|rd|th)|first|second|third|fourth|fifth|last|(?:prvn|druh|třet|čtvrt|pát"
    r"|posledn|erst|zweit|dritt|letzt|prv|tret|štvrt|piat"
    r"|перв|втор|трет|последн|перш|друг|четверт|останн)\w+)"
)
_NUMBERED = re.compile(
    rf"\b{UNIT_WORD}\s+(?:č\. ?)?\d+|\b{_ORDINAL} +(?:\w+ +)??{UNIT_WORD}"
    r"|\b(?-i:[WwVhsxyatbuθϑξ])_?\{?[\d₀-₉]+|\b\d+(?:, *\d+){2,}\b",
    re.IGNORECASE,
)
_STATE_IN_WORDS = re.compile(
    r"\b(?:all|every|both|only|no|none|všechn\w+|oba|pouze|jen|žádn\w+|všetk\w+|iba|len"
    r"|žiadn\w+|alle|nur|все|только|[ув]сі|лише|тільки|жод\w+)\b"
    r"[^.?!]{0,30}?\b(?:on|off|zeros?|ones|(?:in|ne)?a[ck]tiv\w*|[zv][ay]pnut\w+"
    r"|вы?ключ\w+|[ув]вімкн\w+|вимкн\w+|(?:не)?активн\w+)\b"
    r"|\b(?:zero|nulov\w+|нул(?:е|ьо)в\w+) (?:state|vector|stav|vektor|состоян|стан)\w*",
    re.IGNORECASE,
)
_ORDER_IN_WORDS = re.compile(
    r"\b(?:(?:as|des)cending|(?:in|de)creasing|natural|numerical) order|\b(?:vz[eo]|se|zo)stupn\w+",
    re.IGNORECASE,
)
_DECIMAL = re.compile(r"\d+[.,]\d+")


def portable_text(truth: Evaluation) -> str:
    """Return a question's text with placeholders for its own states, unit and order.

    Raises if the text seems to hold anything else that a variant would contradict.
    """
    if not truth.question.text:
        return ""
    text = with_placeholders(truth)
    if doubt := next(_doubts(text, truth), None):
        raise InputError(
            f"text: '{doubt}' may not hold in every variant. Write {{state}}, {{unit}} or "
            "{order} for the question's own, and {state 011} or {unit 2} for others; "
            f"if it does hold, write {{keep {doubt}}}."
        )
    return text


def portable_title(title: str, truths: Sequence[Evaluation]) -> str | None:
    """Return the title with placeholders for the questions' states, or None if it cannot hold."""
    known = {s for truth in truths for x in truth.arguments.values() for s in states_in(x)}
    size = getattr(truths[0].network, "size", 0)
    title = STATE_TEXT.sub(
        lambda x: f"{{state {x[0]}}}" if x[0] in known and len(x[0]) == size > 2 else x[0], title
    )
    return None if next(_doubts(title, truths[0]), None) else title


def _doubts(text: str, truth: Evaluation) -> Iterator[str]:
    """Yield each part of `text` that looks like a state, a unit or a number that will change."""
    text = PLACEHOLDER.sub("…", text)
    network: Any = truth.network
    sizes = {getattr(network, "size", 0), *(network.weights.shape if network.kind == "bam" else ())}
    for found in STATE_TEXT.findall(text):
        if found[0] in "([" or len(found) in sizes - {1}:
            yield found
    yield from _NUMBERED.findall(text)
    yield from (name for name in network.names if re.search(rf"\b{re.escape(name)}\b", text))
    if any(
        states_in(truth.arguments[name]) for name in truth.arguments.keys() - named_arguments(truth)
    ):
        yield from _STATE_IN_WORDS.findall(text)
    if "update" in truth.convention_keys:
        yield from _ORDER_IN_WORDS.findall(text)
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
