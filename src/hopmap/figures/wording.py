"""Messages, numbers, states and the ticks of an axis, as the text that figures print."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor
from typing import Self

import numpy as np

from hopmap.discrete.bam.network import Bam
from hopmap.discrete.dynamics.updates import gap
from hopmap.discrete.network import UNIT_VALUES, Hopfield
from hopmap.discrete.rbm.network import LETTERS, Rbm
from hopmap.errors import InputError
from hopmap.exact.integers import decimal_places
from hopmap.exact.real import Number, Real, fixed, scientific
from hopmap.exact.states import Coding, State
from hopmap.figures.options import Options
from hopmap.figures.render.drawing import TextLine
from hopmap.figures.render.style import SCRIPT, script
from hopmap.networks.network import Network
from hopmap.text import formula, tree
from hopmap.text.formula import decimal, fraction, in_style, indices, math, rounded
from hopmap.text.message import joined, listed, say, say_as, say_count, together
from hopmap.text.plain import plain
from hopmap.text.style import Style, counted
from hopmap.text.values import Text, closed_form, styled

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_EULER = tree.Name("e", is_function=True)
_LONGEST_UNBROKEN = 60
_LONGEST_NUMBER = 12
_LONGEST_PATTERN, _LONGEST_STATE = 12, 32
_LONGEST_LIST = 28
_MOST_INTERVALS, _FEW_INTERVALS = 8, 4
_MOST_DECADES = 100
_LONGEST_TICK = 6
_UNSEEN = 1e-6
_PHRASES = {
    ("update", "random"): say("random update"),
    ("update", "sequential"): say("sequential update"),
    ("update", "synchronous"): say("synchronous update"),
    ("tie", "keep"): say("ties keep the value"),
    ("tie", "on"): say("ties turn on"),
    ("tie", "off"): say("ties turn off"),
    ("tie", "coin"): say("ties toss a coin"),
    ("tie", "zero"): say("ties give 0"),
    ("firing", "metropolis"): say("Metropolis rule"),
}
_LEARNING_RULES = {
    "hebb": say("Hebb's rule"),
    "raw": say("Hebb's rule on 0 and 1"),
    "covariance": say("covariance rule"),
    "projection": say("projection rule"),
    "storkey": say("Storkey's rule"),
    "delta": say("delta rule"),
    "kinzel": say("Kinzel's rule"),
}


def typeset(node: tree.Node) -> str:
    """Return one line with true minus signs and exponents, which breaks in no short formula."""
    if isinstance(node, str):
        return node
    if isinstance(node, tree.Prose):
        return "".join(map(typeset, node.parts))
    text = plain(_on_one_line(node)).replace("-", "−")
    return text.replace(" ", "\N{NO-BREAK SPACE}") if len(text) <= _LONGEST_UNBROKEN else text


def _on_one_line(node: tree.Node) -> tree.Node:
    """Mark the indices and exponents that Unicode has no small characters for."""
    match node:
        case tree.Numeral(digits, int(exponent)):
            power = f"10{str(exponent).translate(_SUPERSCRIPTS)}"
            return tree.Numeral(power if digits == "1" else f"{digits}·{power}")
        case tree.Script(base, below, above):
            marks = _scripted(below, "_") + _scripted(above, "^")
            if SCRIPT.search(marks) or base == _EULER:
                return tree.Name(plain(_on_one_line(base)) + marks)
        case tree.Phrase((tree.Ratio(tree.Numeral("1"), tree.Numeral("2")), tree.TIMES, *rest)):
            return tree.Phrase((tree.Name("½"), tree.TIMES, *map(_on_one_line, rest)))
        case tree.Phrase(items):
            return tree.Phrase(tuple(map(_on_one_line, items)))
        case tree.Ratio(top, bottom):
            return tree.Ratio(_on_one_line(top), _on_one_line(bottom))
        case tree.Fenced(body) | tree.Marked(body):
            return replace(node, body=_on_one_line(body))
    return node


def _scripted(node: tree.Node | None, mark: str) -> str:
    if node is None:
        return ""
    bare = tree.Name("")
    text = plain(tree.Script(bare, node) if mark == "_" else tree.Script(bare, None, node))
    return script(mark, plain(node, is_tight=True)) if text.startswith(mark) else text


@dataclass(frozen=True)
class Brief(Text):
    """A note that even a slide prints: as these few `phrases` in its footer, or above it in full.

    A slide prints no other note.
    """

    note: object
    phrases: tuple[object, ...] = ()
    in_full: bool = False

    def styled(self, style: Style) -> tree.Node:
        return styled(self.note, style)


def briefly(note: object, *phrases: object) -> Brief:
    """Return a note for slides too: as it is, or as some `phrases`."""
    return Brief(note, phrases or (note,))


@dataclass(frozen=True)
class FigureWords:
    """Call it to print anything in the figure's language, under `labels` and `digits`."""

    style: Style
    labels: str | None = None
    has_footer: bool = True

    @classmethod
    def of(cls, network: Network, options: Options) -> Self:
        labels, locale = options.labels, options.locale
        if options.digits is not None and not any(options.temperature):
            labels = labels or "decimal"  # At T = 0 nothing else would be rounded.
        is_bipolar = getattr(network, "units", None) is Coding.BIPOLAR
        if is_bipolar and locale.notation.states == "compact":
            # Runs of + and − would fuse into a bar.
            locale = replace(locale, notation=replace(locale.notation, states="dots"))
        return cls(network.style(digits=options.digits, locale=locale), labels, options.footer)

    def __call__(self, *sentences: object | None) -> str:
        return typeset(styled(together(*sentences), self.style))

    def one_line(self, *sentences: object | None) -> str:
        """Return text for a place where it cannot be broken."""
        return TextLine(self(*sentences)).text

    def digits(self, default: int) -> int:
        return default if self.style.digits is None else self.style.digits

    def _is_rounded(self, value: object) -> bool:
        if not isinstance(value, Fraction) or (value * 10 ** self.digits(4)).denominator == 1:
            return False
        return self.labels == "decimal" or (not self.labels and len(self(value)) > _LONGEST_NUMBER)

    def value(self, value: object) -> object:
        """Return a weight or an energy. One that had to be rounded starts with ≈."""
        if self._is_rounded(value):
            return math("≈{value}", value=rounded(value, self.digits(4)))
        return decimal(value) if self.labels == "decimal" else value

    def signed(self, value: object) -> object:
        """Return a `value` with its plus, so that a line beside it is not read as a minus."""
        if isinstance(value, Fraction) and value > 0 and not self._is_rounded(value):
            return math("+{value}", value=self.value(value))
        return self.value(value)

    def equation(self, symbol: Text, value: object) -> Text:
        """Return ``E = 2`` or ``E ≈ 0.3333``."""
        if self._is_rounded(value):
            return math("{symbol} ≈ {value}", symbol=symbol, value=rounded(value, self.digits(4)))
        return math("{symbol} = {value}", symbol=symbol, value=self.value(value))

    def share(self, share: Fraction) -> Text:
        """Return a basin's share as a rounded percentage, unless labels are exact."""
        if self.labels == "exact":
            return fraction(share)
        return say("{percentage} %", percentage=rounded(100 * share, self.digits(1)))

    def rounds(self, temperature: Fraction) -> bool:
        """Return whether probabilities at this temperature are printed as decimals."""
        return self.labels == "decimal" or (self.labels is None and temperature > 0)

    def rounding(self, temperature: Fraction) -> Text | None:
        if not self.rounds(temperature):
            return None
        return say_count(
            "Probabilities are rounded to {n} decimal.",
            "Probabilities are rounded to {n} decimals.",
            self.digits(2),
        )

    def probability(self, chance: Number, temperature: Fraction) -> Text:
        if isinstance(chance, Real) and self.labels == "exact" and (form := closed_form(chance)):
            return form
        return in_style(formula.probability(chance), warm=self.rounds(temperature))

    def some_states(self, network: Hopfield, states: Iterable[State]) -> Text:
        """Name a few states, and of many just the first."""
        names = [state_name(network, state) for state in states]
        return listed(names, None if len(self(listed(names))) <= _LONGEST_LIST else 1)

    def conventions(self, network: Network, *keys: str) -> Text | None:
        """State the conventions `keys`, without the units' values, which a figure shows."""
        if not self.has_footer:
            return None
        network = network.whole if isinstance(network, Hopfield) else network
        basics = [text for text in network.basics() if text not in UNIT_VALUES.values()]
        stated = network.in_force(keys)
        phrases = [phrase for key in stated if (phrase := _phrase(network, key))]
        if network.recipe:
            rule = _LEARNING_RULES[network.recipe.rule]
            phrases.append(rule)
            basics.append(together(say("Learning: {rule}", rule=rule), ".", gap=""))
        return Brief(together(*basics, *map(network.rule, stated)), tuple(phrases))

    def reading_states(self, network: Hopfield | Bam) -> Text:
        """Say what the marks of a state mean, where that is not plain."""
        marks = order = None
        if self.style.locale.notation.states == "dots":
            marks = say("● is $1$ and ○ is {off}.", off=math("{low}", low=network.units.low))
        network = network.whole if isinstance(network, Hopfield) else network
        if network.names and network.size <= _LONGEST_STATE:
            order = say("Units from the left: {names}.", names=joined(network.names))
        return together(marks, order)


