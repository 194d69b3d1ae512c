"""The public face of each ask: a function that reads loose arguments and takes conventions.

Asks of one name for several kinds of network share one function.
"""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from inspect import Parameter, Signature
from os import PathLike
from typing import Any, Protocol, TypeAlias

from hopmap.asks.arguments import Argument
from hopmap.asks.ask import Ask
from hopmap.asks.catalogue import asks_named, every_ask, find_ask
from hopmap.asks.question import Problem, ProblemSet, Question, evaluate, network_of, read_question
from hopmap.errors import InputError
from hopmap.networks.conventions import Conventions
from hopmap.networks.network import Network


class ArrayLike(Protocol):
    """A NumPy array or scalar, a pandas frame or a SymPy matrix."""

    def __array__(self) -> Any: ...


NetworkLike: TypeAlias = Network | Problem | ProblemSet
NumberLike: TypeAlias = int | float | Fraction | Decimal | str | ArrayLike
StateLike: TypeAlias = str | Sequence[Any] | ArrayLike | PathLike[str]
VectorLike: TypeAlias = str | Sequence[Any] | ArrayLike | PathLike[str]
MatrixLike: TypeAlias = VectorLike | Mapping[Any, Any]


_CONVENTION_TYPES = {str: "str", bool: "bool", tuple: "VectorLike"}
_EXAMPLES = "Examples\n--------\n"


class ArgumentError(InputError, TypeError):
    """Arguments that do not fit a function's signature."""


def posed(network: Network, name: str, keys: Mapping[str, Any]) -> Question:
    """Return the question for keyword arguments, of which those that are None are not given."""
    given = {key: value for key, value in keys.items() if value is not None}
    return read_question({"ask": name, **given}, network)


def ask_names() -> set[str]:
    return {entry.name for entry in every_ask()}


def public_function(name: str) -> Callable[..., Any]:
    if not (entries := asks_named(name)):
        raise AttributeError(f"module 'hopmap' has no attribute '{name}'")
    signature = _signature(entries)

    def function(*values: Any, **keys: Any) -> Any:
        try:
            given = signature.bind_partial(*values, **keys).arguments
        except TypeError as error:
            advice = " To judge an answer, use hopmap.check." if "answer" in keys else ""
            raise ArgumentError(f"{name}{_short(signature)} {error}.{advice}") from None
        if "network" not in given and signature.parameters["network"].default is not None:
            raise ArgumentError(f"{name} needs a network as its first argument.")
        network = network_of(given.pop("network", None))
        own = _in_place_of_state(find_ask(name, network))
        if own and given.get("state") is not None:
            if given.get(own) is not None:
                raise ArgumentError(f"{name} takes 'state' or '{own}', not both.")
            given[own] = given.pop("state")
        return evaluate(network, posed(network, name, given)).value

    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "hopmap", _docstring(entries)
    vars(function).update(__signature__=signature, __wrapped__=entries[0].definition)
    return function


def _in_place_of_state(entry: Ask) -> str | None:
    """Return the first argument of an ask that has no `state`, such as a BAM's `x`."""
    names = [argument.name for argument in entry.arguments]
    return names[0] if names and "state" not in names else None


def _short(signature: Signature) -> str:
    names = (x.name for x in signature.parameters.values() if x.kind is not x.KEYWORD_ONLY)
    return f"({', '.join(names)}):"


def _arguments(entries: Sequence[Ask]) -> dict[str, dict[Ask, Argument]]:
    """Return the asks that take each argument: the first ask's first, keyword-only ones last."""
    found: dict[str, dict[Ask, Argument]] = {}
    for kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY):
        for entry in entries:
            for argument in (x for x in entry.arguments if entry.parameters[x.name].kind is kind):
                found.setdefault(argument.name, {})[entry] = argument
    return found


