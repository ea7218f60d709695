"""What a share means for this project's memory, given what its sender has shared before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memrato.memory import layers
from memrato.project import Place
from memrato.proposals.facts import facts
from memrato.proposals.proposal import Proposal, entry_text
from memrato.share import entry_ids
from memrato.share.bundle import Entry
from memrato.share.entry_ids import Thread, Track
from memrato.share.personal_info import without_homes
from memrato.text.strings import comparable, one_line

_OURS = "note: you had this entry before they shared it"


@dataclass(frozen=True)
class _Held:
    layer: str
    section: str
    target: str
    """Empty for a paragraph or a table's row, which no proposal can change."""


class Comparison:
    def __init__(self, place: Place, thread: Thread) -> None:
        self._tracks = thread.tracks
        self._held = dict(_held(place))
        self._sent = entry_ids.load(place, entry_ids.OUTGOING).wordings()
        # What they retire and later bring back is news, even though we passed it on in between.
        self._echoes = self._sent - thread.wordings()

    def is_ours(self, text: str) -> bool:
        return comparable(text) in self._held or comparable(text) in self._sent

    def proposals(
        self, entries: Sequence[Entry], retired: Sequence[str], layer: str
    ) -> list[Proposal]:
        """New entries go to `layer`. A change goes to the file that holds its target."""
        current = {comparable(entry.text) for entry in entries}
        found = [self._for_entry(entry, layer, current) for entry in entries]
        found += [
            self._for_retired(self._tracks[id_], current)
            for id_ in retired
            if id_ in self._tracks
        ]
        return [proposal for proposal in found if proposal]

    def _for_entry(
        self, entry: Entry, layer: str, current: set[str]
    ) -> Proposal | None:
        key, track = comparable(entry.text), self._tracks.get(entry.id)
        if key in self._held or (
            track and not track.retired and key == comparable(track.wordings[-1])
        ):
            return None
        addition = replace(entry.as_proposal(), layer=layer)
        if track and (held := self._target(track, current)):
            annotations = (_OURS,) * track.ours
            return replace(
                addition,
                action="replace",
                target=held.target,
                layer=held.layer,
                annotations=annotations,
            )
        if key in self._echoes:
            return None
        # If we have reworded it too, review shows this beside our wording, as a conflict.
        return (
            replace(addition, annotations=(f"was: {one_line(track.wordings[-1])}",))
            if track
            else addition
        )

    def _for_retired(self, track: Track, current: set[str]) -> Proposal | None:
        if track.retired or not (held := self._target(track, current)):
            return None
        annotations = (_OURS,) * track.ours
        return Proposal(
            "retire",
            held.section,
            held.target,
            held.target,
            held.layer,
            annotations=annotations,
        )

    def _target(self, track: Track, current: set[str]) -> _Held | None:
        """The latest of its wordings that stands here, and that they no longer share."""
        former = [
            key
            for key in map(comparable, reversed(track.wordings))
            if key not in current
        ]
        return next(
            (
                self._held[key]
                for key in former
                if key in self._held and self._held[key].target
            ),
            None,
        )


def outdated(pending: Sequence[Proposal], thread: Thread) -> set[str]:
    """The ids of a sender's pending proposals that their latest share has overtaken."""
    current = {
        comparable(track.wordings[-1])
        for track in thread.tracks.values()
        if not track.retired
    }
    former = thread.wordings() - current
    return {
        proposal.id
        for proposal in pending
        if (
            comparable(proposal.target) in current
            if proposal.action == "retire"
            else proposal.gist in former
        )
    }


def _held(place: Place) -> Iterator[tuple[str, _Held]]:
    """Our entries, each under the text that it would have in a share."""
    for name in reversed(layers.ABOUT_PROJECT):
        layer = layers.require(place, name)
        document = layer.read()
        entries = {entry.start + 1: entry.text for entry in document.entries}
        for statement in facts(document, keep_details=True):
            held = _Held(layer.name, statement.section, entries.get(statement.line, ""))
            yield comparable(entry_text(without_homes(statement.markdown))), held
            yield comparable(statement.markdown), held
