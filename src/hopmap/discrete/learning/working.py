"""Learning rules, unlearning and capacity, as a sheet defines them and a solution works them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import comb

import numpy as np

from hopmap.discrete.dynamics.updates import changing_units
from hopmap.discrete.dynamics.working import first_numbers, marked_list
from hopmap.discrete.learning.capacity import Crosstalk, count_of, size_of
from hopmap.discrete.learning.rules import (
    DeltaRule,
    activity_of,
    coding_of,
    delta,
    independent,
    inner_products,
    inverse_overlaps,
    learned,
    local_fields,
    pattern_rows,
    recipe_of,
    scale_of,
    starting_weights,
    with_one_more,
)
from hopmap.discrete.learning.unlearning import RATE, reached
from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.network import SQUARES, ObjectiveNet, meaning_of
from hopmap.discrete.objectives.polynomials import short_polynomial
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Number, Real, scientific
from hopmap.exact.states import Coding, State
from hopmap.networks.network import Network
from hopmap.text.document import Block, Equations, General, Paragraph, Table, matrix_table
from hopmap.text.formula import (
    added,
    answer,
    brief,
    chain,
    decimal,
    fraction,
    indices,
    linear,
    math,
    product,
    rounded,
)
from hopmap.text.message import joined, listed, say, say_count, together
from hopmap.text.style import Style
from hopmap.text.tree import Numeral
from hopmap.text.values import Deferred, Text

MOST_TRACED = 12
"""The most units, or patterns, for which a working shows each step."""

_MOST_COLUMNS = 12  # Of the matrices on one line.
_LARGEST_BRACKETED = 8
_MOST_SHOWINGS, _MOST_STATES, _MOST_TOSSES = 60, 16, 30
LARGEST_PLAIN_DENOMINATOR = 4096

_DEFINITIONS = {
    "hebb": say(
        "The weights follow Hebb's rule, $w_(ij) = Σ_x x_i x_j$, over the patterns $x$ with off "
        "read as $-1$ and on as $+1$."
    ),
    "raw": say(
        "The weights are $w_(ij) = Σ_x x_i x_j$, over the patterns $x$ with off read as 0 and on "
        "as 1."
    ),
    "covariance": say(
        "The weights are $w_(ij) = Σ_x (x_i - ρ)(x_j - ρ)$, over the patterns $x$ with off read as "
        "0 and on as 1. Here $ρ = {activity}$."
    ),
    "projection": say(
        "The weights are $W = X^⊤(XX^⊤)^(-1)X$. The rows of $X$ are the linearly independent "
        "patterns, with off read as $-1$ and on as $+1$."
    ),
    "storkey": say(
        "The weights start at 0. Each pattern $x$ in turn, with off read as $-1$ and on as $+1$, "
        "adds $(x_i x_j - x_i h_(ji) - h_(ij)x_j)/N$ to $w_(ij)$. Here $N$ is the number of units, "
        "and $h_(ij) = Σ_(k≠i,j) w_(ik)x_k$."
    ),
    "delta": say(
        "The patterns $s$ are shown in turn, until a pass corrects nothing. Every unit $i$ whose "
        "field is 0 or opposes $s_i$ is corrected at once: $Δθ_i = -η·d_i$, and "
        "$Δw_(ij) = Δw_(ji) = η·d_i s_j$ for $j ≠ i$. Here $η = {step}$, and $d_i$ is $+1$ if the "
        "unit should be on and $-1$ if it should be off. A weight between two such units "
        "gets both corrections."
    ),
    "kinzel": say(
        "A starting weight becomes 0 if $w_(ij)x_i x_j < 0$ for some pattern $x$, with off read "
        "as $-1$ and on as $+1$."
    ),
}
_DELTA_WITH_TIES = say(
    "The patterns $s$ are shown in turn, until a pass corrects nothing. Every unit $i$ that an "
    "update would change is corrected at once: $Δθ_i = -η·d_i$, and "
    "$Δw_(ij) = Δw_(ji) = η·d_i s_j$ for $j ≠ i$. Here $η = {step}$, and $d_i$ is $+1$ if the "
    "unit should be on and $-1$ if it should be off. A weight between two such units "
    "gets both corrections."
)
SOURCES: dict[str | Fraction, Text] = {
    "0.15N": say("In Hopfield's simulations, recall has few errors up to $0.15N$ patterns."),
    "0.138N": say("By Amit, Gutfreund and Sompolinsky, recall breaks down past $0.138N$ patterns."),
    "N/(2 ln N)": say("By McEliece and others, most of $N/(2 ln N)$ patterns are exactly stable."),
    "N/(4 ln N)": say("By McEliece and others, all of $N/(4 ln N)$ patterns are exactly stable."),
}
_ESTIMATES = {
    "0.15N": "0.15·{n}",
    "0.138N": "0.138·{n}",
    "N/(2 ln N)": "{n}/(2 ln {n})",
    "N/(4 ln N)": "{n}/(4 ln {n})",
    "N/(2 log2 N)": "{n}/(2 log_2 {n})",
    "gaussian": '{n}/(2·["erfcinv"(2·{error})]^2)',
    "min(m,n)": "min(m, n)",
}


def rule_definition(network: Hopfield) -> Iterator[Block]:
    """Yield the network's learning rule, and the weights that it starts from."""
    recipe = recipe_of(network)
    lets_ties = recipe.rule == "delta" and not network.conventions.strict
    definition = _DELTA_WITH_TIES if lets_ties else _DEFINITIONS[recipe.rule]
    yield Paragraph(definition.filled(step=recipe.step or 1, activity=activity_of(network)))
    if recipe.passes is not None:
        yield Paragraph(say("Learning ends after pass {last} at the latest.", last=recipe.passes))
    if recipe.start == "hebb":
        yield Paragraph(
            say(
                "The starting weights are $w_(ij) = Σ_x x_i x_j$, over the patterns $x$ with off "
                "read as $-1$ and on as $+1$."
            )
        )
    elif recipe.start == "zero":
        yield Paragraph(say("The starting weights are 0."))
    elif recipe.start is not None:
        yield Paragraph(say("The starting weights are:"))
        yield Equations([math("W_0 = {start}", start=starting_weights(network))])


