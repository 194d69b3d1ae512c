"""The kinds of network as users make them: from the keys of a problem file.

The networks' own classes take exact fields, as `dataclasses.replace` needs, and know nothing of
files or learning rules. So each has a class here that makes it and, like those of
`collections.abc`, stands for it in `isinstance` and `issubclass`.
"""

from __future__ import annotations

from abc import ABC
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self, cast

from hopmap.api.asks import MatrixLike, NumberLike, VectorLike
from hopmap.competitive import hamming, maxnet
from hopmap.continuous import network as continuous
from hopmap.course.problems import network_from
from hopmap.discrete import network as discrete
from hopmap.discrete.bam import network as bam
from hopmap.discrete.rbm import network as rbm
from hopmap.networks.network import Network


class _Maker(ABC):
    kind: ClassVar[str]

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return issubclass(other, Network) and other.kind == cls.kind

    @classmethod
    def _made(cls, arguments: Mapping[str, Any]) -> Self:
        """Return the network for the `locals` of a constructor."""
        keys = {key: x for key, x in arguments.items() if x is not None and key != "cls"}
        keys |= {**keys.pop("others"), "kind": cls.kind}
        return cast(Self, network_from(keys, Path())[0])


class Hopfield(discrete.Hopfield, _Maker):
    """A Hopfield net. Asked at a temperature, it is a Boltzmann machine.

    The field of the units is h = W·s − thresholds + biases + inputs. A network is frozen, and
    equals any other with the same parameters and conventions.

    Parameters
    ----------
    units
        ``"binary"`` (0/1) or ``"bipolar"`` (−1/+1).
    weights
        A matrix whose row i holds the weights into unit i: nested lists, an array, a frame, pasted
        text or a path. Or symmetric pairs, as in ``{"w12": -0.5}``. Floats that were computed
        from fractions become those fractions.
    thresholds, biases, inputs, constant
        One number for each unit, 0 if absent, and a number that is added to the energy.
    patterns, shape, rule, activity, start, step, passes, seed
        The intended memories, as pictures of `shape` if given. Without `weights`, the `rule` (by
        default ``"hebb"``) learns them.
    labels, store, add
        The patterns' names; those to keep, by names or numbers; and more patterns to follow them.
    objective, puzzle, distances, penalty
        In place of weights, an energy function to minimise.
    size
        With no weights and no rule, a network of this many units whose parameters are unknown.
    hidden, names
        The hidden units, by their numbers from 1, and the units' names.
    tie, update, order, scale, diagonal, firing, energy_form, strict, clamp
        Conventions: see docs/conventions.md. They are kept in the attribute `conventions`.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["++-"], tie="on")
    >>> hopmap.stable_states(net)
    ['--+', '++-']
    >>> isinstance(net, hopmap.Hopfield)
    True
    """

    def __new__(
        cls,
        *,
        units: str | None = None,
        weights: MatrixLike | None = None,
        thresholds: VectorLike | None = None,
        biases: VectorLike | None = None,
        inputs: VectorLike | None = None,
        constant: NumberLike | None = None,
        patterns: MatrixLike | None = None,
        shape: Sequence[int] | str | None = None,
        labels: Sequence[str] | str | None = None,
        store: Sequence[str | int] | str | None = None,
        add: MatrixLike | None = None,
        rule: str | None = None,
        activity: NumberLike | None = None,
        start: MatrixLike | None = None,
        step: NumberLike | None = None,
        passes: int | None = None,
        seed: int | None = None,
        objective: object = None,
        puzzle: str | None = None,
        distances: MatrixLike | None = None,
        penalty: NumberLike | None = None,
        size: int | None = None,
        hidden: VectorLike | int | None = None,
        names: Sequence[str] | None = None,
        tie: str | None = None,
        update: str | None = None,
        order: VectorLike | None = None,
        scale: NumberLike | None = None,
        diagonal: str | None = None,
        firing: str | None = None,
        energy_form: str | None = None,
        strict: bool | None = None,
        clamp: str | None = None,
        **others: object,
    ) -> Self:
        return cls._made(locals())


