"""Where `start` goes, from the names that a person types."""

import os
from pathlib import Path
from typing import NamedTuple

from memrato.archive.access import cross
from memrato.errors import MemratoError
from memrato.project import Place, scope_of
from memrato.scopes import bindings, projects
from memrato.system import files
from memrato.system.folders import abbreviate


class Destination(NamedTuple):
    scope: str | None
    folder: Path
    is_project: bool = True


def every(place: Place, group: str = "") -> list[Destination]:
    """Each scope followed by its projects, then the projects with no scope; or those of one group."""
    found = []
    for name in [group] if group else [*bindings.known(place), bindings.NONE]:
        there = cross(place, name)
        if there.scope:
            found.append(
                Destination(there.scope, there.personal_folder, is_project=False)
            )
        found += [
            Destination(there.scope, folder) for folder in projects.of_scope(there)
        ]
    return found


def find(place: Place, first: str, second: str = "") -> list[Destination]:
    """All that fit equally well. `first` is a scope, or with no `second` also a project."""
    groups = [*bindings.known(place), bindings.NONE]
    if (group := first.lower()) not in groups:
        if not second and (found := _projects(place, "", first)):
            return found
        begun = [name for name in groups if name.startswith(group)]
        if len(begun) != 1:
            raise MemratoError(
                f"There is no scope{' or project' * (not second)} named {first!r}. "
                f"`memrato start` lists them, and `memrato scope add NAME` makes a scope."
            )
        group = begun[0]
    if not second:
        return [_scope_itself(place, group)]
    if found := _projects(place, group, second):
        return found
    names = ", ".join(
        each.folder.name for each in every(place, group) if each.is_project
    )
    raise MemratoError(
        f"{group} has no project {second!r}. "
        + (f"Choose from: {names}." if names else "Give its folder.")
    )


def make_ready(destination: Destination) -> Path:
    if not destination.is_project:
        files.make_private_folder(destination.folder)
    return destination.folder


def _scope_itself(place: Place, group: str) -> Destination:
    there = cross(place, group)
    if there.scope == place.scope:
        return Destination(there.scope, place.folder)
    if not there.scope:
        raise MemratoError(
            "This folder is in a scope. Name a project too, as in `memrato start none blog`."
        )
    bound = [
        folder
        for folder in bindings.bound_folders(place.config, group)
        if folder.is_dir()
    ]
    # An adopted store is bound too, but it is no place to work in.
    notes = {bindings.real(store["dir"]) for store in place.config["stores"].values()}
    if len(workplaces := [folder for folder in bound if folder not in notes]) == 1:
        return Destination(there.scope, workplaces[0])
    return Destination(there.scope, there.personal_folder, is_project=False)


def _projects(place: Place, group: str, wanted: str) -> list[Destination]:
    """By path, else by whole name, else by a name's beginning, else by any part of it."""
    folder = bindings.real(wanted)
    if (os.sep in wanted or wanted in (".", "..")) and folder.is_dir():
        scope = scope_of(folder, place.config)
        if group not in ("", scope or bindings.NONE):
            raise MemratoError(
                f"{abbreviate(folder)} is not in {group}. `memrato scope list` shows what is."
            )
        return [Destination(scope, folder)]
    known, wanted = (
        [each for each in every(place, group) if each.is_project],
        wanted.casefold().rstrip("/"),
    )
    for fits in (str.__eq__, str.startswith, str.__contains__):
        if found := [
            each for each in known if fits(_tail(each.folder, wanted), wanted)
        ]:
            return found
    return []


def _tail(folder: Path, wanted: str) -> str:
    """As much of the path as was typed, so that `a/api` tells two projects named `api` apart."""
    return "/".join(folder.parts[-1 - wanted.count("/") :]).casefold()
