"""The runs that a problem's questions start, which its report shows in full."""

from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from hopmap.asks.catalogue import find_ask
from hopmap.asks.question import Question
from hopmap.errors import located
from hopmap.networks.build import vary
from hopmap.networks.network import Network

AnyNetwork = TypeVar("AnyNetwork", bound=Network)

MOST_RUNS = 8


def asked_starts(
    network: AnyNetwork, questions: Iterable[Question], asks: Collection[str], *keys: str
) -> list[tuple[AnyNetwork, dict[str, Any]]]:
    """Return the first few distinct values of the arguments `keys` among these asks.

    Each comes with the network under its question's own conventions.
    """
    found = {}
    for question in (question for question in questions if question.ask in asks):
        with located(f"question {question.id}"):
            varied = vary(network, question.conventions)
            arguments = find_ask(question.ask, varied).read_arguments(question.arguments, varied)
        if start := {key: arguments[key] for key in keys if key in arguments}:
            found[varied.statement(*varied.convention_keys), *start.items()] = varied, start
    return list(found.values())[:MOST_RUNS]
