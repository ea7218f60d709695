"""Narrow a search to the items that may be found."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from memrato.archive import lookup
from memrato.archive.access import Access, requested_access, widest_access
from memrato.archive.database import Archive
from memrato.archive.session_scope import project_of
from memrato.errors import MemratoError
from memrato.notes import stores
from memrato.project import Place, locate
from memrato.search import indexer
from memrato.search.indexer import Coverage, Observer
from memrato.search.ranking import Candidates

KINDS = ("entry", "note", "session", "document")
SOURCES = (
    "claude_code",
    "codex",
    "gemini",
    "amp",
    "claude_ai",
    "cloud",
    "handoff",
    "bon",
    "knowledge",
    "local_md",
)


class Filters(NamedTuple):
    kinds: tuple[str, ...] = ()
    """Any of KINDS and SOURCES."""
    store: str = ""
    project: str = ""
    """A folder, or the end of one's path."""
    since: float = 0
    file: str = ""
    tag: str = ""


NO_FILTERS = Filters()


def access_to(
    place: Place, project: str, everywhere: bool, scope: str | None, observer: Observer
) -> Access:
    """What `--project`, `--all` and `--scope` ask for together."""
    requested = requested_access(place, everywhere=everywhere, scope=scope)
    if not project:
        return requested
    return narrowed(widest_access(place, scope=scope), project, observer)


def narrowed(access: Access, name: str, observer: Observer) -> Access:
    """Of one project in reach, named as `Filters.project` is."""
    coverage = indexer.with_archive(
        lambda archive: indexer.catch_up(archive, access, observer), observer
    )
    folder = _project_folder(access, coverage, name)
    if folder == str(access.place.identity):
        return Access(access.place)
    there = locate(Path(folder), despite_problems=True)
    if not (
        access.everywhere
        and there.scope == access.place.scope
        and folder in coverage.areas.values()
    ):
        raise MemratoError(
            f"No project in reach is at {name}. `memrato stats --all` lists them."
        )
    return Access(there)


def _project_folder(access: Access, coverage: Coverage, name: str) -> str:
    folder = os.path.realpath(access.place.folder / os.path.expanduser(name))
    is_path = os.path.isabs(name) or name.startswith((".", "~"))
    found = "" if is_path else lookup.project_named(coverage.areas, name)
    if not found and not is_path and not os.path.isdir(folder):
        raise MemratoError(
            f"No project here is named {name!r}. Give its folder, or the end of its path."
        )
    # A mistyped subfolder would otherwise count as the project around it.
    return found or (project_of(folder) if os.path.isdir(folder) else folder)


def wants_sessions(filters: Filters) -> bool:
    others = {"entry", "note", "document"}
    return not (
        filters.store
        or filters.tag
        or (filters.kinds and others.issuperset(filters.kinds))
    )


def admitted(
    archive: Archive, access: Access, coverage: Coverage, filters: Filters
) -> Candidates:
    areas = coverage.areas
    if filters.project:
        folder = _project_folder(access, coverage, filters.project)
        own = {
            area.id
            for area in access.areas(archive)
            if Access(access.place).is_own(area)
        }
        is_here = folder == str(access.place.identity)
        areas = {
            area: project
            for area, project in areas.items()
            if project == folder or (is_here and area in own)
        }
    conditions: list[tuple[str, list[Any]]] = [
        (f"area IN ({','.join(map(str, areas))})", [])
    ]
    conditions += [("path != ?", [path]) for path in coverage.stale[:500]]
    if filters.since:
        conditions.append(("ended >= ?", [filters.since]))
    if filters.kinds:
        marks = ",".join("?" * len(filters.kinds))
        conditions.append(
            (f"(kind IN ({marks}) OR source IN ({marks}))", [*filters.kinds] * 2)
        )
    if filters.store:
        conditions.append(
            (
                "kind = 'note' AND source = ?",
                [stores.find(access.place, filters.store).name],
            )
        )
    if filters.tag:
        tag = "#" + filters.tag.removeprefix("#").casefold()
        conditions.append(("id IN (SELECT item FROM mentions WHERE target = ?)", [tag]))
    if filters.file:
        endings = _path_endings(access, filters.file)
        name = os.path.basename(endings[0][:-1])
        holds = " OR ".join(["instr(paths, ?)"] * len(endings))
        conditions.append(
            (
                f"id IN (SELECT item FROM touched WHERE instr(paths, ?) AND ({holds}))",
                [name, *endings],
            )
        )
    where = " AND ".join(condition for condition, _ in conditions)
    values = [value for _, given in conditions for value in given]
    rows = archive.execute(
        f"SELECT id, length, started, ended FROM items WHERE {where}", values
    )
    return {row[0]: row[1:] for row in rows}


def _path_endings(access: Access, name: str) -> list[str]:
    """How the file or folder looks in a list of absolute paths, one to a line, from any worktree."""
    place = access.place
    path = os.path.normpath(os.path.expanduser(name))
    starts = [f"/{path}"]
    if os.path.isabs(path) or path.startswith("..") or path == ".":
        path = os.path.normpath(place.folder / path)
        starts = [f"\n{path}", f"\n{os.path.realpath(path)}"]
    return [start + end for start in starts for end in "\n/"]
