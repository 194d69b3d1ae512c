"""Asks that go from wanted states to weights."""

from functools import partial

from hopmap.asks.arguments import Argument, flag
from hopmap.asks.ask import Ask
from hopmap.asks.scalars import BOOLEAN
from hopmap.discrete.design import steps
from hopmap.discrete.design.intervals import stable_intervals
from hopmap.discrete.design.kinds import DESIGN, task_of
from hopmap.discrete.design.results import Designed, GeneralSolution, Impossible, Stability
from hopmap.discrete.design.systems import INTERVALS, SYSTEM
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.read.lists import read_items
from hopmap.read.numbers import read_whole
from hopmap.read.patterns import read_patterns
from hopmap.read.states import read_state
from hopmap.text.document import Paragraph
from hopmap.text.working import Working


def inequalities(
    network: Hopfield, patterns: list[State] | None = None, *, working: Working | None = None
) -> Stability:
    task = task_of(network, patterns)
    if working:
        working.add(*steps.field_rule(task.network, working.style))
    return task.inequalities()


def general_solution(
    network: Hopfield, patterns: list[State] | None = None, *, working: Working | None = None
) -> GeneralSolution | Impossible:
    task = task_of(network, patterns)
    if working:
        working.add(*steps.system(task, task.patterns, working.style), Paragraph(steps.ELIMINATION))
    return task.general_solution()


def storable(
    network: Hopfield,
    patterns: list[State] | None = None,
    only: bool = False,
    unstable: list[State] | None = None,
    hidden: int | None = None,
    *,
    working: Working | None = None,
) -> bool:
    if not working:
        return task_of(network, patterns, only, unstable, hidden).is_possible()
    result = design(network, patterns, only, unstable, hidden, working=working)
    working.add(*result.blocks())
    return bool(result)


def design(
    network: Hopfield,
    patterns: list[State] | None = None,
    only: bool = False,
    unstable: list[State] | None = None,
    hidden: int | None = None,
    margin: bool = False,
    *,
    working: Working | None = None,
) -> Designed | Impossible:
    task = task_of(network, patterns, only, unstable, hidden)
    result = task.design(widest_margin=margin)
    if working:
        working.add(Paragraph(task.demands()), *steps.substitution(task, result, working.style))
    return result


def read_wanted(raw: object, network: Hopfield) -> list[State]:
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


def _remark(network: Hopfield, **_: object) -> str:
    if network.symbols:
        return ""
    return "Only the network's size and coding count here: all of W and θ in h = W·s - θ are free."


PATTERNS = Argument(
    "patterns", "The states to make stable; by default the network's patterns.", read_wanted
)
ONLY = flag("only", "Demand that every other state is strictly unstable.")
UNSTABLE = Argument(
    "unstable",
    "States that must be strictly unstable.",
    lambda raw, network: read_wanted(raw, network) if read_items(raw) else [],
)
HIDDEN = Argument(
    "hidden", "How many hidden units to add; their bits are found.", lambda raw, _: read_whole(raw)
)
MARGIN = flag("margin", "Give the network with the largest margin, not one in small integers.")

_STRICT = "A state is strictly stable if every unit's field is non-zero and agrees with the unit."
_ask = partial(Ask, symbolic=True, remark=_remark)

ASKS = [
    _ask(
        "inequalities",
        inequalities,
        SYSTEM,
        "The strict inequalities under which the patterns are stable, one per unit and pattern.",
        (PATTERNS,),
        wording="Under which inequalities on the weights and thresholds are [the states "
        "{patterns}|the patterns] strictly stable?",
        terms=f"{_STRICT} Write them like w12 + 2*w13 > t3, separated by semicolons.",
    ),
    _ask(
        "general_solution",
        general_solution,
        SYSTEM,
        "Every solution of the inequalities: the free unknowns, and an interval for each other.",
        (PATTERNS,),
        wording="Find all values of the unknowns for which [the states {patterns}|the patterns]"
        " are strictly stable.",
        terms=f"{_STRICT} Write inequalities like t1 < 2*w12, separated by semicolons, or "
        "impossible.",
    ),
    _ask(
        "storable",
        storable,
        BOOLEAN,
        "Whether some weights and thresholds make the patterns strictly stable.",
        (PATTERNS, ONLY, UNSTABLE, HIDDEN),
        wording="Can weights and thresholds be chosen that make [the states {patterns}|the "
        "patterns] strictly stable[{only}, and every other state strictly unstable][, "
        "and {unstable} strictly unstable][, with {hidden:hidden unit} added]?",
        terms=_STRICT,
    ),
    _ask(
        "design",
        design,
        DESIGN,
        "Weights and thresholds that make the patterns strictly stable; any valid answer is right.",
        (PATTERNS, ONLY, UNSTABLE, HIDDEN, MARGIN),
        wording="Find weights and thresholds that make [the states {patterns}|the patterns] "
        "strictly stable[{only}, and every other state strictly unstable][, and "
        "{unstable} strictly unstable][, with {hidden:hidden unit} added].",
        terms=f"{_STRICT} Write them like w12 = 1, t1 = -2, or impossible.",
    ),
    Ask(
        "stable_intervals",
        stable_intervals,
        INTERVALS,
        "With one unknown, the intervals on which the set of stable states stays the same.",
        conventions=("tie",),
        symbolic=True,
        wording="Which states are stable for each value of the unknown?",
        terms="Write each interval with its states, like a < 0: {...}; a ≥ 0: {...}.",
    ),
]
