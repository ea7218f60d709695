"""Finding the folders whose scope is in doubt, and settling each as the person says."""

import os
from collections.abc import Sequence
from pathlib import Path

from memrato.archive import database as archives
from memrato.archive import moved_projects
from memrato.archive.areas import areas_with_history
from memrato.archive.session_scope import scope_of_sessions
from memrato.errors import MemratoError
from memrato.project import (
    IN_DOUBT,
    UNKNOWN_FOLDER,
    Place,
    locate,
    marked_folder,
    seen_folders,
)
from memrato.scopes import bindings
from memrato.system.folders import abbreviate


def folders_in_doubt(place: Place) -> list[str]:
    """Of those that the archive has sessions of, and the current one."""
    moved_projects.remember_location(place)
    projects = {**_archived_projects(), str(place.folder): str(place.identity)}
    return sorted(
        folder
        for folder, project in projects.items()
        if scope_of_sessions(folder, project, place.config) == IN_DOUBT
    )


def assign(place: Place, name: str, given: Sequence[str]) -> list[str]:
    """Returns the folders that were settled. If one cannot be, none is."""
    if name != bindings.NONE:
        bindings.require(place.config, name)
    folders = [_in_doubt(place, name, each) for each in given]
    for folder in folders:
        seen_folders.assign(folder, name)
    return folders


def _in_doubt(place: Place, name: str, given: str) -> str:
    """The folder that the doubt is about. For a scope mark, that is the marked one."""
    folder = given if given.startswith(UNKNOWN_FOLDER) else str(bindings.real(given))
    shown = abbreviate(Path(folder))
    there = (
        locate(Path(folder), despite_problems=True) if os.path.isdir(folder) else None
    )
    if there and there.doubt:
        marked = marked_folder(there.folder, place.config) or there.folder
        if name == bindings.NONE:
            return str(marked)
        binding = f"memrato scope add {name} {abbreviate(marked)}"
        raise MemratoError(f"{shown} is still in use, so bind it with `{binding}`.")
    project = _archived_projects().get(folder, folder)
    is_doubted = scope_of_sessions(folder, project, place.config) == IN_DOUBT
    # The person may take back what they said.
    if not (is_doubted or seen_folders.get(folder).assigned):
        raise MemratoError(
            f"The scope of {shown} is not in doubt. `memrato scope list` shows what is."
        )
    return folder


def _archived_projects() -> dict[str, str]:
    """By each folder that has sessions, or documents such as handoffs."""
    if not archives.path().exists():
        return {}
    with archives.opened() as archive:
        return {area.folder: area.project for area in areas_with_history(archive)}
