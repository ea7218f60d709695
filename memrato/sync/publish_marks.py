"""Writing this machine's scope marks into the personal store, for sync to carry.

`project/scope_marks.py` says what a mark is.
"""

from pathlib import Path

from memrato.config import Config
from memrato.project import Place, bound_scope, find_projects, scope_marks, seen_folders
from memrato.project.scope_marks import Clue
from memrato.system import git


def mark_projects(settings: Config) -> None:
    """Add a mark for each project that is in a scope.

    A mark stays when its clone is deleted here, since another machine may have one.
    """
    if settings["scopes"]:
        scope_marks.update(settings.home, _clues(settings))


def unmark_projects(before: Config, after: Config) -> None:
    """Remove the marks of the projects that a change of settings leaves in no scope."""
    if after["scopes"]:
        scope_marks.update(after.home, _clues(after), unwanted=_clues(before))
    else:
        scope_marks.clear(after.home)  # Also those of projects that have moved away.


def _clues(settings: Config) -> set[Clue]:
    # Sessions tell of the projects that lie deeper than we look.
    found = {
        Path(project)
        for seen in seen_folders.every().values()
        for project in seen.projects
    }
    clues: set[Clue] = set()
    for folder, scope in settings.scope_folders.items():
        if not folder.is_relative_to(settings.home):
            clues.update(scope_marks.path_clues(folder))
            place = Place(folder, None, None, scope, settings)
            found.update([folder, *find_projects.below(place, folder)])
    for folder in found:
        if not bound_scope(folder, settings) or folder.is_relative_to(settings.home):
            continue
        repository = git.find_repository(folder) if folder.is_dir() else None
        if repository:
            clues.update(scope_marks.repository_clues(repository, folder))
    return clues
