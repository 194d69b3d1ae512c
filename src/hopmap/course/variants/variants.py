"""Distinct, equally hard variants of a problem, each with its own texts and key."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from itertools import islice, repeat, starmap
from random import Random
from typing import Any

import numpy as np

from hopmap.asks.catalogue import find_ask
from hopmap.asks.question import Evaluation, Problem, Question, evaluate
from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import Maxnet
from hopmap.continuous.network import Continuous
from hopmap.course.papers.givens import is_about_the_objective
from hopmap.course.papers.own_text import (
    RENAMED,
    filled_text,
    is_sequential,
    portable_text,
    portable_title,
    size_of,
    states_in,
)
from hopmap.course.papers.sheets import answered, wrong_answers
from hopmap.course.papers.wording import decimals_of, named_questions
from hopmap.course.variants.fairness import Profile, UnitBehaviour, effort
from hopmap.course.variants.redrawing import Redrawing, can_redraw, networks_like
from hopmap.course.variants.renaming import Renaming, Symmetries, renamed
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.discrete.objectives.network import ObjectiveNet
from hopmap.discrete.rbm.network import Rbm
from hopmap.errors import HopmapError, InputError, located
from hopmap.exact.states import Coding
from hopmap.marking.attempts import Answer
from hopmap.marking.verdicts import Search
from hopmap.networks.build import keys_of, vary
from hopmap.networks.network import Network
from hopmap.progress import progress
from hopmap.text.values import as_text

_KEY_DIGITS = 4
_NO_OTHER_NUMBERS = "this problem has no other numbers that take the same work."
_MOST_RENAMINGS_LISTED = 4000
_MOST_MISSES = 1500
"""A random search ends after this many candidates in a row that bring nothing new."""
_DRAWS_FOR_A_VARIANT = 15
_COST_OF_A_REPEAT = 20
"""A draw that fits but brings nothing shows more surely than any other that few are left."""


@dataclass(frozen=True)
class Variant:
    """A variant's network and questions, still with the original's texts and answers."""

    problem: Problem
    truths: Sequence[Evaluation]
    renaming: Renaming
    is_redrawn: bool

    @cached_property
    def answers(self) -> list[tuple[int, str]]:
        """Each question's position, with its answer as students would write it."""
        return [(i, x.kind.show(x.value, x.style())) for i, x in enumerate(self.truths)]


@dataclass(frozen=True)
class Pool:
    """Each of the `problems` is one of those `found`, in the state in which students get it.

    A problem that has nothing to vary is there once, as it is, and none are `found`.
    """

    problems: Sequence[Problem]
    found: Sequence[Variant] = ()
    notices: Sequence[str] = ()
    can_resample: bool = False


def pool_of(problem: Problem, count: int, seed: int, resample: bool | None) -> Pool:
    """Return up to `count` variants. A title that might not hold in them is left out."""
    truths = answered(problem)
    notices = list(wrong_answers(truths))
    computed = tuple(question for question in problem.questions if not question.is_essay)
    is_puzzle = isinstance(problem.network, ObjectiveNet) and problem.network.puzzle
    if not computed or (problem.id and is_puzzle):
        keyed = (replace(x.question, note="", answer=_key(x)) for x in truths)
        return Pool([replace(problem, questions=tuple(keyed))], notices=notices)
    model = _with_portable_texts(problem, truths)
    search = VariantSearch(replace(model, questions=computed), seed, _names_other_states(model))
    if not (found := search.find(count, resample)):
        raise InputError(_NO_OTHER_NUMBERS)
    found = _spread(found, count, memory=1)  # Neighbours in the numbering sit side by side.
    problems = [_finished(model, variant) for variant in found]
    return Pool(problems, found, [*notices, *_notices(problem, problems[0])], search.can_resample)


def new_numbers(problem: Problem, seed: int) -> Problem:
    """Return one variant for a student who practises: it has no answers or notes."""
    pool = pool_of(problem, 1, seed, None)
    if not pool.found:
        raise InputError(_NO_OTHER_NUMBERS)
    (new,) = pool.problems
    return replace(new, questions=tuple(replace(each, answer=None) for each in new.questions))


def _with_portable_texts(problem: Problem, truths: Sequence[Evaluation]) -> Problem:
    """Return a problem whose texts have placeholders for all that a variant changes."""
    questions = []
    for truth in truths:
        with located(f"question {truth.question.id}"):
            questions.append(
                replace(truth.question, text=portable_text(truth.question.text, truth))
            )
    with located(f"problem {problem.id}"):
        text = portable_text(problem.text, truths[0])
    title = portable_title(problem.title, truths)
    return replace(problem, title=title, text=text, questions=tuple(questions))


