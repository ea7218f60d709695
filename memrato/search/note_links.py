"""Which indexed note a `[[link]]` leads to, and which notes link to one."""

from collections import defaultdict

from memrato.archive import items
from memrato.archive.database import Archive
from memrato.archive.items import IndexedItem
from memrato.text.markdown import links

OWN_NAME = "|"
"""Begins the mention of a note's own title or alias. No tag or link begins so."""


class NoteLinks:
    def __init__(self, archive: Archive, notes: list[IndexedItem]) -> None:
        self._notes = notes
        self._mentions: dict[int, set[str]] = defaultdict(set)
        for item, target in items.mentions(archive):
            self._mentions[item].add(target)

    def targets(self, source: IndexedItem) -> dict[str, IndexedItem]:
        """Map the key of each name that a link in `source` may use to its note.

        Of several notes with one name, one in the same store wins. After that another
        note wins over `source` itself, and a file's name over a title or an alias.
        """
        ranked = []
        for note in self._notes:
            nearness = (note.source == source.source, note.id != source.id)
            ranked += [((*nearness, False), key, note) for key in self._titles(note)]
            ranked += [((*nearness, True), key, note) for key in _file_names(note)]
        ranked.sort(key=lambda candidate: candidate[0])
        return {key: note for _, key, note in ranked}

    def backlinks(self, target: IndexedItem) -> list[IndexedItem]:
        """List the other notes that link to this one, those of its own store last."""
        keys = _file_names(target) | self._titles(target)
        linking = [
            note
            for note in self._notes
            if note.id != target.id and not keys.isdisjoint(self._mentions[note.id])
        ]
        return sorted(linking, key=lambda note: note.source == target.source)

    def _titles(self, note: IndexedItem) -> set[str]:
        return {
            mention.removeprefix(OWN_NAME)
            for mention in self._mentions[note.id]
            if mention.startswith(OWN_NAME)
        }


def _file_names(note: IndexedItem) -> set[str]:
    store, _, name = note.key.partition("/")
    return links.keys_of(store, name)
