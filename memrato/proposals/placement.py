"""Where a new entry goes in a file that a team shares.

GitHub merges by line and ignores merge drivers, so two entries appended to one section would collide.
An entry goes beside a related one, or else at a place that its own text picks.
"""

import hashlib
import re
from itertools import zip_longest

from memrato.proposals.conflicts import Overlaps
from memrato.text.markdown.blocks import BULLET, Block
from memrato.text.markdown.document import Document

_LEAD_IN = re.compile(r"[:：][*_]*$|^(\*\*|__)[^\n]+\1$")
_POINTS_AHEAD = re.compile(
    r"(?i)\b(?:following|these|below|in (?:this )?order)\b|以下|如下|下列|次の"
)
_OPENS_SPAN = re.compile(
    r"(?is)<(private|details)\b(?!.*</\1)|^<!--\s*[\w:-]*(?:private|begin|start)"
)


def spread(document: Document, section: str, text: str) -> str:
    """The document's text with the entry added."""
    if not (heading := document.heading(section)):
        return document.add(section, text)
    inside = [
        block
        for block in document.under(heading)
        if not document.is_private(block.start)
    ]
    if gaps := _gaps(inside):
        index = Overlaps([entry.text for entry in document.entries]).nearest(text)
        related = [
            gap
            for gap in gaps
            if index is not None and gap[0] is document.entries[index]
        ]
        # The lowest hash stays the lowest when other entries come and go, so every clone picks alike.
        neighbour, before = min(related or gaps, key=lambda gap: _rank(text, *gap))
        return document.add_beside(neighbour, text, before=before)
    if not any(block.kind == "entry" or _introduces(block) for block in inside):
        return document.add(section, text)
    bullets = [entry.raw.lstrip()[0] for entry in document.entries]
    gap = [""] if inside[0].start == heading.end else []
    return document.splice(
        heading.end, heading.end, ["", f"{max('-*+', key=bullets.count)} {text}", *gap]
    )


def _gaps(inside: list[Block]) -> list[tuple[Block, bool]]:
    """Each entry that a new one can stand after (or before, if True), and mean what it says alone."""
    gaps = []
    introduced, opens_list = False, True
    for block, following in zip_longest(inside, inside[1:]):
        if block.kind != "entry":
            introduced = _introduces(block) or (
                introduced and not _ends_introduction(block)
            )
        elif not introduced and not _is_step(block):
            gaps += [(block, True)] if opens_list else []
            introduced = _introduces(block)
            continues = (
                following and following.kind != "entry" and following.start == block.end
            )
            if not (
                introduced or continues or (following and following.kind == "code")
            ):
                gaps.append((block, False))
        opens_list = block.kind != "entry"
    steps = [block.start for block in inside if _is_step(block)]
    return [gap for gap in gaps if not (steps and steps[0] < gap[0].start < steps[-1])]


def _introduces(block: Block) -> bool:
    if block.kind == "code":
        return False
    if _OPENS_SPAN.search(block.raw):
        return True
    if block.kind == "entry":
        return "\n" not in block.shown and bool(_LEAD_IN.search(block.text))
    return bool(
        _LEAD_IN.search(block.shown.strip()) or _POINTS_AHEAD.search(block.shown)
    )


def _ends_introduction(block: Block) -> bool:
    return bool(
        re.search(r"(?i)</(?:private|details)|<!--\s*(?:/|[\w:-]*end\b)", block.raw)
    )


def _is_step(block: Block) -> bool:
    bullet = BULLET.match(block.raw)
    return bool(block.kind == "entry" and bullet and bullet[2][0].isdigit())


def _rank(text: str, neighbour: Block, before: bool) -> bytes:
    return hashlib.sha256(f"{text}\n{neighbour.text}\n{before}".encode()).digest()
