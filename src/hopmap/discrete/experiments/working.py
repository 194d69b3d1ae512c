"""Experiments, as a worked solution shows them."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from hopmap.asks.estimates import Estimate
from hopmap.discrete.dynamics.telling import state_or_letter
from hopmap.exact.states import State
from hopmap.text.document import Block, General, Paragraph, Table
from hopmap.text.formula import answer
from hopmap.text.message import say, say_count
from hopmap.text.values import Text

_MOST_ROWS = 40
_METHOD = say(
    "An estimate is the share of the runs that succeed. In at least 95% of experiments its "
    "interval holds the true probability."
)


def counted_runs(heading: Text, estimates: Mapping[Any, Estimate]) -> Iterator[Block]:
    """Yield how many runs had each outcome, and what that estimates."""
    yield General([Paragraph(_METHOD)])
    rows = [
        [_shown(key), x.hits, x.runs, answer(x.approximately), x.interval]
        for key, x in islice(estimates.items(), _MOST_ROWS)
    ]
    more = len(estimates) - len(rows)
    caption = say_count("And {n} more row.", "And {n} more rows.", more) if more else ""
    columns = [heading, say("successes"), say("runs"), say("estimate"), say("95% interval")]
    yield Table(columns, rows, caption=caption)


def _shown(key: object) -> object:
    return state_or_letter(key) if isinstance(key, State) else key


def load_curve(_: object, curve: Mapping[int, Estimate], **__: object) -> Iterator[Block]:
    return counted_runs(say("patterns"), curve)
