"""Moving markdown from one note into another. All their other bytes stay."""

from itertools import groupby

from memrato.text.markdown.blocks import BULLET, Block
from memrato.text.markdown.document import Document


def body(document: Document) -> list[str]:
    """The lines after the front matter."""
    blocks = [block for block in document.blocks if block.kind != "front matter"]
    return _lines(document, blocks[0].start, blocks[-1].end) if blocks else []


def paste(text: str, heading: str, lines: list[str]) -> str:
    """Put lines at the end of a heading's own text, making the heading if need be.

    With no heading they go before the first section.
    """
    document = Document(text)
    if not heading:
        sections = _sections(document)
        at = sections[0].start if sections else len(document.lines)
        return _insert(document, at, _nested(lines, 1))
    found = document.heading(heading)
    if found:
        last = [found, *document.under(found)][-1]
        return _insert(document, last.end, _nested(lines, found.level))
    return append(text, [f"## {heading}", "", *_nested(lines, 2)])


def append(text: str, lines: list[str]) -> str:
    document = Document(text)
    return _insert(document, len(document.lines), lines)


def cut(document: Document, heading: Block) -> tuple[str, list[str]]:
    """The text without that section and its subsections, and their lines."""
    last = [
        block
        for block in document.blocks
        if block is heading or heading in block.headings
    ][-1]
    following = next(
        (block.start for block in document.blocks if block.start >= last.end), last.end
    )
    rest = document.splice(heading.start, following, [])
    return rest, _lines(document, heading.start, last.end)


def merge(text: str, other: Document) -> str:
    """Add each block of the other note that the text lacks, under the same heading."""
    present = {_gist(block) for block in Document(text).blocks}
    content = [
        block for block in other.blocks if block.kind not in ("heading", "front matter")
    ]
    sections = _sections(other)
    missing = [block for block in content if _gist(block) not in present]
    for headings, group in groupby(missing, lambda block: block.headings):
        lines: list[str] = []
        for block in group:
            lines += [*_gap(lines[-1:], block.raw), *block.raw.split("\n")]
        is_in_section = headings and headings[-1] in sections
        text = paste(text, headings[-1].text if is_in_section else "", lines)
    return text


def is_title(document: Document, name: str) -> bool:
    """Whether it names the heading that the whole note stands under."""
    heading = document.heading(name)
    return bool(heading) and heading not in _sections(document)


def is_ambiguous(document: Document, name: str) -> bool:
    """Say whether several sections have this name, as when each project has `Notes`."""
    heading = document.heading(name)
    return bool(
        heading and sum(block.text == heading.text for block in _sections(document)) > 1
    )


def _gist(block: Block) -> str:
    return block.raw if block.kind == "code" or block.comments else block.text


def _sections(document: Document) -> list[Block]:
    """The headings, apart from the note's title."""
    blocks = [block for block in document.blocks if block.kind != "front matter"]
    return [
        block
        for at, block in enumerate(blocks)
        if block.level and (at or block.level > 1)
    ]


def _lines(document: Document, start: int, end: int) -> list[str]:
    return [line.rstrip("\r\n") for line in document.lines[start:end]]


def _nested(lines: list[str], level: int) -> list[str]:
    """Deepen the lines' headings, so that they do not end a section of this level."""
    headings = [block for block in Document("\n".join(lines)).blocks if block.level]
    deeper = level + 1 - min((block.level for block in headings), default=level + 1)
    if deeper <= 0:
        return lines
    nested = list(lines)
    for block in reversed(headings):
        title = lines[block.start].strip()
        is_underlined = block.end - block.start > 1
        if not is_underlined:
            title = title.lstrip("#").lstrip()
        marks = "#" * min(block.level + deeper, 6)
        nested[block.start : block.end] = [f"{marks} {title}"]
    return nested


def _insert(document: Document, at: int, lines: list[str]) -> str:
    while at and not document.lines[at - 1].strip():
        at -= 1
    after = [""] if at < len(document.lines) and document.lines[at].strip() else []
    return document.splice(
        at, at, [*_gap(document.lines[:at][-1:], lines[0]), *lines, *after]
    )


def _gap(above: list[str], line: str) -> list[str]:
    """A blank line, unless nothing is above or a list goes on."""
    return [""] if above and not (BULLET.match(above[0]) and BULLET.match(line)) else []
