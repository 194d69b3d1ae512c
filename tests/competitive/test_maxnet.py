"""MAXNET and the Hamming net against the plain iteration."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.competitive import nearest
from hopmap.text.values import as_text

EPSILONS = st.sampled_from([Fraction(n, 12) for n in (1, 2, 3, 4, 6, 8, 9, 12, 15, 24, 30)])
STARTS = st.lists(st.integers(-3, 6).map(lambda n: Fraction(n, 2)), min_size=1, max_size=5)
LONG = 80
many = settings(max_examples=150)


def iterated(start, epsilon, clip, steps):
    rows = [tuple(start)]
    for _ in range(steps):
        total = sum(rows[-1])
        row = (a - epsilon * (total - a) for a in rows[-1])
        rows.append(tuple(max(a, 0) if clip else a for a in row))
    return rows


def positive(row):
    return [unit for unit, value in enumerate(row, 1) if value > 0]


@given(STARTS, EPSILONS, st.booleans(), st.integers(0, 9))
def test_activations(start, epsilon, clip, steps):
    net, rows = hopmap.Maxnet(epsilon=epsilon, clip=clip), iterated(start, epsilon, clip, steps)
    assert hopmap.iterations(net, start=start, steps=steps) == rows
    assert hopmap.activations(net, start=start, steps=steps) == list(rows[-1])
    assert hopmap.activations(net, start=start, steps=steps, unit=len(start)) == rows[-1][-1]


@many
@given(STARTS, EPSILONS, st.booleans())
@example([10, 9], Fraction(1, 12), False)
@example([10, 9, 8, 0], Fraction(13, 12), False)
@example([0, 0, 0, 1], Fraction(1), False)
@example([-1, 6, 6, -30, 7], Fraction(1, 2), True)
def test_steps_to_winner_and_the_warning(start, epsilon, clip):
    net, rows = hopmap.Maxnet(epsilon=epsilon, clip=clip), iterated(start, epsilon, clip, LONG)
    leaders = {unit for unit, value in enumerate(start, 1) if value == max(start)}
    never = leaders if len(leaders) > 1 else None
    first = next((step for step, row in enumerate(rows) if len(positive(row)) < 2), never)
    assert hopmap.steps_to_winner(net, start=start) == first
    winner = hopmap.winner(net, start=start)
    assert winner == (never or min(leaders))
    if not never and len(start) > 1:
        found = positive(rows[-1]) == positive(rows[-2]) == [winner]
        assert found == ("would not find" not in winner.warning)


@given(STARTS, EPSILONS)
def test_the_closed_form(start, epsilon):
    forms = hopmap.closed_form(hopmap.Maxnet(epsilon=epsilon, clip=False), start=start)
    for step, row in enumerate(iterated(start, epsilon, False, 5)):
        assert tuple(form.at(step) for form in forms) == row


def test_the_winner_falls_before_it_grows():
    net = hopmap.Maxnet(epsilon=0.3, clip=False, inputs=[2, 1])
    assert [float(row[0]) for row in hopmap.iterations(net, steps=3)] == [2, 1.7, 1.58, 1.613]
    k, tenth = sympy.Symbol("k"), sympy.Rational(1, 10)
    expected = -((13 * tenth) ** k) / 2 + 3 * (7 * tenth) ** k / 2
    assert sympy.S(hopmap.closed_form(net, unit=2)) == expected


@pytest.mark.parametrize("size", [2, 3, 7])
def test_the_range_of_epsilon_is_sharp(size):
    most = hopmap.epsilon_range(hopmap.Maxnet(epsilon=1), size=size).most
    start = [1001] + [1000] * (size - 1)
    assert positive(iterated(start, most, True, 30)[-1]) == [1]
    assert positive(iterated(start, most * Fraction(101, 100), True, 30)[-1]) == []
    outside = hopmap.Maxnet(epsilon=most * Fraction(101, 100), inputs=start)
    assert "Warning" in repr(hopmap.explain(outside, "epsilon_range"))
    assert "would not find" in hopmap.winner(outside).warning


def test_long_runs_are_cut_short():
    net = hopmap.Maxnet(epsilon=0.2)
    assert hopmap.activations(net, start=[1, 0.1], steps=10**12) == [Fraction(49, 50), 0]
    assert hopmap.steps_to_winner(net, start=[1, 1, 0.5]) == {1, 2}
    slow = hopmap.Maxnet(epsilon="1e-300", inputs=[2, 1])
    assert hopmap.winner(slow) == 1
    with pytest.raises(hopmap.LimitError, match="winner"):
        hopmap.steps_to_winner(slow)
    with pytest.raises(hopmap.LimitError):
        hopmap.iterations(net, start=[1, 0], steps=10**9)


@st.composite
def hammings(draw):
    size, units = draw(st.integers(1, 6)), draw(st.sampled_from(("binary", "bipolar")))
    pattern = st.text("01", min_size=size, max_size=size)
    return hopmap.Hamming(
        units=units,
        patterns=draw(st.lists(pattern.map("({})".format), min_size=1, max_size=10)),
        score=draw(st.sampled_from(("matches", "twice_matches", "minus_distance"))),
    )


def distances(net, state):
    return [sum(a != b for a, b in zip(state, pattern, strict=True)) for pattern in net.patterns]


@given(hammings(), st.data())
def test_the_first_layer(net, data):
    state = data.draw(st.sampled_from(net.units.every_state(net.size)))
    assert hopmap.distances(net, state) == distances(net, state)
    factor, base = {"matches": (1, 1), "twice_matches": (2, 1)}.get(net.conventions.score, (1, 0))
    scores = [factor * (base * net.size - distance) for distance in distances(net, state)]
    assert hopmap.scores(net, state) == scores
    layer = zip(hopmap.weights(net), hopmap.biases(net), strict=True)
    values = state.values.tolist()
    assert [sum(w * x for w, x in zip(r, values, strict=True)) + b for r, b in layer] == scores


@given(hammings(), st.sampled_from((4, 1 << 20)), st.sampled_from((1, 4)))
def test_every_input_goes_to_its_nearest_pattern(net, block, copies):
    net = replace(net, patterns=net.patterns * copies)
    winners = {}
    for state in map("".join, product(net.units.marks, repeat=net.size)):
        found = distances(net, state)
        units = frozenset(unit for unit, own in enumerate(found, 1) if own == min(found))
        winners[state] = units if len(units) > 1 else min(units)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nearest, "_BLOCK_CELLS", block)
        assert hopmap.regions(net) == dict(Counter(winners.values()))
    assert hopmap.ties(net) == [state for state in winners if not isinstance(winners[state], int)]
    for unit in (1, len(net.patterns)):
        assert hopmap.region(net, unit) == [state for state in winners if winners[state] == unit]


def test_regions_of_long_patterns():
    net = hopmap.Hamming(units="bipolar", patterns=["+" * 100, "-" * 100])
    tied = int(sympy.binomial(100, 50))
    half = (2**100 - tied) // 2
    assert hopmap.regions(net) == {1: half, 2: half, frozenset({1, 2}): tied}


@pytest.mark.parametrize("units", ["binary", "bipolar"])
def test_a_missing_entry_favours_no_pattern(units):
    net = hopmap.Hamming(units=units, patterns=["011", "001"])
    assert hopmap.scores(net, "0?1") == [Fraction(5, 2)] * 2
    assert hopmap.winner(net, state="0?1") == {1, 2}


def test_only_iterating_needs_epsilon():
    net = hopmap.Maxnet(inputs=[1, 3, 2])
    assert (hopmap.winner(net), repr(hopmap.epsilon_range(net))) == (2, "0 < ε ≤ 1/2")
    with pytest.raises(hopmap.InputError, match="needs epsilon"):
        hopmap.steps_to_winner(net)


def test_scores_that_clipping_wipes_out_are_flagged(run):
    result = run("ask winner --patterns +++ --- --epsilon 0.2 --score minus_distance --state ++-")
    assert result.stdout.strip() == "1" and "clipping wipes out all" in result.stderr


def test_the_comparison_with_a_hopfield_net():
    net = hopmap.Hamming(units="bipolar", patterns=["+++++", "++++-", "+++-+"])
    assert hopmap.connections(net) == 5 * 3 + 3 * 2
    table = hopmap.explain(net, "connections").blocks()[0]
    rows = {row[0]: list(map(as_text, row[1:])) for row in table.rows}
    assert rows["all connections"] == ["21", "N(N - 1) = 20"]
    assert rows["patterns that recall themselves"] == ["3 of 3", "1 of 3"]


FRUIT = hopmap.Hamming(units="bipolar", patterns="+-- ++-", names="orange apple", epsilon=0.5)
PLAIN = hopmap.Maxnet(epsilon=0.3)


@pytest.mark.parametrize(
    ("net", "ask", "keys", "verdicts"),
    [
        (
            FRUIT,
            "winner",
            {"state": "---"},
            {"correct": [1, "Orange", "unit 1", "+--", "(1, -1, -1)"], "wrong": ["apple", "tie"]},
        ),
        (FRUIT, "winner", {"state": "---"}, {"unreadable": ["pear", 3, ""]}),
        (
            PLAIN,
            "winner",
            {"start": [1, 1, 0]},
            {"correct": ["Tie", [1, 2], "tie between 2 and 1"], "wrong": [1, "tie: 1, 3"]},
        ),
        (PLAIN, "steps_to_winner", {"start": [1, 1]}, {"correct": ["never", "tie"], "wrong": [9]}),
        (PLAIN, "steps_to_winner", {"start": [2, 1]}, {"correct": ["2 steps"], "wrong": ["tie"]}),
        (
            PLAIN,
            "iterations",
            {"start": [2, 1]},
            {
                "correct": ["1.7 0.4; 1.58 0", [[2, 1], [1.7, 0.4], [1.58, 0]]],
                "rounded": ["1.7 0.4; 1.6 0"],
                "wrong": ["1.7 0.4; 1.58 -0.11", "1.7 0.4"],
            },
        ),
        (
            PLAIN,
            "closed_form",
            {"start": [2, 1], "unit": 1, "clip": False},
            {
                "correct": ["y = (1+ε)^k/2 + 3*(1-ε)^k/2", "0,5·1,3^k + 1,5·0,7^k"],
                "wrong": ["2*1.3^k"],
                "unreadable": ["1.3^n", "x"],
            },
        ),
        (
            PLAIN,
            "epsilon_range",
            {"size": 4},
            {
                "correct": [
                    "0 < eps <= 1/3",
                    "(0, 1/3]",
                    "ε ≤ 1/3",
                    "ε ≤ 1/(M − 1)",
                    "1/3 ≥ ε > 0",
                    "(0,1/3]",
                ],
                "rounded": ["0 < ε ≤ 0.33"],
                "wrong": ["0 < ε < 1/5", "(0; 1/2]", "ε > 0", "none"],
                "unreadable": ["small", "ε < a", "0 < ε < 1/M", "(0; 1/3)"],
            },
        ),
        (
            hopmap.Hamming(units="binary", patterns="00 11"),
            "regions",
            {},
            {"correct": ["1: 1, 2: 1, tie: 2"], "wrong": ["1: 2, 2: 2"]},
        ),
    ],
)
def test_answers(net, ask, keys, verdicts):
    for verdict, answers in verdicts.items():
        for answer in answers:
            assert hopmap.check(net, ask, answer=answer, **keys).verdict == verdict, answer


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("winner --epsilon -0.2 --start 1,2", "must be above 0"),
        ("winner --epsilon 0.2", "give 'start'"),
        ("activations --epsilon 0.2 --start '1 2' --steps 1 --unit 3", "no unit 3"),
        ("closed_form --epsilon 0.2 --start '1 2'", "clip = false"),
        ("activations --kind hamming --patterns +- ++ --state +- --steps 1", "needs epsilon"),
        ("winner --epsilon 0.2 --patterns +- ++ --start '1 2 3'", "2 are needed"),
        ("epsilon_range --epsilon 0.2", "give 'size'"),
        ("winner --epsilon 0.2 --patterns +- ++", "give either 'state'"),
        ("energy --epsilon 0.2", "Use one of: activations"),
    ],
)
def test_bad_questions(run, words, message):
    result = run(f"ask {words}")
    assert result.exit_code == 2 and message in result.stderr


@many
@given(STARTS, EPSILONS, st.sampled_from([Fraction(1), Fraction(5, 2)]))
def test_no_activation_exceeds_the_cap(start, epsilon, cap):
    net, rows = hopmap.Maxnet(epsilon=epsilon, cap=cap), [tuple(min(a, cap) for a in start)]
    for _ in range(LONG):
        rows.append(tuple(min(a, cap) for a in iterated(rows[-1], epsilon, True, 1)[1]))
    assert hopmap.iterations(net, start=start, steps=5) == rows[:6]
    first = next((step for step, row in enumerate(rows) if len(positive(row)) < 2), None)
    assert hopmap.steps_to_winner(net, start=start) == (
        set(positive(rows[-1])) if first is None else first
    )


def test_a_cap_on_the_scores_can_make_a_tie():
    net = hopmap.Hamming(units="bipolar", patterns=["++++", "+++-", "----"], epsilon=0.2, cap=3)
    assert hopmap.scores(net, "++++") == [3, 3, 0]
    assert hopmap.winner(net, state="++++") == {1, 2}


@pytest.mark.parametrize(
    ("keys", "message"), [({"cap": 0}, "above 0"), ({"clip": False}, "Remove")]
)
def test_a_cap_is_positive_and_needs_clipping(keys, message):
    with pytest.raises(hopmap.InputError, match=message):
        hopmap.Maxnet(**{"cap": 1, **keys})


@pytest.mark.parametrize(
    ("epsilon", "shown"),
    [(0.01, "10 11 ... 38 39 40"), (0.02, "10 11 ... 26 27 28"), (0.04, "10 11 12 13 14")],
)
def test_the_working_of_a_long_run_shows_its_first_and_last_steps(epsilon, shown):
    net = hopmap.Maxnet(epsilon=epsilon, inputs=[2, 1])
    working = repr(hopmap.explain(net, "activations", steps=40))
    steps = [line.split()[0] for line in working.splitlines() if line.strip()]
    assert " ".join(steps).count(shown) == 1


def test_the_report_of_a_net_without_epsilon_names_the_winner():
    assert "The winner is unit 2." in repr(hopmap.analyze(hopmap.Maxnet(inputs=[1, 3, 2])))


def test_analyze_writes_every_input_with_its_winner(run, tmp_path):
    assert run("analyze hamming-hagan-fruit -o tables").exit_code == 0
    rows = (tmp_path / "tables" / "inputs.csv").read_text("utf-8-sig").splitlines()
    assert len(rows) == 1 + 2**3
    assert rows[1] == "---,1,2,1"


def test_a_hamming_net_takes_a_patterns_name_for_its_input():
    net = hopmap.Hamming(units="bipolar", patterns=["+--", "++-"], names=["pear", "fig"])
    assert hopmap.scores(net, state="fig") == [2, 3]
