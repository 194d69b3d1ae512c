"""Every ask of a BAM, Hamming net, MAXNET or continuous net explains itself and reads back."""

import pytest

import hopmap
from hopmap.asks.catalogue import asks_for

UNCLIPPED = {"closed_form": {"clip": False}}
CASES = [
    ("bam", hopmap.BAM(units="bipolar", pairs="+-+ ++; --+ -+", tie=tie), keys)
    for tie in ("keep", "coin")
    for keys in ({"x": "++-", "y": "-+", "to": "+-+ ++"}, {"y": "-+", "x": "+++", "to": "--+ -+"})
] + [
    (
        "hamming",
        hopmap.Hamming(units="binary", patterns="011 110 000", names="a b c", epsilon=0.25),
        {"state": state, "steps": 9, "unit": "b"},
    )
    for state in ("010", "011")
]
CASES += [
    (
        "maxnet",
        hopmap.Maxnet(epsilon="1/7", clip=clip),
        {"start": "3 2.9 0", "steps": 40, "size": 3},
    )
    for clip in (True, False)
]
CASES.append(
    (
        "continuous",
        hopmap.Continuous(weights="w12=1", biases="0.1 0", gain=3),
        {"state": "0.5 -0.2", "steps": 2},
    )
)


@pytest.mark.parametrize(("kind", "net", "keys"), CASES, ids=[case[0] for case in CASES])
def test_every_ask_shows_its_working_and_accepts_its_own_value(kind, net, keys):
    for name, ask in asks_for(kind).items():
        if "hopfield" in ask.networks:
            continue
        given = {a.name: keys[a.name] for a in ask.arguments if a.name in keys}
        if name == "absorption":
            given = {}
        given |= UNCLIPPED.get(name, {})
        result = hopmap.check(net, name, **given)
        assert len(hopmap.explain(net, name, **given).blocks()) > len(result.blocks()) + 1, name
        if (kind, name) != ("continuous", "trajectory"):
            for form in (result.truth.kind.show, result.truth.kind.plain):
                answer = form(result.value, result.style())
                assert hopmap.check(net, name, answer=answer, **given).passes, (name, answer)


@pytest.mark.parametrize(
    ("words", "findings"),
    [
        ("bam-lost-pair", ["Pair 1 is not stable", "negative of pair 3", "ties leave ?"]),
        ("--pairs '+-+ ++; --+ -+' --tie coin", ["keys, on average"]),
        ("hamming-unclipped-two-survivors", ["tends to +∞ (1 and 2)", "N(N - 1) = 30"]),
        (
            "--patterns +++ --- --epsilon 2 --score minus_distance",
            ["not always win", "clipping wipes them out"],
        ),
        ("--kind hamming --patterns 00 11", ["tie: 1 and 2"]),
        ("--epsilon 0.2 --inputs '1 1 0.5'", ["These units tie: 1 and 2", "0 < ε ≤ 0.5"]),
        ("--epsilon 0.2", ["give 'inputs'"]),
        (
            "continuous-flip-flop",
            ["saddle", "The sure limits: 01 and 10", "Trajectory (numerical)"],
        ),
        ("--weights w12=1 --gain 1", ["The number of equilibria is undecided"]),
        ("--weights w15=1 --gain 2", ["limit is 4 units", "Lyapunov function"]),
    ],
)
def test_reports(run, words, findings):
    result = run(f"analyze {words}")
    text = " ".join(result.stdout.split())
    assert result.exit_code == 0 and [x for x in findings if x not in text] == []
