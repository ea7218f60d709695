"""The wall: which folders' history a command may see, by today's settings."""

import contextlib
import dataclasses
import os
from pathlib import Path
from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.session_scope import project_of, scope_of_sessions
from memrato.clients.agent_session import in_agent_session
from memrato.errors import MemratoError
from memrato.project import IN_DOUBT, Place, locate, note_folder, seen_folders
from memrato.system.state import Ledger

SESSIONS = ""
"""The shelf of sessions. Every other shelf mirrors files that still exist."""

# Where a project has been. It is in the git folder, so it moves with the clone.
_LOCATIONS_FILE = "locations.jsonl"
# Read once, since a search asks for each folder that has sessions.
_earlier: dict[Path, set[str]] = {}


@dataclasses.dataclass(frozen=True)
class _Location:
    folder: str


_LOCATIONS = Ledger(_Location)


class Area(NamedTuple):
    """Where items come from: a folder that sessions ran in, or a shelf's."""

    id: int
    collection: str
    folder: str
    project: str


class Access(NamedTuple):
    place: Place
    everywhere: bool = False
    """The other projects of the place's scope too."""

    def covers(self, area: Area) -> bool:
        # Projects whose scope is in doubt are no group, so each sees only itself.
        is_wide = self.everywhere and self.place.scope != IN_DOUBT
        if not (is_wide or self.is_own(area)):
            return False
        return (
            scope_of_sessions(area.folder, area.project, self.place.config)
            == self.place.scope
        )

    def is_own(self, area: Area) -> bool:
        own = str(self.place.identity)
        in_project = self.place.project or self.place.repository
        if in_project and area.folder.startswith(own + os.sep):
            # A subfolder may have joined or left the project since it was indexed.
            return project_of(area.folder) == own
        projects = (
            area.project,
            area.folder,
            *seen_folders.get(area.folder).projects[-1:],
        )
        return own in projects or self.was_own(area)

    def was_own(self, area: Area) -> bool:
        """Before the project moved. Such sessions stay in the scope of the folder that they ran in."""
        if not (earlier := left_folders(self.place)):
            return False
        folder = _since_moving(self.place, area.folder)
        return (
            project_of(folder) == str(self.place.identity)
            if folder
            else area.project in earlier
        )

    def areas(self, archive: Archive, collection: str = SESSIONS) -> list[Area]:
        return [area for area in all_areas(archive, collection) if self.covers(area)]


def requested_access(
    place: Place,
    *,
    everywhere: bool = False,
    scope: str | None = None,
    agent: bool = False,
) -> Access:
    """What `--all` and `--scope` come to. `agent` is for callers that always serve one."""
    agent = agent or in_agent_session()
    if scope is not None and (scope != place.scope or not agent):
        return Access(cross(place, scope), everywhere=True)
    if everywhere:
        place.require_known_scope()
    if everywhere and not may_widen(place, agent):
        raise MemratoError(
            "Inside an agent's session only this project and the stores are covered. "
            "The person can allow more with `memrato config set search.agent_all true`."
        )
    return Access(place, everywhere)


def widest_access(
    place: Place, *, scope: str | None = None, agent: bool = False
) -> Access:
    """All that may be opened by id."""
    return requested_access(
        place,
        everywhere=may_widen(place, agent or in_agent_session()),
        scope=scope,
        agent=agent,
    )


def may_widen(place: Place, agent: bool) -> bool:
    return place.scope != IN_DOUBT and (
        not agent or bool(place.config["search.agent_all"])
    )


def cross(place: Place, scope: str) -> Place:
    """Stand in another scope, or with `none` among the projects that have no scope."""
    if in_agent_session():
        raise MemratoError(
            "--scope is refused inside an agent's session. Run it in a terminal of your own."
        )
    if scope != "none" and scope not in place.config["scopes"]:
        raise MemratoError(
            f"There is no scope named {scope!r}. `memrato scope list` names them."
        )
    name = scope if scope in place.config["scopes"] else None
    if name == place.scope:
        return place
    return dataclasses.replace(place, scope=name).outside


def place_of(project: str, place: Place) -> Place:
    """Where what was learned in a project waits for review: there, or else in the scope, never in another."""
    if str(place.identity) in (project, _since_moving(place, project)):
        return place
    there = (
        locate(Path(project), despite_problems=True) if os.path.isabs(project) else None
    )
    return there if there and there.scope == place.scope else place.outside


def all_areas(archive: Archive, collection: str = SESSIONS) -> list[Area]:
    return [
        Area(*row)
        for row in archive.execute("SELECT * FROM areas WHERE shelf = ?", [collection])
    ]


def area_for(
    archive: Archive, collection: str, folder: str, place: Place | None = None
) -> Area:
    """Find or record an area. `place` is where it is known to belong, should the folder be gone."""
    if collection == SESSIONS and os.path.isabs(folder):
        _note(folder, place)
    row = archive.execute(
        "SELECT * FROM areas WHERE shelf = ? AND folder = ?", [collection, folder]
    ).fetchone()
    if row:
        return Area(*row)
    project = (
        str(place.identity)
        if place and not os.path.isabs(folder)
        else project_of(folder)
    )
    added = archive.execute(
        "INSERT INTO areas VALUES (NULL, ?, ?, ?)", [collection, folder, project]
    )
    return Area(added.lastrowid or 0, collection, folder, project)


def _note(folder: str, place: Place | None) -> None:
    if os.path.exists(folder):
        with contextlib.suppress(MemratoError, OSError):  # It may be unreadable.
            note_folder(locate(Path(folder), despite_problems=True))
    elif place and not seen_folders.projects_of(folder):
        seen_folders.remember(folder, place.identity)


def remember_location(place: Place) -> None:
    """Only where memrato keeps state already."""
    if _can_be_followed(place) and place.queue_state.is_dir():
        with contextlib.suppress(
            MemratoError
        ):  # A read-only clone can still be searched.
            if str(place.identity) not in _locations(place):
                here = _Location(str(place.identity))
                _LOCATIONS.append(place.queue_state / _LOCATIONS_FILE, here)
        for folder in left_folders(place):
            if not seen_folders.projects_of(folder):
                seen_folders.remember(folder, folder)


def left_folders(place: Place) -> list[str]:
    """The project's earlier folders that are gone. One that exists holds a copy, or another project."""
    if not _can_be_followed(place):
        return []
    if place.identity not in _earlier:
        _earlier[place.identity] = _locations(place) - {str(place.identity)}
    return [folder for folder in _earlier[place.identity] if not os.path.exists(folder)]


def removed_worktrees(place: Place) -> list[str]:
    """With any other folder of the project that was seen, and is gone."""
    own = [
        folder
        for folder, seen in seen_folders.every().items()
        if str(place.identity) in seen.projects
    ]
    return [folder for folder in own if not os.path.exists(folder)]


def _can_be_followed(place: Place) -> bool:
    """Tell whether the place keeps state in a git folder, which moves with it."""
    return bool(place.repository and (place.project or place.is_before_init))


def _since_moving(place: Place, folder: str) -> str:
    """Where a folder is now; empty if it was in none that the project has left."""
    for earlier in left_folders(place):
        if (folder + os.sep).startswith(earlier + os.sep):
            return str(place.identity) + folder.removeprefix(earlier)
    return ""


def _locations(place: Place) -> set[str]:
    lines = _LOCATIONS.read(place.queue_state / _LOCATIONS_FILE)
    return {line.folder for line in lines if os.path.isabs(line.folder)}
