"""What `ask` and `check` add to a recall: an estimate past the limit, and what was reached."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from hopmap.asks.ask import Quantity
from hopmap.asks.catalogue import find_ask
from hopmap.asks.estimates import DEFAULT_RUNS, RUNS
from hopmap.asks.question import Evaluation, Question
from hopmap.discrete.experiments.endings import pictures, reached
from hopmap.discrete.network import Hopfield
from hopmap.errors import LimitError
from hopmap.networks.network import Network
from hopmap.text.document import Block
from hopmap.text.values import LONGEST_STATE, Text

Result = TypeVar("Result")


def or_estimated(job: Callable[[Question], Result], network: Network, question: Question) -> Result:
    """Do `job` or, past the exact limit of a recall, do it for an estimate that judges nothing."""
    try:
        return job(question)
    except LimitError:
        ask = find_ask(question.ask, network)
        if (
            ask.gives is not Quantity.END
            or RUNS not in ask.arguments
            or "runs" in question.arguments
        ):
            raise
    arguments = {**question.arguments, "runs": DEFAULT_RUNS}
    return job(replace(question, arguments=arguments, tolerance=None))


def ending_of(truth: Evaluation) -> tuple[Text | None, list[Block]]:
    """Return the sentence on which pattern a recall reached, and the pictures of it."""
    network = truth.network
    if not (truth.ask.gives is Quantity.END and isinstance(network, Hopfield)):
        return None, []
    return reached(network, truth.value), pictures(network, truth.arguments["state"], truth.value)


def is_hard_to_read(network: Network) -> bool:
    """Whether a state's text alone does not show a reader which pattern it is."""
    if not isinstance(network, Hopfield):
        return False
    return bool(network.shape or any(network.labels) or network.size > LONGEST_STATE)
