"""``hopmap check``, and what it and ``ask`` add to a recall."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from glob import escape, glob
from typing import Any, TypeVar

import click

from hopmap.api.sources import is_file
from hopmap.asks.ask import Quantity
from hopmap.asks.catalogue import find_ask
from hopmap.asks.estimates import DEFAULT_RUNS, RUNS
from hopmap.asks.question import Evaluation, Problem, ProblemSet, Question
from hopmap.cli import options, sources
from hopmap.cli.output import show, show_file
from hopmap.discrete.network import Hopfield
from hopmap.errors import HopmapError, InputError, LimitError
from hopmap.marking.report import Checked, check_problem, check_report, tally, verdict_table
from hopmap.networks.network import Network
from hopmap.text.document import Block, Paragraph, styled_blocks
from hopmap.text.formats import json_text
from hopmap.text.message import together
from hopmap.text.values import LONGEST_STATE, Text


@click.command("check", cls=options.Command)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.shared("conventions", "format", "digits", "encoding")
def command(files: tuple[str, ...], format: str, digits: int | None, **keys: Any) -> None:
    """Give a verdict on each question that has an answer, and the value of each that has none.

    A folder stands for its .toml files. The exit status is 1 if an answer is wrong or unreadable,
    or depends on a convention that the file does not state. To check one answer without a file,
    use ask --answer.
    """
    checked, faults = [], []
    for name in (name for file in files for name in _expanded(file)):
        try:
            problem = sources.problems_from(name, keys)
            checked.append((name, problem, _checked(problem)))
        except HopmapError as error:
            faults.append(str(error))
    results = [result for _, _, group in checked for result in group]
    if checked and format == "json":
        records = [{"file": name, **r.record(digits)} for name, _, group in checked for r in group]
        show_file(json_text(records))
    elif checked and format == "csv":
        show([verdict_table(((name, group) for name, _, group in checked), digits)], format)
    elif checked:
        blocks = [block for each in checked for block in _report(*each, digits)]
        if len(checked) > 1:
            blocks.append(Paragraph(f"In all, {tally(results)}"))
        show(blocks, format)
    if faults:
        raise InputError("\nhopmap: ".join(faults))
    if not all(results):
        raise click.exceptions.Exit(1)


def _checked(source: Problem | ProblemSet) -> list[Checked]:
    def check(problem: Problem, question: Question) -> Checked:
        return check_problem(replace(problem, questions=(question,), inputs=source.inputs))[0]

    return [
        or_estimated(partial(check, problem), problem.network, question)
        for problem in source.problems
        for question in problem.questions
    ]


def _report(
    name: str, source: Problem | ProblemSet, results: list[Checked], digits: int | None
) -> list[Block]:
    """Return the verdicts, and then what each recall of a picture or a long state reached."""
    blocks = check_report(name, source, results, digits)
    for result in results:
        if is_hard_to_read(result.truth.network):
            reached, pictures = ending_of(result.truth)
            said = [Paragraph(together(f"{result.id}:", reached))] if reached else []
            blocks += styled_blocks([*said, *pictures], result.style(digits))
    return blocks


def _expanded(file: str) -> list[str]:
    """Windows shells leave *.toml to the program."""
    if is_file(file):
        return [file]
    in_folder = glob(f"{escape(file)}/*.toml") if file else []  # noqa: PTH207
    return sorted(in_folder or glob(file)) or [file]  # noqa: PTH207


Result = TypeVar("Result")


def or_estimated(job: Callable[[Question], Result], network: Network, question: Question) -> Result:
    """Do `job` or, past the exact limit of a recall, do it for an estimate that judges nothing."""
    try:
        return job(question)
    except LimitError:
        ask = find_ask(question.ask, network)
        if (
            ask.gives is not Quantity.END
            or RUNS not in ask.arguments
            or "runs" in question.arguments
        ):
            raise
    arguments = {**question.arguments, "runs": DEFAULT_RUNS}
    return job(replace(question, arguments=arguments, tolerance=None))


def ending_of(truth: Evaluation) -> tuple[Text | None, list[Block]]:
    """Return the sentence on which pattern a recall reached, and the pictures of it."""
    network = truth.network
    if not (truth.ask.gives is Quantity.END and isinstance(network, Hopfield)):
        return None, []
    from hopmap.discrete.dynamics.ending_working import pictures, reached

    return reached(network, truth.value), pictures(network, truth.arguments["state"], truth.value)


def is_hard_to_read(network: Network) -> bool:
    """Whether a state's text alone does not show a reader which pattern it is."""
    if not isinstance(network, Hopfield):
        return False
    return bool(network.shape or any(network.labels) or network.size > LONGEST_STATE)
