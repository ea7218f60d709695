"""Sorting a memory file into what may travel and what stays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memrato.errors import MemratoError
from memrato.memory.layers import Layer
from memrato.proposals.facts import REASON, facts
from memrato.proposals.proposal import MAX_TEXT, Proposal, entry_text
from memrato.share.personal_info import CREDENTIAL, Telltales, without_homes
from memrato.text.markdown.blocks import Block
from memrato.text.markdown.document import Document
from memrato.text.private_spans import remove_private_spans
from memrato.text.secrets import find_secrets
from memrato.text.strings import visible

_MARKER = r"<!--+\s*(?:\w+[:,;]\s*|(?:begin|start|keep)[ -]){0,3}private\b"
_WHOLE_MARKER = _MARKER + r"[^>\n]*>"
_OPENER = re.compile(
    r"(?i)<!-- *(?:(?:knit|begin|start)[: -]*private|private[: -]*(?:begin|start)) *-->"
)
_CLOSER = re.compile(
    r"(?i)<!-- *(?:(?:/ *|end[: -]*)(?:knit:)?private|private[: -]*end) *-->"
)
_TAG = re.compile(r"(?i)</?private[^<>]*>")
_MARKED = "marked private"


@dataclass(frozen=True)
class Withheld:
    file: str
    line: int
    reason: str


@dataclass(frozen=True)
class Stripped:
    public: list[tuple[str, str]]
    """The section and text of each entry that may travel."""
    everything: list[str]
    """The texts of all entries, which tell one that is withheld from one that was deleted."""
    withheld: list[Withheld]


def strip(layer: Layer, telltales: Telltales) -> Stripped:
    document = Document(without_homes(visible(layer.read().text)))
    if document.disputed:
        raise MemratoError(
            f"{layer.label}:{document.disputed[0] + 1} has conflict markers. Resolve them."
        )
    reasons = dict(_withheld_blocks(document, telltales))
    lines = list(document.lines)
    for block in reasons:
        lines[block.start : block.end] = ["\n"] * (block.end - block.start)
    withheld = [
        Withheld(layer.label, block.start + 1, why)
        for block, why in reasons.items()
        if block.text
    ]
    public = []
    for statement in facts(Document("".join(lines)), keep_details=True):
        entry = Proposal(
            "add", statement.section, statement.text, details=statement.details
        ).cleaned()
        text = entry.change.markdown
        # Joining lines and dropping comments can put together what no block held in one piece.
        reason = telltales.found_in(entry.section) or telltales.found_in(
            statement.markdown
        )
        if reason or not entry.text or len(text) > MAX_TEXT:
            withheld.append(
                Withheld(layer.label, statement.line, reason or "too long for an entry")
            )
        else:
            public.append((entry.section, text))
    texts = [
        statement.markdown or document.lines[statement.line - 1]
        for statement in facts(document, keep_details=True)
    ]
    everything = [entry_text(_TAG.sub("", text)) for text in texts]
    return Stripped(public, everything, sorted(withheld, key=lambda each: each.line))


def _withheld_blocks(
    document: Document, telltales: Telltales
) -> Iterator[tuple[Block, str]]:
    lines = [line.rstrip("\n") for line in document.lines]
    remains = _outside_private_blocks(lines)
    marked = {n for n, line in enumerate(lines) if line.strip() and remains[n] != line}
    marked |= _beside_markers(document.blocks, marked)
    secret = _lines_with_secrets(document.text)
    gone: set[int] = set()
    lead_in = previous = None
    for block in document.blocks:
        span = range(block.start, block.end)
        explains = previous in gone and (
            block.kind == "code" or REASON.match(block.text)
        )
        if block.level or (block.kind == "text" and block.text):
            lead_in = None
        if not marked.isdisjoint(span) or re.search(_MARKER, block.raw, re.IGNORECASE):
            reason = _MARKED
        elif not secret.isdisjoint(span):
            reason = CREDENTIAL
        elif any(heading.start in gone for heading in block.headings):
            reason = "under a heading that stays"
        elif lead_in in gone or explains:
            reason = "part of a passage that stays"
        else:
            reason = telltales.found_in(block.shown)
        if reason:
            gone.add(block.start)
            yield block, reason
        # A private block ends at its closing tag, and introduces nothing.
        is_open = any(remains[n].strip() for n in span)
        if block.kind == "text" and is_open and (block.text or reason == _MARKED):
            lead_in = block.start
        previous = block.start if is_open else None


def _outside_private_blocks(lines: list[str]) -> list[str]:
    """What is left of each line. Numbering them lets us see which lines a span has taken."""
    tagged = _with_tags("\n".join(lines)).split("\n")
    numbered = "\n".join(f"{number} {line}" for number, line in enumerate(tagged))
    left = dict(
        line.split(" ", 1) for line in remove_private_spans(numbered).split("\n")
    )
    return [left.get(str(number), "") for number in range(len(lines))]


def _with_tags(text: str) -> str:
    """Each pair of comments that encloses a private block becomes `<private>` and `</private>`."""
    *closed, rest = _CLOSER.split(text)
    for index, part in enumerate(closed):
        opener = _OPENER.search(part) or re.search(rf"(?im)^ *{_WHOLE_MARKER}", part)
        if opener := opener or re.search(f"(?i){_WHOLE_MARKER}", part):
            closed[index] = f"{part[: opener.start()]}<private>{part[opener.end() :]}"
    return "</private>".join([*closed, _OPENER.sub("<private>", rest)])


def _beside_markers(blocks: list[Block], enclosed: set[int]) -> set[int]:
    """A marker that starts a line may mean the block after it, or the one that it touches above."""
    markers = [
        n for n, block in enumerate(blocks) if re.match(rf"(?i)\s*{_MARKER}", block.raw)
    ]
    # With as many closers as markers, those that open a private block mean nothing else.
    are_paired = len(markers) <= sum(
        bool(_CLOSER.search(block.raw)) for block in blocks
    )
    found = set()
    for index in markers:
        block = blocks[index]
        if block.start in enclosed and (
            are_paired or _OPENER.search(block.raw) or _CLOSER.search(block.raw)
        ):
            continue
        found |= {after.start for after in blocks[index + 1 : index + 2]}
        found |= {
            above.start
            for above in blocks[index - 1 : index]
            if above.end == block.start
        }
    return found


def _lines_with_secrets(text: str) -> set[int]:
    """Found in the whole text, since a key may run over several blocks."""
    return {
        line
        for secret in find_secrets(text)
        for line in range(
            text.count("\n", 0, secret.start), text.count("\n", 0, secret.end - 1) + 1
        )
    }
