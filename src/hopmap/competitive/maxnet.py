"""MAXNET: units that inhibit each other until one is left.

Without clipping, a unit that starts at d above the mean m of M units is, after k steps,
(1 + ε)^k·d + (1 − (M − 1)ε)^k·m. With clipping, the others shrink in proportion to the leader at
every step, so a leader that outlives the first step from activations ≥ 0 outlives them all.
So the winner is known without iterating.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from math import lcm
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.limits import LISTED, MOST_OPERATIONS, PYTHON_STEP, STEPS, afford, counted_work
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.networks.network import Network
from hopmap.read.matrices import read_numbers
from hopmap.read.numbers import read_rational
from hopmap.text.document import Block, Equations, Paragraph
from hopmap.text.formula import linear, math, product
from hopmap.text.message import say, say_as
from hopmap.text.style import Style
from hopmap.text.values import Text

if TYPE_CHECKING:
    import sympy

Scores = tuple[Fraction, ...]

_JOB, _REMEDY = "Iterating a MAXNET", "Ask for fewer steps, or for the 'winner', which needs none."
_MOST_BITS = 200_000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Maxnet(Network):
    """One step is a_i ← max(0, a_i − ε·Σ_{j≠i} a_j). It has as many units as its start has.

    `inputs` is the start where a question gives none. Only iterating needs `epsilon`. No
    activation exceeds the `cap`, if there is one.
    """

    kind: ClassVar[str] = "maxnet"
    convention_keys: ClassVar[tuple[str, ...]] = ("clip",)

    epsilon: Fraction | None
    inputs: Scores = ()
    cap: Fraction | None = None

    def __post_init__(self) -> None:
        if self.epsilon is not None and self.epsilon <= 0:
            raise InputError(
                f"epsilon: it is {self.style().number(self.epsilon)}, but must be above 0. "
                "Give the strength of the inhibition: the weight between two units is -ε."
            )
        if self.cap is not None and self.cap <= 0:
            raise InputError("cap: it must be above 0. Give the largest activation of a unit.")
        if self.cap is not None and not self.conventions.clip:
            raise InputError("cap: a capped unit lies between 0 and the cap. Remove clip = false.")

    @property
    def inhibition(self) -> Fraction:
        """ε, for the asks that cannot do without it."""
        if self.epsilon is None:
            raise InputError("the iteration needs epsilon. Give the network one, such as 0.2.")
        return self.epsilon

    @property
    def competitors(self) -> int | None:
        """The number of units that compete, if the network fixes it."""
        return len(self.inputs) or None

    def start_of(self, state: State | None, start: Scores | None) -> Scores:
        """Return the activations at step 0."""
        if not (start or self.inputs):
            raise InputError("give 'start': the activations at step 0, such as [0.3, 0.5, 0.7].")
        return self.capped(start or self.inputs)

    def contest(self, state: State | None = None, start: Scores | None = None) -> "Contest":
        return _recent_contest(self, self.start_of(state, start))

    def capped(self, values: Iterable[Fraction]) -> Scores:
        return tuple(values if self.cap is None else (min(value, self.cap) for value in values))

    def safe_range(self, size: int) -> "EpsilonRange":
        """Return the ε for which the largest of `size` inputs ≥ 0 wins, whatever they are."""
        if size > 1 and self.conventions.clip:
            return EpsilonRange(Fraction(1, size - 1))
        return EpsilonRange(None if size <= 2 else Fraction(0))

    def outcome(self, leaders: Sequence[int]) -> "Winner | Tied":
        """Return the winner or the tie of these units, which count from 0."""
        if len(leaders) > 1:
            return Tied(unit + 1 for unit in leaders)
        winner = Winner(leaders[0] + 1)
        winner.name = self.names[leaders[0]] if self.names else ""
        return winner

    def unit_label(self, unit: int) -> str:
        return self.names[unit] if self.names else str(unit + 1)

    def limited(self, activation: object) -> object:
        """Return the formula that keeps an activation within its bounds."""
        if self.conventions.clip:
            activation = math("max(0, {x})", x=activation)
        return activation if self.cap is None else math("min({c}, {x})", c=self.cap, x=activation)

    @property
    def step_formula(self) -> Text:
        return math("a_i ← {x}", x=self.limited(math("a_i - ε Σ_(j ≠ i) a_j")))

    def basics(self) -> list[Text]:
        step = say("A step updates all units at once: {rule}.", rule=self.step_formula)
        if self.cap is None:
            return [step]
        return [step, say("A start above {cap} counts as {cap}.", cap=self.cap)]

    def rule(self, key: str) -> Text | None:
        return None if key == "clip" else super().rule(key)  # The step's formula shows it.

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        about = say("A MAXNET with $ε = {epsilon}$.", epsilon=self.epsilon)
        blocks: list[Block] = [Paragraph(about if self.epsilon else say_as("network", "A MAXNET."))]
        if self.inputs:
            blocks.append(Equations([math("a(0) = {inputs}", inputs=self.inputs)]))
        return blocks


_OWN_KEYS = ("epsilon", "inputs", "cap")
KEYS = (*_OWN_KEYS, *Maxnet.convention_keys)


def build(keys: Mapping[str, object]) -> Maxnet:
    return Maxnet(
        epsilon=read_key(keys, "epsilon", read_rational),
        inputs=read_key(keys, "inputs", read_numbers) or (),
        cap=read_key(keys, "cap", read_rational),
        conventions=Conventions().stating(keys),
        decimal="/" not in str(keys.get("epsilon")),
    )


def keys_of(network: Maxnet) -> dict[str, object]:
    return {key: value for key in _OWN_KEYS if (value := getattr(network, key))}


class Winner(int):
    """A unit's number, from 1. `warning` says why the iteration would not find it, if so."""

    name = ""
    warning = ""

    def __repr__(self) -> str:
        return f"{self} ({self.warning})" if self.warning else str(self)

    def __str__(self) -> str:
        return str(int(self))


