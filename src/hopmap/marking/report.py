"""What `ask` and `check` print."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from hopmap.asks.ask import Quantity
from hopmap.asks.question import Evaluation, Problem, ProblemSet, evaluate, written
from hopmap.errors import located
from hopmap.marking.verdicts import Judgement, Verdict, judge
from hopmap.read.numbers import plain_number
from hopmap.read.plain import shortened
from hopmap.read.words import using
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table, styled_blocks
from hopmap.text.formats import Displayed, Document
from hopmap.text.message import joined, say, say_count, together
from hopmap.text.style import ENGLISH, Locale, Style
from hopmap.text.values import Text, as_text, styled

_WIDEST_VALUE = 44


@dataclass(frozen=True)
class Checked(Displayed):
    """A question's value and, if it has an answer, the verdict on that."""

    truth: Evaluation
    judgement: Judgement | None = field(compare=False)
    locale: Locale = ENGLISH

    @staticmethod
    def of(truth: Evaluation, locale: Locale = ENGLISH) -> "Checked":
        answer = None if truth.question.is_essay else truth.question.answer
        with using(locale.notation):
            return Checked(truth, None if answer is None else judge(truth, answer), locale)

    def __reduce__(self) -> tuple[object, ...]:
        """The judgement holds functions, and follows from the rest, so it is made anew."""
        return Checked.of, (self.truth, self.locale)

    @property
    def id(self) -> str:
        return self.truth.question.id

    @property
    def value(self) -> Any:
        return self.truth.value

    @property
    def answer(self) -> str:
        """The answer as it was written, if there is one."""
        answer = self.truth.question.answer
        return "" if answer is None or self.truth.question.is_essay else written(answer).strip()

    @property
    def verdict(self) -> Verdict | None:
        return self.judgement.verdict if self.judgement else None

    @property
    def causes(self) -> tuple[str, ...]:
        return self.judgement.causes if self.judgement else ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What there is to say about the answer, in the problem's language."""
        return tuple(as_text(remark, self.style()) for remark in self.remarks)

    @property
    def remarks(self) -> list[Text | str]:
        """The `notes` with their formulas, for a document to print."""
        return [note.for_lecturer for note in self.judgement.remarks] if self.judgement else []

    @property
    def passes(self) -> bool:
        return self.verdict is None or self.verdict.is_right

    def __bool__(self) -> bool:
        """So that ``assert hopmap.check(...)`` fails on a wrong answer."""
        return self.passes

    def style(self, digits: int | None = None) -> Style:
        """Return a style with at least as many digits as the answer has."""
        number = plain_number(str(self.truth.question.answer)[:100])
        if digits is None and number and (number.decimals or 0) > 2:
            digits = number.decimals
        return self.truth.style(digits, locale=self.locale)

    def shown(self, digits: int | None = None) -> str:
        """Return the value on one line."""
        return self.truth.kind.show(self.value, self.style(digits))

    def record(self, digits: int | None = None) -> dict[str, Any]:
        """Return the entry for ``--format json``."""
        record = {
            "id": self.id,
            "ask": self.truth.ask.name,
            "value": self.truth.kind.plain(self.value, self.style(digits)),
            "verdict": self.verdict,
            "causes": self.causes,
            "notes": self.notes,
            "conventions": self.truth.statement,
        }
        if self.truth.ask.gives is Quantity.SPURIOUS and self.truth.network.kind == "hopfield":
            record["classification"] = [*map(_classification, self.value)]
        return record

    def blocks(self, digits: int | None = None) -> list[Block]:
        """Return the working, if it was kept, the value, and the verdict."""
        style = self.style(digits)
        blocks = self.truth.kind.blocks(self.value, style)
        if self.verdict:
            blocks = [*blocks, Lines([f"{shortened(self.answer)}: {self.verdict}", *self.remarks])]
        return [*self.truth.working, *styled_blocks(blocks, style)]

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))


def _classification(minimum: Any) -> dict[str, Any]:
    keys = ("kind", "description", "signs", "is_strict", "tied_units")
    return {"state": minimum, **{key: getattr(minimum, key) for key in keys}}


def check_problem(source: Problem | ProblemSet) -> list[Checked]:
    results = []
    for problem in source.problems:
        for question in problem.questions:
            with located(source.place_of(question)):
                results.append(Checked.of(evaluate(problem.network, question), problem.locale))
    return results


def check_report(
    name: str, source: Problem | ProblemSet, results: Sequence[Checked], digits: int | None
) -> list[Block]:
    """Return for each problem a table of verdicts, what needs saying, and the conventions."""
    blocks, remaining = [], iter(results)
    for problem in source.problems:
        own = list(islice(remaining, len(problem.questions)))
        place = name if problem is source else f"{name}:{problem.id}"
        blocks += _problem_report(place, problem, own, digits)
    return blocks


def _problem_report(
    name: str, problem: Problem, results: Sequence[Checked], digits: int | None
) -> list[Block]:
    heading = Heading(": ".join(filter(None, [name, problem.title])))
    if not results:
        return [heading, Paragraph("There are no questions. Add a [[question]], or use analyze.")]
    rows: list[list[object]] = []
    notes: list[object] = []
    remarks = defaultdict(list)
    for result in results:
        style, formula = result.style(digits), result.truth.kind.formula(result.value)
        value: object = styled(formula, style)
        if len(text := as_text(value)) > _WIDEST_VALUE:
            is_needed = result.verdict is None or not result.passes
            if is_needed:
                notes.append(say("{id}: the value is {value}", id=result.id, value=value))
            value = say("(below)") if is_needed else _cut(text)
        label = result.truth.question.label
        rows.append([result.id, result.verdict or "", value, _cut(result.answer), label])
        notes += [styled(together(f"{result.id}:", note), style) for note in result.remarks]
        if remark := styled(together(result.truth.remark, result.truth.doubt), style):
            remarks[remark].append(result.id)
    notes += [together(f"{', '.join(ids)}:", remark) for remark, ids in remarks.items()]
    # A question's own conventions stand in its row.
    keys = [
        key
        for truth in (result.truth for result in results)
        for key in truth.convention_keys
        if truth.network.conventions.written(key) == problem.network.conventions.written(key)
    ]
    columns = ["id", say("verdict"), say("value"), say("answer"), say("question")]
    blocks: list[Block] = [heading, Table(columns, rows), *([Lines(notes)] if notes else [])]
    blocks += [Paragraph(problem.network.stated(*keys)), Paragraph(tally(results))]
    return styled_blocks(blocks, problem.network.style(locale=problem.locale))


def verdict_table(files: Iterable[tuple[str, Sequence[Checked]]], digits: int | None) -> Table:
    """Return one table for all files, with nothing cut short: a spreadsheet can sort it."""
    rows = [
        [
            *(name, result.id, result.truth.question.label, result.shown(digits), result.answer),
            *(result.verdict or "", " ".join(result.causes), " ".join(result.notes)),
            result.truth.statement,
        ]
        for name, results in files
        for result in results
    ]
    about = ["file", "id", "question", "value", "answer"]
    return Table([*about, "verdict", "causes", "notes", "conventions"], rows)


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _WIDEST_VALUE else f"{text[: _WIDEST_VALUE // 2]}..."


def tally(results: Sequence[Checked]) -> Text:
    counts = Counter(result.verdict for result in results)
    parts: list[object] = [f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]]
    if counts[None]:
        parts.append(say("{count} without an answer", count=counts[None]))
    return say_count(
        "{n} question: {verdicts}.",
        "{n} questions: {verdicts}.",
        len(results),
        verdicts=joined(parts),
    )
