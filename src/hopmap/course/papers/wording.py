"""A question in words: the catalogue's wording, or the lecturer's own text.

Both may hold placeholders: ``{state}`` is the argument of that name. In the catalogue's wording
``{steps:step}`` also counts a noun, ``{unit:}`` and a flag print nothing, and ``[a|b]`` is the
first choice whose arguments are all given, or nothing. It also knows ``{decimals}``, ``{remark}``,
and ``{step}`` for what a step is.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from hopmap.asks.arguments import PROBE, UNIT, Argument
from hopmap.asks.question import Evaluation
from hopmap.course.papers.mentions import BEFORE_TEMPERATURE, PLACEHOLDER, named_arguments
from hopmap.discrete.bam.network import Pair
from hopmap.discrete.temperature.sampling import seeded
from hopmap.discrete.temperature.schedules import Stage
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.text.style import Style, counted, listed
from hopmap.text.values import as_text

DEFAULT_DECIMALS = 2
RUNS = ("step", "trajectory", "recall")

_SLOT = re.compile(r"\{(\w+)(?::([\w ]*))?\}")
_CHOICES = re.compile(r"\[([^][]*)\]")
_STEPS = {
    "random": "the update of one random unit",
    "sequential": "one whole pass",
    "synchronous": "one update of all units at once",
}
_QUESTION_WORD = r"(?:question|problem|part|otáz|úlo|příklad|aufgabe|frage|задач|вопрос)\w* "
_FEWEST_RANDOM_DECIMALS, _DECIMALS_OF_A_FLOAT = 4, 53
_NAMING = {"state": PROBE, "unit": UNIT}


def decimals_of(truth: Evaluation) -> int:
    """Return how many decimals an inexact answer needs."""
    return DEFAULT_DECIMALS if truth.question.decimals is None else truth.question.decimals


def on_paper(truth: Evaluation) -> Evaluation:
    """Return a sampled run with the numbers of its seed, as short as leaves the run the same."""
    if truth.ask.name != "sample" or "seed" not in truth.arguments:
        return truth
    network: Any = truth.network
    arguments = dict(truth.arguments)
    each = {"random": 2, "sequential": 1, "synchronous": network.size}[network.conventions.update]
    drawn = list(islice(seeded(arguments.pop("seed")), each * len(truth.value)))
    for decimals in range(_FEWEST_RANDOM_DECIMALS, _DECIMALS_OF_A_FLOAT + 1):
        arguments["numbers"] = numbers = [round(number, decimals) for number in drawn]
        if 1 not in numbers and truth.ask.function(network, **arguments) == truth.value:
            break
    is_named = "{seed}" in truth.question.text
    return replace(truth, arguments={**truth.arguments, **arguments} if is_named else arguments)


def argument_text(truth: Evaluation, name: str, value: Any, style: Style) -> str:
    """Return an argument as a sentence names it."""
    network: Any = truth.network
    if name == "unit":
        return str(network.names[value] if network.names else value + 1)
    if isinstance(value, bool | str | Pair):
        return str(value).lower() if isinstance(value, bool) else style.localised(str(value))
    if not isinstance(value, list | tuple):
        return _number(value, style)
    if all(isinstance(item, Stage) for item in value):
        stages = (f"{counted(k, 'step')} at T = {_number(t, style)}" for t, k in value)
        return ", then ".join(stages)
    if all(isinstance(item, str) for item in value):
        return listed(value)
    return f"({style.join(_number(item, style) for item in value)})"


def _number(value: object, style: Style) -> str:
    return Style(decimal=True, locale=style.locale).number(value)


def _values(truth: Evaluation) -> dict[str, Any]:
    """Return the arguments in force, with defaults, but for empty lists and flags that are off."""
    defaults = {a.name: truth.ask.parameters[a.name].default for a in truth.ask.arguments}
    values = defaults | dict(truth.arguments)
    return {name: x for name, x in values.items() if x is not None and x is not False and x != []}


def _catalogue_text(template: str, truth: Evaluation, style: Style) -> str:
    """Return an ask's `wording` or `terms` for this question."""
    if not isinstance(template, str):  # OLD
        phrase = truth.ask.phrased(template, truth.network, truth.arguments)
        return as_text(phrase or "", style)
    values = _values(truth) | {"decimals": decimals_of(truth)}
    values |= {"step": _STEPS[truth.network.conventions.update]}
    values |= {"remark": str(truth.remark or "")} if "{remark}" in template else {}

    def chosen(choices: re.Match[str]) -> str:
        possible = (
            choice
            for choice in choices[1].split("|")
            if all(name in values for name, _ in _SLOT.findall(choice))
        )
        return next(possible, "")

    def filled(slot: re.Match[str]) -> str:
        name, noun = slot.groups()
        if noun == "" or values[name] is True:
            return ""
        value = values[name]
        return counted(value, noun) if noun else argument_text(truth, name, value, style)

    return _SLOT.sub(filled, _CHOICES.sub(chosen, template)).replace("T = T", "temperature T")


