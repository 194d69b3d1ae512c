"""The section of `analyze` about equilibrium."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from hopmap.discrete.dynamics.updates import Probability, Temperature
from hopmap.discrete.dynamics.working import temperature_heading, unit_list
from hopmap.discrete.minima.asks import ground_states
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import BoltzmannLaw, Law, completions
from hopmap.discrete.temperature.long_run import long_run
from hopmap.discrete.temperature.long_run_working import MOST_UNITS_TABULATED
from hopmap.discrete.temperature.remarks import about_law
from hopmap.text.document import Block, Equations, Paragraph, Table
from hopmap.text.formula import chain, in_style, math, probability
from hopmap.text.message import say
from hopmap.text.values import Text

_MOST_UNITS_IN_FORMULAS = 2

Laws = Mapping[Temperature, Law]


def equilibrium_section(network: Hopfield, temperatures: Sequence[Temperature]) -> list[Block]:
    """Return the long run at each temperature above 0, side by side; nothing if there is none."""
    if not (laws := {t: long_run(network, t) for t in temperatures if t != 0}):
        return []
    remark = about_law(next(iter(laws.values())))
    blocks: list[Block] = [Paragraph(remark or say("The Boltzmann law holds: $P = e^(-E/T)/Z$."))]
    blocks += (_formula(t, law) for t, law in laws.items() if not isinstance(t, Fraction))
    if not (numeric := {t: law for t, law in laws.items() if isinstance(t, Fraction)}):
        return blocks
    if network.size <= MOST_UNITS_TABULATED:
        blocks.append(_chances(network, numeric, (), say("Long-run probabilities")))
    if network.hidden and network.size - len(network.hidden) <= MOST_UNITS_TABULATED:
        title = say(
            "Summed over the hidden units ({units})", units=unit_list(network, network.hidden)
        )
        blocks.append(_chances(network, numeric, network.hidden, title))
    return [*blocks, _summary(network, numeric)]


def _formula(symbol: Temperature, law: Law) -> Block:
    if isinstance(law, BoltzmannLaw):
        return Equations([chain(math("Z"), law.partition)])
    if law.network.size > _MOST_UNITS_IN_FORMULAS:
        return Paragraph(say("The formulas in $T$ are too long to show."))
    return _chances(law.network, {symbol: law}, (), say("Long-run probabilities"))


def _rounded(chance: Probability) -> Text:
    return in_style(probability(chance), warm=True)


def _chances(network: Hopfield, laws: Laws, hidden: Sequence[int], title: Text) -> Table:
    rows = [
        [state, *(_rounded(law.matching(state)) for law in laws.values())]
        for state in completions(network, "*" * network.size, hidden)
    ]
    return Table([say("state"), *map(temperature_heading, laws)], rows, title)


def _summary(network: Hopfield, laws: Laws) -> Table:
    each = laws.values()
    # First what is refused at once, before the search for ground states.
    means = [law.mean_energy() for law in each]
    lowest = ground_states(network)
    rows = [
        [say("chance of a global minimum"), *(_rounded(law.among(lowest)) for law in each)],
        [say("mean of ${energy}$", energy=network.energy_symbol), *means],
        [say("entropy (nats)"), *(law.entropy() for law in each)],
    ]
    if sums := [law.partition for law in each if isinstance(law, BoltzmannLaw)]:
        is_doubled = any(law.caveats.is_doubled for law in each)
        rows.append([say("$Z$ at $2T$") if is_doubled else math("Z"), *sums])
    return Table([say("quantity"), *map(temperature_heading, laws)], rows)