def unlearning_definition(network: Hopfield, rate: Fraction) -> Text:
    rule = say(
        "A run reaches a stable state $x$, and the weights change by $Δw_(ij) = -εx_i x_j$, with "
        "$ε = {rate}$.",
        rate=rate,
    )
    values = say("The state is read with the values $-1$ and $+1$.")
    if coding_of(network) is Coding.BINARY:
        values = say("The state is read with the values 0 and 1.")
    return together(rule, values, network.rule("diagonal"))


def estimate_formula(
    estimate: str | Fraction, size: object = None, error: Fraction | None = None
) -> Text:
    """Return an estimate in N, or with the number `size` for it."""
    if isinstance(estimate, Fraction):
        return math("{share}·{n}", share=decimal(estimate), n=size or math("N"))
    return math(_ESTIMATES[estimate], n=size or math("N"), error=decimal(error or 0))


def gaussian_formula(size: object, count: object) -> Text:
    return math('½·"erfc"(({n}/(2·{p}))^(1/2))', n=size, p=count)


def small_chance(chance: Fraction | Real, as_decimal: bool = False) -> Text:
    """Return a short fraction as it is, and anything else to four significant digits."""
    longest = 1 if as_decimal else LARGEST_PLAIN_DENOMINATOR
    if isinstance(chance, Fraction) and chance.denominator <= longest:
        return fraction(chance)

    def digits(style: Style) -> object:
        if style.digits is not None:
            return rounded(chance, style.digits)
        mantissa, _, exponent = scientific(chance, 3).partition("e")
        if int(exponent) >= -4:
            return rounded(chance, 3 - int(exponent))
        return Numeral(mantissa.replace(".", ",") if style.comma else mantissa, int(exponent), True)

    return Deferred(digits)


