"""Probabilities that seeded runs estimate, and their kinds of value."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, ctx

from hopmap.asks.arguments import whole_argument
from hopmap.asks.compounds import Key, Outcomes, TableOf
from hopmap.asks.kinds import ROUNDED, WRONG, Comparison, Context, NumberKind
from hopmap.errors import InputError
from hopmap.read.numbers import Written
from hopmap.text.document import Block, Lines, Table
from hopmap.text.formula import math, rounded
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text

DEFAULT_RUNS = 1000
RUNS = whole_argument("runs", "Estimate the value from this many seeded runs.", least=1)
SEED = whole_argument("seed", "A seed for the random numbers.")

_OUTCOME = say("outcome")


@dataclass(frozen=True)
class Estimate:
    """A probability that is estimated as `hits` among `runs` independent runs.

    `low` and `high` bound Clopper and Pearson's interval, rounded outwards. In at least 95% of
    experiments it holds the true probability.

    Examples
    --------
    >>> estimate = hopmap.Estimate(hits=870, runs=1000)
    >>> estimate
    ≈0.870 (95%: 0.847 to 0.891), estimated from 1,000 runs
    >>> float(estimate), estimate.low, estimate.high
    (0.87, 0.847, 0.891)
    """

    hits: int
    runs: int

    def __post_init__(self) -> None:
        if not 0 <= self.hits <= self.runs > 0:
            raise InputError("an estimate needs at least one run, and no more hits than runs.")

    def __float__(self) -> float:
        return self.hits / self.runs

    @property
    def share(self) -> Fraction:
        return Fraction(self.hits, self.runs)

    @property
    def low(self) -> float:
        return float(self._bounds[0])

    @property
    def high(self) -> float:
        return float(self._bounds[1])

    @property
    def _digits(self) -> int:
        return max(len(str(self.runs - 1)), 2)

    @property
    def _bounds(self) -> tuple[Fraction, Fraction]:
        hits, runs, digits = self.hits, self.runs, self._digits
        return _lower_bound(hits, runs, digits), 1 - _lower_bound(runs - hits, runs, digits)

    @property
    def approximately(self) -> Text:
        return math("≈{share}", share=rounded(self.share, self._digits))

    @property
    def interval(self) -> Text:
        low, high = (rounded(bound, self._digits) for bound in self._bounds)
        return say("{low} to {high}", low=low, high=high)

    def formula(self) -> Text:
        return say_count(
            "{share} (95%: {interval}), estimated from {n} run",
            "{share} (95%: {interval}), estimated from {n} runs",
            self.runs,
            share=self.approximately,
            interval=self.interval,
        )

    def __repr__(self) -> str:
        return str(self.formula())

    def __format__(self, spec: str) -> str:
        return f"≈{float(self):{spec}}" if spec else repr(self)


@lru_cache(maxsize=4096)
def _lower_bound(hits: int, runs: int, digits: int) -> Fraction:
    """Return the largest decimal that, as the probability, gives `hits` or more 1 time in 40."""
    whole = 10**digits

    def is_likely(numerator: int) -> bool:
        tail = (arb(numerator) / whole).beta_lower(hits, runs - hits + 1, regularized=True)
        return not tail * 40 < 1

    with ctx.workprec(128):
        return Fraction(bisect_left(range(1, whole * hits // runs), True, key=is_likely), whole)


class Estimates(Outcomes[Key]):
    """An `Estimate` for each outcome that some run had. Others may be possible."""

    def __missing__(self, key: Key) -> Any:
        return super().__missing__(key) or Estimate(0, next(iter(self.values())).runs)

    def blocks(self) -> Sequence[Block]:
        return [estimate_table(_OUTCOME, self)]


def estimate_table(heading: object, estimates: Mapping[Key, Estimate]) -> Table:
    rows = [[key, x.approximately, x.interval, x.runs] for key, x in estimates.items()]
    return Table([heading, say("estimate"), say("95% interval"), say("runs")], rows)


def estimated(runs: int | None, seed: int | None = 0) -> Text | None:
    """Return the sentence that goes with a value if `runs` make it an estimate."""
    if runs is None:
        return None
    return say_count(
        "This is an estimate from {n} run with the seed {seed}, and no exact value.",
        "This is an estimate from {n} runs with the seed {seed}, and no exact value.",
        runs,
        seed=str(seed or 0),
    )


def _require_tolerance(context: Context) -> None:
    if context.tolerance is None:
        raise InputError(
            "the value is an estimate, which decides a verdict only if the question gives 'runs' "
            "and 'tolerance'."
        )


@dataclass(frozen=True)
class EstimateKind(NumberKind):
    """An answer is a number, and is right if it is within the question's tolerance."""

    is_probability: bool = True

    def read(self, raw: object, context: Context) -> Written:
        _require_tolerance(context)
        if isinstance(raw, Mapping) and "estimate" in raw:
            raw = raw["estimate"]
        elif isinstance(raw, str):
            raw = re.sub(r"^\s*[≈~]\s*([\d.,]+).*", r"\1", raw)
        return super().read(raw.share if isinstance(raw, Estimate) else raw, context)

    def compare(self, answer: Written, truth: Estimate | Fraction, context: Context) -> Comparison:
        share = truth.share if isinstance(truth, Estimate) else truth
        return ROUNDED if abs(answer.value - share) <= context.tolerance else WRONG

    def formula(self, value: object) -> object:
        if not isinstance(value, Estimate):  # Of an outcome that no run had.
            return math("≈0")
        return together(value.approximately, together("(", value.interval, ")", gap=""))

    def plain(self, value: Estimate, style: Style) -> Any:
        return {"estimate": float(value), "low": value.low, "high": value.high, "runs": value.runs}

    def blocks(self, value: Estimate, style: Style) -> list[Block]:
        return [Lines([value])]


ESTIMATE = EstimateKind()


@dataclass(frozen=True)
class EstimatesBy(TableOf):
    """Estimates by key."""

    item: NumberKind = ESTIMATE

    def read(self, raw: object, context: Context) -> dict[Any, Written]:
        _require_tolerance(context)
        if isinstance(raw, str):
            raw = re.sub(r"≈\s*([\d.,]*\d)\s*\(.*?\)", r"\1", raw)
        return super().read(raw, context)

    def blocks(self, value: Mapping[object, Estimate], style: Style) -> list[Block]:
        return [estimate_table(self.heading, value)]
