"""Hard cases, working and bad input for the asks at T > 0."""

import pickle
from fractions import Fraction
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import pytest
import sympy

import hopmap
from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.discrete.temperature.report import equilibrium_section
from hopmap.discrete.temperature.sampling import read_schedule, walk
from hopmap.discrete.temperature.working import stage_by_stage
from hopmap.exact.states import State
from hopmap.text.formats import Document
from hopmap.text.values import as_text

LOPSIDED = {"units": "binary", "weights": [[0, -1], [2, 0]]}


def free_units(count, bias=0):
    """Units that ignore each other. Only the first has a bias."""
    biases = [bias] + [0] * (count - 1)
    return hopmap.Hopfield(units="binary", weights=np.zeros((count, count), int), biases=biases)


def ring(size, strength=1):
    """Each unit follows the one before it, so every state is as likely as its negative."""
    weights = strength * np.roll(np.eye(size, dtype=int), 1, axis=0)
    return hopmap.Hopfield(units="bipolar", weights=weights)


def test_an_eighth_by_symmetry_rounds_up_and_compares_equal():
    values = [
        hopmap.annealing(free_units(3), [[1, 2000], [2, 1]], to="101"),
        hopmap.stationary(free_units(7, bias=1), "*101***", temperature=1),
        hopmap.stationary(ring(7), "+******", temperature="1/3") / 4,
    ]
    assert [(value == Fraction(1, 8), value.digits(2)) for value in values] == [(True, "0.13")] * 3


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
def test_just_under_an_eighth_rounds_down(update):
    network, cold = free_units(4, bias=10**6), "1/1000"
    for value in (
        hopmap.stationary(network, "1111", temperature=cold, update=update),
        hopmap.annealing(network, [[cold, 50]], to="1111", update=update),
    ):
        assert (value.digits(2), value.digits(3)) == ("0.12", "0.125")
        assert value != Fraction(1, 8)


@pytest.mark.parametrize("strength", [1, 2, 10**6, 10**200], ids=["1", "2", "1e6", "1e200"])
def test_the_real_chain_keeps_its_digits_past_the_range_of_floats(strength):
    network = hopmap.Hopfield(
        units="binary", weights=[[0, 2 * strength], [3 * strength, 0]], thresholds=[strength] * 2
    )
    # Leaving 00 takes a rare flip at either unit, and leaving 11 at one unit only.
    chance = hopmap.stationary(network, "11", temperature="1/1000")
    assert chance.digits(12) == "0.666666666667"


def test_elimination_in_blocks_is_the_limit_of_many_steps():
    weights = np.random.default_rng(3).integers(-2, 3, (7, 7))
    network = hopmap.Hopfield(units="binary", weights=weights)
    table = hopmap.stationary(network, temperature=1)
    limit = hopmap.annealing(network, [[1, 20_000]])
    assert [float(p) for p in table.values()] == pytest.approx(list(map(float, limit.values())))
    assert all(p.ball(64).contains(p.ball(256)) for p in table.values())


@pytest.mark.parametrize(
    "keys",
    [
        LOPSIDED,
        LOPSIDED | {"firing": "metropolis", "update": "sequential"},
        {"units": "bipolar", "weights": [[1, 2], [2, 0]], "update": "synchronous"},
        {"units": "bipolar", "weights": [[0, 1], [1, 0]], "biases": [1, 0], "firing": "logistic"},
        {"units": "binary", "weights": [[0, 1], [1, 0]], "order": [1]},
    ],
)
def test_formulas_in_t_agree_with_digits(keys):
    network = hopmap.Hopfield(**keys)
    state = network.units.every_state(2)[-1]
    for ask in (
        lambda t: hopmap.stationary(network, state, temperature=t),
        lambda t: hopmap.transition(network, state, state, t, steps=3),
        lambda t: hopmap.partition(network, t),
        lambda t: hopmap.mean_energy(network, t),
        lambda t: hopmap.entropy(network, t, bits=True),
    ):
        assert float(sympy.S(ask("T")).subs("T", 0.7)) == pytest.approx(float(ask("0.7")))


@pytest.mark.parametrize("size", [2, 7])
def test_a_constant_in_the_energy_enters_z(size):
    objective = "(" + " + ".join(f"x{i + 1}" for i in range(size)) + " - 1)^2"
    plain, raised = (
        hopmap.Hopfield(units="binary", objective=objective + more) for more in ("", " + 3")
    )
    ratio = hopmap.partition(raised, 2) / hopmap.partition(plain, 2)
    assert ratio.digits(20) == str(sympy.exp(sympy.Rational(-3, 2)).n(20))
    assert hopmap.mean_energy(raised, 2) - hopmap.mean_energy(plain, 2) == 3
    assert hopmap.partition(raised, 2).sympy().has(sympy.exp(sympy.Rational(-3, 2)))


