"""A question in words: the ask's wording or the lecturer's own text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from hopmap.asks.arguments import PROBE, UNIT, Argument
from hopmap.asks.ask import Trait
from hopmap.asks.question import Evaluation
from hopmap.course.papers.lexicon import QUESTION, any_of, before_temperature
from hopmap.course.papers.mentions import PLACEHOLDER, named_arguments
from hopmap.discrete.bam.network import Pair
from hopmap.discrete.temperature.sampling import seeded
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.text.formula import math
from hopmap.text.message import joined, say, together
from hopmap.text.style import listed
from hopmap.text.values import Text, as_text

DEFAULT_DECIMALS = 2

_FEWEST_RANDOM_DECIMALS, _DECIMALS_OF_A_FLOAT = 4, 53
_NAMING = {"state": PROBE, "unit": UNIT}
_GIVEN = {
    "state": say("The state is {value}."),
    "to": say("The state to reach is {value}."),
    "unit": say("The unit is {value}."),
    "temperature": say("The temperature is {value}."),
    "steps": say("The number of steps is {value}."),
    "patterns": say("Patterns: {patterns}."),
    "x": say("The layer $x$ is {value}."),
    "y": say("The layer $y$ is {value}."),
}
_REACHED = {
    "to": say("The state to reach is the one in which question {id} ends."),
    "x": say("The layer $x$ is the one in which question {id} ends."),
    "y": say("The layer $y$ is the one in which question {id} ends."),
}
_STATE_REACHED = say("The state is the one in which question {id} ends.")


def is_run(truth: Evaluation) -> bool:
    return Trait.RUN in truth.ask.traits


def decimals_of(truth: Evaluation) -> int:
    """Return how many decimals an inexact answer needs."""
    return DEFAULT_DECIMALS if truth.question.decimals is None else truth.question.decimals


def on_paper(truth: Evaluation) -> Evaluation:
    """Return a sampled run with the numbers of its seed, as short as leaves the run the same."""
    if "numbers" not in truth.ask.parameters or "seed" not in truth.arguments:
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


def _shown(truth: Evaluation) -> dict[str, object]:
    """Return the arguments in force as a sentence names them, but for empty lists."""
    shown = truth.ask.shown_arguments(truth.network, truth.arguments)
    return {name: x for name, x in shown.items() if truth.arguments.get(name) != []}


def terms_of(truth: Evaluation) -> Text:
    """Return the definitions that a student needs, whoever worded the question."""
    sentences = [truth.terms]
    marks = "".join(x for x in truth.arguments.values() if isinstance(x, State))
    if "?" in marks and truth.network.kind != "hamming":
        sentences.append(say("A missing unit, shown as ?, counts as 0."))
    if "*" in marks:
        sentences.append(say("A * stands for both values."))
    return together(*sentences)


def question_paragraphs(truth: Evaluation, earlier: Sequence[Evaluation] = ()) -> list[Text]:
    """Return the question. It names every argument, also under a lecturer's text.

    A state that the text leaves out is not printed if it is the answer to an `earlier` question.
    """
    if not truth.question.text:
        return [together(truth.wording)]
    with located("text"):
        paragraphs = own_paragraphs(truth.question.text, truth)
    unnamed = unnamed_arguments(truth)
    if unnamed.keys() - _GIVEN.keys() and not hidden_arguments(truth, earlier):
        return [*paragraphs, together(truth.wording)]
    if unnamed:
        paragraphs.append(together(*_given(truth, unnamed, earlier)))
    return paragraphs


def own_paragraphs(text: str, truth: Evaluation) -> list[Text]:
    """Return a lecturer's text, in which a blank line starts a paragraph."""
    parts = re.split(r"\n\s*\n", text.strip())
    return [filled_text(" ".join(part.split()), truth) for part in parts if part]


def _given(
    truth: Evaluation, unnamed: Mapping[str, object], earlier: Sequence[Evaluation]
) -> Iterator[Text]:
    for name, shown in unnamed.items():
        if source := _reached_in(truth.arguments[name], earlier):
            yield _REACHED.get(name, _STATE_REACHED).filled(id=source)
        elif name in _GIVEN:
            yield _GIVEN[name].filled(value=shown, patterns=shown)
        else:
            yield together(math("{name} = {value}", name=name, value=shown), ".", gap="")


