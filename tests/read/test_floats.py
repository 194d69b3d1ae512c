"""Floats give the fractions that they came from, and nothing else is changed."""

import io
from fractions import Fraction
from math import log

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.asks.question import Problem
from hopmap.course.problems import problem_text
from hopmap.networks.build import build, vary
from hopmap.read.floats import Rounded


def patterns(seed, count, size):
    return np.random.default_rng(seed).choice([-1, 1], (count, size))


def exact(numerators, denominator):
    return [[Fraction(x, denominator) for x in row] for row in numerators.tolist()]


def net(weights, **keys):
    return build({"units": "bipolar", "weights": weights, **keys})


def saved(array, **options):
    file = io.StringIO()
    np.savetxt(file, array, **options)
    return file.getvalue()


WAYS_IN = {
    "array": lambda w: w,
    "single precision": np.float32,
    "extended precision": lambda w: w.astype(np.longdouble),
    "list": np.ndarray.tolist,
    "list of single precision": lambda w: np.float32(w).tolist(),
    "rows": list,
    "frame": pd.DataFrame,
    "sympy": sympy.Matrix,
    "print": str,
    "repr": repr,
    "savetxt": saved,
    "print of single precision": lambda w: str(np.float32(w)),
    "twenty places": lambda w: saved(w, fmt="%.20f"),
    "C": lambda w: (
        "float w[][N] = {{" + saved(w, fmt="%.9ff", delimiter=",", newline="},{")[:-2] + "};"
    ),
    "savetxt with a comment": lambda w: saved(w, header="energy -1.2345678912", delimiter=","),
    "decimal commas": lambda w: saved(w, fmt="%.9f", delimiter=";").replace(".", ","),
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_elevenths_are_recovered_however_they_come(way):
    x = patterns(1, 3, 11)
    network = net(WAYS_IN[way](x.T @ x / 11))
    assert network.weights == exact(x.T @ x, 11)
    assert "multiples of 1/11" in str(network.notices[0])


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(3, 30))
def test_summed_outer_products_are_exact(seed, count, size):
    x = patterns(seed, count, size)
    weights = sum(np.outer(row, row) / size for row in x)
    network = net(weights, thresholds=weights.sum(axis=1) / 2 + 1)
    assert network.weights == exact(x.T @ x, size)
    assert network.thresholds == tuple(sum(row) / 2 + 1 for row in network.weights)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("way", ["array", "print", "savetxt"])
def test_a_projection_is_exact(seed, way):
    x = patterns(seed, 3, 9)
    truth = sympy.Matrix(x).pinv() * sympy.Matrix(x)
    weights = net(WAYS_IN[way](np.linalg.pinv(x) @ x)).weights
    assert weights == [[Fraction(str(entry)) for entry in row] for row in truth.tolist()]


def test_a_projection_with_a_huge_denominator_is_still_symmetric():
    x = patterns(0, 14, 70)
    network = net(np.linalg.pinv(x) @ x)
    assert network.weights.is_symmetric
    assert "symmetric but for rounding" in str(network.notices[0])


def test_a_long_printout_of_a_short_decimal_means_it():
    assert net(saved([[0.1]], fmt="%.20f")).weights[0, 0] == Fraction(1, 10)


def test_noise_beside_short_decimals_leaves_their_hint():
    network = net("1.110223e-16 3.333333e-01; 3.333333e-01 6.666667e-01")
    assert network.unrounded.weights == [[0, Fraction(1, 3)], [Fraction(1, 3), Fraction(2, 3)]]


def test_a_printout_may_drop_a_final_zero():
    weights = np.array([[0, 10, 1], [10, 0, 37], [1, 37, 0]])
    assert "0.0990099 " in str(weights / 101)
    assert net(str(weights / 101)).weights == exact(weights, 101)


@given(
    st.integers(0, 10**6),
    st.integers(1, 5),
    st.sampled_from(["array", "print", "savetxt", "print of single precision", "twenty places"]),
)
def test_gaussian_weights_stay_as_written(seed, size, way):
    weights = np.random.default_rng(seed).normal(size=(size, size))
    assert not net(WAYS_IN[way](weights)).notices


@pytest.mark.parametrize("seed", range(10))
def test_sevenths_do_not_make_a_fraction_of_a_gaussian_threshold(seed):
    x, threshold = patterns(seed, 5, 7), np.random.default_rng(seed).normal()
    network = net(x.T @ x / 7, thresholds=[threshold] * 7)
    assert network.thresholds[0] == Fraction(repr(threshold))


@pytest.mark.parametrize(
    "number",
    [1.00000001, "1.00000001", log(99), "0.3333333", "0." + "3" * 20, "33333333/100000000", 1e-9],
)
def test_what_means_itself_stays(number):
    network = net([[0, number], [number, 0]])
    assert (network.weights[0, 1], network.notices) == (Fraction(str(number)), ())


def test_typed_near_ties_are_not_taken_for_single_precision():
    assert net("0 0.10000001; 0.20000002 0").weights[0, 1] == Fraction("0.10000001")


def test_short_decimals_that_differ_are_asymmetric():
    assert not net("0 0.1234567; 0.1234568 0.12345678912").weights.is_symmetric
    assert net("0 0.12345678; 0.12345679 0.87654329").weights.is_symmetric


def test_every_kind_of_network_recovers():
    third = Fraction(1, 3)
    assert build({"kind": "bam", "units": "binary", "weights": [[1 / 3, 1]]}).weights[0, 0] == third
    assert build({"kind": "continuous", "weights": {"w12": 1 / 3}}).weights[0, 1] == third
    assert build({"kind": "maxnet", "epsilon": 1 / 3, "inputs": [1, 2]}).epsilon == third
    assert build({"units": "bipolar", "patterns": ["++"], "scale": 1 / 3}).weights[0, 1] == third
    assert build({"units": "binary", "objective": f"-{1 / 3}x1*x2"}).weights[0, 1] == third


def test_rounded_fractions_stay_as_written_beside_what_they_may_mean():
    network = net("0 0.3333; 0.3333 0", thresholds=[0.6667, 0.5])
    assert network.weights[0, 1] == Fraction(3333, 10000)
    meant = vary(network, {"tie": "on"}).unrounded
    assert (meant.weights[0, 1], meant.thresholds[0]) == (Fraction(1, 3), Fraction(2, 3))
    assert meant.conventions.tie == "on"
    assert all(net([[x]]).unrounded is None for x in (0.125, 0.123, 0.33, 0.001, 0.999))


def test_a_saved_network_keeps_decimals_that_look_like_fractions(tmp_path):
    network = net([[0, 0.33333333], [0.66666667, 0]])
    (tmp_path / "net.toml").write_text(problem_text(Problem(network=network)))
    assert hopmap.load(tmp_path / "net.toml").network.weights == network.weights


@given(st.fractions(0, 5, max_denominator=500), st.fractions(0, 1, max_denominator=500))
def test_the_simplest_denominator_is_the_first_that_fits(low, width):
    first = next(d for d in range(1, 501) if -(-low * d // 1) <= (low + width) * d)
    number = Rounded("", low + width / 2, width / 2)
    assert number.missing_factor(1) == first == next(filter(number.fits, range(1, 501)))
