"""Splitting markdown into blocks, by line, so that an edit can leave every other byte alone.

It follows CommonMark, but forgives what people type: an unclosed fence or comment swallows nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from memrato.text.strings import one_line

Kind = Literal["heading", "entry", "text", "code", "front matter"]

BULLET = re.compile(r"( {0,3})([-*+•]|\d{1,9}[.)])[ \t\xa0\u3000]+(?=\S)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|$)")
_UNDERLINE = re.compile(r" {0,3}(=+|--+)\s*$")
_RULE = re.compile(r" {0,3}([-*_])(?:[ \t]*\1){2,}\s*$")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
# An unindented line like these introduces what follows, rather than continuing the entry above it.
_LABEL = re.compile(r"\*\*|[<>|]|.*[:：]\s*$|[-*+]\s*$")
_CODE_OR_COMMENT = re.compile(
    r"(```(?:(?!```).)*```|`[^`\n]*`)|(<!--(?:(?!<!--).)*?-->)", re.DOTALL
)


@dataclass(frozen=True)
class Block:
    kind: Kind
    start: int
    """The index of its first line. `end` is one past its last."""
    end: int
    raw: str
    """Its lines as written, joined by newlines."""
    headings: tuple["Block", ...] = ()
    """The headings that it stands under, outermost first."""
    level: int = 0

    @cached_property
    def shown(self) -> str:
        """The markdown without its comments, which are for people and cost no tokens."""
        return self.raw if self.kind == "code" else without_comments(self.raw).rstrip()

    @cached_property
    def text(self) -> str:
        """On one line, without its bullet or heading marks."""
        if self.kind == "heading":
            return re.sub(r"^#+ | #+$|^#+$", "", one_line(self.shown.split("\n")[0]))
        bullet = BULLET.match(self.shown) if self.kind == "entry" else None
        return one_line(self.shown[bullet.end() :] if bullet else self.shown)

    @property
    def section(self) -> str:
        return self.headings[-1].text if self.headings else ""

    @property
    def comments(self) -> list[str]:
        return [match[2] for match in _CODE_OR_COMMENT.finditer(self.raw) if match[2]]


def without_comments(text: str) -> str:
    return (
        _CODE_OR_COMMENT.sub(lambda match: match[1] or "", text)
        if "<!--" in text
        else text
    )


def split(lines: list[str]) -> Iterator[Block]:
    """`lines` have no line endings."""
    scanner = _Scanner(lines)
    headings: tuple[Block, ...] = ()
    start = 0
    while start < len(lines):
        if not lines[start].strip():
            start += 1
            continue
        kind, end, level = scanner.block_at(start)
        if level:
            headings = tuple(heading for heading in headings if heading.level < level)
        block = Block(kind, start, end, "\n".join(lines[start:end]), headings, level)
        yield block
        if level:
            headings += (block,)
        start = end


class _Scanner:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        # Remembered so that many unclosed openers cannot make the search quadratic.
        self._never_closed: set[str] = set()

    def block_at(self, start: int) -> tuple[Kind, int, int]:
        """The kind, end and heading level of the block that starts here."""
        line = self._lines[start]
        if start == 0 and (end := self._front_matter_end()):
            return "front matter", end, 0
        if _RULE.match(line):
            return "text", start + 1, 0
        if bullet := BULLET.match(line):
            return "entry", self._entry_end(start, len(bullet[1])), 0
        if heading := _HEADING.match(line):
            return "heading", start + 1, len(heading[1])
        if end := self._fence_end(start):
            return "code", end, 0
        if end := self._comment_end(start):
            return "text", end, 0
        if start + 1 < len(self._lines) and (
            underline := _UNDERLINE.match(self._lines[start + 1])
        ):
            return "heading", start + 2, 1 if "=" in underline[1] else 2
        end = start + 1
        while (
            end < len(self._lines)
            and self._lines[end].strip()
            and not self._opens_block(end)
        ):
            end += 1
        return "text", end, 0

    def _front_matter_end(self) -> int | None:
        if self._lines[0].rstrip() != "---" or not re.match(
            r"[\w-]+:", "".join(self._lines[1:2])
        ):
            return None
        return next(
            (
                n + 1
                for n, line in enumerate(self._lines)
                if n and line.rstrip() in ("---", "...")
            ),
            None,
        )

    def _entry_end(self, start: int, indent: int) -> int:
        end = at = start + 1
        while at < len(self._lines):
            line = self._lines[at].expandtabs(4)
            if not line.strip():
                at += 1
            elif len(line) - len(line.lstrip()) >= indent + 2:
                end = at = self._fence_end(at) or at + 1
            elif at == end and not self._opens_block(at) and not _LABEL.match(line):
                end = at = at + 1
            else:
                break
        return end

    def _opens_block(self, at: int) -> bool:
        line = self._lines[at]
        marked = (
            BULLET.match(line)
            or _HEADING.match(line)
            or _RULE.match(line)
            or _FENCE.match(line)
        )
        return bool(marked) or line.lstrip().startswith("<!--")

    def _fence_end(self, start: int) -> int | None:
        fence = _FENCE.match(self._lines[start])
        return (
            self._closed_by(rf"^\s*{fence[1][0]}{{{len(fence[1])},}}\s*$", start + 1)
            if fence
            else None
        )

    def _comment_end(self, start: int) -> int | None:
        return (
            self._closed_by("-->", start)
            if self._lines[start].lstrip().startswith("<!--")
            else None
        )

    def _closed_by(self, pattern: str, start: int) -> int | None:
        if pattern not in self._never_closed:
            closer = re.compile(pattern)
            for at in range(start, len(self._lines)):
                if closer.search(self._lines[at]):
                    return at + 1
            self._never_closed.add(pattern)
        return None
