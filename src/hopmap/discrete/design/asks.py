"""Asks that go from wanted states to weights."""

from collections.abc import Callable, Sequence
from functools import partial

from hopmap.asks.arguments import Argument, flag, whole_argument
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.kinds import BOOLEAN
from hopmap.discrete.design import working
from hopmap.discrete.design.answers import DESIGN, INTERVALS, SYSTEM
from hopmap.discrete.design.inequalities import ByInterval, GeneralSolution, Stability, symbol
from hopmap.discrete.design.results import Designed, Impossible, design_for, general_solution_for
from hopmap.discrete.design.search import Solution, attempt, goal_of
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.read.patterns import read_patterns
from hopmap.read.states import read_state
from hopmap.read.tables import read_items
from hopmap.text.message import Message, listed, say, say_count, together
from hopmap.text.values import Text


def _read_wanted(raw: object, network: Hopfield) -> list[State]:
    """Read patterns. Hidden bits that are left out, or written ``?``, are to be found."""
    visible = [unit for unit in range(network.size) if unit not in network.hidden]
    if "?" in str(raw):
        states = [read_state(item, network.units, extra="?") for item in read_items(raw)]
    else:
        states, _ = read_patterns(raw, network.units, network.shape)
    patterns = []
    for number, state in enumerate(states, 1):
        if len(state) == len(visible):
            marks = dict(zip(visible, state, strict=True))
            state = State("".join(marks.get(unit, "?") for unit in range(network.size)))
        with located(f"state {number}"):
            patterns.append(read_state(state, network.units, network.size, extra="?"))
            if any(state[unit] == "?" for unit in visible):
                raise InputError("only a hidden unit may be ?. Give every other unit a value.")
    return patterns


def _listed(states: list[State], _: Hopfield) -> Text:
    return listed(states)


PATTERNS = Argument(
    "patterns",
    "The states to make stable; by default the network's patterns.",
    _read_wanted,
    "Sequence[StateLike]",
    _listed,
)
UNSTABLE = Argument(
    "unstable",
    "States that must be strictly unstable.",
    lambda raw, network: _read_wanted(raw, network) if read_items(raw) else [],
    "Sequence[StateLike]",
    _listed,
)
ONLY = flag("only", "Demand that every other state is strictly unstable.")
HIDDEN = whole_argument("hidden", "How many hidden units to add; their bits are found.")
MARGIN = flag("margin", "Give the network with the largest margin, not one in small integers.")

_STRICT = say("A state is strictly stable if each unit's field is not 0 and agrees with the unit.")
_OR_IMPOSSIBLE = say("If there are none, answer “impossible”.")


def _remark(network: Hopfield, **_: object) -> Text | None:
    if network.symbols:
        return None
    return say(
        "Only the network's size and coding count here: all weights and thresholds are free."
    )


def _terms(network: Hopfield, **_: object) -> Text | None:
    return _STRICT if network.conventions.strict else None


_design_ask = partial(
    ask,
    symbolic=True,
    conventions=("strict",),
    traits=(Trait.WITHOUT_WEIGHTS,),
    terms=_terms,
    remark=_remark,
)


def _demanding(
    of_one: Message, of_several: Message, with_ties: Message, last: Message | None = None
) -> Callable[..., Text]:
    """Return a wording: one of three sentences on the patterns, then one for each other demand."""

    def wording(
        network: Hopfield,
        patterns: Sequence[State] = (),
        only: bool = False,
        unstable: Sequence[State] = (),
        hidden: int = 0,
        margin: bool = False,
    ) -> Text:
        states = list(dict.fromkeys(patterns or network.patterns))
        strictly = of_one if len(states) == 1 else of_several
        opening = strictly if network.conventions.strict else with_ties
        sentences: list[Text] = [opening.filled(states=listed(states))]
        sentences += working.unwanted(network, only, unstable)
        if hidden:
            sentences.append(say_count("Add {n} hidden unit.", "Add {n} hidden units.", hidden))
        return together(*sentences, last)

    return wording


