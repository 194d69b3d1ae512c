"""The report of `analyze`, for any kind of network.

The module of each kind offers ``report(network, request)``, which returns blocks, and may offer
``tables(network, request)`` for tables that are too long for a report.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

from hopmap.asks.arguments import read_digits, read_temperature, read_temperatures
from hopmap.asks.ask import Trait
from hopmap.asks.catalogue import find_ask
from hopmap.asks.question import Problem, Question, evaluate
from hopmap.errors import InputError, LimitError, located
from hopmap.networks.build import AnyNetwork, package_of, vary
from hopmap.read.tables import read_items
from hopmap.text.document import Block, Heading, Paragraph, Table, styled_blocks
from hopmap.text.message import say
from hopmap.text.style import Style
from hopmap.text.values import Deferred, Text

Title = TypeVar("Title", bound=Text | str)

MOST_RUNS = 8


@dataclass(frozen=True)
class Request:
    """What a report should cover. A temperature is a Fraction, or SymPy's symbol T."""

    temperatures: tuple[Any, ...]
    style: Style
    questions: tuple[Question, ...] = ()

    @staticmethod
    def of(problem: Problem, temperatures: object, digits: object) -> "Request":
        """Read what the user gave. The default is T = 0, and all that the questions name."""
        network = problem.network
        with located("temperature"):
            raws = (q.arguments.get("temperature", 0) for q in problem.questions)
            asked = (each for raw in raws for each in read_temperatures(raw))
            chosen = tuple(map(read_temperature, read_items(temperatures))) or (Fraction(0), *asked)
            if "firing" not in network.convention_keys and any(t != 0 for t in chosen):
                raise InputError(f"a {network.kind} network has no temperature. Leave it out.")
        style = network.style(read_digits(digits), locale=problem.locale)
        return Request(tuple(dict.fromkeys(chosen)), style, problem.questions)


def _module(problem: Problem) -> ModuleType:
    return import_module(f"{package_of(problem.network.kind)}.report")


def whole_tables(problem: Problem, request: Request) -> list[tuple[str, Callable[[], Table]]]:
    """Return the name of each table that ``analyze -o`` writes, and a way to make it."""
    module = _module(problem)
    return module.tables(problem.network, request) if hasattr(module, "tables") else []


def _asked_runs(problem: Problem, request: Request) -> Iterator[Block]:
    network, style = problem.network, request.style
    yield from network.blocks(style)
    yield Paragraph(network.stated("tie", "update"))
    for question in problem.questions:
        if Trait.RUN in find_ask(question.ask, network).traits:
            truth = evaluate(network, question, explain=True, locale=style.locale)
            yield from (Paragraph(truth.wording), *truth.working)


def analysis_report(problem: Problem, request: Request) -> list[Block]:
    blocks: list[Block] = [Heading(problem.title)] if problem.title else []
    if problem.source:
        blocks.append(Paragraph(say("Source: {source}", source=problem.source)))
    if problem.note:
        blocks.append(Paragraph(problem.note))
    if problem.network.conventions.tie == "zero" and problem.questions:  # Only runs are defined.
        blocks += _asked_runs(problem, request)
    else:
        blocks += _module(problem).report(problem.network, request)
    return styled_blocks(blocks, request.style)


def left_out(error: LimitError) -> Paragraph:
    """Errors are in English only, so other languages get the gist."""
    reason, gist = say("Left out. {reason}", reason=str(error)), say("Left out: too much work.")
    return Paragraph(Deferred(lambda style: reason if style.locale.language == "en" else gist))


def sections(parts: Mapping[Title, Callable[[], Iterable[Block]]]) -> list[Block]:
    """Return each part that is not empty under its title; of one past a limit, the reason."""
    blocks: list[Block] = []
    for title, part in parts.items():
        try:
            content = list(part())
        except LimitError as error:
            content = [left_out(error)]
        if content:
            blocks += [Heading(title), *content]
    return blocks


def asked_starts(
    network: AnyNetwork, questions: Iterable[Question], *keys: str
) -> list[tuple[AnyNetwork, dict[str, Any]]]:
    """Return the first few distinct values of the arguments `keys` among the questions.

    Each comes with the network under its question's own conventions.
    """
    found = {}
    for question in questions:
        with located(f"question {question.id}"):
            varied = vary(network, question.conventions)
            arguments = find_ask(question.ask, varied).read_arguments(question.arguments, varied)
        if start := {key: arguments[key] for key in keys if key in arguments}:
            found[replace(varied.conventions, stated=frozenset()), repr(start)] = varied, start
    return list(found.values())[:MOST_RUNS]
