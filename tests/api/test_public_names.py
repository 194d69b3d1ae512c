"""The Python API as editors, type checkers and users meet it."""

import doctest
import inspect
import pickle
import subprocess
import sys
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import get_origin

import jedi
import numpy as np
import pytest

import hopmap
from hopmap.networks.build import KINDS
from tests.asks.samples import evaluations
from tests.generated.stub import NUMBER, cases

PROJECT = jedi.Project(Path(hopmap.__file__).parents[1])
FUNCTIONS = [name for name in hopmap.__all__ if inspect.isfunction(getattr(hopmap, name))]
CONSTRUCTORS = [
    thing for name in hopmap.__all__ if getattr(thing := getattr(hopmap, name), "kind", "") in KINDS
]
SCRIPT = """
from fractions import Fraction
from pathlib import Path
from typing import assert_type

import numpy as np

import hopmap

X = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
net: hopmap.Hopfield = hopmap.Hopfield(units="bipolar", weights=X.T @ X / 4, tie="on")
for state in hopmap.stable_states(net):
    assert_type(hopmap.energy(net, state) + 1, Fraction)
    print(state.values @ X[0], len(hopmap.basin(net, state)))
fields = np.array(hopmap.field(net, X[0]), float)
assert_type(hopmap.field(net, [1, -1, 1, 1], unit=2), Fraction)
assert_type(hopmap.transition(net, "++-+", "++--"), Fraction)
assert_type(hopmap.energies(net)["++--"], Fraction)
curve = [float(hopmap.transition(net, "++-+", "++--", t)) for t in np.linspace(0.5, 2, 4)]
chance = hopmap.transition(net, state="++--", to="++-+", temperature=0.25)
print(chance.digits(6), chance.sympy(), chance < 0.5, 1 - 2 * chance, round(chance, 2))
print(hopmap.transition(net, "++-+")["++--"], hopmap.transition(net, "++-+", None, [0, 1]).keys())
law = hopmap.stationary(net, temperature=1)
mean = sum(float(p) * float(hopmap.energy(net, s)) for s, p in law.items())
print(hopmap.partition(net, "T").subs("T", 1), hopmap.weights(net)[0][1])
end = hopmap.recall(net, "++-+", update="sequential")
print(end == "++--", hopmap.energy(net, end), hopmap.trajectory(net, end, update="sequential")[-1])
if isinstance(ends := hopmap.recall(net, "++++"), dict):
    print(max(ends, key=ends.__getitem__))
print(hopmap.recall(net, "++-+", runs=20)["++--"].low)
assert_type(hopmap.absorption(net, "++-+", "++--", runs=20), hopmap.Estimate)
bam = hopmap.BAM(units="bipolar", pairs=[["+-+", "++"], ["++-", "+-"]])
print(hopmap.recall(bam, x="+-+").y.values, [x + y for x, y in hopmap.stable_states(bam)])
machine = hopmap.RBM(units="binary", weights=np.ones((2, 1)))
print([float(p) for p in hopmap.firing(machine, v="10")])
problem = hopmap.example("three-units-three-temperatures")
count: int = hopmap.stable_count(problem) + len(hopmap.stable_states(problem.network))
learned = hopmap.learn(X, "delta").network
print(hopmap.stable_states(learned)[0].values, hopmap.transition_graph(learned).number_of_edges())
notes: tuple[str, ...] = hopmap.check(net, "energy", state="++--", answer=Fraction(0)).notes
print([result.verdict for result in hopmap.check(problem)], hopmap.analyze(net, [0, 1]).render())
hopmap.draw(problem, temperature=0.5).save(Path("map.dot"))
hopmap.energy(net, "++", answer=3)  # error
text: str = hopmap.energy_change(net, "++", 1)  # error
hopmap.stable_stats(net)  # error
number: int = hopmap.stable_states(net)[0]  # error
hopmap.field(net, "++--") + 1  # error
hopmap.transition(net, "++-+", to="++--").items()  # error
hopmap.stable_states(bam)[0].values  # error
hopmap.recall(bam, x="+-+").z  # error
"""


