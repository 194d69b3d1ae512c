"""How many random patterns Hebb's rule holds: the usual estimates, and one bit's exact error."""

from dataclasses import replace
from fractions import Fraction
from math import comb
from typing import Any

from flint import arb, ctx, fmpz

from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.arithmetic import Arithmetic, Balls, OutOfReachError
from hopmap.exact.real import Number, Real, applied, scientific
from hopmap.limits import Limit
from hopmap.networks.network import Network
from hopmap.text.style import Style
from hopmap.text.working import Working

CROSSTALK = Limit(
    "The exact chance of a wrong bit",
    1_000_000_000,
    "terms (units × patterns)",
    "Set exact = false for the Gaussian formula.",
)

ESTIMATES = {
    "0.15N": "Hopfield's simulations: recall has few errors",
    "0.138N": "Amit, Gutfreund and Sompolinsky: past it recall breaks down",
    "N/(2 ln N)": "McEliece and others: most patterns are exactly stable",
    "N/(4 ln N)": "McEliece and others: all patterns are exactly stable",
    "N/(2 log2 N)": "some textbooks: N/(2 ln N), with the logarithm to base 2",
    "gaussian": "the Gaussian formula: one bit has the stated error",
    "min(m,n)": "Kosko, for a BAM: the size of the smaller layer",
}

_SHARES = {"0.15N": Fraction(15, 100), "0.138N": Fraction(138, 1000), "min(m,n)": Fraction(1)}
_LOGARITHMS = {"N/(2 ln N)": 2, "N/(4 ln N)": 4, "N/(2 log2 N)": 2}
_MOST_TERMS_AS_FRACTION = 200_000
_LARGEST_PLAIN_DENOMINATOR = 4096
_MOST_TOSSES_SUMMED = 30
# The pattern's own bit is on or off with equal chance; under `coin` any tie can change it.
_UNSTABLE_TIES = {
    "keep": Fraction(0),
    "on": Fraction(1, 2),
    "off": Fraction(1, 2),
    "coin": Fraction(1),
}


def capacity(
    network: Network,
    estimate: str,
    size: int | None = None,
    error: Fraction | None = None,
    *,
    working: Working | None = None,
) -> Number:
    """Return the number of patterns by one of the `ESTIMATES`, not rounded to a whole number."""
    size = _size(network, size)
    if estimate == "gaussian" and error is None:
        raise InputError("the gaussian estimate needs 'error', one bit's chance, such as 0.01.")
    if estimate != "gaussian" and error is not None:
        raise InputError(f"error: {estimate} does not depend on it. Use estimate = gaussian.")
    value: Number
    if error is not None:
        value = size / (2 * applied("erfcinv", 2 * error) ** 2)
        sides = ["N/(2·erfcinv(2·error)²)", f"{size}/(2·erfcinv({Style(True).number(2 * error)})²)"]
    elif estimate in _SHARES:
        value = _SHARES[estimate] * size
        sides = [estimate, estimate.replace("N", f"·{size}")]
    elif size > 1:
        logarithm = _log2(size) if "log2" in estimate else applied("log", size)
        value = size / (_LOGARITHMS[estimate] * logarithm)
        sides = [estimate, estimate.replace("N", str(size))]
    else:
        raise InputError(f"size: {estimate} has no value for one unit. Use 2 or more.")
    if working:
        working.say(f"By {ESTIMATES[estimate]}.")
        decimal = Working(replace(working.style, decimal=True))
        working.equation("P", *map(working.style.localised, sides), decimal.number(value))
    return value


def _log2(size: int) -> Number:
    is_whole = size.bit_count() == 1
    return Fraction(size.bit_length() - 1) if is_whole else applied("log", size) / applied("log", 2)


def _size(network: Network, size: int | None) -> int:
    if size is not None:
        return size
    if isinstance(network, Hopfield | Bam):
        return min(network.weights.shape)
    raise InputError("there is no network. Give the number of units as 'size'.")


def bit_error(
    network: Network,
    size: int | None = None,
    count: int | None = None,
    exact: bool = True,
    *,
    working: Working | None = None,
) -> Number:
    """Return the chance that an update can change a given bit of a stored pattern.

    There are `count` random patterns of `size` bipolar units, with Hebb's weights and no
    thresholds. Unless `exact`, it is the Gaussian formula ½·erfc(√(N/2P)).

    >>> bit_error(Network(), size=4, count=3)
    Fraction(7, 64)
    """
    size, count = _size(network, size), count or len(getattr(network, "patterns", ()))
    if not count:
        raise InputError("there are no patterns to count. Give their number as 'count'.")
    if exact:
        return _binomial_error(network, size, count, working)
    chance = applied("erfc", applied("sqrt", Fraction(size, 2 * count))) / 2
    if working:
        working.say("The signal is taken as N, and the crosstalk as Gaussian with variance N·P.")
        numbers = f"½·erfc(√({size}/{2 * count}))"
        working.equation("error", "½·erfc(√(N/2P))", numbers, _marked(chance, working))
    return chance


