"""An exam: variants dealt to papers, with a report, and all their files with the marker's key."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import chain, islice, product
from os import PathLike
from pathlib import Path

from hopmap.asks.blanks import Blank, Box, blank_of
from hopmap.asks.compounds import MatrixKind
from hopmap.asks.question import Evaluation, Problem, ProblemSet
from hopmap.course.marks.class_sheets import answer_template
from hopmap.course.papers.contents import NO, YES, Item, Paper, Section, Words
from hopmap.course.papers.moodle import moodle_bank
from hopmap.course.papers.sheets import SectionWriter, assembled, make_sheet
from hopmap.course.papers.typesetting import read_format, typeset
from hopmap.course.papers.wording import decimals_of, named_questions
from hopmap.course.problems import problem_text
from hopmap.course.variants.variants import Pool, pool_of
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.limits import VARIANTS
from hopmap.marking.verdicts import Search
from hopmap.progress import progress
from hopmap.storage import was_written, write_files
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table, styled_blocks, texts_of
from hopmap.text.formats import Displayed, Document
from hopmap.text.formula import strong
from hopmap.text.layout import width
from hopmap.text.message import say, together
from hopmap.text.style import Style, counted
from hopmap.text.tree import Node
from hopmap.text.values import as_text, styled

_FILES = (
    *("variant-*.toml", "sheet-[0-9]*", "solutions-[0-9]*", "answers.xlsx", "report.txt"),
    *("all.pdf", "key.pdf", "key.tex", "key.md", "key.html", "moodle.xml"),
)
_MOST_COMBINATIONS_TRIED = 200
_ROOM_FOR_ANSWERS = 66
"""The digits that answers side by side may take."""
_ANY_SOLUTION = say("Any values that meet all the conditions are right, for example:")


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
                papers[name] = solutions.for_students()  # Keeping workings would slow Python down.
                for stem, paper in (("sheet", papers[name]), ("solutions", solutions)):
                    jobs[f"{stem}-{name}.{format}"] = pool.submit(typeset(paper, format, template))
            key = _key(papers, self.title)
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
    new = sum(variant.is_resampled or variant.is_redrawn for variant in pool.found)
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


def _key(papers: Mapping[str, Paper], title: str) -> Paper:
    """Return each question's answers in the paper's columns, with a row for each variant."""
    first = next(iter(papers.values()))
    alike = zip(*(paper.sections for paper in papers.values()), strict=True)
    return replace(
        first,
        solutions=True,
        title=Words.of(title, first.style),
        subtitle=Words.of(say("Marker's key"), first.style),
        sections=[_key_section(list(papers), sections, first.style) for sections in alike],
        instructions=(),
        variant=Words(),
    )


@dataclass(frozen=True)
class _Columns:
    """One question's part of a table in the key: its headings, and each variant's rows."""

    headings: Sequence[Node]
    variants: Sequence[Sequence[Sequence[Node]]]


def _key_section(names: Sequence[str], sections: Sequence[Section], style: Style) -> Section:
    """Questions with short answers share a table, which stands under the last of them."""
    items: list[Item] = []
    shared: list[_Columns] = []
    for alike in zip(*(section.questions for section in sections), strict=True):
        item = _key_item(names[0], alike, style)
        if item.truth.question.is_essay:
            items.append(replace(item, working=item.answer))
            shared = []
            continue
        columns = _columns(item.label, [each.truth for each in alike], style)
        if shared and _fit_together([*shared, columns]):
            items[-1] = replace(items[-1], working=(), band=0)
            shared.append(columns)
        else:
            shared = [columns]
        table = _table(names, shared)
        band = len(table.rows) // len(names)
        items.append(replace(item, working=styled_blocks([table], style), band=band))
    return replace(sections[0], network=(), wiring=(), rules=(), questions=items)


def _key_item(name: str, alike: Sequence[Item], style: Style) -> Item:
    """Return a question as the first variant, `name`, has it."""
    item = alike[0]
    paragraphs = (block for block in item.text if isinstance(block, Paragraph))
    text = together(*texts_of(paragraphs), item.conventions.tree)
    if any((other.text, other.conventions) != (item.text, item.conventions) for other in alike):
        text = say("In variant {name}: {question}", name=name, question=text)
    terms = Words.of(_ANY_SOLUTION if blank_of(item.truth).is_example else None, style)
    bare = replace(item, figures=(), conventions=Words(), style=style, marks_answer=True)
    return replace(bare, text=[Paragraph(styled(text, style))], terms=terms)


def _columns(label: str, truths: Sequence[Evaluation], style: Style) -> _Columns:
    blanks = [blank.handwritten or blank for blank in map(blank_of, truths)]
    if any(isinstance(heading, State) for heading in blanks[0].columns):
        style = _with_short_states(style)
    # A marker needs 1/3 where that is exact, whatever its neighbours are.
    styles = [replace(x.style(max(decimals_of(x), 1), style.locale), warm=False) for x in truths]
    shapes = [(len(x.rows), [styled(each, style) for each in x.columns]) for x in blanks]
    (height, headings), are_alike = shapes[0], all(shape == shapes[0] for shape in shapes)
    if isinstance(truths[0].kind, MatrixKind) and are_alike and not headings and height > 1:
        headings = [styled(say("row {row}", row=k), style) for k in range(1, height + 1)]
        pairs = zip(truths, styles, strict=True)
        return _Columns(headings, [[[styled(tuple(r), own) for r in x.value]] for x, own in pairs])
    are_states = all(box.holds == "unit" for box in blanks[0].boxes)
    are_ticks = all(box.holds == "tick" for box in blanks[0].boxes)
    if not (are_alike and headings) or are_states or are_ticks:
        cells = map(styled, map(_whole_answer, truths), styles)
        return _Columns([label], [[[cell]] for cell in cells])
    in_use = max(map(_rows_in_use, blanks))
    tables = [_filled(*each, in_use) for each in zip(blanks, styles, strict=True)]
    is_only_a_label = height == 1 and not isinstance(blanks[0].rows[0][0], Box)
    columns = range(1 if is_only_a_label else 0, len(headings))
    used = [k for k in columns if any(row[k] != "" for row in chain(*tables))] or columns
    variants = [[[row[k] for k in used] for row in rows] for rows in tables]
    return _Columns([headings[k] for k in used], variants)


def _with_short_states(style: Style) -> Style:
    """Under tuples, a variant's row would be cut in two, with its halves pages apart."""
    notation = style.locale.notation
    if notation.states != "tuple":
        return style
    return replace(
        style, locale=replace(style.locale, notation=replace(notation, states="compact"))
    )


