"""The Check screen. Its form comes as it was typed: see `Form` in check.js."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count, product

from hopmap.asks.catalogue import find_ask
from hopmap.asks.question import (
    Evaluation,
    Problem,
    ProblemSet,
    Question,
    evaluate,
    read_question,
    written,
)
from hopmap.course.papers.wording import hint, terms_of
from hopmap.course.problems import loads, problem_text
from hopmap.discrete.network import Hopfield
from hopmap.discrete.report import state_table
from hopmap.errors import HopmapError, InputError
from hopmap.figures.views import draw
from hopmap.marking.attempts import Answer
from hopmap.marking.verdicts import OPEN_CONVENTIONS, Judge, Judgement, Note, Verdict
from hopmap.networks.build import build, vary
from hopmap.networks.network import Network
from hopmap.read.words import using
from hopmap.site.ask_menu import ask_menu
from hopmap.site.calls import served
from hopmap.site.form import ARGUMENT_LABELS, CHOICES, FORM_WORDS, LABELS
from hopmap.site.showing import (
    Json,
    blocks_html,
    figures_html,
    shown_blank,
    shown_steps,
    shown_verdict,
    text_html,
    typed_answer,
    typed_blank,
    typing_hints,
)
from hopmap.text.document import Paragraph
from hopmap.text.message import say, together
from hopmap.text.style import Style
from hopmap.text.values import as_text

WORDS = FORM_WORDS

_MOST_UNITS_DRAWN, _MOST_UNITS_TABULATED = 4, 6


def _filled(fields: Mapping[str, str]) -> dict[str, str]:
    return {key: text for key, text in fields.items() if text.strip()}


@lru_cache(8)
def _read(fields: str) -> Problem | ProblemSet:
    keys = json.loads(fields)
    return loads(keys["file"]) if "file" in keys else Problem(network=build(keys))


def _source(form: Json) -> Problem | ProblemSet:
    return _read(json.dumps(_filled(form["network"])))


def _file_questions(form: Json) -> dict[str, Question]:
    """Return the questions of an opened file, by what the form calls them: ``#1``, ``#2``, ..."""
    questions = (question for question in _source(form).questions if not question.is_essay)
    return {f"#{number}": question for number, question in enumerate(questions, 1)}


def _problem(form: Json, language: str) -> Problem:
    """Return the problem of the chosen question, under those of the conventions that it has."""
    problems, question = (
        _source(form).written_in(language).problems,
        _file_questions(form).get(form["ask"]),
    )
    problem = next((each for each in problems if question in each.questions), problems[0])
    chosen = _filled(form["conventions"])
    own = {key: chosen[key] for key in _convention_keys(problem.network) if key in chosen}
    if own.get("update", problem.network.conventions.update) != "sequential":
        own.pop("order", None)
    return replace(problem, network=vary(problem.network, own))


def _convention_keys(network: Network) -> list[str]:
    of_learning = {"scale", "diagonal"}
    keys = network.in_force(key for key in network.convention_keys if key not in of_learning)
    return [key for key in LABELS if key in keys and (key in CHOICES or key == "order")]


def _question(problem: Problem, form: Json) -> Question:
    if question := _file_questions(form).get(form["ask"]):
        return question
    ask = find_ask(form["ask"], problem.network)
    given = _filled(form["arguments"])
    arguments = {each.name: given[each.name] for each in ask.arguments if each.name in given}
    return read_question({"ask": ask.name, **arguments}, problem.network)


@served
def describe(language: str, form: Json) -> Json:
    """Return how the network is understood, and what may be chosen and asked for it.

    A convention that does not suit the network is still shown, so that it can be changed.
    """
    chosen, faults = dict[str, str](), []
    problem = _problem(form | {"conventions": chosen}, language)
    for key in filter(form["conventions"].__contains__, LABELS):
        try:
            tried = chosen | {key: form["conventions"][key]}
            problem, chosen = _problem(form | {"conventions": tried}, language), tried
        except HopmapError as error:
            faults.append((key, str(error)))
    network, style = problem.network, problem.network.style(locale=problem.locale)
    own = [(key, f"{x.id}: {x.label}") for key, x in _file_questions(form).items()]
    return {
        "conventions": list(_conventions(network, style)),
        "faults": faults,
        "asks": [
            *([(as_text(FORM_WORDS["file"], style), own)] if own else []),
            *ask_menu(network, style),
        ],
        "given": blocks_html([*network.blocks(style), *map(Paragraph, network.notices)], style),
    }


def _conventions(network: Network, style: Style) -> Iterator[Json]:
    conventions = network.conventions
    for key in _convention_keys(network):
        value = written(conventions.written(key))
        if key == "order":
            if conventions.update == "sequential":
                yield {"key": key, "value": value.strip("[]"), "choices": []}
            continue
        labels = {x: label for x, label in CHOICES[key].items() if _is_possible(network, key, x)}
        choices = [(x, as_text(label, style)) for x, label in ({value: value} | labels).items()]
        choices.sort(key=lambda pair: [*labels, value].index(pair[0]))
        if key in OPEN_CONVENTIONS:
            choices.insert(0, ("", as_text(say("I'm not sure"), style)))
            value = value if key in conventions.stated else ""
        yield {"key": key, "value": value, "choices": choices}


def _is_possible(network: Network, key: str, value: str) -> bool:
    try:
        replace(network, conventions=network.conventions.stating({key: value}))
    except InputError:
        return False
    return True


