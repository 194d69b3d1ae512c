"""Which moves to draw where steps can jump anywhere, and all of them would be a hairball."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from hopmap.exact.states import State
from hopmap.figures.graphs.arrows import FEW_STATES
from hopmap.figures.graphs.dynamics import Move, Step

_MOST_LINES = 80  # As many as the single flips of five units have.


def thinned(moves: Mapping[Step, Move], run: Sequence[State], is_warm: bool) -> Mapping[Step, Move]:
    """Return all moves or, of too many, those of the run, staying, and each state's likeliest."""
    leaving = [(a, b) for a, b in moves if a != b]
    jumps = len({state for state, _ in moves}) > FEW_STATES and max(map(_flips, moves)) > 1
    if not (is_warm and jumps) and len(set(map(frozenset, leaving))) <= _MOST_LINES:
        return moves
    best: dict[State, Step] = {}
    for step in sorted(leaving, key=_flips):
        if step[0] not in best or moves[step].chance > moves[best[step[0]]].chance:
            best[step[0]] = step
    kept = {*best.values(), *pairwise(run)}
    return {step: move for step, move in moves.items() if step in kept or step[0] == step[1]}


def _flips(step: Step) -> int:
    return (step[0].code ^ step[1].code).bit_count()