def pair():
    return hopmap.Hopfield(units="bipolar", weights={"w12": 0.5})


def test_an_editor_completes_every_name_and_shows_its_parameters_and_help():
    def script(line):
        return jedi.Script(f"import hopmap\n{line}", project=PROJECT)

    assert {each.name for each in script("hopmap.").complete()} >= set(hopmap.__all__)
    signature, *_ = script("hopmap.transition(").get_signatures()
    assert [each.name for each in signature.params][:3] == ["network", "state", "to"]
    assert ">>> hopmap.transition(" in signature.docstring()
    assert ">>> hopmap.transition(" in script("hopmap.transition").help()[0].docstring()
    for call, attribute in [
        ("stable_states(hopmap.Hopfield())[0]", "values"),
        ("recall(hopmap.BAM(), x='+')", "y"),
        ("transition(hopmap.Hopfield(), '+', to='-', temperature=0.5)", "digits"),
    ]:
        assert attribute in {each.name for each in script(f"hopmap.{call}.").complete()}
    assert "thresholds=" in {each.name for each in script("hopmap.Hopfield(thr").complete()}


def test_mypy_finds_the_mistakes_in_a_users_script_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "script.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    found = {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line}
    lines = enumerate(SCRIPT.splitlines(), 1)
    assert found == {number for number, line in lines if line.endswith("# error")}, report


def test_the_rest_of_that_script_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(line for line in SCRIPT.splitlines() if "# error" not in line), names)
    assert names["count"] == 6


def test_every_value_has_a_type_that_its_overload_allows():
    accepted = {"None": (), NUMBER: (int, float), f"{NUMBER} | str": (int, float, str)}

    def fits(raw, annotation):
        if annotation.startswith("Literal"):
            return raw in (None, "weights")
        return raw is None or isinstance(raw, accepted[annotation])

    for truth in evaluations():
        given = dict(truth.question.arguments)
        if given.get("temperature") == "0.8":
            given["temperature"] = 0.8
        case = next(
            case
            for case in cases(truth.ask)
            if all(fits(given.get(name), hint) for name, hint in case.narrower.items())
        )
        classes = tuple(get_origin(hint) or hint for hint in case.members)
        assert truth.network.symbols or isinstance(truth.value, classes), truth.question.label


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_an_example_and_can_be_pickled(name):
    function = getattr(hopmap, name)
    examples = doctest.DocTestParser().get_examples(function.__doc__)
    assert any(f"{name}(" in example.source for example in examples)
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("constructor", CONSTRUCTORS, ids=lambda each: each.kind)
def test_a_constructor_names_every_key_of_its_kind(constructor):
    keys = import_module(KINDS[constructor.kind]).KEYS
    assert set(inspect.signature(constructor).parameters) - {"others"} == set(keys)


def test_networks_are_instances_equal_by_value_and_pickle():
    net, loaded = pair(), hopmap.example("maxnet-four").network
    assert isinstance(net, hopmap.Hopfield) and isinstance(net, hopmap.Network)
    assert isinstance(loaded, hopmap.Maxnet) and not isinstance(loaded, hopmap.Hopfield)
    same = hopmap.Hopfield(units="bipolar", weights=np.array([[0, 0.5], [0.5, 0]]))
    assert net == same == pickle.loads(pickle.dumps(net)) and hash(net) == hash(same)
    assert net != hopmap.Hopfield(units="bipolar", weights={"w12": 0.5}, tie="on")
    chance = hopmap.firing(net, "++", 1, temperature=1)
    assert pickle.loads(pickle.dumps(chance)) == chance


