"""The Check screen. Its form comes as it was typed: see `Form` in check.js."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import count, product
from typing import Any

from hopmap.asks.ask import Ask, Trait
from hopmap.asks.catalogue import asks_for, find_ask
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
from hopmap.figures.draw import draw
from hopmap.marking.attempts import Answer
from hopmap.marking.verdicts import OPEN_CONVENTIONS, Judge, Judgement, Note, Verdict
from hopmap.networks.build import build, vary
from hopmap.networks.network import Network
from hopmap.read.words import using
from hopmap.site.answers import (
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
from hopmap.text.message import Message, say, say_as, together
from hopmap.text.style import Style
from hopmap.text.values import as_text

_LABELS = {
    "units": say("Units are"),
    "update": say("They update"),
    "order": say("In the order"),
    "tie": say("A field of 0"),
    "scale": say("The sum over the patterns"),
    "diagonal": say("Self-connections"),
    "energy_form": say("The energy"),
    "firing": say("At a temperature"),
    "score": say("A pattern's score"),
    "clip": say("A negative activation"),
    "strict": say("A stored pattern needs"),
    "sampling": say("A sampled unit"),
    "hidden_terms": say("Learning uses, for h"),
}
"""Each convention as a student would name it, in the form's order. A choice continues its label."""

CHOICES: dict[str, dict[str, object]] = {
    "update": {
        "random": say_as("They update", "singly, at random"),
        "sequential": say_as("They update", "singly, in turn"),
        "synchronous": say_as("They update", "all at once"),
    },
    "tie": {
        "keep": say_as("A field of 0", "leaves the unit as it is"),
        "on": say_as("A field of 0", "turns the unit on"),
        "off": say_as("A field of 0", "turns the unit off"),
        "coin": say_as("A field of 0", "lets a coin decide"),
        "zero": say_as("A field of 0", "gives the value 0"),
    },
    "scale": {
        "1": say_as("The sum over the patterns", "is not scaled"),
        "1/N": say_as("The sum over the patterns", "is divided by the units"),
        "1/P": say_as("The sum over the patterns", "is divided by the patterns"),
    },
    "diagonal": {
        "zero": say_as("Self-connections", "are set to 0"),
        "keep": say_as("Self-connections", "are kept"),
    },
    "energy_form": {
        "standard": say_as("The energy", "counts each link once"),
        "no-half": say_as("The energy", "counts each link twice"),
        "half": say_as("The energy", "counts half of each link"),
        "goodness": say_as("The energy", "is negated, as goodness"),
    },
    "firing": {
        "glauber": "P = 1/(1 + exp(ΔE/T))",
        "logistic": "P = 1/(1 + exp(−h/T))",
        "metropolis": "P = min(1, exp(−ΔE/T))",
    },
    "score": {
        "matches": say_as("A pattern's score", "counts the matches"),
        "twice_matches": say_as("A pattern's score", "counts the matches twice"),
        "minus_distance": say_as("A pattern's score", "is minus the distance"),
    },
    "strict": {
        "true": say_as("A stored pattern needs", "no field of 0"),
        "false": say_as("A stored pattern needs", "only to stay as it is"),
    },
    "sampling": {
        "expected": say_as("A sampled unit", "is on by chance"),
        "round": say_as("A sampled unit", "is on if P ≥ ½"),
    },
    "hidden_terms": {
        "mean": say_as("Learning uses, for h", "its mean"),
        "sample": say_as("Learning uses, for h", "its state"),
        "sample-mean": say_as("Learning uses, for h", "its state, then its mean"),
    },
    "clip": {
        "true": say_as("A negative activation", "becomes 0"),
        "false": say_as("A negative activation", "stays negative"),
    },
}

_ARGUMENT_LABELS = {
    "state": say("State"),
    "to": say("Target state"),
    "unit": say("Unit"),
    "steps": say("Steps"),
    "temperature": say("Temperature"),
    "patterns": say("Patterns"),
    "start": say_as("noun", "Start"),
    "schedule": say("Temperatures in turn"),
}

WORDS = {
    **_LABELS,
    **{f"{key} {value}": text for key in CHOICES for value, text in CHOICES[key].items()},
    "title": say("Check my homework"),
    "network": say("Your network"),
    "course": say("In your course"),
    "question": say("The question"),
    "kind": say("The network is"),
    "hopfield": say_as("The network is", "a Hopfield net"),
    "bam": say_as("The network is", "a BAM"),
    "hamming": say_as("The network is", "a Hamming net"),
    "maxnet": say_as("The network is", "a MAXNET"),
    "rbm": say_as("The network is", "an RBM"),
    "continuous": say_as("The network is", "a continuous net"),
    "bipolar": say_as("Units are", "−1 or +1"),
    "binary": say_as("Units are", "0 or 1"),
    "weights": say("Weights"),
    "patterns": say("Patterns"),
    "pairs": say("Pairs"),
    "inputs": say("Inputs"),
    "file": say("File"),
    "thresholds": say("Thresholds"),
    "biases": say("Biases"),
    "visible_biases": say("Visible biases"),
    "hidden_biases": say("Hidden biases"),
    "gain": say("Gain"),
    "epsilon": say("Inhibition ε"),
    "paste": say("You can paste from a spreadsheet, LaTeX or Python."),
    "open": say("Open a problem file"),
    "save": say("Save as a problem file"),
    "link": say("Copy a link to this problem"),
    "link holds": say("The link holds the problem. Nothing is uploaded."),
    "copied": say("The link is copied."),
    "bad link": say("This link is cut short or damaged. Ask for it again. What you typed is kept."),
    "bad file": say("This is not a problem file in UTF-8 text. What you typed is kept."),
    "read as": say("Your network, as hopmap reads it"),
}


