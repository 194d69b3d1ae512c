"""The report of `analyze` on an RBM."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain

from hopmap.asks.report import Request, asked_starts, sections
from hopmap.discrete.dynamics.updates import ONE, Temperature
from hopmap.discrete.dynamics.working import MOST_TERMS, temperature_heading
from hopmap.discrete.rbm import asks, equilibrium, working
from hopmap.discrete.rbm.contrast import Contrast
from hopmap.discrete.rbm.equilibrium import long_run
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.laws import logarithm
from hopmap.discrete.temperature.learning import Data
from hopmap.exact.real import total
from hopmap.networks.build import vary
from hopmap.text.document import Block, Equations, Paragraph, Table
from hopmap.text.formula import carried, math, rounded
from hopmap.text.message import say, together

_STEPS_COMPARED = (1, 2, 3, 5, 10, 20)
_MOST_UNITS_COMPARED, _MOST_ENTRIES_SHOWN = 14, 6


def report(network: Rbm, request: Request) -> list[Block]:
    temperatures = [each for each in request.temperatures if each != 0] or [ONE]
    parts = {
        say("Equilibrium"): lambda: _equilibrium(network, temperatures),
        say("Learning"): lambda: _learning(network, request),
    }
    return [*network.blocks(request.style), Paragraph(network.stated("firing")), *sections(parts)]


def _equilibrium(network: Rbm, temperatures: Sequence[Temperature]) -> Iterator[Block]:
    if doubled := working.about_law(network):
        yield Paragraph(doubled)
    sums = {t: asks.partition(network, t) for t in temperatures}
    rows = [[temperature_heading(t), whole, logarithm(whole)] for t, whole in sums.items()]
    yield Table(["", math("Z"), math("ln Z")], rows)
    visible, hidden = network.links.shape
    if visible > working.MOST_UNITS_TABULATED or hidden > MOST_TERMS:
        return
    for t in (each for each in temperatures if isinstance(each, Fraction)):
        cells = [
            [
                v,
                asks.free_energy(network, v, t),
                carried(long_run(network, t).matching(v)),
                *map(carried, equilibrium.firing(network, "v", v, t)),
            ]
            for v in network.units.every_state(visible)
        ]
        chances = (math(r"P(\h_{j} = 1 | v)", j=j + 1) for j in range(hidden))
        columns = [math("v"), say("free energy"), math("P(v)"), *chances]
        yield Table(columns, cells, temperature_heading(t))


def _learning(network: Rbm, request: Request) -> Iterator[Block]:
    seen = []
    for _, given in asked_starts(network, request.questions, "data", "temperature"):
        data, temperature = given.get("data"), given.get("temperature", ONE)
        if data and (data, temperature) not in seen:
            seen.append((data, temperature))
            if max(len(data), len(network.layer("v"))) <= MOST_TERMS:
                yield Paragraph(remarks.the_data(data))
            value = asks.divergence(network, data, temperature)
            yield Equations([math("D ≈ {value}", value=value)])
            if network.size <= _MOST_UNITS_COMPARED:
                yield from _nearing(network, data, temperature)


def _nearing(network: Rbm, data: Data, temperature: Fraction) -> Iterator[Block]:
    """Yield the table of how the expected step of CD-k nears the exact one."""
    exact = Contrast(vary(network, {"sampling": "expected"}), data, temperature)
    steps = {
        k: [*chain(*replace(exact, k=k).step(ONE, "weights"))] for k in (*_STEPS_COMPARED, None)
    }
    height, width = network.weights.shape
    names = [math("Δw_({i}{j})", i=i + 1, j=j + 1) for i in range(height) for j in range(width)]
    rows = []
    for k, step in steps.items():
        gap = total(abs(x - y) for x, y in zip(step, steps[None], strict=True))
        rows.append([k or say("exact"), *step[:_MOST_ENTRIES_SHOWN], rounded(gap, 6) if k else 0])
    title = say("The expected step of contrastive divergence, at $η = 1$")
    caption = say("The gap adds up the distance of every weight's change from the exact one.")
    columns = [math("k"), *names[:_MOST_ENTRIES_SHOWN], say("gap")]
    yield Table(columns, rows, together(title, temperature_heading(temperature), gap=", "), caption)