@_design_ask(
    SYSTEM,
    PATTERNS,
    gives=Quantity.INEQUALITIES,
    wording=_demanding(
        say("Write the inequalities under which the state {states} is strictly stable."),
        say("Write the inequalities under which the states {states} are strictly stable."),
        say("Write the inequalities that make each of these states stable: {states}."),
    ),
    working=working.inequalities,
)
def inequalities(network: Hopfield, patterns: list[State] | None = None) -> Stability:
    """Return the inequalities that make the patterns stable, one per unit and pattern.

    They are strict, unless `strict` is false: then a field may be 0 where the tie rule gives the
    unit its value.

    Examples
    --------
    >>> hopmap.inequalities(hopmap.Hopfield(units="binary", size=3), ["101"])
    ['w13 > t1', 'w12 + w23 < t2', 'w13 > t3']
    """
    return Stability(goal_of(network, patterns))


@_design_ask(
    SYSTEM,
    PATTERNS,
    gives=Quantity.GENERAL_SOLUTION,
    computed_from=(Quantity.INEQUALITIES,),
    wording=_demanding(
        say("Find all values of the unknowns that make the state {states} strictly stable."),
        say("Find all values of the unknowns that make the states {states} strictly stable."),
        say("Find all values of the unknowns that make each of these states stable: {states}."),
        _OR_IMPOSSIBLE,
    ),
    working=working.general_solution,
)
def general_solution(
    network: Hopfield, patterns: list[State] | None = None
) -> GeneralSolution | Impossible:
    """Return every solution of the inequalities: the free unknowns, and an interval for the rest.

    Examples
    --------
    >>> hopmap.general_solution(hopmap.Hopfield(units="binary", size=2), ["00", "11"])
    ['w12 > 0', '0 < t1 < w12', '0 < t2 < w12']
    """
    return general_solution_for(goal_of(network, patterns))


@_design_ask(
    BOOLEAN,
    PATTERNS,
    ONLY,
    UNSTABLE,
    HIDDEN,
    wording=_demanding(
        say("Are there weights and thresholds that make the state {states} strictly stable?"),
        say("Are there weights and thresholds that make the states {states} strictly stable?"),
        say("Are there weights and thresholds that make each of these states stable: {states}?"),
    ),
    working=working.storable,
)
def storable(
    network: Hopfield,
    patterns: list[State] | None = None,
    only: bool = False,
    unstable: list[State] | None = None,
    hidden: int | None = None,
) -> bool:
    """Return whether some weights and thresholds make the patterns strictly stable.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", size=3)
    >>> hopmap.storable(net, ["010", "111"]), hopmap.storable(net, ["010", "011"])
    (True, False)
    """
    return isinstance(attempt(goal_of(network, patterns, only, unstable, hidden)), Solution)


@_design_ask(
    DESIGN,
    PATTERNS,
    ONLY,
    UNSTABLE,
    HIDDEN,
    MARGIN,
    gives=Quantity.DESIGN,
    computed_from=(Quantity.INEQUALITIES,),
    wording=_demanding(
        say("Find weights and thresholds that make the state {states} strictly stable."),
        say("Find weights and thresholds that make the states {states} strictly stable."),
        say("Find weights and thresholds that make each of these states stable: {states}."),
        _OR_IMPOSSIBLE,
    ),
    working=working.design,
)
def design(
    network: Hopfield,
    patterns: list[State] | None = None,
    only: bool = False,
    unstable: list[State] | None = None,
    hidden: int | None = None,
    margin: bool = False,
) -> Designed | Impossible:
    """Return weights and thresholds that make the patterns strictly stable. Any such are right.

    If there are none, the result counts as false and prints as the proof.

    Examples
    --------
    >>> found = hopmap.design(hopmap.Hopfield(units="binary", size=3), ["010", "111"], only=True)
    >>> hopmap.stable_states(found.network)
    ['010', '111']
    """
    return design_for(goal_of(network, patterns, only, unstable, hidden), widest_margin=margin)


@ask(
    INTERVALS,
    conventions=("tie",),
    symbolic=True,
    traits=(Trait.OF_UNKNOWNS,),
    wording=lambda network: say(
        "Which states are stable for each value of {unknown}?",
        unknown=listed(map(symbol, network.symbols)),
    ),
    terms=say("Give each interval with its stable states."),
    working=working.stable_intervals,
)
def stable_intervals(network: Hopfield) -> ByInterval:
    """Return the intervals of the one unknown on which the stable states stay the same.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": "a"}, thresholds=[1, -1])
    >>> list(hopmap.stable_intervals(net).values())
    [['01'], ['01', '11'], ['11']]
    """
    return ByInterval(network)
