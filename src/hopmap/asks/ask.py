"""What a catalogue entry is made of, and the arguments that many asks share."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from hopmap.asks.kinds import Kind
from hopmap.discrete.unit_rule import read_temperature
from hopmap.errors import InputError, located
from hopmap.exact.states import State, read_state
from hopmap.networks.network import Network
from hopmap.read.lists import read_boolean, read_keys
from hopmap.read.numbers import read_whole


@dataclass(frozen=True)
class Argument:
    """An argument of an ask: its name, its help, and ``read(raw, network)``.

    `is_flag` lets the command line give it with no value, as in ``--only``.
    """

    name: str
    help: str
    read: Callable[[Any, Any], Any]
    is_flag: bool = False


@dataclass(frozen=True)
class Ask:
    """One question that a network can be asked.

    Attributes
    ----------
    function
        Takes the network, then the arguments by name, and `working` if it can show its steps.
        An argument without a default is required.
    value
        The kind of its value, or a function that picks the kind from the value.
    conventions
        Those that can affect the value, apart from those of a learning rule.
    networks
        The kinds of network that it is for; ``none`` if it can do without one.
    symbolic
        Whether the network may have unknowns.
    remark
        Takes the same arguments as `function`, and returns what else the value rests on, if
        anything. It is printed with the value.
    wording, terms
        The question as a sheet puts it, and the definitions that it adds even to a lecturer's own
        text. `course.papers.wording` explains their ``{placeholders}`` and ``[choices|...]``.
    """

    name: str
    function: Callable[..., Any]
    value: Kind | Callable[[Any], Kind]
    summary: str
    arguments: tuple[Argument, ...] = ()
    _: KW_ONLY
    conventions: tuple[str, ...] = ()
    networks: tuple[str, ...] = ("hopfield",)
    symbolic: bool = False
    remark: Callable[..., str] | None = None
    wording: str = ""
    terms: str = ""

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
        return self.value if isinstance(self.value, Kind) else self.value(value)


def state_argument(name: str, help: str, extra: str = "") -> Argument:
    """Return an argument that is a state. `extra` allows ``?`` or ``*`` in it."""

    def read(raw: object, network: Any) -> State:
        return read_state(raw, network.units, network.size, extra)

    return Argument(name, help, read)


def flag(name: str, help: str) -> Argument:
    """Return an argument that is true or false."""
    return Argument(name, help, lambda raw, _: read_boolean(raw), is_flag=True)


def _read_unit(raw: object, network: Any) -> int:
    if raw in network.names:
        return int(network.names.index(raw))
    if (unit := read_whole(raw, least=1)) > network.size:
        raise InputError(f"there is no unit {unit}. Use 1 to {network.size}.")
    return unit - 1


STATE_HELP = "A state, unit 1 first, such as 011 or -++."
WHOLE_STATE = state_argument("state", STATE_HELP)
PROBE = state_argument("state", STATE_HELP, extra="?")
TO = state_argument("to", "The state to reach.")
UNIT = Argument("unit", "A unit, by its number from 1 or by its name.", _read_unit)
STEPS = Argument("steps", "A number of steps.", lambda raw, _: read_whole(raw))
TEMPERATURE = Argument(
    "temperature", "A number from 0 up, or T for a formula.", lambda raw, _: read_temperature(raw)
)
