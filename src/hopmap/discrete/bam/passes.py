"""Asks about one state of a BAM, and the passes between its layers from there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, cycle, islice

from hopmap.asks.distributions import Distribution, Outcomes
from hopmap.discrete.bam.network import OTHER, Bam, Layer, Pair
from hopmap.discrete.dynamics import fields as local
from hopmap.discrete.dynamics import runs
from hopmap.discrete.dynamics.basins import Attractor
from hopmap.discrete.dynamics.recall import Runs
from hopmap.discrete.dynamics.updates import step_distribution
from hopmap.errors import InputError
from hopmap.exact.matrix import Row
from hopmap.exact.states import State
from hopmap.text.document import Table
from hopmap.text.style import Style, subscript
from hopmap.text.working import LONGEST_STATE, MOST_ITEMS, Working, first_few, named

Ending = Pair | frozenset[Pair]
"""Where a recall ends: one pair, or those among which coin ties keep it moving."""

_MOST_PASSES = 40
_FIELD_FORMULAS = {"x": "h = Wy", "y": "h = Wᵀx"}


@dataclass(frozen=True)
class Probe:
    """Where a recall starts, and the layer that is presented: the other one updates first."""

    pair: Pair
    source: Layer

    @staticmethod
    def of(network: Bam, x: State | None, y: State | None, layer: Layer | None) -> "Probe":
        """A layer that is not given starts as all ``?``, so that a tie invents no value."""
        if x is None and y is None:
            raise InputError("give 'x' or 'y': the state of the layer to start from.")
        source = layer or ("x" if x else "y")
        if (x if source == "x" else y) is None:
            raise InputError(f"layer: it is {source}, but '{source}' is not given. Remove 'layer'.")
        rows, columns = network.weights.shape
        return Probe(Pair(x or State("?" * rows), y or State("?" * columns)), source)

    @property
    def target(self) -> Layer:
        return OTHER[self.source]

    def turns(self, count: int) -> list[Layer]:
        """Return the layer that each of the first passes updates."""
        return list(islice(cycle((self.target, self.source)), count))


def fields_of(network: Bam, pair: Pair, layer: Layer) -> Row:
    return network.weights_into(layer).times(getattr(pair, OTHER[layer]).values)


def _after(network: Bam, pair: Pair, layer: Layer) -> dict[Pair, Fraction]:
    row = step_distribution(network.updating(layer), pair.joined)
    return {network.split(state): chance for state, chance in row.items()}


def field(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    layer: Layer | None = None,
    unit: int | None = None,
    *,
    working: Working | None = None,
) -> list[Fraction] | Fraction:
    """Return the fields that the presented layer gives the other, or one unit of it."""
    probe = Probe.of(network, x, y, layer)
    fields: list[Fraction] = list(fields_of(network, probe.pair, probe.target))
    if unit is not None and unit >= len(fields):
        raise InputError(f"unit: {probe.target} has no unit {unit + 1}. Use 1 to {len(fields)}.")
    if working:
        _explain_fields(network, probe.pair, probe.target, working, unit)
    return fields if unit is None else fields[unit]


def _explain_fields(
    network: Bam, pair: Pair, layer: Layer, working: Working, only: int | None = None
) -> None:
    style, values = working.style, getattr(pair, OTHER[layer]).values.tolist()
    formula = f"Fields of {layer}: {_FIELD_FORMULAS[layer]}"
    local.explain_formula(formula, getattr(pair, OTHER[layer]), working)
    fields = enumerate(fields_of(network, pair, layer))
    for unit, value in working.each(item for item in fields if only in (None, item[0])):
        sums = []
        if len(values) <= MOST_ITEMS:
            terms = zip(network.weights_into(layer)[unit], values, strict=True)
            sums.append(" + ".join(f"{style.factor(w)}·{style.factor(s)}" for w, s in terms))
        working.equation(f"h({layer}{subscript(unit + 1)})", *sums, style.number(value))


def _explain_first_pass(network: Bam, probe: Probe, working: Working) -> None:
    _explain_fields(network, probe.pair, probe.target, working)
    working.say(local.unit_rule(network))


def _explain_passes(network: Bam, probe: Probe, working: Working) -> None:
    _explain_first_pass(network, probe, working)
    working.say(f"The way back takes {_FIELD_FORMULAS[probe.source]}.")


def pair_name(pair: Pair) -> str:
    return str(pair) if max(map(len, pair)) <= LONGEST_STATE else "that pair"


def step(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    layer: Layer | None = None,
    *,
    working: Working | None = None,
) -> State | Outcomes[State]:
    """Return the other layer after one pass."""
    probe = Probe.of(network, x, y, layer)
    after = _after(network, probe.pair, probe.target)
    row = Outcomes((getattr(pair, probe.target), chance) for pair, chance in after.items())
    if working:
        _explain_first_pass(network, probe, working)
        if len(network.layer(probe.target)) <= LONGEST_STATE:
            working.equation(
                probe.target,
                " or ".join(row) if len(row) <= MOST_ITEMS else f"one of {len(row):,} states",
            )
    return next(iter(row)) if len(row) == 1 else row


def trajectory(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    layer: Layer | None = None,
    steps: int = 2,
    *,
    working: Working | None = None,
) -> list[Pair] | Outcomes[tuple[Pair, ...]]:
    """Return the pair after each pass; by default there and back."""
    probe = Probe.of(network, x, y, layer)
    runs.TRAJECTORY.enforce(steps * network.size // 2)
    ends = list(accumulate(len(network.layer(turn)) for turn in probe.turns(steps)))
    found = runs.trajectory(network.updating(*probe.turns(2)), probe.pair.joined, max([0, *ends]))
    chances = found.items() if isinstance(found, Outcomes) else [(found, Fraction(1))]
    outcomes = Outcomes((tuple(network.split(run[k - 1]) for k in ends), p) for run, p in chances)
    if working:
        _explain_passes(network, probe, working)
        for passes, chance in working.each(outcomes.items(), runs.MOST_RUNS_SHOWN):
            title = f"With probability {chance}" * (len(outcomes) > 1)
            working.add(_pass_table(network, probe, passes, working.style, title))
    return list(next(iter(outcomes))) if len(outcomes) == 1 else outcomes


def _pass_table(
    network: Bam, probe: Probe, run: Sequence[Pair], style: Style, title: str = ""
) -> Table:
    """Return a row for each pass: its fields, the new pair, and the energy."""

    def energy(pair: Pair) -> str:
        return style.number(network.reported_energy(pair)) if pair.joined.is_complete else ""

    rows = [["0", "", "", *(named(state, "the start") for state in probe.pair), energy(probe.pair)]]
    shown = run[:_MOST_PASSES]
    turns = zip(probe.turns(len(shown)), [probe.pair, *shown], shown, strict=False)
    for count, (layer, before, pair) in enumerate(turns, 1):
        fields = first_few(fields_of(network, pair, layer), style)
        states = map(runs.change_text, before, pair)
        rows.append([str(count), f"{OTHER[layer]} → {layer}", fields, *states, energy(pair)])
    caption = f"The first {len(shown)} of {len(run):,} passes." * (len(shown) < len(run))
    return Table(["pass", "way", "fields", "x", "y", "energy"], rows, title, caption)


def as_ending(network: Bam, attractor: Attractor) -> Ending:
    if isinstance(attractor, State):
        return network.split(attractor)
    return frozenset(map(network.split, attractor))


def endings_from(
    network: Bam, probe: Probe, working: Working | None = None
) -> Distribution[Ending]:
    """Return the probability of each ending of one recall."""
    shares = Runs(network.updating(*probe.turns(2)), probe.pair.joined).shares()
    if working:
        _explain_recall(network, probe, working)
    return Distribution((as_ending(network, end), share) for end, share in shares.items())


def ending_text(ending: Ending) -> str:
    if isinstance(ending, Pair):
        return str(ending)
    return "{" + ", ".join(map(str, sorted(ending))) + "}"


def endings_text(shares: Mapping[Ending, Fraction]) -> str:
    return " or ".join(ending_text(end) + f" ({p})" * (p < 1) for end, p in shares.items() if p)


def recall(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    layer: Layer | None = None,
    *,
    working: Working | None = None,
) -> Ending | Outcomes[Ending]:
    """Return the pair in which the passes end or, where chance decides, every possible ending."""
    shares = endings_from(network, Probe.of(network, x, y, layer), working)
    return next(iter(shares)) if len(shares) == 1 else Outcomes(shares)


def _explain_recall(network: Bam, probe: Probe, working: Working) -> None:
    run = [probe.pair]
    for layer in cycle(probe.turns(2)):
        if len(after := _after(network, run[-1], layer)) > 1:
            break
        run += after
        if len(run) > 2 and run[-1] == run[-2]:
            break
    _explain_passes(network, probe, working)
    if run[1:]:
        working.add(_pass_table(network, probe, run[1:], working.style))
    if len(after) > 1:
        fields = first_few(fields_of(network, run[-1], layer), working.style)
        working.say(f"In pass {len(run)} {layer} has the fields {fields}, so a coin decides.")
        _explain_branches(network, after, layer, working)
        return
    working.say(f"Pass {len(run) - 1} changes nothing, so the recall ends in {pair_name(run[-1])}.")
    if not run[-1].joined.is_complete:
        working.say("A unit shown as ? had a field of 0 in every pass, so it got no value.")


def _explain_branches(
    network: Bam, branches: dict[Pair, Fraction], layer: Layer, working: Working
) -> None:
    """Add where the recall ends from each pair that a pass over `layer` can leave."""
    if len(branches) > runs.MOST_RUNS_SHOWN or network.size > MOST_ITEMS:
        working.say(f"Each of the {len(branches):,} outcomes was followed to its end.")
        return
    rows = [
        [str(pair), str(chance), endings_text(endings_from(network, Probe(pair, layer)))]
        for pair, chance in branches.items()
    ]
    working.add(Table(["after that pass", "probability", "recall ends in"], rows))


def energy(network: Bam, x: State, y: State, *, working: Working | None = None) -> Fraction:
    """Return the energy of a pair in the network's `energy_form`."""
    pair = Pair(x, y)
    value = network.reported_energy(pair)
    if working:
        _explain_fields(network, pair, "y", working)
        factor = working.style.factor
        terms = zip(fields_of(network, pair, "y"), y.values.tolist(), strict=True)
        total = " + ".join(f"{factor(h)}·{factor(s)}" for h, s in terms)
        total = total if len(y) <= MOST_ITEMS else "Σ h(yⱼ)·yⱼ"
        numbers = f"-{'½·' * (network.conventions.energy_form == 'half')}({total})"
        working.equation(network.meaning("energy_form"), numbers, working.style.number(value))
    return value


def changing_names(network: Bam, pair: Pair) -> list[str]:
    """Return the names of the units that a pass can change."""
    moving = local.changing_units(network.hopfield, pair.joined)
    return [network.hopfield.names[unit] for unit in moving]


def stable(network: Bam, x: State, y: State, *, working: Working | None = None) -> bool:
    """Return whether no pass, either way, can change the pair."""
    pair = Pair(x, y)
    if working:
        _explain_fields(network, pair, "y", working)
        _explain_fields(network, pair, "x", working)
        local.explain_verdict(network.hopfield, pair.joined, pair_name(pair), working)
    return local.stable(network.hopfield, pair.joined)
