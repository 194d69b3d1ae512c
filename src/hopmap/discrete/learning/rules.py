"""The learning rules: from patterns and a recipe to weights."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count, islice, product
from math import lcm
from random import Random
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx, fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError
from hopmap.exact.integers import IntArray, integer_type, magnitude, widened
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.states import Coding, State
from hopmap.limits import MOST_OPERATIONS, PYTHON_STEP, afford, counted_work
from hopmap.networks.build import read_key
from hopmap.networks.network import Recipe
from hopmap.progress import progress
from hopmap.read.keys import plain_name, read_choice
from hopmap.read.links import read_weights
from hopmap.read.numbers import read_rational, read_whole
from hopmap.read.plain import shortened

RULES = ("hebb", "raw", "projection", "storkey", "delta", "kinzel", "covariance")
KEYS = ("rule", "start", "step", "passes", "seed", "activity")
RULES_WITH_A_START = {"delta": "zero", "kinzel": "hebb"}  # With the default of each.
_RULE_OF_KEY = {"activity": "covariance", "passes": "delta"}
_STARTS = ("zero", "hebb", "gaussian")
_OTHER_NAMES = {
    "hebbian": "hebb",
    "perceptron": "delta",
    "random": "gaussian",
    **dict.fromkeys(("pseudoinverse", "pseudo_inverse"), "projection"),
}
_HUNDREDTHS = 100
_FARTHEST = 5 * _HUNDREDTHS
_DRAW_BITS = 53
_COLUMNS = 50
_TERM_COST = 1200  # Of one pattern's part in one weight, where that is a long fraction.
_FEWER = "Use fewer patterns or units, or Hebb's rule."
_LEARNING_COST = 200 * PYTHON_STEP
# A run that stops proves the patterns storable, and most do so sooner than a solver could.
_PASSES_ON_TRUST = 200
_SHOWING_COST = 40 * PYTHON_STEP
_MOST_SHOWINGS = MOST_OPERATIONS // _SHOWING_COST
_MAY_STOP = "It may stop later. Use a larger step or fewer patterns, or try `hopmap design`."
_NEVER_STOPS = (
    "no symmetric weights and thresholds make all these patterns strictly stable, and the delta "
    "rule would cycle for ever. `hopmap design` shows why; leave a pattern out, add a hidden "
    "unit, or give the network 'passes' to stop after."
)


def learned(network: Hopfield) -> Hopfield:
    """Return `network` with the weights that its recipe makes from its patterns."""
    rule = recipe_of(network).rule
    if rule == "delta":
        return delta(network)
    rules = {
        "covariance": _covariance,
        "projection": _projection,
        "storkey": _storkey,
        "kinzel": _kinzel,
    }
    return replace(network, weights=with_diagonal_rule(rules.get(rule, _hebb)(network), network))


def recipe_of(network: Hopfield) -> Recipe:
    if network.recipe is None:
        raise InputError("this needs a learning rule. Give patterns and a rule, and no weights.")
    return network.recipe


def patterns_of(network: Hopfield) -> tuple[State, ...]:
    if not network.patterns:
        raise InputError("this needs patterns. Give them, such as patterns = ['+-+', '--+'].")
    return network.patterns


def with_one_more(network: Hopfield, state: State) -> Hopfield | None:
    """Return the network that has learned `state` too, unless its rule would never stop."""
    try:
        return learned(replace(network, patterns=(*network.patterns, state)))
    except UnstorableError:
        return None


def addable_states(network: Hopfield) -> list[State]:
    """Return each other state with which the rule makes all the patterns stable, itself too."""
    cost, found = _LEARNING_COST * (100 if recipe_of(network).rule == "delta" else 1), []
    remedy = "Add one state to the patterns with 'add', and ask for 'stable'."
    with counted_work("Adding each state in turn", remedy, cost << network.size) as spend:
        for state in network.units.every_state(network.size):
            spend(cost)
            if state not in network.patterns and (larger := with_one_more(network, state)):
                rows = pattern_rows(larger.patterns, network.units)
                if not larger.integers.unstable(rows).any():
                    found.append(state)
    return found


def pattern_rows(states: Sequence[State], coding: Coding = Coding.BIPOLAR) -> IntArray:
    """Return a row for each state, with its values in `coding`."""
    return coding.recoded("".join(states)).values.reshape(len(states), -1)


def inner_products(vectors: IntArray) -> IntArray:
    """Return the product of every two rows, whose entries are −1, 0 or 1."""
    # Sums of these are exact in floats, which multiply many times faster than integers.
    floats = vectors.astype(np.float64)
    return (floats @ floats.T).astype(np.int64)


def from_flint(matrix: fmpz_mat) -> IntArray:
    return np.array(list(map(int, matrix.entries())), object).reshape(matrix.nrows(), -1)


def with_diagonal_rule(weights: Matrix, network: Hopfield) -> Matrix:
    return weights if network.conventions.diagonal == "keep" else weights.without_diagonal()


def coding_of(network: Hopfield) -> Coding:
    """Return the values that the network's rule multiplies: ±1, unless the rule is `raw`."""
    return Coding.BINARY if network.recipe and network.recipe.rule == "raw" else Coding.BIPOLAR


