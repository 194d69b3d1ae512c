"""An exam: variants with their sheets and solutions, a key, an answer template and a report."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from io import BytesIO
from os import PathLike
from pathlib import Path

from hopmap.asks.question import Problem, ProblemSet
from hopmap.course.marks.template import answer_template
from hopmap.course.papers.contents import Paper, Section, Words
from hopmap.course.papers.key import marker_key
from hopmap.course.papers.moodle import moodle_bank
from hopmap.course.papers.sheets import assembled, make_section, make_sheet
from hopmap.course.papers.typesetting import read_format, typeset
from hopmap.course.variants.dealing import dealt
from hopmap.course.variants.pools import pool_of
from hopmap.course.variants.report import exam_report
from hopmap.course.writing import problem_text
from hopmap.errors import InputError
from hopmap.limits import VARIANTS
from hopmap.progress import progress
from hopmap.storage import was_written, write_files
from hopmap.text.document import Block
from hopmap.text.formats import Displayed, Document
from hopmap.text.message import say
from hopmap.text.style import Style
from hopmap.text.values import as_text

_FILES = (
    *("variant-*.toml", "sheet-[0-9]*", "solutions-[0-9]*", "answers.xlsx", "report.txt"),
    *("all.pdf", "key.pdf", "key.tex", "key.md", "key.html", "moodle.xml"),
)
_NEUTRAL_TITLE = say("Exam")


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
            **self._documents(read_format(format), own),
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
            if template:
                raise InputError("Moodle XML has no template. Leave the template out.")
            return {"moodle.xml": moodle_bank(dict(self._solutions()), self.title)}
        papers, jobs = {}, {}
        # Typst takes half of the time, and compiles one variant while the next is worked out.
        with ThreadPoolExecutor(2) as pool:
            for name, solutions in self._solutions():
                papers[name] = solutions
                for stem, paper in (("sheet", solutions.for_students()), ("solutions", solutions)):
                    jobs[f"{stem}-{name}.{format}"] = pool.submit(typeset(paper, format, template))
            key = marker_key(papers, Words.of(self.title, solutions.style))
            jobs[f"key.{format}"] = pool.submit(typeset(key, format))
        files = {name: job.result() for name, job in jobs.items()}
        if format == "pdf":
            files["all.pdf"] = _for_two_sides(files[f"sheet-{name}.pdf"] for name in papers)
        return files

    def _solutions(self) -> Iterator[tuple[str, Paper]]:
        """Yield each variant's solutions. A problem that several papers share is worked once."""
        worked: dict[tuple[str, str], Section] = {}
        with progress("Making sheets", len(self.variants)) as advance:
            for name, source in self.variants.items():
                keys = [(problem.id, problem.variant or name) for problem in source.problems]
                for key, problem in zip(keys, source.problems, strict=True):
                    if key not in worked:
                        # A cube needs no search for a layout, which for a map takes long.
                        worked[key], _ = make_section(problem, solutions=True, view="cube")
                yield name, assembled(source, [worked[key] for key in keys], solutions=True)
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
    neutral, variants = as_text(_NEUTRAL_TITLE, style), dict[str, Problem | ProblemSet]()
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
    report = Document(exam_report(pools, hands, seed, notices))
    return Exam(variants, report, source.title or neutral, source.inputs)
