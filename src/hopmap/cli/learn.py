"""``hopmap learn``."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hopmap.api.learning import compare_rules, learn, unlearn
from hopmap.asks.question import Problem
from hopmap.cli import options, sources
from hopmap.cli.output import save, show
from hopmap.course.problems import problem_text
from hopmap.discrete.build import KEYS, PATTERN_KEYS
from hopmap.discrete.learning import rules
from hopmap.discrete.learning.report import Learning, capacity_section
from hopmap.discrete.temperature.report import TRAINING_KEYS, Training
from hopmap.errors import InputError, located
from hopmap.networks.build import read_key
from hopmap.networks.network import Network
from hopmap.read.keys import plain_name
from hopmap.read.numbers import read_whole
from hopmap.text.document import Paragraph
from hopmap.text.formats import Document
from hopmap.text.style import Style

_RULE_OPTIONS = {
    "start": "Where delta or kinzel starts: zero, hebb, gaussian, a matrix or a file.",
    "seed": "For Gaussian weights, and for the random starts of unlearning.",
}
_BOLTZMANN_OPTIONS = {
    "data": "For the rule boltzmann: visible states; by default a question's, or the patterns.",
    "epochs": "How many exact steps it takes; 100 by default.",
    "decimals": "What it rounds the weights to after each; 6 by default.",
    "temperature": "Its temperature; 1 by default.",
}
_FOREIGN = {*options.NETWORK_OPTIONS, *options.CONVENTION_OPTIONS}.difference(KEYS)


@click.command("learn", cls=options.Command)
@click.argument("words", nargs=-1, metavar="FILE-OR-PATTERNS")
@click.option("--compare", is_flag=True, help="Compare the rules, though the file names one.")
@options.text_options(_RULE_OPTIONS | _BOLTZMANN_OPTIONS)
@click.option(
    "--unlearn", "steps", is_flag=False, flag_value="", metavar="[N]", help="Unlearn, in N steps."
)
@click.option(
    "--rate", "--epsilon", help="The rate ε of unlearning or of boltzmann; 0.1 by default."
)
@click.option("--starts", help="The states that unlearning starts from; by default, seeded ones.")
@click.option("--expected", is_flag=True, help="Unlearn by the exact mean step over all starts.")
@click.option("--count", help="With --size alone: a number of patterns, for the capacity table.")
@click.option("-o", "--output", type=Path, help="Write the learned network as a problem file.")
@click.option("--chart", type=Path, help="Draw the rule boltzmann's divergence into this file.")
@options.network_options(*_FOREIGN, *_RULE_OPTIONS)
@options.shared("format", "digits", "language", "force", "encoding")
def command(
    words: tuple[str, ...], output: Path | None, chart: Path | None, format: str, **keys: Any
) -> None:
    """Trace a learning rule or unlearning or, with no rule named, compare the rules.

    \b
      hopmap learn ++--+ +-+-- --rule storkey -o net.toml
      hopmap learn net.toml --unlearn 5 --rate 0.05
      hopmap learn net.toml --add x.txt --rule hebb -o larger.toml
      hopmap learn xor-one-hidden --rule boltzmann --epochs 1000 --chart falling.svg
      hopmap learn --size 100 --count 15
    """
    force = keys.pop("force")
    keys = {key: value for key, value in options.given(keys).items() if value is not False}
    try:
        if words or keys.keys() & {"patterns", "weights", "objective", "puzzle", "distances"}:
            problem, report = _learned(words, keys)
        else:
            problem, report = Problem(network=Network()), _capacity(keys)
    except rules.UnstorableError as error:
        show([Paragraph(f"Impossible: {error}")], format)
        raise click.exceptions.Exit(1) from None
    files: dict[Path, bytes | str] = {}
    if output:
        files[output] = _problem_file(report)
    if chart:
        files[chart] = _chart(report, chart, problem)
    show(report.blocks(), format)
    if files:
        save(files, problem.inputs, force)


def _learned(words: tuple[str, ...], keys: dict[str, Any]) -> tuple[Problem, Document]:
    if "count" in keys:
        raise InputError("--count goes with --size alone. Here the patterns are counted.")
    file = words[0] if len(words) == 1 and sources.is_problem(words[0]) else None
    if words and not file:
        keys["patterns"] = " ".join([*words, keys.get("patterns", "")]).strip()
    settings, unlearning = _taken_out(keys, is_saved=file is not None)
    problem = sources.problem_from(file, keys)
    if "add" in settings:
        settings["add"] = sources.contents(settings["add"], keys.get("encoding"))
    if sources.names_a_file(settings.get("start", "")):
        problem = replace(problem, inputs=(*problem.inputs, Path(settings["start"])))
        settings["start"] = sources.contents(settings["start"], keys.get("encoding"))
    if unlearning:
        return problem, _unlearned(problem, settings, digits=keys.get("digits"), **unlearning)
    job = compare_rules if "compare" in keys else learn
    return problem, job(problem, digits=keys.get("digits"), **settings)


def _taken_out(keys: dict[str, Any], is_saved: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the options of a rule and those of unlearning. The network's are left in `keys`."""

    def taken(*names: str) -> dict[str, Any]:
        return {name: keys.pop(name) for name in names if name in keys}

    rule = plain_name(keys.get("rule"))
    if rule.startswith("unlearn"):
        del keys["rule"]
        keys.setdefault("steps", "")
    settings = taken(*rules.KEYS, *(TRAINING_KEYS if rule == "boltzmann" else _BOLTZMANN_OPTIONS))
    unlearning = taken("steps", "rate", "starts", "expected")
    if "rule" in settings and list(unlearning) == ["rate"]:
        raise InputError(
            "--rate is for unlearning. Add --unlearn; a rule's own rate is --scale, or --step."
        )
    if "compare" in keys and (unlearning or "rule" in settings):
        other = "unlearning" if unlearning else "--rule"
        raise InputError(f"--compare covers every rule. Leave out {other}, or --compare.")
    if "rule" in settings or not unlearning:
        # These are for the rule that is about to run, whatever weights the network has now.
        settings |= taken("scale", "diagonal")
    if is_saved:  # It gives its weights, so the rule that is about to run must store what is added.
        settings |= taken(*PATTERN_KEYS)
    return settings, unlearning


