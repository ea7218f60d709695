"""The body of a memory pull request."""

import re
from collections.abc import Iterator
from itertools import accumulate

from memrato.memory import confirmation
from memrato.proposals import queue_format
from memrato.proposals.outbox import Item
from memrato.text.markdown import block_pairs
from memrato.text.markdown.blocks import Block
from memrato.text.markdown.document import Document
from memrato.text.secrets import redact
from memrato.text.strings import comparable, counted, one_line

_START, _END = "<!-- memrato:start -->", "<!-- memrato:end -->"
_INTRODUCTION = "Changes to the memory that this project's coding agents are given, each accepted by a person."
_FOOTER = "Edit the file in this pull request as you like: `memrato review --pr` keeps your edits."
# GitHub takes 65,536 characters, and people may add their own.
_LONGEST = 50_000


def write(texts: dict[str, tuple[str, str]], items: list[Item]) -> str:
    """From the files before and after, so that it stays true when a reviewer has edited them."""
    changes = [
        line
        for before, after in texts.values()
        for line in _changes(before, after, items)
    ]
    sizes = accumulate(map(len, changes))
    listed = [
        line for line, size in zip(changes, sizes, strict=True) if size <= _LONGEST
    ]
    if len(listed) < len(changes):
        listed.append(f"- … and {counted(len(changes) - len(listed), 'more change')}")
    return "\n".join([_START, _INTRODUCTION, "", *listed, "", _FOOTER, _END])


def within(body: str, own: str) -> str:
    """The body with memrato's part renewed, and whatever people wrote around it kept."""
    above, started, rest = body.partition(_START)
    if started and _END in rest:
        return above + own + rest.rpartition(_END)[2]
    return f"{body.rstrip()}\n\n{own}".lstrip()


def _changes(before: str, after: str, items: list[Item]) -> Iterator[str]:
    old, new = Document(before).entries, Document(after).entries
    origin = block_pairs.origins(old, new)
    by_text = {comparable(item.change.text): item for item in items}
    retirements = {
        comparable(item.change.target): item
        for item in items
        if item.change.action == "retire"
    }
    kept = set()
    for index, entry in enumerate(new):
        item = by_text.get(comparable(entry.text))
        was = old[origin[index]] if index in origin else None
        if was and was.text != entry.text and comparable(was.text) in retirements:
            was = None  # An addition that happens to stand where a retired entry stood.
        kept.add(was)
        if not was:
            yield _line("Add to", entry, item)
        elif was.text != entry.text:
            yield _line("Replace in", entry, item, f"was: {_as_text(was.text)}")
        elif confirmation.day(entry.raw) != confirmation.day(was.raw):
            yield _line("Confirm in", entry, None)
    for entry in old:
        if entry not in kept:
            item = retirements.get(comparable(entry.text))
            reason = (
                item.change.text
                if item and item.change.text != item.change.target
                else ""
            )
            yield _line(
                "Retire from", entry, item, reason and f"because: {_as_text(reason)}"
            )


def _line(verb: str, entry: Block, item: Item | None, detail: str = "") -> str:
    found = (
        queue_format.read(item.queued.split("\n"), item.layer)
        if item and item.quoted
        else None
    )
    evidence = found[0].evidence if found else None
    details = filter(
        None, [detail, f"evidence: {_as_text(evidence.quote)}" if evidence else ""]
    )
    where = _as_text(entry.section) if entry.section else "the top"
    return "\n  - ".join([f"- **{verb}** {where}: {_as_text(entry.text)}", *details])


def _as_text(text: str) -> str:
    """In a code span, where GitHub sees no markup, mention, image or closing keyword."""
    text = one_line(redact(text))
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"
