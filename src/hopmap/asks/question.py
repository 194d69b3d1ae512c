"""A question, and its value for a network."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from hopmap.asks.ask import Ask, Trait
from hopmap.asks.catalogue import ESSAY, find_ask
from hopmap.asks.kinds import Context, Kind
from hopmap.errors import InputError, LimitError
from hopmap.limits import DIGITS
from hopmap.networks.build import read_key, vary
from hopmap.networks.conventions import refuse_idle_order
from hopmap.networks.network import Network
from hopmap.read.keys import plain_name, read_choice, read_keys, read_language
from hopmap.read.numbers import read_rational, read_whole
from hopmap.read.plain import shortened
from hopmap.read.words import read_boolean
from hopmap.text.document import Block, styled_blocks
from hopmap.text.message import say, together
from hopmap.text.style import ENGLISH, Locale, Style
from hopmap.text.values import Text, as_text

OWN_KEYS = (
    *("id", "ask", "answer", "note", "text", "points"),
    *("decimals", "tolerance", "figure", "blank"),
)


@dataclass(frozen=True, kw_only=True)
class Question:
    """A question as the user wrote it: `arguments`, `conventions` and `answer` are still raw.

    A sheet shows the view `figure` with it: as an exercise to fill in, if that is `blank`.
    """

    id: str = "1"
    ask: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    conventions: Mapping[str, Any] = field(default_factory=dict)
    answer: Any = None
    note: str = ""
    text: str = ""
    points: Fraction = Fraction(1)
    decimals: int | None = None
    tolerance: Fraction | None = None
    figure: str = ""
    blank: bool = False

    @property
    def is_essay(self) -> bool:
        """Whether the lecturer marks it. Its `answer` is then a model, and gets no verdict."""
        return self.ask == ESSAY.name

    @property
    def label(self) -> str:
        """The ask with its arguments: ``transition(state = 011, to = 010)``."""
        pairs = {**self.arguments, **self.conventions}.items()
        given = ", ".join(f"{key} = {shortened(written(value))}" for key, value in pairs)
        return f"{self.ask}({given})" if given else self.ask


def written(raw: object) -> str:
    """Return a raw value much as the user typed it."""
    if isinstance(raw, Mapping):
        return "{" + ", ".join(f"{key}: {written(value)}" for key, value in raw.items()) + "}"
    if isinstance(raw, list | tuple):
        return f"[{', '.join(map(written, raw))}]"
    return str(raw).lower() if isinstance(raw, bool) else str(raw)


@dataclass(frozen=True, kw_only=True)
class _Headed:
    """What both forms of a problem file have. `inputs` are the files that it was read from."""

    title: str = ""
    course: str = ""
    instructions: str = ""
    source: str = ""
    note: str = ""
    variant: str = ""
    locale: Locale = ENGLISH
    inputs: tuple[Path, ...] = ()

    def place_of(self, question: Question) -> str:
        """Return where a message says that a question is: ``exam.toml: question 1a``."""
        return ": ".join([*map(str, self.inputs[:1]), f"question {question.id}"])

    def written_in(self, language: str | None = None, decimal_comma: bool = False) -> Self:
        """Return this under a command's ``--language`` and ``--decimal-comma``."""
        own = self.locale
        chosen = read_language(language) if language else own.language
        return replace(
            self, locale=Locale(chosen, own.notation, own.asks_for_comma or decimal_comma)
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Problem(_Headed):
    """A network and its questions. As one of several it has an `id`, which begins theirs."""

    network: Network
    questions: tuple[Question, ...] = ()
    id: str = ""
    text: str = ""

    @property
    def problems(self) -> tuple["Problem", ...]:
        """Itself alone, so that one loop serves a `ProblemSet` too."""
        return (self,)

    def letter(self, question: Question) -> str:
        """Return what a question is called within this problem: ``a`` for ``1a``."""
        return question.id.removeprefix(self.id)

    def __repr__(self) -> str:
        questions = "".join(f"\n{each.id}  {each.label}" for each in self.questions)
        return "\n\n".join(filter(None, [self.title, repr(self.network), questions.strip()]))


@dataclass(frozen=True, kw_only=True, repr=False)
class ProblemSet(_Headed):
    """The problems of a file that has several, such as an exam. ``exam["2"]`` is one of them."""

    problems: tuple[Problem, ...]

    def __post_init__(self) -> None:
        alike = (replace(problem, locale=self.locale) for problem in self.problems)
        object.__setattr__(self, "problems", tuple(alike))

    def __getitem__(self, id: str) -> Problem:
        by_id = {problem.id: problem for problem in self.problems}
        return by_id[read_choice(str(id), by_id, "problem")]

    def __repr__(self) -> str:
        ids = [problem.id for problem in self.problems]
        return f"<ProblemSet {self.title!r} of the problems {ids}>"

    @property
    def questions(self) -> tuple[Question, ...]:
        return tuple(question for problem in self.problems for question in problem.questions)

    @property
    def network(self) -> Network:
        raise InputError(
            f'there are several problems. Choose one, as in exam["{self.problems[0].id}"].'
        )


def network_of(source: object) -> Network:
    """Return a network as it is, a problem's network, or no network for None."""
    if isinstance(source, Problem | ProblemSet):
        return source.network
    if source is None or isinstance(source, Network):
        return source or Network()
    raise InputError(
        f"the first argument must be a network, not {type(source).__name__}. "
        "Make one with hopmap.Hopfield or hopmap.load."
    )


def read_question(raw: Mapping[str, Any], network: Network, position: int = 1) -> Question:
    """Return the question that a ``[[question]]`` table states."""
    names = [value for key, value in raw.items() if plain_name(key) == "ask"]
    if not names:
        raise InputError('it has no ask. Add one, such as ask = "energy".')
    ask = find_ask(names[0], network)
    arguments = [argument.name for argument in ask.arguments]
    keys = read_keys(raw, (*arguments, *network.convention_keys, *OWN_KEYS))
    conventions = {key: keys[key] for key in keys if key not in (*arguments, *OWN_KEYS)}
    if ask is ESSAY and not keys.get("text"):
        raise InputError('an essay needs its question. Add text = "...".')
    if "blank" in keys and "figure" not in keys:
        raise InputError('blank needs a figure. Add one, such as figure = "map".')
    refuse_idle_order(conventions)
    network.refuse_idle_conventions(conventions)
    points = read_key(keys, "points", _read_amount)
    return Question(
        id=str(keys.get("id", position)).strip(),
        ask=ask.name,
        arguments={key: value for key, value in keys.items() if key in arguments},
        conventions=conventions,
        answer=keys.get("answer"),
        note=str(keys.get("note", "")),
        text=str(keys.get("text", "")),
        points=Fraction(1) if points is None else points,
        decimals=read_key(keys, "decimals", _read_decimals),
        tolerance=read_key(keys, "tolerance", _read_amount),
        figure=plain_name(keys.get("figure", "")),
        blank=bool(read_key(keys, "blank", read_boolean)),
    )


def _read_decimals(raw: object) -> int:
    DIGITS.enforce(decimals := read_whole(raw))
    return decimals


def _read_amount(raw: object) -> Fraction:
    if (amount := read_rational(raw)) < 0:
        raise InputError(f"{raw} is negative. Use 0 or more.")
    return amount


@dataclass(frozen=True)
class Evaluation:
    """A question's value. `network` is under the question's own conventions."""

    question: Question
    ask: Ask
    network: Network
    arguments: Mapping[str, Any]
    value: Any = None
    working: tuple[Block, ...] = ()

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is cached, some of which holds functions."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def kind(self) -> Kind:
        return self.ask.kind_of(self.value)

    @cached_property
    def context(self) -> Context:
        question = self.question
        return Context(self.network, self.arguments, question.decimals, question.tolerance)

    @cached_property
    def temperatures(self) -> tuple[Any, ...]:
        """The temperature in force, or each of a list: a Fraction, or SymPy's symbol T."""
        parameter = self.ask.parameters.get("temperature")
        given = self.arguments.get("temperature", parameter and parameter.default) or Fraction(0)
        return given if isinstance(given, tuple) else (given,)

    @cached_property
    def is_warm(self) -> bool:
        return any(each != 0 for each in self.temperatures) or "schedule" in self.arguments

    def style(self, digits: int | None = None, locale: Locale = ENGLISH) -> Style:
        digits = self.question.decimals if digits is None else digits
        in_formulas = not isinstance(self.temperatures[0], Fraction)
        return replace(self.network.style(digits, locale), warm=self.is_warm and not in_formulas)

    @cached_property
    def convention_keys(self) -> list[str]:
        """The conventions that can affect this value."""
        idle = {"update"} if "unit" in self.arguments else set()
        if "k" not in self.arguments:
            idle |= {"sampling", "hidden_terms"}
        elif self.arguments.keys() & {"seed", "numbers"}:
            idle.add("sampling")
        is_both = self.is_warm and 0 in self.temperatures
        if "schedule" not in self.arguments and not is_both:
            idle.add("tie" if self.is_warm else "firing")
        return self.network.in_force(key for key in self.ask.conventions if key not in idle)

    @property
    def remark(self) -> Text | None:
        return self.ask.remarked(self.network, self.arguments)

    @property
    def wording(self) -> Text | None:
        return self.ask.phrased(self.ask.wording, self.network, self.arguments)

    @property
    def terms(self) -> Text | None:
        return self.ask.phrased(self.ask.terms, self.network, self.arguments)

    @cached_property
    def doubt(self) -> Text | None:
        """A warning if the fractions that rounded decimals stand for would give another value."""
        if (meant := self.network.unrounded) is None or Trait.SIGNS_ONLY not in self.ask.traits:
            return None
        with suppress(LimitError):
            other = self.ask.function(vary(meant, self.question.conventions), **self.arguments)
            if other != self.value:
                return say(
                    "The decimals look like rounded fractions, and those would give another "
                    "result. Write the fractions if you mean them."
                )
        return None

    @property
    def stated(self) -> Text:
        """The conventions and all else that the value rests on, for the lecturer."""
        return together(self.network.stated(*self.convention_keys), self.remark, self.doubt)

    @property
    def statement(self) -> str:
        return as_text(self.stated, self.style())


def evaluate(
    network: Network,
    question: Question,
    *,
    explain: bool = False,
    digits: int | None = None,
    locale: Locale = ENGLISH,
) -> Evaluation:
    """Answer a question. With `explain`, add the working, styled with `digits` and `locale`."""
    network = vary(network, question.conventions)
    ask = find_ask(question.ask, network)
    if not ask.symbolic:
        network.require_numbers()
    posed = Evaluation(question, ask, network, ask.read_arguments(question.arguments, network))
    truth = replace(posed, value=ask.function(network, **posed.arguments))
    if not explain:
        return truth
    steps = ask.worked(network, truth.value, truth.arguments)
    return replace(truth, working=tuple(styled_blocks(steps, truth.style(digits, locale))))
