"""The report of `analyze` on a MAXNET."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from hopmap.analysis import competition, growth
from hopmap.analysis.winners import Contest, Tie, named
from hopmap.errors import LimitError
from hopmap.models.maxnet import Maxnet, Scores
from hopmap.notation.document import Block, Lines, Paragraph
from hopmap.notation.numbers import shortened
from hopmap.notation.style import Style, counted
from hopmap.notation.working import Working
from hopmap.reports.analysis import Request
from hopmap.reports.asked import asked_starts
from hopmap.reports.sections import sections

RUNNING_ASKS = ("activations", "iterations", "winner", "steps_to_winner", "closed_form")


def report(network: Maxnet, request: Request) -> list[Block]:
    style = request.style
    runs = [(network, {"start": network.inputs})] * bool(network.inputs)
    runs += asked_starts(network, request.questions, RUNNING_ASKS, "start")
    sizes = sorted({len(arguments["start"]) for _, arguments in runs})
    opening = [*network.blocks(style), Paragraph(network.statement("clip"))]
    if not runs:
        return [*opening, Paragraph("To see a run, give 'inputs', or a question with a 'start'.")]
    ranges = {"Range of ε": lambda: [b for n in sizes for b in range_section(network, n, style)]}
    return [*opening, *sections(ranges | run_sections(network, runs, style))]


def range_section(network: Maxnet, size: int, style: Style) -> list[Block]:
    working = Working(style)
    safe = growth.epsilon_range(network, size, working=working)
    verdict = growth.epsilon_warning(network, size)
    if network.epsilon and not verdict:
        verdict = f"ε = {style.number(network.epsilon)} is in that range."
    headline = (
        f"With M = {size}, the range in which the largest of any inputs ≥ 0 wins: "
        f"{safe.text(style)}. {verdict}"
    )
    return [Paragraph(headline.strip()), *working.blocks]


def run_sections(
    network: Maxnet, runs: Iterable[tuple[Maxnet, dict[str, Any]]], style: Style
) -> dict[str, Callable[[], list[Block]]]:
    parts: dict[str, Callable[[], list[Block]]] = {}
    for varied, arguments in runs:
        state = arguments.get("state")
        start = competition.start_of(varied, state, arguments.get("start"))
        title = f"Input {state}" if state else f"From ({style.join(map(style.number, start))})"
        for key in network.convention_keys:
            if (value := varied.conventions.written(key)) != network.conventions.written(key):
                title = f"{shortened(title)}, with {key} = {str(value).lower()}"
        parts[title] = partial(_run, varied, start, style)
    return parts


def _run(network: Maxnet, start: Scores, style: Style) -> list[Block]:
    contest = Contest(network, start)
    leader, units = contest.leader(), named(network, contest.leaders)
    lines = [f"A tie of {units}." if isinstance(leader, Tie) else f"The winner is {units}."]
    lines += [leader.warning] * bool(leader.warning)
    is_small = len(start) <= competition.MOST_UNITS_SHOWN
    if network.epsilon is None:
        scores = [f"Scores: ({style.join(map(style.number, start))})."] * is_small
        return [Lines([*scores, *lines])]
    try:
        step = competition.deciding_step(network, start)
    except LimitError as error:
        step, ending = None, str(error)
    else:
        ending = (
            "Two or more activations stay positive at every step."
            if step is None
            else f"After {counted(step, 'step')} at most one activation is positive."
        )
    blocks: list[Block] = [Lines([*lines, ending])]
    if is_small:
        goes_on = not step or not network.conventions.clip
        steps = max(step or 0, competition.STEPS_OF_NO_END * goes_on)
        blocks.insert(0, competition.iteration_table(network, start, steps, style))
    if is_small and not network.conventions.clip:
        working = Working(style)
        growth.closed_form(network, start=start, working=working)
        blocks += working.blocks
    return blocks
