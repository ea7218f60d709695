"""The store as it would be after a plan. Nothing is written here."""

import os
from pathlib import Path

from memrato.errors import MemratoError
from memrato.sync import withheld_notes
from memrato.system import files
from memrato.text.markdown import links
from memrato.upkeep.journal import Edit


class Skip(MemratoError):
    """Why one action is not carried out. The others go ahead."""


class Draft:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before: dict[str, str | None] = {}
        self._after: dict[str, str | None] = {}
        self._origins: dict[str, str] = {}
        self.reduced: list[str] = []
        """The notes that gave up text, in the order that they first did."""

    def is_free(self, name: str) -> bool:
        """Case is ignored, because the store may be synced to a disk that ignores it."""
        path = self._folder / name
        taken = [
            *self._after,
            *(
                f"{name.removesuffix(path.name)}{other}"
                for other in files.names(path.parent)
            ),
        ]
        blocked = any(os.path.isfile(parent) for parent in path.parents)
        return not blocked and name.lower() not in map(str.lower, taken)

    def is_gone(self, name: str) -> bool:
        return name in self._after and self._after[name] is None

    def stored(self, name: str) -> str | None:
        """As it is on disk."""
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
        if reason := withheld_notes.by_content(text):
            raise Skip(f"{name} would be held back from sync ({reason})")
        self.stored(name)
        self._after[name] = text

    def reduce(self, name: str, text: str | None) -> None:
        self._after[name] = text
        self.reduced += [] if name in self.reduced else [name]

    def rename(self, old: str, new: str) -> None:
        self.write(new, links.carried(self.read(old), old, new))
        self._origins[new] = self._origins.get(old, old)
        self.reduce(old, None)

    def changed(self) -> list[str]:
        return [name for name, text in self._after.items() if text is not None]

    def copy(self) -> "Draft":
        other = Draft(self._folder)
        other._before, other._after, other._origins = (
            self._before,
            dict(self._after),
            dict(self._origins),
        )
        other.reduced = list(self.reduced)
        return other

    def edits(self) -> list[Edit]:
        """In an order that writes each line to its new place before taking it from its old one."""
        names = [
            name for name in self._after if name not in self.reduced
        ] + self.reduced[::-1]
        return [
            self._edit(name)
            for name in names
            if self._before[name] != self._after[name]
        ]

    def _edit(self, name: str) -> Edit:
        origin = self._origins.get(name, name)
        if self._before[origin] is None:
            return Edit(name, None, self._after[name])
        status = (self._folder / origin).stat()
        return Edit(
            name,
            self._before[name],
            self._after[name],
            status.st_mode & 0o777,
            status.st_mtime_ns,
        )
