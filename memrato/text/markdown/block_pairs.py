"""Which block of an edited document is which block of the original, though moved or reworded."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from memrato.text.alignment import Alignment
from memrato.text.markdown.blocks import Block
from memrato.text.strings import comparable

_ALIKE_IN_PLACE = 0.3
_ALIKE_ELSEWHERE = 0.6
# Past this many pairs the file was rewritten wholesale, and position is as good a guide as wording.
_MOST_PAIRS = 250_000
_WORD = re.compile(r"[A-Za-z0-9]+|[^\W_]")


class Lineage:
    def __init__(self, base: Sequence[Block], edited: Sequence[Block]) -> None:
        self._base, self._edited = base, edited
        self.origin: dict[int, int] = {}
        """For each index in the edited document that is not new, its index in the original."""
        self._taken: set[int] = set()
        everything = range(len(base)), range(len(edited))
        changed = self._align()
        self._pair_equal(*everything, lambda block: (block.section, block.raw))
        self._pair_equal(
            *everything, lambda block: (block.kind, comparable(block.text) or block.raw)
        )
        for old, new in changed:
            self._pair_alike(old, new, _ALIKE_IN_PLACE)
        self._pair_alike(*everything, _ALIKE_ELSEWHERE)
        for old, new in changed:
            self._pair_equal(old, new, lambda block: (block.kind, block.level))

    def _align(self) -> list[tuple[range, range]]:
        """Pairs what is untouched, and returns the stretches where one text stands in place of another."""
        old, new = (
            [(block.section, block.raw) for block in side]
            for side in (self._base, self._edited)
        )
        changed = []
        for kind, start, end, new_start, new_end in Alignment(old, new).get_opcodes():
            if kind == "equal":
                for offset in range(end - start):
                    self._pair(start + offset, new_start + offset)
            elif kind == "replace":
                changed.append((range(start, end), range(new_start, new_end)))
        return changed

    def _pair_equal(
        self, old: range, new: range, key: Callable[[Block], Hashable]
    ) -> None:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index in old:
            if index not in self._taken:
                waiting[key(self._base[index])].append(index)
        for index in new:
            if index not in self.origin and (
                candidates := waiting[key(self._edited[index])]
            ):
                self._pair(candidates.popleft(), index)

    def _pair_alike(self, old: range, new: range, least: float) -> None:
        gone = {
            index: _words(self._base[index])
            for index in old
            if index not in self._taken
        }
        come = {
            index: _words(self._edited[index])
            for index in new
            if index not in self.origin
        }
        if len(gone) * len(come) > _MOST_PAIRS:
            return
        scored = [
            (-2 * len(before & after) / (len(before) + len(after) or 1), source, index)
            for source, before in gone.items()
            for index, after in come.items()
            if self._base[source].kind == self._edited[index].kind
        ]
        for score, source, index in sorted(scored):
            if (
                -score >= least
                and source not in self._taken
                and index not in self.origin
            ):
                self._pair(source, index)

    def _pair(self, source: int, index: int) -> None:
        self.origin[index] = source
        self._taken.add(source)


def _words(block: Block) -> set[str]:
    return set(_WORD.findall(block.text.casefold()))
