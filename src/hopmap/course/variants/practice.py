"""New numbers for a problem, for a student who practises."""

from dataclasses import replace

from hopmap.asks.question import Problem
from hopmap.course.papers.wording import filled_text
from hopmap.course.variants.texts import portable_text, portable_title
from hopmap.course.variants.variants import Variants
from hopmap.errors import InputError
from hopmap.text.values import as_text


def new_numbers(problem: Problem, seed: int) -> Problem:
    """Return one variant, with its texts filled in and without answers or notes."""
    search = Variants(problem, seed)
    if not (found := search.find(1)):
        raise InputError("this problem has no other numbers that take the same work.")
    variant = found[0]
    style = variant.problem.network.style(locale=problem.locale)

    def filled(text: str, position: int) -> str:
        truth = variant.truths[position]
        return as_text(filled_text(text, truth, variant.renaming.argument), style)

    questions = tuple(
        replace(new.question, text=filled(portable_text(old), position), note="", answer=None)
        for position, (old, new) in enumerate(zip(search.truths, variant.truths, strict=True))
    )
    title = portable_title(problem.title, search.truths)
    return replace(
        variant.problem, questions=questions, title=filled(title or "", 0), source="", note=""
    )
