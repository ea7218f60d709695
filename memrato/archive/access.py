"""Which folders' history a command may see. Nothing is seen across scopes."""

import functools
import os
from pathlib import Path

from memrato.archive import moved_projects
from memrato.archive.areas import SESSIONS, Area, areas_of
from memrato.archive.database import Archive
from memrato.archive.session_scope import project_of, scope_of_sessions
from memrato.clients.agent_session import in_agent_session
from memrato.errors import MemratoError
from memrato.project import IN_DOUBT, Place, locate, seen_folders
from memrato.system.one_look import one_look


class Access:
    """What one command may see, by today's settings.

    That is the place's project, and with `everywhere` the rest of its scope too.
    """

    def __init__(self, place: Place, everywhere: bool = False) -> None:
        self.place = place
        self.everywhere = everywhere

    def areas(self, archive: Archive, collection: str = SESSIONS) -> list[Area]:
        with one_look():
            return [area for area in areas_of(archive, collection) if self.covers(area)]

    def covers(self, area: Area) -> bool:
        # Projects whose scope is in doubt are no group, so each sees only itself.
        is_wide = self.everywhere and self.place.scope != IN_DOUBT
        if not (is_wide or self._is_own(area)):
            return False
        scope = scope_of_sessions(area.folder, area.project, self.place.config)
        return scope == self.place.scope

    def covers_project(self, folder: str) -> bool:
        """Ask by folder. The project need not be in the archive, so it has no id."""
        return self.covers(Area(0, SESSIONS, folder, folder))

    def was_own(self, area: Area) -> bool:
        """Whether the area was part of the project before the project moved.

        Its sessions still stay in the scope of the folder that they ran in.
        """
        left = self._earlier_folders
        folder = moved_projects.after_move(area.folder, left, self._project)
        if folder:
            return project_of(folder) == self._project
        return area.project in left

    def _is_own(self, area: Area) -> bool:
        in_project = self.place.project or self.place.repository
        if in_project and area.folder.startswith(self._project + os.sep):
            # A subfolder may have joined or left the project since it was indexed.
            return project_of(area.folder) == self._project
        last_seen_in = seen_folders.get(area.folder).projects[-1:]
        if self._project in (area.project, area.folder, *last_seen_in):
            return True
        return self.was_own(area)

    # These two take several looks at the disk, and are needed for every area.

    @functools.cached_property
    def _project(self) -> str:
        return str(self.place.identity)

    @functools.cached_property
    def _earlier_folders(self) -> list[str]:
        return moved_projects.left_folders(self.place)


def requested_access(
    place: Place,
    *,
    everywhere: bool = False,
    scope: str | None = None,
    agent: bool = False,
) -> Access:
    """Return what `--all` and `--scope` come to, or raise if they are not allowed.

    `agent` is for callers that always serve one.
    """
    agent = agent or in_agent_session()
    if scope is not None and (scope != place.scope or not agent):
        return Access(place_in_scope(place, scope), everywhere=True)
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
    """Return the access to all that may be opened by id."""
    everywhere = may_widen(place, agent or in_agent_session())
    return requested_access(place, everywhere=everywhere, scope=scope, agent=agent)


def may_widen(place: Place, agent: bool) -> bool:
    """Whether the other projects of the scope may be seen."""
    if place.scope == IN_DOUBT:
        return False
    return not agent or bool(place.config["search.agent_all"])


def place_in_scope(place: Place, scope: str) -> Place:
    """Return a place in another scope, or with `none` one that is in no scope."""
    if in_agent_session():
        raise MemratoError(
            "--scope is refused inside an agent's session. "
            "Run it in a terminal of your own."
        )
    if scope != "none" and scope not in place.config["scopes"]:
        raise MemratoError(
            f"There is no scope named {scope!r}. `memrato scope list` names them."
        )
    name = scope if scope in place.config["scopes"] else None
    if name == place.scope:
        return place
    return place._replace(scope=name).outside


def place_of(project: str, place: Place) -> Place:
    """Return where what was learned in a project waits for review.

    That is the project itself, unless it is now in another scope than `place`.
    """
    own = str(place.identity)
    left = moved_projects.left_folders(place)
    if own in (project, moved_projects.after_move(project, left, own)):
        return place
    if os.path.isabs(project):
        there = locate(Path(project), despite_problems=True)
        if there.scope == place.scope:
            return there
    return place.outside
