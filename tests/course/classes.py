"""Simulated exams and classes: right answers, named mistakes, slips, guesses and fillers."""

import csv
import json
import random
from dataclasses import replace

import hopmap
from hopmap.asks.question import evaluate
from hopmap.exact.matrix import Matrix
from hopmap.marking.verdicts import Search

CONVENTIONS = {"tie": "keep", "scale": "1", "diagonal": "zero", "firing": "glauber"}


def exam_text(rng, size=5, stated=True):
    """Return a problem file with 20 questions of every common sort."""
    units = rng.choice(["binary", "bipolar"])

    def state():
        return "".join(rng.choice("01") for _ in range(size))

    a, b, c, unit = state(), state(), state(), rng.randint(1, size)
    flipped = a[: unit - 1] + "10"[int(a[unit - 1])] + a[unit:]
    network = {
        "units": units,
        "patterns": [state() for _ in range(3)],
        "thresholds": [rng.randint(-3, 3) / 2 for _ in range(size)],
        **(CONVENTIONS if stated else {}),
    }
    questions = [
        {"ask": "weights"},
        {"ask": "field", "state": a},
        {"ask": "field", "state": b, "unit": unit},
        {"ask": "energy", "state": a},
        {"ask": "energy", "state": b},
        {"ask": "energy_change", "state": a, "unit": unit},
        {"ask": "stable", "state": c},
        {"ask": "step", "state": a, "update": "synchronous"},
        {"ask": "step", "state": b, "unit": unit},
        {"ask": "trajectory", "state": b, "update": "sequential"},
        {"ask": "recall", "state": c, "update": "sequential"},
        {"ask": "stable_states"},
        {"ask": "spurious"},
        {"ask": "attractors", "update": "synchronous"},
        {"ask": "expected_steps", "state": a},
        {"ask": "firing", "state": a, "unit": unit, "temperature": 4},
        {"ask": "transition", "state": a, "to": flipped, "temperature": 4},
        {"ask": "transition", "state": b},
        {"ask": "partition", "temperature": 5},
        {"ask": "stationary", "state": c, "temperature": 5},
    ]
    tables = [("[network]", network), *(("[[question]]", keys) for keys in questions)]
    return "\n".join(
        "\n".join([header, *(f"{key} = {json.dumps(value)}" for key, value in keys.items()), ""])
        for header, keys in tables
    )


def shown(truth, value, digits=2):
    return truth.ask.kind_of(value).show(value, truth.style(digits))


def guess(rng, truth, digits=2):
    """Return an answer that looks like the value: the same text with other digits and marks."""
    text = shown(truth, truth.value, digits)
    if isinstance(truth.value, bool):
        return str(not truth.value)
    if truth.ask.name in ("firing", "transition", "stationary") and "." in text:
        return f"{rng.random():.{digits}f}"
    if truth.ask.name in ("energy", "energy_change", "field", "expected_steps", "partition"):
        numbers = [str(rng.randint(-20, 20) / 2) for _ in text.split(",")]
        return ", ".join(numbers)
    if truth.ask.name == "weights":
        return text.replace("1", rng.choice("23"), 1)
    marks, size = truth.network.units.marks, truth.network.size
    words = text.replace("{", "{ ").replace("(", "( ").split(" ")
    return " ".join(
        "".join(rng.choices(marks, k=size)) + word[size:]
        if len(word) >= size and set(word[:size]) <= set(marks)
        else word
        for word in words
    )


