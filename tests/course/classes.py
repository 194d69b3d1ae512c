"""A simulated exam and class: most answers right, some with a named mistake, some guessed."""

import csv
import json
import random

import hopmap
from hopmap.asks.question import evaluate
from hopmap.marking.search import Search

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
    if luck < 0.3:
        for mistake in rng.sample(search.mistakes, len(search.mistakes)):
            if attempts := search.wrong((mistake,)):
                return shown(truth, attempts[0].value)
    return shown(truth, truth.value)
