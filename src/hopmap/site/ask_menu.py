"""The Check screen's menu of questions, each in the words of its own ask."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from hopmap.asks.ask import Ask, Trait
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
_SETTINGS = ("temperature", "rate", "steps", "patterns")
"""Optional arguments whose defaults a label would show as if they were fixed."""
_WORD = re.compile(r"[\w+−-]+|.")


def ask_menu(network: Network, style: Style) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return the title of each group, with the name and the label of each ask in it."""
    groups = defaultdict(list)
    if "update" in network.convention_keys:  # A run has no wording if chance decides its order.
        network = vary(network, {"update": "sequential"})
    for ask in (x for x in asks_for(network.kind).values() if _suits(x, network)):
        folder = ask.definition.__module__.split(".")[-2]
        label = _label(ask, network, style)
        groups[folder if folder in _SUBJECTS else "others"].append((ask.name, label))
    return [
        (as_text(title, style), sorted(groups[subject], key=lambda entry: entry[1]))
        for subject, title in _SUBJECTS.items()
        if subject in groups
    ]


def _suits(ask: Ask, network: Network) -> bool:
    has = {
        Trait.OF_PATTERNS: getattr(network, "patterns", ()),
        Trait.OF_UNKNOWNS: network.symbols,
        Trait.OF_A_PUZZLE: getattr(network, "puzzle", None),
    }
    is_computable = ask.symbolic or not network.symbols
    return is_computable and all(has.get(trait, True) for trait in ask.traits)


def _label(ask: Ask, network: Network, style: Style) -> str:
    """Return the ask's question, with dots for what changes when its arguments do."""
    one, other = (
        _WORD.findall(_question(ask, network, _samples(network, is_first), style))
        for is_first in (True, False)
    )
    parts = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    return "".join("".join(one[a:b]) if tag == "equal" else "…" for tag, a, b, *_ in parts)


def _question(ask: Ask, network: Network, samples: Mapping[str, object], style: Style) -> str:
    names = [argument.name for argument in ask.arguments]
    needed = [x.name for x in ask.arguments if ask.is_required(x) or x.name in _SETTINGS]
    for tried in (needed, *([*needed, name] for name in names)):
        with suppress(HopmapError):
            arguments = ask.read_arguments({x: samples.get(x, 1) for x in tried}, network)
            wording = ask.phrased(ask.wording, network, arguments)
            if isinstance(wording, Message):
                wording = wording.filled(**dict.fromkeys(names, "…"))
            if wording:
                return as_text(wording, style)
    return ask.name.replace("_", " ")


def _samples(network: Any, is_first: bool) -> dict[str, object]:
    """Return one of two sets of arguments. A noun has one form after 5 and 6 in every language."""
    number = 5 if is_first else 6
    value = 1 if is_first or not hasattr(network, "units") else network.units.low
    state = [value] * getattr(network, "size", 2)
    rows, columns = network.weights.shape if hasattr(network, "weights") else (1, 1)
    visible = rows if network.kind == "rbm" else len(state) - len(getattr(network, "hidden", ()))
    return {
        **dict.fromkeys(("temperature", "rate", "steps"), number),
        **dict.fromkeys(("state", "to", "start"), state),
        **dict.fromkeys(("x", "v"), (value,) * rows),
        **dict.fromkeys(("y", "h"), (value,) * columns),
        "unit": 1 if is_first else min(2, len(state)),
        "patterns": [state],
        "data": [state[:visible]],
        "schedule": [[number, number]],
        **({"to": [state[:rows], state[rows:]]} if network.kind == "bam" else {}),
    }