def terms_text(truth: Evaluation, style: Style) -> str:
    """Return the definitions that a student needs, whoever worded the question."""
    terms = _catalogue_text(truth.ask.terms, truth, style)
    marks = "".join(x for x in truth.arguments.values() if isinstance(x, State))
    terms += " A ? is a missing entry: it counts as 0 until its unit is set." * ("?" in marks)
    return (terms + " A * stands for both values." * ("*" in marks)).strip()


def question_text(truth: Evaluation, style: Style, earlier: Sequence[Evaluation] = ()) -> list[str]:
    """Return the question's paragraphs. They name every argument, also under a lecturer's text.

    A state that the text leaves out is not printed if it is the answer to an `earlier` question.
    """
    own = truth.question.text
    if not own:
        return [_catalogue_text(truth.ask.wording, truth, style)]
    with located("text"):
        text = filled_text(own, truth, style)
    unnamed = [
        f"{name} = {reached_in(value, earlier) or argument_text(truth, name, value, style)}"
        for name, value in unnamed_arguments(truth).items()
    ]
    paragraphs = [" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip())]
    return paragraphs + [f"Given: {'; '.join(unnamed)}."] * bool(unnamed)


def unnamed_arguments(truth: Evaluation) -> dict[str, Any]:
    """Return the arguments that a lecturer's text does not surely name. Any 2 is not unit 2."""

    def is_written(name: str, value: Any) -> bool:
        shown = re.escape(argument_text(truth, name, value, Style())).replace(r"\.", "[.,]")
        before = BEFORE_TEMPERATURE if name == "temperature" else r"(?<![-+\w])(?<!\d[.,])"
        pattern = rf"{before}{shown}(?![-+\w]|[.,]\d)"
        return name != "unit" and bool(re.search(pattern, truth.question.text))

    named = named_arguments(truth)
    return {
        name: value
        for name, value in _values(truth).items()
        if truth.question.text and name in truth.arguments.keys() - named
        if not is_written(name, value)
    }


def reached_in(value: object, earlier: Sequence[Evaluation]) -> str:
    """Return words for the state in which an earlier question ends, unless one gave it before."""
    for truth in earlier:
        if not isinstance(value, State) or value in truth.arguments.values():
            break
        end = truth.value[-1] if isinstance(truth.value, list) and truth.value else truth.value
        if truth.ask.name in RUNS and value in (end if isinstance(end, Pair) else [end]):
            return f"the one reached in question {truth.question.id}"
    return ""


def hidden_arguments(truth: Evaluation, earlier: Sequence[Evaluation]) -> set[str]:
    """Return the arguments for which the sheet names an earlier question."""
    unnamed = unnamed_arguments(truth) if truth.question.text else {}
    return {name for name, value in unnamed.items() if reached_in(value, earlier)}


def refers_back(truth: Evaluation, earlier: Sequence[Evaluation]) -> bool:
    """Return whether the sheet or the lecturer's text sends the student to an earlier run."""
    ids = (each.question.id for each in earlier if each.ask.name in RUNS and truth.question.text)
    names = (rf"\b{_QUESTION_WORD * id.isdigit()}{re.escape(id)}\b" for id in ids)
    is_named = any(re.search(name, truth.question.text, re.IGNORECASE) for name in names)
    return is_named or bool(hidden_arguments(truth, earlier))


def filled_text(
    text: str,
    truth: Evaluation,
    style: Style,
    renamed: Callable[[str, Any], Any] = lambda _, value: value,
) -> str:
    """Fill in a lecturer's placeholders. Other braces stay as they are.

    Besides ``{argument}`` there are ``{order}``, and ``{state 011}`` and ``{unit 2}`` for any state
    or unit, which pass through `renamed`. ``{keep 011}`` is the text 011 in every variant.
    """
    arguments = {argument.name: argument for argument in truth.ask.arguments}
    values = _values(truth)

    def filled(placeholder: re.Match[str]) -> str:
        name, written = placeholder.groups()
        if written and name == "keep":
            return str(written)
        if written and name in _NAMING:
            value = _read(arguments.get(name, _NAMING[name]), written, truth)
            return argument_text(truth, name, renamed(name, value), style)
        if name == "order" and (order := getattr(truth.network, "order", ())):
            return ", ".join(argument_text(truth, "unit", unit, style) for unit in order)
        if written or name not in (*arguments, *_NAMING, "to", "temperature"):
            return placeholder[0]
        if name not in values:
            raise InputError(f"the question has no '{name}' for {{{name}}}. {_choices(values)}")
        return argument_text(truth, name, values[name], style)

    return PLACEHOLDER.sub(filled, text)


def _read(argument: Argument, written: str, truth: Evaluation) -> Any:
    with located(f"{{{argument.name} {written}}}"):
        if not hasattr(truth.network, "size") and argument in _NAMING.values():
            raise InputError(f"this network has no such {argument.name}. Remove the braces.")
        return argument.read(written.strip(), truth.network)


def _choices(values: Mapping[str, object]) -> str:
    return f"Use {listed((f'{{{name}}}' for name in values), 'or')}." if values else "Remove it."


def named_questions(ids: Sequence[str]) -> str:
    return f"question{'s' * (len(ids) > 1)} {listed(ids)}"