def test_steps_from_one_state_of_a_large_network():
    pattern = np.random.default_rng(0).choice([-1, 1], 300)
    network, start = hopmap.Hopfield(units="bipolar", patterns=[pattern]), pattern.copy()
    start[:2] *= -1
    both_chosen = 1 - 2 * Fraction(299, 300) ** 50 + Fraction(298, 300) ** 50
    assert hopmap.transition(network, start, pattern, steps=50) == both_chosen
    warm = hopmap.transition(network, start, pattern, temperature=1, steps=2)
    assert round(warm * 300**2, 10) == 2
    assert hopmap.transition(network, start, pattern, steps=10**12, update="synchronous") == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--weights 0,1;2,0", "not symmetric. So the Boltzmann law is not assured"),
        ("--weights 1,1;1,0", "connected to themselves. So the Boltzmann law is not assured"),
        (
            "--weights 0,1;1,0 --update synchronous",
            "updated at once. So the Boltzmann law is not assured",
        ),
        ("--weights 0,1;1,0 --firing logistic", "obey the Boltzmann law at 2T"),
        ("--weights 0,1;1,0 --order 1", "from a uniform start"),
        ("--weights 0,0;0,0 --firing metropolis --update sequential", "share of the time"),
    ],
)
def test_the_law_is_named(run, options, words):
    result = run(f"ask stationary -T 1 --units bipolar {options} --explain")
    assert words in " ".join(result.stderr.split())
    assert ("P(s) = e^(-E(s)/(2T))/Z" in result.stdout) == ("2T" in words)


def test_hidden_units_are_summed_over(run):
    ask = "ask hinton-two-visible-two-hidden stationary -T 1"
    assert run(f"{ask} --state 11 --answer 0.466").exit_code == 0
    table = "'00: 0.085, 01: 0.144, 10**: 0.305, 11: 0.466'"
    assert run(f"{ask} --visible --answer {table}").exit_code == 0


def test_a_number_is_compared_exactly():
    assert hopmap.sample(
        free_units(1), "0", 1, numbers=[0.5, "0.4999999999999999999"], order=[1]
    ) == [
        "0",
        "1",
    ]
    # 1/(1 + e^-1) = 0.73105857863000487925...
    close = ["0.73105857863000487925", "0.73105857863000487926"]
    assert hopmap.sample(free_units(1, bias=1), "0", 1, numbers=close, order=[1]) == ["1", "0"]


def test_numbers_pick_units_and_decide_flips():
    network = hopmap.Hopfield(**LOPSIDED, firing="metropolis")
    # Unit 1 flips freely; unit 2 is then drawn on; unit 2 leaves only if r < e^-2 = 0.135.
    numbers = [0.49, 0.99, 0.5, 0.99, 0.9, 0.14, 0.9, 0.13]
    assert hopmap.sample(network, "00", 1, numbers=numbers) == ["10", "11", "11", "10"]


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
@pytest.mark.parametrize("firing", ["glauber", "metropolis"])
def test_sampled_runs_follow_the_exact_distribution(update, firing):
    network, schedule = hopmap.Hopfield(**LOPSIDED, update=update, firing=firing), [[2, 1], [1, 1]]
    ends = [hopmap.sample(network, "11", schedule=schedule, seed=seed)[-1] for seed in range(300)]
    for state, chance in hopmap.annealing(network, schedule, "11").items():
        assert ends.count(state) / 300 == pytest.approx(float(chance), abs=0.08)


def test_a_seed_stands_for_pythons_numbers():
    source = Random(7)
    numbers = [Fraction(source.random()) for _ in range(40)]
    seeded = hopmap.sample(ring(3), "+-+", 1, steps=20, seed=7)
    assert seeded == hopmap.sample(ring(3), "+-+", 1, numbers=numbers)


@pytest.mark.parametrize(
    "written",
    [
        "[[0.5, 10], [0, 3]]",
        "(0,5; 10), (0; 3)",
        "0,5:10,0:3",
        "1/2 : 10; 0 : 3",
        {"0.5": 10, "0": 3},
        [{"temperature": 0.5, "steps": 10}, {"Steps": 3, "temperature": 0}],
        np.array([[0.5, 10], [0, 3]]),
    ],
)
def test_a_schedule_as_people_write_it(written):
    assert read_schedule(written) == ((Fraction(1, 2), 10), (0, 3))


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("annealing --schedule [2,1]", "stage 1: '2' is not a temperature and its steps"),
        ("annealing --schedule '1:2 -1:2'", "stage 2: -1 is negative"),
        ("annealing --schedule T:2", "needs a number"),
        ("annealing --schedule 1:1e15", "limit on work"),
        ("transition --state 00 --steps 1e9", "absorption"),
        ("transition --state 00 --steps 30 -T T", "Give a number"),
        ("partition -T 0", "not defined at T = 0"),
        ("stationary -T 0 --given 00", "00 has probability 0"),
        ("stationary -T 1 --state 1**", "has 3 units, but 2"),
        ("divergence --data 0 -T 0", "a number above 0"),
        ("divergence --data '0* 11'", "state 2: '11' does not fit"),
        ("annealing --schedule []", "it is empty"),
        ("sample --state 00 -T 1", "'seed' and 'numbers'"),
        ("sample --state 00 --seed 1", "'temperature'"),
        ("sample --state 00 -T 1 --steps 2 --numbers '0.1 0.2'", "takes 4 numbers, not 2"),
        ("sample --state 00 -T 1 --numbers '0.1 1'", "entry 2: 1 must be at least 0 and below 1"),
    ],
)
def test_bad_input(run, question, message):
    result = run(f"ask rbm-one-by-one {question}")
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())


