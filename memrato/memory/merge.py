"""A three-way merge of markdown, block by block, so that changes to neighbouring entries do not collide.

Each block is traced to the original. Its wording, its section and its position are then merged apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from memrato.memory import confirmation
from memrato.text.alignment import Alignment
from memrato.text.markdown import block_pairs, blocks
from memrato.text.markdown.blocks import Block
from memrato.text.markdown.document import Document
from memrato.text.strings import BOM, comparable

T = TypeVar("T")
# A block's index in the original, or for a new block its content.
Id = Hashable
_EDGE = "edge"
_ROW = re.compile(r"\s*(?:\||[-*+] )")


@dataclass(frozen=True)
class Merged:
    text: str
    clean: bool
    """False when the text has conflict markers, around each block that both sides changed differently."""


def merge(base: str, ours: str, theirs: str) -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(_pick(base, ours, theirs), True)
    documents = [Document(text) for text in (base, ours, theirs)]
    newline = _pick(*(document.newline for document in documents))
    original = _Version(documents[0], newline)
    our_version, their_version = (
        _Version(document, newline, original) for document in documents[1:]
    )
    merged = _Merge(original, our_version, their_version, newline)
    text = (
        BOM * _pick(*(each.startswith(BOM) for each in (base, ours, theirs)))
        + merged.text()
    )
    if merged.clean and _pick(
        *(each[-1:] not in "\r\n" for each in (base, ours, theirs))
    ):
        text = text.removesuffix(newline)
    return Merged(text, merged.clean)


def _pick(base: T, ours: T, theirs: T) -> T:
    """The side that changed; ours if both did."""
    return theirs if ours == base else ours


class _Version:
    def __init__(
        self, document: Document, newline: str, original: "_Version | None" = None
    ) -> None:
        bare = [line.rstrip("\r\n") for line in document.lines]
        lines = [
            line if line != text and document.newline == newline else text + newline
            for line, text in zip(document.lines, bare, strict=True)
        ]
        found = list(blocks.split(bare))
        if original:
            origins = block_pairs.origins(list(original.blocks.values()), found)
        else:
            origins = {index: index for index in range(len(found))}
        self.blocks: dict[Id, Block] = {}
        self.section: dict[Id, Id] = {}
        self._name(found, origins)
        self.text = {
            name: "".join(lines[block.start : block.end])
            for name, block in self.blocks.items()
        }
        ends, starts = (
            [0, *(block.end for block in found)],
            [*(block.start for block in found), len(lines)],
        )
        gaps = (
            "".join(lines[end:start]) for end, start in zip(ends, starts, strict=True)
        )
        self.gap = dict(zip(pairwise([_EDGE, *self.blocks, _EDGE]), gaps, strict=True))
        """The blank lines between two neighbours."""

    def _name(self, found: list[Block], origin: dict[int, int]) -> None:
        """What both sides add under one heading gets one name, and so appears once."""
        seen: Counter[Hashable] = Counter()
        section: Id = _EDGE
        for index, block in enumerate(found):
            content = (
                tuple(above.text for above in block.headings)
                if block.level
                else section,
                _gist(block),
            )
            name = origin.get(index, (content, seen[content]))
            seen[content] += index not in origin
            section = name if block.level else section
            self.blocks[name], self.section[name] = block, section


class _Merge:
    def __init__(
        self, base: _Version, ours: _Version, theirs: _Version, newline: str
    ) -> None:
        self._versions = self._base, self._ours, self._theirs = base, ours, theirs
        self._newline = newline
        self._blocks = {**theirs.blocks, **ours.blocks}
        self._disputed: set[Id] = set()
        self._kept = {
            name: text for name in self._blocks if (text := self._wording(name))
        }
        self._drop_repeats()
        self.clean = not self._disputed

    def text(self) -> str:
        names = [_EDGE, *self._in_order(), _EDGE]
        return "".join(
            self._gap(*pair) + self._kept.get(pair[1], "") for pair in pairwise(names)
        )

    def _wording(self, name: Id) -> str:
        """Nothing for a block that is removed."""
        base, ours, theirs = (version.text.get(name, "") for version in self._versions)
        if base in (ours, theirs) or ours == theirs:
            return _pick(base, ours, theirs)
        if not base and self._blocks[name].kind != "front matter":
            return ours
        if ours and theirs and (combined := _combined(base, ours, theirs)):
            return combined
        self._disputed.add(name)
        return self._newline.join(
            ["<<<<<<< ours", f"{ours}=======", f"{theirs}>>>>>>> theirs", ""]
        )

    def _drop_repeats(self) -> None:
        """One side may add the very text that the other reworded an entry to."""
        reworded = {
            (self._section(name), text)
            for name, text in self._kept.items()
            if self._base.text.get(name, text) != text
        }
        for name, text in list(self._kept.items()):
            one_sided = (name in self._ours.text) != (name in self._theirs.text)
            if (
                one_sided
                and name not in self._base.text
                and (self._section(name), text) in reworded
            ):
                del self._kept[name]

    def _section(self, name: Id) -> Id:
        base, ours, theirs = (version.section.get(name) for version in self._versions)
        return (
            theirs
            if ours is None
            else ours
            if theirs is None
            else _pick(base, ours, theirs)
        )

    def _in_order(self) -> list[Id]:
        members: dict[Id, set[Id]] = defaultdict(set)
        for name in self._kept:
            members[self._section(name)].add(name)
        # A heading that one side removed stays for what the other put under it.
        for heading in members.keys() - self._kept.keys() - {_EDGE}:
            self._kept[heading] = (
                self._ours.text.get(heading) or self._theirs.text[heading]
            )
        outlines = [_outline(version) for version in self._versions]
        ordered = []
        for heading in [
            _EDGE,
            *self._arranged(map(list, outlines), members.keys() - {_EDGE}),
        ]:
            ordered += [heading] if heading != _EDGE else []
            ordered += self._arranged(
                (outline.get(heading, []) for outline in outlines), members[heading]
            )
        return ordered

    def _arranged(self, orders: Iterable[list[Id]], wanted: set[Id]) -> list[Id]:
        """Our order, with what they added or moved put after the block that it follows on their side."""
        base, ours, theirs = (
            [name for name in order if name in wanted] for order in orders
        )
        matches = Alignment(base, theirs).get_matching_blocks()
        unmoved = {
            name for start, _, size in matches for name in base[start : start + size]
        }
        moved = set(base).intersection(theirs) - unmoved
        ours = [name for name in ours if name not in moved]
        placed, old = set(ours), set(base).union(theirs)
        following: dict[Id, list[Id]] = defaultdict(list)
        anchor: Id = _EDGE
        for name in theirs:
            if name in placed:
                anchor = name
            else:
                following[anchor].append(name)
        arranged, waiting = [], following[_EDGE][::-1]
        for name in ours:
            while waiting and (
                name in old or self._reach(waiting[-1]) < self._reach(name)
            ):
                arranged.append(waiting.pop())
            arranged.append(name)
            waiting += following[name][::-1]
        return arranged + waiting[::-1]

    def _reach(self, name: Id) -> int:
        """Of two additions at one place, the one that would capture the other goes last."""
        block = self._blocks[name]
        return (
            9 - block.level
            if block.level
            else {"front matter": 0, "entry": 1}.get(block.kind, 2)
        )

    def _gap(self, before: Id, after: Id) -> str:
        base, ours, theirs = (
            version.gap.get((before, after)) for version in self._versions
        )
        for gap in (_pick(base, ours, theirs), ours, theirs, base):
            if gap is not None:
                return gap
        if (
            _EDGE in (before, after)
            or self._blocks[before].kind == self._blocks[after].kind == "entry"
        ):
            return ""
        return self._newline


def _outline(version: _Version) -> dict[Id, list[Id]]:
    outline: dict[Id, list[Id]] = defaultdict(list)
    for name, section in version.section.items():
        outline[section] += [] if name == section else [name]
    return outline


def _gist(block: Block) -> str:
    if block.kind == "front matter":
        return block.kind
    if (
        block.kind in ("entry", "heading")
        and "\n" not in block.raw
        and not block.comments
    ):
        return f"{block.level} {comparable(block.text)}"
    return block.raw


def _combined(base: str, ours: str, theirs: str) -> str:
    """Two edits of one block, if one only confirms it or they are lines apart. Otherwise nothing."""
    plain_base, plain_ours, plain_theirs = map(
        confirmation.removed, (base, ours, theirs)
    )
    if plain_ours == plain_theirs:
        return max(ours, theirs, key=confirmation.day)
    if plain_base in (plain_ours, plain_theirs):
        return theirs if plain_base == plain_ours else ours
    lines = base.splitlines(keepends=True)
    edits = sorted({*_edits(lines, ours), *_edits(lines, theirs)})
    for (start, end, first), (next_start, next_end, second) in pairwise(edits):
        both_add_rows = start == next_end and all(map(_ROW.match, first + second))
        if next_start <= end and not (both_add_rows and set(first).isdisjoint(second)):
            return ""
    for start, end, replacement in reversed(edits):
        lines[start:end] = replacement
    return "".join(lines)


def _edits(lines: list[str], edited: str) -> list[tuple[int, int, tuple[str, ...]]]:
    new = edited.splitlines(keepends=True)
    return [
        (start, end, tuple(new[new_start:new_end]))
        for kind, start, end, new_start, new_end in Alignment(lines, new).get_opcodes()
        if kind != "equal"
    ]
