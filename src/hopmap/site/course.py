"""What a site offers for practice: a lecturer's problems, or a course through the chapter."""

from collections.abc import Sequence
from dataclasses import dataclass

from hopmap.asks.question import Problem, read_question
from hopmap.course.problems import example_path, load
from hopmap.text.message import say
from hopmap.text.values import Text


@dataclass(frozen=True)
class Exercise:
    title: Text | str
    problem: Problem


@dataclass(frozen=True)
class Topic:
    title: Text | str
    exercises: Sequence[Exercise]


def own_course(problems: Sequence[Problem]) -> list[Topic]:
    titles = (x.title or say("Problem {number}", number=n) for n, x in enumerate(problems, 1))
    return [Topic(x, [Exercise(x, each)]) for x, each in zip(titles, problems, strict=True)]


def _on(example: str, title: Text, *asked: dict[str, object]) -> Exercise:
    """Return questions about the network of a worked example."""
    network = load(example_path(example)).network
    questions = (
        read_question({"id": id, **x}, network) for id, x in zip("abcdef", asked, strict=False)
    )
    return Exercise(title, Problem(network=network, questions=tuple(questions)))


def bundled_course() -> list[Topic]:
    return [
        Topic(say("Fields and energy"), _fields_and_energy()),
        Topic(say("Storing patterns"), _storing_patterns()),
        Topic(say("Boltzmann machines"), _boltzmann_machines()),
        Topic(say("BAM and Hamming nets"), _other_networks()),
    ]


def _fields_and_energy() -> list[Exercise]:
    return [
        _on(
            "yegnanarayana-three-unit",
            say("Three units"),
            {"ask": "field", "state": "101"},
            {"ask": "step", "state": "101", "update": "synchronous"},
            {"ask": "energies"},
            {"ask": "stable_states"},
        ),
        _on(
            "three-unit-transition-tree",
            say("One unit at a time"),
            {"ask": "field", "state": "110"},
            {"ask": "energy_change", "state": "110", "unit": 3},
            {"ask": "transition", "state": "110"},
            {"ask": "ground_states"},
        ),
        _on(
            "objective-one-of-three",
            say("From an energy to a network"),
            {"ask": "weights"},
            {"ask": "thresholds"},
            {"ask": "ground_states"},
        ),
    ]


def _storing_patterns() -> list[Exercise]:
    return [
        _on(
            "three-unit-one-pattern",
            say("One pattern"),
            {"ask": "weights"},
            {"ask": "energy", "state": "-++"},
            {"ask": "stable_states"},
        ),
        _on(
            "five-unit-order-dependent",
            say("Two patterns"),
            {"ask": "weights"},
            {"ask": "field", "state": "11111"},
            {"ask": "recall", "state": "11111", "order": [1, 2, 3, 4, 5]},
            {"ask": "stable", "state": "01101"},
        ),
        _on(
            "design-inequalities-101",
            say("Weights from inequalities"),
            {"ask": "inequalities", "patterns": ["101"]},
            {"ask": "storable", "patterns": ["101", "011"]},
        ),
    ]


def _boltzmann_machines() -> list[Exercise]:
    return [
        _on(
            "three-units-three-temperatures",
            say("A step at a temperature"),
            {"ask": "field", "state": "011"},
            {"ask": "firing", "state": "011", "unit": 1, "temperature": 1},
            {"ask": "transition", "state": "011", "to": "010", "temperature": 1},
        ),
        _on(
            "sampled-run",
            say("The long run"),
            {"ask": "energy", "state": "110"},
            {"ask": "partition", "temperature": 2},
            {"ask": "stationary", "state": "110", "temperature": 2},
        ),
    ]


def _other_networks() -> list[Exercise]:
    return [
        _on(
            "bam-two-pairs",
            say("Two layers"),
            {"ask": "weights"},
            {"ask": "field", "x": "+-+-++"},
            {"ask": "step", "x": "+-+-++"},
        ),
        _on(
            "hamming-hagan-fruit",
            say("The nearest pattern"),
            {"ask": "scores", "state": "---"},
            {"ask": "activations", "state": "---", "steps": 1},
            {"ask": "winner", "state": "---"},
        ),
    ]
