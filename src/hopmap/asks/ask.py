"""The `ask` decorator, which enters a function in the catalogue with its traits."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from hopmap.asks.arguments import Argument
from hopmap.asks.clamps import honouring_clamps
from hopmap.asks.kinds import Kind
from hopmap.asks.traits import Quantity, Trait
from hopmap.errors import InputError, located
from hopmap.networks.network import Network
from hopmap.read.lists import read_keys
from hopmap.text.document import Block
from hopmap.text.message import Message
from hopmap.text.values import Text

Function = TypeVar("Function", bound=Callable[..., Any])
Phrasing: TypeAlias = Message | Sequence[Message] | Callable[..., Text | None]
"""A sentence whose holes are the ask's arguments; or several, of which the first is taken whose
holes are all given; or a function that takes what the ask takes, and returns the sentence."""

REGISTERED: dict[tuple[str, str], "Ask"] = {}
"""The asks of the modules imported so far, by name and kind of network. See `catalogue`."""


@dataclass(frozen=True)
class Ask:
    """One question that a network can be asked.

    Attributes
    ----------
    function
        Takes the network, then the `arguments` as they have been read: a unit counts from 0. One
        without a default is required. Its docstring is what users read.
    value
        The kind of its value, or a function that picks the kind from the value.
    networks
        The kinds of network that it is for; ``none`` if it can do without one.
    conventions
        Those that can affect the value, apart from those of a learning rule.
    symbolic
        Whether the network may have unknowns.
    gives, computed_from, traits
        What its value is, which earlier values a student computes it from, and what else marking
        and variants need to know of it.
    wording, terms
        The question as a sheet puts it, and the definitions that it adds even to a lecturer's text.
    remark
        What else the value rests on. It is printed with the value.
    working
        Takes the network, the value and the arguments, and yields the worked solution.
    """

    name: str
    function: Callable[..., Any]
    value: Kind | Callable[[Any], Kind]
    summary: str
    arguments: tuple[Argument, ...] = ()
    _: KW_ONLY
    networks: tuple[str, ...] = ("hopfield",)
    conventions: tuple[str, ...] = ()
    symbolic: bool = False
    gives: Quantity | None = None
    computed_from: tuple[Quantity, ...] = ()
    traits: tuple[Trait, ...] = ()
    wording: Phrasing = ()
    terms: Phrasing = ()
    remark: Phrasing = ()
    working: Callable[..., Iterable[Block]] | None = None

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    def is_required(self, argument: Argument) -> bool:
        return self.parameters[argument.name].default is inspect.Parameter.empty

    def read_arguments(self, raw: Mapping[str, Any], network: Network) -> dict[str, Any]:
        given, values = read_keys(raw, (argument.name for argument in self.arguments)), {}
        for argument in self.arguments:
            if argument.name in given:
                with located(argument.name):
                    values[argument.name] = argument.read(given[argument.name], network)
            elif self.is_required(argument):
                raise InputError(f"{self.name} needs '{argument.name}'. {argument.help}")
        return values

    def kind_of(self, value: object) -> Kind:
        return self.value(value) if callable(self.value) else self.value

    def phrased(
        self, phrasing: Phrasing, network: Network, arguments: Mapping[str, Any]
    ) -> Text | None:
        """Return the `wording`, the `terms` or the `remark` for these arguments, if any."""
        if callable(phrasing):
            return phrasing(network, **arguments)
        shown = self.shown_arguments(network, arguments)
        choices = [phrasing] if isinstance(phrasing, Message) else phrasing
        return next((x.filled(**shown) for x in choices if x.open_holes <= shown.keys()), None)

    def shown_arguments(self, network: Network, arguments: Mapping[str, Any]) -> dict[str, object]:
        """Return the arguments in force, defaults included, as a sentence names them."""
        shown = {}
        for argument in self.arguments:
            value = arguments.get(argument.name, self.parameters[argument.name].default)
            if value is not None and value is not False:
                shown[argument.name] = argument.shown(value, network)
        return shown


def ask(
    value: Kind | Callable[[Any], Kind],
    *arguments: Argument,
    networks: tuple[str, ...] = ("hopfield",),
    conventions: tuple[str, ...] = (),
    symbolic: bool = False,
    gives: Quantity | None = None,
    computed_from: tuple[Quantity, ...] = (),
    traits: tuple[Trait, ...] = (),
    wording: Phrasing,
    terms: Phrasing = (),
    remark: Phrasing = (),
    working: Callable[..., Iterable[Block]] | None = None,
) -> Callable[[Function], Function]:
    """Enter a function in the catalogue, under its own name. `Ask` explains the traits."""

    def register(function: Function) -> Function:
        first_paragraph = inspect.cleandoc(function.__doc__ or "").partition("\n\n")[0]
        entry = Ask(
            function.__name__,
            function,
            value,
            " ".join(first_paragraph.split()),
            arguments,
            networks=networks,
            conventions=conventions,
            symbolic=symbolic,
            gives=gives,
            computed_from=computed_from,
            traits=traits,
            wording=wording,
            terms=terms,
            remark=remark,
            working=working,
        )
        entry = honouring_clamps(entry)
        REGISTERED.update({(entry.name, kind): entry for kind in networks})
        return function

    return register