def test_arguments_bind_as_the_signature_shows():
    memory = hopmap.BAM(units="bipolar", pairs=[["+-+", "++-"]])
    assert list(inspect.signature(hopmap.recall).parameters)[:3] == ["network", "state", "x"]
    assert hopmap.recall(memory, None, "+-+") == ("+-+", "++-") == hopmap.recall(memory, "+-+")
    assert hopmap.field(pair(), "+-", 1) == Fraction(-1, 2)


@pytest.mark.parametrize("keys", [{"answer": 3}, {"points": 2}, {"stat": "++"}])
def test_no_argument_is_ignored(keys):
    with pytest.raises(TypeError, match=next(iter(keys))) as refusal:
        hopmap.energy(pair(), "++", **keys)
    assert isinstance(refusal.value, hopmap.InputError)


def test_a_missing_or_misplaced_network_is_named():
    with pytest.raises(TypeError, match="needs a network as its first argument"):
        hopmap.design(patterns=["010", "111"])
    with pytest.raises(hopmap.InputError, match="first argument must be a network, not ndarray"):
        hopmap.energy(np.eye(2), "++")


def test_every_comparison_of_states_is_in_binary_order():
    low, high = hopmap.State("-+"), hopmap.State("+-")
    assert low < high and low <= high and high > low and high >= low and low <= low
    assert not (low >= high or high <= low)


def test_analyze_and_explain_take_a_file_and_conventions(tmp_path):
    path = tmp_path / "pair.toml"
    path.write_text('network = { units = "bipolar", weights = { w12 = 0.5 } }')
    report = hopmap.analyze(path, update="synchronous").render()
    assert report == hopmap.analyze(pair(), update="synchronous").render()
    assert report != hopmap.analyze(pair()).render()
    assert "= -0.5" in hopmap.explain(str(path), "energy", state="++").render()


def test_a_job_takes_an_examples_name_and_one_problem_of_several():
    exam = hopmap.example("whole-exam")
    assert hopmap.check("whole-exam") == hopmap.check(exam)
    assert hopmap.analyze("whole-exam:2") == hopmap.analyze(exam["2"])
    with pytest.raises(hopmap.InputError, match="Choose one: whole-exam:1, "):
        hopmap.learn("whole-exam")


def test_networks_problems_and_checks_print_as_people_read_them():
    assert "tie = on" in repr(hopmap.Hopfield(units="bipolar", weights={"w12": 1}, tie="on"))
    problem = hopmap.example("three-units-three-temperatures")
    assert repr(problem).startswith(f"{problem.title}\n\n{problem.network!r}\n\n")
    assert "problems ['1', '2'" in repr(hopmap.example("whole-exam"))
    checks = hopmap.check(problem)
    assert "10 questions: " in repr(checks) and "<table" in checks._repr_html_()
    assert "MatrixLike" in str(inspect.signature(hopmap.Hopfield))


def test_draw_takes_an_array_of_temperatures_and_refuses_what_is_no_network():
    drawn = [hopmap.draw(pair(), "firing", temperature=x) for x in (np.array([1, 2]), [1, 2])]
    assert drawn[0].render("svg") == drawn[1].render("svg")
    with pytest.raises(hopmap.InputError, match="must be a network, not str"):
        hopmap.draw("net.toml")


@pytest.mark.parametrize("digits", [-1, "x", 0.5])
def test_digits_are_a_whole_number(digits):
    with pytest.raises(hopmap.InputError, match="digits"):
        hopmap.explain(pair(), "energy", state="++", digits=digits)
    with pytest.raises(hopmap.InputError, match="digits"):
        hopmap.analyze(pair(), digits=digits)


@pytest.mark.parametrize("job", [hopmap.learn, hopmap.compare_rules, hopmap.unlearn])
def test_learning_takes_a_problem_file(job):
    path = Path(__file__).parents[2] / "worked_examples" / "storkey-four-unit.toml"
    assert str(job(str(path))) == str(job(hopmap.load(path)))
