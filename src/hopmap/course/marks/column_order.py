"""Whether the columns of an export are in the order of the questions, judged by their answers."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

from hopmap.asks.question import Evaluation
from hopmap.course.marks.cells import (
    truth_in,
    typed_answer,
)
from hopmap.course.marks.class_sheets import ClassSheet, Variants, by_variant
from hopmap.course.marks.spreadsheets import (
    Cell,
)
from hopmap.errors import HopmapError, InputError

_PAPERS_TRIED = 12
# The evidence that a cell answers a question. A yes or no is often right by chance.
_READABLE, _RIGHT_GUESS, _RIGHT = 2, 3, 6
_LEAST_GAIN, _GAIN_PER_PAPER = 5, 1


def require_right_order(sheet: ClassSheet, problems: Variants) -> None:
    """Refuse an export whose answers clearly fit the questions better in another order."""
    papers = [
        (name, paper)
        for name, pile in by_variant(sheet, problems).items()
        for paper in pile
        if name in problems and any(cell.text for cell in paper.unsure.values())
    ][:_PAPERS_TRIED]
    if not papers:
        return

    truth = cache(lambda variant, id: truth_in(problems[variant], id))

    @cache
    def evidence(id: str, column: int) -> int:
        cells = Counter((name, paper.unsure[column]) for name, paper in papers)
        return sum(n * _evidence(cell, truth(name, id)) for (name, cell), n in cells.items())

    name, first = papers[0]
    settled = {
        id: column
        for id, column in sheet.columns.items()
        if 2 * evidence(id, column) > (_READABLE + _RIGHT) * len(papers)
    }
    lacking = [each.id for each in problems[name].questions if each.id not in first.cells]
    ids = [id for id in (*sheet.columns, *lacking) if id not in settled]
    columns = [column for column in first.unsure if column not in settled.values()]
    now = {id: column for id, column in sheet.columns.items() if id in ids}
    best = _best_order({(id, x): evidence(id, x) for id in ids for x in columns}, now)
    gain = sum(evidence(*pair) for pair in best.items()) - sum(evidence(*x) for x in now.items())
    if gain >= max(_LEAST_GAIN, _GAIN_PER_PAPER * len(papers)):
        raise InputError(
            "the answers fit the questions better in another order than the columns have. If "
            f"that order is right, add {_options(settled | best)}. To keep the present one, add "
            f"{_options(sheet.columns)}."
        )


def _evidence(cell: Cell, truth: Evaluation | None) -> int:
    try:
        answer = typed_answer(cell, truth) if truth and cell.text else None
    except HopmapError:
        return 0
    if not (answer and answer.is_readable):
        return 0
    if not answer.is_right:
        return _READABLE
    return _RIGHT_GUESS if isinstance(answer.truth.value, bool) else _RIGHT


def _best_order(evidence: Mapping[tuple[str, int], int], now: Mapping[str, int]) -> dict[str, int]:
    """Return the columns with the most evidence in all. Where it is equal, they stay as `now`."""
    if all(id in now and amount <= evidence[id, now[id]] for (id, _), amount in evidence.items()):
        return dict(now)
    import networkx as nx

    graph = nx.Graph()
    for (id, column), amount in evidence.items():
        graph.add_edge(id, column, weight=amount * (len(now) + 1) + (now.get(id) == column))
    pairs = nx.max_weight_matching(graph, maxcardinality=True)
    return dict(pair if isinstance(pair[0], str) else pair[::-1] for pair in pairs)


def _options(columns: Mapping[str, int]) -> str:
    return " ".join(f'--column "{id}=#{column}"' for id, column in sorted(columns.items()))