@served
def pose(language: str, form: Json) -> Json:
    """Return the ask's arguments and, once they will do, the question with its boxes."""
    problem = _problem(form, language)
    question = _question(problem, form)
    ask, style = find_ask(question.ask, problem.network), Style(locale=problem.locale)
    arguments = [
        {
            "name": each.name,
            "label": as_text(ARGUMENT_LABELS.get(each.name, each.name), style),
            "help": each.help,
            "isRequired": ask.is_required(each),
        }
        for each in (() if form["ask"].startswith("#") else ask.arguments)
    ]
    if any(ask.is_required(x) and x.name not in question.arguments for x in ask.arguments):
        return {"arguments": arguments}
    try:
        truth = evaluate(problem.network, question)
    except HopmapError as error:  # The arguments must still be shown, to be mended.
        return {"arguments": arguments, "error": str(error)}
    style = truth.style(locale=problem.locale)
    terms = together(terms_of(truth), hint(truth, typed_blank(truth), style), *typing_hints(truth))
    return {
        "arguments": arguments,
        "text": text_html(truth.wording or "", style),
        "terms": text_html(terms, style),
        "blank": shown_blank(truth, style),
    }


def _truth(form: Json, language: str) -> tuple[Problem, Evaluation]:
    problem = _problem(form, language)
    return problem, evaluate(problem.network, _question(problem, form))


@served
def mark(language: str, form: Json) -> Json:
    """Return the verdict. If it rests on a convention that was left open, add its choices."""
    problem, truth = _truth(form, language)
    style = truth.style(locale=problem.locale)
    shown = partial(shown_verdict, truth=truth, texts=form["boxes"], locale=problem.locale)
    if not (typed := typed_answer(truth, form["boxes"])):
        return shown(Judgement(Verdict.BLANK))
    with using(problem.locale.notation):
        judgement = Judge(truth).verdict(Answer(truth, typed))
        is_right_somehow = judgement.verdict.is_right or judgement.verdict is Verdict.DEPENDS
        fork = _fork(truth, typed) if is_right_somehow else None
    if fork is None:
        return shown(judgement)
    key, rights = fork
    notes = [
        say("You are right if this holds: {rule}", rule=vary(truth.network, {key: x}).rule(key))
        for x, is_right in rights.items()
        if is_right
    ]
    depends = Judgement(Verdict.DEPENDS, tuple(map(Note.for_both, notes)))
    choices = [(x, as_text(CHOICES[key][x], style)) for x in rights]
    return shown(depends) | {"fork": {"key": key, "choices": choices}}


def _fork(truth: Evaluation, typed: str) -> tuple[str, dict[str, bool]] | None:
    """Return an open convention that decides the verdict, and which of its values can be right."""
    conventions = truth.network.conventions
    unstated = set(truth.convention_keys) - conventions.stated
    values = {
        key: [written(conventions.written(key)), *others]
        for key, others in OPEN_CONVENTIONS.items()
        if key in unstated
    }
    rights = [
        chosen
        for chosen in (dict(zip(values, each, strict=True)) for each in product(*values.values()))
        if _is_right(truth, chosen, typed)
    ]
    for key, own in values.items():
        if any({**chosen, key: other} not in rights for chosen in rights for other in own):
            return key, {x: any(chosen[key] == x for chosen in rights) for x in own}
    return None


def _is_right(truth: Evaluation, conventions: Mapping[str, str], typed: str) -> bool:
    try:
        other = evaluate(vary(truth.network, conventions), truth.question)
        return Answer(other, typed).compare(other.value).is_right
    except HopmapError:
        return False


@served
def working(language: str, form: Json) -> list[Json]:
    problem, truth = _truth(form, language)
    return shown_steps(truth, problem.locale)


@served
def picture(language: str, form: Json) -> Json:
    """Return the map and the table of states, as far as the network is small enough for them."""
    problem = _problem(form, language)
    network, style = problem.network, problem.network.style(locale=problem.locale)
    size, figures, tables = getattr(network, "size", 0), [], []
    with suppress(HopmapError):  # Not every network has a map, or a table.
        if 0 < size <= _MOST_UNITS_DRAWN:
            figures.append(
                draw(Problem(network=network, locale=problem.locale), "map", footer=False)
            )
    with suppress(HopmapError):
        if isinstance(network, Hopfield) and not network.symbols and size <= _MOST_UNITS_TABULATED:
            tables.append(state_table(network, style))
    keys = [key for key in ("tie", "update", "energy_form") if key in network.convention_keys]
    return {
        "figure": figures_html(figures),
        "table": blocks_html(tables, style),
        "rules": text_html(together(*network.rules(*keys)), style),
    }


@served
def file_text(language: str, form: Json) -> str:
    """Return a problem file, with the question and the answer of the form if it has them."""
    problem = _problem(form, language)
    questions = list(problem.questions)
    with suppress(HopmapError):  # A network is worth saving before its question is complete.
        truth = _truth(form, language)[1]
        asked = replace(
            truth.question, answer=typed_answer(truth, form["boxes"]) or truth.question.answer
        )
        if truth.question in questions:
            questions[questions.index(truth.question)] = asked
        else:
            ids = {question.id for question in questions}
            free = next(id for n in count(1) if (id := f"{problem.id}{n}") not in ids)
            questions.append(replace(asked, id=free))
    source, saved = _source(form), replace(problem, questions=tuple(questions))
    if isinstance(source, Problem):
        return problem_text(replace(saved, locale=source.locale))
    problems = tuple(saved if each.id == saved.id else each for each in source.problems)
    return problem_text(replace(source, problems=problems))
