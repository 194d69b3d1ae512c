"""Wrong answers with known causes, each worked out from the formula beside it."""

from hopmap.asks.question import evaluate, read_question
from hopmap.networks.build import build

STATED = {"tie": "keep", "firing": "glauber"}
LEARNED = {**STATED, "scale": 1, "diagonal": "zero"}
NETWORKS = {
    "tenths": {
        "units": "binary",
        "weights": {"w12": "-0.5", "w13": "0.4", "w23": "0.5"},
        "thresholds": ["-0.1", "-0.2", "0.7"],
        **STATED,
    },
    "one": {"units": "bipolar", "patterns": ["+-+"], **LEARNED},
    "bits": {"units": "binary", "patterns": ["110", "011"], **LEARNED},
    "hebb": {
        "units": "bipolar",
        "patterns": ["++-+-", "+-++-", "-++--"],
        "thresholds": ["0.5", 0, -1, 0, 1],
        **LEARNED,
    },
    "pair": {"units": "bipolar", "weights": "0 1; 1 0", **STATED},
    "chain": {"units": "bipolar", "weights": "0 1 0; 0 0 1; 0 0 1", **STATED},
    "unknown": {"units": "binary", "size": 2},
    "bam": {"kind": "bam", "units": "bipolar", "pairs": "+-+ +-; ++- ++", "tie": "keep"},
    "rbm": {
        "kind": "rbm",
        "units": "binary",
        "weights": [[1], [2]],
        "hidden_biases": [-2],
        "sampling": "round",
        "hidden_terms": "mean",
    },
    "hamming": {"kind": "hamming", "units": "bipolar", "patterns": "++++ +--+", "epsilon": "0.2"},
    "maxnet": {"kind": "maxnet", "epsilon": "0.2", "inputs": "0.2 0.4 0.6 0.8"},
    "capped": {"kind": "maxnet", "epsilon": "0.2", "inputs": "0.5 1.4 1.2", "cap": 1},
    "sparse": {
        "units": "binary",
        "patterns": ["1100", "0110"],
        "rule": "covariance",
        "activity": "1/4",
        **LEARNED,
    },
    "delta": {"units": "binary", "patterns": ["010", "111"], "rule": "delta", "strict": True},
    "two": {"units": "bipolar", "patterns": ["++--", "+-+-"], **LEARNED},
    "smooth": {"kind": "continuous", "weights": "0 1; 1 0", "gain": 2},
}
TIE_UNSTATED = {key: value for key, value in NETWORKS["tenths"].items() if key != "tie"}
WARM = {"state": "011", "to": "010", "temperature": "0.25"}
ROW = {"state": "011", "temperature": "0.25"}
SEQUENTIAL, SYNCHRONOUS = {"update": "sequential"}, {"update": "synchronous"}
CD = {"data": ["10"], "k": 1}  # The step is σ(-1) - σ(1) and -σ(1).