def write_class(folder, students, variants, seed, stated=True):
    """Write the variants and `answers.csv`. A fifth of the answers have a cause, a tenth none."""
    rng, searches = random.Random(seed), []
    for number in range(1, variants + 1):
        path = folder / f"variant-{number:02}.toml"
        path.write_text(exam_text(rng, stated=stated))
        problem = hopmap.load(path)
        searches.append([Search(evaluate(problem.network, q)) for q in problem.questions])
    rows = [["student", "variant", *range(1, 21)]]
    for number in range(students):
        answers = [_answer(rng, search) for search in searches[number % variants]]
        rows.append([f"s{number:03}", number % variants + 1, *answers])
    with (folder / "answers.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    return folder / "answers.csv"


def _answer(rng, search):
    truth, luck = search.truth, rng.random()
    if luck < 0.1:
        return guess(rng, truth)
    return mistaken(rng, search) if luck < 0.3 else shown(truth, truth.value)


def mistaken(rng, search):
    """Return the answer with one named mistake, if any changes it."""
    for mistake in rng.sample(search.mistakes, len(search.mistakes)):
        if attempts := search.wrong((mistake,)):
            return shown(search.truth, attempts[0].value)
    return shown(search.truth, search.truth.value)


def worked_with(problem, **changes):
    """Return the paper of a student who works faultlessly on a network with other parameters."""
    network = replace(problem.network, recipe=None, **changes)
    truths = (evaluate(network, question) for question in problem.questions)
    return [shown(truth, truth.value, 4) for truth in truths]


def with_one_slip(rng, problem):
    """One weight is off by 1 or 2, and all else follows from that."""
    rows = [list(row) for row in problem.network.weights]
    i, j = rng.sample(range(len(rows)), 2)
    rows[i][j] = rows[j][i] = rows[i][j] + rng.choice([-2, -1, 1, 2])
    return worked_with(problem, weights=Matrix.of(rows))


def with_thresholds_added(rng, problem):
    return worked_with(problem, thresholds=tuple(-t for t in problem.network.thresholds))


def with_trivial_weights(rng, problem):
    """Zeros, the identity or ones for the weights, and whatever follows from them."""
    size, entry = problem.network.size, rng.choice([(0, 0), (1, 0), (0, 1)])
    rows = [[entry[i != j] for j in range(size)] for i in range(size)]
    return worked_with(problem, weights=Matrix.of(rows))


def with_copies(rng, problem):
    """Zeros for numbers, and the sheet's own states and patterns for the rest."""
    network = problem.network

    def filler(truth):
        state, value = truth.arguments.get("state"), truth.value
        fillers = {
            "weights": "; ".join([" ".join("0" * network.size)] * network.size),
            "field": " ".join("0" * network.size) if isinstance(value, list) else "0",
            "stable": "yes",
            "step": state,
            "recall": state,
            "trajectory": " ".join([state or ""] * network.size),
            "stable_states": " ".join(network.patterns),
            "attractors": " ".join(network.patterns),
            "spurious": "none",
            "firing": "0.5",
            "transition": "0.5" if "to" in truth.arguments else f"{state}: 1",
        }
        return fillers.get(truth.ask.name, "0")

    return [filler(evaluate(network, question)) for question in problem.questions]


def with_guesses(rng, problem):
    truths = [evaluate(problem.network, question) for question in problem.questions]
    size = problem.network.size
    weights = "; ".join(" ".join(rng.choices(["-3", "-1", "1", "3"], k=size)) for _ in range(size))
    toss = rng.choice(["yes", "no"])
    own = {"weights": weights, "stable": toss}
    return [own.get(truth.ask.name) or guess(rng, truth) for truth in truths]


STUDENTS = (with_copies, with_trivial_weights, with_guesses, with_one_slip, with_thresholds_added)


def simulated_marks(folder, quizzes, seed):
    """Return, for each sort of student, their marks in each of some random quizzes."""
    rng, papers = random.Random(seed), {student: [] for student in STUDENTS}
    for number in range(quizzes):
        (folder / "quiz.toml").write_text(exam_text(rng, size=4 + number % 2))
        problem = hopmap.load(folder / "quiz.toml")
        rows = [[student.__name__, *student(rng, problem)] for student in STUDENTS]
        with (folder / "answers.csv").open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([["student", *range(1, 21)], *rows])
        grades = hopmap.grade(problem, folder / "answers.csv")
        for student in STUDENTS:
            papers[student].append(grades.students[student.__name__])
    return papers


def mean_share(papers):
    marks = [mark for paper in papers for mark in paper]
    return sum(mark.points or 0 for mark in marks) / sum(mark.most for mark in marks)
