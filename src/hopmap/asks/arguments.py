"""The arguments of asks: how each is read, and how a sentence names it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.read.files import read_data_file
from hopmap.read.numbers import read_rational, read_whole
from hopmap.read.patterns import names_on_offer, read_probe
from hopmap.read.plain import shortened
from hopmap.read.tables import read_items
from hopmap.read.words import read_boolean
from hopmap.text.formula import in_style


def _as_typed(value: Any, _: Any) -> object:
    return value if isinstance(value, int | str) else in_style(value, decimal=True)


@dataclass(frozen=True)
class Argument:
    """An argument of an ask: its name, its help, and ``read(raw, network)``.

    Attributes
    ----------
    accepts
        The type that Python users may pass, as `hopmap.api.asks` spells it.
    shown
        Takes the value that was read and the network, and returns what a sentence shows.
    """

    name: str
    help: str
    read: Callable[[Any, Any], Any]
    accepts: str = "NumberLike"
    shown: Callable[[Any, Any], object] = _as_typed

    @property
    def is_flag(self) -> bool:
        """Whether the command line may give it with no value, as in ``--only``."""
        return self.accepts == "bool"


def state_argument(name: str, help: str, extra: str = "") -> Argument:
    """Return an argument that is a state or a pattern's name. `extra` allows ``?`` or ``*``."""

    def read(raw: object, network: Any) -> State:
        labels = getattr(network, "labels", ())
        if isinstance(raw, Path):
            with located(raw):
                raw = read_data_file(raw)
        try:
            shape = getattr(network, "shape", None)
            return read_probe(raw, network.units, network.size, extra, shape)
        except InputError as error:
            if str(raw) and str(raw) in labels:
                return State(network.patterns[labels.index(str(raw))])
            raise InputError(f"{str(error).removesuffix('.')}{names_on_offer(labels)}.") from None

    return Argument(name, help, read, "StateLike")


def whole_argument(name: str, help: str, least: int = 0) -> Argument:
    return Argument(name, help, lambda raw, _: read_whole(raw, least), "int")


def flag(name: str, help: str) -> Argument:
    """Return an argument that is true or false."""
    return Argument(name, help, lambda raw, _: read_boolean(raw), "bool")


def read_temperature(raw: object) -> Any:
    """Return a Fraction, at least 0, or SymPy's symbol T."""
    if isinstance(raw, list | tuple) and len(raw) > 1:
        raise InputError(f"there are {len(raw)}, and this takes one. Ask for each in turn.")
    if str(raw).strip() in ("T", "t"):
        import sympy

        return sympy.Symbol("T")
    temperature: Fraction = read_rational(raw)
    if temperature < 0:
        raise InputError(f"{shortened(raw)} is negative. Use 0, a positive number, or T.")
    return temperature


def read_temperatures(raw: object) -> tuple[Any, ...]:
    """Return one temperature as `read_temperature` does, or each of a list."""
    if isinstance(raw, str) and not raw.lstrip().startswith(("[", "0 ")):
        with suppress(InputError):
            return (read_temperature(raw),)
    if not (items := read_items(raw)):
        raise InputError("it is empty. Give a number, or a list such as [0, 0.25, 1].")
    return tuple(map(read_temperature, items))


def read_digits(raw: object) -> int | None:
    """Return the `digits` that a job rounds to, if they are given."""
    with located("digits"):
        return None if raw is None else read_whole(raw)


def _read_unit(raw: object, network: Any) -> int:
    if raw in network.names:
        return int(network.names.index(raw))
    if (unit := read_whole(raw, least=1)) > network.size:
        raise InputError(f"there is no unit {unit}. Use 1 to {network.size}.")
    return unit - 1


def _unit_name(unit: int, network: Any) -> object:
    return network.names[unit] if network.names else unit + 1


STATE_HELP = "A state, unit 1 first, such as 011 or -++; or a pattern's name."
WHOLE_STATE = state_argument("state", STATE_HELP)
PROBE = state_argument("state", STATE_HELP, extra="?")
TO = state_argument("to", "The state to reach.")
UNIT = Argument(
    "unit", "A unit, by its number from 1 or by its name.", _read_unit, "int | str", _unit_name
)
STEPS = whole_argument("steps", "A number of steps.")
TEMPERATURE = Argument(
    "temperature", "A number from 0 up, or T for a formula.", lambda raw, _: read_temperature(raw)
)
