"""Phrases that several charts share."""

from collections.abc import Sequence

from hopmap.errors import InputError
from hopmap.figures.wording import dots, typeset
from hopmap.models.hopfield import Hopfield
from hopmap.models.network import Network
from hopmap.notation.states import Coding, State
from hopmap.notation.style import counted, listed

_LONGEST_PATTERN, _LONGEST_STATE = 12, 32
_LONGEST_LIST = 36


def conventions(network: Network, *keys: str) -> str:
    return typeset(network.statement(*keys))


def state_name(network: Hopfield, state: State) -> str:
    """Return a state or, if it is too long to read, which pattern it is or how it begins."""
    if len(state) <= _LONGEST_PATTERN:
        return dots(state)
    for words, found in (("", state), ("negative of ", network.units.negative(state))):
        if found in network.patterns:
            return f"{words}pattern {network.patterns.index(found) + 1}"
    return dots(state[:_LONGEST_STATE]) + "…" * (len(state) > _LONGEST_STATE)


def some_of(names: Sequence[str], last: str = "and") -> str:
    """Return a few names in full, and of many just the first."""
    if len(names) == 1 or len(text := listed(names, last)) > _LONGEST_LIST:
        return names[0] + f" {last} {counted(len(names) - 1, 'other')}" * (len(names) > 1)
    return text


def reading_states(network: Hopfield) -> str:
    """Say what the marks of a state mean, where that is not plain."""
    marks = "● = +1, ○ = −1. " * (network.units is Coding.BIPOLAR)
    is_named = network.names and network.size <= _LONGEST_STATE
    return (marks + f"Units from the left: {', '.join(network.names)}." * bool(is_named)).strip()


def unit_names(network: Network, usual: Sequence[str]) -> Sequence[str]:
    """Return the user's names for these units, or else the `usual` ones."""
    if network.names and len(network.names) != len(usual):
        raise InputError(
            f"names: found {len(network.names)} for {counted(len(usual), 'unit')}. "
            "Give one for each."
        )
    return network.names or usual


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
