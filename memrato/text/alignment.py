"""What two sequences have in common, found quickly even after many edits."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from difflib import Match, SequenceMatcher

# difflib searches all that is left once for each edit, which is quick up to here.
_LONGEST_SEARCHED = 1000


class Alignment(SequenceMatcher[Hashable]):
    def __init__(self, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        if len(self._old) <= _LONGEST_SEARCHED:
            return super().get_matching_blocks()
        return [
            *_longest_run(_twins(self._old, self._new)),
            Match(len(self._old), len(self._new), 0),
        ]


def _twins(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Match]:
    """Equal items, first with first and second with second."""
    places: dict[Hashable, deque[int]] = defaultdict(deque)
    for at, item in enumerate(new):
        places[item].append(at)
    return [
        Match(at, places[item].popleft(), 1)
        for at, item in enumerate(old)
        if places[item]
    ]


def _longest_run(twins: list[Match]) -> list[Match]:
    """Keep the most that are in one order in both sequences, by patience sorting."""
    ends: list[Match] = []
    previous: dict[Match, Match | None] = {}
    for twin in twins:
        length = bisect_left(ends, twin.b, key=lambda end: end.b)
        previous[twin] = ends[length - 1] if length else None
        ends[length : length + 1] = [twin]
    run = []
    last = ends[-1] if ends else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]
