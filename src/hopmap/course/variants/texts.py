"""A lecturer's text, made to hold in every variant."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from hopmap.asks.question import Evaluation, evaluate
from hopmap.course.papers import lexicon
from hopmap.course.papers.lexicon import any_of
from hopmap.course.papers.mentions import (
    PLACEHOLDER,
    STATE_TEXT,
    named_arguments,
    states_in,
    with_placeholders,
)
from hopmap.errors import InputError
from hopmap.text.document import styled_blocks
from hopmap.text.formats import flattened, render
from hopmap.text.style import Style
from hopmap.text.values import as_text

RENAMED = (
    *("state", "to", "given", "x", "y", "v", "h", "start", "unit"),
    *("patterns", "unstable", "data"),
)
"""The arguments that differ between variants."""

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
    yield from _numbered(text)
    yield from (name for name in network.names if re.search(rf"\b{re.escape(name)}\b", text))
    if any(
        states_in(truth.arguments[name]) for name in truth.arguments.keys() - named_arguments(truth)
    ):
        yield from _states_in_words(text)
    if "update" in truth.convention_keys:
        yield from re.findall(rf"\b{any_of(lexicon.ORDER)}", text)
    if decimals := _DECIMAL.findall(text):
        changing = _changing_decimals(truth)
        yield from (found for found in decimals if _digits(found) in changing)


def _numbered(text: str) -> list[str]:
    """Return each ``unit 2``, ``the first unit``, ``w13`` and ``3, 1, 2``."""
    unit, ordinal = any_of(lexicon.UNIT), rf"(?:\d+(?:\.|st|nd|rd|th)|{any_of(lexicon.ORDINAL)})"
    return re.findall(
        rf"\b{unit}\s+(?:{any_of(lexicon.NUMBER)} ?)?\d+|\b{ordinal} +(?:\w+ +)??{unit}"
        r"|\b[WwVhsxyatbuθϑξ]_?\{?[\d₀-₉]+|\b\d+(?:, *\d+){2,}\b",
        text,
    )


def _states_in_words(text: str) -> list[str]:
    """Return each ``all units are off`` and ``the zero state``."""
    some, value = any_of(lexicon.QUANTIFIER), any_of(lexicon.UNIT_VALUE)
    return re.findall(rf"\b{some}\b[^.?!]{{0,30}}?\b{value}\b|\b{any_of(lexicon.ZERO_STATE)}", text)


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