def _convention_keys(entries: Sequence[Ask]) -> list[str]:
    kinds = {kind for entry in entries for kind in entry.networks}
    keys = (key for cls in _family(Network) if cls.kind in kinds for key in cls.convention_keys)
    return sorted(set(keys) - _arguments(entries).keys())


def _family(cls: type[Network]) -> Iterator[type[Network]]:
    yield cls
    for subclass in cls.__subclasses__():
        yield from _family(subclass)


class _Spelled(str):
    """An annotation that `help` prints without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _signature(entries: Sequence[Ask]) -> Signature:
    def parameter(name: str, accepts: str, is_required: bool, is_named: bool = False) -> Parameter:
        return Parameter(
            name,
            Parameter.KEYWORD_ONLY if is_named else Parameter.POSITIONAL_OR_KEYWORD,
            default=Parameter.empty if is_required else None,
            annotation=_Spelled(accepts if is_required else f"{accepts} | None"),
        )

    is_required = not any("none" in entry.networks for entry in entries)
    parameters = [parameter("network", "NetworkLike", is_required)]
    for name, users in _arguments(entries).items():
        # No required parameter may follow an optional one.
        is_required &= all(x in users and x.is_required(users[x]) for x in entries)
        accepts = " | ".join(dict.fromkeys(argument.accepts for argument in users.values()))
        parameters.append(parameter(name, accepts, is_required))
    defaults = {field.name: field.default for field in fields(Conventions)}
    for key in _convention_keys(entries):
        accepts = _CONVENTION_TYPES.get(type(defaults.get(key, "")), "NumberLike")
        parameters.append(parameter(key, accepts, is_required=False, is_named=True))
    return Signature(parameters)


def _parameters_section(entries: Sequence[Ask]) -> str:
    kinds = ", ".join(kind for entry in entries for kind in entry.networks if kind != "none")
    described = {"network": f"A network or a problem, of the kind {kinds}."}
    for name, users in _arguments(entries).items():
        helps = {entry.help_on(argument) for entry, argument in users.items()}
        is_alike = len(helps) == 1 and len(users) == len(entries)
        described[name] = min(helps) if is_alike else next(iter(users.values())).help
    for entry in entries:
        if "state" in described and (own := _in_place_of_state(entry)):
            described["state"] += f" For the kind {entry.networks[0]}, the same as `{own}`."
    if keys := _convention_keys(entries):
        described[", ".join(keys)] = "Conventions that replace the network's own for this call."
    return "\n".join(
        f"{name}\n{textwrap.indent(textwrap.fill(text, 88), '    ')}"
        for name, text in described.items()
    )


def _returns_section(entries: Sequence[Ask]) -> str:
    kinds: dict[str, list[str]] = {}
    for entry in entries:
        hint = entry.definition.__annotations__["return"]
        full = hint if isinstance(hint, str) else inspect.formatannotation(hint)
        kinds.setdefault(re.sub(r"(\w+\.)+(?=[A-Z])", "", full), []).extend(entry.networks)
    lines = [f"{short}\n    For the kind {', '.join(kinds[short])}." for short in kinds]
    return "\n".join(lines if len(kinds) > 1 else kinds)


def _docstring(entries: Sequence[Ask]) -> str:
    """Join the asks' docstrings, and describe the parameters between definitions and examples."""
    definitions: dict[str, str] = {}
    examples = []
    for entry in entries:
        text, _, example = inspect.cleandoc(entry.definition.__doc__ or "").partition(_EXAMPLES)
        heading = f"For the kind {', '.join(entry.networks)}:\n" if definitions else ""
        definitions.setdefault(text.strip(), heading)
        examples.append(example.strip())
    parts = [
        *(heading + text for text, heading in definitions.items()),
        f"Parameters\n----------\n{_parameters_section(entries)}",
        f"Returns\n-------\n{_returns_section(entries)}",
        _EXAMPLES + "\n".join(filter(None, dict.fromkeys(examples))),
    ]
    return "\n\n".join(parts)