def unnamed_arguments(truth: Evaluation) -> dict[str, object]:
    """Return the arguments that a lecturer's text does not surely name. Any 2 is not unit 2."""

    def is_written(name: str, shown: object) -> bool:
        text = re.escape(as_text(shown)).replace(r"\.", "[.,]")
        before = before_temperature() if name == "temperature" else r"(?<![-+\w])(?<!\d[.,])"
        pattern = rf"{before}{text}(?![-+\w]|[.,]\d)"
        return name != "unit" and bool(re.search(pattern, truth.question.text))

    if not truth.question.text or truth.question.is_essay:
        return {}
    unnamed = truth.arguments.keys() - named_arguments(truth)
    return {k: x for k, x in _shown(truth).items() if k in unnamed and not is_written(k, x)}


def _reached_in(value: object, earlier: Sequence[Evaluation]) -> str:
    """Return the id of an earlier question that ends in this state, unless one gave it before."""
    for truth in earlier:
        if not isinstance(value, State) or value in truth.arguments.values():
            break
        end = truth.value[-1] if isinstance(truth.value, list) and truth.value else truth.value
        if is_run(truth) and value in (end if isinstance(end, Pair) else [end]):
            return truth.question.id
    return ""


def hidden_arguments(truth: Evaluation, earlier: Sequence[Evaluation]) -> set[str]:
    """Return the arguments for which the sheet names an earlier question."""
    return {key for key in unnamed_arguments(truth) if _reached_in(truth.arguments[key], earlier)}


def refers_back(truth: Evaluation, earlier: Sequence[Evaluation]) -> bool:
    """Return whether the sheet or the lecturer's text sends the student to an earlier run."""
    ids = (each.question.id for each in earlier if is_run(each) and truth.question.text)
    names = (
        rf"\b{any_of(QUESTION)} {id}\b" if id.isdigit() else rf"\b{re.escape(id)}\b" for id in ids
    )
    is_named = any(re.search(name, truth.question.text, re.IGNORECASE) for name in names)
    return is_named or bool(hidden_arguments(truth, earlier))


def filled_text(
    text: str, truth: Evaluation, renamed: Callable[[str, Any], Any] = lambda _, value: value
) -> Text:
    """Fill in a lecturer's placeholders. All else stays as typed, other braces too.

    Besides ``{argument}`` there are ``{order}``, and ``{state 011}`` and ``{unit 2}`` for any state
    or unit, which pass through `renamed`. ``{keep 011}`` is the text 011 in every variant.
    """
    arguments = _NAMING | {argument.name: argument for argument in truth.ask.arguments}
    shown, network = _shown(truth), truth.network

    def filled(name: str, written: str | None) -> object:
        if written and name == "keep":
            return written
        if written and name in _NAMING:
            value = renamed(name, _read(arguments[name], written, truth))
            return arguments[name].shown(value, network)
        if name == "order" and (order := getattr(network, "order", ())):
            return joined(UNIT.shown(unit, network) for unit in order)
        if written or name not in (*arguments, "to", "temperature"):
            return f"{{{name} {written}}}" if written else f"{{{name}}}"
        if name not in shown:
            raise InputError(f"the question has no '{name}' for {{{name}}}. {_choices(shown)}")
        return shown[name]

    first, *pieces = PLACEHOLDER.split(text)
    parts: list[object] = [first]
    for name, written, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        value = filled(name, written)
        parts += [str(value).lower() if isinstance(value, int) else value, after]
    return together(*parts, gap="")


def _read(argument: Argument, written: str, truth: Evaluation) -> Any:
    with located(f"{{{argument.name} {written}}}"):
        if not hasattr(truth.network, "size") and argument in _NAMING.values():
            raise InputError(f"this network has no such {argument.name}. Remove the braces.")
        return argument.read(written.strip(), truth.network)


def _choices(values: Mapping[str, object]) -> str:
    return f"Use {listed((f'{{{name}}}' for name in values), 'or')}." if values else "Remove it."


def named_questions(ids: Sequence[str]) -> str:
    return f"questions {listed(ids)}" if len(ids) > 1 else f"question {ids[0]}"