def scale_of(network: Hopfield) -> Fraction:
    scale = network.conventions.scale
    if isinstance(scale, str):
        return Fraction(1, network.size if scale == "1/N" else len(network.patterns))
    return scale


def _hebb(network: Hopfield) -> Matrix:
    """Return scale·Σ xᵀx over the patterns x."""
    values = pattern_rows(network.patterns, coding_of(network))
    return Matrix(inner_products(values.T)).scaled(scale_of(network))


def activity_of(network: Hopfield) -> Fraction:
    """Return the covariance rule's ρ: as it is given, or else the share of bits that are on."""
    if network.recipe and network.recipe.activity is not None:
        return network.recipe.activity
    bits = pattern_rows(network.patterns, Coding.BINARY)
    return Fraction(int(bits.sum()), bits.size)


def _covariance(network: Hopfield) -> Matrix:
    """Return scale·Σ (x_i − ρ)(x_j − ρ) over the 0/1 patterns x."""
    bits = pattern_rows(network.patterns, Coding.BINARY)
    p, q = activity_of(network).as_integer_ratio()
    both = widened(inner_products(bits.T), 4 * len(bits) * q**2)
    ones = both.diagonal()
    sums = q**2 * both - p * q * np.add.outer(ones, ones) + len(bits) * p**2
    return Matrix(sums, q**2).scaled(scale_of(network))


def _projection(network: Hopfield) -> Matrix:
    """Return the orthogonal projection onto the span of the ±1 patterns, dependent or not.

    That is Xᵀ(XXᵀ)⁻¹X, where the rows of X are a basis among the patterns.
    """
    signs, job = pattern_rows(network.patterns), "The projection rule"
    afford(job, _TERM_COST * signs.size * network.size, _FEWER)
    basis = signs[independent(signs)]
    transposed, gram = fmpz_mat(basis.T.tolist()), fmpq_mat(inner_products(basis).tolist())
    determinant, blocks = gram.det(), []
    with progress(job, basis.shape[1]) as advance:
        for first in range(0, basis.shape[1], _COLUMNS):
            columns = fmpq_mat(basis[:, first : first + _COLUMNS].tolist())
            whole, _ = (gram.solve(columns) * determinant).numer_denom()
            blocks.append(from_flint(transposed * whole))
            advance(columns.ncols())
    return Matrix(np.hstack(blocks), int(determinant.p))


def independent(signs: IntArray) -> list[int]:
    """Return the rows that are no combination of those before them."""
    tall = signs.T if len(signs) > signs.shape[1] else inner_products(signs)
    echelon, _, rank = fmpz_mat(tall.tolist()).rref()
    return [next(k for k in range(len(signs)) if echelon[row, k]) for row in range(rank)]


