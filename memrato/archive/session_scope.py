"""The scope of a folder's sessions, also once it is gone or its path is used again."""

import os
from collections.abc import Iterable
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
    """Return the scope that all that is known of the folder points to, or IN_DOUBT.

    `project` is the one that the archive has for the folder.
    """
    is_unknown = folder.startswith(UNKNOWN_FOLDER)
    if not has_wall(settings) or not (is_unknown or os.path.isabs(folder)):
        return None
    seen = seen_folders.get(folder)
    if seen.assigned:
        scopes = _scopes_by_project(folder, seen.since_assigned, settings)
        scopes.add(_as_assigned(folder, seen.assigned, settings))
    elif is_unknown:
        return IN_DOUBT
    else:
        scopes = _scopes_by_project(folder, _known_projects(folder, project), settings)
    if not scopes:
        return bound_scope(Path(folder), settings) or IN_DOUBT
    return scopes.pop() if len(scopes) == 1 else IN_DOUBT


def doubt_about(folder: str, settings: Config) -> str | None:
    """Return what to tell the person, if the scope of these sessions is in doubt."""
    if scope_of_sessions(folder, project_of(folder), settings) != IN_DOUBT:
        return None
    shown = folders.abbreviate(Path(folder))
    return (
        f"The sessions of {shown} may be of any scope, so no group sees them. "
        f"Say which with `memrato scope assign NAME {shown}`, where NAME may be `none`."
    )


def project_of(folder: str) -> str:
    """Return the project that a folder is part of, or was last seen in, or itself."""
    if not os.path.isabs(folder):
        return folder
    if not os.path.exists(folder):
        seen_in = seen_folders.projects_of(folder)
        if seen_in:
            return seen_in[-1]
    try:
        return str(locate(Path(folder), despite_problems=True).identity)
    except (MemratoError, OSError, ValueError):
        return folder


def _known_projects(folder: str, archived: str) -> set[str]:
    projects = set(seen_folders.projects_of(folder))
    # If a folder was gone before anything saw it, the archive's project is the folder
    # itself, or a home that is a repository of dotfiles. Neither says anything: the
    # folder may have been a worktree of any clone.
    is_another = archived != folder and archived not in projects
    if is_another and archived != str(Path.home().resolve()):
        projects.add(archived)
    if not projects and os.path.exists(folder):
        projects.add(project_of(folder))
    return projects


def _scopes_by_project(
    folder: str, projects: Iterable[str], settings: Config
) -> set[str | None]:
    return {_by_project(folder, project, settings) for project in projects}


def _by_project(folder: str, project: str, settings: Config) -> str | None:
    path = Path(folder)
    if folder == project or path.is_relative_to(project):
        scope = scope_of(path, settings)
    else:
        scope = scope_of(Path(project), settings) or bound_scope(path, settings)
    if scope is None and seen_folders.get(project).in_doubt:
        # Once the clone is gone, the marks that raised the doubt cannot be tried on it.
        return None if os.path.exists(project) else IN_DOUBT
    return scope


def _as_assigned(folder: str, assigned: str, settings: Config) -> str | None:
    if assigned == seen_folders.NO_SCOPE:
        return bound_scope(Path(folder), settings)
    return assigned if assigned in settings["scopes"] else IN_DOUBT
