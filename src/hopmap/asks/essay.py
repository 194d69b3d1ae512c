"""The question that a person marks. It computes nothing, so it is not in the catalogue."""

from hopmap.asks.arguments import Argument
from hopmap.asks.ask import Ask
from hopmap.asks.kinds import Context, Kind
from hopmap.errors import InputError
from hopmap.networks.network import Network
from hopmap.read.numbers import read_whole

_MOST_LINES = 200


class Prose(Kind):
    """Words, which hopmap passes on unread."""

    def read(self, raw: object, context: Context) -> str:
        return str(raw)


def _read_lines(raw: object, _: Network) -> int:
    if (lines := read_whole(raw)) > _MOST_LINES:
        raise InputError(f"a paper leaves at most {_MOST_LINES} lines for one answer. Use fewer.")
    return lines


def essay(network: Network, lines: int | None = None) -> str:
    return ""


ESSAY = Ask(
    "essay",
    essay,
    Prose(),
    "A question in words, which the lecturer marks.",
    (Argument("lines", "How many lines the paper leaves for the answer.", _read_lines, "int"),),
    networks=("none",),
    symbolic=True,
)
