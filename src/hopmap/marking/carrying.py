"""One student's answers in turn, with errors carried forward entry by entry."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from hopmap.asks.ask import Quantity
from hopmap.asks.clamps import is_pair
from hopmap.asks.kinds import CORRECT, WRONG, Comparison
from hopmap.errors import HopmapError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.marking.attempts import Answer, Attempt, is_all_zero, is_constant, is_filler, value_of
from hopmap.marking.earlier import Earlier, are_rational
from hopmap.marking.mistakes import Mistake
from hopmap.marking.own_work import following, layers_of, rows_from_start
from hopmap.marking.verdicts import (
    Explanation,
    Judge,
    Judgement,
    Note,
    Verdict,
    explained,
    pairs_of,
)
from hopmap.text.message import listed, say, say_count, together
from hopmap.text.values import Text

COSTS_LESS = say("The same mistake in further entries costs less.")

_TINY = 16
_TIMES_OF_A_CONSTANT = 3
_HALF = Fraction(1, 2)


class Response(NamedTuple):
    """An answer, with the verdict on it alone. `refers_back`: the sheet hides its given state."""

    judge: Judge
    answer: Answer
    first: Judgement
    refers_back: bool = False


class _Route(NamedTuple):
    """A way to work a question: from earlier answers or rows, and with mistakes made again."""

    attempt: Attempt
    sources: Sequence[Earlier] = ()
    mistakes: Explanation = ()
    is_row_by_row: bool = False

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(each.truth.question.id for each in self.sources))


class _Fit(NamedTuple):
    route: _Route
    comparison: Comparison

    def agrees_on(self, entry: Hashable) -> bool:
        """An entry that does not count on this route is one that both leave at 0."""
        return self.comparison.is_right or self.comparison.entries.get(entry, True)


class Penalty(NamedTuple):
    """Where a mistake first cost points, and whether it ever did in an answer that is not tiny."""

    id: str
    is_certain: bool


Penalties = dict[str, Penalty]
"""By the name of the cause."""


def judged(paper: Sequence[Response]) -> list[Judgement]:
    """Return the verdict on each of one student's answers to a problem, in their order."""
    return list(map(Student(paper, {}).judge, paper))


