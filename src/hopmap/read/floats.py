"""The fractions that floats, and decimals printed from floats, stand for.

This works on the numbers as they were given, whatever their layout: it finds those that were
rounded, and puts fractions in their places before the parameters are read.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, islice
from math import inf, lcm, log, ulp
from string import ascii_letters
from typing import NamedTuple

import numpy as np

from hopmap.exact.matrix import Matrix
from hopmap.read.matrices import as_array, is_printed, matrix_of
from hopmap.read.plain import has_any, without_comments

_EXACT_PLACES = 7
_FEWEST_ROUNDED_PLACES = 3
_ULPS = 64
CERTAIN, PROBABLE = 1e-6, 0.05
"""How rarely chance may do as well, for fractions to be taken, and to be mentioned."""

_SMALL_FACTOR, _LONE_CHANCE = 12, 1e-4
_FLOAT_DIGITS = 17
_MOST_PLACES = 400
_CANDIDATES = 12
_SAMPLE = 100
# A decimal that is no part of a name, a fraction or a power. Its sign stays where it is.
_NUMBER = r"(?<![\w.^/{0}])(?:\d++{0}?\d*+|{0}\d++)(?:[eE][-+]?\d{{1,3}})?(?![\d.^/%]|{0}\d)"
_WITH_POINT, _WITH_COMMA = (re.compile(_NUMBER.format(mark), re.ASCII) for mark in (r"\.", ","))
_MAY_BE_ROUNDED = re.compile(r"[.,]\d{3}|[eE][-−]\d")

Literal = str | float | np.floating
"""One number without its sign: a float, or its text."""


class Rounded(NamedTuple):
    literal: Literal
    value: Fraction
    error: Fraction

    def _times(self, denominator: int) -> tuple[int, int, int]:
        """Return the bounds of this times `denominator`, over one scale. Integers are quick."""
        (p, q), (error, r) = self.value.as_integer_ratio(), self.error.as_integer_ratio()
        return denominator * (p * r - error * q), denominator * (p * r + error * q), q * r

    def fits(self, denominator: int) -> bool:
        """Whether a multiple of 1/`denominator` lies within the error."""
        low, high, scale = self._times(denominator)
        return high // scale * scale >= low

    def missing_factor(self, denominator: int) -> int:
        """Return the least factor that makes `denominator` fit, by continued fractions."""
        a, c, b = self._times(denominator)
        d, before, last = b, 1, 0
        while (ceiling := -(-a // b)) * d > c:
            whole = a // b
            before, last = last, whole * last + before
            a, b, c, d = d, c - whole * d, b, a - whole * b
        return ceiling * last + before


@dataclass(frozen=True)
class Array:
    """The distinct numbers of one parameter, such as the weights."""

    literals: Sequence[Literal]
    is_single: bool = False

    def as_single(self) -> "Array":
        """Return the array in single precision, if it is a text that such floats may print."""
        is_single = all(
            isinstance(x, str) and abs(float(x)) < 2**100 and is_printed(np.float32(x), x)
            for x in self.literals[:_SAMPLE]
        )
        return replace(self, is_single=is_single)

    @cached_property
    def noise(self) -> Fraction:
        """The error of arithmetic in floats: 64 units in the last place of the largest entry."""
        floats = np.fromiter(map(float, self.literals), np.float64)
        floats = floats[floats < inf]
        types = set(map(type, self.literals)) & {np.float16, np.float32}
        types = {np.float32} if self.is_single else types
        bits = min((np.finfo(kind).nmant for kind in types), default=_bits_of(floats))
        return Fraction(ulp(floats.max(initial=0))) * (_ULPS << (52 - int(bits)))

    @cached_property
    def _long(self) -> list[Literal]:
        """The numbers that are not too short to have an error, as most of a large table's are."""
        most = _EXACT_PLACES + 1
        return [x for x in self.literals if type(x) is not str or len(x) > most or "e" in x.lower()]

    def rounded(self, places: int, as_text: bool = False) -> Iterator[Rounded]:
        """Yield the numbers with at least so many `places`, each with its error."""
        for literal in self._long if places > _EXACT_PLACES else self.literals:
            if (written := _decimal(literal)) and places <= (own := _places(written)):
                is_text = as_text or isinstance(literal, str)
                half_digit = Fraction(1, 2 * 10**own) if is_text else Fraction(0)
                yield Rounded(literal, Fraction(written), max(self.noise, half_digit))

    def with_errors(self) -> Iterator[Rounded]:
        return self.rounded(_EXACT_PLACES + 1)

    def cut_short(self) -> list[Rounded]:
        """Return shorter decimals with the others' error, since printouts drop final zeros."""
        error = min((number.error for number in self.with_errors()), default=None)
        short = (x for x in self.literals if 0 < _places(_decimal(x)) <= _EXACT_PLACES)
        return [Rounded(x, Fraction(_decimal(x)), error) for x in short] if error else []


