"""Random networks with small weights, so that ties are common."""

from fractions import Fraction

from hypothesis import strategies as st

from tests.oracle import Net

TIES = ("keep", "on", "off", "coin")
UPDATES = ("random", "sequential", "synchronous")
SCALES = (1, Fraction(1, 10), Fraction(1, 3), Fraction(10**20 + 1, 7))


@st.composite
def nets(draw, *, least=1, most=4, symmetric=False, ties=TIES, updates=("random",), scales=SCALES):
    """An oracle network. `symmetric` also zeroes the diagonal; otherwise anything goes."""
    size, scale = draw(st.integers(least, most)), draw(st.sampled_from(scales))
    vector = st.lists(st.integers(-2, 2), min_size=size, max_size=size)
    weights = [[scale * value for value in draw(vector)] for _ in range(size)]
    if symmetric or draw(st.booleans()):
        for i in range(size):
            weights[i][i] = 0
            for j in range(i):
                weights[i][j] = weights[j][i]
    update = draw(st.sampled_from(updates))
    return Net(
        weights=weights,
        thresholds=[scale * value for value in draw(st.just([0] * size) | vector)],
        units=draw(st.sampled_from(("binary", "bipolar"))),
        tie=draw(st.sampled_from(ties)),
        update=update,
        order=tuple(draw(st.permutations(range(size)))) if update == "sequential" else (),
    )
