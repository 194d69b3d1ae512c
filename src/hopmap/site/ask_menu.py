"""The Check screen's menu of questions, each in the words of its own ask."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from hopmap.asks.ask import Ask
from hopmap.asks.catalogue import asks_for
from hopmap.errors import HopmapError
from hopmap.networks.build import vary
from hopmap.networks.network import Network
from hopmap.text.message import Message, say
from hopmap.text.style import Style
from hopmap.text.values import as_text

_SUBJECTS = {
    "dynamics": say("Updates and runs"),
    "minima": say("Energy and minima"),
    "learning": say("Storing patterns"),
    "temperature": say("Boltzmann machines"),
    "design": say("Weights from inequalities"),
    "objectives": say("From an energy to a network"),
    "others": say("Questions"),
}
"""The groups in the menu of questions, by the folder of their asks."""


def ask_menu(network: Network, style: Style) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return the title of each group, with the name and the label of each ask in it."""
    groups = defaultdict(list)
    if "update" in network.convention_keys:  # A run has no wording if chance decides its order.
        network = vary(network, {"update": "sequential"})
    for ask in asks_for(network.kind).values():
        folder = ask.function.__module__.split(".")[-2]
        label = _label(ask, network, style)
        groups[folder if folder in _SUBJECTS else "others"].append((ask.name, label))
    return [
        (as_text(title, style), sorted(groups[subject], key=lambda entry: entry[1]))
        for subject, title in _SUBJECTS.items()
        if subject in groups
    ]


def _label(ask: Ask, network: Network, style: Style) -> str:
    """Return the ask's question, with dots or samples for its arguments; or else its name."""
    names, samples = [argument.name for argument in ask.arguments], _samples(network)
    needed = [each.name for each in ask.arguments if ask.is_required(each)]
    for tried in (needed, *([*needed, name] for name in names)):
        with suppress(HopmapError):
            arguments = ask.read_arguments({x: samples.get(x, 1) for x in tried}, network)
            wording = ask.phrased(ask.wording, network, arguments)
            if isinstance(wording, Message):
                wording = wording.filled(**dict.fromkeys(names, "…"))
            if wording:
                return as_text(wording, style)
    return ask.name.replace("_", " ")


def _samples(network: Any) -> dict[str, object]:
    ones = [1] * getattr(network, "size", 2)
    rows, columns = network.weights.shape if hasattr(network, "weights") else (1, 1)
    return {
        **dict.fromkeys(("state", "to", "start"), ones),
        **dict.fromkeys(("patterns", "data"), (ones,)),
        **dict.fromkeys(("x", "v"), (1,) * rows),
        **dict.fromkeys(("y", "h"), (1,) * columns),
        "schedule": [[1, 1]],
        **({"to": [ones[:rows], ones[rows:]]} if network.kind == "bam" else {}),
    }