def _bits_of(floats: np.ndarray) -> int:
    """Return 23 for single precision that was widened on its way here, and otherwise 52."""
    scaled = np.frexp(floats)[0] * 2**24
    return 23 if not (scaled % 1).any() and (scaled % 8).any() else 52


def _decimal(literal: Literal) -> Decimal:
    """Return a number as written, or 0 for one that means itself however long it is."""
    written = Decimal(str(literal))
    if not written.is_finite() or abs(written.adjusted()) > _MOST_PLACES:
        return Decimal(0)
    if len(written.as_tuple().digits) <= _FLOAT_DIGITS:
        return written
    is_float = not isinstance(literal, str) or is_printed(float(written), literal)
    return Decimal(repr(float(written))) if is_float else Decimal(0)


def _places(written: Decimal) -> int:
    return -int(written.as_tuple().exponent)


def _numbers_in(text: str) -> re.Pattern[str]:
    return _WITH_POINT if "," not in text or re.search(r"\.\d", text) else _WITH_COMMA


def _plain(raw: object) -> object:
    """Return arrays of floats as NumPy's, other arrays as lists, and decimals as text."""
    raw = as_array(raw)
    if isinstance(raw, np.ndarray) and raw.dtype.kind != "O":
        return raw
    if isinstance(raw, Decimal) or getattr(raw, "is_Float", False):
        return str(raw)
    return raw.tolist() if hasattr(raw, "tolist") and not isinstance(raw, np.generic) else raw


def _literals(raw: object) -> Iterable[Literal]:
    if isinstance(raw, float | np.floating):
        return [-raw if raw < 0 else raw]
    if isinstance(raw, int | Fraction | Matrix):
        return []
    if isinstance(raw, list) and set(map(type, raw)) <= {int, float}:  # A row, at once.
        return [abs(x) for x in dict.fromkeys(raw) if type(x) is float]
    raw = _plain(raw)
    if isinstance(raw, np.ndarray):
        return np.unique(abs(raw)) if raw.dtype.kind == "f" else []
    if isinstance(raw, str) and _MAY_BE_ROUNDED.search(raw):
        numbers = _numbers_in(raw)
        found = numbers.findall(without_comments(raw).replace("e−", "e-"))
        return found if numbers is _WITH_POINT else [x.replace(",", ".") for x in found]
    items = raw.values() if isinstance(raw, Mapping) else raw
    is_nested = isinstance(raw, Mapping | list | tuple)
    return chain.from_iterable(map(_literals, items)) if is_nested else []  # type: ignore[call-overload]


def array_in(raw: object) -> Array:
    return Array(list(dict.fromkeys(_literals(raw))))


def replaced(raw: object, fractions: Mapping[Literal, Fraction]) -> object:
    """Return `raw` with `fractions` in the places of their literals.

    >>> replaced("0 -0.333; 0.333 0", {"0.333": Fraction(1, 3)})
    '0 -1/3; 1/3 0'
    """
    if isinstance(raw, float | np.floating):
        return -fractions[-raw] if -raw in fractions else fractions.get(raw, raw)
    raw = _plain(raw)
    if isinstance(raw, str):
        written = cache(lambda number: str(fractions.get(number.replace(",", "."), number)))
        text = _numbers_in(raw).sub(lambda found: written(found[0]), raw.replace("e−", "e-"))
        if not has_any(text, ascii_letters + "("):
            return text
        return re.sub(r"(?<![\w.])(\d+/\d++)(?!f\s*[,}])(?=[A-Za-z(])", r"\1*", text)  # 1/3*x
    if isinstance(raw, Mapping):
        return {key: replaced(value, fractions) for key, value in raw.items()}
    if isinstance(raw, np.ndarray) and raw.ndim == 2 and np.isfinite(raw).all():
        distinct, places = np.unique(raw, return_inverse=True)
        values = (Fraction(str(replaced(x, fractions))) for x in distinct)
        return matrix_of(values, places.reshape(raw.shape))
    if isinstance(raw, list | tuple | np.ndarray):
        return [replaced(item, fractions) for item in raw]
    return raw


def _common_denominator(numbers: Iterable[Rounded]) -> int | None:
    """Return a small d that puts a multiple of 1/d within the error of each, if one stands out."""
    denominator, largest_error = 1, Fraction(0)
    waiting, misfits = iter(numbers), list[Rounded]()
    while True:
        unexplained = (x for x in chain(misfits, waiting) if not x.fits(denominator))
        if not (misfits := list(islice(unexplained, _CANDIDATES))):
            return denominator
        # The least factor is the least likely to be an accident.
        denominator *= min(number.missing_factor(denominator) for number in misfits)
        largest_error = max(largest_error, *(number.error for number in misfits))
        if 2 * largest_error * denominator >= 1:
            return None


