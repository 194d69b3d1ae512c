"""The variants of one problem, finished with their own texts and keys."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hopmap.asks.question import Evaluation, Problem, evaluate
from hopmap.course.papers.proofreading import wrong_answers
from hopmap.course.papers.sheets import answered
from hopmap.course.papers.wording import decimals_of, filled_text, named_questions
from hopmap.course.variants.texts import portable_text, portable_title
from hopmap.course.variants.variants import Variant, Variants
from hopmap.errors import located
from hopmap.marking.attempts import Answer
from hopmap.marking.search import Search

_KEY_DIGITS = 4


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
    """Return up to `count` variants. One whose title might not hold in them has none."""
    computed = tuple(question for question in problem.questions if not question.is_essay)
    is_puzzle = getattr(problem.network, "puzzle", None) is not None
    if (problem.questions and not computed) or (problem.id and is_puzzle):
        truths = answered(problem)
        keyed = (replace(x.question, note="", answer=_key(x)) for x in truths)
        return Pool([replace(problem, questions=tuple(keyed))], notices=[*wrong_answers(truths)])
    truths = answered(problem)
    texts = _Texts.of(problem, truths)
    # The search must know of every state that a text names, and reads them in the title too.
    named = " ".join([texts.title, texts.opening, *texts.questions])
    search = Variants(replace(problem, questions=computed, title=named), seed)
    found = search.find(count, resample if search.can_resample else False)
    problems = [texts.finished(problem, variant) for variant in found]
    notices = [*wrong_answers(truths), *_doubts(problem, problems[0])]
    return Pool(problems, found, notices, search.can_resample)


@dataclass(frozen=True)
class _Texts:
    """What the lecturer wrote, with placeholders for all that a variant changes."""

    title: str
    opening: str
    questions: Sequence[str]

    @staticmethod
    def of(problem: Problem, truths: Sequence[Evaluation]) -> "_Texts":
        def portable(place: str, truth: Evaluation) -> str:
            with located(place):
                filled_text(text := portable_text(truth), truth)
            return text

        questions = [portable(f"question {x.question.id}", x) for x in truths]
        opening = replace(truths[0], question=replace(truths[0].question, text=problem.text))
        title = portable_title(problem.title, truths) or ""
        return _Texts(title, portable(f"problem {problem.id}", opening), questions)

    def finished(self, original: Problem, variant: Variant) -> Problem:
        """Return the variant with its own texts and key. Notes are about the original, and go."""
        network, computed = variant.problem.network, iter(variant.truths)
        truths = [
            evaluate(network, x) if x.is_essay else next(computed) for x in original.questions
        ]
        questions = tuple(
            replace(truth.question, text=variant.filled(text, truth), note="", answer=_key(truth))
            for text, truth in zip(self.questions, truths, strict=True)
        )
        texts: dict[str, Any] = {
            "title": variant.filled(self.title, truths[0]),
            "text": variant.filled(self.opening, truths[0]),
        }
        return replace(original, network=network, questions=questions, source="", note="", **texts)


def _key(truth: Evaluation) -> Any:
    """Return the answer for the variant's file, or None if it is one that gets no verdict."""
    if truth.question.is_essay:
        return truth.question.answer
    key = truth.kind.plain(truth.value, truth.style(max(decimals_of(truth), _KEY_DIGITS)))
    is_right = Answer(truth, key).fits(Search(truth).start)
    return key if is_right else None


def _doubts(original: Problem, variant: Problem) -> Iterator[str]:
    if ids := [each.id for each in variant.questions if each.answer is None and not each.is_essay]:
        yield f"No key can be checked for {named_questions(ids)}. Mark by the solutions."
    if original.title and not variant.title:
        yield f"The title '{original.title}' may not hold in every variant, so it is left out."
    if ids := [question.id for question in original.questions if question.text]:
        yield (
            f"Read your own text of {named_questions(ids)} on one sheet: what it says of the "
            "network in words is not changed."
        )