def matrix_blocks(name: Text, entries: Matrix, is_answer: bool = False) -> list[Block]:
    """Return ``name = matrix`` in brackets, as a table if it is larger, or not at all."""
    if max(entries.shape) <= _LARGEST_BRACKETED:
        return [Equations([chain(name, answer(entries) if is_answer else entries)])]
    return [matrix_table(entries, name)] if max(entries.shape) <= MOST_TRACED else []


def more_rows(count: int) -> Text | str:
    return say_count("And {n} more row.", "And {n} more rows.", count) if count else ""


def weights(network: Hopfield, found: Matrix, passes: int | None = None) -> Iterator[Block]:
    if network.recipe:
        yield from learning(network, passes)
    elif isinstance(network, ObjectiveNet):
        yield from _reading_off(network)
    else:
        place = say("The weight from unit $j$ into unit $i$ stands in row $i$, column $j$.")
        yield Paragraph(place)
    yield from matrix_blocks(math("W"), found, is_answer=True)


def _reading_off(network: ObjectiveNet) -> Iterator[Block]:
    """Yield how the weights and the thresholds are read off the polynomial."""
    if network.puzzle:
        yield General([Paragraph(meaning_of(network.puzzle))])
    yield General([Paragraph(network.energy_function)])
    blocks: list[Block] = [Paragraph(SQUARES[network.units])]
    if (polynomial := short_polynomial(network)) is not None:
        blocks.append(Equations([chain(math("E"), polynomial)]))
    comparison = say(
        "Compare this with $E = -Σ_(i<j) w_(ij)x_i x_j + Σ_i θ_i x_i + c$. The weight $w_(ij)$ is "
        "minus the factor of $x_i x_j$, and the threshold $θ_i$ is the factor of $x_i$."
    )
    yield General([*blocks, Paragraph(comparison)])


def learning(network: Hopfield, passes: int | None = None) -> Iterator[Block]:
    """Yield the rule of a network that has learned, and its steps."""
    yield General([*rule_definition(network)])
    for key in network.in_force(()):
        if (rule := network.rule(key)) and (key != "scale" or scale_of(network) != 1):
            yield General([Paragraph(rule)])
    steps: dict[str, Callable[[Hopfield], Iterator[Block]]] = {
        "covariance": _covariance,
        "projection": _projection,
        "storkey": _storkey,
        "kinzel": _kinzel,
        "delta": partial(_delta, passes=passes),
    }
    yield General(list(steps.get(recipe_of(network).rule, _hebb)(network)))


def _hebb(network: Hopfield) -> Iterator[Block]:
    values, scale = pattern_rows(network.patterns, coding_of(network)), scale_of(network)
    if network.size * len(values) <= _MOST_COLUMNS and network.size <= _LARGEST_BRACKETED:
        names = added(math("x_{k}^⊤x_{k}", k=k) for k in range(1, len(values) + 1))
        outer = added(Matrix(np.outer(x, x)) for x in values)
        total = Matrix(inner_products(values.T))
        yield Paragraph(say("Add the outer products of the patterns:"))
        fits = network.size * (len(values) + 1) <= _MOST_COLUMNS
        yield Equations(
            [chain(names, outer, total)] if fits else [chain(names, outer), chain(names, total)]
        )
        if scale != 1:
            yield Paragraph(say("Multiply the sum by {scale}.", scale=scale))
        yield from _zeroing(network)
    elif network.size > 1:
        pairs = values[:, :2].tolist()
        terms = [product(a, b) for a, b in pairs]
        if len(pairs) > MOST_TRACED:
            terms = [product(sum(a * b == x for a, b in pairs), x) for x in (1, -1)]
        yield from _first_weight(network, terms)


def _covariance(network: Hopfield) -> Iterator[Block]:
    if network.size > 1 and len(network.patterns) <= MOST_TRACED:
        activity = activity_of(network)
        pairs = pattern_rows(network.patterns, Coding.BINARY)[:, :2].tolist()
        yield from _first_weight(network, [product(a - activity, b - activity) for a, b in pairs])


