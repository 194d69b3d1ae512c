"""A large course: an exam's PDFs, and the usual class, file and schedule beside ten times each."""

from functools import partial
from operator import call
from pathlib import Path
from random import Random

import numpy as np

import hopmap
from tests.benchmarks.harness import Case, Job
from tests.benchmarks.networks import glass, hopfield
from tests.course.classes import exam_text, write_class

VARIANTS = 60


def variants(size, seed):
    """Of 20 questions on five units, each with its sheet and solutions."""
    Path("net.toml").write_text(exam_text(Random(seed)), encoding="utf-8")
    return (lambda: hopmap.exam("net.toml", size, seed).save(f"exam-{seed}"),)


def whole_exam(size, seed):
    """Of four problems, with every sheet, its solutions, all.pdf and the key."""
    return (lambda: hopmap.exam(hopmap.example("whole-exam"), size, seed).save(f"whole-{seed}"),)


def students(size, seed):
    """With 20 answers each, 30% of them wrong. Marks and feedback are written."""
    answers = write_class(Path(), size, min(size, VARIANTS), seed)
    return (partial(hopmap.grade, ".", answers, f"marks-{seed}.xlsx"),)


def questions_in_a_file(size, seed):
    network, mark, questions = exam_text(Random(seed)).partition("[[question]]")
    Path("net.toml").write_text(network + (mark + questions) * (1 + (size - 1) // 20), "utf-8")
    return (lambda: str(hopmap.check("net.toml")),)


def weights_in_a_file(size, seed):
    """As NumPy saves them, with 19 digits."""
    units = round(size**0.5)
    np.savetxt(
        "weights.csv", np.random.default_rng(seed).normal(size=(units, units)), delimiter=","
    )
    return (lambda: hopmap.energy(hopfield(Path("weights.csv"), [0] * units), "+" * units),)


def stages_of_a_schedule(size, seed):
    """Each of ten steps, on eight units."""
    network = hopfield(*glass(8, seed))
    schedule = [(f"{200 * stage}/{size}", 10) for stage in reversed(range(size))]
    return (lambda: hopmap.annealing(network, schedule, to="+" * 8).digits(5),)


def tenfold(family, size):
    return [Case(family, size, [1]), Case(family, 10 * size, [1])]


GROWTH = [
    *tenfold(students, 500),
    *tenfold(questions_in_a_file, 200),
    *tenfold(weights_in_a_file, 25_000),
    *tenfold(stages_of_a_schedule, 500),
]
JOBS = [
    Job("exam", call, [Case(each, VARIANTS, [1]) for each in (variants, whole_exam)]),
    Job("growth", call, GROWTH),
]
