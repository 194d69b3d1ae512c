"""An exam: variants dealt to papers, with a report, and all their files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice, product
from os import PathLike
from pathlib import Path

from hopmap.asks.question import Evaluation, Problem, ProblemSet
from hopmap.course.marks.class_sheets import answer_template
from hopmap.course.papers.contents import Paper, Section
from hopmap.course.papers.key import markers_key
from hopmap.course.papers.moodle import moodle_bank
from hopmap.course.papers.sheets import SectionWriter, assembled, make_sheet
from hopmap.course.papers.typesetting import read_format, typeset
from hopmap.course.papers.wording import named_questions
from hopmap.course.problems import problem_text
from hopmap.course.variants.variants import Pool, pool_of
from hopmap.errors import InputError
from hopmap.limits import VARIANTS
from hopmap.marking.verdicts import Search
from hopmap.progress import progress
from hopmap.storage import was_written, write_files
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.message import say
from hopmap.text.style import Style, counted
from hopmap.text.values import as_text

_FILES = (
    *("variant-*.toml", "sheet-[0-9]*", "solutions-[0-9]*", "answers.xlsx", "report.txt"),
    *("all.pdf", "key.pdf", "key.tex", "key.md", "key.html", "moodle.xml"),
)
_MOST_COMBINATIONS_TRIED = 200


@dataclass(frozen=True, repr=False)
class Exam(Displayed):
    """`variants` are problem files that hold their answers, by their names ``01``, ``02``, ..."""

    variants: dict[str, Problem | ProblemSet]
    report: Document
    title: str = ""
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
        folder, own = Path(folder), None if template is None else Path(template)
        require_no_exam(folder, force)
        files: dict[str, bytes | str] = {
            **{f"variant-{name}.toml": problem_text(x) for name, x in self.variants.items()},
            **self._documents(read_format(format, own), own),
            "answers.xlsx": answer_template(self.variants),
            "report.txt": self.report.render(),
        }
        require_no_exam(folder, force)
        inputs = [*self.inputs, *([own] if own else [])]
        stale = [path for path in _exam_files(folder) if path.name not in files]
        write_files({folder / name: data for name, data in files.items()}, inputs, force=force)
        for path in stale:  # `grade` would take the variants of the replaced exam for this one's.
            if was_written(path) and not any(map(path.samefile, filter(Path.exists, inputs))):
                path.unlink()

    def _documents(self, format: str, template: Path | None) -> dict[str, bytes]:
        if format == "xml":
            return {"moodle.xml": moodle_bank(dict(self._solutions()), self.title)}
        papers, jobs = {}, {}
        # Typst takes half of the time, and compiles one variant while the next is worked out.
        with ThreadPoolExecutor(2) as pool:
            for name, solutions in self._solutions():
                papers[name] = solutions.for_students()  # Keeping workings would slow Python down.
                for stem, paper in (("sheet", papers[name]), ("solutions", solutions)):
                    jobs[f"{stem}-{name}.{format}"] = pool.submit(typeset(paper, format, template))
            key = markers_key(papers, self.title)
            jobs[f"key.{format}"] = pool.submit(typeset(key, format))
            sheets = (jobs[f"sheet-{name}.{format}"].result() for name in papers)
            joined = {"all.pdf": _for_two_sides(sheets)} if format == "pdf" else {}
        return {name: job.result() for name, job in jobs.items()} | joined

    def _solutions(self) -> Iterator[tuple[str, Paper]]:
        """Yield each variant's solutions. A problem that several papers share is worked once."""
        shared: dict[tuple[str, str], Section] = {}

        def section(problem: Problem) -> Section:
            key = problem.id, problem.variant
            worked = shared.get(key) or SectionWriter(problem, solutions=True, exam=True).section()
            return shared.setdefault(key, worked) if problem.variant else worked

        with progress("Making sheets", len(self.variants)) as advance:
            for name, source in self.variants.items():
                yield name, assembled(source, list(map(section, source.problems)), solutions=True)
                advance(1)


