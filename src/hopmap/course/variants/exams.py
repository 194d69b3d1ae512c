"""An exam: variants with their keys, sheets and solutions, an answer template and a report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from hopmap.asks.question import Evaluation, Problem
from hopmap.course.papers.contents import Paper
from hopmap.course.papers.proofreading import wrong_answers
from hopmap.course.papers.sheets import make_sheet
from hopmap.course.papers.typesetting import read_format, typeset
from hopmap.course.papers.wording import decimals_of, filled_text, named_questions
from hopmap.course.variants.texts import portable_text, portable_title
from hopmap.course.variants.variants import Variant, Variants
from hopmap.course.writing import problem_text
from hopmap.errors import InputError, located
from hopmap.limits import VARIANTS
from hopmap.marking.attempts import Answer
from hopmap.marking.search import Search
from hopmap.progress import progress
from hopmap.read.spreadsheets import workbook_bytes
from hopmap.storage import was_written, write_files
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.message import say
from hopmap.text.style import counted
from hopmap.text.values import as_text

_FILES = ("variant-*.toml", "sheet-[0-9]*", "solutions-[0-9]*", "answers.xlsx", "report.txt")
_KEY_DIGITS, _MOST_WAITING = 4, 4
_NEUTRAL_TITLE = say("Exam")


@dataclass(frozen=True, repr=False)
class Exam(Displayed):
    """`variants` are problems that hold their answers, by their names ``01``, ``02``, ..."""

    variants: dict[str, Problem]
    report: Document
    inputs: tuple[Path, ...] = ()

    def blocks(self) -> Sequence[Block]:
        return self.report.blocks()

    def __repr__(self) -> str:
        return repr(self.report)

    def save(
        self,
        folder: str | PathLike[str],
        format: str = "pdf",
        template: str | PathLike[str] | None = None,
        *,
        force: bool = False,
    ) -> None:
        """Write the whole exam or nothing. Only `force` replaces another one in the folder."""
        folder, format = Path(folder), read_format(format)
        require_no_exam(folder, force)
        files: dict[str, bytes | str] = {}
        own, sheets = None if template is None else Path(template), {}
        # Typst takes half of the time, and compiles one variant while the next is worked out.
        with (
            progress("Making sheets", len(self.variants)) as advance,
            ThreadPoolExecutor(1) as pool,
        ):
            for name, problem in self.variants.items():
                files[f"variant-{name}.toml"] = problem_text(problem)
                for stem, sheet in self._sheets(problem).items():
                    sheets[f"{stem}-{name}.{format}"] = pool.submit(typeset(sheet, format, own))
                for earlier in list(sheets)[:-_MOST_WAITING]:
                    files[earlier] = sheets.pop(earlier).result()
                advance(1)
        files |= {name: sheet.result() for name, sheet in sheets.items()}
        files |= {"answers.xlsx": self._answer_template(), "report.txt": self.report.render()}
        require_no_exam(folder, force)
        inputs = [*self.inputs, *([own] if own else [])]
        stale = [path for path in _exam_files(folder) if path.name not in files]
        write_files({folder / name: data for name, data in files.items()}, inputs, force=force)
        for path in stale:  # `grade` would take the variants of the replaced exam for this one's.
            if was_written(path) and not any(map(path.samefile, filter(Path.exists, inputs))):
                path.unlink()

    def _sheets(self, problem: Problem) -> dict[str, Paper]:
        # A cube needs no search for a layout, which for a map would take most of the time.
        solutions = make_sheet(problem, solutions=True, view="cube")
        return {"sheet": solutions.for_students(), "solutions": solutions}

    def _answer_template(self) -> bytes:
        ids = [question.id for question in next(iter(self.variants.values())).questions]
        rows = [["", name, *[""] * len(ids)] for name in self.variants]
        return workbook_bytes({"answers": [["student", "variant", *ids], *rows]})


def _exam_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in _FILES for path in folder.glob(pattern))


def require_no_exam(folder: Path, force: bool = False) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file. Name a folder for the exam.")
    if not force and (found := _exam_files(folder)):
        raise InputError(
            f"{folder}: it already holds {found[0].name}, and an exam is never overwritten "
            "without --force. Choose another folder."
        )


def make_exam(
    problem: Problem,
    count: int,
    seed: int,
    *,
    resample: bool | None = None,
) -> Exam:
    """Return `count` distinct, equally hard variants. The same seed gives the same exam.

    Unless `resample` decides, numbers are resampled if that leaves fewer answers to copy.
    """
    VARIANTS.enforce(count)
    search, texts = Variants(problem, seed), []
    if resample and not search.can_resample:
        raise InputError(
            "only the given weights of a Hopfield net of up to 12 units can be resampled. "
            "Leave 'resample' out."
        )
    for truth in search.truths:
        with located(f"question {truth.question.id}"):
            texts.append(portable_text(truth))
            filled_text(texts[-1], truth)
    title = portable_title(problem.title, search.truths)
    found = search.find(count, resample)
    if resample is None and search.can_resample and (alike := _alike(found)):
        others = Variants(problem, seed).find(count, resample=True)
        if len(others) >= len(found) and len(_alike(others)) < len(alike):
            found = others
    if len(found) < count:
        raise InputError(
            f"only {counted(len(found), 'distinct, equally hard variant')} could be made, not "
            f"{count:,}. Ask for {len(found)} or fewer, or use a network with more units."
        )
    names = [f"{number:0{max(2, len(str(count)))}}" for number in range(1, count + 1)]
    variants = {
        name: _finished(variant, name, title, texts)
        for name, variant in zip(names, found, strict=True)
    }
    notices = [*wrong_answers(search.truths), *_unkeyed(variants[names[0]])]
    notices += make_sheet(variants[names[0]]).notices
    if title is None:
        notices.append(
            f"The title may not hold in every variant, so they are called '{_NEUTRAL_TITLE}'."
        )
    if worded := [truth.question.id for truth in search.truths if truth.question.text]:
        notices.append(
            f"Read your own text of {named_questions(worded)} on one sheet: what it says of the "
            "network in words is not changed."
        )
    return Exam(variants, Document(_report(found, seed, notices)), problem.inputs)


def _finished(variant: Variant, name: str, title: str | None, texts: Sequence[str]) -> Problem:
    """Return the variant with its own texts and key. Notes are about the original, and go."""
    network, locale = variant.problem.network, variant.problem.locale
    style = network.style(locale=locale)

    def filled(text: str, truth: Evaluation) -> str:
        return as_text(filled_text(text, truth, variant.renaming.argument), style)

    questions = tuple(
        replace(truth.question, text=filled(text, truth), note="", answer=_key(truth))
        for text, truth in zip(texts, variant.truths, strict=True)
    )
    shared = filled(title, variant.truths[0]) if title else _NEUTRAL_TITLE
    own = as_text(say("{title}, variant {name}", title=shared, name=name), style)
    return Problem(network=network, questions=questions, title=own, locale=locale)


def _key(truth: Evaluation) -> Any:
    """Return the answer for the variant's file, or None if it is one that gets no verdict."""
    key = truth.kind.plain(truth.value, truth.style(max(decimals_of(truth), _KEY_DIGITS)))
    is_right = Answer(truth, key).fits(Search(truth).start)
    return key if is_right else None