class Tied(frozenset[int]):
    """The numbers, from 1, of the units that share the largest activation."""

    warning = ""

    def __repr__(self) -> str:
        return f"tie ({', '.join(map(str, sorted(self)))})"


@dataclass(frozen=True, repr=False)
class EpsilonRange:
    """0 < ε ≤ `most`. With None every ε > 0 is in it, and with 0 none is."""

    most: Fraction | None

    def __contains__(self, epsilon: Fraction) -> bool:
        return epsilon > 0 and (self.most is None or epsilon <= self.most)

    def formula(self) -> Text:
        if self.most is None:
            return math("ε > 0")
        return math("0 < ε ≤ {most}", most=self.most) if self.most else say_as("empty set", "none")

    def __repr__(self) -> str:
        return str(self.formula())


@dataclass(frozen=True, repr=False)
class Growth:
    """An activation after k steps without clipping: lead·growth^k + mean·decay^k."""

    lead: Fraction
    growth: Fraction
    mean: Fraction
    decay: Fraction

    def at(self, step: int) -> Fraction:
        return self.lead * self.growth**step + self.mean * self.decay**step

    def formula(self) -> Text:
        terms = []
        for factor, base in ((self.lead, self.growth), (self.mean, self.decay)):
            power, sign = math("{base}^k", base=base), (factor > 0) - (factor < 0)
            terms.append((sign, power if abs(factor) == 1 else product(abs(factor), power)))
        return linear(terms)

    def sympy(self) -> "sympy.Expr":
        """Return the formula in the symbol k."""
        import sympy

        k = sympy.Symbol("k")
        return self.lead * sympy.S(self.growth) ** k + self.mean * sympy.S(self.decay) ** k

    _sympy_ = sympy

    def __repr__(self) -> str:
        return str(self.formula())


class Failure(Enum):
    """Why the iteration would not find the unit with the largest start."""

    NOTHING_POSITIVE = auto()
    WIPED_OUT_IN_STEP_1 = auto()
    WIPED_OUT_IN_STEP_2 = auto()
    RUNNER_UP_AT_MEAN = auto()
    NO_SINGLE_GROWTH = auto()


class Decision(NamedTuple):
    """The first step with at most one positive activation, and whether there is one."""

    step: int
    has_survivor: bool


@dataclass(frozen=True)
class Activations:
    """The activations after some steps: (growth·n − cut)/denominator for a start n, or 0.

    A step maps every unit by the same rising function, so three integers hold any number of
    units, and a unit that has been clipped stays below 0 in this form.
    """

    starts: Sequence[int]
    denominator: int
    growth: int = 1
    cut: int = 0
    is_clipped: bool = False

    @staticmethod
    def of(values: Scores) -> "Activations":
        common = lcm(*(value.denominator for value in values))
        return Activations([int(value * common) for value in values], common)

    def numerator(self, start: int) -> int:
        value = self.growth * start - self.cut
        return max(value, 0) if self.is_clipped else value

    @property
    def fraction_cost(self) -> int:
        """Reducing a fraction takes time that is quadratic in its length."""
        return PYTHON_STEP + self.denominator.bit_length() ** 2 // 200

    def values(self) -> Scores:
        distinct = set(self.starts)
        afford(_JOB, len(distinct) * self.fraction_cost, _REMEDY)
        values = {start: Fraction(self.numerator(start), self.denominator) for start in distinct}
        return tuple(values[start] for start in self.starts)


