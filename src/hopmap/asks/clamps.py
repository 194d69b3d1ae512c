"""How every ask honours a clamp.

One with ``clamp`` among its conventions is put to the smaller network of the free units, and its
states are written in full again. One that needs no such help has `Trait.WHOLE_NETWORK`. Any other
refuses a clamp.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import partial, wraps
from typing import Any, TypeAlias

from hopmap.asks.traits import Quantity, Trait
from hopmap.errors import located
from hopmap.exact.states import State
from hopmap.text.document import Block, General, Paragraph, mapped
from hopmap.text.formula import in_style, math
from hopmap.text.message import MOST_LISTED, listed, say
from hopmap.text.values import Text

Ask: TypeAlias = Any
"""An entry of the catalogue, whose module imports this one."""

_OF_THE_PARAMETERS = (Quantity.WEIGHTS, Quantity.THRESHOLDS, Quantity.OBJECTIVE)
_SET_BY_FIELDS = (Quantity.EQUILIBRIUM, Quantity.ENTROPY, Quantity.STABLE_STATES)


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


def in_full(network: Any, blocks: Iterable[Block]) -> list[Block]:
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


def _narrowed(network: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    narrow = {}
    for name, value in arguments.items():
        with located(name):
            narrow[name] = with_states(network.narrowed, value)
    return narrow


def _on_free_part(ask: Ask, network: Any, arguments: Mapping[str, Any]) -> tuple[Any, Any]:
    """Return the smaller network, and the arguments as it takes them."""
    is_of_energy = Quantity.ENERGY in ask.computed_from and ask.gives not in _SET_BY_FIELDS
    narrow = _narrowed(network, arguments)
    if "unit" in narrow:
        narrow["unit"] = network.free_index(narrow["unit"])
    return network.free_part(same_energy=is_of_energy), narrow


def _value(ask: Ask, network: Any, **arguments: Any) -> Any:
    if "clamp" in ask.conventions:
        part, narrow = _on_free_part(ask, network, arguments)
        return with_states(network.widened, ask.function(part, **narrow))
    if Trait.WHOLE_NETWORK not in ask.traits and ask.gives not in _OF_THE_PARAMETERS:
        network.refuse_clamp(f"'{ask.name}'")
    _narrowed(network, arguments)  # It refuses a state that the clamp rules out.
    return ask.function(network, **arguments)


def _working(ask: Ask, network: Any, value: Any, **arguments: Any) -> Iterator[Block]:
    assert ask.working
    part, narrow = _on_free_part(ask, network, arguments)
    yield General([held_as_inputs(part)])
    yield from in_full(network, ask.working(part, with_states(network.narrowed, value), **narrow))


def _remark(ask: Ask, network: Any, **arguments: Any) -> Text | None:
    remark = ask.phrased(ask.remark, *_on_free_part(ask, network, arguments))
    return remark and in_style(remark, clamp=network.conventions.clamp)


def honouring_clamps(ask: Ask) -> Ask:
    """Return an ask that is unchanged wherever no unit is held."""

    def either(plain: Any, held: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(plain)
        def function(network: Any, *values: Any, **arguments: Any) -> Any:
            chosen = partial(held, ask) if network.conventions.clamp else plain
            return chosen(network, *values, **arguments)

        return function

    changes = {"function": either(ask.function, _value)}
    if "clamp" in ask.conventions and ask.working:
        changes["working"] = either(ask.working, _working)
    if "clamp" in ask.conventions and callable(ask.remark):
        changes["remark"] = either(ask.remark, _remark)
    return replace(ask, **changes)
