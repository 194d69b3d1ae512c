"""New numbers for a problem, for a student who practises."""

from dataclasses import replace

from hopmap.asks.question import Problem
from hopmap.course.variants.texts import portable_text, portable_title
from hopmap.course.variants.variants import Variants
from hopmap.errors import InputError


def new_numbers(problem: Problem, seed: int) -> Problem:
    """Return one variant, with its texts filled in and without answers or notes."""
    search = Variants(problem, seed)
    if not (found := search.find(1)):
        raise InputError("this problem has no other numbers that take the same work.")
    variant = found[0]
    questions = tuple(
        replace(new.question, text=variant.filled(portable_text(old), new), note="", answer=None)
        for old, new in zip(search.truths, variant.truths, strict=True)
    )
    title = variant.filled(portable_title(problem.title, search.truths) or "", variant.truths[0])
    return replace(variant.problem, questions=questions, title=title, source="", note="")