def _names_other_states(problem: Problem) -> bool:
    texts = [problem.title, problem.text, *(question.text for question in problem.questions)]
    return any("{state " in text for text in texts)


def _finished(model: Problem, variant: Variant) -> Problem:
    """Return the variant with its own texts and key. Notes are about the original, and go."""
    network, computed = variant.problem.network, iter(variant.truths)
    truths = [evaluate(network, x) if x.is_essay else next(computed) for x in model.questions]

    def filled(text: str, truth: Evaluation) -> str:
        style = network.style(locale=model.locale)
        return as_text(filled_text(text, truth, variant.renaming.argument), style)

    questions = tuple(
        replace(truth.question, text=filled(old.text, truth), note="", answer=_key(truth))
        for old, truth in zip(model.questions, truths, strict=True)
    )
    worded = replace(
        model, title=filled(model.title, truths[0]), text=filled(model.text, truths[0])
    )
    return replace(worded, network=network, questions=questions, source="", note="")


def _key(truth: Evaluation) -> Any:
    """Return the answer for the variant's file, or None if it is one that gets no verdict."""
    if truth.question.is_essay:
        return truth.question.answer
    key = truth.kind.plain(truth.value, truth.style(max(decimals_of(truth), _KEY_DIGITS)))
    is_right = Answer(truth, key).fits(Search(truth).start)
    return key if is_right else None


def _notices(original: Problem, variant: Problem) -> Iterator[str]:
    if ids := [each.id for each in variant.questions if each.answer is None and not each.is_essay]:
        yield f"No key can be checked for {named_questions(ids)}. Mark by the solutions."
    if original.title and not variant.title:
        yield f"The title '{original.title}' may not hold in every variant, so it is left out."
    if ids := [question.id for question in original.questions if question.text]:
        yield (
            f"Read your own text of {named_questions(ids)} on one sheet: what it says of the "
            "network in words is not changed."
        )


@dataclass(frozen=True)
class _Candidate:
    """A network and the questions of its `truths`, still to be renamed."""

    network: Network
    truths: Sequence[Evaluation]
    renaming: Renaming
    is_redrawn: bool = False


