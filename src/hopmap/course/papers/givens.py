"""What a sheet says of the network: all that the questions need, and none of their answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, zip_longest
from math import prod
from operator import attrgetter

from hopmap.asks.ask import Ask, Quantity, Trait
from hopmap.asks.question import Evaluation
from hopmap.competitive.hamming import Hamming
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.design.family import freed, template_of
from hopmap.discrete.learning.working import rule_definition
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX, Hopfield
from hopmap.discrete.objectives.network import ObjectiveNet, meaning_of
from hopmap.discrete.objectives.puzzles import Salesman
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.states import Coding, State
from hopmap.limits import PYTHON_STEP, afford
from hopmap.networks.network import Network
from hopmap.text.document import Block, Equations, Paragraph, Table
from hopmap.text.formula import indices, math, matrix, side_by_side
from hopmap.text.message import joined, listed, say, say_count, together
from hopmap.text.style import Style
from hopmap.text.tree import Bits
from hopmap.text.values import Text

_LARGEST_BESIDE = 6
"""Up to this many units the vectors stand beside the matrix, as columns."""
_COST_OF_A_WEIGHT = 1000 * PYTHON_STEP
_DOTS = say("● is on, and ○ is off.")
_PARAMETERS = frozenset({Quantity.WEIGHTS, Quantity.THRESHOLDS})


@dataclass(frozen=True)
class Givens:
    """`network` is the one that the blocks state, for its conventions and its figure.

    `exposed` is what questions ask for and yet is printed, since nothing else defines it.
    """

    network: Network
    blocks: Sequence[Block]
    shows_weights: bool = True
    exposed: frozenset[Quantity] = frozenset()

    def posed(self, truth: Evaluation) -> Evaluation:
        """Return a question whose definitions keep an energy's constant as secret as these do."""
        if isinstance(self.network, ObjectiveNet) and isinstance(truth.network, ObjectiveNet):
            return replace(truth, network=replace(truth.network, constant=self.network.constant))
        return truth


def givens(network: Network, truths: Sequence[Evaluation], style: Style) -> Givens:
    """Return the network as a sheet with these questions states it."""
    match network:
        case Hopfield():
            return _hopfield(network, truths, style)
        case Bam():
            return _bam(network, truths)
        case Hamming():
            return _hamming(network, truths)
        case Continuous():
            return Givens(network, [network.blocks(style)[0], *_parameters(network.hopfield)])
    return Givens(network, () if network.kind == "none" else network.blocks(style))


def _asked(truths: Sequence[Evaluation]) -> frozenset[Quantity]:
    return frozenset(truth.ask.gives for truth in truths if truth.ask.gives)


def _hopfield(network: Hopfield, truths: Sequence[Evaluation], style: Style) -> Givens:
    blocks, asked = [_about(network, style), *_patterns(network)], _asked(truths)
    if isinstance(network, ObjectiveNet):
        return _objective(network, truths, blocks)
    if all(Trait.WITHOUT_WEIGHTS in truth.ask.traits for truth in truths):
        return _without_weights(network, truths, blocks)
    if network.recipe:
        return _learned(network, truths, blocks)
    if Quantity.WEIGHTS in asked and network.is_classical:
        blocks += [Paragraph(_bonds(network)), *_vectors(network)]
        return Givens(network, blocks, shows_weights=False, exposed=asked & {Quantity.THRESHOLDS})
    return Givens(network, [*blocks, *_parameters(network)], exposed=asked & _PARAMETERS)


def _about(network: Hopfield, style: Style) -> Block:
    sentences: list[Text] = [
        say_count("The network has {n} unit.", "The network has {n} units.", network.size)
    ]
    if network.hidden:
        sentences.append(network.hidden_sentence())
    if network.names:
        sentences.append(say("A state lists {names}, in this order.", names=listed(network.names)))
    else:
        sentences.append(say("A state lists unit 1 first."))
    if style.locale.notation.states == "dots":
        sentences.append(_DOTS)
    return Paragraph(together(*sentences))


def _without_weights(
    network: Hopfield, truths: Sequence[Evaluation], blocks: Sequence[Block]
) -> Givens:
    """A design starts from unknowns. The file's own numbers might answer it."""
    if not any("patterns" in truth.ask.parameters for truth in truths):
        return Givens(replace(network, recipe=None), blocks, shows_weights=False)
    template = template_of(network)
    free = freed(template)
    is_free = (template.weights, template.thresholds) == (free.weights, free.thresholds)
    if not is_free or any(template.biases + template.inputs):
        return Givens(template, [*blocks, *_parameters(template)], shows_weights=False)
    unknown = say(
        "The weights $w_(ij) = w_(ji)$ and thresholds $θ_i$ are unknown, and $w_(ii) = 0$."
    )
    return Givens(template, [*blocks, Paragraph(unknown)], shows_weights=False)


