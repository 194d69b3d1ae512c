"""Every ask, view and command, small and large, through Python and through the command line."""

from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import click

import hopmap
from hopmap.asks.catalogue import asks_for
from hopmap.cli.main import COMMANDS
from hopmap.figures.options import VIEWS
from hopmap.networks.build import KINDS
from tests.benchmarks import samples
from tests.benchmarks.harness import HOPMAP, Row, command_seconds, figure, timed
from tests.benchmarks.samples import (
    bam,
    continuous,
    glass,
    hamming,
    maxnet,
    memory,
    one_unknown,
    rbm,
    salesman,
    wanted,
)
from tests.course.classes import exam_text, write_class

# (family, large size, calls). A call is a name and its arguments; a bare argument takes its value
# from the family.
ASKS = [
    (memory, 1000, "weights, thresholds, overlaps, field state, energy state, stable state"),
    (memory, 1000, "energy_change state unit=2, step state unit=2, transition state temperature"),
    (memory, 1000, "firing state unit=2 temperature, recall state update=sequential"),
    (memory, 1000, "trajectory state update=sequential, sample state temperature steps=999 seed=1"),
    (memory, 1000, "capacity estimate=gaussian error=0.01, bit_error size count"),
    (memory, 1000, "similarity state, recall state runs=200, absorption runs=50"),
    (memory, 1000, "load_curve size counts=5,50,100 runs=20 flips=2"),
    (memory, 100, "objective"),
    (memory, 12, "addable"),
    (memory, 64, "spurious"),
    (memory, 1000, "run_energies state update=sequential, connections"),
    (glass, 30, "stable_states, stable_count, ground_states"),
    (glass, 24, "levels"),
    (glass, 16, "energies"),
    (glass, 10, "arrows"),
    (glass, 24, "partition temperature, stationary state temperature"),
    (glass, 24, "mean_energy temperature, entropy temperature"),
    (glass, 20, "log_partition temperature, divergence data temperature"),
    (glass, 12, "learning_step data temperature"),
    (glass, 16, "attractors, absorption, basin to, expected_steps state, barrier state to"),
    (glass, 16, "radius to, recall_curve to, unlearning"),
    (glass, 12, "annealing schedule to"),
    (wanted, 30, "inequalities patterns, storable patterns, design patterns"),
    (wanted, 8, "general_solution patterns"),
    (one_unknown, 14, "stable_intervals"),
    (salesman, 5, "solutions, critical_penalty"),
    (bam, 1000, "weights, field x, step x, trajectory x, recall x, energy x y, stable x y"),
    (bam, 1000, "connections, unstable_pairs, capacity estimate=min(m,n)"),
    (bam, 36, "stable_states tie=coin, stable_count tie=coin, spurious tie=coin"),
    (bam, 16, "absorption, basin to"),
    (rbm, 784, "connections, field v, firing h, energy v h, free_energy v, stationary v"),
    (rbm, 784, "partition, log_partition, divergence data, learning_step data k=1 seed=1"),
    (rbm, 784, "mean_energy, entropy"),
    (hamming, 1000, "weights, biases, connections, scores state, distances state, epsilon_range"),
    (hamming, 1000, "winner state, steps_to_winner state, iterations state"),
    (hamming, 1000, "activations state steps=50, closed_form state clip=false"),
    (hamming, 18, "regions, region unit=1, ties"),
    (maxnet, 100, "winner, steps_to_winner, iterations steps=50, epsilon_range"),
    (maxnet, 100, "activations steps=50, closed_form clip=false, connections"),
    (continuous, 50, "energy state, step state steps=3, trajectory state, lyapunov"),
    (continuous, 20, "high_gain_states, connections"),
    (continuous, 4, "equilibria, equilibrium_count, stable_count"),
]
DRAWINGS = [
    (glass, 5, "map temperature, page"),
    (glass, 4, "cube, region"),
    (glass, 8, "network"),
    (glass, 14, "barriers"),
    (glass, 10, "landscape, run, table state"),
    (memory, 100, "load"),
    (glass, 12, "stationary, annealing schedule"),
    (memory, 30, "reach state"),
    (memory, 16, "recall"),
    (memory, 400, "patterns state, matrix, firing, capacity"),
    (bam, 4, "map, network"),
    (bam, 3, "page"),
    (bam, 400, "patterns state, matrix"),
    (bam, 40, "reach state"),
    (hamming, 12, "network"),
    (hamming, 100, "patterns state, matrix, maxnet state"),
    (maxnet, 8, "network, maxnet"),
    (rbm, 6, "network"),
    (rbm, 100, "matrix"),
    (continuous, 8, "network"),
    (continuous, 200, "matrix"),
    (continuous, 2, "portrait"),
]