def _first_weight(network: Hopfield, terms: Sequence[Text]) -> Iterator[Block]:
    scale = scale_of(network)
    numbers = added(terms) if scale == 1 else product(scale, added(terms))
    yield Paragraph(say("For example:"))
    yield Equations([chain(math("w_12"), numbers, network.weights[0][1])])


def _zeroing(network: Hopfield) -> Iterator[Block]:
    if network.conventions.diagonal == "zero":
        yield Paragraph(say("Then set the diagonal to 0."))


def _projection(network: Hopfield) -> Iterator[Block]:
    signs = pattern_rows(network.patterns)
    kept = independent(signs)
    if dependent := [k + 1 for k in range(len(signs)) if k not in kept]:
        numbers = listed(dependent, MOST_TRACED)
        yield Paragraph(
            say("Left out as combinations of earlier patterns: {numbers}.", numbers=numbers)
        )
    if network.size <= MOST_TRACED:
        yield from matrix_blocks(math("X"), Matrix(signs[kept]))
        yield from matrix_blocks(math("XX^⊤"), Matrix(inner_products(signs[kept])))
        yield from matrix_blocks(math("(XX^⊤)^(-1)"), inverse_overlaps(signs[kept]))
    yield from _zeroing(network)


def _storkey(network: Hopfield) -> Iterator[Block]:
    size, count = network.size, len(network.patterns)
    if not 1 < size <= MOST_TRACED or count > MOST_TRACED:
        return
    before = Matrix(np.zeros((size, size), np.int64))
    for k, row in enumerate(pattern_rows(network.patterns), 1):
        x, after = row.tolist(), learned(replace(network, patterns=network.patterns[:k])).weights
        local = local_fields(before, row)
        name = network.pattern_name(k - 1)
        yield Paragraph(say("Pattern {number} is $x = {values}$.", number=name, values=x))
        if k > 1:
            yield from matrix_blocks(math("(h_(ij))"), local)
        if k == min(2, count):
            template = "({a}·{b} - {a}·{hji} - {hij}·{b})/{n}"
            numbers = math(template, a=x[0], b=x[1], hji=local[1][0], hij=local[0][1], n=size)
            yield Equations([chain(math("Δw_12"), numbers, after[0][1] - before[0][1])])
        if k < count:
            yield from matrix_blocks(math("W_{k}", k=k), after)
        before = after


def _weight(i: int, j: int) -> Text:
    return math("w_{ij}", ij=indices(i + 1, j + 1))


def _kinzel(network: Hopfield) -> Iterator[Block]:
    start, signs = starting_weights(network), pattern_rows(network.patterns)
    bonds = (np.triu(start.numerators) if start.is_symmetric else start.numerators) != 0
    deleted = np.argwhere(bonds & (network.weights.numerators == 0)).tolist()
    if deleted and network.size <= MOST_TRACED:
        rows = []
        for i, j in deleted:
            weight, pairs = start[i][j], enumerate(signs[:, [i, j]].tolist(), 1)
            number, (a, b) = next((k, x) for k, x in pairs if weight * x[0] * x[1] < 0)
            rows.append([_weight(i, j), number, chain(product(weight, a, b), weight * a * b)])
        yield Table([say("weight"), say("pattern"), math("w_(ij)x_i x_j")], rows)
    total = int(bonds.sum())
    yield Paragraph(
        say("Weights deleted: {deleted} of {total}.", deleted=len(deleted), total=total)
    )