def _learned(network: Hopfield, truths: Sequence[Evaluation], blocks: Sequence[Block]) -> Givens:
    """The rule stands for its weights if those are asked for, too many, or not the same for all."""
    assert network.recipe is not None
    learns_thresholds, asked = network.recipe.rule == "delta", _asked(truths)
    learned = _PARAMETERS if learns_thresholds else {Quantity.WEIGHTS}
    exposed = (asked & _PARAMETERS) - learned
    are_the_same = all(getattr(x.network, "weights", None) == network.weights for x in truths)
    needs_rule = asked & {*learned, Quantity.ADDABLE}
    if not needs_rule and are_the_same and network.size <= LARGEST_PRINTED_MATRIX:
        given = replace(network, recipe=None)
        return Givens(given, [*blocks, *_parameters(network)], exposed=exposed)
    vectors = _vectors(network)
    if learns_thresholds:
        start = tuple(network.recipe.thresholds or (0,) * network.size)
        others = _vectors(replace(network, thresholds=()))
        vectors = [Paragraph(say("The thresholds start at {start}.", start=start)), *others]
    blocks = [*blocks, *rule_definition(network), *vectors]
    return Givens(network, blocks, shows_weights=False, exposed=exposed)


def _objective(network: ObjectiveNet, truths: Sequence[Evaluation], blocks: list[Block]) -> Givens:
    if puzzle := network.puzzle:
        blocks.append(Paragraph(meaning_of(puzzle)))
        if isinstance(puzzle, Salesman):
            blocks.append(Paragraph(say("The distances between the cities are:")))
            blocks.append(Equations([math("d = {distances}", distances=puzzle.distances)]))
    else:
        blocks.append(Paragraph(network.energy_function))
    is_asked = any(is_about_the_objective(truth.ask) for truth in truths)
    if not is_asked and network.size <= LARGEST_PRINTED_MATRIX:
        return Givens(network, [*blocks, *_parameters(network)])
    if network.constant:  # Its value may be asked for.
        network = replace(network, constant=Polynomial.symbol("c"))
    return Givens(network, blocks, shows_weights=False)


def is_about_the_objective(ask: Ask) -> bool:
    """Return whether a question asks how an energy function turns into a network."""
    return ask.gives in (*_PARAMETERS, Quantity.OBJECTIVE, Quantity.PENALTY)


def _patterns(network: Hopfield | Hamming) -> list[Block]:
    if not network.patterns:
        return []
    labels = [name or number for number, name in enumerate(getattr(network, "labels", ()), 1)]
    if not network.shape:
        named = [together(*pair, gap=" = ") for pair in zip(labels, network.patterns, strict=False)]
        return [Paragraph(say("Patterns: {patterns}.", patterns=joined(named or network.patterns)))]
    table = pictures(labels or range(1, len(network.patterns) + 1), network.patterns, network.shape)
    caption = together(say("Units are counted row by row."), _DOTS)
    return [replace(table, title=say("Patterns"), caption=caption)]


def pictures(heads: Sequence[object], states: Sequence[State], shape: tuple[int, int]) -> Table:
    """Return states side by side as grids of dots, each under its head."""
    dots, (height, width) = str.maketrans("01-+", "○●○●"), shape
    rows = [
        [Bits(state[row * width : (row + 1) * width].translate(dots)) for state in states]
        for row in range(height)
    ]
    return Table(heads, rows, keys=0)


def _printed(weights: Matrix) -> Text:
    remedy = "Give patterns and a rule in their place."
    afford("Printing the weights on a sheet", prod(weights.shape) * _COST_OF_A_WEIGHT, remedy)
    return math("W = {weights}", weights=weights)


def _bonds(network: Hopfield) -> Text:
    _printed(network.weights)
    rows = list(network.weights)
    bonds = [
        math("w_{units} = {weight}", units=indices(i + 1, j + 1), weight=rows[i][j])
        for i, j in combinations(range(network.size), 2)
        if rows[i][j]
    ]
    if not bonds:
        return say("All weights are 0.")
    return say("The weights are symmetric: {weights}. All others are 0.", weights=joined(bonds))


def _vectors(network: Hopfield) -> list[Block]:
    lines = [math("{x} = {values}", x=term.letter, values=term.values) for term in network.terms]
    return [Equations(lines)] if lines else []


def _parameters(network: Hopfield) -> list[Block]:
    weights = _printed(network.weights)
    if network.size > _LARGEST_BESIDE:
        return [Equations([weights]), *_vectors(network)]
    columns = (
        math("{x} = {values}", x=term.letter, values=matrix([x] for x in term.values))
        for term in network.terms
    )
    return [Equations([side_by_side(weights, *columns)])]


