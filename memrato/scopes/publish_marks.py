"""Keeping this machine's marks in the personal store in step with its scopes (see `scope_marks`)."""

from pathlib import Path

from memrato.config import Config
from memrato.project import Place, bound_scope, scope_marks, seen_folders
from memrato.project.scope_marks import Clue
from memrato.scopes import projects
from memrato.system import git


def mark_projects(settings: Config) -> None:
    """A mark stays when its clone is deleted here, since another machine may still have one."""
    if settings["scopes"]:
        scope_marks.update(settings.home, _clues(settings))


def unmark_projects(before: Config, after: Config) -> None:
    """Those that the change of settings leaves in no scope."""
    scope_marks.update(after.home, _clues(after), unwanted=_clues(before))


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
            found.update(
                [
                    folder,
                    *projects.below(Place(folder, None, None, scope, settings), folder),
                ]
            )
    for folder in found:
        is_scoped = bound_scope(folder, settings) and not folder.is_relative_to(
            settings.home
        )
        if (
            is_scoped
            and folder.is_dir()
            and (repository := git.find_repository(folder))
        ):
            clues.update(scope_marks.repository_clues(repository, folder))
    return clues