_SUBJECTS = {
    "dynamics": say("Updates and runs"),
    "minima": say("Energy and minima"),
    "learning": say("Storing patterns"),
    "temperature": say("Boltzmann machines"),
    "design": say("Weights from inequalities"),
    "objectives": say("From an energy to a network"),
    "others": say("Questions"),
}
"""The groups in the menu of questions, by the folder of their asks."""
_SETTINGS = ("temperature", "rate", "steps", "patterns", "x")
"""Optional arguments whose defaults a label would show as if they were fixed."""
_WORD = re.compile(r"[\w+−-]+|.")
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
    problems = _source(form).written_in(language).problems
    question = _file_questions(form).get(form["ask"])
    problem = next((each for each in problems if question in each.questions), problems[0])
    chosen = _filled(form["conventions"])
    own = {key: chosen[key] for key in _convention_keys(problem.network) if key in chosen}
    if own.get("update", problem.network.conventions.update) != "sequential":
        own.pop("order", None)
    return replace(problem, network=vary(problem.network, own))


def _convention_keys(network: Network) -> list[str]:
    of_learning = {"scale", "diagonal"}
    keys = network.in_force(key for key in network.convention_keys if key not in of_learning)
    return [key for key in _LABELS if key in keys and (key in CHOICES or key == "order")]


def _question(problem: Problem, form: Json) -> Question:
    if question := _file_questions(form).get(form["ask"]):
        return question
    ask = find_ask(form["ask"], problem.network)
    given = _filled(form["arguments"])
    arguments = {each.name: given[each.name] for each in ask.arguments if each.name in given}
    return read_question({"ask": ask.name, **arguments}, problem.network)


