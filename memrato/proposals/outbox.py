"""Accepted changes on their way to the team. Until one reaches the person's file, it is laid over it."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from memrato.memory.change import Change, Inapplicable
from memrato.memory.layers import Layer
from memrato.project import Place
from memrato.system import files
from memrato.system.locks import Lock
from memrato.system.state import StateFile
from memrato.text.markdown.document import Document
from memrato.text.strings import comparable

Stage = Literal["uncommitted", "unsent", "sent", "merged"]


@dataclass(frozen=True)
class Item:
    layer: str
    change: Change
    stage: Stage
    queued: str = ""
    """The proposal as the queue writes it, for its evidence and for its way back."""
    quoted: bool = False
    """Whether the person let the pull request show its evidence."""
    landed: str = ""
    """Once merged, a commit of the default branch that has it."""
    tracking: str = ""
    """The ref by which this clone follows that branch."""


@dataclass(frozen=True)
class Request:
    remote: str
    branch: str
    pushed: str = ""
    """The commit that was last pushed."""
    url: str = ""
    base: str = ""
    """The commit of the default branch that `pushed` was built on."""
    remote_id: str = ""
    """A digest of the remote's URL, by which it is found again under another name."""


@dataclass
class Outbox:
    items: list[Item] = field(default_factory=list)
    request: Request | None = None

    @property
    def is_away(self) -> bool:
        """Whether there is anything on the remote to keep an eye on."""
        return bool((self.request and self.request.pushed) or self.at("merged"))

    def at(self, *stages: Stage) -> list[Item]:
        return [item for stage in stages for item in self.items if item.stage == stage]

    def swap(self, old: Iterable[Item], new: Iterable[Item] = ()) -> None:
        """By value, since another review may have accepted more in the meantime."""
        gone = set(old)
        self.items = [*(item for item in self.items if item not in gone), *new]


_OUTBOX = StateFile(Outbox, remedy="Copy out any entry you need, and delete it.")


def load(place: Place) -> Outbox:
    return _OUTBOX.read(_file(place)) or Outbox()


@contextlib.contextmanager
def editing(place: Place) -> Iterator[Outbox]:
    """Under the queue's lock, since changes move between the two."""
    with Lock(place.queue_folder):
        box = load(place)
        yield box
        if box.items or box.request:
            _OUTBOX.write(_file(place), box)
        else:
            _OUTBOX.remove(_file(place))


def overlaid(place: Place, layer: Layer, document: Document) -> Document:
    """The layer as it will be once the person's pull request is merged and pulled."""
    if not layer.is_team_file:
        return document
    for item in load(place).at("merged", "sent", "unsent"):
        if item.layer == layer.name:
            with contextlib.suppress(Inapplicable):
                text = item.change.apply(document, layer.label)
                document = document if text == document.text else Document(text)
    return document


def forget_arrived(place: Place, layer: Layer, document: Document) -> None:
    """So that an entry pulled and retired before memrato hears of its merge stays retired."""
    if layer.is_team_file and files.exists(_file(place)):
        with editing(place) as box:
            away = [
                item for item in box.at("sent", "merged") if item.layer == layer.name
            ]
            box.swap(item for item in away if _is_written(item, document))


def _is_written(item: Item, document: Document) -> bool:
    return item.change.action in ("add", "replace") and item.change.is_made_in(document)


def net(items: Iterable[Item]) -> list[Item]:
    """With each change to an earlier one's entry folded into it: an entry added, then retired, is gone."""
    folded: list[Item] = []
    for item in items:
        earlier = next((each for each in folded if _wrote_target(each, item)), None)
        if not earlier or item.change.action == "confirm":
            folded.append(item)
            continue
        folded.remove(earlier)
        action = earlier.change.action if item.change.action == "replace" else "retire"
        if action != "retire" or earlier.change.target:
            folded.append(
                replace(
                    item,
                    change=replace(
                        earlier.change, action=action, text=item.change.text
                    ),
                )
            )
    return folded


def _wrote_target(earlier: Item, later: Item) -> bool:
    writes = earlier.layer == later.layer and earlier.change.action in (
        "add",
        "replace",
    )
    return writes and comparable(earlier.change.text) == comparable(later.change.target)


def _file(place: Place) -> Path:
    return place.state / "outbox.json"
