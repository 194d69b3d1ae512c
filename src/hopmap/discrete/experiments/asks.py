"""Asks that only an experiment answers."""

import re
from collections.abc import Sequence
from fractions import Fraction

from hopmap.asks.arguments import Argument, whole_argument
from hopmap.asks.ask import Trait, ask
from hopmap.asks.estimates import RUNS, SEED, Estimate, EstimatesBy, estimated
from hopmap.asks.kinds import COUNT, Context
from hopmap.discrete.experiments import working
from hopmap.discrete.experiments.load import Load
from hopmap.errors import InputError
from hopmap.limits import UNITS
from hopmap.networks.network import Network
from hopmap.read.lists import read_items
from hopmap.read.numbers import read_rational, read_whole, shortened
from hopmap.text.formula import decimal
from hopmap.text.message import listed, say, say_count, together
from hopmap.text.values import Text

_UNBIASED, _WHOLE = Fraction(1, 2), Fraction(0)
_NETWORKS = say("Each run has new patterns, bipolar units, Hebb's weights and no thresholds.")


class _LoadCurve(EstimatesBy):
    def implied_keys(self, count: int, context: Context) -> Sequence[int] | None:
        counts: list[int] = context.arguments["counts"]
        return counts if count == len(counts) else None


def _read_counts(raw: object, _: Network) -> list[int]:
    """Read a list, or ``5..30`` with an optional step as in ``5..30..5``."""
    if span := re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})(?:\.\.(\d{1,9}))?", str(raw).replace(" ", "")):
        UNITS.enforce(int(span[2]), "The patterns of a load curve", "Store fewer.")
        raw = [*range(int(span[1]), int(span[2]) + 1, read_whole(span[3] or 1, least=1))]
    items = read_items(raw.replace(",", " ") if isinstance(raw, str) else raw)
    if not (counts := list(dict.fromkeys(read_whole(item, least=1) for item in items))):
        raise InputError("there are none. List numbers of patterns, such as [5, 10, 15].")
    return counts


def _read_share(raw: object, _: Network) -> Fraction:
    if not 0 <= (share := read_rational(raw)) < 1:
        raise InputError(f"'{shortened(raw)}' must be at least 0 and below 1, such as 0.3.")
    return share


def _terms(
    _: Network,
    flips: int = 0,
    activity: Fraction = _UNBIASED,
    dilution: Fraction = _WHOLE,
    **__: object,
) -> Text:
    sentences = [
        _NETWORKS,
        say("A bit of a pattern is on with probability {p}.", p=decimal(activity)),
    ]
    if dilution:
        cut = say("Each pair of units loses its weight with probability {p}.")
        sentences.append(cut.filled(p=decimal(dilution)))
    start = say_count(
        "A run starts in a pattern with {n} bit flipped, and must end exactly in that pattern.",
        "A run starts in a pattern with {n} bits flipped, and must end exactly in that pattern.",
        flips,
    )
    return together(*sentences, start)


@ask(
    _LoadCurve(COUNT, say("patterns")),
    whole_argument("size", "The number of units N.", least=1),
    Argument(
        "counts",
        "Numbers of patterns, such as 5,10,15, or 5..30..5 for every fifth.",
        _read_counts,
        "Sequence[int] | str",
        lambda counts, _: listed(counts),
    ),
    RUNS,
    SEED,
    whole_argument("flips", "A number of flipped bits."),
    Argument("activity", "The probability that a bit of a pattern is on.", _read_share),
    Argument("dilution", "The probability that a pair of units loses its weight.", _read_share),
    networks=("hopfield", "none"),
    conventions=("tie", "update", "diagonal"),
    symbolic=True,
    traits=(Trait.WITHOUT_WEIGHTS, Trait.WHOLE_NETWORK),
    wording=say(
        "A network of $N = {size}$ units stores $P$ random patterns. Estimate the probability of "
        "recall for each of these $P$: {counts}."
    ),
    terms=_terms,
    remark=lambda _, runs, seed=0, **__: together(_NETWORKS, estimated(runs, seed)),
    working=working.load_curve,
)
def load_curve(
    network: Network,
    size: int,
    counts: list[int],
    runs: int,
    seed: int = 0,
    flips: int = 0,
    activity: Fraction = _UNBIASED,
    dilution: Fraction = _WHOLE,
) -> dict[int, Estimate]:
    """Estimate, for each number of random patterns, how often one of them is recalled exactly.

    Each run stores new patterns by Hebb's rule, and starts in one of them with `flips` bits
    flipped. A network gives only its conventions.

    Examples
    --------
    >>> curve = hopmap.load_curve(size=100, counts=[2, 40], runs=100, flips=10)
    >>> float(curve[2]), float(curve[40])
    (1.0, 0.0)
    """
    return Load(network.conventions, size, flips, activity, dilution).curve(counts, runs, seed)
