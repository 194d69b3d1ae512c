"""The report of `analyze` on a continuous Hopfield net."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from hopmap.asks.report import Request, asked_starts, sections
from hopmap.continuous import asks, working
from hopmap.continuous.equilibria import survey
from hopmap.continuous.network import Continuous, Lyapunov
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formula import math
from hopmap.text.message import say, together


def report(network: Continuous, request: Request) -> list[Block]:
    parts = {
        say("Equilibria"): lambda: _equilibria(network),
        say("Lyapunov function"): lambda: _lyapunov(network),
        say("Steps"): lambda: _steps(network, request),
        say("Trajectories"): lambda: _trajectories(network, request),
        say("High gain"): lambda: _high_gain(network),
    }
    return [*network.blocks(), Paragraph(network.stated()), *sections(parts)]


def tables(network: Continuous, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    yield "high-gain", lambda: working.gain_table(network)


def _equilibria(network: Continuous) -> list[Block]:
    found = survey(network)
    blocks = found.blocks()
    if found and network.weights.is_symmetric:
        table = found.table()
        energies = (network.energy(*each.activations) for each in found)
        rows = [[*row, energy] for row, energy in zip(table.rows, energies, strict=True)]
        blocks[0] = replace(table, columns=[*table.columns, math("E")], rows=rows)
    counts = together(
        say("The number of equilibria is {count}.", count=found.number()),
        say("The number of stable equilibria is {count}.", count=found.number_stable()),
    )
    certain = say(
        "Interval arithmetic certifies each digit and each stability, and that none is missing."
    )
    return [Paragraph(counts), *blocks, Paragraph(working.doubts(network) or certain)]


def _lyapunov(network: Continuous) -> list[Block]:
    if not network.weights.is_symmetric:
        return [Paragraph(say("The weights are not symmetric, so Hopfield's function may rise."))]
    return list(working.lyapunov(network, Lyapunov(network)))


def _steps(network: Continuous, request: Request) -> list[Block]:
    blocks: list[Block] = []
    questions = [each for each in request.questions if each.ask == asks.step.__name__]
    for _, given in asked_starts(network, questions, "state", "unit", "steps"):
        blocks.append(Paragraph(say("From $a = {state}$:", state=given["state"])))
        blocks += working.step(network, asks.step(network, **given), **given)
    return blocks


def _trajectories(network: Continuous, request: Request) -> list[Block]:
    questions = [each for each in request.questions if each.ask == asks.trajectory.__name__]
    runs = asked_starts(network, questions, "state", "start", "time")
    if not runs or network.size > working.MOST_UNITS_SHOWN:
        return []
    motions = (asks.trajectory(network, **start) for _, start in runs)
    return [*(motion.table() for motion in motions), Paragraph(working.NUMERICAL)]


def _high_gain(network: Continuous) -> list[Block]:
    blocks = list(working.high_gain_states(network, asks.high_gain_states(network)))
    if tied := working.tied_corners(network):
        blocks.append(Paragraph(tied))
    return blocks