def _for_two_sides(sheets: Iterable[bytes]) -> bytes:
    """Return the sheets as one PDF, in which each begins on a new leaf."""
    from pypdf import PdfWriter

    writer, content = PdfWriter(), BytesIO()
    for sheet in sheets:
        writer.append(BytesIO(sheet), import_outline=False)
        if len(writer.pages) % 2:
            writer.add_blank_page()
    writer.write(content)
    return content.getvalue()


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
    source: Problem | ProblemSet, count: int, seed: int, *, resample: bool | None = None
) -> Exam:
    """Return `count` equally hard variants. The same seed gives the same exam.

    Unless `resample` decides, numbers change if that leaves fewer answers to copy. Where a problem
    has too few variants, they are used again.
    """
    VARIANTS.enforce(count)
    pools = [pool_of(x, count, seed + k, resample) for k, x in enumerate(source.problems)]
    if resample and not any(pool.can_resample for pool in pools):
        raise InputError("hopmap cannot draw new numbers for this network. Leave 'resample' out.")
    hands = dealt([len(pool.problems) for pool in pools], count)
    style = Style(locale=source.locale)
    neutral, variants = as_text(say("Exam"), style), dict[str, Problem | ProblemSet]()
    for number, hand in enumerate(hands, 1):
        name = f"{number:0{max(2, len(str(count)))}}"
        own = [pool.problems[each] for pool, each in zip(pools, hand, strict=True)]
        if isinstance(source, ProblemSet):
            numbered = (replace(x, variant=str(k + 1)) for x, k in zip(own, hand, strict=True))
            paper = replace(source, title=source.title or neutral, source="", note="")
            variants[name] = replace(paper, problems=tuple(numbered), variant=name)
        else:
            title = say("{title}, variant {name}", title=own[0].title or neutral, name=name)
            variants[name] = replace(own[0], title=as_text(title, style), variant="")
    notices = [notice for pool in pools for notice in pool.notices]
    notices += make_sheet(next(iter(variants.values()))).notices
    report = Document(_report(pools, hands, seed, notices))
    return Exam(variants, report, source.title or neutral, source.inputs)


def dealt(counts: Sequence[int], papers: int) -> list[tuple[int, ...]]:
    """Return for each paper the variant of each problem, of which there are `counts`.

    Variants are used evenly, in new combinations while there are any. Neighbouring papers share
    the variant of no problem that has more than one.

    >>> dealt([2, 3, 1], 6)
    [(0, 0, 0), (1, 1, 0), (0, 2, 0), (1, 0, 0), (0, 1, 0), (1, 2, 0)]
    """
    hands: list[tuple[int, ...]] = []
    uses = [Counter[int]() for _ in counts]
    seen = Counter[tuple[int, ...]]()
    for _ in range(papers):
        last = hands[-1] if hands else [None] * len(counts)
        choices = [
            sorted((x for x in range(count) if x != before or count == 1), key=used.__getitem__)
            for count, before, used in zip(counts, last, uses, strict=True)
        ]
        hand = min(islice(product(*choices), _MOST_COMBINATIONS_TRIED), key=seen.__getitem__)
        hands.append(hand)
        seen[hand] += 1
        for used, variant in zip(uses, hand, strict=True):
            used[variant] += 1
    return hands


def _report(
    pools: Sequence[Pool], hands: Sequence[Sequence[int]], seed: int, notices: Sequence[str]
) -> list[Block]:
    """Return the report. `hands` say for each paper which variant it gets of each pool."""
    rows, alike, findings = [], [], list[str]()
    with progress("Trying common mistakes", sum(len(x.found) for x in pools)) as advance:
        for pool, dealt in zip(pools, zip(*hands, strict=True), strict=True):
            for position, truths in enumerate(zip(*(x.truths for x in pool.found), strict=True)):
                question = truths[0].question
                answers = Counter(pool.found[each].answers[position] for each in dealt)
                rows.append([question.id, question.ask, len(answers), max(answers.values())])
                if len(answers) == 1 < len(hands):
                    alike.append(question.id)
                findings += _harmless(truths)
            advance(len(pool.found))
    if alike:
        warning = (
            f"Every variant has the same answer to {named_questions(alike)}: students can copy."
        )
        notices = [warning, *notices]
    columns = ["question", "ask", "different answers", "most variants with one answer"]
    return [
        Heading(f"{counted(len(hands), 'variant')} from seed {seed}"),
        *(Paragraph(_origins(pool, len(hands))) for pool in pools),
        Table(columns, rows, keys=2),
        *map(Paragraph, notices),
        Heading("Common mistakes that leave an answer unchanged"),
        Lines(findings or ["None was found."]),
    ]


def _origins(pool: Pool, papers: int) -> str:
    id, count = pool.problems[0].id, len(pool.problems)
    name = f"Problem {id}" if id else "The problem"
    if not pool.found:
        return f"{name} is the same for everyone."
    new = sum(variant.is_redrawn for variant in pool.found)
    kinds = f"{count - new:,} by renumbering and flipping units, and {new:,} with new numbers"
    if count == papers:
        return f"{name} has {counted(count, 'variant')}: {kinds}."
    return (
        f"{name} has only {counted(count, 'equally hard variant')}: {kinds}. They are used again"
        f"{', never by neighbours in the numbering' if count > 1 else ''}."
    )


def _harmless(truths: Sequence[Evaluation]) -> Iterator[str]:
    if "none" in truths[0].ask.networks:
        return
    causes = Counter(cause for truth in truths for cause in Search(truth).harmless())
    if causes:
        shares = (
            f"{cause} ({'every variant' if count == len(truths) else counted(count, 'variant')})"
            for cause, count in sorted(causes.items())
        )
        yield f"Question {truths[0].question.id}: {', '.join(shares)}"
