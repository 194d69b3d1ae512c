"""Values and workings of the free units of a clamped network, with their states in full."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import Any

from hopmap.errors import located
from hopmap.exact.states import State
from hopmap.networks.network import Network
from hopmap.text.document import Block, Paragraph, mapped
from hopmap.text.formula import in_style, math
from hopmap.text.message import MOST_LISTED, listed, say


def is_pair(value: object) -> bool:
    """Return whether this is the named tuple of a two-layer network's states."""
    return hasattr(value, "_fields") and isinstance(value, tuple) and isinstance(value[0], State)


def with_states(change: Callable[[State], State], value: Any) -> Any:
    """Return `value` with each state in it changed, however deep it lies."""
    if isinstance(value, State):
        return change(value)
    if is_pair(value):
        return value._make(map(change, value))
    if isinstance(value, dict):
        table = copy(value)  # It keeps its class.
        table.clear()
        table.update({with_states(change, k): with_states(change, v) for k, v in value.items()})
        return table
    if type(value) in (list, tuple, frozenset):
        return type(value)(with_states(change, item) for item in value)
    return value


def in_full(network: Network, blocks: Iterable[Block]) -> list[Block]:
    """Return blocks about the free part of `network`, so that their states print in full."""
    if not (clamp := network.conventions.clamp):
        return list(blocks)
    return [mapped(lambda text: text and in_style(text, clamp=clamp), block) for block in blocks]


def held_as_inputs(part: Any) -> Paragraph:
    """Return what a reader must know before anything is worked on a free part."""
    inputs = (
        math("I_{i} = {x}", i=part.unit_number(index), x=x) for index, x in enumerate(part.inputs)
    )
    return Paragraph(
        say(
            "The held units act on the free ones as inputs, so sums run over the free units only, "
            "with {inputs}.",
            inputs=listed(inputs, MOST_LISTED),
        )
    )


def narrowed(network: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments with only the free units of each state."""
    narrow = {}
    for name, value in arguments.items():
        with located(name):
            narrow[name] = with_states(network.narrowed, value)
    return narrow
