"""`proposed.md`, the queue. Only the lines of the proposals that come or go ever change."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.memory.layers import Layer
from memrato.project import Place
from memrato.proposals import queue_format
from memrato.proposals.proposal import Proposal
from memrato.system.locks import Lock
from memrato.text.markdown.blocks import Block
from memrato.text.markdown.document import Document
from memrato.text.strings import BOM

_TITLE = "# Proposed memory additions"


class PendingCount(NamedTuple):
    number: int
    problem: str | None = None
    """Why the queue cannot be read, in which case the number is 0."""


def file(place: Place) -> Layer:
    return layers.private_file(place, layers.QUEUE, "proposed.md")


def locked(place: Place) -> Lock:
    return Lock(place.queue_folder)


def pending(place: Place) -> list[Proposal]:
    found = {
        proposal.id: proposal for _, proposal, _ in _items(place, file(place).read())
    }
    return list(found.values())


def count(place: Place) -> PendingCount:
    """Count the pending proposals, for a report that a bad queue must not stop."""
    try:
        return PendingCount(len(pending(place)))
    except MemratoError as error:
        return PendingCount(0, str(error))


def append(place: Place, proposals: Sequence[Proposal]) -> None:
    """As they are. New proposals go through `intake.submit`, which cleans and filters them."""
    with locked(place):
        document = file(place).read()
        lines = [
            line for proposal in proposals for line in queue_format.write(proposal)
        ]
        if not document.blocks:
            lines = [_TITLE, "", *lines]
        elif document.blocks[-1].kind != "entry" and document.lines[-1].strip():
            lines = ["", *lines]
        text = document.splice(len(document.lines), len(document.lines), lines)
        file(place).write(text)


def remove(place: Place, ids: Collection[str]) -> None:
    """A person's remarks under a proposal stay in the file."""
    with locked(place):
        document = file(place).read()
        lines = list(document.lines)
        for block, proposal, remarks in reversed(list(_items(place, document))):
            if proposal.id in ids:
                lines[block.start : block.end] = [
                    remark + document.newline for remark in remarks
                ]
        if lines != document.lines:
            bom = BOM if document.text.startswith(BOM) else ""
            file(place).write(bom + "".join(lines))


def _items(
    place: Place, document: Document
) -> Iterator[tuple[Block, Proposal, list[str]]]:
    for block in document.entries:
        if found := queue_format.read(
            block.raw.split("\n"), layers.default_name(place)
        ):
            yield block, *found