def inverse_overlaps(basis: IntArray) -> Matrix:
    """Return (XXᵀ)⁻¹ for independent rows X."""
    numerators, denominator = fmpq_mat(inner_products(basis).tolist()).inv().numer_denom()
    return Matrix(from_flint(numerators), int(denominator))


def _storkey(network: Hopfield) -> Matrix:
    """Return the weights after Δw_ij = (x_i·x_j − x_i·h_ji − h_ij·x_j)/N for each ±1 pattern.

    No h_ij holds a diagonal weight, so it is all the same whether the diagonal is zeroed after
    each pattern or at the end. Off it, a step is N·W′ = (N+2)·W + x·uᵀ + u·xᵀ, with u = x/2 − W·x.
    So W is kept as the list of those u, in integers, and multiplied out just once.
    """
    signs, job = pattern_rows(network.patterns), "Storkey's rule"
    afford(job, _TERM_COST * signs.size * max(signs.shape), _FEWER)
    count, size = signs.shape
    x, u = signs.astype(object), np.zeros(signs.shape, object)
    denominator, diagonal, own = 2, np.zeros(size, object), np.zeros(size, object)
    with progress(job, count**2) as advance:
        for k in range(count):
            fields = (u[:k] @ x[k]) @ x[:k] + (x[:k] @ x[k]) @ u[:k] - own * x[k]
            u[:k] *= size + 2
            u[k] = denominator // 2 * x[k] - fields
            # `own` is the diagonal of the sum of x·uᵀ + u·xᵀ, which is no part of W.
            own = (size + 2) * own + 2 * x[k] * u[k]
            diagonal = size * diagonal + 2 * x[k] * u[k]
            denominator *= size
            advance(2 * k + 1)
    half = from_flint(fmpz_mat(x.T.tolist()) * fmpz_mat(u.tolist()))
    numerators = half + half.T
    np.fill_diagonal(numerators, diagonal)
    return Matrix(numerators, denominator)


def local_fields(weights: Matrix, x: IntArray) -> Matrix:
    """Return Storkey's h_ij = Σ w_ik·x_k over k ≠ i, j."""
    terms = weights.without_diagonal()
    products = terms.numerators * x
    return Matrix(products.sum(axis=1, keepdims=True) - products, terms.denominator)


def _kinzel(network: Hopfield) -> Matrix:
    """Return the starting weights without those where w_ij·x_i·x_j < 0 for some ±1 pattern x."""
    start, signs = starting_weights(network), pattern_rows(network.patterns)
    # A bond survives only if its sign is that of x_i·x_j in every pattern.
    sums, bonds = inner_products(signs.T), start.numerators
    kept = np.where(bonds > 0, sums == len(signs), sums == -len(signs))
    return Matrix(np.where(kept, bonds, 0), start.denominator)


def starting_weights(network: Hopfield) -> Matrix:
    """Return the weights before the network's rule has seen a pattern."""
    recipe = recipe_of(network)
    if isinstance(recipe.start, Matrix):
        weights = recipe.start
    elif recipe.start == "hebb":
        weights = _hebb(network)
    elif recipe.start == "gaussian":
        weights = gaussian_weights(network.size, recipe.seed or 0)
    else:
        weights = Matrix(np.zeros((network.size, network.size), np.int64))
    if recipe.rule == "delta":
        return weights.without_diagonal()
    return with_diagonal_rule(weights, network)


def gaussian_weights(size: int, seed: int) -> Matrix:
    """Return symmetric weights drawn from N(0, 1) and rounded to hundredths, with no diagonal.

    They are the same everywhere: of Python's generator only ``random()`` is used, whose sequence
    is guaranteed, and each draw is placed among exact bounds.

    >>> gaussian_weights(3, seed=1)[0]
    (Fraction(0, 1), Fraction(-111, 100), Fraction(103, 100))
    """
    dice, upper = Random(seed), np.triu_indices(size, 1)
    draws = [dice.random() for _ in range(len(upper[0]))]
    numerators = np.zeros((size, size), np.int64)
    numerators[upper] = np.searchsorted(_bounds(), draws) - _FARTHEST
    return Matrix(numerators + numerators.T, _HUNDREDTHS)


