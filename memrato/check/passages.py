"""The text that can cite something, and the words around each mention in it."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from memrato.check.findings import Finding, Kind
from memrato.memory.layers import Layer
from memrato.text.markdown.blocks import BULLET, Block
from memrato.text.markdown.code import FENCED_BLOCK
from memrato.text.markdown.document import Document
from memrato.text.private_spans import remove_private_spans
from memrato.text.strings import one_line

CODE = "§"
"""Stands for a piece of inline code in the words around a mention."""

_IGNORED = re.compile(r"<!--\s*memrato:\s*ignore\s*-->")
_CODE = re.compile(rf"{FENCED_BLOCK}|(?P<ticks>`{{1,2}})[^`]{{1,500}}(?P=ticks)")
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->")
_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "text")
_URL = re.compile(r"(?a)\b(?:[a-z]{2,10}://|www\.|git@)[^\s`)\]>]+")
_BOLD = re.compile(r"(?<![/*])\*\*(?![/*])")
_EXAMPLE = re.compile(
    r"(?i)(?:^\W*(?:\w+ ){0,2}examples?|\be\.g\.|\bfor (?:example|instance)|例|例如|例えば)[\s*:：]*$"
)
_SENTENCE_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)[.!?;](?:\s|$)|[。！？；]|\n\s*(?:[-*+|]|\d+\.)\s|\n\s*\n"
)
_REACH = 160


class Passage:
    """A block, with blanks in place of what cites nothing: comments, URLs and listings of source code."""

    def __init__(self, source: Layer, block: Block) -> None:
        self.source, self.block = source, block
        bullet = BULLET.match(block.raw)
        text = _blanked(bullet[0]) + block.raw[bullet.end() :] if bullet else block.raw
        text = text.replace("\xa0", " ")
        comments = set(block.comments)
        text = _COMMENT.sub(
            lambda found: _blanked(found[0]) if found[0] in comments else found[0], text
        )
        text = _CODE.sub(
            lambda code: _blanked(code[0]) if _is_listing(code) else code[0], text
        )
        self.text = _BOLD.sub("  ", _URL.sub(lambda url: _blanked(url[0]), text))
        self.code = list(_CODE.finditer(self.text))
        self.prose = _CODE.sub(lambda code: CODE * len(code[0]), self.text)

    def code_at(self, offset: int) -> re.Match[str] | None:
        index = bisect.bisect(self.code, offset, key=lambda code: code.start()) - 1
        return (
            self.code[index] if index >= 0 and offset < self.code[index].end() else None
        )


@dataclass(frozen=True)
class Mention:
    passage: Passage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @cached_property
    def code(self) -> re.Match[str] | None:
        """The inline code or the fence that it stands in."""
        return self.passage.code_at(self.start)

    @cached_property
    def before(self) -> str:
        """Its sentence up to it, or up to the code that it stands in; in lower case."""
        start = self.code.start() if self.code else self.start
        return _plain(
            _SENTENCE_END.split(self.passage.prose[max(start - _REACH, 0) : start])[-1]
        )

    @cached_property
    def after(self) -> str:
        end = self.code.end() if self.code else self.end
        return _plain(_SENTENCE_END.split(self.passage.prose[end : end + _REACH])[0])

    def finding(
        self, kind: Kind, message: str, proof: list[str], replacement: str = ""
    ) -> Finding:
        source, block = self.passage.source, self.passage.block
        line = block.start + block.raw.count("\n", 0, self.start) + 1
        return Finding(
            source,
            line,
            kind,
            message,
            self.text,
            replacement,
            block,
            self.start,
            tuple(proof),
        )


def passages(documents: dict[Layer, Document]) -> Iterator[Passage]:
    for source, document in documents.items():
        illustrating = False
        for block in open_blocks(document):
            illustrating &= block.kind in ("code", "entry")
            skipped = (
                illustrating
                or block.kind == "front matter"
                or _EXAMPLE.search(block.section)
            )
            if not skipped:
                yield Passage(source, block)
            if block.kind == "text":
                illustrating = bool(_EXAMPLE.search(block.text[-_REACH:]))


def open_blocks(document: Document) -> list[Block]:
    """Without those that ask to be ignored, or lie in a private span: a finding would repeat them."""
    blocks = [
        block
        for block in document.blocks
        if not any(map(_IGNORED.fullmatch, block.comments))
    ]
    if (public := remove_private_spans(document.text)) == document.text:
        return blocks
    kept = {block.text for block in Document(public).blocks}
    return [
        block for block in blocks if one_line(remove_private_spans(block.text)) in kept
    ]


def _is_listing(code: re.Match[str]) -> bool:
    return bool(code["fence"]) and code["language"].lower() not in _SHELLS


def _blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _plain(text: str) -> str:
    return " ".join(
        re.sub(f"{CODE}+", CODE, text)
        .replace("’", "'")
        .replace("*", "")
        .lower()
        .split()
    )
