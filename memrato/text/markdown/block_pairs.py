"""Pairing each block of an edited document with the block that it was before."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from memrato.text import similarity
from memrato.text.alignment import Alignment
from memrato.text.markdown.blocks import Block
from memrato.text.strings import comparable

_ALIKE_IN_PLACE = 0.3
_ALIKE_ELSEWHERE = 0.6
# Past this many pairs the file was rewritten wholesale, and position is as good a guide
# as wording.
_MOST_PAIRS = 250_000


def origins(original: Sequence[Block], edited: Sequence[Block]) -> dict[int, int]:
    """Map the index of each edited block that is not new to its index in the original.

    A block may have been moved or reworded. The surest evidence is used first.
    """
    pairs = _Pairs(original, edited)
    replaced = pairs.pair_untouched()
    all_old, all_new = range(len(original)), range(len(edited))
    pairs.pair_equal(all_old, all_new, _section_and_source)
    pairs.pair_equal(all_old, all_new, _kind_and_text)
    for old, new in replaced:
        pairs.pair_reworded(old, new, _ALIKE_IN_PLACE)
    pairs.pair_reworded(all_old, all_new, _ALIKE_ELSEWHERE)
    for old, new in replaced:
        pairs.pair_equal(old, new, _kind_and_level)
    return pairs.origins


class _Pairs:
    """The pairs found so far. Each step looks only at the blocks that are in none."""

    def __init__(self, original: Sequence[Block], edited: Sequence[Block]) -> None:
        self._original, self._edited = original, edited
        self.origins: dict[int, int] = {}
        self._taken: set[int] = set()

    def pair_untouched(self) -> list[tuple[range, range]]:
        """Also return each stretch of old blocks with the new ones in its place."""
        alignment = Alignment(
            [_section_and_source(block) for block in self._original],
            [_section_and_source(block) for block in self._edited],
        )
        replaced = []
        for kind, start, end, new_start, new_end in alignment.get_opcodes():
            if kind == "equal":
                for offset in range(end - start):
                    self._pair(start + offset, new_start + offset)
            elif kind == "replace":
                replaced.append((range(start, end), range(new_start, new_end)))
        return replaced

    def pair_equal(
        self, old: range, new: range, key: Callable[[Block], Hashable]
    ) -> None:
        gone, come = self._unpaired(old, new)
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for source, block in gone.items():
            waiting[key(block)].append(source)
        for index, block in come.items():
            candidates = waiting[key(block)]
            if candidates:
                self._pair(candidates.popleft(), index)

    def pair_reworded(self, old: range, new: range, least: float) -> None:
        gone, come = self._unpaired(old, new)
        if len(gone) * len(come) > _MOST_PAIRS:
            return
        for kind in {block.kind for block in gone.values()}:
            found = similarity.rewordings(_texts(gone, kind), _texts(come, kind), least)
            for index, source in found.items():
                self._pair(source, index)

    def _unpaired(
        self, old: range, new: range
    ) -> tuple[dict[int, Block], dict[int, Block]]:
        gone = {at: self._original[at] for at in old if at not in self._taken}
        come = {at: self._edited[at] for at in new if at not in self.origins}
        return gone, come

    def _pair(self, source: int, index: int) -> None:
        self.origins[index] = source
        self._taken.add(source)


def _texts(blocks: dict[int, Block], kind: str) -> dict[int, str]:
    return {index: block.text for index, block in blocks.items() if block.kind == kind}


def _section_and_source(block: Block) -> Hashable:
    return block.section, block.raw


def _kind_and_text(block: Block) -> Hashable:
    return block.kind, comparable(block.text) or block.raw


def _kind_and_level(block: Block) -> Hashable:
    return block.kind, block.level