@cache
def _bounds() -> NDArray[np.float64]:
    """Return Φ halfway between each two hundredths, cut to the bits of a draw: exact floats."""
    with ctx.workprec(128):
        width = arb(2).sqrt() * 2 * _HUNDREDTHS
        chances = ((arb(-2 * k - 1) / width).erfc() / 2 for k in range(-_FARTHEST, _FARTHEST))
        return np.array([float((p * 2**_DRAW_BITS).floor()) / 2**_DRAW_BITS for p in chances])


class UnstorableError(InputError):
    """No weights hold the patterns, so the delta rule would never stop."""


class Showing(NamedTuple):
    """A pattern in a pass: the numerators of its fields, and each unit's error, ±1 or 0."""

    pass_number: int
    pattern: State
    fields: IntArray
    errors: IntArray


class DeltaRule:
    """Weights and thresholds while they are learned, as integers over one denominator."""

    def __init__(self, network: Hopfield) -> None:
        recipe = recipe_of(network)
        start = replace(network, weights=starting_weights(network), thresholds=recipe.thresholds)
        self._start, self._tie_sign = start, network.conventions.tie_sign
        step = recipe.step or Fraction(1)
        self._denominator = lcm(start.denominator, step.denominator)
        self._step, factor = int(step * self._denominator), self._denominator // start.denominator
        net, growth = start.integers, 2 * self._step * _MOST_SHOWINGS
        largest = max(magnitude(net.weights), magnitude(net.offsets), 1) * factor + growth
        kind = object if integer_type(largest * (start.size + 1)) is object else np.int64
        self._weights = net.weights.astype(kind) * factor
        self._offsets = net.offsets.astype(kind) * factor

    def showings(self, passes: int | None = None) -> Iterator[Showing]:
        """Learn from each pattern in turn and yield what happened, until a pass corrects nothing.

        `passes`, or the recipe's, stop it sooner. If nothing ever would, raise `UnstorableError`.
        """
        patterns, units = self._start.patterns, self._start.units
        passes = recipe_of(self._start).passes if passes is None else passes
        if passes is None:
            _refuse_neighbours(patterns)
        states = pattern_rows(patterns, units)
        with counted_work("The delta rule", _MAY_STOP) as spend:
            for number in islice(count(1), passes):
                spend(len(states) * (_SHOWING_COST + self._weights.size))
                is_done = True
                for pattern, state in zip(patterns, states, strict=True):
                    fields, errors = self._learn(state)
                    is_done = is_done and not errors.any()
                    yield Showing(number, pattern, fields, errors)
                if is_done:
                    return
                if passes is None and number == _PASSES_ON_TRUST:
                    _refuse_unstorable(self._start)

    def _learn(self, state: IntArray) -> tuple[IntArray, IntArray]:
        fields, targets = self._weights @ state + self._offsets, np.where(state > 0, 1, -1)
        signs = np.where(fields == 0, self._tie_sign, fields) if self._tie_sign else fields
        errors = np.where(signs * targets > 0, 0, targets)
        if len(wrong := errors.nonzero()[0]):
            steps = errors[wrong].astype(self._weights.dtype) * self._step
            changes = np.outer(steps, state)
            self._weights[wrong] += changes
            self._weights[:, wrong] += changes.T
            self._weights[wrong, wrong] = 0
            self._offsets[wrong] += steps
        return fields, errors

    def exact(self, numerators: IntArray) -> list[Fraction]:
        return [Fraction(value, self._denominator) for value in numerators.tolist()]

    def network(self) -> Hopfield:
        """Return the network as it is now."""
        start = self._start
        vectors = zip(start.biases, start.inputs, self.exact(self._offsets), strict=True)
        thresholds = tuple(bias + external - offset for bias, external, offset in vectors)
        weights = Matrix(self._weights, self._denominator)
        return replace(start, weights=weights, thresholds=thresholds)


