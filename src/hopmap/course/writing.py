"""Problems as TOML that `load` reads back."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from hopmap.asks.question import Problem, Question
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.objective import ObjectiveNet
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Polynomial
from hopmap.networks.build import keys_of
from hopmap.networks.network import Network
from hopmap.networks.rounding import recovers_fractions
from hopmap.read.toml_text import parse_toml
from hopmap.text.languages import ENGLISH, Locale
from hopmap.text.style import Style

_BARE_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")


def problem_text(problem: Problem) -> str:
    """Return a problem file. Its weights are a full matrix, and its numbers stay exact."""
    style = problem.network.style()
    texts = {"title": problem.title, "source": problem.source, "note": problem.note}
    head = {**texts, **_locale_keys(problem.locale)}
    sections = [
        _table("", {key: value for key, value in head.items() if value}, style),
        _network_table(_network_keys(problem.network), style),
        *(_table("[[question]]\n", _question_keys(q), style) for q in problem.questions),
    ]
    return "\n".join(filter(None, sections))


def _locale_keys(locale: Locale) -> dict[str, Any]:
    notation = dict(locale.notation.symbols)
    if locale.notation.states != ENGLISH.notation.states:
        notation["states"] = locale.notation.states
    language = None if locale.language == ENGLISH.language else locale.language
    return {"language": language, "notation": notation}


def _network_table(keys: Mapping[str, Any], style: Style) -> str:
    """Write decimals as fractions where they would be read back as rounded ones."""
    text = _table("", keys, style)
    if style.decimal and recovers_fractions(parse_toml(text)):
        text = _table("", keys, replace(style, decimal=False))
    return f"[network]\n{text}"


def _network_keys(network: Network) -> dict[str, Any]:
    conventions = network.conventions
    idle = () if network.recipe else ("scale", "diagonal")
    stated = [key for key in network.convention_keys if key in conventions.stated.difference(idle)]
    keys = keys_of(network)
    if isinstance(network, Hopfield | Bam):
        keys["weights"] = network.weights
    if isinstance(network, ObjectiveNet) and network.puzzle is None:
        keys |= dict.fromkeys(("weights", "thresholds", "constant"))
        keys |= {"objective": network.written, "size": network.size}
    return keys | {key: conventions.written(key) for key in stated}


def _question_keys(question: Question) -> dict[str, Any]:
    return {
        "id": question.id,
        "ask": question.ask,
        **question.arguments,
        **question.conventions,
        "text": question.text or None,
        "note": question.note or None,
        "points": None if question.points == 1 else question.points,
        "decimals": question.decimals,
        "tolerance": question.tolerance,
        "answer": question.answer,
    }


def _table(header: str, keys: Mapping[str, Any], style: Style) -> str:
    lines = (
        f"{key} = {_value(value, style)}\n" for key, value in keys.items() if value is not None
    )
    return header + "".join(lines)


def _value(value: object, style: Style) -> str:
    if isinstance(value, Fraction | Polynomial):
        text = style.number(value)
        return text if _BARE_NUMBER.fullmatch(text) else _value(text, style)
    if isinstance(value, Matrix):
        return "[\n" + "".join(f"    {_value(row, style)},\n" for row in value) + "]"
    if isinstance(value, Mapping):
        pairs = (f"{_value(str(key), style)} = {_value(v, style)}" for key, v in value.items())
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_value(item, style) for item in value)}]"
    if isinstance(value, Decimal):
        return str(value)
    # JSON's strings, integers and truth values are TOML's too, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