def test_only_hidden_units_can_be_summed_over():
    with pytest.raises(hopmap.InputError, match="no hidden units"):
        hopmap.stationary(ring(2), temperature=1, visible=True)


def test_large_chains_are_refused_rather_than_taken_for_boltzmann():
    with pytest.raises(hopmap.LimitError, match="Boltzmann law does not hold"):
        hopmap.stationary(ring(13), "+" * 13, temperature=1)


def test_sections_of_the_report():
    problem = hopmap.load(Path(__file__).parents[3] / "worked_examples/annealing-beats-quench.toml")
    network = problem.network
    stages = stage_by_stage(
        network, read_schedule(problem.questions[2].arguments["schedule"]), None, None
    )
    annealed, quenched = (
        hopmap.annealing(network, schedule, to="0101")
        for schedule in (problem.questions[2].arguments["schedule"], [[0, 400]])
    )
    last = [as_text(cell) for cell in stages[2].rows[-1]]
    assert last == ["400", "0", annealed.digits(2), "1", f"{float(quenched):.2f}"]
    text = Document(equilibrium_section(network, [Fraction(0), Fraction(1, 2)])).render()
    assert hopmap.partition(network, 0.5).digits(4) in text
    assert equilibrium_section(network, [Fraction(0)]) == []


def test_a_table_by_temperature_is_read_with_any_form_of_a_number():
    rows = hopmap.transition(hopmap.Hopfield(**LOPSIDED), "11", to="01", temperature=[0, "1/10"])
    assert rows[0.1] is rows["1/10"] is rows[Fraction(1, 10)]
    assert rows[0] == Fraction(1, 2)
    with pytest.raises(KeyError):
        rows[2]


def test_the_long_run_of_an_order_of_one_unit_moves_only_that_unit():
    net = hopmap.Hopfield(units="binary", weights=[[0, 0], [0, 0]], biases=[1, 1], order=[1])
    assert hopmap.stationary(net, temperature=0) == {"10": Fraction(1, 2), "11": Fraction(1, 2)}


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
@pytest.mark.parametrize("network", [free_units(7, bias=1), ring(3)], ids=["boltzmann", "chain"])
def test_values_are_pickled_exactly(network, update):
    state = network.units.every_state(network.size)[1]
    values = [
        hopmap.partition(network, 2),
        hopmap.mean_energy(network, 2, update=update),
        hopmap.stationary(network, temperature=2, update=update),
        hopmap.annealing(network, [[2, 3], [0, 1]], state, update=update),
        hopmap.transition(network, state, temperature=2, update=update),
    ]
    copies = pickle.loads(pickle.dumps(values))
    assert repr(copies) == repr(values)
    assert (copies[0], copies[2][state]) == (values[0], values[2][state])


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
def test_a_walk_goes_as_the_sampled_run_of_its_seed(update):
    network = hopmap.Hopfield(**LOPSIDED, update=update)
    run = hopmap.sample(network, "01", 1, steps=9, seed=4)
    assert list(islice(walk(Dynamics.of(network), State("01"), Fraction(1), 4), len(run))) == run


def test_costly_values_equal_themselves_without_being_worked_out_exactly():
    weights = np.random.default_rng(1).normal(0, 0.1, (784, 24)).round(6)
    glass = hopmap.Hopfield(units="bipolar", weights=weights[:24] + weights[:24].T)
    machine = hopmap.RBM(units="binary", weights=weights[:, :16])
    for ask in (
        lambda t: hopmap.partition(glass, t),
        lambda t: hopmap.log_partition(machine, t),
        lambda t: hopmap.annealing(ring(12), [[t, 5000]], to="+" * 12),
    ):
        value = ask(1)
        assert value == ask(1) == pickle.loads(pickle.dumps(value)) != ask(2)
    starts = [hopmap.annealing(ring(2), [[1, 9]], state, "++") for state in ("++", "--")]
    assert starts[0] != starts[1]
