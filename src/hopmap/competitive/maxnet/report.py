"""The report of `analyze` on a MAXNET."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from hopmap.asks.report import Request, asked_starts, sections
from hopmap.competitive.hamming import matching
from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet import competition, growth
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winners import Contest, Tie, named
from hopmap.errors import LimitError
from hopmap.exact.states import State
from hopmap.read.numbers import shortened
from hopmap.text.document import Block, Paragraph
from hopmap.text.style import Style, counted
from hopmap.text.working import Working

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
    for number, (varied, arguments) in enumerate(runs, 1):
        state = arguments.get("state")
        start = competition.start_of(varied, state, arguments.get("start"))
        title = shortened(state or f"({style.join(map(style.number, start))})")
        for key in network.convention_keys:
            if (value := varied.conventions.written(key)) != network.conventions.written(key):
                title += f", with {key} = {str(value).lower()}"
        parts[f"Run {number}: from {title}"] = partial(_run, varied, state, start, style)
    return parts


def _run(network: Maxnet, state: State | None, start: Scores, style: Style) -> list[Block]:
    working = Working(style)
    is_small = len(start) <= competition.MOST_UNITS_SHOWN
    if is_small and isinstance(network, Hamming) and state and state.is_complete:
        found = style.join(map(str, matching.distances(network, state)))
        working.say(f"Distances: ({found}). Scores: ({style.join(map(style.number, start))}).")
    contest = Contest(network, start)
    leader, units = contest.leader(), named(network, contest.leaders)
    working.say(f"A tie of {units}." if isinstance(leader, Tie) else f"The winner is {units}.")
    if leader.warning:
        working.add(Paragraph(leader.warning))
    if network.epsilon is None:
        return working.blocks
    step, ending = _ending(network, start)
    working.say(ending)
    if is_small:
        goes_on = not step or not network.conventions.clip
        steps = max(step, competition.STEPS_OF_NO_END * goes_on)
        working.add(competition.iteration_table(network, start, steps, style))
    if is_small and not network.conventions.clip:
        growth.closed_form(network, start=start, working=working)
    return working.blocks


def _ending(network: Maxnet, start: Scores) -> tuple[int, str]:
    """Return the deciding step, or 0 if none is known, and a sentence on it."""
    try:
        step = competition.deciding_step(network, start)
    except LimitError as error:
        return 0, str(error)
    if step is None:
        return 0, "Two or more activations stay positive at every step."
    return step, f"After {counted(step, 'step')} at most one activation is positive."
