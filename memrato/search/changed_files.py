"""Find the files that changed since they were indexed, without opening any."""

import os
import re
import time
from typing import NamedTuple

from memrato.archive.access import SESSIONS, Access, left_folders, removed_worktrees
from memrato.archive.database import Archive
from memrato.search import sources
from memrato.search.collections import Collection
from memrato.search.sources import Stamp
from memrato.system.claude_folders import encoded

FOLDERS = Collection("folders", "", "", {})
"""Where a folder of transcripts is recorded as having been looked through."""

_MANY_FILES = 5000
_RECENT_DAYS = 7


class ChangedFile(NamedTuple):
    path: str
    stamp: Stamp | None
    """None for a file that is gone."""
    before: Stamp | None
    collection: Collection | None = None
    """None for a transcript."""


def in_transcripts(archive: Archive, roots: list[tuple[str, str]]) -> list[ChangedFile]:
    """`roots` are paths, each with the name of its source."""
    changes = {}
    for root, source in roots:
        found = sources.transcripts(root, source)
        known = _known(archive, SESSIONS, root) if found else {}
        if found != known:
            for path, stamp in found.items():
                if stamp != known.get(path):
                    changes[path] = ChangedFile(path, stamp, known.get(path))
    # A subagent is filed with its parent, which must therefore come first.
    return sorted(
        changes.values(),
        key=lambda change: ("agent-" in os.path.basename(change.path), change.path),
    )


def in_reach(archive: Archive, access: Access) -> list[ChangedFile]:
    """As `in_transcripts`, but quick enough for a search however long the history.

    Past some thousands of files, another project's folder is looked through only when a file was added to
    it, and otherwise only its recent sessions are. Those folders end the list, to be recorded last.
    """
    everything = roots(archive, access)
    (count,) = archive.execute("SELECT count(*) FROM sessions").fetchone()
    if not access.everywhere or count < _MANY_FILES:
        return in_transcripts(archive, everything)
    chosen = [
        (root, source)
        for root, source in everything
        if source != "claude_code" or os.path.isfile(root)
    ]
    tops = [root for root, source in everything if source == "claude_code"]
    folders = sources.stamps(
        entry.path for top in tops for entry in sources.entries(top)
    )
    known = _known(archive, FOLDERS.key)
    added = [
        ChangedFile(path, stamp, None, FOLDERS)
        for path, stamp in folders.items()
        if stamp != known.get(path)
    ]
    paths = [change.path for change in added] + _recently_grown(archive)
    chosen += [(path, "claude_code") for path in paths] + roots(
        archive, Access(access.place)
    )
    return in_transcripts(archive, list(dict.fromkeys(chosen))) + added


def _recently_grown(archive: Archive) -> list[str]:
    """Those transcripts, and the folders of their subagents."""
    query = "SELECT path, size FROM files WHERE changed > ? AND +shelf = ?"
    rows = archive.execute(
        query, [time.time_ns() - _RECENT_DAYS * 86400 * 10**9, SESSIONS]
    )
    sizes = {os.fsdecode(path): size for path, size in rows}
    grown = [
        path for path, (size, _) in sources.stamps(sizes).items() if size != sizes[path]
    ]
    return [root for path in grown for root in (path, path.removesuffix(".jsonl"))]


def in_shelves(archive: Archive, shelves: list[Collection]) -> list[ChangedFile]:
    changes = []
    for collection in shelves:
        known = _known(archive, collection.key)
        if collection.files != known:
            paths = [
                path
                for path in sorted({*known, *collection.files})
                if collection.files.get(path) != known.get(path)
            ]
            changes += [
                ChangedFile(
                    path, collection.files.get(path), known.get(path), collection
                )
                for path in paths
            ]
    return changes


