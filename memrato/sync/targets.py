"""Which stores are synced, and how their syncs have gone.

Hooks ask this, so it starts no git.
"""

import contextlib
from pathlib import Path
from typing import TypedDict

from memrato import project
from memrato.config import Config
from memrato.errors import MemratoError
from memrato.notes import stores
from memrato.notes.stores import PERSONAL, Store
from memrato.project import consent
from memrato.system import due, files, git
from memrato.system.state import StateFile

STATE = "memrato-sync"
"""The folder inside a store's `.git` that holds the state of its sync."""
A_PROJECT = "is a project's repository, which memrato never commits to or pulls"


class HeldFile(TypedDict):
    path: str
    """Empty for a name that holds a secret, or belongs to another scope."""
    reason: str
    by_choice: bool
    """Whether the person asked for it, as by marking a note local."""


class SyncRecord(TypedDict, total=False):
    """How the syncs of one store have gone on this machine."""

    tried: float
    synced: float
    misses: int
    """How many tries in a row the remote has not answered."""
    missed_since: float
    copies: int
    """How many copies wait under conflicts/."""
    told: list[str]
    """The paths that the person has already been told of."""
    held: list[HeldFile]
    """What the last sync kept on this machine."""


_RECORD = StateFile(SyncRecord, remedy=None)


def here() -> project.Place:
    """Return the current place, even if the personal store's own config is broken.

    A sync may bring the repair.
    """
    place = project.locate(despite_problems=True)
    problems = place.config.problems_outside_home
    if problems:
        raise MemratoError(problems[0])
    return place


def with_remote(settings: Config) -> list[Store]:
    return [
        store
        for store in stores.every(settings)
        if has_remote(store) and not why_skipped(store)
    ]


def has_remote(store: Store) -> bool:
    if store.name == PERSONAL:
        return '[remote "' in files.read_text(store.folder / ".git/config")
    return bool(store.git)


def why_skipped(store: Store) -> str | None:
    """Return why the store is not synced, as words to follow its folder's name."""
    if store.git and store.name != store.scope:
        if not store.folder.is_dir():
            return "is missing"
        around = git.find_repository(store.folder)
        if around and around.root != store.folder:
            return "is inside another repository, which memrato leaves alone"
    return why_no_git(store.folder)


def why_no_git(folder: Path) -> str | None:
    """Return why memrato must not run git in the folder, or None if it may."""
    if (folder / project.PROJECT_FILE).exists() or (folder / ".git/memrato").exists():
        return A_PROJECT
    if (folder / ".git").is_file():
        return (
            "is a worktree or submodule of another repository, "
            "which memrato leaves alone"
        )
    return None


def was_asked_for(store: Store) -> bool:
    """Tell whether the person wants it synced: `~/.memory` may be a clone by chance."""
    return bool(store.git) or _record_file(store).exists() or consent.has_opted_in(None)


def is_due(store: Store, seconds: float) -> bool:
    return due.has_passed(seconds, record(store).get("tried", 0))


def record(store: Store) -> SyncRecord:
    return _RECORD.read(_record_file(store)) or {}


def update_record(store: Store, changes: SyncRecord) -> None:
    updated = record(store) | changes
    if _record_file(store).parent.exists():
        # A full disk has already failed the sync itself.
        with contextlib.suppress(MemratoError):
            _RECORD.write(_record_file(store), updated)


def _record_file(store: Store) -> Path:
    return store.folder / ".git" / STATE / "record.json"
