"""The report of `analyze`, for any kind of network.

The module of each kind offers ``report(network, request)``, which returns blocks, and may offer
``tables(network, request)`` for tables that are too long for a report.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from hopmap.asks.arguments import read_temperature
from hopmap.asks.question import Problem, Question
from hopmap.discrete.unit_rule import ZERO, Temperature
from hopmap.errors import InputError
from hopmap.networks.build import KINDS
from hopmap.text.document import Block, Heading, Paragraph, Table
from hopmap.text.style import Style


@dataclass(frozen=True)
class Request:
    """What a report should cover."""

    temperatures: tuple[Temperature, ...]
    style: Style
    questions: tuple[Question, ...] = ()

    @staticmethod
    def of(
        problem: Problem,
        temperatures: Iterable[Temperature],
        digits: int | None,
        comma: bool = False,
    ) -> "Request":
        """Without `temperatures`, take T = 0 and those that the problem's questions name."""
        asked = (q.arguments.get("temperature", 0) for q in problem.questions)
        chosen = tuple(temperatures) or (ZERO, *map(read_temperature, asked))
        if (kind := problem.network.kind) != "hopfield" and any(t != 0 for t in chosen):
            raise InputError(f"a {kind} network has no temperature. Leave it out.")
        style = problem.network.style(digits, comma)
        return Request(tuple(dict.fromkeys(chosen)), style, problem.questions)


def _module(problem: Problem) -> ModuleType:
    return import_module(f"{KINDS[problem.network.kind]}.report")


def whole_tables(problem: Problem, request: Request) -> list[tuple[str, Callable[[], Table]]]:
    module = _module(problem)
    return list(module.tables(problem.network, request)) if hasattr(module, "tables") else []


def analysis_report(problem: Problem, request: Request) -> list[Block]:
    source = f"Source: {problem.source}" if problem.source else ""
    return [
        *[Heading(problem.title)] * bool(problem.title),
        *(Paragraph(text) for text in (source, problem.note) if text),
        *_module(problem).report(problem.network, request),
    ]