@dataclass(frozen=True)
class Task:
    """``prepare(size, seed)`` writes the input, and returns a Python call and a command's words."""

    name: str
    large: int
    prepare: Callable

    def seconds(self):
        """Return the times of: small in Python, small as a command, then the same for large."""
        times = []
        for seed, size in enumerate([min(4, self.large)] * 2 + [self.large]):
            with TemporaryDirectory() as folder, chdir(folder):
                call, words = self.prepare(size, f"{self.name} {seed}")
                seconds = timed(call)[0]
                if seed:  # The first call takes the time of the imports.
                    times += [seconds, command_seconds(HOPMAP, *words)]
        return times


def _tasks(table, through_python, words):
    def task(family, large, name, *arguments):
        def prepare(size, seed):
            values = samples.write(family, size, seed)
            given = {k: v or values[k] for k, _, v in (a.partition("=") for a in arguments)}
            options = [f"--{key}={value}" for key, value in given.items()]
            return lambda: through_python(name, given), [*words(name), *options]

        kind = family(Random(0), 4)[0].get("kind", "hopfield")
        return Task(f"{kind} {name}", large, prepare)

    return [task(f, n, *call.split()) for f, n, calls in table for call in calls.split(", ")]


def _ask(name, arguments):
    return str(getattr(hopmap, name)(hopmap.load("net.toml"), **arguments))  # Digits are lazy.


def _draw(view, options):
    return hopmap.draw(hopmap.load("net.toml"), view, **options).save(_figure_file(view))


def _figure_file(view):
    return "out.html" if view == "page" else "out.svg"


def _command(line, write, large, call):
    def prepare(size, seed):
        values = write(size, seed)
        return lambda: call(values), line.format(size=size, values=values).split()

    return Task(line.split()[0], large, prepare)


def _network(family):
    return lambda size, seed: samples.write(family, size, seed)


def _questions(size, seed):
    Path("net.toml").write_text(exam_text(Random(seed), size), encoding="utf-8")


def _report(function, *arguments):
    return lambda _: function(hopmap.load("net.toml"), *arguments).render("text")


def _exam(count, seed):
    _questions(4, seed)
    return count


OTHER_COMMANDS = [
    _command(
        "analyze net.toml -T 0 -T 100", _network(glass), 16, _report(hopmap.analyze, [0, 100])
    ),
    _command("learn net.toml --compare", _network(memory), 40, _report(hopmap.compare_rules)),
    _command("check net.toml", _questions, 14, lambda _: str(hopmap.check("net.toml"))),
    _command(
        "design net.toml {values[patterns]}",
        _network(wanted),
        30,
        lambda values: hopmap.explain(hopmap.load("net.toml"), "design", **values).render("text"),
    ),
    _command(
        "sheet net.toml --solutions -o out.pdf",
        _questions,
        8,
        lambda _: hopmap.sheet("net.toml", solutions=True).save("sheet.pdf"),
    ),
    _command(
        "exam net.toml --variants {size} --seed 1 -o out",
        _exam,
        12,
        lambda count: hopmap.exam("net.toml", count, 1).save("exam"),
    ),
    _command(
        "grade . answers.csv -o out.xlsx",
        lambda size, seed: write_class(Path(), size, 4, seed),
        200,
        lambda answers: hopmap.grade(".", answers, "marks.xlsx"),
    ),
    _command("example queens-{size}", lambda size, _: f"queens-{size}", 6, hopmap.example),
]


@dataclass(frozen=True)
class Survey:
    """Times each task, and gives the page the median and the slowest. `names` must all be there."""

    name: str
    tasks: list[Task]
    names: list[str]

    def rows(self):
        faults = [f"{name}: no input" for name in {*self.names} - {t.name for t in self.tasks}]
        times = {}
        for task in self.tasks:
            try:
                times[task.name] = task.seconds()
            except (hopmap.HopmapError, RuntimeError) as error:
                faults.append(f"{task.name}: {error}")
            else:
                shown = "".join(f"{seconds:8.3f}" for seconds in times[task.name])
                click.echo(f"{task.name:30}{task.large:6}{shown}", err=True)
        medians = map(median, zip(*times.values(), strict=True))
        yield Row("everything", [f"median of {len(times)}", "", *map(figure, medians)])
        timed_tasks = [task for task in self.tasks if task.name in times]
        for task in sorted(timed_tasks, key=lambda task: -times[task.name][-1])[:4]:
            yield Row("everything", [task.name, task.large, *map(figure, times[task.name])])
        for fault in sorted(faults):
            yield Row("everything", [f"**{fault}**", *[""] * 5], fault=True)


JOBS = [
    Survey(
        "asks",
        _tasks(ASKS, _ask, lambda name: ["ask", "net.toml", name]),
        [f"{kind} {name}" for kind in KINDS for name in asks_for(kind)],
    ),
    Survey(
        "views",
        _tasks(DRAWINGS, _draw, lambda v: ["draw", "net.toml", "--view", v, "-o", _figure_file(v)]),
        [f"{kind} {name}" for name, view in VIEWS.items() for kind in view.kinds],
    ),
    Survey(
        "commands",
        OTHER_COMMANDS,
        [name for name in COMMANDS if name not in ("ask", "draw", "site")],
    ),
]
