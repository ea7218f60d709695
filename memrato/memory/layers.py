"""The markdown files that are injected: where each one is, and whether it may be read."""

import contextlib
import fnmatch
import functools
import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memrato.errors import MemratoError
from memrato.memory import spares
from memrato.memory.spares import Spare
from memrato.notes import stores
from memrato.notes.stores import Store
from memrato.project import IN_DOUBT, MEMORY, Place, confined
from memrato.system import files, folders, git, inputs
from memrato.system.git import sparse

if TYPE_CHECKING:
    from memrato.text.markdown.document import Document

NAMES = ("global", "scope", "project", "local")
DAILY = "daily"
# What a session draws on. It waits while each line is weighed, and a budget holds a few hundred.
MOST_LINES = 20_000
_TEAM_LAYERS = ("project", "glossary")


# One command often reads the same layer several times.
@functools.lru_cache(maxsize=8)
def _parse(text: str) -> "Document":
    from memrato.text.markdown.document import Document

    return Document(text)


class Layer(NamedTuple):
    name: str
    path: Path
    label: str
    """The path as it is shown."""
    root: Path | None = None
    """For a file that someone else may have written, the folder that it must stay in."""
    ignored: bool = False
    """Whether it is the person's own file in a repository, which git must not track."""
    spare: Spare | None = None

    def exists(self) -> bool:
        """On disk, or else where `text` finds it."""
        if self.path.exists():
            return True
        try:
            return bool(self.text())
        except MemratoError:
            return False

    def read(self) -> "Document":
        return _parse(self.text())

    def text(self) -> str:
        if self.root:
            confined(self.path, self.root)
        text = self._stored_text()
        if self.ignored and text and git.is_tracked(self.path):
            raise MemratoError(
                f"{self.label} is tracked by git, so someone else may have written it, and it is refused. "
                f"Read it, then run `git rm --cached {self.label}`, or delete it."
            )
        return text

    def check_write(self, text: str) -> None:
        files.check_size(self.label, text.encode())
        if self.name in NAMES and len(text.splitlines()) > MOST_LINES >= len(
            self.text().splitlines()
        ):
            raise MemratoError(
                f"{self.label} would be over the {MOST_LINES:,} lines that sessions read. Shorten it first."
            )
        is_missing = self.name in _TEAM_LAYERS and not (
            self.path.exists() or sparse.is_left_out(self.path)
        )
        if is_missing and git.is_tracked(self.path):
            raise MemratoError(
                f"{self.label} is deleted here, and a new one would replace all that git has of it. "
                f"Run `git restore {self.label}`, or `git rm {self.label}` to start afresh."
            )

    def write(self, text: str) -> None:
        """The caller holds the lock of its folder."""
        self.check_write(text)
        sparse.write(self.path, text, private=self.name != "project")
        if self.spare:
            with contextlib.suppress(
                MemratoError
            ):  # The write is done, and the next read copies it.
                self.spare.save(text)

    def _stored_text(self) -> str:
        if self.name in _TEAM_LAYERS:
            return sparse.read_text(self.path)
        if self.spare:
            self.spare.refresh()
            if not self.path.exists():
                return self.spare.text()
        return files.read_text(self.path)


def injected(place: Place) -> list[Layer]:
    """In the order that they are injected."""
    named = [layer for name in NAMES if (layer := find(place, name))]
    return [named[0], *_further_files(place), *named[1:]]


def find(place: Place, name: str) -> Layer | None:
    """The file that a proposal's `layer:` names, if this place has one."""
    project = place.project
    if name == "global":
        return _personal(name, place.home / "global.md")
    if name == "scope" and place.scope not in (None, IN_DOUBT):
        return _personal(name, place.personal_folder / "scope.md")
    if name in _TEAM_LAYERS and project:
        return Layer(
            name,
            project.root / MEMORY / f"{name}.md",
            f"{MEMORY}/{name}.md",
            project.root,
        )
    if name == "glossary":
        return _personal(name, place.personal_folder / "glossary.md")
    if name == "local" and (project or place.is_before_init):
        return private_file(place, name, "local.md")
    return None


