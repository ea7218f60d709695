"""The store as it would be after a plan. Nothing is written here."""

import os
from pathlib import Path

from memrato.errors import MemratoError
from memrato.sync import withheld_notes
from memrato.system import files
from memrato.text.markdown import links
from memrato.upkeep.journal import NoteEdit


class Skip(MemratoError):
    """Why one action is not carried out. The others go ahead."""


class DraftStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before: dict[str, str | None] = {}
        self._after: dict[str, str | None] = {}
        self._origins: dict[str, str] = {}
        self.reduced: list[str] = []
        """The notes that gave up text, in the order that they first did."""

    def is_free(self, name: str) -> bool:
        """Say whether a new note may have this name, even where case is ignored."""
        path = self._folder / name
        folder = name.removesuffix(path.name)
        taken = [*self._after, *(folder + other for other in files.names(path.parent))]
        blocked = any(os.path.isfile(parent) for parent in path.parents)
        return not blocked and name.lower() not in map(str.lower, taken)

    def is_gone(self, name: str) -> bool:
        return name in self._after and self._after[name] is None

    def stored(self, name: str) -> str | None:
        """Return the note's text on disk, or None if there is no such file."""
        if name not in self._before:
            path = self._folder / name
            self._before[name] = files.read_text(path) if path.is_file() else None
        return self._before[name]

    def read(self, name: str) -> str:
        text = self._after[name] if name in self._after else self.stored(name)
        if text is None:
            raise Skip(f"{name} is no longer there")
        return text

    def write(self, name: str, text: str) -> None:
        reason = withheld_notes.by_content(text)
        if reason:
            raise Skip(f"{name} would be held back from sync ({reason})")
        self.stored(name)  # The journal needs the text from before the run.
        self._after[name] = text

    def reduce(self, name: str, text: str | None) -> None:
        """Leave a note with only this part of its text, or with None remove it."""
        self._after[name] = text
        if name not in self.reduced:
            self.reduced.append(name)

    def rename(self, old: str, new: str) -> None:
        self.write(new, links.carried(self.read(old), old, new))
        self._origins[new] = self._origins.get(old, old)
        self.reduce(old, None)

    def changed(self) -> list[str]:
        return [name for name, text in self._after.items() if text is not None]

    def copy(self) -> "DraftStore":
        other = DraftStore(self._folder)
        other._before = self._before
        other._after = dict(self._after)
        other._origins = dict(self._origins)
        other.reduced = list(self.reduced)
        return other

    def edits(self) -> list[NoteEdit]:
        """Order the edits so that text reaches its new place before leaving the old."""
        names = [name for name in self._after if name not in self.reduced]
        names += reversed(self.reduced)
        return [
            self._edit(name)
            for name in names
            if self._before[name] != self._after[name]
        ]

    def _edit(self, name: str) -> NoteEdit:
        origin = self._origins.get(name, name)
        if self._before[origin] is None:
            return NoteEdit(name, None, self._after[name])
        status = (self._folder / origin).stat()
        return NoteEdit(
            name,
            self._before[name],
            self._after[name],
            status.st_mode & 0o777,
            status.st_mtime_ns,
        )