PLANTED = [
    ("tie-rule", "tenths", "step", {"state": "011", "unit": 1}, "111"),  # h1 = 0
    ("tie-rule", "tenths", "stable", {"state": "111", "tie": "off"}, "yes"),
    ("threshold-sign", "tenths", "field", {"state": "011"}, "-0.2 0.3 1.2"),  # Ws + θ
    ("threshold-sign", "unknown", "inequalities", {"patterns": "10"}, "t1 > 0; w12 + t2 < 0"),
    ("threshold-sign", "unknown", "design", {"patterns": "10"}, "w12 = 0, t1 = 1, t2 = -1"),
    ("threshold-ignored", "tenths", "field", {"state": "011"}, "-0.1 0.5 0.5"),
    ("energy-no-half", "tenths", "energy", {"state": "111"}, "-0.4"),  # -0.8 + 0.4
    ("energy-no-half", "bam", "energy", {"x": "+-+", "y": "+-"}, "-3"),  # half of -6
    ("halved-twice", "tenths", "energy", {"state": "111"}, "0.2"),
    ("energy-sign", "tenths", "energy", {"state": "110"}, "-0.2"),
    ("energy-sign", "pair", "ground_states", {}, "+-, -+"),
    ("diagonal", "one", "weights", {}, "1 -1 1; -1 1 -1; 1 -1 1"),
    ("diagonal", "chain", "field", {"state": "+++"}, "1 1 0"),
    ("scale", "one", "weights", {}, "0 -0.33 0.33; -0.33 0 -0.33; 0.33 -0.33 0"),
    ("raw-hebb", "bits", "weights", {}, "0 1 0; 1 0 1; 0 1 0"),
    ("raw-hebb", "bam", "weights", {}, "2 1; 1 1; 1 0"),
    ("unit-coding", "one", "field", {"state": "--+"}, "1 -1 0"),  # W·(0, 0, 1)
    ("unit-coding", "tenths", "energy", {"state": "100"}, "-1.2"),  # s = (1, -1, -1)
    ("synchronous", "pair", "step", {"state": "+-", **SEQUENTIAL}, "-+"),
    ("synchronous", "pair", "trajectory", {"state": "+-", **SEQUENTIAL}, "--, -+"),
    ("sequential", "pair", "step", {"state": "+-", **SYNCHRONOUS}, "--"),
    ("sequential", "maxnet", "activations", {"steps": 1}, "0 0.12 0.416 0.6928"),
    ("update-order", "pair", "recall", {"state": "+-", "order": [2, 1]}, "--"),
    ("stopped-early", "chain", "recall", {"state": "--+", **SYNCHRONOUS}, "-++"),
    ("stopped-early", "chain", "trajectory", {"state": "--+", "steps": 2, **SYNCHRONOUS}, "-++"),
    ("stopped-early", "bam", "recall", {"x": "+?-"}, "+?- ++"),
    ("stopped-early", "maxnet", "activations", {"steps": 2}, "0 0.08 0.32 0.56"),
    ("off-by-one", "maxnet", "steps_to_winner", {}, "6"),
    ("exponent-sign", "tenths", "transition", WARM, "0.1033"),  # σ(-0.8)/3
    ("factor-two", "pair", "firing", {"state": "++", "unit": 1, "temperature": 1}, "0.731"),
    ("factor-two", "pair", "energy_change", {"state": "++", "unit": 1}, "1"),
    ("temperature-ignored", "tenths", "transition", WARM, "0.1833"),  # σ(0.2)/3
    ("unit-choice", "tenths", "transition", WARM, "0.69"),
    ("unit-choice", "tenths", "transition", {"state": "011", "to": "010"}, "1"),
    ("unit-choice", "tenths", "transition", ROW, "111: 0.50, 001: 0.06, 010: 0.69"),
    ("stay-omitted", "tenths", "transition", ROW, "111: 0.17, 001: 0.02, 010: 0.23"),
    ("chance-shared", "tenths", "transition", {"state": "000"}, "100: 1/2, 010: 1/2"),
    ("unnormalised", "pair", "stationary", {"state": "+-", "temperature": 1}, "0.368"),
    ("bit-order", "tenths", "field", {"state": "011"}, "-0.4 -0.3 0.2"),  # of 110
    ("bit-order", "tenths", "stable_states", {}, "010 001 111"),
    ("transposed", "chain", "field", {"state": "+++"}, "0 1 2"),
    ("transposed", "bam", "weights", {}, "2 0 0; 0 2 -2"),
    ("truncated", "tenths", "transition", WARM, "0.229"),  # 0.22999...
    ("patterns-only", "hebb", "stable_states", {}, "++-+- +-++- -++--"),
    ("negatives-missed", "one", "stable_states", {}, "+-+"),
    ("cycles-missed", "pair", "attractors", SYNCHRONOUS, "++, --"),
    ("can-or-must", "pair", "basin", {"to": "++"}, "++"),
    ("score", "hamming", "scores", {"state": "+++-"}, "1 3"),
    ("score", "hamming", "scores", {"state": "+++-"}, "6 2"),
    ("clip", "maxnet", "activations", {"steps": 1}, "-0.16 0.08 0.32 0.56"),
    ("self-inhibition", "maxnet", "activations", {"steps": 1}, "0 0 0.2 0.4"),
    ("self-inhibition", "maxnet", "iterations", {"steps": 1}, "0.2 0.4 0.6 0.8; 0 0 0.2 0.4"),
    ("cap-ignored", "capped", "activations", {"steps": 1}, "0 1.06 0.82"),
    ("activity-ignored", "sparse", "weights", {}, "0 1 0 0; 1 0 1 0; 0 1 0 0; 0 0 0 0"),
    ("activity-ignored", "sparse", "weights", {}, "0 0 -2 0; 0 0 0 -2; -2 0 0 0; 0 -2 0 0"),
    ("stopped-early", "delta", "weights", {"passes": 2}, "0 1 2; 1 0 1; 2 1 0"),
    ("off-by-one", "delta", "weights", {"passes": 1}, "0 0 2; 0 0 0; 2 0 0"),
    ("negatives-missed", "two", "addable", {}, "---- ++++ +--+ -++-"),
    ("pairs-twice", "hebb", "connections", {}, "20"),
    ("pairs-twice", "rbm", "connections", {}, "4"),
    (
        "held-counted",
        "two",
        "transition",
        {"state": "++++", "clamp": "+***"},
        "+++-: 1/4, +-++: 1/4, ++-+: 1/4, ++++: 1/4",
    ),
    ("gain-ignored", "smooth", "step", {"state": "1 1"}, "0.762 0.762"),  # tanh 1
    ("few-decimals", "tenths", "transition", {**WARM, "decimals": 2}, "0.2"),
    ("one-outcome", "pair", "recall", {"state": "+-"}, "++"),
    ("idle-updates", "tenths", "trajectory", {"state": "011", **SEQUENTIAL}, "011 → 010"),
    ("exponent-sign unit-choice", "tenths", "transition", WARM, "0.31"),
    ("energy-no-half threshold-sign", "tenths", "energy", {"state": "011"}, "-1.5"),
    ("energy-no-half energy-sign", "one", "energy", {"state": "+-+"}, "6"),
    ("sampling", "rbm", "learning_step", CD | {"sampling": "expected"}, "-0.462; -0.731"),
    ("hidden-terms", "rbm", "learning_step", CD, "-1; -1"),
    ("phases-swapped", "rbm", "learning_step", CD, "0.462; 0.731"),
    ("rate-ignored", "rbm", "learning_step", CD | {"rate": "0.1"}, "-0.462; -0.731"),
    ("sum-not-mean", "rbm", "learning_step", CD | {"data": ["10", "10"]}, "-0.924; -1.462"),
    ("change-added", "rbm", "learning_step", CD, "0.538; 1.269"),
    ("unnormalised", "rbm", "stationary", {"v": "11"}, "3.718"),  # 1 + e
    ("log-base", "rbm", "log_partition", {}, "3.039"),
    ("diagonal scale", "one", "weights", {}, "1/3 -1/3 1/3; -1/3 1/3 -1/3; 1/3 -1/3 1/3"),
    ("unit-coding threshold-sign", "tenths", "field", {"state": "011"}, "-0.2 0.8 0.8"),
]


def truth_of(name, ask, keys):
    network = build(NETWORKS[name])
    return evaluate(network, read_question({"ask": ask, **keys}, network))
