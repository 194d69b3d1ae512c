from fractions import Fraction
from itertools import pairwise

from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hopmap
from tests.oracle import Net
from tests.strategies import nets


def samples(interval):
    """Its closed ends, and points very near each end."""
    lower = -(10**60) if interval.lower is None else interval.lower
    upper = 10**60 if interval.upper is None else interval.upper
    step = Fraction(upper - lower, 10**120)
    return [lower + step * (not interval.has_lower), upper - step * (not interval.has_upper)]


@settings(max_examples=80)
@given(nets(), st.data())
def test_intervals_cover_the_line_and_match_the_oracle(net, data):
    slopes = st.lists(st.integers(-3, 3), min_size=net.size, max_size=net.size)
    rows = [
        list(zip(data.draw(slopes), row, strict=True)) for row in (*net.weights, net.thresholds)
    ]
    assume(any(k for row in rows for k, _ in row))
    *weights, thresholds = ([f"({k})*a + ({c})" for k, c in row] for row in rows)
    network = hopmap.Hopfield(units=net.units, weights=weights, thresholds=thresholds, tie=net.tie)
    table = hopmap.stable_intervals(network)
    intervals = list(table)
    assert intervals[0].lower is None and intervals[-1].upper is None
    for left, right in pairwise(intervals):
        assert left.upper == right.lower and left.has_upper != right.has_lower
        assert table[left] != table[right]
    for interval, states in table.items():
        for a in samples(interval):
            *weights, thresholds = ([k * a + c for k, c in row] for row in rows)
            stable = Net(weights, thresholds, net.units, net.tie).stable_states()
            assert list(map(net.text, stable)) == states