class VariantSearch:
    """One search for variants of a problem.

    If its text `names_states` of its own, those have no counterpart in a network drawn anew. Given
    weights may then still change, as long as every unit behaves as before.
    """

    def __init__(self, problem: Problem, seed: int, names_states: bool = False) -> None:
        network = _plain(problem)
        conventions = replace(network.conventions, stated=frozenset(network.convention_keys))
        self.network = replace(network, conventions=conventions)
        self.problem, self.truths = problem, answered(problem)
        self._chance = Random(seed)
        self._symmetries = _symmetries(self.network, self.truths)
        self._dynamics = list(_dynamics(self.truths))
        self._networks, self._problems = {_identity(self.network)}, set[Hashable]()
        self._spares: list[tuple[_Candidate, Network]] = []
        self._efforts, self._names_states = list(map(effort, self.truths)), names_states
        is_given = type(network) is Hopfield and not (network.recipe or network.symbols)
        self.can_resample = can_redraw(network) and (is_given or not names_states)

    def find(self, count: int, resample: bool | None = None) -> list[Variant]:
        """Return up to `count` variants, with as many different answers as can be found.

        Renamings alone serve if their answers differ enough, since they are exactly as hard as
        the original. `resample` puts other numbers before them, or if False forbids those.
        """
        resample = resample if self.can_resample else False
        with progress("Finding variants") as self._advance:
            found = [] if resample else list(islice(self._renamed(), count))
            if resample is not False and not _are_varied(found, count):
                draws = _DRAWS_FOR_A_VARIANT * count + (_MOST_MISSES if len(found) < count else 0)
                found += islice(self._fair(islice(self._redrawn(), draws)), count + count // 2)
                found = _spread(found[::-1], count, memory=count)
            if resample:
                found += islice(self._renamed(), count - len(found))
            # Those that share their network with another, and differ in the questions, come last.
            found += islice(filter(None, starmap(self._verified, self._spares)), count - len(found))
        return found

    def _renamed(self) -> Iterator[Variant]:
        own = partial(_Candidate, self.network, self.truths)
        if self._symmetries.count > _MOST_RENAMINGS_LISTED:
            return self._fair(map(own, map(self._symmetries.random, repeat(self._chance))))
        renamings = list(self._symmetries.every())
        self._chance.shuffle(renamings)
        return self._fair(map(own, renamings), patience=len(renamings))

    def _redrawn(self) -> Iterator[_Candidate | None]:
        """Yield other numbers, or None for a miss. Renumbering makes questions name other units."""
        if self._names_states:
            numbers = np.random.default_rng(self._chance.getrandbits(64))
            is_warm = any(truth.is_warm for truth in self.truths)
            landscape = Profile(_one_layer(self.network))
            for base in networks_like(landscape, is_warm, numbers, keeps_signs=True):
                renaming = self._symmetries.random(self._chance)
                yield _Candidate(base, self.truths, renaming, is_redrawn=True) if base else None
        model = replace(self.problem, network=self.network)
        redrawing = Redrawing(model, self.truths, self._chance)
        while True:
            if problem := redrawing.drawn():
                renaming = replace(self._symmetries.random(self._chance), flipped=frozenset())
                yield _Candidate(problem.network, answered(problem), renaming, is_redrawn=True)
            else:
                yield None

    def _fair(
        self, candidates: Iterable[_Candidate | None], patience: int = _MOST_MISSES
    ) -> Iterator[Variant]:
        misses = 0
        for candidate in candidates:
            self._advance(1)
            if candidate and (variant := self._new(candidate)):
                misses = 0
                yield variant
            else:
                misses += _COST_OF_A_REPEAT if candidate and candidate.is_redrawn else 1
            if misses > patience:
                break

    def _new(self, candidate: _Candidate) -> Variant | None:
        """Return a variant that is new. One whose network is not may be kept as a spare."""
        try:
            network = renamed(candidate.network, candidate.renaming)
        except HopmapError:  # The rule cannot learn the flipped patterns.
            return None
        numbers = _identity(network)
        problem = numbers, _questions_identity(candidate.truths, network, candidate.renaming)
        if problem in self._problems or not self._keeps_graph(candidate, network):
            return None
        self._problems.add(problem)
        if numbers in self._networks and not candidate.is_redrawn:
            self._spares.append((candidate, network))
            return None
        if variant := self._verified(candidate, network):
            self._networks.add(numbers)
        return variant

    def _keeps_graph(self, candidate: _Candidate, network: Network) -> bool:
        if candidate.is_redrawn and not self._names_states:
            return True
        varied = ((each, _one_layer(vary(network, own))) for own, each in self._dynamics)
        return all(
            each.is_kept_by(x, candidate.renaming, candidate.is_redrawn) for each, x in varied
        )

    def _verified(self, candidate: _Candidate, network: Network) -> Variant | None:
        """Return the candidate with its questions renamed, if that leaves them as hard."""
        renaming = candidate.renaming
        questions = tuple(_question(truth, renaming) for truth in candidate.truths)
        problem = replace(self.problem, network=network, questions=questions)
        try:
            truths = answered(problem)
        except HopmapError:
            return None
        if isinstance(network, Hopfield):
            if list(map(effort, truths)) != self._efforts:
                return None
            if not all(map(_has_renamed_states, candidate.truths, truths, repeat(renaming))):
                return None
        return Variant(problem, truths, renaming, candidate.is_redrawn)


def _has_renamed_states(old: Evaluation, new: Evaluation, renaming: Renaming) -> bool:
    """The graph does not decide every answer at T = 0: other states may be the lowest."""
    return old.is_warm or set(map(renaming.state, states_in(old.value))) == states_in(new.value)


def _questions_identity(truths: Sequence[Evaluation], network: Network, renaming: Renaming) -> str:
    parts = []
    for truth in truths:
        arguments = {name: renaming.argument(name, x) for name, x in truth.arguments.items()}
        parts += [sorted(x) if isinstance(x, list) else x for x in arguments.values()]
        if is_sequential(truth):
            parts.append(_order(truth, renaming))
    return repr([*parts, sorted(getattr(network, "patterns", ()))])


def _are_varied(variants: Sequence[Variant], count: int) -> bool:
    """Return whether there are enough, and few of them share the answer to any one question."""
    sharing = Counter(answer for variant in variants for answer in variant.answers)
    return len(variants) == count > 1 and max(sharing.values(), default=0) <= max(count // 4, 1)


def _spread(variants: Sequence[Variant], count: int, memory: int) -> list[Variant]:
    """Choose, one by one, the variant that shares fewest answers with the last `memory` chosen."""
    left, chosen = list(variants), list[Variant]()
    while left and len(chosen) < count:
        sharing = Counter(answer for variant in chosen[-memory:] for answer in variant.answers)
        costs = [sum(map(sharing.__getitem__, variant.answers)) for variant in left]
        chosen.append(left.pop(costs.index(min(costs))))
    return chosen


def _plain(problem: Problem) -> Network:
    """Return the network as weights, unless a question is about the energy that it came from."""
    if not isinstance(network := problem.network, ObjectiveNet):
        return network
    if network.puzzle:
        raise InputError(
            "a puzzle's units have fixed meanings, so it has no variants. Give its energy as an "
            "objective, or make a sheet for each of several puzzles."
        )
    if any(is_about_the_objective(find_ask(each.ask, network)) for each in problem.questions):
        return network
    return Hopfield(**{field.name: getattr(network, field.name) for field in fields(Hopfield)})


def _one_layer(network: Network) -> Hopfield:
    hopfield = network.hopfield if isinstance(network, Bam) else network
    assert isinstance(hopfield, Hopfield)
    return hopfield


def _gaps(truths: Sequence[Evaluation]) -> set[int]:
    """Return the units that some question starts without a value."""
    network, gaps = truths[0].network, set[int]()
    if any(truth.network.conventions.tie == "zero" for truth in truths):
        return set(range(size_of(network)))
    for truth in truths:
        for name, value in truth.arguments.items():
            first = len(network.weights) if name == "y" and isinstance(network, Bam) else 0
            if isinstance(value, str):
                gaps |= {unit for unit, mark in enumerate(value, first) if mark == "?"}
    return gaps


def _symmetries(network: Network, truths: Sequence[Evaluation]) -> Symmetries:
    if isinstance(network, Maxnet) and not isinstance(network, Hamming):
        starts = [network.inputs, *(truth.arguments.get("start", ()) for truth in truths)]
        if len(sizes := {len(start) for start in starts if start}) > 1:
            raise InputError(
                "the starts have different lengths. For variants, give them one length."
            )
        return Symmetries([range(max(sizes, default=0))])
    assert isinstance(network, Hamming | Bam | Rbm | Hopfield | Continuous)
    units = range(network.size)
    flippable = set(units) - (_gaps(truths) if network.units is Coding.BINARY else set())
    match network:
        case Hamming():
            return Symmetries([units], flippable, network.competitors)
        case Bam():
            return Symmetries([network.layer("x"), network.layer("y")], flippable)
        case Rbm():  # A flipped binary unit would shift every energy, and so Z.
            layers = [network.layer("v"), network.layer("h")]
            return Symmetries(layers, units if network.units is Coding.BIPOLAR else ())
        case Hopfield():
            groups = [[unit for unit in units if unit not in network.hidden], network.hidden]
            return Symmetries(groups, flippable if _may_flip(network, truths) else ())
    return Symmetries([units])


def _may_flip(network: Hopfield, truths: Sequence[Evaluation]) -> bool:
    """Return whether flips are worth trying. With unknowns no graph can tell, so algebra must."""
    designs = any("patterns" in truth.ask.parameters for truth in truths)
    if isinstance(network, ObjectiveNet) or (designs and network.units is Coding.BINARY):
        return False
    is_even = all(truth.network.conventions.tie in ("keep", "coin") for truth in truths)
    return not network.symbols or (network.units is Coding.BIPOLAR and is_even)


def _dynamics(truths: Sequence[Evaluation]) -> Iterator[tuple[dict[str, Any], UnitBehaviour]]:
    """Yield the dynamics under each question's conventions, with those that matter to a unit."""
    network = truths[0].network
    if isinstance(network, Hopfield | Bam) and not network.symbols:
        keys = {"tie", "scale", "diagonal"}.intersection(network.convention_keys)
        settings = {tuple(t.network.conventions.written(key) for key in keys): t for t in truths}
        gaps, is_warm = _gaps(truths), any(truth.is_warm for truth in truths)
        for truth in settings.values():
            own = {key: x for key, x in truth.question.conventions.items() if key in keys}
            yield own, UnitBehaviour(_one_layer(truth.network), gaps, is_warm)


def _identity(network: Network) -> Hashable:
    """Return what tells two networks apart: their numbers, however they were learned."""
    if isinstance(network, Hopfield | Bam):
        net = _one_layer(network)
        if not net.symbols:
            return repr((net.weights.numerators.tolist(), net.weights.denominator, net.offsets))
    return repr(keys_of(network))


def _order(truth: Evaluation, renaming: Renaming) -> list[int]:
    return [renaming.order.index(unit) + 1 for unit in _one_layer(truth.network).order]


def _question(truth: Evaluation, renaming: Renaming) -> Question:
    question = truth.question
    arguments = dict(question.arguments)
    for name in arguments.keys() & set(RENAMED):
        value = renaming.argument(name, truth.arguments[name])
        if name == "unit" and (first := len(truth.arguments.get("v", ""))):  # A hidden one.
            value = renaming.argument(name, first + truth.arguments[name]) - first
        arguments[name] = value + 1 if name == "unit" else value
    conventions = dict(question.conventions)
    if "order" in conventions:
        conventions["order"] = _order(truth, renaming)
    if "clamp" in conventions:
        conventions["clamp"] = renaming.state(truth.network.conventions.clamp)
    return replace(question, arguments=arguments, conventions=conventions)