def _phrase(network: Network, key: str) -> Text | None:
    """Return a convention in the few words that a slide has room for."""
    choice = getattr(network.conventions, key)
    if key == "clamp":
        return say("held: {clamp}", clamp=choice)
    if key == "firing" and choice != "metropolis" and isinstance(network, Hopfield):
        field = formula.linear([(network.gap_factor, math("h"))])
        return math("{on} = 1/(1 + e^(-{field}/T))", on=say("P(on)"), field=field)
    return _PHRASES.get((key, choice))


def at_temperature(temperature: Fraction) -> Text:
    return math("T = {value}", value=decimal(temperature))


def temperature_note(*temperatures: Fraction) -> Brief:
    heats = joined(map(at_temperature, temperatures))
    return briefly(together(heats, ".", gap=""), heats)


def rules_at(*temperatures: Fraction) -> list[str]:
    """Return the conventions that decide a unit's update: firing under heat, and ties without."""
    is_needed = {"firing": any(temperatures), "tie": not all(temperatures)}
    return [key for key in is_needed if is_needed[key]]


def chance_note(seed: int) -> Text:
    return say("Chance decides the run (seed {seed}).", seed=str(seed))


def with_remark(name: object, remark: object) -> Text:
    return say("{name} ({remark})", name=name, remark=remark)


