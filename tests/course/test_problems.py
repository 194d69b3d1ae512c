from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

import hopmap
from hopmap.course.problems import example_paths, problem_text
from hopmap.networks.build import keys_of

NETWORK = '[network]\nunits = "binary"\nweights = [[0, 1, 0], [1, 0, 2], [0, 2, 0]]\n'
QUESTION = '[[question]]\nask = "transition"\n'


@pytest.fixture
def refusal(run):
    def check(text):
        Path("net.toml").write_bytes(text.encode() if isinstance(text, str) else text)
        result = run("check net.toml")
        assert (result.exit_code, result.stdout) == (2, "")
        assert result.stderr.startswith("hopmap: net.toml: ")
        return result.stderr

    return check


@pytest.mark.parametrize(
    ("slip", "corrected"),
    [
        (QUESTION + "state = 011", 'state = "011"'),
        (QUESTION + "state = -++  # start\n", 'state = "-++"  # start'),
        (QUESTION + "answer = 1/3\nstate = 011\n", 'answer = "1/3"'),
        (QUESTION + "answer = 0,23\n", "answer = 0.23"),
        (QUESTION + "answer = True\n", "answer = true"),
        ("patterns = [011, 010]\n", 'patterns = ["011", "010"]'),
        ("thresholds = [1/3, .5, −2]\n", 'thresholds = ["1/3", 0.5, -2]'),
        ("thresholds = [-0,1, -0,2, 0,7]\n", "thresholds = [-0.1, -0.2, 0.7]"),
        ("thresholds = [0,05; 1; 2]\n", "thresholds = [0.05, 1, 2]"),
        ("thresholds = [1 2 3]\n", 'thresholds = "[1 2 3]"'),
        ("tie = “on”\n", 'tie = "on"'),
        ("tie: on\n", 'tie = "on"'),
    ],
)
def test_a_slip_shows_the_corrected_line(refusal, slip, corrected):
    assert refusal(NETWORK + slip).rstrip().endswith(f"\n    {corrected}")


def test_a_decimal_comma_cannot_add_units_unnoticed(refusal):
    text = '[network]\nunits = "binary"\nweights = { w12 = 1 }\nthresholds = [0,5, 0,2]\n'
    assert "thresholds = [0.5, 0.2]" in refusal(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (NETWORK.replace("[1, 0, 2]", "[1, 0]"), "weights: row 2: it has 2 columns"),
        (NETWORK + "tresholds = [0, 0, 0]", "Did you mean 'thresholds'?"),
        (NETWORK + "thresholds = [0, 0]", "thresholds: found 2 values"),
        (NETWORK + "thresholds = [0, 0, nan]", "thresholds: NaN is not a finite number"),
        (NETWORK + "thresholds = [0, 0, 1e999999999]", "the limit is 4,000 digits"),
        (NETWORK + QUESTION + 'state = "01"', "question 1: state: '01' has 2 units, but 3"),
        (NETWORK + QUESTION + 'state = "011"\ntemperature = -1', "temperature: -1 is negative"),
        (NETWORK + QUESTION + "state = [0, -1, 1]", "? for a missing entry"),
        (NETWORK + QUESTION, "transition needs 'state'"),
        (NETWORK.replace('units = "binary"', ""), "units: it is missing"),
        (NETWORK.encode("utf-16"), "--encoding"),
        ("", "one [network] table"),
    ],
)
def test_bad_input_names_the_file_the_key_and_the_remedy(refusal, text, words):
    assert words in refusal(text)


def test_letter_case_a_bom_and_files_beside_the_problem(tmp_path):
    (tmp_path / "w.csv").write_text("0;0,5\r\n0,5;0\r\n", encoding="utf-8-sig")
    (tmp_path / "a.pbm").write_bytes(b"P4 2 1\n\x80")
    (tmp_path / "b.pbm").write_text("P1 2 1 0 1")
    (tmp_path / "net.toml").write_text(
        '[Network]\nUNITS = "Bipolar"\nWeights = { File = "w.csv" }\nTie = "ON"\n'
        'patterns = [{ file = "a.pbm" }, { file = "b.pbm" }]',
        encoding="utf-8-sig",
    )
    network = hopmap.load(tmp_path / "net.toml").network
    assert network.weights[0][1] == Fraction(1, 2)
    assert (network.patterns, network.conventions.tie) == (("+-", "-+"), "on")


@pytest.mark.parametrize("name", example_paths())
def test_a_written_problem_reads_back(name, tmp_path):
    problem = replace(hopmap.example(name), title='"Žluť"\\\n\x7f')
    (tmp_path / "copy.toml").write_text(problem_text(problem), encoding="utf-8")
    copy = hopmap.load(tmp_path / "copy.toml")
    assert (copy.title, copy.questions) == (problem.title, problem.questions)
    for old, new in zip(problem.problems, copy.problems, strict=True):
        assert new.network.conventions == old.network.conventions
        assert old.network.kind == "none" or keys_of(new.network) == keys_of(old.network)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('```toml\n[network]\nunits = "binary"\n```', "Remove the lines of ```"),
        ('[network]\nunits\u00a0= "binary"', "no-break space"),
        ('[network]\runits = "binary"\r', "CR alone"),
        ('[network]\nunits = "binary"\npatterns = [[]]', "pattern 1: it is empty"),
        ('[network]\nweights = { file = "a\\u0000" }', "no file can have this name"),
        (f"{NETWORK}{QUESTION}decimals = 5000", "question 1: decimals"),
        (f'{NETWORK}[[question]]\nask = "weights"\nscale = "1/N"', "question 1: scale"),
        (f'{NETWORK}[[question]]\nask = "weights"\norder = [2]\nupdate = "random"', "no order"),
    ],
)
def test_what_is_hard_to_see_in_a_file_is_named(refusal, text, cause):
    assert cause in refusal(text)


def test_analyze_names_the_question_that_it_cannot_read(run):
    Path("net.toml").write_text(f'{NETWORK}[[question]]\nask = "annealing"\nschedule = "x"')
    assert "net.toml: question 1: schedule" in run("analyze net.toml").stderr