def _fractions(
    numbers: Iterable[Rounded], denominator: int, chance: float
) -> dict[Literal, Fraction]:
    """Return the multiples of 1/`denominator`, unless luck fits as well with that `chance`."""
    fitting = (number for number in numbers if number.fits(denominator))
    fits = [(x, Fraction(round(x.value * denominator), denominator)) for x in fitting]
    errors = {fit: number.error for number, fit in sorted(fits, key=lambda fit: fit[0].error)}
    shares = [min(2 * error * denominator, Fraction(1)) for error in errors.values()]
    # Each smaller denominator had its chance too: the sum of d^k is about d^(k+1) / (k+1).
    tries = log(denominator + len(shares)) - log(len(shares) + 1)
    luck = tries + sum(log(share.numerator) - log(share.denominator) for share in shares)
    if luck >= log(chance) or all(number.value == fit for number, fit in fits):
        return {}
    if chance == CERTAIN and _rests_on_one(errors):
        return {}
    return {number.literal: fit for number, fit in fits}


def _rests_on_one(errors: Mapping[Fraction, Fraction]) -> bool:
    """Whether one number alone needs a factor of the denominator that luck could have given it.

    Sevenths fit any multiple of 7, so they say nothing for a Gaussian threshold's 7,000,007.
    """
    *others, finest = sorted(errors, key=lambda fit: fit.denominator)
    shared = lcm(*(fit.denominator for fit in others))
    denominator = lcm(shared, finest.denominator)
    factor = denominator // shared
    return factor > _SMALL_FACTOR and factor * denominator * errors[finest] >= _LONE_CHANCE


def is_decimal(denominator: int) -> bool:
    return not 10**_EXACT_PLACES % denominator


def _readings(arrays: list[Array]) -> Iterator[list[Array]]:
    """A text does not say which floats it prints: double precision is tried, and then single."""
    yield arrays
    singles = [array.as_single() for array in arrays]
    if any(array.is_single for array in singles):
        yield singles


def certain_fractions(arrays: Iterable[Array]) -> dict[Literal, Fraction]:
    """Return the fractions that the numbers with errors are, if they all are.

    >>> certain_fractions([array_in([0.5, 1 / 11])]), certain_fractions([array_in("1.00000001")])
    ({0.09090909090909091: Fraction(1, 11)}, {})
    """
    for reading in _readings(list(arrays)):
        denominator = _common_denominator(x for array in reading for x in array.with_errors())
        numbers = (x for array in reading for x in chain(array.with_errors(), array.cut_short()))
        if not denominator or (any(x.is_single for x in reading) and is_decimal(denominator)):
            continue  # 0.10000001 may be single precision, but people also type it to part a tie.
        if found := _fractions(numbers, denominator, CERTAIN):
            return found
    return {}


def probable_fractions(array: Array) -> dict[Literal, Fraction]:
    """Return the fractions that decimals such as 0.3333 look like.

    >>> probable_fractions(array_in("0.6667 0.5")), probable_fractions(array_in("0.123"))
    ({'0.6667': Fraction(2, 3)}, {})
    """
    for (reading,) in _readings([array]):
        denominator = _common_denominator(reading.rounded(_FEWEST_ROUNDED_PLACES, as_text=True))
        numbers = reading.rounded(_FEWEST_ROUNDED_PLACES, as_text=True)
        if denominator and (found := _fractions(numbers, denominator, PROBABLE)):
            return found
    return {}


def symmetrised(weights: Matrix, array: Array) -> Matrix | None:
    """Return symmetric weights, if those read from `array` differ from them only by errors."""
    rows, columns = weights.shape
    if rows != columns or weights.is_symbolic or not any(array.with_errors()):
        return None
    entries = weights.numerators
    gaps = abs(entries - entries.T)
    widest = Fraction(int(gaps.max()), weights.denominator)
    if not 0 < widest <= 2 * max(array.noise, Fraction(1, 10**_EXACT_PLACES)):
        return None
    if widest > 2 * array.noise:  # Then only the last digits of a text can explain it.
        errors = {number.value: number.error for number in array.with_errors()}
        for i, j in np.argwhere(np.triu(gaps > 0)).tolist():
            pair = weights[i, j], weights[j, i]
            if abs(pair[0] - pair[1]) > sum(errors.get(abs(x), array.noise) for x in pair):
                return None
    return Matrix(np.triu(entries) + np.triu(entries, 1).T, weights.denominator)
