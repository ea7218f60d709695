"""Areas: the folders that the archive's items come from. Access is decided by area."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.session_scope import project_of
from memrato.errors import MemratoError
from memrato.project import Place, locate, note_folder, seen_folders

SESSIONS = ""
"""The collection of sessions. The others mirror files that still exist."""


class Area(NamedTuple):
    """A folder that sessions ran in, or that a collection's files belong to."""

    id: int
    collection: str
    folder: str
    project: str


def all_areas(archive: Archive) -> list[Area]:
    return _select(archive, "1")


def areas_of(archive: Archive, collection: str) -> list[Area]:
    return _select(archive, "shelf = ?", collection)


def areas_with_history(archive: Archive) -> list[Area]:
    """Return those that have sessions, or documents such as handoffs."""
    filled = "SELECT area FROM items WHERE kind IN ('session', 'document')"
    return _select(archive, f"id IN ({filled})")


def area_of_session(archive: Archive, key: str) -> Area | None:
    holding = "SELECT area FROM items WHERE key = ? AND kind = 'session'"
    found = _select(archive, f"id IN ({holding})", key)
    return found[0] if found else None


def area_for(
    archive: Archive, collection: str, folder: str, place: Place | None = None
) -> Area:
    """Find or add the area of a folder.

    `place` is where it is known to belong, in case the folder is gone.
    """
    if collection == SESSIONS and os.path.isabs(folder):
        _remember_project(folder, place)
    known = _find(archive, collection, folder)
    if known:
        return known
    if place and not os.path.isabs(folder):
        project = str(place.identity)
    else:
        project = project_of(folder)
    added = archive.execute(
        "INSERT INTO areas VALUES (NULL, ?, ?, ?)", [collection, folder, project]
    )
    assert added.lastrowid
    return Area(added.lastrowid, collection, folder, project)


def merge_area(archive: Archive, area: Area, into: Area) -> None:
    archive.execute("UPDATE items SET area = ? WHERE area = ?", [into.id, area.id])
    archive.execute("DELETE FROM areas WHERE id = ?", [area.id])


def move_area(archive: Archive, area: Area, collection: str) -> None:
    """Move an area of sessions to another collection."""
    # Reading on from `resume` would skip the check of whether a session is forgotten.
    archive.execute(
        "UPDATE sessions SET resume = 0 "
        "WHERE item IN (SELECT id FROM items WHERE area = ?)",
        [area.id],
    )
    same_folder = _find(archive, collection, area.folder)
    if same_folder:
        merge_area(archive, area, into=same_folder)
    else:
        archive.execute(
            "UPDATE areas SET shelf = ? WHERE id = ?", [collection, area.id]
        )


def remove_empty_areas(archive: Archive, project: str) -> None:
    archive.execute(
        "DELETE FROM areas "
        "WHERE ? IN (folder, project) AND id NOT IN (SELECT area FROM items)",
        [project],
    )


def _find(archive: Archive, collection: str, folder: str) -> Area | None:
    found = _select(archive, "shelf = ? AND folder = ?", collection, folder)
    return found[0] if found else None


def _select(archive: Archive, condition: str, *values: str) -> list[Area]:
    rows = archive.execute(f"SELECT * FROM areas WHERE {condition}", values)
    return [Area(*row) for row in rows]


def _remember_project(folder: str, place: Place | None) -> None:
    """Record the folder's project, which cannot be found out once it is deleted."""
    if os.path.exists(folder):
        with contextlib.suppress(MemratoError, OSError):  # It may be unreadable.
            note_folder(locate(Path(folder), despite_problems=True))
    elif place and not seen_folders.projects_of(folder):
        seen_folders.remember(folder, place.identity)
