"""Problems as TOML that `load` reads back."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from hopmap.asks.question import Problem, ProblemSet, Question
from hopmap.course.problems import FILE_TEXTS, PROBLEM_TEXTS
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


def problem_text(source: Problem | ProblemSet) -> str:
    """Return a problem file. Its weights are a full matrix, and its numbers stay exact."""
    sections = [_table("", _texts(source, FILE_TEXTS) | _locale_keys(source.locale), Style())]
    prefix = "problem." if isinstance(source, ProblemSet) else ""
    for problem in source.problems:
        style = problem.network.style()
        if prefix:
            sections.append(_table("[[problem]]\n", _texts(problem, PROBLEM_TEXTS), style))
        if problem.network.kind != "none":
            keys = _network_keys(problem.network)
            sections.append(f"[{prefix}network]\n{_network_table(keys, style)}")
        for question in problem.questions:
            keys = _question_keys(question) | {"id": problem.letter(question)}
            sections.append(_table(f"[[{prefix}question]]\n", keys, style))
    return "\n".join(filter(None, sections))


def _texts(source: Problem | ProblemSet, keys: Sequence[str]) -> dict[str, Any]:
    return {key: getattr(source, key) or None for key in keys}


def _locale_keys(locale: Locale) -> dict[str, Any]:
    notation = dict(locale.notation.symbols)
    if locale.notation.states != ENGLISH.notation.states:
        notation["states"] = locale.notation.states
    language = None if locale.language == ENGLISH.language else locale.language
    return {"language": language, "notation": notation or None}


def _network_table(keys: Mapping[str, Any], style: Style) -> str:
    """Write decimals as fractions where they would be read back as rounded ones."""
    text = _table("", keys, style)
    if style.decimal and recovers_fractions(parse_toml(text)):
        text = _table("", keys, replace(style, decimal=False))
    return text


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
        "figure": question.figure or None,
        "blank": question.blank or None,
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
