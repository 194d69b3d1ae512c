"""A MAXNET in general: the closed form without clipping, and the range of ε that is safe."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from hopmap.competitive.maxnet.competition import activation_name, require_unit, start_of
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winners import Contest, named
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.text.style import Style
from hopmap.text.working import Working

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True, repr=False)
class Growth:
    """An activation after k steps: lead·growth^k + mean·decay^k."""

    lead: Fraction
    growth: Fraction
    mean: Fraction
    decay: Fraction

    def at(self, step: int) -> Fraction:
        return self.lead * self.growth**step + self.mean * self.decay**step

    def text(self, style: Style) -> str:
        text = ""
        for factor, base in ((self.lead, self.growth), (self.mean, self.decay)):
            times = f"{style.factor(abs(factor))}*" * (abs(factor) != 1)
            text += f" {'-' if factor < 0 else '+'} {times}{style.factor(base)}^k" * bool(factor)
        return "-" * text.startswith(" -") + text[3:] or "0"

    def sympy(self) -> "sympy.Expr":
        """Return the formula in the symbol k."""
        import sympy

        k = sympy.Symbol("k")
        return self.lead * sympy.S(self.growth) ** k + self.mean * sympy.S(self.decay) ** k

    _sympy_ = sympy

    def __repr__(self) -> str:
        return self.text(Style())


def closed_form(
    network: Maxnet,
    state: State | None = None,
    start: Scores | None = None,
    unit: int | None = None,
    *,
    working: Working | None = None,
) -> list[Growth] | Growth:
    """Return each activation, or one, as a formula in the step k."""
    if network.conventions.clip:
        raise InputError("clipping leaves no closed form. Set clip = false, or ask 'iterations'.")
    start = start_of(network, state, start, working)
    require_unit(unit, start)
    contest, growth = Contest(network, start), 1 + network.inhibition
    forms = [Growth(value - contest.mean, growth, contest.mean, contest.decay) for value in start]
    if working:
        _explain_closed_form(contest, working)
        for index in working.each(range(len(forms)) if unit is None else [unit]):
            working.equation(f"{activation_name(index)}(k)", forms[index].text(working.style))
        working.say(fate(contest, working.style))
    return forms if unit is None else forms[unit]


def _explain_closed_form(contest: Contest, working: Working) -> None:
    number, size = working.style.number, len(contest.start)
    working.say("A step multiplies the mean m by 1 - (M - 1)ε, and each aᵢ - m by 1 + ε. So")
    working.say("aᵢ(k) = (aᵢ(0) - m)·(1 + ε)^k + m·(1 - (M - 1)ε)^k.")
    if size == 2:
        working.say("For two units that is ±(1 + ε)^k·(y₁ - y₂)/2 + (1 - ε)^k·(y₁ + y₂)/2.")
    epsilon = number(contest.network.inhibition)
    working.say(f"Here M = {size}, ε = {epsilon} and m = {number(contest.mean)}:")


def fate(contest: Contest, style: Style) -> str:
    """Return a sentence on where the activations go without clipping."""
    size = len(contest.start)
    bound = f"2/(M - 2) = {style.number(Fraction(2, size - 2))}" if size > 2 else ""
    if contest.swings:
        return f"As ε ≥ {bound}, the mean changes sign at each step, and nothing outgrows it."
    if len(contest.leaders) == size:
        return "All units start equal, and stay so."
    above = [unit for unit, value in enumerate(contest.start) if value > contest.mean]
    reason = f"As ε < {bound}, every" if bound and contest.mean else "Every"
    return (
        f"{reason} unit above the mean tends to +∞ ({named(contest.network, above)}), "
        "and every unit below it to -∞."
    )


@dataclass(frozen=True, repr=False)
class EpsilonRange:
    """0 < ε ≤ `most`. With None every ε > 0 is in it, and with 0 none is."""

    most: Fraction | None

    def __contains__(self, epsilon: Fraction) -> bool:
        return epsilon > 0 and (self.most is None or epsilon <= self.most)

    def text(self, style: Style) -> str:
        if self.most is None:
            return "ε > 0"
        return f"0 < ε ≤ {style.number(self.most)}" if self.most else "none"

    def __repr__(self) -> str:
        return self.text(Style())


def epsilon_range(
    network: Maxnet, size: int | None = None, *, working: Working | None = None
) -> EpsilonRange:
    """Return the ε for which the largest of `size` inputs ≥ 0 wins, whatever they are."""
    if not (size := size or network.competitors):
        raise InputError("give 'size': the number of units that compete.")
    if size == 1:
        safe, reason = EpsilonRange(None), "A single unit has no rival, for any {range}."
    elif network.conventions.clip:
        safe = EpsilonRange(Fraction(1, size - 1))
        reason = (
            f"Each of the M - 1 = {size - 1} others is below the largest input, so the largest "
            "outlives a step if ε ≤ 1/(M - 1), that is for {range}. With any greater ε, step 1 "
            "wipes out inputs that are nearly equal. The usual ε < 1/M is within this range."
        )
    elif size == 2:
        safe = EpsilonRange(None)
        reason = "Unclipped, any {range} takes the larger of two units to +∞, the other to -∞."
    else:
        safe = EpsilonRange(Fraction(0))
        reason = "Without clipping, no ε stops a second unit above the mean from growing too."
    if working:
        working.say(reason.format(range=safe.text(working.style)))
    return safe


def epsilon_warning(network: Maxnet, size: int | None = None) -> str:
    """Return a warning if the network's own ε is outside the safe range."""
    if network.epsilon is None or network.epsilon in epsilon_range(network, size):
        return ""
    epsilon = network.style().number(network.epsilon)
    return f"Warning: with ε = {epsilon}, the largest input does not always win."