def some_of_all(some: int, count: int) -> Text:
    return say("Shown: {some} of {all}.", some=some, all=count)


def with_value(name: object, value: object) -> Text:
    return say("{name}: {value}", name=name, value=value)


def pattern_name(network: Hopfield, pattern: State) -> object:
    return network.pattern_name(network.patterns.index(pattern))


def state_name(network: Hopfield, state: State) -> object:
    """Return a state or, if it is too long to read, which pattern it is or how it begins."""
    if len(state) > _LONGEST_PATTERN:
        if state in network.patterns:
            return say("pattern {number}", number=pattern_name(network, state))
        if (negative := network.units.negative(state)) in network.patterns:
            return say("negative of pattern {number}", number=pattern_name(network, negative))
    if len(state) > _LONGEST_STATE:
        return together(State(state[:_LONGEST_STATE]), "…", gap="")
    return state


def indexed(letter: Text, *units: int) -> Text:
    """Return a symbol such as w₁₂, for units counted from 0."""
    return math("{letter}_{index}", letter=letter, index=indices(*(unit + 1 for unit in units)))


def pattern_symbol(network: Hopfield, index: int) -> Text:
    """Return a pattern's label, or else p with its number."""
    name = network.pattern_name(index)
    return indexed(math("p"), name - 1) if isinstance(name, int) else together(name)


