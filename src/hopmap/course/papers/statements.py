"""The conventions of a paper: stated once for all its questions, and again where one differs."""

from collections.abc import Sequence

from hopmap.asks.question import Evaluation
from hopmap.networks.network import Network
from hopmap.text.style import Style


def common_statement(network: Network, truths: Sequence[Evaluation], style: Style) -> str:
    keys = [key for t in truths for key in t.convention_keys if not _differs(t, network, key)]
    return _statement(network, keys, style)


def own_statement(truth: Evaluation, network: Network, style: Style) -> str:
    """Return the conventions that hold for this question alone, if there are any."""
    keys = truth.convention_keys
    if not any(_differs(truth, network, key) for key in keys):
        return ""
    common, parts = (
        _statement(net, keys, style).removeprefix("Conventions: ").rstrip(".").split("; ")
        for net in (network, truth.network)
    )
    return f"Here {'; '.join(part for part in parts if part not in common)}."


def _differs(truth: Evaluation, network: Network, key: str) -> bool:
    keys = ["order", key] if key == "update" else [key]
    return any(
        getattr(truth.network.conventions, each) != getattr(network.conventions, each)
        for each in keys
    )


def _statement(network: Network, keys: Sequence[str], style: Style) -> str:
    text = network.statement(*keys)
    if "update" in keys and network.conventions.update == "sequential":
        order = ", ".join(str(unit + 1) for unit in getattr(network, "order", ()))
        text += f" The whole order is {order}." * (order not in text)
    return style.localised(text)
