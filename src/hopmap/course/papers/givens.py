"""What a sheet says of the network: all that the questions need, and none of their answers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from hopmap.competitive.hamming.network import Hamming
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.discrete.objectives.objective import ObjectiveNet
from hopmap.discrete.objectives.puzzles import Salesman
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.limits import Limit
from hopmap.networks.network import Network, Recipe
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style, counted, listed, subscript

PRINTED_WEIGHTS = Limit(
    "Printing weights on a sheet", 10_000, "weights", "Give patterns and a rule in their place."
)

_LARGEST_SHOWN = 16
"""Past this many units, weights that follow from what the sheet states are left out."""
_VECTOR_NAMES = dict(zip(VECTORS, ("threshold θ", "bias b", "input I"), strict=True))
_RULES = {
    "hebb": "wᵢⱼ = scale·Σ xᵢ·xⱼ over the patterns x, each read as ±1.",
    "raw": "wᵢⱼ = scale·Σ xᵢ·xⱼ over the patterns x, each read as 0/1.",
    "projection": "W = Xᵀ(XXᵀ)⁻¹X, where the rows of X are the independent patterns, read as ±1.",
    "storkey": "From W = 0, each pattern x in turn, read as ±1, adds (xᵢ·xⱼ - xᵢ·hⱼᵢ - hᵢⱼ·xⱼ)/N "
    "to wᵢⱼ, where hᵢⱼ = Σ wᵢₖ·xₖ over k ≠ i, j.",
    "delta": "Each pattern s is shown in turn, until a pass corrects nothing. All units i whose "
    "field is 0 or opposes sᵢ are corrected at once, with eᵢ = +1 (should be on) or -1 (off): "
    "Δθᵢ = -step·eᵢ and Δwᵢⱼ = Δwⱼᵢ = step·eᵢ·sⱼ for j ≠ i.",
    "kinzel": "From the starting weights, a bond is deleted if wᵢⱼ·xᵢ·xⱼ < 0 for some pattern x, "
    "read as ±1.",
}


@dataclass(frozen=True)
class Givens:
    """`exposed` are the asks whose answers had to be printed, since nothing else defines them."""

    blocks: Sequence[Block]
    shows_weights: bool = True
    exposed: Collection[str] = field(default_factory=set)


def givens(network: Network, asks: Collection[str], style: Style) -> Givens:
    """Return the network as a sheet with these asks states it."""
    match network:
        case Hopfield():
            return _hopfield(network, set(asks), style)
        case Bam():
            return _bam(network, set(asks), style)
        case Hamming():
            return _hamming(network, set(asks), style)
    return Givens(network.blocks(style))


def _hopfield(network: Hopfield, asks: set[str], style: Style) -> Givens:
    about = f"A Hopfield network has {counted(network.size, f'{network.units.described} unit')}."
    if network.hidden:
        about += f" Hidden: {listed(map(network.unit_label, network.hidden))}."
    order = listed(network.names) if network.names else "unit 1 first"
    blocks: list[Block] = [Paragraph(f"{about} A state lists {order}.")]
    blocks += _patterns(network.patterns, network.shape)
    if network.recipe:
        learned = {"weights", *["thresholds"] * (network.recipe.rule == "delta")}
        blocks += _rule(network.recipe, style)
    elif isinstance(network, ObjectiveNet):
        learned = {
            "weights",
            "thresholds",
            "objective",
            *["critical_penalty"] * bool(network.puzzle),
        }
        blocks += _objective(network, style)
    elif "weights" in asks and network.is_classical:
        pairs = [Paragraph(_pairs(network, style)), *_vectors(network, style)]
        return Givens([*blocks, *pairs], False, asks & {"thresholds"})
    else:
        return Givens([*blocks, _weights(network, style)], True, asks & {"weights", "thresholds"})
    if not asks & learned and network.size <= _LARGEST_SHOWN:
        return Givens([*blocks, _weights(network, style)], True, asks & {"thresholds"})
    vectors = _vectors(network, style) if network.recipe else []
    return Givens([*blocks, *vectors], False, asks & {"thresholds"} - learned)


def _patterns(patterns: Sequence[State], shape: tuple[int, int] | None) -> list[Block]:
    if not patterns:
        return []
    if not shape:
        return [Paragraph(f"Pattern{'s' * (len(patterns) > 1)}: {', '.join(patterns)}.")]
    numbered = {str(number): pattern for number, pattern in enumerate(patterns, 1)}
    return [pictures(numbered, shape, "Patterns", "Units are counted row by row; ● is on.")]


def pictures(
    states: Mapping[str, State], shape: tuple[int, int], title: str = "", caption: str = ""
) -> Table:
    """Return states side by side as grids of dots, each under its name."""
    dots, (height, width) = str.maketrans("01-+", "○●○●"), shape
    rows = [
        [state[row * width : (row + 1) * width].translate(dots) for state in states.values()]
        for row in range(height)
    ]
    return Table(list(states), rows, title, caption, keys=0)


def _rule(recipe: Recipe, style: Style) -> list[Block]:
    blocks: list[Block] = [Paragraph(f"The weights are learned. {_RULES[recipe.rule]}")]
    if isinstance(recipe.start, Matrix):
        blocks.append(recipe.start.table(style, "Starting weights"))
    return blocks


def _objective(network: ObjectiveNet, style: Style) -> list[Block]:
    if not (puzzle := network.puzzle):
        return [
            Paragraph(f"In the units' values, its standard energy is {network.formula(style)}.")
        ]
    blocks: list[Block] = [Paragraph(puzzle.meaning)]
    if isinstance(puzzle, Salesman):
        table = puzzle.distances.table(style)
        blocks.append(Table(["city", *table.columns[1:]], table.rows, "Distances"))
    return blocks


def _pairs(network: Hopfield, style: Style) -> str:
    PRINTED_WEIGHTS.enforce(network.size**2)
    rows = list(network.weights)
    bonds = style.join(
        f"w{subscript(i + 1, j + 1)} = {style.number(rows[i][j])}"
        for i, j in combinations(range(network.size), 2)
        if rows[i][j]
    )
    return f"The weights are symmetric: {bonds}. All others are 0." if bonds else "No weights."


def _named_vectors(network: Hopfield) -> dict[str, Sequence[object]]:
    vectors = {name: getattr(network, key) for key, name in _VECTOR_NAMES.items()}
    return {name: vector for name, vector in vectors.items() if any(vector)}


def _vectors(network: Hopfield, style: Style) -> list[Block]:
    vectors = _named_vectors(network)
    if network.recipe and network.recipe.rule == "delta":
        vectors.pop(_VECTOR_NAMES["thresholds"], None)
        vectors["starting threshold"] = network.recipe.thresholds or (0,) * network.size
    rows = [[name, *map(style.number, vector)] for name, vector in vectors.items()]
    columns = ["unit", *map(network.unit_label, range(network.size))]
    return [Table(columns, rows)] * bool(rows)


def _weights(network: Hopfield, style: Style) -> Table:
    PRINTED_WEIGHTS.enforce(network.size**2)
    labels, vectors = list(map(network.unit_label, range(network.size))), _named_vectors(network)
    rows = [
        [label, *map(style.number, (*row, *entries))]
        for label, row, *entries in zip(labels, network.weights, *vectors.values(), strict=True)
    ]
    return Table(["unit", *labels, *vectors], rows, "Weights (row i: into unit i)")


def _bam(network: Bam, asks: set[str], style: Style) -> Givens:
    rows, columns = network.weights.shape
    about = f"A BAM has {rows} x units and {columns} y units, all {network.units.described}."
    if asks & {"step", "trajectory", "recall", "basin", "absorption"}:
        about += (
            " In a layer that is not presented, each unit is ? and counts as 0 until it is set."
        )
    blocks: list[Block] = [Paragraph(about)]
    if network.pairs:
        counts = [style.number(count) for count in network.multiplicity]
        table = [[*pair, *counts[k : k + 1]] for k, pair in enumerate(network.pairs)]
        blocks.append(Table(["x", "y", *["q"] * bool(counts)], table, "Stored pairs", keys=2))
    if network.recipe:
        values = "0/1" if network.recipe.rule == "raw" else "±1"
        product = f"{'q·' * bool(network.multiplicity)}xyᵀ"
        blocks.append(Paragraph(f"W = Σ {product} over the pairs, each read as {values}."))
        if "weights" in asks or max(rows, columns) > _LARGEST_SHOWN:
            return Givens(blocks, False)
    PRINTED_WEIGHTS.enforce(rows * columns)
    weights = network.weight_table(network.weights, style, "Weights")
    return Givens([*blocks, weights], True, asks & {"weights"})


def _hamming(network: Hamming, asks: set[str], style: Style) -> Givens:
    about = (
        f"A Hamming network has {counted(network.size, f'{network.units.described} input')}. Its "
        "first layer gives each pattern a score, from which a MAXNET starts"
    )
    about += f", with ε = {style.number(network.epsilon)}." if network.epsilon else "."
    rows = [
        [str(unit + 1), *network.names[unit : unit + 1], pattern]
        for unit, pattern in enumerate(network.patterns)
    ]
    table = Table(["unit", *["name"] * bool(network.names), "pattern"], rows, keys=3)
    patterns = _patterns(network.patterns, network.shape) * bool(network.shape)
    return Givens(
        [Paragraph(about), table, *patterns], not asks & {"weights", "biases", "connections"}
    )