def unit_names(network: Network, letter: Text, count: int) -> Sequence[object]:
    """Return the user's names for the units, or else the `letter` with each one's number."""
    if network.names and len(network.names) != count:
        raise InputError(
            f"names: found {len(network.names)} for {counted(count, 'unit')}. Give one for each."
        )
    units: Sequence[int] = range(count)
    if isinstance(network, Hopfield) and network.whole is not network:
        units = network.whole.free
    return network.names or [indexed(letter, unit) for unit in units]


def two_layers(network: Bam | Rbm) -> dict[Text, list[Text]]:
    """Return each layer's title, with the names of its units: x before y, visible before hidden."""
    titles: list[Text] = [say("layer {layer}", layer=x) for x in "xy"]
    letters = [math("x"), math("y")]
    if isinstance(network, Rbm):
        titles = [say_as("units", "visible"), say_as("units", "hidden")]
        letters = list(LETTERS.values())
    return {
        title: [indexed(letter, unit) for unit in range(size)]
        for title, letter, size in zip(titles, letters, network.links.shape, strict=True)
    }


def reports_goodness(network: Network) -> bool:
    """Return whether more is better. Figures still put the best states lowest."""
    return network.conventions.energy_form == "goodness"


def energy_title(network: Network, to_scale: bool) -> Text:
    if reports_goodness(network):
        return say("goodness $G$") if to_scale else say("goodness $G$ (not to scale)")
    return say("energy $E$") if to_scale else say("energy $E$ (not to scale)")


def round_up(value: Fraction) -> Fraction:
    """Return the least of 1, 2, 5, 10, 20, ... (or their tenths) that reaches a positive value.

    >>> round_up(Fraction(3, 10)), round_up(Fraction(20))
    (Fraction(1, 2), Fraction(20, 1))
    """
    if abs(exponent := _exponent(value)) > _MOST_DECADES:
        raise InputError(
            f"an axis reaches {_MOST_DECADES} powers of ten. Scale the numbers toward 1."
        )
    power = Fraction(10) ** exponent
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)


def _exponent(value: Fraction) -> int:
    return int(scientific(value, 1).partition("e")[2])


def position(value: Number) -> float:
    """Return where a value is plotted, which needs far fewer digits than `float` certifies."""
    if isinstance(value, Real) and (ball := value.ball()).rad() < _UNSEEN:
        return float(ball)
    return float(value)


@dataclass(frozen=True)
class Scale:
    """An axis from its first tick to its last."""

    title: Text
    ticks: Mapping[float, object]
    logarithmic: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        return min(self.ticks), max(self.ticks)


def linear(
    title: Text,
    low: Fraction | int,
    high: Fraction | int,
    *,
    whole: bool = False,
    intervals: int = _MOST_INTERVALS,
) -> Scale:
    """Return an axis that covers `low` to `high`; if `whole`, with ticks at whole numbers."""
    high = high if high > low else low + 1
    step = round_up(max(Fraction(high - low, intervals), Fraction(whole)))
    values = [k * step for k in range(floor(low / step), ceil(high / step) + 1)]
    places = decimal_places(step) or 0
    if max(len(fixed(value, places)) for value in values) <= _LONGEST_TICK:
        return Scale(title, {float(value): rounded(value, places) for value in values})
    if intervals > _FEW_INTERVALS:
        return linear(title, low, high, whole=whole, intervals=_FEW_INTERVALS)
    return Scale(title, {float(value): _times_ten(value) if value else 0 for value in values})


def _times_ten(value: Fraction) -> Text:
    exponent = _exponent(value)
    figures = decimal(abs(value) / Fraction(10) ** exponent)
    return math("-{a}·10^{k}" if value < 0 else "{a}·10^{k}", a=figures, k=exponent)


def warm_temperature(network: Hopfield) -> Fraction:
    """Return a round temperature at which the network's minima are about to melt."""
    net = network.integers
    strongest = int(np.abs(net.weights).sum(dtype=object) + np.abs(net.offsets).sum(dtype=object))
    field = Fraction(strongest, network.size * network.denominator) or Fraction(4)
    return round_up(gap(network, field) * (1 - network.units.low) / 5)