def require(place: Place, name: str) -> Layer:
    if layer := find(place, name):
        return layer
    if name in ("project", "local"):
        place.require_project()
    place.require_known_scope()
    if name == "scope":
        raise MemratoError(
            "This folder is in no scope. Bind it with `memrato scope add NAME .`"
        )
    raise MemratoError(
        f"There is no layer {name!r}. Use one of {', '.join(NAMES)} or glossary."
    )


def default_name(place: Place) -> str:
    """Where a fact goes when nobody says."""
    if place.project:
        return "project"
    if place.is_before_init:
        return "local"
    return "scope" if place.scope else "global"


def private_file(place: Place, name: str, file_name: str) -> Layer:
    """A file beside the queue that only this person writes."""
    path = place.queue_folder / file_name
    if place.is_before_init:
        return _personal(name, path)
    if not place.project:
        return Layer(name, path, folders.abbreviate(path), ignored=True)
    label = f"{MEMORY}/{file_name}"
    return Layer(
        name,
        path,
        label,
        place.project.main,
        ignored=True,
        spare=spares.of(place, path),
    )


def refresh_spares(place: Place) -> list[str]:
    """What the person should hear of it."""
    found = [
        spares.of(place, place.queue_folder / name)
        for name in ("local.md", "proposed.md")
    ]
    messages = [spare.refresh() for spare in found if spare]
    return [message for message in messages if message]


def download_team_files(place: Place) -> None:
    """For a clone that is both sparse and partial. It may wait for the network, so no hook calls it."""
    if place.project:
        for name in ("project.md", "glossary.md", "config.json"):
            sparse.download(place.project.root / MEMORY / name)


def _personal(name: str, path: Path) -> Layer:
    return Layer(name, path, folders.abbreviate(path))


def _further_files(place: Place) -> list[Layer]:
    if not (place.config["inject.files"] or place.config["inject.daily_note"]):
        return []
    every = stores.every(place.config)
    paths = [
        path
        for name in place.config["inject.files"]
        for path in _matching(place.home, name, every)
    ]
    if place.config["inject.daily_note"]:
        for folder in (place.home / DAILY, place.personal_folder / DAILY):
            paths += _latest_day(folder)
    named = (place.home / "global.md", place.personal_folder / "scope.md")
    found = []
    for path in dict.fromkeys(paths):
        store = _store_of(path, every)
        if path not in named and _may_inject(place, store, path):
            found.append(
                Layer("personal", path, folders.abbreviate(path), store.folder)
            )
    return found


def _latest_day(folder: Path) -> list[Path]:
    days = [
        name for name in files.names(folder) if re.fullmatch(r"[\d-]{10}\.md", name)
    ]
    today = time.strftime("%Y-%m-%d.md")
    begun = [name for name in days if name <= today]
    if begun != days:
        inputs.note("moment", "")  # A later note's day comes without any file changing.
    return [folder / name for name in begun[-1:]]


def _matching(home: Path, name: str, every: list[Store]) -> list[Path]:
    """`*` is expanded only in a read-only store: elsewhere an agent could add a note that matches."""
    path = home / os.path.expanduser(name)
    inputs.note("target", path.parent)
    folder = Path(os.path.realpath(path.parent))
    if "*" in path.name and not _store_of(folder, every).writable:
        return [
            folder / name for name in fnmatch.filter(files.names(folder), path.name)
        ]
    return [folder / path.name]


def _store_of(path: Path, every: list[Store]) -> Store:
    """The innermost one; for a path outside them all the personal store, whose layer then refuses it."""
    return stores.innermost(path, every) or every[0]


def _may_inject(place: Place, store: Store, path: Path) -> bool:
    """A scope's files are injected in that scope alone, and a queue never."""
    inputs.note("target", path)
    target = Path(
        os.path.realpath(path).lower()
    )  # On macOS `Scopes/` is the folder `scopes/`.
    walled = any(target.is_relative_to(str(folder).lower()) for folder in store.hidden)
    return (
        store.scope in (None, place.scope)
        and not walled
        and target.name != "proposed.md"
    )
