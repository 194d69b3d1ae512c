"""Training a Boltzmann machine by exact steps, with the weights rounded after each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from hopmap.asks.question import Question
from hopmap.discrete.learning.recipes import read_step
from hopmap.discrete.learning.report import Learning
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import learning_working as working
from hopmap.discrete.temperature.laws import ONE, completions
from hopmap.discrete.temperature.learning import (
    Correlations,
    Data,
    boltzmann_law,
    kullback_leibler,
    read_data,
    read_visible,
    shares,
    visible_part,
)
from hopmap.discrete.temperature.learning_asks import read_warm
from hopmap.discrete.temperature.step_working import MOST_ROWS
from hopmap.errors import InputError
from hopmap.exact.integers import BoolArray
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Number, rounded
from hopmap.kernels.integer import decode
from hopmap.kernels.parallel import one_blas_thread
from hopmap.limits import BOLTZMANN_SUM, DIGITS, PYTHON_STEP, counted_work
from hopmap.networks.build import read_key
from hopmap.read.lists import read_keys
from hopmap.read.numbers import read_whole
from hopmap.text.document import Block, Heading, Paragraph, Table
from hopmap.text.formula import carried, decimal, math
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style

KEYS = ("data", "epochs", "rate", "decimals", "temperature")
_POINTS, _ROWS, _LONGEST_BAR = 50, 10, 30
_MOST_UNITS = 20


@dataclass(frozen=True)
class Trainer:
    """Takes steps on `bonds`: the weights, with the biases as a last row and column.

    Only the parameters that `links` marks are learned.
    """

    start: Hopfield
    data: Data
    rate: Fraction
    decimals: int
    temperature: Fraction
    links: BoolArray

    def network(self, bonds: Matrix) -> Hopfield:
        """A network that has only thresholds learns those, and any other its biases."""
        start, weights = self.start, Matrix(bonds.numerators[:-1, :-1], bonds.denominator)
        key, sign = ("thresholds", -1) if any(start.thresholds) else ("biases", 1)
        moves = zip(getattr(start, key), bonds[-1], start.offsets, strict=False)
        vector: Any = {key: tuple(own + sign * (new - old) for own, new, old in moves)}
        return replace(start, weights=weights, recipe=None, unrounded=None, decimal=True, **vector)

    def run(self, epochs: int) -> Iterator[Matrix]:
        """Yield the bonds before and after each epoch, until rounding leaves them as they are."""
        start = self.start
        rows = zip(start.weights, start.offsets, strict=True)
        yield (bonds := Matrix.of([*((*row, bias) for row, bias in rows), (*start.offsets, 0)]))
        each = 100 * PYTHON_STEP + (start.size**2 << start.size)
        remedy = "Take fewer epochs or decimals, or use fewer units."
        with counted_work("Boltzmann learning", remedy, epochs * each) as spend, one_blas_thread():
            for _ in range(epochs):
                if (after := self._in_floats(bonds)) is None:
                    spend(100 * each)
                    after = self.exactly(bonds)
                spend(each)
                same_scale = after.denominator == bonds.denominator
                if same_scale and np.array_equal(after.numerators, bonds.numerators):
                    return
                yield (bonds := after)

    def exactly(self, bonds: Matrix) -> Matrix:
        correlations = Correlations(self.network(bonds), self.data, self.temperature)
        rows, last = list(map(list, bonds)), self.start.size
        for i, j in np.argwhere(np.triu(self.links)).tolist():
            step = correlations.step(self.rate, *((i,) if j == last else (i, j)))
            rows[i][j] = rows[j][i] = rounded(rows[i][j] + step, self.decimals)
        return Matrix.of(rows)

    def _in_floats(self, bonds: Matrix) -> Matrix | None:
        """Return None unless every entry is further from a rounding tie than from the truth."""
        size, scale, heat = self.start.size, 10**self.decimals, self._heat
        extent = Fraction(int(np.abs(bonds.numerators).sum()), bonds.denominator)
        in_chances = (size + 2) ** 2 * extent / heat + 2**size + 200
        if (error := (self.rate * in_chances + extent + 1) * scale / 2**50) > Fraction(1, 8):
            return None
        values = (bonds.numerators.astype(object) / bonds.denominator).astype(float)
        states, (places, chances) = self._states, self._clamped
        exponents = ((states @ values) * states).sum(axis=1) / float(2 * heat)
        masses = -_normalised(exponents)
        masses[places] += chances[:, None] * _normalised(exponents[places])
        after = (values + float(self.rate) * (states.T * masses) @ states) * self.links * scale
        if (np.abs(after % 1 - 0.5) <= float(error)).any():
            return None
        return Matrix(np.rint(after).astype(np.int64), scale)

    @cached_property
    def _heat(self) -> Fraction:
        return Fraction(boltzmann_law(self.start, self.temperature).temperature)

    @cached_property
    def _states(self) -> Any:
        size = self.start.size
        codes = np.arange(1 << size, dtype=np.int64)
        return decode(2 * codes + 1, size + 1, self.start.units.low).astype(float)

    @cached_property
    def _clamped(self) -> tuple[Any, Any]:
        """The codes of the states that match each state of the data, and its share."""
        table = shares(self.data)
        codes = [[state.code for state in completions(self.start, given)] for given in table]
        return np.array(codes, np.int64), np.array(list(table.values()), float)


def _normalised(exponents: Any) -> Any:
    factors = np.exp(exponents - exponents.max(axis=-1, keepdims=True))
    return factors / factors.sum(axis=-1, keepdims=True)


class Training(Learning):
    """A report of Boltzmann learning. `divergences` has that after some of the epochs."""

    divergences: Mapping[int, Number]
    summary: object


def training_report(
    source: Any, raw: Mapping[str, Any], style: Style, questions: Sequence[Question] = ()
) -> Training:
    """Train a Hopfield net or an RBM. The data default to a question's, or else the patterns."""
    start: Hopfield = source.hopfield if source.kind == "rbm" else source
    if not isinstance(start, Hopfield):
        raise InputError(f"Boltzmann learning is for a Hopfield net or an RBM, not a {start.kind}.")
    start.require_numbers()
    if start.recipe and not start.recipe.is_named:  # Nobody asked for Hebb's weights.
        source = start = replace(start, weights=start.weights.scaled(0), recipe=None)
    keys = read_keys(raw, KEYS)
    trainer = _trainer(start, {"data": _usual_data(start, questions), **keys}, source is not start)
    epochs = read_key(keys, "epochs", read_whole, 1) or 100
    history = list(trainer.run(epochs))
    last = len(history) - 1
    marks = sorted({last * k // _POINTS for k in range(_POINTS + 1)})
    laws = {k: boltzmann_law(trainer.network(history[k]), trainer.temperature) for k in marks}
    divergences = {k: kullback_leibler(trainer.data, law.matching) for k, law in laws.items()}
    after = laws[last].network if source is start else source.with_bonds_of(laws[last].network)
    summary = _summary(trainer, last if last < epochs else None)
    rows = [
        [visible_part(state), share, *(carried(laws[k].matching(state)) for k in (0, last))]
        for state, share in list(shares(trainer.data).items())[:MOST_ROWS]
    ]
    columns = [say("state"), say("data"), say("before"), say("after")]
    blocks: list[Block] = [
        Heading(say("Boltzmann learning")),
        Paragraph(together(working.step_terms(after if source is start else start), summary)),
        Paragraph(working.DIVERGENCE_TERMS),
        _falling(divergences),
        Table(columns, rows, say("The probabilities of the visible states")),
        *after.blocks(style := replace(style, decimal=True)),
        Paragraph(after.stated("firing")),
    ]
    report = Training(blocks, style, source, after)
    report.divergences, report.summary = divergences, summary
    return report


def _usual_data(network: Hopfield, questions: Sequence[Question]) -> object:
    asked = (each.arguments["data"] for each in questions if "data" in each.arguments)
    visible = [unit for unit in range(network.size) if unit not in network.hidden]
    return next(asked, ["".join(x[unit] for unit in visible) for x in network.patterns])


def _trainer(start: Hopfield, keys: Mapping[str, Any], is_restricted: bool) -> Trainer:
    if start.size > _MOST_UNITS:
        raise replace(BOLTZMANN_SUM, most=_MOST_UNITS).error(
            start.size, "Boltzmann learning", "Ask for one step, with learning_step."
        )
    decimals = read_key({"decimals": 6, **keys}, "decimals", read_whole) or 0
    DIGITS.enforce(decimals)
    links = ~np.eye(start.size + 1, dtype=bool)
    if is_restricted:
        is_hidden = np.isin(np.arange(start.size), start.hidden)
        links[:-1, :-1] = is_hidden[:, None] != is_hidden
    return Trainer(
        start,
        read_key(keys, "data", read_data, partial(read_visible, network=start)) or [],
        read_key(keys, "rate", read_step) or Fraction(1, 10),
        decimals,
        read_key(keys, "temperature", read_warm) or ONE,
        links,
    )


def _summary(trainer: Trainer, stalled: int | None) -> object:
    epoch = say(
        "An epoch is one exact step of all weights and biases, with $T = {t}$ and $η = {rate}$.",
        t=decimal(trainer.temperature),
        rate=decimal(trainer.rate),
    )
    rounding = say_count(
        "They are then rounded to {n} decimal place.",
        "They are then rounded to {n} decimal places.",
        trainer.decimals,
    )
    stop = say("After epoch {epoch}, every step rounds to 0.", epoch=stalled)
    alike = say(
        "A hidden unit whose weights all start at 0 may never learn. Start with small ones."
    )
    is_idle = not all(any(trainer.start.weights[unit]) for unit in trainer.start.hidden)
    return together(epoch, rounding, None if stalled is None else stop, alike if is_idle else None)


def _falling(divergences: Mapping[int, Number]) -> Table:
    epochs = list(divergences)
    shown = sorted({epochs[(len(epochs) - 1) * k // _ROWS] for k in range(_ROWS + 1)})
    heights = {epoch: rounded(divergences[epoch], 6) for epoch in shown}
    top = max(heights.values()) or 1
    bars = {epoch: "█" * round(_LONGEST_BAR * height / top) for epoch, height in heights.items()}
    return Table([say("epoch"), math("D"), ""], [[k, divergences[k], bars[k]] for k in shown])
