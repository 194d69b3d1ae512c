"""Whatever a public function returns prints as people read it, compares, copies and pickles."""

import copy
import inspect
import pickle
import re

import networkx
import pytest

import hopmap
from hopmap.api.asks import ask_names
from hopmap.asks.question import evaluate
from hopmap.course.problems import example_paths, problem_text
from tests.asks.samples import evaluations

FIRST, SMALL = "three-units-three-temperatures", "three-unit-one-pattern"
PATTERNS = ["010", "111"]


def pair():
    return hopmap.Hopfield(units="bipolar", weights={"w12": 0.5}, patterns=["++", "+-"])


def graded(folder):
    (folder / "answers.csv").write_text("student;1\ns01;0 1 1; 1 0 1; 1 1 0")
    return hopmap.grade(hopmap.example(SMALL), folder / "answers.csv")


JOBS = {
    "analyze": lambda _: [hopmap.analyze(pair(), [0, 1])],
    "check": lambda _: [hopmap.check(FIRST), hopmap.check(pair(), "energy", state="++", answer=-1)],
    "compare_rules": lambda _: [hopmap.compare_rules(PATTERNS)],
    "draw": lambda _: [hopmap.draw(pair(), view) for view in ("map", "firing", "matrix", "page")],
    "exam": lambda _: [hopmap.exam(SMALL, variants=2, seed=1)],
    "example": lambda _: [hopmap.example(FIRST), hopmap.example("whole-exam")],
    "explain": lambda _: [hopmap.explain(pair(), "partition", temperature=1)],
    "grade": lambda folder: [graded(folder)],
    "learn": lambda _: [
        hopmap.learn(PATTERNS, "delta"),
        hopmap.learn("xor-one-hidden", "boltzmann", epochs=2),
    ],
    "load": lambda _: [hopmap.load(example_paths()[SMALL])],
    "minima": lambda _: [hopmap.minima(pair())],
    "sheet": lambda _: [hopmap.sheet(SMALL), hopmap.sheet(FIRST, solutions=True)],
    "unlearn": lambda _: [hopmap.unlearn(PATTERNS)],
    "unstable_patterns": lambda _: [hopmap.unstable_patterns(pair())],
}


def copies(value):
    return pickle.loads(pickle.dumps(value)), copy.copy(value), copy.deepcopy(value)


def assert_behaves(value, again):
    text = repr(value)
    assert text and not re.search(r" at 0x|<function|\bDeferred\(", text)
    for other in (again, *copies(value)):
        assert type(other) is type(value) and other == value
        assert sorted(repr(other)) == sorted(text)  # A frozenset prints in any order.


@pytest.mark.parametrize("name", sorted(ask_names()))
def test_the_value_of_an_ask(name):
    truths = [truth for truth in evaluations() if truth.ask.name == name]
    assert truths
    for truth in truths:
        assert_behaves(truth.value, evaluate(truth.network, truth.question).value)


def test_no_job_is_left_out():
    functions = {name for name in hopmap.__all__ if inspect.isfunction(getattr(hopmap, name))}
    assert functions - ask_names() == {*JOBS, "transition_graph"}


@pytest.mark.parametrize("name", JOBS)
def test_the_result_of_a_job(name, tmp_path):
    for value, again in zip(JOBS[name](tmp_path), JOBS[name](tmp_path), strict=True):
        assert_behaves(value, again)


def test_a_graph_compares_as_any_of_networkx():
    graph = hopmap.transition_graph(pair(), temperature=1)
    assert all(networkx.utils.graphs_equal(graph, other) for other in copies(graph))


def test_checks_differ_by_their_answers_and_keep_their_verdicts():
    right, wrong = (hopmap.check(pair(), "energy", state="++", answer=x) for x in (-0.5, -1))
    assert right != wrong
    assert pickle.loads(pickle.dumps(wrong)).causes == wrong.causes != ()


MADE = {
    hopmap.Hopfield: {"units": "bipolar", "patterns": ["++-"], "tie": "on"},
    hopmap.BAM: {"units": "bipolar", "pairs": [["+-+", "++"]]},
    hopmap.RBM: {"units": "binary", "weights": [[1], [2]]},
    hopmap.Hamming: {"units": "bipolar", "patterns": ["+--", "++-"]},
    hopmap.Maxnet: {"epsilon": 0.2},
    hopmap.Continuous: {"weights": [[0, 1], [1, 0]], "gain": 2},
}


@pytest.mark.parametrize("kind", MADE, ids=lambda kind: kind.__name__)
def test_a_network_is_of_its_own_kind_only_however_it_was_made(kind, tmp_path):
    made, path = kind(**MADE[kind]), tmp_path / "net.toml"
    path.write_text(problem_text(hopmap.Problem(network=made)), encoding="utf-8")
    assert_behaves(made, kind(**MADE[kind]))
    for network in (made, hopmap.load(path).network, *copies(made)):
        assert [each for each in MADE if isinstance(network, each)] == [kind]
        assert issubclass(type(network), kind) and type(network) is type(made)
        assert network in {made}