def describe(language: str, form: Json) -> Json:
    """Return how the network is understood, and what may be chosen and asked for it.

    A convention that does not suit the network is still shown, so that it can be changed.
    """
    chosen: dict[str, str] = {}
    faults = []
    problem = _problem(form | {"conventions": chosen}, language)
    for key in filter(form["conventions"].__contains__, _LABELS):
        try:
            tried = chosen | {key: form["conventions"][key]}
            problem, chosen = _problem(form | {"conventions": tried}, language), tried
        except HopmapError as error:
            faults.append((key, str(error)))
    network, style = problem.network, problem.network.style(locale=problem.locale)
    menu = _ask_menu(network, style)
    if own := [(key, f"{x.id}: {x.label}") for key, x in _file_questions(form).items()]:
        menu.insert(0, (as_text(WORDS["file"], style), own))
    return {
        "conventions": list(_conventions(network, style)),
        "faults": faults,
        "asks": menu,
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
        labels.setdefault(value, value)  # Such as a scale of 1/2, from a file.
        choices = [(x, as_text(label, style)) for x, label in labels.items()]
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


def pose(language: str, form: Json) -> Json:
    """Return the ask's arguments and, once they will do, the question with its boxes."""
    problem = _problem(form, language)
    question = _question(problem, form)
    ask, style = find_ask(question.ask, problem.network), Style(locale=problem.locale)
    arguments = [
        {
            "name": each.name,
            "label": as_text(_ARGUMENT_LABELS.get(each.name, each.name), style),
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


def mark(language: str, form: Json) -> Json:
    """Return the verdict. If it rests on a convention that was left open, add its choices."""
    problem, truth = _truth(form, language)
    style = truth.style(locale=problem.locale)
    shown = partial(shown_verdict, truth=truth, texts=form["boxes"], locale=problem.locale)
    if not (typed := typed_answer(truth, form["boxes"])):
        return shown(Judgement(Verdict.BLANK))
    with using(problem.locale.notation):
        judge, answer = Judge(truth), Answer(truth, typed)
        judgement = judge.verdict(answer)
        is_right_somehow = judgement.verdict.is_right or judgement.verdict is Verdict.DEPENDS
        fork = _fork(judge, answer) if is_right_somehow else None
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


def _fork(judge: Judge, answer: Answer) -> tuple[str, dict[str, bool]] | None:
    """Return an open convention that decides the verdict, and which of its values can be right."""
    default = judge.truth.network.conventions.written
    values = {key: [written(default(key)), *OPEN_CONVENTIONS[key]] for key in judge.open_keys}
    choices = (dict(zip(values, each, strict=True)) for each in product(*values.values()))
    rights = [chosen for chosen in choices if judge.is_right_under(tuple(chosen.items()), answer)]
    for key, own in values.items():
        if any({**chosen, key: other} not in rights for chosen in rights for other in own):
            return key, {x: any(chosen[key] == x for chosen in rights) for x in own}
    return None


def working(language: str, form: Json) -> list[Json]:
    problem, truth = _truth(form, language)
    return shown_steps(truth, problem.locale)


def picture(language: str, form: Json) -> Json:
    """Return the map and the table of states, as far as the network is small enough for them."""
    problem = _problem(form, language)
    network, style = problem.network, problem.network.style(locale=problem.locale)
    size, figures, tables = getattr(network, "size", 0), [], []
    with suppress(HopmapError):  # Not every network has a map, or a table.
        if 0 < size <= _MOST_UNITS_DRAWN:
            bare = Problem(network=network, locale=problem.locale)
            figures.append(draw(bare, "map", footer=False))
    with suppress(HopmapError):
        if isinstance(network, Hopfield) and not network.symbols and size <= _MOST_UNITS_TABULATED:
            tables.append(state_table(network, style))
    keys = [key for key in ("tie", "update", "energy_form") if key in network.convention_keys]
    return {
        "figure": figures_html(figures),
        "table": blocks_html(tables, style),
        "rules": text_html(together(*network.rules(*keys)), style),
    }


def file_text(language: str, form: Json) -> str:
    """Return a problem file, with the question and the answer of the form if it has them."""
    problem = _problem(form, language)
    questions = list(problem.questions)
    with suppress(HopmapError):  # A network is worth saving before its question is complete.
        truth = _truth(form, language)[1]
        answer = typed_answer(truth, form["boxes"]) or truth.question.answer
        asked = replace(truth.question, answer=answer)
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


def _ask_menu(network: Network, style: Style) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return the title of each group, with the name and the label of each ask in it."""
    groups = defaultdict(list)
    if "update" in network.convention_keys:  # A run has no wording if chance decides its order.
        network = vary(network, {"update": "sequential"})
    for ask in (x for x in asks_for(network.kind).values() if _suits(x, network)):
        folder = ask.definition.__module__.split(".")[-2]
        label = _label(ask, network, style)
        groups[folder if folder in _SUBJECTS else "others"].append((ask.name, label))
    return [
        (as_text(title, style), sorted(groups[subject], key=lambda entry: entry[1]))
        for subject, title in _SUBJECTS.items()
        if subject in groups
    ]


def _suits(ask: Ask, network: Network) -> bool:
    has = {
        Trait.OF_PATTERNS: getattr(network, "patterns", ()),
        Trait.OF_UNKNOWNS: network.symbols,
        Trait.OF_A_PUZZLE: getattr(network, "puzzle", None),
    }
    is_computable = ask.symbolic or not network.symbols
    return is_computable and all(has.get(trait, True) for trait in ask.traits)


def _label(ask: Ask, network: Network, style: Style) -> str:
    """Return the ask's question, with dots for what changes when its arguments do."""
    one, other = (
        _WORD.findall(_worded(ask, network, _samples(network, is_first), style))
        for is_first in (True, False)
    )
    parts = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    return "".join("".join(one[a:b]) if tag == "equal" else "…" for tag, a, b, *_ in parts)


def _worded(ask: Ask, network: Network, samples: Mapping[str, object], style: Style) -> str:
    names = [argument.name for argument in ask.arguments]
    needed = [x.name for x in ask.arguments if ask.is_required(x) or x.name in _SETTINGS]
    for tried in (needed, *([*needed, name] for name in names)):
        with suppress(HopmapError):
            arguments = ask.read_arguments({x: samples.get(x, 1) for x in tried}, network)
            wording = ask.phrased(ask.wording, network, arguments)
            if isinstance(wording, Message):
                wording = wording.filled(**dict.fromkeys(names, "…"))
            if wording:
                return as_text(wording, style)
    return ask.name.replace("_", " ")


def _samples(network: Any, is_first: bool) -> dict[str, object]:
    """Return one of two sets of arguments. A noun has one form after 5 and 6 in every language."""
    number = 5 if is_first else 6
    value = 1 if is_first or not hasattr(network, "units") else network.units.low
    state = [value] * getattr(network, "size", 2)
    rows, columns = network.weights.shape if hasattr(network, "weights") else (1, 1)
    visible = rows if network.kind == "rbm" else len(state) - len(getattr(network, "hidden", ()))
    return {
        **dict.fromkeys(("temperature", "rate", "steps"), number),
        **dict.fromkeys(("state", "start"), state),
        **dict.fromkeys(("x", "v"), (value,) * rows),
        **dict.fromkeys(("y", "h"), (value,) * columns),
        "unit": 1 if is_first else min(2, len(state)),
        "patterns": [state],
        "data": [state[:visible]],
        "schedule": [[number, number]],
        "to": [state[:rows], state[rows:]] if network.kind == "bam" else state,
    }
