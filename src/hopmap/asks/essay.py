"""The question that a person marks. It computes nothing, so it is not in the catalogue."""

from hopmap.asks.arguments import whole_argument
from hopmap.asks.ask import Ask
from hopmap.asks.kinds import Context, Kind
from hopmap.networks.network import Network


class Prose(Kind):
    """Words, which hopmap passes on unread."""

    def read(self, raw: object, context: Context) -> str:
        return str(raw)


def essay(network: Network, lines: int | None = None) -> str:
    return ""


ESSAY = Ask(
    "essay",
    essay,
    Prose(),
    "A question in words, which the lecturer marks.",
    (whole_argument("lines", "How many lines the paper leaves for the answer."),),
    networks=("none",),
    symbolic=True,
)