def _delta(network: Hopfield, passes: int | None) -> Iterator[Block]:
    training = DeltaRule(network)
    rows: list[list[object]] = []
    before, mistakes = training.network(), Counter[int]()
    for number, pattern, fields, errors in training.showings(passes):
        wrong = errors.nonzero()[0].tolist()
        mistakes[number] += len(wrong)
        if network.size <= MOST_TRACED and len(rows) < _MOST_SHOWINGS:
            after = training.network()
            units = joined(map(network.unit_label, wrong)) if wrong else say("none")
            rows.append([number, pattern, training.exact(fields), units, _changes(before, after)])
            before = after
    if rows:
        columns = say("pass"), say("pattern"), say("fields"), say("wrong units"), say("new values")
        more = len(mistakes) * len(network.patterns) - len(rows)
        yield Table(columns, rows, caption=more_rows(more), keys=2)
    if mistakes:
        counts = say("Wrong units in each pass: {counts}.", counts=first_numbers(mistakes.values()))
        stop = say("Pass {last} corrects nothing, so every pattern is stable.", last=len(mistakes))
        yield Paragraph(together(counts, None if mistakes[len(mistakes)] else stop))


def _changes(before: Hopfield, after: Hopfield) -> Text:
    pairs = combinations(range(after.size), 2)
    values = [(_weight(i, j), before.weights[i][j], after.weights[i][j]) for i, j in pairs]
    values += [
        (math("θ_{i}", i=i + 1), before.thresholds[i], after.thresholds[i])
        for i in range(after.size)
    ]
    return joined(chain(name, new) for name, old, new in values if new != old)


def thresholds(network: Hopfield, _: object, passes: int | None = None) -> Iterator[Block]:
    if isinstance(network, ObjectiveNet):
        yield from _reading_off(network)
    elif network.recipe and network.recipe.rule == "delta":
        yield from learning(network, passes)
        network = delta(network, passes)
    letters = [(term.sign, math("{x}_i", x=term.letter)) for term in network.terms]
    total = linear((-sign, letter) for sign, letter in letters) if letters else math("θ_i")
    yield Paragraph(say("A unit turns on where $Σ_j w_(ij)s_j$ exceeds {total}.", total=total))
    if network.size <= MOST_TRACED:
        rows = [[total, *(answer(-offset) for offset in network.offsets)]]
        if any(network.biases + network.inputs):
            rows[:0] = [[math("{x}_i", x=term.letter), *term.values] for term in network.terms]
        yield Table([say("unit"), *map(network.unit_label, range(network.size))], rows)


def overlaps(network: Hopfield, found: Matrix) -> Iterator[Block]:
    yield Paragraph(
        say(
            "The scalar product of two patterns is the number of units in which they agree, minus "
            "the number in which they differ. That of a pattern with itself is {size}.",
            size=network.size,
        )
    )
    if len(found) > 1:
        agreeing = (network.size + found[0][1]) // 2
        numbers = math("{a} - {b}", a=agreeing, b=network.size - agreeing)
        yield Equations([chain(math("x_1·x_2"), numbers, found[0][1])])
    yield from matrix_blocks(math("(x_j·x_k)"), found, is_answer=True)


def similarity(network: Hopfield, found: list[Fraction], state: State) -> Iterator[Block]:
    meaning = say("Subtract the units that differ from those that agree, and divide by $N$.")
    yield General([Paragraph(meaning)])
    rows = []
    for index, (pattern, overlap) in enumerate(zip(network.patterns, found, strict=True)):
        agreeing, differing = (int((state.spins == x * pattern.spins).sum()) for x in (1, -1))
        numbers = math("({a} - {b})/{n}", a=agreeing, b=differing, n=network.size)
        rows.append([network.pattern_name(index), chain(numbers, answer(overlap))])
    yield Table([say("pattern"), say("overlap")], rows)


def addable(network: Hopfield, found: list[State]) -> Iterator[Block]:
    yield Paragraph(say("Store each other state with the patterns, and test them all."))
    if 2**network.size <= _MOST_STATES:
        others = (x for x in network.units.every_state(network.size) if x not in network.patterns)
        rows = [[state, *_with_one_more(network, state)] for state in others]
        yield Table([say("state"), math("(w_12, w_13, {more})", more="…"), say("not stable")], rows)
    states = marked_list(found, len(found) <= _MOST_SHOWINGS)
    yield Paragraph(say("States that can be added: {states}.", states=states))