def roots(archive: Archive, access: Access) -> list[tuple[str, str]]:
    """Where the transcripts in reach may be. Only Claude Code's folders say whose they are."""
    settings = access.place.config
    found = [
        (root, source)
        for source in sources.TRANSCRIPTS
        for root in sources.places(settings, source)
    ]
    found += _awaiting_another_read(
        archive, tuple(os.path.join(root, "") for root, _ in found)
    )
    if access.everywhere:
        return found
    place = access.place
    own = {
        place.identity,
        place.project.root if place.project else place.folder,
        place.folder,
    }
    others = {*_worktrees(access), *removed_worktrees(place), *left_folders(place)}
    others.update(area.folder for area in access.areas(archive))
    starts = tuple(_loosely(encoded(folder)) for folder in {*map(str, own), *others})
    narrowed = []
    for root, source in found:
        if source == "claude_code" and os.path.isdir(root):
            narrowed += [
                (e.path, source)
                for e in sources.entries(root)
                if _may_be_own(e, starts)
            ]
        elif source != "claude_ai":
            narrowed.append((root, source))
    return narrowed


def _awaiting_another_read(
    archive: Archive, usual_folders: tuple[str, ...]
) -> list[tuple[str, str]]:
    """Transcripts that were indexed by name, from elsewhere, and that an upgrade has marked as unread."""
    rows = archive.execute(
        "SELECT path FROM files WHERE changed = 0 AND +shelf = ? AND problem = ''",
        [SESSIONS],
    )
    paths = [os.fsdecode(path) for (path,) in rows]
    return [(path, "") for path in paths if not path.startswith(usual_folders)]


def record(archive: Archive, change: ChangedFile, problem: str) -> None:
    key = (
        change.collection.key if change.collection else SESSIONS,
        os.fsencode(change.path),
    )
    if change.stamp:
        problem = problem.encode(errors="replace").decode()
        archive.execute(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
            (*key, *change.stamp, problem),
        )
    else:
        archive.execute("DELETE FROM files WHERE shelf = ? AND path = ?", key)


def is_recorded(archive: Archive, change: ChangedFile) -> bool:
    """Whether another process has indexed this very change meanwhile."""
    key = (
        change.collection.key if change.collection else SESSIONS,
        os.fsencode(change.path),
    )
    query = "SELECT size, changed FROM files WHERE shelf = ? AND path = ?"
    return bool(archive.execute(query, key).fetchone() == change.stamp)


def has_problem(archive: Archive, change: ChangedFile) -> bool:
    query = "SELECT 1 FROM files WHERE shelf = ? AND path = ? AND problem != ''"
    return bool(archive.execute(query, [SESSIONS, os.fsencode(change.path)]).fetchone())


def _known(archive: Archive, collection: str, root: str = "") -> dict[str, Stamp]:
    start = os.fsencode(root)
    query = (
        "SELECT path, size, changed FROM files WHERE shelf = ? AND path BETWEEN ? AND ?"
    )
    rows = archive.execute(
        query, [collection, start, start + (b"/\xff" if root else b"\xff")]
    )
    return {
        path.decode("utf-8", "surrogateescape"): (size, changed)
        for path, size, changed in rows
    }


def _worktrees(access: Access) -> list[str]:
    repository = access.place.repository
    found = []
    for entry in (
        sources.entries(f"{repository.common}/worktrees") if repository else []
    ):
        if os.path.isfile(link := f"{entry.path}/gitdir"):
            with open(link, "rb") as file:
                found.append(
                    os.path.normpath(
                        os.path.join(entry.path, os.fsdecode(file.read().strip()), "..")
                    )
                )
    return found


def _loosely(name: str) -> str:
    """The client cuts a long name short, and an accent may count as one character or two."""
    return re.sub("--+", "-", name)[:150]


def _may_be_own(entry: os.DirEntry[str], starts: tuple[str, ...]) -> bool:
    if not entry.is_dir():
        return entry.name.endswith(".jsonl")
    return not entry.name.startswith("-") or _loosely(entry.name).startswith(starts)