class BAM(bam.Bam, _Maker):
    """Kosko's bidirectional associative memory, with the layers x and y.

    Parameters
    ----------
    units
        ``"binary"`` or ``"bipolar"``.
    pairs, rule, multiplicity
        The pairs (x, y) to store, the rule that does it, and how often each counts.
    weights
        In place of pairs, a matrix with a row for each unit of x.
    tie, energy_form
        Conventions.

    Examples
    --------
    >>> memory = hopmap.BAM(units="bipolar", pairs=[["+-+", "++"], ["++-", "+-"]])
    >>> hopmap.recall(memory, x="+-+")
    Pair(x='+-+', y='++')
    """

    def __new__(
        cls,
        *,
        units: str | None = None,
        pairs: MatrixLike | None = None,
        rule: str | None = None,
        multiplicity: VectorLike | None = None,
        weights: MatrixLike | None = None,
        tie: str | None = None,
        energy_form: str | None = None,
        **others: object,
    ) -> Self:
        return cls._made(locals())


class RBM(rbm.Rbm, _Maker):
    """A restricted Boltzmann machine, with the energy E = −aᵀv − bᵀh − vᵀWh.

    Its asks take `v` and `h` for a state, and T is 1 unless given.

    Parameters
    ----------
    units
        ``"binary"`` or ``"bipolar"``.
    weights, rows
        A matrix with a row for each visible unit or, with ``rows="hidden"``, each hidden one.
    visible_biases, hidden_biases
        The vectors a and b, 0 if absent.
    firing, sampling, hidden_terms
        Conventions. The last two are those of contrastive divergence.

    Examples
    --------
    >>> machine = hopmap.RBM(units="binary", weights=[[1], [2]], hidden_biases=[-1])
    >>> hopmap.firing(machine, v="10")
    [Fraction(1, 2)]
    """

    def __new__(
        cls,
        *,
        units: str | None = None,
        weights: MatrixLike | None = None,
        visible_biases: VectorLike | None = None,
        hidden_biases: VectorLike | None = None,
        rows: str | None = None,
        firing: str | None = None,
        sampling: str | None = None,
        hidden_terms: str | None = None,
        **others: object,
    ) -> Self:
        return cls._made(locals())


class Hamming(hamming.Hamming, _Maker):
    """Lippmann's Hamming net: a layer that scores each pattern, under a MAXNET.

    Parameters
    ----------
    units, patterns, shape, names
        The coding, the patterns, their shape as pictures, and a name for each.
    epsilon, clip, cap
        As for a `Maxnet`.
    score
        ``"matches"``, ``"twice_matches"`` or ``"minus_distance"``.

    Examples
    --------
    >>> net = hopmap.Hamming(units="bipolar", patterns=["+---", "++-+"], epsilon=0.5)
    >>> hopmap.winner(net, state="-+-+")
    2
    """

    def __new__(
        cls,
        *,
        units: str | None = None,
        patterns: MatrixLike | None = None,
        shape: Sequence[int] | str | None = None,
        names: Sequence[str] | None = None,
        epsilon: NumberLike | None = None,
        score: str | None = None,
        clip: bool | None = None,
        cap: NumberLike | None = None,
        **others: object,
    ) -> Self:
        return cls._made(locals())


class Maxnet(maxnet.Maxnet, _Maker):
    """Units that inhibit each other until one is left: aᵢ ← max(0, aᵢ − ε·(sum of the others)).

    Parameters
    ----------
    epsilon
        The inhibition ε, above 0.
    inputs
        The start, for asks that give none.
    clip
        False drops the max, so that activations may be negative.
    cap
        No activation exceeds it.

    Examples
    --------
    >>> hopmap.steps_to_winner(hopmap.Maxnet(epsilon=0.2), start=[0.3, 0.5, 0.7, 0.9])
    5
    """

    def __new__(
        cls,
        *,
        epsilon: NumberLike | None = None,
        inputs: VectorLike | None = None,
        clip: bool | None = None,
        cap: NumberLike | None = None,
        **others: object,
    ) -> Self:
        return cls._made(locals())


class Continuous(continuous.Continuous, _Maker):
    """Hopfield's net of graded units.

    Parameters
    ----------
    weights, biases
        A matrix, and a number for each unit.
    activation, gain
        The name of the sigmoid, and its steepness.

    Examples
    --------
    >>> net = hopmap.Continuous(weights=[[0, 1], [1, 0]], activation="tanh", gain=2)
    >>> hopmap.equilibrium_count(net)
    3
    """

    def __new__(
        cls,
        *,
        weights: MatrixLike | None = None,
        biases: VectorLike | None = None,
        gain: NumberLike | None = None,
        activation: str | None = None,
        **others: object,
    ) -> Self:
        return cls._made(locals())