def _whole_answer(truth: Evaluation) -> object:
    if isinstance(truth.value, bool):
        return YES if truth.value else NO
    return truth.kind.formula(truth.value)


def _filled(blank: Blank, style: Style, height: int) -> list[list[Node]]:
    def cell(entry: object) -> object:
        if not isinstance(entry, Box):
            return entry
        if entry.holds == "tick":
            return "×" if entry.value else ""
        return "" if entry.value is None else entry.kind.formula(entry.value)

    return [[styled(cell(entry), style) for entry in row] for row in blank.rows[:height]]


def _rows_in_use(blank: Blank) -> int:
    """The paper has more rows than a run needs, so as not to tell its length."""
    filled = (
        number
        for number, row in enumerate(blank.rows, 1)
        if any(isinstance(entry, Box) and entry.value is not None for entry in row)
    )
    return max(filled, default=len(blank.rows))


def _fit_together(questions: Sequence[_Columns]) -> bool:
    if any(len(each.headings) > 1 for each in questions):
        return False
    widths = (max(width(rows[0][0]) for rows in each.variants) + 3 for each in questions)
    return sum(widths) <= _ROOM_FOR_ANSWERS


def _table(names: Sequence[str], questions: Sequence[_Columns]) -> Table:
    rows: list[list[object]] = []
    for name, *tables in zip(names, *(each.variants for each in questions), strict=True):
        for number, parts in enumerate(zip(*tables, strict=True)):
            # A page may begin in the middle of a variant.
            rows.append([name if number else strong(name), *chain(*parts)])
    headings = [heading for each in questions for heading in each.headings]
    return Table([say("Variant"), *headings], rows, keys=1 if len(rows) == len(names) else 2)
