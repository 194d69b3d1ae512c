"""The report of `analyze` on a MAXNET."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from hopmap.asks.report import Request, asked_starts, sections
from hopmap.competitive.maxnet import working
from hopmap.competitive.maxnet.iteration import decision
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winner import Contest, safe_range
from hopmap.text.document import Block, Paragraph
from hopmap.text.message import say, together
from hopmap.text.values import Text

RANGE_HEADING = say("The range of $ε$")

Sections = dict[Text, Callable[[], Iterable[Block]]]


def report(network: Maxnet, request: Request) -> list[Block]:
    runs = [(network, {"start": network.inputs})] if network.inputs else []
    runs += asked_starts(network, request.questions, "start")
    opening = [*network.blocks(), Paragraph(network.stated("clip"))]
    if not runs:
        return [
            *opening,
            Paragraph(say("To see a run, give 'inputs', or a question with a 'start'.")),
        ]
    sizes = sorted({len(arguments["start"]) for _, arguments in runs})
    ranges: Sections = {
        RANGE_HEADING: lambda: [x for n in sizes for x in range_section(network, n)]
    }
    return [*opening, *sections(ranges | run_sections(network, runs))]


def range_section(network: Maxnet, size: int) -> Iterator[Block]:
    safe = safe_range(network, size)
    headline = say(
        "With $M = {size}$, the largest of any non-negative inputs wins in this range: {range}.",
        size=size,
        range=safe,
    )
    inside = say("$ε = {epsilon}$ is in that range.", epsilon=network.epsilon)
    verdict = working.epsilon_warning(network, safe) or inside
    yield Paragraph(together(headline, verdict if network.epsilon else None))
    yield from working.epsilon_range(network, safe, size)


def run_sections(network: Maxnet, runs: Iterable[tuple[Maxnet, dict[str, Any]]]) -> Sections:
    parts: Sections = {}
    for number, (varied, arguments) in enumerate(runs, 1):
        state = arguments.get("state")
        start = varied.start_of(state, arguments.get("start"))
        is_short = len(state or start) <= 2 * working.MOST_UNITS_SHOWN
        title = say("Run {number}: from {start}", number=number, start=state or start)
        parts[title if is_short else say("Run {number}", number=number)] = partial(
            _run, network, varied, start
        )
    return parts


def _run(usual: Maxnet, network: Maxnet, start: Scores) -> Iterator[Block]:
    keys, contest = network.convention_keys, Contest(network, start)
    if network.settings(*keys) != usual.settings(*keys):
        yield Paragraph(network.stated(*keys))
    yield Paragraph(together(working.outcome_sentence(contest), working.warning(contest)))
    is_small = len(start) <= working.MOST_UNITS_SHOWN
    if network.epsilon is None:
        if is_small:
            yield Paragraph(say("The competition starts from the scores, $a(0) = {a}$.", a=start))
        return
    yield Paragraph(working.ending_sentence(network, start))
    if is_small:
        steps = found.step if (found := decision(network, start)) else 0
        if not (steps and network.conventions.clip):
            steps = max(steps, working.STEPS_OF_NO_END)
        yield working.iteration_table(network, start, steps)
    if is_small and not network.conventions.clip:
        yield from working.closed_form(network, None, start=start)
