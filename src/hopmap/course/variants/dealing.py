"""Which variant of each problem goes on which paper."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, product

_MOST_COMBINATIONS_TRIED = 200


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
