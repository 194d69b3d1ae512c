"""The stub that editors and type checkers read.

An ask's definition returns a union, and a caller would have to test which member it got. So the
stub has an overload for each kind of network, and for each choice of arguments that narrows the
union. Where numbers or chance still decide, the type is ``Usual | Any``, as in typeshed: a script
is checked against the usual member, and may test for another.
"""

import inspect
import re
import textwrap
from collections.abc import Callable
from fractions import Fraction
from types import UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints

import sympy

import hopmap
from hopmap.api.asks import ask_names
from hopmap.asks.catalogue import asks_named
from hopmap.asks.compounds import Distribution, Outcomes

STUB = "src/hopmap/__init__.pyi"
NUMBER = "float | Fraction | Decimal"
ENTRY_ARGUMENTS = (["unit"], ["to"], ["flips"], ["state"], ["v", "h"])
"""What picks one entry of a list or a table: the first of these that an ask can do without."""


class Case(NamedTuple):
    """The `members` of the union that are left if some arguments have `narrower` types."""

    narrower: dict[str, str]
    members: tuple[Any, ...]


class Fork(NamedTuple):
    """Which members are possible `inside` the `narrower` types, and which `outside` them."""

    narrower: dict[str, str]
    inside: Callable[[Any], bool]
    outside: Callable[[Any], bool]


def is_a(hint, classes):
    return issubclass(get_origin(hint) or hint, classes)


def mentions(*names):
    return lambda hint: any(name in str(hint) for name in names)


def negated(test):
    return lambda hint: not test(hint)


def is_whole(hint):
    return is_a(hint, (list, dict)) and not is_a(hint, Outcomes)


def is_estimated(hint):
    return "Estimate" in str(hint) or is_a(hint, Distribution)


def forks(entry):
    """Yield the ways in which the usual names of arguments decide a type."""
    defaults = {name: parameter.default for name, parameter in entry.parameters.items()}
    if "temperature" in defaults:
        is_listed = mentions("ByTemperature")
        yield Fork({"temperature": f"{NUMBER} | str"}, negated(is_listed), is_listed)
    if defaults.get("runs", 0) is None:
        yield Fork({"runs": "None"}, negated(mentions("Estimate")), is_estimated)
    for names in ENTRY_ARGUMENTS:
        if defaults.get(names[0], 0) is None:
            yield Fork(dict.fromkeys(names, "None"), is_whole, negated(is_whole))
            break
    if "of" in defaults:
        yield Fork({"of": 'Literal["weights"]'}, mentions("Matrix"), negated(mentions("Matrix")))
    if defaults.get("temperature") == 0:
        yield Fork({"temperature": "None"}, negated(mentions("Real", "Expr")), lambda _: True)
    if "temperature" in defaults:  # Text may be T, or a number such as "1/3".
        yield Fork({"temperature": NUMBER}, negated(is_formula), is_formula)


def is_formula(hint):
    return hint is sympy.Expr


def members_of(hint):
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def returned(entry):
    lazy = {"sympy": sympy, "Expr": sympy.Expr}  # The asks import these only for type checkers.
    return members_of(get_type_hints(entry.definition, localns=lazy)["return"])


def cases(entry):
    """Return the cases of an ask. As among overloads, the first that fits a call counts."""
    found = [Case({}, returned(entry))]
    for fork in forks(entry):
        found = [part for case in found for part in parted(case, fork)]
    return found


def parted(case, fork):
    inside, outside = (tuple(filter(test, case.members)) for test in (fork.inside, fork.outside))
    if not (inside and outside) or inside == outside:
        return [case]
    return [Case(case.narrower | fork.narrower, inside), Case(case.narrower, outside)]


def spelled(members, is_key=False):
    """Return a union as the stub has it. A table also finds a key in another form, such as str."""
    usual = hopmap.Real if hopmap.Real in members else members[0]
    if usual in (Any, sympy.Expr):  # SymPy has no types.
        return "Any"
    origin = get_origin(usual) or usual
    name = f"{origin.__module__}.{origin.__name__}".removeprefix("builtins.")
    if arguments := get_args(usual):
        inner = [
            "..." if each is ... else spelled(members_of(each), is_a(usual, dict) and place == 0)
            for place, each in enumerate(arguments)
        ]
        name += f"[{', '.join(inner)}]"
    # jedi does not see through "X | Any".
    return name if len(members) == 1 and not is_key else f"Union[{name}, Any]"


def overloads(name):
    """Yield the narrower types of the arguments, and the type of the value."""
    entries = asks_named(name)
    by_entry = [[(x.narrower, spelled(x.members)) for x in cases(entry)] for entry in entries]
    if all(own == by_entry[0] for own in by_entry):
        yield from by_entry[0]
        return
    classes = {each.kind: each.__base__ for each in constructors()}
    for entry, own in zip(entries, by_entry, strict=True):
        network = " | ".join(spelled([classes[kind]]) for kind in entry.networks)
        yield from (({"network": network, **narrower}, value) for narrower, value in own)
    # Only its file says what kind a problem's network is. Numbers are used alike, whatever it is.
    usual = returned(entries[0])
    yield {}, spelled([*usual, Any]) if usual in [(Fraction,), (int,)] else "Any"


def constructors():
    return [getattr(hopmap, name) for name in hopmap._HOMES["api.networks"]]


def parameters(function, narrower):
    """Return the parameter list of a public function, with some narrower types."""
    parts = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        accepts = narrower.get(name, parameter.annotation.removesuffix(" | None"))
        if parameter.default is None:
            accepts = f"{accepts} | None = None".removeprefix("None | ")
        parts.append(f"{name}: {accepts}")
    return ", ".join(parts)


def definition(name):
    """Editors take the docstring from the first overload or from the last."""
    function = getattr(hopmap, name)
    heads = [f"def {name}({parameters(function, x)}) -> {value}:" for x, value in overloads(name)]
    docstring = "\n" + textwrap.indent(f'r"""{function.__doc__}\n"""', "    ")
    if len(heads) == 1:
        return f"{heads[0]}{docstring}\n"
    bodies = [docstring, *[" ..."] * (len(heads) - 2), docstring]
    return "".join(f"@overload\n{head}{body}\n" for head, body in zip(heads, bodies, strict=True))


def stub():
    definitions = "\n".join(map(definition, sorted(ask_names())))
    signatures = re.sub(r'(?s)r""".*?"""', "", definitions)
    modules = sorted(set(re.findall(r"([a-z_]+(?:\.[a-z_]+)*)\.[A-Z]", signatures)))
    accepted = sorted(set(re.findall(r"\w+Like\b", signatures)))
    lines = [
        "# Generated by `python -m tests.generated`, from __init__.py and from the asks.",
        '# mypy: disable-error-code="overload-overlap"',
        f'"""{hopmap.__doc__}"""',
        *(f"import {module}" for module in modules),
        f"from hopmap.api.asks import {', '.join(accepted)}",
        "from collections.abc import Sequence",
        "from decimal import Decimal",
        "from fractions import Fraction",
        "from typing import Any, Literal, Union, overload",
        *(
            f"from hopmap.{module} import {name} as {name}"
            for module, names in hopmap._HOMES.items()
            for name in names
        ),
        "__version__: str",
        f"__all__ = {hopmap.__all__}",
        definitions,
    ]
    return "\n".join(lines)
