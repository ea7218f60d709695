"""Remove a session or a project from the archive for good."""

import os
from typing import NamedTuple

from memrato.archive import copied_turns, forgotten, lookup, passages
from memrato.archive import database as archives
from memrato.archive.access import SESSIONS, Access, Area
from memrato.archive.database import Archive
from memrato.archive.session_scope import project_of
from memrato.errors import MemratoError
from memrato.project import MEMORY
from memrato.search import indexer
from memrato.search.collections import BY_PROJECT


class Target(NamedTuple):
    name: str
    """A session's id, or a project's folder."""
    title: str
    items: dict[int, str]
    """The id of each, by its row."""
    sessions: int
    moved: list[str]
    """The sessions from a folder that the project has left, which its name does not stand for."""


def find(access: Access, name: str) -> Target:
    """What a session's id, a project's folder or a project's name stands for."""
    return indexer.with_archive(lambda archive: _find(archive, access, name))


def forget(access: Access, name: str) -> Target:
    with archives.opened() as archive, archives.writing(archive):
        target = _find(archive, access, name)
        forgotten.add([target.name, *target.moved])
        relatives = {
            member
            for item in target.items
            for member in copied_turns.family(archive, item)
        }
        for item in target.items:
            passages.remove_item(archive, item)
        # What a fork copied from a forgotten session now counts as its own.
        for item in relatives - target.items.keys():
            copied_turns.recount(archive, copied_turns.family(archive, item))
        _drop_project(archive, target.name)
        is_erased = passages.purge(archive)
    if not is_erased:
        raise MemratoError(
            "It is forgotten, but its bytes stay until other memrato processes close the archive."
        )
    return target


def _drop_project(archive: Archive, folder: str) -> None:
    """Its folders, so that `--all` no longer leads there, and the index of its memory files."""
    memory = os.path.join(folder, MEMORY, "")
    query = "SELECT id, path FROM items WHERE kind = 'entry' AND instr(path, ?) = 1"
    for item, path in archive.execute(query, [memory]).fetchall():
        passages.remove_item(archive, item)
        archive.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])
    archive.execute(
        "DELETE FROM areas WHERE ? IN (folder, project) AND id NOT IN (SELECT area FROM items)",
        [folder],
    )


def _find(archive: Archive, access: Access, name: str) -> Target:
    coverage = indexer.catch_up(archive, access)
    areas = [
        area
        for collection in (SESSIONS, *BY_PROJECT)
        for area in access.areas(archive, collection)
    ]
    folder = os.path.realpath(access.place.folder / os.path.expanduser(name))
    is_path = os.sep in name or name in (".", "..", "~")
    if item := lookup.by_id(archive, coverage.areas, name):
        if item.kind != "session":
            raise MemratoError(
                f"{name} mirrors {item.path}. Remove it from that file instead."
            )
        query = "SELECT id, key FROM items JOIN sessions ON item = id WHERE parent = ?"
        subagents = dict(archive.execute(query, [item.key]).fetchall())
        return Target(item.key, item.title, {item.id: item.key, **subagents}, 1, [])
    project = (
        _project_at(folder, areas)
        if is_path
        else lookup.project_named(coverage.areas, name)
    )
    # An unknown name comes to no folder, which is also what conversations without a project have.
    named = {
        area.id for area in areas if project and project in (area.project, area.folder)
    }
    is_here = project == str(access.place.identity)
    left = {area.id for area in areas if is_here and access.was_own(area)} - named
    query = "SELECT id, key, parent, area FROM items LEFT JOIN sessions ON item = id WHERE area IN ({})"
    if not (
        rows := archive.execute(
            query.format(",".join(map(str, named | left)))
        ).fetchall()
    ):
        raise MemratoError(
            f"The archive has no session or project {name!r}. `memrato search --all` lists them."
        )
    sessions = {key: area for _, key, parent, area in rows if parent == ""}
    moved = [key for key, area in sessions.items() if area in left]
    return Target(
        project, project, {row[0]: row[1] for row in rows}, len(sessions), moved
    )


def _project_at(folder: str, areas: list[Area]) -> str:
    """A path that does not exist lies inside whatever is above it, so only a recorded one counts."""
    if os.path.isdir(folder):
        return project_of(folder)
    recorded = {area.folder: area.project for area in areas} | {
        area.project: area.project for area in areas
    }
    return recorded.get(folder, "")
