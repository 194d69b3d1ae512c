from fractions import Fraction
from itertools import product
from math import erfc, log, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.learning import capacity
from hopmap.discrete.learning.capacity import crosstalk, outcome
from tests.discrete.learning.test_rules import DIAGONALS, pattern_sets, square
from tests.oracle import Net
from tests.strategies import TIES, nets


@pytest.mark.parametrize(("size", "count"), [(1, 2), (2, 2), (2, 4), (3, 1), (3, 3), (4, 2)])
@pytest.mark.parametrize(("tie", "diagonal"), [*product(TIES, ("zero", "keep"))])
def test_bit_error_is_the_share_of_all_pattern_sets_with_an_unstable_bit(
    size, count, tie, diagonal
):
    every, unstable = list(product(product((-1, 1), repeat=size), repeat=count)), 0
    for xs in every:
        weights = square(size, lambda i, j, xs=xs: sum(x[i] * x[j] for x in xs), diagonal)
        unstable += Net(weights, [0] * size, "bipolar", tie).chance_on(xs[0], 0) != (xs[0][0] == 1)
    found = hopmap.bit_error(size=size, count=count, tie=tie, diagonal=diagonal)
    assert found == Fraction(unstable, len(every))


@given(st.integers(2, 60), st.integers(3, 40), st.sampled_from(TIES), DIAGONALS)
def test_the_enclosure_for_large_networks_holds_the_fraction(size, count, tie, diagonal):
    keys = {"size": size, "count": count, "tie": tie, "diagonal": diagonal}
    exact = hopmap.bit_error(**keys)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(capacity, "_MOST_TERMS_AS_FRACTION", 0)
        enclosed = hopmap.bit_error(**keys)
    assert enclosed == exact == 0 or (enclosed - exact).ball(64).contains(0)
    assert abs(enclosed - exact) <= exact / 10**12


def test_the_estimates():
    assert hopmap.capacity(estimate="0.15 N", size=100) == 15
    assert hopmap.capacity(estimate="n/(2 log₂ n)", size=8) == Fraction(4, 3)
    assert hopmap.capacity(estimate="N/(2 log2 N)", size=100).digits(2) == "7.53"
    assert hopmap.capacity(estimate="0,138*N", size=100) == Fraction(69, 5)
    assert float(hopmap.capacity(estimate="n/(4ln(n))", size=50)) == pytest.approx(12.5 / log(50))
    bam = hopmap.BAM(units="bipolar", pairs=[["+-+-", "++-"]])
    assert hopmap.capacity(bam, "min(m, n)") == hopmap.capacity(None, "kosko", [4, 3]) == 3


@pytest.mark.parametrize("error", [0.001, 0.05, 0.4])
def test_the_gaussian_estimate_inverts_the_gaussian_formula(error):
    count = float(hopmap.capacity(estimate="gaussian", size=500, error=error))
    assert erfc(sqrt(500 / (2 * count))) / 2 == pytest.approx(error)
    formula = hopmap.bit_error(size=500, count=round(count), exact=False)
    assert float(formula) == pytest.approx(erfc(sqrt(250 / round(count))) / 2)


@pytest.mark.parametrize(
    ("words", "status", "printed"),
    [
        ("bit_error --size 100 --count 15 --answer 0.0039", 0, "0.0039: rounded"),
        ("bit_error --size 1000 --count 10", 0, "e-26"),
        ("bit_error --size 3 --count 2 --tie on --explain", 0, "P(K = 0) = ((1/2)·1)/2² = 1/8"),
        ("bit_error --size 10000 --count 1050", 0, "0.001009"),
        ("bit_error --size 1000000 --count 100000", 2, "exact = false"),
        ("bit_error --size 10", 2, "'count'"),
        ("capacity --estimate 0.138N --size 100 --answer 13", 1, "tolerance = 1"),
        ("capacity --estimate gaussian --size 100", 2, "needs 'error'"),
        ("capacity --estimate gaussian --size 100 --error 0.5", 2, "between 0 and 1/2"),
        ("capacity --estimate 0.15N --size 100 --error 0.1", 2, "does not depend"),
        ("capacity --estimate mceliece --size 1", 2, "2 or more"),
        ("capacity --estimate 0.15N", 2, "'size'"),
    ],
)
def test_on_the_command_line(run, words, status, printed):
    result = run(f"ask {words}")
    assert result.exit_code == status and printed in result.output


@given(pattern_sets(most=3), DIAGONALS)
def test_weakly_correlated_patterns_are_strictly_stable(patterns, diagonal):
    patterns = [x * 2 for x in patterns]
    net = hopmap.Hopfield(units="bipolar", patterns=patterns, diagonal=diagonal)
    sums, bound = crosstalk(net)
    for x, total in zip(patterns, sums, strict=True):
        products = [abs(sum(a * b for a, b in zip(x, y, strict=True))) for y in patterns]
        assert total == sum(products) - len(x)
        supports = [h * value for h, value in zip(hopmap.field(net, x), x, strict=True)]
        assert min(supports) >= bound - total


@given(nets(least=2), st.data())
def test_the_outcome_counts_what_the_oracle_does(net, data):
    for unit in data.draw(st.sets(st.integers(0, net.size - 1))):
        for other in range(net.size):
            net.weights[unit][other] = net.weights[other][unit] = 0
    patterns = data.draw(st.lists(st.sampled_from(net.states()), min_size=1, max_size=3))
    found = outcome(hopmap.Hopfield(**net.keys(), patterns=list(map(net.text, patterns))))
    stable = set(net.stable_states())
    assert (found.kept, found.spurious) == (len(stable & {*patterns}), len(stable - {*patterns}))
    assert (found.margin > 0) == (found.strict == len({*patterns}))