def _binomial_error(network: Network, size: int, count: int, working: Working | None) -> Number:
    CROSSTALK.enforce(size * count)
    keeps = network.conventions.diagonal == "keep"
    signal, terms = size - 1 + count * keeps, (size - 1) * (count - 1)
    # With K of the terms at +1, the field times the bit is signal + 2K − terms.
    edge, is_odd = divmod(terms - signal, 2)
    share = Fraction(1) if is_odd else _UNSTABLE_TIES[network.conventions.tie]
    chance = _lower_tail(terms, edge, share)
    if working:
        working.say("For a bit x of a pattern, x·h = signal + crosstalk.")
        working.equation("signal", "N - 1" + " + P" * keeps, str(signal))
        working.say(
            f"The crosstalk sums (N - 1)(P - 1) = {terms} independent terms, each +1 or -1."
        )
        working.say(f"If K of them are +1, x·h = {signal} + 2K - {terms}.")
        parts = [f"P(K < {max(edge + is_odd, 0)})"]
        if not is_odd and edge >= 0:
            working.say(f"At K = {edge} the field is 0, and the tie rule decides.")
            parts += [f"{'½·' * (share != 1)}P(K = {edge})"] * bool(share)
        working.say(f"P(K = k) = C({terms}, k)/2^{terms}")
        working.equation(
            "error", " + ".join(parts), _binomials(terms, edge, share), _marked(chance, working)
        )
    return chance


def _binomials(tosses: int, edge: int, share: Fraction) -> str:
    """Return `_lower_tail` in numbers, if they are few and small."""
    if tosses > _MOST_TOSSES_SUMMED:
        return ""
    terms = [str(comb(tosses, k)) for k in range(edge)]
    terms += [f"{'½·' * (share != 1)}{comb(tosses, edge)}"] if share and edge >= 0 else []
    return f"({' + '.join(terms)})/{2**tosses}" * bool(terms)


def _marked(chance: Number, working: Working) -> str:
    is_exact = isinstance(chance, Fraction) and chance.denominator <= _LARGEST_PLAIN_DENOMINATOR
    return "≈" * (not is_exact) + chance_text(chance, working.style)


def _lower_tail(tosses: int, edge: int, share: Fraction) -> Number:
    """Return P(K < edge) + share·P(K = edge) for the heads K of fair tosses; edge ≤ tosses/2."""
    if edge < 0 or (edge == 0 and not share):
        return Fraction(0)
    if tosses > _MOST_TERMS_AS_FRACTION:
        return Real(lambda way: _tail_ball(way, tosses, edge, share), closed=False)
    # By symmetry the two tails are what the few terms between them leave.
    at_edge = term = fmpz.bin_uiui(tosses, edge)
    middle = fmpz(0)
    for k in range(edge, tosses // 2 + 1):
        middle += term if 2 * k == tosses else 2 * term
        term = term * (tosses - k) // (k + 1)
    return Fraction(2**tosses - int(middle) + int(2 * share) * int(at_edge), 2 ** (tosses + 1))


def _tail_ball(way: Arithmetic, tosses: int, edge: int, share: Fraction) -> Any:
    if not isinstance(way, Balls):
        raise OutOfReachError
    term = arb(tosses).bin(edge) / arb(2) ** tosses
    total, negligible = way.number(share) * term, term / arb(2) ** ctx.prec
    for k in range(edge, 0, -1):
        term = term * k / (tosses - k + 1)
        if term * k < negligible:
            # The k terms that are left are none of them larger.
            return total + arb(0).union(term * k)
        total += term
    return total


def chance_text(chance: Number, style: Style, fractions: bool = True) -> str:
    """Return a short fraction as it is, and anything else to four significant digits."""
    longest = _LARGEST_PLAIN_DENOMINATOR if fractions else 1
    if isinstance(chance, Fraction) and chance.denominator <= longest:
        return Style().number(chance)
    if style.digits is not None:
        return style.rounded(chance, style.digits)
    text = scientific(chance, 3)
    if (exponent := int(text.partition("e")[2])) >= -4:
        return style.rounded(chance, 3 - exponent)
    return text.replace(".", ",") if style.comma else text
