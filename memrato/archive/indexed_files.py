"""The record of which files were indexed, so that only changed ones are read again."""

import os
from typing import NamedTuple

from memrato.archive.areas import SESSIONS
from memrato.archive.database import Archive

Stamp = tuple[int, int]
"""A file's size, and a number that changes when the file does."""

UNREAD: Stamp = (0, 0)
"""Fits no file, so one that is recorded with it is read again."""


class FileProblem(NamedTuple):
    collection: str
    path: str
    message: str


def stamps(archive: Archive, collection: str, root: str = "") -> dict[str, Stamp]:
    """Return the recorded stamps by path: all, or those at and below `root`."""
    first = os.fsencode(root)
    last = first + (b"/\xff" if root else b"\xff")
    rows = archive.execute(
        "SELECT path, size, changed FROM files "
        "WHERE shelf = ? AND path BETWEEN ? AND ?",
        [collection, first, last],
    )
    # Quicker than os.fsdecode, for the thousands of transcripts that a search checks.
    return {
        path.decode("utf-8", "surrogateescape"): (size, changed)
        for path, size, changed in rows
    }


def stamp(archive: Archive, collection: str, path: str) -> Stamp | None:
    query = "SELECT size, changed FROM files WHERE shelf = ? AND path = ?"
    row = archive.execute(query, [collection, os.fsencode(path)]).fetchone()
    if not row:
        return None
    size, changed = row
    return size, changed


def recent_transcripts(archive: Archive, since_ns: int) -> dict[str, int]:
    """Return the recorded size of each transcript that changed after that time."""
    # The plus sign makes SQLite use the index on `changed`, and not that on `shelf`.
    query = "SELECT path, size FROM files WHERE changed > ? AND +shelf = ?"
    rows = archive.execute(query, [since_ns, SESSIONS])
    return {os.fsdecode(path): size for path, size in rows}


def unread_transcripts(archive: Archive) -> list[str]:
    """Return those that an upgrade has marked to be read again."""
    query = "SELECT path FROM files WHERE changed = 0 AND +shelf = ? AND problem = ''"
    return [os.fsdecode(path) for (path,) in archive.execute(query, [SESSIONS])]


def problems(archive: Archive) -> list[FileProblem]:
    rows = archive.execute("SELECT shelf, path, problem FROM files WHERE problem != ''")
    return [
        FileProblem(collection, os.fsdecode(path), message)
        for collection, path, message in rows
    ]


def has_problem(archive: Archive, collection: str, path: str) -> bool:
    query = "SELECT 1 FROM files WHERE shelf = ? AND path = ? AND problem != ''"
    return bool(archive.execute(query, [collection, os.fsencode(path)]).fetchone())


def record(
    archive: Archive, collection: str, path: str, stamp: Stamp, problem: str | None
) -> None:
    message = (problem or "").encode(errors="replace").decode()
    archive.execute(
        "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
        (collection, os.fsencode(path), *stamp, message),
    )


def mark_unread(archive: Archive, collection: str, path: str) -> None:
    archive.execute(
        "UPDATE files SET changed = 0 WHERE shelf = ? AND path = ?",
        [collection, os.fsencode(path)],
    )


def remove(archive: Archive, collection: str, path: str) -> None:
    archive.execute(
        "DELETE FROM files WHERE shelf = ? AND path = ?",
        [collection, os.fsencode(path)],
    )


def remove_from_every_collection(archive: Archive, path: str) -> None:
    archive.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])


def clear(archive: Archive) -> None:
    archive.execute("DELETE FROM files")