def delta(network: Hopfield, passes: int | None = None) -> Hopfield:
    """Return `network` once the rule has stopped, or after that many `passes`."""
    training = DeltaRule(network)
    for _ in training.showings(passes):
        pass
    return training.network()


def _refuse_neighbours(patterns: Sequence[State]) -> None:
    """The commonest unstorable patterns show at once, also where no solver could be asked."""
    size = len(patterns[0])
    numbers = {pattern.code: number for number, pattern in enumerate(patterns, 1)}
    for (code, number), bit in product(numbers.items(), range(size)):
        if other := numbers.get(code ^ 1 << bit):
            raise UnstorableError(
                f"patterns {number} and {other} differ only in unit {size - bit}, which "
                f"has the same field in both. So {_NEVER_STOPS}"
            )


def _refuse_unstorable(network: Hopfield) -> None:
    from hopmap.discrete.design.search import is_storable

    with suppress(LimitError):  # Too large to decide: the rule may still stop.
        if not is_storable(network):
            raise UnstorableError(_NEVER_STOPS)


def read_rule(raw: object) -> str:
    return read_choice(_OTHER_NAMES.get(plain_name(raw), raw), RULES)


def read_recipe(keys: Mapping[str, Any], size: int, thresholds: Row) -> Recipe:
    rule = read_key(keys, "rule", read_rule) or "hebb"
    for key, owner in _RULE_OF_KEY.items():
        if key in keys and rule != owner:
            raise InputError(f"{key}: only rule = {owner} takes it. Name that rule, or remove it.")
    if rule not in RULES_WITH_A_START:
        if extra := [key for key in ("start", "step", "seed") if key in keys]:
            raise InputError(f"{extra[0]}: only the rules delta and kinzel take it. Remove it.")
        activity = read_key(keys, "activity", _read_activity)
        return Recipe(rule=rule, activity=activity, is_named="rule" in keys)
    seed, start = read_key(keys, "seed", read_whole), read_key(keys, "start", _read_start, size)
    if start is None:
        start = RULES_WITH_A_START[rule] if seed is None else "gaussian"
    is_irregular = isinstance(start, Matrix) and (start.has_diagonal or not start.is_symmetric)
    if rule == "delta" and is_irregular:
        raise InputError("start: the delta rule needs symmetric weights with a zero diagonal.")
    step, passes = read_key(keys, "step", read_step), read_key(keys, "passes", read_whole)
    return Recipe(
        rule=rule, start=start, step=step, passes=passes, seed=seed, thresholds=thresholds
    )


def keys_of(recipe: Recipe) -> dict[str, Any]:
    return {key: value for key in KEYS if (value := getattr(recipe, key)) is not None}


def is_gaussian(start: object) -> bool:
    return _OTHER_NAMES.get(plain_name(start), plain_name(start)) == "gaussian"


def _read_start(raw: object, size: int) -> Matrix | str:
    if isinstance(raw, str) and raw.strip().isalpha():
        return read_choice(_OTHER_NAMES.get(plain_name(raw), raw), _STARTS)
    weights = read_weights(raw, size)
    if weights.shape != (size, size) or weights.is_symbolic:
        raise InputError(f"the patterns have {size} units. Give {size} by {size} numbers.")
    return weights


def _read_activity(raw: object) -> Fraction:
    if not 0 <= (activity := read_rational(raw)) <= 1:
        raise InputError(f"'{shortened(raw)}' must lie between 0 and 1, such as 0.1.")
    return activity


def read_step(raw: object) -> Fraction:
    if (step := read_rational(raw)) <= 0:
        raise InputError(f"'{shortened(raw)}' must be above 0, such as 0.1 or 1.")
    return step
