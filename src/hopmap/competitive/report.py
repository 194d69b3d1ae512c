"""The report of `analyze` on a MAXNET or a Hamming net."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial

from hopmap.asks.report import Request, asked_starts, sections
from hopmap.competitive import asks, working
from hopmap.competitive.contest import Contest, contest_of
from hopmap.competitive.hamming import Hamming
from hopmap.competitive.kinds import with_ties_joined
from hopmap.competitive.maxnet import Maxnet
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formula import brief
from hopmap.text.message import say, together
from hopmap.text.values import Text


def report(network: Maxnet, request: Request) -> list[Block]:
    opening = [*network.blocks(), Paragraph(network.stated(*network.convention_keys))]
    asked = asked_starts(network, request.questions, "state", "start")
    runs = [(network, {}), *asked] if network.inputs else asked
    contests = [contest_of(varied, **given) for varied, given in runs]
    if isinstance(network, Hamming):
        sizes = {network.competitors}
    elif not (sizes := {len(contest.start) for contest in contests}):
        advice = say("To see a run, give 'inputs', or a question with a 'start'.")
        return [*opening, Paragraph(advice)]
    parts: dict[Text, Callable[[], Iterable[Block]]] = {
        say("The range of $ε$"): lambda: _ranges(network, sorted(sizes))
    }
    for number, ((_, given), contest) in enumerate(zip(runs, contests, strict=True), 1):
        source = given.get("state", contest.start)
        title = say("Run {number}: from {start}", number=number, start=source)
        if len(source) > 2 * working.MOST_UNITS_SHOWN:
            title = say("Run {number}", number=number)
        parts[title] = partial(_run, network, contest)
    if isinstance(network, Hamming):
        count = asks.connections(network)
        parts[say("All inputs")] = partial(_inputs, network)
        parts[say("Beside a Hopfield net")] = partial(working.connections, network, count)
    return [*opening, *sections(parts)]


def tables(network: Maxnet, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    if isinstance(network, Hamming):
        yield "inputs", partial(working.input_table, network)


def _ranges(network: Maxnet, sizes: Iterable[int]) -> Iterator[Block]:
    headline = say(
        "With $M = {size}$, the largest of any non-negative inputs wins in this range: {range}."
    )
    inside = network.epsilon and say("$ε = {epsilon}$ is in that range.", epsilon=network.epsilon)
    for size in sizes:
        safe = network.safe_range(size)
        verdict = working.epsilon_warning(network, safe) or inside
        yield Paragraph(together(headline.filled(size=size, range=safe), verdict))
        yield from working.epsilon_range(network, safe, size)
    if network.conventions.score == "minus_distance" and network.conventions.clip:
        yield Paragraph(say("Warning: these scores are never above 0, so clipping wipes them out."))


def _run(usual: Maxnet, contest: Contest) -> Iterator[Block]:
    network, keys = contest.network, usual.convention_keys
    if network.settings(*keys) != usual.settings(*keys):
        yield Paragraph(network.stated(*keys))
    yield Paragraph(together(working.outcome_sentence(contest), working.warning(contest)))
    if network.epsilon is None:
        yield from working.opening(contest)
        return
    yield Paragraph(working.ending_sentence(contest))
    steps = contest.decision.step if contest.decision else 0
    if not (steps and network.conventions.clip):
        steps = max(steps, working.STEPS_OF_NO_END)
    yield from working.iteration_table(contest, steps)
    if len(contest.start) <= working.MOST_UNITS_SHOWN and not network.conventions.clip:
        yield from working.closed_form(contest)


def _inputs(network: Hamming) -> Iterator[Block]:
    if 2**network.size <= working.MOST_ROWS:
        yield working.input_table(network)
    *won, tied = with_ties_joined(asks.regions(network), network).values()
    counts = [(network.unit_label(unit), n) for unit, n in enumerate(won)]
    rows = [
        [name, count, brief(Fraction(count, 2**network.size))]
        for name, count in (*counts, (say("a tie"), tied))
    ]
    yield Table([say("winner"), say("inputs"), say("share")], rows)
