from fractions import Fraction
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from hopmap.synthesis.family import Family
from hopmap.synthesis.intervals import stable_intervals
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
    *weights, thresholds = (tuple({"a": k, "": c} for k, c in row) for row in rows)
    table = stable_intervals(Family(("a",), tuple(weights), thresholds, net.low), net.tie)
    intervals = list(table)
    assert intervals[0].lower is None and intervals[-1].upper is None
    for left, right in pairwise(intervals):
        assert left.upper == right.lower and left.has_upper != right.has_lower
        assert table[left] != table[right]
    for interval, states in table.items():
        for a in samples(interval):
            *weights, thresholds = ([k * a + c for k, c in row] for row in rows)
            assert Net(weights, thresholds, net.units, net.tie).stable_states() == states
