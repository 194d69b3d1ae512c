"""The report of `analyze` on a continuous Hopfield net."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from hopmap.asks.asked import asked_starts
from hopmap.asks.report import Request
from hopmap.asks.sections import sections
from hopmap.continuous import equilibria, high_gain, lyapunov, motion
from hopmap.continuous.kinds import POINT
from hopmap.continuous.network import Continuous
from hopmap.text.document import Block, Lines, Paragraph, Table
from hopmap.text.style import Style
from hopmap.text.working import Working

_MOST_UNITS_SHOWN = 8
_MOST_STATES_NAMED = 32


def report(network: Continuous, request: Request) -> list[Block]:
    style = request.style
    parts: dict[str, Callable[[], list[Block]]] = {
        "Equilibria": lambda: _equilibria(network, style),
        "Lyapunov function": lambda: _lyapunov(network, style),
        "Steps": lambda: _steps(network, request),
        "Trajectories": lambda: _trajectories(network, request),
        "High gain": lambda: _high_gain(network, style),
    }
    return [*network.blocks(style), Paragraph(network.statement()), *sections(parts)]


def tables(network: Continuous, request: Request) -> Iterator[tuple[str, Callable[[], Table]]]:
    yield "high-gain", lambda: high_gain.gain_table(network, request.style)


def _equilibria(network: Continuous, style: Style) -> list[Block]:
    found = equilibria.survey(network)
    total, stable = equilibria.equilibrium_count(network), equilibria.stable_count(network)
    blocks = found.blocks(style)
    if found and network.weights.is_symmetric:
        table, function = found.table(style), lyapunov.Lyapunov(network)
        energies = (style.number(function.at(*each.activations)) for each in found)
        rows = [[*row, energy] for row, energy in zip(table.rows, energies, strict=True)]
        blocks[0] = replace(table, columns=[*table.columns, "E"], rows=rows)
    certain = (
        "Interval arithmetic certifies each digit and each stability, and that none is missing."
    )
    return [
        Paragraph(f"Equilibria: {total}. Stable: {stable}."),
        *blocks,
        Paragraph(equilibria.doubts(network) or certain),
    ]


def _lyapunov(network: Continuous, style: Style) -> list[Block]:
    if not network.weights.is_symmetric:
        return [Paragraph("The weights are not symmetric, so Hopfield's function may rise.")]
    if network.size > _MOST_UNITS_SHOWN:
        return [Lines([lyapunov.DEFINITION, "Ask 'lyapunov' for it term by term."])]
    working = Working(style)
    working.say(f"E = {lyapunov.lyapunov(network, working=working).text(style)}")
    return working.blocks


def _steps(network: Continuous, request: Request) -> list[Block]:
    working, keys = Working(request.style), ("state", "unit", "steps")
    for _, arguments in asked_starts(network, request.questions, ("step",), *keys):
        working.add(Paragraph(f"From a = {POINT.show(arguments['state'], request.style)}:"))
        motion.step(network, **arguments, working=working)
    return working.blocks


def _trajectories(network: Continuous, request: Request) -> list[Block]:
    keys = ("state", "start", "time")
    runs = asked_starts(network, request.questions, ("trajectory",), *keys)
    if not runs or network.size > _MOST_UNITS_SHOWN:
        return []
    tables = (motion.trajectory(network, **start).table(request.style) for _, start in runs)
    return [*tables, Paragraph(motion.NUMERICAL)]


def _high_gain(network: Continuous, style: Style) -> list[Block]:
    working = Working(style)
    states = high_gain.high_gain_states(network, working=working)
    names = ", ".join(states) if len(states) <= _MOST_STATES_NAMED else f"{len(states):,} states"
    text = f"Sure limits: {names or 'none'}. {high_gain.tied_remark(network)}"
    return [*working.blocks, Paragraph(text.strip())]
