"""Which scope the sessions of a folder belong to, also once it is gone or its path is used again."""

import os
from pathlib import Path

from memrato.config import Config
from memrato.errors import MemratoError
from memrato.project import (
    IN_DOUBT,
    UNKNOWN_FOLDER,
    bound_scope,
    has_wall,
    locate,
    scope_of,
    seen_folders,
)
from memrato.system import folders


def scope_of_sessions(folder: str, project: str, settings: Config) -> str | None:
    """IN_DOUBT unless all that is known of the folder points to one group. `project` is the archive's."""
    is_unknown = folder.startswith(UNKNOWN_FOLDER)
    if not has_wall(settings) or not (is_unknown or os.path.isabs(folder)):
        return None
    seen = seen_folders.get(folder)
    if seen.assigned:
        scopes = {_by_project(folder, later, settings) for later in seen.since_assigned}
        scopes.add(_as_assigned(folder, seen.assigned, settings))
    elif is_unknown:
        return IN_DOUBT
    elif projects := _known_projects(folder, project):
        scopes = {_by_project(folder, each, settings) for each in projects}
    else:
        return bound_scope(Path(folder), settings) or IN_DOUBT
    return scopes.pop() if len(scopes) == 1 else IN_DOUBT


def doubt_about(folder: str, settings: Config) -> str:
    """What to tell the person if the scope of this folder's sessions is in doubt; otherwise empty."""
    if scope_of_sessions(folder, project_of(folder), settings) != IN_DOUBT:
        return ""
    shown = folders.abbreviate(Path(folder))
    return (
        f"The sessions of {shown} may be of any scope, so no group sees them. "
        f"Say which with `memrato scope assign NAME {shown}`, where NAME may be `none`."
    )


def project_of(folder: str) -> str:
    if not os.path.isabs(folder):
        return folder
    if not os.path.exists(folder) and (seen := seen_folders.projects_of(folder)):
        return seen[-1]
    try:
        return str(locate(Path(folder), despite_problems=True).identity)
    except (MemratoError, OSError, ValueError):
        return folder


def _known_projects(folder: str, archived: str) -> set[str]:
    projects = set(seen_folders.projects_of(folder))
    # For a folder that was gone before anything saw it, the archive has only the folder itself,
    # or a home that is a repository of dotfiles. Either may hide a worktree of any clone.
    if archived not in (folder, str(Path.home().resolve())):
        projects.add(archived)
    if not projects and os.path.exists(folder):
        projects.add(project_of(folder))
    return projects


def _by_project(folder: str, project: str, settings: Config) -> str | None:
    if Path(folder).is_relative_to(project):
        scope = scope_of(Path(folder), settings)
    else:
        scope = scope_of(Path(project), settings) or bound_scope(Path(folder), settings)
    if (
        scope is None
        and not os.path.exists(project)
        and seen_folders.get(project).in_doubt
    ):
        return (
            IN_DOUBT  # The marks that told so can no longer be held against the clone.
        )
    return scope


def _as_assigned(folder: str, assigned: str, settings: Config) -> str | None:
    if assigned == seen_folders.NO_SCOPE:
        return bound_scope(Path(folder), settings)
    return assigned if assigned in settings["scopes"] else IN_DOUBT
