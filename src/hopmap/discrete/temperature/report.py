"""The sections of `analyze` about equilibrium and annealing."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from hopmap.asks.catalogue import find_ask
from hopmap.asks.question import Question
from hopmap.discrete.dynamics.tables import temperature_label
from hopmap.discrete.minima.stable_states import ground_states
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.annealing import comparison
from hopmap.discrete.temperature.boltzmann import BoltzmannLaw
from hopmap.discrete.temperature.equilibrium import MOST_UNITS_TABULATED
from hopmap.discrete.temperature.laws import Law, completions
from hopmap.discrete.temperature.long_run import long_run
from hopmap.discrete.unit_rule import Temperature
from hopmap.errors import located
from hopmap.networks.build import vary
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style, listed
from hopmap.text.sympy_text import ClosedForm

_MOST_UNITS_IN_FORMULAS = 2


def equilibrium_section(
    network: Hopfield, temperatures: Sequence[Temperature], style: Style
) -> list[Block]:
    """Return the long run at each temperature above 0, side by side; nothing if there is none."""
    if not (laws := {t: long_run(network, t) for t in temperatures if t != 0}):
        return []
    first = next(iter(laws.values()))
    blocks: list[Block] = [Paragraph(first.remark or "The Boltzmann law holds: P = e^(-E/T)/Z.")]
    blocks += (_formula(law, style) for t, law in laws.items() if not isinstance(t, Fraction))
    numeric = {
        temperature_label(t, style): law for t, law in laws.items() if isinstance(t, Fraction)
    }
    return blocks + (_tables(network, numeric, replace(style, warm=True)) if numeric else [])


def _formula(law: Law, style: Style) -> Block:
    if isinstance(law, BoltzmannLaw):
        return Paragraph(ClosedForm(law.weight(law.anything), "Z = "))
    if law.network.size > _MOST_UNITS_IN_FORMULAS:
        return Paragraph("Ask for 'stationary' to see one state's formula in T.")
    return _chances(law.network, {"P": law}, (), "In terms of T", style)


def _tables(network: Hopfield, laws: dict[str, Law], style: Style) -> list[Block]:
    blocks: list[Block] = []
    if network.size <= MOST_UNITS_TABULATED:
        blocks.append(_chances(network, laws, (), "Long-run probabilities", style))
    if network.hidden and network.size - len(network.hidden) <= MOST_UNITS_TABULATED:
        title = f"Summed over the hidden units ({listed(map(network.unit_label, network.hidden))})"
        blocks.append(_chances(network, laws, network.hidden, title, style))
    return [*blocks, _summary(network, laws, style)]


def _chances(
    network: Hopfield, laws: dict[str, Law], hidden: Sequence[int], title: str, style: Style
) -> Table:
    rows = [
        [state, *(style.probability(law.matching(state)) for law in laws.values())]
        for state in completions(network, "*" * network.size, hidden)
    ]
    return Table(["state", *laws], rows, title)


def _summary(network: Hopfield, laws: dict[str, Law], style: Style) -> Table:
    each = laws.values()
    # First what is refused at once, before the search for ground states.
    means = [style.rounded(law.mean_energy(), 4) for law in each]
    lowest = ground_states(network)
    energy = network.conventions.energy_name
    rows = [
        ["P(global minimum)", *(style.probability(law.among(lowest)) for law in each)],
        [f"mean {energy}", *means],
        ["entropy (nats)", *(style.rounded(law.entropy(), 4) for law in each)],
    ]
    if sums := [law.weight(law.anything) for law in each if isinstance(law, BoltzmannLaw)]:
        doubled = network.units.low and network.conventions.firing == "logistic"
        rows.append(["Z at 2T" if doubled else "Z", *map(style.number, sums)])
    return Table(["quantity", *laws], rows)


def annealing_section(network: Hopfield, question: Question, style: Style) -> list[Block]:
    """Return the stages of an `annealing` question, beside equilibrium and a quench."""
    with located(f"question {question.id}"):
        network = vary(network, question.conventions)
        ask = find_ask("annealing", network)
        given = ask.read_arguments(question.arguments, network)
    blocks = comparison(network, given["schedule"], given.get("state"), given.get("to"), style)
    return blocks + [Paragraph(network.statement(*ask.conventions))] * bool(question.conventions)