def _unlearned(
    problem: Problem, settings: dict[str, Any], steps: str = "", **keys: Any
) -> Learning:
    """A rule that is named makes the weights that unlearning starts from."""
    seed = settings.get("seed")
    if not rules.is_gaussian(settings.get("start")):
        settings.pop("seed", None)
    elif "expected" in keys:
        seed = None
    if not (of_rule := settings.keys() - PATTERN_KEYS):
        return unlearn(problem, steps or None, seed=seed, **settings, **keys)
    if not isinstance(first := learn(problem, **settings), Learning):
        raise InputError(f"--{min(of_rule)} belongs to a rule. Name it, as in --rule delta.")
    return unlearn(replace(problem, network=first.network), steps or None, seed=seed, **keys)


def _capacity(keys: dict[str, Any]) -> Document:
    if plain_name(keys.get("rule", "")) == "boltzmann":
        raise InputError("boltzmann needs weights to start from. Give --weights or a problem file.")
    if (size := read_key(keys, "size", read_whole, 2)) is None:
        raise InputError("give patterns or a problem file; or --size, for the capacity alone.")
    own = {"size", "count", "digits", "language", "encoding", *options.CONVENTION_OPTIONS}
    if extra := sorted(keys.keys() - own):
        name = "unlearn" if extra[0] == "steps" else extra[0]
        raise InputError(f"--{name} needs patterns. Give some, or leave it out.")
    problem = sources.problem_from(None, keys | {"size": None}, kinds=["none"])
    count = read_key(keys, "count", read_whole, 1)
    style = Style(digits=keys.get("digits"), locale=problem.locale)
    return Document(capacity_section(problem.network, size, count, style), style)


def _problem_file(report: Document) -> str:
    """The file gives the weights themselves, so the conventions that made them go in a note."""
    if not isinstance(report, Learning):
        raise InputError("-o writes one network. Name its rule, as in --rule hebb.")
    network = report.network
    stated = network.conventions.stated - {"scale", "diagonal"}
    fixed = replace(network, recipe=None, conventions=replace(network.conventions, stated=stated))
    note = f"Learned. {network.statement()}" if network.recipe else "After unlearning."
    if isinstance(report, Training):
        note = str(report.summary)
    return problem_text(Problem(network=fixed, note=note))


def _chart(report: Document, path: Path, problem: Problem) -> bytes | str:
    if not (path.suffix and isinstance(report, Training)):
        raise InputError("--chart draws --rule boltzmann, into a file such as falling.svg.")
    from hopmap.figures.options import Options
    from hopmap.figures.views.temperature import divergence

    with located(path):
        return divergence(report, Options(locale=problem.locale)).render(path.suffix)
