"""The folders that a project has left, so that its sessions follow it when it moves."""

import contextlib
import os
from pathlib import Path
from typing import TypedDict

from memrato.errors import MemratoError
from memrato.project import Place, seen_folders
from memrato.system.state import Ledger


class _Location(TypedDict):
    folder: str


# Where a project has been. It is in the git folder, so it moves with the clone.
_LOCATIONS_FILE = "locations.jsonl"
_LOCATIONS = Ledger(_Location)
# Read once for each project, since a command asks many times.
_earlier: dict[Path, set[str]] = {}


def remember_location(place: Place) -> None:
    """Record where the project is now, if memrato keeps state for it already."""
    if not _can_be_followed(place) or not place.queue_state.is_dir():
        return
    here = str(place.identity)
    with contextlib.suppress(MemratoError):  # A read-only clone can still be searched.
        if here not in _locations(place):
            _LOCATIONS.append(place.queue_state / _LOCATIONS_FILE, {"folder": here})
    for folder in left_folders(place):
        if not seen_folders.projects_of(folder):
            seen_folders.remember(folder, folder)


def left_folders(place: Place) -> list[str]:
    """Return the project's earlier folders that are gone.

    One that still exists holds a copy, or another project.
    """
    if not _can_be_followed(place):
        return []
    here = place.identity
    if here not in _earlier:
        _earlier[here] = _locations(place) - {str(here)}
    return [folder for folder in _earlier[here] if not os.path.exists(folder)]


def removed_worktrees(place: Place) -> list[str]:
    """Return every folder that was seen as part of the project, and is gone."""
    project = str(place.identity)
    return [
        folder
        for folder, seen in seen_folders.every().items()
        if project in seen.projects and not os.path.exists(folder)
    ]


def after_move(folder: str, left: list[str], project: str) -> str | None:
    """Return where a folder is now, if it was in one that the project has left."""
    for earlier in left:
        if (folder + os.sep).startswith(earlier + os.sep):
            return project + folder.removeprefix(earlier)
    return None


def _can_be_followed(place: Place) -> bool:
    """Tell whether the place keeps state in a git folder, which moves with it."""
    return bool(place.repository and (place.project or place.is_before_init))


def _locations(place: Place) -> set[str]:
    lines = _LOCATIONS.read(place.queue_state / _LOCATIONS_FILE)
    return {line["folder"] for line in lines if os.path.isabs(line["folder"])}