def _bam(network: Bam, truths: Sequence[Evaluation]) -> Givens:
    (rows, columns), asked = network.weights.shape, _asked(truths)
    about = [say("The BAM has layers $x$ and $y$ of {m} and {n} units.", m=rows, n=columns)]
    runs = (truth for truth in truths if "tie" in truth.ask.conventions)
    if any(len(truth.arguments.keys() & {"x", "y"}) == 1 for truth in runs):
        about.append(
            say("In a layer that is not presented, each unit is ? and counts as 0 until it is set.")
        )
    blocks: list[Block] = [Paragraph(together(*about)), *_pairs(network)]
    is_large = max(rows, columns) > LARGEST_PRINTED_MATRIX
    if network.recipe and (Quantity.WEIGHTS in asked or is_large):
        return Givens(network, [*blocks, Paragraph(_pair_rule(network))], shows_weights=False)
    blocks.append(Equations([_printed(network.weights)]))
    return Givens(network, blocks, exposed=asked & {Quantity.WEIGHTS})


def _pairs(network: Bam) -> Iterator[Block]:
    """In running text, nobody could tell where a pair's layers and the next pair begin."""
    lines = []
    for k, ((x, y), q) in enumerate(zip_longest(network.pairs, network.multiplicity), 1):
        parts = [math("x_{k} = {x}", k=k, x=x), math("y_{k} = {y}", k=k, y=y)]
        if network.multiplicity:
            parts.append(math("q_{k} = {q}", k=k, q=q))
        lines.append(side_by_side(*parts))
    if lines:
        yield from (Paragraph(say("The stored pairs are:")), Equations(lines))


def _pair_rule(network: Bam) -> Text:
    assert network.recipe is not None
    return say(
        "The weights are {formula}, summed over the pairs with off read as {off} and on as 1.",
        formula=math("W = Σ q·xy^⊤") if network.multiplicity else math("W = Σ xy^⊤"),
        off=(Coding.BINARY if network.recipe.rule == "raw" else Coding.BIPOLAR).low,
    )


def _hamming(network: Hamming, truths: Sequence[Evaluation]) -> Givens:
    about = [
        say_count(
            "The Hamming net has {n} input.", "The Hamming net has {n} inputs.", network.size
        ),
        say("Its first layer gives each pattern a score, from which a MAXNET starts."),
    ]
    if network.epsilon:
        about.append(say("The inhibition is $ε = {epsilon}$.", epsilon=network.epsilon))
    rows = [[network.unit_label(unit), pattern] for unit, pattern in enumerate(network.patterns)]
    table = Table([say("unit"), say("pattern")], rows, keys=2)
    blocks: list[Block] = [Paragraph(together(*about)), table]
    is_asked = any(not truth.arguments for truth in truths)  # These are about the layers.
    drawn = _patterns(network) if network.shape else []
    return Givens(network, [*blocks, *drawn], shows_weights=not is_asked)


def common_rules(network: Network, truths: Sequence[Evaluation]) -> Text:
    return together(*rule_sentences(network, truths))


def rule_sentences(network: Network, truths: Sequence[Evaluation]) -> list[Text]:
    """Return the conventions that matter to some question, but for those that each one changes."""
    keys = list(dict.fromkeys(key for truth in truths for key in truth.convention_keys))
    if not network.recipe:  # The weights are given, so it does not matter how they were learned.
        keys = [key for key in keys if any(key in truth.ask.conventions for truth in truths)]
    kept = {key for x in truths for key in x.convention_keys if not _differs(x, network, key)}
    idle = [network.rule(key) for key in keys if key not in kept]
    if isinstance(network, Hopfield) and not any(map(_needs_fields, truths)):
        idle.append(network.basics()[1])
    return [rule for rule in network.rules(*keys) if str(rule) not in map(str, idle)]


def _needs_fields(truth: Evaluation) -> bool:
    recipe, ask = truth.network.recipe, truth.ask
    if ask.gives in _PARAMETERS:
        return recipe is None or recipe.rule == "delta"
    by_energy = (Quantity.ENERGY, Quantity.LEVELS, Quantity.GROUND_STATES)
    return "none" not in ask.networks and (ask.gives not in by_energy or Trait.RUN in ask.traits)


def own_rules(truth: Evaluation, network: Network) -> Text | None:
    """Return the conventions that hold for this question alone, if there are any."""
    keys = [key for key in truth.convention_keys if _differs(truth, network, key)]
    rules = list(filter(None, map(truth.network.rule, keys)))
    return together(say("For this question only:"), *rules) if rules else None


def _differs(truth: Evaluation, network: Network, key: str) -> bool:
    setting = attrgetter("order", key) if key == "update" else attrgetter(key)
    return bool(setting(truth.network.conventions) != setting(network.conventions))
