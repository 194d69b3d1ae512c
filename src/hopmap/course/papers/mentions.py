"""Where a lecturer's plain text names its question's states, unit and order."""

import re
from typing import Any

from hopmap.asks.question import Evaluation
from hopmap.course.papers.lexicon import AND, NUMBER, UNIT, any_of
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.read.states import read_state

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
                rf"\b({any_of(UNIT)}\s+(?:{any_of(NUMBER)} ?)?)(?:{unit + 1}{name}){alone}",
                r"\1{unit}",
            ),
            (rf"(?<![\w.,]){unit + 1}(\. +{any_of(UNIT)})", r"{unit}\1"),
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