def _with_one_more(network: Hopfield, state: State) -> tuple[object, object]:
    """Return the weights once `state` is stored too, and the patterns that are then not stable."""
    if (larger := with_one_more(network, state)) is None:
        return say("impossible"), ""
    lost = [pattern for pattern in larger.patterns if changing_units(larger, pattern)]
    weights = [larger.weights[i][j] for i, j in combinations(range(network.size), 2)]
    return weights, joined(lost) if lost else say("none")


def unlearning(
    network: Hopfield, change: Matrix, rate: Fraction = RATE, state: State | None = None
) -> Iterator[Block]:
    yield General([Paragraph(unlearning_definition(network, rate))])
    shares = reached(network, state)
    likeliest = sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_STATES]
    if rows := [[end, brief(shares[end])] for end in sorted(likeliest)]:
        columns = [say("state reached"), say("probability")]
        yield Table(columns, rows, caption=more_rows(len(shares) - len(rows)))
    if cycling := 1 - sum(shares.values(), Fraction(0)):
        yield Paragraph(say("With probability {p} the run cycles: no change.", p=brief(cycling)))
    if network.size > 1:
        numbers = math("-{rate}·{mean}", rate=rate, mean=brief(change[0][1] / -rate))
        yield Paragraph(say("Weigh the product in each state by its probability. For example:"))
        yield Equations([chain(math("Δw_12"), math("-ε⟨x_1 x_2⟩"), numbers, change[0][1])])
    yield from matrix_blocks(math("ΔW"), change, is_answer=True)


def capacity(
    network: Network,
    value: Number,
    estimate: str | Fraction,
    size: int | None = None,
    error: Fraction | None = None,
) -> Iterator[Block]:
    if estimate in SOURCES:
        yield Paragraph(SOURCES[estimate])
    sides = (estimate_formula(estimate, n, error) for n in (None, size_of(network, size)))
    yield Equations([chain(math("P"), *sides, answer(decimal(value)))])


def bit_error(
    network: Network,
    chance: Number,
    size: int | None = None,
    count: int | None = None,
    exact: bool = True,
) -> Iterator[Block]:
    size, count = size_of(network, size), count_of(network, count)
    result = answer(small_chance(chance))
    if not exact:
        yield Paragraph(
            say("Take the signal as $N$, and the crosstalk as Gaussian with variance $NP$.")
        )
        yield Equations(
            [chain(gaussian_formula(math("N"), math("P")), gaussian_formula(size, count), result)]
        )
        return
    talk = Crosstalk.of(size, count, network.conventions)
    keeps = network.conventions.diagonal == "keep"
    explanation = say(
        "A bit times its field is a signal ${formula} = {signal}$, plus $(N - 1)(P - 1) = {terms}$ "
        "independent terms that are $+1$ or $-1$. If $K$ of them are $+1$, that is "
        "${signal} + 2K - {terms}$, and $K$ is binomial.",
        formula=math("N - 1 + P") if keeps else math("N - 1"),
        signal=talk.signal,
        terms=talk.terms,
    )
    tie = say("At $K = {k}$ the field is 0.", k=talk.edge) if talk.can_tie else None
    yield Paragraph(together(explanation, tie, network.rule("tie") if tie else None))
    yield Equations([chain(*_binomial_sides(talk), result)])


def _binomial_sides(talk: Crosstalk) -> Iterator[Text]:
    """Yield the chance of an unstable bit in K and, if they are few and small, in numbers."""
    is_half = talk.can_tie and talk.share == Fraction(1, 2)
    below = max(talk.edge + (1 if talk.share == 1 else 0), 0)
    chances = [math("P(K < {k})", k=below)] if below or not is_half else []
    yield added([*chances, math("½·P(K = {k})", k=below)] if is_half else chances)
    if talk.terms <= _MOST_TOSSES:
        ways: list[object] = [comb(talk.terms, k) for k in range(below)]
        if is_half:
            ways.append(math("½·{ways}", ways=comb(talk.terms, below)))
        yield math("({ways})/2^{n}", ways=added(ways), n=talk.terms)
