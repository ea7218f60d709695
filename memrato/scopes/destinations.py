"""Where `start` goes, from the names that a person types."""

import os
from pathlib import Path
from typing import NamedTuple

from memrato.archive.access import place_in_scope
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
    """Each scope followed by its projects, then the projects with no scope.

    With `group`, only that scope's part of the list.
    """
    found = []
    for name in [group] if group else [*bindings.known(place), bindings.NONE]:
        there = place_in_scope(place, name)
        if there.scope:
            found.append(
                Destination(there.scope, there.personal_folder, is_project=False)
            )
        found += [
            Destination(there.scope, folder) for folder in projects.of_scope(there)
        ]
    return found


def find(place: Place, first: str, second: str = "") -> list[Destination]:
    """All that fit equally well. `first` is a scope, or if alone also a project."""
    groups = [*bindings.known(place), bindings.NONE]
    if not second and first.lower() not in groups:
        found = _projects(place, "", first)
        if found:
            return found
    group = _group_named(first.lower(), groups)
    if not group:
        kind = "scope" if second else "scope or project"
        raise MemratoError(
            f"There is no {kind} named {first!r}. "
            "`memrato start` lists them, and `memrato scope add NAME` makes a scope."
        )
    if not second:
        return [_scope_itself(place, group)]
    found = _projects(place, group, second)
    if not found:
        raise _no_such_project(place, group, second)
    return found


def _group_named(name: str, groups: list[str]) -> str | None:
    """The one with that name, or else the only one whose name begins so."""
    if name in groups:
        return name
    begun = [group for group in groups if group.startswith(name)]
    return begun[0] if len(begun) == 1 else None


def _no_such_project(place: Place, group: str, wanted: str) -> MemratoError:
    names = [each.folder.name for each in every(place, group) if each.is_project]
    remedy = f"Choose from: {', '.join(names)}." if names else "Give its folder."
    return MemratoError(f"{group} has no project {wanted!r}. {remedy}")


def make_ready(destination: Destination) -> Path:
    if not destination.is_project:
        files.make_private_folder(destination.folder)
    return destination.folder


def _scope_itself(place: Place, group: str) -> Destination:
    there = place_in_scope(place, group)
    if there.scope == place.scope:
        return Destination(there.scope, place.folder)
    if not there.scope:
        raise MemratoError(
            "This folder is in a scope. "
            "Name a project too, as in `memrato start none blog`."
        )
    bound = [
        folder
        for folder in bindings.bound_folders(place.config, group)
        if folder.is_dir()
    ]
    # An adopted store is bound too, but it is no place to work in.
    notes = {bindings.real(store["dir"]) for store in place.config["stores"].values()}
    workplaces = [folder for folder in bound if folder not in notes]
    if len(workplaces) == 1:
        return Destination(there.scope, workplaces[0])
    return Destination(there.scope, there.personal_folder, is_project=False)


def _projects(place: Place, group: str, wanted: str) -> list[Destination]:
    """The project at that path, or else those that the name fits."""
    folder = bindings.real(wanted)
    if (os.sep in wanted or wanted in (".", "..")) and folder.is_dir():
        scope = scope_of(folder, place.config)
        if group not in ("", scope or bindings.NONE):
            raise MemratoError(
                f"{abbreviate(folder)} is not in {group}. "
                "`memrato scope list` shows what is."
            )
        return [Destination(scope, folder)]
    known = [each for each in every(place, group) if each.is_project]
    return _best_named(known, wanted.casefold().rstrip("/"))


def _best_named(known: list[Destination], wanted: str) -> list[Destination]:
    """By whole name, else by a name's beginning, else by any part of it."""
    for fits in (str.__eq__, str.startswith, str.__contains__):
        found = [each for each in known if fits(_tail(each.folder, wanted), wanted)]
        if found:
            return found
    return []


def _tail(folder: Path, wanted: str) -> str:
    """As much of the path as was typed, so that `a/api` is told from `b/api`."""
    return "/".join(folder.parts[-1 - wanted.count("/") :]).casefold()