def _unkeyed(problem: Problem) -> Iterator[str]:
    if ids := [question.id for question in problem.questions if question.answer is None]:
        yield f"No key can be checked for {named_questions(ids)}. Mark by the solutions."


def _by_question(variants: Sequence[Variant]) -> Iterator[Sequence[Evaluation]]:
    return zip(*(variant.truths for variant in variants), strict=True)


def _answers(truths: Sequence[Evaluation]) -> Counter[str]:
    """Count the answers as students would write them."""
    return Counter(t.kind.show(t.value, t.style()) for t in truths)


def _alike(variants: Sequence[Variant]) -> list[str]:
    """Return the ids of the questions whose answer could be copied from any neighbour."""
    return [ts[0].question.id for ts in _by_question(variants) if len(_answers(ts)) == 1 < len(ts)]


def _report(variants: Sequence[Variant], seed: int, notices: Sequence[str]) -> list[Block]:
    rows, findings = [], list[str]()
    with progress("Trying common mistakes", len(variants[0].truths)) as advance:
        for truths in _by_question(variants):
            question, answers = truths[0].question, _answers(truths)
            rows.append([question.id, question.ask, str(len(answers)), str(max(answers.values()))])
            findings += [] if "none" in truths[0].ask.networks else _harmless(truths)
            advance(1)
    if alike := _alike(variants):
        warning = (
            f"Every variant has the same answer to {named_questions(alike)}: students can copy."
        )
        notices = [warning, *notices]
    columns = ["question", "ask", "different answers", "most variants with one answer"]
    return [
        Heading(f"{counted(len(variants), 'variant')} from seed {seed}"),
        Paragraph(_origins(variants)),
        Table(columns, rows, keys=2),
        *map(Paragraph, notices),
        Heading("Common mistakes that leave an answer unchanged"),
        Lines(findings or ["None was found."]),
    ]


def _origins(variants: Sequence[Variant]) -> str:
    flipped = sum(bool(variant.renaming.flipped) for variant in variants)
    resampled = sum(variant.is_resampled for variant in variants)
    return (
        f"Units are renumbered; in {flipped} of the variants some are flipped, and {resampled} "
        "have resampled numbers."
    )


def _harmless(truths: Sequence[Evaluation]) -> Iterator[str]:
    causes = Counter(cause for truth in truths for cause in Search(truth).harmless())
    if causes:
        shares = (
            f"{cause} ({'every variant' if count == len(truths) else counted(count, 'variant')})"
            for cause, count in sorted(causes.items())
        )
        yield f"Question {truths[0].question.id}: {', '.join(shares)}"
