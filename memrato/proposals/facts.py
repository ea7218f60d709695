"""Cutting any markdown into facts that each make sense as one line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memrato.proposals.proposal import MAX_TEXT
from memrato.text.markdown.blocks import BULLET, Block
from memrato.text.markdown.code import FENCED_BLOCK
from memrato.text.markdown.document import Document
from memrato.text.strings import one_line

# Claude Code ends a note with these, and they are part of the fact above them.
REASON = re.compile(r"(?i)[*_]*(?:why|how to apply|reason)[*_]*:")
_FENCED = re.compile(FENCED_BLOCK)
_MOST_INLINED_LINES = 3
_NO_FACT = re.compile(
    r"@\S+|\W*|!?\[[^\]]*\]\([^)]*\)|</?\w+[^>]*>|(?i:this file provides guidance to .*)"
)


@dataclass(frozen=True)
class Fact:
    section: str
    text: str
    """Empty for a listing or a passage that does not fit an entry."""
    line: int


def facts(document: Document) -> list[Fact]:
    found: list[Fact] = []
    lead_in = ""
    for block, following in zip(
        document.blocks, [*document.blocks[1:], None], strict=False
    ):
        if block.kind in ("heading", "front matter"):
            lead_in = ""
        elif following and _introduces(block, following):
            lead_in = block.text
        elif (
            found
            and found[-1].text
            and REASON.match(block.text)
            and found[-1].section == _section(block)
        ):
            found[-1] = replace(found[-1], text=f"{found[-1].text} {block.text}")
        elif block.kind == "code" and not lead_in:
            found.append(Fact("", "", block.start + 1))
        else:
            # "Never do these:" turns the meaning of each item below it.
            lead_in = "" if block.kind == "text" else lead_in
            found += [
                Fact(
                    _section(block),
                    f"{lead_in} {text}".strip() if text else "",
                    block.start + 1,
                )
                for text in _statements(block)
            ]
    return [
        fact if len(fact.text) <= MAX_TEXT else replace(fact, text="") for fact in found
    ]


def _section(block: Block) -> str:
    """A file's title names no section."""
    return block.section if block.headings and block.headings[-1].level > 1 else ""


def _introduces(block: Block, following: Block) -> bool:
    is_label = block.text.rstrip("*_").endswith((":", "：")) or re.fullmatch(
        r"\*\*[^*.]+\*\*", block.text
    )
    return (
        block.kind == "text" and bool(is_label) and following.kind in ("entry", "code")
    )


def _statements(block: Block) -> Iterator[str]:
    lines = block.shown.split("\n")
    if (
        block.kind == "text"
        and len(lines) > 2
        and re.fullmatch(r"[\s:-]*\|[\s|:-]*", lines[1])
    ):
        yield from (_row(lines[0], row) for row in lines[2:])
    elif block.kind == "text" and len(block.text) > MAX_TEXT:
        yield from map(one_line, lines)
    elif any(map(_is_long_listing, _FENCED.finditer(block.shown))):
        yield ""
    elif not _NO_FACT.fullmatch(block.text):
        yield _flattened(_FENCED.sub(_inlined, block.shown))


def _row(header: str, row: str) -> str:
    names, cells = (
        re.split(r"(?<!\\)\|", line.strip().strip("|")) for line in (header, row)
    )
    pairs = zip(map(one_line, names), map(one_line, cells), strict=False)
    return "; ".join(
        f"{name}: {cell}" if name else cell for name, cell in pairs if cell
    )


def _is_long_listing(fenced: re.Match[str]) -> bool:
    lines = fenced["code"].strip().split("\n")
    return bool(fenced["closing"]) and len(lines) > _MOST_INLINED_LINES


def _inlined(fenced: re.Match[str]) -> str:
    if not fenced["closing"]:
        return fenced[0]
    lines = [line.strip() for line in fenced["code"].split("\n")]
    return ", ".join(f"`{line}`" for line in lines if line)


def _flattened(markdown: str) -> str:
    """Sub-items follow their parent after a colon, and each other after semicolons."""
    items: list[str] = []
    for line in markdown.split("\n"):
        line = line.strip().removeprefix("> ")
        if (bullet := BULLET.match(line)) or not items:
            items.append(line[bullet.end() if bullet else 0 :])
        else:
            items[-1] += f" {line}"
    parent, *children = map(one_line, items)
    if not children:
        return parent
    colon = "" if parent.rstrip("*_").endswith((":", "：", ".", "。")) else ":"
    return f"{parent}{colon} {'; '.join(children)}"