class Student:
    """What a student has got wrong so far. `judge` takes the answers of the `paper` in turn.

    `penalties` are those of earlier problems. The new ones are added to them.
    """

    def __init__(self, paper: Sequence[Response], penalties: Penalties) -> None:
        self._passed = [each.judge.search for each in paper if each.first.verdict.is_right]
        missed = (each.answer.value for each in paper if each.first.verdict is Verdict.WRONG)
        numbers = Counter(value for value in missed if isinstance(value, Fraction))
        # One number in answer to most questions is a constant, as it would be in a table.
        often = max(_TIMES_OF_A_CONSTANT, (numbers.total() + 1) // 2)
        self._constants = {number for number, count in numbers.items() if count >= often}
        self._attempts: list[Earlier] = []
        self._doubtful: list[Earlier] = []
        self._fillers: list[Earlier] = []
        self._penalised = penalties

    def judge(self, response: Response, carries: bool = True) -> Judgement:
        judge, answer, result, _ = response
        if result.verdict is Verdict.CORRECT:
            return result
        if not carries and not result.verdict.is_right:
            return judge.depends(answer) or judge.diagnose(answer, result)
        if not result.verdict.is_right:
            result = self._reconsidered(response)
        if answer.value is not None and result.verdict is not Verdict.DEPENDS:
            self._remember(response, result)
        return result

    def _is_filler(self, response: Response) -> bool:
        value = response.answer.value
        is_stock = isinstance(value, Fraction) and value in self._constants
        return is_stock or response.answer.is_filler

    def _takes_no_work(self, response: Response, result: Judgement) -> bool:
        """Return whether a wrong answer is a filler, or follows from one."""
        if self._is_filler(response):
            # Equal weights may be what a mistake leaves. A copied state fits one by chance.
            is_matrix = isinstance(response.judge.truth.value, Matrix)
            return not (is_matrix and _is_explained(response.answer, result))
        return bool(self._sources_among(self._fillers, response))

    def _remember(self, response: Response, result: Judgement) -> None:
        answer, value = response.answer, response.answer.value
        earlier = Earlier(answer, result.causes)
        if not result.verdict.is_right and self._takes_no_work(response, result):
            self._fillers.append(earlier)
            if isinstance(value, list) and result.share > _HALF:  # A slip can make numbers equal.
                self._doubtful.append(earlier)
            return
        is_one_bias = answer.truth.ask.gives is Quantity.BIASES and is_constant(value)
        is_single = is_one_bias or not isinstance(value, list | dict | frozenset)
        is_near = is_single or result.share + result.carried + result.repeated >= _HALF
        is_attempt = _is_explained(answer, result) or (is_near and not result.doubt)
        (self._attempts if is_attempt else self._doubtful).append(earlier)
        if answer.truth.question.points:
            for cause in {m.cause for mistakes in result.explanations for m in mistakes}:
                id, is_certain = self._penalised.get(cause, (answer.truth.question.id, False))
                self._penalised[cause] = Penalty(id, is_certain or answer.choices > _TINY)

    def _is_habit(self, mistake: Mistake, answer: Answer) -> bool:
        """Tiny answers fit mistakes by chance: they cannot show one that is avoided elsewhere."""
        if answer.choices > _TINY or self._penalised[mistake.cause].is_certain:
            return True
        return not any(mistake in each.mistakes and each.wrong((mistake,)) for each in self._passed)

    def _reconsidered(self, response: Response) -> Judgement:
        judge, answer, first, _ = response
        own = self._routes(response, self._attempts)
        carried = _closest(answer, own, first.share)
        repeated = None
        if not (carried and carried.comparison.is_right):
            least = (carried.comparison if carried else first).share
            repeated = _closest(answer, self._repeating(response, own), max(least, _HALF))
        result = _credited(first, carried, repeated)
        fits = [fit for fit in (carried, repeated) if fit]
        notes = [note for fit in fits for note in self._notes(fit.route, result)]
        if result.verdict is Verdict.CARRIED:
            causes = tuple(m.cause for fit in fits for m in fit.route.mistakes)
            return replace(result, remarks=tuple(notes), causes=causes)
        if depends := judge.depends(answer):
            return depends
        if first.verdict is Verdict.UNREADABLE:
            return first
        result = self._diagnosed(response, result.noting(*notes), own)
        if not repeated and _is_explained(answer, result) and not self._is_filler(response):
            result = _repeated_within(response, result, carried)
        if ids := self._sources_among(self._doubtful, response):
            doubt = f"it follows from the answer to {listed(ids)}, which shows little work"
            return replace(result, doubt=doubt)
        return result

    def _routes(self, response: Response, earlier: Sequence[Earlier]) -> list[_Route]:
        """A filler follows from another state than the printed one only if the sheet says so."""
        start, routes = response.judge.search.start, []
        if earlier:
            from_states = response.refers_back or not self._is_filler(response)
            routes = [_Route(*each) for each in following(earlier, start, from_states)]
        for route in [_Route(start), *routes[-1:]]:
            for attempt in route.attempt.changed(_row_by_row, response.answer):
                routes.append(_Route(attempt, route.sources, is_row_by_row=True))
        return routes

    def _repeating(self, response: Response, own: Sequence[_Route]) -> Iterator[_Route]:
        """Yield the ways to make earlier mistakes again, the simplest first."""
        search = response.judge.search
        if not self._penalised:
            return
        made = (each for each in search.mistakes if each.cause in self._penalised)
        habits = [each for each in made if self._is_habit(each, response.answer)]
        showing = [mistake for mistake in habits if search.wrong((mistake,))]
        for mistakes in (*zip(showing), *pairs_of(showing)):
            yield from (_Route(attempt, (), mistakes) for attempt in search.wrong(mistakes))
        for route in _furthest(own):
            # A tie may arise only in the student's own numbers.
            for mistake in (m for m in habits if m in showing or m.cause == "tie-rule"):
                for attempt in mistake.made_in(route.attempt):
                    yield route._replace(attempt=attempt, mistakes=(mistake,))

    def _notes(self, route: _Route, result: Judgement) -> Iterator[Note]:
        is_whole, ids = result.verdict is Verdict.CARRIED, route.ids
        if ids and is_whole:
            note = say_count(
                "It follows from your answer to {ids}.",
                "It follows from your answers to {ids}.",
                len(ids),
                ids=listed(ids),
            )
            yield Note.for_both(note)
        elif ids:
            yield Note.for_both(_going_by(ids))
        if route.is_row_by_row:
            yield Note.for_both(say("Each step is marked as it follows from your step before."))
        for mistake in route.mistakes:
            first = self._penalised[mistake.cause].id
            again = say("It repeats the mistake in {id}.", id=first)
            named = say("It repeats the mistake in {id} ({cause}).", id=first, cause=mistake.cause)
            yield Note(named, together(again, mistake.advice_for(route.attempt.truth)))

    def _diagnosed(self, response: Response, fault: Judgement, own: Sequence[_Route]) -> Judgement:
        """Give a wrong answer the causes that it has, if need be by the student's own work."""
        judge, answer = response.judge, response.answer
        if is_all_zero(answer.value):
            return fault
        result = judge.diagnose(answer, fault)
        if result.causes or answer.could_be_a_guess or not any(route.sources for route in own):
            return result
        route = _furthest(own)[0]
        common = (mistake for mistake in judge.search.mistakes if mistake.is_common)
        found = [(m,) for m in common if any(map(answer.fits, m.made_in(route.attempt)))]
        if not found:
            return result
        basis = () if fault.carried else (Note.for_both(_going_by(route.ids)),)
        return explained(fault.noting(*basis), answer, found)

    def _sources_among(self, others: Sequence[Earlier], response: Response) -> list[str]:
        """Return the ids of those `others` from which an answer follows, if it does."""
        routes = self._routes(response, [*self._attempts, *others]) if others else []
        for route in routes:
            ids = [each.truth.question.id for each in route.sources if each in others]
            if ids and response.answer.fits(route.attempt):
                return ids
        return []


def _furthest(routes: Sequence[_Route]) -> list[_Route]:
    """Return the routes that use the most of the student's own answers."""
    most = max((len(route.sources) for route in routes), default=0)
    return [route for route in routes if len(route.sources) == most]


def _going_by(ids: Sequence[str]) -> Text:
    return say_count(
        "It is marked as it follows from your answer to {ids}.",
        "It is marked as it follows from your answers to {ids}.",
        len(ids),
        ids=listed(ids),
    )


def _is_explained(answer: Answer, result: Judgement) -> bool:
    """Return whether a named mistake explains an answer beyond chance."""
    return bool(result.explanations) and not answer.could_be_a_guess


def _compared(answer: Answer, attempt: Attempt) -> Comparison:
    try:
        return WRONG if attempt.accepts else answer.compare(attempt.value)
    except HopmapError:
        return WRONG


def _closest(answer: Answer, routes: Iterable[_Route], least: Fraction) -> _Fit | None:
    """Return the first route that gives the answer, or the nearest with a share over `least`."""
    tried = []
    for route in routes:
        if answer.fits(route.attempt):
            return _Fit(route, CORRECT)
        tried.append(route)
    if not isinstance(answer.value, list | dict | frozenset):
        return None
    fits = (_Fit(route, _compared(answer, route.attempt)) for route in tried)
    nearer = (fit for fit in fits if fit.comparison.share > least)
    return max(nearer, key=lambda fit: fit.comparison.share, default=None)


def _credited(first: Judgement, carried: _Fit | None, repeated: _Fit | None) -> Judgement:
    """Return `first` with each entry that is not right given to the first route that has it."""
    if not (carried or repeated):
        return first
    wrong, parts = [entry for entry, is_right in first.entries.items() if not is_right], []
    reached = first.share
    for fit in (carried, repeated):
        if fit is None:
            part = Fraction(0)
        elif fit.comparison.is_right:
            part = 1 - reached
        elif first.entries and fit.comparison.entries:
            left = [entry for entry in wrong if not fit.agrees_on(entry)]
            part, wrong = Fraction(len(wrong) - len(left), len(first.entries)), left
        else:
            part = max(fit.comparison.share - reached, Fraction(0))
        parts.append(part)
        reached += part
    verdict = Verdict.CARRIED if reached == 1 else first.verdict
    return replace(first, verdict=verdict, carried=parts[0], repeated=parts[1])


def _repeated_within(response: Response, result: Judgement, carried: _Fit | None) -> Judgement:
    """In a table a new mistake costs its first entry, and is made again in the others."""
    answer, mistakes = response.answer, result.explanations[0]
    attempts = [each for each in response.judge.search.wrong(mistakes) if answer.fits(each)]
    if not attempts or isinstance(answer.value, frozenset):
        return result
    written = _compared(answer, attempts[0]).entries
    spoilt = [
        entry
        for entry, is_right in result.entries.items()
        if not is_right and written.get(entry) and not (carried and carried.agrees_on(entry))
    ]
    if (again := len(spoilt) - len(mistakes)) <= 0:
        return result
    note = Note.for_both(COSTS_LESS)
    return replace(result, repeated=Fraction(again, len(result.entries))).noting(note)


def _row_by_row(attempt: Attempt, answer: Answer) -> Iterator[Attempt]:
    """Yield a run or an iteration in which each row is worked from the answer's row before."""
    rows, true = answer.value, answer.truth.value
    function = attempt.calculation.function
    if not (isinstance(rows, list) and isinstance(true, list)) or answer.is_filler:
        return
    if attempt.ask.gives is Quantity.ITERATIONS:
        rows, advance = rows_from_start(rows, true), _next_activations
    elif attempt.ask.gives is Quantity.RUN and len(rows) - len(true) in (0, 1):
        rows, advance = rows[-len(true) :], _next_state
    else:
        return

    def worked(network: Any, **arguments: Any) -> Any:
        plain = function(network, **arguments)
        if not isinstance(plain, list):
            return plain
        result = list(plain)
        if advance is _next_activations and "steps" not in arguments:  # A slip may prolong it.
            result += [plain[-1]] * sum(map(_is_contested, rows[len(plain) - 1 : -1]))
        for index, row in enumerate(rows[: len(result) - 1]):
            # A filler is no row to go on from, unless the work led to it.
            if list(row) == list(result[index]) or not is_filler(row, answer.truth):
                after = advance(network, row, index + 1, arguments)
                if after is not None:
                    result[index + 1] = after
        return result

    if len(rows) > 1:
        yield attempt.by(worked)


def _is_contested(row: Any) -> bool:
    return are_rational(row) and sum(activation > 0 for activation in row) > 1


def _next_activations(network: Any, row: Any, turn: int, arguments: Mapping[str, Any]) -> Any:
    is_usable = are_rational(row)
    return value_of("activations", network, start=tuple(row), steps=1) if is_usable else None


def _next_state(network: Any, row: Any, turn: int, arguments: Mapping[str, Any]) -> Any:
    if is_pair(row):
        layer = layers_of(arguments)[turn % 2]
        run = value_of("trajectory", network, **row._asdict(), layer=layer, steps=1)
        return run[0] if isinstance(run, list) else None
    is_in_turn = network.conventions.update == "sequential"
    unit = {"unit": network.order[turn % len(network.order)]} if is_in_turn else {}
    after = value_of("step", network, state=row, **unit)
    return after if isinstance(after, State) else None
