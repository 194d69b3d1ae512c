"""What a lecturer should read of an exam before printing it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hopmap.asks.question import Evaluation
from hopmap.course.papers.wording import named_questions
from hopmap.course.variants.pools import Pool
from hopmap.marking.search import Search
from hopmap.progress import progress
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.style import counted


def exam_report(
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
