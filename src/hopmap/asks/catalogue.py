"""Every ask, gathered from the `asks` module of each subject."""

import copyreg
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from hopmap.asks.arguments import Argument
from hopmap.asks.ask import REGISTERED, Ask
from hopmap.asks.kinds import Context, Kind
from hopmap.errors import InputError, unknown
from hopmap.networks.build import DEFAULT_KIND, KINDS, package_of
from hopmap.networks.network import Network
from hopmap.read.keys import plain_name
from hopmap.read.numbers import read_whole

_MOST_LINES = 200


class EssayKind(Kind):
    """Words, which hopmap passes on unread."""

    def read(self, raw: object, context: Context) -> str:
        return str(raw)


def _read_lines(raw: object, _: Network) -> int:
    if (lines := read_whole(raw)) > _MOST_LINES:
        raise InputError(f"a paper leaves at most {_MOST_LINES} lines for one answer. Use fewer.")
    return lines


def essay(network: Network, lines: int | None = None) -> str:
    """A question in words, which the lecturer marks."""
    return ""


# It computes nothing, so it is not among `every_ask`.
ESSAY = Ask(
    "essay",
    essay,
    EssayKind(),
    (Argument("lines", "How many lines the paper leaves for the answer.", _read_lines, "int"),),
    networks=("none",),
    symbolic=True,
    wording=(),
)


# Only start-up time depends on this order, in which the commonest come first.
_DISCRETE_SUBJECTS = (
    "dynamics",
    "minima",
    "temperature",
    "learning",
    "design",
    "objectives",
)
_PACKAGES = (*(f"hopmap.discrete.{name}" for name in _DISCRETE_SUBJECTS), *map(package_of, KINDS))


def _importing(*first: str) -> Iterator[None]:
    """Import one module of asks at each step, starting with those of the packages `first`."""
    for package in dict.fromkeys([*first, *_PACKAGES]):
        for module in iter_modules(import_module(package).__path__):
            if module.name == "asks" or module.name.endswith("_asks"):
                import_module(f"{package}.{module.name}")
                yield


@cache
def every_ask() -> tuple[Ask, ...]:
    list(_importing())
    return tuple(sorted(set(REGISTERED.values()), key=lambda entry: (entry.name, _rank(entry))))


def _rank(entry: Ask) -> int:
    return min([*KINDS, "none"].index(kind) for kind in entry.networks)


@cache
def asks_for(kind: str) -> dict[str, Ask]:
    return {entry.name: entry for entry in every_ask() if kind in entry.networks}


def asks_named(name: str) -> list[Ask]:
    """Return the entries of one name, each for its kinds of network, the Hopfield net's first."""
    return [entry for entry in every_ask() if entry.name == name]


def find_ask(name: object, network: Network) -> Ask:
    """Return the ask of that name for this network, importing no more asks than it takes."""
    return _found(plain_name(name), network.kind)


def _found(name: str, kind: str) -> Ask:
    if name == ESSAY.name:
        return ESSAY
    subject = kind if kind in KINDS else DEFAULT_KIND
    imports = _importing(package_of(subject))
    if (name, kind) in REGISTERED or any((name, kind) in REGISTERED for _ in imports):
        return REGISTERED[name, kind]
    if not asks_named(name):
        raise unknown("ask", name, asks_for(subject))
    if kind == "none":
        raise InputError(f"{name} needs a network. Give a problem file, weights or patterns.")
    known = ", ".join(asks_for(kind))
    raise InputError(f"'{name}' cannot be asked of a {kind} network. Use one of: {known}.")


# An ask is pickled by its name, as a function is.
copyreg.pickle(Ask, lambda entry: (_found, (entry.name, entry.networks[0])))