@dataclass(frozen=True)
class Contest:
    """A network with its activations at step 0."""

    network: Maxnet
    start: Scores

    def steps(self) -> Iterator[Activations]:
        """Yield the start and the activations after each step, until no step can change them."""
        now, clip = Activations.of(self.start), self.network.conventions.clip
        yield now
        if self.network.cap is not None and min(self.start) < 0:  # Only then is the cap reached.
            yield (now := Activations.of(self._first_step))
        top, bottom = self.network.inhibition.as_integer_ratio()
        active, total = sorted(now.starts, reverse=True), sum(now.starts)
        with counted_work(_JOB, _REMEDY) as spend:
            while len(active) > 1 or clip != now.is_clipped:
                others = now.growth * total - len(active) * now.cut
                cut, growth = (bottom + top) * now.cut + top * others, now.growth * (bottom + top)
                now = Activations(now.starts, now.denominator * bottom, growth, cut, clip)
                bits = max(growth, abs(cut)).bit_length()
                spend(MOST_OPERATIONS if bits > _MOST_BITS else PYTHON_STEP + bits)
                while clip and active and not now.numerator(active[-1]):
                    total -= active.pop()
                yield now

    def after(self, steps: int) -> Scores:
        for step, now in enumerate(self.steps()):  # noqa: B007
            if step == steps:
                break
        return now.values()

    def rows(self, steps: int) -> list[Scores]:
        """Return the activations of every step from 0 to `steps`."""
        STEPS.enforce(steps, _JOB, _REMEDY)
        LISTED.enforce(steps * len(self.start), _JOB, _REMEDY)
        rows = []
        with counted_work(_JOB, _REMEDY) as spend:
            for now in islice(self.steps(), steps + 1):
                spend(20 * len(self.start) * now.fraction_cost)  # With printing them.
                rows.append(now.values())
        return rows + rows[-1:] * (steps + 1 - len(rows))

    @cached_property
    def decision(self) -> Decision | None:
        """None if two or more activations are positive at every step."""
        first, *second = self._ranking[:2]
        for step, now in enumerate(self.steps()):
            if not second or now.numerator(now.starts[second[0]]) <= 0:
                return Decision(step, now.numerator(now.starts[first]) > 0)
            # The runner-up can be wiped out in the first two steps. After that its fate is known.
            if step == 2 and not self._runner_up_falls():
                break
        return None

    @cached_property
    def leaders(self) -> list[int]:
        values, cap = self.start, self.network.cap
        # Negative starts can lift several units to the cap, and so into a tie.
        if cap is not None and self.network.epsilon and cap in self._first_step:
            values = self._first_step
        largest = max(values)
        return [unit for unit, value in enumerate(values) if value == largest]

    @cached_property
    def mean(self) -> Fraction:
        return sum(self.start, Fraction(0)) / len(self.start)

    @property
    def swings(self) -> bool:
        """Whether, without clipping, the mean changes sign at each step and is never outgrown."""
        return bool(self.mean) and -self._decay >= 1 + self.network.inhibition

    def growths(self) -> list[Growth]:
        growth = 1 + self.network.inhibition
        return [Growth(value - self.mean, growth, self.mean, self._decay) for value in self.start]

    def failure(self) -> Failure | None:
        epsilon = self.network.epsilon
        if not self.network.conventions.clip:
            return self._failure_without_clipping() if epsilon and len(self.start) > 1 else None
        if epsilon and any(after := self._first_step):
            # Only from a negative start can the others have gained on the leader.
            is_wiped_out = max(after) <= epsilon * (sum(after) - max(after))
            return Failure.WIPED_OUT_IN_STEP_2 if is_wiped_out else None
        if max(self.start) <= 0:
            return Failure.NOTHING_POSITIVE
        return Failure.WIPED_OUT_IN_STEP_1 if epsilon else None

    def _failure_without_clipping(self) -> Failure | None:
        mean, decay = self.mean, self._decay
        first_lead, second_lead = (self.start[unit] - mean for unit in self._ranking[:2])
        if self.swings:
            # At the bound itself the swing keeps its proportion, and may be too small to matter.
            is_steady = -decay == 1 + self.network.inhibition
            is_clear = second_lead <= -abs(mean) and first_lead > abs(mean)
            return None if is_steady and is_clear else Failure.NO_SINGLE_GROWTH
        if second_lead == 0 and max(mean * decay, mean * decay**2) > 0:
            return Failure.RUNNER_UP_AT_MEAN
        return Failure.NO_SINGLE_GROWTH if second_lead > 0 else None

    def _runner_up_falls(self) -> bool:
        """Return whether a runner-up that is positive in steps 0 to 2 ever stops being so."""
        if self.network.conventions.clip:
            return len(self.leaders) == 1
        if self.swings:
            return -self._decay > 1 + self.network.inhibition
        return self.start[self._ranking[1]] < self.mean

    @cached_property
    def _ranking(self) -> list[int]:
        return sorted(range(len(self.start)), key=self.start.__getitem__, reverse=True)

    @property
    def _decay(self) -> Fraction:
        """What a step without clipping multiplies the mean by."""
        return 1 - (len(self.start) - 1) * self.network.inhibition

    @cached_property
    def _first_step(self) -> Scores:
        """The activations after one step with clipping."""
        epsilon, total = self.network.inhibition, sum(self.start)
        return self.network.capped(max(x - epsilon * (total - x), Fraction(0)) for x in self.start)


_recent_contest = lru_cache(maxsize=2)(Contest)  # A value, its remark and its working share one.
