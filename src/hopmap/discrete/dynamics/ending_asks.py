"""Asks about where runs end at T = 0, exactly or as estimates."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial
from typing import Any

from hopmap.asks.arguments import PROBE, TO, Argument, flag, state_argument, whole_argument
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.compounds import (
    ATTRACTOR,
    STATES,
    Distribution,
    Outcomes,
    SetOf,
    TableOf,
    or_outcomes,
)
from hopmap.asks.estimates import ESTIMATE, RUNS, SEED, Estimate, Estimates, EstimatesBy, estimated
from hopmap.asks.kinds import COUNT, PROBABILITY, Context, Count, Kind, NumberKind
from hopmap.discrete.dynamics import ending_working as working
from hopmap.discrete.dynamics import experiments
from hopmap.discrete.dynamics.basins import (
    Attractor,
    Basins,
    all_attractors,
    always_settles,
    chance_after,
    curve_of,
    ends_from,
    mean_steps,
    members,
    radius_of,
    share_of,
)
from hopmap.discrete.dynamics.updates import Dynamics, certain_or_outcomes, changing_units
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.states import State
from hopmap.limits import UNITS
from hopmap.networks.network import Network
from hopmap.read.numbers import Written, read_rational, read_whole
from hopmap.read.plain import shortened
from hopmap.read.tables import read_items
from hopmap.read.words import NONE, says
from hopmap.text.formula import decimal, fraction
from hopmap.text.message import listed, say, say_as, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text

SURE = flag("sure", "Only the states that must end there.")
_END = state_argument("to", "A state of the attractor.", extra="?")
_PATTERN = state_argument("to", "The pattern to recall.")
_FLIPS = whole_argument("flips", "A number of flipped bits.")
_MOST_FLIPS, _CURVE_POINTS = 128, 32
_UNBIASED, _WHOLE = Fraction(1, 2), Fraction(0)

# Where runs end rests on these conventions, and only on the signs of the fields.
_ask = partial(ask, conventions=("tie", "update", "clamp"), traits=(Trait.SIGNS_ONLY,))


class _Radius(Count):
    """A number of flips, or ``none`` for a state that is not stable."""

    def read(self, raw: object, context: Context) -> Any:
        return None if says(str(raw), NONE) else super().read(raw, context)

    def formula(self, value: int | None) -> object:
        return say_as("radius", "none") if value is None else value

    def plain(self, value: int | None, style: Style) -> str:
        return "none" if value is None else str(value)


class _MeanSteps(NumberKind):
    """A fraction, like the probabilities that it comes from, even if the weights are decimals."""

    def formula(self, value: Fraction) -> object:
        return fraction(value)

    def plain(self, value: Fraction, style: Style) -> str:
        return super().plain(value, Style())


class _Curve(TableOf):
    """Probabilities by flips: a table, or a plain list from 0 flips to all."""

    def implied_keys(self, count: int, context: Context) -> Sequence[int] | None:
        return range(count) if count == len(context.network.free) + 1 else None


class _EstimatedCurve(EstimatesBy, _Curve):
    pass


class _LoadCurve(EstimatesBy):
    def implied_keys(self, count: int, context: Context) -> Sequence[int] | None:
        counts: list[int] = context.arguments["counts"]
        return counts if count == len(counts) else None


class _EstimatedEnds(EstimatesBy):
    """An answer that names one attractor alone gives it the probability 1."""

    def read(self, raw: object, context: Context) -> dict[Any, Written]:
        try:
            return super().read(raw, context)
        except InputError:
            with suppress(InputError):
                return super().read({ATTRACTOR.read(raw, context): 1}, context)
            raise


_ESTIMATED_ENDS = _EstimatedEnds(ATTRACTOR, say("attractor"))


def _chance_or_table(exact: Kind, estimates: Kind) -> Callable[[Any], Kind]:
    def kind_of(value: object) -> Kind:
        if isinstance(value, Mapping):
            return estimates if isinstance(next(iter(value.values())), Estimate) else exact
        return ESTIMATE if isinstance(value, Estimate) else PROBABILITY

    return kind_of


def _estimate_remark(
    _: Hopfield, runs: int | None = None, seed: int | None = None, **__: object
) -> Text | None:
    return estimated(runs, seed)


@contextmanager
def _exactly(seed: int | None) -> Iterator[None]:
    """Surround the exact way to a value that `runs` would estimate."""
    if seed is not None:
        raise InputError("seed: it is for an estimate. Give 'runs' too, or remove it.")
    try:
        yield
    except LimitError as error:
        raise LimitError(f"{error} For an estimate, give 'runs', such as 1000.") from None


def _cycle_terms(network: Hopfield, **_: object) -> Text | None:
    if always_settles(network):
        return None
    return say("A cycle counts as one attractor, written as the set of its states.")


@_ask(
    lambda ends: _ESTIMATED_ENDS if isinstance(ends, Estimates) else or_outcomes(ATTRACTOR, ends),
    PROBE,
    RUNS,
    SEED,
    gives=Quantity.END,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.RUN, Trait.SIGNS_ONLY),
    wording=(
        say(
            "The network starts in {state} and runs at $T = 0$. From {runs} runs, estimate the "
            "probability of each end."
        ),
        say("The network starts in {state} and runs at $T = 0$. Where does it end?"),
    ),
    terms=_cycle_terms,
    remark=_estimate_remark,
    working=working.recall,
)
def recall(
    network: Hopfield, state: State, *, runs: int | None = None, seed: int | None = None
) -> Attractor | Outcomes[Attractor]:
    """Return the attractor reached: a state, or a cycle as the set of its states.

    Where chance decides, return every possible one with its probability. Only the states that the
    runs reach are visited, so the network may be large. With `runs`, return an estimate for each
    attractor that those runs reach.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["++--+"])
    >>> hopmap.recall(net, "+?---")
    '++--+'
    """
    if runs:
        return experiments.sampled_ends(network, state, runs, seed or 0)
    with _exactly(seed):
        return certain_or_outcomes(ends_from(network, state))


@_ask(
    SetOf(STATES, say("attractor")),
    gives=Quantity.ATTRACTORS,
    wording=say("Find all attractors at $T = 0$."),
    terms=_cycle_terms,
    working=working.attractors,
)
def attractors(network: Hopfield) -> list[frozenset[State]]:
    """Return every attractor as a set of states, cycles included.

    An attractor is a set of states that a run at T = 0 never leaves, and keeps visiting all of.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 1}, update="synchronous")
    >>> [sorted(states) for states in hopmap.attractors(net)]
    [['--'], ['-+', '+-'], ['++']]
    """
    return [*map(members, all_attractors(network))]


def _basin_wording(network: Hopfield, to: State, sure: bool = False) -> Text:
    if sure:
        return say("From which states must a run at $T = 0$ end in the attractor of {to}?", to=to)
    return say("From which states can a run at $T = 0$ end in the attractor of {to}?", to=to)


@_ask(
    STATES,
    TO,
    SURE,
    gives=Quantity.BASIN,
    wording=_basin_wording,
    terms=say("The attractor's own states count."),
    working=working.basin,
)
def basin(network: Hopfield, to: State, sure: bool = False) -> list[State]:
    """Return the states that can end in the attractor that holds `to`; with `sure`, that must.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 1})
    >>> hopmap.basin(net, to="++"), hopmap.basin(net, to="++", sure=True)
    (['-+', '+-', '++'], ['++'])
    """
    return Basins(network).basin(to, sure)


@_ask(
    _chance_or_table(TableOf(ATTRACTOR, say("attractor")), _ESTIMATED_ENDS),
    PROBE,
    _END,
    RUNS,
    SEED,
    wording=(
        say(
            "The network starts in {state} and runs at $T = 0$. What is the probability that it "
            "ends in the attractor of {to}?"
        ),
        say(
            "The network starts in {state} and runs at $T = 0$. With what probability does it "
            "end in each attractor?"
        ),
        say(
            "The network starts in a uniformly chosen state and runs at $T = 0$. What is the "
            "probability that it ends in the attractor of {to}?"
        ),
        say(
            "The network starts in a uniformly chosen state and runs at $T = 0$. With what "
            "probability does it end in each attractor?"
        ),
    ),
    terms=_cycle_terms,
    remark=_estimate_remark,
    working=working.absorption,
)
def absorption(
    network: Hopfield,
    state: State | None = None,
    to: State | None = None,
    *,
    runs: int | None = None,
    seed: int | None = None,
) -> Fraction | Estimate | Distribution[Attractor]:
    """Return the probability of ending in an attractor, or in each; by default from a random start.

    The attractor is the one that holds `to`. Without `state` all starts are equally likely. With
    it, the table leaves out attractors that are never reached. With `runs`, each is an estimate.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 1})
    >>> hopmap.absorption(net, "+-", to="++")
    Fraction(1, 2)
    """
    if runs:
        shares: Distribution[Attractor] = experiments.sampled_ends(network, state, runs, seed or 0)
    else:
        with _exactly(seed):
            shares = ends_from(network, state) if state else Basins(network).shares()
    return shares if to is None else share_of(shares, to)


@_ask(
    _MeanSteps(),
    PROBE,
    wording=say(
        "The network starts in {state} and runs at $T = 0$. How many steps does it take on "
        "average to reach an attractor?"
    ),
    terms=say("A step counts even if it changes nothing."),
    working=working.expected_steps,
)
def expected_steps(network: Hopfield, state: State) -> Fraction:
    """Return the mean number of steps until an attractor, idle ones included.

    A step is one random update, one sequential pass or one synchronous update.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["+++"])
    >>> hopmap.expected_steps(net, "++-")
    Fraction(3, 1)
    """
    return mean_steps(network, state)


def _curve_wording(network: Hopfield, to: State, flips: int | None = None, **_: object) -> Text:
    if flips is None:
        return say(
            "The network starts in {to} with $k$ uniformly chosen bits flipped. For each $k$ from "
            "0 up, what is the probability that it ends in {to} at $T = 0$?",
            to=to,
        )
    return say_count(
        "The network starts in {to} with {n} uniformly chosen bit flipped. What is the "
        "probability that it ends in {to} at $T = 0$?",
        "The network starts in {to} with {n} uniformly chosen bits flipped. What is the "
        "probability that it ends in {to} at $T = 0$?",
        flips,
        to=to,
    )


@_ask(
    _chance_or_table(
        _Curve(COUNT, say("flipped bits")), _EstimatedCurve(COUNT, say("flipped bits"))
    ),
    _PATTERN,
    _FLIPS,
    RUNS,
    SEED,
    wording=_curve_wording,
    remark=_estimate_remark,
    working=working.recall_curve,
)
def recall_curve(
    network: Hopfield,
    to: State,
    flips: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
) -> Fraction | Estimate | dict[int, Fraction] | dict[int, Estimate]:
    """Return the probability of recalling a pattern with `flips` bits flipped, or with each number.

    Every choice of the bits is equally likely. A state that is not stable is never recalled. With
    `runs`, each probability is an estimate from that many, and past 128 units the curve has about
    32 evenly spaced numbers.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["++++"])
    >>> hopmap.recall_curve(net, to="++++", flips=2)
    Fraction(1, 2)
    """
    Dynamics.of(network).require_every_unit()
    experiments.require_flips(flips or 0, network.size)
    if runs:
        step = 1 if network.size <= _MOST_FLIPS else network.size // _CURVE_POINTS
        numbers = range(0, network.size + 1, step) if flips is None else [flips]
        curve = experiments.noise_curve(network, to, numbers, runs, seed or 0)
        return curve if flips is None else curve[flips]
    with _exactly(seed):
        if flips is None:
            return curve_of(Basins(network), to)
        return chance_after(network, to, flips)


@_ask(
    _Radius(),
    _PATTERN,
    wording=say(
        "What is the largest number of bits of {to} that may be flipped, in any way, with its "
        "recall still certain?"
    ),
    terms=say("Answer “none” if the state is not stable."),
    working=working.radius,
)
def radius(network: Hopfield, to: State) -> int | None:
    """Return the most bits of a pattern that may be flipped with its recall still certain.

    A state that is not stable has no radius.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["+++++"])
    >>> hopmap.radius(net, to="+++++")
    2
    """
    Dynamics.of(network).require_every_unit()
    return None if changing_units(network, to) else radius_of(network, to)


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


def _load_networks(activity: Fraction) -> Text:
    """Say what the networks are. With sparse patterns a reader may expect another rule."""
    networks = say("Each run has new patterns, bipolar units, Hebb's weights and no thresholds.")
    uncentred = say(
        "The weights add up the products of the values $±1$. The mean activity is not subtracted "
        "first, as it would be under the covariance rule."
    )
    return together(networks, None if activity == _UNBIASED else uncentred)


def load_terms(
    _: Network,
    flips: int = 0,
    activity: Fraction = _UNBIASED,
    dilution: Fraction = _WHOLE,
    **__: object,
) -> Text:
    bias = say("A bit of a pattern is on with probability {p}.", p=decimal(activity))
    cut = say("Each pair of units loses its weight with probability {p}.", p=decimal(dilution))
    start = say_count(
        "A run starts in a pattern with {n} bit flipped, and must end exactly in that pattern.",
        "A run starts in a pattern with {n} bits flipped, and must end exactly in that pattern.",
        flips,
    )
    return together(_load_networks(activity), bias, cut if dilution else None, start)


def _load_remark(
    _: Network, runs: int, seed: int = 0, activity: Fraction = _UNBIASED, **__: object
) -> Text:
    return together(_load_networks(activity), estimated(runs, seed))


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
    _FLIPS,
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
    terms=load_terms,
    remark=_load_remark,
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

    Each run stores new patterns by Hebb's rule, whatever their `activity`, and starts in one of
    them with `flips` bits flipped. A network gives only its conventions.

    Examples
    --------
    >>> curve = hopmap.load_curve(size=100, counts=[2, 40], runs=100, flips=10)
    >>> float(curve[2]), float(curve[40])
    (1.0, 0.0)
    """
    load = experiments.Load(network.conventions, size, flips, activity, dilution)
    return load.curve(counts, runs, seed)
